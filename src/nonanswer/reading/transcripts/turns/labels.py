"""The ways in which a line can name its speaker."""

import re
from collections.abc import Callable
from typing import NamedTuple

from nonanswer.reading.transcripts.turns.names import ABBREVIATED_TITLES, is_name

CLOCK = r"\d{1,3}:\d{1,2}(?::\d{1,2})?(?:[.,]\d{1,3})?"
TIME = rf"[\[(]?(?P<time>{CLOCK})(?: ?[AP]M)?(?: ?(?:-+>?|–|→) ?{CLOCK})?[\])]?"
_LATER_TIME = TIME.replace("<time>", "<later>")
_ASIDES = r"(?: ?[(\[][^()\[\]]{1,80}[)\]]){0,3}"
ABBREVIATION = rf"(?:(?i:{'|'.join(sorted(ABBREVIATED_TITLES))})|[A-Z](?:\.[A-Z])?)\."

_LEADING_TIME = re.compile(rf"(?:{TIME}|\[?\d+\.\d+s?(?: ?(?:-+>?|–) ?\d+\.\d+s?)?\]?)(?: [-–|])? ")
_COLON = re.compile(
    r"(?:>>+ ?|- |(?:Q\d{1,4}\.?|T?\d{1,3}\.) (?:\[\d+\] )?)?"
    rf"\[?(?P<name>[^\W\d_][^:\[\]?!]{{0,160}}?{_ASIDES})\]?(?: ?{TIME})? ?:"
    rf"(?: ?(?=[\[(]|{CLOCK}$){_LATER_TIME})?(?: |$|(?=[A-Z“\"—–]))"
)
_STOP = re.compile(
    r"(?:\[\d{1,2}\.\] )?"
    rf"(?P<name>(?:(?:{ABBREVIATION}|[\w'’-]{{1,30}}) ){{0,7}}[\w'’-]{{2,30}}){_ASIDES} ?\.(?: |$)"
)
_BRACKETS = re.compile(r"\[(?P<name>[^\W\d_][\w .'’-]{1,40})\] ")
_DASH = re.compile(r"(?P<name>[^\W\d_][\w .'’-]{1,40}?) (?:--?|[–—]) (?=[A-Z])")
_NAME_THEN_TIME = re.compile(
    rf"(?:\[\d+\] )?\[?(?P<name>[^\W\d_][^:\[\]|?!]{{0,60}}?)\]?(?: [-–|•·])? {TIME}$"
)
_NAME_ALONE = re.compile(
    rf"(?:[QA] [-–] )?(?P<name>[^\W\d_][^:()\[\]?!]{{1,140}}?{_ASIDES})"
    r"(?:(?: (?:--?|[–—]) |(?<=\w)--).{1,140}?)?(?: \[\d+\])?$"
)
_Q_OR_A = re.compile(
    r"(?:\[\d{1,2}\.\] )?(?P<name>[QA]|Question|Answer|QUESTION|ANSWER)"
    r"(?: ?\d{1,3})?(?: \([^()]{1,60}\)(?=:))?"
    r"(?P<mark> ?: ?|[.)](?: |$|(?=[A-Z][a-z]))| [-–] | |$)(?:\((?i:by) [^()]{1,40}\):? )?"
)
ADDRESS = re.compile(
    r"(?:Mr|Madam|Madame)\.? (?:Vice )?(?:Chair\w*|President|Secretary|Speaker)", re.IGNORECASE
)
FINISHED = re.compile(r"""(?:[.?!…:)\]—–-]["'”’]*|\d)$""")


class Label(NamedTuple):
    name: str
    rest: str
    """What follows the label on its line."""
    time: str = ""


def _label(pattern: re.Pattern[str], text: str) -> Label | None:
    match = pattern.match(text)
    if match is None:
        return None
    groups = match.groupdict()
    return Label(match["name"].strip(), text[match.end() :], groups.get("time") or groups.get("later") or "")


def _after_time(style: Callable[[str], Label | None], text: str) -> Label | None:
    lead = _LEADING_TIME.match(text)
    label = style(text[lead.end() :] if lead else text)
    return label._replace(time=lead["time"] or "") if label and lead else label


def colon(text: str) -> Label | None:
    """`ROSS: Yes.`, `Ann Ross (01:20):` and `[00:01] SPEAKER_00: Yes.`"""
    return _after_time(lambda rest: _label(_COLON, rest), text) if ":" in text[:200] else None


def full_stop(text: str) -> Label | None:
    """`Mr. ROSS of Ohio [presiding]. Yes.` and `ANN ROSS. Yes.`"""
    label = _label(_STOP, text)
    # "Mr. Ross." alone calls on him.
    return label if label and (label.rest or label.name.isupper()) else None


def brackets(text: str) -> Label | None:
    """`[Ann Ross] Yes.`"""
    return _after_time(lambda rest: _label(_BRACKETS, rest), text)


def dash(text: str) -> Label | None:
    """`Ann Ross - Yes.`, but not `Ann Ross - Analyst`."""
    label = _after_time(lambda rest: _label(_DASH, rest), text)
    return None if label is None or alone(text) else label


def with_time(text: str) -> Label | None:
    """`Ann Ross  1:20` or `00:01:20 Speaker 1`, on a line of its own."""
    if lead := _LEADING_TIME.match(text):
        name = text[lead.end() :].strip("[]")
        spoken = not name[:1].isalpha() or FINISHED.search(name.rstrip("0123456789)"))
        return None if spoken else Label(name, "", lead["time"] or "")
    return _label(_NAME_THEN_TIME, text)


def alone(text: str) -> Label | None:
    """`Ann Ross`, `Ann Ross -- Analyst` or `Ann Ross (Leeds) (Lab)`, on a line of its own."""
    label = _label(_NAME_ALONE, text) if len(text) < 200 else None
    if label is None or (
        text[-1] in ".,;?!-—–" and not re.search(r"\b(?:Inc|Co|Corp|Ltd|Jr|[A-Z])\.$", text)
    ):
        return None
    return label if len(text.split()) - sum(word.islower() for word in text.split()) * 2 > 0 else None


def q_or_a(text: str, opens: bool) -> tuple[Label, bool] | None:
    """`Q. Why?` or `A Yes.`, and whether a mark follows the letter. `opens`: the line starts a sentence."""
    if not (match := _Q_OR_A.match(text)):
        return None
    name, rest, marked = match["name"], text[match.end() :], bool(match["mark"].strip())
    if match["mark"].strip() in ("-", "–") and " " in rest and alone(text) and is_name(rest):
        return None  # On an earnings call, "Q - Ann Ross" names the asker.
    if marked:
        sure = opens or name == "Q" or ":" in match["mark"]
    else:  # Not "A lot of people", "Q & A" or "Q3 was strong".
        bare = match[0].strip() in ("Q", "A") and not re.match(r"&|and A\b", rest)
        sure = bare and (name == "Q" or (opens and not rest[:1].islower()))
    return (Label(name, rest), marked) if sure else None

"""The ways in which a line can name its speaker."""

import re
from collections.abc import Callable
from typing import NamedTuple

from nonanswer._util.names import ABBREVIATED_TITLES, TITLES, name_words, names_nobody
from nonanswer.reading.transcripts.records import CLOCK
from nonanswer.reading.transcripts.turns.names import PHONE, is_name, is_role

TIME = rf"[\[(]?(?P<time>{CLOCK})(?: ?[AP]M)?(?: ?(?:-+>?|–|→) ?{CLOCK})?[\])]?"
_LATER_TIME = TIME.replace("<time>", "<later>")
_ASIDES = rf"(?: ?[(\[](?!{CLOCK}[)\]])[^()\[\]]{{1,80}}[)\]]){{0,3}}"
ABBREVIATION = rf"(?:(?i:{'|'.join(sorted(ABBREVIATED_TITLES))})|[A-Z](?:\.[A-Z])?)\."

_LEADING_TIME = re.compile(rf"(?:{TIME}|\[?\d+\.\d+s?(?: ?(?:-+>?|–) ?\d+\.\d+s?)?\]?)(?: [-–|])? ")
_COLON = re.compile(
    r"(?:>>+ ?|- |(?:Q\d{1,4}\.?|T?\d{1,3}\.) (?:\[\d+\] )?)?"
    rf"\[?(?P<name>{PHONE}|[^\W\d_][^:\[\]?!]{{0,160}}?{_ASIDES})\]?(?:(?<=\)) to the [\w ,]+)?"
    rf"(?: ?{TIME})?(?!(?<=\d):\d) ?::?"
    rf"(?: ?(?=[\[(]|{CLOCK}$){_LATER_TIME})?(?: |$|(?=[A-Z“\"—–]))"
)
_STOP = re.compile(
    rf"(?:\[\d\d?\.\] )?(?P<name>(?:(?:{ABBREVIATION}|\w[\w'’-]{{0,30}}) ){{0,7}}[\w'’-]{{2,30}}(?: \d\d?)?"
    rf"(?:, (?i:[JS]r))?(?:\.(?=\. ))?){_ASIDES} ?\.(?: |$)"
)
_SET_OFF = re.compile(
    r"(\[)?(?P<name>[^\W\d_][\w .,'’|()-]{1,60}?)(?(1)\] |(?: (?:--?|[–—]) |(?<=\w)—)(?=[A-Z]))"
)
_NAME_THEN_TIME = re.compile(
    rf"(?:\[\d+\] )?\[?(?P<name>{PHONE}|[^\W\d_][^:\[\]?!]{{0,80}}?)\]?(?: [-–|•·])? "
    # Words may follow only a time that nobody would say aloud.
    rf"(?:{TIME}$|(?=[\[(]|\d+:\d\d:\d\d|{CLOCK} [A-Z]){_LATER_TIME} (?:[-–|] )?)"
)
_NAME_ALONE = re.compile(
    rf"(?:[QA] [-–] )?(?P<name>[^\W\d_][^:()\[\]?!]{{1,140}}?{_ASIDES})"
    r"(?:(?: (?:--?|[–—]) |(?<=\w)--).{1,140}?)?(?: \[\d+\])?$"
)
_Q_OR_A = re.compile(
    r"(?:\[\d{1,2}\.\] )?(?P<name>[QA]|Question|Answer|QUESTION|ANSWER)"
    r"(?: ?\d{1,3}(?!\d*:\d))?(?: \([^()]{1,60}\)(?=:))?"
    r"(?P<mark> ?: ?|[.)](?: |$|(?=[A-Z][a-z]))| [-–] | |$)(?:\((?i:by) [^()]{1,40}\):? |"
    rf"(?<=[QA] ){TIME}:?$)?"
)
ADDRESS = re.compile(r"(?i)(?:Mr|Madame?)\.? (?:Vice )?(?:Chair\w*|President|Secretary|Speaker)")
PERSONAL = re.compile(r"\b(?:I|[Ww]e|[Yy]ou|me|my|us|our|your)\b|[?!]")
FINISHED = re.compile(r"""(?:[.?!…:)\]—–-]["'”’]*|\d)$""")


class Label(NamedTuple):
    name: str
    rest: str
    """What follows the label on its line."""
    time: str = ""
    doubt: str = ""


Labels = dict[int, Label]
"""By the index of their line."""
Style = Callable[[str], Label | None]


def is_titled(name: str) -> bool:
    first, *rest = name_words(name) or [""]
    has_title = bool(rest) and (names_nobody(rest[-1]) if first == "the" else first in TITLES)
    return (has_title or is_role(name)) and not ADDRESS.fullmatch(name)


def _match_label(pattern: re.Pattern[str], text: str) -> Label | None:
    """A time may stand before any label."""
    lead = _LEADING_TIME.match(text)
    if not (match := pattern.match(text, lead.end() if lead else 0)):
        return None
    times = (lead and lead["time"], *map(match.groupdict().get, ("time", "later")))
    return Label(match["name"].strip(), text[match.end() :], next(filter(None, times), ""))


def colon(text: str) -> Label | None:
    """`ROSS: Yes.`, `Ann Ross (01:20):` and `[00:01] SPEAKER_00: Yes.`"""
    return _match_label(_COLON, text) if ":" in text[:200] else None


def full_stop(text: str) -> Label | None:
    """`Mr. ROSS of Ohio [presiding]. Yes.` and `ANN ROSS. Yes.`, but not `Mr. Ross.`, which calls on him."""
    label = _match_label(_STOP, text)
    return label if label and (label.rest or (label.name.isupper() and text[-4:] != " JR.")) else None


def set_off(text: str) -> Label | None:
    """`[Ann Ross] Yes.` and `Ann Ross - Yes.`, but not `Ann Ross - Analyst`."""
    return None if alone(text) else _match_label(_SET_OFF, text)


def with_time(text: str) -> Label | None:
    """`Ann Ross  1:20`, `00:01:20 Speaker 1` or `Speaker 1 [01:20] Yes.`"""
    if not (lead := _LEADING_TIME.match(text)):
        return _match_label(_NAME_THEN_TIME, text) if ":" in text[:200] else None
    name = text[lead.end() :].strip("[]")
    spoken = not name[:1].isalpha() or FINISHED.search(name.rstrip("0123456789)"))
    return None if spoken else Label(name, "", lead["time"] or "")


def alone(text: str) -> Label | None:
    """`Ann Ross`, `Ann Ross -- Analyst` or `Ann Ross (Leeds) (Lab)`, on a line of its own."""
    ends = re.search(r"(?<!Inc|Ltd|orp| Co| Jr| JR)(?<!\b[A-Z])\.$|[,;?!—–-]$", text[-6:])
    capitalised = len(text) < 200 and not ends and text.count(" ") >= 2 * sum(map(str.islower, text.split()))
    return _match_label(_NAME_ALONE, text) if capitalised else None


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
        bare = (bool(match["time"]) or match[0].strip() in ("Q", "A")) and not re.match(r"&|and A\b", rest)
        sure = bare and (name == "Q" or (opens and not rest[:1].islower()))
    return (Label(name, rest), marked) if sure else None

"""The ways in which a line can name its speaker, and which of them a document uses."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from typing import NamedTuple

from nonanswer.reading.transcripts.model import Line
from nonanswer.reading.transcripts.names import (
    ABBREVIATED_TITLES,
    TITLES,
    is_name,
    is_shared,
    name_words,
    without_description,
)

CLOCK = r"\d{1,2}:\d{1,2}(?::\d{1,2})?(?:[.,]\d{1,3})?"
TIME = rf"[\[(]?(?P<time>{CLOCK})(?: ?[AP]M)?(?: ?(?:-+>?|–|→) ?{CLOCK})?[\])]?"
_LATER_TIME = TIME.replace("<time>", "<later>")
_ASIDES = r"(?: ?[(\[][^()\[\]]{1,80}[)\]]){0,3}"
_ABBREVIATION = rf"(?:(?i:{'|'.join(sorted(ABBREVIATED_TITLES))})|[A-Z](?:\.[A-Z])?)\."

_LEADING_TIME = re.compile(rf"{TIME}(?: [-–|])? ")
_COLON = re.compile(
    rf"(?:>>+ ?|- )?\[?(?P<name>[^\W\d_][^:\[\]?!]{{0,160}}?{_ASIDES})\]?(?: ?{TIME})? ?:"
    rf"(?: ?(?=[\[(]|{CLOCK}$){_LATER_TIME})?(?: |$|(?=[A-Z“\"—–]))"
)
_STOP = re.compile(
    rf"(?P<name>(?:(?:{_ABBREVIATION}|[\w'’-]{{1,30}}) ){{0,7}}[\w'’-]{{2,30}}){_ASIDES} ?\.(?: |$)"
)
_BRACKETS = re.compile(r"\[(?P<name>[^\W\d_][\w .'’-]{1,40})\] ")
_NAME_THEN_TIME = re.compile(
    rf"(?:\[\d+\] )?\[?(?P<name>[^\W\d_][^:\[\]|?!]{{0,60}}?)\]?(?: [-–|•·])? {TIME}$"
)
_NAME_ALONE = re.compile(
    rf"(?:[QA] [-–] )?(?P<name>[^\W\d_][^:()\[\]?!]{{1,140}}?{_ASIDES})(?:(?: (?:--?|[–—]) |(?<=\w)--).{{1,140}}?)?(?: \[\d+\])?$"
)
_Q_OR_A = re.compile(
    r"(?P<name>[QA]|Question|Answer|QUESTION|ANSWER)(?: ?\d{1,3})?(?: \([^()]{1,60}\)(?=:))?"
    r"(?P<mark> ?: ?|[.)](?: |$|(?=[A-Z][a-z]))| [-–] | |$)(?:\((?i:by) [^()]{1,40}\):? )?"
)
_ADDRESS = re.compile(
    r"(?:Mr|Madam|Madame)\.? (?:Vice )?(?:Chair\w*|President|Secretary|Speaker)", re.IGNORECASE
)
_FINISHED = re.compile(r"""(?:[.?!…:)\]—–-]["'”’]*|\d)$""")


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
    return label._replace(time=lead["time"]) if label and lead else label


def colon(text: str) -> Label | None:
    """`ROSS: Yes.`, `Ann Ross (01:20):` and `[00:01] SPEAKER_00: Yes.`"""
    return _after_time(lambda rest: _label(_COLON, rest), text) if ":" in text[:200] else None


def full_stop(text: str) -> Label | None:
    """`Mr. ROSS of Ohio [presiding]. Yes.` and `ANN ROSS. Yes.`"""
    label = _label(_STOP, text)
    # "Mr. Chairman." addresses somebody, and "Mr. Ross." alone calls on them.
    if label is None or _ADDRESS.fullmatch(label.name) or not (label.rest or label.name.isupper()):
        return None
    return label


def brackets(text: str) -> Label | None:
    """`[Ann Ross] Yes.`"""
    return _after_time(lambda rest: _label(_BRACKETS, rest), text)


def with_time(text: str) -> Label | None:
    """`Ann Ross  1:20` or `00:01:20 Speaker 1`, on a line of its own."""
    if lead := _LEADING_TIME.match(text):
        name = text[lead.end() :].strip("[]")
        return None if _FINISHED.search(name.rstrip("0123456789)")) else Label(name, "", lead["time"])
    return _label(_NAME_THEN_TIME, text)


def alone(text: str) -> Label | None:
    """`Ann Ross`, `Ann Ross -- Analyst` or `Ann Ross (Leeds) (Lab)`, on a line of its own."""
    label = _label(_NAME_ALONE, text) if len(text) < 200 else None
    if label is None or (
        text[-1] in ".,;?!-—–" and not re.search(r"\b(?:Inc|Co|Corp|Ltd|Jr|[A-Z])\.$", text)
    ):
        return None
    return label if len(text.split()) - sum(word.islower() for word in text.split()) * 2 > 0 else None


def find_labels(lines: Sequence[Line]) -> dict[int, Label]:
    """The speaker label of each line that has one, by the line's index, in the document's own style."""
    starts = [
        i for i, line in enumerate(lines) if line.opens or i == 0 or _FINISHED.search(lines[i - 1].text)
    ]
    questions = _questions_and_answers(lines, set(starts))
    free = [i for i in range(len(lines)) if i not in questions]
    found = {
        style: {i: label for i in free if (label := style(lines[i].text))}
        for style in (colon, full_stop, with_time, brackets, alone)
    }
    kept = {style: _plausible(style, labels, lines, set(starts)) for style, labels in found.items()}
    best = max(kept, key=lambda style: _score(style, kept[style]))
    # A few stray look-alikes do not make a layout: labels recur, or they open much of the document.
    counts = Counter(label.name for label in kept[best].values())
    recurs = max(counts.values(), default=0) > 1 and counts.total() > 2
    dense = best not in (alone, brackets) and counts.total() * 4 > sum(line.opens for line in lines)
    if best is alone and counts.total() * 3 < len(questions):
        return questions
    if not (recurs or dense or (questions and best in (colon, full_stop))):
        return questions
    slips = {
        i: label
        for style in (colon, full_stop)
        for i, label in kept[style].items()
        if label.name in counts and label.rest and (style is colon or label.name.isupper())
    }
    return dict(sorted((slips | kept[best] | questions).items()))


def _score(style: object, labels: dict[int, Label]) -> float:
    counts = Counter(without_description(label.name) for label in labels.values())
    score = sum(count if count > 1 else 0.5 for count in counts.values())
    return score / 2 if style in (alone, brackets) else score


def _questions_and_answers(lines: Sequence[Line], starts: set[int]) -> dict[int, Label]:
    labels = {}
    for i, line in enumerate(lines):
        if not (match := _Q_OR_A.match(line.text)):
            continue
        name, rest, marked = match["name"], line.text[match.end() :], bool(match["mark"].strip())
        if marked:
            sure = i in starts or name == "Q" or ":" in match["mark"] or i - 1 in labels
        else:  # Not "A lot of people", "Q & A" or "Q3 was strong".
            bare = match[0].strip() in ("Q", "A") and not re.match(r"&|and A\b", rest)
            sure = bare and (name == "Q" or (i in starts and not rest[:1].islower()))
        if sure:
            labels[i] = Label(name, rest)
    counts = Counter(label.name[0] for label in labels.values())
    if not counts["Q"]:
        return {}
    return {i: label for i, label in labels.items() if label.name[0] == "Q" or counts["A"] * 4 >= counts["Q"]}


def _plausible(
    style: object, found: dict[int, Label], lines: Sequence[Line], starts: set[int]
) -> dict[int, Label]:
    """The candidates of one style that are speakers, judged by their shape and by the company they keep."""
    counts = Counter(label.name for label in found.values())
    # Meeting software labels every line, with whatever people typed as their name.
    free_form = (style is colon and len(found) > 0.8 * len(lines)) or (
        style is with_time and len(found) > 0.3 * len(lines)
    )
    named = {
        i: label
        for i, label in found.items()
        if is_name(without_description(label.name))
        or (free_form and _is_screen_name(label.name, counts[label.name], len(lines)))
    }
    if style is full_stop and sum(lines[i].opens for i in named) > 0.8 * len(named):
        named = {i: label for i, label in named.items() if lines[i].opens or label.name.isupper()}
    capitals = sum(_in_capitals(label.name) for label in named.values()) > 0.8 * len(named)
    surnames = {name_words(label.name)[-1] for label in named.values() if _has_title(label.name)}

    def is_speaker(i: int, label: Label) -> bool:
        name, count = without_description(label.name), counts[label.name]
        loud, several = _in_capitals(name), len(name.split()) > 1
        if style is with_time or free_form:
            return True
        if (
            i not in starts
            and not (count > 1 and (style is not full_stop or loud))
            and not (loud and several)
        ):
            return style is alone and " -- " in lines[i].text
        if style is full_stop:
            if loud:
                return not label.rest.isupper() or len(label.rest) < 9 if several or count > 1 else False
            untitled = several and (count > 2 or name_words(name)[-1] in surnames)
            return is_shared(name) or (_has_title(name) and several) or (untitled and not capitals)
        if style is alone:
            return several or count > 1 or name.casefold() == "operator"
        if style is brackets:
            return count > 1 and (several or name[-1].isdigit())
        if capitals and not loud:
            return count > 2 or (_has_title(name) and several and not label.rest[:1].islower())
        return (
            count > 1
            or loud
            or (not label.rest[:1].islower() and (several or lines[i].opens or len(lines) < 9))
        )

    return {i: label for i, label in named.items() if is_speaker(i, label)}


def _is_screen_name(name: str, count: int, lines: int) -> bool:
    return len(name.split()) <= 5 and (count > 1 or is_name(name.title()) or (lines > 20 and name.islower()))


def _in_capitals(name: str) -> bool:
    """`ROSS`, and also `Mr. McNEIL of Ohio`."""
    return re.search(r"[A-Z]{2}", without_description(name)) is not None


def _has_title(name: str) -> bool:
    words = name_words(name)
    return words[0] in TITLES and (words[0] != "the" or words[-1] in TITLES | {"court", "clerk", "witness"})

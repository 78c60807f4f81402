"""The dates, timecodes and addressees that software writes around a speaker's name."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import takewhile

from nonanswer.reading.transcripts.records import CLOCK, SENTENCE_END, UNKNOWN, Line

_HOUR = rf"{CLOCK}(?: ?[AP]M)?"
_DATE = r"(?:\d{1,4}[/.-]\d\d?(?:[/.-]\d{2,4})?|[A-Z][a-z]{2} \d\d?, \d{4}),? "
_NAME = r"[^\W\d_][^:?!]{0,80}?"
_AUDIENCE = r"(?:Everyone|Me|Hosts and [Pp]anelists)(?: \(\D+\))?"
_REWRITES = {
    # A chat's dates.
    rf"^(\[?){_DATE}({_HOUR})": r"\1\2",
    rf"^({_NAME} \(?){_DATE}({_HOUR}\)?:?)$": r"\1\2",
    # Zoom's chat, as saved and as pasted.
    rf"^({CLOCK}) From ({_NAME})(?: [Tt]o {_NAME})? ?:(?: |$)": r"\1 \2: ",
    rf"^(?:From )?({_NAME}) [Tt]o {_AUDIENCE}:? \(?({_HOUR})\)?$": r"\1 \2",
    # Video editors count frames, and YouTube's SBV has a comma for an arrow.
    r"^(\[?\d\d)[:;](\d\d)[:;](\d\d)[:;]\d\d(?: ?- ?[\d:;]{11})?": r"\1:\2:\3",
    r"^(\d:\d\d:\d\d\.\d{3}),[\d:.]{11}$": r"\1",
    # Teams' text can lose the space before the time.
    rf"^({_NAME}[a-z)])(\d\d?:\d\d(?::\d\d)?)$": r"\1 \2",
    # Fathom, and whisper.cpp.
    rf"^@(?={CLOCK} )": "",
    r"^(\[[\d:.,> -]+\]) \((speaker \d+)\) ": r"\1 \2: ",
}
_PATTERNS = {re.compile(pattern): plain for pattern, plain in _REWRITES.items()}
_TIMED = re.compile(rf"[\[(]?(?P<time>{CLOCK})[\])]? (?P<words>[^\W\d_].*)")
_NAME_WORD = re.compile(r"[A-Z][a-z]{0,2}\.|(?!I\b)\w[\w'’-]*")
_LONGEST_NAME = 4
"""Words."""


def tidy_stamps(lines: list[Line]) -> list[Line]:
    """Return the lines with a plain time beside each name. A form that occurs only once may be speech."""
    timed = [
        i for i, line in enumerate(lines) if not line.speaker and re.search(r"\d[:;]\d", line.text[:200])
    ]
    lines = list(lines)
    for pattern, plain in _PATTERNS.items():
        found = [i for i in timed if pattern.match(lines[i].text)]
        for i in found if len(found) > 1 else ():
            lines[i] = replace(lines[i], text=pattern.sub(plain, lines[i].text).strip())
    return _name_after_times(lines, timed)


def _name_after_times(lines: list[Line], timed: Sequence[int]) -> list[Line]:
    """In `00:00:03 Ann Ross Will you sign?`, nothing but its recurrence shows where the name ends."""
    found = {i: match for i in timed if (match := _TIMED.fullmatch(lines[i].text))}
    leads = {i: lead for i, match in found.items() if (lead := _find_lead(match["words"]))}
    groups = defaultdict(list)
    for lead in leads.values():
        groups[tuple(lead[:2])].append(lead)
    names = {start: _shared_start(group) for start, group in groups.items() if len(group) > 1}
    if not names or len(leads) < max(3, 0.7 * len(found), len(lines) / 4):
        return lines
    for i, match in found.items():
        first = tuple(match["words"].split(maxsplit=2))
        name = " ".join(names.get(first[:1]) or names.get(first[:2]) or leads.get(i, [])[:2])
        name = name if match["words"].startswith(name) else " ".join(first[:2])
        words, location = match["words"][len(name) :].lstrip(" -–|"), f"{lines[i].location} ({match['time']})"
        lines[i] = replace(lines[i], text=words, location=location, speaker=name or UNKNOWN)
    return lines


def _find_lead(text: str) -> list[str]:
    """The capitalised words that open a text, but for the last of them, which starts the sentence."""
    words = text.split(maxsplit=_LONGEST_NAME + 1)[: _LONGEST_NAME + 1]
    capitalised = list(takewhile(lambda word: not word.islower(), words))
    is_label = ":" in "".join(capitalised) or (capitalised == words and not SENTENCE_END.search(text))
    return [] if is_label or text.isupper() else list(takewhile(_NAME_WORD.fullmatch, capitalised[:-1]))


def _shared_start(leads: Sequence[list[str]]) -> list[str]:
    return [words[0] for words in takewhile(lambda words: len(set(words)) == 1, zip(*leads, strict=False))]

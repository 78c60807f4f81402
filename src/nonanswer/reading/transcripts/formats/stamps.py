"""The dates, timecodes and addressees that software writes around a speaker's name."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from nonanswer.reading.transcripts.records import CLOCK, UNKNOWN, Line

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
    # Fathom, pyannote and whisper.cpp.
    rf"^@(?={CLOCK} )": "",
    rf"^\[ (?={CLOCK} --> )": "[",
    rf"^([\[(]?{CLOCK}[\d:.,> -]*[\])]?) \(?((?i:speaker)[ _](?:\d+|[A-Z]))\)? (?=[^\W\d])": r"\1 \2: ",
}
_PATTERNS = {re.compile(pattern): plain for pattern, plain in _REWRITES.items()}
_TIMED = re.compile(rf"[\[(]?(?P<time>{CLOCK})[\])]? (?P<words>[^\W\d_].*)")
_NAME_WORD = r"(?:(?:d[aeiu]|de[lnr]|v[ao]n|bin|al) )*(?!I\b)[A-Z][\w'’-]*"
_LEAD = re.compile(
    rf"((?:(?:Mrs?|Ms|Dr|Prof)\.? )?{_NAME_WORD})((?: {_NAME_WORD}){{0,3}})(?= [A-Z\d“\"\[(–|-])"
)
"""The capitalised words that open a text, but for the last of them, which starts the sentence."""
_SENTENCE = re.compile(r"(?![^:]{0,60}:(?: |$))(?=.*[a-z])(?:.*[.?!…]|.* [a-z]+ [a-z].*)")
"""Words follow the name, and no colon."""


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
    spoken = [i for i in leads if _SENTENCE.fullmatch(found[i]["words"])]
    uses = Counter(lead[:n] for lead in leads.values() for n in range(1, len(lead) + 1))
    firsts = {lead[0] for lead in leads.values()}
    if len(spoken) < max(3, 0.7 * len(found), len(lines) / 4) or len(firsts) == len(leads):
        return lines
    usual = 2 if sum(len(lead) > 1 for lead in leads.values()) * 2 > len(leads) else 1
    for i, match in found.items():
        lead = leads.get(i, ())
        # A further word is part of the name if it always comes next, and not just twice.
        longer = (n for n in range(len(lead), usual, -1) if 2 < uses[lead[:n]] == uses[lead[:usual]])
        name = " ".join(lead[: next(longer, usual)])
        words, location = match["words"][len(name) :].lstrip(" -–|"), f"{lines[i].location} ({match['time']})"
        lines[i] = replace(lines[i], text=words, location=location, speaker=name or UNKNOWN)
    return lines


def _find_lead(text: str) -> tuple[str, ...]:
    match = _LEAD.match(text)
    return (match[1], *re.findall(_NAME_WORD, match[2])) if match else ()

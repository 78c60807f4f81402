"""What particular tools leave in a transcript, whichever format it is saved or pasted in."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

from nonanswer.reading.transcripts.formats.nameplates import join_nameplates
from nonanswer.reading.transcripts.formats.pages import FURNITURE, without_page_marks
from nonanswer.reading.transcripts.formats.stamps import tidy_stamps
from nonanswer.reading.transcripts.records import CLOCK, SENTENCE_END, Line, Notes

_TAGGED = re.compile(r"<(name|speaker)>\s?([^<>]{1,80}?)\s?</\1>[.:]?", re.IGNORECASE)
_TAGGED_START = re.compile(r"<(?:[QA] [-–] )?([^<>]{1,80}?)(?: [-–] [^<>]{1,80})?>:|<v ([^<>]{1,80})>")
"""A news wire's `<Q - Ann Ross - Acme>:`, or a caption's voice in pasted text."""
_TRAILERS = re.compile(r" \{[^{}]{1,30}\}$|(?<=\d\d:\d\d) \(\d+ sec\)$|</v>$")
"""A database key after a name, or a duration after a time."""
_NOTICE = re.compile(
    r"(?:(?!I |We )[A-Z(][\w.,'’()-]* ){0,5}(?:has )?(?:joined|left) the (?:meeting|call|conversation)"
    r"|Recording (?:in progress|started|stopped)\.?|.{1,60} (?:started|stopped) transcription"
    rf"|\w+ ended after {CLOCK}.{{0,3}}"
    r"|(?:Replying|Reacted) to [\"“].*[\"”](?: with \S+)?|Removed a \S+ reaction from [\"“].*"
)
"""What meeting software announces. Spoken, the first would end with a stop."""
_BUTTON = re.compile(r"[A-Z][a-z]+(?: [a-z]+){0,4}")
_SPELT_TIME = r"(?:\d+ (?:hour|minute|second)s? ?){1,3}"
_TEAMS_CLOCK = re.compile(rf"(?=\d+ (?:hour|minute|second)){_SPELT_TIME}({CLOCK})?")
_TEAMS_ENTRY = re.compile(rf"(?!{_SPELT_TIME})(.{{1,100}}?) {_SPELT_TIME}")
_OVERLAP = re.compile(rf"(?<!:)//(?:([^\W\d_][^:/.?!]{{0,40}}?)(?: \[{CLOCK}\])?: ?)?")
_SPEAKER = re.compile(rf"([^\W\d_][^:/?!]{{0,40}}?)(?: \[{CLOCK}\])?: ")


def tidy_exports(lines: list[Line], notes: Notes) -> list[Line]:
    """Return the lines with each tool's way of naming a speaker made plain, and without its controls."""
    lines = _without_buttons(list(_without_badges(_without_summary(lines, notes), notes)), notes)
    lines = tidy_stamps(_read_teams_pane(_without_role_letters(lines)))
    lines = _without_turn_numbers(without_page_marks(lines, notes))
    lines = join_nameplates([piece for line in lines for piece in _untag(line)])
    return list(_split_overlaps(lines))


def cut_line(line: Line, offsets: Sequence[int]) -> list[Line]:
    """Cut a line at `offsets`. The pieces of a long line say how far into it they are."""
    if not offsets:
        return [line]
    pieces = []
    for start, end in pairwise([0, *offsets, len(line.text)]):
        if text := line.text[start:end].strip():
            location = f"{line.location}, character {start + 1}" if start > 500 else line.location
            piece = replace(line, text=text, location=location)
            pieces.append(replace(piece, opens=True, spaced=False, speaker="") if start else piece)
    return pieces


def _without_summary(lines: list[Line], notes: Notes) -> list[Line]:
    """Meet puts notes that a program wrote above the transcript, in paragraphs that look like turns."""
    start = next((i for i, line in enumerate(lines) if line.text == "📖 Transcript"), 0)
    if start:
        notes.skip(lines[0].location, " ".join(line.text for line in lines[:start]), "not speech")
    return lines[start:]


def _without_role_letters(lines: list[Line]) -> list[Line]:
    """In FactSet's calls, a name stands under a dotted rule, with `Q` or `A` beside it or its job."""
    rules = [i for i, line in enumerate(lines) if line.text.startswith("." * 20)]
    heads = {i + below for i in rules for below in (1, 2, 3)}
    plain = (
        replace(line, text=re.sub(r"(?:^| )[QA]$", "", line.text)) if i in heads else line
        for i, line in enumerate(lines)
    )
    return [line for line in plain if line.text or line.speaker]


def _without_turn_numbers(lines: list[Line]) -> list[Line]:
    """A table's `Q1`, `A1`, `Q2` number the turns, if none recurs. Otherwise they are codes for people."""
    counts = Counter(line.speaker for line in lines if re.fullmatch(r"[QA] ?\d+\.?", line.speaker))
    if max(counts.values(), default=0) != 1 or not any(name[0] == "Q" for name in counts):
        return lines
    return [replace(line, speaker=line.speaker[0]) if line.speaker in counts else line for line in lines]


def _without_badges(lines: Sequence[Line], notes: Notes) -> Iterator[Line]:
    """Drops the initials that stand for a picture over a name, notices, and a pasted caption's number."""
    for line, below in zip(lines, [*(line.text for line in lines[1:]), ""], strict=False):
        text = line.text
        if len(text) == 2 and text.isupper() and len(below) < 120 and not SENTENCE_END.search(below):
            initials = re.findall(r"\b\w", below.upper())
            if not line.speaker and initials[:1] and initials[0] in text and set(text) <= set(initials):
                notes.skip(line.location, text, FURNITURE)
                continue
        is_notice = line.opens and _NOTICE.fullmatch(text) and not below[:1].islower()
        if not line.speaker and (is_notice or text == "user avatar"):
            notes.skip(line.location, text, "not speech")
        elif not (text.isdigit() and not line.speaker and re.match(rf"{CLOCK} --> ", below)):
            yield line


def _without_buttons(lines: list[Line], notes: Notes) -> list[Line]:
    """Drops a control such as `Share` that was copied along with every name, and stands nowhere else."""
    short = {i for i, line in enumerate(lines) if len(line.text) < 120 and line.text[-1:] not in ".?!…—–-"}
    words = {i for i in short if _BUTTON.fullmatch(lines[i].text) and not lines[i].speaker}
    under = {i for i in words if i - 1 in short and lines[i - 1].text.lstrip("(")[:1].isupper()}
    # A reply that only lacks its stop has another name under it, and a wrapped one goes on in lower case.
    after = {i: line.text for i, line in enumerate(lines[1:]) if i in under}
    under = {i for i in after if not (after[i][:1].islower() or (i + 1 in short and len(after[i]) < 30))}
    everywhere, below = (Counter(lines[i].text for i in each) for each in (words, under))
    often = {text for text, count in below.items() if count > max(3, 0.8 * everywhere[text])}
    buttons = {i for i in words if lines[i].text in often}
    # A speaker's name under a line that only lacks its stop is not under the same few lines each time.
    buttons = buttons if 1 < len({lines[i - 1].text for i in buttons}) < len(buttons) else set()
    for i in sorted(buttons):
        notes.skip(lines[i].location, lines[i].text, FURNITURE)
    return [line for i, line in enumerate(lines) if i not in buttons]


def _read_teams_pane(lines: list[Line]) -> list[Line]:
    """Text copied from Teams has a name, `1 minute 3 seconds1:03`, and both again for screen readers."""
    clocks = {
        i: match[1] for i, line in enumerate(lines) if i and (match := _TEAMS_CLOCK.fullmatch(line.text))
    }
    below = {i for i in clocks if i + 1 < len(lines) and re.fullmatch(CLOCK, lines[i + 1].text)}
    clocks = {i: clock or lines[i + 1].text for i, clock in clocks.items() if clock or i in below}
    names = {lines[i - 1].text for i in clocks}
    entries = Counter(match[1] for line in lines if (match := _TEAMS_ENTRY.fullmatch(line.text)))
    names |= set(entries) if entries.total() > max(len(entries), len(lines) / 4) else set()
    read: list[Line] = []
    for i, line in enumerate(lines) if names else ():
        entry = _TEAMS_ENTRY.fullmatch(line.text)
        if i + 1 in clocks:
            read.append(
                replace(line, text="", location=f"{line.location} ({clocks[i + 1]})", speaker=line.text)
            )
        elif entry and entry[1] in names:
            named = read and not read[-1].text and read[-1].speaker == entry[1]
            read += [] if named else [replace(line, text="", speaker=entry[1])]
        elif i not in clocks and i - 1 not in below:
            # Each entry is a turn of its own, so that none is taken for a heading.
            heads = read and read[-1].speaker and not read[-1].text
            read[-1:] = [replace(read[-1], text=line.text)] if heads else [*read[-1:], line]
    return read or lines


def _untag(line: Line) -> list[Line]:
    """The line, or each turn in it, with `Name:` in place of a tag."""
    if trailer := _TRAILERS.search(line.text, max(0, len(line.text) - 40)):
        is_added = len(line.text) < 80 or trailer[0] == "</v>"
        line = replace(line, text=line.text[: trailer.start()]) if is_added else line
    if start := _TAGGED_START.match(line.text):
        return [
            replace(line, text=line.text[start.end() :].strip(), opens=True, speaker=start[1] or start[2])
        ]
    if not (offsets := [match.start() for match in _TAGGED.finditer(line.text)]):
        return [line]
    return [
        replace(piece, text=_TAGGED.sub(r"\2:", piece.text), opens=True) for piece in cut_line(line, offsets)
    ]


def _split_overlaps(lines: Sequence[Line]) -> Iterator[Line]:
    """noScribe puts overlapping speech inside the other's paragraph: `S01: We //S00: Why?// will.`"""
    floor, overlapping = "", False
    for line in lines:
        if label := line.speaker or ((match := _SPEAKER.match(line.text)) and match[1]):
            floor, overlapping = label, False
        first, *parts = _OVERLAP.split(line.text)
        if not parts or not floor or not (overlapping or parts[0]):
            yield line
            continue
        if first.strip() or line.speaker:
            yield replace(line, text=first.strip())
        for name, words in zip(parts[::2], map(str.strip, parts[1::2]), strict=True):
            overlapping = name is not None
            if words:
                yield replace(line, text=words, opens=True, spaced=False, speaker=name or floor)

"""WebVTT and SRT captions.

Cues are cut at their timing lines. The parsers on PyPI drop, without a word, the cues that Teams, YouTube
and noScribe write outside the standard.
"""

import html
import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from nonanswer._util.text import squeeze
from nonanswer.reading.transcripts.records import CLOCK, UNKNOWN, Line, Notes

_TIMING = re.compile(rf"^[ \t]*({CLOCK})\S*[ \t]*--?>[ \t]*({CLOCK})?.*$", re.MULTILINE)
_COMMENT = re.compile(r"\n\n(?:NOTE|STYLE|REGION)\b(?:.+|\n(?!\n))*")
_VOICE = re.compile(r"<v(?:\.[^\s<>]*)?\s([^<>]*)>")
_TAG = re.compile(r"</?[a-zA-Z\d][^<>]*>|\{\\an\d\}")
_NAME = re.compile(r"(?:>>+ ?|- )?\[?([^\W\d_][^:\[\]?!]{0,80}?)\]?: (?=\S)")
_DIALOGUE = re.compile(r"[-–] ?(?![^:.?!]{1,40}:)([A-Z].*)")
"""In subtitles, a dash marks another voice without saying whose."""


class _Cue(NamedTuple):
    start: str
    seconds: float
    name: str
    """Its identifier."""
    rows: list[str]


def read_captions(text: str, notes: Notes) -> list[Line]:
    cues = _without_rolling(_split_cues(text))
    if any(voice.strip() for cue in cues for row in cue.rows for voice in _VOICE.findall(row)):
        return [line for cue in cues for line in _read_voices(cue)]
    if lines := _named_in_identifiers(cues) or _named_in_brackets(cues) or _named_throughout(cues):
        return lines
    for cue in cues:
        for piece in (p.strip() for row in cue.rows for p in re.split(r"(?<!>)(?=>>)", without_tags(row))):
            piece = re.sub(r"^[-–] ?(?=\[)", "", piece)  # `- [Ann Ross] Yes.`
            dash = _DIALOGUE.match(piece)
            line = Line(dash[1], cue.start, speaker=UNKNOWN) if dash else Line(piece, cue.start, opens=False)
            lines += [line] if piece else []
    return lines


def parse_time(clock: str) -> float:
    """Return the seconds in a time such as `1:02:03,5`."""
    parts = reversed(clock.replace(",", ".").split(":"))
    return sum(float(part) * 60**power for power, part in enumerate(parts))


def format_time(seconds: float) -> str:
    """Return the location of words that were spoken this far into a recording."""
    minutes, whole = divmod(int(seconds), 60)
    return f"{minutes // 60:02}:{minutes % 60:02}:{whole:02}"


def _split_cues(text: str) -> list[_Cue]:
    text = "\n".join(row.rstrip() for row in text.split("\n"))
    above, *parts = _TIMING.split(text)
    name = _split_identifier("\n-\n\n" + above.lstrip().removeprefix("WEBVTT"))[1]
    cues = []
    for i in range(0, len(parts), 3):
        start, end, body = parts[i : i + 3]
        body, next_name = _split_identifier(body) if i + 3 < len(parts) else (body, "")
        seconds = parse_time(end) - parse_time(start) if end else 1.0
        if rows := [row for row in _COMMENT.sub("", body).split("\n") if row.strip()]:
            cues.append(_Cue(format_time(parse_time(start)), seconds, name, rows))
        name = next_name
    return cues


def _split_identifier(between: str) -> tuple[str, str]:
    """Splits what stands between two timings into the words of the first cue and the name of the second."""
    words, _, last = between.removesuffix("\n").rpartition("\n")
    named = last.isdigit() or (words.endswith("\n") and not last.startswith("NOTE"))
    return (words, last) if named else (between, "")


def without_tags(text: str) -> str:
    """Return the words of a caption, or of any short piece of HTML."""
    return squeeze(html.unescape(_TAG.sub("", text)))


def _read_voices(cue: _Cue) -> list[Line]:
    pieces = [UNKNOWN, *_VOICE.split(" ".join(cue.rows))]
    # noScribe puts slashes around overlapping speech and its speaker, and gives the name again.
    spoken = [
        (without_tags(voice).strip("/"), without_tags(text).strip("/ "))
        for voice, text in zip(pieces[::2], pieces[1::2], strict=True)
    ]
    spoken = [(voice, text.removeprefix(f"{voice}: ")) for voice, text in spoken]
    return [Line(text, cue.start, speaker=voice or UNKNOWN) for voice, text in spoken if text]


def _named_in_identifiers(cues: Sequence[_Cue]) -> list[Line]:
    """Identifiers are meant to differ, so ones that recur are speakers. Webex writes `1 "Ann Ross" (27)`."""
    names = [re.sub(r'^\d+ "(.*)".*|^\d+ [-–] |:$', r"\1", cue.name) for cue in cues]
    names = [name if name[:1].isalpha() else "" for name in names]
    named = list(filter(None, names))
    if len(named) * 2 <= len(cues) or len(set(named)) == len(named):
        return []
    said = zip(cues, names, strict=True)
    return [Line(without_tags(" ".join(cue.rows)), cue.start, speaker=name or UNKNOWN) for cue, name in said]


def _named_in_brackets(cues: Sequence[_Cue]) -> list[Line]:
    """Meet's captions have `(Ann Ross)` on a row above the words."""
    names = [re.fullmatch(r"\((.*)\)", cue.rows[0].strip()) if cue.rows[1:] else None for cue in cues]
    if sum(map(bool, names)) <= 0.8 * len(cues):
        return []
    return [
        Line(without_tags(" ".join(cue.rows[bool(name) :])), cue.start, speaker=(name and name[1]) or UNKNOWN)
        for cue, name in zip(cues, names, strict=True)
    ]


def _named_throughout(cues: Sequence[_Cue]) -> list[Line]:
    """Where each caption starts with a screen name, as Zoom's do, one without is nobody's."""
    texts = [without_tags(" ".join(cue.rows)) for cue in cues]
    labels = [_NAME.match(text) for text in texts]
    counts = Counter(label[1] for label in labels if label)
    # A name that is used once may be the start of a sentence: "The plan is this: wait."
    labels = [
        m if m and (counts[m[1]] > 1 or sum(map(str.islower, m[1].split())) < 3) else None for m in labels
    ]
    found = sum(map(bool, labels))
    if (found < len(cues) and found <= max(10, 0.8 * len(cues))) or any(len(cue.rows) > 1 for cue in cues):
        return []
    return [
        Line(text[label.end() :], cue.start, speaker=label[1])
        if label
        else Line(text, cue.start, speaker=UNKNOWN)
        for cue, text, label in zip(cues, texts, labels, strict=True)
    ]


def _without_rolling(cues: Sequence[_Cue]) -> list[_Cue]:
    """Live captions scroll: each cue shows again the last rows of the one before."""
    shown = [[without_tags(row) for row in cue.rows] for cue in cues]
    carried = [0] + [
        next((n for n in range(min(len(now) - 1, len(before), 4), 0, -1) if before[-n:] == now[:n]), 0)
        for before, now in pairwise(shown)
    ]
    if sum(map(bool, carried)) * 2 <= sum(len(rows) > 1 for rows in shown[1:]):
        return list(cues)
    kept = []
    for i, cue in enumerate(cues):
        before = shown[i - 1] if i else []
        scrolling = cue.seconds < 0.1 or len(before) > len(shown[i])
        if not (scrolling and before[-len(shown[i]) :] == shown[i]):
            gone = " ".join(cue.rows[: carried[i]])
            voices = [match[0] for match in _VOICE.finditer(gone)]
            kept.append(cue._replace(rows=voices[-1:] + cue.rows[carried[i] :]))
    return kept

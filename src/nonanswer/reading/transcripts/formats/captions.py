"""WebVTT and SRT captions."""

import html
import io
import re
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import webvtt
from webvtt.errors import MalformedCaptionError, MalformedFileError

from nonanswer._util.text import squeeze
from nonanswer.reading.transcripts.records import UNKNOWN, Line, Notes, Speech
from nonanswer.reading.transcripts.turns.labels import Label, colon
from nonanswer.reading.transcripts.turns.speeches import label_lines
from nonanswer.reading.transcripts.turns.styles import find_labels

_TIMING = re.compile(
    r"^ *((?:\d+:)?\d+:\d+[.,]\d+) *--> *((?:\d+:)?\d+:\d+[.,]\d+).*\n(?:[ \t]+\n)?", re.MULTILINE
)
_VOICE = re.compile(r"<v(?:\.[^\s<>]*)?\s([^<>]*)>")
_TAG = re.compile(r"</?[a-zA-Z\d][^<>]*>|\{\\an\d\}")


class _Cue(NamedTuple):
    start: str
    seconds: float
    rows: list[str]


def caption_speeches(text: str, notes: Notes) -> list[Speech]:
    cues = _without_rolling(_cues(text, notes))
    if any(_VOICE.search(row) for cue in cues for row in cue.rows):
        return [speech for cue in cues for speech in _voices(cue)]
    whole = [Line(_plain(" ".join(cue.rows)), cue.start) for cue in cues]
    labels = find_labels(whole)
    throughout = len(labels) > max(10, 0.8 * len(whole)) or all(colon(line.text) for line in whole)
    if throughout and len(labels) > 2 and all(len(cue.rows) == 1 for cue in cues):
        # Where each caption has its own label, as in Zoom's, one without is nobody's.
        said = [(labels.get(i) or Label(UNKNOWN, line.text), line.location) for i, line in enumerate(whole)]
        return [Speech(label.name, label.rest, location) for label, location in said if label.rest]
    lines = []
    for cue in cues:
        pieces = [
            piece for row in cue.rows for piece in re.split(r"(?<!>)(?=>>)", _plain(row)) if piece.strip()
        ]
        lines += [Line(piece.strip(), cue.start, opens=False) for piece in pieces]
    return label_lines(lines, notes, subtitles=True)


def _seconds(stamp: str) -> float:
    return sum(
        float(part) * 60**power for power, part in enumerate(reversed(stamp.replace(",", ".").split(":")))
    )


def _cues(text: str, notes: Notes) -> list[_Cue]:
    kind, point = ("vtt", ".") if text.startswith("WEBVTT") else ("srt", ",")

    def standard(stamp: str) -> str:
        minutes, seconds = divmod(_seconds(stamp), 60)
        return f"{minutes // 60:02.0f}:{minutes % 60:02.0f}:{seconds:06.3f}".replace(".", point)

    # The parser drops, without a word, cues with unpadded times (Teams) or an empty first row (YouTube).
    text = _TIMING.sub(lambda m: f"{standard(m[1])} --> {standard(m[2])}\n", re.sub(r"\r+\n?", "\n", text))
    text = "\n".join(row.rstrip() for row in text.split("\n"))
    try:
        captions = webvtt.from_buffer(io.StringIO(text), format=kind).captions
    except (MalformedFileError, MalformedCaptionError) as error:
        raise notes.refusal(f"these captions are malformed ({error}). Export them again.") from None
    if lost := len(re.findall(r"-->.*\n.*\S", text)) - len(captions):
        notes.warn(f"{abs(lost)} malformed captions could not be read, so some words may be missing.")
    return [
        _Cue(c.start[:8], _seconds(c.end) - _seconds(c.start), [row for row in c.lines if row.strip()])
        for c in captions
    ]


def _plain(text: str) -> str:
    return squeeze(html.unescape(_TAG.sub("", text)))


def _voices(cue: _Cue) -> list[Speech]:
    pieces = [UNKNOWN, *_VOICE.split(" ".join(cue.rows))]
    spoken = zip(pieces[::2], map(_plain, pieces[1::2]), strict=True)
    return [Speech(_plain(voice) or UNKNOWN, text, cue.start) for voice, text in spoken if text]


def _without_rolling(cues: Sequence[_Cue]) -> list[_Cue]:
    """Live captions scroll: each cue shows again the last rows of the one before."""
    shown = [[_plain(row) for row in cue.rows] for cue in cues]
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

"""Speech that comes as records: a speech recogniser's JSON, or the rows of a speaker/text table."""

import json
from collections.abc import Iterable, Mapping
from typing import Any

from nonanswer._util.text import squeeze
from nonanswer.reading.transcripts.records import UNKNOWN, Line, Notes, Speech
from nonanswer.reading.transcripts.turns.speeches import label_lines
from nonanswer.taxonomy import slug

_SPEAKER_COLUMNS = (
    "speaker",
    "speaker_name",
    "speakername",
    "speaker_label",
    "name",
    "who",
    "person",
    "speaker_id",
)
_TEXT_COLUMNS = (
    "text",
    "sentence",
    "utterance",
    "speech",
    "transcript",
    "content",
    "dialogue",
    "words",
    "line",
)
_PAIR_COLUMNS = ("question", "interview_question", "answer", "interview_answer")


def _find(columns: Iterable[str], wanted: tuple[str, ...]) -> str | None:
    spelt = {slug(str(column)): column for column in columns}
    return next((spelt[name] for name in wanted if name in spelt), None)


def is_turn_table(columns: Iterable[str]) -> bool:
    """Whether a table with these columns has a speaker and their words in each row."""
    columns = list(columns)
    has_both = _find(columns, _SPEAKER_COLUMNS) is not None and _find(columns, _TEXT_COLUMNS) is not None
    return has_both and _find(columns, _PAIR_COLUMNS) is None


def _cell(value: Any) -> str:
    return "" if value is None or value != value else squeeze(str(value))


def row_speeches(rows: Iterable[tuple[str, Mapping[str, Any]]], notes: Notes) -> list[Speech]:
    speeches, size = [], 0
    for location, row in rows:
        column = _find(row, _TEXT_COLUMNS)
        if column is None:
            raise notes.refusal(f"{location} has no `text` column. Name the columns `speaker` and `text`.")
        text, speaker = _cell(row[column]), _cell(row.get(_find(row, _SPEAKER_COLUMNS) or ""))
        size += len(text)
        notes.check_size(size, "once unpacked, ")
        if text:
            speeches.append(Speech(speaker.rstrip(":") or UNKNOWN, text, location))
    return speeches


def json_speeches(text: str, notes: Notes) -> list[Speech]:
    try:
        document = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise notes.refusal(f"this JSON cannot be read ({error}). Export it again.") from None
    if isinstance(document, dict):
        keys = ("utterances", "segments", "speakers", "transcription", "chunks", "turns", "transcript")
        results = document.get("results")
        inner = results if isinstance(results, dict) else {}
        lists = [*map(document.get, keys), inner.get("utterances"), inner.get("audio_segments")]
        document = next((found for found in lists if _are_segments(found)), None)
    if not _are_segments(document):
        raise notes.refusal(
            "this JSON has no `segments` with `text`. Use the JSON that Whisper or WhisperX writes."
        )
    rows = [
        (
            _time(segment.get("start")) or f"segment {number}",
            {"text": segment.get("transcript", ""), **segment, "speaker": _speaker(segment)},
        )
        for number, segment in enumerate(document, 1)
    ]
    speeches = row_speeches(rows, notes)
    if all(speech.speaker == UNKNOWN for speech in speeches):
        return label_lines([Line(speech.text, speech.location, opens=False) for speech in speeches], notes)
    return speeches


def _are_segments(value: Any) -> bool:
    return (
        isinstance(value, list)
        and all(isinstance(v, dict) for v in value)
        and any("text" in v or "transcript" in v for v in value)
    )


def _speaker(segment: dict[str, Any]) -> str:
    """The segment's speaker or, failing that, the one that all its attributed words have."""
    if speaker := _cell(segment.get(_find(segment, _SPEAKER_COLUMNS) or "")):
        return speaker
    words = segment.get("words")
    words = [word for word in words if isinstance(word, dict)] if isinstance(words, list) else []
    speakers = {_cell(word.get("speaker")) for word in words} - {""}
    return next(iter(speakers)) if len(speakers) == 1 else ""


def _time(start: Any) -> str:
    """Whisper gives seconds with a fraction. Whole numbers, which may be milliseconds, are not used."""
    if not isinstance(start, float) or not 0 <= start < 1e6:
        return ""
    minutes, seconds = divmod(int(start), 60)
    return f"{minutes // 60:02}:{minutes % 60:02}:{seconds:02}"

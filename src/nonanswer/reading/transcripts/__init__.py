"""Transcripts to turns and exchanges.

formats (documents, markup, captions, segments) -> lines -> labels, layout -> speeches
-> people -> roles -> questions, exchanges
"""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from types import MappingProxyType
from typing import Any

from nonanswer.reading.transcripts.assemble import assemble
from nonanswer.reading.transcripts.formats import read_speeches
from nonanswer.reading.transcripts.model import MAX_BYTES, Notes, Skipped, Transcript
from nonanswer.reading.transcripts.questions import split_questions
from nonanswer.reading.transcripts.segments import is_turn_table, row_speeches

__all__ = [
    "MAX_BYTES",
    "Skipped",
    "Transcript",
    "is_turn_table",
    "parse_transcript",
    "read_transcript",
    "split_questions",
    "transcript_from_rows",
]

_NO_ALIASES: Mapping[str, str] = MappingProxyType({})


def read_transcript(
    path: Path, answerers: Sequence[str] = (), aliases: Mapping[str, str] = _NO_ALIASES
) -> Transcript:
    """Read a transcript in any supported format. `aliases` maps a label to the person whom it stands for."""
    Notes(str(path)).check_size(path.stat().st_size)
    with path.open("rb") as file:
        return parse_transcript(file.read(MAX_BYTES + 1), str(path), answerers, aliases)


def parse_transcript(
    data: bytes, name: str, answerers: Sequence[str] = (), aliases: Mapping[str, str] = _NO_ALIASES
) -> Transcript:
    """Read the bytes of a transcript. `name` is the source in exchanges and messages."""
    notes = Notes(name)
    return assemble(read_speeches(data, notes), notes, answerers, aliases)


def transcript_from_rows(
    rows: Iterable[tuple[str, Mapping[str, Any]]],
    name: str,
    answerers: Sequence[str] = (),
    aliases: Mapping[str, str] = _NO_ALIASES,
) -> Transcript:
    """Read the rows of a speaker/text table, each given with its location."""
    notes = Notes(name)
    return assemble(row_speeches(rows, notes), notes, answerers, aliases)

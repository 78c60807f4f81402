"""Transcripts to turns and exchanges.

formats (documents, markup, captions, segments) -> lines -> labels, debris, layout -> speeches
-> people -> questions, procedure -> roles -> exchanges
"""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from types import MappingProxyType
from typing import Any

from nonanswer.reading.columns import Columns, find_columns, list_names
from nonanswer.reading.pairs import header_of
from nonanswer.reading.sources import local_files, source_name
from nonanswer.reading.tables.formats import read_table
from nonanswer.reading.transcripts.assemble import assemble
from nonanswer.reading.transcripts.formats import is_turn_table, read_lines, row_lines
from nonanswer.reading.transcripts.model import MAX_BYTES, Notes, Skipped, Transcript
from nonanswer.reading.transcripts.questions import split_questions
from nonanswer.reading.transcripts.turns import find_speeches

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
    """Read a transcript or a speaker/text table, from a file or, given `-`, from standard input.

    `answerers` replaces the guess at who answers. `aliases` maps a label to the person whom it stands for.
    """
    # Imported late, because telling a table from a document needs `is_turn_table` from here.
    from nonanswer.reading.kinds import is_table

    name = source_name(path)
    with local_files(path) as (file, *_):
        if not is_table(file, name, Columns()):
            Notes(name).check_size(file.stat().st_size)
            return parse_transcript(file.read_bytes(), name, answerers, aliases)
        header, rows = header_of(read_table(file, name=name))
        if not is_turn_table(header):
            pairs = {"question", "answer"} <= find_columns(tuple(header), Columns()).keys()
            raise Notes(name).refusal(
                "this table already pairs questions with answers, so it has no turns. Give it to `analyze`."
                if pairs
                else f"no speaker and text columns among {list_names(header)}. Name them speaker and text."
            )
        return transcript_from_rows(((row.location, row.cells) for row in rows), name, answerers, aliases)


def parse_transcript(
    data: bytes, name: str, answerers: Sequence[str] = (), aliases: Mapping[str, str] = _NO_ALIASES
) -> Transcript:
    """Read the bytes of a transcript. `name` is the source in exchanges and messages."""
    notes = Notes(name)
    return assemble(find_speeches(read_lines(data, notes), notes), notes, answerers, aliases)


def transcript_from_rows(
    rows: Iterable[tuple[str, Mapping[str, Any]]],
    name: str,
    answerers: Sequence[str] = (),
    aliases: Mapping[str, str] = _NO_ALIASES,
) -> Transcript:
    """Read the rows of a speaker/text table, each given with its location."""
    notes = Notes(name)
    return assemble(find_speeches(row_lines(rows, notes), notes), notes, answerers, aliases)

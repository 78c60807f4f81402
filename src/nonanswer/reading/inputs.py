"""The exchanges of any input: a table of pairs, a speaker/text table or a transcript."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from nonanswer.errors import NonanswerError
from nonanswer.reading.columns import Columns
from nonanswer.reading.kinds import is_table
from nonanswer.reading.pairs import header_of, pairs_from_rows
from nonanswer.reading.sources import local_files
from nonanswer.reading.tables.formats import read_table
from nonanswer.reading.tables.rows import Row
from nonanswer.reading.transcripts import (
    MAX_BYTES,
    Transcript,
    is_turn_table,
    parse_transcript,
    transcript_from_rows,
)
from nonanswer.records import Exchange

Warn = Callable[[str], None]


@dataclass(frozen=True, slots=True)
class Reader:
    columns: Columns = field(default_factory=Columns)
    answerers: Sequence[str] = ()
    aliases: Mapping[str, str] = field(default_factory=dict)

    def read(self, source: str | Path, name: str, warn: Warn) -> Iterator[Exchange]:
        """The exchanges of a file, standard input or a data set on the hub, with `name` as their source."""
        with local_files(source) as files:
            if is_table(files[0], name, self.columns):
                expect = self.columns.named.values()
                rows = (row for file in files for row in read_table(file, expect=expect, name=name))
                yield from self.read_rows(rows, name, warn)
            else:
                with files[0].open("rb") as file:
                    data = file.read(MAX_BYTES + 1)
                yield from _exchanges(parse_transcript(data, name, self.answerers, self.aliases), warn)

    def read_rows(self, rows: Iterable[Row], name: str, warn: Warn) -> Iterator[Exchange]:
        header, rows = header_of(rows)
        if is_turn_table(header) and not (self.columns.question or self.columns.answer):
            located = ((row.location, row.cells) for row in rows)
            return _exchanges(transcript_from_rows(located, name, self.answerers, self.aliases), warn)
        if self.answerers or self.aliases:
            warn(
                f"{name}: a table of pairs is labelled as it stands, so --answerer and --alias are not used."
            )
        return pairs_from_rows(rows, name, self.columns)


def _exchanges(transcript: Transcript, warn: Warn) -> Iterator[Exchange]:
    for warning in transcript.warnings:
        warn(warning)
    return iter(transcript.exchanges)


def python_rows(items: Iterable[Any], name: str) -> Iterator[Row]:
    """Dictionaries or (question, answer) pairs, as the rows of a table."""
    for number, item in enumerate(items, 1):
        if isinstance(item, Mapping):
            yield Row(f"row {number}", {str(key): value for key, value in item.items()})
        elif isinstance(item, tuple | list) and len(item) == 2:
            yield Row(f"row {number}", {"question": item[0], "answer": item[1]})
        else:
            raise NonanswerError(f"{name}, row {number}: give a dictionary or a (question, answer) pair.")

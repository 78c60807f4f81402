"""The exchanges of any input: a table of pairs, a speaker/text table, a transcript or Python objects."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import partial
from io import IOBase
from os import PathLike
from pathlib import Path
from typing import Any

from nonanswer._util.arguments import describe_type
from nonanswer.errors import NonanswerError
from nonanswer.matching import SourceHash
from nonanswer.reading.columns import Columns
from nonanswer.reading.kinds import is_table
from nonanswer.reading.pairs import header_of, pairs_from_rows
from nonanswer.reading.sources import local_files
from nonanswer.reading.tables.formats import read_table
from nonanswer.reading.tables.rows import Row
from nonanswer.reading.transcripts import (
    MAX_BYTES,
    Judge,
    Transcript,
    is_turn_table,
    parse_transcript,
    transcript_from_rows,
)
from nonanswer.records import Exchange, Missed, Verdict

Warn = Callable[[str], None]


@dataclass(frozen=True, slots=True)
class Reader:
    """The options that say how an input is to be read."""

    columns: Columns = field(default_factory=Columns)
    answerers: Sequence[str] = ()
    aliases: Mapping[str, str] = field(default_factory=dict)
    encoding: str | None = None

    @contextmanager
    def open(
        self, source: str | Path, name: str, judge: Judge, warn: Warn
    ) -> Iterator[Transcript | Iterator[Exchange]]:
        """Read a file, standard input or a data set on the hub. A table of pairs is streamed.

        `name` becomes the exchanges' source, and `judge` is the default model, for a transcript's reader.
        """
        with local_files(source) as files:
            if is_table(files[0], name, self.columns, self.encoding):
                read = partial(
                    read_table, expect=self.columns.named.values(), name=name, encoding=self.encoding
                )
                yield self.read_rows((row for file in files for row in read(file)), name, judge, warn)
            else:
                with files[0].open("rb") as file:
                    data = file.read(MAX_BYTES + 1)
                yield identify_exchanges(
                    parse_transcript(
                        data, name, self.answerers, self.aliases, encoding=self.encoding, judge=judge
                    )
                )

    def read_rows(
        self, rows: Iterable[Row], name: str, judge: Judge, warn: Warn
    ) -> Transcript | Iterator[Exchange]:
        """Read the rows of a speaker/text table or of a table of pairs."""
        header, rows = header_of(rows)
        if is_turn_table(header) and not (self.columns.question or self.columns.answer):
            located = ((row.location, row.cells) for row in rows)
            return identify_exchanges(
                transcript_from_rows(located, name, self.answerers, self.aliases, judge=judge)
            )
        if self.answerers or self.aliases:
            warn(
                f"{name}: a table of pairs is labelled as it stands, so --answerer and --alias are not used."
            )
        return pairs_from_rows(rows, name, self.columns)


def identify_exchanges(transcript: Transcript) -> Transcript:
    """Give a transcript's exchanges what corrections need in order to find them again."""
    source_hash = SourceHash.of_transcript(turn.text for turn in transcript.turns)

    def identify(exchange: Exchange) -> Exchange:
        between = transcript.turns[slice(*exchange.turns[:2])] if len(exchange.turns) > 1 else ()
        passed_over = " ".join(turn.text for turn in between if turn.speaker == exchange.speaker)
        return replace(exchange, source_hash=source_hash, passed_over=passed_over)

    missed = tuple(Missed(identify(each), why) for each, why in transcript.missed)
    return replace(transcript, exchanges=tuple(map(identify, transcript.exchanges)), missed=missed)


def items_of(value: Any, argument: str) -> Iterable[Any]:
    """Turn what a Python caller gave as `argument` into a series of paths, rows or records."""
    if isinstance(value, str | PathLike | Exchange | Verdict):
        return [value]
    if isinstance(value, Transcript):
        return value.exchanges
    if isinstance(value, Mapping):
        return _rows_of_columns(value, argument)
    if hasattr(value, "notna"):  # pandas, which has several kinds of missing value.
        value = value.astype(object).where(value.notna(), None)
        if value.ndim == 2:
            value = value.to_dict("records")
        elif len(value) and all(isinstance(label, str) for label in value.index):  # One row of a DataFrame.
            value = [value.to_dict()]
    elif hasattr(value, "to_arrow") or hasattr(value, "to_pylist"):  # polars, pyarrow
        value = (value.to_arrow() if hasattr(value, "to_arrow") else value).to_pylist()
    elif hasattr(value, "tolist"):  # numpy
        value = value.tolist()
    if isinstance(value, bytes | IOBase) or not isinstance(value, Iterable):
        raise NonanswerError(f"{argument}: give a path, a DataFrame or a list, not {describe_type(value)}.")
    return value


def _rows_of_columns(table: Mapping[Any, Any], argument: str) -> list[Mapping[Any, Any]]:
    """One row, or a table given as a list for each column."""
    if not table or any(isinstance(c, str) or not isinstance(c, Iterable) for c in table.values()):
        return [table]
    columns = [list(items_of(column, argument)) for column in table.values()]
    if len(set(map(len, columns))) > 1:
        raise NonanswerError(f"{argument}: the columns differ in length. Give each a value for every row.")
    return [dict(zip(table, values, strict=True)) for values in zip(*columns, strict=True)]


def python_rows(items: Iterable[Any], name: str) -> Iterator[Row]:
    """Turn dictionaries, (question, answer) pairs or verdicts into the rows of a table."""
    for number, item in enumerate(items, 1):
        if isinstance(item, Verdict):
            item = item.to_row()
        elif hasattr(item, "_asdict") and len(item) != 2:
            item = item._asdict()
        if isinstance(item, Mapping):
            yield Row(f"row {number}", {str(key): value for key, value in item.items()})
        elif isinstance(item, tuple | list) and len(item) == 2:
            yield Row(f"row {number}", {"question": item[0], "answer": item[1]})
        else:
            raise NonanswerError(
                f"{name}, row {number}: give a dictionary or a (question, answer) pair, "
                f"not {describe_type(item)}."
            )

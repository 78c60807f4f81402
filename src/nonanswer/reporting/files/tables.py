"""Result rows as CSV, JSON Lines and Parquet. Each writer holds only a few rows at a time."""

import csv
import json
import math
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from datetime import date, datetime
from itertools import islice
from pathlib import Path
from typing import Any, Protocol, TextIO

from nonanswer._util.cells import as_text, guard
from nonanswer.records import COLUMNS, PROBABILITY_COLUMNS, SHARED_COLUMNS
from nonanswer.taxonomy import slug

_OUR_TYPES = (
    dict.fromkeys(COLUMNS, str)
    | dict.fromkeys(["confidence", *PROBABILITY_COLUMNS.values()], float)
    | dict.fromkeys(["unsure", "truncated"], bool)
)
_EXACT_INTEGERS = 10**15  # A spreadsheet rounds longer ones.


class Record(Protocol):
    """A verdict, or a group of a comparison."""

    def to_row(self) -> dict[str, Any]: ...


@dataclass(slots=True)
class Column:
    types: set[type] = field(default_factory=set)
    longest: int = 0

    def add(self, value: Any) -> None:
        if value is not None:
            self.types.add(type(value))
            self.longest = max(self.longest, len(value) if isinstance(value, str) else 0)


class Table:
    """Verdicts as rows that all have the same columns, though their sources may not have had."""

    def __init__(self, verdicts: Iterable[Record], first: Mapping[str, type] = _OUR_TYPES) -> None:
        """`verdicts` is gone through more than once. `first` has the columns that every row has."""
        self.records = verdicts
        self.columns = {
            name: Column(set() if name in SHARED_COLUMNS else {kind}) for name, kind in first.items()
        }
        self.length = 0
        # One source's `Party` and another's `party` are one column, as they are to a reader.
        self._headings: dict[str, str] = {}
        spellings: dict[str, str] = {}
        for verdict in verdicts:
            self.length += 1
            for name, value in verdict.to_row().items():
                if name not in self._headings:
                    self._headings[name] = spellings.setdefault(slug(name) or name, name)
                    self._add_column(self._headings[name])
                self.columns[self._headings[name]].add(_plain(value))

    def _add_column(self, name: str) -> None:
        if name not in self.columns and slug(name) in self.columns:  # The user's `Topic`, in place of ours.
            self.columns = {name if old == slug(name) else old: held for old, held in self.columns.items()}
        self.columns.setdefault(name, Column())

    def __iter__(self) -> Iterator[list[Any]]:
        """Each row's cells: None, text, a truth value, a number or a date."""
        for verdict in self.records:
            row = {self._headings[name]: value for name, value in verdict.to_row().items()}
            yield [_plain(row.get(name)) for name in self.columns]


def write_csv(table: Table, path: Path) -> None:
    # Without the byte-order mark, Excel takes UTF-8 for Windows-1252.
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(map(guard, table.columns))
        writer.writerows([guard(v) if isinstance(v, str) else as_text(v) for v in row] for row in table)


def write_jsonl(verdicts: Iterable[Record], file: TextIO) -> None:
    for verdict in verdicts:
        row = {name: _finite(value) for name, value in verdict.to_row().items()}
        file.write(json.dumps(row, default=as_text) + "\n")


def write_parquet(table: Table, path: Path) -> None:
    import pyarrow as pa
    from pyarrow.parquet import ParquetWriter

    arrow_types: list[tuple[set[type], Any]] = [
        ({bool}, pa.bool_()),
        ({int}, pa.int64()),
        ({int, float}, pa.float64()),
        ({date}, pa.date32()),
        ({datetime}, pa.timestamp("us")),
    ]
    schema = pa.schema(
        (name, next((arrow for held, arrow in arrow_types if set() < column.types <= held), pa.string()))
        for name, column in table.columns.items()
    )
    rows = iter(table)
    with ParquetWriter(path, schema) as writer:
        while batch := list(islice(rows, 2048)):
            arrays = [
                pa.array([v if v is None or kind != pa.string() else as_text(v) for v in values], kind)
                for values, kind in zip(zip(*batch, strict=True), schema.types, strict=True)
            ]
            writer.write_batch(pa.record_batch(arrays, schema=schema))


def _finite(value: Any) -> Any:
    return (as_text(value) or None) if isinstance(value, float) and not math.isfinite(value) else value


def _plain(value: Any) -> Any:
    if value is None or isinstance(value, str | bool | float):
        return _finite(value)
    if isinstance(value, list | dict):
        return json.dumps(value, ensure_ascii=False, default=as_text)
    exact = isinstance(value, int) and abs(value) < _EXACT_INTEGERS
    return (
        value if exact or (isinstance(value, date) and not getattr(value, "tzinfo", None)) else as_text(value)
    )

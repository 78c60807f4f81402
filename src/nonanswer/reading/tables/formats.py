"""The rows of a table, whose format is known by its content."""

import json
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, TextIO

from nonanswer._util.encoding import find_encoding, undecodable
from nonanswer.errors import NonanswerError
from nonanswer.reading.columns import HEADINGS
from nonanswer.reading.kinds import Format, find_format
from nonanswer.reading.sources import local_files, source_name
from nonanswer.reading.tables.delimited import read_delimited
from nonanswer.reading.tables.rows import Row
from nonanswer.reading.tables.workbooks import read_workbook
from nonanswer.taxonomy import slug

__all__ = ["EmptyTableError", "Row", "read_table"]

_JSON_LIMIT = 50_000_000
_DECODER = json.JSONDecoder(strict=False)


class EmptyTableError(NonanswerError):
    """The file has no rows, with or without a header."""


def read_table(
    path: str | Path, *, expect: Iterable[str] = (), name: str | None = None, encoding: str | None = None
) -> Iterator[Row]:
    """Stream the rows of CSV, TSV, XLSX, JSON, JSON Lines or Parquet. A table without rows is an error.

    `path` may also be `-` for standard input, or the name of a data set on the Hugging Face hub.
    `expect` has unusual column names by which to know the header; `name` is what errors call the file.
    `encoding` replaces the detected encoding of a text file.
    """
    name = name or source_name(path)
    headings = HEADINGS.union(map(slug, expect))
    row = None
    with local_files(path) as files:
        for file in files:
            for row in _read_file(file, headings, name, encoding):
                yield row
    if row is None:
        raise EmptyTableError(f"{name}: the table is empty. It needs a header and at least one row.")


def _read_file(path: Path, headings: frozenset[str], name: str, encoding: str | None) -> Iterator[Row]:
    with path.open("rb") as file:
        kind = find_format(file, name, encoding)
        if kind == "parquet":
            return _undamaged(_read_parquet(path), "Parquet file", name)
        if kind == "xlsx":
            return _undamaged(read_workbook(path, headings, name), "XLSX workbook", name)
        if kind in ("pdf", "docx"):
            raise NonanswerError(f"{name}: this is a document, not a table. Save the table as XLSX or CSV.")
        return _read_text(path, kind, headings, name, find_encoding(file, name, encoding))


def _undamaged(rows: Iterator[Row], kind: str, name: str) -> Iterator[Row]:
    try:
        yield from rows
    except NonanswerError:
        raise
    except Exception as error:  # The libraries raise a dozen kinds of error for a damaged file.
        raise NonanswerError(f"{name}: damaged, or not a {kind}. Save it again, or as CSV.") from error


def _read_parquet(path: Path) -> Iterator[Row]:
    from pyarrow.parquet import ParquetFile

    with ParquetFile(path, buffer_size=1 << 20, pre_buffer=False) as file:
        batches = file.iter_batches(batch_size=256, use_threads=False)
        for number, cells in enumerate((cells for batch in batches for cells in batch.to_pylist()), 1):
            yield Row(f"row {number}", cells)


def _read_text(path: Path, kind: Format, headings: frozenset[str], name: str, encoding: str) -> Iterator[Row]:
    try:
        with path.open(encoding=encoding, newline="") as file:
            if kind == "json lines":
                yield from _read_json_lines(file, name)
            elif kind == "json":
                yield from _read_json(file, headings, name)
            else:
                yield from read_delimited(file, headings, name)
    except UnicodeError:
        with path.open("rb") as binary:
            raise undecodable(binary, name, encoding) from None


def _read_json_lines(file: TextIO, name: str) -> Iterator[Row]:
    for number, line in enumerate(file, 1):
        if line.strip():
            yield _json_row(_parse_json(line, f"{name}, line {number}"), f"line {number}", name)


def _read_json(file: TextIO, headings: frozenset[str], name: str) -> Iterator[Row]:
    """A list of objects, which may stand under a key such as "data", or one object that is the only row."""
    text = file.read(_JSON_LIMIT)
    if file.read(1):
        raise NonanswerError(f"{name}: JSON over 50 MB. Save it as JSON Lines, which has no limit.")
    value = _parse_json(text, name)
    if isinstance(value, dict):
        lists = [field for field in value.values() if _is_row_list(field, headings)]
        if not lists or {"question", "answer"} <= set(map(slug, value)):
            yield Row("line 1", value)
            return
        value = [cells for rows in lists for cells in rows]
    for number, cells in enumerate(value, 1):
        yield _json_row(cells, f"row {number}", name)


def _is_row_list(value: Any, headings: frozenset[str]) -> bool:
    first = value[0] if isinstance(value, list) and value else None
    return isinstance(first, dict) and len(headings.intersection(map(slug, first))) > 1


def _parse_json(text: str, where: str) -> Any:
    try:
        value = _DECODER.decode(text)
        if re.search(
            r"\\u[dD][89a-fA-F]", text
        ):  # Half an emoji, left where text was cut, cannot be written.
            value = json.loads(re.sub("[\ud800-\udfff]", "\ufffd", json.dumps(value, ensure_ascii=False)))
        return value
    except (ValueError, RecursionError) as error:
        cause = getattr(error, "msg", "too deep or too long")
        raise NonanswerError(f"{where}: not valid JSON ({cause}). Write one whole object a line.") from None


def _json_row(cells: Any, location: str, name: str) -> Row:
    if not isinstance(cells, dict):
        raise NonanswerError(f'{name}, {location}: not an object. Write {{"question": ..., "answer": ...}}.')
    return Row(location, cells)

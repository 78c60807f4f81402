"""CSV and TSV."""

import csv
import io
from collections.abc import Iterator
from itertools import islice
from typing import Any, TextIO

from nonanswer._util.cells import unguard
from nonanswer.errors import NonanswerError
from nonanswer.reading.tables.rows import HEAD, Row, find_header, under_header

BLOCK = 1 << 16
_CELL_LIMIT = 50_000_000


def find_layout(start: str, headings: frozenset[str]) -> tuple[str, int, list[list[str]]]:
    """From the start of a file: its delimiter, how many rows precede its header, and the rows from there."""
    heads = {mark: list(islice(csv.reader(io.StringIO(start, ""), delimiter=mark), HEAD)) for mark in ",;\t|"}
    delimiter = max(heads, key=lambda mark: find_header(heads[mark], headings)[0])
    _, index = find_header(heads[delimiter], headings)
    return delimiter, index, heads[delimiter][index:]


def read_delimited(file: TextIO, headings: frozenset[str], source: str) -> Iterator[Row]:
    csv.field_size_limit(_CELL_LIMIT)
    delimiter, index, head = find_layout(file.read(BLOCK), headings)
    if not head or not any(cell.strip() for row in head for cell in row):
        return
    spaced = any(cell.startswith(" ") for cell in head[0][1:])
    dialect: dict[str, Any] = {"delimiter": delimiter, "skipinitialspace": spaced, "strict": True}
    if delimiter == "\t" and not _parses(file, dialect):
        dialect["quoting"] = csv.QUOTE_NONE  # Much TSV has no quoting: a quotation mark is the speaker's.
    grid: Iterator[tuple[str, list[str]]] = islice(_records(file, dialect, source), index, None)
    _, header = next(grid)
    # Markdown draws a rule under the header, and a fence around pasted text.
    drawn = "-: `" if delimiter == "|" else ""
    grid = (row for row in grid if (text := "".join(row[1])) != "```" and (not drawn or text.strip(drawn)))
    yield from under_header(_no_wider(grid, len(header), delimiter, source), header, headings, source)


def _parses(file: TextIO, dialect: dict[str, Any]) -> bool:
    file.seek(0)
    try:
        for _ in csv.reader(file, **dialect):
            pass
    except csv.Error:
        return False
    return True


def _records(file: TextIO, dialect: dict[str, Any], source: str) -> Iterator[tuple[str, list[str]]]:
    file.seek(0)
    number = 0
    try:
        for number, cells in enumerate(csv.reader(file, **dialect), 1):
            yield f"row {number}", [unguard(cell) if "'" in cell else cell for cell in cells]
    except csv.Error as error:
        raise NonanswerError(
            f"{source}, row {number + 1}: a quotation mark is not closed, or the file is cut short "
            f'({error}). Put the whole cell in quotation marks, and write those inside it twice: "".'
        ) from None


def _no_wider(
    grid: Iterator[tuple[str, list[str]]], width: int, delimiter: str, source: str
) -> Iterator[tuple[str, list[str]]]:
    """A row with too many cells has had a quote split in two, and would be judged on half of it."""
    for location, cells in grid:
        if "".join(cells[width:]).strip():
            raise NonanswerError(
                f"{source}, {location}: {len(cells)} cells under a header of {width}. "
                f"Put quotation marks around text that holds {delimiter!r}."
            )
        yield location, cells

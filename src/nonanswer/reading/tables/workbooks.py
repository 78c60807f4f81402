"""Excel workbooks."""

import io
import re
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, closing
from itertools import islice, tee
from pathlib import Path
from typing import Any, BinaryIO
from zipfile import ZipFile

from nonanswer._util.cells import OVERFLOW_COLUMN, as_text, unescape_xlsx, unguard
from nonanswer.errors import NonanswerError
from nonanswer.reading.tables.rows import HEAD, Row, find_header, under_header

UNPACKED_LIMIT = 50_000_000
_STRUCK = re.compile(rb"""<r><rPr>(?:<[^<>]*/>)*?<strike(?: val="(?:1|true)")? ?/>.*?</r>""", re.DOTALL)
_FORMULA = re.compile(rb"f(?<=[<:]f)[\s/>]")
_MERGED = re.compile(rb"""<(?:\w+:)?mergeCell\s+ref=["']([A-Z]+)(\d+):[A-Z]+(\d+)""")


def read_workbook(path: Path, headings: frozenset[str], source: str) -> Iterator[Row]:
    """The rows of the sheet with the likeliest header, and of any other sheet with the same columns."""
    from openpyxl import load_workbook

    with ZipFile(path) as archive:
        if sum(part.file_size for part in archive.infolist()) > UNPACKED_LIMIT:
            raise NonanswerError(f"{source}: over 50 MB once unpacked. Save it as CSV, which has no limit.")
    with ExitStack() as stack:
        with warnings.catch_warnings(action="ignore"):  # About styles and extensions, which are not read.
            file = stack.enter_context(_without_struck(path))
            values = stack.enter_context(closing(load_workbook(file, read_only=True, data_only=True)))
            formulas = stack.enter_context(closing(load_workbook(file, read_only=True)))
        sheets = []
        for sheet in values.worksheets:
            head = [cells for _, cells in islice(_grid(sheet, formulas[sheet.title], "", None), HEAD)]
            likeness, index = find_header(head, headings)
            if likeness[1] and sheet.sheet_state == "visible":
                sheets.append((likeness[:2], sheet, index, head[index]))
        best = max((likeness for likeness, *_ in sheets), default=None)
        sheets = [each for each in sheets if each[0] == best]
        for _, sheet, index, header in sheets:
            grid = _grid(sheet, formulas[sheet.title], f"{sheet.title}, " if len(sheets) > 1 else "", source)
            yield from map(_rejoined, under_header(islice(grid, index + 1, None), header, headings, source))


def _without_struck(path: Path) -> BinaryIO:
    """The workbook without the words that are struck out inside its cells."""
    with ZipFile(path) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    struck = {name for name, part in parts.items() if b"<strike" in part and not name.endswith("styles.xml")}
    if not struck:
        return path.open("rb")
    with ZipFile(copy := io.BytesIO(), "w") as archive:
        for name, part in parts.items():
            archive.writestr(name, _STRUCK.sub(b"", part) if name in struck else part)
    return copy


def _grid(values: Any, formulas: Any, prefix: str, name: str | None) -> Iterator[tuple[str, list[Any]]]:
    """The located rows of a sheet. Given the file's `name`, a row that is wholly struck out is refused."""
    struck = {index for index, font in enumerate(values.parent._fonts) if font.strike}
    for sheet in (values, formulas):
        sheet.reset_dimensions()  # Some programs record a wrong size, which would hide rows.
    with values._get_source() as source:
        xml = source.read()
    merges = _find_merges(xml)
    # Formulas take a second pass over the sheet, which doubles the time.
    rows = (values.iter_rows(), formulas.iter_rows()) if _FORMULA.search(xml) else tee(values.iter_rows())
    covered: dict[int, tuple[int, Any]] = {}
    for number, (shown, typed) in enumerate(zip(*rows, strict=True), 1):
        cells = list(map(_value, shown, typed))
        if struck:
            filled = [i for i, cell in enumerate(shown) if cell.value is not None]
            gone = {i for i in filled if shown[i].style_array.fontId in struck}
            if name and filled and len(gone) == len(filled):  # It may be deleted, or only ticked off.
                raise NonanswerError(
                    f"{name}, {prefix}row {number}: this row is struck out. Delete it, or take the line off."
                )
            cells = [None if i in gone else cell for i, cell in enumerate(cells)]
        covered = {column: span for column, span in covered.items() if span[0] >= number}
        # A row that only adds height to merged cells stays empty.
        for column, (_, value) in covered.items() if any(cell is not None for cell in cells) else ():
            cells += [None] * (column + 1 - len(cells))
            cells[column] = value
        covered |= {
            column: (last, cells[column]) for column, last in merges.get(number, []) if column < len(cells)
        }
        yield f"{prefix}row {number}", cells


def _find_merges(xml: bytes) -> dict[int, list[tuple[int, int]]]:
    """By their first row, the first column and the last row of merged cells."""
    from openpyxl.utils import column_index_from_string

    merges: dict[int, list[tuple[int, int]]] = {}
    # A sheet that is read as a stream does not offer them, as they come after its rows.
    for column, first, last in _MERGED.findall(xml):
        merges.setdefault(int(first), []).append((column_index_from_string(column.decode()) - 1, int(last)))
    return merges


def _value(shown: Any, typed: Any) -> Any:
    if typed.data_type == "f" and (shown.data_type == "e" or (shown.value, shown.data_type) == (None, "n")):
        return getattr(typed.value, "text", typed.value)  # Words that were taken for a formula.
    if isinstance(shown.value, str):
        return unescape_xlsx(shown.value if shown.style_array.quotePrefix else unguard(shown.value))
    if isinstance(shown.value, int | float) and shown.number_format.endswith("%"):
        return f"{shown.value * 100:.12g}%"
    return shown.value


def _rejoined(row: Row) -> Row:
    """The row with the text of its overflow columns back in the cells that could not hold it."""
    cells: dict[str, Any] = {}
    for name, value in row.cells.items():
        match = OVERFLOW_COLUMN.fullmatch(name)
        if not match or match[1] not in cells:
            cells[name] = value
        elif value is not None:
            cells[match[1]] = as_text(cells[match[1]]) + as_text(value)
    return Row(row.location, cells)

"""Result rows as an Excel workbook, laid out for correcting."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from openpyxl import Workbook
from openpyxl.cell import WriteOnlyCell
from openpyxl.styles import Alignment, Font, NamedStyle
from openpyxl.utils import get_column_letter
from openpyxl.worksheet.datavalidation import DataValidation

from nonanswer._util.cells import XLSX_CELL_LIMIT, escape_xlsx, guard, overflow_column
from nonanswer.records import REJECTIONS
from nonanswer.reporting.files.tables import Table
from nonanswer.taxonomy import CLARITY, EVASION

_WIDTHS = {"question": 45, "context": 45, "answer": 80, "evidence": 45, "review_note": 45}
_CHOICES = {
    "corrected_clarity": CLARITY,
    "corrected_evasion": EVASION,
    "review_status": ("checked", *REJECTIONS),
}
_SURELY_FITS = XLSX_CELL_LIMIT // len("_x0001_")


def write_xlsx(
    table: Table,
    path: Path,
    *,
    title: str = "results",
    choices: Mapping[str, Sequence[str]] = _CHOICES,
    sheets: Mapping[str, Iterable[Sequence[str]]] | None = None,
) -> None:
    """Write a table as a workbook.

    Args:
        table: The rows.
        path: The file.
        title: The name of the table's sheet.
        choices: For each column that a person is to fill in, the values in its drop-down list.
        sheets: More sheets by their names, each as rows of text.
    """
    overflows = _overflows(table)
    header = [*table.columns]
    header += [
        overflow_column(header[index], n + 1) for index, count in overflows.items() for n in range(count)
    ]
    workbook = Workbook(write_only=True)
    top = Alignment(vertical="top", wrap_text=True)
    workbook.add_named_style(NamedStyle("Cell", font=Font("Calibri", 11), alignment=top))
    workbook.add_named_style(NamedStyle("Heading", font=Font("Calibri", 11, bold=True)))
    sheet = workbook.create_sheet(title)
    _lay_out(sheet, header, table.length, choices)
    sheet.append([_cell(sheet, name, "Heading") for name in header])
    for row in table:
        for index, count in overflows.items():
            row[index], *rest = _pieces(row[index])
            row += rest + [None] * (count - len(rest))
        sheet.append([_cell(sheet, value, "Cell") for value in row])
    for name, lines in (sheets or {}).items():
        sheet = workbook.create_sheet(name)
        for letter in "ABCDEFGH":
            sheet.column_dimensions[letter].width = 40
        for line in lines:
            sheet.append([_cell(sheet, text, "Cell") for text in line])
    workbook.save(path)


def _overflows(table: Table) -> dict[int, int]:
    """By column index, how many more cells its longest text needs."""
    long = [index for index, column in enumerate(table.columns.values()) if column.longest > _SURELY_FITS]
    counts = dict.fromkeys(long, 0)
    for row in table if long else ():
        for index in long:
            counts[index] = max(counts[index], len(_pieces(row[index])) - 1)
    return {index: count for index, count in counts.items() if count}


def _pieces(value: Any) -> list[Any]:
    """The value in pieces that each fit a cell. openpyxl would cut a longer one without a word."""
    if not isinstance(value, str) or not value:
        return [value]
    pieces = []
    while value:
        length = min(len(value), XLSX_CELL_LIMIT)
        while (units := len(escape_xlsx(value[:length]).encode("utf-16-le")) // 2) > XLSX_CELL_LIMIT:
            length = length * XLSX_CELL_LIMIT // units
        pieces.append(value[:length])
        value = value[length:]
    return pieces


def _cell(sheet: Any, value: Any, style: str) -> Any:
    if value is None or value == "":
        return None
    cell = WriteOnlyCell(sheet)
    cell.style = style
    cell.value = escape_xlsx(value) if isinstance(value, str) else value
    if isinstance(value, str):
        cell.data_type = "s"
        if guard(value) != value:
            cell.quotePrefix = True  # It stays text even when somebody edits it.
    return cell


def _lay_out(sheet: Any, header: list[str], rows: int, choices: Mapping[str, Sequence[str]]) -> None:
    sheet.freeze_panes = "A2"
    sheet.auto_filter.ref = f"A1:{get_column_letter(len(header))}{rows + 1}"
    for number, name in enumerate(header, 1):
        letter = get_column_letter(number)
        sheet.column_dimensions[letter].width = _WIDTHS.get(name, 20)
        if name in choices and rows:
            menu = DataValidation("list", f'"{",".join(choices[name])}"', allow_blank=True)
            menu.add(f"{letter}2:{letter}{rows + 1}")
            sheet.data_validations.append(menu)

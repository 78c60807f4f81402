"""The files that `analyze -o` writes."""

import os
from collections.abc import Callable, Iterable, Sequence
from contextlib import ExitStack
from functools import cache
from itertools import filterfalse
from pathlib import Path

from nonanswer._util.cells import XLSX_CELL_LIMIT
from nonanswer._util.files import mark_unedited, refuse_read_only, whole_file
from nonanswer.errors import NonanswerError
from nonanswer.records import Measurement, Missed, Omitted, Verdict
from nonanswer.reporting.files.tables import Table, write_csv, write_jsonl, write_parquet
from nonanswer.reporting.html.report import check_size, write_page

SUFFIXES = (".csv", ".jsonl", ".xlsx", ".parquet", ".html")
_XLSX_ROWS = 1_048_575


def check_outputs(paths: Iterable[Path], suffixes: Sequence[str] = SUFFIXES) -> None:
    """Stop, before any work is done, if one of these could not be written."""
    for path in paths:
        if path.suffix.casefold() not in suffixes:
            raise NonanswerError(f"{path}: unknown kind of output. End its name in {', '.join(suffixes)}.")
        if path.is_dir():
            raise NonanswerError(f"{path}: this is a folder. Name a file for the output.")
        refuse_read_only(path)
        folder = next(parent for parent in path.absolute().parents if parent.exists())
        if not (folder.is_dir() and os.access(folder, os.W_OK)):
            raise NonanswerError(f"{path}: cannot write in {folder}. Choose another folder for the output.")


def check_room(paths: Iterable[Path], rows: int) -> None:
    """Stop, before the rows are classified, if one of these could not hold them."""
    for path in paths:
        if _is_page(path):
            check_size(rows, path)
        elif path.suffix.casefold() == ".xlsx" and rows > _XLSX_ROWS:
            raise NonanswerError(
                f"{path}: Excel holds {_XLSX_ROWS:,} rows, not {rows:,}. Write CSV or Parquet."
            )


def write_outputs(
    verdicts: Iterable[Verdict],
    paths: Sequence[Path],
    measurements: Sequence[Measurement],
    notices: Sequence[str],
    warn: Callable[[str], None],
    missed: Sequence[Missed] = (),
    unread: Sequence[Omitted] = (),
) -> None:
    """Write every file or none.

    `verdicts` is gone through several times. `notices`, `missed` and `unread` go on the HTML page.
    """
    table = cache(lambda: Table(verdicts))
    with ExitStack() as stack:
        for path in filterfalse(_is_page, paths):
            write_table(table(), stack.enter_context(whole_file(path)))
            if path.suffix.casefold() == ".csv" and any(
                column.longest > XLSX_CELL_LIMIT for column in table().columns.values()
            ):
                warn(f"{path}: a cell is longer than Excel can hold. For Excel, write .xlsx instead.")
        # A page puts itself in place, so it comes once nothing else can fail.
        for path in filter(_is_page, paths):
            write_page(verdicts, path, measurements, notices, missed, unread)
    for path in paths:
        mark_unedited(path)


def write_table(table: Table, path: Path) -> None:
    """In the format that the suffix names."""
    match path.suffix.casefold():
        case ".csv":
            write_csv(table, path)
        case ".jsonl":
            with path.open("w", encoding="ascii", newline="\n") as file:
                write_jsonl(table.records, file)
        case ".parquet":
            write_parquet(table, path)
        case ".xlsx":
            from nonanswer.reporting.files.workbook import write_xlsx

            write_xlsx(table, path)


def _is_page(path: Path) -> bool:
    return path.suffix.casefold() == ".html"

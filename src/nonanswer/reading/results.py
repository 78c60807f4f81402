"""What `analyze` wrote, read back: the rows of a results table, and the reviews in a report."""

import json
import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from pathlib import Path
from typing import Any

from nonanswer._util.cells import as_text, unguard
from nonanswer.errors import NonanswerError
from nonanswer.reading.columns import list_names
from nonanswer.reading.labels import LABEL_COLUMNS, predicted_labels, read_review
from nonanswer.reading.pairs import header_of
from nonanswer.reading.sources import source_name
from nonanswer.reading.tables.formats import read_table
from nonanswer.reading.tables.rows import Row
from nonanswer.records import COLUMNS, Exchange, Verdict
from nonanswer.taxonomy import EVASION, slug

TABLE_SUFFIXES = (".csv", ".jsonl", ".ndjson", ".xlsx", ".parquet")

_MARK = re.compile(
    rb'(?:<meta name="generator" content|data-generator)="nonanswer'
    rb"|\AWe analysed [^\n]* Each reply was classified by nonanswer "
    rb'|\A\{\s*"by": "[^"]*",\s*"columns":'
)
_DATA = re.compile(rb'<script type="application/json" id="data">([^<]*)')


def read_results(path: str | Path) -> Iterator[dict[str, str]]:
    """Read the rows of a results file, as `parse_results` gives them."""
    return parse_results(read_table(path, expect=LABEL_COLUMNS), source_name(path))


def parse_results(rows: Iterable[Row], name: str) -> Iterator[dict[str, str]]:
    """Give each row as text, with our columns and labels in their usual spelling and any review applied.

    A row with no `id` or `source` gets them from `name`, which is its table's, and from its place there.
    """
    header, rows = header_of(rows)
    if LABEL_COLUMNS.isdisjoint(map(slug, header)):
        raise NonanswerError(
            f"{name}: no clarity or evasion column among {list_names(header)}. "
            f"Label it first: nonanswer analyze {name} -o results.csv"
        )
    ours = {column: slug(column) for column in header if slug(column) in COLUMNS}
    # Most rows have the same few label cells, and reading those is most of the work.
    known: dict[tuple[tuple[str, str], ...], dict[str, str]] = {}
    for row in rows:
        where = f"{name}, {row.location}"
        cells = {ours.get(column, column): as_text(value) for column, value in row.cells.items()}
        written = tuple((column, cells[column]) for column in _label_columns(tuple(cells)))
        if written not in known:
            known[written] = _read_labels(row, cells, where)
        yield cells | known[written] | {"id": cells.get("id") or where, "source": cells.get("source") or name}


@lru_cache(maxsize=64)
def _label_columns(header: tuple[str, ...]) -> list[str]:
    return [name for name in header if re.search("clarity|evasion|label|prediction|status|model", slug(name))]


def _read_labels(row: Row, cells: dict[str, str], where: str) -> dict[str, str]:
    given, review = predicted_labels(row, where), read_review(row, where)
    labels = {"clarity": given.clarity or "", "evasion": given.evasion or ""}
    reviewed = ("corrected_clarity", "corrected_evasion", "review_status")
    if not (review.label or review.status):
        return labels | dict.fromkeys(reviewed, "")
    status: Any = cells.get("status", "").strip().casefold() or "classified"
    verdict = Verdict(
        Exchange("", ""), status, cells.get("model", ""), given.clarity, given.evasion
    ).reviewed(review)
    return labels | {column: getattr(verdict, column) or "" for column in ("status", *reviewed)}


def is_coding_sheet(row: Row) -> bool:
    """Tell whether this row is from a sheet that `sample` wrote."""
    return row.has("draw_key") and row.has("coded_evasion")


def is_our_page(path: Path) -> bool:
    """Tell whether this file is a report, or a comparison's page, plot, methods or JSON."""
    with path.open("rb") as file:
        return _MARK.search(file.read(2048)) is not None


def read_report(path: Path) -> list[Row]:
    """Read a row for each question of a report, as a corrections file has them."""
    if not (match := _DATA.search(path.read_bytes())):
        return []
    try:
        questions = [(turn, row) for turn in json.loads(match[1])["turns"] for row in turn["rows"]]
        return [Row(f"question {number}", _cells(*each)) for number, each in enumerate(questions, 1)]
    except (ValueError, LookupError, TypeError, AttributeError):
        raise NonanswerError(f"{path}: the page is damaged.") from None


def _cells(turn: dict[str, Any], row: dict[str, Any]) -> dict[str, str]:
    cells = {name: unguard(value) for name, value in (turn["cells"] | row["cells"]).items()}
    return cells | {"corrected_evasion" if row["built"] in EVASION else "corrected_clarity": row["built"]}

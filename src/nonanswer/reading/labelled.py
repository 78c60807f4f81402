"""Tables of labels: training data, gold files and predictions."""

from collections.abc import Callable
from pathlib import Path

from nonanswer.errors import NonanswerError
from nonanswer.reading.columns import HEADINGS, list_names
from nonanswer.reading.labels import (
    LABEL_COLUMNS,
    Labels,
    annotator_columns,
    is_result,
    predicted_labels,
    reference_labels,
)
from nonanswer.reading.pairs import USUAL_COLUMNS, exchange_in, header_of, numbered
from nonanswer.reading.sources import source_name
from nonanswer.reading.tables.formats import read_table
from nonanswer.reading.tables.rows import Row
from nonanswer.records import EVENT_COLUMNS, Labelled, event_of
from nonanswer.taxonomy import by_slug, find_label, slug


def read_labelled(source: str | Path) -> list[Labelled]:
    """Questions and answers with their reference labels, one entry for each row, in order.

    In a results file, a row that nobody corrected and that brought no label of its own has None:
    the model's label is never passed off as a person's.
    """
    rows = list(read_table(source))
    USUAL_COLUMNS.require(header_of(rows)[0], source_name(source))
    return _references(rows, source_name(source))


def read_labels(source: str | Path) -> list[Labelled]:
    """Like `read_labelled`, but a label column is enough, or one label a line."""
    return _references(_label_rows(source), source_name(source))


def read_predictions(source: str | Path) -> list[Labelled]:
    """Like `read_labels`, but a results file gives the model's labels, whatever was corrected."""
    rows = _label_rows(source)
    _require_labels(rows, source_name(source), set())
    return _labelled(rows, source_name(source), predicted_labels)


def _references(rows: list[Row], name: str) -> list[Labelled]:
    _require_labels(rows, name, {"corrected_clarity", "corrected_evasion", *annotator_columns(rows[0].cells)})
    labelled = _labelled(rows, name, reference_labels)
    if is_result(rows[0]) and not any(each.clarity or each.annotators for each in labelled):
        raise NonanswerError(
            f"{name}: every label here is the model's own. Fill corrected_clarity or corrected_evasion on "
            "the rows that you checked; or, to accept them all, copy evasion into corrected_evasion."
        )
    return labelled


def _label_rows(source: str | Path) -> list[Row]:
    rows = list(read_table(source, expect=LABEL_COLUMNS))
    first, *others = rows[0].cells or [""]
    if others or slug(first) in HEADINGS | LABEL_COLUMNS or annotator_columns([first]):
        return rows
    # A lone column without a header, or under one that we do not know, has one label a line.
    lines = [Row(row.location, {"label": row.cells.get(first)}) for row in rows]
    return [Row("row 1", {"label": first}), *lines] if find_label(first) else lines


def _require_labels(rows: list[Row], name: str, others: set[str]) -> None:
    header, _ = header_of(rows)
    if not (LABEL_COLUMNS | others).intersection(by_slug(header)):
        raise NonanswerError(
            f"{name}: no label column among {list_names(header)}. Head it clarity or evasion."
        )


def _labelled(rows: list[Row], name: str, labels_in: Callable[[Row, str], Labels]) -> list[Labelled]:
    exchanges = numbered(exchange_in(row, name) for row in rows)
    return [
        Labelled(exchange, *labels_in(row, f"{name}, {row.location}"), group=_group(row))
        for row, exchange in zip(rows, exchanges, strict=True)
    ]


def _group(row: Row) -> str | None:
    # Only here is `group` an interview. Among rates it is more often a party, or an arm of a study.
    return event_of(row.cells, (*EVENT_COLUMNS, "group")) or None

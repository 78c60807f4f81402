"""Tables of labels: training data, gold files and predictions."""

from collections.abc import Callable
from os import PathLike
from pathlib import Path
from typing import Any

from nonanswer.errors import NonanswerError
from nonanswer.reading.columns import HEADINGS, list_names
from nonanswer.reading.inputs import items_of, python_rows
from nonanswer.reading.labels import (
    LABEL_COLUMNS,
    Labels,
    annotator_columns,
    is_result,
    predicted_labels,
    reference_labels,
)
from nonanswer.reading.pairs import USUAL_COLUMNS, exchange_in, header_of
from nonanswer.reading.sources import source_name
from nonanswer.reading.tables.formats import read_table
from nonanswer.reading.tables.rows import Row
from nonanswer.records import EVENT_COLUMNS, Labelled, event_of, number_repeats
from nonanswer.taxonomy import by_slug, find_label, slug


def read_labelled(source: str | Path) -> list[Labelled]:
    """Questions and answers with their reference labels, one entry for each row, in order.

    In a results file, a row that nobody corrected and that brought no label of its own has None:
    the model's label is never passed off as a person's.
    """
    rows = list(read_table(source))
    USUAL_COLUMNS.require(header_of(rows)[0], source_name(source))
    return _references(rows, source_name(source))


def read_labels(source: Any) -> list[Labelled]:
    """Like `read_labelled`, but a label column is enough, or one label a line.

    `source` may also be in memory: results, a DataFrame, dictionaries or a list of labels.
    """
    return _references(*_label_rows(source, "gold"))


def read_predictions(source: Any) -> list[Labelled]:
    """Like `read_labels`, but a results file gives the model's labels, whatever was corrected."""
    rows, name = _label_rows(source, "predictions")
    _require_labels(rows, name, set())
    return _labelled(rows, name, predicted_labels)


def _references(rows: list[Row], name: str) -> list[Labelled]:
    _require_labels(rows, name, {"corrected_clarity", "corrected_evasion", *annotator_columns(rows[0].cells)})
    labelled = _labelled(rows, name, reference_labels)
    if is_result(rows[0]) and not any(each.clarity or each.annotators for each in labelled):
        raise NonanswerError(
            f"{name}: every label here is the model's own. Fill corrected_clarity or corrected_evasion on "
            "the rows that you checked. To train on the model's labels, give `train` --model-labels."
        )
    return labelled


def _label_rows(source: Any, argument: str) -> tuple[list[Row], str]:
    """The rows, and what messages call them."""
    if isinstance(source, str | PathLike):
        return _read_label_file(source if isinstance(source, str) else Path(source)), source_name(str(source))
    items = ({"label": item} if isinstance(item, str | None) else item for item in items_of(source, argument))
    if not (rows := list(python_rows(items, argument))):
        raise NonanswerError(f"{argument}: there are no rows.")
    return rows, argument


def _read_label_file(source: str | Path) -> list[Row]:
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
    exchanges = number_repeats(exchange_in(row, name) for row in rows)
    return [
        Labelled(exchange, *labels_in(row, f"{name}, {row.location}"), group=_group(row))
        for row, exchange in zip(rows, exchanges, strict=True)
    ]


def _group(row: Row) -> str | None:
    # Only here is `group` an interview. Among rates it is more often a party, or an arm of a study.
    return event_of(row.cells, (*EVENT_COLUMNS, "group")) or None

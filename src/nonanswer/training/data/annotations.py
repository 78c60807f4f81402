"""What a training table says of a row besides its label, and who gave that label."""

from dataclasses import replace
from pathlib import Path

from nonanswer._util.cells import as_text
from nonanswer.errors import NonanswerError
from nonanswer.reading.labelled import read_labelled, read_predictions
from nonanswer.reading.labels import MISSING, coded_labels, corrected_labels, reference_labels
from nonanswer.reading.tables.rows import Row
from nonanswer.records import Exchange, Labelled
from nonanswer.taxonomy import EVASION, SOUNDNESS, by_slug, parse_label, slug
from nonanswer.training.recipe import Labeller

TAUGHT_COLUMNS = ("annotator_id", "fault", "review_status", "second_choice", "evidence_start")
"""The other columns that shape what a row teaches."""

_FAULTS = {name: name for name in SOUNDNESS[1:]} | {"wrong reply": SOUNDNESS[2]}


def read_training_rows(source: str | Path, *, model_labels: bool = False) -> list[Labelled]:
    """Read a labelled table. With `model_labels`, a result row that has no other label takes the model's."""
    if not model_labels:
        return read_labelled(source)
    rows = read_predictions(source)
    if not any(row.exchange.question and row.exchange.answer for row in rows):
        raise NonanswerError(
            f"{source}: no row has a question and an answer. Name a file that `analyze` wrote."
        )
    return [_accept_model_label(row) for row in rows]


def _accept_model_label(row: Labelled) -> Labelled:
    exchange = row.exchange
    own = reference_labels(Row(exchange.location, exchange.extra), _place(exchange))
    if own.clarity or read_fault(exchange):
        return replace(row, clarity=own.clarity, evasion=own.evasion, annotators=own.annotators)
    evidence = read_cell(exchange, "evidence")
    start = exchange.answer.find(evidence) if evidence else -1
    added = {"labelled_by": "models", "evidence_start": start if start >= 0 else None}
    return replace(row, exchange=replace(exchange, extra={**exchange.extra, **added}))


def read_cell(exchange: Exchange, column: str) -> str:
    """Return one of the row's other cells as text, which is empty if it is missing."""
    text = as_text(exchange.extra.get(by_slug(tuple(exchange.extra)).get(column, ""))).strip()
    return "" if text.casefold() in MISSING else text


def read_fault(exchange: Exchange) -> str | None:
    """Return why the row is not a question with its reply, if a labeller or a reviewer said so."""
    fault = read_cell(exchange, "fault").casefold()
    if fault and fault not in _FAULTS:
        raise NonanswerError(
            f"{_place(exchange)}: unknown fault {fault[:60]!r}. Use one of: {', '.join(SOUNDNESS[1:])}."
        )
    return _FAULTS.get(fault or slug(read_cell(exchange, "review_status")).replace("_", " "))


def read_second_choice(exchange: Exchange) -> str | None:
    """Return the runner-up: an evasion label or a fault. A review overrules it with the first."""
    text = read_cell(exchange, "second_choice")
    if not text or is_corrected(exchange) or read_cell(exchange, "review_status"):
        return None
    return _FAULTS.get(text.casefold()) or parse_label(text, EVASION, f"{_place(exchange)}, second_choice")


def read_evidence_start(exchange: Exchange) -> int | None:
    text = read_cell(exchange, "evidence_start").removesuffix(".0")
    if text and not text.isdecimal():
        raise NonanswerError(
            f"{_place(exchange)}: evidence_start is {text[:30]!r}. Write an offset in the answer, or nothing."
        )
    return int(text) if text else None


def is_corrected(exchange: Exchange) -> bool:
    """Whether a person corrected or confirmed the row's label, or coded it in a sample's sheet."""
    row = Row(exchange.location, exchange.extra)
    return any(read(row, _place(exchange)).clarity for read in (corrected_labels, coded_labels))


def is_qevasion(exchange: Exchange) -> bool:
    """Whether the row seems to be QEvasion's, by its file's name, its columns or its interview's URL."""
    sources = f"{exchange.source} {read_cell(exchange, 'source')}".casefold()
    addresses = (value for value in exchange.extra.values() if isinstance(value, str))
    return (
        "qevasion" in sources
        or "gpt3.5_summary" in exchange.extra
        or any("presidency.ucsb.edu" in value for value in addresses)
    )


def find_labeller(row: Labelled, stated: Labeller | None) -> Labeller | None:
    """Return who labelled the row, if that is known. `stated` is what the recipe says of its table."""
    column = read_cell(row.exchange, "labelled_by").casefold()
    if column == "people" or is_corrected(row.exchange):
        return "people"
    if column == "models":
        return "models"
    return "people" if is_qevasion(row.exchange) or (row.annotators and not stated) else stated


def _place(exchange: Exchange) -> str:
    return f"{exchange.source}, {exchange.location}"

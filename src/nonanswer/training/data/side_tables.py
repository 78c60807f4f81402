"""Tables for a side task, whose labels need not be ours."""

from collections.abc import Iterator
from pathlib import Path

from nonanswer._util.text import squeeze
from nonanswer.errors import NonanswerError
from nonanswer.reading.columns import list_names
from nonanswer.reading.labels import MISSING
from nonanswer.reading.pairs import USUAL_COLUMNS, exchange_in, header_of
from nonanswer.reading.tables.formats import read_table
from nonanswer.reading.tables.rows import Row
from nonanswer.records import Exchange
from nonanswer.taxonomy import slug

_YES, _NO = ("1", "1.0", "true", "yes"), ("0", "0.0", "false", "no")


def read_intermediate(path: Path, label_column: str) -> list[tuple[Exchange, str]]:
    """Pairs with their labels. A row that lacks a side or a label is left out. `none` can be a label."""
    header, rows = _rows(path, label_column)
    USUAL_COLUMNS.require(header, str(path))
    cases = [(exchange_in(row, str(path)), squeeze(row.text(slug(label_column))).casefold()) for row in rows]
    cases = [(pair, label) for pair, label in cases if pair.question.strip() and pair.answer.strip()]
    cases = [(pair, label) for pair, label in cases if label == "none" or label not in MISSING]
    labels = len({label for _, label in cases})
    if not 2 <= labels <= len(cases) / 2:
        raise NonanswerError(
            f"{path}: {label_column!r} has {labels} different values in {len(cases)} usable rows. "
            "Name a column of two or more labels that recur."
        )
    return cases


def read_distortions(path: Path) -> list[tuple[str, bool]]:
    """Texts, and whether each shows a cognitive distortion."""
    cases = []
    for row in _rows(path, "text", "distorted")[1]:
        text, label = row.text("text").strip(), row.text("distorted").strip()
        if text and label.casefold() not in MISSING:
            if label.casefold() not in _YES + _NO:
                raise NonanswerError(f"{path}, {row.location}: distorted is {label[:30]!r}. Write 1 or 0.")
            cases.append((text, label.casefold() in _YES))
    if len({distorted for _, distorted in cases}) < 2:
        raise NonanswerError(f"{path}: the detector needs texts with distorted = 1 and texts with 0.")
    return cases


def _rows(path: Path, *columns: str) -> tuple[tuple[str, ...], Iterator[Row]]:
    header, rows = header_of(read_table(path, expect=columns))
    for name in columns:
        if slug(name) not in map(slug, header):
            raise NonanswerError(f"{path}: no column called {name!r} among {list_names(header)}. Add it.")
    return header, rows

"""Tables with a question and its answer in each row."""

from collections.abc import Iterable, Iterator
from itertools import chain, islice
from pathlib import Path
from unicodedata import normalize

from nonanswer._util.cells import as_text
from nonanswer.errors import NonanswerError
from nonanswer.reading.columns import Columns, find_columns
from nonanswer.reading.sources import source_name
from nonanswer.reading.tables.formats import read_table
from nonanswer.reading.tables.rows import HEAD, Row
from nonanswer.records import SHARED_COLUMNS, Exchange, number_repeats
from nonanswer.taxonomy import slug

__all__ = ["Columns", "exchange_in", "header_of", "pairs_from_rows", "read_pairs"]

USUAL_COLUMNS = Columns()


def read_pairs(path: str | Path, columns: Columns = USUAL_COLUMNS) -> Iterator[Exchange]:
    """One exchange for each row of anything that `read_table` reads, in order."""
    return pairs_from_rows(read_table(path, expect=columns.named.values()), source_name(path), columns)


def pairs_from_rows(rows: Iterable[Row], source: str, columns: Columns = USUAL_COLUMNS) -> Iterator[Exchange]:
    header, rows = header_of(rows)
    if header:
        columns.require(header, source)
    yield from number_repeats(exchange_in(row, source, columns) for row in rows)


def header_of(rows: Iterable[Row]) -> tuple[tuple[str, ...], Iterator[Row]]:
    """The column names of the first rows, which may differ in JSON Lines, and all the rows again."""
    rows = iter(rows)
    head = list(islice(rows, HEAD))
    return tuple({name: None for row in head for name in row.cells}), chain(head, rows)


def exchange_in(row: Row, source: str, columns: Columns = USUAL_COLUMNS) -> Exchange:
    found = find_columns(tuple(row.cells), columns)
    for name in found.values():
        if isinstance(row.cells[name], list | dict):
            raise NonanswerError(f"{source}, {row.location}: {name!r} holds a list or an object. Use text.")
    texts = {field: as_text(row.cells[name]) for field, name in found.items()}
    # A person's column under another name, such as `president`, stays, so that rates can be compared by it.
    used = {name for field, name in found.items() if field not in ("speaker", "asker") or slug(name) == field}
    thread, topic = (row.text(name).strip() for name in SHARED_COLUMNS)
    return Exchange(
        question=texts.get("question", ""),
        answer=texts.get("answer", ""),
        context=texts.get("context", ""),
        asker=normalize("NFC", texts.get("asker", "").strip()),
        speaker=normalize("NFC", texts.get("speaker", "").strip()),
        source=source,
        location=row.location,
        extra={name: value for name, value in row.cells.items() if name not in used},
        thread=thread,
        topic=topic,
    )

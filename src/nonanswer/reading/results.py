"""Result rows, read back from the table that `analyze` wrote."""

from collections.abc import Iterator
from pathlib import Path

from nonanswer._util.cells import as_text
from nonanswer.errors import NonanswerError
from nonanswer.reading.columns import list_names
from nonanswer.reading.labels import LABEL_COLUMNS, corrected_labels, predicted_labels
from nonanswer.reading.pairs import header_of
from nonanswer.reading.sources import source_name
from nonanswer.reading.tables.formats import read_table
from nonanswer.records import COLUMNS
from nonanswer.taxonomy import slug


def read_results(path: str | Path) -> Iterator[dict[str, str]]:
    """Each row as text, with our columns and labels in their usual spelling and any correction filled in.

    A row with no `id` or `source` gets them from its file and its place there.
    """
    name, file = source_name(path), Path(path).resolve()
    header, rows = header_of(read_table(path, expect=LABEL_COLUMNS))
    if LABEL_COLUMNS.isdisjoint(map(slug, header)):
        raise NonanswerError(
            f"{name}: no clarity or evasion column among {list_names(header)}. "
            f"Label it first: nonanswer analyze {name} -o results.csv"
        )
    ours = {column: slug(column) for column in header if slug(column) in COLUMNS}
    for row in rows:
        where = f"{name}, {row.location}"
        given, corrected = predicted_labels(row, where), corrected_labels(row, where)
        cells = {ours.get(column, column): as_text(value) for column, value in row.cells.items()}
        yield cells | {
            "id": cells.get("id") or f"{file}, {row.location}",
            "source": cells.get("source") or name,
            "clarity": given.clarity or "",
            "evasion": given.evasion or "",
            "corrected_clarity": corrected.clarity or "",
            "corrected_evasion": corrected.evasion or "",
        }

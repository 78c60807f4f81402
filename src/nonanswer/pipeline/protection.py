"""Refusing to replace a file that holds a person's work: reviews, notes, sheets, edits or a source."""

import re
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import asdict
from pathlib import Path
from zipfile import ZipFile, is_zipfile

from nonanswer._util.cells import as_text
from nonanswer._util.files import is_unedited
from nonanswer.errors import NonanswerError
from nonanswer.matching import RowKey, join_rows
from nonanswer.pipeline.corrections import Correction, CorrectionsFile, RowId
from nonanswer.pipeline.inputs import find_kind
from nonanswer.reading.labels import can_hold_reviews, read_review
from nonanswer.reading.pairs import header_of
from nonanswer.reading.results import TABLE_SUFFIXES, is_coding_sheet, is_our_page, read_report
from nonanswer.reading.tables.formats import EmptyTableError, read_table
from nonanswer.reading.tables.rows import Row
from nonanswer.records import COLUMNS, Exchange, Turn, Verdict
from nonanswer.taxonomy import by_slug, slug

_ANOTHER_NAME = "Choose another name for the output."
_DRAWN_COLUMNS = (*COLUMNS, "draw", "draw_key", "coders_said")
"""The columns of a coding sheet that no coder fills."""
_RATE_COLUMN = re.compile(
    r"n|replies|events|coded|corrected|left_out|clustered_by|models|signature|note"
    r"|\w+_(?:count|rate|low|high|sample)|difference_\w+"
)
_WORKBOOK_ADDITIONS = {
    "comments": r"xl/(?:threaded)?comments",
    "a chart or a picture": r"xl/(?:charts|media)/",
}


def refuse_loss(
    outputs: Iterable[Path],
    exchanges: Iterable[Exchange] = (),
    matched: Mapping[RowId, Correction] | None = None,
    unmatched: Sequence[Correction] = (),
    aliases: Mapping[str, str] | None = None,
) -> list[str]:
    """Stop if replacing one of `outputs` would lose what a person put there.

    Args:
        outputs: The files about to be written.
        exchanges: The rows that will be written, if they are results. They are gone through more than once.
        matched: The reviews of those rows.
        unmatched: The reviews that the run was given, and found no row for.
        aliases: The run's new names for speakers.

    Returns:
        A warning for each review that will give way to a newer one.
    """
    replaced = []
    for output in filter(Path.is_file, outputs):
        edited = output.suffix.casefold() in TABLE_SUFFIXES and not is_unedited(output)
        with _must_be_readable(output):
            work = _find_work(output, edited)
            held = CorrectionsFile(str(output), _result_rows(output)) if work else None
        if edited:
            _check_additions(output)
        if held is None:
            _check_origin(output)
            continue
        rows = list(exchanges)
        joined = join_rows(held.keys, list(map(RowKey.of, rows)), aliases or {})
        partners = {index: rows[found[0]] for index, found in joined.items() if len(found) == 1}
        kept_elsewhere = {(each.key.id, each.review.content) for each in unmatched}
        for index, old in held.corrections.items():
            row = partners.get(index)
            new = (matched or {}).get((row.source, row.id)) if row else None
            if new or (old.key.id, old.review.content) not in kept_elsewhere or not _is_page(output):
                replaced += _check_review(old, new, output)
        if edited:
            _check_notes(output, partners)
    return replaced


def refuse_edited_turns(output: Path, turns: Sequence[Turn]) -> None:
    """Stop if `output` has been edited since `parse` wrote it, unless it holds just these turns."""
    with suppress(NonanswerError):
        if not output.is_file() or [row.cells for row in _table_rows(output)] in ([], [*map(asdict, turns)]):
            return
    refuse_loss([output])
    _check_unedited(output)


def refuse_edited_text(output: Path, text: str) -> None:
    """Stop if `output` has been edited since it was written, unless it holds just this text."""
    if output.is_file() and output.read_bytes().strip() not in (b"", text.strip().encode()):
        _check_unedited(output)


def _check_unedited(output: Path) -> None:
    if not is_unedited(output):
        raise NonanswerError(f"{output}: holds edits, which this run would overwrite. {_ANOTHER_NAME}")


def _check_origin(output: Path) -> None:
    """Stop at a file that nonanswer did not write. It may be the only copy of a transcript or a table."""
    is_table = output.suffix.casefold() in TABLE_SUFFIXES
    if (any(_table_rows(output)) if is_table else output.stat().st_size) and find_kind(output) == "original":
        raise NonanswerError(f"{output}: nonanswer did not write this file, so it stays. {_ANOTHER_NAME}")


def _find_work(output: Path, edited: bool) -> bool:
    """Whether any row has a review or a note. It holds no row, since most outputs have neither."""
    for row in _result_rows(output):
        review = read_review(row, f"{output}, {row.location}")
        if any(review.content) or review.at or (edited and (_notes(row) or _is_typed_in(row))):
            return True
    return False


def _check_review(old: Correction, new: Correction | None, output: Path) -> list[str]:
    """Let a review be replaced only by an equal one, or by one that was made later."""
    if old.review.content == (new.review.content if new else ("", "", "")):
        return []
    if new is None:
        is_newer = False
    elif new.time and new.time != old.time:
        is_newer = new.time > (old.time or old.saved)
    elif old.time and not new.time:
        is_newer = not any(old.review.content)
    else:  # Only the files' own times are left to go by, and a table may have been edited in place.
        is_newer = _is_page(output) and new.saved >= old.saved
    if new and is_newer:
        changed = f"{old.where}: its correction of {old.key.id} gives way to the one in {new.where}."
        return [] if new.time or not any(old.review.content) else [changed]
    if _is_page(output):
        mend = f"Press Save in that page and give its file with --corrections. Or delete {output.name}."
    else:
        mend = f"Choose another name for the output, and add --corrections {output}"
    if new:
        raise NonanswerError(
            f"{old.where}: holds a correction that may be newer than the one in {new.where}. {mend}"
        )
    raise NonanswerError(f"{old.where}: holds a correction that this run would overwrite. {mend}")


def _check_notes(output: Path, partners: Mapping[int, Exchange]) -> None:
    for index, row in enumerate(_result_rows(output)):
        if _is_typed_in(row) and index not in partners and not row.text("review_status").strip():
            raise NonanswerError(
                f"{output}, {row.location}: holds an added row that this run would overwrite. {_ANOTHER_NAME}"
            )
        if notes := _notes(row):
            exchange = partners.get(index)
            written = Row("", Verdict(exchange, "classified", "").to_row() if exchange else {})
            for name in notes:
                if not (written.text(slug(name)) if slug(name) else written.cells.get(name)):
                    raise NonanswerError(
                        f"{output}, {row.location}: the column {name[:60]!r} holds notes that this run "
                        f"would overwrite. {_ANOTHER_NAME}"
                    )


def _notes(row: Row) -> list[str]:
    """The filled columns that are the input's, or that somebody has added."""
    # An empty topic column invites typing. Before rows had a hash they had no thread of ours.
    ours = set(COLUMNS) - ({"topic"} if row.has("source_hash") else {"topic", "thread"})
    return _filled_columns(row, but=ours)


def _filled_columns(row: Row, but: Container[str]) -> list[str]:
    return [name for name, value in row.cells.items() if slug(name) not in but and as_text(value).strip()]


def _is_typed_in(row: Row) -> bool:
    return row.has("id") and not row.text("id").strip() and bool(_filled_columns(row, but=()))


def _check_additions(output: Path) -> None:
    """Stop at a coded sample, annotated rates, edited turns, or a workbook with more than its rows."""
    with _must_be_readable(output):
        header, rows = header_of(_table_rows(output))
        found = _table_additions(header, rows)
    if output.suffix.casefold() == ".xlsx" and is_zipfile(output) and not found:
        found = _workbook_additions(output, is_results=can_hold_reviews(header))
    if found:
        raise NonanswerError(f"{output}: holds {found[0]}, which this run would overwrite. {_ANOTHER_NAME}")


def _table_additions(header: tuple[str, ...], rows: Iterable[Row]) -> list[str]:
    if is_coding_sheet(Row("", dict.fromkeys(header))):
        return ["coded labels or notes"] if any(_filled_columns(row, _DRAWN_COLUMNS) for row in rows) else []
    if {"clustered_by", "signature", "n"} <= set(header):  # Rates. The columns before `n` name the group.
        ours = {*map(slug, header[: header.index("n")]), *filter(_RATE_COLUMN.fullmatch, header)}
        return ["notes"] if any(_filled_columns(row, ours) for row in rows) else []
    return ["edits"] if {"speaker", "role", "text"} <= set(header) else []


def _workbook_additions(output: Path, *, is_results: bool) -> list[str]:
    from openpyxl import load_workbook

    with closing(load_workbook(output, read_only=True)) as book, ZipFile(output) as archive:
        sheets, parts = book.sheetnames, " ".join(archive.namelist())
    if not (is_results or "results" in sheets):
        return []
    ours = "results" if "results" in sheets else sheets[0]
    found = [f"the sheet {name!r}" for name in sheets if name != ours]
    return found + [what for what, part in _WORKBOOK_ADDITIONS.items() if re.search(part, parts, re.I)]


@contextmanager
def _must_be_readable(output: Path) -> Iterator[None]:
    try:
        yield
    except NonanswerError as error:
        raise NonanswerError(
            f"{error}\n{output} may hold corrections, so it stays. Mend it, or name another output."
        ) from error


def _result_rows(path: Path) -> Iterator[Row]:
    if path.suffix.casefold() in TABLE_SUFFIXES:
        header, rows = header_of(_table_rows(path))
        if can_hold_reviews(header) and not {"id", "question"}.isdisjoint(by_slug(header)):
            yield from rows
    elif is_our_page(path):
        yield from read_report(path)


def _table_rows(path: Path) -> Iterator[Row]:
    with suppress(EmptyTableError):
        yield from read_table(path)


def _is_page(path: Path) -> bool:
    return path.suffix.casefold() == ".html"

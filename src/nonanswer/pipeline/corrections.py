"""A person's labels, put beside the model's."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import tee
from pathlib import Path

from nonanswer.errors import NonanswerError
from nonanswer.reading.columns import list_names
from nonanswer.reading.labels import Labels, corrected_labels, predicted_labels
from nonanswer.reading.pairs import exchange_in, header_of, numbered
from nonanswer.reading.reports import is_our_page, report_rows
from nonanswer.reading.tables.formats import EmptyTableError, read_table
from nonanswer.reading.tables.rows import Row
from nonanswer.records import Exchange, Verdict
from nonanswer.taxonomy import by_slug

TABLE_SUFFIXES = (".csv", ".jsonl", ".ndjson", ".xlsx", ".parquet")

Warn = Callable[[str], None]
Key = tuple[str, str]
"""A row's source and id."""


@dataclass(frozen=True, slots=True)
class Correction:
    id: str
    source: str
    labels: Labels
    where: str


class CorrectionsFile:
    def __init__(self, name: str, rows: Iterable[Row]) -> None:
        self.name = name
        self.corrections: list[Correction] = []
        self.sources: set[str] = set()
        self.unexplained: dict[Key, tuple[Labels, str]] = {}
        """Labels of a file without `model_labels`, where it cannot be known whether they were typed over."""
        for row, identity in _identified(rows, name):
            where, source = f"{name}, {row.location}", row.text("source").strip()
            self.sources.add(source)
            labels = corrected_labels(row, where)
            if labels.clarity:
                self.corrections.append(Correction(identity, source, labels, where))
            elif not row.has("model_labels") and (row.has("clarity") or row.has("evasion")):
                self.unexplained[source, identity] = predicted_labels(row, where), where

    def match(self, exchanges: Iterable[Exchange]) -> Iterator[tuple[Correction, list[Key]]]:
        """Each correction with the rows that it could mean. A source that is gone may have been renamed."""
        wanted = {correction.id for correction in self.corrections}
        present, holders = set(), defaultdict(list)
        for exchange in exchanges:
            present.add(exchange.source)
            if exchange.id in wanted:
                holders[exchange.id].append(exchange.source)
        for correction in self.corrections:
            if correction.source in present:
                sources = [source for source in holders[correction.id] if source == correction.source]
            else:
                sources = [source for source in holders[correction.id] if source not in self.sources]
            yield correction, [(source, correction.id) for source in sources]


class Corrections:
    """The corrections that belong to the rows of one run. Where two disagree, the later wins."""

    def __init__(self, files: list[CorrectionsFile], exchanges: Iterable[Exchange], warn: Warn) -> None:
        self._warn, self._exchanges = warn, exchanges
        self._from_files = bool(files)
        self._unexplained = {key: value for file in files for key, value in file.unexplained.items()}
        self._labels: dict[Key, Labels] = {}
        for exchange in exchanges:
            if (labels := own_correction(exchange)).clarity:
                self._labels[exchange.source, exchange.id] = labels
        for file in files:
            if not file.corrections:
                warn(f"{file.name}: holds no corrections. Fill corrected_clarity or corrected_evasion.")
            for correction, keys in file.match(exchanges):
                self._add(correction, keys)

    def _add(self, correction: Correction, keys: list[Key]) -> None:
        row = correction.id  # Not its words: warnings go into the report, and this row may not belong there.
        if not keys:
            self._warn(f"{correction.where}: the correction of {row} matches no row, so it was not used.")
        elif len(keys) > 1:
            self._warn(
                f"{correction.where}: the correction of {row} matches a row in each of "
                f"{list_names(source for source, _ in keys)}, so it was not used. Put one in its source cell."
            )
        else:
            if self._labels.get(keys[0], correction.labels) != correction.labels:
                self._warn(f"{correction.where}: replaces an earlier, different correction of {row}.")
            self._labels[keys[0]] = correction.labels

    def apply(self, verdict: Verdict) -> Verdict:
        if not (self._labels or self._unexplained):
            return verdict
        exchange = verdict.exchange
        key = exchange.source, exchange.id
        if key not in self._labels:
            self._check_unexplained(key, verdict)
            return verdict
        if verdict.status != "classified":
            self._warn(
                f"{exchange.source}, {exchange.location}: its correction is kept, "
                f"but a {verdict.status} row enters no rate."
            )
        clarity, evasion, _ = self._labels[key]
        return replace(verdict, corrected_clarity=clarity, corrected_evasion=evasion)

    def _check_unexplained(self, key: Key, verdict: Verdict) -> None:
        shown, where = self._unexplained.get(key) or self._unexplained.get(("", key[1]), (Labels(), ""))
        if shown.clarity not in (None, verdict.clarity) or shown.evasion not in (None, verdict.evasion):
            self._warn(
                f"{where}: its label is not this model's. If it is yours, put it in a corrected_* cell."
            )

    def refuse_loss(self, output: Path) -> None:
        """Stop if writing to `output` would replace a correction that this run does not have."""
        is_page = output.suffix.casefold() == ".html"
        if is_page and self._from_files:
            return  # The file that a page saves is how its corrections are changed or taken back.
        for correction, keys in _held_by(output).match(self._exchanges):
            if len(keys) != 1 or self._labels.get(keys[0]) != correction.labels:
                mend = (
                    "Press Save corrections in the page, and give that file with --corrections."
                    if is_page
                    else f"Choose another name for the output, and add --corrections {output}"
                )
                raise _overwriting(correction, mend)


def read_corrections(path: str | Path) -> CorrectionsFile:
    try:
        return CorrectionsFile(str(path), read_table(path))
    except EmptyTableError:  # As the report saves it once the last correction is taken back.
        return CorrectionsFile(str(path), ())


def refuse_corrected(outputs: Iterable[Path]) -> None:
    """For a command that writes no corrections: stop if one of its outputs holds any."""
    for output in outputs:
        if corrections := _held_by(output).corrections:
            raise _overwriting(corrections[0], "Choose another name for the output.")


def _overwriting(correction: Correction, mend: str) -> NonanswerError:
    return NonanswerError(f"{correction.where}: holds a correction that this run would overwrite. {mend}")


def _held_by(output: Path) -> CorrectionsFile:
    """The corrections that would go if this file were replaced."""
    try:
        return CorrectionsFile(str(output), _correctable_rows(output) if output.is_file() else ())
    except NonanswerError as error:
        raise NonanswerError(
            f"{error}\n{output} may hold corrections, so it stays. Mend it, or name another output."
        ) from error


def _correctable_rows(path: Path) -> Iterator[Row]:
    if path.suffix.casefold() in TABLE_SUFFIXES:
        with suppress(EmptyTableError):
            header, rows = header_of(read_table(path))
            if can_correct(header) and not {"id", "question"}.isdisjoint(by_slug(header)):
                yield from rows
    elif is_our_page(path):
        yield from report_rows(path)


def own_correction(exchange: Exchange) -> Labels:
    """The correction that an exchange brought with it, as when corrected results are analysed again."""
    return corrected_labels(Row(exchange.location, exchange.extra), f"{exchange.source}, {exchange.location}")


def can_correct(header: Iterable[str]) -> bool:
    return not {"corrected_clarity", "corrected_evasion", "model_labels"}.isdisjoint(by_slug(tuple(header)))


def _identified(rows: Iterable[Row], name: str) -> Iterator[tuple[Row, str]]:
    """Each row with its id: the one in the file or, failing that, the one that its text has."""
    header, rows = header_of(rows)
    if not header:
        return
    names = by_slug(header).keys()
    if not can_correct(header):
        raise NonanswerError(
            f"{name}: no corrected_clarity or corrected_evasion column among {list_names(header)}. "
            "Use a results file, or the file that the report saves."
        )
    if not ("id" in names or {"question", "answer"} <= names):
        raise NonanswerError(f"{name}: no id column, so its rows cannot be found. Keep that of the results.")
    rows, again = tee(rows)
    for row, exchange in zip(rows, numbered(exchange_in(row, name) for row in again), strict=True):
        yield row, row.text("id").strip() or exchange.id

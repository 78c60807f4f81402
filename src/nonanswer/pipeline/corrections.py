"""A person's reviews, read from files and put beside the model's verdicts."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from itertools import groupby, tee
from pathlib import Path

from nonanswer._util.files import local_path
from nonanswer._util.text import squeeze
from nonanswer.errors import NonanswerError
from nonanswer.matching import ROW_ID, RowKey, are_alike, group_by_source, join_rows
from nonanswer.reading.columns import list_names
from nonanswer.reading.labels import Labels, can_hold_reviews, predicted_labels, read_review
from nonanswer.reading.pairs import exchange_in, header_of
from nonanswer.reading.tables.formats import EmptyTableError, read_table
from nonanswer.reading.tables.rows import Row
from nonanswer.records import Exchange, Review, Verdict, number_repeats
from nonanswer.taxonomy import by_slug

RowId = tuple[str, str]
"""A row's source and id, which together name one row of a run."""


@dataclass(frozen=True, slots=True)
class Correction:
    """A review, with the row that it was made on and the place where it is stored."""

    key: RowKey
    review: Review
    where: str
    saved: float = 0
    """When its file was last changed, in seconds since 1970."""

    @property
    def time(self) -> float | None:
        """When the review was made, if it says."""
        try:
            made = datetime.fromisoformat(self.review.at)
        except ValueError:
            return None
        return (made if made.tzinfo else made.replace(tzinfo=UTC)).timestamp()


class CorrectionsFile:
    """The key of every row of a file, since each helps to place the others, and the reviews among them."""

    def __init__(self, name: str, rows: Iterable[Row]) -> None:
        self.name = name
        self.keys: list[RowKey] = []
        self.corrections: dict[int, Correction] = {}
        self.added: dict[int, Exchange] = {}
        self.unexplained: dict[int, tuple[Labels, str]] = {}
        """Labels of a file without `model_labels`, where it cannot be known whether they were typed over."""
        path = local_path(name)
        saved = path.stat().st_mtime if path.is_file() else 0
        for index, (row, key) in enumerate(_with_keys(rows, name)):
            where = f"{name}, {row.location}"
            self.keys.append(key)
            review = read_review(row, where)
            if any(review.content) or review.at:
                self.corrections[index] = Correction(key, review, where, saved)
                if review.status == "added" and key.question:
                    self.added[index] = replace(exchange_in(row, name), location=key.location, extra={})
            elif not row.has("model_labels") and (row.has("clarity") or row.has("evasion")):
                self.unexplained[index] = predicted_labels(row, where), where

    @classmethod
    def read(cls, path: str | Path) -> "CorrectionsFile":
        try:
            return cls(str(path), read_table(path))
        except EmptyTableError:
            return cls(str(path), ())


class Corrections:
    """The reviews that belong to the rows of one run."""

    def __init__(self, warn: Callable[[str], None]) -> None:
        self._warn = warn
        self._unexplained: dict[RowId, tuple[Labels, str]] = {}
        self.matched: dict[RowId, Correction] = {}
        self.unmatched: list[Correction] = []
        self.added: list[Exchange] = []
        """The rows that a person added, and that the reader still does not find."""

    def keep(self, exchange: Exchange, review: Review) -> None:
        """Take a review that came with its row."""
        where = f"{exchange.source}, {exchange.location}"
        self.matched[exchange.source, exchange.id] = Correction(RowKey.of(exchange), review, where)

    def add_file(
        self, file: CorrectionsFile, rows: list[RowKey], aliases: Mapping[str, str], copies: Iterable[str]
    ) -> None:
        """Find the row of each of a file's reviews. Of two reviews of one row, the later wins.

        Args:
            file: The stored reviews.
            rows: The run's rows. Those that a person added are appended.
            aliases: The run's new names for speakers.
            copies: The inputs that were left out as duplicates, whose reviews go to their originals.
        """
        if not file.corrections:
            self._warn(f"{file.name}: holds no corrections. Fill corrected_clarity or corrected_evasion.")
        joined = join_rows(file.keys, rows, aliases)
        # A source that the file lists beside another is not that other under a new name.
        listed, moved = {key.source for key in file.keys}, {"", *copies}
        targets = defaultdict(list)
        for index, found in joined.items():
            key = file.keys[index]
            targets[index] = [
                rows[j]
                for j in found
                if key.source in moved or rows[j].source == key.source or rows[j].source not in listed
            ]
        self._restore_added(file, rows, targets)
        twins = {file.keys[index]: found for index, found in targets.items() if found}
        for index, correction in file.corrections.items():
            self._add(correction, targets[index] or twins.get(correction.key, []))
        for index, shown in file.unexplained.items():
            self._unexplained.update(((row.source, row.id), shown) for row in targets[index])

    def _restore_added(
        self, file: CorrectionsFile, rows: list[RowKey], targets: defaultdict[int, list[RowKey]]
    ) -> None:
        """Make a row for each that a person added, in the source that its neighbours or its hash point to."""
        if all(targets[index] for index in file.added):
            return
        sources = [rows[indexes[0]] for indexes in group_by_source(rows)]
        ids = {(row.source, row.id) for row in rows}
        for indexes in group_by_source(file.keys):
            stored = file.keys[indexes[0]]
            homes = [row for index in indexes for row in targets[index]]
            homes += [row for row in sources if are_alike(row.source_hash, stored.source_hash)]
            homes += [row for row in sources if row.source == stored.source and not stored.source_hash]
            for index in indexes:
                if homes and index in file.added and not targets[index]:
                    new = replace(file.added[index], source=homes[0].source, source_hash=homes[0].source_hash)
                    while (new.source, new.id) in ids:
                        new = replace(new, occurrence=new.occurrence + 1)
                    ids.add((new.source, new.id))
                    self.added.append(new)
                    rows.append(RowKey.of(new))
                    targets[index] = rows[-1:]

    def _add(self, correction: Correction, targets: Sequence[RowKey]) -> None:
        # Not its words: warnings go into the report, and this row may not belong there.
        this = f"{correction.where}: the correction of {correction.key.id}"
        if correction.review.status == "wrong reply" and correction.key.answer:  # It says nothing of another.
            reply, digest = correction.key.answer, correction.key.digest
            targets = [row for row in targets if row.digest == digest or squeeze(row.answer) == reply]
        if len(targets) != 1:
            if any(correction.review.content):
                self.unmatched.append(correction)
                self._warn(
                    f"{this} matches a row in each of {list_names(row.source for row in targets)}, "
                    "so it was not used. Put one in its source cell."
                    if targets
                    else f"{this} matches no row, so it was not used."
                )
            return
        [row] = targets
        if row.digest != correction.key.digest and any(correction.review.content):
            place = f"{row.source}, {row.location}"
            self._warn(f"{this} now goes with {place}, whose words are cut differently. Check that it fits.")
        earlier = self.matched.get((row.source, row.id))
        if earlier and earlier.review.content != correction.review.content:
            if earlier.time and correction.time and correction.time < earlier.time:
                self._warn(f"{this} is older than the one in {earlier.where}, so it was not used.")
                return
            self._warn(f"{correction.where}: replaces an earlier, different correction of {row.id}.")
        self.matched[row.source, row.id] = correction

    def apply(self, verdict: Verdict) -> Verdict:
        """Give a model's verdict its row's review, if there is one."""
        if not (self.matched or self._unexplained):
            return verdict
        row = verdict.exchange.source, verdict.exchange.id
        if correction := self.matched.get(row):
            if verdict.status == "duplicate" and correction.review.label:
                self._warn(f"{correction.where}: the correction is kept, but a duplicate row is in no rate.")
            return verdict.reviewed(correction.review)
        shown, where = self._unexplained.get(row, (Labels(), ""))
        if shown.clarity not in (None, verdict.clarity) or shown.evasion not in (None, verdict.evasion):
            self._warn(
                f"{where}: its label is not this model's. If it is yours, put it in a corrected_* cell."
            )
        return verdict


def own_review(exchange: Exchange) -> Review:
    """Read the review in an exchange's own columns."""
    if not can_hold_reviews(exchange.extra):
        return Review()
    return read_review(Row(exchange.location, exchange.extra), f"{exchange.source}, {exchange.location}")


def _with_keys(rows: Iterable[Row], name: str) -> Iterator[tuple[Row, RowKey]]:
    """Each row with its key. One without an id has the id that its text gives."""
    header, rows = header_of(rows)
    if not header:
        return
    names = by_slug(header).keys()
    if not can_hold_reviews(header):
        raise NonanswerError(
            f"{name}: no corrected_clarity or corrected_evasion column among {list_names(header)}. "
            "Use a results file, or the file that the report saves."
        )
    if not ("id" in names or {"question", "answer"} <= names):
        raise NonanswerError(f"{name}: no id column, so its rows cannot be found. Keep that of the results.")
    rows, again = tee(rows)
    exchanges = number_repeats(exchange_in(row, row.text("source")) for row in again)
    for row, exchange in zip(rows, exchanges, strict=True):
        key = RowKey.from_row(row.cells)
        if not ROW_ID.fullmatch(row.text("id").strip()) and exchange.question:
            key = replace(key, digest=exchange.digest, occurrence=exchange.occurrence)
        yield row, key


def insert_added(exchanges: Iterable[Exchange], added: Iterable[Exchange]) -> Iterator[Exchange]:
    """Put each row that a person added into its source, before the first row that stands later."""
    waiting = defaultdict(list)
    for exchange in sorted(added, key=lambda each: RowKey.of(each).order, reverse=True):
        waiting[exchange.source].append(exchange)
    for source, rows in groupby(exchanges, lambda each: each.source):
        theirs = waiting.pop(source, [])
        for row in rows:
            while theirs and theirs[-1].location and RowKey.of(theirs[-1]).order < RowKey.of(row).order:
                yield theirs.pop()
            yield row
        yield from reversed(theirs)

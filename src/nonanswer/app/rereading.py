"""Putting a new reading of a source in place of the last, so that each decision stays with its words."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from sqlite3 import Connection

from nonanswer._util.text import squeeze
from nonanswer.app.store import rows
from nonanswer.app.store.rows import StoredRow
from nonanswer.classifiers.base import Classifier
from nonanswer.matching import RowKey, match_rows
from nonanswer.records import Exchange, Turn, Verdict


@dataclass(frozen=True)
class Reading:
    """A new reading of a source, and how it stands to the last."""

    verdicts: Sequence[Verdict]
    turns: Sequence[Turn]
    people: Mapping[str, str]
    """The name that each speaker label has now."""
    earlier_people: Mapping[str, str]
    is_same_file: bool

    def list_names(self, earlier_name: str) -> set[str]:
        """Return what a speaker is called now. One who was merged, and is parted again, has several names."""
        return self._new_names.get(earlier_name) or {earlier_name}

    @cached_property
    def _new_names(self) -> dict[str, set[str]]:
        names = defaultdict(set)
        for label in self.people.keys() & self.earlier_people.keys():
            names[self.earlier_people[label]].add(self.people[label])
        return dict(names)


def replace_rows(db: Connection, source_id: int, reading: Reading, model: Classifier) -> None:
    """Make the reading's rows the source's current ones. A row that it lacks is kept, with its decisions."""
    old = rows.load_rows(db, "source_id = ?", source_id)
    matches = _match(old, reading)
    db.execute("UPDATE rows SET current = 0 WHERE source_id = ?", [source_id])
    for position, verdict in enumerate(reading.verdicts):
        rows.save_row(db, matches[position].id if position in matches else None, source_id, verdict, position)
    matched = {row.id for row in matches.values()}
    for row in old:
        if row.id in matched or not row.standing:
            continue
        if row.find_latest("add") and (exchange := _find_added(row, reading)):
            rows.save_added_row(db, row.id, source_id, model.classify([exchange])[0])
        elif len(names := reading.list_names(row.exchange.speaker)) == 1:  # So that it can be found later.
            renamed = replace(row.exchange, speaker=min(names))
            rows.save_verdict(db, row.id, replace(row.original, exchange=renamed))
    decided = "source_id = ? AND id IN (SELECT row_id FROM decisions)"
    rows.refresh_rows(db, rows.load_rows(db, decided, source_id))


def _match(old: Sequence[StoredRow], reading: Reading) -> dict[int, StoredRow]:
    """Find the stored row of each new verdict, by the verdict's index.

    The rows of the last reading come first. Then rows with decisions that were lost earlier may come back.
    """

    def rename(row: StoredRow) -> RowKey:
        key, names = RowKey.of(row.exchange), reading.list_names(row.exchange.speaker)
        if len(names) == 1:
            return replace(key, speaker=min(names))
        # With no speaker, a row goes by its words and its place, which is safe in an unchanged file.
        return replace(key, speaker="") if reading.is_same_file else key

    keys = [RowKey.of(verdict.exchange) for verdict in reading.verdicts]
    matches: dict[int, StoredRow] = {}
    lost = [row for row in old if not row.current and row.standing]
    for stored in ([row for row in old if row.current], lost):
        for i, j in match_rows(list(map(rename, stored)), keys).items():
            if j not in matches or not matches[j].standing:
                matches[j] = stored[i]
    return matches


def _find_added(row: StoredRow, reading: Reading) -> Exchange | None:
    """Find a question that a person added: the same words, with the same reply from the same speaker."""
    old, is_in_place = row.exchange, row.current and reading.is_same_file
    first, *replies = old.turns
    question, parts = squeeze(old.question), [squeeze(part) for part in old.answer.split("\n\n")]
    found = []
    for start, turn in enumerate(reading.turns):
        numbers = [number - first + start for number in replies]
        if question not in turn.text or any(number >= len(reading.turns) for number in numbers):
            continue
        replied = [reading.turns[number] for number in numbers]
        speaker, said = replied[0].speaker if replied else "", " ".join(each.text for each in replied)
        if all(part in said for part in parts) and (
            not replied or speaker in reading.list_names(old.speaker)
        ):
            new = replace(old, asker=turn.speaker, speaker=speaker, turns=(start, *numbers))
            places = tuple((0, each.location) for each in replied[:1])
            found.append(new if is_in_place else replace(new, location=turn.location, answer_places=places))
    if len(found) > 1:  # Only an unchanged file says which of them was meant.
        found = [each for each in found if is_in_place and each.turns == old.turns]
    return found[0] if found else None

"""The rows of a project: each with the model's verdict, and an id that lasts from one reading to the next."""

import hashlib
import json
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from sqlite3 import Connection
from typing import Any

from pydantic import TypeAdapter

from nonanswer.app.store.decisions import Decision, apply_decisions, keep_standing
from nonanswer.errors import NonanswerError
from nonanswer.records import REJECTIONS, Exchange, Verdict
from nonanswer.reporting import wording

_VERDICT = TypeAdapter(Verdict)
_ADDED = 1 << 30
"""The position of a row that a person added: after the others of its turn."""


@dataclass(frozen=True)
class StoredRow:
    id: int
    source_id: int
    current: bool
    added: bool
    original: Verdict
    """The model's own verdict."""
    log: Sequence[Decision]
    topic: str = ""

    @cached_property
    def verdict(self) -> Verdict:
        """The verdict with its topic, and the decisions that stand."""
        verdict = apply_decisions(self.original, self.log, self.added)
        return replace(verdict, exchange=self.exchange.with_topic(self.topic)) if self.topic else verdict

    @property
    def exchange(self) -> Exchange:
        return self.original.exchange

    @property
    def standing(self) -> list[Decision]:
        return keep_standing(self.log)

    @property
    def label(self) -> str:
        """The label that counts, or else the status."""
        return wording.label_of(self.verdict)

    @property
    def is_checked(self) -> bool:
        return bool(self.verdict.review.label) or self.verdict.review_status in REJECTIONS

    @property
    def words(self) -> dict[str, str]:
        """What a decision on this row records of it."""
        names = ("id", "source", "location", "asker", "speaker", "question", "answer")
        model = {"model": self.original.model, "model_label": wording.outcome(self.original)}
        return {name: getattr(self.exchange, name) for name in names} | model

    @property
    def version(self) -> str:
        """Changes when a new reading changes who said what."""
        return hashlib.sha256(f"{self.exchange.speaker}\n{self.exchange.digest}".encode()).hexdigest()[:12]

    def find_latest(self, kind: str) -> Decision | None:
        return next((decision for decision in reversed(self.standing) if decision.kind == kind), None)


def load_rows(db: Connection, where: str, *values: Any) -> list[StoredRow]:
    """Return the rows that an SQL condition on `rows` picks, in the order of their sources."""
    query = f"""
        SELECT id, source_id, current, added, verdict, topic FROM rows JOIN verdicts ON row_id = id
        WHERE {where} ORDER BY source_id, turn, position, id"""
    found = db.execute(query, values).fetchall()
    logs = defaultdict(list)
    query = f"SELECT * FROM decisions WHERE row_id IN (SELECT id FROM rows WHERE {where}) ORDER BY id"
    for each in db.execute(query, values).fetchall():
        logs[each["row_id"]].append(Decision(*each))
    return [
        StoredRow(
            row_id, source, bool(current), bool(added), _VERDICT.validate_json(text), logs[row_id], topic
        )
        for row_id, source, current, added, text, topic in found
    ]


def load_row(db: Connection, row_id: int) -> StoredRow:
    for row in load_rows(db, "id = ?", row_id):
        return row
    raise NonanswerError("This project has no such question.")


def load_rows_by_id(db: Connection, ids: Sequence[int]) -> list[StoredRow]:
    """Return these rows, in the order given."""
    found = {row.id: row for row in load_rows(db, "id IN (SELECT value FROM json_each(?))", json.dumps(ids))}
    return [found[row_id] for row_id in ids]


def load_included_rows(db: Connection) -> list[StoredRow]:
    """Return every row that counts."""
    return load_rows(db, "id IN (SELECT id FROM included_rows)")


UNMATCHED = """
    NOT current AND EXISTS (SELECT 1 FROM standing_decisions WHERE row_id = rows.id)
    AND source_id IN (SELECT id FROM sources WHERE included)"""
"""Picks the rows that hold a person's work, and that the last reading of their source did not find."""


def save_row(db: Connection, row_id: int | None, source_id: int, verdict: Verdict, position: int) -> int:
    """Make a verdict that of a current row, or of a new one if `row_id` is None. Returns the row's id."""
    exchange = verdict.exchange
    row = StoredRow(0, source_id, True, position == _ADDED, verdict, ())
    place = (source_id, row.added, exchange.turns[0] if exchange.turns else 0, position)
    copies = (exchange.digest, wording.answerer(exchange), verdict.confidence, row.label, row.is_checked)
    query = "REPLACE INTO rows VALUES (?, ?, 1, ?, ?, ?, ?, ?, ?, ?, ?, '', 0)"
    row_id = db.execute(query, (row_id, *place, *copies)).lastrowid or 0
    save_verdict(db, row_id, verdict)
    db.execute(
        "REPLACE INTO search (rowid, question, answer, people) VALUES (?, ?, ?, ?)",
        (row_id, exchange.question, exchange.answer, f"{exchange.asker} {exchange.speaker}"),
    )
    return row_id


def save_added_row(db: Connection, row_id: int | None, source_id: int, verdict: Verdict) -> int:
    """Like `save_row`, for a question that a person added. It gets an id of its own, and no thread yet."""
    current = "source_id = ? AND current"
    twins = load_rows(db, f"{current} AND digest = ?", source_id, verdict.exchange.digest)
    others = load_rows(db, f"id = (SELECT id FROM rows WHERE {current} AND NOT added LIMIT 1)", source_id)
    exchange = replace(
        verdict.exchange,
        occurrence=1 + max((twin.exchange.occurrence for twin in twins), default=0),
        source_hash=others[0].exchange.source_hash if others else verdict.exchange.source_hash,
        thread="",
    )
    return save_row(db, row_id, source_id, replace(verdict, exchange=exchange), _ADDED)


def save_verdict(db: Connection, row_id: int, verdict: Verdict) -> None:
    text = _VERDICT.dump_json(verdict, exclude_defaults=True, fallback=str).decode()
    db.execute("REPLACE INTO verdicts VALUES (?, ?)", (row_id, text))


def refresh_rows(db: Connection, rows: Iterable[StoredRow]) -> None:
    """Bring what the filters use into line with the decisions. A row whose adding is undone is withdrawn."""
    for row in rows:
        current = row.current and not (row.added and row.find_latest("add") is None)
        query = "UPDATE rows SET label = ?, checked = ?, current = ? WHERE id = ?"
        db.execute(query, (row.label, row.is_checked, current, row.id))

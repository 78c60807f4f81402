"""The log of what people decided. Everything that the app shows as a person's work is worked out from it."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import replace
from sqlite3 import Connection
from typing import Literal, NamedTuple

from nonanswer.app.store.project import ConflictError, now
from nonanswer.records import REJECTIONS, Review, Verdict

Kind = Literal["label", "note", "add", "code", "settle", "speakers", "paragraph", "split", "topics", "undo"]


class Decision(NamedTuple):
    id: int
    at: str
    person: str
    kind: Kind
    value: str
    source_id: int | None
    row_id: int | None
    sample_id: int | None
    item: str | None
    undoes: int | None
    words: str


def record_decision(
    db: Connection,
    person: str,
    kind: Kind,
    value: str = "",
    words: Mapping[str, str] | None = None,
    **subject: int | str | None,
) -> int:
    """Add a decision to the log, and return its id.

    Args:
        words: What the person had before them.
        subject: What it is about: any of `source_id`, `row_id`, `sample_id`, `item` and `undoes`.
    """
    cells = {"at": now(), "person": person, "kind": kind, "value": value, **subject}
    cells["words"] = json.dumps(words or {}, ensure_ascii=False)
    query = f"INSERT INTO decisions ({', '.join(cells)}) VALUES ({', '.join('?' * len(cells))})"
    return db.execute(query, list(cells.values())).lastrowid or 0


def find_decisions(db: Connection, *, standing: bool = True, **wanted: int | str | None) -> list[Decision]:
    """Return the decisions with these values, oldest first. Unless `standing`, undone ones and undos too."""
    table = "standing_decisions" if standing else "decisions"
    where = " AND ".join(f"{column} = ?" for column in wanted) or "1"
    found = db.execute(f"SELECT * FROM {table} WHERE {where} ORDER BY id", list(wanted.values()))
    return [Decision(*each) for each in found]


def find_latest(db: Connection, **wanted: int | str | None) -> Decision | None:
    """Return the decision with these values that now holds, if any."""
    return next(reversed(find_decisions(db, standing=True, **wanted)), None)


def require_unchanged(latest: Decision | None, seen: int) -> None:
    """Refuse to decide over the head of a decision that the page did not show."""
    if (latest.id if latest else 0) != seen:
        who = latest.person if latest and latest.id > seen else "Somebody"
        raise ConflictError(
            f"{who} changed this in another tab or window. "
            "The page now shows that. Do it again to overrule it."
        )


def undo_decision(db: Connection, person: str, decision: Decision) -> None:
    subject = {name: getattr(decision, name) for name in ("source_id", "row_id", "sample_id", "item")}
    record_decision(db, person, "undo", "", None, undoes=decision.id, **subject)


def keep_standing(log: Sequence[Decision]) -> list[Decision]:
    undone = {decision.undoes for decision in log}
    return [decision for decision in log if decision.kind != "undo" and decision.id not in undone]


def apply_decisions(verdict: Verdict, log: Sequence[Decision], added: bool) -> Verdict:
    """Put the decisions on a row beside the model's verdict. `log` includes the undos."""
    if not log:
        return verdict
    latest = {decision.kind: decision for decision in keep_standing(log)}
    review = Review(status="added") if added else verdict.review  # A table can bring reviews with it.
    if label := latest.get("label"):
        if label.value in REJECTIONS:
            review = replace(review, label="", status=label.value)
        else:
            review = replace(review, label=label.value, status="added" if added else "")
    if note := latest.get("note"):
        review = replace(review, note=note.value)
    author = label or note or latest.get("add")
    return verdict.reviewed(replace(review, by=author.person if author else review.by, at=log[-1].at))

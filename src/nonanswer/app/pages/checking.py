"""Checking rows, one key each."""

from dataclasses import asdict, fields, replace
from textwrap import shorten

from starlette.responses import Response

from nonanswer._util.text import printable, squeeze
from nonanswer.app.store import rows, sources
from nonanswer.app.store.decisions import record_decision, require_unchanged
from nonanswer.app.store.project import ConflictError, transaction
from nonanswer.app.store.queue import ORDERS, UNLABELLED, Queue
from nonanswer.app.store.rows import StoredRow
from nonanswer.app.web import LONGEST_NOTE, Visit, choose, route, saved
from nonanswer.errors import NonanswerError
from nonanswer.records import REJECTIONS, Turn
from nonanswer.taxonomy import MEANING

SCREEN = "/check"

_LISTED_BEFORE, _LISTED_AFTER = 4, 20
_TURNS_AROUND = 2
_MOST_SPEAKERS = 300
"""In the filter's menu. The search finds anyone."""


def show_row(visit: Visit) -> Response:
    db, queue, wanted = visit.db, _read_queue(visit), visit.number("row")
    ids = queue.list_ids(db, wanted)
    if not wanted and ids:
        unchecked = ids if queue.unchecked else replace(queue, unchecked="1").list_ids(db)
        wanted = (unchecked or ids)[0]
    row = rows.load_row(db, wanted) if wanted else None
    place = ids.index(wanted) if wanted in ids else None
    start = max((place or 0) - _LISTED_BEFORE, 0)
    total, checked = db.execute("SELECT count(*), total(checked) FROM included_rows").fetchone()
    speakers = "SELECT speaker FROM included_rows GROUP BY speaker ORDER BY count(*) DESC LIMIT ?"
    return visit.show(
        "check.html",
        queue=queue,
        filters=asdict(queue),
        row=row,
        verdict=row and replace(row.verdict, review_note=""),  # The note has a field of its own.
        ids=ids,
        place=place,
        listed=rows.load_rows_by_id(db, ids[start : (place or 0) + _LISTED_AFTER]),
        around=_load_turns_around(visit, row) if row else {},
        total=total,
        checked=int(checked),
        sources=[(each.id, each.name) for each in sources.list_sources(db) if each.included],
        speakers=sorted((name, name) for [name] in db.execute(speakers, [_MOST_SPEAKERS])),
        orders=[(order, name) for order, (name, _) in ORDERS.items()],
        labels=[("", "Any label"), *((label, label) for label in MEANING), (UNLABELLED, "No label")],
        REJECTIONS=REJECTIONS,
    )


def decide_row(visit: Visit) -> Response:
    db, person, queue, label = visit.db, visit.require_person(), _read_queue(visit), visit.text("decision")
    note, note_seen = (printable(squeeze(visit.text(name))) for name in ("note", "note_seen"))
    if len(note) > LONGEST_NOTE:
        raise NonanswerError(f"A note holds at most {LONGEST_NOTE:,} characters.")
    made = []
    with transaction(db):
        row = rows.load_row(db, visit.number("row"))
        subject = {"source_id": row.source_id, "row_id": row.id}
        if note != note_seen:
            require_unchanged(row.find_latest("note"), visit.number("seen_note"))
            made.append(record_decision(db, person, "note", note, row.words, **subject))
        if label:
            choose(label, (*MEANING, *REJECTIONS))
            if not row.current or row.version != visit.text("version"):
                raise ConflictError(
                    "The file has been read again, and this question has changed. Look at it again."
                )
            require_unchanged(row.find_latest("label"), visit.number("seen_label"))
            made.append(record_decision(db, person, "label", label, row.words, **subject))
        ids = queue.list_ids(db, row.id)
        rows.refresh_rows(db, [rows.load_row(db, row.id)])
    here = visit.url(SCREEN, row=row.id, **asdict(queue))
    for decision in made:
        visit.remember(SCREEN, decision, here)
    if not label:
        return saved("Note saved." if made else "The note was already saved.", here)
    question = shorten(printable(row.exchange.question), 70, placeholder="…")
    message = f"Saved: {'confirmed ' * (label == row.label)}{label}, for “{question}”"
    later = ids[ids.index(row.id) + 1 :] if row.id in ids else []
    if later:
        return saved(message, visit.url(SCREEN, row=later[0], **asdict(queue)))
    if queue.unchecked:  # Back to any that were passed over.
        return saved(message, visit.url(SCREEN, **asdict(queue)))
    return saved(f"{message} That was the last question in this list.", here)


def _read_queue(visit: Visit) -> Queue:
    return Queue(**{field.name: visit.text(field.name) for field in fields(Queue)})


def _load_turns_around(visit: Visit, row: StoredRow) -> dict[int, Turn]:
    numbers = row.exchange.turns
    if not (numbers and row.current):
        return {}
    return sources.load_turns(
        visit.db, row.source_id, min(numbers) - _TURNS_AROUND, max(numbers) + _TURNS_AROUND + 1
    )


ROUTES = [route(SCREEN, show_row, named=True), route(SCREEN, decide_row, "POST")]

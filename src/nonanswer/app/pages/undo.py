"""Taking a decision back, on any screen."""

from sqlite3 import Connection

from starlette.responses import Response

from nonanswer.app.store import rows, sources
from nonanswer.app.store.decisions import Decision, find_latest, undo_decision
from nonanswer.app.store.project import ConflictError, transaction
from nonanswer.app.web import Visit, route, saved

_NAMES = {
    "note": "the note",
    "add": "adding the question",
    "speakers": "the change of speakers",
    "split": "the split",
    "topics": "the topics",
}


def undo(visit: Visit) -> Response:
    """Undo the `decision` named; or else this tab's last on this screen; or else the page's `fallback`.

    So Undo in one tab never reaches for what was decided in another, unless that is what it shows.
    """
    db, person = visit.db, visit.require_person()
    named = visit.number("decision")
    stack = [] if named else visit.get_undo_stack(visit.text("screen"))
    with transaction(db):
        for decision_id, url in [*reversed(stack), (named or visit.number("fallback"), "")]:
            if decision := find_latest(db, id=decision_id):
                _take_back(db, person, decision)
                go = url
                break
        else:
            if named:
                raise ConflictError("That was already taken back in another tab or window.")
            return saved("There is nothing to undo.")
    visit.app.queue.wake()
    return saved(f"Undone: {_NAMES.get(decision.kind, decision.value)}.", go)


def _take_back(db: Connection, person: str, decision: Decision) -> None:
    undo_decision(db, person, decision)
    if decision.row_id:
        rows.refresh_rows(db, [rows.load_row(db, decision.row_id)])
    elif decision.kind == "speakers" and decision.source_id:
        sources.request_reading(db, decision.source_id)


ROUTES = [route("/undo", undo, "POST")]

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
}


def undo(visit: Visit) -> Response:
    """Undo the `decision` named, or else this tab's last on this screen.

    A tab that has made none undoes the page's `fallback`, if that is this person's. So Undo never reaches
    for another's work, or for what another tab did and this one does not show.
    """
    db, person = visit.db, visit.require_person()
    with transaction(db):
        if named := visit.number("decision"):
            candidates = [(find_latest(db, id=named), "")]
        elif stack := visit.get_undo_stack(visit.text("screen")):
            candidates = [(find_latest(db, id=made), url) for made, url in reversed(stack)]
        else:
            candidates = [(find_latest(db, id=visit.number("fallback"), person=person), "")]
        decision, go = next((each for each in candidates if each[0]), (None, ""))
        if decision is None:
            if named:
                raise ConflictError("That was already taken back in another tab or window.")
            return saved("There is nothing to undo.")
        _take_back(db, person, decision)
    visit.app.queue.wake()
    return saved(f"Undone: {_NAMES.get(decision.kind, decision.value)}.", go)


def _take_back(db: Connection, person: str, decision: Decision) -> None:
    undo_decision(db, person, decision)
    if decision.row_id:
        rows.refresh_rows(db, [rows.load_row(db, decision.row_id)])
    elif decision.kind == "speakers" and decision.source_id:
        sources.request_reading(db, decision.source_id)


ROUTES = [route("/undo", undo, "POST")]

"""Adding a question that the reader missed. Its words are always the transcript's own."""

from starlette.responses import Response

from nonanswer._util.text import squeeze
from nonanswer.app.pages.checking import SCREEN
from nonanswer.app.store import rows, sources
from nonanswer.app.store.decisions import record_decision
from nonanswer.app.store.project import ConflictError, transaction
from nonanswer.app.store.sources import Source
from nonanswer.app.web import Visit, route, saved
from nonanswer.errors import NonanswerError
from nonanswer.records import Exchange

_REPLIES_OFFERED = 8


def show_form(visit: Visit) -> Response:
    source, number = sources.load_source(visit.db, visit.number("source")), visit.number("turn")
    turns = sources.load_turns(visit.db, source.id, number, number + 1 + _REPLIES_OFFERED)
    if number not in turns:
        raise NonanswerError(f"{source.name} has no such turn.")
    asked = rows.load_rows(visit.db, "source_id = ? AND current AND turn = ?", source.id, number)
    return visit.show(
        "add.html", source=source, number=number, turn=turns.pop(number), later=turns, asked=asked
    )


def add_typed_question(visit: Visit) -> Response:
    source, number = sources.load_source(visit.db, visit.number("source")), visit.number("turn")
    turns = sources.load_turns(visit.db, source.id, number, number + 1 + _REPLIES_OFFERED)
    if number not in turns or source.read_at != visit.text("read_at"):
        raise ConflictError(
            "This file has been read again meanwhile. Look over the question, and add it again."
        )
    turn, question = turns.pop(number), squeeze(visit.text("question"))
    if not question or question not in squeeze(turn.text):
        raise NonanswerError(
            "The question must be in the turn word for word. Only delete from its start and end."
        )
    replies = {key: each for key, each in turns.items() if str(key) in visit.form.getlist("reply")}
    if len({each.speaker for each in replies.values()}) > 1:
        raise NonanswerError("A reply is one person's. Add the question once for each person who replies.")
    answer, places = "", []
    for reply in replies.values():
        answer += "\n\n" if answer else ""
        places.append((len(answer), reply.location))
        answer += reply.text
    exchange = Exchange(
        question,
        answer,
        context=turn.text,
        asker=turn.speaker,
        speaker=next((each.speaker for each in replies.values()), ""),
        source=source.name,
        location=turn.location,
        turns=(number, *replies),
        answer_places=tuple(places),
    )
    return _add(visit, source, exchange)


def add_missed_question(visit: Visit) -> Response:
    source = sources.load_source(visit.db, visit.number("source"))
    query = "SELECT exchange FROM omissions WHERE id = ? AND source_id = ? AND kind = 'missed'"
    if not (found := visit.db.execute(query, (visit.number("missed"), source.id)).fetchone()):
        raise ConflictError("This file has been read again meanwhile. The list is now up to date.")
    return _add(visit, source, sources.EXCHANGE.validate_json(found[0]))


def _add(visit: Visit, source: Source, exchange: Exchange) -> Response:
    db, person = visit.db, visit.require_person()
    [verdict] = visit.app.model.classify([exchange])
    with transaction(db):
        if sources.load_source(db, source.id).read_at != source.read_at:
            raise ConflictError("This file has just been read again. Add the question once more.")
        twins = rows.load_rows(db, "source_id = ? AND current AND digest = ?", source.id, exchange.digest)
        if any(twin.exchange.turns == exchange.turns for twin in twins):
            raise NonanswerError("This question is already there, with this reply.")
        row = rows.load_row(db, rows.save_added_row(db, None, source.id, verdict))
        decision = record_decision(db, person, "add", "", row.words, source_id=source.id, row_id=row.id)
    visit.remember(SCREEN, decision, visit.url(SCREEN, source=source.id))
    visit.app.queue.wake()  # For its thread and its topic.
    return saved(
        "Saved: the question is added. Now check its label.", visit.url(SCREEN, source=source.id, row=row.id)
    )


ROUTES = [
    route("/files/{source:int}/turns/{turn:int}/add", show_form, named=True),
    route("/files/{source:int}/turns/{turn:int}/add", add_typed_question, "POST"),
    route("/files/{source:int}/missed", add_missed_question, "POST"),
]

"""Naming and merging speakers, and giving speakers to the paragraphs of a text that marks none."""

import json
from collections import defaultdict
from sqlite3 import Connection
from typing import NamedTuple

from starlette.responses import Response

from nonanswer.app.store import sources
from nonanswer.app.store.decisions import find_decisions, find_latest, record_decision, require_unchanged
from nonanswer.app.store.project import ConflictError, transaction
from nonanswer.app.store.sources import Naming, Paragraph, Source
from nonanswer.app.web import Visit, clean_name, route, saved
from nonanswer.classifiers.encoder.sentences import sentences
from nonanswer.errors import NonanswerError
from nonanswer.reading.transcripts.records import UNKNOWN

_PARAGRAPHS_BEFORE, _PARAGRAPHS_AFTER = 3, 12


class Speaker(NamedTuple):
    name: str
    turns: int
    answers: bool
    first_words: str
    labels: list[str]
    """How the file writes the name."""


def list_speakers(db: Connection, source: Source) -> list[Speaker]:
    """Return a transcript's speakers, or a table's answerers, in the order in which they first speak."""
    labels = defaultdict(list)
    for label, name in json.loads(source.people).items():
        labels[name].append(label)
    if not sources.count_turns(db, source.id):
        query = "SELECT speaker, count(*) FROM rows WHERE source_id = ? AND current GROUP BY speaker"
        replies = dict(db.execute(query, [source.id]).fetchall())
        return [
            Speaker(name, replies.get(clean_name(name), 0), False, "", theirs)
            for name, theirs in labels.items()
        ]
    query = """
        SELECT found.speaker, found.turns, found.answers, substr(text, 1, 300) FROM turns JOIN (
            SELECT speaker, count(*) AS turns, max(role = 'answerer') AS answers, min(number) AS first
            FROM turns WHERE source_id = :id AND speaker != :unknown GROUP BY speaker
        ) AS found ON number = first WHERE source_id = :id ORDER BY first"""
    found = db.execute(query, {"id": source.id, "unknown": UNKNOWN})
    return [Speaker(name, turns, bool(answers), words, labels[name]) for name, turns, answers, words in found]


def save_speakers(visit: Visit) -> Response:
    db, person = visit.db, visit.require_person()
    with transaction(db):
        source = sources.load_source(db, visit.number("source"))
        require_unchanged(find_latest(db, source_id=source.id, kind="speakers"), visit.number("seen"))
        if source.state == "waiting" or source.read_at != visit.text("read_at"):
            raise ConflictError(
                "This file has been read again meanwhile. Look over the speakers, and save again."
            )
        naming = sources.load_naming(db, source.id)
        (aliases, answerers), changes = _read_changes(visit, list_speakers(db, source), naming)
        if not changes:
            return saved("Nothing was changed.")
        value = json.dumps({"aliases": aliases, "answerers": answerers}, ensure_ascii=False)
        record_decision(db, person, "speakers", value, {"changes": "; ".join(changes)}, source_id=source.id)
        sources.request_reading(db, source.id)
    visit.app.queue.wake()
    return saved("Saved. The file is being read again, and every decision is kept.")


def _read_changes(visit: Visit, speakers: list[Speaker], naming: Naming) -> tuple[Naming, list[str]]:
    """Apply the form, which holds one page of the speakers. Also returns each change in words."""
    aliases, answerers, changes, is_set = dict(naming.aliases), [], [], bool(naming.answerers)
    for number, speaker in enumerate(speakers):
        name, answers = speaker.name, speaker.answers
        if f"name-{number}" in visit.form:
            name, answers = (
                clean_name(visit.text(f"name-{number}")) or name,
                f"answers-{number}" in visit.form,
            )
        if name != speaker.name:
            aliases |= dict.fromkeys(speaker.labels or [speaker.name], name)
            changes.append(f"{speaker.name} is {name}")
        if answers != speaker.answers:
            is_set = True
            changes.append(f"{name} {'answers' if answers else 'does not answer'}")
        if answers:
            answerers.append(name)
    if is_set and not answerers:
        raise NonanswerError("Tick at least one speaker who answers.")
    # Until a person says who answers, the reader goes on working it out.
    return Naming(aliases, list(dict.fromkeys(answerers)) if is_set else []), changes


def show_paragraphs(visit: Visit) -> Response:
    db, source = visit.db, sources.load_source(visit.db, visit.number("source"))
    paragraphs = sources.load_paragraphs(db, source.id)
    if not paragraphs:
        raise NonanswerError(f"{source.name} marks its own speakers.")
    first_open = next((number for number, each in enumerate(paragraphs) if not each.speaker), 0)
    place = min(visit.number("at", first_open), len(paragraphs) - 1)
    start, current = max(place - _PARAGRAPHS_BEFORE, 0), paragraphs[place]
    made = find_decisions(db, source_id=source.id, kind="paragraph")
    items = {each.item for each in paragraphs}
    return visit.show(
        "paragraphs.html",
        source=source,
        place=place,
        current=current,
        can_split="." not in current.item and len(sentences(current.text)) > 1,
        seen=next((each.id for each in reversed(made) if each.item == current.item), 0),
        window=list(enumerate(paragraphs[start : place + _PARAGRAPHS_AFTER], start)),
        total=len(paragraphs),
        done=sum(bool(each.speaker) for each in paragraphs),
        names=list(dict.fromkeys(each.value for each in made if each.value != sources.NOT_SPEECH)),
        lost=list({each.item: each for each in made if each.item not in items}.values()),
        is_unread=any(
            each.at > source.read_at
            for each in find_decisions(db, standing=False, source_id=source.id, kind="paragraph")
        ),
        NOT_SPEECH=sources.NOT_SPEECH,
    )


def mark_paragraph(visit: Visit) -> Response:
    db, person, source_id = visit.db, visit.require_person(), visit.number("source")
    with transaction(db):
        place, paragraph, total = _find_paragraph(visit, source_id)
        subject: dict[str, int | str] = {"source_id": source_id, "item": paragraph.item}
        words = {"location": paragraph.location, "text": paragraph.text}
        if visit.text("split"):
            decision = record_decision(db, person, "split", "", words, **subject)
            message, following = "Split into sentences.", place
        else:
            if not (speaker := clean_name(visit.text("speaker"))):
                raise NonanswerError("Type the speaker's name first.")
            require_unchanged(find_latest(db, kind="paragraph", **subject), visit.number("seen"))
            decision = record_decision(db, person, "paragraph", speaker, words, **subject)
            message, following = f"Saved: paragraph {place + 1} is {speaker}.", min(place + 1, total - 1)
    page = f"/files/{source_id}/paragraphs"
    visit.remember(page, decision, visit.url(page, at=place))
    return saved(message, visit.url(page, at=following))


def _find_paragraph(visit: Visit, source_id: int) -> tuple[int, Paragraph, int]:
    """Return the place of the paragraph that the form names, the paragraph, and how many there are."""
    paragraphs, item = sources.load_paragraphs(visit.db, source_id), visit.text("item")
    for place, paragraph in enumerate(paragraphs):
        if paragraph.item == item:
            return place, paragraph, len(paragraphs)
    raise ConflictError("This paragraph has been split or changed meanwhile. The page is now up to date.")


ROUTES = [
    route("/files/{source:int}/speakers", save_speakers, "POST"),
    route("/files/{source:int}/paragraphs", show_paragraphs, named=True),
    route("/files/{source:int}/paragraphs", mark_paragraph, "POST"),
]

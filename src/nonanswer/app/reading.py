"""Reading a project's files with `nonanswer.analyze`, and giving their rows threads and topics."""

import hashlib
import json
import os
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from sqlite3 import Connection

from nonanswer import api
from nonanswer.app.rereading import Reading, replace_rows
from nonanswer.app.store import rows, sources
from nonanswer.app.store.decisions import find_latest
from nonanswer.app.store.project import Project, now, transaction
from nonanswer.app.store.sources import Source
from nonanswer.classifiers.base import Classifier
from nonanswer.errors import NonanswerError, NoSpeakersError
from nonanswer.findings.threads import add_threads
from nonanswer.findings.topic_files import parse_topics
from nonanswer.findings.topics import add_topics
from nonanswer.matching import Catalog, RowKey
from nonanswer.pipeline.analysis import describe_omissions
from nonanswer.reading.transcripts.formats import read_paragraphs
from nonanswer.reading.transcripts.records import UNKNOWN
from nonanswer.records import Exchange, Verdict
from nonanswer.results import Results


class _Reusing(Classifier):
    """A model that is not asked again about the words that it has already labelled."""

    def __init__(self, model: Classifier, known: Iterable[Verdict]) -> None:
        self.name, self.fingerprint = model.name, model.fingerprint
        self.measurements = model.measurements
        self.rows_at_once = 4 * (os.cpu_count() or 1)  # Few, so that the progress bar moves often.
        self._model = model
        # A verdict that came with a review, from a table of results, is not the model's alone.
        self._known = {
            _texts(each.exchange): each
            for each in known
            if each.status == "classified" and not (each.review_status or each.review_note)
        }

    def judge(self, exchanges: Sequence[Exchange]) -> list[Verdict]:
        fresh = iter(self._model.judge([each for each in exchanges if _texts(each) not in self._known]))
        found = (self._known.get(_texts(each)) or next(fresh) for each in exchanges)
        return [replace(verdict, exchange=each) for verdict, each in zip(found, exchanges, strict=True)]


def read_source(
    project: Project, db: Connection, source: Source, model: Classifier, progress: api.Progress
) -> None:
    """Read and label a source, and put the result in place of its last reading in one step."""
    path = project.resolve(source.path)
    if not (stamp := sources.stamp_file(path)):
        raise NonanswerError(
            f"{source.path} is no longer in the project folder. Put it back, or add it again."
        )
    with path.open("rb") as file:
        file_hash = hashlib.file_digest(file, "sha256").hexdigest()
    old = rows.load_rows(db, "source_id = ?", source.id)
    is_same_model = source.fingerprint == model.fingerprint
    model = _Reusing(model, (row.original for row in old if row.current and is_same_model))
    results = _analyze(project, db, source, model, progress)
    if results is None:
        with transaction(db):
            finish_reading(db, source, state="unmarked", file_stamp=stamp)
        return
    transcript = next(iter(results.transcripts.values()), None)
    turns = transcript.turns if transcript else ()
    people = dict(transcript.people) if transcript else _name_answerers(db, source, results)
    reading = Reading(results, turns, people, json.loads(source.people), source.file_hash == file_hash)
    with transaction(db):
        if sources.load_source(db, source.id).state != "waiting":  # It was removed meanwhile.
            return
        copy_of = None if source.included or source.copy_of else _find_original(db, results)
        replace_rows(db, source.id, reading, model)
        sources.save_turns(db, source.id, turns)
        sources.save_omissions(db, source.id, results)
        sources.update_source(
            db,
            source.id,
            included=copy_of is None,
            copy_of=copy_of or source.copy_of,
            read_at=now(),
            file_hash=file_hash,
            file_stamp=stamp,
            fingerprint=model.fingerprint,
            measurements=sources.MEASUREMENTS.dump_json(list(results.measurements)).decode(),
            warnings=json.dumps(results.failures + results.warnings),
            people=json.dumps(people),
        )
        finish_reading(db, source, state="copy" if copy_of else "read")


def finish_reading(db: Connection, source: Source, message: str = "", **cells: object) -> None:
    """Take a source off the queue, unless it was removed, or asked for again, during this reading."""
    latest = sources.load_source(db, source.id)
    if (latest.state, latest.requests) == ("waiting", source.requests):
        sources.update_source(db, source.id, message=message, **cells)


def _analyze(
    project: Project, db: Connection, source: Source, model: Classifier, progress: api.Progress
) -> Results | None:
    """Return the results under the source's own name, or None if a person must first say who speaks."""
    path = project.resolve(source.path)
    # A table of pairs has no turns, and `analyze` takes no names for one.
    aliases, answerers = (
        sources.load_naming(db, source.id) if sources.count_turns(db, source.id) else ({}, [])
    )
    try:
        results = api.analyze(path, model, aliases=aliases, answerers=answerers, progress=progress)
    except NonanswerError:
        if not _lacks_speakers(path):
            raise
        paragraphs = read_paragraphs(path.read_bytes(), source.name)
        with transaction(db):
            sources.save_paragraphs(db, source.id, paragraphs)
        marked = sources.load_paragraphs(db, source.id)
        turns = [
            {"speaker": each.speaker or UNKNOWN, "text": each.text, "location": each.location}
            for each in marked
            if each.speaker != sources.NOT_SPEECH
        ]
        if all(turn["speaker"] == UNKNOWN for turn in turns):
            return None
        results = api.analyze(turns, model, aliases=aliases, answerers=answerers, progress=progress)
        return _rename_source(results, next(iter(results.transcripts)), source.name)
    with transaction(db):
        sources.save_paragraphs(db, source.id, [])
    return _rename_source(results, str(path), source.name)


def _name_answerers(db: Connection, source: Source, results: Results) -> dict[str, str]:
    """Put the names that a person gave into the rows of a table of pairs. Returns each label's name."""
    aliases, people = sources.load_naming(db, source.id).aliases, {}
    for index, verdict in enumerate(results):
        if label := verdict.exchange.speaker:
            people[label] = aliases.get(label, label)
            results[index] = replace(verdict, exchange=replace(verdict.exchange, speaker=people[label]))
    return people


def _lacks_speakers(path: Path) -> bool:
    try:
        api.parse(path)
    except NonanswerError as error:
        return isinstance(error, NoSpeakersError)
    return False


def _rename_source(results: Results, old: str, new: str) -> Results:
    def rename(exchange: Exchange) -> Exchange:
        return replace(exchange, source=new) if exchange.source == old else exchange

    def reword(messages: list[str]) -> list[str]:
        shown_apart = describe_omissions(results.missed, results.unread)
        return [
            each.replace(f"{old}:", f"{new}:").replace(f"{old},", f"{new},")
            for each in messages
            if each not in shown_apart
        ]

    return Results(
        (replace(verdict, exchange=rename(verdict.exchange)) for verdict in results),
        measurements=results.measurements,
        warnings=reword(results.warnings),
        failures=reword(results.failures),
        missed=(each._replace(exchange=rename(each.exchange)) for each in results.missed),
        unread=results.unread,
        transcripts=results.transcripts,
    )


def _find_original(db: Connection, results: Results) -> int | None:
    """Return the id of the source that these results may be a copy or another version of."""
    keys = [RowKey.of(verdict.exchange) for verdict in results]
    query = """SELECT source_id FROM included_rows WHERE digest IN (SELECT value FROM json_each(?))
               GROUP BY source_id ORDER BY count(*) DESC LIMIT 3"""
    for [source_id] in db.execute(query, [json.dumps([key.digest for key in keys])]).fetchall():
        catalog = Catalog()
        catalog.add(
            [RowKey.of(row.exchange) for row in rows.load_rows(db, "source_id = ? AND current", source_id)]
        )
        if any(overlap.is_same_source or overlap.is_most for overlap in catalog.find(keys)):
            return int(source_id)
    return None


def link_added_rows(db: Connection) -> None:
    """Work out the threads again in each transcript to which a person has added a question."""
    query = """SELECT DISTINCT source_id FROM rows JOIN verdicts ON row_id = id
               WHERE added AND current AND json_extract(verdict, '$.exchange.thread') IS NULL"""
    for [source_id] in db.execute(query).fetchall():
        found = rows.load_rows(db, "source_id = ? AND current", source_id)
        linked = list(add_threads(replace(row.exchange, thread="") for row in found))
        with transaction(db):
            for row, exchange in zip(found, linked, strict=True):
                if exchange.thread != row.exchange.thread:
                    rows.save_verdict(db, row.id, replace(row.original, exchange=exchange))


def assign_topics(db: Connection) -> None:
    """Give every row one of the topics that a person last asked for, unless all have one."""
    decision = find_latest(db, kind="topics")
    behind = "SELECT 1 FROM included_rows WHERE topics_id != ? LIMIT 1"
    if decision is None or not db.execute(behind, [decision.id]).fetchall():
        return
    found = rows.load_included_rows(db)
    topics = parse_topics(decision.value) if decision.value else "auto"
    assigned = add_topics([row.exchange for row in found], topics, offline=True)
    cells = [(each.topic, decision.id, row.id) for row, each in zip(found, assigned, strict=True)]
    with transaction(db):
        db.executemany("UPDATE rows SET topic = ?, topics_id = ? WHERE id = ?", cells)


def _texts(exchange: Exchange) -> tuple[str, str, str]:
    return exchange.question, exchange.answer, exchange.context

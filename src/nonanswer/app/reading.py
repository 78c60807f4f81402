"""Reading a project's files with `nonanswer.analyze`, and keeping every decision with its row meanwhile."""

import hashlib
import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from sqlite3 import Connection

from nonanswer import api
from nonanswer._util.text import squeeze
from nonanswer.app.store import rows, sources
from nonanswer.app.store.decisions import find_latest
from nonanswer.app.store.project import Project, now, transaction
from nonanswer.app.store.rows import StoredRow
from nonanswer.app.store.sources import Source
from nonanswer.classifiers.base import Classifier
from nonanswer.errors import NonanswerError
from nonanswer.findings.threads import add_threads
from nonanswer.findings.topic_files import parse_topics
from nonanswer.findings.topics import add_topics
from nonanswer.matching import Catalog, RowKey
from nonanswer.pipeline.analysis import describe_omissions
from nonanswer.reading.transcripts.formats import read_paragraphs
from nonanswer.reading.transcripts.records import UNKNOWN, NoSpeakersError
from nonanswer.records import Exchange, Turn, Verdict
from nonanswer.results import Results


class _Reusing(Classifier):
    """A model that is not asked again about the words that it has already labelled."""

    def __init__(self, model: Classifier, known: Iterable[Verdict]) -> None:
        self.name, self.fingerprint = model.name, model.fingerprint
        self.measurements, self.rows_at_once = model.measurements, model.rows_at_once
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
    turns, people = (transcript.turns, dict(transcript.people)) if transcript else ((), {})
    renamed = {name: people[label] for label, name in json.loads(source.people).items() if label in people}
    with transaction(db):
        if sources.load_source(db, source.id).state != "waiting":  # It was removed meanwhile.
            return
        copy_of = None if source.included or source.copy_of else _find_original(db, results)
        _replace_rows(db, source, results, turns, file_hash, renamed, model)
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
    aliases, answerers = sources.load_naming(db, source.id)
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
    """Return the id of the source that these results are a copy or another version of."""
    keys = [RowKey.of(verdict.exchange) for verdict in results]
    query = """SELECT source_id FROM included_rows WHERE digest IN (SELECT value FROM json_each(?))
               GROUP BY source_id ORDER BY count(*) DESC LIMIT 3"""
    for [source_id] in db.execute(query, [json.dumps([key.digest for key in keys])]).fetchall():
        catalog = Catalog()
        catalog.add(
            [RowKey.of(row.exchange) for row in rows.load_rows(db, "source_id = ? AND current", source_id)]
        )
        if any(overlap.is_same_source for overlap in catalog.find(keys)):
            return int(source_id)
    return None


def _replace_rows(
    db: Connection,
    source: Source,
    verdicts: Sequence[Verdict],
    turns: Sequence[Turn],
    file_hash: str,
    renamed: Mapping[str, str],
    model: Classifier,
) -> None:
    old = rows.load_rows(db, "source_id = ?", source.id)  # With what was decided during the reading.
    matches = rows.match_stored_rows(old, [verdict.exchange for verdict in verdicts], file_hash, renamed)
    db.execute("UPDATE rows SET current = 0 WHERE source_id = ?", [source.id])
    for position, verdict in enumerate(verdicts):
        row_id = matches[position].id if position in matches else None
        rows.save_row(db, row_id, source.id, verdict, position=position, file_hash=file_hash)
    matched = {row.id for row in matches.values()}
    added = [row for row in old if row.id not in matched and row.find_latest("add")]
    for row in added:
        if exchange := _find_again(row, turns, file_hash, renamed):
            [verdict] = model.classify([exchange])
            rows.save_row(
                db, row.id, source.id, verdict, position=len(verdicts), file_hash=file_hash, added=True
            )
    decided = "source_id = ? AND id IN (SELECT row_id FROM decisions)"
    rows.refresh_rows(db, rows.load_rows(db, decided, source.id))
    if added:
        link_rows(db, source.id)


def _find_again(
    row: StoredRow, turns: Sequence[Turn], file_hash: str, renamed: Mapping[str, str]
) -> Exchange | None:
    """Find a question that a person added in a new reading: the same people, with the same words."""
    exchange = row.exchange
    first, *replies = exchange.turns
    parts = [squeeze(part) for part in exchange.answer.split("\n\n")]
    found = []
    for start, turn in enumerate(turns):
        if squeeze(exchange.question) not in turn.text:
            continue
        numbers = [number - first + start for number in replies]
        replied = [turns[number] for number in numbers if 0 <= number < len(turns)]
        if len(replied) < len(numbers) or not all(
            part in " ".join(t.text for t in replied) for part in parts
        ):
            continue
        speaker = replied[0].speaker if replied else exchange.speaker
        if row.file_hash == file_hash or speaker == renamed.get(exchange.speaker, exchange.speaker):
            places = (
                exchange.answer_places
                if row.file_hash == file_hash
                else tuple((0, t.location) for t in replied[:1])
            )
            location = exchange.location if row.file_hash == file_hash else turn.location
            found.append(
                replace(
                    exchange,
                    asker=turn.speaker,
                    speaker=speaker,
                    location=location,
                    turns=(start, *numbers),
                    answer_places=places,
                )
            )
    if len(found) > 1:  # Only an unchanged file says which of them was meant.
        found = [each for each in found if row.file_hash == file_hash and each.turns == exchange.turns]
    return found[0] if found else None


def link_rows(db: Connection, source_id: int) -> None:
    """Work out the threads and ids of a transcript's rows again, now that a person has added one."""
    found = rows.load_rows(db, "source_id = ? AND current", source_id)
    source_hash = next((row.exchange.source_hash for row in found if not row.added), "")
    taken = {row.exchange.id for row in found if not row.added}
    linked = add_threads(replace(row.exchange, thread="", source_hash=source_hash) for row in found)
    for row, exchange in zip(found, linked, strict=True):
        while row.added and exchange.id in taken:
            exchange = replace(exchange, occurrence=exchange.occurrence + 1)
        taken.add(exchange.id)
        rows.save_verdict(db, row.id, replace(row.original, exchange=exchange))


def assign_topics(db: Connection) -> None:
    """Give every row one of the topics that a person last asked for."""
    decision = find_latest(db, kind="topics")
    if (
        decision is None
        or not db.execute("SELECT 1 FROM included_rows WHERE topics_id != ?", [decision.id]).fetchone()
    ):
        return
    found = rows.load_included_rows(db)
    topics = parse_topics(decision.value) if decision.value else "auto"
    assigned = list(add_topics([row.exchange for row in found], topics, offline=True))
    with transaction(db):
        query = "UPDATE rows SET topic = ?, topics_id = ? WHERE id = ?"
        db.executemany(
            query, [(e.topic, decision.id, row.id) for row, e in zip(found, assigned, strict=True)]
        )


def _texts(exchange: Exchange) -> tuple[str, str, str]:
    return exchange.question, exchange.answer, exchange.context

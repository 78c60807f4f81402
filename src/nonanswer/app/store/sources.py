"""The files of a project, and what the last reading of each found besides its rows."""

import hashlib
import itertools
import json
import re
import shutil
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path, PurePosixPath, PureWindowsPath
from sqlite3 import Connection
from typing import IO, Literal, NamedTuple

from pydantic import TypeAdapter

from nonanswer._util.text import printable
from nonanswer.app.store.decisions import find_decisions, find_latest
from nonanswer.app.store.project import FILE_NAME, Project
from nonanswer.classifiers.encoder.sentences import sentences
from nonanswer.errors import NonanswerError
from nonanswer.pipeline.analysis import describe_omissions
from nonanswer.records import Exchange, Measurement, Missed, Omitted, Turn, Verdict
from nonanswer.results import Results

UPLOADS = "transcripts"
NOT_SPEECH = "(not speech)"
"""In place of a paragraph's speaker."""
EXCHANGE = TypeAdapter(Exchange)
MEASUREMENTS = TypeAdapter(list[Measurement])


@dataclass(frozen=True, slots=True)
class Source:
    """A line of the `sources` table."""

    id: int
    name: str
    path: str
    state: Literal["waiting", "read", "failed", "unmarked", "copy", "removed", "replaced"]
    requests: int
    included: int
    message: str
    copy_of: int | None
    read_at: str
    file_hash: str
    file_stamp: str
    fingerprint: str
    measurements: str
    warnings: str
    people: str


class Naming(NamedTuple):
    """What people have said about the speakers of one source."""

    aliases: dict[str, str]
    answerers: list[str]


class Paragraph(NamedTuple):
    item: str
    location: str
    text: str
    speaker: str


def list_sources(db: Connection) -> list[Source]:
    return [
        Source(*each) for each in db.execute("SELECT * FROM sources WHERE state != 'replaced' ORDER BY id")
    ]


def load_source(db: Connection, source_id: int) -> Source:
    if found := db.execute("SELECT * FROM sources WHERE id = ?", [source_id]).fetchone():
        return Source(*found)
    raise NonanswerError("This project has no such file.")


def update_source(db: Connection, source_id: int, **cells: object) -> None:
    columns = ", ".join(f"{name} = ?" for name in cells)
    db.execute(f"UPDATE sources SET {columns} WHERE id = ?", [*cells.values(), source_id])


def request_reading(db: Connection, source_id: int) -> None:
    db.execute("UPDATE sources SET state = 'waiting', requests = requests + 1 WHERE id = ?", [source_id])


def add_source(db: Connection, path: str) -> int:
    """Queue a file of the project folder to be read, under a name that no other source has."""
    taken = {name.casefold() for [name] in db.execute("SELECT name FROM sources")}
    name = next(name for name in _suggest_names(PurePosixPath(path).name) if name.casefold() not in taken)
    return db.execute("INSERT INTO sources (name, path) VALUES (?, ?)", (name, path)).lastrowid or 0


def store_upload(project: Project, name: str, content: IO[bytes]) -> str:
    """Keep a file in the project folder, never over another. Returns its path from there."""
    name = re.sub(r'[<>:"|?*\s\ufffd]', " ", printable(PureWindowsPath(name).name)).strip(" .")
    stem, suffix = PurePosixPath(name).stem, PurePosixPath(name).suffix[:12]
    name = (stem.encode()[:180].decode(errors="ignore") or "Transcript") + suffix
    path = find_free_path(project.make_folder(UPLOADS), name)
    with path.open("xb") as file:
        shutil.copyfileobj(content, file)
    return f"{UPLOADS}/{path.name}"


def find_free_path(folder: Path, name: str) -> Path:
    taken = {path.name.casefold() for path in folder.iterdir()}
    return folder / next(name for name in _suggest_names(name) if name.casefold() not in taken)


def _suggest_names(name: str) -> Iterator[str]:
    """Yield `a.txt`, then `a (2).txt`, and so on."""
    yield name
    path = PurePosixPath(name)
    yield from (f"{path.stem} ({number}){path.suffix}" for number in itertools.count(2))


def find_loose_files(project: Project, db: Connection) -> list[str]:
    """Return the paths of the files that lie in the project folder, but have not been added."""
    known = {path for [path] in db.execute("SELECT path FROM sources")}
    paths = [*project.folder.iterdir(), *project.resolve(UPLOADS).glob("*")]
    relative = {path.relative_to(project.folder).as_posix(): path for path in sorted(paths)}
    return [
        name
        for name, path in relative.items()
        if name not in known
        and name == printable(name)
        and not path.name.startswith((".", "~$", FILE_NAME))
        and path.is_file()
        and not path.is_symlink()
    ]


def stamp_file(path: Path) -> str:
    """Return what changes when a file is edited, or "" if it is gone."""
    return f"{path.stat().st_size}:{path.stat().st_mtime_ns}" if path.is_file() else ""


def load_naming(db: Connection, source_id: int) -> Naming:
    decision = find_latest(db, source_id=source_id, kind="speakers")
    return Naming(**json.loads(decision.value)) if decision else Naming({}, [])


def count_turns(db: Connection, source_id: int) -> int:
    return int(db.execute("SELECT count(*) FROM turns WHERE source_id = ?", [source_id]).fetchone()[0])


def load_turns(db: Connection, source_id: int, start: int = 0, stop: int = 2**62) -> dict[int, Turn]:
    """Return the turns from `start` up to `stop`, by their numbers."""
    query = """SELECT number, speaker, text, location, role FROM turns
               WHERE source_id = ? AND number >= ? AND number < ? ORDER BY number"""
    return {number: Turn(*cells) for number, *cells in db.execute(query, (source_id, start, stop))}


def save_turns(db: Connection, source_id: int, turns: Iterable[Turn]) -> None:
    db.execute("DELETE FROM turns WHERE source_id = ?", [source_id])
    cells = (
        (source_id, n, turn.speaker, turn.role, turn.location, turn.text) for n, turn in enumerate(turns)
    )
    db.executemany("INSERT INTO turns VALUES (?, ?, ?, ?, ?, ?)", cells)


def save_omissions(db: Connection, source_id: int, results: Results) -> None:
    db.execute("DELETE FROM omissions WHERE source_id = ?", [source_id])
    query = "INSERT INTO omissions VALUES (NULL, ?, ?, ?, ?, ?, ?)"
    for exchange, why in results.missed:
        text = EXCHANGE.dump_json(exchange, exclude_defaults=True).decode()
        db.execute(query, (source_id, "missed", exchange.location, exchange.question, why, text))
    for kind, parts in (("unread", results.unread), ("skipped", results.skipped)):
        db.executemany(query, ((source_id, kind, part.location, part.text, part.why, None) for part in parts))


STILL_MISSED = """NOT (kind = 'missed' AND EXISTS (
    SELECT 1 FROM rows JOIN verdicts ON row_id = rows.id
    WHERE rows.source_id = omissions.source_id AND current AND turn = json_extract(exchange, '$.turns[0]')
    AND added AND json_extract(verdict, '$.exchange.question') = omissions.text))"""
"""Picks the omissions but for the missed questions that a person has since added."""


def collect_results(db: Connection, verdicts: Iterable[Verdict], source_id: int = 0) -> Results:
    """Put verdicts together with all else that is known of one source, or of all of them."""
    listed = [each for each in list_sources(db) if source_id in (0, each.id) and each.state != "removed"]
    included = {each.id: each for each in listed if each.included}
    missed, unread = [], []
    for each in db.execute(f"SELECT * FROM omissions WHERE kind != 'skipped' AND {STILL_MISSED}").fetchall():
        if source := included.get(each["source_id"]):
            if each["exchange"]:
                missed.append(Missed(EXCHANGE.validate_json(each["exchange"]), each["why"]))
            else:
                unread.append(Omitted(source.name, each["location"], each["text"], each["why"]))
    measured = (m for each in included.values() for m in MEASUREMENTS.validate_json(each.measurements))
    warnings = [warning for each in included.values() for warning in json.loads(each.warnings)]
    absent = [each for each in listed if not each.included and each.state != "copy"]
    return Results(
        verdicts,
        measurements=list(dict.fromkeys(measured)),
        warnings=warnings + describe_omissions(missed, unread),
        failures=[f"{each.name}: has not been read, so none of its questions are here." for each in absent],
        missed=missed,
        unread=unread,
    )


def save_paragraphs(db: Connection, source_id: int, paragraphs: Iterable[tuple[str, str]]) -> None:
    """Keep the (location, text) pairs of a source that marks no speakers.

    A paragraph is known by its words. Where those recur, as "Yes." does, it is known by the words before it
    too, so that an edit elsewhere cannot hand its speaker to its twin.
    """
    paragraphs = list(paragraphs)
    texts = Counter(text for _, text in paragraphs)
    seen: Counter[str] = Counter()
    before = ""
    db.execute("DELETE FROM paragraphs WHERE source_id = ?", [source_id])
    for number, (location, text) in enumerate(paragraphs):
        digest = hashlib.sha256((f"{before}\n{text}" if texts[text] > 1 else text).encode()).hexdigest()[:12]
        seen[digest] += 1
        cells = (source_id, number, f"{digest}-{seen[digest]}", location, text)
        db.execute("INSERT INTO paragraphs VALUES (?, ?, ?, ?, ?)", cells)
        before = text


def load_paragraphs(db: Connection, source_id: int) -> list[Paragraph]:
    """Return the paragraphs, split where a person asked for that, each with its speaker or ""."""
    split = {decision.item for decision in find_decisions(db, source_id=source_id, kind="split")}
    speakers = {each.item: each.value for each in find_decisions(db, source_id=source_id, kind="paragraph")}
    paragraphs = []
    query = "SELECT item, location, text FROM paragraphs WHERE source_id = ? ORDER BY number"
    for item, location, text in db.execute(query, [source_id]).fetchall():
        parts = (
            {f"{item}.{n}": part for n, part in enumerate(sentences(text))} if item in split else {item: text}
        )
        paragraphs += [Paragraph(key, location, part, speakers.get(key, "")) for key, part in parts.items()]
    return paragraphs

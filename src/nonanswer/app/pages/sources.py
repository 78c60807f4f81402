"""The list of files, and the page that shows how one was read."""

import filecmp
import io
import json
from pathlib import Path
from typing import IO, NamedTuple

from starlette.datastructures import UploadFile
from starlette.responses import Response

from nonanswer._util.text import count
from nonanswer.app.pages.speakers import list_speakers
from nonanswer.app.store import rows, sources
from nonanswer.app.store.decisions import find_decisions
from nonanswer.app.store.project import ConflictError, transaction
from nonanswer.app.store.sources import Source
from nonanswer.app.web import Pager, Visit, choose, clean_name, list_people, route, saved
from nonanswer.errors import NonanswerError

_TABS = ("speakers", "turns", "missed", "unread", "skipped", "unmatched")


class Counts(NamedTuple):
    rows: int = 0
    checked: int = 0
    missed: int = 0
    unread: int = 0
    skipped: int = 0
    unmatched: int = 0


def show_sources(visit: Visit) -> Response:
    listed = sources.list_sources(visit.db)
    pager = Pager.of(visit, len(listed))
    counts = _count(visit)
    return visit.show(
        "sources.html",
        sources=[
            (each, counts.get(each.id, Counts()), _find_change(visit, each)) for each in listed[pager.part]
        ],
        names={each.id: each.name for each in listed},
        total=Counts(
            *map(sum, zip(*(counts.get(each.id, Counts()) for each in listed if each.included), strict=True))
        ),
        outdated=sum(_has_other_model(visit, each) for each in listed),
        loose=sources.find_loose_files(visit.app.project, visit.db),
        is_busy=any(each.state == "waiting" for each in listed),
        people=[] if visit.person else list_people(visit.db),
        pager=pager,
    )


def show_source(visit: Visit) -> Response:
    db, source = visit.db, sources.load_source(visit.db, visit.number("source"))
    counts = _count(visit).get(source.id, Counts())
    turns = sources.count_turns(db, source.id)
    speakers = list_speakers(db, source)
    sizes = counts._asdict() | {"speakers": len(speakers), "turns": turns}
    tab = choose(visit.text("tab") or "speakers", _TABS)
    pager = Pager.of(visit, sizes[tab])
    window = (source.id, pager.size, pager.start)
    items: object
    if tab == "speakers":
        items = speakers[pager.part]
    elif tab == "turns":
        items = sources.load_turns(db, source.id, pager.start, pager.start + pager.size)
    elif tab == "unmatched":
        query = f"SELECT id FROM rows WHERE source_id = ? AND {rows.UNMATCHED} ORDER BY id LIMIT ? OFFSET ?"
        items = rows.load_rows_by_id(db, [row_id for [row_id] in db.execute(query, window)])
    else:
        query = f"""SELECT * FROM omissions WHERE kind = ? AND source_id = ? AND {sources.STILL_MISSED}
                    ORDER BY id LIMIT ? OFFSET ?"""
        found = db.execute(query, (tab, *window)).fetchall()
        items = [
            (each, each["exchange"] and sources.EXCHANGE.validate_json(each["exchange"])) for each in found
        ]
    on_page = "source_id = ? AND current AND turn >= ? AND turn < ?"
    return visit.show(
        "source.html",
        source=source,
        counts=counts,
        sizes=sizes,
        tab=tab,
        items=items,
        pager=pager,
        change=_find_change(visit, source),
        names={each.id: each.name for each in sources.list_sources(db)},
        warnings=json.loads(source.warnings),
        asked=rows.load_rows(db, on_page, source.id, pager.start, pager.start + pager.size)
        if tab == "turns"
        else [],
        namings=find_decisions(db, source_id=source.id, kind="speakers"),
        has_paragraphs=db.execute("SELECT 1 FROM paragraphs WHERE source_id = ?", [source.id]).fetchone(),
    )


def upload_file(visit: Visit) -> Response:
    upload = visit.form.get("file")
    if not isinstance(upload, UploadFile) or not upload.filename:
        raise NonanswerError("Choose a file.")
    return _add(visit, upload.filename, upload.file)


def paste_text(visit: Visit) -> Response:
    if not (text := visit.text("text")).strip():
        raise NonanswerError("Paste the transcript's text first.")
    title = clean_name(visit.text("title")).replace("/", "-").replace("\\", "-") or "Pasted transcript"
    return _add(visit, f"{title.removesuffix('.txt')}.txt", io.BytesIO(text.encode(errors="replace")))


def add_loose_files(visit: Visit) -> Response:
    chosen = visit.form.getlist("path")
    with transaction(visit.db):
        paths = [path for path in sources.find_loose_files(visit.app.project, visit.db) if path in chosen]
        for path in paths:
            sources.add_source(visit.db, path)
    visit.app.queue.wake()
    return saved(f"Added {count(len(paths), 'file')}.")


def relabel_sources(visit: Visit) -> Response:
    with transaction(visit.db):
        for source in sources.list_sources(visit.db):
            if _has_other_model(visit, source):
                sources.request_reading(visit.db, source.id)
    visit.app.queue.wake()
    return saved("Labelling again. Every decision is kept.")


def change_source(visit: Visit) -> Response:
    db, action = visit.db, choose(visit.text("action"), ("read", "remove", "replace", "keep"))
    with transaction(db):
        source = sources.load_source(db, visit.number("source"))
        if source.state == "replaced" or (action in ("replace", "keep") and source.state != "copy"):
            raise ConflictError("This was settled in another tab or window.")
        if action == "remove":
            sources.update_source(db, source.id, state="removed", included=False, copy_of=None)
            message = f"Removed {source.name}. Its file and its decisions are kept, so it can be put back."
        elif action == "keep":
            sources.update_source(db, source.id, state="read", included=True)
            message = "Both files count."
        elif action == "replace":
            if find_decisions(db, source_id=source.id):
                raise NonanswerError("This file has decisions of its own. Keep both, and then remove one.")
            original = sources.load_source(db, source.copy_of or 0)
            sources.update_source(db, original.id, path=source.path)
            sources.update_source(db, source.id, path=original.path, state="replaced")
            sources.request_reading(db, original.id)
            message = f"Reading the new version of {original.name}. Every decision is kept."
        else:
            sources.request_reading(db, source.id)
            message = f"Reading {source.name} again. Every decision is kept."
    visit.app.queue.wake()
    return saved(
        message,
        visit.url("/")
        if action == "replace"
        else visit.url(f"/files/{source.id}") * bool(visit.text("show")),
    )


def _add(visit: Visit, name: str, content: IO[bytes]) -> Response:
    db, project = visit.db, visit.app.project
    path = sources.store_upload(project, name, content)
    file, listed = project.resolve(path), sources.list_sources(db)
    twin = next((each for each in listed if _is_same_file(file, project.folder / each.path)), None)
    with transaction(db):
        if twin is None:
            message = f"Added {sources.load_source(db, sources.add_source(db, path)).name}."
        elif twin.state == "removed":
            sources.request_reading(db, twin.id)
            message = f"Put back {twin.name}, with its decisions."
        else:
            message = f"That file is already in the project, as {twin.name}."
    if twin:
        file.unlink()
    visit.app.queue.wake()
    return saved(message)


def _is_same_file(new: Path, old: Path) -> bool:
    return old != new and old.is_file() and not old.is_symlink() and filecmp.cmp(new, old, shallow=False)


def _count(visit: Visit) -> dict[int, Counts]:
    """Count what each source has, by its id."""
    query = f"""
        SELECT source_id, 'rows', count(*) FROM rows WHERE current GROUP BY 1
        UNION ALL SELECT source_id, 'checked', sum(checked) FROM rows WHERE current GROUP BY 1
        UNION ALL SELECT source_id, kind, count(*) FROM omissions WHERE {sources.STILL_MISSED} GROUP BY 1, 2
        UNION ALL SELECT source_id, 'unmatched', count(*) FROM rows WHERE {rows.UNMATCHED} GROUP BY 1"""
    counts: dict[int, Counts] = {}
    for source_id, name, number in visit.db.execute(query):
        counts[source_id] = counts.get(source_id, Counts())._replace(**{name: number})
    return counts


def _find_change(visit: Visit, source: Source) -> str:
    """Say what has happened to a source's file since it was read."""
    if source.state not in ("read", "unmarked"):
        return ""
    stamp = sources.stamp_file(visit.app.project.folder / source.path)
    if not stamp:
        return "Its file is no longer in the project folder. Its questions and decisions are kept."
    return "The file has changed since it was read." if stamp != source.file_stamp else ""


def _has_other_model(visit: Visit, source: Source) -> bool:
    return source.state == "read" and source.fingerprint != visit.app.model.fingerprint


ROUTES = [
    route("/", show_sources),
    route("/files/upload", upload_file, "POST"),
    route("/files/paste", paste_text, "POST"),
    route("/files/add", add_loose_files, "POST"),
    route("/files/relabel", relabel_sources, "POST"),
    route("/files/{source:int}", show_source, named=True),
    route("/files/{source:int}", change_source, "POST"),
]

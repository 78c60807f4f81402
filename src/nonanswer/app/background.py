"""What is too slow to keep a page waiting: reading files, and working out rates."""

import logging
from collections import OrderedDict
from collections.abc import Callable, Hashable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from dataclasses import dataclass
from sqlite3 import Connection
from threading import Event, Lock, Thread
from typing import NamedTuple

from nonanswer.app.reading import assign_topics, finish_reading, link_added_rows, read_source
from nonanswer.app.store import sources
from nonanswer.app.store.project import Project, transaction
from nonanswer.classifiers.base import Classifier
from nonanswer.errors import NonanswerError

_PATIENCE = 0.08
"""How many seconds a page waits for its figures before it goes out without them."""
_KEPT_RESULTS = 8


class Progress(NamedTuple):
    source_id: int | None
    stage: str
    done: int = 0
    total: int = 0


class _StoppedError(Exception):
    pass


class ReadingQueue:
    """Reads the waiting sources, one at a time. The queue is in the project file, so it outlives a kill."""

    def __init__(self, project: Project, model: Classifier) -> None:
        self._project, self._model = project, model
        self._wanted = Event()
        self.progress: Progress | None = None
        """What is being done now."""
        self.error = ""
        """Why the last round of work stopped short, where that was no one file's fault."""
        self.wake()
        Thread(target=self._work, daemon=True).start()

    @property
    def is_busy(self) -> bool:
        return self._wanted.is_set() or self.progress is not None

    def wake(self) -> None:
        """Look for work. Call this after saving a request for some."""
        self._wanted.set()

    def _work(self) -> None:
        while self._wanted.wait():
            self.progress = Progress(None, "Starting")
            self._wanted.clear()
            try:
                with self._project.connect() as db:
                    while waiting := [each for each in sources.list_sources(db) if each.state == "waiting"]:
                        self._read(db, waiting[0])
                    self.progress, self.error = Progress(None, "Finding threads and topics"), ""
                    link_added_rows(db)
                    assign_topics(db)
            except Exception as error:
                self.error = _describe(error)
            self.progress = None

    def _read(self, db: Connection, source: sources.Source) -> None:
        def report(stage: str, done: int, total: int) -> None:
            self.progress = Progress(source.id, stage, done, total)
            if sources.load_source(db, source.id).state != "waiting":
                raise _StoppedError

        self.progress = Progress(source.id, "Reading")
        try:
            read_source(self._project, db, source, self._model, report)
        except _StoppedError:
            pass
        except Exception as error:  # One file must not stop the rest.
            message = _describe(error).replace(str(self._project.folder / source.path), source.name)
            with transaction(db):
                finish_reading(db, source, message, state="failed")


def _describe(error: Exception) -> str:
    if isinstance(error, NonanswerError):
        return str(error)
    logging.getLogger(__name__).error("Unexpected error", exc_info=error)
    return f"Something went wrong: {type(error).__name__}: {error}"


@dataclass(slots=True)
class _Entry:
    revision: int
    future: Future[str]
    earlier: str = ""


class PageCache:
    """Parts of pages that take seconds on a large project. Each is rendered again only after a change."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._executor = ThreadPoolExecutor(1)
        self._entries: OrderedDict[Hashable, _Entry] = OrderedDict()
        self._lock = Lock()

    def get(self, key: Hashable, render: Callable[[Connection], str]) -> tuple[str, bool]:
        """Return the latest rendering, which is empty if there is none yet, and whether it is up to date."""
        revision = self._project.read_revision()
        with self._lock:
            entry = self._entries.pop(key, None)
            if entry is None or (entry.revision != revision and entry.future.done()):
                earlier = entry.future.result() if entry and not entry.future.exception() else ""
                entry = _Entry(revision, self._executor.submit(self._render, render), earlier)
            self._entries[key] = entry
            if len(self._entries) > _KEPT_RESULTS:
                self._entries.popitem(last=False)[1].future.cancel()
        if wait([entry.future], _PATIENCE).done and not entry.future.cancelled():
            return entry.future.result(), entry.revision == revision
        return entry.earlier, False

    def _render(self, render: Callable[[Connection], str]) -> str:
        with self._project.connect() as db:
            return render(db)

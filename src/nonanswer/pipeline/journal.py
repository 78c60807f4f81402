"""The verdicts of unfinished runs, from which a rerun resumes."""

import hashlib
import json
import sqlite3
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import fields

from nonanswer._util.files import cache_folder
from nonanswer.records import Exchange, Verdict

_KEEP_SECONDS = 30 * 24 * 3600
_SET_UP = """
    PRAGMA secure_delete = ON;
    PRAGMA synchronous = OFF;
    CREATE TABLE IF NOT EXISTS verdicts (key BLOB PRIMARY KEY, saved REAL, verdict TEXT);
"""
_STORED = [field.name for field in fields(Verdict) if field.name != "exchange"]


class Journal:
    """It holds a hash of each exchange and the offsets of its evidence, not their text.

    A run does not depend on it: if it cannot be used, the run says so once and goes on.
    """

    def __init__(self, fingerprint: str, warn: Callable[[str], None]) -> None:
        self._fingerprint, self._warn = fingerprint, warn
        self._path = cache_folder() / "unfinished.sqlite"
        self._started = time.time()
        self._made = [folder for folder in self._path.parents if not folder.exists()]
        self._usable = True

    def find(self, exchanges: Sequence[Exchange]) -> list[Verdict | None]:
        """Give the verdict that an earlier run reached on each exchange with this model, or None."""
        query = "SELECT verdict FROM verdicts WHERE key = ? AND saved < ?"
        if self._usable and exchanges:
            with self._or_go_without(), self._connect() as database:
                found = (database.execute(query, [self._key(e), self._started]).fetchone() for e in exchanges)
                return [row and _restore(e, row[0]) for e, row in zip(exchanges, found, strict=True)]
        return [None] * len(exchanges)

    def add(self, verdicts: Iterable[Verdict]) -> None:
        """Keep the labelled rows only, so that a rerun tries the failed ones again."""
        kept = [v for v in verdicts if v.status == "classified" and v.evidence in v.exchange.answer]
        if self._usable and kept:
            with self._or_go_without(), self._connect() as database:
                database.executemany("REPLACE INTO verdicts VALUES (?, ?, ?)", map(self._entry, kept))

    def forget(self, exchanges: Iterable[Exchange]) -> None:
        """Delete the rows of a finished run and any that are too old. An empty journal leaves no trace."""
        if not self._usable:
            return
        with self._or_go_without():
            with self._connect() as database:
                database.executemany(
                    "DELETE FROM verdicts WHERE key = ?", ([self._key(e)] for e in exchanges)
                )
                database.execute("DELETE FROM verdicts WHERE saved < ?", [self._started - _KEEP_SECONDS])
                is_empty = database.execute("SELECT 1 FROM verdicts").fetchone() is None
            with suppress(OSError):  # Something else is using the file or the folder.
                if is_empty:
                    self._path.unlink()
                    for folder in self._made:
                        folder.rmdir()

    @contextmanager
    def _connect(self) -> Iterator[sqlite3.Connection]:
        """Open the file for one transaction only, since another run may delete it between two."""
        self._path.parent.mkdir(parents=True, exist_ok=True)
        self._path.touch(mode=0o600)
        with closing(sqlite3.connect(self._path, timeout=60)) as database, database:
            database.executescript(_SET_UP)
            yield database

    def _key(self, exchange: Exchange) -> bytes:
        texts = [exchange.question, exchange.answer, exchange.context, exchange.asker, exchange.speaker]
        key = [self._fingerprint, *texts, exchange.cut_off, exchange.occurrence]
        return hashlib.sha256(json.dumps(key).encode()).digest()

    def _entry(self, verdict: Verdict) -> tuple[bytes, float, str]:
        start = verdict.exchange.answer.index(verdict.evidence)
        values = {name: getattr(verdict, name) for name in _STORED}
        values["evidence"] = [start, start + len(verdict.evidence)]
        return self._key(verdict.exchange), self._started, json.dumps(values, default=float)

    @contextmanager
    def _or_go_without(self) -> Iterator[None]:
        try:
            yield
        except (OSError, sqlite3.Error) as error:
            self._usable = False
            self._warn(
                f"{self._path}: cannot be used ({error}), so this run could not be resumed. "
                "Delete it, or set NONANSWER_CACHE to a folder that you can write to."
            )


def _restore(exchange: Exchange, stored: str) -> Verdict:
    values = json.loads(stored)
    return Verdict(exchange, **values | {"evidence": exchange.answer[slice(*values["evidence"])]})

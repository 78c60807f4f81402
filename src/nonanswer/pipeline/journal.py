"""The verdicts of unfinished runs, from which a rerun resumes."""

import hashlib
import json
import sqlite3
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import fields

from nonanswer._util.files import cache_folder
from nonanswer.records import Exchange, Verdict

_KEEP_SECONDS = 30 * 24 * 3600
_SET_UP = """
    PRAGMA auto_vacuum = FULL;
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
        self._database: sqlite3.Connection | None = None
        with self._or_go_without():
            self._path.parent.mkdir(parents=True, exist_ok=True)
            self._path.touch(mode=0o600)
            self._database = sqlite3.connect(self._path, timeout=60)
            self._database.executescript(_SET_UP)

    def find(self, exchange: Exchange) -> Verdict | None:
        """The verdict that an earlier run reached with this model."""
        query = "SELECT verdict FROM verdicts WHERE key = ? AND saved < ?"
        with self._or_go_without():
            if self._database:
                for [stored] in self._database.execute(
                    query, [self._key(exchange), self._started]
                ).fetchall():
                    values = json.loads(stored)
                    return Verdict(
                        exchange, **values | {"evidence": exchange.answer[slice(*values["evidence"])]}
                    )
        return None

    def add(self, verdicts: Iterable[Verdict]) -> None:
        """Only labelled rows are kept, so that a rerun tries the failed ones again."""
        kept = (v for v in verdicts if v.status == "classified" and v.evidence in v.exchange.answer)
        self._write("REPLACE INTO verdicts VALUES (?, ?, ?)", map(self._entry, kept))

    def forget(self, exchanges: Iterable[Exchange]) -> None:
        self._write("DELETE FROM verdicts WHERE key = ?", ((self._key(each),) for each in exchanges))
        self._write("DELETE FROM verdicts WHERE saved < ?", [(self._started - _KEEP_SECONDS,)])

    def close(self) -> None:
        if self._database:
            self._database.close()
        self._database = None

    def _key(self, exchange: Exchange) -> bytes:
        texts = [exchange.question, exchange.answer, exchange.context, exchange.asker, exchange.speaker]
        key = [self._fingerprint, *texts, exchange.cut_off, exchange.occurrence]
        return hashlib.sha256(json.dumps(key).encode()).digest()

    def _entry(self, verdict: Verdict) -> tuple[bytes, float, str]:
        start = verdict.exchange.answer.index(verdict.evidence)
        values = {name: getattr(verdict, name) for name in _STORED}
        values["evidence"] = [start, start + len(verdict.evidence)]
        return self._key(verdict.exchange), self._started, json.dumps(values, default=float)

    def _write(self, statement: str, rows: Iterable[tuple[object, ...]]) -> None:
        with self._or_go_without():
            if self._database:
                with self._database:
                    self._database.executemany(statement, rows)

    @contextmanager
    def _or_go_without(self) -> Iterator[None]:
        try:
            yield
        except (OSError, sqlite3.Error) as error:
            self.close()
            self._warn(
                f"{self._path}: cannot be used ({error}), so this run could not be resumed. "
                "Delete it, or set NONANSWER_CACHE to a folder that you can write to."
            )

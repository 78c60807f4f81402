"""Result rows from several files, each exchange once."""

import hashlib
import json
import sqlite3
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing
from pathlib import PureWindowsPath

Cells = Mapping[str, str]

LABEL_COLUMNS = ("status", "clarity", "evasion", "corrected_clarity", "corrected_evasion", "model")

_KEEP = """INSERT INTO kept VALUES (?, ?, ?, ?) ON CONFLICT (key)
    DO UPDATE SET rank = excluded.rank, labels = excluded.labels WHERE excluded.rank > rank"""


class Repeats:
    """Drops rows given twice, and keeps a record of what it saw. The rows wait on disk, so memory is flat."""

    def __init__(self, identity: Iterable[str]) -> None:
        self.dropped = 0
        self._identity = tuple(identity)
        self._paths: defaultdict[str, list[str]] = defaultdict(list)
        self._contents: defaultdict[str, int] = defaultdict(int)

    def distinct(self, rows: Iterable[Cells]) -> Iterator[Cells]:
        """The first row of each source and identity. A later one can only add a label or a correction."""
        with closing(sqlite3.connect("")) as store:
            store.execute("CREATE TABLE kept (key PRIMARY KEY, rank, cells, labels)")
            for row in rows:
                key = _digest(self._path(row["source"]), *(row[name] for name in self._identity))
                rank = 2 * bool(row["corrected_clarity"]) + bool(row["clarity"])
                labels = {name: row[name] for name in LABEL_COLUMNS if row[name]}
                store.execute(_KEEP, [key, rank, json.dumps(row), json.dumps(labels)])
                self.dropped += 1
            for cells, labels in store.execute("SELECT cells, labels FROM kept ORDER BY rowid"):
                row = json.loads(cells) | json.loads(labels)
                self.dropped -= 1
                self._contents[row["source"]] += int.from_bytes(_digest(*map(row.get, self._identity)))
                yield row

    def copies(self) -> list[list[str]]:
        """The sets of sources that have different names and exactly the same exchanges."""
        alike = defaultdict(list)
        for source, contents in self._contents.items():
            alike[contents].append(source)
        return [sources for sources in alike.values() if len(sources) > 1]

    def _path(self, source: str) -> str:
        """One name for a file that was analysed as `a.txt` and again as `/home/me/a.txt`."""
        parsed = PureWindowsPath(source)  # It knows both kinds of slash.
        path, namesakes = "/" + parsed.as_posix().lstrip("./"), self._paths[parsed.name]
        for seen in namesakes:
            if seen.endswith(path) or path.endswith(seen):
                return seen
        namesakes.append(path)
        return path


def _digest(*texts: str) -> bytes:
    return hashlib.sha256(json.dumps(texts).encode()).digest()[:16]

"""Result rows from several files, each exchange once."""

import hashlib
import json
import sqlite3
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing
from pathlib import PureWindowsPath

Cells = Mapping[str, str]

_KEEP = """INSERT INTO kept VALUES (?, ?, ?) ON CONFLICT (key)
    DO UPDATE SET rank = excluded.rank, cells = excluded.cells WHERE excluded.rank > rank"""


class Repeats:
    """Drops rows given twice, and keeps a record of what it saw. The rows wait on disk, so memory is flat."""

    def __init__(self, identity: Iterable[str]) -> None:
        self.dropped = 0
        self._identity = tuple(identity)
        self._paths: dict[str, str] = {}
        self._contents: defaultdict[str, int] = defaultdict(int)

    def distinct(self, rows: Iterable[Cells]) -> Iterator[Cells]:
        """Of two with one source and identity, the corrected one, then the labelled one, then the first."""
        with closing(sqlite3.connect("")) as store:
            store.execute("CREATE TABLE kept (key PRIMARY KEY, rank, cells)")
            for row in rows:
                rank = 2 * bool(row["corrected_clarity"]) + bool(row["clarity"])
                key = _digest(self._path(row["source"]), *(row[name] for name in self._identity))
                store.execute(_KEEP, [key, rank, json.dumps(row)])
                self.dropped += 1
            for [text] in store.execute("SELECT cells FROM kept ORDER BY rowid"):
                row = json.loads(text)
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
        if source not in self._paths:
            path = "/" + PureWindowsPath(source).as_posix().lstrip("./")
            same = (seen for seen in self._paths.values() if seen.endswith(path) or path.endswith(seen))
            self._paths[source] = next(same, path)
        return self._paths[source]


def _digest(*texts: str) -> bytes:
    return hashlib.sha256(json.dumps(texts).encode()).digest()[:16]

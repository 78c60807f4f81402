"""Result rows from several files, each exchange once."""

import hashlib
import json
import sqlite3
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing
from pathlib import PureWindowsPath

Cells = Mapping[str, str]

_MODEL_COLUMNS = ("status", "clarity", "evasion", "model")
_CORRECTION_COLUMNS = ("corrected_clarity", "corrected_evasion")
LABEL_COLUMNS = _MODEL_COLUMNS + _CORRECTION_COLUMNS

_KEEP = "INSERT INTO kept VALUES (?, ?) ON CONFLICT (key) DO UPDATE SET cells = excluded.cells"


class Repeats:
    """Drops rows given twice, and keeps a record of what it saw. The rows wait on disk, so memory is flat."""

    def __init__(self, identity: Iterable[str]) -> None:
        self.dropped = self.overruled = 0
        self._identity = tuple(identity)
        self._paths: defaultdict[str, list[str]] = defaultdict(list)
        self._contents: defaultdict[str, int] = defaultdict(int)

    def distinct(self, rows: Iterable[Cells]) -> Iterator[Cells]:
        """The first row of each source and identity. A later one can add a label, or correct it."""
        with closing(sqlite3.connect("")) as store:
            store.execute("CREATE TABLE kept (key PRIMARY KEY, cells)")
            for row in rows:
                key = _digest(self._path(row["source"]), *(row[name] for name in self._identity))
                if first := store.execute("SELECT cells FROM kept WHERE key = ?", [key]).fetchone():
                    row = self._merged(json.loads(first[0]), row)
                store.execute(_KEEP, [key, json.dumps(row)])
            for (cells,) in store.execute("SELECT cells FROM kept ORDER BY rowid"):
                row = json.loads(cells)
                self._contents[row["source"]] += int.from_bytes(_digest(*map(row.get, self._identity)))
                yield row

    def copies(self) -> list[list[str]]:
        """The sets of sources that have different names and exactly the same exchanges."""
        alike = defaultdict(list)
        for source, contents in self._contents.items():
            alike[contents].append(source)
        return [sources for sources in alike.values() if len(sources) > 1]

    def _merged(self, kept: dict[str, str], later: Cells) -> Cells:
        self.dropped += 1
        if later["clarity"] and not kept["clarity"]:
            kept |= {name: later[name] for name in _MODEL_COLUMNS if later[name]}
        if later["corrected_clarity"]:
            differs = any(kept[name] != later[name] for name in _CORRECTION_COLUMNS)
            self.overruled += differs and bool(kept["corrected_clarity"])
            kept |= {name: later[name] for name in _CORRECTION_COLUMNS}
        return kept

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

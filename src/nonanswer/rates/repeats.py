"""Result rows from several files, each exchange once."""

import hashlib
import json
import sqlite3
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing
from functools import lru_cache
from pathlib import PureWindowsPath

Cells = Mapping[str, str]
_Part = tuple[int, str]
"""The number of a results file, and one source in it."""

_MODEL_COLUMNS = ("status", "clarity", "evasion", "model")
_CORRECTION_COLUMNS = ("corrected_clarity", "corrected_evasion")
LABEL_COLUMNS = _MODEL_COLUMNS + _CORRECTION_COLUMNS

_KEEP = "INSERT INTO kept VALUES (?, ?) ON CONFLICT (key) DO UPDATE SET cells = excluded.cells"
_LARGEST_FIRST = """SELECT file, source, count(DISTINCT exchange) AS size FROM given
    GROUP BY file, source ORDER BY size DESC, min(rowid)"""
_SHARED = """SELECT count(*) FROM (SELECT exchange FROM given WHERE file = ? AND source = ?
    INTERSECT SELECT exchange FROM given WHERE file = ? AND source = ?)"""


class Repeats:
    """Drops rows given twice, and keeps a record of what it saw. The rows wait on disk, so memory is flat."""

    def __init__(self, identity: Iterable[str]) -> None:
        self.dropped = self.overruled = 0
        self._identity = tuple(identity)
        self._contents: defaultdict[str, int] = defaultdict(int)

    def distinct(self, files: Iterable[Iterable[Cells]]) -> Iterator[Cells]:
        """The first row of each source and identity. A later one can add a label, or correct it.

        Each row's `source` becomes a name that only its own source has.
        """
        with closing(sqlite3.connect("")) as store:
            store.execute("CREATE TABLE given (file, source, exchange, cells)")
            for file, rows in enumerate(files, 1):
                for row in rows:
                    exchange = _digest(row["id"], row["question"], row["answer"])
                    store.execute(
                        "INSERT INTO given VALUES (?, ?, ?, ?)",
                        [file, row["source"], exchange, json.dumps(row)],
                    )
            store.execute("CREATE INDEX exchanges ON given (file, source, exchange)")
            names = _source_names(store)
            store.execute("CREATE TABLE kept (key PRIMARY KEY, cells)")
            for file, source, cells in store.execute("SELECT file, source, cells FROM given ORDER BY rowid"):
                row = json.loads(cells) | {"source": names[file, source]}
                key = _digest(row["source"], *(row[name] for name in self._identity))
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


def _source_names(store: sqlite3.Connection) -> dict[_Part, str]:
    """One name for a file that was analysed twice, and two for two files that had the same name.

    A name cannot tell which it was, so namesakes are one source if most of the smaller is in the larger.
    """
    wholes: defaultdict[str, list[_Part]] = defaultdict(list)
    whole_of: dict[_Part, _Part] = {}
    for file, source, size in store.execute(_LARGEST_FIRST).fetchall():
        part, namesakes = (file, source), wholes[PureWindowsPath(source).name]
        for whole in namesakes:
            if (
                _may_be_one(source, whole[1])
                and 2 * store.execute(_SHARED, part + whole).fetchone()[0] > size
            ):
                whole_of[part] = whole
                break
        else:
            whole_of[part] = part
            namesakes.append(part)
    uses = Counter(source for _, source in set(whole_of.values()))
    return {
        part: source if uses[source] == 1 else f"{source} (file {file})"
        for part, (file, source) in whole_of.items()
    }


def _may_be_one(source: str, other: str) -> bool:
    """As `a.txt` and `/home/me/a.txt` may be, and `2030/a.txt` and `2031/a.txt` may not."""
    first, second = _path(source), _path(other)
    return first.endswith(second) or second.endswith(first)


@lru_cache(maxsize=4096)
def _path(source: str) -> str:
    return "/" + PureWindowsPath(source).as_posix().lstrip("./")  # It knows both kinds of slash.


def _digest(*texts: str) -> bytes:
    return hashlib.sha256(json.dumps(texts).encode()).digest()[:16]

"""The files that a user's folders and patterns stand for, and the exchanges that two of them share."""

import glob
import os
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Literal, NamedTuple

from nonanswer._util.files import local_path
from nonanswer._util.text import count, printable
from nonanswer.errors import NonanswerError
from nonanswer.matching import OPENING, Catalog, RowKey, group_by_source
from nonanswer.reading.labels import can_hold_reviews, is_result
from nonanswer.reading.results import TABLE_SUFFIXES, is_coding_sheet, is_our_page
from nonanswer.reading.sources import source_name
from nonanswer.reading.tables.formats import read_table
from nonanswer.records import Exchange, cell

Kind = Literal["original", "results", "turns", "summary", "litter"]
"""`results`, `turns` and a `summary`, which is a report, a comparison or a sample, are nonanswer's own."""


class Input(NamedTuple):
    source: str | Path
    name: str
    """What its rows will have as their `source`."""
    kind: Kind

    @property
    def is_derived(self) -> bool:
        """Whether nonanswer made it from another file, which may be an input too."""
        return self.kind != "original"


def find_inputs(
    given: Iterable[str | Path], say: Callable[[str], None], fail: Callable[[str], None]
) -> list[Input]:
    """Each input once. The derived ones come last."""
    passed_over = []  # Named one by one, as a shell does for a pattern.
    found: dict[str, tuple[str | Path, Kind]] = {}
    for item in given:
        files = _expand(item)
        kept = False
        for file in [item] if files is None else files:
            kind = find_kind(local_path(file))
            if kind == "summary" or (kind == "results" and files is not None):
                say(f"{file}: left out, because it holds nonanswer's own results.")
            elif kind != "litter":
                found.setdefault(os.path.realpath(file), (file, kind))
                kept = True
        if not kept and files is not None:
            fail(f"{item}: no files to read there. Check the path.")
        elif not kept:
            passed_over.append(str(item))
    if passed_over and not found:
        fail(f"{', '.join(passed_over)}: not a transcript or a table of questions. Name one of those.")
    names = _names([source for source, _ in found.values()])
    inputs = [Input(source, name, kind) for (source, kind), name in zip(found.values(), names, strict=True)]
    return sorted(inputs, key=lambda each: each.is_derived)


def _expand(item: str | Path) -> list[Path] | None:
    """The files of a folder or a pattern. None for anything else."""
    path = local_path(item)
    if str(item) and path.is_dir():
        return list(_files_in(path))
    if path.exists() or glob.escape(str(path)) == str(path):
        return None
    matches = map(Path, sorted(glob.glob(str(path), recursive=True)))  # noqa: PTH207
    return [file for match in matches for file in _files_in(match)]


def _files_in(path: Path) -> Iterator[Path]:
    if path.is_dir():
        for entry in sorted(path.iterdir()):
            if not entry.name.startswith(".") and not (entry.is_symlink() and entry.is_dir()):
                yield from _files_in(entry)
    else:
        yield path


def find_kind(path: Path) -> Kind:
    """Tell nonanswer's own files from all others."""
    with suppress(NonanswerError, OSError):  # It is reported when its turn comes to be read.
        if not path.is_file():
            return "original"
        if path.name.startswith("~$") or path.name.casefold() in ("thumbs.db", "desktop.ini"):
            return "litter"
        if path.suffix.casefold() not in TABLE_SUFFIXES:
            return "summary" if is_our_page(path) or path.name.endswith(".codebook.txt") else "original"
        row = next(read_table(path))
        if (row.has("clustered_by") and row.has("signature")) or is_coding_sheet(row):
            return "summary"
        if is_result(row) and can_hold_reviews(row.cells):
            return "results"
        if all(map(row.has, ("speaker", "role", "text", "location"))):
            return "turns"
    return "original"


def _names(sources: list[str | Path]) -> list[str]:
    """A file's own name, with as many of its folders as it takes to tell it from the others."""
    parts = [
        Path(os.path.abspath(path)).parts if path.is_file() else (source_name(source),)  # noqa: PTH100
        for source, path in ((source, local_path(source)) for source in sources)
    ]
    endings = Counter(each[start:] for each in parts for start in range(len(each)))
    names = []
    for each in parts:
        shortest_first = (each[start:] for start in reversed(range(len(each))))
        unique = next((ending for ending in shortest_first if endings[ending] == 1), each)
        names.append(printable("/".join(unique)))
    return names


class Duplicates:
    """Finds the exchanges of each input that an earlier input of the run already has."""

    def __init__(self, warn: Callable[[str], None]) -> None:
        self._warn = warn
        self._catalog = Catalog()
        self._tables: dict[str, str] = {}
        self.originals: dict[str, str] = {}
        """By the name of each input that repeats another, that other."""

    def add(self, exchanges: Iterable[Exchange]) -> None:
        """Remember the exchanges that an input was left with. Their first words are enough."""
        rows = [
            replace(key, question=key.question[:OPENING], answer=key.answer[:OPENING], context="")
            for key in map(RowKey.of, exchanges)
        ]
        if rows:
            self._catalog.add(rows)

    def is_copied_table(self, name: str, source_hash: str) -> bool:
        """Tell whether an earlier table of pairs has the same rows, cell for cell, and remember this one."""
        if (first := self._tables.setdefault(source_hash, name)) != name:
            self.originals[name] = first
            self._warn(f"{name}: a copy of {first}. Its rows have the status duplicate, and are in no rate.")
        return first != name

    def find_in_original(self, name: str, exchanges: Sequence[Exchange]) -> set[int]:
        """Find the rows of a transcript that are in an earlier copy of it, perhaps in another format."""
        rows = list(map(RowKey.of, exchanges))
        copies = [overlap for overlap in self._catalog.find(rows) if overlap.is_copy] if rows else []
        repeated = {index for copy in copies for index in copy.twins}
        return self._report(name, copies[0].source.name, repeated) if copies else repeated

    def find_in_derived(self, name: str, exchanges: Iterable[Exchange]) -> set[int]:
        """Find the rows of results or turns whose source has mostly been read already."""
        # Whoever made the file may have renamed the speakers.
        keys = [
            replace(RowKey.of(each), source=cell(each.extra, "source") or name, speaker="", source_hash="")
            for each in exchanges
        ]
        repeated: set[int] = set()
        for indexes in group_by_source(keys):
            for overlap in self._catalog.find([keys[index] for index in indexes]):
                if 2 * len(overlap.matches) > len(indexes):
                    repeated |= self._report(name, overlap.source.name, set(indexes))
                    break
        return repeated

    def _report(self, name: str, first: str, repeated: set[int]) -> set[int]:
        self.originals[name] = first
        self._warn(f"{name}: left out {count(len(repeated), 'question')} that {first} has too.")
        return repeated

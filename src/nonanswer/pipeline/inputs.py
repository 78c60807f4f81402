"""From the folders and patterns that a user gives to the files that they stand for."""

import glob
import os
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Literal, NamedTuple

from nonanswer._util.files import local_path
from nonanswer._util.text import printable
from nonanswer.errors import NonanswerError
from nonanswer.pipeline.corrections import TABLE_SUFFIXES, can_correct
from nonanswer.reading.labels import is_result
from nonanswer.reading.reports import is_our_page
from nonanswer.reading.sources import source_name
from nonanswer.reading.tables.formats import read_table

Source = str | Path


class Input(NamedTuple):
    source: Source
    name: str
    """What its rows will have as their `source`."""
    is_derived: bool
    """Whether nonanswer made it from another file, which may be an input too."""


def find_inputs(
    given: Iterable[Source], say: Callable[[str], None], fail: Callable[[str], None]
) -> list[Input]:
    """Each input once. The derived ones come last."""
    passed_over = []  # Named one by one, as a shell does for a pattern.
    found: dict[str, tuple[Source, bool]] = {}
    for item in given:
        files = _expand(item)
        kept = False
        for file in [item] if files is None else files:
            kind = _kind(local_path(file))
            if kind == "summary" or (kind == "results" and files is not None):
                say(f"{file}: left out, because it holds nonanswer's own results.")
            elif kind != "litter":
                found.setdefault(os.path.realpath(file), (file, kind != "original"))
                kept = True
        if not kept and files is not None:
            fail(f"{item}: no files to read there. Check the path.")
        elif not kept:
            passed_over.append(str(item))
    if passed_over and not found:
        fail(f"{', '.join(passed_over)}: not a transcript or a table of questions. Name one of those.")
    names = _names([source for source, _ in found.values()])
    inputs = [
        Input(source, name, derived) for (source, derived), name in zip(found.values(), names, strict=True)
    ]
    return sorted(inputs, key=lambda each: each.is_derived)


def _expand(item: Source) -> list[Path] | None:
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


def _kind(path: Path) -> Literal["original", "results", "turns", "summary", "litter"]:
    """`results`, `turns` and a `summary`, which is a report or a comparison, are nonanswer's own."""
    with suppress(NonanswerError, OSError):  # It is reported when its turn comes to be read.
        if not path.is_file():
            return "original"
        if path.name.startswith("~$") or path.name.casefold() in ("thumbs.db", "desktop.ini"):
            return "litter"
        if path.suffix.casefold() not in TABLE_SUFFIXES:
            return "summary" if is_our_page(path) else "original"
        row = next(read_table(path))
        if row.has("clustered_by") and row.has("signature"):
            return "summary"
        if is_result(row) and can_correct(row.cells):
            return "results"
        if all(map(row.has, ("speaker", "role", "text", "location"))):
            return "turns"
    return "original"


def _names(sources: list[Source]) -> list[str]:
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

"""From the folders and patterns that a user gives to the files that they stand for."""

import glob
import os
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from nonanswer.errors import NonanswerError
from nonanswer.pipeline.corrections import TABLE_SUFFIXES, is_results_table
from nonanswer.reading.reports import is_our_page
from nonanswer.reading.sources import local_path, source_name
from nonanswer.text import printable

Source = str | Path


def find_inputs(
    given: Iterable[Source], say: Callable[[str], None], fail: Callable[[str], None]
) -> list[tuple[Source, str]]:
    """Each input once, with the name that its rows will have as their `source`."""
    found: dict[str, Source] = {}
    for item in given:
        files = _expand(item)
        if files is None:
            found.setdefault(os.path.realpath(item), item)
            continue
        ours = set(filter(_is_our_output, files))
        for file in files:
            if file in ours:
                say(f"{file}: left out, because it holds nonanswer's own results.")
            else:
                found.setdefault(os.path.realpath(file), file)
        if len(ours) == len(files):
            fail(f"{item}: no files to read there. Check the path.")
    sources = list(found.values())
    return list(zip(sources, _names(sources), strict=True))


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
    elif not (path.name.startswith("~$") or path.name.casefold() in ("thumbs.db", "desktop.ini")):
        yield path


def _is_our_output(path: Path) -> bool:
    try:
        if not path.is_file():
            return False
        if path.suffix.casefold() in TABLE_SUFFIXES:
            return is_results_table(path)
        return is_our_page(path)
    except (NonanswerError, OSError):
        return False  # It is reported when its turn comes to be read.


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

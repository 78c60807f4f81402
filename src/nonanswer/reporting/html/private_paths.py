"""Keeping the author's folders out of a page that will be published."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping

_SEPARATOR = re.compile(r"[/\\]")
_FULL_PATH = re.compile(r"(?:~|\.\.|[A-Za-z]:)?[/\\]")
_FOLDERS = re.compile(
    r"""(?<![^\s"'(]) (?: ~ | \.\.? | [A-Za-z]: )? [/\\]+ (?=\S)
        # A folder's name may hold spaces, but the path is over at something like "notes.txt, ".
        (?: (?: (?!\.\w+[\s,"']) [^/\\:] )+ (?<!\s) [/\\]+ )+""",
    re.VERBOSE,
)


def short_names(sources: Iterable[str]) -> dict[str, str]:
    """A full path becomes the file's name, with only as many folders as tell it from the others.

    Other names stay as they are, because corrections find their rows by them.
    """
    parts = {source: _SEPARATOR.split(source) if _FULL_PATH.match(source) else [source] for source in sources}
    names: dict[str, str] = {}
    for depth in range(1, max(map(len, parts.values()), default=0) + 1):
        tails = {source: "/".join(steps[-depth:]) for source, steps in parts.items()}
        times = Counter(tails.values())
        names = {source: tail for source, tail in tails.items() if times[tail] == 1} | names
    return {source: names.get(source, source) for source in parts}


def without_folders(message: str, names: Mapping[str, str]) -> str:
    """A message with its sources under their `short_names`, and any other full path as its file name."""
    for source in sorted(names, key=len, reverse=True):
        message = message.replace(source, names[source])
    return _FOLDERS.sub("", message)

"""Checks of what a Python caller gave. Each refusal names the argument."""

from collections.abc import Mapping, Sequence
from numbers import Integral
from os import PathLike, fspath
from pathlib import Path
from typing import Any

from nonanswer._util.files import local_path
from nonanswer.errors import NonanswerError

PathName = str | PathLike[str]

_LONGEST_NAME = 255


def describe_type(value: object) -> str:
    return "None" if value is None else f"a value of type {type(value).__name__}"


def check_type(value: Any, kind: Any, argument: str, wanted: str) -> None:
    """Stop unless `value` is a `kind`, which `wanted` puts in words."""
    if not isinstance(value, kind):
        raise NonanswerError(f"{argument}: give {wanted}, not {describe_type(value)}.")


def is_one_of(value: Any, choices: Sequence[str]) -> bool:
    """Like `in`, but safe with an array or a Series."""
    return isinstance(value, str) and value in choices


def check_number(value: Any, least: int, argument: str) -> int:
    if not isinstance(value, Integral) or int(value) < least:
        raise NonanswerError(f"{argument}: give a whole number of {least} or more, not {value!r:.60}.")
    return int(value)


def check_threads(threads: Any) -> int | None:
    return None if threads is None else check_number(threads, 1, "threads")


def check_path(value: Any, argument: str) -> str | Path:
    """A string stays one, since it may name a data set on the hub."""
    check_type(value, str | PathLike, argument, "a name or a path")
    text = fspath(value)
    if "\n" in text or "\0" in text or any(len(part.encode()) > _LONGEST_NAME for part in Path(text).parts):
        raise NonanswerError(f"{argument}: this is text, not a path. Save it to a file, and give its name.")
    return value if isinstance(value, str) else Path(text)


def check_destinations(paths: Sequence[Any]) -> list[Path]:
    """Give the files that `save` was asked for. There must be one."""
    return [local_path(check_path(path, "save")) for path in paths or [None]]


def check_aliases(aliases: Any) -> dict[str, str]:
    """Give the person whom each speaker label stands for, from a dictionary, a Series or None."""
    if hasattr(aliases, "to_dict"):
        aliases = aliases.to_dict()
    check_type(aliases, Mapping | None, "aliases", "a dictionary such as {'SPEAKER_00': 'Ann Ross'}")
    return {str(label): check_person(name, "aliases") for label, name in (aliases or {}).items()}


def check_person(name: Any, argument: str) -> str:
    if not (isinstance(name, str) and name.strip()):
        raise NonanswerError(f"{argument}: give each person's name, not {name!r:.60}.")
    return name

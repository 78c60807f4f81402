"""Paths, and writing files that appear whole or not at all."""

import hashlib
import os
import secrets
import shutil
import stat
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from platformdirs import user_cache_path

from nonanswer.errors import NonanswerError

_MARK_SPAN = 10_000_000
"""In nanoseconds."""


def local_path(source: str | os.PathLike[str]) -> Path:
    """With `~` as the home folder. `Path.expanduser` fails on a file whose name only starts with one."""
    return Path(os.path.expanduser(source))  # noqa: PTH111


def refuse_overwrite(outputs: Iterable[Path], inputs: Iterable[Path]) -> None:
    """Stop if any output is one of the inputs, under whatever name."""
    existing = [output for output in outputs if output.exists()]
    for source in inputs:
        for output in existing:
            if source.exists() and output.samefile(source):
                raise NonanswerError(f"{output}: this is also an input. Choose another name for the output.")


def refuse_read_only(path: Path) -> None:
    """Stop if a file is marked read-only. Renaming another over it would succeed all the same."""
    if path.is_file() and not (path.stat().st_mode & stat.S_IWUSR and os.access(path, os.W_OK)):
        raise NonanswerError(f"{path}: this file is read-only. Choose another name, or make it writable.")


@contextmanager
def whole_file(path: Path) -> Iterator[Path]:
    """Give a scratch path to write to, which becomes `path` if the block succeeds.

    A file that is replaced keeps its permissions, and a link to it stays a link.
    """
    refuse_read_only(path)
    target = Path(os.path.realpath(path))
    target.parent.mkdir(parents=True, exist_ok=True)
    scratch = target.with_name(f".{path.stem}.{secrets.token_hex(4)}{path.suffix}")
    try:
        if replaces := target.is_file():
            scratch.touch(mode=0o600)
        yield scratch
        if replaces:
            with suppress(OSError, AttributeError):  # Not on Windows, nor for a group that is not ours.
                os.chown(scratch, -1, target.stat().st_gid)
            with suppress(OSError):  # Some file systems have no permissions.
                shutil.copymode(target, scratch)
        scratch.replace(target)
    finally:
        scratch.unlink(missing_ok=True)


def mark_unedited(path: Path) -> None:
    """Put a file's checksum into the last digits of its time, so that a later run can tell it from an edit.

    This leaves no record anywhere else. Where the digits are lost, the file only counts as perhaps edited.
    """
    with suppress(OSError):
        modified = path.stat().st_mtime_ns
        marked = modified - (modified - _time_mark(path)) % _MARK_SPAN
        os.utime(path, ns=(marked, marked))


def is_unedited(path: Path) -> bool:
    """Tell whether a file is just as `mark_unedited` left it."""
    return path.stat().st_mtime_ns % _MARK_SPAN == _time_mark(path)


def _time_mark(path: Path) -> int:
    with path.open("rb") as file:
        checksum = int.from_bytes(hashlib.file_digest(file, "sha256").digest())
    return checksum * 100 % _MARK_SPAN  # Windows counts in steps of 100 nanoseconds.


def cache_folder() -> Path:
    """Where interrupted runs and paid-for replies are kept."""
    return Path(os.environ.get("NONANSWER_CACHE") or user_cache_path("nonanswer"))

"""Reading text, and writing files that appear whole or not at all."""

import os
import secrets
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from charset_normalizer import CharsetMatch, from_bytes
from platformdirs import user_cache_path

from nonanswer.errors import NonanswerError


def decode(data: bytes, name: str) -> str:
    """The text in `data`, which came from the file called `name`."""
    return str(_best_match(data, name))


def encoding_of(data: bytes, name: str) -> str:
    """The encoding that `decode` would use, for a file that is too long to read at once."""
    return _best_match(data, name).encoding


def _best_match(data: bytes, name: str) -> CharsetMatch:
    # With no sample to weigh, the first encoding that fits wins. Weighed, sound UTF-8 that holds one of
    # Word's bullets or a zero-width space looks "messy", and is garbled as Windows-1252.
    encodings = ["utf_8", "utf_16", "cp1252"]
    match = from_bytes(data, steps=1, chunk_size=0, cp_isolation=encodings, preemptive_behaviour=False).best()
    if match is None or "\0" in str(match)[:100]:
        raise NonanswerError(f"{name}: this is binary data, not text. Save it as UTF-8 text.")
    return match


def local_path(source: str | Path) -> Path:
    """With `~` as the home folder. `Path.expanduser` fails on a file whose name only starts with one."""
    return Path(os.path.expanduser(source))  # noqa: PTH111


def refuse_overwrite(outputs: Iterable[Path], inputs: Iterable[Path]) -> None:
    """Stop if any output is one of the inputs, under whatever name."""
    existing = [output for output in outputs if output.exists()]
    for source in inputs:
        for output in existing:
            if source.exists() and output.samefile(source):
                raise NonanswerError(f"{output}: this is also an input. Choose another name for the output.")


@contextmanager
def whole_file(path: Path) -> Iterator[Path]:
    """A scratch path to write to, which becomes `path` if the block succeeds."""
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = path.with_name(f".{path.stem}.{secrets.token_hex(4)}{path.suffix}")
    try:
        yield scratch
        scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)


def cache_folder() -> Path:
    """Where interrupted runs and paid-for replies are kept."""
    return Path(os.environ.get("NONANSWER_CACHE") or user_cache_path("nonanswer"))

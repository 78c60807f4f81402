"""Where a table comes from: a file, standard input or the Hugging Face hub."""

import re
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from nonanswer._util.files import local_path
from nonanswer.errors import NonanswerError

STDIN = "-"
_HUB_NAME = re.compile(
    r"(?:hf://(?:datasets/)?|(?=ailsntua/QEvasion(?::|$)))(?P<repository>[\w.-]+/[\w.-]+)(?::(?P<split>\w+))?"
)
_HUB_SUFFIXES = ("parquet", "jsonl", "csv", "tsv")


def source_name(source: str | Path) -> str:
    return "stdin" if str(source) == STDIN else str(source)


def is_hub_name(source: str | Path) -> bool:
    """Whether this is `hf://OWNER/NAME` or QEvasion's name, with or without `:SPLIT`. No mistyped path is."""
    return isinstance(source, str) and _HUB_NAME.fullmatch(source) is not None


@contextmanager
def local_files(source: str | Path) -> Iterator[list[Path]]:
    """Files that can be read more than once. Only a data set on the hub comes in several."""
    path = local_path(source)
    if str(source) == STDIN or path.is_fifo():
        with TemporaryDirectory(prefix="nonanswer-") as folder:
            copy = Path(folder, "stdin")
            with (
                sys.stdin.buffer if str(source) == STDIN else path.open("rb") as pipe,
                copy.open("wb") as file,
            ):
                shutil.copyfileobj(pipe, file)
            yield [copy]
    elif path.is_file():
        yield [path]
    elif path.is_dir():
        raise NonanswerError(f"{source}: this is a folder. Name a file in it.")
    elif is_hub_name(source):
        yield _download(str(source))
    else:
        raise NonanswerError(f"{source}: no such file. Check the path.")


def _download(name: str) -> list[Path]:
    from huggingface_hub import snapshot_download

    match = _HUB_NAME.fullmatch(name)
    assert match
    repository, split = match["repository"], match["split"] or "train"
    # The hub's usual layouts: train.csv, data/train-00000-of-00002.parquet, train/0000.parquet.
    stems = [folder + split + rest for folder in ("", "data/") for rest in ("", "-*", "/*")]
    patterns = {suffix: [f"{stem}.{suffix}" for stem in stems] for suffix in _HUB_SUFFIXES}
    wanted = [pattern for group in patterns.values() for pattern in group]
    try:
        folder = Path(str(snapshot_download(repository, repo_type="dataset", allow_patterns=wanted)))
    except Exception as error:
        raise NonanswerError(
            f"{name}: no data set of that name could be fetched from Hugging Face "
            f"({type(error).__name__}). Check the name and the connection."
        ) from error
    for group in patterns.values():
        if files := sorted(file for pattern in group for file in folder.glob(pattern)):
            return files
    raise NonanswerError(
        f"{name}: the data set has no {split!r} split. Name one, as in hf://{repository}:test."
    )

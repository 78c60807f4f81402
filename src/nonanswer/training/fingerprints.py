"""What makes two runs the same run: the recipe's settings and the content, not the place, of its inputs."""

import hashlib
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any

from nonanswer._util.files import whole_file
from nonanswer.classifiers.encoder.manifest import checksum
from nonanswer.errors import NonanswerError
from nonanswer.records import Labelled
from nonanswer.training.data.examples import find_files
from nonanswer.training.recipe import Recipe

FINGERPRINT = "fingerprint"

_NAMED_INPUTS = (
    ("backbone", "name"),
    ("masking", "recogniser"),
    ("distortion", "table"),
    ("distortion", "embedder"),
    ("intermediate", "table"),
)


def digest(value: Any) -> str:
    return hashlib.sha256(ascii(value).encode()).hexdigest()


def rows_digest(rows: Sequence[Labelled]) -> str:
    exchanges = [row.exchange for row in rows]
    said = [(e.digest, e.context, e.speaker, e.extra.get("annotator_id")) for e in exchanges]
    return digest((said, [(row.clarity, row.evasion, row.annotators, row.group) for row in rows]))


def run_digest(recipe: Recipe, base: Path, data: str) -> str:
    """Covers all that shapes the weights. `data` is the digest of the rows."""
    settings = recipe.model_dump(
        exclude={
            "name": True,
            "decision": True,
            "card": True,
            "backbone": {"licence"},
            "export": {"min_agreement"},
            "data": {"checks"},
            "ensemble": {"combine"},
        }
    )
    for section, key in _NAMED_INPUTS:
        if section in settings:
            settings[section][key] = _content(settings[section][key], base)
    for key in ("extra", "additions"):
        settings["data"][key] = [checksum(path) for path in find_files(settings["data"][key], base)]
    return digest((settings, data))


def claim_work_folder(work: Path, fingerprint: str) -> None:
    """Mark `work` as this run's, unless it is another's."""
    mark = work / FINGERPRINT
    if mark.exists() and mark.read_text() != fingerprint:
        raise NonanswerError(
            f"{work}: this holds an unfinished run with another recipe or other data. "
            "Delete it to start again, or choose another output folder."
        )
    with whole_file(mark) as scratch:
        scratch.write_text(fingerprint)


def _content(name: str, base: Path) -> str:
    """A digest of the file or folder, or the name itself where it is a hub's or a package's."""
    path = base / name
    if not path.exists():
        return name
    files = sorted(filter(Path.is_file, path.rglob("*"))) if path.is_dir() else [path]
    return digest([_checksum(file, file.stat().st_mtime_ns, file.stat().st_size) for file in files])


@lru_cache(maxsize=1024)
def _checksum(path: Path, *_version: int) -> str:
    return checksum(path)

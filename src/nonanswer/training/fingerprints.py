"""What makes two runs the same run: the recipe's settings and the content, not the place, of its inputs."""

import hashlib
from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import Any

from huggingface_hub import try_to_load_from_cache

from nonanswer._util.files import whole_file
from nonanswer.classifiers.encoder.manifest import checksum
from nonanswer.errors import NonanswerError
from nonanswer.records import Labelled
from nonanswer.training.data.annotations import TAUGHT_COLUMNS, read_cell
from nonanswer.training.data.examples import find_files
from nonanswer.training.recipe import FILE_KEYS, Backbone, Recipe, find_trainable_model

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
    said = [(e.digest, e.context, e.speaker, [read_cell(e, c) for c in TAUGHT_COLUMNS]) for e in exchanges]
    return digest((said, [(row.clarity, row.evasion, row.annotators, row.group) for row in rows]))


def run_digest(recipe: Recipe, base: Path, data: str) -> str:
    """Covers all that shapes the weights. `data` is the digest of the rows."""
    settings = recipe.model_dump(
        exclude={
            "name": True,
            "decision": {name for name, _ in recipe.decision if name != "lexical_weight"},
            "card": True,
            "backbone": {"licence"},
            "export": True,
            "data": {"checks"},
            "ensemble": {"combine"},
        },
        exclude_none=True,
    )
    for section, key in _NAMED_INPUTS:
        if section in settings:
            settings[section][key] = digest_content(settings[section][key], base)
    for key in settings["data"].keys() & FILE_KEYS:
        settings["data"][key] = [
            digest_content(str(path.resolve()), base) for path in find_files(settings["data"][key], base)
        ]
    if recipe.start_from:
        settings["start_from"] = find_trainable_model(recipe.start_from, base)[1].fingerprint
    if recipe.teacher_model:
        settings["teacher"]["model"] = find_trainable_model(recipe.teacher_model, base)[1].fingerprint
    return digest((settings, data))


def claim_work_folder(work: Path, fingerprint: str) -> None:
    """Mark `work` as this run's, unless it holds the work of another."""
    mark = work / FINGERPRINT
    if mark.exists() and mark.read_text() != fingerprint and list(work.iterdir()) != [mark]:
        raise NonanswerError(
            f"{work}: this holds an unfinished run with another recipe or other data. "
            "Delete it to start again, or choose another output folder."
        )
    with whole_file(mark) as scratch:
        scratch.write_text(fingerprint)


def find_cached_commit(spec: Backbone) -> str | None:
    """Return the commit that a hub backbone had when it was last loaded here. The hub is not asked."""
    with suppress(ValueError):  # It is a folder, and no hub id.
        cached = try_to_load_from_cache(spec.name, "config.json", revision=spec.revision)
        if isinstance(cached, str):
            return Path(cached).parent.name
    return spec.revision


def digest_content(name: str, base: Path) -> str:
    """A digest of the file or folder, or the name itself where it is a hub's or a package's."""
    path = base / name
    if not path.exists():
        return name
    files = sorted(filter(Path.is_file, path.rglob("*"))) if path.is_dir() else [path]
    return digest([_checksum(file, file.stat().st_mtime_ns, file.stat().st_size) for file in files])


@lru_cache(maxsize=1024)
def _checksum(path: Path, *_version: int) -> str:
    return checksum(path)

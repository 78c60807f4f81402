"""A model that ships as a LoRA adapter, and is put together from it and the hub's backbone on first use."""

import shutil
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
from filelock import FileLock
from numpy.typing import NDArray
from safetensors import SafetensorError, safe_open
from safetensors.numpy import load_file

from nonanswer._util.files import cache_folder
from nonanswer.classifiers.encoder.manifest import (
    MANIFEST,
    EnsembleManifest,
    Manifest,
    checksum,
    read_manifest,
    read_packaged_manifest,
)
from nonanswer.classifiers.encoder.weights import SCALE, write_weights
from nonanswer.errors import NonanswerError

ADAPTER = "adapter.safetensors"
"""Each matrix's `A` and `B`, rounded by rows; the norms and the head, whole."""
BACKBONE_WEIGHTS = "model.safetensors"

_BACKBONE_PREFIX = "model."


def assemble_model(package: Path, sizes: str) -> tuple[Path, Manifest | EnsembleManifest]:
    """Return the cached model folder for the adapter in `package`, and its manifest; build it if need be.

    `package` is a model folder that has the adapter in place of the weights. `sizes` tells the user what the
    download and the result take.
    """
    manifest = read_packaged_manifest(package)
    folder = cache_folder() / "models" / f"{manifest.name}-{checksum(package / MANIFEST)[:12]}"
    with suppress(NonanswerError):
        return folder, read_manifest(folder)
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(folder.with_suffix(".lock")):
            with suppress(NonanswerError):  # Another process held the lock, and built it.
                return folder, read_manifest(folder)
            _say(f"Setting up {manifest.name} once, from {manifest.backbone} on Hugging Face: {sizes}.")
            _build(package, _download_backbone(manifest), folder)
    except OSError as error:
        raise NonanswerError(
            f"{folder.parent}: the {manifest.name} model could not be set up ({error.strerror or error}). "
            "Free some space, or set NONANSWER_CACHE to a folder that you can write to."
        ) from error
    return folder, manifest


def merge_adapter(backbone: Path, adapter: Path) -> Iterator[tuple[str, NDArray[Any]]]:
    """Yield the merged model's weights one at a time.

    The sums are in double precision, so that every machine rounds them to the same bytes.
    """
    added = load_file(adapter)

    def factor(name: str) -> NDArray[Any]:
        return np.asarray(added.pop(name).astype(np.float64) * added.pop(name + SCALE))

    with safe_open(backbone, "np") as file:
        keys = sorted(file.keys())
    for key in keys:
        name = key.removeprefix(_BACKBONE_PREFIX)
        if name == key or name in added:
            continue
        with safe_open(backbone, "np") as file:  # Closing it lets go of the pages that were read.
            value = file.get_tensor(key)
        module = name.removesuffix(".weight")
        if f"{module}.A.weight" in added:
            value = value + factor(f"{module}.B.weight") @ factor(f"{module}.A.weight")
        yield name, value
    yield from sorted(added.items())


def _download_backbone(manifest: Manifest) -> Path:
    from huggingface_hub import hf_hub_download

    try:
        return Path(hf_hub_download(manifest.backbone, BACKBONE_WEIGHTS, revision=manifest.backbone_revision))
    except Exception as error:
        cause = getattr(error, "strerror", None) or type(error).__name__
        raise NonanswerError(
            f"{manifest.backbone} could not be downloaded from Hugging Face ({cause}). "
            "Check the connection and the free space, or use the default model, which needs neither."
        ) from error


def _build(package: Path, backbone: Path, folder: Path) -> None:
    """The folder gets its name only when it has been checked. The caller holds the lock."""
    scratch = folder.with_suffix(".unfinished")
    for stale in (scratch, folder):
        shutil.rmtree(stale, ignore_errors=True)
    _say("Merging the adapter into the backbone.")
    try:
        scratch.mkdir()
        for path in package.iterdir():
            if path.name != ADAPTER:
                shutil.copyfile(path, scratch / path.name)
        try:
            write_weights(merge_adapter(backbone, package / ADAPTER), scratch)
            read_manifest(scratch)
        except (NonanswerError, SafetensorError) as error:
            raise NonanswerError(
                f"{backbone.resolve()}: this download is damaged. Delete it and try again."
            ) from error
        scratch.rename(folder)
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


def _say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)

"""A fused model's weights: safetensors files, under Hugging Face's names, that its graph points into."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load_file, save

Weights = dict[str, NDArray[Any]]

BACKBONE_CONFIG = "config.json"
WEIGHT_FILES = "weights-*.safetensors"
SCALE = ".scale"
"""Ends the name of a rounded matrix's scales."""
EMBEDDINGS = ("shared.weight", "embeddings.tok_embeddings.weight")
LARGEST_WEIGHT = 63
"""Seven bits: products cannot saturate on processors without VNNI, and the files compress better."""
LARGEST_FILE = 45_000_000
"""Weights are spread over files of at most this size, unless one tensor is larger."""


def round_rows(matrix: NDArray[Any], largest: int = LARGEST_WEIGHT) -> tuple[NDArray[np.int8], NDArray[Any]]:
    """Round a matrix to whole numbers up to `largest`, and return them with a column of each row's scale."""
    scale = np.maximum(np.abs(matrix).max(1, keepdims=True), 1e-12) / largest
    return np.rint(matrix / scale).astype(np.int8), scale.astype(np.float32)


def write_weights(weights: Iterable[tuple[str, NDArray[Any]]], folder: Path) -> None:
    """Write named float tensors, of which only one file's worth is in memory at a time.

    The embeddings and the blocks' matrices are rounded. The same weights always give the same bytes.
    """
    shards: list[Weights] = [{}]

    def flush() -> None:
        (folder / WEIGHT_FILES.replace("*", str(len(shards)))).write_bytes(save(shards[-1]))
        shards[-1].clear()

    for name, value in weights:
        stored = _stored_form(name, value)
        size = sum(each.nbytes for each in (*shards[-1].values(), *stored.values()))
        if shards[-1] and size > LARGEST_FILE:
            flush()
            shards.append({})
        shards[-1] |= stored
    flush()


def _stored_form(name: str, value: NDArray[Any]) -> Weights:
    if value.ndim < 2 or name.startswith(("pool.", "classify.")) or "relative_attention_bias" in name:
        return {name: value.astype(np.float32)}
    rounded, scale = round_rows(value)
    if name in EMBEDDINGS:
        return {name: rounded, name + SCALE: scale}
    return {name: np.ascontiguousarray(rounded.T), name + SCALE: scale.ravel()}  # As ONNX multiplies them.


def read_weights(folder: Path) -> Weights:
    """Read a fused model's weights as floats: the backbone's, and the head's `pool.*` and `classify.*`."""
    stored = {name: value for path in folder.glob(WEIGHT_FILES) for name, value in load_file(path).items()}
    weights = {name: value for name, value in stored.items() if not name.endswith(SCALE)}
    for name, value in weights.items():
        if name + SCALE in stored:
            scaled = value * stored[name + SCALE]
            weights[name] = scaled if name in EMBEDDINGS else np.ascontiguousarray(scaled.T)
    return weights

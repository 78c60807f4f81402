"""Turn the two checkpoints into the packaged model folders. `measure_models.py` then finishes them.

    python scripts/package_models.py CHECKPOINTS

CHECKPOINTS/default has the encoder's blocks and CHECKPOINTS/large the LoRA adapter, each with its head.
"""

import sys
import tempfile
from pathlib import Path
from shutil import copyfile

import numpy as np
from huggingface_hub import hf_hub_download
from safetensors import safe_open
from safetensors.numpy import load_file, save
from transformers import AutoConfig, AutoTokenizer

from nonanswer.classifiers.encoder.adapter import ADAPTER, BACKBONE_WEIGHTS, merge_adapter
from nonanswer.classifiers.encoder.decision import Decision
from nonanswer.classifiers.encoder.inputs import InputFormat
from nonanswer.classifiers.encoder.manifest import TOKENIZER, Manifest, checksum
from nonanswer.classifiers.encoder.weights import EMBEDDINGS, SCALE, WEIGHT_FILES, round_rows
from nonanswer.classifiers.loading import DEFAULT_MODEL, LARGE_MODEL
from nonanswer.taxonomy import EVASION, SOUNDNESS
from nonanswer.training.export.fused import write_fused

BACKBONES = {
    "default": ("google/flan-t5-base", "7bcac572ce56db69c1ea7c8af255c5d7c9672fc2"),
    "large": ("answerdotai/ModernBERT-large", "45bb4654a4d5aaff24dd11d4781fa46d39bf8c13"),
}
INPUT = InputFormat(
    template=" Context: {context} Question: {question} Answer: {answer}",
    max_tokens=1024,
    long_answers="passes",
    turn_window=(64, 32),
)


def backbone_file(name: str) -> Path:
    return Path(hf_hub_download(BACKBONES[name][0], BACKBONE_WEIGHTS, revision=BACKBONES[name][1]))


def read_head(folder: Path) -> dict[str, np.ndarray]:
    head = load_file(folder / "head.safetensors")
    return {key if key.startswith("classify.") else f"pool.{key}": value for key, value in head.items()}


def default_weights(folder: Path) -> list[tuple[str, np.ndarray]]:
    saved = {key: value for path in folder.glob("encoder-*") for key, value in load_file(path).items()}
    blocks = {
        key: value * saved.get(key + SCALE, 1) for key, value in saved.items() if not key.endswith(SCALE)
    }
    with safe_open(backbone_file("default"), "np") as file:
        return sorted((blocks | read_head(folder) | {EMBEDDINGS[0]: file.get_tensor(EMBEDDINGS[0])}).items())


def write_adapter(folder: Path) -> None:
    """In eight bits, since in sixteen the wheel would pass 100 MiB."""
    adapter = load_file(folder / "adapter.safetensors")
    for key in [key for key, value in adapter.items() if value.ndim == 2]:
        adapter[key], adapter[key + SCALE] = round_rows(adapter[key].astype(np.float32), 127)
    (LARGE_MODEL / ADAPTER).write_bytes(save(adapter | read_head(folder)))


def write_folder(name: str, weights, folder: Path) -> None:
    backbone, revision = BACKBONES[name]
    graphs = write_fused(AutoConfig.from_pretrained(backbone, revision=revision).to_dict(), weights, folder)
    tokenizer = AutoTokenizer.from_pretrained(backbone, revision=revision).backend_tokenizer
    tokenizer.save(str(folder / TOKENIZER), pretty=False)
    Manifest(
        name=name,
        backbone=backbone,
        backbone_revision=revision,
        input=INPUT,
        decision=Decision(labels=EVASION + SOUNDNESS, temper_branches=True),
        graphs=graphs,
        checksums={path.name: checksum(path) for path in sorted(folder.iterdir())},
    ).write(folder)


def main(checkpoints: Path) -> None:
    write_adapter(checkpoints / "large")
    for name, weights, package in [
        ("default", default_weights(checkpoints / "default"), DEFAULT_MODEL),
        ("large", merge_adapter(backbone_file("large"), LARGE_MODEL / ADAPTER), LARGE_MODEL),
    ]:
        with tempfile.TemporaryDirectory() as scratch:
            write_folder(name, weights, Path(scratch))
            for path in Path(scratch).iterdir():
                if name == "default" or not path.match(WEIGHT_FILES):
                    copyfile(path, package / path.name)


if __name__ == "__main__":
    main(Path(sys.argv[1]))

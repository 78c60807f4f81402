"""Finding the classifier that a user names."""

import re
from functools import lru_cache
from pathlib import Path
from typing import cast

from nonanswer._util.arguments import check_path, check_threads, check_type
from nonanswer._util.files import cache_folder, local_path
from nonanswer.classifiers.base import Classifier
from nonanswer.classifiers.encoder.adapter import assemble_model
from nonanswer.classifiers.encoder.ensemble import Ensemble
from nonanswer.classifiers.encoder.manifest import (
    MANIFEST,
    EnsembleManifest,
    Manifest,
    read_manifest,
    read_packaged_manifest,
)
from nonanswer.classifiers.encoder.model import Encoder
from nonanswer.classifiers.llm.options import LlmOptions, flag
from nonanswer.errors import NonanswerError, require
from nonanswer.records import Measurement

DEFAULT_MODEL = Path(__file__).parent.parent / "default_model"
LARGE_MODEL = DEFAULT_MODEL.with_name("large_model")
LLM_PREFIX = "llm:"


def load(
    model: str | Path | None = None, *, threads: int | None = None, llm: LlmOptions | None = None
) -> Classifier:
    """Load a classifier. Only an LLM is sent any text.

    `model` is `default`, `large`, a model folder, a Hugging Face id or `llm:NAME`. `threads` is how many
    rows a local model works on at once, by default one a core. `llm` holds the options of an LLM.
    """
    model, threads = None if model is None else check_path(model, "model"), check_threads(threads)
    check_type(llm, LlmOptions | None, "llm", "an LlmOptions")
    llm = llm or LlmOptions()
    if not names_llm(model):
        if given := sorted(llm.model_fields_set):
            raise NonanswerError(
                f"{flag(given[0])} is for an LLM. Name one with --model llm:NAME, or drop it."
            )
        return load_local(model, threads)
    name = str(model).removeprefix(LLM_PREFIX).strip()
    if not name:
        raise NonanswerError("Put the server's name for the model after llm:, as in llm:qwen3:8b.")
    require("llm", "openai")
    from nonanswer.classifiers.llm.judge import Cascade, LlmJudge

    if llm.strategy == "cascade":
        return Cascade(name, llm, load_local(llm.local_model, threads))
    return LlmJudge(name, llm)


def names_llm(model: str | Path | None) -> bool:
    return isinstance(model, str) and model.startswith(LLM_PREFIX)


def load_local(model: str | Path | None = None, threads: int | None = None) -> Classifier:
    """Load a model that runs on this machine."""
    folder, manifest = find_model(model)
    if isinstance(manifest, EnsembleManifest):
        return Ensemble(folder, manifest, threads)
    return Encoder(folder, manifest, threads)


@lru_cache(maxsize=1)
def load_default(threads: int | None) -> Encoder:
    """Load the default model for finding questions and threads, which may be asked for file after file."""
    return cast(Encoder, load_local(None, threads))


def find_model(model: str | Path | None) -> tuple[Path, Manifest | EnsembleManifest]:
    """Return a local model's folder and its checked manifest, after any download that it needs.

    A model folder of the user's own that is called `default` or `large` wins over the packaged one.
    """
    name = str(model)
    if model is None or (name in ("default", "large") and not Path(name, MANIFEST).is_file()):
        if name == "large":
            return assemble_model(LARGE_MODEL, "1.6 GB to download, and 0.4 GB more in the cache")
        folder = DEFAULT_MODEL
    else:
        folder = _find_folder(name)
    return folder, read_manifest(folder)


def find_measurements(name: str) -> tuple[Measurement, ...]:
    """Return the measured errors of the packaged model that result rows call `name`, if there is one."""
    for folder in (DEFAULT_MODEL, LARGE_MODEL):
        manifest = read_packaged_manifest(folder)
        if name == manifest.versioned_name:
            return manifest.measurements
    return ()


def _find_folder(name: str) -> Path:
    path = local_path(name)
    if path.is_dir():
        return path
    # A mistyped `models/mine` is not sent to the hub as if it were an id.
    if not re.fullmatch(r"\w[\w.-]*/\w[\w.-]*", name) or path.parent.is_dir():
        raise NonanswerError(
            f"{name}: no such model folder. Name default, large, or a folder that `nonanswer train` wrote."
        )
    return _download(name)


def _download(repository: str) -> Path:
    from huggingface_hub import hf_hub_download, snapshot_download

    # Real files, not the hub cache's links: ONNX Runtime refuses weights that lie outside the graph's folder.
    folder = cache_folder() / "models" / repository
    try:
        hf_hub_download(repository, MANIFEST, local_dir=folder)  # Fails before a foreign model's gigabytes.
        snapshot_download(repository, local_dir=folder)
    except Exception as error:
        raise NonanswerError(
            f"{repository}: not a folder, and no nonanswer model of that name could be fetched from "
            f"Hugging Face ({type(error).__name__}). Check the name and the connection."
        ) from error
    return folder

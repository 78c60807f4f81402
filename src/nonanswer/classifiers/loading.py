"""Finding the classifier that a user names."""

import re
from pathlib import Path

from nonanswer.classifiers.base import Classifier
from nonanswer.classifiers.encoder import Encoder
from nonanswer.classifiers.ensemble import Ensemble
from nonanswer.classifiers.llm.options import LlmOptions, flag
from nonanswer.classifiers.manifest import MANIFEST, EnsembleManifest, read_manifest
from nonanswer.errors import NonanswerError, require
from nonanswer.files import cache_folder, local_path

DEFAULT_MODEL = Path(__file__).parent.parent / "default_model"
LLM_PREFIX = "llm:"


def load(
    model: str | Path | None = None, *, threads: int | None = None, llm: LlmOptions | None = None
) -> Classifier:
    """The default model, a folder, a Hugging Face id, or `llm:NAME`. Only an LLM is sent any text."""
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
    from nonanswer.classifiers.llm.cascade import Cascade
    from nonanswer.classifiers.llm.judge import LlmJudge

    if llm.strategy == "cascade":
        return Cascade(name, llm, load_local(llm.local_model, threads))
    return LlmJudge(name, llm)


def names_llm(model: str | Path | None) -> bool:
    return isinstance(model, str) and model.startswith(LLM_PREFIX)


def load_local(model: str | Path | None = None, threads: int | None = None) -> Classifier:
    """A model that runs on this machine: a folder, a Hugging Face id, or the default model."""
    folder = DEFAULT_MODEL if model is None else _find_folder(str(model))
    manifest = read_manifest(folder)
    if isinstance(manifest, EnsembleManifest):
        return Ensemble(folder, manifest, threads)
    return Encoder(folder, manifest, threads)


def _find_folder(name: str) -> Path:
    path = local_path(name)
    if path.is_dir():
        return path
    # A mistyped `models/mine` is not sent to the hub as if it were an id.
    if not re.fullmatch(r"\w[\w.-]*/\w[\w.-]*", name) or path.parent.is_dir():
        raise NonanswerError(f"{name}: no such model folder. Name a folder that `nonanswer train` wrote.")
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

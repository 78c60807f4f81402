"""Texts as vectors of their subject, for topics."""

import sys
from collections.abc import Callable
from functools import cache, lru_cache
from pathlib import Path

import numpy as np
from tokenizers import Tokenizer

from nonanswer.classifiers.encoder.graphs import open_graph
from nonanswer.classifiers.encoder.manifest import checksum
from nonanswer.errors import NonanswerError
from nonanswer.findings.words import Vectors, embed_words, normalize, split_words

Embed = Callable[[str], Vectors]

MODEL = "Xenova/all-MiniLM-L6-v2"
_REVISION = "751bff37182d3f1213fa05d7196b954e230abad9"
_FILES = {
    "onnx/model_quantized.onnx": "afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1",
    "tokenizer.json": "da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0",
}
_TOKENS = 128
"""How much of a text is read. The model was trained on texts of this length."""
_SMALL_TALK = (
    "Can you tell us anything more about that?",
    "What is your response, and what are you going to do about it?",
    "I don't have anything to announce at this time.",
    "Thank you. Could you give us an update on where things stand?",
    "Well, look, we have been very clear about this, and we will continue to work on it.",
    "Does the President agree with that, and has he spoken to them?",
    "Is the government concerned about these reports?",
    "How should we think about that going forward?",
)
"""What is said on every subject. Its directions are taken out of each vector, which leaves the subject."""


def load_embedder(offline: bool) -> Embed:
    """Return a function from a text to its vector, which depends on that text alone.

    `offline` uses the packaged word vectors in place of the sentence model. A download is announced first.
    """
    embed = _embed_offline if offline else _open_model(*_fetch_model())
    common = np.linalg.qr(np.array([embed(text) for text in _SMALL_TALK]).T).Q

    @lru_cache(maxsize=256)  # The questions of one turn have the same context and reply.
    def embed_subject(text: str) -> Vectors:
        vector = embed(text) if text.strip() else np.zeros(len(common), np.float32)
        subject: Vectors = vector - common @ (vector @ common)
        return subject

    return embed_subject


def _embed_offline(text: str) -> Vectors:
    return embed_words(split_words(text, _TOKENS))


def _fetch_model() -> list[Path]:
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    if not all(isinstance(try_to_load_from_cache(MODEL, name, revision=_REVISION), str) for name in _FILES):
        print(f"Downloading {MODEL} (24 MB) from Hugging Face, once, to match topics.", file=sys.stderr)
    try:
        paths = [Path(hf_hub_download(MODEL, name, revision=_REVISION)) for name in _FILES]
    except Exception as error:
        raise NonanswerError(
            f"{MODEL} could not be downloaded from Hugging Face ({type(error).__name__}). "
            "Check the connection, or add --topics-offline, which needs no download and is less accurate."
        ) from error
    for path, expected in zip(paths, _FILES.values(), strict=True):
        if checksum(path) != expected:
            raise NonanswerError(f"{path.resolve()}: this download is damaged. Delete it and try again.")
    return paths


@cache
def _open_model(graph: Path, vocabulary: Path) -> Embed:
    session, tokenizer = open_graph(graph), Tokenizer.from_file(str(vocabulary))
    tokenizer.no_padding()
    tokenizer.enable_truncation(_TOKENS)

    def embed(text: str) -> Vectors:
        # One text at a time: the other texts of a batch would move the quantisation ranges.
        ids = np.array([tokenizer.encode(text[: 20 * _TOKENS].encode(errors="replace").decode()).ids])
        feed = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        return normalize(session.run(None, feed)[0][0].mean(axis=0))

    return embed

"""Words, with a weight and a vector each, taken from the default model's vocabulary without running it."""

import json
import re
from collections.abc import Iterable
from functools import cache, lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from safetensors import safe_open
from tokenizers import Tokenizer

from nonanswer.classifiers.encoder.weights import EMBEDDINGS, SCALE, WEIGHT_FILES
from nonanswer.classifiers.loading import DEFAULT_MODEL

Vectors = NDArray[np.float32]

_CLITIC = re.compile(r"(?:n?['’]t|['’]\w{1,2})\b")
_WORD = re.compile(r"[^\W_]{1,40}")
_ENDING = re.compile(r"(?:ing|ed|es|s|e)$")
_STEM_LETTERS = 5
_COMMON, _RARE = 6.5, 11.0
"""The surprisal, in nats, at which a word's weight starts to rise ("can"), and at which it reaches 1."""
_LEAST_WEIGHT = 0.02


class Word(NamedTuple):
    stem: str
    weight: float
    """From nearly 0 for "the" to 1 for a word that is rare in general English."""
    vector: Vectors


class _Vocabulary(NamedTuple):
    tokenizer: Tokenizer
    surprisals: Vectors
    embeddings: NDArray[np.int8]
    scales: Vectors
    centre: Vectors


def split_words(text: str, most: int | None = None) -> list[str]:
    """Return the first `most` words of a text, in lower case and without the endings of contractions."""
    words: list[str] = _WORD.findall(_CLITIC.sub("", text[: most and 20 * most].lower()))
    return words[:most]


@lru_cache(maxsize=20_000)
def look_up(word: str) -> Word:
    """Describe a lower-case word. A name is found under its capital letter."""
    tokenizer, surprisals, embeddings, scales, centre = _load_vocabulary()
    spellings = [tokenizer.encode(each, add_special_tokens=False).ids for each in (word, word.capitalize())]
    pieces = min(spellings, key=lambda ids: surprisals[ids].sum())
    weight = (float(surprisals[pieces].sum()) - _COMMON) / (_RARE - _COMMON)
    vector = surprisals[pieces] @ (embeddings[pieces] * scales[pieces] - centre)
    return Word(_ENDING.sub("", word)[:_STEM_LETTERS], min(max(weight, _LEAST_WEIGHT), 1), normalize(vector))


def embed_words(words: Iterable[str]) -> Vectors:
    """Return the weighted mean of the words' vectors, at length 1."""
    total = np.zeros_like(_load_vocabulary().centre)
    for word in map(look_up, dict.fromkeys(words)):
        total += word.weight**2 * word.vector
    return normalize(total)


def normalize(vectors: Vectors) -> Vectors:
    """Scale a vector, or each row of a matrix, to length 1. Zeros stay zeros."""
    scaled: Vectors = vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-9)
    return scaled


@cache
def _load_vocabulary() -> _Vocabulary:
    text = (DEFAULT_MODEL / "tokenizer.json").read_text(encoding="utf-8")
    surprisals = np.array([-score for _, score in json.loads(text)["model"]["vocab"]], np.float32)
    names, tensors = {EMBEDDINGS[0], EMBEDDINGS[0] + SCALE}, {}
    for path in DEFAULT_MODEL.glob(WEIGHT_FILES):
        with safe_open(path, "np") as file:
            tensors |= {name: file.get_tensor(name) for name in names.intersection(file.keys())}
    embeddings, scales = (tensors[name] for name in sorted(names))
    centre = (embeddings[::8] * scales[::8]).mean(axis=0)
    return _Vocabulary(Tokenizer.from_str(text), surprisals, embeddings, scales, centre)

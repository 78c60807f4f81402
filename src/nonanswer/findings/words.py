"""Words, each with a weight for how much it tells, and a vector from the default model's vocabulary."""

import math
import re
from collections.abc import Iterable
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from safetensors import safe_open
from tokenizers import Tokenizer

from nonanswer.classifiers.encoder.weights import EMBEDDINGS, SCALE, WEIGHT_FILES, Weights
from nonanswer.classifiers.loading import DEFAULT_MODEL

Vectors = NDArray[np.float32]

COMMON_WORDS_FILE = Path(__file__).with_name("common_words.tsv")
"""A word, the share of turns with it, and 1 for a likely noun. `benchmarks/common_words.py` writes it."""

_CLITIC = re.compile(r"(?:n?['’]t|['’]\w{1,2})\b")
_WORD = re.compile(r"[^\W_]{1,40}")
_ENDING = re.compile(r"(?:ing|ed|es|s|e)$")
_STEM_LETTERS = 5
_COMMON, _RARE = 0.15, 0.003
"""A word's weight starts to rise when it is in less than this share of turns, and is 1 at that share."""
_LEAST_WEIGHT = 0.02
_NOT_A_NOUN = 0.3
"""How much other words count, beside nouns, towards what a text is about."""


class Word(NamedTuple):
    stem: str
    """Its first letters, which related words share, and now and then an unrelated one."""
    weight: float
    """From nearly 0 for "the" to 1 for a word that is rare in questions and replies."""
    vector: Vectors
    is_noun: bool
    """Whether it is used as a noun, a name or an adjective. A rare word is taken to be."""


class _Vocabulary(NamedTuple):
    tokenizer: Tokenizer
    embeddings: NDArray[np.int8]
    scales: Vectors
    centre: Vectors
    common: dict[str, tuple[float, bool]]


def split_words(text: str, most: int | None = None) -> list[str]:
    """Return the first `most` words of a text, in lower case and without the endings of contractions."""
    words: list[str] = _WORD.findall(_CLITIC.sub("", text[: most and 20 * most].lower()))
    return words[:most]


def strip_ending(word: str) -> str:
    """Return what a word's inflections have in common: `vot` for vote, votes, voted and voting."""
    return _ENDING.sub("", word)


@lru_cache(maxsize=20_000)
def look_up(word: str) -> Word:
    """Describe a lower-case word. A name is found under its capital letter."""
    tokenizer, embeddings, scales, centre, common = _load_vocabulary()
    spellings = (tokenizer.encode(each, add_special_tokens=False).ids for each in (word, word.capitalize()))
    pieces = min(spellings, key=len)
    vector = normalize((embeddings[pieces] * scales[pieces] - centre).sum(axis=0))
    share, is_noun = common.get(word, (_RARE, not word.endswith(("ly", "ed"))))
    weight = min(max(math.log(_COMMON / share) / math.log(_COMMON / _RARE), _LEAST_WEIGHT), 1)
    return Word(strip_ending(word)[:_STEM_LETTERS], weight, vector, is_noun)


def embed_words(words: Iterable[str]) -> Vectors:
    """Return the weighted mean of the words' vectors, at length 1."""
    total = np.zeros_like(_load_vocabulary().centre)
    for word in map(look_up, dict.fromkeys(words)):
        total += word.weight * (1 if word.is_noun else _NOT_A_NOUN) * word.vector
    return normalize(total)


def normalize(vectors: Vectors) -> Vectors:
    """Scale a vector, or each row of a matrix, to length 1. Zeros stay zeros."""
    scaled: Vectors = vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-9)
    return scaled


@cache
def _load_vocabulary() -> _Vocabulary:
    names = {EMBEDDINGS[0], EMBEDDINGS[0] + SCALE}
    tensors: Weights = {}
    for path in DEFAULT_MODEL.glob(WEIGHT_FILES):
        with safe_open(path, "np") as file:
            tensors |= {name: file.get_tensor(name) for name in names.intersection(file.keys())}
    embeddings, scales = (tensors[name] for name in sorted(names))
    centre = (embeddings[::8] * scales[::8]).mean(axis=0)
    lines = map(str.split, COMMON_WORDS_FILE.read_text(encoding="utf-8").splitlines())
    common = {word: (float(share), noun == "1") for word, share, noun in lines}
    return _Vocabulary(
        Tokenizer.from_file(str(DEFAULT_MODEL / "tokenizer.json")), embeddings, scales, centre, common
    )

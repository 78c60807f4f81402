"""Four small models that say how likely a sentence is to ask, and a turn to reply.

Two are linear in words, and their scores feed two sets of boosted trees. `scripts/train_tagger.py` fits them.
"""

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from nonanswer.classifiers.encoder.asking import normalise

WEIGHTS = Path(__file__).with_name("tagger.json")
_ROWS_AT_ONCE = 2048


def list_terms(text: str, first: int, last: int) -> set[str]:
    """List the words and pairs of words among the `first` and `last` words of the text, and how it opens."""
    ends = text if len(text) < 1200 else f"{text[:600]} {text[-600:]}"
    words = re.findall(r"[\w']+|[?.,:—]", re.sub(r"-{2,}|[–…]|\.{3}|-$", "—", normalise(ends)))
    words = [*words[:first], "~", *words[-last:]] if len(words) > first + last else words
    openings = (" ".join(["^", *words[:size]]) for size in (2, 3))
    return {*words, *map(" ".join, pairwise(["^", *words, "$"])), *openings}


def sentence_terms(sentence: str) -> set[str]:
    return list_terms(sentence, 50, 20)


def reply_terms(turn: str) -> set[str]:
    return list_terms(turn, 20, 8)


@dataclass(frozen=True)
class Trees:
    """Complete binary trees, one a row. Node `n` has the children `2n + 1` and `2n + 2`."""

    features: NDArray[np.int64]
    thresholds: NDArray[np.float64]
    leaves: NDArray[np.float64]

    def predict(self, rows: Sequence[Sequence[float]]) -> list[float]:
        """Return the log-odds for each row of features."""
        (count, inner), odds = self.features.shape, []
        trees = np.arange(count)
        for start in range(0, len(rows), _ROWS_AT_ONCE):
            values = np.array(rows[start : start + _ROWS_AT_ONCE], dtype=float)
            nodes = np.zeros((len(values), count), dtype=int)
            for _ in range(inner.bit_length()):
                tested = np.take_along_axis(values, self.features[trees, nodes], axis=1)
                nodes = 2 * nodes + 1 + (tested > self.thresholds[trees, nodes])
            odds += self.leaves[trees, nodes - inner].sum(axis=1).tolist()
        return odds


@dataclass(frozen=True)
class Tagger:
    sentence_weights: Mapping[str, int]
    reply_weights: Mapping[str, int]
    question_trees: Trees
    reply_trees: Trees


def score_terms(terms: set[str], weights: Mapping[str, int]) -> float:
    # The weights are whole hundredths, so that the order of the set cannot change the sum.
    return sum(weights.get(term, 0) for term in terms) / 100


@cache
def load_tagger() -> Tagger:
    stored: dict[str, Any] = json.loads(WEIGHTS.read_bytes())
    trees = (Trees(*map(np.array, stored[name])) for name in ("question_trees", "reply_trees"))
    return Tagger(stored["sentence_weights"], stored["reply_weights"], *trees)

"""A cheap pass over every passage of a long answer, to find those that bear on the question."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import pairwise

from pydantic import BaseModel

_KINDS = ("how many", "how much", "how long", "when", "why", "who", "where", "how", "which", "what")
_STEM_LENGTH = 5


def stems(text: str) -> list[str]:
    return [word[:_STEM_LENGTH] for word in re.findall(r"[^\W_]+|\?", text.lower())]


class Selector(BaseModel, frozen=True):
    """A linear model of which passage decides an exchange's label."""

    rarity: dict[str, float]
    """The inverse document frequency of common stems, from 0 to 1. Any other stem counts as 1."""
    weights: dict[str, float]

    def scores(self, question: str, passages: Sequence[str]) -> list[float]:
        return [
            sum(self.weights.get(name, 0.0) * value for name, value in row.items())
            for row in features(question, passages, self.rarity)
        ]


def features(question: str, passages: Sequence[str], rarity: Mapping[str, float]) -> list[dict[str, float]]:
    asked = stems(question)
    said = [stems(passage) for passage in passages]
    kind = next((kind for kind in _KINDS if re.search(rf"\b{kind}\b", question.lower())), "whether")
    overlap = _overlap(asked, said, rarity)
    asked_pairs = set(pairwise(asked))
    best = max(overlap, default=0.0) or 1.0
    rows = []
    best_so_far = 0.0
    for i, words in enumerate(said):
        row = {f"word:{word}": 0.3 for word in words if rarity.get(word, 1.0) < 0.6}
        row |= {
            f"opens:{' '.join(words[:1])}": 0.5,
            f"from start:{i.bit_length()}": 1.0,
            f"from end:{min(len(said) - 1 - i, 3)}": 1.0,
            f"length:{len(words).bit_length()}": 1.0,
            f"first for {kind}": float(i == 0),
            f"figure for {kind}": float(any(word[0].isdigit() for word in words)),
            "overlap": 3 * overlap[i],
            "share of best overlap": overlap[i] / best,
            "gain in overlap": max(overlap[i] - best_so_far, 0.0) / best,
            "best overlap so far": best_so_far / best,
            "shared pairs": min(len(asked_pairs.intersection(pairwise(words))), 3) / 3,
        }
        for step in (-3, -2, -1, 1, 2):
            if 0 <= i + step < len(said):
                row[f"overlap at {step}"] = overlap[i + step] / best
        best_so_far = max(best_so_far, overlap[i])
        rows.append(row)
    return rows


def _overlap(asked: list[str], said: list[list[str]], rarity: Mapping[str, float]) -> list[float]:
    """Each passage's share of the question's words. Words count for less if the answer is full of them."""
    weight = {word: rarity.get(word, 1.0) ** 2 for word in asked}
    total = sum(weight.values()) or 1.0
    shared = [sorted(weight.keys() & words) for words in said]
    spread = Counter(word for words in shared for word in words)
    return [sum(weight[word] / spread[word] ** 0.3 for word in words) / total for words in shared]

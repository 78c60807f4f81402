"""A linear model of an exchange's words and lengths, whose logits are added to an encoder's."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from pydantic import BaseModel

from nonanswer.classifiers.encoder.decision import Floats
from nonanswer.classifiers.encoder.passages import Passage
from nonanswer.classifiers.encoder.selector import stems


class Lexicon(BaseModel, frozen=True):
    bias: list[float]
    weights: dict[str, list[float]]
    """By feature, a weight for each of the model's labels."""

    def logits(self, question: str, answer: Sequence[Passage]) -> Floats:
        total = np.array(self.bias)
        for name, value in features(question, answer).items():
            if name in self.weights:
                total += np.multiply(self.weights[name], value)
        return total


def features(question: str, answer: Sequence[Passage]) -> dict[str, float]:
    asked, said = stems(question), stems(" ".join(passage.text for passage in answer))
    bags = {"question": _with_pairs(asked), "opening": _with_pairs(said[:20]), "answer": dict.fromkeys(said)}
    topic = {word for word in asked if len(word) > 3}
    return {f"{name}:{term}": len(bag) ** -0.5 for name, bag in bags.items() for term in bag} | {
        f"answer length:{len(said).bit_length()}": 1.0,
        f"question length:{len(asked).bit_length()}": 0.5,
        f"question opens:{''.join(asked[:1])}": 0.5,
        "overlap": len(topic.intersection(said)) / (len(topic) + 1),
        "opening overlap": len(topic.intersection(said[:40])) / (len(topic) + 1),
    }


def _with_pairs(words: list[str]) -> dict[str, None]:
    """Each word and each pair of neighbours once, in a fixed order, so that sums round alike on every run."""
    return dict.fromkeys([*words, *map(" ".join, pairwise(words))])

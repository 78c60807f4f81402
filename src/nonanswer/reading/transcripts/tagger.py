"""Small models that say how likely a sentence is to ask, and a turn to reply.

Three are linear in words, and their scores feed three sets of boosted trees. `scripts/train_tagger.py` fits
them, and must be run again after any change to a function whose name starts with `describe`.
"""

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import pairwise
from pathlib import Path

from nonanswer._util.trees import Trees
from nonanswer.classifiers.encoder.asking import normalise

WEIGHTS = Path(__file__).with_name("tagger.json")
ABSENT = -9.0
"""The score of a sentence or turn that is not there."""


def list_terms(text: str, first: int, last: int) -> set[str]:
    """List the words and pairs of words among the `first` and `last` words of the text, and how it opens."""
    ends = text if len(text) < 1200 else f"{text[:600]} {text[-600:]}"
    words = re.findall(r"[\w']+|[?.,:—]", re.sub(r"-{2,}|[–…]|\.{3}|-$", "—", normalise(ends)))
    words = [*words[:first], "~", *words[-last:]] if len(words) > first + last else words
    openings = (" ".join(["^", *words[:size]]) for size in (2, 3))
    return {*words, *map(" ".join, pairwise(["^", *words, "$"])), *openings}


def sentence_terms(sentences: Sequence[str], response: str = "") -> list[set[str]]:
    """List the terms of each sentence of a turn, with the opening of the next sentence or of the response."""
    openings = [{f"+{term}" for term in list_terms(each[:60], 3, 1)} for each in sentences[1:]]
    openings.append({f">{term}" for term in list_terms(response[:100], 6, 1)})
    return [list_terms(each, 50, 20) | opening for each, opening in zip(sentences, openings, strict=False)]


def turn_terms(turn: str) -> set[str]:
    return list_terms(turn, 20, 8)


@dataclass(frozen=True)
class Tagger:
    words: Mapping[str, Mapping[str, int]]
    trees: Mapping[str, Trees]
    """`roles` scores a turn, `questions` a sentence, and `replies` a turn as the reply to a sentence."""

    def score_sentences(self, sentences: Sequence[str], response: str = "") -> list[float]:
        """Score how much each sentence of a turn sounds like a question. `response` is the next turn."""
        return [score_terms(terms, self.words["question"]) for terms in sentence_terms(sentences, response)]

    def score_turn(self, text: str) -> tuple[float, float]:
        """Score how much the words sound like a reply, and like a heckle, hand-off or other interjection."""
        terms = turn_terms(text)
        return score_terms(terms, self.words["reply"]), score_terms(terms, self.words["interjection"])


def score_terms(terms: set[str], weights: Mapping[str, int]) -> float:
    # The weights are whole hundredths, so that the order of the set cannot change the sum.
    return sum(weights.get(term, 0) for term in terms) / 100


@cache
def load_tagger() -> Tagger:
    stored = json.loads(WEIGHTS.read_bytes())
    trees = {name: Trees.from_lists(parts) for name, parts in stored["trees"].items()}
    return Tagger(stored["words"], trees)

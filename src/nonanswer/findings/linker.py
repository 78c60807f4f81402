"""How likely two questions are to be in one thread, in two steps that `benchmarks/fit_linker.py` fits.

Boosted trees score every possible link by its words. The default model reads the pairs that may be right.
"""

import json
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from heapq import nlargest
from itertools import groupby
from pathlib import Path

import numpy as np

from nonanswer._util.text import squeeze
from nonanswer._util.trees import Trees
from nonanswer.classifiers.encoder.decision import Floats
from nonanswer.classifiers.encoder.inputs import Part
from nonanswer.classifiers.encoder.model import Encoder
from nonanswer.findings.links import SAID_AGAIN, Pair, describe_links
from nonanswer.findings.turns import share_turn
from nonanswer.records import Exchange

Odds = dict[Pair, float]
"""The log-odds of each link, in the order of the later questions."""
ReadPairs = Callable[[Sequence[tuple[Exchange, Exchange]]], Iterable[Floats]]
"""`read_pairs` with a model, or something that stands in front of it."""

WEIGHTS = Path(__file__).with_name("linker.json")

_WORTH_READING = -2.2
"""The model reads a link that the trees put above these log-odds, which are one in ten."""
_VERBATIM = 1.5
"""The least log-odds of a question that is said again. Over four in five are in one thread, but they are too
rare in the labels for the trees to learn that."""
_MOST_READ = 3
"""It reads at most this many links of one question."""
_QUESTION_TOKENS, _PREAMBLE_TOKENS, _REPLY_TOKENS = 40, 16, 24
"""It reads the end of each question and of the words before it, and the start of the earlier reply."""
_ENOUGH_TEXT = 500
"""In characters: more than any of those."""


@dataclass(frozen=True)
class Linker:
    trees: Trees
    reading: Floats
    """The weights of 1, the trees' log-odds and what `read_pairs` gives."""

    def score(self, exchanges: Sequence[Exchange], read: ReadPairs | None) -> Odds:
        """Score the possible links of one event. Without `read`, the model's step is left out."""
        odds: Odds = {}
        verbatim: list[Pair] = []
        for links in describe_links(exchanges):
            scores = self.trees.predict([list(features.values()) for features in links.values()])
            odds |= zip(links, scores, strict=True)
            verbatim += (pair for pair, features in links.items() if features[SAID_AGAIN])
        if read and (chosen := choose_for_reading(odds)):
            states = read([(exchanges[earlier], exchanges[later]) for earlier, later in chosen])
            for pair, state in zip(chosen, states, strict=True):
                odds[pair] = float(self.reading @ np.r_[1, odds[pair], state])
        return odds | {pair: max(odds[pair], _VERBATIM) for pair in verbatim}


@cache
def load_linker() -> Linker:
    stored = json.loads(WEIGHTS.read_bytes())
    return Linker(Trees.from_lists(stored["trees"]), np.array(stored["reading"]))


def choose_for_reading(odds: Mapping[Pair, float]) -> list[Pair]:
    """List each question's best links, as far as they may be right."""
    possible = (pair for pair in odds if odds[pair] > _WORTH_READING)
    return [
        pair
        for _, theirs in groupby(possible, lambda pair: pair.later)
        for pair in nlargest(_MOST_READ, theirs, key=odds.__getitem__)
    ]


def read_pairs(model: Encoder, pairs: Sequence[tuple[Exchange, Exchange]]) -> Iterator[Floats]:
    """Let the default model read each later question as if it were the end of the reply to the earlier.

    The model has learnt to tell whether a reply takes up its question, so its states show whether this does.
    """
    tokenizer = model.tokeniser.tokenizer
    [closing] = tokenizer.encode("").ids

    def encode(text: str, part: Part, kept: slice = slice(None)) -> list[tuple[int, Part]]:
        text = text[:_ENOUGH_TEXT] if kept.stop else text[-_ENOUGH_TEXT:]
        valid = squeeze(text).encode(errors="replace").decode()
        return [(token, part) for token in tokenizer.encode(valid, add_special_tokens=False).ids[kept]]

    def preamble(exchange: Exchange, part: Part) -> list[tuple[int, Part]]:
        before = exchange.context[: max(exchange.context.find(exchange.question), 0)]
        return encode(before, part, slice(-_PREAMBLE_TOKENS, None))

    def lay_out(earlier: Exchange, later: Exchange) -> list[tuple[int, Part]]:
        row = preamble(earlier, Part.CONTEXT)
        row[:0] = encode("Context:", Part.TEMPLATE) if row else []
        row += encode("Question:", Part.TEMPLATE)
        row += encode(earlier.question, Part.QUESTION, slice(-_QUESTION_TOKENS, None))
        row += encode("Answer:", Part.TEMPLATE)
        if not share_turn(earlier, later):
            row += encode(earlier.answer, Part.CONTEXT, slice(_REPLY_TOKENS)) + encode("...", Part.CONTEXT)
            row += preamble(later, Part.ANSWER)
        row += encode(later.question, Part.ANSWER, slice(-_QUESTION_TOKENS, None))
        return [*row, (closing, Part.TEMPLATE)]

    # The last state is the evidence's, which means nothing here.
    return (pooled[:-1].ravel() for pooled in model.pool(lay_out(*pair) for pair in pairs))

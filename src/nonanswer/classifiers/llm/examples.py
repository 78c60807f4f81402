"""The examples that prompts show: shipped, drawn from labelled rows, or mined from a model's confusions."""

import re
import tomllib
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import zip_longest
from pathlib import Path

from nonanswer._util.text import squeeze
from nonanswer.errors import NonanswerError
from nonanswer.records import Exchange, Labelled
from nonanswer.taxonomy import EVASION

SHORT_ANSWER = 120
"""In words. Shorter answers are used first. None is cut, since its label may rest on any part of it."""
MINED_PAIRS = 6
"""How many of the pairs of labels that a model confuses get examples from the user's rows."""


@dataclass(frozen=True, slots=True)
class Example:
    exchange: Exchange
    label: str
    words: str = field(init=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "words", _normalise_answer(self.exchange))

    def to_prompt(self, label: str | None = None) -> dict[str, str]:
        question, answer = squeeze(self.exchange.question), squeeze(self.exchange.answer)
        return {"question": question, "answer": answer, "label": label or self.label}


Contrasts = dict[frozenset[str], list[Example]]
"""For a pair of labels that get confused, an example of each."""


def read_contrasts() -> Contrasts:
    contrasts = {}
    for answers in tomllib.loads(Path(__file__).with_name("contrasts.toml").read_text("utf-8"))["contrast"]:
        question = answers.pop("question")
        contrasts[frozenset(answers)] = [Example(Exchange(question, answers[name]), name) for name in answers]
    return contrasts


def collect_examples(rows: Iterable[Labelled]) -> list[Example]:
    examples = [
        Example(row.exchange, row.evasion)
        for row in rows
        if row.evasion and row.exchange.question.strip() and row.exchange.answer.strip()
    ]
    if not examples:
        raise NonanswerError("--examples: no row has a question, an answer and one evasion label.")
    return examples


def interleave_labels(examples: Sequence[Example]) -> list[Example]:
    """Take one of each label in turn, the commonest first, in an order that the file's does not affect."""

    def rank(example: Example) -> tuple[int, str]:
        return max(len(example.exchange.answer.split()), SHORT_ANSWER), example.exchange.digest

    counts = Counter(example.label for example in examples)
    piles = [
        sorted((example for example in examples if example.label == label), key=rank)
        for label in sorted(EVASION, key=lambda label: -counts[label])
    ]
    return [example for turn in zip_longest(*piles) for example in turn if example]


def drop_same_answer(examples: Iterable[Example], exchange: Exchange) -> list[Example]:
    """Leave out the row being judged, and any other question put to the same answer."""
    words = _normalise_answer(exchange)
    return [example for example in examples if example.words != words]


def mine_contrasts(examples: Sequence[Example], predicted: Sequence[str | None]) -> Contrasts:
    """Pick a row of each label for the pairs most confused: one mistaken for the other, if there is one."""
    trials = list(zip(examples, predicted, strict=True))
    confusions = Counter(
        frozenset((row.label, guess)) for row, guess in trials if guess and guess != row.label
    )
    contrasts: Contrasts = {}
    for pair, _ in confusions.most_common(MINED_PAIRS):
        contrasts[pair] = []
        for label in sorted(pair):
            rows = [row for row, _ in trials if row.label == label]
            mistaken = [row for row, guess in trials if row.label == label and {label, guess} == pair]
            contrasts[pair] += (mistaken or rows)[:1]
    return contrasts


def _normalise_answer(exchange: Exchange) -> str:
    return "".join(re.findall(r"\w+", exchange.answer.casefold()))

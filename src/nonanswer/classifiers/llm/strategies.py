"""The ways of putting exchanges to a model."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

from nonanswer.classifiers.llm import examples
from nonanswer.classifiers.llm.examples import Contrasts, Example, drop_same_answer
from nonanswer.classifiers.llm.session import Session
from nonanswer.classifiers.llm.tasks import OTHER, LlmLabel, Task
from nonanswer.records import Exchange
from nonanswer.taxonomy import CLARITY_OF, EVASION, MEANING

NON_REPLIES = tuple(label for label in EVASION if CLARITY_OF[label] == "Clear Non-Reply")
REPLIES = tuple(label for label in EVASION if label not in NON_REPLIES)
MINING_ROWS = 90
_ZERO_SHOT_PAIRS = 4  # KCLarity's prompt illustrates the same four pairs that open contrasts.toml.


class Strategies:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._options = session.options
        self._shipped = examples.read_contrasts()
        rows = self._options.examples
        self._examples = examples.interleave_labels(
            examples.collect_examples(rows) if rows else _flatten(self._shipped)
        )

    def zero_shot(self, exchanges: Sequence[Exchange]) -> list[LlmLabel]:
        shown = _flatten(dict(list(self._shipped.items())[:_ZERO_SHOT_PAIRS]))
        return self._session.ask(
            [self._task("zero-shot", each, drop_same_answer(shown, each)) for each in exchanges]
        )

    def few_shot(self, exchanges: Sequence[Exchange]) -> list[LlmLabel]:
        shots = self._options.shots
        return self._session.ask(
            [
                self._task("few-shot", each, drop_same_answer(self._examples, each)[:shots])
                for each in exchanges
            ]
        )

    def staged(self, exchanges: Sequence[Exchange]) -> list[LlmLabel]:
        if not exchanges:  # Mining is paid for, so it waits until there is a row to judge.
            return []
        return self._vote(self._stages(exchanges, self._contrasts, self._samples))

    def review(self, exchanges: Sequence[Exchange], candidates: Sequence[tuple[str, ...]]) -> list[LlmLabel]:
        tasks = [
            replace(self._stage("review", exchange, self._shipped, sample), candidates=labels)
            for exchange, labels in zip(exchanges, candidates, strict=True)
            for sample in self._samples
        ]
        return self._vote(self._session.ask(tasks))

    @property
    def _samples(self) -> Sequence[int | None]:
        return range(self._options.samples) if self._options.samples > 1 else [None]

    @cached_property
    def _contrasts(self) -> Contrasts:
        if not self._options.examples:
            return self._shipped
        trial = self._examples[:MINING_ROWS]
        found = self._stages([example.exchange for example in trial], self._shipped, [None])
        return self._shipped | examples.mine_contrasts(trial, [judgement.label for judgement in found])

    def _stages(
        self, exchanges: Sequence[Exchange], contrasts: Contrasts, samples: Sequence[int | None]
    ) -> list[LlmLabel]:
        gates = [self._stage("gate", each, contrasts, sample) for each in exchanges for sample in samples]
        judgements = self._session.ask(gates)
        second = {}
        for i, (gate, found) in enumerate(zip(gates, judgements, strict=True)):
            if found.label == OTHER:
                second[i] = self._stage("label", gate.exchange, contrasts, gate.sample)
            elif found.label and not found.sure:
                review = self._stage("review", gate.exchange, contrasts, gate.sample)
                second[i] = replace(review, candidates=(found.label,))
        for i, found in zip(second, self._session.ask(list(second.values())), strict=True):
            judgements[i] = found
        return judgements

    def _stage(self, name: str, exchange: Exchange, contrasts: Contrasts, sample: int | None) -> Task:
        """The gate sees the pairs with a non-reply in them, the second stage the rest, and a review all."""
        labels = {"gate": (*NON_REPLIES, OTHER), "label": REPLIES, "review": EVASION}[name]
        if name != "review":
            at_gate = name == "gate"
            contrasts = {
                pair: rows for pair, rows in contrasts.items() if pair.isdisjoint(NON_REPLIES) != at_gate
            }
        task = self._task(
            name, exchange, drop_same_answer(_flatten(contrasts), exchange), labels, reasoned=True
        )
        return replace(task, sample=sample)

    def _task(
        self,
        name: str,
        exchange: Exchange,
        shown: Sequence[Example],
        labels: tuple[str, ...] = EVASION,
        *,
        reasoned: bool = False,
    ) -> Task:
        instructions = self._session.prompts.render(
            name,
            labels=labels,
            meaning=MEANING,
            reasoned=reasoned,
            examples=[example.to_prompt(None if example.label in labels else OTHER) for example in shown],
        )
        return Task(exchange, instructions, labels, reasoned)

    def _vote(self, judgements: list[LlmLabel]) -> list[LlmLabel]:
        size = self._options.samples
        return [vote(judgements[i : i + size]) for i in range(0, len(judgements), size)]


def vote(samples: Sequence[LlmLabel]) -> LlmLabel:
    """The commonest label within the commonest clarity level. A tie goes to the earlier sample."""
    labels = [sample.label for sample in samples if sample.label]
    if len(samples) == 1 or not labels:
        return samples[0]
    [(clarity, agreeing)] = Counter(CLARITY_OF[label] for label in labels).most_common(1)
    [(label, votes)] = Counter(label for label in labels if CLARITY_OF[label] == clarity).most_common(1)
    winner = next(sample for sample in samples if sample.label == label)
    reason = f"{winner.reason} ({votes} of {len(samples)} samples)"
    return replace(winner, reason=reason, sure=bool(winner.sure) and agreeing == len(samples))


def _flatten(contrasts: Contrasts) -> list[Example]:
    """A row that was mined for several pairs is shown once."""
    return list({row.exchange.digest: row for rows in contrasts.values() for row in rows}.values())

"""The ways of putting exchanges to a model."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

from nonanswer.classifiers.llm.examples import (
    Contrasts,
    Example,
    collect_examples,
    drop_same_answer,
    interleave_labels,
    mine_contrasts,
    read_contrasts,
)
from nonanswer.classifiers.llm.session import Session
from nonanswer.classifiers.llm.tasks import OTHER, Form, LlmLabel, Task
from nonanswer.records import Exchange
from nonanswer.taxonomy import CLARITY_OF, EVASION, MEANING

NON_REPLIES = tuple(label for label in EVASION if CLARITY_OF[label] == "Clear Non-Reply")
REPLIES = tuple(label for label in EVASION if label not in NON_REPLIES)
MINING_ROWS = 90
"""How many of the user's examples `staged` judges, to find which labels the model confuses."""
_ZERO_SHOT_PAIRS = 4  # KCLarity's prompt illustrates the same four pairs that open contrasts.toml.

Candidates = Sequence[tuple[str, ...]]
"""For each exchange, the labels that a first reading favoured, best first."""


class Strategies:
    """Each public method returns one label for each exchange, in order."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._options = session.options
        self._shipped = read_contrasts()
        rows = self._options.examples
        self._examples = interleave_labels(collect_examples(rows) if rows else _flatten(self._shipped))

    def guide(self, exchanges: Sequence[Exchange], candidates: Candidates = ()) -> list[LlmLabel]:
        instructions = self._session.prompts.render(
            "guide", labels=EVASION, meaning=MEANING, candidates=bool(candidates)
        )
        tasks = [
            Task(exchange, instructions, EVASION, "sentence", labels, sample)
            for exchange, labels in zip(exchanges, candidates or [()] * len(exchanges), strict=True)
            for sample in self._samples
        ]
        return self._vote([weigh_second_choice(found) for found in self._session.ask(tasks)])

    def zero_shot(self, exchanges: Sequence[Exchange]) -> list[LlmLabel]:
        shown = _flatten(dict(list(self._shipped.items())[:_ZERO_SHOT_PAIRS]))
        return self._session.ask(
            [self._build_task("zero-shot", each, drop_same_answer(shown, each)) for each in exchanges]
        )

    def few_shot(self, exchanges: Sequence[Exchange]) -> list[LlmLabel]:
        shots = self._options.shots
        tasks = [
            self._build_task("few-shot", each, drop_same_answer(self._examples, each)[:shots])
            for each in exchanges
        ]
        return self._session.ask(tasks)

    def staged(self, exchanges: Sequence[Exchange]) -> list[LlmLabel]:
        if not exchanges:  # Mining is paid for, so it waits until there is a row to judge.
            return []
        return self._vote(self._run_stages(exchanges, self._contrasts, self._samples))

    def review(self, exchanges: Sequence[Exchange], candidates: Candidates) -> list[LlmLabel]:
        """Ask about a cascade's doubtful rows, with the guide unless the user's templates are `staged`'s."""
        if not self._session.prompts.are_for_staged:
            return self.guide(exchanges, candidates)
        tasks = [
            replace(self._build_stage("review", exchange, self._shipped, sample), candidates=labels)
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
        found = self._run_stages([example.exchange for example in trial], self._shipped, [None])
        return self._shipped | mine_contrasts(trial, [each.label for each in found])

    def _run_stages(
        self, exchanges: Sequence[Exchange], contrasts: Contrasts, samples: Sequence[int | None]
    ) -> list[LlmLabel]:
        gates = [self._build_stage("gate", each, contrasts, n) for each in exchanges for n in samples]
        labels = self._session.ask(gates)
        second = {}
        for i, (gate, found) in enumerate(zip(gates, labels, strict=True)):
            if found.label and not found.sure:
                review = self._build_stage("review", gate.exchange, contrasts, gate.sample)
                second[i] = replace(review, candidates=() if found.label == OTHER else (found.label,))
            elif found.label == OTHER:
                second[i] = self._build_stage("label", gate.exchange, contrasts, gate.sample)
        for i, found in zip(second, self._session.ask(list(second.values())), strict=True):
            labels[i] = found
        return labels

    def _build_stage(self, name: str, exchange: Exchange, contrasts: Contrasts, sample: int | None) -> Task:
        """The gate sees the pairs with a non-reply in them, the second stage the rest, and a review all."""
        labels = {"gate": (*NON_REPLIES, OTHER), "label": REPLIES, "review": EVASION}[name]
        if name != "review":
            at_gate = name == "gate"
            contrasts = {
                pair: rows for pair, rows in contrasts.items() if pair.isdisjoint(NON_REPLIES) != at_gate
            }
        shown = drop_same_answer(_flatten(contrasts), exchange)
        return replace(self._build_task(name, exchange, shown, labels, "quote"), sample=sample)

    def _build_task(
        self,
        name: str,
        exchange: Exchange,
        shown: Sequence[Example],
        labels: tuple[str, ...] = EVASION,
        form: Form = "label",
    ) -> Task:
        levels = dict.fromkeys(map(CLARITY_OF.get, labels))
        instructions = self._session.prompts.render(
            name,
            labels=labels,
            groups=[[label for label in labels if CLARITY_OF.get(label) == level] for level in levels],
            meaning=MEANING,
            reasoned=form == "quote",
            examples=[example.to_prompt(None if example.label in labels else OTHER) for example in shown],
        )
        return Task(exchange, instructions, labels, form)

    def _vote(self, labels: list[LlmLabel]) -> list[LlmLabel]:
        size = self._options.samples
        return [vote(labels[i : i + size]) for i in range(0, len(labels), size)]


def weigh_second_choice(found: LlmLabel) -> LlmLabel:
    """Mark a label unsure if its two choices differ in clarity, and let an Ambivalent one beat Explicit.

    An LLM's first choice is Explicit about half as often again as people's. docs/llm.md has the figures.
    """
    if found.label is None:
        return found
    other_level = CLARITY_OF[found.second or found.label]
    if found.label == "Explicit" and other_level == "Ambivalent":
        reason = f"{found.reason} (Explicit was the first choice, but a close one.)".strip()
        return replace(found, label=found.second, second=found.label, sure=False, reason=reason)
    return replace(found, sure=other_level == CLARITY_OF[found.label])


def vote(samples: Sequence[LlmLabel]) -> LlmLabel:
    """Pick the commonest label within the commonest clarity level. A tie goes to the earlier sample."""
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

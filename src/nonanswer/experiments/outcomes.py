"""What the runs of one system predicted, each alone and as an ensemble."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from nonanswer.classifiers.encoder.decision import Choice, Decision, Floats
from nonanswer.classifiers.encoder.ensemble import combine
from nonanswer.experiments.data import Data
from nonanswer.experiments.runs import Run
from nonanswer.experiments.scores import Scores, measure, over_runs
from nonanswer.records import Labelled
from nonanswer.training.recipe import Recipe


@dataclass(frozen=True)
class Outcome:
    recipe: Recipe
    runs: Sequence[Run]
    data: Data

    @cached_property
    def decision(self) -> Decision:
        """The most probable label, as in both papers."""
        return Decision(labels=self.recipe.head.labels, first="evasion")

    @cached_property
    def held_out(self) -> list[int]:
        """The training rows that some run held out. Every seed holds out the same."""
        return sorted({number for run in self.runs for number in run.validation})

    @cached_property
    def held_out_rows(self) -> list[Labelled]:
        return [self.data.train[i] for i in self.held_out]

    @cached_property
    def logits_by_seed(self) -> Floats:
        """Out of fold, of the shape (seeds, held-out rows, labels)."""
        seeds = list(dict.fromkeys(run.recipe.seed for run in self.runs))
        logits = np.zeros((len(seeds), len(self.data.train), len(self.decision.labels)))
        for run in self.runs:
            logits[seeds.index(run.recipe.seed), run.validation] = run.validation_logits
        return logits[:, self.held_out]

    @cached_property
    def test_logits(self) -> Floats:
        """Of the shape (runs, test rows, labels)."""
        return np.array([run.test_logits for run in self.runs])

    @cached_property
    def each_on_test(self) -> list[list[Labelled]]:
        return [self.predictions(logits, self.data.test) for logits in self.test_logits]

    @cached_property
    def fold_scores(self) -> list[dict[str, float]]:
        """Of each run, on the rows that it held out."""
        golds = [[self.data.train[i] for i in run.validation] for run in self.runs]
        return [
            measure(self.predictions(run.validation_logits, gold), gold)
            for run, gold in zip(self.runs, golds, strict=True)
        ]

    @cached_property
    def out_of_fold(self) -> list[Labelled]:
        return self._combined(self.logits_by_seed, self.held_out_rows)

    @cached_property
    def ensemble_on_test(self) -> list[Labelled]:
        return self._combined(self.test_logits, self.data.test)

    def scores(self, name: str) -> Scores:
        return (
            over_runs(f"{name}/test", (measure(each, self.data.test) for each in self.each_on_test))
            | over_runs(f"{name}/fold", self.fold_scores)
            | over_runs(f"{name}/oof", [measure(self.out_of_fold, self.held_out_rows)])
            | over_runs(f"{name}/ensemble", [measure(self.ensemble_on_test, self.data.test)])
        )

    def predictions(self, logits: Floats, gold: Sequence[Labelled]) -> list[Labelled]:
        return _as_rows(map(self.decision.choose, logits), gold)

    def _combined(self, logits: Floats, gold: Sequence[Labelled]) -> list[Labelled]:
        assert self.recipe.ensemble
        rule = self.recipe.ensemble.combine
        return _as_rows((combine(self.decision, each, rule) for each in logits.swapaxes(0, 1)), gold)


def _as_rows(choices: Iterable[Choice], gold: Sequence[Labelled]) -> list[Labelled]:
    pairs = zip(choices, gold, strict=True)
    return [Labelled(row.exchange, choice.clarity, choice.evasion) for choice, row in pairs]

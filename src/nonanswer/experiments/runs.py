"""A grid's stored runs, each named by its recipe and data, and what a system's runs predicted."""

import json
import shutil
import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path
from threading import Lock

import numpy as np

from nonanswer.classifiers.encoder.decision import Choice, Decision, Floats
from nonanswer.classifiers.encoder.ensemble import combine
from nonanswer.errors import NonanswerError
from nonanswer.experiments.data import Dataset, DataSource
from nonanswer.experiments.paper import Scale
from nonanswer.experiments.scores import Scores, collect_scores, compute_scores
from nonanswer.records import Labelled
from nonanswer.training.fingerprints import run_digest
from nonanswer.training.fit.runs import Run, gather_held_out
from nonanswer.training.recipe import Recipe

_one_at_a_time = Lock()
"""Torch has one random state for the process, so a worker's threads must take turns."""


@dataclass(frozen=True)
class RunStore:
    """The runs on one set of data. It is small, so that it can be sent to a cluster's workers."""

    folder: Path
    base: Path
    """What the recipes' paths are relative to."""
    source: DataSource
    scale: Scale
    data_digest: str

    def path(self, recipe: Recipe) -> Path:
        return self.folder / f"{run_digest(recipe, self.base, self.data_digest)[:16]}.npz"

    def read(self, recipe: Recipe) -> Run:
        return Run.read(recipe, self.path(recipe))

    def train(self, job: tuple[Recipe, Path]) -> float:
        """Train a recipe into the path that the client found for it, and give the seconds that it took."""
        import torch

        recipe, path = job
        if not self.folder.is_dir():
            raise NonanswerError(f"{self.folder}: a worker cannot see this. Put -o on a shared file system.")
        with _one_at_a_time:
            started, threads = time.monotonic(), torch.get_num_threads()
            data = _data(self.source, self.scale.rows, self.data_digest)
            if data.digest != self.data_digest or self.path(recipe) != path:
                raise NonanswerError(
                    "A run found other inputs than the grid began with. Leave them unchanged, and on a "
                    "cluster give every machine the same files and the same version of nonanswer."
                )
            torch.set_num_threads(self.scale.threads or threads)
            try:
                if not path.exists():  # A worker may have died between finishing and saying so.
                    self._fit(recipe, data, path)
            finally:
                torch.set_num_threads(threads)
            return time.monotonic() - started

    def _fit(self, recipe: Recipe, data: Dataset, path: Path) -> None:
        from nonanswer.training.fit.fitting import fit

        work = path.with_suffix(".unfinished")
        fitted = fit(recipe, self.base, data.train, work)
        record = {"recipe": recipe.model_dump(), "revision": fitted.revision, "epochs": fitted.epoch_scores}
        path.with_suffix(".json").write_text(json.dumps(record, indent=2), encoding="utf-8")
        fitted.predict_held_out(data.train, data.test).save(path)
        shutil.rmtree(work)


@lru_cache(maxsize=1)
def _data(source: DataSource, rows: int | None, _digest: str) -> Dataset:
    return source.read().sample(rows)


@dataclass(frozen=True)
class SystemRuns:
    recipe: Recipe
    runs: Sequence[Run]
    data: Dataset

    @cached_property
    def decision(self) -> Decision:
        """The most probable label, as in both papers."""
        return Decision(labels=self.recipe.head.labels, first="evasion")

    @cached_property
    def _held_out(self) -> tuple[list[int], Floats]:
        return gather_held_out(self.runs)

    @cached_property
    def held_out_rows(self) -> list[Labelled]:
        """The training rows that some run held out. Every seed holds out the same."""
        return [self.data.train[i] for i in self._held_out[0]]

    @property
    def logits_by_seed(self) -> Floats:
        """Out of fold, of the shape (seeds, held-out rows, labels)."""
        return self._held_out[1]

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
            compute_scores(self.predictions(run.validation_logits, gold), gold)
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
            collect_scores(
                f"{name}/test", (compute_scores(each, self.data.test) for each in self.each_on_test)
            )
            | collect_scores(f"{name}/fold", self.fold_scores)
            | collect_scores(f"{name}/oof", [compute_scores(self.out_of_fold, self.held_out_rows)])
            | collect_scores(f"{name}/ensemble", [compute_scores(self.ensemble_on_test, self.data.test)])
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

"""One run of a grid. What it leaves is its logits, under a name that its recipe and data decide."""

import json
import shutil
import time
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from threading import Lock

import numpy as np

from nonanswer._util.files import whole_file
from nonanswer.classifiers.encoder.decision import Floats
from nonanswer.errors import NonanswerError
from nonanswer.experiments.data import Data, Source
from nonanswer.experiments.paper import Scale
from nonanswer.training.identity import run_digest
from nonanswer.training.recipe import Recipe

_one_at_a_time = Lock()
"""Torch has one random state for the process, so a worker's threads must take turns."""


@dataclass(frozen=True)
class Run:
    recipe: Recipe
    validation: list[int]
    """Numbers of training rows."""
    validation_logits: Floats
    test_logits: Floats


@dataclass(frozen=True)
class Store:
    """The runs on one set of data. It is small, so that it can be sent to a cluster's workers."""

    folder: Path
    base: Path
    """What the recipes' paths are relative to."""
    source: Source
    scale: Scale
    data_digest: str

    def path(self, recipe: Recipe) -> Path:
        return self.folder / f"{run_digest(recipe, self.base, self.data_digest)[:16]}.npz"

    def read(self, recipe: Recipe) -> Run:
        path = self.path(recipe)
        try:
            with np.load(path) as saved:
                return Run(
                    recipe, saved["validation"].tolist(), saved["validation_logits"], saved["test_logits"]
                )
        except Exception as error:  # numpy and zipfile raise half a dozen kinds of error for a damaged file.
            raise NonanswerError(
                f"{path}: this run is missing or damaged. Delete it and run again."
            ) from error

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

    def _fit(self, recipe: Recipe, data: Data, path: Path) -> None:
        from nonanswer.training.fit.fitting import fit

        work = path.with_suffix(".unfinished")
        fitted = fit(recipe, self.base, data.train, work)
        record = {"recipe": recipe.model_dump(), "revision": fitted.revision, "epochs": fitted.epoch_scores}
        path.with_suffix(".json").write_text(json.dumps(record, indent=2), encoding="utf-8")
        with whole_file(path) as scratch:
            np.savez(
                scratch,
                validation=fitted.validation,
                validation_logits=fitted.logits([data.train[i].exchange for i in fitted.validation]),
                test_logits=fitted.logits([row.exchange for row in data.test]),
            )
        shutil.rmtree(work)


@lru_cache(maxsize=1)
def _data(source: Source, rows: int | None, _digest: str) -> Data:
    return source.read().sample(rows)

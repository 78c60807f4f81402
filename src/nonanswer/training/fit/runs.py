"""What one run predicted for rows that it did not train on: for folds, ensembles and grids alike."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from nonanswer._util.files import whole_file
from nonanswer.classifiers.encoder.decision import Floats
from nonanswer.errors import NonanswerError
from nonanswer.training.recipe import Recipe


@dataclass(frozen=True)
class Run:
    recipe: Recipe
    validation: list[int]
    """Numbers of rows of the main data."""
    validation_logits: Floats
    test_logits: Floats

    def save(self, path: Path) -> None:
        with whole_file(path) as scratch:
            np.savez(
                scratch,
                validation=self.validation,
                validation_logits=self.validation_logits,
                test_logits=self.test_logits,
            )

    @classmethod
    def read(cls, recipe: Recipe, path: Path) -> "Run":
        try:
            with np.load(path) as saved:
                return cls(
                    recipe, saved["validation"].tolist(), saved["validation_logits"], saved["test_logits"]
                )
        except Exception as error:  # numpy and zipfile raise half a dozen kinds of error for a damaged file.
            raise NonanswerError(
                f"{path}: this run is missing or damaged. Delete it and run again."
            ) from error


def gather_held_out(runs: Iterable[Run]) -> tuple[list[int], Floats]:
    """Return the rows that the runs held out, and their logits, of the shape (seeds, rows, labels)."""
    found = defaultdict(list)
    for run in runs:
        for number, logits in zip(run.validation, run.validation_logits, strict=True):
            found[number].append(logits)
    numbers = sorted(found)
    return numbers, np.array([found[i] for i in numbers], np.float64).swapaxes(0, 1)

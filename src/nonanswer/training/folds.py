"""Cross-validation for a model that is trained on every row, and so has none left to be measured on."""

import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from nonanswer.classifiers.decision import Floats
from nonanswer.classifiers.encoder import Encoder
from nonanswer.files import whole_file
from nonanswer.records import Labelled
from nonanswer.training.examples import usable
from nonanswer.training.fitting import fit
from nonanswer.training.folder import write_weights
from nonanswer.training.progress import log
from nonanswer.training.recipe import Recipe
from nonanswer.training.splits import split_rows


@dataclass(frozen=True)
class Fold:
    train: list[int]
    validation: list[int]
    logits: Floats
    """Of the validation rows, through the exported weights, without the lexicon."""


def cross_validate(
    recipe: Recipe, base: Path, rows: Sequence[Labelled], work: Path, device: str | None
) -> list[Fold]:
    """Train a model for each fold, and keep only its logits. The folds share the trunk's cache in `work`."""
    folds = []
    for number, member in enumerate(recipe.folds()):
        train, validation = split_rows(rows, usable(rows, member), member.split)
        saved, own = work / f"fold{number}.npy", work / f"fold{number}"
        if not saved.exists():
            log.info("Fold %d of %d", number + 1, recipe.split.folds)
            fitted = fit(member, base, rows, own, device, cache=work)
            shutil.rmtree(own / "model", ignore_errors=True)
            model = Encoder(own / "model", write_weights(fitted, own / "model"))
            with whole_file(saved) as scratch:
                np.save(scratch, model.logits([rows[i].exchange for i in validation]))
            shutil.rmtree(own)
        folds.append(Fold(train, validation, np.load(saved)))
    return folds

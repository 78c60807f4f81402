"""Cross-validation for a model that is trained on every row, and so has none left to be measured on."""

import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from nonanswer._util.files import whole_file
from nonanswer.classifiers.encoder.decision import Floats
from nonanswer.classifiers.encoder.model import Encoder
from nonanswer.records import Exchange, Labelled
from nonanswer.training.data.examples import find_usable_rows
from nonanswer.training.data.splits import split_rows
from nonanswer.training.export.folder import write_weights
from nonanswer.training.fit.fitting import fit
from nonanswer.training.progress import log
from nonanswer.training.recipe import Recipe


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
        train, validation = split_rows(rows, find_usable_rows(rows, member), member.split)
        log.info("Fold %d of %d", number + 1, recipe.split.folds)
        exchanges = [rows[i].exchange for i in validation]
        logits = trained_logits(member, base, rows, exchanges, work / f"fold{number}.npy", device)
        folds.append(Fold(train, validation, logits))
    return folds


def trained_logits(
    recipe: Recipe,
    base: Path,
    rows: Sequence[Labelled],
    exchanges: Sequence[Exchange],
    saved: Path,
    device: str | None = None,
) -> Floats:
    """The logits in the file `saved`. Until it exists, a model is trained beside it to give them."""
    if not saved.exists():
        work = saved.with_suffix("")
        fitted = fit(recipe, base, rows, work, device, cache=saved.parent)
        shutil.rmtree(work / "model", ignore_errors=True)
        model = Encoder(work / "model", write_weights(fitted, work / "model"))
        with whole_file(saved) as scratch:
            np.save(scratch, model.logits(exchanges))
        shutil.rmtree(work)
    logits: Floats = np.load(saved)
    return logits

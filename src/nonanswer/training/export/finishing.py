"""Export, then tune and measure the exported weights, since those are what users run."""

from collections.abc import Sequence
from pathlib import Path
from statistics import fmean

import numpy as np

from nonanswer.classifiers.encoder.decision import Decision, Floats
from nonanswer.classifiers.encoder.manifest import CARD
from nonanswer.classifiers.encoder.model import Encoder
from nonanswer.errors import NonanswerError
from nonanswer.records import Labelled
from nonanswer.training.export.card import Tables, Trial, render_card, trials
from nonanswer.training.export.folder import write_weights
from nonanswer.training.fit.calibration import fit_decision
from nonanswer.training.fit.fitting import TrainedModel
from nonanswer.training.fit.folds import Fold
from nonanswer.training.model.linear_models import add_lexicon_logits, fit_lexicon
from nonanswer.training.progress import log


def write_model(
    fitted: TrainedModel,
    folder: Path,
    rows: Sequence[Labelled],
    test: Sequence[Labelled],
    checks: Tables,
    folds: Sequence[Fold] = (),
) -> None:
    """Where the model was trained on every row, `folds` stand in for its validation rows."""
    recipe = fitted.recipe
    trained_on = [rows[i] for i in fitted.train]
    compared = [rows[i] for i in fitted.validation or folds[0].validation]
    exchanges = [row.exchange for row in compared]
    lexicon = fit_lexicon(recipe, trained_on, fitted.tokeniser)
    reference = add_lexicon_logits(fitted.logits(exchanges), lexicon, compared, fitted.tokeniser)
    log.info("Exporting")
    manifest = write_weights(fitted, folder, lexicon)
    log.info("Measuring")
    exported = Encoder(folder, manifest).logits(exchanges)
    held_out, logits = _out_of_fold(fitted, rows, folds) if folds else (compared, exported)
    decision = fit_decision(recipe, trained_on, held_out, logits)
    agreement = _agreement(decision, reference, exported)
    if agreement < recipe.export.min_agreement:
        raise NonanswerError(
            f"The exported weights agree with the fp32 model on only {agreement:.0%} of labels. "
            "Set export.int8 = false, or lower export.min_agreement and run again."
        )

    manifest = manifest.model_copy(update={"decision": decision})
    model = Encoder(folder, manifest)
    validation = Trial.of_validation(held_out, map(decision.choose, logits), model.name)
    main = [*trials(model, {"Test set": test}), validation]
    measurements = tuple(trial.measurement(recipe.card.material) for trial in main)
    manifest = manifest.model_copy(update={"measurements": measurements})
    checked = trials(model, checks)
    (folder / CARD).write_text(render_card(fitted, manifest, agreement, main, checked), encoding="utf-8")
    manifest.write(folder)


def _out_of_fold(
    fitted: TrainedModel, rows: Sequence[Labelled], folds: Sequence[Fold]
) -> tuple[list[Labelled], Floats]:
    """Every row, and its logits from an encoder and a lexicon that never saw its fold."""
    held_out, logits = [], []
    for fold in folds:
        own = [rows[i] for i in fold.validation]
        lexicon = fit_lexicon(fitted.recipe, [rows[i] for i in fold.train], fitted.tokeniser)
        held_out += own
        logits.append(add_lexicon_logits(fold.logits, lexicon, own, fitted.tokeniser))
    return held_out, np.concatenate(logits)


def _agreement(decision: Decision, reference: Floats, exported: Floats) -> float:
    pairs = zip(map(decision.choose, reference), map(decision.choose, exported), strict=True)
    return fmean((one.clarity, one.evasion) == (other.clarity, other.evasion) for one, other in pairs)

"""`nonanswer train`: a recipe and a labelled table in, a measured model folder out."""

import shutil
from collections.abc import Sequence
from pathlib import Path
from statistics import fmean

import numpy as np

from nonanswer.classifiers.decision import Decision, Floats
from nonanswer.classifiers.encoder import Encoder
from nonanswer.classifiers.manifest import CARD
from nonanswer.errors import NonanswerError
from nonanswer.reading.labelled import read_labelled
from nonanswer.records import Labelled
from nonanswer.training.card import render_card
from nonanswer.training.ensembles import write_ensemble
from nonanswer.training.examples import find_files
from nonanswer.training.fitting import Fitted, fit
from nonanswer.training.folder import write_weights
from nonanswer.training.identity import FINGERPRINT, claim, rows_digest, run_digest
from nonanswer.training.lexical import fit_lexicon
from nonanswer.training.progress import log
from nonanswer.training.recipe import Recipe, read_recipe
from nonanswer.training.trials import Tables, trials
from nonanswer.training.tuning import fit_decision


def train(
    recipe_path: Path,
    data: str | Path,
    output: Path,
    test: str | Path | None = None,
    device: str | None = None,
) -> None:
    """Train into the new folder `output`. Until it appears, whole, the run lives in a folder beside it."""
    recipe, base = read_recipe(recipe_path), recipe_path.parent
    if output.is_file() or (output.exists() and any(output.iterdir())):
        raise NonanswerError(f"{output}: this already exists, and is never replaced. Choose another folder.")
    rows = read_labelled(data)
    test_rows = read_labelled(test) if test else []
    checks = {f"Check `{path.name}`": read_labelled(path) for path in find_files(recipe.data.checks, base)}
    _train(recipe, base, output, rows, test_rows, checks, device)


def _train(
    recipe: Recipe,
    base: Path,
    output: Path,
    rows: Sequence[Labelled],
    test: Sequence[Labelled],
    checks: Tables,
    device: str | None,
) -> None:
    work = output.resolve().with_name(f"{output.resolve().name}.unfinished")
    staged = work / "model"
    if recipe.ensemble:
        if not staged.exists():  # No member began, as after a mistyped backbone, so any recipe may follow.
            (work / FINGERPRINT).unlink(missing_ok=True)
        claim(work, run_digest(recipe, base, rows_digest(rows)))
        members = [member for panel in recipe.panels() for member in panel]
        for number, member in enumerate(members, 1):
            if not (staged / member.member_name).exists():
                log.info("Member %d of %d: %s", number, len(members), member.member_name)
                _train(member, base, staged / member.member_name, rows, [], {}, device)
        write_ensemble(recipe, staged, rows, test, checks)
    else:
        fitted = fit(recipe, base, rows, work, device)
        shutil.rmtree(staged, ignore_errors=True)
        write_model(fitted, work, staged, rows, test, checks)
    if output.exists():
        output.rmdir()
    staged.rename(output)
    shutil.rmtree(work)


def write_model(
    fitted: Fitted,
    work: Path,
    folder: Path,
    rows: Sequence[Labelled],
    test: Sequence[Labelled],
    checks: Tables,
) -> None:
    """Export, then tune and measure the exported weights, since those are what users run."""
    recipe = fitted.recipe
    held_out = [rows[i] for i in fitted.validation]
    exchanges = [row.exchange for row in held_out]
    trained_on = [rows[i] for i in fitted.train]
    reference = fitted.logits(exchanges)
    lexicon = fit_lexicon(recipe, trained_on, fitted.tokeniser) if recipe.decision.lexical_weight else None
    if lexicon:
        reference += np.array([lexicon.logits(*fitted.tokeniser.passages(each)) for each in exchanges])
    log.info("Exporting")
    manifest = write_weights(fitted, work, folder, lexicon)
    log.info("Measuring")
    logits = Encoder(folder, manifest).logits(exchanges)
    decision = fit_decision(recipe, trained_on, held_out, logits)
    agreement = _agreement(decision, reference, logits)
    if agreement < recipe.export.min_agreement:
        raise NonanswerError(
            f"The exported weights agree with the fp32 model on only {agreement:.0%} of validation labels. "
            "Set export.int8 = false, or lower export.min_agreement and run again."
        )

    manifest = manifest.model_copy(update={"decision": decision})
    model = Encoder(folder, manifest)
    main = trials(model, {"Test set": test, "Validation rows": held_out})
    measurements = tuple(trial.measurement(recipe.card.material) for trial in main)
    manifest = manifest.model_copy(update={"measurements": measurements})
    checked = trials(model, checks)
    (folder / CARD).write_text(render_card(fitted, manifest, agreement, main, checked), encoding="utf-8")
    manifest.write(folder)


def _agreement(decision: Decision, reference: Floats, exported: Floats) -> float:
    pairs = zip(map(decision.choose, reference), map(decision.choose, exported), strict=True)
    return fmean((one.clarity, one.evasion) == (other.clarity, other.evasion) for one, other in pairs)

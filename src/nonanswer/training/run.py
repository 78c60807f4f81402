"""`nonanswer train`: a recipe and a labelled table in, a measured model folder out."""

import shutil
from collections.abc import Sequence
from pathlib import Path

from nonanswer.errors import NonanswerError
from nonanswer.reading.labelled import read_labelled
from nonanswer.records import Labelled
from nonanswer.training.data.examples import find_files
from nonanswer.training.export.card import Tables
from nonanswer.training.export.ensembles import write_ensemble
from nonanswer.training.export.finishing import write_model
from nonanswer.training.fingerprints import FINGERPRINT, claim_work_folder, rows_digest, run_digest
from nonanswer.training.fit.fitting import fit
from nonanswer.training.fit.folds import cross_validate
from nonanswer.training.progress import log
from nonanswer.training.recipe import Recipe, read_recipe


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
    if recipe.ensemble or recipe.split.refit:
        _claim_for_several(work, recipe, base, rows)
    if recipe.ensemble:
        members = [member for panel in recipe.panels() for member in panel]
        for number, member in enumerate(members, 1):
            if not (staged / member.member_name).exists():
                log.info("Member %d of %d: %s", number, len(members), member.member_name)
                _train(member, base, staged / member.member_name, rows, [], {}, device)
        write_ensemble(recipe, staged, rows, test, checks)
    else:
        folds = cross_validate(recipe, base, rows, work, device)
        fitted = fit(recipe, base, rows, work / "all" if folds else work, device, cache=work)
        shutil.rmtree(staged, ignore_errors=True)
        write_model(fitted, staged, rows, test, checks, folds)
    if output.exists():
        output.rmdir()
    staged.rename(output)
    shutil.rmtree(work)


def _claim_for_several(work: Path, recipe: Recipe, base: Path, rows: Sequence[Labelled]) -> None:
    if [path.name for path in work.glob("*")] == [FINGERPRINT]:
        (
            work / FINGERPRINT
        ).unlink()  # No model began, as after a mistyped backbone, so any recipe may follow.
    claim_work_folder(work, run_digest(recipe, base, rows_digest(rows)))

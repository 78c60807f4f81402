"""`nonanswer train`: a recipe and a labelled table in, a measured model folder out."""

import shutil
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path

from nonanswer._util.files import local_path
from nonanswer._util.text import squeeze
from nonanswer.classifiers.encoder.manifest import CARD, MANIFEST
from nonanswer.errors import NonanswerError
from nonanswer.reading.labelled import read_labelled
from nonanswer.reading.pairs import read_pairs
from nonanswer.records import Labelled
from nonanswer.training.data.annotations import is_qevasion, read_training_rows
from nonanswer.training.data.examples import find_files
from nonanswer.training.data.side_tables import read_intermediate
from nonanswer.training.export.card import NON_COMMERCIAL
from nonanswer.training.export.finishing import Exported, Inputs, finish_model
from nonanswer.training.export.folder import export_model
from nonanswer.training.fingerprints import FINGERPRINT, claim_work_folder, rows_digest, run_digest
from nonanswer.training.fit.fitting import TrainedModel, fit
from nonanswer.training.fit.runs import Run
from nonanswer.training.progress import log
from nonanswer.training.recipe import Recipe, choose_recipe, find_trainable_model


def train(
    recipe: str | Path | None,
    data: str | Path,
    output: str | Path,
    test: str | Path | None = None,
    device: str | None = None,
    *,
    start_from: str | Path | None = None,
    model_labels: bool = False,
) -> Path:
    """Train a model into the new folder `output`, and return that. The same call resumes an unfinished run.

    `recipe` is a TOML file. Without one, training goes on from the model `start_from`, or from `default`.
    `data` is a labelled table, and `test` another that is only scored for the card. With `model_labels`, the
    rows of a results file that nobody labelled take the model's label. `device` is `cpu` or `cuda`.
    """
    folder = local_path(output)
    settings, base = choose_recipe(recipe, data, folder, start_from)
    if folder.is_file() or (folder.exists() and any(folder.iterdir())):
        raise NonanswerError(f"{output}: this already exists, and is never replaced. Choose another folder.")
    rows = read_training_rows(data, model_labels=model_labels)
    checks = [(path.name, read_labelled(path)) for path in find_files(settings.data.checks, base)]
    inputs = Inputs(
        base, rows, read_labelled(test) if test else [], checks, _uses_qevasion(settings, base, rows)
    )

    work = folder.resolve().with_name(f"{folder.resolve().name}.unfinished")
    claim_work_folder(work, run_digest(settings, base, rows_digest(rows)))
    job, staged = _Job(inputs, work, device), work / "model"
    try:
        if settings.ensemble:
            job.make_ensemble(settings, staged)
        else:
            job.make_model(settings, staged)
    finally:
        if [path.name for path in work.iterdir()] == [FINGERPRINT]:  # Nothing began, so nothing can resume.
            shutil.rmtree(work)
    if folder.exists():
        folder.rmdir()
    staged.rename(folder)
    shutil.rmtree(work)
    return folder


@dataclass(frozen=True)
class _Job:
    """The models of one `train`. Each has a folder in `work` while it trains, then a file of its logits."""

    inputs: Inputs
    work: Path
    device: str | None

    def make_ensemble(self, recipe: Recipe, folder: Path) -> None:
        members = list(chain(*recipe.panels()))
        unscored = replace(self, inputs=replace(self.inputs, test=(), checks=()))
        for number, member in enumerate(members, 1):
            if not (folder / member.member_name / MANIFEST).exists():
                log.info("Member %d of %d: %s", number, len(members), member.member_name)
                unscored.make_model(member, folder / member.member_name)
                shutil.rmtree(self.work / member.member_name)
        panels = [[Run.read(each, self._run_path(each)) for each in panel] for panel in recipe.panels()]
        finish_model(recipe, folder, self.inputs, panels, None)

    def make_model(self, recipe: Recipe, folder: Path) -> None:
        for number, fold in enumerate(recipe.folds(), 1):
            if not self._run_path(fold).exists():
                log.info("Fold %d of %d, to measure the recipe", number, recipe.split.folds)
                self._fit(fold)
                shutil.rmtree(self.work / fold.member_name)
        if recipe.folds():
            log.info("The model itself, on all rows")
        exported = self._export(self._fit(recipe), folder)
        log.info("Measuring")
        runs = [Run.read(each, self._run_path(each)) for each in recipe.folds() or [recipe]]
        finish_model(recipe, folder, self.inputs, [runs], exported)

    def _run_path(self, recipe: Recipe) -> Path:
        return self.work / f"{recipe.member_name}.npz"

    def _fit(self, recipe: Recipe) -> TrainedModel:
        base, rows = self.inputs.base, self.inputs.rows
        cache = self.work / f"cache-{recipe.head.target}"  # Members with one target have one backbone.
        model = fit(recipe, base, rows, self.work / recipe.member_name, self.device, cache)
        model.predict_held_out(rows).save(self._run_path(recipe))
        return model

    def _export(self, model: TrainedModel, folder: Path) -> Exported:
        log.info("Exporting")
        shutil.rmtree(folder, ignore_errors=True)
        exchanges = [self.inputs.rows[i].exchange for i in model.validation or model.train]
        try:
            return Exported(model, *export_model(model, folder, exchanges))
        except Exception as error:  # The exporter and the runtime raise many kinds.
            cause = error
            while isinstance(cause.__cause__, Exception):
                cause = cause.__cause__
            reason = squeeze(str(cause))[:300].rstrip(".") or type(cause).__name__
            raise NonanswerError(
                f"Training is finished, and kept in {self.work}, but the export failed: {reason}. "
                "The same command goes on from the export, and [export] may be changed first."
            ) from error


def _uses_qevasion(recipe: Recipe, base: Path, rows: Sequence[Labelled]) -> bool:
    """Whether any table that is trained on is QEvasion's, or a model that is drawn on learnt from it."""
    tables = list(find_files(recipe.data.extra + recipe.data.unlabelled, base))
    exchanges = chain((row.exchange for row in rows), *map(read_pairs, tables))
    side = recipe.intermediate
    side_cases = read_intermediate(base / side.table, side.label_column) if side else []
    cards = (
        (find_trainable_model(name, base)[0] / CARD).read_text(encoding="utf-8")
        for name in {recipe.start_from, recipe.teacher_model}
        if name
    )
    return any(map(is_qevasion, chain(exchanges, (pair for pair, _ in side_cases)))) or any(
        NON_COMMERCIAL in squeeze(card) for card in cards
    )

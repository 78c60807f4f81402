"""An ensemble's folder: its members, each a whole model, under one manifest and one card."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from jinja2 import Environment, PackageLoader, StrictUndefined

from nonanswer.classifiers.encoder.decision import Floats
from nonanswer.classifiers.encoder.ensemble import Ensemble, decide
from nonanswer.classifiers.encoder.manifest import CARD, EnsembleManifest, Manifest, Panel, read_manifest
from nonanswer.classifiers.encoder.model import Encoder
from nonanswer.records import Labelled
from nonanswer.training.data.examples import find_usable_rows
from nonanswer.training.data.splits import split_rows
from nonanswer.training.export.card import Tables, Trial, trials
from nonanswer.training.fit.calibration import fit_decision
from nonanswer.training.recipe import Recipe


def write_ensemble(
    recipe: Recipe, folder: Path, rows: Sequence[Labelled], test: Sequence[Labelled], checks: Tables
) -> None:
    """Tune and measure the trained members in `folder`. A row is judged only by those that held it out."""
    assert recipe.ensemble
    panels, held_out = zip(*(_panel(members, folder, rows) for members in recipe.panels()), strict=True)
    manifest = EnsembleManifest(name=recipe.name, combine=recipe.ensemble.combine, panels=panels)
    model = Ensemble(folder, manifest)

    choices = [decide(manifest, [logits[i] for logits in held_out]) for i in held_out[0]]
    out_of_fold = Trial.of_validation([rows[i] for i in held_out[0]], choices, model.name)
    main = [*trials(model, {"Test set": test}), out_of_fold]
    (folder / CARD).write_text(_card(recipe, folder, main + trials(model, checks)), encoding="utf-8")
    measurements = tuple(trial.measurement(recipe.card.material) for trial in main)
    manifest.model_copy(update={"measurements": measurements}).write(folder)


def _panel(members: list[Recipe], folder: Path, rows: Sequence[Labelled]) -> tuple[Panel, dict[int, Floats]]:
    """The panel, and by row number the logits of each member that held the row out."""
    fingerprints, found = {}, defaultdict(list)
    trained_on: set[int] = set()
    for member in members:
        manifest = read_manifest(folder / member.member_name)
        assert isinstance(manifest, Manifest)
        fingerprints[member.member_name] = manifest.fingerprint
        train, validation = split_rows(rows, find_usable_rows(rows, member), member.split)
        trained_on.update(train)
        logits = Encoder(folder / member.member_name, manifest).logits([rows[i].exchange for i in validation])
        for number, each in zip(validation, logits, strict=True):
            found[number].append(each)
    held_out = {i: np.array(found[i]) for i in sorted(found)}
    means = np.array([logits.mean(0) for logits in held_out.values()])
    decision = fit_decision(members[0], [rows[i] for i in trained_on], [rows[i] for i in held_out], means)
    return Panel(members=fingerprints, decision=decision), held_out


def _card(recipe: Recipe, folder: Path, scored: list[Trial]) -> str:
    panels = recipe.panels()
    member_card = (folder / panels[0][0].member_name / CARD).read_text(encoding="utf-8")
    environment = Environment(
        loader=PackageLoader("nonanswer.training.export", "."), undefined=StrictUndefined, trim_blocks=True
    )
    return environment.get_template("ensemble.md.jinja").render(
        recipe=recipe,
        panels=panels,
        terms=member_card[member_card.index("\n## ") : member_card.index("\n## Training")].strip(),
        trials=scored,
    )

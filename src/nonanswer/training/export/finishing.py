"""The last step for a model or an ensemble: its decision rule, scores, card and manifest."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

from nonanswer.classifiers.base import Classifier
from nonanswer.classifiers.encoder.decision import Decision, Floats
from nonanswer.classifiers.encoder.ensemble import Ensemble, decide
from nonanswer.classifiers.encoder.manifest import CARD, EnsembleManifest, Manifest, Panel, read_manifest
from nonanswer.classifiers.encoder.model import Encoder
from nonanswer.records import Labelled, Verdict
from nonanswer.training.data.examples import find_usable_rows
from nonanswer.training.export.card import Trial, render_card, score_verdicts
from nonanswer.training.fit.calibration import fit_decision
from nonanswer.training.fit.fitting import TrainedModel
from nonanswer.training.fit.runs import Run, gather_held_out
from nonanswer.training.recipe import Labeller, Recipe, find_trainable_model


@dataclass(frozen=True)
class Inputs:
    """What a run was given besides its recipe."""

    base: Path
    """What the recipe's paths are relative to."""
    rows: Sequence[Labelled]
    test: Sequence[Labelled] = ()
    checks: Sequence[tuple[str, Sequence[Labelled]]] = ()
    """Each with its file's name."""
    non_commercial: bool = False
    """QEvasion's licence binds the weights, so the card must say so whatever the recipe says."""


@dataclass(frozen=True)
class Exported:
    model: TrainedModel
    manifest: Manifest
    agreement: float


def finish_model(
    recipe: Recipe, folder: Path, inputs: Inputs, panels: Sequence[Sequence[Run]], exported: Exported | None
) -> None:
    """Finish `folder`, which holds the `exported` model or, without one, an ensemble's finished members.

    `panels` holds the runs of each of `recipe.panels()`, or the folds of a model trained on every row.
    A validation row is judged only by the runs that held it out.
    """
    held_out = [gather_held_out(runs) for runs in panels]
    gold = [inputs.rows[i] for i in held_out[0][0]]
    decisions = [
        _fit_rule(runs, inputs, gold, logits.mean(0))
        for runs, (_, logits) in zip(panels, held_out, strict=True)
    ]
    manifest: Manifest | EnsembleManifest
    model: Classifier
    if exported:
        manifest = exported.manifest.model_copy(update={"decision": decisions[0]})
        model = Encoder(folder, manifest)
        choices = [decisions[0].choose(logits) for logits in held_out[0][1].mean(0)]
    else:
        manifest = _describe_ensemble(recipe, folder, decisions)
        model = Ensemble(folder, manifest)
        choices = [decide(manifest, [logits[:, i] for _, logits in held_out]) for i in range(len(gold))]
    verdicts = [
        Verdict(row.exchange, "classified", model.name, **asdict(choice))
        for row, choice in zip(gold, choices, strict=True)
    ]

    stated = recipe.card.labelled_by
    main = [
        *_try_model(model, "Test set", inputs.test, stated.test),
        *score_verdicts("Validation rows", gold, verdicts, stated.data),
    ]
    others = [
        t for name, rows in inputs.checks for t in _try_model(model, f"Check `{name}`", rows, stated.checks)
    ]
    drawn_on = {
        role: find_trainable_model(name, inputs.base)
        for role, name in {"start": recipe.start_from, "teacher": recipe.teacher_model}.items()
        if name
    }
    if "start" in drawn_on:
        start = Encoder(*drawn_on["start"])
        others += _try_model(start, "Test set, before this training", inputs.test, stated.test)
        others += _try_model(start, "Validation rows, before this training", gold, stated.data)

    measurements = tuple(trial.measurement(recipe.card.material) for trial in main)
    manifest = manifest.model_copy(update={"measurements": measurements})
    names = {role: found.versioned_name for role, (_, found) in drawn_on.items()}
    card = render_card(
        main, others, recipe=recipe, manifest=manifest, exported=exported, inputs=inputs, drawn_on=names
    )
    (folder / CARD).write_text(card, encoding="utf-8")
    manifest.write(folder)


def _fit_rule(runs: Sequence[Run], inputs: Inputs, gold: list[Labelled], logits: Floats) -> Decision:
    recipe = runs[0].recipe
    if recipe.decision.keep:
        return find_trainable_model(str(recipe.start_from), inputs.base)[1].decision
    never_trained_on = set.intersection(*(set(run.validation) for run in runs))
    trained_on = [inputs.rows[i] for i in find_usable_rows(inputs.rows, recipe) if i not in never_trained_on]
    return fit_decision(recipe, trained_on, gold, logits)


def _describe_ensemble(recipe: Recipe, folder: Path, decisions: list[Decision]) -> EnsembleManifest:
    assert recipe.ensemble
    panels = tuple(
        Panel(
            members={
                each.member_name: read_manifest(folder / each.member_name).fingerprint for each in members
            },
            decision=decision,
        )
        for members, decision in zip(recipe.panels(), decisions, strict=True)
    )
    return EnsembleManifest(name=recipe.name, combine=recipe.ensemble.combine, panels=panels)


def _try_model(
    model: Classifier, title: str, gold: Sequence[Labelled], stated: Labeller | None
) -> list[Trial]:
    gold = [row for row in gold if row.clarity or row.annotators]
    return score_verdicts(title, gold, model.classify(row.exchange for row in gold), stated)

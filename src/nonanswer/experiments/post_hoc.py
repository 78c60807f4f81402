"""PFW's three adjustments of finished predictions, and what they and ensembling gain.

Each is fitted to macro-F1, starting from no change. Its gain is given on the rows fitted to,
cross-validated, and on the test set.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from statistics import fmean
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from nonanswer.classifiers.encoder.decision import Floats
from nonanswer.experiments.paper import PostHoc
from nonanswer.experiments.runs import SystemRuns
from nonanswer.experiments.scores import Score, Scores, compute_scores
from nonanswer.records import Labelled
from nonanswer.scoring.levels import Level, build_levels
from nonanswer.scoring.resampling import RESAMPLES, SEED, Resampler, percentile_interval
from nonanswer.taxonomy import CLARITY, EVASION
from nonanswer.training.data.splits import split_rows
from nonanswer.training.recipe import Split

Numbers = NDArray[np.intp]
Objective = Callable[[Floats], float]

_STEPS = sorted(np.linspace(-2, 2, 41), key=abs)
_PASSES = 3


@dataclass(frozen=True)
class Adjustment:
    apply: Callable[[Floats, Floats], Floats]
    """From its parameters and each row's inputs to new logits."""
    search: Callable[[Objective], Floats]

    def fit(self, inputs: Floats, gold: Numbers) -> Floats:
        return self.search(lambda parameters: quick_f1(self.apply(parameters, inputs), gold))


def quick_f1(logits: Floats, gold: Numbers) -> float:
    """Macro-F1 of the largest logits, fast enough to search with."""
    predicted, size = logits.argmax(1), logits.shape[1]
    hits = np.bincount(gold[predicted == gold], minlength=size)
    seen = np.bincount(gold, minlength=size) + np.bincount(predicted, minlength=size)
    return float((2 * hits[seen > 0] / seen[seen > 0]).mean())


def weight_systems(systems: int, trials: int) -> Adjustment:
    """Inputs are each system's logits: (rows, systems, labels)."""

    def search(objective: Objective) -> Floats:
        import optuna

        optuna.logging.set_verbosity(optuna.logging.WARNING)
        names = [f"weight {i}" for i in range(systems)]
        study = optuna.create_study(direction="maximize", sampler=optuna.samplers.TPESampler(seed=0))
        study.enqueue_trial({name: float(name == names[0]) for name in names})
        study.optimize(
            lambda trial: objective(np.array([trial.suggest_float(n, 0, 1) for n in names])), trials
        )
        return np.array([study.best_params[name] for name in names])

    return Adjustment(lambda shares, logits: shares @ logits, search)


def shift_thresholds(labels: int) -> Adjustment:
    """Dividing each label's probability by its threshold is adding an offset to its logit."""
    return Adjustment(lambda offsets, logits: logits + offsets, partial(_climb, shape=(labels,)))


def mask_by_clarity(coarse: int, fine: int) -> Adjustment:
    """Inputs are the clarity logits, then the evasion logits. The result is `z + p M`."""

    def apply(matrix: Floats, logits: Floats) -> Floats:
        odds = np.exp(logits[:, :coarse] - logits[:, :coarse].max(1, keepdims=True))
        adjusted: Floats = logits[:, coarse:] + odds / odds.sum(1, keepdims=True) @ matrix
        return adjusted

    return Adjustment(apply, partial(_climb, shape=(coarse, fine)))


def _climb(objective: Objective, shape: tuple[int, ...]) -> Floats:
    """Each parameter in turn takes its best value, and of equally good ones the smallest."""
    parameters = np.zeros(shape)
    for _ in range(_PASSES):
        for index in np.ndindex(shape):
            scores = []
            for parameters[index] in _STEPS:
                scores.append(objective(parameters))
            parameters[index] = _STEPS[int(np.argmax(scores))]
    return parameters


class _Adjusted(NamedTuple):
    logits: Floats
    """Of the training rows that it was fitted to, then of the test rows."""
    crossed_f1: float


def list_studies(settings: PostHoc) -> dict[str, tuple[str, ...]]:
    """Return each study's name among the scores, with the systems that it needs."""
    clarity, evasion = settings.clarity[0], settings.evasion
    return {
        "clarity-ensemble": (clarity,),
        "evasion-ensemble": (evasion,),
        "weights": settings.clarity,
        "weights-over-even": settings.clarity,
        "thresholds": (clarity,),
        "mask": (clarity, evasion),
    }


def score_adjustments(settings: PostHoc, outcomes: Mapping[str, SystemRuns], trials: int) -> Scores:
    """Score each study whose systems were all trained."""
    ready = {
        study: [outcomes[name] for name in needed]
        for study, needed in list_studies(settings).items()
        if outcomes.keys() >= set(needed)
    }
    scores: Scores = {}
    for study in ("clarity-ensemble", "evasion-ensemble"):
        if study in ready:
            scores |= _ensembling(study, *ready[study])
    if mixed := ready.get("weights"):
        stacked = np.stack([_mean_logits(each) for each in mixed], axis=1)
        weighted = _fitted(weight_systems(len(mixed), trials), stacked, mixed[0])
        scores |= _three_ways("weights", weighted, stacked[:, 0], mixed[0])
        scores |= _three_ways("weights-over-even", weighted, stacked.mean(1), mixed[0])
    if "thresholds" in ready:
        (clarity,) = ready["thresholds"]
        shifted = _fitted(shift_thresholds(len(CLARITY)), _mean_logits(clarity), clarity)
        scores |= _three_ways("thresholds", shifted, _mean_logits(clarity), clarity)
    if "mask" in ready:
        clarity, evasion = ready["mask"]
        joined = np.hstack([_mean_logits(clarity), _mean_logits(evasion)])
        masked = _fitted(mask_by_clarity(len(CLARITY), len(EVASION)), joined, evasion)
        scores |= _three_ways("mask", masked, _mean_logits(evasion), evasion)
    return scores


def gold_numbers(outcome: SystemRuns) -> Numbers:
    """The held-out rows' labels, as places among the system's logits."""
    head = outcome.recipe.head
    return np.array([head.labels.index(getattr(row, head.target)) for row in outcome.held_out_rows])


def cross_validate_adjustment(adjustment: Adjustment, inputs: Floats, gold: Numbers, folds: Numbers) -> float:
    """Macro-F1 when each fold is adjusted by parameters that were fitted to the others."""
    logits, order = [], []
    for fold in np.unique(folds):
        held = folds == fold
        logits.append(adjustment.apply(adjustment.fit(inputs[~held], gold[~held]), inputs[held]))
        order.append(gold[held])
    return quick_f1(np.concatenate(logits), np.concatenate(order))


def _mean_logits(outcome: SystemRuns) -> Floats:
    """The training rows' out of fold, then the test rows'."""
    return np.concatenate([outcome.logits_by_seed.mean(0), outcome.test_logits.mean(0)])


def _ensembling(name: str, outcome: SystemRuns) -> Scores:
    level = outcome.recipe.head.target
    together = compute_scores(outcome.out_of_fold, outcome.held_out_rows)[f"{level}/f1"]
    gain = Score((together - fmean(each[f"{level}/f1"] for each in outcome.fold_scores),))
    tested = paired_gains(name, outcome.ensemble_on_test, outcome.each_on_test, outcome.data.test)
    return {f"{name}/fitted/gain": gain, f"{name}/crossed/gain": gain} | tested


def _fitted(adjustment: Adjustment, inputs: Floats, outcome: SystemRuns) -> _Adjusted:
    gold, rows = gold_numbers(outcome), outcome.held_out_rows
    folds = np.zeros(len(rows), np.intp)
    for fold in range(outcome.recipe.split.folds):
        split = Split(kind="interview", folds=outcome.recipe.split.folds, fold=fold)
        folds[split_rows(rows, list(range(len(rows))), split)[1]] = fold
    known = inputs[: len(gold)]
    return _Adjusted(
        adjustment.apply(adjustment.fit(known, gold), inputs),
        cross_validate_adjustment(adjustment, known, gold, folds),
    )


def _three_ways(name: str, adjusted: _Adjusted, baseline: Floats, outcome: SystemRuns) -> Scores:
    gold, test = gold_numbers(outcome), outcome.data.test
    known, unseen = np.split(adjusted.logits, [len(gold)])
    known_before, unseen_before = np.split(baseline, [len(gold)])
    before = quick_f1(known_before, gold)
    tested = paired_gains(
        name, outcome.predictions(unseen, test), [outcome.predictions(unseen_before, test)], test
    )
    return tested | {
        f"{name}/fitted/gain": Score((quick_f1(known, gold) - before,)),
        f"{name}/crossed/gain": Score((adjusted.crossed_f1 - before,)),
    }


def paired_gains(
    name: str, ours: list[Labelled], others: Sequence[list[Labelled]], gold: Sequence[Labelled]
) -> Scores:
    """Each test score, and its gain over the others' mean. Every side is scored on the same resamples."""
    resampler = Resampler(gold, SEED, RESAMPLES)
    sides: list[Level] = [[*filter(None, build_levels(side, gold))][-1] for side in (ours, *others)]
    totals = [side.counts.sum(axis=0) for side in sides]
    resampled = [resampler.bootstrap(side.counts) for side in sides]
    scores: Scores = {}
    for kind, metric in sides[0].metrics.items():
        score, *rest = (float(metric(total)) for total in totals)
        drawn, *rest_drawn = map(metric, resampled)
        gain = Score((score - fmean(rest),), percentile_interval(drawn - np.mean(rest_drawn, axis=0)))
        scores |= {f"{name}/test/{kind}/score": Score((score,)), f"{name}/test/{kind}/gain": gain}
    return scores

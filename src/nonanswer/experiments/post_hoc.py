"""What ensembling and each adjustment gain: on the rows fitted to, cross-validated, and on the test set."""

from collections.abc import Mapping, Sequence
from statistics import fmean

import numpy as np

from nonanswer.classifiers.decision import Floats
from nonanswer.experiments import adjustments
from nonanswer.experiments.adjustments import Adjustment, Numbers, quick_f1
from nonanswer.experiments.outcomes import Outcome
from nonanswer.experiments.paper import PostHoc
from nonanswer.experiments.scores import Score, Scores, measure
from nonanswer.records import Labelled
from nonanswer.scoring.levels import Level, levels
from nonanswer.scoring.resampling import RESAMPLES, SEED, Resampler, interval
from nonanswer.taxonomy import CLARITY, EVASION


def post_hoc(settings: PostHoc, outcomes: Mapping[str, Outcome], trials: int) -> Scores:
    mixed, evasion = [outcomes[name] for name in settings.clarity], outcomes[settings.evasion]
    clarity = mixed[0]
    stacked = np.stack([_mean_logits(each) for each in mixed], axis=1)
    joined = np.hstack([_mean_logits(clarity), _mean_logits(evasion)])
    return (
        _ensembling("clarity-ensemble", clarity)
        | _ensembling("evasion-ensemble", evasion)
        | _three_ways("weights", adjustments.weights(len(mixed), trials), stacked, clarity)
        | _three_ways("thresholds", adjustments.thresholds(len(CLARITY)), _mean_logits(clarity), clarity)
        | _three_ways("mask", adjustments.mask(len(CLARITY), len(EVASION)), joined, evasion)
    )


def gold_numbers(outcome: Outcome) -> Numbers:
    """The held-out rows' labels, as places among the system's logits."""
    head = outcome.recipe.head
    return np.array([head.labels.index(getattr(row, head.target)) for row in outcome.held_out_rows])


def cross_validated(adjustment: Adjustment, inputs: Floats, gold: Numbers, folds: Numbers) -> float:
    """Macro-F1 when each fold is adjusted by parameters that were fitted to the others."""
    logits, order = [], []
    for fold in np.unique(folds):
        held = folds == fold
        logits.append(adjustment.apply(adjustment.fit(inputs[~held], gold[~held]), inputs[held]))
        order.append(gold[held])
    return quick_f1(np.concatenate(logits), np.concatenate(order))


def _mean_logits(outcome: Outcome) -> Floats:
    """The training rows' out of fold, then the test rows'."""
    return np.concatenate([outcome.logits_by_seed.mean(0), outcome.test_logits.mean(0)])


def _ensembling(name: str, outcome: Outcome) -> Scores:
    level = outcome.recipe.head.target
    together = measure(outcome.out_of_fold, outcome.held_out_rows)[f"{level}/f1"]
    gain = Score((together - fmean(each[f"{level}/f1"] for each in outcome.fold_scores),))
    tested = _on_test(name, outcome, outcome.ensemble_on_test, outcome.each_on_test)
    return {f"{name}/fitted/gain": gain, f"{name}/crossed/gain": gain} | tested


def _three_ways(name: str, adjustment: Adjustment, inputs: Floats, outcome: Outcome) -> Scores:
    gold, test = gold_numbers(outcome), outcome.data.test
    known, unseen = np.split(inputs, [len(gold)])
    known_before, unseen_before = np.split(_mean_logits(outcome), [len(gold)])
    fold_of = {i: run.recipe.split.fold for run in outcome.runs for i in run.validation}
    folds = np.array([fold_of[i] for i in outcome.held_out])

    parameters = adjustment.fit(known, gold)
    before = quick_f1(known_before, gold)
    adjusted = outcome.predictions(adjustment.apply(parameters, unseen), test)
    return {
        f"{name}/fitted/gain": Score((quick_f1(adjustment.apply(parameters, known), gold) - before,)),
        f"{name}/crossed/gain": Score((cross_validated(adjustment, known, gold, folds) - before,)),
    } | _on_test(name, outcome, adjusted, [outcome.predictions(unseen_before, test)])


def _on_test(name: str, outcome: Outcome, ours: list[Labelled], others: Sequence[list[Labelled]]) -> Scores:
    """Our score, and its gain over the others' mean. Every side is scored on the same resamples."""
    gold, is_evasion = outcome.data.test, outcome.recipe.head.target == "evasion"
    sides: list[Level] = list(filter(None, (levels(side, gold)[is_evasion] for side in (ours, *others))))
    metric = sides[0].metrics["official_f1" if is_evasion else "f1"]
    resampler = Resampler(gold, SEED, RESAMPLES)
    score, *scores = (float(metric(side.counts.sum(axis=0))) for side in sides)
    drawn, *others_drawn = (metric(resampler.bootstrap(side.counts)) for side in sides)
    return {
        f"{name}/test/score": Score((score,)),
        f"{name}/test/gain": Score((score - fmean(scores),), interval(drawn - np.mean(others_drawn, axis=0))),
    }

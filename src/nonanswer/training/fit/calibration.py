"""Fitting the decision rule's few numbers on validation rows."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from nonanswer.classifiers.encoder.decision import Decision, Floats
from nonanswer.records import Labelled
from nonanswer.scoring.metrics import macro_f1
from nonanswer.taxonomy import CLARITY, EVASION
from nonanswer.training.recipe import Recipe

SURE_ACCURACY = 0.85
"""Rows are marked unsure, least confident first, until the rest are this accurate or half are marked."""


def fit_decision(
    recipe: Recipe, train: Sequence[Labelled], gold: Sequence[Labelled], logits: Floats
) -> Decision:
    settings = recipe.decision
    decision = Decision(labels=recipe.head.labels, first=settings.first, prior=_prior(train))

    def varied(name: str, values: Floats) -> list[Decision]:
        return [decision.model_copy(update={name: round(float(value), 3)}) for value in values]

    if settings.calibrate:
        decision = min(
            varied("temperature", np.geomspace(0.5, 4, 31)), key=lambda d: _log_loss(d, gold, logits)
        )
    powers = np.linspace(0, 1, 11) if settings.prior_power == "fit" else np.array([settings.prior_power])
    decision = max(varied("prior_power", powers), key=lambda d: _f1(d, gold, logits))
    if settings.match_shares:
        decision = _matching_shares(decision, gold, logits)
    return decision.model_copy(update={"sure_from": _sure_from(decision, gold, logits)})


def _prior(rows: Sequence[Labelled]) -> dict[str, float]:
    prior: dict[str, float] = {}
    for labels, given in ((CLARITY, [row.clarity for row in rows]), (EVASION, [row.evasion for row in rows])):
        counts = Counter(filter(None, given))
        prior |= {label: round(count / counts.total(), 6) for label in labels if (count := counts[label])}
    return prior


def _log_loss(decision: Decision, gold: Sequence[Labelled], logits: Floats) -> float:
    """Of the clarity label, whose probability is the confidence that users see."""
    given = [decision.probabilities(each)[str(row.clarity)] for row, each in zip(gold, logits, strict=True)]
    return float(-np.log(given).mean())


def _f1(decision: Decision, gold: Sequence[Labelled], logits: Floats) -> float:
    """The two levels' macro-F1, added."""
    choices = [decision.choose(each) for each in logits]
    total = macro_f1([choice.clarity for choice in choices], [row.clarity for row in gold])
    if choices[0].evasion and any(row.evasion for row in gold):
        total += macro_f1([choice.evasion for choice in choices], [row.evasion for row in gold])
    return total


def _matching_shares(decision: Decision, gold: Sequence[Labelled], logits: Floats) -> Decision:
    """Raise each label that is chosen too seldom and lower the others, in steps that shrink."""
    probabilities = [decision.probabilities(each) for each in logits]
    true = Counter(label for row in gold for label in (row.clarity, row.evasion) if label)
    favour = {label: 1.0 for label in probabilities[0] if true[label]}
    for step in 0.3 * 0.96 ** np.arange(60):
        chosen: Counter[str | None] = Counter()
        for row, each in zip(gold, probabilities, strict=True):
            clarity, evasion = decision.best_labels(each)
            chosen.update([clarity, evasion] if row.evasion else [clarity])
        favour = {
            label: float(f"{weight * ((true[label] + 1) / (chosen[label] + 1)) ** step:.4g}")
            for label, weight in favour.items()
        }
        decision = decision.model_copy(update={"favour": favour})
    return decision


def _sure_from(decision: Decision, gold: Sequence[Labelled], logits: Floats) -> float:
    choices = [decision.choose(each) for each in logits]
    judged = [
        (choice.confidence, choice.clarity == row.clarity) for choice, row in zip(choices, gold, strict=True)
    ]
    confidence, right = np.array(sorted(judged, key=lambda pair: -pair[0])).T
    accuracy = right.cumsum() / np.arange(1, len(right) + 1)
    last = max([len(right) // 2, *np.flatnonzero(accuracy >= SURE_ACCURACY)])
    return 0.5 if last == len(right) - 1 else max(float(confidence[last]), 0.5)

"""Every score as a function of counts that add up over rows, so that resampling is one matrix product.

Counts have the shape (..., labels + 1, 4). The extra label stands for "no prediction", and the last axis
holds true positives, false positives, false negatives and gold rows. A score that is undefined is NaN.
"""

from collections.abc import Collection, Sequence
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[np.float64]

HIT, FALSE, MISSED, GOLD = range(4)


def count_rows(
    predicted: Sequence[str | None], gold: Sequence[Collection[str]], labels: Sequence[str]
) -> Array:
    """Each row's counts by the task's rule, which for one gold label a row is the ordinary rule.

    A prediction in the row's gold set is one true positive and nothing else. One outside it is a false
    positive, and a false negative for every gold label. A row with no gold label counts for nothing.
    """
    place = {label: index for index, label in enumerate([*labels, None])}
    counts = np.zeros((len(gold), len(place), 4))
    for row, guess, accepted in zip(counts, predicted, gold, strict=True):
        for label in accepted:
            row[place[label], GOLD] = 1
            row[place[label], MISSED] = guess not in accepted
        if accepted:
            row[place[guess], HIT if guess in accepted else FALSE] = 1
    return counts


def as_sets(gold: Sequence[str | None]) -> list[tuple[str, ...]]:
    return [(label,) if label else () for label in gold]


def class_precision(counts: Array) -> Array:
    return _divide(counts[..., :-1, HIT], counts[..., :-1, HIT] + counts[..., :-1, FALSE])


def class_recall(counts: Array) -> Array:
    return _divide(counts[..., :-1, HIT], counts[..., :-1, HIT] + counts[..., :-1, MISSED])


def class_f1(counts: Array) -> Array:
    hits = 2 * counts[..., :-1, HIT]
    return _divide(hits, hits + counts[..., :-1, FALSE] + counts[..., :-1, MISSED])


def macro_precision(counts: Array) -> Array:
    return _mean(class_precision(counts), _used(counts))


def macro_recall(counts: Array) -> Array:
    return _mean(class_recall(counts), _used(counts))


def macro_f1(counts: Array) -> Array:
    return _mean(class_f1(counts), _used(counts))


def official_f1(counts: Array) -> Array:
    return _mean(class_f1(counts), counts[..., :-1, GOLD] > 0)


def accuracy(counts: Array) -> Array:
    hits = counts[..., HIT].sum(axis=-1)
    return _divide(hits, hits + counts[..., FALSE].sum(axis=-1))


def mean_macro_f1(counts: Array) -> Array:
    """F1avg, from counts of the shape (..., annotators, labels + 1, 4)."""
    scores = macro_f1(counts)
    return _mean(scores, ~np.isnan(scores))


def _used(counts: Array) -> NDArray[np.bool_]:
    """The labels in the gold or the predictions, which are those that scikit-learn averages over."""
    return counts[..., :-1, GOLD] + counts[..., :-1, FALSE] > 0


def _mean(scores: Array, included: NDArray[np.bool_]) -> Array:
    return _divide((np.nan_to_num(scores) * included).sum(axis=-1), included.sum(axis=-1))


def _divide(top: Array, bottom: Array) -> Array:
    with np.errstate(invalid="ignore"):
        return np.asarray(top / bottom)

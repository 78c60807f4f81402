"""Prediction-powered estimates of label shares, from a model's predictions and a coded random sample.

The estimate is that of Angelopoulos, Duchi and Zrnic (2023), "PPI++": the coded rows' share, plus a tuned
multiple of how far the predictions for all rows differ from those for the coded rows. Its interval is
Wilson's, for the number of independent coded rows that would give the same variance.
"""

from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from nonanswer.rates.intervals import Z, student_t

Floats: TypeAlias = NDArray[np.float64]
Indices: TypeAlias = NDArray[np.intp]

_POOLED_SLOPE = 1.0
"""The weight, as a sum of squared predictions, with which a group's slope leans on that of all groups."""
_UNSEEN_ERRORS = 0.75
"""Added to a group's squared errors. A small sample may show none of a model's rare mistakes."""
_POOLED_ROWS = 20
"""The weight, in coded rows, of all groups' errors for a group that shows fewer, perhaps by luck."""


@dataclass(frozen=True, slots=True)
class Design:
    """Where each row belongs, as numbers from 0. Every group has at least one coded row."""

    groups: Indices
    events: Indices
    replies: Indices
    coded: Indices
    """The places of the coded rows among all rows."""
    weights: Floats
    """For each coded row, the size of its stratum over the number of coded rows in that stratum."""


@dataclass(frozen=True, slots=True)
class Estimates:
    """Arrays of the shape (groups, labels)."""

    rates: Floats
    sizes: Floats
    """The effective sample sizes."""
    sample_rates: Floats
    """The weighted shares in the coded rows alone."""


def estimate_shares(predicted: Floats, observed: Floats, design: Design) -> Estimates:
    """Estimate the share of each label that the coders would find in each group.

    `predicted` covers all rows and `observed` the coded ones. Both have a column for each label.
    A coded row of zeros is one that the coders ruled out, and the shares are those among the others.
    """
    groups, coded_groups = design.groups, design.groups[design.coded]
    rows, coded = np.bincount(groups)[:, None], np.bincount(coded_groups)[:, None]
    weights = (design.weights / np.bincount(coded_groups, design.weights)[coded_groups])[:, None]

    def mean(values: Floats) -> Floats:
        return _sum_by(coded_groups, weights * values)

    sample_rates, predicted_rates = mean(observed), _sum_by(groups, predicted) / rows
    sample_predicted = mean(predicted[design.coded])
    x, y = predicted[design.coded] - sample_predicted[coded_groups], observed - sample_rates[coded_groups]
    slopes = _tune_slopes(coded * mean(x * y), coded * mean(x * x), coded / rows)
    rates = np.clip(sample_rates + slopes * (predicted_rates - sample_predicted), 0, 1)
    errors = y - slopes[coded_groups] * x

    # Variances are in units of rate * (1 - rate), so that a plain random sample of n rows has 1 / n.
    leverage = weights * np.maximum(weights - 1 / rows[coded_groups], 0)
    sampling = _sum_by(coded_groups, leverage)
    squares = coded * _divide(_sum_by(coded_groups, leverage * errors**2), sampling)
    unexplained = (squares * _bessel(coded, 2) + _UNSEEN_ERRORS) / (
        coded * sample_rates * (1 - sample_rates) * _bessel(coded, 1) + _UNSEEN_ERRORS
    )
    pooled = (coded * unexplained).sum(axis=0) / coded.sum()
    unexplained += np.maximum(pooled - unexplained, 0) * _POOLED_ROWS / (coded + _POOLED_ROWS)

    influence = slopes[groups] * (predicted - predicted_rates[groups]) / rows[groups]
    influence[design.coded] += weights * errors
    clustering = np.maximum(
        *(
            _cluster_variance(influence, rates, groups, units, coded)
            for units in (design.events, design.replies)
        )
    )
    kept = sample_rates.sum(axis=1, keepdims=True)
    return Estimates(
        # Each label has its own slope, so the rates need scaling to add up to one.
        rates=_divide(rates, rates.sum(axis=1, keepdims=True)),
        sizes=kept / (1 / rows + unexplained * sampling + clustering),
        sample_rates=_divide(sample_rates, kept),
    )


def _tune_slopes(products: Floats, squares: Floats, coded_share: Floats) -> Floats:
    """Power tuning: the least-squares slope, within the limits that keep PPI++'s lambda between 0 and 1."""
    pooled = _divide(products.sum(axis=0), squares.sum(axis=0))
    slopes = (products + _POOLED_SLOPE * pooled) / (squares + _POOLED_SLOPE)
    return np.clip(slopes, 0, _divide(np.ones_like(coded_share), 1 - coded_share))


def _cluster_variance(
    influence: Floats, rates: Floats, groups: Indices, units: Indices, coded: Indices
) -> Floats:
    """The variance that is added because the rows of one unit, an event or a reply, tend to share a label.

    A group has too few coded rows to show how strong that tendency is, so one intraclass correlation is
    estimated from all groups. Student's t allows for having few units. A group within one unit gets nothing.
    """
    keys, clusters = np.unique(groups * (units.max() + 1) + units, return_inverse=True)
    cluster_groups, rows = keys // (units.max() + 1), np.bincount(groups)[:, None]
    parts = np.bincount(clusters)[:, None] / rows[cluster_groups]
    concentration = _sum_by(cluster_groups, parts**2)
    several = np.bincount(cluster_groups)[:, None] > 1

    between = _sum_by(cluster_groups, _sum_by(clusters, influence) ** 2)
    if_independent = (1 - concentration) * _sum_by(groups, influence**2) * _bessel(coded, 1)
    pairs = parts * (parts - 1 / rows[cluster_groups]) * (1 - 2 * parts + concentration[cluster_groups])
    if_identical = rates * (1 - rates) * _sum_by(cluster_groups, pairs)
    correlation = _divide(
        (coded**2 * (between - if_independent)).sum(axis=0), (coded**2 * if_identical).sum(axis=0)
    )
    freedom = max(1, round(float((1 / concentration - 1).sum())))
    correlation = np.clip(correlation * (student_t(freedom) / Z) ** 2, 0, 1)
    return np.asarray(several * correlation * (concentration - 1 / rows))


def _sum_by(members: Indices, values: Floats) -> Floats:
    return np.stack([np.bincount(members, column) for column in values.T], axis=1).astype(float)


def _bessel(rows: Indices, fitted: int) -> Floats:
    return np.asarray(rows / np.maximum(rows - fitted, 1))


def _divide(top: Floats, bottom: Floats) -> Floats:
    """Zero where there is nothing to divide by."""
    return np.asarray(np.divide(top, bottom, out=np.zeros_like(top), where=bottom > 1e-12))

"""Whether a model's confidence can be taken at its word."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True, slots=True)
class Coverage:
    """What is left when only the rows with at least a given confidence are kept."""

    threshold: float
    rows: int
    coverage: float
    accuracy: float


def expected_calibration_error(confidence: Sequence[float], correct: Sequence[bool], bins: int = 10) -> float:
    """The gap between confidence and accuracy, averaged over the rows of equally wide bins."""
    _check(confidence, correct)
    stated = np.asarray(confidence, dtype=float)
    places = np.minimum((stated * bins).astype(int), bins - 1)
    gaps = np.bincount(places, weights=stated - np.asarray(correct, dtype=float))
    return float(np.abs(gaps).sum() / len(stated))


def accuracy_by_coverage(
    confidence: Sequence[float], correct: Sequence[bool], shares: Sequence[float] = (0.25, 0.5, 0.75, 1.0)
) -> list[Coverage]:
    """The accuracy on each share of the rows, most confident first. Rows that tie stay together."""
    _check(confidence, correct)
    stated, right = np.asarray(confidence, dtype=float), np.asarray(correct, dtype=bool)
    points = []
    for threshold in -np.quantile(-stated, shares, method="inverted_cdf"):
        kept = right[stated >= threshold]
        points.append(Coverage(float(threshold), len(kept), len(kept) / len(right), float(kept.mean())))
    return points


def _check(confidence: Sequence[float], correct: Sequence[bool]) -> None:
    if not 0 < len(confidence) == len(correct) or not all(0 <= value <= 1 for value in confidence):
        raise ValueError("Give one confidence between 0 and 1 for each row, and at least one row.")

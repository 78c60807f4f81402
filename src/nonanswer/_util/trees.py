"""Boosted trees as three arrays, which run without the library that fitted them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

_ROWS_AT_ONCE = 2048


@dataclass(frozen=True)
class Trees:
    """Complete binary trees, one a row. Node `n` has the children `2n + 1` and `2n + 2`."""

    features: NDArray[np.int64]
    thresholds: NDArray[np.float64]
    leaves: NDArray[np.float64]

    def predict(self, rows: Sequence[Sequence[float]]) -> list[float]:
        """Return the log-odds for each row of features."""
        (count, inner), odds = self.features.shape, []
        trees = np.arange(count)
        for start in range(0, len(rows), _ROWS_AT_ONCE):
            values = np.array(rows[start : start + _ROWS_AT_ONCE], dtype=float)
            nodes = np.zeros((len(values), count), dtype=int)
            for _ in range(inner.bit_length()):
                tested = np.take_along_axis(values, self.features[trees, nodes], axis=1)
                nodes = 2 * nodes + 1 + (tested > self.thresholds[trees, nodes])
            odds += self.leaves[trees, nodes - inner].sum(axis=1).tolist()
        return odds

    @classmethod
    def from_lists(cls, lists: Sequence[Any]) -> Self:
        return cls(*map(np.array, lists))

    def to_lists(self) -> list[Any]:
        """Give the arrays as JSON can hold them."""
        return [self.features.tolist(), self.thresholds.tolist(), self.leaves.tolist()]


def export_trees(model: Any) -> Trees:
    """Convert a fitted `HistGradientBoostingClassifier` that has a `max_depth`."""
    complete, inner_nodes = [], 2**model.max_depth - 1
    for [tree] in model._predictors:
        # A leaf that comes early is its own child, so that every tree is complete.
        order = [0]
        for n in range(inner_nodes):
            node = tree.nodes[order[n]]
            order += [order[n]] * 2 if node["is_leaf"] else [node["left"], node["right"]]
        complete.append(tree.nodes[order])
    inner, outer = np.split(np.array(complete), [inner_nodes], axis=1)
    outer["value"][0] += model._baseline_prediction.item()
    return Trees(inner["feature_idx"].astype(int), inner["num_threshold"].round(3), outer["value"].round(3))

"""Seeded bootstrap intervals and permutation tests that keep an interview's rows together."""

from collections.abc import Callable, Hashable, Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from nonanswer.records import Labelled
from nonanswer.scoring.counts import Array
from nonanswer.scoring.replies import ReplyKeys

SEED = 12345
RESAMPLES = 2000
FEW_INTERVIEWS = 10

Interval = tuple[float, float]

_CELLS_AT_ONCE = 2_000_000


class Resampler:
    """Draws whole interviews of the gold rows.

    A few interviews can agree by chance, so replies are then drawn too and the wider interval holds.
    Within one interview there are only replies to draw.
    """

    def __init__(
        self, gold: Sequence[Labelled], seed: int, resamples: int, scored: Sequence[int] | None = None
    ) -> None:
        """`scored` has the indices of the rows with a gold label, where not all have one."""
        self.seed, self.resamples = seed, resamples
        self._scored = list(range(len(gold)) if scored is None else scored)
        gold = [gold[index] for index in self._scored]
        interviews = number_keys([row.group for row in gold])
        keys, exchanges = ReplyKeys(), [(row.group, row.exchange) for row in gold]
        replies = number_keys(
            [
                keys.find(group, each.speaker, each.question, each.context, each.answer)
                for group, each in exchanges
            ]
        )
        self.interviews = int(interviews.max()) + 1
        self._units: dict[str, NDArray[np.intp]] = {}
        if self.interviews > 1:
            self._units["interviews"] = interviews
        if self.interviews < FEW_INTERVIEWS:
            self._units["replies" if replies.max() + 1 < len(gold) else "rows"] = replies
        self.unit = "+".join(self._units)

    def bootstrap(self, counts: Array) -> Array:
        """The total of the rows' counts in each resample, with the shape (units, resamples, ...)."""
        totals = []
        for members in self._units.values():
            sums = _sum_by(members, counts[self._scored])
            random, size = np.random.default_rng(self.seed), len(sums)
            weights = (random.multinomial(size, np.full(size, 1 / size), rows) for rows in self._blocks(size))
            totals.append(np.concatenate([np.tensordot(block, sums, 1) for block in weights]))
        return np.stack(totals)

    def p_value(self, metric: Callable[[Array], Array], first: Array, second: Array) -> float:
        """How often the scores differ by as much when the two sides swap interviews at random."""
        change = _sum_by(next(iter(self._units.values())), (second - first)[self._scored])
        random, size = np.random.default_rng(self.seed), len(change)
        swaps = (random.integers(2, size=(rows, size)) for rows in self._blocks(size))
        moved = np.concatenate([np.tensordot(block, change, 1) for block in swaps])
        first, second = first.sum(axis=0), second.sum(axis=0)
        observed = abs(metric(first) - metric(second))
        as_large = abs(metric(first + moved) - metric(second - moved)) >= observed - 1e-12
        return (int(as_large.sum()) + 1) / (self.resamples + 1)

    def _blocks(self, size: int) -> Iterator[int]:
        step = max(1, _CELLS_AT_ONCE // size)
        return (min(step, self.resamples - done) for done in range(0, self.resamples, step))


def percentile_interval(scores: Array) -> Interval | None:
    """The middle 95% of resampled scores, of the shape (units, resamples). None if none is defined."""
    ends = [np.nanpercentile(unit, [2.5, 97.5]) for unit in scores if not np.isnan(unit).all()]
    return (float(np.min(ends)), float(np.max(ends))) if ends else None


def number_keys(keys: Sequence[Hashable]) -> NDArray[np.intp]:
    numbers: dict[Hashable, int] = {}
    return np.array([numbers.setdefault(key, len(numbers)) for key in keys], dtype=np.intp)


def _sum_by(members: NDArray[np.intp], counts: Array) -> Array:
    sums = np.zeros((members.max() + 1, *counts.shape[1:]))
    np.add.at(sums, members, counts)
    return sums

"""Scores by name, such as `large/test/clarity/f1`. Studies give them, and tables look them up."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean, stdev

import numpy as np

from nonanswer.records import Labelled
from nonanswer.scoring import counts
from nonanswer.scoring.levels import Level, build_levels
from nonanswer.scoring.resampling import Interval
from nonanswer.taxonomy import slug


@dataclass(frozen=True)
class Score:
    values: tuple[float, ...]
    """One for each run."""
    interval: Interval | None = None

    @property
    def mean(self) -> float:
        return fmean(self.values)

    @property
    def deviation(self) -> float | None:
        return stdev(self.values) if len(self.values) > 1 else None


Scores = dict[str, Score]


def collect_scores(prefix: str, runs: Iterable[Mapping[str, float]]) -> Scores:
    values = defaultdict(list)
    for run in runs:
        for name, value in run.items():
            values[f"{prefix}/{name}"].append(float(value))
    return {name: Score(tuple(each)) for name, each in values.items()}


def compute_scores(predicted: Sequence[Labelled], gold: Sequence[Labelled]) -> dict[str, float]:
    """Every score of one set of predictions. As in the papers, a label's undefined score is 0."""
    found = filter(None, build_levels(predicted, gold))
    return {f"{level.name}/{name}": value for level in found for name, value in _measure(level)}


def _measure(level: Level) -> Iterator[tuple[str, float]]:
    total = level.counts.sum(axis=0)
    yield from ((name, float(metric(total))) for name, metric in level.metrics.items())
    annotators = total[1:]
    f1s = np.nan_to_num(counts.class_f1(annotators))
    by_label = {"f1_avg": f1s.mean(axis=0)}
    for number, each in enumerate(annotators, 1):
        yield f"f1_a{number}", float(np.nan_to_num(counts.macro_f1(each)))
        by_label |= {f"f1_a{number}": f1s[number - 1], f"support_a{number}": each[:-1, counts.GOLD]}
    if len(annotators) == 1:
        (only,) = annotators
        yield "f1", float(counts.macro_f1(only))
        yield "worst_f1", float(np.nanmin(counts.class_f1(only)))
        by_label |= {"f1": f1s[0], "support": only[:-1, counts.GOLD]}
        by_label |= {"precision": counts.class_precision(only), "recall": counts.class_recall(only)}
    for name, values in by_label.items():
        for label, value in zip(level.labels, np.nan_to_num(values), strict=True):
            yield f"{slug(label)}/{name}", value

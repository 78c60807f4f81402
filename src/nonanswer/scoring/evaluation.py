"""Predictions against gold labels: the task's scores and the papers', each with an interval."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from nonanswer.errors import NonanswerError
from nonanswer.records import Labelled
from nonanswer.scoring import counts
from nonanswer.scoring.agreement import Agreement, cohen_kappa, measure_agreement
from nonanswer.scoring.alignment import describe_file, is_coded_sample, keep_coded
from nonanswer.scoring.counts import Array
from nonanswer.scoring.levels import Level, build_levels
from nonanswer.scoring.metrics import confusion
from nonanswer.scoring.resampling import RESAMPLES, SEED, Interval, Resampler, percentile_interval

_CLASS_METRICS: Mapping[str, Callable[[Array], Array]] = {
    "precision": counts.class_precision,
    "recall": counts.class_recall,
    "f1": counts.class_f1,
}


@dataclass(frozen=True, slots=True)
class ClassScores:
    """One label's scores. None is undefined, as is the precision of a label that is never predicted."""

    precision: float | None
    recall: float | None
    f1: float | None
    intervals: dict[str, Interval | None]
    gold: int
    predicted: int


@dataclass(frozen=True, slots=True)
class Scores:
    intervals: dict[str, Interval | None]
    """95% intervals, by the name of the score."""
    rows: int
    """The rows that have a gold label. Only these are scored."""
    unlabelled: int
    """How many of them have no prediction, and so count as wrong."""
    kappa: float | None
    """Cohen's, on the rows with a prediction. None if it is undefined, or a row has several gold labels."""
    classes: dict[str, ClassScores]
    confusion: dict[str, dict[str, int]]
    """By gold label, then by prediction. A row counts once for each of its annotators."""
    signature: str


@dataclass(frozen=True, slots=True)
class ClarityScores(Scores):
    f1: float
    precision: float
    recall: float
    accuracy: float


@dataclass(frozen=True, slots=True)
class EvasionScores(Scores):
    """`classes` follows the official rule."""

    official_f1: float
    f1_avg: float
    acc_match: float
    f1_by_annotator: tuple[float | None, ...]
    """Their intervals are named `f1_annotator1` and so on."""


@dataclass(frozen=True, slots=True)
class ScoreDifference:
    score: float
    other: float
    difference: float
    """`score` minus `other`."""
    interval: Interval | None
    """From a paired bootstrap."""
    p_value: float
    """From a two-sided permutation test."""
    signature: str


@dataclass(frozen=True, slots=True)
class Evaluation:
    rows: int
    predictions: int
    """More than the gold's rows only where the gold is a file of corrections, or a sample."""
    interviews: int
    """Those with a gold label."""
    resampled: str
    """What the intervals resample: `interviews`, and `replies` or `rows` where interviews are few.

    Where fewer rows have an evasion label than a clarity label, that level's signature has its own unit.
    """
    clarity: ClarityScores | None
    """None where either side has no labels of this level."""
    evasion: EvasionScores | None
    agreement: Agreement | None
    sampled: bool
    """Whether the gold is a coded random sample."""
    against: dict[str, dict[str, ScoreDifference]] | None = None
    """The paired test, by level and then by score, where other predictions were given."""

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)


def evaluate(
    predicted: Sequence[Labelled],
    gold: Sequence[Labelled],
    *,
    against: Sequence[Labelled] | None = None,
    seed: int = SEED,
    resamples: int = RESAMPLES,
) -> Evaluation:
    """Score predictions against gold labels, each score with a 95% interval.

    Args:
        predicted: One row for each gold row, with the same ids or in the same order.
        gold: The reference labels.
        against: Other predictions, for a paired test.
        seed: The seed of the resampling.
        resamples: How many resamples each interval is from.
    """
    differences = (
        None if against is None else paired_test(predicted, against, gold, seed=seed, resamples=resamples)
    )
    predicted, gold = keep_coded(predicted, gold)
    clarity, evasion = build_levels(predicted, gold)
    resamplers = [level.resampler(gold, seed, resamples) for level in (clarity, evasion) if level]
    return Evaluation(
        rows=len(gold),
        predictions=len(predicted),
        interviews=resamplers[0].interviews,
        resampled=resamplers[0].unit,
        clarity=_clarity_scores(clarity, resamplers[0]) if clarity else None,
        evasion=_evasion_scores(evasion, resamplers[-1]) if evasion else None,
        agreement=measure_agreement([row.annotators for row in gold]),
        sampled=is_coded_sample(gold),
        against=differences,
    )


def paired_test(
    predicted: Sequence[Labelled],
    other: Sequence[Labelled],
    gold: Sequence[Labelled],
    *,
    seed: int = SEED,
    resamples: int = RESAMPLES,
) -> dict[str, dict[str, ScoreDifference]]:
    """Test whether two sets of predictions differ by more than chance, at each level that all sides have."""
    pairs = zip(build_levels(predicted, gold), build_levels(other, gold), strict=True)
    differences: dict[str, dict[str, ScoreDifference]] = {}
    for ours, theirs in pairs:
        if ours is None or theirs is None:
            continue
        resampler = ours.resampler(gold, seed, resamples)
        # One seed draws the same interviews for both sides.
        drawn, drawn_other = resampler.bootstrap(ours.counts), resampler.bootstrap(theirs.counts)
        for name, metric in ours.metrics.items():
            score, other_score = (float(metric(level.counts.sum(axis=0))) for level in (ours, theirs))
            differences.setdefault(ours.name, {})[name] = ScoreDifference(
                score=score,
                other=other_score,
                difference=score - other_score,
                interval=percentile_interval(metric(drawn) - metric(drawn_other)),
                p_value=resampler.p_value(metric, ours.counts, theirs.counts),
                signature=ours.signature(resampler),
            )
    if not differences:
        names = f"{describe_file(predicted, 'The predictions')} and {describe_file(other, 'the others')}"
        raise NonanswerError(f"{names} share no level of labels that the gold has. Give both the same level.")
    return differences


def _clarity_scores(level: Level, resampler: Resampler) -> ClarityScores:
    return ClarityScores(**_scores(level, resampler.bootstrap(level.counts), resampler))


def _evasion_scores(level: Level, resampler: Resampler) -> EvasionScores:
    resampled = resampler.bootstrap(level.counts)
    scores = _scores(level, resampled, resampler)
    each = counts.macro_f1(level.counts.sum(axis=0)[1:])
    for number in range(1, len(each) + 1):
        scores["intervals"][f"f1_annotator{number}"] = percentile_interval(
            counts.macro_f1(resampled[:, :, number])
        )
    return EvasionScores(**scores, f1_by_annotator=tuple(map(_defined, each)))


def _scores(level: Level, resampled: Array, resampler: Resampler) -> dict[str, Any]:
    total = level.counts.sum(axis=0)
    return {name: float(metric(total)) for name, metric in level.metrics.items()} | {
        "intervals": {name: percentile_interval(metric(resampled)) for name, metric in level.metrics.items()},
        "rows": int(total[0, :, [counts.HIT, counts.FALSE]].sum()),
        "unlabelled": int(total[0, -1, counts.FALSE]),
        "kappa": _kappa(level),
        "classes": _class_scores(level.labels, total[0], resampled[:, :, 0]),
        "confusion": confusion(level.predicted, level.votes, level.labels),
        "signature": level.signature(resampler),
    }


def _kappa(level: Level) -> float | None:
    if any(len(votes) > 1 for votes in level.votes):
        return None
    pairs = [
        (guess, votes[0])
        for guess, votes in zip(level.predicted, level.votes, strict=True)
        if guess and votes
    ]
    return cohen_kappa([guess for guess, _ in pairs], [label for _, label in pairs])


def _class_scores(labels: Sequence[str], total: Array, resampled: Array) -> dict[str, ClassScores]:
    drawn = {name: metric(resampled) for name, metric in _CLASS_METRICS.items()}
    return {
        label: ClassScores(
            **{name: _defined(metric(total)[index]) for name, metric in _CLASS_METRICS.items()},
            intervals={name: percentile_interval(scores[..., index]) for name, scores in drawn.items()},
            gold=int(total[index, counts.GOLD]),
            predicted=int(total[index, counts.HIT] + total[index, counts.FALSE]),
        )
        for index, label in enumerate(labels)
    }


def _defined(score: float) -> float | None:
    return None if np.isnan(score) else float(score)

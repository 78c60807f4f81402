"""Whether two sets of predictions differ by more than chance on the same gold rows."""

from collections.abc import Sequence
from dataclasses import dataclass

from nonanswer.errors import NonanswerError
from nonanswer.records import Labelled
from nonanswer.scoring.alignment import name_of
from nonanswer.scoring.levels import levels
from nonanswer.scoring.resampling import RESAMPLES, SEED, Interval, interval


@dataclass(frozen=True, slots=True)
class Difference:
    score: float
    other: float
    difference: float
    """`score` minus `other`."""
    interval: Interval | None
    """From a paired bootstrap."""
    p_value: float
    """From a two-sided permutation test."""
    signature: str


def paired_test(
    predicted: Sequence[Labelled],
    other: Sequence[Labelled],
    gold: Sequence[Labelled],
    *,
    seed: int = SEED,
    resamples: int = RESAMPLES,
) -> dict[str, dict[str, Difference]]:
    """The differences by level and then by score, for the levels that all three sides have."""
    pairs = zip(levels(predicted, gold), levels(other, gold), strict=True)
    differences: dict[str, dict[str, Difference]] = {}
    for ours, theirs in pairs:
        if ours is None or theirs is None:
            continue
        resampler = ours.resampler(gold, seed, resamples)
        # One seed draws the same interviews for both sides.
        drawn, drawn_other = resampler.bootstrap(ours.counts), resampler.bootstrap(theirs.counts)
        for name, metric in ours.metrics.items():
            score, other_score = (float(metric(level.counts.sum(axis=0))) for level in (ours, theirs))
            differences.setdefault(ours.name, {})[name] = Difference(
                score=score,
                other=other_score,
                difference=score - other_score,
                interval=interval(metric(drawn) - metric(drawn_other)),
                p_value=resampler.p_value(metric, ours.counts, theirs.counts),
                signature=ours.signature(resampler),
            )
    if not differences:
        names = f"{name_of(predicted, 'The predictions')} and {name_of(other, 'the others')}"
        raise NonanswerError(f"{names} share no level of labels that the gold has. Give both the same level.")
    return differences

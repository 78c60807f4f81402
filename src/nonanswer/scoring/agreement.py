"""How far the annotators of a gold file agree with each other."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations
from statistics import fmean

from nonanswer.scoring.metrics import Labels, macro_f1, official_f1
from nonanswer.taxonomy import CLARITY_OF


@dataclass(frozen=True, slots=True)
class Agreement:
    annotators: int
    rows: int
    """The rows that every annotator labelled. Only these are used."""
    majority_rows: int
    """The rows on which more than half chose the same evasion label."""
    clarity_kappa: float | None
    evasion_kappa: float | None
    clarity_f1: float
    """Macro-F1 of one annotator against another, averaged over the pairs."""
    evasion_f1_avg: float
    evasion_official_f1: float
    """The official F1 of one annotator against the rest, averaged over the annotators."""
    official_f1_by_annotator: tuple[float, ...]


def fleiss_kappa(votes: Sequence[Sequence[str]]) -> float | None:
    """Fleiss' kappa for rows of two or more labels. None where only one label is ever used."""
    overall = Counter(label for row in votes for label in row)
    if len(overall) < 2:
        return None
    chance = sum((count / overall.total()) ** 2 for count in overall.values())
    observed = fmean(fmean(one == other for one, other in combinations(row, 2)) for row in votes)
    return (observed - chance) / (1 - chance)


def agreement(votes: Sequence[Labels]) -> Agreement | None:
    """The agreement among each row's evasion labels, one per annotator. None without two annotators."""
    annotators = max(map(len, votes), default=0)
    evasion = [given for row in votes if len(given := list(filter(None, row))) == annotators]
    if annotators < 2 or not evasion:
        return None
    clarity = [[CLARITY_OF[label] for label in row] for row in evasion]
    against_the_rest = tuple(
        official_f1([row[index] for row in evasion], [row[:index] + row[index + 1 :] for row in evasion])
        for index in range(annotators)
    )
    return Agreement(
        annotators=annotators,
        rows=len(evasion),
        majority_rows=sum(2 * max(Counter(row).values()) > annotators for row in evasion),
        clarity_kappa=fleiss_kappa(clarity),
        evasion_kappa=fleiss_kappa(evasion),
        clarity_f1=_pairwise_f1(clarity),
        evasion_f1_avg=_pairwise_f1(evasion),
        evasion_official_f1=fmean(against_the_rest),
        official_f1_by_annotator=against_the_rest,
    )


def _pairwise_f1(votes: Sequence[Sequence[str]]) -> float:
    return fmean(macro_f1(one, other) for one, other in combinations(zip(*votes, strict=True), 2))

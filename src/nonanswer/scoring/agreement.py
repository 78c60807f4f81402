"""How far the annotators of a gold file agree with each other."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations, zip_longest
from statistics import fmean

from nonanswer.scoring.metrics import LabelList, macro_f1, official_f1
from nonanswer.taxonomy import CLARITY_OF

Votes = Sequence[tuple[str, ...]]


@dataclass(frozen=True, slots=True)
class Agreement:
    """The evasion scores are None where the annotators gave only clarity labels."""

    annotators: int
    rows: int
    """The rows that every annotator labelled. Only these are used."""
    majority_rows: int
    """The rows on which more than half chose the same label."""
    clarity_kappa: float | None
    evasion_kappa: float | None
    clarity_f1: float
    """Macro-F1 of one annotator against another, averaged over the pairs."""
    evasion_f1_avg: float | None
    evasion_official_f1: float | None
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


def cohen_kappa(first: Sequence[str], second: Sequence[str]) -> float | None:
    """Cohen's kappa for two lists of labels of the same rows. None where only one label is ever used."""
    if len({*first, *second}) < 2:
        return None
    counts = Counter(second)
    chance = sum(counts[label] for label in first) / len(first) ** 2
    observed = fmean(one == other for one, other in zip(first, second, strict=True))
    return (observed - chance) / (1 - chance)


def krippendorff_alpha(votes: Sequence[Sequence[str]]) -> float | None:
    """Krippendorff's nominal alpha for rows of two or more labels. None where only one label is ever used."""
    overall = Counter(label for row in votes for label in row)
    if len(overall) < 2:
        return None
    expected = (overall.total() ** 2 - sum(count**2 for count in overall.values())) / (overall.total() - 1)
    observed = sum(
        2 * sum(one != other for one, other in combinations(row, 2)) / (len(row) - 1) for row in votes
    )
    return 1 - observed / expected


def measure_agreement(labels: Sequence[LabelList]) -> Agreement | None:
    """The agreement among each row's labels, one per annotator. None unless two labelled the same rows."""
    annotators = [column for column in zip_longest(*labels) if any(column)]
    votes = [row for row in zip(*annotators, strict=True) if all(row)]
    if len(annotators) < 2 or not votes:
        return None
    clarity = [tuple(CLARITY_OF.get(label, label) for label in row) for row in votes]
    evasion = all(label in CLARITY_OF for row in votes for label in row)
    each = tuple(_against_the_rest(votes, index) for index in range(len(annotators))) if evasion else ()
    return Agreement(
        annotators=len(annotators),
        rows=len(votes),
        majority_rows=sum(2 * max(Counter(row).values()) > len(row) for row in votes),
        clarity_kappa=fleiss_kappa(clarity),
        evasion_kappa=fleiss_kappa(votes) if evasion else None,
        clarity_f1=_pairwise_f1(clarity),
        evasion_f1_avg=_pairwise_f1(votes) if evasion else None,
        evasion_official_f1=fmean(each) if evasion else None,
        official_f1_by_annotator=each,
    )


def _against_the_rest(votes: Votes, index: int) -> float:
    return official_f1([row[index] for row in votes], [row[:index] + row[index + 1 :] for row in votes])


def _pairwise_f1(votes: Votes) -> float:
    return fmean(macro_f1(one, other) for one, other in combinations(zip(*votes, strict=True), 2))

"""What is scored at each level of the taxonomy, and by which metrics."""

import hashlib
import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import zip_longest

import numpy as np

from nonanswer import __version__
from nonanswer.errors import NonanswerError
from nonanswer.records import Labelled
from nonanswer.scoring import counts
from nonanswer.scoring.alignment import align, describe_file
from nonanswer.scoring.counts import Array
from nonanswer.scoring.metrics import LabelSets
from nonanswer.scoring.resampling import Resampler
from nonanswer.taxonomy import CLARITY, CLARITY_OF, EVASION

Metrics = Mapping[str, Callable[[Array], Array]]

_CLARITY_METRICS: Metrics = {
    "f1": lambda total: counts.macro_f1(total[..., 0, :, :]),
    "precision": lambda total: counts.macro_precision(total[..., 0, :, :]),
    "recall": lambda total: counts.macro_recall(total[..., 0, :, :]),
    "accuracy": lambda total: counts.accuracy(total[..., 0, :, :]),
}
_EVASION_METRICS: Metrics = {
    "official_f1": lambda total: counts.official_f1(total[..., 0, :, :]),
    "f1_avg": lambda total: counts.mean_macro_f1(total[..., 1:, :, :]),
    "acc_match": lambda total: counts.accuracy(total[..., 0, :, :]),
}


@dataclass(frozen=True, slots=True)
class Level:
    name: str
    labels: tuple[str, ...]
    metrics: Metrics
    predicted: Sequence[str | None]
    votes: Sequence[Sequence[str]]
    """Each row's gold labels."""
    counts: Array
    """Of the shape (rows, 1 + annotators, labels + 1, 4): against all annotators at once, then each."""

    def resampler(self, gold: Sequence[Labelled], seed: int, resamples: int) -> Resampler:
        """An interview with no gold label of this level is no evidence, so it is not drawn."""
        return Resampler(gold, seed, resamples, [index for index, votes in enumerate(self.votes) if votes])

    def signature(self, resampler: Resampler) -> str:
        """The settings on which a score and its interval depend. `gold` is a digest of the gold labels."""
        settings = {
            "level": self.name,
            "gold": hashlib.sha256(json.dumps(self.votes).encode()).hexdigest()[:8],
            "rows": sum(map(bool, self.votes)),
            "annotators": int(self.counts[:, 1:].any(axis=(0, 2, 3)).sum()),
            "unit": resampler.unit,
            "resamples": resampler.resamples,
            "seed": resampler.seed,
            "version": __version__,
        }
        return "|".join(f"{name}:{value}" for name, value in settings.items())


def build_levels(
    predicted: Sequence[Labelled], gold: Sequence[Labelled]
) -> tuple[Level | None, Level | None]:
    """The clarity and the evasion level, each None unless both sides have labels for it."""
    predicted = align(predicted, gold)
    guesses = [clarity_of(row) for row in predicted]
    clarity = _level("clarity", CLARITY, _CLARITY_METRICS, guesses, [[clarity_of(row)] for row in gold])
    votes = [_evasion_votes(row) for row in gold]
    evasion = _level("evasion", EVASION, _EVASION_METRICS, [row.evasion for row in predicted], votes)
    if clarity is None and evasion is None:
        raise NonanswerError(
            f"{describe_file(predicted, 'The predictions')} and {describe_file(gold, 'the gold')} have no "
            "level of labels in common. Both need clarity labels, or both evasion labels."
        )
    return clarity, evasion


def clarity_of(row: Labelled) -> str | None:
    return row.clarity or CLARITY_OF.get(row.evasion or "")


def _evasion_votes(row: Labelled) -> list[str | None]:
    votes = [label if label in EVASION else None for label in row.annotators]
    return votes if any(votes) else [row.evasion]


def _level(
    name: str,
    labels: tuple[str, ...],
    metrics: Metrics,
    predicted: Sequence[str | None],
    gold: Sequence[Sequence[str | None]],
) -> Level | None:
    votes = [list(filter(None, row)) for row in gold]
    if not any(predicted) or not any(votes):
        return None
    golds: list[LabelSets] = [votes, *map(counts.as_sets, zip_longest(*gold))]
    stacked = np.stack([counts.count_rows(predicted, each, labels) for each in golds], axis=1)
    return Level(name, labels, metrics, predicted, votes, stacked)

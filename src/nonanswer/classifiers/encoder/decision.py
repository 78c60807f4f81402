"""From a model's logits to probabilities and labels."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, Field, PositiveFloat

from nonanswer.classifiers.encoder.fields import optional
from nonanswer.taxonomy import CLARITY, CLARITY_OF, EVASION, SOUNDNESS

Floats = NDArray[np.floating]


@dataclass(frozen=True, slots=True)
class Choice:
    clarity: str
    evasion: str | None
    confidence: float
    unsure: bool
    probabilities: dict[str, float]


class Decision(BaseModel, frozen=True, extra="forbid"):
    labels: tuple[str, ...]
    """What each logit stands for: the evasion labels, the clarity labels or both, then any of soundness."""
    first: Literal["clarity", "evasion"] = "clarity"
    """Which level is chosen first. The other follows from it, so that the two always agree."""
    temperature: float = Field(default=1.0, gt=0)
    temper_branches: bool = optional(False)
    """The temperature acts on each branch's sum and within each branch, and so never changes a label."""
    prior: dict[str, float] = {}
    """Each label's share of the training rows."""
    prior_power: float = 0.0
    """Probabilities are divided by the prior to this power before choosing, which favours rare labels."""
    favour: dict[str, PositiveFloat] = optional({})
    """A label's probability is also multiplied by this before choosing."""
    sure_from: float = 0.5
    """A row with less confidence than this is `unsure`."""

    def probabilities(self, logits: Floats) -> dict[str, float]:
        first = 1.0 if self.temper_branches else self.temperature
        clarity, evasion = (self._softmax(logits, level, first) for level in (CLARITY, EVASION))
        probabilities = _join_levels(clarity, evasion)
        return _temper_branches(probabilities, self.temperature) if self.temper_branches else probabilities

    def soundness(self, logits: Floats) -> dict[str, float]:
        return {label: round(p, 4) for label, p in self._softmax(logits, SOUNDNESS, 1.0).items()}

    def choose(self, logits: Floats) -> Choice:
        probabilities = self.probabilities(logits)
        clarity, evasion = self.best_labels(probabilities)
        confidence = probabilities[clarity]
        unsure = confidence < max(self.sure_from, *(probabilities[label] for label in CLARITY))
        rounded = {label: round(p, 4) for label, p in probabilities.items()}
        return Choice(clarity, evasion, rounded[clarity], unsure, rounded)

    def best_labels(self, probabilities: dict[str, float]) -> tuple[str, str | None]:
        def merit(label: str) -> float:
            weight = self.favour.get(label, 1.0) / self.prior.get(label, 1.0) ** self.prior_power
            return float(probabilities[label] * weight)

        evasions = [label for label in EVASION if label in probabilities]
        if evasions and self.first == "evasion":
            clarity = CLARITY_OF[max(evasions, key=merit)]
        else:
            clarity = max(CLARITY, key=merit)
        evasion = max((label for label in evasions if CLARITY_OF[label] == clarity), key=merit, default=None)
        return clarity, evasion

    def _softmax(self, logits: Floats, level: tuple[str, ...], temperature: float) -> dict[str, float]:
        if level[0] not in self.labels:
            return {}
        scaled = logits[[self.labels.index(label) for label in level]].astype(np.float64) / temperature
        weights = np.exp(np.maximum(scaled - scaled.max(), -100))
        return dict(zip(level, (weights / weights.sum()).tolist(), strict=True))


def _join_levels(clarity: dict[str, float], evasion: dict[str, float]) -> dict[str, float]:
    if not evasion:
        return clarity
    summed = {name: sum(p for label, p in evasion.items() if CLARITY_OF[label] == name) for name in CLARITY}
    if not clarity:
        return summed | evasion
    # Joint heads: the two views of clarity are averaged, and each branch is rescaled to match.
    mean = {name: (clarity[name] + summed[name]) / 2 for name in CLARITY}
    return mean | {
        label: p * mean[CLARITY_OF[label]] / summed[CLARITY_OF[label]] for label, p in evasion.items()
    }


def _temper_branches(probabilities: dict[str, float], temperature: float) -> dict[str, float]:
    def share(labels: Sequence[str], total: float) -> dict[str, float]:
        powers = {label: probabilities[label] ** (1 / temperature) for label in labels}
        return {label: total * power / sum(powers.values()) for label, power in powers.items()}

    tempered = share(CLARITY, 1.0)
    for branch in CLARITY:
        tempered |= share(
            [label for label in probabilities if CLARITY_OF.get(label) == branch], tempered[branch]
        )
    return tempered

"""PFW's three adjustments of finished predictions. Each is fitted to macro-F1, starting from no change."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.typing import NDArray

from nonanswer.classifiers.encoder.decision import Floats

Numbers = NDArray[np.intp]
Objective = Callable[[Floats], float]

_STEPS = sorted(np.linspace(-2, 2, 41), key=abs)
_PASSES = 3


@dataclass(frozen=True)
class Adjustment:
    apply: Callable[[Floats, Floats], Floats]
    """From its parameters and each row's inputs to new logits."""
    search: Callable[[Objective], Floats]

    def fit(self, inputs: Floats, gold: Numbers) -> Floats:
        return self.search(lambda parameters: quick_f1(self.apply(parameters, inputs), gold))


def quick_f1(logits: Floats, gold: Numbers) -> float:
    """Macro-F1 of the largest logits, fast enough to search with."""
    predicted, size = logits.argmax(1), logits.shape[1]
    hits = np.bincount(gold[predicted == gold], minlength=size)
    seen = np.bincount(gold, minlength=size) + np.bincount(predicted, minlength=size)
    return float((2 * hits[seen > 0] / seen[seen > 0]).mean())


def weights(systems: int, trials: int) -> Adjustment:
    """Inputs are each system's logits: (rows, systems, labels)."""

    def search(objective: Objective) -> Floats:
        import optuna

        optuna.logging.set_verbosity(optuna.logging.WARNING)
        names = [f"weight {i}" for i in range(systems)]
        study = optuna.create_study(direction="maximize", sampler=optuna.samplers.TPESampler(seed=0))
        study.enqueue_trial({name: float(name == names[0]) for name in names})
        study.optimize(
            lambda trial: objective(np.array([trial.suggest_float(n, 0, 1) for n in names])), trials
        )
        return np.array([study.best_params[name] for name in names])

    return Adjustment(lambda shares, logits: shares @ logits, search)


def thresholds(labels: int) -> Adjustment:
    """Dividing each label's probability by its threshold is adding an offset to its logit."""
    return Adjustment(lambda offsets, logits: logits + offsets, partial(_climb, shape=(labels,)))


def mask(coarse: int, fine: int) -> Adjustment:
    """Inputs are the clarity logits, then the evasion logits. The result is `z + p M`."""

    def apply(matrix: Floats, logits: Floats) -> Floats:
        odds = np.exp(logits[:, :coarse] - logits[:, :coarse].max(1, keepdims=True))
        adjusted: Floats = logits[:, coarse:] + odds / odds.sum(1, keepdims=True) @ matrix
        return adjusted

    return Adjustment(apply, partial(_climb, shape=(coarse, fine)))


def _climb(objective: Objective, shape: tuple[int, ...]) -> Floats:
    """Each parameter in turn takes its best value, and of equally good ones the smallest."""
    parameters = np.zeros(shape)
    for _ in range(_PASSES):
        for index in np.ndindex(shape):
            scores = []
            for parameters[index] in _STEPS:
                scores.append(objective(parameters))
            parameters[index] = _STEPS[int(np.argmax(scores))]
    return parameters

"""Which examples each epoch trains on."""

import random
from collections.abc import Sequence
from itertools import cycle, islice

from nonanswer.errors import NonanswerError
from nonanswer.training.data.examples import Example
from nonanswer.training.recipe import Recipe


def plan_epochs(examples: Sequence[Example], recipe: Recipe) -> list[list[int]]:
    """For each epoch, the numbers of its examples. None repeats before its whole source has been used."""
    epochs: list[list[int]] = [[] for _ in range(recipe.optimiser.epochs)]
    for source in {example.source for example in examples}:
        numbers = [i for i, example in enumerate(examples) if example.source == source]
        random.Random(f"{recipe.seed}:{source}").shuffle(numbers)
        waiting = cycle(numbers)
        shares = getattr(recipe.data.shares, source) or [1.0] * len(epochs)
        for epoch, share in zip(epochs, shares, strict=True):
            epoch += islice(waiting, round(share * len(numbers)))
    if [] in epochs:
        raise NonanswerError(f"data.shares leaves epoch {epochs.index([]) + 1} nothing to train on.")
    return [sorted(epoch) for epoch in epochs]

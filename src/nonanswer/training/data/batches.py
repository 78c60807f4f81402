"""Which examples each epoch and batch holds, and their tokens as padded tensors."""

import random
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import cycle, islice

import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from nonanswer.classifiers.encoder.inputs import Tokens
from nonanswer.errors import NonanswerError
from nonanswer.training.data.examples import Example
from nonanswer.training.model.network import Network
from nonanswer.training.recipe import Recipe


@dataclass(frozen=True)
class TokenRows:
    tokens: Sequence[Tokens]
    pad_id: int
    states: Callable[[Tokens], Tensor] | None = None
    """Where the network sits on a trunk: that trunk's output for a row."""

    def passes(self, numbers: Sequence[int], most_tokens: int) -> Iterator[list[int]]:
        """`numbers` in groups of similar length, so that little is padding."""
        group: list[int] = []
        windows = 0
        for number in sorted(numbers, key=lambda i: self.tokens[i].ids.shape[1]):
            count, length = self.tokens[number].ids.shape
            if group and (windows + count) * length > most_tokens:
                yield group
                group, windows = [], 0
            group.append(number)
            windows += count
        yield group

    def run(self, network: Network, numbers: list[int]) -> tuple[Tensor, Tensor | None]:
        rows = [self.tokens[i] for i in numbers]
        if self.states:
            inputs = pad([self.states(row) for row in rows], 0).float()
        else:
            inputs = pad([torch.from_numpy(row.ids) for row in rows], self.pad_id)
        type_ids = pad([torch.from_numpy(row.type_ids) for row in rows], 0)
        parts = pad([torch.from_numpy(row.parts) for row in rows], 0)
        device = network.classify.weight.device
        windows = [len(row.ids) for row in rows]
        result: tuple[Tensor, Tensor | None] = network(
            inputs.to(device), type_ids.to(device), parts.to(device), windows
        )
        return result

    @torch.no_grad()
    def logits(self, network: Network, most_tokens: int) -> Tensor:
        """Every row's logits, in order."""
        network.eval()
        logits = torch.empty(len(self.tokens), network.classify.out_features)
        for numbers in self.passes(range(len(self.tokens)), most_tokens):
            logits[numbers] = self.run(network, numbers)[0].cpu()
        return logits


def pad(rows: list[Tensor], value: int) -> Tensor:
    """The windows of all the rows, as one tensor."""
    return pad_sequence([window for row in rows for window in row], batch_first=True, padding_value=value)


def make_batches(numbers: Sequence[int], size: int, seed: int, epoch: int) -> list[list[int]]:
    order = list(numbers)
    random.Random(f"{seed}:{epoch}").shuffle(order)
    return [order[start : start + size] for start in range(0, len(order), size)]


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

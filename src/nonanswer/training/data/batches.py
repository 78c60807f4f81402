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

_BATCHES_SORTED_TOGETHER = 50


@dataclass(frozen=True)
class TokenRows:
    tokens: Sequence[Tokens]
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
        if group:
            yield group

    def run(self, network: Network, numbers: list[int]) -> tuple[Tensor, Tensor | None]:
        rows = [self.tokens[i] for i in numbers]
        if self.states:
            inputs = pad([self.states(row) for row in rows], 0).float()
        else:
            inputs = pad([torch.from_numpy(row.ids) for row in rows], network.pad_id)
        type_ids = pad([torch.from_numpy(row.type_ids) for row in rows], 0)
        parts = pad([torch.from_numpy(row.parts) for row in rows], 0)
        sent = [send(each, network.device) for each in (inputs, type_ids, parts)]
        result: tuple[Tensor, Tensor | None] = network(*sent, [len(row.ids) for row in rows])
        return result

    @torch.no_grad()
    def logits(self, network: Network, most_tokens: int) -> Tensor:
        """Every row's logits, in order, on the CPU."""
        network.eval()
        logits = torch.empty(len(self.tokens), network.classify.out_features, device=network.device)
        for numbers in self.passes(range(len(self.tokens)), most_tokens):
            logits[send(torch.tensor(numbers), network.device)] = self.run(network, numbers)[0]
        return logits.cpu()


def send(values: Tensor, device: torch.device) -> Tensor:
    """Copy to the device without waiting for the work that it has queued, which needs pinned memory."""
    return (values.pin_memory() if device.type == "cuda" else values).to(device, non_blocking=True)


def pad(rows: list[Tensor], value: int) -> Tensor:
    """The windows of all the rows, as one tensor."""
    return pad_sequence([window for row in rows for window in row], batch_first=True, padding_value=value)


def make_batches(numbers: Sequence[int], rows: TokenRows, recipe: Recipe, epoch: int) -> list[list[int]]:
    """Shuffle an epoch's examples into batches."""
    size, order = recipe.optimiser.batch_size, list(numbers)
    chance = random.Random(f"{recipe.seed}:{epoch}")
    chance.shuffle(order)
    if not recipe.optimiser.group_by_length:
        return _chunks(order, size)
    batches = [
        batch
        for chunk in _chunks(order, size * _BATCHES_SORTED_TOGETHER)
        for batch in _chunks(sorted(chunk, key=lambda i: rows.tokens[i].ids.size), size)
    ]
    chance.shuffle(batches)
    return batches


def _chunks(items: list[int], size: int) -> list[list[int]]:
    return [items[start : start + size] for start in range(0, len(items), size)]


def plan_epochs(examples: Sequence[Example], recipe: Recipe) -> list[list[int]]:
    """For each epoch, the numbers of its examples. None repeats before its whole source has been used.

    A number past the last example stands for that example, counted again from zero, without its context.
    """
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
    chance, dropout = random.Random(f"{recipe.seed}:context"), recipe.data.context_dropout
    return [[i + len(examples) * (chance.random() < dropout) for i in sorted(epoch)] for epoch in epochs]

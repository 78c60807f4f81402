"""Training the backbone on another labelled table first, under a head that is then thrown away."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import torch
from torch import Tensor, nn

from nonanswer.scoring.metrics import macro_f1
from nonanswer.training.data.batches import TokenRows
from nonanswer.training.fit.loop import Trainer
from nonanswer.training.model.network import Network
from nonanswer.training.progress import log
from nonanswer.training.recipe import Recipe

_HELD_OUT_EVERY = 10


class _CrossEntropy(nn.Module):
    targets: Tensor

    def __init__(self, targets: list[int]) -> None:
        super().__init__()
        self.register_buffer("targets", torch.tensor(targets), persistent=False)

    def forward(self, numbers: Tensor, logits: Tensor) -> Tensor:
        return nn.functional.cross_entropy(logits, self.targets[numbers], reduction="none")


def train_intermediate(
    recipe: Recipe, network: Network, rows: TokenRows, labels: Sequence[str], work: Path
) -> None:
    """Change the weights of `network` below its last layer. Every tenth row only shows the progress."""
    assert recipe.intermediate
    names = sorted(set(labels))
    log.info("Intermediate task: %d rows, %d labels", len(labels), len(names))
    train = [i for i in range(len(labels)) if i % _HELD_OUT_EVERY]
    held_out = replace(rows, tokens=rows.tokens[::_HELD_OUT_EVERY])
    settings = recipe.intermediate.model_dump(include={"epochs", "learning_rate", "batch_size"})
    optimiser = recipe.optimiser.model_copy(
        update=settings | {"head_learning_rate": None, "norm_learning_rate": None, "patience": None}
    )

    def validate() -> float:
        chosen = held_out.logits(network, optimiser.tokens_per_pass).argmax(1)
        return macro_f1([names[i] for i in chosen], labels[::_HELD_OUT_EVERY])

    own = network.classify
    network.classify = nn.Linear(own.in_features, len(names)).to(own.weight.device)
    Trainer(
        recipe.model_copy(update={"optimiser": optimiser}),
        network,
        _CrossEntropy([names.index(labels[i]) for i in train]).to(network.device),
        replace(rows, tokens=[rows.tokens[i] for i in train]),
        work / "intermediate",
        validate,
    ).run()
    network.classify = own
    log.info("Main task")

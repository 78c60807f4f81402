"""The training loss."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from nonanswer.taxonomy import CLARITY, CLARITY_OF, EVASION
from nonanswer.training.data.examples import ADDED, Example
from nonanswer.training.recipe import Loss

_BRANCHES = torch.tensor([[float(CLARITY_OF[label] == name) for name in CLARITY] for label in EVASION])
_BIAS_SCALE = 10.0  # Lets the labellers' biases settle early, at the head's learning rate.


def class_weights(counts: Tensor, weighting: str) -> Tensor:
    """KCLarity's three schemes. A class with no rows counts as having one."""
    counts = counts.clamp(min=1)
    if weighting == "balanced":
        return counts.sum() / (len(counts) * counts)
    if weighting == "sqrt":
        weights = (counts / counts.sum() + 1e-6).rsqrt().clamp(1, 2.5)
        return weights / weights.mean()
    return torch.ones_like(counts)


class TaskLoss(nn.Module):
    """The loss of each of a fixed list of examples."""

    evasion: Tensor
    clarity: Tensor
    labellers: Tensor
    is_main: Tensor

    def __init__(self, examples: Sequence[Example], labels: tuple[str, ...], settings: Loss) -> None:
        super().__init__()
        self.labels = labels
        self.settings = settings
        evasion, clarity = (
            torch.tensor([[example.target.get(label, 0.0) for label in level] for example in examples])
            for level in (EVASION, CLARITY)
        )
        names = sorted({example.labeller for example in examples})
        buffers = {
            "evasion": evasion,
            "clarity": clarity + evasion @ _BRANCHES,
            "labellers": torch.tensor([names.index(example.labeller) for example in examples]),
            "is_main": torch.tensor([name != ADDED for name in names]),
        }
        for name, value in buffers.items():
            self.register_buffer(name, value, persistent=False)
        self.bias = nn.Parameter(torch.zeros(len(names), len(labels)), requires_grad=settings.labeller_bias)

    def forward(self, numbers: Tensor, logits: Tensor) -> Tensor:
        # Centred, so that the model without a bias is the main data's average labeller.
        bias = _BIAS_SCALE * (self.bias - self.bias[self.is_main].mean(0))
        logits = logits + bias[self.labellers[numbers]]
        loss = logits.new_zeros(len(numbers))
        if EVASION[0] in self.labels:
            log_p = logits[:, : len(EVASION)].log_softmax(1)
            loss = loss + self._cross_entropy(log_p, self.evasion, numbers)
            # A row that has only a clarity label teaches its branch as a whole.
            branches = (log_p.exp() @ _BRANCHES.to(log_p)).clamp(min=1e-9).log()
            unknown = self.evasion[numbers].sum(1) == 0
            loss = loss + unknown * self._cross_entropy(branches, self.clarity, numbers)
        if CLARITY[0] in self.labels:
            loss = loss + self._cross_entropy(
                logits[:, -len(CLARITY) :].log_softmax(1), self.clarity, numbers
            )
        return loss

    def _cross_entropy(self, log_p: Tensor, targets: Tensor, numbers: Tensor) -> Tensor:
        smoothing = self.settings.label_smoothing
        target = targets[numbers]
        target = target * (1 - smoothing) + target.mean(1, keepdim=True) * smoothing
        focal = (1 - log_p.exp()).clamp(min=1e-6) ** self.settings.focal_gamma
        return -(target * class_weights(targets.sum(0), self.settings.weighting) * focal * log_p).sum(1)


def evidence_loss(focus: Tensor, deciding: Tensor) -> Tensor:
    """For each window, minus the log of the focus on the deciding passage, or zero if it holds none."""
    return -(focus * deciding).sum(1).clamp(min=1e-6).log() * deciding.any(1)

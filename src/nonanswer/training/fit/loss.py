"""The training loss."""

from collections.abc import Mapping, Sequence

import torch
from torch import Tensor, nn

from nonanswer.classifiers.encoder.inputs import Tokens
from nonanswer.taxonomy import CLARITY, CLARITY_OF, EVASION, SOUNDNESS
from nonanswer.training.data.examples import ADDED, Example, find_passage
from nonanswer.training.recipe import Loss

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
    """The loss of each of a fixed list of examples. All that it needs stays on the device."""

    evasion: Tensor
    clarity: Tensor
    """Only where no evasion label stands for it."""
    soundness: Tensor
    evasion_weights: Tensor
    clarity_weights: Tensor
    branches: Tensor
    labellers: Tensor
    main_shares: Tensor

    def __init__(self, examples: Sequence[Example], labels: tuple[str, ...], settings: Loss) -> None:
        super().__init__()
        self.labels = labels
        self.settings = settings
        evasion, clarity = (_table([each.target for each in examples], level) for level in (EVASION, CLARITY))
        branches = _table([{CLARITY_OF[label]: 1.0} for label in EVASION], CLARITY)
        numbers = {name: i for i, name in enumerate(sorted({example.labeller for example in examples}))}
        is_main = torch.tensor([float(name != ADDED) for name in numbers])
        buffers = {
            "evasion": evasion,
            "clarity": clarity,
            "soundness": _table([each.soundness or {SOUNDNESS[0]: 1.0} for each in examples], SOUNDNESS),
            "evasion_weights": class_weights(evasion.sum(0), settings.weighting),
            "clarity_weights": class_weights((clarity + evasion @ branches).sum(0), settings.weighting),
            "branches": branches,
            "labellers": torch.tensor([numbers[example.labeller] for example in examples]),
            "main_shares": is_main / is_main.sum().clamp(min=1),
        }
        for name, value in buffers.items():
            self.register_buffer(name, value, persistent=False)
        self.bias = nn.Parameter(torch.zeros(len(numbers), len(labels)), requires_grad=settings.labeller_bias)

    def forward(self, numbers: Tensor, logits: Tensor) -> Tensor:
        # Centred, so that the model without a bias is the main data's average labeller.
        bias = _BIAS_SCALE * (self.bias - self.main_shares @ self.bias)
        logits = logits + bias[self.labellers[numbers]]
        evasion, clarity = self.evasion[numbers], self.clarity[numbers]
        loss = logits.new_zeros(len(numbers))
        if (log_p := self._log_softmax(logits, EVASION)) is not None:
            loss = loss + self._cross_entropy(log_p, evasion, self.evasion_weights)
            # A row that has only a clarity label teaches its branch as a whole.
            summed = (log_p.exp() @ self.branches).clamp(min=1e-9).log()
            loss = loss + self._cross_entropy(summed, clarity, self.clarity_weights)
        if (log_p := self._log_softmax(logits, CLARITY)) is not None:
            loss = loss + self._cross_entropy(log_p, clarity + evasion @ self.branches, self.clarity_weights)
        if (log_p := self._log_softmax(logits, SOUNDNESS)) is not None:
            loss = loss - self.settings.soundness_weight * (self.soundness[numbers] * log_p).sum(1)
        return loss

    def _log_softmax(self, logits: Tensor, level: tuple[str, ...]) -> Tensor | None:
        if level[0] not in self.labels:
            return None
        return logits.narrow(1, self.labels.index(level[0]), len(level)).log_softmax(1)

    def _cross_entropy(self, log_p: Tensor, target: Tensor, weights: Tensor) -> Tensor:
        smoothing = self.settings.label_smoothing
        target = target * (1 - smoothing) + target.mean(1, keepdim=True) * smoothing
        focal = (1 - log_p.exp()).clamp(min=1e-6) ** self.settings.focal_gamma
        return -(target * weights * focal * log_p).sum(1)


def _table(targets: Sequence[Mapping[str, float]], labels: tuple[str, ...]) -> Tensor:
    return torch.tensor([[target.get(label, 0.0) for label in labels] for target in targets])


def make_evidence_target(example: Example, tokens: Tokens) -> Tensor:
    """Return the share of each window's focus that each passage should get, after a place for no passage."""
    shares = torch.zeros(len(tokens.passages) + 1)
    for offset, share in example.evidence.items():
        if (number := find_passage(offset, tokens.passages)) is not None:
            shares[number + 1] += share
    places = torch.from_numpy(tokens.passage_numbers) + 1
    return shares * torch.zeros(len(places), len(shares)).scatter(1, places, 1.0)


def evidence_loss(focus: Tensor, passage_numbers: Tensor, target: Tensor) -> Tensor:
    """Return each window's cross-entropy of the focus, summed by passage."""
    by_passage = torch.zeros_like(target).scatter_add(1, passage_numbers + 1, focus)
    return -(target * by_passage.clamp(min=1e-6).log()).sum(1)

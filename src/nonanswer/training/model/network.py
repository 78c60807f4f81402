"""The trainable network: a backbone (or its top), a pooling and a linear layer."""

from collections.abc import Mapping
from typing import Any

import torch
from torch import Tensor, nn

from nonanswer.classifiers.encoder.inputs import OPENING_TOKENS, Part
from nonanswer.training.model.backbone import run_backbone
from nonanswer.training.recipe import Head

_BERT_LIKE = ("bert", "roberta", "electra", "deberta", "deberta-v2")


class OneToken(nn.Module):
    """The state of the first token, or for a decoder the last."""

    def __init__(self, width: int, last: bool) -> None:
        super().__init__()
        self.width = width
        self.last = last

    def forward(self, states: Tensor, parts: Tensor) -> tuple[Tensor, None]:
        if not self.last:
            return states[:, 0], None
        seen = (parts > 0).long().cumsum(1)
        is_last = (seen == seen[:, -1:]) & (parts > 0)
        return (states * is_last[..., None]).sum(1), None


class Spans(nn.Module):
    """Means over the template, the question, the answer and its opening, and the answer read with attention.

    The attention, `focus`, is what picks the evidence.
    """

    def __init__(self, width: int) -> None:
        super().__init__()
        self.width = 5 * width
        self.token_norm = nn.LayerNorm(width)
        self.attend = nn.Linear(width, 1)
        self.norm = nn.LayerNorm(self.width)

    def forward(self, states: Tensor, parts: Tensor) -> tuple[Tensor, Tensor]:
        answer = parts == int(Part.ANSWER)
        opening = answer & (answer.long().cumsum(1) <= OPENING_TOKENS)
        spans = torch.stack(
            [parts == int(Part.TEMPLATE), parts == int(Part.QUESTION), answer, opening], 1
        ).float()
        focus = self.attend(self.token_norm(states))[..., 0].masked_fill(~answer, -1e4).softmax(1)
        weights = torch.cat([spans / spans.sum(2, keepdim=True).clamp(min=1), focus[:, None]], 1)
        return self.norm((weights @ states).flatten(1)), focus


def _first_token(_: nn.Module, inputs: tuple[Tensor, ...]) -> tuple[Tensor, ...]:
    return tuple(states[:, :1] for states in inputs)


def _mask_padding(is_token: Tensor, model_type: str) -> Tensor:
    """Where it can be, in its final form. transformers reads any other mask back from the device."""
    if model_type in ("bert", "roberta", "electra", "t5"):
        return torch.where(is_token, 0.0, -1e9)[:, None, None]
    return is_token.long()


class Network(nn.Module):
    def __init__(self, backbone: Any, head: Head, head_weights: Mapping[str, Tensor] | None = None) -> None:
        super().__init__()
        width = backbone.config.hidden_size
        self.head = head
        self.set_backbone(backbone)
        self.pool = Spans(width) if head.pooling == "spans" else OneToken(width, last=head.pooling == "last")
        self.dropout = nn.Dropout(head.dropout)
        self.classify = nn.Linear(self.pool.width, len(head.labels))
        self.load_state_dict(head_weights or {}, strict=False)

    @property
    def device(self) -> torch.device:
        return self.classify.weight.device

    @property
    def pad_id(self) -> int:
        return getattr(self.backbone.config, "pad_token_id", None) or 0

    def set_backbone(self, backbone: Any) -> None:
        self.backbone = backbone
        if self.head.pooling == "first" and backbone.config.model_type in _BERT_LIKE:
            # After its attention, the last block need not finish the tokens that nothing reads.
            backbone.encoder.layer[-1].attention.output.register_forward_pre_hook(_first_token)

    def forward(
        self, inputs: Tensor, type_ids: Tensor, parts: Tensor, windows: list[int] | None = None
    ) -> tuple[Tensor, Tensor | None]:
        """Logits for each exchange, and the focus for each window.

        `inputs` holds token ids, or the trunk's states. `windows` says how many rows each exchange of a
        padded batch has. Without it, the rows are the unpadded windows of one exchange.
        """
        mask = None if windows is None else _mask_padding(parts > 0, self.backbone.config.model_type)
        named = {"inputs_embeds" if inputs.is_floating_point() else "input_ids": inputs}
        states = run_backbone(self.backbone, type_ids, attention_mask=mask, **named)
        with torch.autocast("cuda" if states.is_cuda else "cpu", enabled=False):
            pooled, focus = self.pool(states.float(), parts)
            if windows is None:
                pooled = pooled.amax(0)
            elif len(windows) < len(pooled):
                pooled = torch.stack([each.amax(0) for each in pooled.split(windows)])
            return self.classify(self.dropout(pooled)), focus

"""The optimisation loop. A run that is killed resumes from its checkpoint and ends with the same weights."""

import math
import time
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn

from nonanswer._util.files import whole_file
from nonanswer.errors import NonanswerError
from nonanswer.training.data.batches import TokenRows, make_batches, pad
from nonanswer.training.fit.loss import evidence_loss
from nonanswer.training.model.network import Network
from nonanswer.training.model.precision import mixed_precision
from nonanswer.training.progress import Progress, log
from nonanswer.training.recipe import Optimiser, Recipe

SECONDS_BETWEEN_CHECKPOINTS = 120


@dataclass
class _State:
    step: int = 0
    scores: list[float] = field(default_factory=list)
    """Validation macro-F1 after each epoch."""
    best_weights: dict[str, Tensor] | None = None


@dataclass
class Trainer:
    recipe: Recipe
    network: Network
    objective: nn.Module
    """From row numbers and their logits to each row's loss."""
    rows: TokenRows
    deciding: Sequence[int | None]
    """For each row, the number of its deciding passage, where that is known."""
    validate: Callable[[], float] | None
    checkpoint: Path
    epochs: Sequence[Sequence[int]] | None = None
    """The numbers of the rows that each epoch trains on. The default is all of them."""

    def run(self) -> list[float]:
        """Train the network in place, and give the validation score of each epoch."""
        settings = self.recipe.optimiser
        optimiser = _optimiser(self.network, self.objective, settings)
        state = self._restore(optimiser)
        epochs = [
            make_batches(numbers, settings.batch_size, self.recipe.seed, epoch)
            for epoch, numbers in enumerate(self.epochs or [range(len(self.rows.tokens))] * settings.epochs)
        ]
        total = sum(map(len, epochs))
        progress = Progress("Training", total, state.step)
        saved = time.monotonic()
        while len(state.scores) < settings.epochs and not _out_of_patience(state.scores, settings):
            epoch = len(state.scores)
            losses = []
            for batch in epochs[epoch][state.step - sum(map(len, epochs[:epoch])) :]:
                for group in optimiser.param_groups:
                    group["lr"] = group["peak"] * _schedule(state.step, total, settings.warmup)
                losses.append(self._step(batch, optimiser, state.step))
                state.step += 1
                progress.advance(note=f", loss {sum(losses[-50:]) / len(losses[-50:]):.3f}")
                if time.monotonic() - saved > SECONDS_BETWEEN_CHECKPOINTS:
                    self._save(optimiser, state)
                    saved = time.monotonic()
            score = 0.0
            if self.validate:
                with mixed_precision(self.network.classify.weight.device, settings.precision):
                    score = self.validate()
                log.info("Epoch %d: validation macro-F1 %.3f", epoch + 1, score)
            if settings.patience and score > max(state.scores, default=-1):
                state.best_weights = {
                    name: value.to("cpu", copy=True) for name, value in self._weights().items()
                }
            state.scores.append(score)
            self._save(optimiser, state)
        if state.best_weights:
            self._trained().load_state_dict(state.best_weights, strict=False)
        return state.scores

    def _step(self, batch: list[int], optimiser: torch.optim.Optimizer, step: int) -> float:
        settings = self.recipe.optimiser
        torch.manual_seed(self.recipe.seed * 1_000_003 + step)  # So that dropout needs no saved state.
        self.network.train()
        device = self.network.classify.weight.device
        total = 0.0
        for numbers in self.rows.passes(batch, settings.tokens_per_pass):
            with mixed_precision(device, settings.precision):
                logits, focus = self.rows.run(self.network, numbers)
            loss = self.objective(torch.tensor(numbers, device=device), logits).sum()
            if focus is not None and self.recipe.loss.evidence_weight:
                wanted = pad([self._deciding_tokens(i) for i in numbers], 0).to(device)
                loss = loss + self.recipe.loss.evidence_weight * evidence_loss(focus, wanted).sum()
            (loss / len(batch)).backward()
            total += loss.item() / len(batch)
        norm = nn.utils.clip_grad_norm_(self._trained().parameters(), settings.clip)
        if not math.isfinite(total + norm.item()):
            raise NonanswerError(
                f"The loss stopped being a number at step {step + 1}. "
                'Lower optimiser.learning_rate, or set optimiser.precision = "fp32".'
            )
        optimiser.step()
        optimiser.zero_grad()
        return total

    def _deciding_tokens(self, number: int) -> Tensor:
        passage = self.deciding[number]
        numbers = torch.from_numpy(self.rows.tokens[number].passage_numbers)
        return torch.zeros_like(numbers, dtype=torch.bool) if passage is None else numbers == passage

    def _trained(self) -> nn.Module:
        return nn.ModuleDict({"network": self.network, "objective": self.objective})

    def _weights(self) -> dict[str, Tensor]:
        return {
            name: value.detach() for name, value in self._trained().named_parameters() if value.requires_grad
        }

    def _save(self, optimiser: torch.optim.Optimizer, state: _State) -> None:
        with whole_file(self.checkpoint) as scratch:
            torch.save(
                {"weights": self._weights(), "optimiser": optimiser.state_dict(), "state": asdict(state)},
                scratch,
            )

    def _restore(self, optimiser: torch.optim.Optimizer) -> _State:
        if not self.checkpoint.exists():
            return _State()
        saved = torch.load(self.checkpoint, map_location="cpu", weights_only=True)
        self._trained().load_state_dict(saved["weights"], strict=False)
        optimiser.load_state_dict(saved["optimiser"])
        log.info("Resuming from step %d", saved["state"]["step"])
        return _State(**saved["state"])


def _optimiser(network: Network, objective: nn.Module, settings: Optimiser) -> torch.optim.Optimizer:
    groups: dict[tuple[float, float], list[Any]] = {}
    for name, value in [*network.named_parameters(), *objective.named_parameters()]:
        if value.requires_grad:
            rate = settings.learning_rate if name.startswith("backbone.") else settings.head_learning_rate
            decay = settings.weight_decay if value.ndim > 1 else 0.0
            groups.setdefault((rate or settings.learning_rate, decay), []).append(value)
    return torch.optim.AdamW(
        [{"params": values, "peak": rate, "weight_decay": decay} for (rate, decay), values in groups.items()],
        fused=True,
    )


def _schedule(step: int, total: int, warmup: float) -> float:
    """Up in a straight line, then down to zero."""
    rising = math.ceil(total * warmup)
    return (step + 1) / rising if step < rising else (total - step) / (total - rising)


def _out_of_patience(scores: list[float], settings: Optimiser) -> bool:
    if not settings.patience or not scores:
        return False
    gains = [i for i, score in enumerate(scores) if score > max(scores[:i], default=-1) + settings.min_gain]
    return len(scores) - 1 - max(gains, default=0) >= settings.patience

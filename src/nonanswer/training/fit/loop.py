"""The optimisation loop. A run that is killed resumes from its checkpoint and ends with the same weights."""

import math
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from statistics import fmean
from typing import Any

import torch
from torch import Tensor, nn
from torch.optim.lr_scheduler import LRScheduler
from transformers import get_linear_schedule_with_warmup

from nonanswer._util.files import whole_file
from nonanswer.errors import NonanswerError
from nonanswer.training.data.batches import TokenRows, make_batches, pad, send
from nonanswer.training.fit.loss import evidence_loss
from nonanswer.training.model.backbone import find_norm_weights
from nonanswer.training.model.network import Network
from nonanswer.training.model.precision import mixed_precision
from nonanswer.training.progress import Progress, log
from nonanswer.training.recipe import Optimiser, Recipe

SECONDS_BETWEEN_CHECKPOINTS = 120
STEPS_BETWEEN_READINGS = 20
"""Reading a loss makes the program wait for the device, so losses are read together."""
CHECKPOINT = "checkpoint.pt"


@dataclass
class Trainer:
    recipe: Recipe
    network: Network
    objective: nn.Module
    """From row numbers and their logits to each row's loss."""
    rows: TokenRows
    folder: Path
    """For the checkpoint, and the weights of the best epoch."""
    validate: Callable[[], float] | None = None
    epochs: Sequence[Sequence[int]] | None = None
    """The numbers of the rows that each epoch trains on. The default is all of them."""
    evidence: Sequence[Tensor] = ()
    """Each row's target for the focus, where that is trained."""
    _unread: list[Tensor] = field(default_factory=list)
    """The loss and the gradient's norm of each step since the last reading."""

    def run(self) -> list[float]:
        """Train the network in place, and give the validation score of each epoch."""
        settings = self.recipe.optimiser
        epochs = [
            make_batches(numbers, self.rows, self.recipe, epoch)
            for epoch, numbers in enumerate(self.epochs or [range(len(self.rows.tokens))] * settings.epochs)
        ]
        total = sum(map(len, epochs))
        optimiser = make_optimiser(self.network, self.objective, settings)
        schedule = get_linear_schedule_with_warmup(optimiser, round(total * settings.warmup), total)
        scores = self._restore(schedule)
        progress = Progress("Training", total, schedule.last_epoch)
        saved, note = time.monotonic(), ""
        while len(scores) < settings.epochs and not _out_of_patience(scores, settings):
            for batch in epochs[len(scores)][schedule.last_epoch - sum(map(len, epochs[: len(scores)])) :]:
                self.take_step(batch, optimiser, schedule.last_epoch)
                schedule.step()
                if len(self._unread) >= STEPS_BETWEEN_READINGS:
                    note = f", loss {self._read_losses(schedule.last_epoch):.3f}"
                progress.advance(note=note)
                if time.monotonic() - saved > SECONDS_BETWEEN_CHECKPOINTS:
                    self._save(schedule, scores)
                    saved = time.monotonic()
            self._end_epoch(schedule, scores)
        if settings.patience:
            best = torch.load(self._best_path(scores), map_location="cpu", weights_only=True)
            self._trained().load_state_dict(best, strict=False)
        return scores

    def take_step(self, batch: list[int], optimiser: torch.optim.Optimizer, step: int) -> None:
        """Update the weights from one batch. Nothing here waits for the device."""
        settings, device = self.recipe.optimiser, self.network.device
        torch.manual_seed(self.recipe.seed * 1_000_003 + step)  # So that dropout needs no saved state.
        self.network.train()
        total = torch.zeros((), device=device)
        for numbers in self.rows.passes(batch, settings.tokens_per_pass):
            with mixed_precision(device, settings.precision):
                logits, focus = self.rows.run(self.network, numbers)
            loss = self.objective(send(torch.tensor(numbers), device), logits).sum()
            if focus is not None and self.evidence:
                places = pad([torch.from_numpy(self.rows.tokens[i].passage_numbers) for i in numbers], -1)
                target = pad([self.evidence[i] for i in numbers], 0)
                focus_loss = evidence_loss(focus, send(places, device), send(target, device))
                loss = loss + self.recipe.loss.evidence_weight * focus_loss.sum()
            (loss / len(batch)).backward()
            total += loss.detach() / len(batch)
        norm = nn.utils.clip_grad_norm_(self._trained().parameters(), settings.clip)
        optimiser.step()
        optimiser.zero_grad()
        self._unread.append(torch.stack([total, norm]))

    def _read_losses(self, steps_taken: int) -> float:
        """Give the mean loss since the last reading, and stop if any step went wrong."""
        readings = torch.stack(self._unread).tolist() if self._unread else []
        self._unread.clear()
        for step, (loss, norm) in enumerate(readings, steps_taken - len(readings) + 1):
            if not math.isfinite(loss + norm):
                raise NonanswerError(
                    f"The loss stopped being a number at step {step}. "
                    'Lower optimiser.learning_rate, or set optimiser.precision = "fp32".'
                )
        return fmean([loss for loss, _ in readings] or [0.0])

    def _end_epoch(self, schedule: LRScheduler, scores: list[float]) -> None:
        self._read_losses(schedule.last_epoch)
        scores.append(0.0)
        if self.validate:
            with mixed_precision(self.network.device, self.recipe.optimiser.precision):
                scores[-1] = self.validate()
            log.info("Epoch %d: validation macro-F1 %.3f", len(scores), scores[-1])
        if self.recipe.optimiser.patience and scores[-1] > max(scores[:-1], default=-1):
            with whole_file(self._best_path(scores)) as scratch:
                torch.save(self._weights(), scratch)
        self._save(schedule, scores)
        for path in set(self.folder.glob("best-*.pt")) - {self._best_path(scores)}:
            path.unlink()

    def _best_path(self, scores: list[float]) -> Path:
        return self.folder / f"best-{scores.index(max(scores)) + 1}.pt"

    def _trained(self) -> nn.Module:
        return nn.ModuleDict({"network": self.network, "objective": self.objective})

    def _weights(self) -> dict[str, Tensor]:
        return {
            name: value.detach() for name, value in self._trained().named_parameters() if value.requires_grad
        }

    def _save(self, schedule: LRScheduler, scores: list[float]) -> None:
        self._read_losses(schedule.last_epoch)  # Weights that have gone wrong never replace sound ones.
        state = {"optimiser": schedule.optimizer.state_dict(), "schedule": schedule.state_dict()}
        with whole_file(self.folder / CHECKPOINT) as scratch:
            torch.save(state | {"weights": self._weights(), "scores": scores}, scratch)

    def _restore(self, schedule: LRScheduler) -> list[float]:
        if not (self.folder / CHECKPOINT).exists():
            return []
        saved = torch.load(self.folder / CHECKPOINT, map_location="cpu", weights_only=True)
        self._trained().load_state_dict(saved["weights"], strict=False)
        schedule.optimizer.load_state_dict(saved["optimiser"])
        schedule.load_state_dict(saved["schedule"])
        log.info("Resuming from step %d", schedule.last_epoch)
        return list(saved["scores"])


def make_optimiser(network: Network, objective: nn.Module, settings: Optimiser) -> torch.optim.Optimizer:
    """Make AdamW, with a learning rate each for the backbone, its norms and the head."""
    rates = dict.fromkeys(network.backbone.parameters(), settings.learning_rate)
    rates |= dict.fromkeys(
        find_norm_weights(network.backbone), settings.norm_learning_rate or settings.learning_rate
    )
    groups: dict[tuple[float, float], list[Any]] = {}
    for value in [*network.parameters(), *objective.parameters()]:
        if value.requires_grad:
            rate = rates.get(value, settings.head_learning_rate or settings.learning_rate)
            groups.setdefault((rate, settings.weight_decay if value.ndim > 1 else 0.0), []).append(value)
    return torch.optim.AdamW(
        [{"params": values, "lr": rate, "weight_decay": decay} for (rate, decay), values in groups.items()],
        betas=settings.betas,
        fused=True,
    )


def _out_of_patience(scores: list[float], settings: Optimiser) -> bool:
    if not settings.patience or not scores:
        return False
    gains = [i for i, score in enumerate(scores) if score > max(scores[:i], default=-1) + settings.min_gain]
    return len(scores) - 1 - max(gains, default=0) >= settings.patience

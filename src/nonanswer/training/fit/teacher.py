"""Distillation: a trained model's labels, soundness and focus, mixed into the examples' targets."""

import json
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch

from nonanswer._util.files import whole_file
from nonanswer.classifiers.encoder.decision import Decision, Floats
from nonanswer.classifiers.encoder.inputs import Tokeniser, Tokens
from nonanswer.records import Exchange
from nonanswer.taxonomy import CLARITY, EVASION
from nonanswer.training.data.batches import TokenRows
from nonanswer.training.data.examples import Example, mix_targets
from nonanswer.training.fingerprints import digest
from nonanswer.training.model.backbone import load_trained
from nonanswer.training.model.network import Network
from nonanswer.training.model.precision import mixed_precision
from nonanswer.training.progress import Progress
from nonanswer.training.recipe import Backbone, Head, Recipe, find_trainable_model


class Opinion(NamedTuple):
    target: dict[str, float]
    soundness: dict[str, float]
    evidence: list[tuple[int, float]]


def add_teacher_targets(
    examples: Sequence[Example], recipe: Recipe, base: Path, cache: Path, device: torch.device
) -> list[Example]:
    """Mix the teacher's opinions into the examples. `cache` keeps them, for other folds and for resuming."""
    assert recipe.teacher
    path = cache / "teacher.json"
    stored = json.loads(path.read_bytes()) if path.exists() else {}
    opinions = {key: Opinion(*values) for key, values in stored.items()}
    asked = {_key(each.exchange): each.exchange for each in examples if _key(each.exchange) not in opinions}
    if asked:
        opinions |= zip(asked, _ask_teacher(list(asked.values()), recipe, base, device), strict=True)
        with whole_file(path) as scratch:
            scratch.write_text(json.dumps(opinions), encoding="utf-8")
    return [mix_opinion(each, opinions[_key(each.exchange)], recipe.teacher.weight) for each in examples]


def _key(exchange: Exchange) -> str:
    return digest((exchange.question, exchange.context, exchange.answer))[:24]


def mix_opinion(example: Example, opinion: Opinion, weight: float) -> Example:
    soundness = mix_targets(example.soundness, opinion.soundness, weight)
    if example.teaches_only_soundness:
        return replace(example, soundness=soundness)
    target = mix_targets(example.target, opinion.target, weight)
    evidence = mix_targets(example.evidence, dict(opinion.evidence), weight)
    return replace(example, target=target, soundness=soundness, evidence=evidence)


@torch.no_grad()
def _ask_teacher(
    exchanges: list[Exchange], recipe: Recipe, base: Path, device: torch.device
) -> list[Opinion]:
    """The teacher runs in torch, so that it can use a GPU, and reads a long answer as it did in training."""
    folder, manifest = find_trainable_model(str(recipe.teacher_model), base)
    loaded = load_trained(folder, Backbone(name=manifest.backbone))
    network = Network(loaded.model, Head.from_labels(manifest.decision.labels), loaded.head_weights)
    network.to(device).eval()
    rows = TokenRows(list(map(Tokeniser(loaded.tokenizer, manifest.input), exchanges)))
    decision = Decision(labels=manifest.decision.labels)
    opinions = {}
    progress = Progress("Asking the teacher", len(exchanges))
    for numbers in rows.passes(range(len(exchanges)), recipe.optimiser.tokens_per_pass):
        with mixed_precision(device, recipe.optimiser.precision):
            logits, focus = rows.run(network, numbers)
        assert focus is not None
        for number, *outputs in zip(numbers, logits.cpu().numpy(), focus.cpu().numpy(), strict=True):
            opinions[number] = _read_opinion(decision, rows.tokens[number], *outputs)
        progress.advance(len(numbers))
    return [opinions[number] for number in range(len(exchanges))]


def _read_opinion(decision: Decision, tokens: Tokens, logits: Floats, focus: Floats) -> Opinion:
    probabilities = decision.probabilities(logits)
    level = EVASION if EVASION[0] in probabilities else CLARITY
    (numbers,) = tokens.passage_numbers
    masses = np.bincount(numbers + 1, focus[: len(numbers)])[1:]
    evidence = [
        (tokens.passages[i].start, float(mass / masses.sum())) for i, mass in enumerate(masses) if mass
    ]
    return Opinion({label: probabilities[label] for label in level}, decision.soundness(logits), evidence)

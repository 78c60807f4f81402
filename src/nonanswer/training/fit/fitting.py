"""From a recipe and labelled rows to a trained network."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import torch
from tokenizers import Tokenizer
from torch import Tensor

from nonanswer.classifiers.encoder.decision import Decision, Floats
from nonanswer.classifiers.encoder.inputs import Tokeniser, Tokens
from nonanswer.errors import NonanswerError
from nonanswer.records import Exchange, Labelled
from nonanswer.scoring.metrics import macro_f1
from nonanswer.training.data.activations import Activations
from nonanswer.training.data.batches import TokenRows, plan_epochs
from nonanswer.training.data.examples import Example, build_examples, find_usable_rows
from nonanswer.training.data.side_tables import read_intermediate
from nonanswer.training.data.splits import split_rows
from nonanswer.training.export.onnx_export import example_inputs, export_graph
from nonanswer.training.fingerprints import claim_work_folder, digest, rows_digest, run_digest
from nonanswer.training.fit.intermediate import train_intermediate
from nonanswer.training.fit.loop import Trainer
from nonanswer.training.fit.loss import TaskLoss
from nonanswer.training.model.backbone import Trunk, add_adapters, load_backbone, split_backbone
from nonanswer.training.model.distortion import TrainedDetector
from nonanswer.training.model.linear_models import find_evidence_passage, fit_selector
from nonanswer.training.model.masking import load_masker
from nonanswer.training.model.network import Network
from nonanswer.training.progress import log
from nonanswer.training.recipe import Recipe

TRUNK = "trunk.onnx"


@dataclass(frozen=True)
class TrainedModel:
    recipe: Recipe
    network: Network
    trunk: Trunk | None
    cache: Path
    """The folder that holds the exported trunk."""
    tokeniser: Tokeniser
    revision: str | None
    train: list[int]
    validation: list[int]
    """Numbers of the rows that were given."""
    examples: int
    epoch_scores: list[float]
    on_qevasion: bool
    """Its licence binds the weights, so the card must say so whatever the recipe says."""

    def logits(self, exchanges: Sequence[Exchange]) -> Floats:
        """Computed in fp32 throughout: the reference that an exported model is checked against."""
        tokens = [self.tokeniser(exchange) for exchange in exchanges]
        rows = TokenRows(tokens, _pad_id(self.network), self._states if self.trunk else None)
        return rows.logits(self.network, self.recipe.optimiser.tokens_per_pass).numpy()

    def _states(self, row: Tokens) -> Tensor:
        assert self.trunk
        states: Tensor = self.trunk(torch.from_numpy(row.ids), torch.from_numpy(row.type_ids))
        return states


def fit(
    recipe: Recipe,
    base: Path,
    rows: Sequence[Labelled],
    work: Path,
    device: str | None = None,
    cache: Path | None = None,
) -> TrainedModel:
    """Train, or go on training, in the folder `work`. The recipe's paths are relative to `base`.

    Runs with the same trunk can share a `cache` for it and its activations.
    """
    target, cache = _choose_device(device), cache or work
    train, validation = split_rows(rows, find_usable_rows(rows, recipe), recipe.split)
    examples = build_examples(recipe, base, rows, train)
    held_out = [rows[i] for i in validation]
    log.info("%d training examples, %d validation rows, on %s", len(examples), len(held_out), target)

    side = recipe.intermediate
    side_cases = read_intermediate(base / side.table, side.label_column) if side else []

    torch.manual_seed(recipe.seed)
    backbone, tokenizer, revision = load_backbone(recipe, base)
    tokeniser = _tokeniser(recipe, base, tokenizer, examples)
    claim_work_folder(work, _fingerprint(recipe, base, revision, examples, held_out))
    side_tokens = [tokeniser(exchange) for exchange, _ in side_cases]
    tokens = [tokeniser(example.exchange) for example in examples]
    held_out_tokens = [tokeniser(row.exchange) for row in held_out]
    epochs = plan_epochs(examples, recipe)
    log.info("%d tokens to train on", sum(tokens[i].ids.size for epoch in epochs for i in epoch))

    trunk, activations = None, None
    if recipe.backbone.frozen_blocks:
        trunk, backbone = split_backbone(backbone, recipe.backbone.frozen_blocks)
        activations = _cache_trunk(trunk, recipe, cache, tokens + held_out_tokens + side_tokens)
    if recipe.lora:
        backbone = add_adapters(backbone, recipe.lora)
    network = Network(backbone, recipe.head, on_trunk=trunk is not None).to(target)
    pad_id = _pad_id(network)
    if side_cases:
        labels = [label for _, label in side_cases]
        train_intermediate(recipe, network, TokenRows(side_tokens, pad_id, activations), labels, work)
    scores = Trainer(
        recipe,
        network,
        TaskLoss(examples, recipe.head.labels, recipe.loss).to(target),
        TokenRows(tokens, pad_id, activations),
        [find_evidence_passage(example, row.passages) for example, row in zip(examples, tokens, strict=True)],
        _validator(recipe, network, TokenRows(held_out_tokens, pad_id, activations), held_out)
        if held_out
        else None,
        work / "checkpoint.pt",
        epochs,
    ).run()
    if recipe.lora:
        network.backbone = backbone.merge_and_unload()
    if activations:
        activations.close()
    on_qevasion = any("presidency.ucsb.edu" in (row.group or "") for row in rows)
    return TrainedModel(
        recipe,
        network,
        trunk,
        cache,
        tokeniser,
        revision,
        train,
        validation,
        len(examples),
        scores,
        on_qevasion,
    )


def _tokeniser(recipe: Recipe, base: Path, tokenizer: Tokenizer, examples: list[Example]) -> Tokeniser:
    masker = load_masker(recipe.masking, base) if recipe.masking else None
    answers = [example.exchange.answer for example in examples]
    detector = TrainedDetector(recipe.distortion, base, answers) if recipe.distortion else None
    tokeniser = Tokeniser(tokenizer, recipe.input, None, masker, detector)
    if recipe.input.long_answers == "select":
        tokeniser.selector = fit_selector(examples, tokeniser)
    return tokeniser


def _choose_device(name: str | None) -> torch.device:
    if name not in (None, "cpu") and not (name.startswith("cuda") and torch.cuda.is_available()):
        raise NonanswerError(
            f"The device {name!r} is not available here. Use cpu, or cuda where torch finds a GPU."
        )
    return torch.device(name or ("cuda" if torch.cuda.is_available() else "cpu"))


def _pad_id(network: Network) -> int:
    return getattr(network.backbone.config, "pad_token_id", None) or 0


def _fingerprint(
    recipe: Recipe, base: Path, revision: str | None, examples: list[Example], held_out: list[Labelled]
) -> str:
    taught = [
        (e.exchange.digest, e.exchange.context, e.target, e.labeller, e.evidence_start) for e in examples
    ]
    return run_digest(recipe, base, digest((revision, taught, rows_digest(held_out))))


def _cache_trunk(trunk: Trunk, recipe: Recipe, cache: Path, tokens: list[Tokens]) -> Activations:
    if not (cache / TRUNK).exists():
        log.info("Exporting the trunk")
        inputs = example_inputs(recipe.input.long_answers == "windows")
        del inputs["parts"]
        export_graph(trunk, inputs, ["states"], cache / TRUNK, int8=recipe.export.int8)
    activations = Activations(cache / TRUNK, cache / "activations.sqlite")
    activations.compute(tokens)
    return activations


def _validator(
    recipe: Recipe, network: Network, rows: TokenRows, gold: list[Labelled]
) -> Callable[[], float]:
    """Macro-F1 of the most probable label, at the level that the model is trained on."""
    level = "clarity" if recipe.head.target == "clarity" else "evasion"
    decision = Decision(labels=recipe.head.labels, first="evasion")

    def validate() -> float:
        logits = rows.logits(network, recipe.optimiser.tokens_per_pass).numpy()
        pairs = [
            (getattr(decision.choose(each), level), getattr(row, level))
            for row, each in zip(gold, logits, strict=True)
            if getattr(row, level)
        ]
        return macro_f1(*zip(*pairs, strict=True)) if pairs else 0.0

    return validate

"""From a recipe and labelled rows to a trained network."""

from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass, replace
from pathlib import Path

import torch
from tokenizers import Tokenizer

from nonanswer.classifiers.encoder.decision import Decision, Floats
from nonanswer.classifiers.encoder.inputs import Tokeniser
from nonanswer.classifiers.encoder.lexicon import Lexicon
from nonanswer.errors import NonanswerError
from nonanswer.records import Exchange, Labelled
from nonanswer.scoring.metrics import macro_f1
from nonanswer.training.data.activations import Activations
from nonanswer.training.data.augmentation import build_examples
from nonanswer.training.data.batches import TokenRows, plan_epochs
from nonanswer.training.data.examples import Example, find_usable_rows
from nonanswer.training.data.side_tables import read_intermediate
from nonanswer.training.data.splits import split_rows
from nonanswer.training.fingerprints import claim_work_folder, digest, rows_digest, run_digest
from nonanswer.training.fit.intermediate import train_intermediate
from nonanswer.training.fit.loop import Trainer
from nonanswer.training.fit.loss import TaskLoss, make_evidence_target
from nonanswer.training.fit.runs import Run
from nonanswer.training.fit.teacher import add_teacher_targets
from nonanswer.training.model.backbone import add_adapters, load_backbone, split_backbone
from nonanswer.training.model.distortion import TrainedDetector
from nonanswer.training.model.linear_models import fit_lexicon, fit_selector
from nonanswer.training.model.masking import load_masker
from nonanswer.training.model.network import Network
from nonanswer.training.progress import log
from nonanswer.training.recipe import Recipe


@dataclass(frozen=True)
class TrainedModel:
    recipe: Recipe
    network: Network
    """Whole, with any adapters merged, on the device that trained it."""
    tokeniser: Tokeniser
    lexicon: Lexicon | None
    revision: str | None
    train: list[int]
    validation: list[int]
    """Numbers of the rows that were given."""
    examples: int
    epoch_scores: list[float]

    def logits(self, exchanges: Sequence[Exchange]) -> Floats:
        """Compute logits in fp32, one row for each exchange."""
        tokens = [self.tokeniser(exchange) for exchange in exchanges]
        logits = TokenRows(tokens).logits(self.network, self.recipe.optimiser.tokens_per_pass).numpy()
        for row, each in zip(tokens, logits, strict=True):
            each += self.lexicon.logits(row.question, row.passages) if self.lexicon else 0
        return logits

    def predict_held_out(self, rows: Sequence[Labelled], test: Sequence[Labelled] = ()) -> Run:
        """Predict the validation rows among `rows`, which it was fitted with, and any test rows."""
        validation_logits = self.logits([rows[i].exchange for i in self.validation])
        return Run(self.recipe, self.validation, validation_logits, self.logits([r.exchange for r in test]))


def fit(
    recipe: Recipe,
    base: Path,
    rows: Sequence[Labelled],
    work: Path,
    device: str | None = None,
    cache: Path | None = None,
) -> TrainedModel:
    """Train, or go on training, in the folder `work`. The recipe's paths are relative to `base`.

    Runs with the same teacher and frozen blocks can share a `cache` folder for what those compute.
    """
    target, cache = choose_device(device), cache or work
    train, validation = split_rows(rows, find_usable_rows(rows, recipe), recipe.split)
    examples = build_examples(recipe, base, rows, train)
    held_out = [rows[i] for i in validation]
    log.info("%d training examples, %d validation rows, on %s", len(examples), len(held_out), target)
    side = recipe.intermediate
    side_cases = read_intermediate(base / side.table, side.label_column) if side else []

    torch.manual_seed(recipe.seed)
    start = load_backbone(recipe, base)
    tokeniser = _make_tokeniser(recipe, base, start.tokenizer, examples)
    lexicon = fit_lexicon(recipe, [rows[i] for i in train], tokeniser)
    claim_work_folder(work, run_digest(recipe, base, digest((start.revision, rows_digest(rows)))))

    trunk, top = None, start.model
    if recipe.backbone.frozen_blocks:
        trunk, top = split_backbone(start.model, recipe.backbone.frozen_blocks)
    if recipe.lora:
        top = add_adapters(top, recipe.lora)
    network = Network(top, recipe.head, start.head_weights).to(target)
    if recipe.teacher:
        with torch.random.fork_rng(devices=[]):  # A resumed run, which need not ask, draws the same numbers.
            examples = add_teacher_targets(examples, recipe, base, cache, target)

    epochs, count = plan_epochs(examples, recipe), len(examples)
    tokens = [tokeniser(example.exchange) for example in examples]
    if recipe.data.context_dropout:
        pairs = zip([example.exchange for example in examples], tokens, strict=True)
        tokens = tokens + [
            tokeniser(replace(each, context="")) if each.context else row for each, row in pairs
        ]
        examples = examples * 2
    held_out_tokens = [tokeniser(row.exchange) for row in held_out]
    side_tokens = [tokeniser(exchange) for exchange, _ in side_cases]
    log.info("%d tokens to train on", sum(tokens[i].ids.size for epoch in epochs for i in epoch))

    with ExitStack() as stack:
        states = None
        if trunk:
            states = stack.enter_context(closing(Activations(cache / "activations.sqlite")))
            states.compute(trunk, tokens + held_out_tokens + side_tokens, target)
        if side_cases:
            labels = [label for _, label in side_cases]
            train_intermediate(recipe, network, TokenRows(side_tokens, states), labels, work)
        scores = Trainer(
            recipe,
            network,
            TaskLoss(examples, recipe.head.labels, recipe.loss).to(target),
            TokenRows(tokens, states),
            work,
            _make_validator(recipe, network, TokenRows(held_out_tokens, states), held_out),
            epochs,
            list(map(make_evidence_target, examples, tokens)) if recipe.loss.evidence_weight else (),
        ).run()
    network.set_backbone(top.merge_and_unload() if recipe.lora else start.model.to(target))
    return TrainedModel(recipe, network, tokeniser, lexicon, start.revision, train, validation, count, scores)


def choose_device(name: str | None) -> torch.device:
    gpus = (
        ["cuda", *(f"cuda:{i}" for i in range(torch.cuda.device_count()))]
        if torch.cuda.is_available()
        else []
    )
    if name not in (None, "cpu", *gpus):
        raise NonanswerError(
            f"The device {name!r} is not available here. Use cpu, or cuda where torch finds a GPU."
        )
    return torch.device(name or ("cuda" if gpus else "cpu"))


def _make_tokeniser(recipe: Recipe, base: Path, tokenizer: Tokenizer, examples: list[Example]) -> Tokeniser:
    masker = load_masker(recipe.masking, base) if recipe.masking else None
    answers = [example.exchange.answer for example in examples]
    detector = TrainedDetector(recipe.distortion, base, answers) if recipe.distortion else None
    tokeniser = Tokeniser(tokenizer, recipe.input, None, masker, detector)
    if recipe.input.long_answers == "select":
        tokeniser.selector = fit_selector(examples, tokeniser)
    return tokeniser


def _make_validator(
    recipe: Recipe, network: Network, rows: TokenRows, gold: list[Labelled]
) -> Callable[[], float] | None:
    """Macro-F1 of the most probable label, at the finest level that the model and the rows both have."""
    has_evasion = recipe.head.target != "clarity" and any(row.evasion for row in gold)
    level = "evasion" if has_evasion else "clarity"
    decision = Decision(labels=recipe.head.labels, first="evasion")

    def validate() -> float:
        logits = rows.logits(network, recipe.optimiser.tokens_per_pass).numpy()
        pairs = [
            (getattr(decision.choose(each), level), getattr(row, level))
            for row, each in zip(gold, logits, strict=True)
            if getattr(row, level)
        ]
        return macro_f1(*zip(*pairs, strict=True))

    return validate if gold else None

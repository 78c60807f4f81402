"""A recipe: everything that decides what a training run produces, read from TOML."""

import tomllib
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, Field, NonNegativeFloat, NonNegativeInt, ValidationError, model_validator

from nonanswer._util.files import decode
from nonanswer.classifiers.encoder.fields import optional
from nonanswer.classifiers.encoder.inputs import InputFormat
from nonanswer.classifiers.encoder.manifest import Combine
from nonanswer.classifiers.encoder.masking import Kind
from nonanswer.errors import NonanswerError
from nonanswer.taxonomy import CLARITY, EVASION


class Section(BaseModel, frozen=True, extra="forbid"):
    pass


class Backbone(Section, frozen=True):
    name: str
    """A Hugging Face id, or a folder."""
    revision: str | None = None
    licence: str = "see its own card"
    frozen_blocks: int = Field(default=0, ge=0)
    """The embeddings and this many lower blocks form a trunk that runs once per example and is cached."""
    dropout: float | None = Field(default=None, ge=0, lt=1)
    """In the blocks. The default is the backbone's own."""


class Head(Section, frozen=True):
    target: Literal["evasion", "clarity", "joint"] = "evasion"
    pooling: Literal["first", "last", "spans"] = "first"
    dropout: float = Field(default=0.1, ge=0, lt=1)

    @property
    def labels(self) -> tuple[str, ...]:
        return {"evasion": EVASION, "clarity": CLARITY, "joint": EVASION + CLARITY}[self.target]


Source = Literal["main", "new_questions", "extra"]
"""Where an example comes from. Buried and swapped examples count as extra."""

Share = Annotated[float, Field(ge=0, le=1)]


class Shares(Section, frozen=True):
    """For each epoch, the share of a source's examples that it trains on. The default is all of them."""

    main: tuple[Share, ...] | None = None
    new_questions: tuple[Share, ...] | None = None
    extra: tuple[Share, ...] | None = None


class Data(Section, frozen=True):
    """What is trained on besides `--data`. Paths are relative to the recipe and may hold wildcards."""

    extra: tuple[str, ...] = ()
    """Labelled tables that are only trained on, never validated on."""
    additions: tuple[str, ...] = ()
    """Second opinions and new questions that refer to the rows of `--data` by number."""
    additions_for: str | None = None
    """The digest of the answers that the additions were written for."""
    second_opinion: float = Field(default=0.4, ge=0, le=1)
    buried: int = Field(default=0, ge=0)
    """How many short extra examples are repeated after a long, unrelated preamble."""
    swapped: int = Field(default=0, ge=0)
    """How many Dodging examples are made by pairing a question with another interview's answer."""
    shares: Shares = optional(Shares())
    checks: tuple[str, ...] = ()
    """Labelled tables that the finished model is scored on for its card."""


class Split(Section, frozen=True):
    kind: Literal["interview", "stratified", "speaker"] = "interview"
    folds: int = Field(default=5, ge=2)
    fold: int = Field(default=0, ge=0)
    seed: int = 42
    refit: bool = optional(False)
    """Tune and measure on every fold in turn, then train the model itself on all rows."""

    @model_validator(mode="after")
    def _fold_exists(self) -> Self:
        if self.fold >= self.folds:
            raise ValueError(f"fold must be below {self.folds}")
        return self


class Optimiser(Section, frozen=True):
    learning_rate: float = Field(default=2e-5, gt=0)
    head_learning_rate: float | None = Field(default=None, gt=0)
    epochs: int = Field(default=3, ge=1)
    batch_size: int = Field(default=32, ge=1)
    tokens_per_pass: int = Field(default=2048, ge=1)
    """A batch goes through in passes of about this size. It bounds memory, and the gradient is the same."""
    warmup: float = Field(default=0.1, ge=0, le=1)
    weight_decay: float = Field(default=0.01, ge=0)
    clip: float = Field(default=1.0, gt=0)
    precision: Literal["auto", "bf16", "fp32"] = "auto"
    patience: int | None = Field(default=None, ge=1)
    """Keep the best epoch by validation macro-F1, and stop after this many without a gain of `min_gain`."""
    min_gain: float = Field(default=1e-3, ge=0)


class Loss(Section, frozen=True):
    weighting: Literal["none", "balanced", "sqrt"] = "none"
    focal_gamma: float = Field(default=0.0, ge=0)
    label_smoothing: float = Field(default=0.0, ge=0, lt=1)
    evidence_weight: float = Field(default=0.0, ge=0)
    labeller_bias: bool = False
    """Each labeller gets a bias during training, so that the model need not learn their habits."""


class DecisionSettings(Section, frozen=True):
    first: Literal["clarity", "evasion"] = "clarity"
    calibrate: bool = True
    prior_power: float | Literal["fit"] = 0.0
    match_shares: bool = False
    """Weight the labels so that each is chosen about as often as it is true on the validation rows."""
    lexical_weight: NonNegativeFloat = 0.0


class Export(Section, frozen=True):
    int8: bool = False
    min_agreement: float = Field(default=0.95, ge=0, le=1)
    """The share of validation labels on which the exported model must agree with the fp32 one."""


class Card(Section, frozen=True):
    material: str = "the kind of material that it was trained on"
    """What the rows of `--data` are, for the sentence in reports that says how often the model is wrong."""
    data: str = ""
    """Where the training data came from, who labelled it, and under what licence."""


class Masking(Section, frozen=True):
    kind: Kind
    recogniser: str = "en_core_web_lg"
    """An installed spaCy pipeline, or a folder."""


class Distortion(Section, frozen=True):
    table: str
    """With the columns `text` and `distorted`."""
    embedder: str = "sentence-transformers/all-MiniLM-L6-v2"


class Intermediate(Section, frozen=True):
    table: str
    label_column: str = "label"
    epochs: int = Field(default=5, ge=1)
    learning_rate: float = Field(default=3e-5, gt=0)
    batch_size: int = Field(default=32, ge=1)


class Lora(Section, frozen=True):
    rank: int = Field(default=16, ge=1)
    alpha: int = Field(default=32, ge=1)
    dropout: float = Field(default=0.05, ge=0, lt=1)


class Ensemble(Section, frozen=True):
    seeds: tuple[NonNegativeInt, ...] = Field(min_length=1)
    every_fold: bool = False
    combine: Combine = "mean"
    clarity_backbone: Backbone | None = None
    """As many members again learn clarity on this backbone, and decide it without the others."""

    @model_validator(mode="after")
    def _seeds_differ(self) -> Self:
        if len(set(self.seeds)) < len(self.seeds):
            raise ValueError("each seed must be listed once")
        return self


class Recipe(Section, frozen=True):
    name: str = Field(pattern=r"^\w[\w.-]*$")
    seed: int = Field(default=0, ge=0)
    backbone: Backbone
    input: InputFormat = InputFormat()
    head: Head = Head()
    data: Data = Data()
    split: Split = Split()
    optimiser: Optimiser = Optimiser()
    loss: Loss = Loss()
    decision: DecisionSettings = DecisionSettings()
    export: Export = Export()
    card: Card = Card()
    masking: Masking | None = optional(None)
    distortion: Distortion | None = optional(None)
    intermediate: Intermediate | None = optional(None)
    lora: Lora | None = optional(None)
    ensemble: Ensemble | None = optional(None)

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        second = self.ensemble.clarity_backbone if self.ensemble else None
        frozen = self.backbone.frozen_blocks or (second and second.frozen_blocks)
        if (self.input.markers or self.masking or self.distortion) and (frozen or self.lora):
            raise ValueError(
                "markers, masking and distortion add tokens whose embeddings must be trained, "
                "so frozen_blocks must be 0, with no [lora]"
            )
        if self.lora and frozen:
            raise ValueError("[lora] freezes the whole backbone, so frozen_blocks must be 0")
        if second and self.head.target != "evasion":
            raise ValueError('ensemble.clarity_backbone needs head.target = "evasion"')
        if self.split.refit and (self.ensemble or self.optimiser.patience or self.split.kind == "speaker"):
            raise ValueError("split.refit rules out [ensemble], optimiser.patience and a split by speaker")
        if any(each is not None and len(each) != self.optimiser.epochs for _, each in self.data.shares):
            raise ValueError("each list in data.shares needs one number for each of optimiser.epochs")
        if self.loss.evidence_weight and self.head.pooling != "spans":
            raise ValueError('evidence_weight needs pooling = "spans"')
        return self

    def panels(self) -> list[list["Recipe"]]:
        """The recipe of each model to train: one list, and a second where clarity has its own members."""
        if not self.ensemble:
            return [[self]]
        kinds: list[dict[str, Any]] = [{"backbone": self.backbone, "head": self.head}]
        if backbone := self.ensemble.clarity_backbone:
            kinds.append({"backbone": backbone, "head": self.head.model_copy(update={"target": "clarity"})})
        folds = range(self.split.folds) if self.ensemble.every_fold else [self.split.fold]
        members = [
            {"seed": seed, "split": self.split.model_copy(update={"fold": fold}), "ensemble": None}
            for seed in self.ensemble.seeds
            for fold in folds
        ]
        return [[self.model_copy(update=kind | member) for member in members] for kind in kinds]

    def folds(self) -> list["Recipe"]:
        """The recipe of each model that is trained only to measure this one."""
        numbers = range(self.split.folds if self.split.refit else 0)
        splits = [self.split.model_copy(update={"fold": fold, "refit": False}) for fold in numbers]
        return [self.model_copy(update={"split": split}) for split in splits]

    @property
    def member_name(self) -> str:
        rows = "all" if self.split.refit else f"fold{self.split.fold}"
        return f"{self.head.target}-seed{self.seed}-{rows}"


def read_recipe(path: Path) -> Recipe:
    try:
        return checked_recipe(tomllib.loads(decode(path.read_bytes(), str(path))), path)
    except tomllib.TOMLDecodeError as error:
        raise NonanswerError(f"{path}: this is not valid TOML: {error}.") from None


def checked_recipe(settings: dict[str, Any], path: Path) -> Recipe:
    try:
        return Recipe.model_validate(settings)
    except ValidationError as error:
        problems = [
            f"{'.'.join(map(str, each['loc'])) or 'recipe'}: {each['msg']}" for each in error.errors()
        ]
        raise NonanswerError(f"{path}: {'; '.join(problems[:3])}.") from None

"""A recipe: everything that decides what a training run produces, read from TOML."""

import tomllib
from pathlib import Path
from typing import Literal, Self

from pydantic import BaseModel, Field, ValidationError, model_validator

from nonanswer.classifiers.inputs import InputFormat
from nonanswer.errors import NonanswerError
from nonanswer.files import decode
from nonanswer.taxonomy import CLARITY, EVASION


class Section(BaseModel, frozen=True, extra="forbid"):
    pass


class Backbone(Section, frozen=True):
    name: str
    """A Hugging Face id, or a folder."""
    revision: str | None = None
    licence: str = "see its own card"
    frozen_blocks: int = Field(0, ge=0)
    """The embeddings and this many lower blocks form a trunk that runs once per example and is cached."""
    dropout: float | None = Field(None, ge=0, lt=1)
    """In the blocks. The default is the backbone's own."""


class Head(Section, frozen=True):
    target: Literal["evasion", "clarity", "joint"] = "evasion"
    pooling: Literal["first", "last", "spans"] = "first"
    dropout: float = Field(0.1, ge=0, lt=1)

    @property
    def labels(self) -> tuple[str, ...]:
        return {"evasion": EVASION, "clarity": CLARITY, "joint": EVASION + CLARITY}[self.target]


class Data(Section, frozen=True):
    """What is trained on besides `--data`. Paths are relative to the recipe and may hold wildcards."""

    extra: tuple[str, ...] = ()
    """Labelled tables that are only trained on, never validated on."""
    additions: tuple[str, ...] = ()
    """Second opinions and new questions that refer to the rows of `--data` by number."""
    additions_for: str | None = None
    """The digest of the answers that the additions were written for."""
    second_opinion: float = Field(0.4, ge=0, le=1)
    buried: int = Field(0, ge=0)
    """How many short extra examples are repeated after a long, unrelated preamble."""
    swapped: int = Field(0, ge=0)
    """How many Dodging examples are made by pairing a question with another interview's answer."""
    checks: tuple[str, ...] = ()
    """Labelled tables that the finished model is scored on for its card."""


class Split(Section, frozen=True):
    kind: Literal["interview", "stratified", "speaker"] = "interview"
    folds: int = Field(5, ge=2)
    fold: int = Field(0, ge=0)
    seed: int = 42

    @model_validator(mode="after")
    def _fold_exists(self) -> Self:
        if self.fold >= self.folds:
            raise ValueError(f"fold must be below {self.folds}")
        return self


class Optimiser(Section, frozen=True):
    learning_rate: float = Field(2e-5, gt=0)
    head_learning_rate: float | None = Field(None, gt=0)
    epochs: int = Field(3, ge=1)
    batch_size: int = Field(32, ge=1)
    tokens_per_pass: int = Field(2048, ge=1)
    """A batch goes through in passes of about this size. It bounds memory, and the gradient is the same."""
    warmup: float = Field(0.1, ge=0, le=1)
    weight_decay: float = Field(0.01, ge=0)
    clip: float = Field(1.0, gt=0)
    precision: Literal["auto", "bf16", "fp32"] = "auto"
    patience: int | None = Field(None, ge=1)
    """Keep the best epoch by validation macro-F1, and stop after this many without a gain of `min_gain`."""
    min_gain: float = Field(1e-3, ge=0)


class Loss(Section, frozen=True):
    weighting: Literal["none", "balanced", "sqrt"] = "none"
    focal_gamma: float = Field(0.0, ge=0)
    label_smoothing: float = Field(0.0, ge=0, lt=1)
    evidence_weight: float = Field(0.0, ge=0)
    labeller_bias: bool = False
    """Each labeller gets a bias during training, so that the model need not learn their habits."""


class Deciding(Section, frozen=True):
    first: Literal["clarity", "evasion"] = "clarity"
    calibrate: bool = True
    prior_power: float | Literal["fit"] = 0.0


class Export(Section, frozen=True):
    int8: bool = False
    min_agreement: float = Field(0.95, ge=0, le=1)
    """The share of validation labels on which the exported model must agree with the fp32 one."""


class Card(Section, frozen=True):
    material: str = "the kind of material that it was trained on"
    """What the rows of `--data` are, for the sentence in reports that says how often the model is wrong."""
    data: str = ""
    """Where the training data came from, who labelled it, and under what licence."""


class Recipe(Section, frozen=True):
    name: str = Field(pattern=r"^\w[\w.-]*$")
    seed: int = Field(0, ge=0)
    backbone: Backbone
    input: InputFormat = InputFormat()
    head: Head = Head()
    data: Data = Data()
    split: Split = Split()
    optimiser: Optimiser = Optimiser()
    loss: Loss = Loss()
    decision: Deciding = Deciding()
    export: Export = Export()
    card: Card = Card()

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        if self.input.markers and self.backbone.frozen_blocks:
            raise ValueError("markers need their embeddings trained, so frozen_blocks must be 0")
        if self.loss.evidence_weight and self.head.pooling != "spans":
            raise ValueError('evidence_weight needs pooling = "spans"')
        return self


def read_recipe(path: Path) -> Recipe:
    try:
        return Recipe.model_validate(tomllib.loads(decode(path.read_bytes(), str(path))))
    except tomllib.TOMLDecodeError as error:
        raise NonanswerError(f"{path}: this is not valid TOML: {error}.") from None
    except ValidationError as error:
        problems = [
            f"{'.'.join(map(str, each['loc'])) or 'recipe'}: {each['msg']}" for each in error.errors()
        ]
        raise NonanswerError(f"{path}: {'; '.join(problems[:3])}.") from None

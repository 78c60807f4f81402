"""A recipe: everything that decides what a training run produces, read from TOML."""

import glob
import json
import re
import tomllib
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, Field, NonNegativeFloat, NonNegativeInt, ValidationError, model_validator

from nonanswer._util.encoding import decode
from nonanswer._util.files import local_path
from nonanswer.classifiers.encoder.inputs import InputFormat
from nonanswer.classifiers.encoder.manifest import MANIFEST, Combine, Manifest
from nonanswer.classifiers.encoder.masking import Kind
from nonanswer.classifiers.encoder.weights import BACKBONE_CONFIG
from nonanswer.classifiers.loading import find_model
from nonanswer.errors import NonanswerError
from nonanswer.taxonomy import CLARITY, EVASION, SOUNDNESS

CONTINUE_RECIPE = Path(__file__).with_name("continue.toml")
"""What `train` does when it is given no recipe."""


class Section(BaseModel, frozen=True, extra="forbid"):
    pass


class Backbone(Section, frozen=True):
    name: str
    """A Hugging Face id, or a folder."""
    revision: str | None = None
    licence: str = "see its own card"
    frozen_blocks: int = 0
    """The embeddings and this many lower blocks run once per example and are cached. -2 is all but two."""
    freeze_embeddings: bool = False
    dropout: float | None = Field(default=None, ge=0, lt=1)
    """In the blocks. The default is the backbone's own."""


class Head(Section, frozen=True):
    target: Literal["evasion", "clarity", "joint"] = "evasion"
    pooling: Literal["first", "last", "spans"] = "first"
    dropout: float = Field(default=0.1, ge=0, lt=1)
    soundness: bool = False
    """Three more logits: whether the row is a question with its reply, and if not, which side is wrong."""

    @property
    def labels(self) -> tuple[str, ...]:
        labels = {"evasion": EVASION, "clarity": CLARITY, "joint": EVASION + CLARITY}[self.target]
        return labels + SOUNDNESS if self.soundness else labels

    @classmethod
    def from_labels(cls, labels: tuple[str, ...]) -> "Head":
        """Return the head of a model that `find_trainable_model` found."""
        evasion, clarity, soundness = (level[0] in labels for level in (EVASION, CLARITY, SOUNDNESS))
        target: Any = "joint" if evasion and clarity else "evasion" if evasion else "clarity"
        return cls(target=target, pooling="spans", soundness=soundness)


Source = Literal["main", "new_questions", "extra"]
"""Where an example comes from. Derived examples count as extra."""

Share = Annotated[float, Field(ge=0, le=1)]
Beta = Annotated[float, Field(ge=0, lt=1)]


class Shares(Section, frozen=True):
    """For each epoch, the share of a source's examples that it trains on. The default is all of them."""

    main: tuple[Share, ...] | None = None
    new_questions: tuple[Share, ...] | None = None
    extra: tuple[Share, ...] | None = None


class Data(Section, frozen=True):
    """What is trained on besides `--data`.

    Paths are relative to the recipe, and may hold wildcards. `{data}` is the folder that holds `--data`.
    """

    extra: tuple[str, ...] = ()
    """Labelled tables that are only trained on, never validated on."""
    additions: tuple[str, ...] = ()
    """Second opinions and new questions that refer to the rows of `--data` by number."""
    additions_for: str | None = None
    """The digest of the answers that the additions were written for."""
    second_opinion: Share = 0.4
    second_choice: Share = 0.0
    """The share of a row's target that goes to the label in its `second_choice` column."""
    context_dropout: Share = 0.0
    """The share of examples that each epoch trains on without the asker's turn."""
    buried: int = Field(default=0, ge=0)
    """How many short extra examples are repeated inside unrelated speech."""
    swapped: int = Field(default=0, ge=0)
    """How many Dodging examples are made by pairing a question with another interview's answer."""
    excerpts: tuple[str, ...] = ()
    """Transcripts with their questions marked, whose sentences teach only soundness."""
    candidates: NonNegativeInt | None = None
    """At most this many of those sentences."""
    unlabelled: tuple[str, ...] = ()
    """Tables of pairs for the teacher to label, as it does the next three kinds of example."""
    unchecked: NonNegativeInt = 0
    """At most this many of the rows of `--data` that have no label."""
    neighbours: NonNegativeInt = 0
    """At most this many questions paired with the reply before or after their own."""
    varied: NonNegativeInt = 0
    """How many rows are repeated with sentences left out, or with another reply joined to theirs."""
    shares: Shares = Shares()
    checks: tuple[str, ...] = ()
    """Labelled tables that the finished model is scored on for its card."""

    @property
    def needs_teacher(self) -> bool:
        return bool(self.unlabelled or self.unchecked or self.neighbours or self.varied)


FILE_KEYS = ("extra", "additions", "excerpts", "unlabelled", "checks")
"""The keys of `Data` that name files."""


class Split(Section, frozen=True):
    kind: Literal["interview", "answer", "stratified", "speaker"] = "interview"
    folds: int = Field(default=5, ge=2)
    fold: int = Field(default=0, ge=0)
    seed: int = 42
    refit: bool = False
    """Tune and measure on every fold in turn, then train the model itself on all rows."""

    @model_validator(mode="after")
    def _fold_exists(self) -> Self:
        if self.fold >= self.folds:
            raise ValueError(f"fold must be below {self.folds}")
        return self


class Optimiser(Section, frozen=True):
    learning_rate: float = Field(default=2e-5, gt=0)
    head_learning_rate: float | None = Field(default=None, gt=0)
    norm_learning_rate: float | None = Field(default=None, gt=0)
    betas: tuple[Beta, Beta] = (0.9, 0.999)
    epochs: int = Field(default=3, ge=1)
    batch_size: int = Field(default=32, ge=1)
    group_by_length: bool = False
    """Each batch holds rows of similar length."""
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
    soundness_weight: float = Field(default=0.5, ge=0)
    labeller_bias: bool = False
    """Each labeller gets a bias during training, so that the model need not learn their habits."""


class DecisionSettings(Section, frozen=True):
    first: Literal["clarity", "evasion"] = "clarity"
    calibrate: bool = True
    prior_power: float | Literal["fit"] = 0.0
    match_shares: bool = False
    """Weight the labels so that each is chosen about as often as it is true on the validation rows."""
    lexical_weight: NonNegativeFloat = 0.0
    keep: bool = False
    """Fit nothing, and keep the rule of the model that training starts from."""


class Export(Section, frozen=True):
    int8: bool = False
    min_agreement: float = Field(default=0.95, ge=0, le=1)
    """The share of validation labels on which the exported model must agree with the fp32 one."""


Labeller = Literal["people", "models"]


class LabelledBy(Section, frozen=True):
    """Who labelled the tables that are scored, where their rows do not show it."""

    data: Labeller | None = None
    test: Labeller | None = None
    checks: Labeller | None = None


class Card(Section, frozen=True):
    material: str = "the kind of material that it was trained on"
    """What the rows of `--data` are, for the sentence in reports that says how often the model is wrong."""
    data: str = ""
    """Where the training data came from, who labelled it, and under what licence."""
    labelled_by: LabelledBy = LabelledBy()


class Teacher(Section, frozen=True):
    model: str | None = None
    """`default`, `large` or a model folder. The default is the model that training starts from."""
    weight: Share = 0.5
    """The teacher's share of a target that an example has. Any other target is all the teacher's."""


class Masking(Section, frozen=True):
    kind: Kind
    recogniser: str = "en_core_web_lg"
    """An installed spaCy pipeline, or a folder."""


class Distortion(Section, frozen=True):
    table: str
    """With the columns `text` and `distorted`."""
    embedder: str = "sentence-transformers/all-MiniLM-L6-v2"
    revision: str | None = None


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
    norms: bool = False
    """The backbone's norms are trained too."""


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
    start_from: str | None = None
    """`default`, `large` or a model folder, whose weights, input and head this model begins with."""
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
    teacher: Teacher | None = None
    masking: Masking | None = None
    distortion: Distortion | None = None
    intermediate: Intermediate | None = None
    lora: Lora | None = None
    ensemble: Ensemble | None = None

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        second = self.ensemble.clarity_backbone if self.ensemble else None
        frozen = self.backbone.frozen_blocks or (second and second.frozen_blocks)
        adds_tokens = self.input.markers or self.masking or self.distortion
        if adds_tokens and (frozen or self.lora or self.backbone.freeze_embeddings):
            raise ValueError(
                "markers, masking and distortion add tokens whose embeddings must be trained, "
                "so frozen_blocks must be 0, with no freeze_embeddings and no [lora]"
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

    @model_validator(mode="after")
    def _has_what_it_draws_on(self) -> Self:
        if self.data.needs_teacher and not self.teacher:
            raise ValueError("data.unlabelled, unchecked, neighbours and varied need a [teacher]")
        if self.data.excerpts and not self.head.soundness:
            raise ValueError("data.excerpts needs head.soundness = true")
        if self.teacher and not self.teacher_model:
            raise ValueError("[teacher] needs a model")
        if self.decision.keep and not self.start_from:
            raise ValueError("decision.keep needs start_from")
        if self.start_from and self.ensemble and self.ensemble.clarity_backbone:
            raise ValueError("start_from rules out ensemble.clarity_backbone")
        return self

    @property
    def teacher_model(self) -> str | None:
        return (self.teacher.model or self.start_from) if self.teacher else None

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


def read_recipe(path: Path, data: str | Path = ".", start_from: str | Path | None = None) -> Recipe:
    """Read and check a recipe, and fill in what it takes from the model that it starts from.

    `data` is the table to train on, whose folder replaces `{data}`. `start_from` overrides the recipe's own,
    and is relative to the working folder.
    """
    try:
        settings = tomllib.loads(decode(path.read_bytes(), str(path)))
    except OSError as error:
        raise NonanswerError(
            f"{path}: this recipe cannot be read ({error.strerror}). Check the path."
        ) from None
    except tomllib.TOMLDecodeError as error:
        raise NonanswerError(f"{path}: this is not valid TOML: {error}.") from None
    if start_from:
        settings["start_from"] = str(
            local_path(start_from).resolve() if _is_model(start_from) else start_from
        )
    if isinstance(settings.get("start_from"), str):
        settings = _inherit(settings, find_trainable_model(settings["start_from"], path.parent)[1])
    recipe = checked_recipe(settings, path)
    folder = glob.escape(str(local_path(data).resolve().parent))
    located = {
        key: tuple(name.replace("{data}", folder) for name in getattr(recipe.data, key)) for key in FILE_KEYS
    }
    return recipe.model_copy(update={"data": recipe.data.model_copy(update=located)})


def choose_recipe(
    path: str | Path | None, data: str | Path, output: Path, start_from: str | Path | None
) -> tuple[Recipe, Path]:
    """Return the recipe for `train`'s arguments, and the folder that its paths are relative to."""
    if path:
        return read_recipe(local_path(path), data, start_from), local_path(path).parent
    name = re.sub(r"[^\w.-]+", "-", output.resolve().name).strip(".-") or "continued"
    recipe = read_recipe(CONTINUE_RECIPE, data, start_from or "default")
    folder, _ = find_trainable_model(str(recipe.start_from), CONTINUE_RECIPE.parent)
    is_t5 = json.loads((folder / BACKBONE_CONFIG).read_bytes())["model_type"] == "t5"
    # Adam's steps do not scale with the weights, and ModernBERT's are a tenth the size of T5's.
    rate = recipe.optimiser.learning_rate * (1 if is_t5 else 0.1)
    optimiser = recipe.optimiser.model_copy(update={"learning_rate": rate})
    return recipe.model_copy(update={"name": name, "optimiser": optimiser}), CONTINUE_RECIPE.parent


def find_trainable_model(name: str, base: Path) -> tuple[Path, Manifest]:
    """Find a model that can be a teacher or be trained further. A folder is relative to `base`."""
    folder, manifest = find_model(base / name if _is_model(base / name) else name)
    if (
        not isinstance(manifest, Manifest)
        or BACKBONE_CONFIG not in manifest.checksums
        or manifest.lexicon
        or manifest.masking
        or manifest.distortion
    ):
        raise NonanswerError(
            f"{name}: this model's weights cannot be read back for training. Name default, large, "
            "or a model that was trained from one of them or with their recipes."
        )
    return folder, manifest


def _is_model(folder: str | Path) -> bool:
    return (local_path(folder) / MANIFEST).is_file()


def _inherit(settings: dict[str, Any], start: Manifest) -> dict[str, Any]:
    """A recipe may change how the input is cut, but not which network it goes to."""
    head = Head.from_labels(start.decision.labels).model_dump(exclude={"dropout"})
    backbone = {"name": start.backbone, "revision": start.backbone_revision}
    if not all(isinstance(settings.get(key, {}), dict) for key in ("input", "head", "backbone")):
        return settings  # For the check to name.
    return settings | {
        "input": start.input.model_dump() | settings.get("input", {}),
        "head": settings.get("head", {}) | head,
        "backbone": settings.get("backbone", {}) | backbone,
    }


def checked_recipe(settings: dict[str, Any], path: Path) -> Recipe:
    try:
        return Recipe.model_validate(settings)
    except ValidationError as error:
        problems = [
            f"{'.'.join(map(str, each['loc'])) or 'recipe'}: {each['msg']}" for each in error.errors()
        ]
        raise NonanswerError(f"{path}: {'; '.join(problems[:3])}.") from None

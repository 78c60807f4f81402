"""A paper as data: its systems, its scales, and the tables and figures that report them."""

import tomllib
from pathlib import Path
from typing import Any, Literal

from pydantic import Field

from nonanswer.training.recipe import Section

PAPERS = Path(__file__).with_name("papers")
RECIPES = Path(__file__).with_name("recipes")

Need = Literal["recogniser", "intermediate", "distortions"]
LevelName = Literal["clarity", "evasion"]


class System(Section, frozen=True):
    """The paper's recipe on one backbone, with some changes."""

    backbone: str
    seeds: int
    """How many of the recipe's seeds."""
    changes: dict[str, Any] = Field(default_factory=dict)
    needs: Need | None = None


class Scale(Section, frozen=True):
    backbones: dict[str, str] = Field(default_factory=dict)
    """What stands in for each backbone."""
    generated: bool = False
    """The stand-ins are architectures to build tiny, and any input that was not given is generated too."""
    seeds: int | None = None
    rows: int | None = None
    """At most this many training rows, and as many test rows."""
    threads: int | None = None
    trials: int = 100
    """For Optuna."""
    changes: dict[str, Any] = Field(default_factory=dict)


class PostHoc(Section, frozen=True):
    clarity: tuple[str, ...]
    """The submitted clarity system, then those that Optuna may mix with it."""
    evasion: str


class Llm(Section, frozen=True):
    strategy: Literal["zero-shot", "few-shot"]
    rows: Literal["train", "test"]


class TableRow(Section, frozen=True):
    label: str
    of: tuple[str, ...] = ()
    """What fills the columns' `{0}`, `{1}`. A cell is empty where one that it needs is missing or blank."""
    published: tuple[str, ...] = ()
    """The paper's own figures, by column."""


class Table(Section, frozen=True):
    title: str
    note: str = ""
    columns: dict[str, str]
    """Each heading, and the name of its score: `SOURCE/...`."""
    rows: tuple[TableRow, ...]
    row_per_llm: bool = False


class Subplot(Section, frozen=True):
    title: str
    system: str = ""
    level: LevelName = "clarity"
    published: str = ""


class Figure(Section, frozen=True):
    title: str
    kind: Literal["test-confusion", "oof-confusion", "labels", "speakers", "ensemble-size", "seeds"]
    panels: tuple[Subplot, ...]


class Paper(Section, frozen=True):
    title: str
    published_compute: str
    systems: dict[str, System]
    scales: dict[str, Scale]
    llm: Llm
    packaged_on: tuple[Literal["train", "test"], ...]
    """The rows that the packaged models are scored on."""
    baselines: tuple[str, ...] = ()
    """Their names among the scores. Together they are the system `baselines`."""
    post_hoc: PostHoc | None = None
    tables: dict[str, Table]
    figures: dict[str, Figure]


def read_paper(name: str) -> Paper:
    parts = [tomllib.loads((PAPERS / f"{name}{end}.toml").read_text("utf-8")) for end in ("", "-report")]
    return Paper.model_validate(parts[0] | parts[1])

"""Writing a paper's tables and figures into a folder."""

import json
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import tomli_w

from nonanswer._util.files import whole_file
from nonanswer._util.text import count
from nonanswer.experiments.data import Dataset, DataSource
from nonanswer.experiments.figures import FigureData, draw
from nonanswer.experiments.grid import Grid
from nonanswer.experiments.paper import Paper, Scale
from nonanswer.experiments.scores import Scores
from nonanswer.experiments.tables import as_csv, as_markdown, fill_table
from nonanswer.training.recipe import Recipe

REPORT = "report.md"


@dataclass(frozen=True)
class ReportContent:
    scale: str
    caption: str
    """What was run, in a few sentences, for every table and figure."""
    scores: Scores
    material: FigureData
    skipped: Mapping[str, str]
    llms: Mapping[str, str]
    runs: Mapping[str, list[str]]
    """The files of each system's runs."""


def write_report(paper: Paper, findings: ReportContent, folder: Path) -> list[str]:
    """Give a line for each group of cells that was skipped."""
    sections = []
    skipped: dict[tuple[str, str], dict[str, None]] = defaultdict(dict)
    for name, table in paper.tables.items():
        rows = fill_table(table, findings.scores, findings.skipped, findings.llms)
        sections.append(as_markdown(table, rows, findings.scale, f"Scale: {findings.scale}."))
        _write(folder / f"{name}.md", as_markdown(table, rows, findings.scale, findings.caption))
        _write(folder / f"{name}.csv", as_csv(table, rows, findings.scale, findings.caption))
        for cell in (cell for cells in rows for cell in cells if cell.skipped):
            skipped[name, cell.skipped][cell.row] = None
    for name, figure in paper.figures.items():
        panels = tuple(panel for panel in figure.panels if panel.system not in findings.skipped)
        for panel in figure.panels:
            if panel not in panels:
                skipped[name, findings.skipped[panel.system]][panel.title] = None
        (folder / f"{name}.png").unlink(missing_ok=True)
        if panels:
            drawn = figure.model_copy(update={"panels": panels})
            draw(drawn, findings.material, findings.caption, folder / f"{name}.png")
            sections.append(f"## {figure.title}\n\n![{figure.title}]({name}.png)\n")

    lines = [f"{name} ({', '.join(labels)}): {reason}." for (name, reason), labels in skipped.items()]
    if lines:
        sections.append("## Skipped\n\n" + "".join(f"- {line}\n" for line in lines))
    brackets = "Round brackets hold the sample standard deviation over runs."
    opening = f"# {paper.title}\n\n{findings.caption}\n\n{brackets}\n"
    _write(folder / REPORT, "\n".join([opening, *sections]))
    scores = {name: score.values for name, score in findings.scores.items()}
    _write(
        folder / "scores.json", json.dumps({"scale": findings.scale, "runs": findings.runs, "scores": scores})
    )
    return lines


def write_recipes(systems: Mapping[str, Recipe], folder: Path) -> None:
    """Each system as a file that `nonanswer train` takes."""
    for name, recipe in systems.items():
        settings = recipe.model_dump(exclude_defaults=True) | {"name": name}
        _write(folder / "recipes" / f"{name}.toml", tomli_w.dumps(settings))


def _write(path: Path, text: str) -> None:
    with whole_file(path) as scratch:
        scratch.write_text(text, encoding="utf-8")


def make_caption(
    name: str, scale: Scale, grid: Grid, source: DataSource, data: Dataset, given: Mapping[str, Path]
) -> str:
    """`given` holds the files that the user named, by their option."""
    rows = f"Models use {len(data.train):,} training and {len(data.test):,} test rows from {source.name}."
    if not grid.systems:
        return f"Scale: {name}. No system was trained. {rows}"
    recipe = next(iter(grid.systems.values()))
    seeds = max(len(each.ensemble.seeds) for each in grid.systems.values() if each.ensemble)
    folds = f" of {recipe.split.folds} folds" if recipe.ensemble and recipe.ensemble.every_fold else ""
    dropout = ", with no dropout in the blocks" if recipe.backbone.dropout == 0 else ""
    replaced = defaultdict(list)
    for published, ours in scale.backbones.items():
        replaced[ours].append(published.split("/")[-1])
    sentences = [f"Scale: {name}."]
    if scale.generated:
        sentences.append(
            "The grid's encoders are tiny and not pretrained, so their scores only show that the code runs."
        )
    else:
        sentences += [f"{ours} stands in for {' and '.join(names)}." for ours, names in replaced.items()]
    sentences += [
        rows,
        f"At most {recipe.input.max_tokens} tokens, {count(recipe.optimiser.epochs, 'epoch')} and "
        f"{count(seeds, 'seed')}{folds}, at a learning rate of {recipe.optimiser.learning_rate:g}{dropout}.",
        *(f"--{option}: {path.name}." for option, path in given.items()),
    ]
    return " ".join(sentences)

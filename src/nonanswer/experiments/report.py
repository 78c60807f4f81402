"""Writing a paper's tables and figures into a folder."""

import json
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import tomli_w

from nonanswer._util.files import whole_file
from nonanswer.experiments.figures import Material, draw
from nonanswer.experiments.paper import Paper
from nonanswer.experiments.scores import Scores
from nonanswer.experiments.tables import as_csv, as_markdown, fill
from nonanswer.training.recipe import Recipe

REPORT = "report.md"


@dataclass(frozen=True)
class Findings:
    scale: str
    caption: str
    """What was run, in a few sentences, for every table and figure."""
    scores: Scores
    material: Material
    skipped: Mapping[str, str]
    llms: Mapping[str, str]
    runs: Mapping[str, list[str]]
    """The files of each system's runs."""


def write_report(paper: Paper, findings: Findings, folder: Path) -> list[str]:
    """Give a line for each group of cells that was skipped."""
    sections = []
    skipped: dict[tuple[str, str], dict[str, None]] = defaultdict(dict)
    for name, table in paper.tables.items():
        rows = fill(table, findings.scores, findings.skipped, findings.llms)
        sections.append(as_markdown(table, rows, findings.scale, f"Scale: {findings.scale}."))
        _write(folder / f"{name}.md", as_markdown(table, rows, findings.scale, findings.caption))
        _write(folder / f"{name}.csv", as_csv(table, rows, findings.scale, findings.caption))
        for cell in (cell for cells in rows for cell in cells if cell.skipped):
            skipped[name, cell.skipped][cell.row] = None
    for name, figure in paper.figures.items():
        draw(figure, findings.material, findings.caption, folder / f"{name}.png")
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

"""A paper's table, with our scores beside the published ones, as Markdown and CSV."""

import csv
import io
import re
from collections.abc import Mapping
from dataclasses import dataclass
from string import Formatter

from nonanswer._util.cells import guard
from nonanswer._util.text import squeeze
from nonanswer.experiments.judges import SOURCE_PREFIX
from nonanswer.experiments.paper import Table, TableRow
from nonanswer.experiments.scores import Score, Scores

_COUNTS = ("count", "support", "failed")


@dataclass(frozen=True)
class Cell:
    row: str
    column: str
    name: str
    """Of the score. Empty where the table has no figure of ours."""
    score: Score | None
    published: str
    skipped: str
    """Why there is no score."""

    @property
    def ours(self) -> str:
        if self.score is None:
            return "skipped" if self.skipped else ""
        kind, score = self.name.rsplit("/", 1)[-1], self.score
        if kind.startswith(_COUNTS):
            return f"{score.mean:.0f}"
        text = format(score.mean, {"percent": ".1f", "gain": "+z.3f"}.get(kind, ".3f"))
        if score.interval:
            return f"{text} [{score.interval[0]:+z.3f}, {score.interval[1]:+z.3f}]"
        return text if score.deviation is None else f"{text} ({score.deviation:.3f})"


def fill_table(
    table: Table, scores: Scores, skipped: Mapping[str, str], llms: Mapping[str, str]
) -> list[list[Cell]]:
    """Rows of cells. `skipped` gives a reason and `llms` a name, both by source."""
    listed = {source for row in table.rows for source in row.of}
    named = [TableRow(label=name, of=(source,)) for source, name in llms.items() if source not in listed]
    return [
        [_cell(row, i, *column, scores, skipped, llms) for i, column in enumerate(table.columns.items())]
        for row in (*table.rows, *(named if table.row_per_llm else ()))
    ]


def _cell(
    row: TableRow,
    number: int,
    heading: str,
    pattern: str,
    scores: Scores,
    skipped: Mapping[str, str],
    llms: Mapping[str, str],
) -> Cell:
    wanted = [int(field) for _, field, _, _ in Formatter().parse(pattern) if field]
    name = pattern.format(*row.of) if max(wanted) < len(row.of) else ""
    source = name.split("/")[0]
    reason = skipped.get(source, "")
    if source.startswith(SOURCE_PREFIX) and source not in llms:
        reason = "name this LLM with `--model llm:NAME`"
    published = row.published[number] if number < len(row.published) else ""
    return Cell(row.label, heading, name, scores.get(name), published, reason)


def as_markdown(table: Table, rows: list[list[Cell]], scale: str, caption: str) -> str:
    lines = [["", "Source", *table.columns], ["---"] * (len(table.columns) + 2)]
    for cells in rows:
        label = re.sub(r"([\\|<>\[\]*`])", r"\\\1", squeeze(cells[0].row))
        for source in ("ours", "published"):
            if any(texts := [getattr(cell, source) for cell in cells]):
                lines.append([label, f"ours ({scale})" if source == "ours" else source, *texts])
                label = ""
    grid = "\n".join(f"| {' | '.join(line)} |" for line in lines)
    return "\n\n".join(filter(None, [f"## {table.title}", caption, grid, table.note])) + "\n"


def as_csv(table: Table, rows: list[list[Cell]], scale: str, caption: str) -> str:
    """A line for each cell. `published_mean` and `published_deviation` are the paper's."""
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    ours = ["mean", "deviation", "runs", "low", "high"]
    published = ["published_mean", "published_deviation"]
    writer.writerow(["scale", "row", "column", *ours, *published, "skipped", "note"])
    note = squeeze(f"{caption} {table.note}")
    for cell in (cell for cells in rows for cell in cells if cell.name or cell.published):
        numbers: list[float | None] = [None] * len(ours)
        if score := cell.score:
            numbers = [score.mean, score.deviation, len(score.values), *(score.interval or (None, None))]
        mean, _, deviation = cell.published.lstrip("+").rstrip(")").partition(" (")
        rounded = [None if each is None else round(each, 6) for each in numbers]
        writer.writerow([scale, guard(cell.row), cell.column, *rounded, mean, deviation, cell.skipped, note])
    return text.getvalue()

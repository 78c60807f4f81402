"""A cascade's accuracy against the share of rows sent, as a table and as a plot."""

from collections.abc import Sequence
from pathlib import Path

from rich.console import Console
from rich.table import Column, Table

from nonanswer._util.files import whole_file
from nonanswer.errors import NonanswerError, require
from nonanswer.scoring.cascade import CascadePoint

_HEADINGS = ("Share sent", "Rows sent", "--sure-from", "No label", "Clarity accuracy", "Evasion accuracy")


def show_curve(points: Sequence[CascadePoint]) -> None:
    table = Table(*(Column(heading, justify="right") for heading in _HEADINGS), box=None, pad_edge=False)
    for point in points:
        table.add_row(
            f"{point.share:.0%}",
            str(point.sent),
            "" if point.sure_from is None else f"{point.sure_from:.4f}",
            str(point.unlabelled),
            f"{point.clarity_accuracy:.3f}",
            "" if point.evasion_accuracy is None else f"{point.evasion_accuracy:.3f}",
        )
    Console().print(table)


def plot_curve(points: Sequence[CascadePoint], path: Path) -> None:
    if path.suffix.lower() not in (".svg", ".png", ".pdf"):
        raise NonanswerError(f"{path}: a plot's name must end in .svg, .png or .pdf.")
    require("llm", "matplotlib")
    from matplotlib.figure import Figure
    from matplotlib.ticker import PercentFormatter

    figure = Figure(figsize=(6.4, 4), layout="constrained")
    axes = figure.add_subplot()
    shares = [point.share for point in points]
    axes.plot(shares, [point.clarity_accuracy for point in points], marker="o", label="Clarity")
    if evasion := [point.evasion_accuracy for point in points if point.evasion_accuracy is not None]:
        axes.plot(shares, evasion, marker="s", label="Evasion")
    axes.set_xlabel("Share of rows sent to the LLM, least confident first")
    axes.set_ylabel(f"Accuracy on {points[-1].sent:,} rows")
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    axes.grid(alpha=0.3)
    axes.legend()
    with whole_file(path) as scratch:
        figure.savefig(scratch, dpi=150)

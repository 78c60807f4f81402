"""The papers' figures, drawn from our runs."""

import textwrap
from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path

import matplotlib.figure
import numpy as np
from matplotlib.axes import Axes

from nonanswer._util.files import whole_file
from nonanswer.experiments.data import Dataset
from nonanswer.experiments.paper import Figure, Subplot
from nonanswer.experiments.post_hoc import gold_numbers, quick_f1
from nonanswer.experiments.runs import SystemRuns
from nonanswer.records import Labelled
from nonanswer.scoring.levels import build_levels
from nonanswer.scoring.metrics import confusion
from nonanswer.taxonomy import CLARITY, CLARITY_OF, EVASION

_LABELS = {"clarity": CLARITY, "evasion": EVASION}
_COLOURS = dict(zip(CLARITY, ("#56b4e9", "#e69f00", "#009e73"), strict=True))
_SHUFFLES = 10


@dataclass(frozen=True)
class FigureData:
    data: Dataset
    outcomes: Mapping[str, SystemRuns]


def draw(figure: Figure, material: FigureData, scale: str, path: Path) -> None:
    count = len(figure.panels)
    canvas = matplotlib.figure.Figure(figsize=(8 if count == 1 else 12, 5.8), layout="constrained")
    wide = [3 if count == 2 and panel.level == "evasion" else 2 for panel in figure.panels]
    for axes, panel in zip(
        canvas.subplots(1, count, width_ratios=wide, squeeze=False)[0], figure.panels, strict=True
    ):
        _KINDS[figure.kind](axes, panel, material)
        axes.set_title(
            panel.title + (f"\n(published: {panel.published})" if panel.published else "\n"), size=10
        )
    canvas.suptitle(figure.title)
    canvas.supxlabel(textwrap.fill(scale, round(15 * canvas.get_figwidth())), size=8, parse_math=False)
    with whole_file(path) as scratch:
        canvas.savefig(scratch, dpi=110)


def size_curve(outcome: SystemRuns) -> np.ndarray:
    """Macro-F1 of the shape (orders, seeds), as seeds are added in random orders.

    Each seed brings all its folds, so the same rows are scored at every size. Each order comes with its
    rotations, so that every seed counts alike.
    """
    gold, logits = gold_numbers(outcome), outcome.logits_by_seed
    chance = np.random.default_rng(0)
    shuffles = [chance.permutation(len(logits)) for _ in range(_SHUFFLES)]
    orders = [np.roll(order, shift) for order in shuffles for shift in range(len(logits))]
    return np.array([[quick_f1(total, gold) for total in logits[order].cumsum(0)] for order in orders])


def _test_confusion(axes: Axes, panel: Subplot, material: FigureData) -> None:
    outcome = material.outcomes[panel.system]
    _confusion(axes, panel, outcome.each_on_test, outcome.data.test)


def _oof_confusion(axes: Axes, panel: Subplot, material: FigureData) -> None:
    outcome = material.outcomes[panel.system]
    _confusion(axes, panel, [outcome.out_of_fold], outcome.held_out_rows)


def _confusion(axes: Axes, panel: Subplot, runs: list[list[Labelled]], gold: list[Labelled]) -> None:
    labels = _LABELS[panel.level]
    total = np.zeros((len(labels), len(labels)))
    for level in filter(None, (build_levels(run, gold)[panel.level == "evasion"] for run in runs)):
        total += [list(row.values()) for row in confusion(level.predicted, level.votes, labels).values()]
    shares = total / total.sum(1, keepdims=True).clip(min=1)
    axes.imshow(shares, cmap="Blues", vmin=0, vmax=1, aspect="auto")
    for (row, column), share in np.ndenumerate(shares):
        colour = "white" if share > 0.6 else "black"
        axes.text(column, row, f"{share:.2f}", ha="center", va="center", size=8, color=colour)
    axes.set_xticks(range(len(labels)), labels, rotation=40, ha="right")
    axes.set_yticks(range(len(labels)), labels)
    axes.set(xlabel="Predicted", ylabel="Gold (each row sums to 1)")


def _labels(axes: Axes, panel: Subplot, material: FigureData) -> None:
    labels, rows = _LABELS[panel.level], material.data.train
    given = Counter(getattr(row, panel.level) for row in rows)
    colours = [_COLOURS[CLARITY_OF.get(label, label)] for label in labels]
    bars = axes.barh(labels, [given[label] for label in labels], color=colours)
    axes.bar_label(
        bars, [f"{given[label]:,} ({given[label] / len(rows):.1%})" for label in labels], padding=3
    )
    axes.margins(x=0.35)
    axes.invert_yaxis()
    axes.set_xlabel("Rows")


def _speakers(axes: Axes, _: Subplot, material: FigureData) -> None:
    rows = material.data.train
    speakers = Counter(row.exchange.speaker for row in rows).most_common()
    given = Counter((row.exchange.speaker, row.clarity) for row in rows)
    places, left = np.arange(len(speakers)), np.zeros(len(speakers))
    for label, colour in _COLOURS.items():
        widths = [given[name, label] for name, _count in speakers]
        bars = axes.barh(places, widths, left=left, color=colour, label=label)
        shares = [
            f"{given[name, label] / count:.0%}" if given[name, label] else "" for name, count in speakers
        ]
        axes.bar_label(bars, shares, label_type="center", size=8)
        left += widths
    axes.set_yticks(places, [f"{name}\n{count:,} rows" for name, count in speakers], parse_math=False)
    axes.invert_yaxis()
    axes.set_xlabel("Rows")
    axes.legend()


def _ensemble_size(axes: Axes, panel: Subplot, material: FigureData) -> None:
    outcome = material.outcomes[panel.system]
    curve, folds = size_curve(outcome), outcome.recipe.split.folds
    sizes = folds * np.arange(1, curve.shape[1] + 1)
    axes.errorbar(sizes, curve.mean(0), curve.std(0, ddof=1), marker="o", capsize=3)
    axes.set(xticks=sizes, xlabel=f"Models ({folds} folds a seed)")
    axes.set_ylabel("Macro-F1: mean and deviation over orders of the seeds")
    axes.grid(alpha=0.3)


def _seeds(axes: Axes, panel: Subplot, material: FigureData) -> None:
    outcome = material.outcomes[panel.system]
    scores = np.array([each[f"{panel.level}/f1"] for each in outcome.fold_scores])
    axes.scatter([str(run.recipe.seed) for run in outcome.runs], scores, alpha=0.7, label="One fold")
    axes.axhline(scores.mean(), color="black", label=f"Ours: {scores.mean():.3f} ± {scores.std(ddof=1):.3f}")
    axes.set(xlabel="Seed", ylabel="Macro-F1")
    axes.margins(0.2)
    axes.legend()


_KINDS: dict[str, Callable[[Axes, Subplot, FigureData], None]] = {
    "test-confusion": _test_confusion,
    "oof-confusion": _oof_confusion,
    "labels": _labels,
    "speakers": _speakers,
    "ensemble-size": _ensemble_size,
    "seeds": _seeds,
}

"""How long a run should take on two cores without bf16, from measured speeds."""

from collections.abc import Sequence

from nonanswer.training.recipe import Recipe

SPEEDS = {
    "minilm-l2": (4500, 15500),
    "minilm-l3": (3000, 9200),
    "minilm-l6": (1300, 6700),
    "distilroberta": (490, 1800),
    "modernbert-base": (175, 610),
    "xlarge": (32, 110),
    "large": (64, 220),
    "base": (220, 970),
}
"""Tokens a second in training and in inference, by the first of these that the backbone's name holds.

`base` and `large` are RoBERTa's. `xlarge`, with twice the blocks of `large`, is the only one not measured.
benchmarks/training_steps.py measures another.
"""
_SIDE_TASK_SECONDS = 150
"""A rough allowance for masking or the distortion detector, which take longer, or an intermediate task."""


def estimate_seconds(recipe: Recipe, rows: int, test_rows: int) -> float | None:
    """For one model, with every epoch run, on answers like QEvasion's. None where no speed is known."""
    speeds = next((each for name, each in SPEEDS.items() if name in recipe.backbone.name.casefold()), None)
    if (
        speeds is None
        or recipe.lora
        or recipe.backbone.frozen_blocks
        or recipe.teacher
        or recipe.data.excerpts
    ):
        return None
    tokens = _mean_tokens(recipe)
    held_out, epochs = 0 if recipe.split.refit else rows / recipe.split.folds, recipe.optimiser.epochs
    trained, read = (rows - held_out) * epochs, held_out * (epochs + 1) + test_rows
    side_tasks = sum(map(bool, (recipe.masking, recipe.distortion, recipe.intermediate)))
    return tokens * (trained / speeds[0] + read / speeds[1]) + side_tasks * _SIDE_TASK_SECONDS


def total_time(seconds: Sequence[float | None]) -> str:
    known = [each for each in seconds if each is not None]
    if len(known) == len(seconds):
        return f"About {duration(sum(known))} on two cores, if every epoch is run."
    return f"No estimate: no speed is known for {len(seconds) - len(known)} of the {len(seconds)} runs."


def describe_run(recipe: Recipe, rows: int, test_rows: int) -> str:
    """A line for each model that the recipe trains, and the time for them all."""
    members = recipe.folds() + [member for panel in recipe.panels() for member in panel]
    seconds = [estimate_seconds(member, rows, test_rows) for member in members]
    lines = [
        f"{member.member_name}  {member.backbone.name}  {duration(each)}"
        for member, each in zip(members, seconds, strict=True)
    ]
    return "\n".join([*lines, total_time(seconds)])


def duration(seconds: float | None) -> str:
    if seconds is None:
        return "unknown"
    if seconds < 90:
        return f"{max(seconds, 1):.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 4 * 3600 else f"{seconds / 3600:,.0f} h"


def _mean_tokens(recipe: Recipe) -> float:
    """A curve through QEvasion's mean input length under each limit."""
    if recipe.input.long_answers == "windows":
        return 600
    return 1 / (1 / recipe.input.max_tokens + 1 / 650)

"""The rows of QEvasion's training file that the default model was not trained on."""

from pathlib import Path

from nonanswer.reading.labelled import read_labelled
from nonanswer.records import Labelled
from nonanswer.training.recipe import read_recipe
from nonanswer.training.splits import split_rows


def validation_rows(path: str) -> list[Labelled]:
    rows = read_labelled(path)
    recipe = read_recipe(Path(__file__).parent.parent / "recipes/default.toml")
    _, numbers = split_rows(rows, list(range(len(rows))), recipe.split)
    return [rows[i] for i in numbers]

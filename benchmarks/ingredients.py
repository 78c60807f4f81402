"""What each ingredient of recipes/default.toml adds, on the fold that the default model left out.

    python benchmarks/ingredients.py QEVASION_TRAIN WORK

Each row keeps the ingredients above it. The last two are the shipped weights, and the others are trained in
the folder WORK. The same command resumes after a kill.
"""

import json
import logging
import shutil
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from nonanswer.classifiers.decision import Floats
from nonanswer.classifiers.encoder import Encoder
from nonanswer.classifiers.loading import DEFAULT_MODEL
from nonanswer.classifiers.manifest import read_manifest
from nonanswer.files import whole_file
from nonanswer.reading.labelled import read_labelled
from nonanswer.scoring.metrics import accuracy, macro_f1
from nonanswer.training.examples import find_files, usable
from nonanswer.training.fitting import fit
from nonanswer.training.folder import write_weights
from nonanswer.training.progress import log
from nonanswer.training.recipe import Recipe, read_recipe
from nonanswer.training.splits import split_rows
from nonanswer.training.tuning import fit_decision

BASE = Path(__file__).parent.parent / "recipes"
SHIPPED = read_recipe(BASE / "default.toml")

rows, work = read_labelled(sys.argv[1]), Path(sys.argv[2]).resolve()
trained_on, held_out = (
    [rows[i] for i in numbers] for numbers in split_rows(rows, usable(rows, SHIPPED), SHIPPED.split)
)
checks = [row for path in find_files(SHIPPED.data.checks, BASE) for row in read_labelled(path)]
exchanges = [row.exchange for row in held_out + checks]


def changed(recipe: Recipe, **sections: dict[str, Any]) -> Recipe:
    updated = {name: getattr(recipe, name).model_copy(update=values) for name, values in sections.items()}
    return recipe.model_copy(update=updated)


def second_opinions() -> str:
    """A file of the additions without the new questions."""
    lines = [
        line for path in find_files(SHIPPED.data.additions, BASE) for line in path.read_bytes().splitlines()
    ]
    path = work / "second-opinions.jsonl"
    path.write_bytes(b"\n".join(line for line in lines if "question" not in json.loads(line)))
    return str(path)


def trained(name: str, recipe: Recipe) -> Floats:
    saved, folder = work / f"{name}.npy", work / name
    if not saved.exists():
        fitted = fit(recipe, BASE, rows, folder, cache=work)
        shutil.rmtree(folder / "model", ignore_errors=True)
        model = Encoder(folder / "model", write_weights(fitted, folder / "model"))
        with whole_file(saved) as scratch:
            np.save(scratch, model.logits(exchanges))
        shutil.rmtree(folder)
    return np.load(saved)


def shipped(lexicon: bool) -> Floats:
    manifest = read_manifest(DEFAULT_MODEL).model_copy(update={"lexicon": lexicon})
    return Encoder(DEFAULT_MODEL, manifest).logits(exchanges)


def steps() -> Iterator[tuple[str, Recipe, Floats]]:
    opinions = changed(
        SHIPPED, data={"extra": (), "buried": 0, "swapped": 0, "additions": (second_opinions(),)}
    )
    prior = changed(
        opinions,
        data={"additions": ()},
        input={"long_answers": "cut"},
        loss={"evidence_weight": 0.0, "labeller_bias": False},
    )
    plain = changed(prior, decision={"prior_power": 0.0})
    yield "QEvasion's rows, with long answers cut", plain, trained("plain", plain)
    yield "Dividing by the prior", prior, trained("plain", plain)
    yield (
        "Second opinions with their evidence, the selector, and a bias for each labeller",
        opinions,
        trained("opinions", opinions),
    )
    yield "New questions and written examples", SHIPPED, shipped(lexicon=False)
    yield "The linear model of words", SHIPPED, shipped(lexicon=True)


def scores(recipe: Recipe, logits: Floats) -> list[float]:
    own, checked = logits[: len(held_out)], logits[len(held_out) :]
    decision = fit_decision(recipe, trained_on, held_out, own)
    choices = [decision.choose(each) for each in own]
    figures = []
    for level in ("clarity", "evasion"):
        gold = [getattr(row, level) for row in held_out]
        given = [decision.probabilities(each)[label] for each, label in zip(own, gold, strict=True)]
        figures += [-np.log(given).mean(), macro_f1([getattr(choice, level) for choice in choices], gold)]
    labels = [decision.choose(each).clarity for each in checked]
    return [*figures, accuracy(labels, [row.clarity for row in checks])]


logging.basicConfig(format="%(message)s")
log.setLevel(logging.INFO)
work.mkdir(parents=True, exist_ok=True)
columns = [f"{level} {name}" for level in ("Clarity", "Evasion") for name in ("log loss", "F1")]
print(f"| Added | {' | '.join(columns)} | Clarity accuracy on the cases |")
print("|---" * 6 + "|")
for title, recipe, logits in steps():
    print(f"| {title} | " + " | ".join(f"{each:.3f}" for each in scores(recipe, logits)) + " |", flush=True)

"""What each ingredient of recipes/default.toml adds, measured on the first of its folds.

    python benchmarks/ingredients.py QEVASION_TRAIN WORK

Each row keeps the ingredients above it. Four encoders are trained in the folder WORK, and the same command
resumes after a kill. One fold is too small to match shares on, so the last row uses the shipped rule.
"""

import json
import logging
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from tokenizers import Tokenizer

from nonanswer.classifiers.encoder.decision import Decision, Floats
from nonanswer.classifiers.encoder.inputs import Tokeniser
from nonanswer.classifiers.encoder.manifest import TOKENIZER, Manifest, read_manifest
from nonanswer.classifiers.loading import DEFAULT_MODEL
from nonanswer.reading.labelled import read_labelled
from nonanswer.scoring.metrics import accuracy, macro_f1
from nonanswer.training.data.examples import find_files, usable
from nonanswer.training.data.splits import split_rows
from nonanswer.training.fit.folds import trained_logits
from nonanswer.training.fit.tuning import fit_decision
from nonanswer.training.model.lexical import blend, fit_lexicon
from nonanswer.training.progress import log
from nonanswer.training.recipe import Recipe, Shares, read_recipe

BASE = Path(__file__).parent.parent / "recipes"
FULL = read_recipe(BASE / "default.toml").folds()[0]

rows, work = read_labelled(sys.argv[1]), Path(sys.argv[2]).resolve()
trained_on, held_out = (
    [rows[i] for i in numbers] for numbers in split_rows(rows, usable(rows, FULL), FULL.split)
)
checks = [row for path in find_files(FULL.data.checks, BASE) for row in read_labelled(path)]
exchanges = [row.exchange for row in held_out + checks]


def changed(recipe: Recipe, **sections: dict[str, Any]) -> Recipe:
    updated = {name: getattr(recipe, name).model_copy(update=values) for name, values in sections.items()}
    return recipe.model_copy(update=updated)


def second_opinions() -> str:
    """A file of the additions without the new questions."""
    lines = [
        line for path in find_files(FULL.data.additions, BASE) for line in path.read_bytes().splitlines()
    ]
    path = work / "second-opinions.jsonl"
    path.write_bytes(b"\n".join(line for line in lines if "question" not in json.loads(line)))
    return str(path)


def trained(name: str, recipe: Recipe) -> Floats:
    return trained_logits(recipe, BASE, rows, exchanges, work / f"{name}.npy")


def with_lexicon(logits: Floats) -> Floats:
    tokeniser = Tokeniser(Tokenizer.from_file(str(DEFAULT_MODEL / TOKENIZER)), FULL.input)
    return blend(logits, fit_lexicon(FULL, trained_on, tokeniser), held_out + checks, tokeniser)


def steps() -> Iterator[tuple[str, Floats, Decision | None]]:
    mixed = changed(FULL, data={"shares": Shares()})
    opinions = changed(
        mixed, data={"extra": (), "buried": 0, "swapped": 0, "additions": (second_opinions(),)}
    )
    plain = changed(
        opinions,
        data={"additions": ()},
        input={"long_answers": "cut"},
        loss={"evidence_weight": 0.0, "labeller_bias": False},
    )
    shipped = read_manifest(DEFAULT_MODEL)
    assert isinstance(shipped, Manifest)
    yield "QEvasion's rows, with long answers cut", trained("plain", plain), None
    yield (
        "Second opinions with their evidence, the selector, and a bias for each labeller",
        trained("opinions", opinions),
        None,
    )
    yield "New questions and written examples", trained("mixed", mixed), None
    yield "Fewer of those in the last epoch", trained("full", FULL), None
    blended = with_lexicon(trained("full", FULL))
    yield "The linear model of words", blended, None
    yield "Matching the labels' shares", blended, shipped.decision


def scores(logits: Floats, decision: Decision | None) -> list[float]:
    own, checked = logits[: len(held_out)], logits[len(held_out) :]
    unmatched = changed(FULL, decision={"match_shares": False})
    decision = decision or fit_decision(unmatched, trained_on, held_out, own)
    choices = [decision.choose(each) for each in own]
    figures, gaps = [], []
    for level in ("clarity", "evasion"):
        gold = [getattr(row, level) for row in held_out]
        given = [decision.probabilities(each)[label] for each, label in zip(own, gold, strict=True)]
        chosen = [getattr(choice, level) for choice in choices]
        figures += [-np.log(given).mean(), macro_f1(chosen, gold)]
        gaps += [abs(chosen.count(label) - gold.count(label)) / len(gold) for label in set(gold)]
    labels = [decision.choose(each).clarity for each in checked]
    return [*figures, max(gaps), accuracy(labels, [row.clarity for row in checks])]


logging.basicConfig(format="%(message)s")
log.setLevel(logging.INFO)
work.mkdir(parents=True, exist_ok=True)
columns = [f"{level} {name}" for level in ("Clarity", "Evasion") for name in ("log loss", "F1")]
print(f"| Added | {' | '.join(columns)} | Widest gap in a share | Clarity accuracy on the cases |")
print("|---" * 7 + "|")
for title, logits, decision in steps():
    print(f"| {title} | " + " | ".join(f"{each:.3f}" for each in scores(logits, decision)) + " |", flush=True)

"""A recipe's first training steps: their speed, their memory, and the loss before and after.

    python benchmarks/training_steps.py RECIPE DATA [--steps N] [--batch-size N]

It is for recipes that train the whole backbone. The speeds are those that training/fit/estimate.py needs.
"""

import argparse
import random
import resource
import tempfile
import time
from pathlib import Path

import torch
from process import BYTES_IN_A_UNIT

from nonanswer.classifiers.encoder.inputs import Tokeniser
from nonanswer.reading.labelled import read_labelled
from nonanswer.training.data.augmentation import build_examples
from nonanswer.training.data.batches import TokenRows
from nonanswer.training.data.examples import find_usable_rows
from nonanswer.training.fit.loop import Trainer
from nonanswer.training.fit.loss import TaskLoss
from nonanswer.training.model.backbone import load_backbone
from nonanswer.training.model.network import Network
from nonanswer.training.recipe import read_recipe

parser = argparse.ArgumentParser()
parser.add_argument("recipe", type=Path)
parser.add_argument("data")
parser.add_argument("--steps", type=int, default=4)
parser.add_argument("--batch-size", type=int)
arguments = parser.parse_args()

recipe, base = read_recipe(arguments.recipe), arguments.recipe.parent
size = arguments.batch_size or recipe.optimiser.batch_size
settings = recipe.optimiser.model_copy(update={"epochs": 1, "batch_size": size, "patience": None})
recipe = recipe.model_copy(update={"optimiser": settings})
table = read_labelled(arguments.data)
numbers = random.Random(0).sample(find_usable_rows(table, recipe), arguments.steps * size)
examples = build_examples(recipe, base, table, numbers)[: len(numbers)]

torch.manual_seed(recipe.seed)
start = load_backbone(recipe, base)
tokeniser = Tokeniser(start.tokenizer, recipe.input)
rows = TokenRows([tokeniser(example.exchange) for example in examples])
network = Network(start.model, recipe.head)
objective = TaskLoss(examples, recipe.head.labels, recipe.loss)
tokens = sum(row.ids.size for row in rows.tokens)


def loss() -> float:
    return (
        objective(torch.arange(len(examples)), rows.logits(network, settings.tokens_per_pass)).mean().item()
    )


before = loss()
with tempfile.TemporaryDirectory() as work:
    begun = time.perf_counter()
    Trainer(recipe, network, objective, rows, Path(work)).run()
    trained = time.perf_counter()
    after = loss()
    read = time.perf_counter()

peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * BYTES_IN_A_UNIT
print(f"{recipe.backbone.name}: {arguments.steps} steps of {size} rows on {torch.get_num_threads()} threads")
print(f"Loss on those rows: {before:.3f} before, {after:.3f} after")
print(f"Training: {tokens / (trained - begun):.0f} tokens a second, with one checkpoint written")
print(f"Inference: {tokens / (read - trained):.0f} tokens a second")
print(f"Peak memory: {peak / 1e9:.1f} GB")

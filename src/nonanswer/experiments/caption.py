"""The sentences on every table and figure that say what was really run."""

from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path

from nonanswer._util.text import count
from nonanswer.experiments.data import Data, Source
from nonanswer.experiments.grid import Grid
from nonanswer.experiments.paper import Scale


def caption(
    name: str, scale: Scale, grid: Grid, source: Source, data: Data, given: Mapping[str, Path]
) -> str:
    """`given` holds the files that the user named, by their option."""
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
            "Every encoder is tiny and not pretrained, so its scores only show that the code runs."
        )
    else:
        sentences += [f"{ours} stands in for {' and '.join(names)}." for ours, names in replaced.items()]
    sentences += [
        f"Models use {len(data.train):,} training and {len(data.test):,} test rows from {source.name}.",
        f"At most {recipe.input.max_tokens} tokens, {count(recipe.optimiser.epochs, 'epoch')} and "
        f"{count(seeds, 'seed')}{folds}, at a learning rate of {recipe.optimiser.learning_rate:g}{dropout}.",
        *(f"--{option}: {path.name}." for option, path in given.items()),
    ]
    return " ".join(sentences)

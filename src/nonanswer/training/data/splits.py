"""Which rows train and which validate.

scikit-learn's splitters would deal other rows into a fold of the same number and seed, which stored recipes,
cards and published results refer to.
"""

import random
from collections import Counter
from collections.abc import Sequence
from itertools import combinations

from nonanswer._util.text import count, squeeze
from nonanswer.errors import NonanswerError
from nonanswer.records import Labelled
from nonanswer.training.recipe import Split

MOST_SPEAKERS = 12
"""A speaker-disjoint split tries every subset of the speakers."""


def split_rows(rows: Sequence[Labelled], numbers: list[int], split: Split) -> tuple[list[int], list[int]]:
    """`numbers`, divided into training and validation rows."""
    if split.refit:
        return numbers, []
    choose = {"stratified": _stratified, "speaker": _by_speaker}.get(split.kind, _by_group)
    held_out = choose([rows[i] for i in numbers], split)
    train = [i for i, held in zip(numbers, held_out, strict=True) if not held]
    validation = [i for i, held in zip(numbers, held_out, strict=True) if held and rows[i].clarity]
    if not train or not validation:
        raise NonanswerError(f"{len(numbers)} labelled rows are too few for {split.folds} folds.")
    return train, validation


def _by_group(rows: list[Labelled], split: Split) -> list[bool]:
    """Each interview goes whole to the smallest fold. Without one, rows that share an answer do."""
    by_interview = split.kind == "interview"
    groups = [(row.group if by_interview else None) or squeeze(row.exchange.answer) for row in rows]
    sizes = Counter(groups)
    if len(sizes) < split.folds and by_interview:
        raise NonanswerError(
            f"The data holds {len(sizes)} interviews, too few for {split.folds} folds. "
            'Add data, lower split.folds, or set split.kind = "answer".'
        )
    if len(sizes) < split.folds:
        raise NonanswerError(
            f"The data has labels for {count(len(sizes), 'answer')}. Label at least {split.folds}."
        )
    order = sorted(sizes)
    random.Random(split.seed).shuffle(order)
    filled = [0] * split.folds
    fold_of = {}
    for group in order:
        fold_of[group] = filled.index(min(filled))
        filled[fold_of[group]] += sizes[group]
    return [fold_of[group] == split.fold for group in groups]


def _stratified(rows: list[Labelled], split: Split) -> list[bool]:
    """Each label is dealt out evenly. Evasion fixes clarity, so both levels are balanced."""
    order = list(range(len(rows)))
    random.Random(split.seed).shuffle(order)
    order.sort(key=lambda i: (rows[i].clarity or "", rows[i].evasion or ""))
    held_out = set(order[split.fold :: split.folds])
    return [i in held_out for i in range(len(rows))]


def _by_speaker(rows: list[Labelled], split: Split) -> list[bool]:
    """The speakers whose rows come nearest to one fold's size and to the label shares of the whole."""
    speakers = sorted({row.exchange.speaker for row in rows})
    if not 2 <= len(speakers) <= MOST_SPEAKERS:
        raise NonanswerError(f"A split by speaker needs 2 to {MOST_SPEAKERS} speakers, not {len(speakers)}.")

    def cost(chosen: tuple[str, ...]) -> float:
        validation = [row for row in rows if row.exchange.speaker in chosen]
        train = [row for row in rows if row.exchange.speaker not in chosen]
        skew = sum(
            2 * _distance(part, rows, "evasion") + _distance(part, rows, "clarity")
            for part in (train, validation)
        )
        return skew + 5 * abs(len(validation) / len(rows) - 1 / split.folds)

    best = min((each for size in range(1, len(speakers)) for each in combinations(speakers, size)), key=cost)
    return [row.exchange.speaker in best for row in rows]


def _distance(part: list[Labelled], whole: list[Labelled], level: str) -> float:
    ours, all_counts = (Counter(getattr(row, level) for row in rows) for rows in (part, whole))
    return sum(abs(ours[label] / len(part) - total / len(whole)) for label, total in all_counts.items())

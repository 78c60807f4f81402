"""A finished model's verdicts on the labelled tables that its card reports."""

from collections.abc import Mapping, Sequence

from nonanswer.classifiers.base import Classifier
from nonanswer.records import Labelled
from nonanswer.training.export.card import Trial

Tables = Mapping[str, Sequence[Labelled]]
"""By their title in the card."""


def trials(model: Classifier, tables: Tables) -> list[Trial]:
    return [
        Trial.of(title, gold, model.classify(row.exchange for row in gold))
        for title, gold in tables.items()
        if any(row.clarity for row in gold)
    ]

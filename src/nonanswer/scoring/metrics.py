"""Scores of a list of predicted labels. Any labels will do; a prediction of None is wrong."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Sequence
from statistics import fmean

from nonanswer.scoring import counts
from nonanswer.scoring.counts import Array

LabelList = Sequence[str | None]
LabelSets = Sequence[Collection[str]]

NO_LABEL = "(no label)"


def macro_f1(predicted: LabelList, gold: LabelList) -> float:
    return _score(counts.macro_f1, predicted, counts.as_sets(gold))


def macro_precision(predicted: LabelList, gold: LabelList) -> float:
    return _score(counts.macro_precision, predicted, counts.as_sets(gold))


def macro_recall(predicted: LabelList, gold: LabelList) -> float:
    return _score(counts.macro_recall, predicted, counts.as_sets(gold))


def accuracy(predicted: LabelList, gold: LabelList) -> float:
    return _score(counts.accuracy, predicted, counts.as_sets(gold))


def official_f1(predicted: LabelList, gold: LabelSets) -> float:
    """The task's evasion score. `gold` holds each row's annotators' labels."""
    return _score(counts.official_f1, predicted, gold)


def acc_match(predicted: LabelList, gold: LabelSets) -> float:
    """The share of predictions that match any of their row's annotators."""
    return _score(counts.accuracy, predicted, gold)


def f1_avg(predicted: LabelList, gold: Sequence[LabelList]) -> float:
    """The mean of macro-F1 against each annotator. `gold` holds each row's annotators' labels, in order."""
    return fmean(macro_f1(predicted, annotator) for annotator in zip(*gold, strict=True) if any(annotator))


def confusion(
    predicted: LabelList, gold: Sequence[Iterable[str]], labels: Sequence[str]
) -> dict[str, dict[str, int]]:
    """Counts by gold label, then by prediction. A row counts once for each of its annotators."""
    pairs = Counter(
        (label, guess or NO_LABEL) for guess, votes in zip(predicted, gold, strict=True) for label in votes
    )
    columns = [*labels, NO_LABEL] if any(guess == NO_LABEL for _, guess in pairs) else labels
    return {label: {guess: pairs[label, guess] for guess in columns} for label in labels}


def _score(metric: Callable[[Array], Array], predicted: LabelList, gold: LabelSets) -> float:
    labels = sorted({label for label in predicted if label is not None}.union(*gold))
    return float(metric(counts.count_rows(predicted, gold, labels).sum(axis=0)))

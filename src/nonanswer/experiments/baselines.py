"""PFW's two baselines, out of fold: the commonest label, and TF-IDF with logistic regression."""

from collections import Counter
from collections.abc import Callable, Sequence

from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression

from nonanswer.experiments.scores import Scores, collect_scores, compute_scores
from nonanswer.records import Labelled
from nonanswer.training.data.splits import split_rows
from nonanswer.training.recipe import Split

FOLDS = 5

Baseline = Callable[[list[Labelled], list[Labelled]], list[Sequence[str | None]]]
"""From training rows and other rows to the others' clarity labels and, separately, evasion labels."""


def score_baselines(rows: Sequence[Labelled]) -> Scores:
    return (
        _out_of_fold("majority", _majority, rows, Split(kind="stratified", folds=FOLDS))
        | _out_of_fold("tfidf", _tfidf, rows, Split(kind="stratified", folds=FOLDS))
        | _out_of_fold("tfidf-grouped", _tfidf, rows, Split(kind="interview", folds=FOLDS))
    )


def _out_of_fold(name: str, baseline: Baseline, rows: Sequence[Labelled], split: Split) -> Scores:
    predicted, gold = [], []
    for fold in range(split.folds):
        parts = split_rows(rows, list(range(len(rows))), split.model_copy(update={"fold": fold}))
        train, held_out = ([rows[i] for i in part] for part in parts)
        labels = zip(held_out, *baseline(train, held_out), strict=True)
        predicted += [Labelled(row.exchange, clarity, evasion) for row, clarity, evasion in labels]
        gold += held_out
    return collect_scores(f"{name}/oof", [compute_scores(predicted, gold)])


def _majority(train: list[Labelled], others: list[Labelled]) -> list[Sequence[str | None]]:
    return [[Counter(labels).most_common(1)[0][0]] * len(others) for labels in _both_levels(train)]


def _tfidf(train: list[Labelled], others: list[Labelled]) -> list[Sequence[str | None]]:
    vectoriser = TfidfVectorizer(max_features=50_000, ngram_range=(1, 2), sublinear_tf=True)
    seen, unseen = vectoriser.fit_transform(map(_text, train)), vectoriser.transform(map(_text, others))
    model = LogisticRegression(C=1, class_weight="balanced", max_iter=1000)
    return [model.fit(seen, labels).predict(unseen).tolist() for labels in _both_levels(train)]


def _text(row: Labelled) -> str:
    """With the asker's whole turn, as in PFW's code."""
    return f"{row.exchange.context or row.exchange.question} {row.exchange.answer}"


def _both_levels(rows: list[Labelled]) -> tuple[list[str | None], list[str | None]]:
    return [row.clarity for row in rows], [row.evasion for row in rows]

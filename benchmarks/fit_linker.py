"""Fit `findings/linker.json` on the development labels, and print its cross-validated scores.

    python benchmarks/fit_linker.py STATES

STATES is a file outside the project that keeps what the default model has read, so that a run can resume.
Delete it when the model, `read_pairs` or the events change. Needs scikit-learn.
"""

import json
import shelve
import sys
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np
from excerpts import read_briefings, read_excerpts, read_written
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.linear_model import LogisticRegression
from threads import print_score

from nonanswer._util.trees import Trees, export_trees
from nonanswer.classifiers.loading import load_default
from nonanswer.findings.linker import WEIGHTS, Odds, choose_for_reading, read_pairs
from nonanswer.findings.links import NEAR, Pair, describe_links
from nonanswer.findings.threads import join_threads

FOLDS = 5
"""The second step learns from the scores that the trees gave to events which they had not seen."""
SHUFFLED = "shuffled briefings"
"""These teach distant repeats, which the excerpts are too short to have."""
SHUFFLED_LINK = 0.4
"""The weight of a true link in a shuffled briefing, where follow-ups pass for distant repeats."""
STATE_SCALE = 0.02
"""Standardised states are made this small, so that the penalty falls on them and not on the trees' odds."""

Example = tuple[int, Pair, Sequence[float]]
"""The number of an event, a link in it, and the link's features."""
Fit = Callable[[np.ndarray, np.ndarray, np.ndarray], Any]


def fit_trees(rows: np.ndarray, labels: np.ndarray, weights: np.ndarray) -> Trees:
    model = HistGradientBoostingClassifier(
        max_iter=400,
        max_depth=4,
        learning_rate=0.025,
        l2_regularization=3,
        max_features=0.25,
        max_bins=64,
        early_stopping=False,
        random_state=0,
    )
    return export_trees(model.fit(rows, labels, weights))


def fit_reading(rows: np.ndarray, labels: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Fit a logistic regression on rows of 1, the trees' log-odds and the model's states."""
    centre, scale = rows[:, 1:].mean(axis=0), np.r_[1, STATE_SCALE / rows[:, 2:].std(axis=0)]
    model = LogisticRegression(max_iter=500).fit((rows[:, 1:] - centre) * scale, labels, weights)
    slopes = model.coef_[0] * scale
    return np.r_[model.intercept_ - slopes @ centre, slopes]


class Fitting:
    """The development events, and the cross-validated log-odds of their links so far."""

    def __init__(self) -> None:
        kinds = {"excerpts": read_excerpts, SHUFFLED: read_briefings, "written events": read_written}
        self.kinds, self.events = zip(
            *((k, e) for k, read in kinds.items() for e in read("dev")), strict=True
        )
        self.odds: list[Odds] = [{} for _ in self.events]

    def list_links(self) -> Iterator[Example]:
        far = dict.fromkeys(("rows apart", "turns apart"), NEAR + 1)
        for n, event in enumerate(self.events):
            for pair, features in (link for each in describe_links(event.exchanges) for link in each.items()):
                if self.kinds[n] != SHUFFLED:
                    yield n, pair, list(features.values())
                elif features["turns apart"]:
                    yield n, pair, list((features | far).values())

    def read_links(self, states_file: str) -> list[Example]:
        chosen = {repr((n, *p)): (n, p) for n, odds in enumerate(self.odds) for p in choose_for_reading(odds)}
        with shelve.open(states_file) as states:
            unread = {key: chosen[key] for key in chosen if key not in states}
            pairs = [
                (self.events[n].exchanges[i], self.events[n].exchanges[j]) for n, (i, j) in unread.values()
            ]
            states.update(zip(unread, read_pairs(load_default(None), pairs), strict=True))
            return [(n, pair, np.r_[1, self.odds[n][pair], states[key]]) for key, (n, pair) in chosen.items()]

    def learn(self, examples: Sequence[Example], fit: Fit) -> Any:
        """Fit one step on everything, and keep its cross-validated scores."""
        rows = np.array([features for _, _, features in examples], float)
        labels = np.array(
            [self.events[n].threads[i] == self.events[n].threads[j] for n, (i, j), _ in examples]
        )
        weights = np.where(labels & [self.kinds[n] == SHUFFLED for n, _, _ in examples], SHUFFLED_LINK, 1)
        folds, scores = np.array([n % FOLDS for n, _, _ in examples]), np.zeros(len(rows))
        for held in (folds == fold for fold in range(FOLDS)):
            fitted = fit(rows[~held], labels[~held], weights[~held])
            scores[held] = fitted.predict(rows[held]) if isinstance(fitted, Trees) else rows[held] @ fitted
        for (n, pair, _), score in zip(examples, scores, strict=True):
            self.odds[n][pair] = score
        return fit(rows, labels, weights)

    def print_scores(self, title: str) -> None:
        for kind in dict.fromkeys(self.kinds):
            theirs = [(e, self.odds[n]) for n, e in enumerate(self.events) if self.kinds[n] == kind]
            found = [(event, join_threads(odds, len(event.threads))) for event, odds in theirs]
            print_score(f"{title}, {kind}", found, within_turns=kind != SHUFFLED)


def main(states_file: str) -> None:
    fitting = Fitting()
    trees = fitting.learn(list(fitting.list_links()), fit_trees)
    fitting.print_scores("By words alone")
    reading = fitting.learn(fitting.read_links(states_file), fit_reading)
    fitting.print_scores("With the default model")
    stored = {"trees": trees.to_lists(), "reading": reading.round(4).tolist()}
    WEIGHTS.write_text(json.dumps(stored, separators=(",", ":")) + "\n")


if __name__ == "__main__":
    main(sys.argv[1])

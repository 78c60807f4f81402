"""Score threads by pairwise F1 on model-labelled excerpts, and fit the weights of their links."""

import argparse
import json
from collections.abc import Sequence
from itertools import combinations

import numpy as np
from excerpts import Excerpt, read_excerpts
from scipy.optimize import minimize

from nonanswer.findings.links import Features, describe_links
from nonanswer.findings.threads import THRESHOLD, WEIGHTS_FILE, add_threads, choose_links

FOLDS = 6
PENALTY = 6.0
"""L2, on standardised features."""

Links = list[dict[int, Features]]


def fit_weights(excerpts: Sequence[Excerpt], links: Sequence[Links]) -> Features:
    """Make each question choose a link into its own thread, or no link if it starts one."""
    pairs = [
        (features, excerpt.threads[earlier] == excerpt.threads[later], 1000 * number + later)
        for number, (excerpt, theirs) in enumerate(zip(excerpts, links, strict=True))
        for later, candidates in enumerate(theirs)
        for earlier, features in candidates.items()
    ]
    names = list({name: None for features, _, _ in pairs for name in features})
    values = np.array([[features.get(name, 0) for name in names] for features, _, _ in pairs], float)
    right, question = (np.array([pair[column] for pair in pairs]) for column in (1, 2))
    varies = values.std(axis=0) > 0
    scale = np.where(varies, values.std(axis=0), 1)
    values /= scale

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        odds = np.exp((values @ weights).clip(max=50))
        total, wanted = 1 + np.bincount(question, odds), np.bincount(question, odds * right)
        wanted[wanted == 0] = 1
        slope = values.T @ (odds / total[question] - odds * right / wanted[question])
        held = weights * varies
        return np.log(total / wanted).sum() + PENALTY * held @ held / 2, slope + PENALTY * held

    weights = minimize(loss, np.zeros(len(names)), jac=True, method="L-BFGS-B").x / scale
    return dict(zip(names, weights.round(3).tolist(), strict=True))


def print_score(title: str, excerpts: Sequence[Excerpt], found: Sequence[Sequence]) -> None:
    counts = np.zeros((len(excerpts), 3))
    for theirs, excerpt, threads in zip(counts, excerpts, found, strict=True):
        for (gold, ours), (other_gold, other) in combinations(zip(excerpt.threads, threads, strict=True), 2):
            theirs += gold == other_gold and ours == other, ours == other, gold == other_gold
    hits, linked, wanted = counts.sum(axis=0)
    draws = np.random.default_rng(0).choice(counts, (2000, len(counts))).sum(axis=1)
    low, high = np.quantile(2 * draws[:, 0] / draws[:, 1:].sum(axis=1), [0.025, 0.975])
    print(
        f"{title}: F1 {2 * hits / (linked + wanted):.2f} ({low:.2f} to {high:.2f}), "
        f"precision {hits / linked:.2f}, recall {hits / wanted:.2f} of {wanted:.0f} pairs"
    )


def cross_validate(excerpts: Sequence[Excerpt], links: Sequence[Links]) -> None:
    rest = [[n for n in range(len(excerpts)) if n % FOLDS != fold] for fold in range(FOLDS)]
    folds = [fit_weights([excerpts[n] for n in each], [links[n] for n in each]) for each in rest]
    for threshold in (THRESHOLD - 0.1, THRESHOLD - 0.05, THRESHOLD, THRESHOLD + 0.05, THRESHOLD + 0.1):
        found = [choose_links(theirs, folds[n % FOLDS], threshold) for n, theirs in enumerate(links)]
        print_score(f"Cross-validated, threshold {threshold:.2f}", excerpts, found)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--fit", action="store_true", help="cross-validate on dev, and write the weights")
    fit = parser.parse_args().fit
    excerpts = read_excerpts("dev" if fit else "test")
    print(f"{len(excerpts)} excerpts, {sum(len(each.exchanges) for each in excerpts)} questions")
    print_score("Linking everything", excerpts, [[0] * len(each.threads) for each in excerpts])
    if fit:
        links = [list(describe_links(each.exchanges)) for each in excerpts]
        cross_validate(excerpts, links)
        WEIGHTS_FILE.write_text(json.dumps(fit_weights(excerpts, links), indent=2) + "\n")
    else:
        print_score(
            "Held out", excerpts, [[row.thread for row in add_threads(e.exchanges)] for e in excerpts]
        )

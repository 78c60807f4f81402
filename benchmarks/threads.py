"""Score threads by pairwise F1 on model-labelled excerpts, and fit the weights of their links."""

import argparse
import json
from collections.abc import Sequence
from itertools import combinations

import numpy as np
from excerpts import Excerpt, read_briefings, read_excerpts
from scipy.optimize import minimize

from nonanswer.findings.links import FOLLOW_UP, REPEAT, Features, Link, describe_links
from nonanswer.findings.threads import THRESHOLDS, WEIGHTS_FILE, add_threads, choose_links

FOLDS = 6
PENALTY = 6.0
"""L2, on standardised features."""

Links = list[list[Link]]


def fit_weights(excerpts: Sequence[Excerpt], links: Sequence[Links], kind: str) -> Features:
    """Make each question choose a link into its own thread, or no link if it starts one."""
    pairs = [
        (features, excerpt.threads[earlier] == excerpt.threads[later], 1000 * number + later)
        for number, (excerpt, theirs) in enumerate(zip(excerpts, links, strict=True))
        for later, candidates in enumerate(theirs)
        for earlier, its_kind, features in candidates
        if its_kind == kind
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


def print_score(title: str, excerpts: Sequence[Excerpt], found: Sequence[Sequence], *, ordered: bool) -> None:
    """Where the turns are not `ordered`, only pairs from different turns count."""
    counts = np.zeros((len(excerpts), 3))
    for theirs, excerpt, threads in zip(counts, excerpts, found, strict=True):
        for i, j in combinations(range(len(threads)), 2):
            if ordered or excerpt.exchanges[i].context != excerpt.exchanges[j].context:
                linked, wanted = threads[i] == threads[j], excerpt.threads[i] == excerpt.threads[j]
                theirs += linked and wanted, linked, wanted
    hits, linked, wanted = counts.sum(axis=0)
    draws = np.random.default_rng(0).choice(counts, (2000, len(counts))).sum(axis=1)
    low, high = np.quantile(2 * draws[:, 0] / draws[:, 1:].sum(axis=1), [0.025, 0.975])
    print(
        f"{title}: F1 {2 * hits / (linked + wanted):.2f} ({low:.2f} to {high:.2f}), "
        f"precision {hits / max(linked, 1):.2f}, recall {hits / wanted:.2f} of {wanted:.0f} pairs"
    )


def keep_repeats(links: Links) -> Links:
    """In a random order nothing follows up what stands before it, except within a turn."""
    return [[link for link in each if link.kind == REPEAT or link.features["same turn"]] for each in links]


def fit() -> None:
    """Follow-ups are learnt from the excerpts. Repeats are rare in those, so they need the briefings too."""
    data = {FOLLOW_UP: read_excerpts("dev"), REPEAT: read_briefings("dev")}
    links = {kind: [list(describe_links(each.exchanges)) for each in data[kind]] for kind in data}
    links[REPEAT] = list(map(keep_repeats, links[REPEAT]))

    def fit_without(fold: int | None) -> dict[str, Features]:
        rest = {kind: [n for n in range(len(data[kind])) if n % FOLDS != fold] for kind in data}
        own = {kind: [(data[kind][n], links[kind][n]) for n in rest[kind]] for kind in data}
        own[REPEAT] += own[FOLLOW_UP]
        return {kind: fit_weights(*zip(*own[kind], strict=True), kind) for kind in data}

    folds = [fit_without(fold) for fold in range(FOLDS)]
    for kind in data:
        for step in (-0.1, 0, 0.1):
            thresholds = THRESHOLDS | {kind: THRESHOLDS[kind] + step}
            found = [
                choose_links(theirs, folds[n % FOLDS], thresholds) for n, theirs in enumerate(links[kind])
            ]
            title = f"Cross-validated, {kind} at {thresholds[kind]:.2f}"
            print_score(title, data[kind], found, ordered=kind == FOLLOW_UP)
    WEIGHTS_FILE.write_text(json.dumps(fit_without(None), indent=2) + "\n")


def score_held_out() -> None:
    excerpts, briefings = read_excerpts("test"), read_briefings("test")
    for name, each in {"excerpts": excerpts, "briefings": briefings}.items():
        print(f"{len(each)} {name}, {sum(len(one.exchanges) for one in each)} questions")
    print_score(
        "Excerpts, all in one thread", excerpts, [[0] * len(e.threads) for e in excerpts], ordered=True
    )
    found = [[row.thread for row in add_threads(each.exchanges)] for each in excerpts]
    print_score("Excerpts", excerpts, found, ordered=True)
    weights = json.loads(WEIGHTS_FILE.read_bytes())
    found = [choose_links(keep_repeats(list(describe_links(each.exchanges))), weights) for each in briefings]
    print_score("Briefings in a random order, repeats only", briefings, found, ordered=False)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--fit", action="store_true", help="cross-validate on dev, and write the weights")
    fit() if parser.parse_args().fit else score_held_out()

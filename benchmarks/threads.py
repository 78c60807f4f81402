"""Score threads by pairwise F1 on the held-out third of the model-labelled and model-written events."""

from collections.abc import Iterable, Sequence
from itertools import combinations

import numpy as np
from excerpts import Excerpt, read_briefings, read_excerpts, read_written

from nonanswer.findings.linker import load_linker
from nonanswer.findings.threads import add_threads, join_threads

Found = Iterable[tuple[Excerpt, Sequence]]
"""Excerpts, each with the thread that was found for each of its questions."""


def print_score(title: str, found: Found, *, within_turns: bool = True) -> None:
    """Count the pairs of questions that share a thread. The interval is from resampling the excerpts."""
    counts = []
    for excerpt, threads in found:
        counts.append(np.zeros(3))
        for i, j in combinations(range(len(threads)), 2):
            if within_turns or excerpt.exchanges[i].context != excerpt.exchanges[j].context:
                linked, wanted = threads[i] == threads[j], excerpt.threads[i] == excerpt.threads[j]
                counts[-1] += linked and wanted, linked, wanted
    hits, linked, wanted = np.sum(counts, axis=0)
    draws = np.random.default_rng(0).choice(counts, (2000, len(counts))).sum(axis=1)
    low, high = np.quantile(2 * draws[:, 0] / draws[:, 1:].sum(axis=1).clip(min=1), [0.025, 0.975])
    print(
        f"{title} ({len(counts)}): F1 {2 * hits / (linked + wanted):.3f} ({low:.2f} to {high:.2f}), "
        f"precision {hits / max(linked, 1):.2f}, recall {hits / wanted:.2f} of {wanted:.0f} pairs",
        flush=True,
    )


def find_threads(excerpt: Excerpt) -> tuple[Excerpt, list[str]]:
    return excerpt, [row.thread for row in add_threads(excerpt.exchanges)]


def main() -> None:
    excerpts = read_excerpts("test")
    found = list(map(find_threads, excerpts))
    print_score("Excerpts", found)
    for setting in sorted({each.setting for each in excerpts}):
        print_score(f"  {setting}", (each for each in found if each[0].setting == setting))
    plain = [join_threads(load_linker().score(each.exchanges, None), len(each.threads)) for each in excerpts]
    print_score("Without the default model", zip(excerpts, plain, strict=True))
    print_score("All in one thread", ((each, [0] * len(each.threads)) for each in excerpts))
    others = {each.exchanges[0].source: each.threads for each in read_excerpts("test", "other_threads")}
    twice = [(each, ours) for each, ours in found if each.exchanges[0].source in others]
    print_score("Excerpts that were labelled twice", twice)
    print_score("  the other labelling", ((each, others[each.exchanges[0].source]) for each, _ in twice))
    print_score("Briefings in a random order", map(find_threads, read_briefings("test")), within_turns=False)
    print_score("Written events", map(find_threads, read_written("test")))


if __name__ == "__main__":
    main()

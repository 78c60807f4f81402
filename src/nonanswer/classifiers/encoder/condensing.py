"""Shortening an answer that is too long for one pass, by letting the model read all of it first."""

import math
from collections.abc import Callable, Sequence
from itertools import pairwise

import numpy as np

from nonanswer.classifiers.encoder.decision import Floats

AnswerTokens = list[tuple[int, int]]
"""Each token, with the number of its passage, or -1 where it marks a gap."""

_PARTS = 8
"""A piece of a passage takes at most one such part of the room. A round keeps at least one from a window."""
_FILL = 0.6
"""The share of the room that the passages with the most focus get."""


def condense_answer(
    passages: Sequence[list[int]], room: int, gap: list[int], read_focus: Callable[[AnswerTokens], Floats]
) -> AnswerTokens:
    """Return the opening, the ending and the passages with the most focus, in at most `room` tokens.

    `passages` holds each passage's tokens, and `gap` the tokens that stand for what is left out. `read_focus`
    runs the model on a window, and gives the focus on each of its tokens. Each round reads what is left in
    windows and keeps at most half, so the time is linear in the answer's length.
    """
    longest = max(room // _PARTS, 1)
    pieces = [
        [(token, number) for token in ids[start : start + longest]]
        for number, ids in enumerate(passages)
        for start in range(0, len(ids), longest)
    ]

    def join(chosen: Sequence[int]) -> AnswerTokens:
        tokens = list(pieces[chosen[0]])
        for last, i in pairwise(chosen):
            tokens += [(token, -1) for token in gap if i > last + 1] + pieces[i]
        return tokens

    kept, before = list(range(len(pieces))), len(pieces) + 1
    while len(join(kept)) > room and len(kept) < before:  # A tiny room may not hold the least that is kept.
        before = len(kept)
        windows = _split_evenly(kept, [len(pieces[i]) + len(gap) for i in kept], room)
        budget = room * _FILL / min(len(windows), _PARTS)
        kept = []
        for window in windows:
            tokens = join(window)
            focus = read_focus(tokens)[[number >= 0 for _, number in tokens]]
            masses = np.add.reduceat(focus, np.cumsum([0, *(len(pieces[i]) for i in window[:-1])]))
            ranked = [window[i] for i in np.argsort(-masses, kind="stable")]
            sizes = np.cumsum([len(pieces[i]) + len(gap) for i in ranked])
            best = ranked[: max(int(np.searchsorted(sizes, budget, "right")), 1)]
            kept += sorted({*best, *({0, len(pieces) - 1} & set(window))})
    return join(kept)[:room]


def _split_evenly(items: list[int], sizes: list[int], room: int) -> list[list[int]]:
    """Runs of about the same total size, none of which is larger than `room`."""
    step = sum(sizes) / math.ceil(sum(sizes) / (room - max(sizes)))
    windows: dict[int, list[int]] = {}
    for item, start in zip(items, np.cumsum([0, *sizes[:-1]]), strict=True):
        windows.setdefault(int(start / step), []).append(item)
    return list(windows.values())

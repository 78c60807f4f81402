"""Threads: the questions of an event that press the same point."""

import hashlib
import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import groupby
from statistics import fmean

from nonanswer.classifiers.encoder.decision import Floats
from nonanswer.classifiers.encoder.model import Encoder
from nonanswer.classifiers.loading import load_default
from nonanswer.findings.linker import Odds, load_linker, read_pairs
from nonanswer.findings.links import NEAR
from nonanswer.records import Exchange, Verdict, event_of
from nonanswer.taxonomy import by_slug

_THRESHOLD = 0.3
"""How likely a question must be to belong to a thread. Chosen on the development excerpts."""
_DISTANT = 0.5
"""A link beyond `NEAR` counts only from this chance up. A wrong one joins two parts of an event, and the
shuffled briefings from which such links were learnt make them seem commoner than they are."""
_SHORT_TABLE = 500
"""The model reads no pairs in a longer table, since that work cannot be resumed or sent to a cluster."""
_BLOCK = 2_500
"""A long table is linked in blocks: this many rows and the rest of the last event, twice as many at most."""


def add_threads(
    exchanges: Iterable[Exchange],
    load_model: Callable[[], Encoder] = lambda: load_default(None),
    progress: Callable[[int, int], None] = lambda done, total: None,
) -> Iterator[Exchange]:
    """Yield the exchanges in their order, each with its `thread`. A question asked once is a thread of one.

    Only the words count, never a label. Rows that have a thread, or a `thread` column, stay as they are.
    `load_model` gives the default model. `progress` hears the pairs that it has read, and those in the event.
    """

    def read(pairs: Sequence[tuple[Exchange, Exchange]]) -> Iterator[Floats]:
        progress(0, len(pairs))
        for done, state in enumerate(read_pairs(load_model(), pairs), 1):
            progress(done, len(pairs))
            yield state

    for _, rows in groupby(exchanges, lambda exchange: exchange.source):
        seen = 0
        for block, events in _split_blocks(rows):
            seen += len(block)
            for event, indexes in events.items():
                theirs = [block[index] for index in indexes]
                if all(exchange.thread for exchange in theirs):
                    continue
                odds = load_linker().score(theirs, read if theirs[0].turns or seen <= _SHORT_TABLE else None)
                for index, exchange, start in zip(
                    indexes, theirs, join_threads(odds, len(theirs)), strict=True
                ):
                    if not exchange.thread:
                        block[index] = replace(exchange, thread=_name_thread(event, theirs[start]))
            yield from block


def join_threads(odds: Odds, questions: int) -> list[int]:
    """Join each question to the likeliest thread, if that is likely enough.

    The best link to a thread counts half, and the mean of all the links to it half, so that one wrong link
    seldom chains two points together. Returns, for each question, the index of its thread's first.
    """
    starts = list(range(questions))
    for later, pairs in groupby(odds, lambda pair: pair.later):
        chances = defaultdict(list)
        for pair in pairs:
            chance = 1 / (1 + math.exp(-odds[pair]))
            counts = later - pair.earlier <= NEAR or chance >= _DISTANT
            chances[starts[pair.earlier]].append(chance if counts else 0)
        chance, start = max(((max(each) + fmean(each)) / 2, start) for start, each in chances.items())
        if chance > _THRESHOLD:
            starts[later] = start
    return starts


def _split_blocks(rows: Iterable[Exchange]) -> Iterator[tuple[list[Exchange], Mapping[str, Sequence[int]]]]:
    """Blocks of rows, each with the indexes of the rows to link, by event."""
    block: list[Exchange] = []
    events: defaultdict[str, list[int]] = defaultdict(list)
    for exchange in rows:
        event = event_of(Verdict(exchange, "failed", "").to_row())
        if len(block) >= _BLOCK * (2 if event in events else 1):
            yield block, events
            block, events = [], defaultdict(list)
        if "thread" not in by_slug(tuple(exchange.extra)):
            events[event].append(len(block))
        block.append(exchange)
    yield block, events


def _name_thread(event: str, first: Exchange) -> str:
    """A name that no other event's thread has. The letter keeps a spreadsheet from reading it as a number."""
    return "t" + hashlib.sha256(f"{event}\n{first.id}".encode(errors="replace")).hexdigest()[:10]

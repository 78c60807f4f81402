"""Threads: the questions of an event that press the same point."""

import hashlib
import json
import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import groupby
from pathlib import Path

from nonanswer.findings.links import FOLLOW_UP, REPEAT, Features, Link, describe_links
from nonanswer.records import Exchange, Verdict, event_of
from nonanswer.taxonomy import by_slug

WEIGHTS_FILE = Path(__file__).with_name("thread_weights.json")
"""By kind of link, each feature's weight. `python benchmarks/threads.py --fit` writes it."""
THRESHOLDS = {FOLLOW_UP: 0.33, REPEAT: 0.3}
"""How likely a link must be, against starting a new thread. Chosen on the development data."""
_BLOCK = 2_500
"""A long table is linked in blocks: this many rows and the rest of the last event, twice as many at most."""


def add_threads(exchanges: Iterable[Exchange]) -> Iterator[Exchange]:
    """Yield the exchanges in their order, each with its `thread`. A question asked once is a thread of one.

    Only the words count, never a label. Rows that have a thread, or a `thread` column, stay as they are.
    """
    weights = json.loads(WEIGHTS_FILE.read_bytes())
    for _, rows in groupby(exchanges, lambda exchange: exchange.source):
        for block, events in _split_blocks(rows):
            for event, indexes in events.items():
                theirs = [block[index] for index in indexes]
                starts = choose_links(describe_links(theirs), weights)
                for index, exchange, start in zip(indexes, theirs, starts, strict=True):
                    if not exchange.thread:
                        block[index] = replace(exchange, thread=_name_thread(event, theirs[start]))
            yield from block


def choose_links(
    candidates: Iterable[Iterable[Link]],
    weights: Mapping[str, Features],
    thresholds: Mapping[str, float] = THRESHOLDS,
) -> list[int]:
    """Join each question to the thread of its best link, if that is good enough.

    Returns, for each question, the index of the first question of its thread.
    """
    bars = {kind: math.log(threshold / (1 - threshold)) for kind, threshold in thresholds.items()}
    starts: list[int] = []
    for links in candidates:
        margins = [
            (sum(weights[kind][name] * value for name, value in features.items()) - bars[kind], earlier)
            for earlier, kind, features in links
        ]
        margin, earlier = max(margins, default=(0, 0))
        starts.append(starts[earlier] if margin > 0 else len(starts))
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

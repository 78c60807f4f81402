"""Topics: each question goes to the nearest in meaning, among the user's or among those that were found."""

import os
import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from itertools import chain, pairwise
from pathlib import Path

import numpy as np

from nonanswer.findings.discovery import discover_topics
from nonanswer.findings.embedding import Embed, load_embedder
from nonanswer.findings.topic_files import check_topics, read_topics
from nonanswer.findings.words import Vectors, look_up, normalize, split_words, strip_ending
from nonanswer.records import Exchange

Topics = str | Path | Mapping[str, str] | Mapping[str, Sequence[str]]
"""`auto`, a file of topics, or each topic's name with its description or its words."""

AUTO = "auto"
OTHER = "Other"

# These were chosen on the development excerpts of `benchmarks/topics.py`.
_PARTS = {"question": 0.5, "context": 1.0, "answer": 1.0}
"""How much each text of a row counts. The asker's turn holds the question too."""
_MENTION = 0.35
"""What it adds to a topic's cosine, at most, that the row has the topic's very words."""
_NEIGHBOUR = 0.25
"""How much the rows before and after count, since a subject usually lasts for a few questions."""
_LEAST_SCORE = 0.16
"""A row that is no nearer than this to any topic is `OTHER`."""
_WORDS_READ = 200
_TELLING = 0.2
"""A topic's phrase is mentioned if each of its words that weighs more than this is."""


def resolve_topics(topics: Topics) -> dict[str, str] | str:
    """Return each topic's description by its name, or else `AUTO`."""
    if isinstance(topics, str) and topics.casefold() == AUTO:
        return AUTO
    return read_topics(topics) if isinstance(topics, str | os.PathLike) else check_topics(topics)


def add_topics(
    exchanges: Iterable[Exchange],
    topics: Topics,
    *,
    offline: bool = False,
    progress: Callable[[int, int], None] = lambda done, total: None,
) -> Iterator[Exchange]:
    """Yield the exchanges in their order, each with its `topic`.

    `exchanges` is gone through several times, and does best with its threads set. The first use downloads
    a model, unless `offline`. `progress` hears the rows done and in all.
    """
    if isinstance(exchanges, Iterator):
        exchanges = list(exchanges)
    described, embed = resolve_topics(topics), load_embedder(offline)
    sources = [exchange.source for exchange in exchanges]
    rows = []
    progress(0, len(sources))
    for exchange in exchanges:
        rows.append(
            normalize(np.sum([weight * embed(text) for text, weight in _read_parts(exchange)], axis=0))
        )
        progress(len(rows), len(sources))
    if not rows:
        return
    threads = _group_threads(exchanges)
    vectors = normalize(_blend_threads(np.array(rows), threads))
    if isinstance(described, str):
        names, scores = discover_topics(exchanges, vectors, embed)
    else:
        names = list(described)
        mentions = _blend_threads(_find_mentions(exchanges, described), threads)
        scores = _compare_meanings(vectors, described, embed) + _MENTION * mentions
    scores = _blend_neighbours(scores, sources)
    for exchange, theirs in zip(exchanges, scores, strict=True):
        yield exchange.with_topic(names[theirs.argmax()] if (theirs > _LEAST_SCORE).any() else OTHER)


def _read_parts(exchange: Exchange) -> Iterator[tuple[str, float]]:
    for part, weight in _PARTS.items():
        yield getattr(exchange, part) or exchange.question, weight


def _split_phrases(name: str, description: str) -> list[str]:
    return [name, *filter(None, map(str.strip, re.split("[,;]", description)))]


def _compare_meanings(vectors: Vectors, topics: Mapping[str, str], embed: Embed) -> Vectors:
    """By row and topic: the mean of the cosines with the whole topic and with its nearest phrase."""
    columns = []
    for name, description in topics.items():
        texts = (f"{name}: {description}", *_split_phrases(name, description))
        cosines = vectors @ normalize(np.array([embed(text) for text in texts])).T
        columns.append((cosines[:, 0] + cosines[:, 1:].max(axis=1)) / 2)
    return np.stack(columns, axis=1)


def _find_mentions(exchanges: Iterable[Exchange], topics: Mapping[str, str]) -> Vectors:
    """By row and topic, from 0 to 1: how far the row has the topic's own words, such as a local name."""
    phrases = [[_weigh_stems(phrase) for phrase in _split_phrases(*topic)] for topic in topics.items()]
    rows = []
    for exchange in exchanges:
        said = [(_weigh_stems(text), weight) for text, weight in _read_parts(exchange)]
        rows.append([sum(weight * _mention(theirs, stems) for stems, weight in said) for theirs in phrases])
    return np.array(rows, np.float32) / np.float32(sum(_PARTS.values()))


def _weigh_stems(text: str) -> dict[str, float]:
    weights = {strip_ending(word): look_up(word).weight for word in split_words(text, _WORDS_READ)}
    return {stem: weight for stem, weight in weights.items() if weight > _TELLING}


def _mention(phrases: Iterable[dict[str, float]], stems: dict[str, float]) -> float:
    return min(sum(max(each.values()) for each in phrases if each and each.keys() <= stems.keys()), 1)


def _group_threads(exchanges: Iterable[Exchange]) -> list[list[int]]:
    threads = defaultdict(list)
    for index, exchange in enumerate(exchanges):
        threads[exchange.source, exchange.thread or index].append(index)
    return [indexes for indexes in threads.values() if len(indexes) > 1]


def _blend_threads(rows: Vectors, threads: Collection[list[int]]) -> Vectors:
    """Move each row half way to its thread's mean: "But why not?" is about what it presses."""
    for indexes in threads:
        rows[indexes] = (rows[indexes] + rows[indexes].mean(axis=0)) / 2
    return rows


def _blend_neighbours(scores: Vectors, sources: Sequence[str]) -> Vectors:
    joined = _NEIGHBOUR * np.array([a == b for a, b in pairwise(sources)], np.float32)
    before, after = (
        np.fromiter(chain(*ends), np.float32)[:, None] for ends in (([0], joined), (joined, [0]))
    )
    total = scores + before * np.roll(scores, 1, axis=0) + after * np.roll(scores, -1, axis=0)
    blended: Vectors = total / (1 + before + after)
    return blended

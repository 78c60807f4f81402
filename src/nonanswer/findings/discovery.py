"""Finding topics where the user names none: cluster the questions, and name each cluster by its own words."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np

from nonanswer.findings.embedding import Embed
from nonanswer.findings.words import Vectors, look_up, normalize
from nonanswer.records import Exchange

_SAMPLE = 1_000
"""Topics are found in this many rows, evenly spaced. The others then go to the nearest."""
_ALIKE = 0.1
"""Clusters merge while their rows have this mean cosine. Chosen on the development excerpts."""
_UNSEEN_ROWS = 5
"""Added to the rows when their mean is taken out, so that two or three alike stay alike."""
_MOST_TOPICS = 30
_FEWEST_ROWS = 2
_CANDIDATES = 12
"""How many of a cluster's most distinctive phrases compete, by meaning, to name it."""
_NAME_PHRASES = 2
_LEAST_FIT = 0.2
"""The least cosine of a name with its cluster. One that nothing names, as of fragments, is no topic."""
_TELLING = 0.35
"""The least weight of a word in a name."""
_NAME_WORD = re.compile(r"[^\W\d_][\w-]*\w(?:['’]\w+)?|[^\w\s]")

_Phrase = tuple[str, ...]
"""The stems of one word, or of two that stand together."""


def discover_topics(
    exchanges: Iterable[Exchange], vectors: Vectors, embed: Embed
) -> tuple[list[str], Vectors]:
    """Return the topics' names, and each row's cosine with each. `vectors` has one for each exchange."""
    # What the rows all share, such as the company on an earnings call, tells no topic from another.
    rows = normalize(vectors - vectors.sum(axis=0) / (len(vectors) + _UNSEEN_ROWS))
    chosen = np.unique(np.linspace(0, len(vectors) - 1, min(len(vectors), _SAMPLE)).round().astype(int))
    wanted, vectors = set(chosen.tolist()), rows[chosen]
    sample = [exchange for index, exchange in enumerate(exchanges) if index in wanted]
    clusters = _cluster(vectors)
    clusters = [members for members in clusters if len(members) >= _FEWEST_ROWS] or clusters
    spellings: dict[_Phrase, Counter[str]] = {}
    said = [_count_phrases(exchange, spellings) for exchange in sample]
    everywhere = _add_up(said)
    topics: dict[str, Vectors] = {}
    for members in clusters[:_MOST_TOPICS]:
        centre, theirs = normalize(vectors[members].mean(axis=0)), _add_up(said[row] for row in members)
        scores = Counter({phrase: times**2 / (everywhere[phrase] + 1) for phrase, times in theirs.items()})
        best = [(p, spellings[p].most_common(1)[0][0], score) for p, score in scores.most_common(_CANDIDATES)]
        if name := _choose_name(best, centre, embed):
            topics[name] = normalize(topics.get(name, 0) + centre)
    return list(topics), rows @ np.array(list(topics.values()), np.float32).reshape(-1, rows.shape[1]).T


def _cluster(vectors: Vectors) -> list[list[int]]:
    """Average-linkage clustering by cosine, the largest cluster first."""
    clusters = {row: [row] for row in range(len(vectors))}
    cosines = vectors @ vectors.T
    np.fill_diagonal(cosines, -np.inf)
    while True:
        kept, merged = divmod(int(cosines.argmax()), len(cosines))
        if cosines[kept, merged] < _ALIKE:
            return sorted(clusters.values(), key=len, reverse=True)
        sizes = [len(clusters[kept]), len(clusters[merged])]
        cosines[kept] = cosines[:, kept] = np.average(cosines[[kept, merged]], axis=0, weights=sizes)
        cosines[merged] = cosines[:, merged] = -np.inf
        clusters[kept] += clusters.pop(merged)


def _count_phrases(exchange: Exchange, spellings: dict[_Phrase, Counter[str]]) -> dict[_Phrase, float]:
    """The phrases of a row. The asker's count fully and the reply's for less. Notes how each is written."""
    found: dict[_Phrase, float] = {}
    for text, weight in ((exchange.answer, 0.3), (f"{exchange.question} . {exchange.context}", 1)):
        previous: tuple[str, str] | None = None
        for token in _NAME_WORD.findall(text[:2_000]):
            written = re.sub("['’]s$", "", token)
            word = look_up(written.lower())
            is_word = written.replace("-", "").isalnum() and (len(written) > 2 or written.isupper())
            if not (is_word and word.is_noun and word.weight >= _TELLING):
                previous = None
                continue
            phrases: dict[_Phrase, str] = {(word.stem,): written}
            if previous:
                phrases[previous[0], word.stem] = f"{previous[1]} {written}"
            for phrase, spelling in phrases.items():
                found[phrase] = weight
                spellings.setdefault(phrase, Counter())[spelling] += 1
            previous = (word.stem, written) if written == token else None
    return found


def _add_up(rows: Iterable[dict[_Phrase, float]]) -> Counter[_Phrase]:
    total: Counter[_Phrase] = Counter()
    for phrases in rows:
        total.update(phrases)
    return total


def _choose_name(candidates: Sequence[tuple[_Phrase, str, float]], centre: Vectors, embed: Embed) -> str:
    """Join the phrases that are both distinctive and near the cluster's meaning, none repeating a word."""
    fit = {spelling: float(normalize(embed(spelling)) @ centre) for _, spelling, _ in candidates}
    ranked = sorted(candidates, key=lambda each: -(each[2] ** 0.5) * fit[each[1]])
    parts: list[str] = []
    used: set[str] = set()
    for stems, spelling, _ in ranked:
        if fit[spelling] > _LEAST_FIT and used.isdisjoint(stems) and len(parts) < _NAME_PHRASES:
            parts.append(spelling)
            used.update(stems)
    name = ", ".join(parts)
    return name[:1].upper() + name[1:]

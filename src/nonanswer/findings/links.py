"""What speaks for or against a question pressing the same point as an earlier one of its event.

These are only measurements. `benchmarks/fit_linker.py` learns how much each counts, and must be run again
after any change here.
"""

import math
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np

from nonanswer._util.names import names_nobody
from nonanswer.findings.turns import share_turn
from nonanswer.findings.words import Vectors, Word, embed_words, look_up, normalize, split_words
from nonanswer.records import Exchange

Features = dict[str, float]
_Bag = dict[str, float]
"""The weight of each stem in a text."""

NEAR = 8
"""A question may follow up any of this many before it. Beyond that, every distance counts the same."""
SAID_AGAIN = "said again"
"""The feature that one question holds the other, word for word."""
_TELLING = 1.3
"""That counts only above this weight, which takes two telling words: "Could you elaborate?" has one."""
_FAR = 6
"""It may also repeat this many earlier ones: those whose subjects are most like its own."""
_REACH = 500
"""Those are sought this many questions back."""
_QUESTION_WORDS, _TURN_WORDS = 80, 200
"""How much is read of a question, and of the asker's turn or the reply."""
_UNRELATED, _SAME = 0.15, 0.65
"""The cosines at which two words start to count as alike, and count as one."""
_UNSEEN_TURNS = 8
"""Added to an event's turns, so that in a short event a repeated word is not taken for a common one."""

_ASKING = frozenset(("why", "when", "who", "how", "what", "where"))
_NEGATION = re.compile(r"n['’]t\b|\b(?:no|not|never)\b", re.IGNORECASE)


class Pair(NamedTuple):
    """The indexes of two questions."""

    earlier: int
    later: int


@dataclass(frozen=True, slots=True)
class _Question:
    exchange: Exchange
    index: int
    turn: int
    wording: str
    words: list[Word]
    """The question's own words, weighted for the event."""
    length: float
    """Their weight in all."""
    asked: _Bag
    context: _Bag
    reply: _Bag
    said: _Bag
    """The asker's turn and the reply."""
    asking: frozenset[str]
    opening: Features
    subject: Vectors


def describe_links(exchanges: Sequence[Exchange]) -> Iterator[dict[Pair, Features]]:
    """For each question of one event, give its possible links to earlier ones."""
    questions = _read_questions(exchanges)
    subjects = np.array([question.subject for question in questions])
    # What all the questions share, such as the company on an earnings call, tells no two apart.
    subjects = normalize(subjects - subjects.sum(axis=0) / (len(subjects) + _UNSEEN_TURNS))
    for later, question in enumerate(questions):
        first = max(later - _REACH, 0)
        cosines = subjects[first:later] @ subjects[later]
        ranks = np.argsort(np.argsort(-cosines, kind="stable"))
        chosen = (ranks < _FAR) | (np.arange(first, later) >= later - NEAR)
        yield {
            Pair(first + n, later): _describe_link(questions[first + n], question)
            | {"subjects alike": cosines[n], "rank of the subject": min(ranks[n], _FAR)}
            for n in np.flatnonzero(chosen).tolist()
        }


def _read_questions(exchanges: Sequence[Exchange]) -> list[_Question]:
    turns = list(accumulate((not share_turn(*pair) for pair in pairwise(exchanges)), initial=0))
    texts = [
        (
            split_words(each.question, _QUESTION_WORDS),
            split_words(f"{each.question} {each.context}", _TURN_WORDS),
            split_words(each.answer, _TURN_WORDS),
        )
        for each in exchanges
    ]
    # A word that fills the event says little about any two of its questions, and an answerer's name nothing.
    spoken = {turn: (*context, *reply) for turn, (_, context, reply) in zip(turns, texts, strict=False)}
    spread = Counter(word for words in spoken.values() for word in set(words))
    size = len(spoken) + _UNSEEN_TURNS + 1
    names = {word for label in {each.speaker for each in exchanges} for word in split_words(label)}
    lexicon = {}
    for word in {word for parts in texts for part in parts for word in part}:
        rarity = math.log(size / (max(spread[word], 1) + 0.5)) / math.log(size / 1.5)
        lexicon[word] = look_up(word)._replace(weight=0 if word in names else look_up(word).weight * rarity)
    turn_sizes = Counter(turns)
    return [
        _Question(
            exchange,
            index,
            turn,
            f" {' '.join(asked)} ",
            [lexicon[word] for word in dict.fromkeys(asked)],
            sum(lexicon[word].weight for word in dict.fromkeys(asked)),
            asked=_fill_bag(asked, lexicon),
            context=_fill_bag(context, lexicon),
            reply=_fill_bag(reply, lexicon),
            said=_fill_bag(context + reply, lexicon),
            asking=_ASKING.intersection(asked),
            subject=embed_words(asked) + embed_words(context),
            opening=_describe_opening(exchange, turn_sizes[turn]),
        )
        for index, (exchange, turn, (asked, context, reply)) in enumerate(
            zip(exchanges, turns, texts, strict=False)
        )
    ]


def _fill_bag(words: Iterable[str], lexicon: Mapping[str, Word]) -> _Bag:
    return {word.stem: word.weight for word in map(lexicon.__getitem__, words)}


def _describe_opening(exchange: Exchange, parts: int) -> Features:
    """How the turn is put, which tells a fresh question from somebody coming back at a reply."""
    own, turn = (split_words(text, _TURN_WORDS) for text in (exchange.question, exchange.context))
    start = turn or own
    return {
        "preamble": max(len(turn) - len(own), 0),
        "parts of the turn": parts,
        "no question mark": "?" not in exchange.question,
        "negation": bool(_NEGATION.search(exchange.question)),
        "opens with but": "but" in start[:4] + own[:1],
        "opens with so": "so" in start[:2],
        "opens with and": "and" in start[:2],
        "opens with thanks": any(word.startswith("thank") for word in start[:6]),
        "length of the reply": len(split_words(exchange.answer, _TURN_WORDS)),
        "reply cut short": exchange.answer.rstrip().endswith(("-", "—", "–")),
    }


def _describe_link(earlier: _Question, later: _Question) -> Features:
    repeated, kept = _match_words(later.words, earlier.words)
    shares = repeated / (later.length + 1), kept / (earlier.length + 1)
    askers = earlier.exchange.asker, later.exchange.asker
    is_quoted = earlier.wording in later.wording or later.wording in earlier.wording
    return {
        SAID_AGAIN: is_quoted and earlier.turn != later.turn and min(earlier.length, later.length) > _TELLING,
        "rows apart": min(later.index - earlier.index, NEAR + 1),
        "turns apart": min(later.turn - earlier.turn, NEAR + 1),
        "other asker": askers[0] != askers[1],
        "asker unnamed": not askers[1] or names_nobody(askers[1]),
        "share repeated": shares[0],
        "share kept": shares[1],
        "smaller share": min(shares),
        "new in the question": later.length - repeated,
        "new in the turn": sum(later.context.values()) - _overlap(later.context, earlier.said),
        "length": later.length,
        "earlier length": earlier.length,
        "same asking word": bool(later.asking & earlier.asking),
        "new asking word": bool(later.asking - earlier.asking),
        "turns alike": math.sqrt(
            _share(later.context, earlier.context) * _share(earlier.context, later.context)
        ),
        "replies alike": _share(later.reply, earlier.reply),
        "question in the earlier turn": _share(later.asked, earlier.context),
        "question in the earlier reply": _share(later.asked, earlier.reply),
        "earlier question in the turn": _share(earlier.asked, later.context),
        "earlier question in the reply": _share(earlier.asked, later.reply),
        "earlier question in its reply": _share(earlier.asked, earlier.reply),
        **later.opening,
        **{f"earlier {name}": value for name, value in earlier.opening.items()},
    }


def _overlap(bag: _Bag, other: _Bag) -> float:
    return math.fsum(bag[stem] for stem in bag.keys() & other.keys())


def _share(bag: _Bag, other: _Bag) -> float:
    """How much of `bag` is in `other` too, from 0 to nearly 1."""
    return _overlap(bag, other) / (sum(bag.values()) + 1)


def _match_words(first: Sequence[Word], second: Sequence[Word]) -> tuple[float, float]:
    """The weight of each question's words that the other has too, in any form or as a near synonym."""
    if not (first and second):
        return 0, 0
    cosines = np.array([word.vector for word in first]) @ np.array([word.vector for word in second]).T
    likeness = ((cosines - _UNRELATED) / (_SAME - _UNRELATED)).clip(0, 1)
    return (
        float(likeness.max(axis=1) @ [word.weight for word in first]),
        float(likeness.max(axis=0) @ [word.weight for word in second]),
    )

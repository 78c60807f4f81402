"""What speaks for or against a question pressing the same point as an earlier one of its event.

These are only measurements. How much each counts is learnt from labelled threads: see `threads.py`.
"""

import math
import re
from collections import Counter, defaultdict, deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from heapq import nlargest
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np

from nonanswer.findings.turns import share_turn
from nonanswer.findings.words import Word, look_up, split_words
from nonanswer.records import Exchange

Features = dict[str, float]
_Bag = dict[str, float]
"""The weight of each stem in a text."""

FOLLOW_UP, REPEAT = "follow-up", "repeat"
"""The kinds of link: coming back at a reply that was just given, and asking the same at any distance."""

_NEAR = 8
"""A question may follow up any of this many before it."""
_FAR = 6
"""It may repeat any of this many: those with which it shares the most telling words."""
_JUST_ASKED = 2
"""Within this many turns a question can only be a follow-up, since it shares words in any case."""
_USES_KEPT = 20
"""How many of a word's latest uses count towards that."""
_QUESTION_WORDS, _TURN_WORDS = 80, 200
"""How much is read of a question, and of the asker's turn or the reply."""
_UNRELATED, _SAME = 0.15, 0.65
"""The cosines at which two words start to count as alike, and count as one."""
_UNSEEN_TURNS = 8
"""Added to an event's turns, so that in a short event a repeated word is not taken for a common one."""

_ASKING = frozenset(("why", "when", "who", "how", "what", "where"))
_NEGATION = re.compile(r"n['’]t\b|\b(?:no|not|never)\b", re.IGNORECASE)


class Link(NamedTuple):
    earlier: int
    """The index of the earlier question."""
    kind: str
    features: Features


@dataclass(frozen=True, slots=True)
class _Question:
    exchange: Exchange
    turn: int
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


def describe_links(exchanges: Sequence[Exchange]) -> Iterator[list[Link]]:
    """For each question of one event, give its possible links to earlier ones."""
    questions = _read_questions(exchanges)
    turn_sizes = Counter(question.turn for question in questions)
    uses: defaultdict[str, deque[int]] = defaultdict(lambda: deque(maxlen=_USES_KEPT))
    for index, question in enumerate(questions):
        shared: defaultdict[int, float] = defaultdict(float)
        for stem, weight in question.asked.items():
            for earlier in uses[stem]:
                if question.turn - questions[earlier].turn > _JUST_ASKED:
                    shared[earlier] += weight
            uses[stem].append(index)
        opening = _describe_opening(question, turn_sizes[question.turn])
        yield [
            Link(earlier, FOLLOW_UP, _describe_follow_up(questions[earlier], question, opening))
            for earlier in range(max(index - _NEAR, 0), index)
        ] + [
            Link(earlier, REPEAT, _describe_repeat(questions[earlier], question))
            for earlier in nlargest(_FAR, shared, key=shared.__getitem__)
        ]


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
    return [
        _Question(
            exchange,
            turn,
            [lexicon[word] for word in dict.fromkeys(asked)],
            sum(lexicon[word].weight for word in dict.fromkeys(asked)),
            asked=_fill_bag(asked, lexicon),
            context=_fill_bag(context, lexicon),
            reply=_fill_bag(reply, lexicon),
            said=_fill_bag(context + reply, lexicon),
            asking=_ASKING.intersection(asked),
        )
        for exchange, turn, (asked, context, reply) in zip(exchanges, turns, texts, strict=False)
    ]


def _fill_bag(words: Iterable[str], lexicon: Mapping[str, Word]) -> _Bag:
    return {word.stem: word.weight for word in map(lexicon.__getitem__, words)}


def _describe_opening(question: _Question, parts: int) -> Features:
    """How the turn is put, which tells a fresh question from somebody coming back at a reply."""
    exchange = question.exchange
    own, turn = (split_words(text, _TURN_WORDS) for text in (exchange.question, exchange.context))
    start = turn or own
    return {
        "preamble": math.log1p(max(len(turn) - len(own), 0)),
        "parts of the turn": math.log(parts),
        "no question mark": "?" not in exchange.question,
        "negation": bool(_NEGATION.search(exchange.question)),
        "opens with but": "but" in start[:4] + own[:1],
        "opens with so": "so" in start[:2],
        "opens with and": "and" in start[:2],
        "opens with thanks": any(word.startswith("thank") for word in start[:6]),
        "length of the reply": math.log1p(len(split_words(exchange.answer, _TURN_WORDS))),
    }


def _describe_follow_up(earlier: _Question, later: _Question, opening: Features) -> Features:
    distance = later.turn - earlier.turn
    length, earlier_length = later.length, earlier.length
    repeated, kept = _match_words(later.words, earlier.words)
    features: Features = {
        "link": 1,
        "same turn": distance == 0,
        "next turn": distance == 1,
        "distance": math.log(max(distance, 1)),
        "other asker": earlier.exchange.asker != later.exchange.asker,
        "share repeated": repeated / (length + 1),
        "share kept": kept / (earlier_length + 1),
        "new in the question": math.log1p(max(length - repeated, 0)),
        "length": math.log1p(length),
        "earlier length": math.log1p(earlier_length),
        "same asking word": bool(later.asking & earlier.asking),
        "new asking word": bool(later.asking - earlier.asking),
    }
    if distance:
        new = sum(later.context.values()) - _overlap(later.context, earlier.said)
        features |= opening | {
            "new in the turn": math.log1p(max(new, 0)),
            "replies alike": _overlap(later.reply, earlier.reply) / (sum(later.reply.values()) + 1),
            "earlier reply cut short": earlier.exchange.answer.rstrip().endswith(("-", "—", "–")),
        }
    return features


def _describe_repeat(earlier: _Question, later: _Question) -> Features:
    lengths = later.length, earlier.length
    matched = _match_words(later.words, earlier.words)
    shares = [part / (whole + 1) for part, whole in zip(matched, lengths, strict=True)]
    sizes = [sum(each.context.values()) + 1 for each in (later, earlier)]
    return {
        "link": 1,
        "smaller share": min(shares),
        "larger share": max(shares),
        "shorter length": math.log1p(min(lengths)),
        "turns alike": _overlap(later.context, earlier.context) / math.sqrt(math.prod(sizes)),
    }


def _overlap(bag: _Bag, other: _Bag) -> float:
    return math.fsum(bag[stem] for stem in bag.keys() & other.keys())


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

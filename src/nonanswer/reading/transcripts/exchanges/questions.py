"""The likely questions of one turn, in the asker's own words."""

import math
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from nonanswer.classifiers.encoder.asking import asks
from nonanswer.reading.transcripts.exchanges import thresholds
from nonanswer.reading.transcripts.exchanges.conversation import (
    BRIEF,
    SPLICE,
    Utterance,
    calls_next,
    count_words,
    is_broken,
)
from nonanswer.reading.transcripts.speakers.names import marks_answerer
from nonanswer.records import Exchange

_SAME_QUESTION = re.compile(r"\bsame question(?: (?:to|for)\b|,|\W*$)", re.IGNORECASE)
_UNPUNCTUATED = re.compile(r"(?:and |so |but )?(?:wh(?:o|at|y|en|ere|ich)|how) (?!i |we )[\w' ]{1,200}")
"""The model leans on punctuation, which a speech recogniser may leave out."""
_RESTATES = re.compile(r"\W*(?:or|i mean|in other words|yes or no)\b", re.IGNORECASE)
_POINTS_BACK = re.compile(
    r"\b(?:that|this|those|these|it|them|if so|if not|response|reaction|comments?|thoughts|agree|respond)\b",
    re.IGNORECASE,
)
_LINK = re.compile(r"(?i)\bjoin(?:s|ing) (?:me|us) now\b|^stay (?:with us|tuned)|\bbe right back\b")
"""What a host asks before bringing on a guest, or going to a break, is put to nobody."""
_BARE = 3
"""A question of no more words than this means nothing alone: `Why not?`"""
_SHORT = 9
"""Nor does one of up to this many that points back: `Do you agree with that?`"""
_RECALL = 4
"""How many turns back a bare "Why not?" may point."""
_FRAGMENT = 8
"""A question that is broken off in fewer words than this cannot be judged."""
_LONGEST = 70
"""Sentences are not put together into a question of more words than this."""


class Question(NamedTuple):
    turn: int
    sentence: int
    """The sentence of the turn that asks most surely."""
    asked: Exchange
    """Its row, as yet with no reply."""
    odds: float
    """The tagger's log-odds that it is a question."""


def find_questions(
    talk: Sequence[Utterance], i: int, tagged: Sequence[Sequence[float]], source: str
) -> Iterator[Question]:
    """Find what turn `i` may ask, given the tagger's log-odds for each sentence of each turn."""
    turn, parts, odds = talk[i], talk[i].sentences, list(tagged[i])
    if calls_next(talk, i):
        odds[-1] = -math.inf
    elif _SAME_QUESTION.search(parts[-1]) or _UNPUNCTUATED.fullmatch(turn.text):
        odds[-1] = max(odds[-1], thresholds.SURE)
    elif max(odds) < thresholds.QUESTION and _draws_reply(talk, i):
        # The model must find the question in a statement, but need only accept one that is marked as such.
        marked = asks(parts[-1]) or marks_answerer(talk[i + 1].speaker)
        odds[-1] = max(*odds, thresholds.QUESTION if marked else thresholds.PROMPT)
    elif max(odds) < 0 and asks(parts[-1]):
        odds[-1] = max(*odds, thresholds.PROMPT)
    for run in _group_sentences(parts, odds):
        first, best = run[0], max(run, key=odds.__getitem__)
        first -= first > 0 and _leans_on(" ".join(parts[first : run[-1] + 1]), parts[first - 1])
        text, context, own = turn.text[turn.spans[first][0] : turn.spans[run[-1]][1]], turn.text, parts[best]
        if turn.words < BRIEF and (count_words(text) <= _BARE or _SAME_QUESTION.search(text)):
            earlier = [talk[k] for k in range(max(0, i - _RECALL), i) if max(tagged[k], default=0) > 0][-1:]
            context = SPLICE.join([*(each.text for each in earlier if each.speaker == turn.speaker), context])
        number, location = turn.locate(turn.spans[best][0])
        fragment = (is_broken(own) and count_words(own) < _FRAGMENT) or "[crosstalk" in own.casefold()
        asked = Exchange(text, "", context, turn.speaker, "", source, location, fragment, turns=(number,))
        yield Question(i, best, asked, odds[best])


def _draws_reply(talk: Sequence[Utterance], i: int) -> bool:
    """Whether turn `i` is short and whole, and an answerer then starts to say something."""
    turn = talk[i]
    whole = 2 < turn.words < 2 * BRIEF and not turn.broken and not (i and talk[i - 1].broken)
    return whole and any(each.answers and not each.is_murmur for each in talk[i + 1 : i + 2])


def _group_sentences(parts: Sequence[str], odds: Sequence[float]) -> list[list[int]]:
    """The sentences of each question. One that only restates or completes its neighbour goes with it."""
    runs: list[list[int]] = []
    best = max(reversed(range(len(odds))), key=odds.__getitem__)
    trailer = max((n for n, part in enumerate(parts) if _LINK.search(part) and "?" not in part), default=-1)
    for n, part in enumerate(parts):
        if n <= trailer or odds[n] < thresholds.CANDIDATE or not (odds[n] > 0 or n == best or asks(part)):
            continue
        run = runs[-1] if runs and runs[-1][-1] == n - 1 else []
        apart = not run or count_words(" ".join(parts[run[0] : n + 1])) > _LONGEST
        if not apart and odds[n - 1] > 0 and (_RESTATES.match(part) or _completes(parts[run[0] : n], part)):
            run.append(n)
        else:
            runs.append([n])
    return runs


def _completes(before: Sequence[str], sentence: str) -> bool:
    tag = count_words(sentence) <= _BARE and not sentence.casefold().startswith(("wh", "how", "and"))
    return tag or not (asks(sentence) and any(map(asks, before)))


def _leans_on(question: str, before: str) -> bool:
    """Whether the question means nothing without the sentence before. Another question has its own row."""
    words = count_words(question)
    pointers = _POINTS_BACK.findall(question) if words <= _SHORT else []
    leans = any(word[:3].casefold() == "if " for word in pointers) or (bool(pointers) and "?" not in before)
    says_something = 2 < count_words(before) < _LONGEST and "thank" not in before.casefold()
    return says_something and (leans or words <= _BARE)

"""What the tagger's trees see of a sentence that may ask, and of a turn that may reply.

A change here needs `scripts/train_tagger.py` to be run again.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import accumulate

from nonanswer._util.names import name_words
from nonanswer.classifiers.encoder.asking import asks
from nonanswer.reading.transcripts.exchanges.conversation import (
    Utterance,
    count_words,
    is_broken,
    is_murmur,
    is_nod,
    is_resumed,
)
from nonanswer.reading.transcripts.exchanges.tagger import reply_terms, score_terms, sentence_terms
from nonanswer.reading.transcripts.speakers.names import is_named, marks_asker, parse_name

REACH = 8
"""How many turns after a question may hold its reply."""
_NONE = -9.0
"""The score of a sentence or turn that is not there."""
_NAMES = r"(?:[A-Z][\w'’-]*\.? (?:and (?:for |to )?|or )?){0,7}[A-Z][\w'’-]*"
_VOCATIVE = re.compile(
    rf"(?:^|[,:—–] ?|-- ?|^(?:And )?[Tt]o the |\b(?i:and|so|then|maybe|for|for the|you) )({_NAMES})"
    r"(?=[,:]| ?[—–]| -|[.?]$)"
)
_CAPITALISED = re.compile(r"\b[A-ZÀ-Þ][\w'’-]+")


@lru_cache(maxsize=256)
def find_calls(sentence: str) -> list[frozenset[str]]:
    """Find the names and titles by which a sentence speaks to somebody, each as its lower-case words."""
    return [
        frozenset(name_words(call)) - {"and", "so", "for", "to"}
        for call in _VOCATIVE.findall(sentence[:1000])
    ]


def is_called(label: str, calls: Sequence[frozenset[str]]) -> bool:
    """Tell whether one of the calls is this person's name, or their title with no other name."""
    titles = frozenset(parse_name(label).titles) - {"mr", "mrs", "ms"}
    return any(is_named(label, call) or (titles and call - {"mr", "madam"} == titles) for call in calls)


def calls_next(talk: Sequence[Utterance], i: int) -> bool:
    """Tell whether the last sentence of turn `i` is no more than the next speaker's name: `And Mr. Ross?`"""
    last = talk[i].sentences[-1]
    bare = len(last) < 50 and all(word[0].isupper() for word in last.split()[1:])
    return bare and any(is_called(each.speaker, find_calls(last)) for each in talk[i + 1 : i + 2])


@lru_cache(maxsize=256)
def _stems(text: str) -> frozenset[str]:
    return frozenset(re.findall(r"\b([a-z]{5})", text.casefold()))


def overlap(question: str, reply: str) -> float:
    """Measure how many of the question's longer words the reply takes up, from 0 to nearly 1."""
    return len(_stems(question) & _stems(reply)) / (len(_stems(question)) + 2)


class Features:
    """The features of one conversation, given the weights of the two models of words."""

    def __init__(
        self,
        talk: Sequence[Utterance],
        sentence_weights: Mapping[str, float],
        reply_weights: Mapping[str, float],
    ) -> None:
        self.talk = talk
        self._sentence_weights = sentence_weights
        self._replying = [score_terms(reply_terms(each.text), reply_weights) for each in talk]

    def find_repliers(self, i: int) -> list[int]:
        """List the answerers' turns that are near enough to reply to turn `i`."""
        repliers = []
        for j in range(i + 1, min(i + 1 + REACH, len(self.talk))):
            if self.talk[j].starts_afresh:
                break
            repliers += [j] if self.talk[j].answers else []
        return repliers

    def describe_sentences(self, i: int) -> Iterator[list[float]]:
        """Give the features of each sentence of turn `i`."""
        turn, replies = self.talk[i], self.find_repliers(i)
        parts = turn.sentences
        scores = [score_terms(sentence_terms(part), self._sentence_weights) for part in parts]
        padded = [_NONE, *scores, _NONE]
        best_before = list(accumulate(padded, max))
        best_after = list(accumulate(reversed(padded), max))[::-1]
        words = list(accumulate(map(count_words, parts), initial=0))
        marks = list(accumulate(("?" in part for part in parts), initial=0))
        reply = self.talk[replies[0]] if replies else None
        of_turn = [
            marks_asker(turn.speaker),
            is_broken(turn.text),
            is_resumed(turn.text),
            i > 0 and is_broken(self.talk[i - 1].text),
            i > 0 and self.talk[i - 1].text.endswith("?"),
            i > 0 and self.talk[i - 1].answers,
            replies[0] - i if replies else REACH + 1,
            self._replying[replies[0]] if replies else _NONE,
            reply.words if reply else 0,
            reply is not None and is_resumed(reply.text),
            marks[-1],
        ]
        for n, part in enumerate(parts):
            yield [
                *of_turn,
                *padded[n : n + 3],
                best_before[n],
                best_after[n + 2],
                scores[n] - best_before[-1],
                asks(part),
                "?" in part,
                part.endswith(('"', "”", "''")),
                words[n + 1] - words[n],
                words[n],
                words[-1] - words[n + 1],
                len(parts) - n,
                marks[-1] - marks[n + 1],
                overlap(part, reply.text[:600]) if reply else 0,
            ]

    def describe_replies(self, i: int, n: int, asking: Sequence[Sequence[float]]) -> Iterator[list[float]]:
        """Give the features of each turn that may reply to sentence `n` of turn `i`.

        `asking` holds the log-odds that each sentence of each turn is a question.
        """
        talk, repliers = self.talk, self.find_repliers(i)
        question, near = talk[i].sentences[n], talk[i].sentences[max(0, n - 3) : n + 3]
        calls = [call for sentence in near for call in find_calls(sentence)]
        overlaps = {j: overlap(" ".join(near[: min(n, 3) + 1][-2:]), talk[j].text) for j in repliers}
        of_question = [
            is_broken(talk[i].text),
            len(asking[i]) - n,
            max(asking[i][n + 1 : n + 9], default=_NONE),
            max(asking[i][max(0, n - 8) : n], default=_NONE),
        ]
        for rank, j in enumerate(repliers):
            this, before, after = talk[j], talk[j - 1], talk[j + 1 : j + 2]
            own = [k for k in repliers[:rank] if talk[k].speaker == this.speaker]
            rivals = [k for k in repliers if talk[k].speaker != this.speaker]
            others = [k for k in range(i + 1, j) if not talk[k].answers]
            later = repliers[rank + 1 : rank + 2]
            yield [
                *of_question,
                j - i,
                rank,
                this.words,
                self._replying[j],
                is_nod(this.text) + is_murmur(this.text),
                is_broken(this.text),
                is_resumed(this.text) or this.text[:1].islower(),
                this.text.endswith("?"),
                overlaps[j],
                overlaps[j] - max((overlaps[k] for k in repliers if k != j), default=0),
                is_called(this.speaker, find_calls(question)) + is_called(this.speaker, calls),
                any(is_called(talk[k].speaker, calls) for k in rivals),
                j > i + 1 and ends_by_naming(before, this),
                any(each.answers and ends_by_naming(this, each) for each in after),
                any(each.answers for each in after) and after[0].words,
                sum(talk[k].words for k in own),
                sum(talk[k].words for k in rivals if k < j),
                max((self._replying[k] for k in repliers[:rank]), default=_NONE),
                bool(own) and is_broken(talk[own[-1]].text),
                rank > 0 and talk[repliers[rank - 1]].text.endswith("?"),
                sum(talk[k].words for k in others),
                max((max(asking[k], default=_NONE) for k in others), default=_NONE),
                any(talk[k].speaker != talk[i].speaker for k in others),
                max((overlap(question, talk[k].text) for k in others), default=0),
                max((self._replying[k] for k in later), default=_NONE),
                max((max(asking[k], default=_NONE) for k in range(j + 1, max([j, *later]))), default=_NONE),
            ]


def ends_by_naming(turn: Utterance, other: Utterance) -> bool:
    """Tell whether the name of the other turn's speaker stands near the end of this one."""
    return is_named(other.speaker, frozenset(name_words(" ".join(_CAPITALISED.findall(turn.text[-200:])))))

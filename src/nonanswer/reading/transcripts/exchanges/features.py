"""What the tagger's trees see of a sentence that may ask, and of a turn that may reply.

A change here needs `scripts/train_tagger.py` to be run again.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import accumulate, takewhile

from nonanswer.classifiers.encoder.asking import asks
from nonanswer.reading.transcripts.exchanges.conversation import Utterance, count_words
from nonanswer.reading.transcripts.speakers.names import marks_asker
from nonanswer.reading.transcripts.tagger import reply_terms, score_terms, sentence_terms

_REACH = 8
"""How many turns after a question may hold its reply."""
_NONE = -9.0
"""The score of a sentence or turn that is not there."""


@lru_cache(maxsize=256)
def _list_stems(text: str) -> frozenset[str]:
    return frozenset(re.findall(r"\b([a-z]{5})", text.casefold()))


def overlap(question: str, reply: str) -> float:
    """Measure how many of the question's longer words the reply takes up, from 0 to nearly 1."""
    return len(_list_stems(question) & _list_stems(reply)) / (len(_list_stems(question)) + 2)


class Features:
    """The features of one conversation, given the weights of the two models of words."""

    def __init__(
        self, talk: Sequence[Utterance], sentence_weights: Mapping[str, int], reply_weights: Mapping[str, int]
    ) -> None:
        self.talk = talk
        self._sentence_weights = sentence_weights
        self._replying = [score_terms(reply_terms(t.text), reply_weights) if t.answers else 0 for t in talk]

    def find_repliers(self, i: int) -> list[int]:
        """List the answerers' turns that are near enough to reply to turn `i`."""
        near = range(i + 1, min(i + 1 + _REACH, len(self.talk)))
        return [j for j in takewhile(lambda j: not self.talk[j].starts_afresh, near) if self.talk[j].answers]

    def describe_sentences(self, i: int) -> Iterator[list[float]]:
        """Give the features of each sentence of turn `i`."""
        turn, j = self.talk[i], next(iter(self.find_repliers(i)), 0)
        scores = [score_terms(sentence_terms(part), self._sentence_weights) for part in turn.sentences]
        padded = [_NONE, *scores, _NONE]
        best_before = list(accumulate(padded, max))
        best_after = list(accumulate(reversed(padded), max))[::-1]
        words = list(accumulate(map(count_words, turn.sentences), initial=0))
        quotes = list(accumulate((len(re.findall('["“”]', part)) for part in turn.sentences), initial=0))
        of_turn = [
            marks_asker(turn.speaker),
            i > 0 and self.talk[i - 1].text.endswith("?"),
            i > 0 and self.talk[i - 1].answers,
            turn.text.count("?"),
            turn.broken,
            *((j - i, self._replying[j], self.talk[j].words) if j else (_REACH + 1, _NONE, 0)),
        ]
        for n, part in enumerate(turn.sentences):
            yield [
                *of_turn,
                *padded[n : n + 3],
                best_before[n],
                best_after[n + 2],
                scores[n] - best_before[-1],
                asks(part) + ("?" in part),
                (quotes[n] % 2) + part.endswith(('"', "”")),
                words[n + 1] - words[n],
                words[-1] - words[n + 1],
                len(scores) - n,
                overlap(part, self.talk[j].text[:600]) if j else 0,
            ]

    def describe_replies(self, i: int, n: int, asking: Sequence[float]) -> Iterator[list[float]]:
        """Give the features of each turn that may reply to sentence `n` of turn `i`.

        `asking` holds the log-odds that each turn has a question.
        """
        talk, repliers = self.talk, self.find_repliers(i)
        question = " ".join(talk[i].sentences[max(0, n - 1) : n + 1])
        overlaps = {j: overlap(question, talk[j].text) for j in repliers}
        for rank, j in enumerate(repliers):
            this, earlier, later = talk[j], repliers[:rank], repliers[rank + 1 : rank + 2]
            own = [k for k in earlier if talk[k].speaker == this.speaker]
            between = [each for each in talk[i + 1 : j] if not each.answers]
            yield [
                len(talk[i].spans) - n,
                talk[i].words,
                j - i,
                rank,
                this.words,
                self._replying[j],
                this.text.endswith("?"),
                overlaps[j] - max((overlaps[k] for k in repliers if k != j), default=0),
                talk[j + 1].words if later == [j + 1] else 0,
                sum(talk[k].words for k in own),
                sum(talk[k].words for k in earlier if k not in own),
                max((self._replying[k] for k in earlier), default=_NONE),
                bool(own) and talk[own[-1]].broken,
                rank > 0 and talk[earlier[-1]].text.endswith("?"),
                sum(each.words for each in between),
                max([_NONE, *asking[i + 1 : j]]),
                max((overlap(question, each.text) for each in between), default=0),
                max((self._replying[k] for k in later), default=_NONE),
                max([_NONE, *asking[j + 1 : max([j, *later])]]),
            ]

"""Whose words reply to a question, and how far they run."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from nonanswer.classifiers.encoder.asking import asks, is_inverted
from nonanswer.reading.transcripts.exchanges.conversation import BRIEF, Utterance, calls_next, splice
from nonanswer.reading.transcripts.exchanges.features import overlap
from nonanswer.reading.transcripts.exchanges.questions import Question
from nonanswer.reading.transcripts.exchanges.thresholds import NO_REPLY, POSSIBLE_REPLY, PROMPT, REPLY, SURE
from nonanswer.reading.transcripts.speakers import runs_on
from nonanswer.reading.transcripts.speakers.names import addresses, is_shared, mentions
from nonanswer.records import Exchange

_CALL = 6
"""A turn of no more words than this, which names the next speaker, only gives them the floor."""
_CARRY = 8
"""For how many sentences a name that was called still says who is being asked."""
_MAX_PIECES = 100
_TO_SEVERAL = re.compile(
    r"(?i)\b(?:each|all|both|either|any|two) of (?:you|the witnesses)\b|you (?:each|both|two)\b|down the line"
)
_DENIES = re.compile(r"(?:no|never|\w+ly not)[.,!]", re.IGNORECASE)
_MISHEARD = re.compile(r"n[o'’]t (?:quite )?(?:catch|hear) (?:that|you|the q)", re.IGNORECASE)
_PASSES_ON = re.compile(
    r"\b(?:(?:one|question) for|defer to|(?:it|that|this) over to) (?!me|us|you|an?)"
    r"|\b(?:let|ask) (?:our|my) [\w ]{1,40} (?:answer|respond|come in|take th(?:at|is))\b"
)
_INVITES = re.compile(
    r"\b(?:take|answer|start|add|address|cover|comment|speak|over|ahead|has the)\b|\?$|(?:^|\. )\S+$"
)


class Reply(NamedTuple):
    said: Utterance
    odds: float
    cut_off: bool = False
    sequel: "Reply | None" = None
    """What followed it, and is the real reply if the model finds that this one is none."""
    rival: "Reply | None" = None
    """What a colleague said to the same turn, which may be the reply to this one of its questions."""

    def answer(self, asked: Exchange) -> Exchange:
        """Return the question's row with this reply."""
        said, cut_off = self.said, asked.cut_off or self.cut_off
        asked = replace(asked, turns=asked.turns[:1] + said.turns, answer_places=said.places())
        return replace(asked, speaker=said.speaker, answer=said.text, cut_off=cut_off)


class Replies:
    """The replies of one conversation. `asking` has the log-odds that each turn holds a question."""

    def __init__(self, talk: Sequence[Utterance], asking: Sequence[float]) -> None:
        self._talk, self._asking = talk, asking

    def find(self, question: Question, odds: Mapping[int, float]) -> list[Reply]:
        """Find the reply of each person who gets a row, given the log-odds that each nearby turn replies."""
        talk, first, asked = self._talk, question.turn + 1, question.asked.question
        floor = list(self._list_floor(question.turn))
        addressed = self._find_addressed(question, floor)
        if len(addressed) > 1:
            return [self._gather(j, {}, SURE) for j in addressed]
        odds = {j: odds[j] for j in odds if not self._is_overtaken(question.turn, asked, j)}
        best = max(odds, key=odds.__getitem__, default=0)
        if not best or odds[best] < NO_REPLY:
            return []
        # An odd reply may be an evasion. Only the model may rule out one that comes at once.
        sure = max(odds[best], REPLY) if best in floor else odds[best]
        if addressed and (best in floor or talk[best].speaker != talk[addressed[0]].speaker):
            best = addressed[0]
        elif not addressed and best == first + 1 and first in odds and talk[first].words < BRIEF:
            # A brief reply is not lost because a colleague adds more.
            best = first if odds[first] > POSSIBLE_REPLY or _DENIES.match(talk[first].text) else best
        reply = self._gather(best, odds, sure)
        if talk[best].words < BRIEF:
            return [self._follow(best, reply, asked, best in addressed, odds)]
        rivals = [j for j in floor if talk[j].speaker != talk[best].speaker and talk[j].words >= BRIEF]
        if rivals and not addressed and best in floor and talk[question.turn].text.count("?") > 1:
            reply = reply._replace(rival=self._gather(rivals[0], odds, sure))
        return [reply]

    def _follow(self, i: int, reply: Reply, asked: str, called: bool, odds: Mapping[int, float]) -> Reply:
        """The reply, where the brief turn `i` may be a hand-off, a heckle or a request to repeat."""
        talk, text = self._talk, self._talk[i].text
        if i + 1 in odds and not _heckles(talk[i + 1].text, asked):
            j, denies = i + 1, _DENIES.match(text)
            hands_off = not denies and (
                _PASSES_ON.search(text) or (mentions(text, talk[j].speaker) and _INVITES.search(text))
            )
            certain = hands_off or (not called and (talk[i].is_murmur or _heckles(text, asked)))
            if not certain and (called or denies):
                return reply
        elif i + 2 in odds and talk[i + 2].speaker == talk[i].speaker:
            j, misheard = i + 2, _MISHEARD.search(text) is not None and "hear" not in asked
            certain = misheard and overlap(asked, talk[i + 1].text) > 0
            if not certain and odds[j] < NO_REPLY:
                return reply
        else:
            return reply
        sequel = self._gather(j, {k: odds[k] for k in odds if k >= j}, reply.odds)
        return sequel if certain else reply._replace(sequel=sequel)

    def _is_overtaken(self, i: int, asked: str, j: int) -> bool:
        """Whether turn `j` replies to somebody else's question, which came after that of turn `i`."""
        talk, asker, at_once = self._talk, self._talk[i].speaker, self._talk[i + 1]
        others = [k for k in range(i + 1, j) if self._asking[k] > 0]
        if not any(talk[k].speaker != asker or is_shared(asker) for k in others):
            return False
        if at_once.answers:  # Had the question been left open, the other might only have repeated it.
            return not (at_once.is_nod or at_once.broken or "?" in at_once.text)
        return not overlap(asked, at_once.text) and not overlap(asked, talk[j].text)

    def _find_addressed(self, question: Question, floor: Sequence[int]) -> list[int]:
        """The first turn of each replier to whom the question is put by name, or as one of a panel."""
        talk, firsts = self._talk, dict[str, int]()
        for j in reversed(floor):
            # Somebody who lets a colleague start replies when their own turn comes.
            if talk[j].speaker not in firsts or not mentions(talk[j].text[:200], talk[j + 1].speaker):
                firsts[talk[j].speaker] = j
        # A name holds until another is called, but a greeting or thanks calls on nobody.
        sentences, n = talk[question.turn].sentences, question.sentence
        near = [*range(n, max(-1, n - _CARRY), -1), *range(n + 1, len(sentences))[:1]]
        for k in near if len(firsts) > 1 else []:
            sentence = sentences[k]
            if k != n and ("thank" in sentence.casefold() or (k < n - 1 and len(sentence.split()) < 5)):
                continue
            to_all = _TO_SEVERAL.search(sentence)
            if called := sorted(j for who, j in firsts.items() if to_all or addresses(sentence, who)):
                return called if n - k < 2 or len(called) == 1 else []
        return []

    def _list_floor(self, i: int) -> Iterator[int]:
        """The answerers' turns after turn `i`, until somebody else does more than nod or call on one."""
        for j in range(i + 1, min(i + _MAX_PIECES, len(self._talk))):
            turn = self._talk[j]
            calls = 0 < turn.words <= _CALL and calls_next(self._talk, j)
            if turn.starts_afresh or not (turn.answers or calls or turn.is_nod):
                return
            if turn.answers:
                yield j

    def _gather(self, start: int, odds: Mapping[int, float], sure: float) -> Reply:
        """The reply that turn `start` is part of, with each turn that carries it on."""
        talk = self._talk
        own = [j for j in odds if talk[j].speaker == talk[start].speaker and odds[j] > 0]
        # What follows a possible question, or another `Q`, may be the reply to that.
        quiet = [j for j in own if self._asking[j - 1] < PROMPT and not is_shared(talk[j - 1].speaker)]
        pieces = {start, *quiet, *(j for j in own[:1] if j < start)}
        pieces -= {j for j in pieces if j < start and talk[j].is_nod}
        for j in sorted(pieces):
            while len(pieces) < _MAX_PIECES and (j := self._find_rest(j)) and j not in pieces:
                pieces.add(j)
        said = splice([talk[j] for j in sorted(pieces)])
        unstarted = said.words < BRIEF and len(said.sentences) == 1
        talks_on = said.resumed and said.text.lstrip("—–…-. ")[:1].islower() and len(pieces) == 1
        unread = any(each.is_unread for each in talk[max(pieces) + 1 : max(pieces) + 2])
        return Reply(said, sure, unread or (said.broken and (unstarted or talks_on)))

    def _find_rest(self, i: int) -> int:
        """The turn in which the speaker of turn `i` goes on after an interruption, or else 0."""
        talk, this = self._talk, self._talk[i]
        near = range(i + 1, min(i + 5, len(talk)))
        j = next((j for j in near if talk[j].speaker == this.speaker != ">>"), 0)
        between, more = talk[i + 1 : j], talk[j].text
        words = sum(each.words for each in between)
        if not j or any(each.starts_afresh for each in talk[i + 1 : j + 1]) or words > 3 * BRIEF:
            return 0
        asked = any(_asks_anew(sentence) for each in between for sentence in each.sentences)
        prompted = asked or max(self._asking[i + 1 : j], default=0) > 0
        if this.is_murmur or (this.is_nod and _DENIES.match(more) and not prompted):
            goes_on = not asked and not talk[j].is_nod  # A possible nod must not stand in for what follows.
        elif this.broken and talk[j].resumed:
            goes_on = not any("?" in each.text for each in between)
        elif prompted or talk[j].is_nod:
            goes_on = False
        elif all(each.answers for each in between):
            goes_on = this.words < BRIEF <= talk[j].words
        elif this.broken:
            goes_on = not any(each.answers for each in between)
        else:
            goes_on = words < _CALL and (runs_on(this.text, more) or all(b.is_murmur for b in between))
        return j if goes_on else 0


def _asks_anew(sentence: str) -> bool:
    """`From the contractor?` only completes the question before it."""
    in_full = len(sentence.split()) > _CALL or sentence.startswith("Wh")
    return is_inverted(sentence) or (in_full and asks(sentence))


def _heckles(text: str, question: str) -> bool:
    """Whether the question says "you" and the turn says "he" or "she", never "I" or "we"."""
    said, asked = (set(re.findall(r"[a-z]+", each[:400].casefold())) for each in (text, question))
    third = {"he", "she", "him", "her", "his"}
    return bool(said & third and asked & {"you", "your"}) and not (said & {"i", "we"} or asked & third)

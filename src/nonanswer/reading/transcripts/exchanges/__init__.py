"""The last stage: turns to exchanges.

The tagger proposes questions and replies. Where it is in doubt, the default model's soundness head chooses.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cache
from itertools import islice
from typing import NamedTuple

from nonanswer.classifiers.base import Classifier
from nonanswer.classifiers.encoder.sentences import sentences
from nonanswer.classifiers.speech import has_speech
from nonanswer.reading.transcripts.exchanges import thresholds
from nonanswer.reading.transcripts.exchanges.conversation import Utterance, follow_conversation, is_broken
from nonanswer.reading.transcripts.exchanges.features import Features
from nonanswer.reading.transcripts.exchanges.questions import find_questions
from nonanswer.reading.transcripts.exchanges.replies import Replies, Reply
from nonanswer.reading.transcripts.records import UNKNOWN, Speech
from nonanswer.reading.transcripts.speakers import Cast
from nonanswer.reading.transcripts.speakers.names import marks_asker, marks_bystander
from nonanswer.reading.transcripts.tagger import load_tagger, score_terms, sentence_terms
from nonanswer.records import Exchange, Missed, Verdict, number_repeats
from nonanswer.taxonomy import SOUNDNESS

Judge = Callable[[Sequence[Exchange]], Sequence[Verdict]]
"""The default model's `classify`, or something that stands in front of it to keep its verdicts."""

_OPENING = 900
"""In characters: enough of a reply to show its subject."""


class Candidate(NamedTuple):
    exchange: Exchange
    asks: float
    """The log-odds that its question is one."""
    reply: Reply | None


def find_exchanges(cast: Cast, source: str, judge: Judge | None) -> tuple[list[Exchange], list[Missed]]:
    """Find each question with its reply, and the likely questions that get no row."""
    judge = judge or (lambda exchanges: _load_default().classify(exchanges))
    talk = follow_conversation(cast.turns, cast.answers)
    candidates = list(_choose_colleagues(list(_propose(talk, source)), judge))
    doubtful = [candidate.exchange for candidate in candidates if _is_in_doubt(candidate)]
    verdicts = iter(judge(doubtful) if doubtful else ())
    exchanges, missed = [], list(_find_passed_over(cast, source))
    for candidate in candidates:
        exchange, asks, reply = _weigh(candidate, next(verdicts)) if _is_in_doubt(candidate) else candidate
        # A row that gets no label is in no rate, so a turn's plain last question may as well have one.
        plain = _ends_turn(exchange) and (exchange.question[-1] == "?" or is_broken(exchange.question))
        harmless = plain and (exchange.cut_off or not has_speech(exchange.answer))
        n = exchange.turns[0]
        if asks < thresholds.MISSED:
            continue
        if asks < thresholds.QUESTION and not harmless:
            missed.append(Missed(exchange, "may not be a question"))
        elif reply:
            exchanges.append(replace(exchange, cut_off=exchange.cut_off or reply.odds < thresholds.REPLY))
        elif any(t.doubt or t.speaker == UNKNOWN for t in cast.turns[n + 1 : n + 2]):
            exchanges.append(replace(exchange, cut_off=True))  # Words that went unread may be the reply.
        elif _awaits_answerer(cast, exchange, n):
            exchanges.append(exchange)
        else:
            missed.append(Missed(_add_next_turn(cast, exchange, n), "not put to an answerer"))
    return list(number_repeats(exchanges)), sorted(missed, key=lambda each: each.exchange.turns[0])


def split_questions(turn_text: str, reply: str = "I think that we will have to see.") -> list[str]:
    """Split one turn into its questions, verbatim. Its real `reply` helps to tell what was asked."""
    cast = Cast([Speech("Q", turn_text, ""), Speech("A", reply, "")], [False, True], {})
    return [each.question for each in find_exchanges(cast, "", None)[0]] if turn_text.strip() else []


def _propose(talk: Sequence[Utterance], source: str) -> Iterator[Candidate]:
    """Each possible question with its likeliest reply."""
    tagger = load_tagger()
    features = Features(talk, tagger.sentence_weights, tagger.reply_weights)
    askers = {i: turn for i, turn in enumerate(talk) if not turn.answers and not turn.pieces[0].doubt}
    rows = [row for i in askers for row in features.describe_sentences(i)]
    odds = iter(tagger.question_trees.predict(rows))
    asking = [list(islice(odds, len(turn.spans) if i in askers else 0)) for i, turn in enumerate(talk)]
    best = [max(turn, default=-math.inf) for turn in asking]
    questions = [question for i in askers for question in find_questions(talk, i, asking, source)]
    rows = [row for each in questions for row in features.describe_replies(each.turn, each.sentence, best)]
    odds, replies = iter(tagger.reply_trees.predict(rows)), Replies(talk, best)
    for question in questions:
        found = replies.find(question, dict(zip(features.find_repliers(question.turn), odds, strict=False)))
        yield from (Candidate(reply.answer(question.asked), question.odds, reply) for reply in found)
        if not found:
            yield Candidate(question.asked, question.odds, None)


def _choose_colleagues(candidates: Sequence[Candidate], judge: Judge) -> Iterator[Candidate]:
    """Where two people shared a turn's questions, let the model tell from their openings who took which."""
    openings = [
        replace(exchange, answer=each.said.text[:_OPENING], cut_off=False)
        for exchange, _, reply in candidates
        if reply and reply.rival
        for each in (reply, reply.rival)
    ]
    doubts = iter(v.soundness.get(SOUNDNESS[2], 0) for v in (judge(openings) if openings else ()))
    for exchange, asks, reply in candidates:
        if reply and reply.rival and next(doubts) > thresholds.RIVAL * (next(doubts) + 1e-3):
            exchange, reply = reply.rival.answer(exchange), reply.rival
        yield Candidate(exchange, asks, reply)


def _is_in_doubt(candidate: Candidate) -> bool:
    exchange, asks, reply = candidate
    return bool(reply and not exchange.cut_off and (min(asks, reply.odds) < thresholds.SURE or reply.sequel))


def _weigh(candidate: Candidate, verdict: Verdict) -> Candidate:
    """Add the model's view to the tagger's. It has none of `[inaudible]`, or of another language."""
    exchange, asks, reply = candidate
    if not (reply and verdict.soundness):
        return candidate
    sound, no_question, no_reply = (max(verdict.soundness[name], 1e-3) for name in SOUNDNESS)
    asks += thresholds.QUESTION_WEIGHT * math.log((sound + no_reply) / no_question)
    replies = math.log(sound / no_reply)
    if reply.sequel and (verdict.evasion == "Clarification" or replies < thresholds.STANDS):
        return Candidate(reply.sequel.answer(exchange), asks, reply.sequel)
    if verdict.evasion in ("Declining to answer", "Claims ignorance") and _ends_turn(exchange):
        asks += thresholds.REFUSAL
    return Candidate(exchange, asks, reply._replace(odds=reply.odds + thresholds.REPLY_WEIGHT * replies))


@cache
def _load_default() -> Classifier:
    from nonanswer.classifiers.loading import load  # Most commands that import this package need no model.

    return load()


def _ends_turn(exchange: Exchange) -> bool:
    return exchange.context.endswith(exchange.question)


def _awaits_answerer(cast: Cast, asked: Exchange, n: int) -> bool:
    """Whether the question of turn `n`, which no answerer took up, was put to one and nobody else replied."""
    for after in cast.turns[n + 1 : n + 2]:
        bystander = after.speaker == asked.asker or marks_bystander(after.speaker) or "?" in after.text
        if not (cast.answers[n + 1] or bystander):
            return False
    return n < 2 or any(cast.answers[max(0, n - 3) : n + 2]) or marks_asker(asked.asker)


def _add_next_turn(cast: Cast, asked: Exchange, n: int) -> Exchange:
    """The question of turn `n` with the best guess at its reply, where that is no answerer's."""
    for after in cast.turns[n + 1 : n + 2]:
        if after.speaker not in (asked.asker, UNKNOWN) and not after.doubt:
            return Reply(Utterance((after,), (n + 1,)), 0).answer(asked)
    return asked


def _find_passed_over(cast: Cast, source: str) -> Iterator[Missed]:
    """The questions that end the turns which cannot have a row: those of a clip, and of an answerer."""
    weights = load_tagger().sentence_weights
    for n, turn in enumerate(cast.turns):
        if (turn.recorded or cast.answers[n]) and turn.text.endswith("?") and not turn.doubt:
            last = sentences(turn.text[-1000:])[-1]
            if turn.recorded or score_terms(sentence_terms(last), weights) > thresholds.PASSED_OVER:
                asked = Exchange(last, "", turn.text, turn.speaker, "", source, turn.location, turns=(n,))
                why = "in a played clip" if turn.recorded else "asked by an answerer"
                yield Missed(_add_next_turn(cast, asked, n), why)

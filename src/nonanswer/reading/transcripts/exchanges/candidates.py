"""The rows that the tagger thinks possible."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

from nonanswer.reading.transcripts.exchanges.conversation import (
    BRIEF,
    SPLICE,
    Utterance,
    count_words,
    is_broken,
)
from nonanswer.reading.transcripts.exchanges.features import Features
from nonanswer.reading.transcripts.exchanges.questions import Question, find_questions, repeats_earlier
from nonanswer.reading.transcripts.exchanges.replies import Replies, Reply
from nonanswer.reading.transcripts.exchanges.tagger import load_tagger
from nonanswer.records import Exchange

_RECALL = 4
"""How many turns back a bare "Why not?" may point."""
_FRAGMENT = 8
"""A question that is broken off in fewer words than this cannot be judged."""


class Candidate(NamedTuple):
    exchange: Exchange
    asks: float
    """The log-odds that its question is one."""
    reply: Reply | None


def propose_exchanges(talk: Sequence[Utterance], source: str) -> Iterator[Candidate]:
    """Propose, generously, each question with its likeliest reply."""
    tagger = load_tagger()
    features = Features(talk, tagger.sentence_weights, tagger.reply_weights)
    askers = {i: turn for i, turn in enumerate(talk) if not turn.answers and not turn.pieces[0].doubt}
    rows = [row for i in askers for row in features.describe_sentences(i)]
    odds = iter(tagger.question_trees.predict(rows))
    asking = [list(islice(odds, len(turn.spans) if i in askers else 0)) for i, turn in enumerate(talk)]
    best = [max(turn, default=-math.inf) for turn in asking]
    questions = [question for i in askers for question in find_questions(talk, i, asking[i])]
    rows = [row for each in questions for row in features.describe_replies(each.turn, each.sentence, best)]
    odds, replies = iter(tagger.reply_trees.predict(rows)), Replies(talk, best)
    for question in questions:
        asked = _quote_question(talk, question, best, source)
        found = replies.find(question, dict(zip(features.find_repliers(question.turn), odds, strict=False)))
        yield from (Candidate(add_reply(asked, reply), question.odds, reply) for reply in found)
        if not found:
            yield Candidate(asked, question.odds, None)


def add_reply(asked: Exchange, reply: Reply) -> Exchange:
    return replace(
        asked,
        speaker=reply.said.speaker,
        answer=reply.said.text,
        cut_off=asked.cut_off or reply.cut_off,
        turns=asked.turns[:1] + reply.said.turns,
        answer_places=reply.said.places(),
    )


def _quote_question(
    talk: Sequence[Utterance], question: Question, asking: Sequence[float], source: str
) -> Exchange:
    i, turn = question.turn, talk[question.turn]
    text, context = turn.text[question.start : question.end], turn.text
    if turn.words < BRIEF and repeats_earlier(text):
        earlier = [talk[k] for k in range(max(0, i - _RECALL), i) if asking[k] > 0][-1:]
        context = SPLICE.join([*(each.text for each in earlier if each.speaker == turn.speaker), context])
    number, location = turn.locate(turn.spans[question.sentence][0])
    own = turn.sentences[question.sentence]
    fragment = (is_broken(own) and count_words(own) < _FRAGMENT) or "[crosstalk" in own.casefold()
    return Exchange(text, "", context, turn.speaker, "", source, location, fragment, turns=(number,))

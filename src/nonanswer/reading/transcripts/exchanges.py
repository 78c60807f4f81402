"""Pairs each sub-question with the whole of one person's reply."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import accumulate, groupby, pairwise

from nonanswer._util.text import sentence_spans
from nonanswer.reading.transcripts import floor
from nonanswer.reading.transcripts.conversation import BRIEF, SPLICE, Conversation, Reply, Said
from nonanswer.reading.transcripts.model import Notes
from nonanswer.reading.transcripts.names import (
    addressed_at,
    is_answer,
    is_question,
    is_shared,
    name_words,
    parse_name,
)
from nonanswer.reading.transcripts.procedure import invites
from nonanswer.reading.transcripts.questions import Question, find_questions, repeats_earlier
from nonanswer.records import Exchange

_ANNOUNCES = re.compile(
    r"\b(?:to (?:follow up|switch|ask|turn|go back)|question (?:on|about|for)|one more)\b"
)
_TO_SEVERAL = re.compile(
    r"\b(?:(?:each|all|any|both|either) of (?:you|the witnesses)|you (?:each|all|both)|down the line)\b",
    re.IGNORECASE,
)
_RECALL = 4
"""How many turns back a bare "Why not?" may point."""


def find_exchanges(said: Sequence[Said], notes: Notes) -> list[Exchange]:
    talk = Conversation(_without_clips(said, notes))
    exchanges: list[Exchange] = []
    i, last_asked = 0, 0
    earlier: Exchange | None = None
    panel: list[Exchange] = []
    while i < len(talk.said):
        if talk.said[i].role == "asker":
            pieces = talk.asking_turn(i)
            if panel and i - last_asked <= _RECALL and (repeat := _next_on_panel(talk, pieces, panel)):
                exchanges.append(repeat)
                last_asked, panel = pieces[-1], [*panel, repeat]
            elif found := list(_exchanges(talk, pieces, notes)):
                if earlier and i - last_asked <= _RECALL and _follows_up(found[0], earlier):
                    found = [replace(e, context=earlier.context + SPLICE + e.context) for e in found]
                else:
                    earlier = found[-1]
                exchanges += found
                last_asked, panel = pieces[-1], [e for e in found if _TO_SEVERAL.search(e.question)][-1:]
            i = pieces[-1]
        i += 1
    return exchanges


def _without_clips(said: Sequence[Said], notes: Notes) -> list[Said]:
    """The live turns. A clip ends a topic, unless it comes between a question and its reply."""
    live: list[Said] = []
    awaited = False
    for recorded, run in groupby(said, lambda item: item.speech.recorded):
        turns = list(run)
        if recorded:
            for speech in (item.speech for item in turns if item.questions):
                notes.skip(speech.location, speech.text, "in a played clip")
            awaited = bool(live and live[-1].questions) and not any(item.speech.new_topic for item in turns)
            continue
        if awaited and (live[-1].role, turns[0].role) == ("asker", "answerer"):
            turns[0] = replace(turns[0], speech=replace(turns[0].speech, new_topic=False))
        live += turns
    return live


def _next_on_panel(talk: Conversation, pieces: Sequence[int], asked: Sequence[Exchange]) -> Exchange | None:
    """After `Will each of you sign?`, a bare `Mr. Ross?` puts it to him, if he has not yet replied."""
    i, first = pieces[-1], asked[0]
    repliers = talk.repliers(i)
    if talk.speakers[i] != first.asker or not repliers or not floor.is_housekeeping(talk.texts[i]):
        return None
    who, call = talk.speakers[repliers[0]], talk.texts[i]
    if any(who == e.speaker for e in asked) or parse_name(who).surname not in name_words(call):
        return None
    reply = talk.reply(repliers[0], repliers)
    context = first.context + SPLICE + call
    return replace(first, speaker=who, answer=reply.text, cut_off=reply.cut_off, context=context)


def _follows_up(exchange: Exchange, earlier: Exchange) -> bool:
    short = floor.word_count(exchange.context) < BRIEF
    return (
        exchange.asker == earlier.asker
        and short
        and not exchange.cut_off
        and repeats_earlier(exchange.question)
    )


def _exchanges(talk: Conversation, pieces: Sequence[int], notes: Notes) -> Iterator[Exchange]:
    context = SPLICE.join(talk.texts[i] for i in pieces)
    starts = list(accumulate((len(talk.texts[i]) + len(SPLICE) for i in pieces), initial=0))
    repliers = talk.repliers(pieces[-1])
    questions = _questions(talk, pieces, context, starts) or _statement(talk, pieces, context, repliers)
    location = talk.said[pieces[0]].speech.location
    if not questions:
        heard = any(item.role == "answerer" for item in talk.said[pieces[-1] + 1 : pieces[-1] + 2])
        in_earnest = floor.word_count(context) > 7 and not floor.is_housekeeping(context)
        if (repliers and in_earnest) or (heard and "?" in context):
            notes.skip(location, context, "no question found")
        return
    if not repliers and not _awaits_reply(talk, pieces[-1], context[questions[-1].end :]):
        notes.skip(location, context, "no answerer was being questioned")
        return
    repliers = [j for j in repliers if j == repliers[-1] or not _gives_way(talk.texts[j])]
    firsts = {talk.speakers[j]: j for j in reversed(repliers)}
    replies = {who: talk.reply(j, repliers) for who, j in sorted(firsts.items(), key=lambda item: item[1])}
    for question, speaker in zip(questions, _addressees(questions, context, replies), strict=True):
        reply = replies.get(speaker, Reply("", cut_off=False))
        speech = talk.said[pieces[bisect_right(starts, question.own) - 1]].speech
        own_words = context[question.own : question.end]
        yield Exchange(
            question=context[question.start : question.end],
            answer=reply.text,
            context=context,
            asker=speech.speaker,
            speaker=speaker,
            source=notes.name,
            location=speech.location,
            cut_off=reply.cut_off or _is_incomplete(own_words),
        )


def _gives_way(reply: str) -> bool:
    return floor.delegates(reply) or floor.only_praises(reply)


def _is_incomplete(question: str) -> bool:
    trails_off = question.endswith(("…?", "...?")) and floor.word_count(question) < 7
    return trails_off or floor.is_talked_over(question) or (floor.is_broken(question) and "?" not in question)


def _questions(
    talk: Conversation, pieces: Sequence[int], context: str, starts: Sequence[int]
) -> Sequence[Question]:
    if len(pieces) == 1:
        return talk.said[pieces[0]].questions
    # A sentence that was broken off and not resumed ends there, though it has no full stop.
    ends = [
        starts[n]
        for n, (i, j) in enumerate(pairwise(pieces), 1)
        if floor.is_broken(talk.texts[i]) and not floor.resumes(talk.texts[j])
    ]
    questions = [
        Question(*(start + offset for offset in question))
        for start, end in pairwise([0, *ends, starts[-1]])
        for question in find_questions(context[start : end - len(SPLICE)])
    ]
    # What a piece's own reply showed to be procedure, or not to be, still holds.
    for start, i in zip(starts, pieces, strict=False):
        if not talk.said[i].questions and talk.texts[i].endswith("?"):
            questions = [q for q in questions if not start <= q.own < start + len(talk.texts[i])]
    questions = questions or [
        Question(*(starts[-2] + offset for offset in question))
        for question in talk.said[pieces[-1]].questions
    ]
    # A false start gives way to the question that was then asked in full.
    return [q for q in questions if q.end + len(SPLICE) not in ends] or questions


def _statement(
    talk: Conversation, pieces: Sequence[int], context: str, repliers: Sequence[int]
) -> list[Question]:
    """Under a `Q`, a statement that gets a reply was put as a question."""
    i = pieces[-1]
    if not is_question(talk.speakers[i]) or not repliers:
        return []
    spans = [span for span in sentence_spans(context) if not floor.is_housekeeping(context[slice(*span)])]
    if not spans or ("?" in context and invites(talk.texts[repliers[0]])):
        return []
    question = Question(spans[-3:][0][0], spans[-1][0], spans[-1][1])
    words = floor.word_count(context[question.start : question.end])
    if is_answer(talk.speakers[repliers[0]]):
        return [question] if words > 2 else []
    butts_in = floor.is_broken(context) or (i > 0 and floor.is_broken(talk.texts[i - 1]))
    announces = _ANNOUNCES.search(context, question.start) and talk.words[repliers[0]] < BRIEF
    return [question] if words > 7 and talk.words[repliers[0]] > 7 and not butts_in and not announces else []


def _awaits_reply(talk: Conversation, i: int, afterwards: str) -> bool:
    """Whether a question that got no reply was put to an answerer, and was not part of a speech."""
    goes_on = talk.speakers[i + 1 : i + 2] == [talk.speakers[i]] and not is_shared(talk.speakers[i])
    if goes_on or floor.hands_over(afterwards):
        return False  # The asker went on after a clip or a break, or was only opening the proceedings.
    in_session = any(item.role == "answerer" for item in talk.said[max(0, i - 3) : i])
    return (in_session or i < 2 or is_question(talk.speakers[i])) and floor.word_count(afterwards) < BRIEF


def _addressees(questions: Sequence[Question], context: str, replies: Mapping[str, Reply]) -> list[str]:
    """Whose reply each question gets: the person last spoken to, or else the first to reply in earnest."""
    in_earnest = [
        who
        for who, (text, _) in replies.items()
        if floor.word_count(text) >= BRIEF or floor.says_yes_or_no(text)
    ]
    usual = next(iter(in_earnest or replies), "")
    calls = [(-1, usual), *sorted((at, who) for who in replies for at in addressed_at(who, context, replies))]
    return [calls[bisect_left(calls, (question.end + 1, "")) - 1][1] for question in questions]

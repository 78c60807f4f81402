"""Questions whose wording leaves open whether they are procedure, so that the reply has to settle it."""

import re
from collections.abc import Sequence

from nonanswer._util.text import sentence_spans, sentences
from nonanswer.classifiers.encoder.asking import LEAD_IN, asks, normalise
from nonanswer.reading.transcripts import floor
from nonanswer.reading.transcripts.model import Speech
from nonanswer.reading.transcripts.questions import Question, find_questions

_ASKS_LEAVE = re.compile(rf"\W*{LEAD_IN}(?:can|could|may|might) (?:i|we)\b")
_RAISES_TOPIC = re.compile(r"\b(?:can|could|may|might) i (?:\w+ ){0,2}(?:ask|follow)\b.*\b(?:about|on)\b")
_ANYBODY = re.compile(rf"\W*{LEAD_IN}any(?:one|body)(?: else)?\W*")
_INVITES = re.compile(rf"\W*(?:ye\w+, )?{LEAD_IN}(?:please|sure|you (?:can|may))\W*")


def questions_in_turns(speeches: Sequence[Speech]) -> list[list[Question]]:
    """What each turn asks, given the turn that follows it."""
    questions = [find_questions(speech.text) for speech in speeches]
    for i, reply in enumerate(speeches[1:]):
        text = speeches[i].text
        if reply.speaker == speeches[i].speaker or reply.new_topic:
            continue
        if questions[i]:
            if invites(reply.text) and all(_asks_leave(text[q.own : q.end]) for q in questions[i]):
                questions[i] = []
        elif _presses(speeches, i) and not asks(reply.text[-100:]):
            questions[i] = [Question(0, 0, len(text))]
        elif (start := _topic_start(text)) is not None and _takes_up(reply.text):
            questions[i] = [Question(start, start, len(text))]
    return questions


def invites(reply: str) -> bool:
    """`Please.` and `Yes, go ahead.` give leave to ask. `Yes. Go ahead.` answers, then calls on another."""
    parts = sentences(reply) if len(reply) < 100 else []
    opens = bool(parts) and (
        floor.gives_floor(parts[0]) or _INVITES.fullmatch(normalise(parts[0])) is not None
    )
    return opens and all(map(floor.is_housekeeping, parts[1:])) and not floor.says_no(reply)


def _asks_leave(question: str) -> bool:
    return "?" in question and _ASKS_LEAVE.match(normalise(question)) is not None


def _presses(speeches: Sequence[Speech], i: int) -> bool:
    """Whether `Anybody else?` is put to the person who is being questioned, and not to the room."""
    if i < 2 or not _ANYBODY.fullmatch(normalise(speeches[i].text[:100])):
        return False
    asker, replier, again, reply = speeches[i - 2 : i + 2]
    same_pair = (asker.speaker, replier.speaker) == (again.speaker, reply.speaker)
    return same_pair and not floor.passes_over(reply.text)


def _topic_start(text: str) -> int | None:
    """Where `Can I ask about the depot?` starts, if it is near the end of the turn."""
    if not _RAISES_TOPIC.search(normalise(text[-600:])):
        return None
    return next(
        (a for a, b in sentence_spans(text)[-3:] if _RAISES_TOPIC.search(normalise(text[a:b][:300]))), None
    )


def _takes_up(reply: str) -> bool:
    """Whether the reply speaks to the topic, or refuses to, instead of waiting for the question."""
    waits = invites(reply) or (floor.is_housekeeping(reply) and not floor.says_no(reply))
    return not waits and not floor.resumes(reply)

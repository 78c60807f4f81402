"""Who asks and who answers, from how each person behaves."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from itertools import pairwise

from nonanswer.reading.transcripts.floor import (
    delegates,
    gives_floor,
    hands_over,
    is_housekeeping,
    keeps_order,
    passes_over,
    word_count,
)
from nonanswer.reading.transcripts.model import UNKNOWN, Speech
from nonanswer.reading.transcripts.names import addressed_at, is_answer, is_chorus
from nonanswer.reading.transcripts.questions import Question
from nonanswer.records import Role

_ASKS = re.compile(r"q|question|interviewer|reporter|journalist|correspondent", re.IGNORECASE)
_PRESIDES = re.compile(
    r"operator|(?:the |mr\.? |madam )(?:deputy |lord )?speaker"
    r"|the (?:court|(?:court )?reporter|clerk|videographer|presiding officer)",
    re.IGNORECASE,
)
_SESSION = 6
"""Somebody who replies within this many turns of a main answerer sits on the same panel."""

Pair = tuple[int, int]
"""A turn that asks, and the turn that replies."""


def assign_roles(
    speeches: Sequence[Speech], questions: Sequence[Sequence[Question]], named: Collection[str]
) -> list[Role]:
    """The role of each speech's speaker. If any answerers are `named`, they are the only ones."""
    # Captions that mark only a change of speaker give no way to follow a person from turn to turn.
    people = [f">>{i}" if speech.speaker == ">>" else speech.speaker for i, speech in enumerate(speeches)]
    live = [i for i, speech in enumerate(speeches) if not speech.recorded and _takes_part(speech.speaker)]
    asking = _asking_turns(speeches, questions, live)
    askers = set(filter(_ASKS.fullmatch, people))
    # Where the file itself says who answers, others who speak after a question are objecting, not answering.
    marked = [who for who in people if is_answer(who)]
    labelled = set(marked) if 0 < sum(who in askers for who in people) <= 2 * len(marked) else set()
    answerers = set(named) or labelled or _answerers(speeches, people, _pairs(speeches, people, live, asking))
    for position, i in enumerate(live):
        heard = [j for j in live[position + 1 : position + 4] if people[j] in answerers]
        if (i in asking and (heard or not answerers)) or (questions[i] and heard[:1] == [i + 1]):
            askers.add(people[i])
    return ["answerer" if who in answerers else "asker" if who in askers else "other" for who in people]


def _takes_part(speaker: str) -> bool:
    return not (speaker == UNKNOWN or is_chorus(speaker) or _PRESIDES.fullmatch(speaker))


def _asking_turns(
    speeches: Sequence[Speech], questions: Sequence[Sequence[Question]], live: Sequence[int]
) -> set[int]:
    """The turns that end on a question. A reply that repeats the question and goes on is not one."""
    asking = set()
    for before, i in pairwise([-1, *live]):
        if questions[i]:
            afterwards = word_count(speeches[i].text[questions[i][-1].end :])
            if afterwards < (8 if before in asking else 50):
                asking.add(i)
        if _ASKS.fullmatch(speeches[i].speaker):
            asking.add(i)
    return asking


def _pairs(
    speeches: Sequence[Speech], people: Sequence[str], live: Sequence[int], asking: set[int]
) -> list[Pair]:
    def is_reply(i: int, j: int) -> bool:
        text, who = speeches[j].text, people[j]
        if who == people[i] or speeches[j].new_topic or _ASKS.fullmatch(who):
            return False
        calls_next = is_housekeeping(text) and (passes_over(text) or gives_floor(text) or "?" in text)
        return not calls_next and (j not in asking or word_count(text) > 100 or word_count(text) < 8)

    pairs = []
    for position, i in enumerate(live):
        after = live[position + 1 : position + 3] if i in asking else []
        pairs += [(i, j) for j in after[:1] if is_reply(i, j)]
        # The turn after next replies too, if it was asked for or the question was passed on.
        if len(after) == 2 and after[0] not in asking and is_reply(i, j := after[1]):
            first, said = people[after[0]], speeches[after[0]].text
            named = people[j] != first and addressed_at(people[j], speeches[i].text[-600:], [first])
            pairs += [(i, j)] if j not in asking and (named or passes_over(said) or delegates(said)) else []
    return pairs


def _answerers(speeches: Sequence[Speech], people: Sequence[str], pairs: Sequence[Pair]) -> set[str]:
    """Those who give more in reply than their own questions draw from others."""
    given: Counter[str] = Counter()
    drawn: Counter[str] = Counter()
    for i, j in pairs:
        weight = 10 + min(word_count(speeches[j].text), 100)
        given[people[j]] += weight
        drawn[people[i]] += weight
    likely = {who for who in given if given[who] > 1.5 * drawn[who]}
    leader = max(given, key=lambda who: given[who] - drawn[who], default="")
    likely -= _chairs(speeches, people) - {leader}
    # A reply to the leading answerer's own question shows nothing about the replier.
    replies = [j for i, j in pairs if people[i] != leader and people[j] in likely]
    counts = Counter(people[j] for j in replies)
    enough = min(4, max(counts.values(), default=0) / 2)
    main = {leader, *(who for who in counts if counts[who] >= enough)}
    nearby = {j + step for j in replies if people[j] in main for step in range(-_SESSION, _SESSION + 1)}
    panel = {people[j] for j in replies if j in nearby and (not drawn[people[j]] or counts[people[j]] > 1)}
    # A host's other guests are answerers too, however short their interviews.
    put = Counter(people[i] for i, j in pairs if people[j] in main and people[i] not in main)
    hosted = Counter(people[j] for i, j in pairs if put[people[i]] >= enough and not drawn[people[j]])
    guests = {who for who in likely if hosted[who] > 1}
    return (main | panel | guests) - {""}


def _chairs(speeches: Sequence[Speech], people: Sequence[str]) -> set[str]:
    """Those who mostly keep order and call on people, though they may also reply to a point of order."""
    turns = Counter(people)
    chairing = Counter(
        who
        for who, speech in zip(people, speeches, strict=True)
        if keeps_order(speech.text)
        or (len(speech.text) < 200 and hands_over(speech.text) and not delegates(speech.text))
    )
    return {who for who, count in chairing.items() if count > max(1, 0.4 * turns[who])}

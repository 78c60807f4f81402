"""Who asks and who answers, from how each person behaves."""

import re
from collections import Counter
from collections.abc import Collection, Sequence

from nonanswer.reading.transcripts.floor import is_housekeeping, is_nod, word_count
from nonanswer.reading.transcripts.model import UNKNOWN, Speech
from nonanswer.reading.transcripts.names import is_shared
from nonanswer.reading.transcripts.questions import Question
from nonanswer.records import Role

_ASKS = re.compile(r"q|question|interviewer|reporter|journalist", re.IGNORECASE)
_ANSWERS = re.compile(r"a|answer|interviewee|the (?:witness|deponent)", re.IGNORECASE)
_PRESIDES = re.compile(
    r"operator|(?:the |mr\.? |madam )(?:deputy |lord )?speaker|the (?:court(?: reporter)?|clerk|videographer|reporter)",
    re.IGNORECASE,
)
_SESSION = 6
"""Somebody who replies within this many turns of a main answerer sits on the same panel."""


def presides(speaker: str) -> bool:
    return speaker == UNKNOWN or _PRESIDES.fullmatch(speaker) is not None


def assign_roles(
    speeches: Sequence[Speech], questions: Sequence[Sequence[Question]], named: Collection[str]
) -> list[Role]:
    """The role of each speech's speaker. If any answerers are `named`, they are the only ones."""
    # Captions that mark only a change of speaker give no way to follow a person from turn to turn.
    people = [f">>{i}" if speech.speaker == ">>" else speech.speaker for i, speech in enumerate(speeches)]
    live = [i for i, speech in enumerate(speeches) if not speech.recorded and not presides(speech.speaker)]
    asking = {i for i in live if questions[i] and word_count(speeches[i].text[questions[i][-1].end :]) < 50}
    pairs = [
        (i, j)
        for i, j in zip(live, live[1:], strict=False)
        if (i in asking or _ASKS.fullmatch(people[i]))
        and people[i] != people[j]
        and not speeches[j].new_topic
    ]
    answerers = set(named) or _answerers(speeches, people, asking, pairs)
    askers = {person for person in people if _ASKS.fullmatch(person)}
    for position, i in enumerate(live):
        heard = [j for j in live[position + 1 : position + 4] if people[j] in answerers]
        if questions[i] and heard and (i in asking or heard[0] == i + 1):
            askers.add(people[i])
    if not answerers:
        askers |= {people[i] for i in asking}
    return ["answerer" if who in answerers else "asker" if who in askers else "other" for who in people]


def _answerers(
    speeches: Sequence[Speech], people: Sequence[str], asking: set[int], pairs: Sequence[tuple[int, int]]
) -> set[str]:
    def is_reply(j: int) -> bool:
        text = speeches[j].text
        long_enough = j not in asking or word_count(text) > 150
        return long_enough and (is_nod(text) or not is_housekeeping(text) or word_count(text) < 4)

    pairs = [(i, j) for i, j in pairs if is_reply(j) and (people[j][0] == ">" or not is_shared(people[j]))]
    asked = Counter(people[i] for i in asking)
    replied = Counter(people[j] for _, j in pairs)
    # Whoever replies most is an answerer. Replies to that person's own questions show nothing.
    leaders = [who for who, count in replied.most_common() if count > asked[who]][:1]
    leaders = leaders or _most_talkative(speeches, people, replied)
    pairs = [(i, j) for i, j in pairs if people[i] not in leaders]
    replied = Counter(people[j] for _, j in pairs)
    most = max(replied.values(), default=0)
    likely = {who for who, count in replied.items() if count > asked[who]}
    main = {*leaders, *(who for who in likely if replied[who] >= min(4, most / 2))}
    main |= {who for who in people if _ANSWERS.fullmatch(who)}
    nearby = {j + step for _, j in pairs if people[j] in main for step in range(-_SESSION, _SESSION + 1)}
    panel = {people[j] for i, j in pairs if j in nearby and people[j] in likely and not asked[people[j]] > 1}
    return main | panel


def _most_talkative(speeches: Sequence[Speech], people: Sequence[str], replied: Counter[str]) -> list[str]:
    """Where everybody asks as often as they reply, the answerer is the replier who says the most."""
    words: Counter[str] = Counter()
    for who, speech in zip(people, speeches, strict=True):
        words[who] += len(speech.text) if who in replied else 0
    return [who for who, count in words.most_common(1) if count]

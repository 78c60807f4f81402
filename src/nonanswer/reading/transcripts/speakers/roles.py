"""Who answers, from how each person behaves."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import takewhile, zip_longest

import numpy as np

from nonanswer.classifiers.encoder.sentences import sentences
from nonanswer.reading.transcripts.records import Speech
from nonanswer.reading.transcripts.speakers import names
from nonanswer.reading.transcripts.tagger import ABSENT, Tagger

_ENDING = 600
"""How many characters at the end of a turn are searched for a question or a name."""
_POSSIBLE, _LIKELY, _SURE = 0.25, 0.6, 0.8
"""The chances from which a turn may be a reply, is likely to be one, and surely is one."""
_LEAST_ODDS, _IN_TURN = (0, -1), 0.5
"""The least log-odds that a statement replies: one and two turns after a question, and in a run of three."""
_BALANCE = 0.5
"""An answerer gives at least this many replies for each that their own questions draw."""
_MAIN = 4
"""Whoever gives this many sure replies is a main answerer, if anybody gives twice as many."""
_PANEL = 16
"""Somebody who replies within this many turns of a main answerer sits on the same panel."""


def mark_answerers(turns: Sequence[Speech], named: set[str], tagger: Tagger) -> list[bool]:
    """Tell for each turn whether its speaker's replies count. If any are `named`, they are the only ones."""
    # Captions that mark only a change of speaker give no way to follow a person from turn to turn.
    apart = [replace(t, speaker=f">>{i}") if t.speaker == ">>" else t for i, t in enumerate(turns)]
    answerers = named or _find_answerers(list(filter(takes_part, apart)), tagger)
    return [turn.speaker in answerers for turn in apart]


def takes_part(turn: Speech) -> bool:
    return not (turn.recorded or turn.doubt or (names.marks_bystander(turn.speaker) and "?" not in turn.text))


def _find_answerers(turns: Sequence[Speech], tagger: Tagger) -> set[str]:
    people = [turn.speaker for turn in turns]
    # Where the file itself says who answers, others who speak after a question are objecting, not answering.
    marked = list(filter(names.marks_answerer, people))
    if not turns or 0 < sum(map(names.marks_asker, people)) <= 2 * len(marked):
        return set(marked)
    replying = _estimate_replying(turns, tagger)
    asides = set[int]()  # Turns that follow a question, and only ask back, heckle or pass it on.
    replies, given, drawn = {}, defaultdict[str, float](float), defaultdict[str, float](float)
    for i, chance in enumerate(replying[1:], 1):
        if turns[i - 1].text.endswith("?") and i - 1 not in asides and chance < _LIKELY:
            asides.add(i)
        explains = i - 1 in asides and people[i] == people[i - 2]  # The asker says what they meant.
        if chance > _POSSIBLE and people[i] != people[i - 1] and not explains:
            replies[i], weight = chance, chance if chance >= 0.5 else chance**2  # Guesses must not add up.
            given[people[i]] += weight
            drawn[people[i - 1]] += 0 if i - 1 in asides else weight * (1 - replying[i - 1])
    likely = {who for who in given if given[who] > _BALANCE * drawn[who] and not names.marks_asker(who)}
    likely = {who for who in likely if not names.marks_bystander(who)}
    return _select_panel(people, {i: chance for i, chance in replies.items() if people[i] in likely})


def _estimate_replying(turns: Sequence[Speech], tagger: Tagger) -> list[float]:
    """The chance that each turn is a reply. Any plain statement soon after a question may be one."""
    odds = tagger.trees["roles"].predict(list(describe_turns(turns, tagger)))
    for step, least in enumerate(_LEAST_ODDS, 1):
        for i, (asked, turn) in enumerate(zip(turns, turns[step:], strict=False), step):
            # A reply may end in a question of its own, if that goes back to the asker.
            retorts = any(after.speaker == asked.speaker for after in turns[i + 1 : i + 2])
            states = "?" not in (sentences(turn.text[:_ENDING])[0] if retorts else turn.text)
            follows = asked.text.endswith("?") and asked.speaker != turn.speaker
            if follows and states and tagger.score_turn(turn.text)[1] < 0:
                odds[i] = max(odds[i], least)
    replying = ["?" not in turn.text and tagger.score_turn(turn.text)[0] > 0 for turn in turns]
    for i, asked in enumerate(turns, 1):
        run = list(takewhile(replying.__getitem__, range(i, min(i + _PANEL, len(turns)))))
        in_turn = len({turns[j].speaker for j in run} - {asked.speaker}) == len(run) > 2
        if in_turn and "?" in asked.text[-100:] and len(turns[i].text) < 150:
            odds[i : i + len(run)] = [max(odds[j], _IN_TURN) for j in run]
    return [1 / (1 + math.exp(-each)) for each in odds]


def _select_panel(people: Sequence[str], replies: Mapping[int, float]) -> set[str]:
    """The main answerers and their panel, but not a member who gives way once in a long debate."""
    sure = Counter(people[i] for i in replies if replies[i] > _SURE)
    if max(sure.values(), default=0) < 2 * _MAIN:
        return {people[i] for i in replies}
    near = {i + step for i in replies if sure[people[i]] >= _MAIN for step in range(-_PANEL, _PANEL + 1)}
    return {people[i] for i in replies if i in near and replies[i] > _LIKELY}


def describe_turns(turns: Sequence[Speech], tagger: Tagger) -> Iterator[list[float]]:
    """Give the features of each turn: its words, its neighbours', and the habits of those who speak them."""
    alone = [_describe_alone(turn, after, tagger) for turn, after in zip_longest(turns, turns[1:])]
    nothing = [ABSENT] * len(alone[0])
    padded, people = [nothing, nothing, *alone, nothing], ["", "", *(turn.speaker for turn in turns), ""]
    by_person = defaultdict(list)
    for i in range(2, len(turns) + 2):
        by_person[people[i]].append([*padded[i][:3], padded[i - 1][0]])
    habits = {who: [len(own) / len(turns), *np.mean(own, axis=0)] for who, own in by_person.items()}
    habits[""] = [ABSENT] * len(habits[people[2]])
    for i in range(2, len(turns) + 2):
        yield [
            *(score for near in padded[i - 2 : i + 2] for score in near),
            *habits[people[i]],
            *habits[people[i - 1]],
            people[i] == people[i - 1],
            people[i] == people[i - 2],
            people[i - 1] == people[i + 1],
            i > 3 and names.mentions(turns[i - 4].text[-_ENDING:], people[i]),
        ]


def _describe_alone(turn: Speech, after: Speech | None, tagger: Tagger) -> list[float]:
    ending = turn.text[-_ENDING:]
    asking = max(tagger.score_sentences(sentences(ending)[-4:], after.text if after else ""), default=ABSENT)
    calls = after is not None and names.mentions(ending, after.speaker)
    marks = [ending.endswith("?"), calls, names.marks_asker(turn.speaker)]
    return [asking, *tagger.score_turn(turn.text), len(turn.text), *marks]

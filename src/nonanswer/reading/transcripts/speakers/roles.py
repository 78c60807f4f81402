"""Who asks and who answers, from how each person behaves."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

from nonanswer.classifiers.encoder.asking import asks
from nonanswer.classifiers.encoder.sentences import sentences
from nonanswer.reading.transcripts.records import Speech
from nonanswer.reading.transcripts.speakers import names

_QUOTATION = re.compile(r'["“][^"“”]*["”]')
_ORDER = re.compile(r"(?i)(?:^|[.!] |come to )(?:order|quiet)[.,!]|(?:your|s) time (?:is up|has expired)")
"""A call for order, which replies to nothing."""
_ENDING = 400
"""A turn asks if one of its last three sentences does, within this many characters of its end."""
_BRIEF = 200
"""A reply of fewer characters may be a heckle or a hand-off, so that the next speaker replies too."""
_CHAIN = 5
"""A question that is passed on finds its reply in fewer turns than this."""
_SESSION = 6
"""Somebody who replies within this many turns of a main answerer sits on the same panel."""

Pair = tuple[int, int]
"""A turn that asks, and a turn that replies."""


def mark_answerers(turns: Sequence[Speech], named: set[str]) -> list[bool]:
    """Tell for each turn whether its speaker's replies count. If any are `named`, they are the only ones."""
    # Captions that mark only a change of speaker give no way to follow a person from turn to turn.
    apart = [replace(t, speaker=f">>{i}") if t.speaker == ">>" else t for i, t in enumerate(turns)]
    answerers = named or _find_answerers(apart)
    return [turn.speaker in answerers for turn in apart]


def _find_answerers(turns: Sequence[Speech]) -> set[str]:
    """Those who give more in reply than their own questions draw from others."""
    live = [t for t in turns if not (t.recorded or t.doubt or names.marks_bystander(t.speaker))]
    people = [turn.speaker for turn in live]
    # Where the file itself says who answers, others who speak after a question are objecting, not answering.
    marked = list(filter(names.marks_answerer, people))
    if 0 < sum(map(names.marks_asker, people)) <= 2 * len(marked):
        return set(marked)
    asking = _find_asking(live)
    pairs = [(i, j) for i, j in _find_pairs(live, asking) if not _ORDER.search(live[j].text[:_BRIEF])]
    direct = set(pairs)
    given: Counter[str] = Counter()
    drawn: Counter[str] = Counter()
    for i, j in pairs:
        weight = 50 + min(len(live[j].text), 500)
        given[people[j]] += weight
        if (i - 1, i) not in direct:  # A reply that asks back, or passes the question on, makes no asker.
            drawn[people[i]] += weight
    leader = max(given, key=lambda who: given[who] - drawn[who], default="")
    likely = {who for who in given if given[who] > 1.5 * drawn[who]} - (_find_chairs(live, asking) - {leader})
    return _select_answerers(people, pairs, likely, leader, drawn.keys()) if pairs else set()


def _find_asking(turns: Sequence[Speech]) -> list[bool]:
    """Which turns end on a question. A reply that repeats the question and goes on does not."""
    asking = [False]
    for turn in turns:
        ending = sentences(_QUOTATION.sub("this.", turn.text[-_ENDING:]))
        ending = ending[-1:] if asking[-1] else ending[-3:]
        asking.append(names.marks_asker(turn.speaker) or any(map(_may_ask, ending)))
    # Where nothing is worded as a question, the first speaker is taken to lead.
    return asking[1:] if any(asking) else [turn.speaker == turns[0].speaker for turn in turns]


def _may_ask(sentence: str) -> bool:
    plain = sentence.casefold()
    return (asks(sentence) or "same question" in plain) and not plain.endswith(("give way?", "yield?"))


def _find_pairs(turns: Sequence[Speech], asking: Sequence[bool]) -> Iterator[Pair]:
    """Each asking turn with the next, and with those to whom that one leaves the floor."""
    for i in filter(asking.__getitem__, range(len(turns))):
        for j in range(i + 1, min(i + _CHAIN, len(turns))):
            turn, after = turns[j], [t for t in turns[j + 1 : j + 2] if t.speaker != turns[i].speaker]
            if turn.speaker == turns[i].speaker or turn.new_topic or names.marks_asker(turn.speaker):
                break
            hands_off, size = any(_names(turn, other) for other in after), len(turn.text)
            # A reply may end by asking back, but a turn of middling length that asks is a question.
            replies = not asking[j] or (j == i + 1 and (hands_off or not 40 < size < 500))
            if replies and (j == i + 1 or turn.speaker != turns[i + 1].speaker):
                yield i, j
            gives_way = size < (_BRIEF if j == i + 1 else 40) and (j > i + 1 or not asking[j])
            if not (gives_way or (replies and (hands_off or any(_names(turns[i], t) for t in after)))):
                break


def _find_chairs(turns: Sequence[Speech], asking: Sequence[bool]) -> set[str]:
    """Those who speak mostly between a reply and the next question, or only to call on an asker by name."""
    counts = Counter(turn.speaker for turn in turns)
    between = [i for i in range(1, len(turns) - 1) if asking[i + 1] and not asking[i - 1]]
    brief = Counter(turns[i].speaker for i in between if len(turns[i].text) < _BRIEF)
    repliers = {turn.speaker for turn, asked in zip(turns[1:], asking, strict=False) if asked}
    callers = {turns[i].speaker for i in between if _names(turns[i], turns[i + 1])} - repliers
    return callers | {who for who, count in brief.items() if count > max(2, 0.5 * counts[who])}


def _names(turn: Speech, other: Speech) -> bool:
    return names.mentions(turn.text[-_ENDING:], other.speaker)


def _select_answerers(
    people: Sequence[str], pairs: Sequence[Pair], likely: set[str], leader: str, askers: Collection[str]
) -> set[str]:
    """The main answerers, their panel and a host's other guests, but not a member who gives way once."""
    # A reply to the leading answerer's own question shows nothing about the replier.
    replies = [j for i, j in pairs if people[i] != leader and people[j] in likely]
    counts = Counter(people[j] for j in replies)
    enough = min(4, max(counts.values(), default=0) / 2)
    main = {leader, *(who for who in counts if counts[who] >= enough)}
    nearby = {j + step for j in replies if people[j] in main for step in range(-_SESSION, _SESSION + 1)}
    panel = {people[j] for j in replies if j in nearby and (people[j] not in askers or counts[people[j]] > 1)}
    put = Counter(people[i] for i, j in pairs if people[j] in main and people[i] not in main)
    hosted = Counter(people[j] for i, j in pairs if put[people[i]] >= enough and people[j] not in askers)
    return main | panel | {who for who in likely if hosted[who] > 1}

"""What the tagger's trees see of a sentence that may ask, and of a turn that may reply."""

import re
from collections.abc import Iterator, Sequence
from itertools import accumulate, islice, takewhile

from nonanswer.classifiers.encoder.asking import asks
from nonanswer.reading.transcripts.exchanges import conversation
from nonanswer.reading.transcripts.exchanges.conversation import Utterance, list_stems, overlap
from nonanswer.reading.transcripts.exchanges.thresholds import QUESTION, SURE
from nonanswer.reading.transcripts.speakers.names import is_shared, marks_answerer, marks_asker, mentions
from nonanswer.reading.transcripts.tagger import ABSENT, Tagger

_REACH = 8
"""How many turns after a question may hold its reply."""


def tag_questions(talk: Sequence[Utterance], tagger: Tagger) -> None:
    """Fill in each turn's scores and log-odds."""
    described = describe_questions(talk, tagger)
    odds = iter(tagger.trees["questions"].predict([row for rows in described.values() for row in rows]))
    for i, rows in described.items():
        talk[i].odds = list(islice(odds, len(rows)))
        if max(talk[i].odds) < QUESTION and _is_put_as_question(talk, i):
            talk[i].odds[-1] = QUESTION  # The model need only accept it.
        if conversation.carries_on(talk, i):
            talk[i].odds[-1] = max(talk[i].odds[-1], SURE)
        talk[i].asking = max(talk[i].odds)


def _is_put_as_question(talk: Sequence[Utterance], i: int) -> bool:
    """Whether the file marks turn `i` as a question: `A` replies, or an answerer says nothing else."""
    if talk[i].answers:
        return len(talk[i].spans) == 1 and talk[i].text.endswith("?") and not talk[i - 1].text.endswith("?")
    return talk[i].words > 2 and any(marks_answerer(each.speaker) for each in talk[i + 1 : i + 2])


def find_repliers(talk: Sequence[Utterance], i: int) -> list[int]:
    """List the answerers' turns that are near enough to reply to turn `i`."""
    turn, near = talk[i], range(i + 1, min(i + 1 + _REACH, len(talk)))
    found = [j for j in takewhile(lambda j: not talk[j].starts_afresh, near) if talk[j].answers]
    if not (turn.answers and found):
        return found
    # An answerer's question is for the next speaker, unless it only passes on somebody else's.
    passes_on = i > 0 and talk[i - 1].text.endswith("?") and talk[i - 1].speaker != talk[i + 1].speaker
    return [j for j in found if talk[j].speaker == talk[i + 1].speaker != turn.speaker and not passes_on]


def describe_questions(talk: Sequence[Utterance], tagger: Tagger) -> dict[int, list[list[float]]]:
    """Give the features of each sentence of each turn that may ask."""
    for turn in talk:
        turn.scores = [*tagger.score_turn(turn.text), turn.words]
    sure = (i for i, turn in enumerate(talk) if not turn.pieces[0].doubt)
    asking = (i for i in sure if not talk[i].answers or "?" in talk[i].text[-100:] or find_repliers(talk, i))
    return {i: list(_describe_sentences(talk, i, tagger)) for i in asking}


def _get_scores(talk: Sequence[Utterance], *turns: int) -> list[float]:
    return [score for k in turns for score in (talk[k].scores if 0 <= k < len(talk) else [ABSENT] * 3)]


def _describe_sentences(talk: Sequence[Utterance], i: int, tagger: Tagger) -> Iterator[list[float]]:
    turn, before, j = talk[i], talk[max(0, i - 1)], min(find_repliers(talk, i), default=0)
    scores = tagger.score_sentences(turn.sentences, "".join(each.text for each in talk[i + 1 : i + 2]))
    padded = [ABSENT, *scores, ABSENT]
    best_before, best_after = list(accumulate(padded, max)), list(accumulate(padded[::-1], max))[::-1]
    quotes = list(accumulate((len(re.findall('["“”]', part)) for part in turn.sentences), initial=0))
    of_turn = [
        *_get_scores(talk, i - 1, i, j or -1, j + 1 if j else -1),
        *(marks_asker(turn.speaker), turn.answers, turn.broken, turn.text.count("?")),
        *(before.text.endswith("?"), before.broken, before.answers),
        *((j - i, marks_answerer(talk[j].speaker), talk[j].resumed) if j else [ABSENT] * 3),
    ]
    for n, part in enumerate(turn.sentences):
        yield [
            *of_turn,
            *(*padded[n : n + 3], best_before[n], best_after[n + 2], scores[n] - best_before[-1]),
            *(asks(part.replace("?", "")), "?" in part, (quotes[n] % 2) + part.endswith(('"', "”"))),
            *(len(part), len(turn.text) - turn.spans[n][1], len(scores) - n),
            overlap(list_stems(part), talk[j].stems) if j else 0,
        ]


def describe_replies(talk: Sequence[Utterance], i: int, n: int) -> Iterator[list[float]]:
    """Give the features of each turn that may reply to sentence `n` of turn `i`."""
    turn, repliers = talk[i], find_repliers(talk, i)
    asked = list_stems(" ".join(turn.sentences[max(0, n - 1) : n + 1]))
    overlaps = {j: overlap(asked, talk[j].stems) for j in repliers}
    addressees = conversation.find_addressees(turn, n, {talk[j].speaker for j in repliers})
    for rank, j in enumerate(repliers):
        this, earlier, after = talk[j], repliers[:rank], min(repliers[rank + 1 :], default=j)
        own = [talk[k] for k in earlier if talk[k].speaker == this.speaker]
        between, beyond = [talk[k] for k in range(i + 1, j) if k not in earlier], talk[j + 1 : after]
        yield [
            *_get_scores(talk, max(earlier, default=-1), j, after if after > j else -1),
            *(len(turn.spans) - n, turn.words, j - i, rank, after - j, this.text.endswith("?"), this.broken),
            (this.speaker in addressees) - (bool(addressees) and this.speaker not in addressees),
            talk[after].speaker == this.speaker,
            mentions(this.text[-200:], talk[after].speaker),
            mentions(talk[j - 1].text[-200:], this.speaker),
            overlaps[j] - max((overlaps[k] for k in repliers if k != j), default=0),
            *(overlap(asked, list_stems(each.text[-100:])) for each in (talk[j - 1], this)),
            *(sum(each.words for each in turns) for turns in (own, between, talk[i + 1 : j])),
            *(max((each.asking for each in turns), default=ABSENT) for turns in (between, beyond)),
            *(max((overlap(asked, each.stems) for each in turns), default=0) for turns in (between, beyond)),
            any(each.broken for each in own[-1:]),
            any(talk[k].text.endswith("?") for k in earlier[-1:]),
            any(each.speaker != turn.speaker or is_shared(turn.speaker) for each in between),
        ]

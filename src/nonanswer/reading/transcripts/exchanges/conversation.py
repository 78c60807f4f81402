"""The live conversation, with each asker's turn put together again where it was interrupted."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property

from nonanswer.classifiers.encoder.asking import asks
from nonanswer.classifiers.encoder.sentences import sentence_spans, sentences
from nonanswer.reading.transcripts.records import UNKNOWN, Speech
from nonanswer.reading.transcripts.speakers import runs_on
from nonanswer.reading.transcripts.speakers.names import addresses

SPLICE = "\n\n"
"""Stands where somebody else spoke, and nowhere else."""
BRIEF = 25
"""Fewer words than this may be an interjection, or a reply that never got going."""

_ASIDE = 12
"""An interruption of fewer words than this leaves a question standing."""
_MAX_PIECES = 20
_NODS = re.compile(
    r"(?i)(?:\W*(?:yes|yeah|yep|yup|ok(?:ay)?|sure|(?:all )?right|m+-?h+m+|uh-huh|h+m+"
    r"|[oau]h|um|i see|go on)\b){1,4}\W*"
)
_PRESENT = re.compile(r"(?:here|present|aye|nay)\W*", re.IGNORECASE)
_UNHEARD = r"[\[(](?:cross-?talk|inaudible|indiscernible|unintelligible)[\d: ]*[\])]"
_BROKEN = re.compile(rf"""(?:[—–-]|\.\.\.|…|\w {_UNHEARD}\.?)["'”’ ]*(?:\[[^]]*])?$""", re.IGNORECASE)
_RESUMED = re.compile(r"[—–…-]|\.\.\.|[\[(]continuing")
_DEPENDENT = re.compile(r"(?:because|'?cause|since|given|i mean|i ask|after all)\b", re.IGNORECASE)


class Utterance:
    """A turn, or the pieces of one that somebody broke into. `turns` numbers them in the transcript."""

    def __init__(self, pieces: tuple[Speech, ...], turns: tuple[int, ...], answers: bool = False) -> None:
        self.pieces, self.turns, self.answers = pieces, turns, answers
        self.speaker = pieces[0].speaker
        self.text = text = SPLICE.join(piece.text for piece in pieces)
        self.words = count_words(text)
        self.is_unread = bool(pieces[0].doubt) or self.speaker == UNKNOWN
        self.starts_afresh = pieces[0].new_topic or self.is_unread
        self.broken, self.resumed = is_broken(text), _RESUMED.match(text) is not None
        # A nod may only show that the speaker is listening. A murmur is any nod but "Yes".
        self.is_nod = _NODS.fullmatch(text[:60]) is not None
        self.is_murmur = self.is_nod and "yes" not in text.casefold()

    @cached_property
    def spans(self) -> list[tuple[int, int]]:
        """Where each sentence starts and ends. A short quotation stays inside the sentence that quotes it."""
        spans, joined, i = sentence_spans(self.text), [], 0
        while i < len(spans):
            start, reach = spans[i][0], range(i, min(i + 4, len(spans)))
            i = next((j for j in reach if _closes_quotes(self.text[start : spans[j][1]])), i)
            joined.append((start, spans[i][1]))
            i += 1
        return joined

    @cached_property
    def sentences(self) -> list[str]:
        return [self.text[start:end] for start, end in self.spans]

    def locate(self, offset: int) -> tuple[int, str]:
        """Return the number of the turn that holds `text[offset]`, and where that turn starts."""
        piece = self.text.count(SPLICE, 0, offset) if len(self.pieces) > 1 else 0
        return self.turns[piece], self.pieces[piece].location

    def places(self) -> tuple[tuple[int, str], ...]:
        """List each offset in `text` from which the words stand on another page, line or time."""
        places, start = dict[int, str](), 0
        for piece in self.pieces:
            places |= {start + offset: at for offset, at in ((0, piece.location), *piece.places)}
            start += len(piece.text) + len(SPLICE)
        return tuple(places.items())


def splice(utterances: Sequence[Utterance]) -> Utterance:
    """Make one utterance of several by the same person."""
    pieces = tuple(piece for each in utterances for piece in each.pieces)
    return Utterance(pieces, tuple(turn for each in utterances for turn in each.turns), utterances[0].answers)


def count_words(text: str) -> int:
    return len(re.findall(r"\w+(?:['’-]\w+)*", text))


def is_broken(text: str) -> bool:
    """Tell whether the text stops in mid-sentence."""
    return _BROKEN.search(text[-60:]) is not None


def calls_next(talk: Sequence[Utterance], i: int) -> bool:
    """Tell whether the last sentence of turn `i` is no more than the next speaker's name: `And Mr. Ross?`"""
    last = talk[i].sentences[-1]
    bare = len(last) < 50 and all(word[0].isupper() for word in last.split()[1:])
    near = talk[i + 1 : i + 2] if bare else []
    return any(addresses(last, each.speaker) or _PRESENT.fullmatch(each.text) for each in near)


def follow_conversation(turns: Sequence[Speech], answers: Sequence[bool]) -> list[Utterance]:
    """List the turns that were spoken live. An interrupted question stands where it was finished."""
    punctuated = 2 * sum(turn.text.endswith((".", "?", "!")) for turn in turns) > len(turns)
    live = list(_leave_out_clips(turns, answers))
    talk: list[Utterance] = []
    for n, this in enumerate(live):
        own = [k for k in range(max(0, len(talk) - 3), len(talk)) if talk[k].speaker == this.speaker]
        if own and _goes_on_asking([*talk[own[-1] :], this], live[n + 1 : n + 2], punctuated):
            first, *between = talk[own[-1] :]
            talk[own[-1] :] = [*(other for other in between if not other.is_nod), splice([first, this])]
        else:
            talk.append(this)
    return talk


def _leave_out_clips(turns: Sequence[Speech], answers: Sequence[bool]) -> Iterator[Utterance]:
    """A clip ends a topic, unless it comes between a question and its reply."""
    last = -1
    for n, turn in enumerate(turns):
        if not turn.recorded:
            clip = turns[last + 1 : n]
            awaited = clip and last >= 0 and answers[n] > answers[last] and not any(t.new_topic for t in clip)
            yield Utterance((replace(turn, new_topic=False) if awaited else turn,), (n,), answers[n])
            last = n


def _goes_on_asking(run: Sequence[Utterance], following: Sequence[Utterance], punctuated: bool) -> bool:
    """Whether the last of `run` carries on the first, across what the others said."""
    first, *between, last = run
    if first.answers or last.answers or first.pieces[0].doubt or any(each.starts_afresh for each in run[1:]):
        return False
    if len(first.pieces) >= _MAX_PIECES or sum(other.words for other in between) >= _ASIDE:
        return False
    only_nods = bool(between) and all(other.is_nod for other in between)
    reply = following[0] if only_nods and following and following[0].speaker == between[-1].speaker else None
    more_follows = reply is not None and not reply.is_nod
    mid_sentence = runs_on(first.text, last.text)
    if (first.broken and last.resumed) or (mid_sentence and punctuated):
        # What was already a question may have had its reply in between.
        replied = any(b.answers and not b.is_nod and not b.broken for b in between)
        replied = "?" in first.text or (replied and (mid_sentence or any(map(asks, first.sentences[-2:]))))
        return more_follows or not replied
    if mid_sentence and not any(map(asks, sentences(last.text[:300]))):
        return more_follows and (
            following[0].text[:2].casefold() == "no" or all(b.is_murmur for b in between)
        )
    return more_follows and _DEPENDENT.match(last.text) is not None


def _closes_quotes(text: str) -> bool:
    return text.count("“") <= text.count("”") and text.count('"') % 2 == 0

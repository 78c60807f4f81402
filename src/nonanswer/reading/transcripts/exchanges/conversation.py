"""The live conversation, with each asker's turn put together again where it was interrupted."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

from nonanswer.classifiers.encoder.asking import AUXILIARY, WH_WORD, asks, is_inverted
from nonanswer.classifiers.encoder.sentences import sentence_spans
from nonanswer.reading.transcripts.records import UNKNOWN, Speech, join_speeches
from nonanswer.reading.transcripts.speakers import runs_on
from nonanswer.reading.transcripts.speakers.names import addresses
from nonanswer.reading.transcripts.tagger import ABSENT
from nonanswer.records import Exchange

SPLICE = "\n\n"
"""Stands where somebody else spoke, and nowhere else."""
FEW, BRIEF, LONGEST = 6, 25, 70
"""In words: a call or a tag, an interjection or a reply that never got going, and the longest question."""
RESTATES = re.compile(r"(?i)\W*(?:(?:or|i mean|in other words|yes or no)\b|if (?:so|not),(?: \S+){1,5}$)")

_MAX_PIECES = 20
_CARRY = 8
"""For how many sentences a name that was called still says who is being asked."""
_TO_SEVERAL = re.compile(
    r"(?i)\b(?:each|all|both|either|any|two) of (?:you|the \w+s)\b|\byou (?:each|both|two)\b|\bgentlemen,"
)
_ADDS = re.compile(r"(?:And|Or|Also|Plus),? (?:the|an?|his|her|their|your|[A-Z]\w+|in|on|at|for|to)\b")
_NODS = re.compile(
    r"(?:\W*(?:yes|yeah|y[eu]p|ok(?:ay)?|sure|(?:all )?right|[mh-]{2,}|uh-huh|[oau]h|um)\b)+\W*"
)
_UNHEARD = r"[\[(](?:cross-?talk|inaudible|indiscernible|unintelligible)[\d: ]*[\])]"
_BROKEN = re.compile(rf"""(?:[—–-]|\.\.\.|…|\w[ ,—–-]+{_UNHEARD}\.?)["'”’ ]*(?:\[[^]]*])?$""", re.IGNORECASE)
_RESUMED = re.compile(r"[—–…-]|\.\.\.|[\[(]continuing")
_STEM = re.compile(rf"\b(?!(?:{AUXILIARY}|{WH_WORD}|th[aei]\w{{1,2}}|your|with)\b)[a-z]{{4,5}}")


class Utterance:
    """A turn, or the pieces of one that somebody broke into. `turns` numbers them in the transcript."""

    def __init__(self, pieces: tuple[Speech, ...], turns: tuple[int, ...], answers: bool = False) -> None:
        self.pieces, self.turns, self.answers = pieces, turns, answers
        whole = join_speeches(pieces, SPLICE)
        self.speaker, self.places = whole.speaker, whole.places
        self.text = text = whole.text
        self.spans = sentence_spans(text)
        self.sentences = [text[start:end] for start, end in self.spans]
        self.words, self.stems = count_words(text), list_stems(text)
        self.is_unread = bool(pieces[0].doubt) or self.speaker == UNKNOWN
        self.starts_afresh = pieces[0].new_topic or self.is_unread
        self.broken, self.resumed = is_broken(text), _RESUMED.match(text) is not None
        # A nod may only show that the speaker is listening. A murmur is any nod but "Yes".
        self.is_nod = len(text) < 30 and _NODS.fullmatch(text.casefold()) is not None
        self.is_murmur = self.is_nod and "yes" not in text.casefold()
        self.asks_back = answers and self.words < BRIEF and "?" in self.sentences[0]
        # The tagger fills these in: what the words score, and the log-odds that each sentence, and any, asks.
        self.scores, self.odds, self.asking = [ABSENT] * 3, [ABSENT], ABSENT

    def answer(self, asked: Exchange) -> Exchange:
        """Return the question's row with these words as its reply."""
        asked = replace(asked, turns=asked.turns[:1] + self.turns, answer_places=self.places)
        return replace(asked, speaker=self.speaker, answer=self.text)


def splice(utterances: Sequence[Utterance]) -> Utterance:
    """Make one utterance of several by the same person."""
    pieces = tuple(piece for each in utterances for piece in each.pieces)
    turns = tuple(turn for each in utterances for turn in each.turns)
    return Utterance(pieces, turns, utterances[0].answers) if len(utterances) > 1 else utterances[0]


def count_words(text: str) -> int:
    return len(re.findall(r"\w+(?:['’-]\w+)*", text))


def list_stems(text: str) -> set[str]:
    return set(_STEM.findall(text.casefold()))


def overlap(asked: set[str], said: set[str]) -> float:
    """Measure how many of a question's stems other words take up, from 0 to nearly 1."""
    return len(asked & said) / (len(asked) + 1)


def is_broken(text: str) -> bool:
    """Tell whether the text stops in mid-sentence."""
    return _BROKEN.search(text[-60:]) is not None


def has_whole_question(sentences: Sequence[str]) -> bool:
    """Tell whether any of the sentences asks by itself. `From the contractor?` only completes a question."""
    fresh = (each for each in sentences if not RESTATES.match(each))
    return any(is_inverted(s) or ((len(s.split()) > FEW or s[:2] == "Wh") and asks(s)) for s in fresh)


def calls_next(talk: Sequence[Utterance], i: int) -> bool:
    """Tell whether the last sentence of turn `i` is no more than the next speaker's name: `And Mr. Ross?`"""
    last = talk[i].sentences[-1]
    bare = len(last) < 50 and all(word[0].isupper() for word in last.split()[1:])
    return bare and any(addresses(last, each.speaker) for each in talk[i + 1 : i + 2])


def carries_on(talk: Sequence[Utterance], i: int) -> bool:
    """Tell whether turn `i` puts the asker's last question to somebody else, or adds a subject to it."""
    if not 2 <= i < len(talk) - 1 or talk[i].words > FEW + 1 or not talk[i + 1].answers:
        return False
    asked, replied, turn, after = talk[i - 2 : i + 2]
    passes = after.speaker != replied.speaker and addresses(turn.text, after.speaker)
    adds = _ADDS.match(turn.text) and not (turn.broken or replied.broken or replied.is_nod)
    return (
        asked.speaker == turn.speaker
        and asked.asking > 0
        and bool(passes or adds)
        and not calls_next(talk, i)
    )


def find_addressees(turn: Utterance, n: int, people: Collection[str]) -> set[str]:
    """Find those of the people to whom sentence `n` of the turn is put by name, or as a panel."""
    near = [*range(n, max(-1, n - _CARRY), -1), *range(n + 1, len(turn.spans))[:1]]
    for k in near if len(people) > 1 else []:
        sentence = turn.sentences[k]
        # A name holds until another is called, but a greeting or thanks calls on nobody.
        if k != n and ("thank" in sentence.casefold() or (k < n - 1 and len(sentence.split()) < 5)):
            continue
        if called := {who for who in people if _TO_SEVERAL.search(sentence) or addresses(sentence, who)}:
            return called if n - k < 2 or len(called) == 1 else set()
    return set()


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
    """Whether the last of `run` finishes the first's sentence, across what the others said."""
    first, *between, last = run
    if first.answers or last.answers or first.is_unread or any(each.starts_afresh for each in run[1:]):
        return False
    if len(first.pieces) >= _MAX_PIECES or sum(other.words for other in between) >= 2 * FEW:
        return False
    only_nods = bool(between) and all(other.is_nod for other in between)
    more_follows = only_nods and any(f.speaker == between[-1].speaker and not f.is_nod for f in following)
    mid_sentence = runs_on(first.text, last.text)
    if (first.broken and last.resumed) or (mid_sentence and punctuated):
        # What was already a question may have had its reply in between.
        replied = any(b.answers and not b.is_nod and not b.broken for b in between)
        replied = "?" in first.text or (replied and (mid_sentence or any(map(asks, first.sentences[-2:]))))
        return more_follows or not replied
    return mid_sentence and more_follows and last.words <= FEW and not has_whole_question(last.sentences)

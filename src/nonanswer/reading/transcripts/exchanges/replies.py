"""Whose words may reply to a question, and how far they run."""

import re
from collections.abc import Iterator, Mapping, Sequence

from nonanswer.classifiers.encoder.asking import AUXILIARY
from nonanswer.reading.transcripts.exchanges import conversation, thresholds
from nonanswer.reading.transcripts.exchanges.conversation import BRIEF, FEW, Utterance, has_whole_question
from nonanswer.reading.transcripts.speakers import runs_on
from nonanswer.reading.transcripts.speakers.names import is_shared

Odds = Mapping[int, float]
"""The log-odds that each of some turns is the reply."""

_INTERRUPTION = 4
"""A reply may go on after fewer turns by others than this."""
_MAX_PIECES = 100
_THEY_WILL = re.compile(rf"\bthey {AUXILIARY}\W*$")
_YES_OR_NO = re.compile(rf"(?i)(?:yes|no|never|\w+ {AUXILIARY}(?: not)?)[.,]")
_DENIES = re.compile(r"(?:no|never|\w+ly not)[.,!]", re.IGNORECASE)


def propose_replies(talk: Sequence[Utterance], i: int, n: int, odds: Odds) -> list[Odds]:
    """List each row's likeliest reply to sentence `n` of turn `i`, with any rival, then turns to report."""
    question = " ".join(talk[i].sentences[max(0, n - 1) : n + 1])
    floor = list(_list_floor(talk, i)) if odds else []
    firsts = {talk[j].speaker: j for j in reversed(floor)}
    named = sorted(firsts[who] for who in conversation.find_addressees(talk[i], n, firsts))
    named = named or _find_panel(talk, i, sorted(firsts.values()), question)
    if len(named) > 1:
        return [{j: thresholds.SURE} for j in named]
    near = [j for j in odds if j >= min(named, default=0) and not _is_overtaken(talk[i : j + 1], question)]
    starts = [j for j in near if j in floor or odds[j] > thresholds.NO_REPLY or talk[near[0]].asks_back]
    rivalled = len({talk[j].speaker for j in starts}) > 1
    heard = [j for j in starts[:3] if rivalled and talk[starts[0]].words < BRIEF and talk[j].scores[0] > 0]
    starts = [j for j in starts if not rivalled or j in named or not _heckles(talk[j], question)] or starts
    if not starts:
        return [{}]
    first = talk[starts[0]]
    if starts[0] in floor and first.words < BRIEF and _DENIES.match(first.text):
        starts = starts[:1]  # A plain "No." stands, whoever adds to it.
    elif starts[0] in named and first.words >= 2 * BRIEF:
        starts = [j for j in starts if talk[j].speaker == first.speaker]
    chosen = _select_rivals(talk, sorted(starts, key=lambda j: -odds[j]), floor, odds)
    return [chosen, *({j: thresholds.PASSED_OVER} for j in heard)]


def _find_panel(talk: Sequence[Utterance], i: int, firsts: list[int], question: str) -> list[int]:
    """The turns of several people who reply to turn `i` one after another, the first of them briefly."""
    least = thresholds.PANEL if len(firsts) > 2 else thresholds.PAIR
    panel = [j for j in firsts if talk[j].scores[0] > least and not talk[j].text.endswith("?")]
    panel = [j for j in panel if not _heckles(talk[j], question)]
    if len(firsts) == len(panel) == 2:
        # Of only two, the second is cutting in, unless the first has just begun to talk and says yes or no.
        first, second, before = talk[panel[0]], talk[panel[1]], talk[max(0, i - 1)]
        begins = before.speaker != first.speaker and _YES_OR_NO.match(first.text)
        return panel if begins and max(first.words, second.words) < BRIEF else []
    return panel if len(panel) > 2 and talk[panel[0]].words < BRIEF else []


def _select_rivals(talk: Sequence[Utterance], ranked: list[int], floor: list[int], odds: Odds) -> Odds:
    """The likeliest turn, with one more if the earlier may be an interjection, or both are colleagues'."""
    best, gathered = ranked[0], gather_reply(talk, ranked[0], odds)
    others = [j for j in ranked if j not in gathered]
    close = [j for j in others if odds[j] > odds[best] - thresholds.CLOSE or talk[best].asks_back]
    close = [j for j in close if talk[min(j, best)].words < (2 * BRIEF if max(j, best) in floor else BRIEF)]
    rivals = close or [j for j in others if max(j, best) in floor and talk[j].words >= BRIEF]
    # An odd reply may be an evasion. Only the model may rule out one that comes at once.
    sure = max(odds[best], thresholds.REPLY) if best in floor else odds[best]
    return {best: sure} | {j: odds[j] for j in rivals[:1]}


def _list_floor(talk: Sequence[Utterance], i: int) -> Iterator[int]:
    """The answerers' turns after turn `i`, until somebody else does more than nod or call on one."""
    for j in range(i + 1, min(i + _MAX_PIECES, len(talk))):
        replies = talk[j].answers and not (talk[i].answers and talk[j].speaker == talk[i].speaker)
        calls = 0 < talk[j].words <= FEW and conversation.calls_next(talk, j)
        if talk[j].starts_afresh or not (replies or calls or talk[j].is_nod):
            return
        if replies:
            yield j


def _is_overtaken(run: Sequence[Utterance], question: str) -> bool:
    """Whether the last of `run` replies to a later question than the first's, and not to its repetition."""
    (first, *between, last), asked = run, conversation.list_stems(question)
    later = [each for each in between if not each.answers and each.asking > 0]
    later = [each for each in later if has_whole_question(each.sentences)]
    by_another = any(each.speaker != first.speaker or is_shared(first.speaker) for each in later)
    alike = thresholds.REPEAT_BY_ANOTHER if by_another else thresholds.REPEAT
    if not later or any(conversation.overlap(asked, each.stems) >= alike for each in later):
        return False
    said = [each for each in between if each.answers and not (each.is_nod or each.broken)]
    if by_another and not all(each.asks_back for each in said):
        return True
    return bool(by_another or said) and not any(asked & each.stems for each in (*later, last))


def _heckles(turn: Utterance, question: str) -> bool:
    """Whether a brief turn is shouted, or says "he" or "she" and never "I" where the question says "you"."""
    said, asked = (set(re.findall(r"[a-z]+", each[:400].casefold())) for each in (turn.text, question))
    third = {"he", "she", "him", "her", "his", *(["they"] if _THEY_WILL.search(turn.text[-30:]) else [])}
    about_another = said & third and asked & {"you", "your"} and not asked & third
    shouted = turn.text.endswith("!") and turn.words > 2
    return turn.words < BRIEF and bool(about_another or shouted) and not said & {"i", "we"}


def gather_reply(talk: Sequence[Utterance], start: int, odds: Odds) -> set[int]:
    """Find the turns of the reply that turn `start` is part of."""
    own = [j for j in odds if talk[j].speaker == talk[start].speaker and odds[j] > 0]
    # What follows a question, or another `Q`, may be the reply to that.
    free = [j for j in own if talk[j - 1].asking <= thresholds.PROMPT and not is_shared(talk[j - 1].speaker)]
    free = [j for j in free if not has_whole_question(talk[j - 1].sentences[-1:]) and 2 * talk[j].words > FEW]
    pieces = {start, *free, *(j for j in own[:1] if j < start and not talk[j].is_nod)}
    pieces |= {j for j in odds if talk[j].broken and _find_rest(talk, j) == min(pieces)}
    for j in sorted(pieces):
        while len(pieces) < _MAX_PIECES and (j := _find_rest(talk, j)) and j not in pieces:
            pieces.add(j)
    return pieces


def _find_rest(talk: Sequence[Utterance], i: int) -> int:
    """The turn in which the speaker of turn `i` goes on after an interruption, or else 0."""
    near = range(i + 1, min(i + 1 + _INTERRUPTION, len(talk)))
    j = next((j for j in near if talk[j].speaker == talk[i].speaker != ">>"), 0)
    return j if j and _goes_on_replying(talk[i], talk[i + 1 : j], talk[j]) else 0


def _goes_on_replying(first: Utterance, between: Sequence[Utterance], last: Utterance) -> bool:
    words, asking = sum(each.words for each in between), max((each.asking for each in between), default=0)
    if words > 3 * BRIEF or any(each.starts_afresh for each in (*between, last)):
        return False
    asked = any(has_whole_question(each.sentences) for each in between)
    if first.is_murmur or (first.is_nod and _DENIES.match(last.text) and asking < thresholds.SURE):
        return not asked and not last.is_nod  # A possible nod must not stand in for what follows.
    if first.broken and last.resumed:
        return not any("?" in each.text for each in between)
    if asked or last.is_nod or asking > (thresholds.SURE if first.broken else 0):
        return False
    if all(each.answers for each in between):
        return first.words < BRIEF <= last.words
    if first.broken:
        return not any(each.answers for each in between)
    return words < FEW and (runs_on(first.text, last.text) or all(each.is_murmur for each in between))


def is_scrap(said: Utterance) -> bool:
    """Tell whether a reply broke off in its first words, or is only the middle of something else."""
    unstarted = said.words < BRIEF and len(said.sentences) == 1
    talks_on = said.resumed and said.text.lstrip("—–…-. ")[:1].islower() and len(said.pieces) == 1
    return said.broken and (unstarted or talks_on)

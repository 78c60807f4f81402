"""The likely questions of one turn, in the asker's own words, and one row for a question that is repeated."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from nonanswer.classifiers.encoder.asking import AUXILIARY, WH_WORD, asks, is_inverted
from nonanswer.reading.transcripts.exchanges import conversation, thresholds
from nonanswer.reading.transcripts.exchanges.conversation import FEW, LONGEST, SPLICE, Utterance, count_words
from nonanswer.records import Exchange

_TRAILER = re.compile(r"(?i)\bjoin(?:s|ing) (?:me|us) now\b|^stay (?:with us|tuned)|\bbe right back\b")
"""What a host asks before bringing on a guest, or going to a break, is put to nobody."""
_POINTS_BACK = re.compile(
    r"\b(?:that|this|those|these|it|them|response|reaction|comments?|thoughts|agree|respond)\b", re.IGNORECASE
)
_SECOND_QUESTION = re.compile(
    rf"(?:[,;] and,? (?={AUXILIARY} (?:you|s?he|they|we|there|it|that|the)\b)"
    rf"|[,;]? and,? (?={WH_WORD}(?: \w+)? {AUXILIARY} ))(?=\S+ \S+ \S+ \S)"
)
_BARE, _SHORT = 3, 9
"""The most words in a question that means nothing alone (`Why not?`), and in one that may point back."""
_RECALL = 4
"""How many turns back a bare "Why not?" may point."""


def find_questions(talk: Sequence[Utterance], i: int, source: str) -> Iterator[tuple[int, Exchange]]:
    """Find what turn `i` may ask. Give each question's surest sentence, and its row with no reply."""
    turn, parts, odds = talk[i], talk[i].sentences, talk[i].odds
    marked = [n for n, part in enumerate(parts) if "?" in part and not (turn.answers or turn.is_unread)]
    replied = any(each.answers for each in talk[i + 1 : i + 2])
    if marked and (replied or conversation.has_whole_question(parts[-1:])):
        best = max(marked, key=odds.__getitem__)  # The model reads it if it has a reply. Else it is reported.
        odds[best] = max(odds[best], thresholds.PROMPT if replied else thresholds.MISSED)
    for run in _group_sentences(parts, odds[:-1] if conversation.calls_next(talk, i) else odds):
        first, best = run[0], max(run, key=odds.__getitem__)
        if first > 0 and _leans_on(" ".join(parts[first : run[-1] + 1]), parts[first - 1]):
            first -= 1
        piece = turn.text.count(SPLICE, 0, turn.spans[best][0]) if len(turn.pieces) > 1 else 0
        whole, at = turn.text[turn.spans[first][0] : turn.spans[run[-1]][1]], turn.pieces[piece].location
        asked = Exchange("", "", _recall_question(talk, i) + turn.text, turn.speaker, "", source, at)
        for text in _split_clauses(whole):
            cut_off = _is_fragment(parts[best] if text == whole else text)
            yield best, replace(asked, question=text, cut_off=cut_off, turns=(turn.turns[piece],))


def _group_sentences(parts: Sequence[str], odds: Sequence[float]) -> list[list[int]]:
    """The sentences of each question. One that only restates or completes its neighbour goes with it."""
    runs: list[list[int]] = []
    least = max(thresholds.CANDIDATE, min(thresholds.PROMPT, max(odds, default=0)))
    trailers = [n for n, part in enumerate(parts) if _TRAILER.search(part) and "?" not in part]
    for n in (n for n in range(max(trailers, default=-1) + 1, len(odds)) if odds[n] >= least):
        run = runs[-1] if runs and runs[-1][-1] == n - 1 and max(odds[k] for k in runs[-1]) > 0 else []
        if run and _completes(parts[run[0] : n], parts[n], odds[n]):
            run.append(n)
        else:
            runs.append([n])
    return runs


def _completes(before: Sequence[str], sentence: str, odds: float) -> bool:
    words, opening = count_words(sentence), " ".join(before)
    depends = conversation.RESTATES.match(sentence) or words <= _BARE or _leans_on(sentence, before[-1])
    quoted = opening.count("“") > opening.count("”")
    stems = conversation.list_stems(opening)
    repeats = stems and opening[:3] == sentence[:3] and stems <= conversation.list_stems(sentence)
    asks_again = asks(sentence) and any(map(asks, before))
    adds = odds > 0 and not asks_again and (words <= _SHORT or not sentence.startswith("And "))
    return bool(depends or quoted or repeats or adds) and count_words(opening) + words <= LONGEST


def _leans_on(question: str, before: str) -> bool:
    """Whether the question means nothing without the sentence before. Another question has its own row."""
    words = count_words(question)
    leans = words <= _BARE or (words <= _SHORT and _POINTS_BACK.search(question) is not None)
    says_something = 2 < count_words(before) < LONGEST and "thank" not in before.casefold()
    return leans and says_something and "?" not in before


def _split_clauses(question: str) -> Iterator[str]:
    """`Who signed it, and when did they sign it?` is two questions."""
    start = 0
    for joint in _SECOND_QUESTION.finditer(question[:1000]):
        clause = question[start : joint.start()]
        if count_words(clause) > _BARE and any(map(is_inverted, clause.split(", "))):
            yield clause
            start = joint.end()
    yield question[start:]


def _recall_question(talk: Sequence[Utterance], i: int) -> str:
    """The asker's earlier turn, if this one is only `Why not?` or `Same question to you`."""
    turn, earlier = talk[i], [each for each in talk[max(0, i - _RECALL) : i] if each.asking > 0]
    same = turn.words <= 2 * FEW and "same question" in turn.text.casefold()
    bare = turn.words <= _BARE or same or conversation.carries_on(talk, i)
    return earlier[-1].text + SPLICE if bare and earlier and earlier[-1].speaker == turn.speaker else ""


def _is_fragment(question: str) -> bool:
    lacks_start = re.match(r"[—–…-]+ ?[a-z]", question) and not asks(question.replace("?", ""))
    unfinished = lacks_start or conversation.is_broken(question)
    return bool(unfinished and count_words(question) < _SHORT - 1) or "[crosstalk" in question.casefold()


def merge_repeats(exchanges: Iterable[Exchange], queried: set[int]) -> list[Exchange]:
    """Give one row to a question that was repeated or added to. The turns in `queried` ask what was meant."""
    rows: list[Exchange] = []
    for row in exchanges:
        same_reply = rows and row.answer and rows[-1].turns[-1] == row.turns[-1]
        rows += _merge(rows.pop(), row, row.turns[0] - 1 in queried) if same_reply else [row]
    return rows


def _merge(first: Exchange, second: Exchange, on_request: bool) -> list[Exchange]:
    if first.question.casefold() in second.question.casefold():
        return [second]
    is_whole = second.question[0] not in "—–…-" and conversation.has_whole_question([second.question])
    stems = sorted((conversation.list_stems(each.question) for each in (first, second)), key=len)
    is_new = is_whole and not on_request and conversation.overlap(*stems) < thresholds.REPEAT
    if is_new or first.turns[0] == second.turns[0]:
        return [first, second]
    if first.asker != second.asker:  # Only a brief call from somebody else is no question of its own.
        return [first, second] if count_words(second.question) > FEW else [first]
    context = first.context + SPLICE + second.context
    start, end = first.context.rfind(first.question), context.rfind(second.question) + len(second.question)
    if count_words(context[start:end]) > LONGEST:
        return [first] if on_request else [first, second]
    return [replace(second if is_whole else first, question=context[start:end], context=context)]

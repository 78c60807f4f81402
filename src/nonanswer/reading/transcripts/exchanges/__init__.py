"""The last stage: turns to exchanges, and to the likely questions that get no row.

The tagger proposes questions and replies. Where it is in doubt, the default model helps to choose.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from nonanswer.classifiers.encoder.sentences import sentences
from nonanswer.classifiers.speech import has_speech
from nonanswer.reading.transcripts.exchanges import conversation, features, questions, replies, thresholds
from nonanswer.reading.transcripts.exchanges.conversation import BRIEF, Utterance, is_broken
from nonanswer.reading.transcripts.records import UNKNOWN, Speech
from nonanswer.reading.transcripts.speakers import Cast
from nonanswer.reading.transcripts.speakers.names import mentions
from nonanswer.reading.transcripts.tagger import load_tagger
from nonanswer.records import Exchange, Missed, Verdict, number_repeats
from nonanswer.taxonomy import SOUNDNESS

Judge = Callable[[Sequence[Exchange]], Sequence[Verdict]]
"""The default model's `classify`, or something that stands in front of it to keep its verdicts."""

_REFUSALS = ("Declining to answer", "Claims ignorance")
_OTHER_REPLY = "may have another reply"
_OPENING = 700
"""In characters: enough of a reply to show its subject."""


class Candidate(NamedTuple):
    exchange: Exchange
    question_odds: float
    reply_odds: float


def find_exchanges(cast: Cast, source: str, judge: Judge | None) -> tuple[list[Exchange], list[Missed]]:
    """Find each question with its reply, and the likely questions that get no row."""
    judge = judge or _ask_default
    talk = conversation.follow_conversation(cast.turns, cast.answers)
    proposed = list(_propose(talk, source))
    rivals = [each.exchange for options in proposed if len(options) > 1 for each in options]
    verdicts = iter(judge([replace(each, answer=each.answer[:_OPENING], cut_off=False) for each in rivals]))
    chosen = [each for one in proposed for each in (_choose_reply(one, verdicts) if len(one) > 1 else one)]
    verdicts = iter(judge([each.exchange for each in chosen if _is_in_doubt(each)]))
    weighed = [_weigh(each, next(verdicts)) if _is_in_doubt(each) else each for each in chosen]
    least = (thresholds.MISSED if "?" in each.exchange.question else thresholds.REMARK for each in weighed)
    settled = [_settle(each, cast) for each in weighed if each.question_odds >= next(least)]
    queried = {turn.turns[0] for turn in talk if turn.asks_back}
    rows = questions.merge_repeats((each for each in settled if isinstance(each, Exchange)), queried)
    missed = [*_list_missed(settled, rows), *_list_played(cast, source)]
    return list(number_repeats(rows)), sorted(missed, key=lambda each: each.exchange.turns[0])


def split_questions(turn_text: str, reply: str = "I think that we will have to see.") -> list[str]:
    """Split one turn into its questions, verbatim. Its real `reply` helps to tell what was asked."""
    cast = Cast([Speech("Q", turn_text, ""), Speech("A", reply, "")], [False, True], {})
    return [each.question for each in find_exchanges(cast, "", None)[0]] if turn_text.strip() else []


def _ask_default(exchanges: Sequence[Exchange]) -> Sequence[Verdict]:
    from nonanswer.classifiers.loading import load_default  # Most users of this package need no model.

    return load_default(None).classify(exchanges) if exchanges else ()


def _propose(talk: Sequence[Utterance], source: str) -> Iterator[list[Candidate]]:
    """For each possible row, one candidate, or two that differ in their replies."""
    features.tag_questions(talk, load_tagger())
    askers = (i for i in range(len(talk)) if not (i and talk[i].asks_back and talk[i - 1].asking > 0))
    found = [(i, *each) for i in askers for each in questions.find_questions(talk, i, source)]
    rows = [row for i, n, _ in found for row in features.describe_replies(talk, i, n)]
    predicted = iter(load_tagger().trees["replies"].predict(rows))
    for i, n, asked in found:
        odds = dict(zip(features.find_repliers(talk, i), predicted, strict=False))
        for options in replies.propose_replies(talk, i, n, odds):
            # Rivals are kept apart: each runs only as far as it plainly goes on.
            reach, sure = odds if len(options) < 2 else {}, talk[i].odds[n]
            answered = [Candidate(_pair(talk, asked, j, reach), sure, options[j]) for j in sorted(options)]
            yield answered or [Candidate(asked, sure, 0)]


def _pair(talk: Sequence[Utterance], asked: Exchange, start: int, odds: replies.Odds) -> Exchange:
    pieces = replies.gather_reply(talk, start, odds)
    said = conversation.splice([talk[j] for j in sorted(pieces)])
    unread_follows = any(each.is_unread for each in talk[max(pieces) + 1 : max(pieces) + 2])
    return replace(said.answer(asked), cut_off=asked.cut_off or unread_follows or replies.is_scrap(said))


def _read_odds(verdict: Verdict) -> tuple[float, float]:
    """The model's log-odds for the question and the reply. It has none for `[inaudible]`."""
    if not verdict.soundness:
        return 0, 0
    sound, no_question, no_reply = (max(verdict.soundness[name], 1e-3) for name in SOUNDNESS)
    return math.log((sound + no_reply) / no_question), math.log(sound / no_reply)


def _choose_reply(options: Sequence[Candidate], verdicts: Iterator[Verdict]) -> list[Candidate]:
    """The likelier of two possible replies. A close choice between two people gets no label."""
    (first, later), verdict, later_verdict = options, next(verdicts), next(verdicts)
    said, refuses = first.exchange.answer, verdict.evasion in _REFUSALS
    apart, by_tagger = first.exchange.speaker != later.exchange.speaker, first.reply_odds - later.reply_odds
    by_model = _read_odds(verdict)[1] - _read_odds(later_verdict)[1]
    if shared := len(said.split()) >= (2 if refuses else 1) * BRIEF:
        # Two people share a turn's questions, and the subject decides.
        lead = thresholds.SHARED_WEIGHT * by_tagger + by_model
    elif refuses and not mentions(said, later.exchange.speaker):
        # To the model, a hand-off is a refusal. Only the words tell the two apart.
        lead = max(thresholds.HAND_OFF - load_tagger().score_turn(said)[1], by_tagger + by_model)
    elif verdict.evasion == "Clarification" and not apart:
        lead = 0 if later_verdict.evasion == "Clarification" else by_model - thresholds.TOSS_UP
    else:
        silenced = apart and later.exchange.turns[1] > first.exchange.turns[-1] + 1
        yields = refuses or silenced or verdict.evasion in ("Clarification", None) or first.exchange.cut_off
        lead = by_tagger + by_model + (0 if yields else thresholds.FIRST)
    likelier, naming = (first, first.exchange.question) if lead >= 0 else (later, said)
    close = abs(lead) < thresholds.SHARED_TOSS_UP if shared else 0 <= lead < thresholds.TOSS_UP
    if apart and close and not mentions(naming, likelier.exchange.speaker):
        return [each._replace(reply_odds=-math.inf) for each in (options if shared else [first])]
    return [likelier._replace(reply_odds=max(first.reply_odds, later.reply_odds))]


def _is_in_doubt(candidate: Candidate) -> bool:
    (exchange, *odds), listed = candidate, candidate.reply_odds == thresholds.PASSED_OVER
    return bool(exchange.answer) and not (exchange.cut_off or listed) and min(odds) < thresholds.SURE


def _weigh(candidate: Candidate, verdict: Verdict) -> Candidate:
    (exchange, question_odds, reply_odds), (asks, answers) = candidate, _read_odds(verdict)
    refused = verdict.evasion in _REFUSALS and exchange.context.endswith(exchange.question)
    question_odds += max(asks, -thresholds.VETO) + thresholds.REFUSAL * refused
    return Candidate(exchange, question_odds, reply_odds + thresholds.REPLY_WEIGHT * answers)


def _settle(candidate: Candidate, cast: Cast) -> Exchange | Missed:
    """The candidate's row, or why it gets none."""
    (row, question_odds, reply_odds), n = candidate, candidate.exchange.turns[0]
    if reply_odds == thresholds.PASSED_OVER:
        return Missed(row, _OTHER_REPLY)
    plain = row.context.endswith(row.question) and (row.question[-1] == "?" or is_broken(row.question))
    guess = row if row.answer else _add_next_turn(cast, row)
    unread = any(after.doubt or after.speaker == UNKNOWN for after in cast.turns[n + 1 : n + 3])
    if unread and not row.answer and (plain or question_odds >= thresholds.QUESTION):
        return replace(guess, cut_off=True)  # Words that went unread may be the reply.
    # A row that gets no label is in no rate, so a turn's plain last question may as well have one.
    harmless = plain and not cast.answers[n] and (row.cut_off or not has_speech(row.answer))
    if question_odds < (thresholds.PROMPT if harmless else thresholds.QUESTION):
        return Missed(guess, "may not be a question")
    if row.answer:
        return replace(row, cut_off=row.cut_off or reply_odds < thresholds.REPLY)
    if cast.answers[n]:
        return Missed(guess, "asked by an answerer")
    somebody_replied = guess.answer and "?" not in guess.answer and not cast.answers[n + 1]
    awaited = n < 2 or any(cast.answers[max(0, n - 3) : n + 2])
    return row if awaited and not somebody_replied else Missed(guess, "not put to an answerer")


def _add_next_turn(cast: Cast, asked: Exchange) -> Exchange:
    """The question with the best guess at its reply, where that is no answerer's."""
    n = asked.turns[0] + 1
    others = [t for t in cast.turns[n : n + 1] if t.speaker not in (asked.asker, UNKNOWN) and not t.doubt]
    return Utterance(tuple(others), (n,)).answer(asked) if others else asked


def _list_missed(settled: Sequence[Exchange | Missed], rows: Sequence[Exchange]) -> Iterator[Missed]:
    """What got no row. A turn that a row quotes as its reply is not reported again, unless it asks."""
    asked, quoted = {row.turns[0] for row in rows}, {n for row in rows for n in row.turns[1:]}
    for row, why in (each for each in settled if isinstance(each, Missed)):
        first, last = row.turns[0], row.turns[-1]
        is_new_reply = first in asked and last not in asked and last not in quoted
        if is_new_reply if why == _OTHER_REPLY else (first not in quoted or "?" in row.question):
            yield Missed(row, why)


def _list_played(cast: Cast, source: str) -> Iterator[Missed]:
    for n, turn in enumerate(cast.turns):
        if turn.recorded and turn.text.endswith("?"):
            asked = Exchange(sentences(turn.text)[-1], "", turn.text, turn.speaker, "", source, turn.location)
            yield Missed(_add_next_turn(cast, replace(asked, turns=(n,))), "in a played clip")

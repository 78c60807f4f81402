"""What the page and the terminal both say about verdicts."""

from nonanswer._util.text import count, printable, squeeze
from nonanswer.findings.summary import Thread
from nonanswer.rates.tallies import Rates
from nonanswer.records import PERSON, Exchange, Measurement, Verdict
from nonanswer.taxonomy import CLARITY_OF, MEANING

TRUNCATED = "The model read only part of this exchange, because of its length."
NOT_MEASURED = "How often this model is wrong has not been measured."
DO_BETTER = "To allow for its mistakes, code a random sample (nonanswer sample, then compare --coded)."
MAY_DIFFER = "On other kinds of material it may do better or worse."
IN_NO_RATE = "It is in no rate."
LINKED_BY_A_MODEL = "A model linked these questions, and makes mistakes: read them before you count them."

STATUSES = {
    "cut_off": ("Cut off", "The question or the reply was interrupted before there was anything to judge."),
    "no_answer": ("No reply recorded", "The source has no reply to this question."),
    "no_question": ("No question recorded", "The source has no question for this reply."),
    "failed": ("Model failed", "The model gave no label."),
    "duplicate": ("Duplicate", "Another input has the same row, and it counts there."),
    "not_a_question": ("Not a question", "A person found that these words ask nothing."),
    "wrong_reply": ("Wrong reply", "A person found that these words are not the reply to this question."),
}
"""The name and the meaning of each status that has no label."""

_ORDINALS = ("first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth")
_NUMBERS = ("three", "four", "five", "six", "seven", "eight", "nine")
_TIMES = {1: "once", 2: "twice"} | {times: f"{word} times" for times, word in enumerate(_NUMBERS, 3)}


def name(text: str) -> str:
    return printable(squeeze(text))


def answerer(exchange: Exchange) -> str:
    return name(exchange.speaker) or ("Unnamed speaker" if exchange.answer.strip() else "No answerer")


def turn_of(exchange: Exchange) -> tuple[object, ...]:
    """Equal for neighbouring sub-questions of one turn, which share a reply."""
    # With no turn to go by, a second "No." is a second reply, while a long reply does not recur by chance.
    asked = exchange.context or (exchange.location if len(exchange.answer) < 60 else "")
    again = exchange.turns[:1] or exchange.occurrence
    return exchange.source, exchange.asker, exchange.speaker, asked, exchange.answer, again


def percent(share: float) -> str:
    """In whole numbers, but never 0% for some or 100% for not all."""
    return "<1%" if 0 < share < 0.005 else ">99%" if 0.995 <= share < 1 else f"{int(share * 100 + 0.5)}%"


def interval(low: float, high: float) -> str:
    return f"{low * 100:.0f}–{high:.0%}"


def correction(verdict: Verdict) -> str | None:
    """The most specific label that a person gave a classified row."""
    if verdict.status != "classified":
        return None
    return verdict.corrected_evasion or verdict.corrected_clarity


def label_of(verdict: Verdict) -> str:
    """The label that counts, a person's before the model's, or else the status."""
    return correction(verdict) or outcome(verdict)


def review_of(verdict: Verdict) -> str:
    """What a person did about a row's label: "checked", "corrected", "labelled", or nothing."""
    if not correction(verdict):
        return ""
    return "labelled" if verdict.model == PERSON else "corrected" if verdict.is_corrected else "checked"


def describe_thread(thread: Thread) -> str:
    """For example: Asked four times, never answered."""
    times, at = len(thread.attempts), thread.answered_at
    if at is None:
        return f"Asked {_TIMES.get(times, f'{times} times')}, never answered"
    return (
        f"Answered at the {_ORDINALS[at - 1]} attempt"
        if at <= len(_ORDINALS)
        else f"Answered at attempt {at}"
    )


def clarity_of(label: str) -> str:
    return CLARITY_OF.get(label, label)


def describe(label: str) -> tuple[str, str]:
    """The name and the meaning of a status, or of a label of either level."""
    if label in STATUSES:
        return STATUSES[label]
    return " · ".join(dict.fromkeys((clarity_of(label), label))), MEANING[label]


def outcome(verdict: Verdict) -> str:
    """The model's most specific label, or else the status."""
    if verdict.evasion and CLARITY_OF[verdict.evasion] == verdict.clarity:
        return verdict.evasion
    return verdict.clarity or verdict.status


def certainty(verdict: Verdict) -> str:
    if verdict.confidence is None:
        return ""
    # No model is certain, whatever its probabilities round to.
    return f"{percent(min(verdict.confidence, 0.999))} confidence"


def left_out(rates: Rates) -> str:
    return ", ".join(f"{STATUSES[status][0].lower()}: {n:,}" for status, n in rates.left_out.items())


def error_rate(measurement: Measurement) -> str:
    """For example: 31% of 308 questions in a test set."""
    wrong = percent(1 - measurement.clarity_accuracy)
    return f"{wrong} of {count(measurement.rows, 'question')} in {name(measurement.measured_on)}"

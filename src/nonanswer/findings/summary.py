"""What a report leads with: refusals, points that were pressed, and the rates by topic and by asker."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from nonanswer._util.names import names_nobody
from nonanswer.findings.turns import share_turn
from nonanswer.rates.grouping import Spellings
from nonanswer.rates.tallies import Rates, Tally, final_label
from nonanswer.records import Verdict, cell, event_of
from nonanswer.taxonomy import by_slug

_ANSWER, _REFUSAL, _NON_REPLY = "Clear Reply", "Declining to answer", "Clear Non-Reply"
_WHOLE_QUESTION = 8
"""In words."""


class Finding(NamedTuple):
    """A labelled row."""

    number: int
    """Its place among all the verdicts, from 1."""
    verdict: Verdict
    clarity: str
    """A person's label, or else the model's."""
    evasion: str | None
    topic: str

    @property
    def is_answered(self) -> bool:
        return self.clarity == _ANSWER

    @property
    def is_refusal(self) -> bool:
        """Whether the speaker declined. Not knowing is no refusal, but only the finer label tells."""
        return self.evasion == _REFUSAL


@dataclass(frozen=True, slots=True)
class Thread:
    """A point, and each time that it was put."""

    attempts: list[Finding]

    @property
    def answered_at(self) -> int | None:
        """The first attempt, from 1, that got a clear reply."""
        return next((n for n, attempt in enumerate(self.attempts, 1) if attempt.is_answered), None)

    @property
    def point(self) -> str:
        """The first question that is long enough to be understood alone."""
        questions = [attempt.verdict.exchange.question for attempt in self.attempts]
        return max(questions, key=lambda question: min(len(question.split()), _WHOLE_QUESTION))

    @property
    def topic(self) -> str:
        return self.attempts[0].topic


@dataclass(frozen=True, slots=True)
class Group:
    """The questions on one topic, or of one asker."""

    name: str
    rates: Rates
    rows: list[Finding]

    @property
    def refusals(self) -> int:
        return _count_refusals(self.rows)

    @property
    def unanswered(self) -> list[Finding]:
        """The rows without a clear reply, the refusals first."""
        return sorted((row for row in self.rows if not row.is_answered), key=lambda row: not row.is_refusal)


@dataclass(frozen=True, slots=True)
class Findings:
    refusals: list[Finding]
    """The clearest first, and one for each quote."""
    unanswered: list[Thread]
    """Put at least twice without a clear reply, the longest first."""
    answered: list[Thread]
    """Given a clear reply, but not at the first attempt. The latest to be answered come first."""
    topics: list[Group]
    """The most often refused first. Empty where the rows have no topics."""
    askers: list[Group]
    """Likewise. Empty unless several askers are named."""
    totals: dict[str, int]
    """How long `refusals`, `unanswered` and `answered` were before the limit."""


def summarize(verdicts: Iterable[Verdict], limit: int | None = 5) -> Findings:
    """Pick the findings from a run's verdicts. A person's label counts in place of the model's.

    `limit` is the most refusals, and the most threads of each kind, to keep. None keeps them all.
    """
    refusals: dict[tuple[str, ...], Finding] = {}
    threads: defaultdict[tuple[str, str], list[Finding]] = defaultdict(list)
    topics, askers = _Groups(), _Groups()
    for number, verdict in enumerate(verdicts, 1):
        row, exchange = verdict.to_row(), verdict.exchange
        if verdict.status != "classified" or not (clarity := final_label(row, "clarity")):
            continue
        names, event = by_slug(tuple(row)), event_of(row)
        finding = Finding(number, verdict, clarity, final_label(row, "evasion"), cell(row, names["topic"]))
        if finding.is_refusal or (clarity == _NON_REPLY and not finding.evasion):
            quote = (event, exchange.speaker, exchange.context or exchange.question, verdict.evidence)
            refusals[quote] = min(refusals.get(quote, finding), finding, key=_rank_refusal)
        if thread := cell(row, names["thread"]):
            _add_attempt(threads[event, thread], finding)
        topics.add(finding.topic, finding, row, event)
        askers.add(cell(row, "asker"), finding, row, event)
    pressed = [Thread(attempts) for attempts in threads.values() if len(attempts) > 1]
    clearest = sorted(refusals.values(), key=_rank_refusal)
    unanswered = sorted((each for each in pressed if not each.answered_at), key=_rank_thread)
    answered = sorted((each for each in pressed if (each.answered_at or 0) > 1), key=_rank_thread)
    named = [group for group in askers.rank() if not names_nobody(group.name)]
    return Findings(
        clearest[:limit],
        unanswered[:limit],
        answered[:limit],
        topics.rank(),
        named if len(named) > 1 else [],
        {"refusals": len(clearest), "unanswered": len(unanswered), "answered": len(answered)},
    )


class _Groups:
    def __init__(self) -> None:
        self._spellings = Spellings()
        self._tallies: defaultdict[str, Tally] = defaultdict(Tally)
        self._rows: defaultdict[str, list[Finding]] = defaultdict(list)

    def add(self, name: str, finding: Finding, row: dict[str, object], event: str) -> None:
        if name:
            name = self._spellings.first(name)
            self._tallies[name].add(row, event=event)
            self._rows[name].append(finding)

    def rank(self) -> list[Group]:
        groups = [Group(name, tally.rates(), self._rows[name]) for name, tally in self._tallies.items()]
        return sorted(groups, key=lambda group: (-group.refusals, -len(group.unanswered), group.rates.n))


def _add_attempt(attempts: list[Finding], finding: Finding) -> None:
    """The parts of one turn are one attempt, and so is a question that was repeated before the reply came."""
    new = finding.verdict.exchange
    last = attempts[-1].verdict.exchange if attempts else None
    if not (last and (share_turn(last, new) or (new.turns[1:] and new.turns[1:2] == last.turns[1:2]))):
        attempts.append(finding)
    elif finding.is_answered and not attempts[-1].is_answered:
        attempts[-1] = finding


def _rank_refusal(finding: Finding) -> tuple[bool, float]:
    """Those that a person vouches for come first, and the rest by how sure the model is."""
    verdict = finding.verdict
    return not verdict.corrected_clarity, -verdict.probabilities.get(_REFUSAL, verdict.confidence or 0)


def _rank_thread(thread: Thread) -> tuple[int, int]:
    return -(thread.answered_at or len(thread.attempts)), -_count_refusals(thread.attempts)


def _count_refusals(findings: Sequence[Finding]) -> int:
    return sum(finding.is_refusal for finding in findings)

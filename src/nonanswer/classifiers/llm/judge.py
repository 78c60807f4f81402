"""An LLM as a classifier, alone or behind a local model."""

import math
from collections.abc import Iterable, Sequence
from copy import copy

from nonanswer.classifiers.base import Classifier
from nonanswer.classifiers.llm.endpoint import Endpoint
from nonanswer.classifiers.llm.examples import read_contrasts
from nonanswer.classifiers.llm.options import LlmOptions
from nonanswer.classifiers.llm.prompts import Prompts
from nonanswer.classifiers.llm.replies import find_evidence
from nonanswer.classifiers.llm.session import DryRun, Session
from nonanswer.classifiers.llm.strategies import Strategies
from nonanswer.classifiers.llm.tasks import LlmLabel, hash_json
from nonanswer.classifiers.llm.usage import Metered, Usage
from nonanswer.records import Exchange, Verdict
from nonanswer.taxonomy import CLARITY_OF, EVASION

CANDIDATES = 5
"""How many of the local model's likeliest labels a cascade shows the LLM."""
RANKED_AT_ONCE = 10_000
"""A cascade's share is of the rows that are judged together, so `analyze` hands over about this many."""


class LlmJudge(Metered):
    """Sends nothing until it is asked to judge."""

    def __init__(self, model: str, options: LlmOptions) -> None:
        endpoint, prompts = Endpoint(options.base_url), Prompts(options.prompts)
        self.name = f"llm:{model} ({options.strategy})"
        self.fingerprint = hash_json(
            endpoint.url,
            model,
            prompts.sources,
            options.model_dump(include={"strategy", "samples", "batch_size", "shots", "reply_tokens"}),
            [row.to_prompt() for rows in read_contrasts().values() for row in rows],
            [(row.exchange.digest, row.evasion) for row in options.examples],
        )
        self.server = endpoint.origin
        self.rows_at_once = 8 * options.workers * options.rows_per_call  # Keeps every worker busy.
        self._options = options
        self._settings = (model, endpoint, options, prompts)
        self._start(Session(*self._settings))

    def _start(self, session: Session) -> None:
        self.usage = session.usage
        self._strategies = Strategies(session)

    def judge(self, exchanges: Sequence[Exchange]) -> list[Verdict]:
        ask = {
            "guide": self._strategies.guide,
            "zero-shot": self._strategies.zero_shot,
            "few-shot": self._strategies.few_shot,
            "staged": self._strategies.staged,
        }[self._options.strategy]
        return [self._make_verdict(*pair) for pair in zip(exchanges, ask(exchanges), strict=True)]

    def estimate(self, exchanges: Iterable[Exchange]) -> Usage:
        rehearsal = copy(self)
        rehearsal._start(DryRun(*self._settings))
        rehearsal.classify(exchanges)
        return rehearsal.usage

    def _make_verdict(self, exchange: Exchange, found: LlmLabel) -> Verdict:
        if found.label is None:
            return Verdict(exchange, "failed", self.name, reason=found.reason)
        return Verdict(
            exchange,
            "classified",
            self.name,
            clarity=CLARITY_OF[found.label],
            evasion=found.label,
            unsure=None if found.sure is None else not found.sure,
            evidence=find_evidence(found, exchange.answer),
            reason=found.reason,
            second_choice=found.second,
        )


class Cascade(LlmJudge):
    """A local model that hands the rows it is unsure of to an LLM. A verdict's `model` says who decided."""

    def __init__(self, model: str, options: LlmOptions, local: Classifier) -> None:
        super().__init__(model, options)
        self.fingerprint = hash_json(self.fingerprint, local.fingerprint, options.share, options.sure_from)
        if options.share < 1:
            self.rows_at_once = RANKED_AT_ONCE
        self._local = local

    def judge(self, exchanges: Sequence[Exchange]) -> list[Verdict]:
        verdicts = self._local.judge(exchanges)
        sent = _select_doubtful(verdicts, self._options.share, self._options.sure_from)
        found = self._strategies.review(
            [exchanges[i] for i in sent], [_rank_labels(verdicts[i]) for i in sent]
        )
        for i, label in zip(sent, found, strict=True):
            verdicts[i] = self._make_verdict(exchanges[i], label)
        return verdicts


def _select_doubtful(verdicts: Sequence[Verdict], share: float, sure_from: float | None) -> list[int]:
    """Return the positions of the rows in doubt, least confident first, up to `share` of all the rows."""

    def in_doubt(verdict: Verdict) -> bool:
        if verdict.confidence is None:
            return True
        return bool(verdict.unsure) if sure_from is None else verdict.confidence < sure_from

    positions = [i for i, verdict in enumerate(verdicts) if in_doubt(verdict)]
    positions.sort(key=lambda i: (verdicts[i].confidence or 0.0, verdicts[i].exchange.id))
    return positions[: math.ceil(round(share * len(verdicts), 6))]


def _rank_labels(verdict: Verdict) -> tuple[str, ...]:
    """Return the local model's likeliest labels. One that knows only clarity ranks them by their level."""
    known = verdict.probabilities
    ranked = sorted(EVASION, key=lambda label: -known.get(label, known.get(CLARITY_OF[label], 0.0)))
    return tuple(ranked[:CANDIDATES]) if known else ()

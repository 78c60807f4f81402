"""An LLM as a classifier."""

from collections.abc import Iterable, Sequence
from copy import copy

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
from nonanswer.taxonomy import CLARITY_OF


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
        )

"""A local model that hands the rows it is unsure of to an LLM."""

import math
from collections.abc import Sequence

from nonanswer.classifiers.base import Classifier
from nonanswer.classifiers.llm.judge import LlmJudge
from nonanswer.classifiers.llm.options import LlmOptions
from nonanswer.classifiers.llm.tasks import hash_json
from nonanswer.records import Exchange, Verdict
from nonanswer.taxonomy import CLARITY_OF, EVASION

CANDIDATES = 5
RANKED_AT_ONCE = 10_000
"""A share is of the rows that are judged together, so `analyze` hands over up to this many."""


class Cascade(LlmJudge):
    """Each verdict's `model` names whichever of the two decided it."""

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
    """The positions of the rows in doubt, least confident first, up to `share` of all the rows."""

    def in_doubt(verdict: Verdict) -> bool:
        if verdict.confidence is None:
            return True
        return bool(verdict.unsure) if sure_from is None else verdict.confidence < sure_from

    positions = [i for i, verdict in enumerate(verdicts) if in_doubt(verdict)]
    positions.sort(key=lambda i: (verdicts[i].confidence or 0.0, verdicts[i].exchange.id))
    return positions[: math.ceil(round(share * len(verdicts), 6))]


def _rank_labels(verdict: Verdict) -> tuple[str, ...]:
    """The local model's likeliest labels. One that knows only clarity ranks them by their level."""
    known = verdict.probabilities
    ranked = sorted(EVASION, key=lambda label: -known.get(label, known.get(CLARITY_OF[label], 0.0)))
    return tuple(ranked[:CANDIDATES]) if known else ()

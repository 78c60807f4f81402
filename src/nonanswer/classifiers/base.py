"""What every classifier does."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence

from nonanswer.records import Exchange, Measurement, Results, Status, Verdict


class Classifier(ABC):
    name: str
    """What result rows show in their `model` column."""
    fingerprint: str
    """Changes whenever the verdicts could, so that stored verdicts are reused only for the same model."""
    measurements: Sequence[Measurement] = ()
    rows_at_once: int = 32
    """How many rows `analyze` hands over at a time. An interrupted run loses at most these."""

    @abstractmethod
    def judge(self, exchanges: Sequence[Exchange]) -> list[Verdict]:
        """One verdict for each exchange, in order. Each has a whole question and a reply."""

    def classify(self, exchanges: Iterable[Exchange]) -> Results:
        """One verdict for each exchange, in order. One with nothing to judge gets a status and no label."""
        checked = [(exchange, _obstacle(exchange)) for exchange in exchanges]
        judged = iter(self.judge([exchange for exchange, status in checked if status is None]))
        return Results(
            Verdict(exchange, status, self.name) if status else next(judged) for exchange, status in checked
        )


def _obstacle(exchange: Exchange) -> Status | None:
    if exchange.cut_off:
        return "cut_off"
    if not exchange.question.strip():
        return "no_question"
    if not exchange.answer.strip():
        return "no_answer"
    return None

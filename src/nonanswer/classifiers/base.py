"""What every classifier does."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence

from nonanswer._util.arguments import check_type
from nonanswer.classifiers.speech import has_question, has_speech, is_foreign_exchange
from nonanswer.records import Exchange, Measurement, Verdict, Verdicts, check_exchange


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

    def classify(self, exchanges: Iterable[Exchange]) -> Verdicts:
        """One verdict for each exchange, in order. One with nothing to judge gets a status and no label."""
        check_type(exchanges, Iterable, "classify", "a list of exchanges")
        checked = [(exchange, self._refuse(exchange)) for exchange in exchanges]
        judged = iter(self.judge([exchange for exchange, refusal in checked if refusal is None]))
        return Verdicts(refusal or next(judged) for _, refusal in checked)

    def _refuse(self, exchange: Exchange) -> Verdict | None:
        check_exchange(exchange, "classify", ("question", "answer"))
        if exchange.cut_off:
            return Verdict(exchange, "cut_off", self.name)
        if not has_question(exchange.question):
            return Verdict(exchange, "no_question", self.name)
        if not has_speech(exchange.answer):
            return Verdict(exchange, "no_answer", self.name)
        if is_foreign_exchange(exchange.question, exchange.answer):
            return Verdict(exchange, "failed", self.name, reason="This is not English. Translate it first.")
        return None

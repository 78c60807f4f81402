"""Classifying a stream of exchanges in batches, here or on a cluster's workers."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor
from dataclasses import dataclass, replace
from itertools import islice
from threading import Lock

from nonanswer.classifiers.base import Classifier
from nonanswer.errors import NonanswerError
from nonanswer.pipeline.executors import in_order
from nonanswer.pipeline.journal import Journal
from nonanswer.records import Exchange, Verdict

Classify = Callable[[list[Exchange]], list[Verdict]]

_loading = Lock()
_loaded: dict[str, Classifier] = {}


@dataclass(frozen=True, slots=True)
class OnWorker:
    """Classifies on a worker, which loads the model for itself, once."""

    load: Callable[[], Classifier]
    fingerprint: str
    run: str
    """A worker outlives the run, and the next may want other settings."""

    def __call__(self, exchanges: list[Exchange]) -> list[Verdict]:
        with _loading:
            if self.run not in _loaded:
                _loaded.clear()
                try:
                    _loaded[self.run] = self.load()
                except NonanswerError as error:
                    raise NonanswerError(f"On a worker: {error}") from error
            classifier = _loaded[self.run]
        if classifier.fingerprint != self.fingerprint:
            raise NonanswerError(
                "A worker has a different model from this machine. "
                "Install the same version of nonanswer, and the same model folder, on both."
            )
        return list(classifier.classify(exchanges))


def classify_in_batches(
    exchanges: Iterable[Exchange], classify: Classify, size: int, executor: Executor, journal: Journal
) -> Iterator[tuple[list[Verdict], int]]:
    """Each batch's verdicts, in order, and how many of them an interrupted run had already reached."""
    sent: deque[list[tuple[Exchange, Verdict | None]]] = deque()

    def unknown() -> Iterator[list[Exchange]]:
        rest = iter(exchanges)
        while batch := [(exchange, journal.find(exchange)) for exchange in islice(rest, size)]:
            sent.append(batch)
            # The user's other columns are nothing to the model, so they stay on this machine.
            yield [replace(exchange, extra={}) for exchange, known in batch if known is None]

    for fresh in in_order(executor, classify, unknown()):
        journal.add(fresh)
        batch, new = sent.popleft(), iter(fresh)
        verdicts = [known or replace(next(new), exchange=exchange) for exchange, known in batch]
        yield verdicts, len(batch) - len(fresh)

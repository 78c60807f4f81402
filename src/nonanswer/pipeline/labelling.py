"""Classifying exchanges in batches, here or on a cluster's workers, and never twice."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import groupby, islice
from threading import Lock

from nonanswer._util.text import squeeze
from nonanswer.classifiers.base import Classifier
from nonanswer.errors import NonanswerError
from nonanswer.pipeline.executors import Inline, in_order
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


class ReadingJudge:
    """Runs the default model for the transcript reader, and keeps its verdicts for the labelling step."""

    def __init__(
        self,
        load: Callable[[], Classifier],
        warn: Callable[[str], None],
        progress: Callable[[int, int], None],
    ) -> None:
        self._load, self._warn, self._progress = load, warn, progress
        self._verdicts: dict[tuple[str, str, str, bool], Verdict] = {}

    @cached_property
    def _model(self) -> Classifier:
        return self._load()

    @cached_property
    def _journal(self) -> Journal:
        return Journal(self._model.fingerprint, self._warn)

    def __call__(self, exchanges: Sequence[Exchange]) -> list[Verdict]:
        """Give the verdict on each candidate, from this run, an interrupted one or the model."""
        unknown = [key for key in dict.fromkeys(map(_texts, exchanges)) if key not in self._verdicts]
        if unknown:
            bare = [Exchange(question, answer, turn, cut_off=cut) for question, answer, turn, cut in unknown]
            batches = split_evenly(bare, self._model.rows_at_once)
            self._progress(done := 0, len(bare))
            for verdicts, _ in classify_batches(batches, self._model.classify, Inline(), self._journal):
                self._verdicts.update((_texts(verdict.exchange), verdict) for verdict in verdicts)
                self._progress(done := done + len(verdicts), len(bare))
        return [replace(self._verdicts[_texts(exchange)], exchange=exchange) for exchange in exchanges]

    def find(self, exchange: Exchange, classifier: Classifier) -> Verdict | None:
        """Give the verdict that the reader has already had, if it had it from this classifier."""
        verdict = self._verdicts.get(_texts(exchange))
        if verdict is None or classifier.fingerprint != self._model.fingerprint:
            return None
        return replace(verdict, exchange=exchange)

    def finish(self) -> None:
        """Take the verdicts out of the journal, once the run needs no resuming."""
        if self._verdicts:
            self._journal.forget(verdict.exchange for verdict in self._verdicts.values())


def _texts(exchange: Exchange) -> tuple[str, str, str, bool]:
    """All that a local model reads of an exchange."""
    return exchange.question, exchange.answer, exchange.context, exchange.cut_off


def split_evenly(exchanges: Iterable[Exchange], size: int) -> Iterator[list[Exchange]]:
    """Split exchanges into batches of `size`, in order."""
    rest = iter(exchanges)
    while batch := list(islice(rest, size)):
        yield batch


def split_by_reply(exchanges: Sequence[Exchange], size: int) -> list[list[int]]:
    """Split the exchanges' indexes into batches that keep each reply together, for an LLM to read once."""
    firsts: dict[str, int] = {}
    replies = [firsts.setdefault(squeeze(each.answer), index) for index, each in enumerate(exchanges)]
    batches: list[list[int]] = []
    for _, indexes in groupby(sorted(range(len(replies)), key=replies.__getitem__), replies.__getitem__):
        if not batches or len(batches[-1]) >= size:
            batches.append([])
        batches[-1] += indexes
    return batches


def classify_batches(
    batches: Iterable[list[Exchange]],
    classify: Classify,
    executor: Executor,
    journal: Journal,
    recall: Callable[[Exchange], Verdict | None] = lambda _: None,
) -> Iterator[tuple[list[Verdict], int]]:
    """Yield each batch's verdicts, in order, and how many of them an interrupted run had reached.

    `recall` gives the verdict on an exchange that needs no classifying.
    """
    sent: deque[tuple[list[Exchange], list[Verdict | None], int]] = deque()

    def unknown() -> Iterator[list[Exchange]]:
        for batch in batches:
            recalled = list(map(recall, batch))
            known = [each or stored for each, stored in zip(recalled, journal.find(batch), strict=True)]
            sent.append((batch, known, recalled.count(None) - known.count(None)))
            # The user's other columns are nothing to the model, so they stay on this machine.
            pending = (exchange for exchange, each in zip(batch, known, strict=True) if each is None)
            yield [replace(exchange, extra={}, thread="", topic="") for exchange in pending]

    for fresh in in_order(executor, classify, unknown()):
        journal.add(fresh)
        (batch, known, resumed), new = sent.popleft(), iter(fresh)
        pairs = zip(batch, known, strict=True)
        yield [each or replace(next(new), exchange=exchange) for exchange, each in pairs], resumed

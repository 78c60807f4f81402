"""One run of `analyze`: read every input, match the corrections, then classify."""

import os
import secrets
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from pathlib import Path
from typing import Self

from nonanswer._util.files import local_path, refuse_overwrite
from nonanswer._util.text import count
from nonanswer.classifiers.base import Classifier
from nonanswer.classifiers.llm.options import LlmOptions
from nonanswer.classifiers.llm.usage import Metered
from nonanswer.classifiers.loading import load
from nonanswer.errors import NonanswerError
from nonanswer.pipeline.corrections import Corrections, own_correction, read_corrections
from nonanswer.pipeline.derived import Seen
from nonanswer.pipeline.executors import open_executor
from nonanswer.pipeline.inputs import Source, find_inputs
from nonanswer.pipeline.journal import Journal
from nonanswer.pipeline.labelling import Classify, OnWorker, classify_in_batches
from nonanswer.pipeline.spool import Spool
from nonanswer.reading.inputs import Reader
from nonanswer.records import Exchange, Verdict


@dataclass(frozen=True, slots=True)
class Settings:
    reader: Reader = field(default_factory=Reader)
    model: str | Path | Classifier | None = None
    llm: LlmOptions | None = None
    threads: int | None = None
    scheduler: str | None = None
    corrections: Sequence[str | Path] = ()
    outputs: Sequence[Path] = ()
    """The files that the caller will write. The run stops early if that would destroy anything."""


class Listener:
    """Is told how a run is going. This one keeps it to itself."""

    def say(self, message: str) -> None: ...

    def warn(self, message: str) -> None: ...

    def fail(self, message: str) -> None: ...

    def progress(self, done: int, total: int) -> None: ...


class Analysis:
    """Use it in a `with` block, and write the results inside it: only then does the run count as finished."""

    def __init__(self, settings: Settings, listener: Listener) -> None:
        self._settings, self._listener = settings, listener
        self._corrections = [read_corrections(path) for path in settings.corrections]
        self._journal: Journal | None = None
        self.exchanges: Spool[Exchange] = Spool()
        self.verdicts: Spool[Verdict] = Spool()
        self.inputs_read = 0
        self.warnings: list[str] = []
        self.failures: list[str] = []
        """What was not handled: each input that could not be read, and the rows that the model failed on."""
        self.notices: list[str] = []
        """The warnings and failures as they may be published: with nothing from a file that was not read."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, error: type[BaseException] | None, *_: object) -> None:
        if self._journal:
            if error is None:
                self._journal.forget(self.exchanges)
            self._journal.close()
        self.exchanges.close()
        self.verdicts.close()

    @cached_property
    def classifier(self) -> Classifier:
        return _load(self._settings.model, self._settings.threads, self._settings.llm)

    def read(self, given: Iterable[Source]) -> None:
        """Read files, folders and patterns. A bad file gives a failure and no rows; the rest go on."""
        inputs = find_inputs(given, self._listener.say, self._fail)
        paths = [*(each.source for each in inputs), *self._settings.corrections]
        refuse_overwrite(self._settings.outputs, list(map(local_path, paths)))
        seen = None
        for number, (source, name, is_derived) in enumerate(inputs, 1):
            unread = f"{name}: could not be read, so none of its questions are here."
            exchanges = self._settings.reader.read(source, name, self.warn)
            if is_derived and len(inputs) > 1:
                seen = seen or Seen(self.exchanges, self._listener.say)
                exchanges = seen.new_among(exchanges, name)
            try:
                added = self.add(exchanges)
            except NonanswerError as error:
                self._fail(str(error), unread)
            except OSError as error:
                self._fail(f"{name}: {error.strerror or error}.", unread)
            else:
                if len(inputs) > 1:
                    self._listener.say(f"Read {number} of {len(inputs)}: {name} ({count(added, 'question')})")

    def add(self, exchanges: Iterable[Exchange]) -> int:
        """Take the exchanges of one input, all or none."""
        added = self.exchanges.extend(map(_checked, exchanges))
        self.inputs_read += 1
        return added

    def classify(self) -> None:
        """Fill `verdicts`, one for each exchange."""
        corrections = Corrections(self._corrections, self.exchanges, self.warn)
        self._protect(corrections)
        self.verdicts.extend(map(corrections.apply, self._classified()))
        self._protect(corrections)  # Somebody may have been correcting the last results meanwhile.

    def warn(self, message: str) -> None:
        self.warnings.append(message)
        self.notices.append(message)
        self._listener.warn(message)

    def _fail(self, message: str, notice: str = "") -> None:
        self.failures.append(message)
        self.notices.append(notice or message)
        self._listener.fail(message)

    def _protect(self, corrections: Corrections) -> None:
        for output in self._settings.outputs:
            corrections.refuse_loss(output)

    def _classified(self) -> Iterator[Verdict]:
        settings, listener = self._settings, self._listener
        self._journal = Journal(self.classifier.fingerprint, listener.warn)
        classify: Classify = self._on_worker() if settings.scheduler else self.classifier.classify
        size = max(self.classifier.rows_at_once, 4 * (settings.threads or 0))
        done = resumed = failed = 0
        cause = ""
        with open_executor(settings.scheduler, listener.say) as executor:
            listener.progress(0, len(self.exchanges))
            for verdicts, known in classify_in_batches(
                self.exchanges, classify, size, executor, self._journal
            ):
                done, resumed = done + len(verdicts), resumed + known
                listener.progress(done, len(self.exchanges))
                for verdict in verdicts:
                    if verdict.status == "failed":
                        failed += 1
                        cause = (
                            cause
                            or f"{verdict.exchange.source}, {verdict.exchange.location}: {verdict.reason}"
                        )
                yield from verdicts
        if resumed:
            listener.say(f"Resumed an interrupted run, which had labelled {count(resumed, 'row')}.")
        if failed:
            self._fail(f"{count(failed, 'row')} of {done} failed and got no label. The first is {cause}")

    def _on_worker(self) -> OnWorker:
        if isinstance(self.classifier, Metered):  # Calls from a cluster could be neither bounded nor counted.
            raise NonanswerError("--scheduler is for local models. For an LLM, drop it and raise --workers.")
        model = self._settings.model
        if isinstance(model, str | Path) and local_path(model).is_dir():
            model = os.path.realpath(local_path(model))
        # Dask already runs a task on each of a worker's threads.
        loader = partial(_load, model, self._settings.threads or 1, self._settings.llm)
        return OnWorker(loader, self.classifier.fingerprint, secrets.token_hex(8))


def _load(model: str | Path | Classifier | None, threads: int | None, llm: LlmOptions | None) -> Classifier:
    return model if isinstance(model, Classifier) else load(model, threads=threads, llm=llm)


def _checked(exchange: Exchange) -> Exchange:
    """A mistyped correction is its own file's fault, and must not stop the others later."""
    own_correction(exchange)
    return exchange

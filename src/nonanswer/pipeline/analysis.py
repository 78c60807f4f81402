"""One run of `analyze`: read every input, match the corrections, then classify."""

import os
import secrets
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from functools import cache, cached_property, partial
from pathlib import Path
from typing import Self

from nonanswer._util.files import local_path, refuse_overwrite
from nonanswer._util.text import count
from nonanswer.classifiers.base import Classifier
from nonanswer.classifiers.encoder.manifest import read_packaged_manifest
from nonanswer.classifiers.encoder.model import Encoder
from nonanswer.classifiers.llm.options import LlmOptions
from nonanswer.classifiers.llm.usage import Metered
from nonanswer.classifiers.loading import DEFAULT_MODEL, load, load_default
from nonanswer.errors import NonanswerError
from nonanswer.findings.threads import add_threads
from nonanswer.findings.topics import Topics, add_topics, resolve_topics
from nonanswer.matching import RowKey, SourceHash
from nonanswer.pipeline.corrections import Corrections, CorrectionsFile, insert_added, own_review
from nonanswer.pipeline.executors import open_executor
from nonanswer.pipeline.inputs import Duplicates, find_inputs
from nonanswer.pipeline.journal import Journal
from nonanswer.pipeline.labelling import (
    Classify,
    OnWorker,
    ReadingJudge,
    classify_batches,
    split_by_reply,
    split_evenly,
)
from nonanswer.pipeline.protection import refuse_loss
from nonanswer.pipeline.spool import Spool
from nonanswer.reading.inputs import Reader
from nonanswer.reading.tables.rows import Row
from nonanswer.reading.transcripts import Transcript
from nonanswer.records import Exchange, Missed, Omitted, Verdict, number_repeats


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
    topics: Topics | None = None
    topics_offline: bool = False


class Listener:
    """Is told how a run is going. This one keeps it to itself."""

    def say(self, message: str) -> None: ...

    def warn(self, message: str) -> None: ...

    def fail(self, message: str) -> None: ...

    def progress(self, stage: str, done: int, total: int) -> None:
        """`stage` is "Reading" or "Threads", for what is doubtful in one input, "Topics" or "Labelling"."""

    def read(self, name: str, transcript: Transcript) -> None: ...


class Analysis:
    """Use it in a `with` block, and write the results inside it: only then does the run count as finished."""

    def __init__(self, settings: Settings, listener: Listener) -> None:
        self.settings, self._listener = settings, listener
        self._files = [CorrectionsFile.read(path) for path in settings.corrections]
        if settings.topics_offline and settings.topics is None:
            raise NonanswerError(
                "--topics-offline says how to match topics. Add --topics auto or --topics FILE."
            )
        self._topics = None if settings.topics is None else resolve_topics(settings.topics)
        self._journal: Journal | None = None
        self._spools = ExitStack()
        self._duplicates = Duplicates(self.warn)
        self._copied_tables: set[str] = set()
        self._judge = ReadingJudge(self._default_model, listener.warn, partial(listener.progress, "Reading"))
        self.exchanges = self._spools.enter_context(Spool[Exchange]())
        self.verdicts = self._spools.enter_context(Spool[Verdict]())
        self.corrections = Corrections(self.warn)
        self.paths = [local_path(path).absolute() for path in settings.corrections]
        """The files that the run reads, which no output may replace."""
        if isinstance(settings.topics, str | Path):
            self.paths.append(local_path(settings.topics).absolute())
        self.inputs_read = 0
        self.missed: list[Missed] = []
        self.unread: list[Omitted] = []
        self.warnings: list[str] = []
        self.failures: list[str] = []
        """What was not handled: each input that could not be read, and the rows that the model failed on."""
        self.notices: list[str] = []
        """The warnings and failures as they may be published: with nothing from a file that was not read."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, error: type[BaseException] | None, *_: object) -> None:
        with self._spools:
            if error is None:
                if self._journal:
                    self._journal.forget(self.exchanges)
                self._judge.finish()

    @cached_property
    def classifier(self) -> Classifier:
        return _load(self.settings.model, self.settings.threads, self.settings.llm)

    def read(self, given: Iterable[str | Path]) -> None:
        """Read files, folders and patterns. A bad file gives a failure and no rows; the rest go on."""
        inputs = find_inputs(given, self._listener.say, self._fail)
        self.paths += [local_path(each.source).absolute() for each in inputs]
        refuse_overwrite(self.settings.outputs, self.paths)
        any_derived = any(each.is_derived for each in inputs)
        for number, each in enumerate(inputs, 1):
            name, before = each.name, len(self.exchanges)
            unread = f"{name}: could not be read, so none of its questions are here."
            try:
                with self.settings.reader.open(each.source, name, self._judge, self.warn) as content:
                    remember = number < len(inputs) and (any_derived or isinstance(content, Transcript))
                    self._add(name, content, is_derived=each.is_derived and number > 1, remember=remember)
            except NonanswerError as error:
                self._fail(str(error), unread)
            except OSError as error:
                self._fail(f"{name}: {error.strerror or error}.", unread)
            else:
                if len(inputs) > 1:
                    added = count(len(self.exchanges) - before, "question")
                    self._listener.say(f"Read {number} of {len(inputs)}: {name} ({added})")

    def read_rows(self, rows: Iterable[Row], name: str) -> None:
        """Read a table that is in memory."""
        self._add(name, self.settings.reader.read_rows(rows, name, self._judge, self.warn))

    def add(self, items: Sequence[Exchange | Verdict]) -> None:
        """Take exchanges as they are. Of an earlier verdict, the exchange and a person's review are kept."""
        exchanges = list(
            number_repeats(each.exchange if isinstance(each, Verdict) else each for each in items)
        )
        self._add("", exchanges)
        for item, exchange in zip(items, exchanges, strict=True):
            if isinstance(item, Verdict) and any(item.review.content):
                self.corrections.keep(exchange, item.review)

    def _add(
        self,
        name: str,
        content: Transcript | Iterable[Exchange],
        is_derived: bool = False,
        remember: bool = False,
    ) -> None:
        """Take the exchanges of one input, all or none, but for those that an earlier input has."""
        with Spool[Exchange]() as table:
            if isinstance(content, Transcript):
                exchanges: Sequence[Exchange] | Spool[Exchange] = content.exchanges
                hashes = {}
            else:
                exchanges, hashes = table, _spool_table(content, table)
            if is_derived:
                repeated = self._duplicates.find_in_derived(name, exchanges)
            elif isinstance(content, Transcript):
                repeated = self._duplicates.find_in_original(name, content.exchanges)
            else:
                repeated = set()
            if name in hashes and not repeated and self._duplicates.is_copied_table(name, hashes[name]):
                self._copied_tables.add(name)

            def kept() -> Iterator[Exchange]:
                for index, each in enumerate(exchanges):
                    if index not in repeated:
                        yield each if each.source_hash else replace(each, source_hash=hashes[each.source])

            added = self.exchanges.extend(kept())
            if remember:
                self._duplicates.add(kept())
        if isinstance(content, Transcript) and (added or not repeated):
            self._note_transcript(name, content)
        self.inputs_read += 1

    def _note_transcript(self, name: str, transcript: Transcript) -> None:
        self._listener.read(name, transcript)
        for warning in transcript.warnings:
            self.warn(warning)
        self.missed += transcript.missed
        self.unread += [Omitted(name, *part) for part in transcript.unread]

    def classify(self) -> None:
        """Fill `verdicts`, one for each exchange."""
        self._match_corrections()
        for message in describe_omissions(self.missed, self.unread):  # The report has its own part for these.
            self.warnings.append(message)
            self._listener.warn(message)
        self._annotate()
        self._protect()
        self.verdicts.extend(map(self.corrections.apply, self._classified()))
        for message in self._protect():  # Somebody may have been correcting the last results meanwhile.
            self._listener.warn(message)

    def warn(self, message: str) -> None:
        self.warnings.append(message)
        self.notices.append(message)
        self._listener.warn(message)

    def _fail(self, message: str, notice: str = "") -> None:
        self.failures.append(message)
        self.notices.append(notice or message)
        self._listener.fail(message)

    def _match_corrections(self) -> None:
        for exchange in self.exchanges:  # Corrected results may themselves be an input.
            if any((review := own_review(exchange)).content):
                self.corrections.keep(exchange, review)
        rows = list(map(RowKey.of, self.exchanges)) if self._files else []
        for file in self._files:
            self.corrections.add_file(file, rows, self.settings.reader.aliases, self._duplicates.originals)
        added = {(each.source, each.location, each.question) for each in self.corrections.added}
        self.missed = [
            Missed(each, why)
            for each, why in self.missed
            if (each.source, each.location, each.question) not in added
        ]

    def _annotate(self) -> None:
        """Add the rows that a person added, and give every row its thread and its topic."""
        exchanges = insert_added(self.exchanges, self.corrections.added)
        self._rewrite(
            add_threads(exchanges, self._default_model, partial(self._listener.progress, "Threads"))
        )
        if self._topics:
            progress, offline = partial(self._listener.progress, "Topics"), self.settings.topics_offline
            self._rewrite(add_topics(self.exchanges, self._topics, offline=offline, progress=progress))

    def _rewrite(self, exchanges: Iterable[Exchange]) -> None:
        spool = self._spools.enter_context(Spool[Exchange]())
        spool.extend(exchanges)
        self.exchanges = spool

    def _protect(self) -> list[str]:
        reviews, aliases = self.corrections, self.settings.reader.aliases
        return refuse_loss(self.settings.outputs, self.exchanges, reviews.matched, reviews.unmatched, aliases)

    def _classified(self) -> Iterator[Verdict]:
        """The model's verdicts, in the exchanges' order."""
        size = max(self.classifier.rows_at_once, 4 * (self.settings.threads or 0))
        if not isinstance(self.classifier, Metered):
            return self._label(split_evenly(self.exchanges, size))
        exchanges = list(self.exchanges)
        batches = split_by_reply(exchanges, size)
        verdicts = self._label([exchanges[index] for index in batch] for batch in batches)
        found = dict(zip((index for batch in batches for index in batch), verdicts, strict=True))
        return (found[index] for index in range(len(exchanges)))

    def _label(self, batches: Iterable[list[Exchange]]) -> Iterator[Verdict]:
        settings, listener = self.settings, self._listener
        self._journal = Journal(self.classifier.fingerprint, listener.warn)
        classify: Classify = self._on_worker() if settings.scheduler else self.classifier.classify
        done = resumed = failed = 0
        cause = ""
        with open_executor(settings.scheduler, listener.say) as executor:
            listener.progress("Labelling", 0, len(self.exchanges))
            for verdicts, known in classify_batches(batches, classify, executor, self._journal, self._recall):
                done, resumed = done + len(verdicts), resumed + known
                listener.progress("Labelling", done, len(self.exchanges))
                for verdict in filter(self._has_failed, verdicts):
                    failed += 1
                    cause = cause or f"{_place(verdict.exchange)}: {verdict.reason}"
                yield from verdicts
        if resumed:
            listener.say(f"Resumed an interrupted run, which had labelled {count(resumed, 'row')}.")
        if failed:
            self._fail(f"{count(failed, 'row')} of {done} failed and got no label. The first is {cause}")

    def _has_failed(self, verdict: Verdict) -> bool:
        """Whether the model failed on a row, and no person has settled it."""
        if verdict.status != "failed":
            return False
        correction = self.corrections.matched.get((verdict.exchange.source, verdict.exchange.id))
        return correction is None or verdict.reviewed(correction.review).status == "failed"

    def _recall(self, exchange: Exchange) -> Verdict | None:
        if exchange.source in self._copied_tables:
            reason = f"A copy of {self._duplicates.originals[exchange.source]}."
            return Verdict(exchange, "duplicate", self.classifier.name, reason=reason)
        return self._judge.find(exchange, self.classifier)

    def _default_model(self) -> Encoder:
        """The model that finds questions and threads, not loaded again if it is the one that labels."""
        model = self.settings.model
        shared = model in (None, "default") or isinstance(model, Classifier)
        if (
            shared
            and isinstance(self.classifier, Encoder)
            and self.classifier.fingerprint == _default_fingerprint()
        ):
            return self.classifier
        return load_default(self.settings.threads)

    def _on_worker(self) -> OnWorker:
        if isinstance(self.classifier, Metered):  # Calls from a cluster could be neither bounded nor counted.
            raise NonanswerError("--scheduler is for local models. For an LLM, drop it and raise --workers.")
        model = self.settings.model
        if isinstance(model, str | Path) and local_path(model).is_dir():
            model = os.path.realpath(local_path(model))
        # Dask already runs a task on each of a worker's threads.
        loader = partial(_load, model, self.settings.threads or 1, self.settings.llm)
        return OnWorker(loader, self.classifier.fingerprint, secrets.token_hex(8))


def describe_omissions(missed: Sequence[Missed], unread: Sequence[Omitted]) -> list[str]:
    """Say how many likely questions got no row, and which parts went unread, without quoting either."""
    lines = []
    if missed:
        places = _first_few(list(dict.fromkeys(_place(each.exchange) for each in missed)))
        lines.append(f"{count(len(missed), 'likely question')} got no row: {places}.")
    if unread:
        causes = defaultdict(list)
        for part in unread:
            causes[part.source, part.why].append(part.location)
        places = _first_few(
            [
                f"{source}, {first}{f' and {len(rest):,} more' if rest else ''} ({why})"
                for (source, why), (first, *rest) in causes.items()
            ]
        )
        lines.append(f"{count(len(unread), 'part')} went unread: {places}.")
    return [f"{line} `nonanswer parse` shows the words." for line in lines]


def _first_few(places: Sequence[str]) -> str:
    return "; ".join(places[:3]) + (f"; and {len(places) - 3:,} more" if len(places) > 3 else "")


def _place(exchange: Exchange) -> str:
    return ", ".join(filter(None, (exchange.source, exchange.location)))


@cache
def _default_fingerprint() -> str:
    return read_packaged_manifest(DEFAULT_MODEL).identify()[1]


def _load(model: str | Path | Classifier | None, threads: int | None, llm: LlmOptions | None) -> Classifier:
    return model if isinstance(model, Classifier) else load(model, threads=threads, llm=llm)


def _spool_table(exchanges: Iterable[Exchange], spool: Spool[Exchange]) -> dict[str, str]:
    """Put the rows of a table into `spool`, and return the hash of each source among them."""
    hashes: defaultdict[str, SourceHash] = defaultdict(SourceHash)

    def checked(exchange: Exchange) -> Exchange:
        own_review(exchange)  # A mistyped correction is its own file's fault, and must not stop the others.
        hashes[exchange.source].add_pair(exchange)
        return exchange

    spool.extend(map(checked, exchanges))
    return {source: str(built) for source, built in hashes.items()}

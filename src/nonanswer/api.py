"""The Python interface: `analyze`, `parse`, `evaluate` and `train`."""

import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import fields
from functools import partial
from itertools import chain, islice
from os import PathLike
from pathlib import Path
from typing import Any

from nonanswer._util.arguments import (
    PathName,
    check_aliases,
    check_number,
    check_path,
    check_person,
    check_threads,
    check_type,
)
from nonanswer.classifiers.base import Classifier
from nonanswer.classifiers.loading import load_default
from nonanswer.errors import NonanswerError, require
from nonanswer.findings.topics import Topics
from nonanswer.pipeline.analysis import Analysis, Listener, Settings
from nonanswer.pipeline.labelling import ReadingJudge
from nonanswer.reading.columns import Columns
from nonanswer.reading.inputs import Reader, identify_exchanges, items_of, python_rows
from nonanswer.reading.labelled import read_labels, read_predictions
from nonanswer.reading.transcripts import Transcript, read_transcript
from nonanswer.records import Exchange, Verdict, check_exchange
from nonanswer.results import Results
from nonanswer.scoring import evaluation
from nonanswer.scoring.resampling import RESAMPLES, SEED

Progress = Callable[[str, int, int], None]
"""Is called with a stage, "Reading", "Threads", "Topics" or "Labelling", the steps done and in all."""

_ROWS = "rows"


def analyze(
    source: PathName | Iterable[Any],
    model: PathName | Classifier | None = None,
    *,
    answerers: str | Sequence[str] = (),
    aliases: Mapping[str, str] | None = None,
    columns: Columns | Mapping[str, str] | None = None,
    corrections: PathName | Sequence[PathName] = (),
    encoding: str | None = None,
    topics: Topics | None = None,
    topics_offline: bool = False,
    threads: int | None = None,
    scheduler: str | None = None,
    progress: Progress | None = None,
) -> Results:
    """Find each question in `source`, and label its reply.

    Args:
        source: A path, folder or pattern, or a list of them; a DataFrame; a transcript or results; or rows,
            each a dictionary, a (question, answer) pair or an `Exchange`.
        model: "default", "large", a model folder, a Hugging Face id, "llm:NAME", or what `load` returned.
        answerers: Who answers in the transcripts. By default that is inferred.
        aliases: The person whom each speaker label stands for, as in {"SPEAKER_00": "Ann Ross"}.
        columns: Which of a table's columns holds what, as in {"question": "Frage", "answer": "Antwort"}.
        corrections: Corrected results, or the files that a report saved.
        encoding: The encoding of text files. By default it is detected.
        topics: Give each question a topic: "auto" to find them, a file of topics, or a dictionary such as
            {"Transport": "buses, ferries"}. The first use downloads a model of 24 MB.
        topics_offline: Match topics without that download, less accurately.
        threads: How many rows a local model works on at once. By default, one a core.
        scheduler: The address of a Dask cluster to classify on.
        progress: Is called with the stage, the rows done and the rows in all.

    Returns:
        The verdicts. A file that could not be read is in `.failures`. Each failure and warning is also
        given as a Python warning.

    Raises:
        NonanswerError: If an argument is wrong, or no input can be read.
    """
    if not (model is None or isinstance(model, Classifier)):
        model = check_path(model, "model")
    reader = _reader(answerers, aliases, encoding, columns)
    files = [check_path(path, "corrections") for path in _listed(corrections, "corrections")]
    check_type(scheduler, str | None, "scheduler", "an address")
    check_type(topics_offline, int | None, "topics_offline", "True or False")
    settings = Settings(
        reader,
        model,
        threads=check_threads(threads),
        scheduler=scheduler,
        corrections=files,
        topics=topics,
        topics_offline=topics_offline,
    )
    items = iter(items_of(source, "source"))
    first = list(islice(items, 1))
    items = chain(first, items)
    collector = _Collector(progress)
    with Analysis(settings, collector) as run:
        if first and isinstance(first[0], str | PathLike):
            run.read([check_path(item, "source") for item in items])
        elif first and isinstance(first[0], Exchange | Verdict):
            run.add(list(_records(items)))
        else:
            run.read_rows(python_rows(items, _ROWS), _ROWS)
        if not run.inputs_read:
            raise NonanswerError("\n".join(run.failures))
        run.classify()
        results = Results.of(run, collector.transcripts)
    for message in results.failures + results.warnings:
        warnings.warn(message, stacklevel=2)
    return results


def parse(
    source: PathName,
    *,
    answerers: str | Sequence[str] = (),
    aliases: Mapping[str, str] | None = None,
    encoding: str | None = None,
    threads: int | None = None,
    progress: Progress | None = None,
) -> Transcript:
    """Read a transcript as `analyze` does, and label nothing.

    Args:
        source: The path of a transcript or of a speaker/text table, or "-" for standard input.
        answerers, aliases, encoding, threads, progress: As for `analyze`.

    Returns:
        Its `.turns` and `.exchanges`, and what got no row: `.missed`, `.unread` and `.skipped`.
    """
    path, reader, threads = (
        Path(check_path(source, "source")),
        _reader(answerers, aliases, encoding),
        check_threads(threads),
    )
    listener = _Collector(progress)
    judge = ReadingJudge(partial(load_default, threads), warnings.warn, partial(listener.progress, "Reading"))
    try:
        transcript = read_transcript(path, reader.answerers, reader.aliases, encoding=encoding, judge=judge)
    except OSError as error:
        raise NonanswerError(f"{path}: {error.strerror or error}.") from error
    judge.finish()
    return identify_exchanges(transcript)


def evaluate(
    predictions: Any, gold: Any, *, against: Any = None, seed: int = SEED, resamples: int = RESAMPLES
) -> evaluation.Evaluation:
    """Score predictions against gold labels, with 95% intervals.

    Args:
        predictions: The path of results or of a table of labels; `Results`; a DataFrame; or a list of labels.
        gold: The reference labels, in any of those forms. Of results, only a person's labels are used.
        against: Other predictions, for a paired test.
        seed: The seed of the resampling.
        resamples: How many resamples each interval is from.
    """
    check_number(seed, 0, "seed")
    check_number(resamples, 100, "resamples")
    others = None if against is None else read_predictions(against)
    return evaluation.evaluate(
        read_predictions(predictions), read_labels(gold), against=others, seed=seed, resamples=resamples
    )


def train(
    recipe: PathName | None = None,
    data: PathName | None = None,
    output: PathName | None = None,
    *,
    test: PathName | None = None,
    device: str | None = None,
    start_from: PathName | None = None,
    model_labels: bool = False,
) -> Path:
    """Fine-tune a model. Call it again to resume. This needs the `train` extra.

    Args:
        recipe: A TOML recipe. Without one, training goes on from `start_from`.
        data: A labelled table, or the name of a data set on the Hugging Face hub. Required.
        output: The new model folder. Required.
        test: A labelled table to score for the model's card.
        device: "cpu" or "cuda". By default, a GPU if there is one.
        start_from: "default", which is the default, "large" or a model folder.
        model_labels: Also learn from the labels that a model gave in a results file.

    Returns:
        The model folder, which `load` and `analyze` take.
    """
    data, output = check_path(data, "data"), check_path(output, "output")
    optional = {"recipe": recipe, "test": test, "start_from": start_from}
    plan, scored, start = (
        None if value is None else check_path(value, name) for name, value in optional.items()
    )
    check_type(device, str | None, "device", "'cpu' or 'cuda'")
    require("train", "torch", "transformers", "onnx", "onnxscript", "sklearn")
    from nonanswer.training import run

    return run.train(plan, data, output, scored, device, start_from=start, model_labels=model_labels)


class _Collector(Listener):
    def __init__(self, progress: Progress | None) -> None:
        if progress is not None:
            check_type(progress, Callable, "progress", "a function")
        self._progress = progress
        self.transcripts: dict[str, Transcript] = {}

    def progress(self, stage: str, done: int, total: int) -> None:
        if self._progress:
            self._progress(stage, done, total)

    def read(self, name: str, transcript: Transcript) -> None:
        self.transcripts[name] = transcript


def _reader(answerers: Any, aliases: Any, encoding: Any, columns: Any = None) -> Reader:
    names = [check_person(name, "answerers") for name in _listed(answerers, "answerers")]
    check_type(encoding, str | None, "encoding", "a name such as 'cp1252'")
    return Reader(_columns(columns), names, check_aliases(aliases), encoding)


def _columns(columns: Any) -> Columns:
    check_type(columns, Columns | Mapping | None, "columns", "a dictionary such as {'question': 'Frage'}")
    if not isinstance(columns, Mapping):
        return columns or Columns()
    known = [field.name for field in fields(Columns)]
    for field in columns:
        if field not in known:
            raise NonanswerError(f"columns: {field!r} is not one of {', '.join(known)}. Those are its keys.")
    return Columns(**{field: None if name is None else str(name) for field, name in columns.items()})


def _records(items: Iterable[Any]) -> Iterator[Exchange | Verdict]:
    for number, item in enumerate(items, 1):
        exchange = item.exchange if isinstance(item, Verdict) else item
        where = f"source, item {number}"
        check_exchange(exchange, where)
        yield item


def _listed(value: Any, argument: str) -> list[Any]:
    return [] if value is None else list(items_of(value, argument))

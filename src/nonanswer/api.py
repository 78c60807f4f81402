"""`nonanswer.analyze`."""

import warnings
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain, islice
from os import PathLike
from pathlib import Path
from typing import Any

from nonanswer.classifiers.base import Classifier
from nonanswer.errors import NonanswerError
from nonanswer.pipeline.analysis import Analysis, Listener, Settings
from nonanswer.reading.columns import Columns
from nonanswer.reading.inputs import Reader, python_rows
from nonanswer.reading.pairs import numbered
from nonanswer.records import Exchange, Results

_ROWS = "rows"


def analyze(
    source: str | Path | Iterable[Any],
    model: str | Path | Classifier | None = None,
    *,
    answerers: str | Sequence[str] = (),
    aliases: Mapping[str, str] | None = None,
    columns: Columns | None = None,
    corrections: str | Path | Sequence[str | Path] = (),
    threads: int | None = None,
    scheduler: str | None = None,
) -> Results:
    """Label each reply in `source`. The options are those of `nonanswer analyze`.

    `source` is a path, folder or pattern, or a list of them; a DataFrame; or rows, each a dictionary,
    a (question, answer) pair or an `Exchange`. If no input can be read, this raises `NonanswerError`.
    Anything else that the command would report is a Python warning.
    """
    reader = Reader(columns or Columns(), _listed(answerers), aliases or {})
    settings = Settings(reader, model, threads=threads, scheduler=scheduler, corrections=_listed(corrections))
    items = iter(_items(source))
    first = list(islice(items, 1))
    items = chain(first, items)
    with Analysis(settings, Listener()) as analysis:
        if first and isinstance(first[0], str | PathLike):
            analysis.read(items)
        elif first and isinstance(first[0], Exchange):
            analysis.add(numbered(items))
        else:
            analysis.add(reader.read_rows(python_rows(items, _ROWS), _ROWS, analysis.warn))
        if not analysis.inputs_read:
            raise NonanswerError("\n".join(analysis.failures))
        analysis.classify()
        for message in analysis.failures + analysis.warnings:
            warnings.warn(message, stacklevel=2)
        return Results(analysis.verdicts)


def _listed(value: Any) -> list[Any]:
    return [value] if isinstance(value, str | PathLike) else list(value)


def _items(source: Any) -> Iterable[Any]:
    if isinstance(source, str | PathLike | Mapping | Exchange):
        return [source]
    if hasattr(source, "notna"):  # pandas has several kinds of missing value.
        source = source.astype(object).where(source.notna(), None).to_dict("records")
    elif hasattr(source, "to_arrow") or hasattr(source, "to_pylist"):  # polars, pyarrow
        source = (source.to_arrow() if hasattr(source, "to_arrow") else source).to_pylist()
    items: Iterable[Any] = source
    return items

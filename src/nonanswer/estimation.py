"""The Python interface to rates: `sample` and `compare`."""

import glob
import zlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import asdict, dataclass, field, fields
from itertools import chain, islice
from numbers import Integral, Real
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from nonanswer._util.arguments import PathName, check_aliases, check_destinations, check_number, check_type
from nonanswer._util.cells import as_text
from nonanswer._util.files import local_path, mark_unedited, refuse_overwrite, whole_file
from nonanswer.errors import NonanswerError
from nonanswer.pipeline.protection import refuse_edited_text, refuse_loss
from nonanswer.rates.coding import Coding, Sheet
from nonanswer.rates.comparison import RateTable, Request, compare_rates
from nonanswer.rates.rows import ResultFiles, collect_rows, parse_conditions
from nonanswer.rates.sampling import draw_sample
from nonanswer.rates.tallies import labels_at
from nonanswer.reading.inputs import items_of, python_rows
from nonanswer.reading.labels import read_coded_label
from nonanswer.reading.results import parse_results, read_results
from nonanswer.reading.tables.formats import read_table
from nonanswer.reading.tables.rows import Row
from nonanswer.records import REJECTIONS, Measurement, Verdicts, make_frame
from nonanswer.reporting import comparison as words
from nonanswer.reporting.files import comparison as files
from nonanswer.reporting.html import comparison as plots
from nonanswer.reporting.outputs import check_outputs, write_table
from nonanswer.taxonomy import parse_label

if TYPE_CHECKING:
    import pandas

_METHODS_SUFFIXES = (".txt", ".md")
SUFFIXES = (".csv", ".jsonl", ".xlsx", ".parquet", ".svg", ".html", *_METHODS_SUFFIXES)


@dataclass(frozen=True, repr=False)
class Sample:
    """A random sample of questions for people to code.

    Attributes:
        rows: The coding sheet, in random order. It shows no label and no speaker's name.
        summary: How many rows were drawn, and the margin to expect.
    """

    rows: list[dict[str, str]]
    summary: str
    _inputs: Sequence[Path] = ()

    def save(self, *paths: PathName) -> None:
        """Write the sheet: as .xlsx with the codebook in it, or as .csv with the codebook beside it."""
        _save_sheets(self.rows, paths, self._inputs)

    def to_pandas(self) -> "pandas.DataFrame":
        """Give the sheet as a DataFrame. This needs pandas."""
        return make_frame(self.rows)

    def __repr__(self) -> str:
        return f"Sample: {self.summary}"


@dataclass(frozen=True, repr=False)
class Comparison(RateTable):
    """Rates with their 95% intervals, by group.

    Attributes:
        groups: Each group's `Rates`. Its `shares` are by label, and are empty where it has no rate.
        differences: Between the two groups that were named, or between the only two.
        agreement: The coders' agreement, if two coded the same rows.
        disagreements: The rows on which they differ, each with its `labels` by coder and the `settled` one.
    """

    measurements: tuple[Measurement, ...] = ()
    _inputs: Sequence[Path] = field(default=(), compare=False)

    @property
    def title(self) -> str:
        return words.title(self)

    @property
    def notes(self) -> list[str]:
        """What a reader needs in order to quote the rates. The first says whose they are."""
        return words.list_notes(self, self.measurements)

    @property
    def warnings(self) -> list[str]:
        """What to check before relying on the rates."""
        return [" ".join(caveat).strip() for caveat in words.find_caveats(self)]

    @property
    def methods(self) -> str:
        """A methods paragraph: data, model, sample, agreement and estimator."""
        return words.write_methods(self, self.measurements)

    def to_rows(self) -> list[dict[str, Any]]:
        """Give one row for each group, as the saved tables have them."""
        return list(files.rate_rows(self, self.notes[0]))

    def to_pandas(self) -> "pandas.DataFrame":
        """Give the rows as a DataFrame. This needs pandas."""
        return make_frame(self.to_rows())

    def to_dict(self) -> dict[str, Any]:
        """Give everything, as `--json` prints it."""
        found = {name: value for name, value in asdict(self).items() if not name.startswith("_")}
        return found | {name: getattr(self, name) for name in ("adjusted", "notes", "warnings", "methods")}

    def to_svg(self) -> str:
        """Draw the plot, with its notes: a line over time, or else a dot for each group."""
        return plots.render_plot(self, self.measurements)

    def to_panels(self) -> dict[str, str]:
        """Draw each label's part of the plot as a small SVG image of its own."""
        return plots.render_panels(self)

    def to_html(self) -> str:
        """Write a page that stands alone."""
        return plots.render_page(self, self.measurements)

    def save(self, *paths: PathName) -> None:
        """Write one or more files, all or none.

        Args:
            paths: Tables (.csv, .xlsx, .jsonl, .parquet), a plot (.svg), a page (.html), or the methods
                paragraph (.txt, .md).
        """
        texts = {".svg": self.to_svg, ".html": self.to_html}
        texts |= dict.fromkeys(_METHODS_SUFFIXES, lambda: f"{self.methods}\n")
        outputs = _check_outputs(paths, SUFFIXES, self._inputs)
        paragraphs = [path for path in outputs if path.suffix.casefold() in _METHODS_SUFFIXES]
        for path in paragraphs:
            refuse_edited_text(path, self.methods)
        with ExitStack() as stack:
            for path in outputs:
                scratch = stack.enter_context(whole_file(path))
                if render := texts.get(path.suffix.casefold()):
                    scratch.write_text(render(), encoding="utf-8")
                else:
                    write_table(files.as_table(self.to_rows()), scratch)
        for path in paragraphs:
            mark_unedited(path)

    def save_disagreements(self, path: PathName) -> None:
        """Write the disagreements as a sheet (.xlsx or .csv), to fill in and add to the coders' sheets."""
        if not self.disagreements:
            raise NonanswerError(f"{path}: there are no disagreements to write.")
        _save_sheets(list(files.disagreement_rows(self)), [path], self._inputs)

    def __repr__(self) -> str:
        rows = [words.table_header(self), *words.table_rows(self)]
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        lines = ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]
        return "\n".join([self.title, *lines, self.notes[0], *(f"Warning: {each}" for each in self.warnings)])


def sample(
    results: Any,
    n: int | None = None,
    *,
    by: str | Sequence[str] | None = None,
    seed: int = 0,
    margin: float | None = None,
) -> Sample:
    """Draw a random sample of the classified questions, for people to code blind.

    Args:
        results: A table that `analyze` wrote, its `Results` or a DataFrame; a list of those; or result rows.
        n: How many rows to draw.
        by: A column to stratify by. Each of its values gets the same number of rows.
        seed: The same seed draws the same rows, and a larger sample holds a smaller one.
        margin: In place of `n`, the margin wanted in each stratum, such as 0.05 for ±5 points.
    """
    if (n is None) == (margin is None):
        raise NonanswerError(
            "Give either the number of rows, such as -n 200, or a margin, such as --margin 0.05."
        )
    n, seed = None if n is None else check_number(n, 0, "n"), check_number(seed, 0, "seed")
    check_type(margin, Real | None, "margin", "a number such as 0.05")
    columns, (given, paths) = _names(by, "by"), _read_results(results)
    rows, summary = draw_sample(collect_rows(given, columns), columns, seed, n=n, margin=margin)
    return Sample(rows, summary, paths)


def compare(
    results: Any,
    by: str | Sequence[str] | None = None,
    *,
    where: Mapping[str, Any] | str | Sequence[str] | None = None,
    level: str = "clarity",
    count: str = "questions",
    coded: Any = None,
    settled: Any = None,
    difference: Sequence[str] | None = None,
    sort: str | None = None,
    event: str | None = None,
    cluster: str = "events",
    aliases: Mapping[str, str] | None = None,
) -> Comparison:
    """Find the rate of each label in each group, with its 95% interval.

    Args:
        results: A table that `analyze` wrote, its `Results` or a DataFrame; a list of those; or result rows.
        by: One or two columns, such as "speaker", "topic" or "month". Without one, all rows are one group.
        where: The rows to keep, as in {"topic": ["Tax", "Rail"]} or ["topic=Tax", "speaker!=Ann Ross"].
        level: "clarity" for the three labels, or "evasion" for the nine.
        count: "questions" or "threads".
        coded: The filled sheets of a `sample`, which adjust the rates for the model's mistakes. Each is a
            path, a DataFrame or a list of rows. Give one, a list, or a dictionary by the coder's name.
        settled: Sheet rows whose labels overrule the coders'.
        difference: The names of two groups, for the first one's rates minus the second's.
        sort: A label. The groups with the highest rate of it come first.
        event: The column that tells a table's events apart.
        cluster: "events" for intervals that describe events like these, or "replies" for only these events.
        aliases: The person whom a speaker's label stands for, as in {"THE PRESIDENT": "Ann Ross"}.
    """
    check_type(event, str | None, "event", "a column's name")
    request = Request(
        by=_names(by, "by"),
        where=tuple(parse_conditions(_conditions(where))),
        level=level,
        count=count,
        event=event,
        cluster=cluster,
        sort=None if sort is None else parse_label(str(sort), labels_at(level), "--sort"),
        difference=_names(difference, "difference"),
        aliases=check_aliases(aliases),
    )
    given, paths = _read_results(results)
    sources = _name_sheets(coded)
    sheets = [_read_sheet(name, source) for name, source in sources.items()]
    sheets += [] if settled is None else [_read_sheet("settled", settled)._replace(settles=True)]
    table = compare_rates(given, request, Coding(sheets) if sheets else None)
    paths += [local_path(each) for each in (*sources.values(), settled) if isinstance(each, str | PathLike)]
    return Comparison(
        **{each.name: getattr(table, each.name) for each in fields(table)},
        measurements=tuple(getattr(results, "measurements", None) or _find_measurements(table)),
        _inputs=paths,
    )


def _read_results(results: Any) -> tuple[ResultFiles, list[Path]]:
    items = iter(items_of(results, "results"))
    first = list(islice(items, 1))
    if not first:
        raise NonanswerError("results: there are no rows. Give what `analyze` returned or wrote.")
    if isinstance(first[0], Verdicts) or hasattr(first[0], "columns"):  # Several tables.
        tables = {f"results {number}": each for number, each in enumerate(chain(first, items), 1)}
        return [(name, _parse_rows(items_of(table, name), name)) for name, table in tables.items()], []
    if not isinstance(first[0], str | PathLike):
        return [("results", _parse_rows(chain(first, items), "results"))], []
    names = [name for each in _names([*first, *items], "results") for name in _expand(each)]
    return [(name, read_results(name)) for name in names], list(map(local_path, names))


def _parse_rows(items: Iterable[Any], name: str) -> Iterator[dict[str, str]]:
    return parse_results(python_rows(items, name), name)


def _expand(name: str) -> list[str]:
    """The files of a pattern, or else the name itself."""
    return [name] if local_path(name).exists() else sorted(glob.glob(name)) or [name]  # noqa: PTH207


def _name_sheets(coded: Any) -> dict[str, Any]:
    """Each coder's sheet, under the coder's name or the file's."""
    if coded is None or isinstance(coded, Mapping):
        return {str(name): sheet for name, sheet in (coded or {}).items()}
    items = list(items_of(coded, "coded"))
    if items and isinstance(items[0], Mapping):
        items = [items]
    named: dict[str, Any] = {}
    for number, sheet in enumerate(items, 1):
        if not isinstance(sheet, str | PathLike):
            named[f"coder {number}"] = sheet
            continue
        for name in _expand(str(sheet)):
            if any(local_path(name).resolve() == local_path(other).resolve() for other in named):
                raise NonanswerError(f"{name}: given twice, so it would count as two coders. Give it once.")
            named[name] = name
    return named


def _read_sheet(name: str, source: Any) -> Sheet:
    checksum = None
    if isinstance(source, str | PathLike):
        rows = read_table(str(source), expect=("draw", "draw_key", "coded_evasion", "coded_clarity"))
        checksum = zlib.crc32(path.read_bytes()) if (path := local_path(source)).is_file() else None
    else:
        rows = python_rows(items_of(source, name), name)
    return Sheet(name, ((row.location, row.cells, _read_vote(row, name)) for row in rows), checksum=checksum)


def _read_vote(row: Row, name: str) -> str | None:
    label = read_coded_label(row, f"{name}, {row.location}")
    return label.capitalize() if label and label in REJECTIONS else label


def _conditions(where: Any) -> Iterator[str]:
    if not isinstance(where, Mapping):
        yield from _names(where, "where")
        return
    for column, wanted in where.items():
        values = [wanted] if isinstance(wanted, str) or not isinstance(wanted, Iterable) else list(wanted)
        if not values:
            raise NonanswerError(f"where: give at least one value of {column}.")
        yield from (f"{column}=={as_text(value)}" for value in values)


def _names(value: Any, argument: str) -> tuple[str, ...]:
    items = [] if value is None else list(items_of(value, argument))
    for item in items:
        if not isinstance(item, str | PathLike | Integral) or not str(item).strip():
            raise NonanswerError(f"{argument}: give a name, not {item!r:.60}.")
    return tuple(map(str, items))


def _find_measurements(table: RateTable) -> Sequence[Measurement]:
    """A results file holds only the model's name, so only a packaged model's errors are known."""
    if len(table.models) != 1 or table.adjusted:
        return ()
    from nonanswer.classifiers.loading import find_measurements

    return find_measurements(*table.models)


def _check_outputs(paths: Sequence[PathName], suffixes: Sequence[str], inputs: Sequence[Path]) -> list[Path]:
    outputs = check_destinations(paths)
    check_outputs(outputs, suffixes)
    refuse_overwrite(outputs, inputs)
    refuse_loss(outputs)
    return outputs


def _save_sheets(
    rows: Sequence[Mapping[str, str]], paths: Sequence[PathName], inputs: Sequence[Path]
) -> None:
    for path in _check_outputs(paths, files.SHEET_SUFFIXES, inputs):
        files.write_sheet(rows, path)

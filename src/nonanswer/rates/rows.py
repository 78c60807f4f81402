"""Result rows from any number of files, each once, with the cells that rates and samples need."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from difflib import get_close_matches

from nonanswer.errors import NonanswerError
from nonanswer.rates.grouping import (
    Cells,
    Speakers,
    Spellings,
    find_column,
    find_group,
    fold_spelling,
    no_such_column,
)
from nonanswer.rates.repeats import LABEL_COLUMNS, Repeats
from nonanswer.rates.tallies import final_label
from nonanswer.records import EVENT_COLUMNS, OCCASION_COLUMNS, cell, cells_of, named_event
from nonanswer.taxonomy import by_slug, find_label, slug

ResultFiles = Iterable[tuple[str, Iterable[Cells]]]
"""Pairs of a file's name and its rows, as `parse_results` gives them."""

_KEPT = ("question", "context", "answer", "location", "review_status", "source_hash", *LABEL_COLUMNS)
_NAMES = ("id", "source", "speaker", "thread")
"""These are compared, so their white space is evened out."""
_PEOPLE = ("speaker", "asker")


@dataclass(frozen=True, slots=True)
class ResultRows:
    rows: list[Cells]
    """Each has our columns, `event`, and under `value:NAME` the cell of each column that was asked for."""
    repeats: Repeats
    namesakes: dict[str, str]
    """The user's own columns whose names ours took: `input_source` beside `source`."""
    aliases: Mapping[str, str]

    def values(self, column: str, rows: Sequence[Cells]) -> list[str]:
        """Return the group of each of `rows` by one column. An empty cell gives an empty string."""
        if slug(column) == "source":
            return [row["source"] for row in rows]
        if slug(column) in ("clarity", "evasion"):
            return [final_label(row, slug(column)) or "" for row in rows]
        written = [row[f"value:{column}"] for row in rows]
        if slug(column) not in _PEOPLE:
            return list(map(Spellings().first, written))
        speakers, aliases = Speakers(), {fold_spelling(label): name for label, name in self.aliases.items()}
        people = [
            speakers.identify(alias, "") if (alias := aliases.get(fold_spelling(label)))
            else speakers.identify(label, row["source"])
            for label, row in zip(written, rows, strict=True)
        ]  # fmt: skip
        return list(map(speakers.name, people))


def collect_rows(
    files: ResultFiles,
    columns: Sequence[str],
    *,
    event: str | None = None,
    aliases: Mapping[str, str] | None = None,
    extra: Sequence[str] = (),
) -> ResultRows:
    """Read the files, and count a row that was given twice once.

    Args:
        files: The results.
        columns: The columns to group or filter by. Every file must have them.
        event: The column that names each row's event, where `event_of` would not find it.
        aliases: The person that each speaker's label stands for.
        extra: More of our columns to keep, where a file has them.
    """
    repeats = Repeats(by_model="model" in map(slug, columns))
    namesakes: dict[str, str] = {}
    trimmed = (_trim(rows, file, columns, event, (*_KEPT, *extra), namesakes) for file, rows in files)
    rows = repeats.distinct(trimmed)
    for row in rows:  # Two files of one name have been told apart only now.
        row["event"] = row["event"] or ", ".join(filter(None, (row["source"], row["occasion"])))
    return ResultRows(list(rows), repeats, namesakes, aliases or {})


def _trim(
    rows: Iterable[Cells],
    file: str,
    columns: Sequence[str],
    event: str | None,
    kept: Sequence[str],
    namesakes: dict[str, str],
) -> Iterator[dict[str, str]]:
    """In JSON Lines, only some rows may have a column."""
    row: Cells = {}
    found: set[str] = set()
    header: list[str] = []
    named = (*columns, *filter(None, [event]))
    wanted = {"source", *EVENT_COLUMNS, *OCCASION_COLUMNS, *map(slug, named)}
    for row in rows:
        if list(row) != header:
            header, names = list(row), by_slug(tuple(row))
            if "draw_key" in names:
                raise NonanswerError(
                    f"{file}: this is a coding sheet, not results. Give it to compare after --coded."
                )
            namesakes |= {each: names[own] for each in columns if (own := f"input_{slug(each)}") in names}
            facts = [name for name in header if slug(name) in wanted]
        about = {name: row[name] for name in facts}  # Searching all the columns for each of these is slow.
        cells = {name: row.get(name, "") for name in kept} | {name: cell(row, name) for name in _NAMES}
        for column in columns:
            value = find_group(about, column, file)
            cells[f"value:{column}"] = value or ""
            if value is not None:
                found.add(column)
        cells["occasion"] = " ".join(cells_of(about, OCCASION_COLUMNS)).strip()
        cells["event"] = named_event(about)
        if event and (chosen := find_column(about, event)):
            found.add(event)
            cells["event"] = cell(row, chosen) or cells["event"]
        yield cells
    for column in named:
        if row and column not in found:
            raise no_such_column(column, row, file)


@dataclass(frozen=True, slots=True)
class Condition:
    """One `--where`: a column that has one of some values, or none of them."""

    column: str
    values: tuple[str, ...]
    negated: bool = False

    def __str__(self) -> str:
        values = " or ".join(value or "empty" for value in self.values)
        return f"{self.column} is {'not ' if self.negated else ''}{values}"


def parse_conditions(where: Iterable[str]) -> list[Condition]:
    """Read `COLUMN=VALUE` and `COLUMN!=VALUE`. Values of one column are alternatives."""
    merged: dict[tuple[str, bool], Condition] = {}
    for text in where:
        if not (match := re.fullmatch(r"([^=<>]*[^=<>!\s])\s*(!=|==?)(.*)", text.strip(), re.DOTALL)):
            raise NonanswerError(f"--where {text!r}: write COLUMN=VALUE or COLUMN!=VALUE, such as topic=Tax.")
        column, negated = match[1], match[2] == "!="
        known = merged.get((slug(column), negated), Condition(column, (), negated))
        merged[slug(column), negated] = Condition(known.column, (*known.values, match[3].strip()), negated)
    return list(merged.values())


def select_rows(results: ResultRows, conditions: Iterable[Condition]) -> list[int]:
    """Return the places of the rows that meet every condition. A value that no row has is refused."""
    selected = list(range(len(results.rows)))
    for condition in conditions:
        shown = results.values(condition.column, results.rows)
        # THE PRESIDENT stands for that label in every source.
        is_person = slug(condition.column) in _PEOPLE
        written = [row[f"value:{condition.column}"] for row in results.rows] if is_person else shown
        wanted = {_fold_value(value, condition.column): value for value in condition.values}
        absent = wanted.keys() - map(fold_spelling, {*shown, *written})
        if absent := absent - {""}:
            raise no_such_value(wanted[min(absent)], condition.column, shown)
        selected = [
            i
            for i in selected
            if (fold_spelling(shown[i]) in wanted or fold_spelling(written[i]) in wanted) != condition.negated
        ]
    if not selected:
        raise NonanswerError("No row meets every --where. Drop one of them.")
    return selected


def no_such_value(value: str, column: str, values: Iterable[str]) -> NonanswerError:
    known = [each for each in dict.fromkeys(values) if each]
    holding = [each for each in known if fold_spelling(value) in fold_spelling(each)]
    offered = holding[:10] or get_close_matches(value, known[:5000], n=3) or known[:10]
    return NonanswerError(
        f"No row has the {column} {value!r}. Try: {', '.join(map(repr, offered)) or 'another column'}."
    )


def _fold_value(value: str, column: str) -> str:
    if slug(column) in ("clarity", "evasion"):
        value = find_label(value) or value
    return fold_spelling(value)

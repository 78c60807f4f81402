"""Clarity rates side by side, for each value of a column."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from importlib.metadata import version

from nonanswer.errors import NonanswerError
from nonanswer.rates.grouping import DATE_PARTS, Spellings, find_column, group_of, missing_column
from nonanswer.rates.grouping import Cells as Row
from nonanswer.rates.repeats import LABEL_COLUMNS, Cells, Repeats
from nonanswer.rates.tallies import Rates, Tally
from nonanswer.records import EVENT_COLUMNS, OCCASION_COLUMNS, cell, event_of
from nonanswer.taxonomy import by_slug, slug

NOT_GIVEN = "(not given)"
GROUP_LIMIT = 5000

_IDENTITY = ("id", "speaker", "question", "answer")
_NEEDED = (*_IDENTITY, *LABEL_COLUMNS, *EVENT_COLUMNS, *OCCASION_COLUMNS, "context")


@dataclass(frozen=True, slots=True)
class Comparison:
    by: str
    groups: dict[str, Rates]
    """Dates and numbers in their order; anything else with the largest group first."""
    models: dict[str, int]
    """How many classified rows each model labelled."""
    repeats: int
    """The rows that were given more than once, and counted once."""
    overruled: int
    """The corrections that gave way to a later, different one of the same row."""
    copies: list[list[str]]
    """Sources with different names and the same exchanges. Each is counted."""
    namesake: str | None
    """The user's own column, where ours took its name: `input_source` beside `source`."""
    signature: str


def compare(results: Iterable[tuple[str, Iterable[Row]]], by: str, *, event: str | None = None) -> Comparison:
    """The rates for each value of `by`, from pairs of a file's name and its result rows.

    `event` is the column that names each row's event, where `event_of` would not find it.
    """
    repeats = Repeats((*_IDENTITY, "model") if slug(by) == "model" else _IDENTITY)
    tallies: dict[str, Tally] = {}
    spellings = Spellings()
    models: Counter[str] = Counter()
    namesake = None
    for row in repeats.distinct(_grouped(rows, by, event, file) for file, rows in results):
        group = row["source"] if slug(by) == "source" else spellings.first(row["group"])
        tallies.setdefault(group or NOT_GIVEN, Tally()).add(row, event=row["chosen_event"] or event_of(row))
        namesake = namesake or row["namesake"] or None
        if row["model"] and row["clarity"]:
            models[row["model"]] += 1
        if len(tallies) > GROUP_LIMIT:
            raise NonanswerError(f"{by!r} has over {GROUP_LIMIT:,} values. Compare by a column with fewer.")
    groups = _ordered({group: tally.rates() for group, tally in tallies.items()})
    if not any(rates.n for rates in groups.values()):
        raise NonanswerError("No row is classified, so there are no rates. See the results' status column.")
    if list(groups) == [NOT_GIVEN]:
        raise NonanswerError(f"The column {by!r} is empty in every row. Fill it in, or compare by another.")
    signature = f"by:{by}|event:{event or 'auto'}|interval:wilson-jackknife-95|version:{version('nonanswer')}"
    return Comparison(
        by,
        groups,
        dict(models.most_common()),
        repeats.dropped,
        repeats.overruled,
        repeats.copies(),
        namesake,
        signature,
    )


def _grouped(rows: Iterable[Row], by: str, event: str | None, file: str) -> Iterator[Cells]:
    """What a comparison needs of each row. In JSON Lines, only some rows may have a column."""
    row: Row = {}
    found: set[str | None] = {None}
    for row in rows:
        group, column = group_of(row, by, file), event and find_column(row, event)
        found |= {None if group is None else by, event if column else None}
        names = by_slug(tuple(row))
        yield {name: cell(row, name if name in row else names.get(name, name)) for name in _NEEDED} | {
            "group": group or "",
            "namesake": find_column(row, f"input_{by}") or "",
            "chosen_event": cell(row, column) if column else "",
        }
    if by not in found and slug(by) in DATE_PARTS:
        raise NonanswerError(
            f"{file}: no date column, and no date in the name of {cell(row, 'source')!r}. "
            "Add a column called date, or name the transcripts like briefing-2024-01-31.txt."
        )
    for name in (by, event):
        if name and name not in found:
            raise missing_column(name, row, file)


def _ordered(groups: Mapping[str, Rates]) -> dict[str, Rates]:
    named = [group for group in groups if group != NOT_GIVEN]
    if all(re.fullmatch(r"-?\d+(\.\d+)?", group) for group in named):
        named.sort(key=float)
    elif all(re.fullmatch(r"\d{4}(-\d\d){1,2}", group) for group in named):
        named.sort()
    else:
        named.sort(key=lambda group: (-groups[group].n, group))
    return {group: groups[group] for group in [*named, NOT_GIVEN] if group in groups}

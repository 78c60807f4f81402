"""A comparison as plots, with one panel for each label, and as a page."""

import re
from collections.abc import Sequence
from dataclasses import replace
from datetime import date
from textwrap import wrap
from typing import Any, NamedTuple

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from nonanswer import __version__
from nonanswer._util.text import printable
from nonanswer.rates.comparison import NOT_GIVEN, RateTable
from nonanswer.rates.grouping import DATE_PARTS
from nonanswer.rates.tallies import Rates
from nonanswer.records import Measurement
from nonanswer.reporting import comparison as words
from nonanswer.reporting.html.private_paths import short_names, without_folders
from nonanswer.taxonomy import MEANING, slug

_MOST_LINES = 6
"""More lines than this cannot be told apart, so such a comparison is drawn as dots."""


class _Dot(NamedTuple):
    place: float
    """From 0 for the first date to 1 for the last."""
    group: str
    rates: Rates


class _Timeline(NamedTuple):
    lines: dict[str, list[_Dot]]
    """By the value of the other column, or under an empty name if there is none."""
    ticks: dict[str, float]


def render_plot(table: RateTable, measurements: Sequence[Measurement]) -> str:
    """Draw every label's panel, and the notes, as one SVG image."""
    return _templates(table, measurements).get_template("comparison.svg.jinja").render()


def render_panels(table: RateTable) -> dict[str, str]:
    """Draw each label's panel as an SVG image of its own."""
    panel: Any = _templates(table, ()).get_template("panels.jinja").module
    return {label: str(panel.image(label)).strip() for label in table.labels}


def render_page(table: RateTable, measurements: Sequence[Measurement]) -> str:
    """Write a page with the plots, the table, the notes and the methods. It loads nothing else."""
    return _templates(table, measurements).get_template("comparison.html.jinja").render()


def _templates(table: RateTable, measurements: Sequence[Measurement]) -> Environment:
    table = _for_publication(table)
    templates = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=_allowed_in_xml,
    )
    templates.filters["wrap"] = wrap
    templates.globals |= {
        "table": table,
        "words": words,
        "meaning": MEANING,
        "timeline": _find_timeline(table),
        "top": _top_of_scale(table),
        "notes": words.list_notes(table, measurements),
        "warnings": [caveat.fact for caveat in words.find_caveats(table)],
        "version": __version__,
        "methods": words.write_methods(table, measurements),
    }
    return templates


def _top_of_scale(table: RateTable) -> float:
    """One scale serves every panel. It ends at 100% unless all intervals lie under half of that."""
    highest = max(
        (share.high for rates in table.groups.values() for share in rates.shares.values()), default=1
    )
    return 0.5 if highest <= 0.5 else 1.0


def _find_timeline(table: RateTable) -> _Timeline | None:
    """Lay the groups out along time, if one column holds two or more dates."""
    column = next((i for i, name in enumerate(table.columns) if slug(name) in DATE_PARTS), None)
    if column is None:
        return None
    shown = {group: table.values[group] for group, rates in table.groups.items() if rates.shares}
    times = sorted({values[column] for values in shown.values()} - {NOT_GIVEN})
    try:
        days = {time: date.fromisoformat(f"{time}-01-01"[:10]).toordinal() for time in times}
    except ValueError:
        return None
    if len(set(days.values())) < 2:
        return None
    places = {time: (day - days[times[0]]) / (days[times[-1]] - days[times[0]]) for time, day in days.items()}
    lines: dict[str, list[_Dot]] = {}
    for group, values in sorted(shown.items(), key=lambda item: item[1][column]):
        if values[column] in places:
            name = values[1 - column] if len(values) > 1 else ""
            lines.setdefault(name, []).append(_Dot(places[values[column]], group, table.groups[group]))
    middle = [time for time in times if 0.36 < places[time] < 0.64]
    ticks = {time: places[time] for time in (times[0], *middle[len(middle) // 2 :][:1], times[-1])}
    return _Timeline(lines, ticks) if len(lines) <= _MOST_LINES else None


def _for_publication(table: RateTable) -> RateTable:
    """A plot gets published, so it names neither the author's folders nor the coders."""
    names = {path: name for path, name in short_names(table.sources).items() if path != name}
    groups = {group: without_folders(group, names) if names else group for group in table.groups}
    sample = table.sample and replace(
        table.sample,
        coders={f"Coder {number}": rows for number, rows in enumerate(table.sample.coders.values(), 1)},
        copies={},  # The page has nothing from them.
        unreached=tuple(map(groups.__getitem__, table.sample.unreached)),
    )
    if not names:
        return replace(table, sample=sample)
    return replace(
        table,
        sample=sample,
        groups={groups[group]: rates for group, rates in table.groups.items()},
        values={
            groups[group]: tuple(without_folders(v, names) for v in each)
            for group, each in table.values.items()
        },
        differences=[
            replace(each, first=groups[each.first], second=groups[each.second]) for each in table.differences
        ],
        events=[without_folders(event, names) for event in table.events],
        where=tuple(without_folders(condition, names) for condition in table.where),
        copies=[list(short_names(sources).values()) for sources in table.copies],
    )


def _allowed_in_xml(value: object) -> object:
    if isinstance(value, str) and not isinstance(value, Markup):
        return re.sub("[\ufffe\uffff]", "\ufffd", printable(value))
    return value

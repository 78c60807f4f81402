"""A table's row, and how a grid of cells becomes rows under a header."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import zip_longest
from operator import ne
from typing import Any

from nonanswer._util.cells import as_text
from nonanswer.errors import NonanswerError
from nonanswer.taxonomy import by_slug, slug

HEAD = 50
"""The header is looked for in this many rows."""


@dataclass(frozen=True, slots=True)
class Row:
    location: str
    """`row 7` as a spreadsheet numbers it, or `line 7`."""
    cells: Mapping[str, Any]
    """By the table's own column names. Text in CSV; in other formats also numbers, dates and None."""

    def has(self, name: str) -> bool:
        return name in by_slug(tuple(self.cells))

    def text(self, name: str) -> str:
        """The cell under the column whose slug is `name`, as text; "" if there is none."""
        column = by_slug(tuple(self.cells)).get(name)
        return "" if column is None else as_text(self.cells[column])


def find_header(head: Sequence[Sequence[Any]], headings: frozenset[str]) -> tuple[tuple[int, ...], int]:
    """How much the likeliest row looks like a header, and its index."""

    def likeness(index: int) -> tuple[int, ...]:
        filled = [text for text in map(as_text, head[index]) if text.strip()]
        known = headings.intersection(slug(text[:200]) for text in filled)
        return 0 if known in ({"q"}, {"a"}) else len(known), min(len(filled), 2), -index, len(filled)

    return max(((likeness(index), index) for index in range(len(head))), default=((0, 0), 0))


def under_header(
    grid: Iterable[tuple[str, Sequence[Any]]], header: Sequence[Any], headings: frozenset[str], source: str
) -> Iterator[Row]:
    """The located rows of a grid, without empty ones and repeats of the header."""
    titles = list(map(_stripped, header))
    names = _distinct(titles, headings, source)
    unnamed = [index for index, name in enumerate(names) if not name]
    gaps: list[Row] = []
    for location, values in grid:
        if not any(map(_stripped, values)):
            # In a lone column, such as one label a line, an empty row is a missing value.
            gaps += [Row(location, {names[0]: ""})] if len(names) == 1 else []
        elif len(names) == 1 or len(values) != len(titles) or any(map(ne, map(_stripped, values), titles)):
            yield from gaps
            gaps.clear()
            cells = dict(zip_longest(names, values[: len(names)]))
            cells.pop("", None)
            for index in (*unnamed, *range(len(names), len(values))):
                if index < len(values) and _stripped(values[index]):
                    cells[f"column_{index + 1}"] = values[index]
            yield Row(location, cells)


def _stripped(value: Any) -> str:
    return as_text(value).strip()


def _distinct(titles: list[str], headings: frozenset[str], source: str) -> list[str]:
    names: dict[int, str] = {}
    seen = set()
    for index, title in enumerate(titles):
        if slug(title) in headings and slug(title) in seen:
            raise NonanswerError(f"{source}: two columns are called {title!r}. Rename one of them.")
        names[index] = f"{title}_{index + 1}" if title and title in names.values() else title
        seen.add(slug(title))
    return list(names.values())

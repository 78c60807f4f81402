"""The group that a result row falls in, for any column or for its date."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from contextlib import suppress
from datetime import datetime
from difflib import get_close_matches
from functools import lru_cache
from typing import Any
from unicodedata import normalize

from nonanswer._util.names import names_nobody
from nonanswer.errors import NonanswerError
from nonanswer.records import COLUMNS, cell
from nonanswer.taxonomy import by_slug, slug

Cells = Mapping[str, Any]
"""A row, by column."""

DATE_PARTS = {"date": "%Y-%m-%d", "month": "%Y-%m", "year": "%Y"}

_ISO_DATE = re.compile(r"(?<!\d)((?:1[6-9]|20)\d\d)([-_./]?)(\d\d)\2(\d\d)(?!\d)")
# 01/02/2024 is left alone: it is January in one country and February in another.
_WRITTEN_DATES = ("%Y %m %d", "%B %d %Y", "%b %d %Y", "%d %B %Y", "%d %b %Y")


@lru_cache(maxsize=4096)
def fold_spelling(name: str) -> str:
    """Return what `INÉS OKORO.` and `Inés Okoro` have in common."""
    return " ".join(normalize("NFKC", name).casefold().split()).rstrip(".:") or name


class Spellings:
    """Makes one group of `INÉS OKORO.` and `Inés Okoro`."""

    def __init__(self) -> None:
        self._first: dict[str, str] = {}

    def first(self, name: str) -> str:
        """The name as it was spelt when first seen."""
        return self._first.setdefault(fold_spelling(name), name)


class Speakers:
    """Tells people apart. A label that names nobody, such as `A`, is one person only within its source."""

    def __init__(self) -> None:
        self._spellings = Spellings()
        self._sources: defaultdict[str, set[str]] = defaultdict(set)

    def identify(self, label: str, source: str) -> tuple[str, str]:
        """Return a key that is equal for all rows of one person."""
        label = self._spellings.first(label)
        source = source if label and _names_nobody(label) else ""
        self._sources[label].add(source)
        return label, source

    def name(self, person: tuple[str, str]) -> str:
        """Name a person, once every row has been seen. The source is added where it tells two apart."""
        label, source = person
        return f"{label} ({source})" if source and len(self._sources[label]) > 1 else label


_names_nobody = lru_cache(maxsize=4096)(names_nobody)


def distinguish_speakers(pairs: Iterable[tuple[str, str]]) -> dict[tuple[str, str], str]:
    """Give each (speaker label, source) the name under which its rates are shown."""
    speakers = Speakers()
    people = {pair: speakers.identify(*pair) for pair in dict.fromkeys(pairs)}
    return {pair: speakers.name(person) for pair, person in people.items()}


def find_column(row: Cells, name: str) -> str | None:
    return name if name in row else by_slug(tuple(row)).get(slug(name))


def no_such_column(name: str, row: Cells, file: str) -> NonanswerError:
    if slug(name) in DATE_PARTS:
        return NonanswerError(
            f"{file}: no date column, and no date in the name of {cell(row, 'source')!r}. "
            "Add a column called date, or name the transcripts like briefing-2024-01-31.txt."
        )
    usual = ("speaker", "asker", "source", "topic")
    offered = [column for column in row if column in usual or column not in COLUMNS]
    choices = get_close_matches(name, list(row), n=1, cutoff=0.75) or offered[:20]
    return NonanswerError(f"{file}: no column called {name!r}. Try: {', '.join(choices)}.")


def find_group(row: Cells, by: str, file: str) -> str | None:
    """The row's value of `by`. None if it has no such column and the value cannot be worked out."""
    column, part = find_column(row, by), slug(by)
    if part not in DATE_PARTS or (column and part != "date"):
        return cell(row, column) if column else None
    column = find_column(row, "date")
    written = cell(row, column) if column else ""
    if day := parse_date(written or cell(row, "source")):
        return day.strftime(DATE_PARTS[part])
    if written and part != "date":
        raise NonanswerError(
            f"{file}: cannot tell the {part} of {written[:40]!r}. Write dates as 2024-01-31."
        )
    return written if column else None


@lru_cache(maxsize=1024)
def parse_date(text: str) -> datetime | None:
    """The date that the text is, or the last that it holds with the year first, as a file's name may."""
    for year, _, month, day in reversed(_ISO_DATE.findall(text)):
        with suppress(ValueError):
            return datetime(int(year), int(month), int(day))
    for form in _WRITTEN_DATES:
        with suppress(ValueError):
            return datetime.strptime(" ".join(re.findall(r"\w+", text)), form)
    return None

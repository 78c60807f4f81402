"""The group that a result row falls in, for any column or for its date."""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import datetime
from difflib import get_close_matches
from functools import lru_cache
from unicodedata import normalize

from nonanswer.errors import NonanswerError
from nonanswer.rates.tallies import Row
from nonanswer.records import COLUMNS, cell
from nonanswer.taxonomy import by_slug, slug

DATE_PARTS = {"date": "%Y-%m-%d", "month": "%Y-%m", "year": "%Y"}

_ISO_DATE = re.compile(r"(?<!\d)((?:1[6-9]|20)\d\d)([-_./]?)(\d\d)\2(\d\d)(?!\d)")
# 01/02/2024 is left alone: it is January in one country and February in another.
_WRITTEN_DATES = ("%Y %m %d", "%B %d %Y", "%b %d %Y", "%d %B %Y", "%d %b %Y")


class Spellings:
    """Makes one group of `INÉS OKORO.` and `Inés Okoro`."""

    def __init__(self) -> None:
        self._first: dict[str, str] = {}

    def first(self, name: str) -> str:
        """The name as it was spelt when first seen."""
        return self._first.setdefault(normalize("NFKC", name).casefold().rstrip(".:") or name, name)


def find_column(row: Row, name: str) -> str | None:
    return name if name in row else by_slug(tuple(row)).get(slug(name))


def missing_column(name: str, header: Iterable[str], file: str) -> NonanswerError:
    header = list(header)
    offered = [
        column for column in header if column in ("speaker", "asker", "source") or column not in COLUMNS
    ]
    choices = get_close_matches(name, header, n=1, cutoff=0.75) or offered[:20]
    return NonanswerError(f"{file}: no column called {name!r}. Try: {', '.join(choices)}.")


def group_of(row: Row, by: str, file: str) -> str | None:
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

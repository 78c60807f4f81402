"""The user's list of topics: each a name, with a few words or a description."""

import csv
import io
import json
import re
import tomllib
import unicodedata
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from nonanswer._util.encoding import decode
from nonanswer._util.files import local_path
from nonanswer._util.text import squeeze
from nonanswer.errors import NonanswerError

MAX_TOPICS = 200
_MAX_BYTES = 1_000_000
_LONGEST_NAME = 80
_FORM = "Write one topic a line, as in: Transport: buses, ferries, road repairs"
_BULLET = re.compile(r"^(?:[-*•·]|\d+[.)])\s+")
_SEPARATOR = re.compile(r"\s*[:：\t]\s*|\s+[=–—-]\s+")
_NAME_HEADINGS = ("name", "topic", "topics", "topic name")
_WORD_HEADINGS = ("description", "words", "keywords")
_TITLE_ROWS = 10

_Entry = tuple[str, str, str]
"""Where a topic stands, its name and its description."""


def read_topics(path: str | Path) -> dict[str, str]:
    """Read each topic's name and description from a text, CSV, TSV, XLSX, JSON or TOML file."""
    file, name = local_path(path), str(path)
    try:
        with file.open("rb") as stream:
            data = stream.read(_MAX_BYTES + 1)
    except OSError as error:
        raise NonanswerError(f"{name}: {error.strerror}. Give --topics a file of topics, or auto.") from None
    if len(data) > _MAX_BYTES:
        raise NonanswerError(f"{name}: over 1 MB, so not a list of topics. {_FORM}")
    match file.suffix.casefold():
        case ".xlsx":
            return _collect(_from_cells(_read_sheet(data, name)), name)
        case ".csv" | ".tsv":
            return _collect(_from_cells(_split_cells(decode(data, name), name)), name)
        case ".json" | ".toml" as suffix:
            try:
                value = (json if suffix == ".json" else tomllib).loads(decode(data, name))
            except (ValueError, RecursionError) as error:
                raise NonanswerError(f"{name}: not valid {suffix[1:].upper()} ({error}).") from None
            return check_topics(value, name)
    return parse_topics(decode(data, name), name)


def parse_topics(text: str, name: str = "Topics") -> dict[str, str]:
    """Read lines of `Name: words or a description`. `name` is what an error calls the text."""
    return _collect(_from_lines(text), name)


def check_topics(topics: Any, name: str = "topics") -> dict[str, str]:
    """Check a mapping from each topic's name to its description, or to a list of words."""
    if isinstance(topics, Mapping):
        parts = {topic: [words] if isinstance(words, str) else words for topic, words in topics.items()}
        if all(isinstance(words, list | tuple) for words in parts.values()):
            return _collect([("", str(topic), ", ".join(map(str, w))) for topic, w in parts.items()], name)
    raise NonanswerError(f'{name}: give each name its words, as in {{"Transport": "buses, ferries"}}.')


def _from_lines(text: str) -> Iterator[_Entry]:
    entries: list[list[str]] = []
    margin = 0
    for number, line in enumerate(text.splitlines(), 1):
        words = _BULLET.sub("", _clean(line)).replace("**", "")
        if _is_remark(words):
            continue
        indent = len(line) - len(line.lstrip())
        if entries and indent > margin and not _SEPARATOR.search(words):
            entries[-1][2] += f", {words}"
        else:
            margin = indent
            entries.append([f"line {number}", *_SEPARATOR.split(words, maxsplit=1), ""])
    return ((place, topic, description) for place, topic, description, *_ in entries)


def _split_cells(text: str, name: str) -> list[list[str]]:
    text = re.sub(r"\A\ufeff?(?:sep=.\s*)?", "", text)
    delimiter = re.search(r"[,;\t]", re.sub(r'"[^"]*"', "", text))
    try:
        return list(csv.reader(io.StringIO(text, newline=""), delimiter=delimiter[0] if delimiter else ","))
    except csv.Error as error:
        raise NonanswerError(f"{name}: not a valid table ({error}). {_FORM}") from None


def _read_sheet(data: bytes, name: str) -> list[list[str]]:
    from openpyxl import load_workbook

    try:
        sheet = load_workbook(io.BytesIO(data), read_only=True, data_only=True).worksheets[0]
        rows = sheet.iter_rows(max_row=10 * MAX_TOPICS, max_col=100, values_only=True)
        return [["" if cell is None else str(cell) for cell in row] for row in rows]
    except Exception as error:  # The library raises a dozen kinds of error for a damaged file.
        raise NonanswerError(f"{name}: damaged, or not a workbook. Save it again, or as CSV.") from error


def _from_cells(table: Iterable[list[str]]) -> Iterator[_Entry]:
    """Without a header, the name is in the first column. Rows above a header are a title."""
    rows = [[_clean(cell) for cell in row] for row in table]
    start, name, words = 0, None, []
    for number, row in enumerate(rows[:_TITLE_ROWS], 1):
        headings = [cell.casefold() for cell in row]
        described = [column for column, heading in enumerate(headings) if heading in _WORD_HEADINGS]
        named = [column for column, heading in enumerate(headings) if heading in _NAME_HEADINGS]
        if named and (described or named[0] == 0):
            start, name, words = number, named[0], described
            break
    for number, row in enumerate(rows[start:], start + 1):
        filled = {column: cell for column, cell in enumerate(row) if cell}
        if not _is_remark(" ".join(filled.values())):
            topic = filled.pop(min(filled) if name is None else name, "")
            yield (
                f"row {number}",
                topic,
                ", ".join(filled[column] for column in words or filled if column in filled),
            )


def _is_remark(text: str) -> bool:
    return text.startswith(("#", "```")) or not re.search(r"\w", text)


def _clean(text: str) -> str:
    """Without the marks that cannot be seen, such as a byte-order mark or a zero-width space."""
    visible = "".join(c for c in text if c.isspace() or unicodedata.category(c) not in ("Cf", "Cc"))
    return unicodedata.normalize("NFC", visible).strip()


def _collect(entries: Iterable[_Entry], name: str) -> dict[str, str]:
    topics: dict[str, str] = {}
    for place, topic, description in entries:
        where, topic = f"{name}, {place}" if place else name, squeeze(topic).strip('"“”')
        if not 0 < len(topic) <= _LONGEST_NAME:
            raise NonanswerError(f"{where}: a topic needs a name of 1 to {_LONGEST_NAME} letters. {_FORM}")
        if topic.casefold() in map(str.casefold, topics):
            raise NonanswerError(f"{where}: the topic {topic!r} is there twice. Put its words on one line.")
        if len(topics) == MAX_TOPICS:
            raise NonanswerError(f"{name}: more than {MAX_TOPICS} topics. Merge some of them.")
        topics[topic] = squeeze(description).strip(", ")
    if not topics:
        raise NonanswerError(f"{name}: there are no topics. {_FORM}")
    return topics

"""Telling a table from a document by its content. The suffix only settles doubts."""

import json
import re
from collections.abc import Iterable
from pathlib import Path
from zipfile import BadZipFile, ZipFile

from nonanswer.reading.columns import HEADINGS, Columns, find_columns
from nonanswer.reading.tables.delimited import BLOCK, find_layout, open_text
from nonanswer.reading.tables.formats import JSON_LINES
from nonanswer.reading.transcripts import is_turn_table
from nonanswer.taxonomy import slug

_TABLE_SUFFIXES = {".csv", ".tsv", ".jsonl", ".ndjson", ".parquet", ".xlsx", ".xlsm", ".xls", ".ods"}
_JSON_KEY = re.compile(r'"([^"\\]{1,100})"\s*:')


def is_table(path: Path, name: str, columns: Columns) -> bool:
    suffixed = path.suffix.casefold() in _TABLE_SUFFIXES
    with path.open("rb") as file:
        signature = file.read(4)
    if signature in (b"PAR1", b"%PDF"):
        return signature == b"PAR1"
    if signature == b"PK\x03\x04":
        return _is_workbook(path, suffixed)
    if signature == b"\xd0\xcf\x11\xe0":
        return suffixed
    with open_text(path, name) as file:
        file.reconfigure(errors="replace")  # Whichever reader takes the file reports its damage.
        start = file.read(BLOCK)
    if re.match(r'\s*(\[\s*)?\{\s*"', start) or JSON_LINES.match(start):
        return _has_pairs(_JSON_KEY.findall(start), columns) or _is_json_lines(start, suffixed)
    return _is_delimited(start, suffixed, columns)


def _has_pairs(header: Iterable[str], columns: Columns) -> bool:
    return {"question", "answer"} <= find_columns(tuple(header), columns).keys()


def _is_workbook(path: Path, suffixed: bool) -> bool:
    try:
        with ZipFile(path) as archive:
            folders = {name.partition("/")[0] for name in archive.namelist()}
    except BadZipFile:
        return suffixed
    return "xl" in folders or (suffixed and "word" not in folders)


def _is_json_lines(start: str, suffixed: bool) -> bool:
    """A speech recogniser's JSON is one object, with its segments in a list."""
    line, _, rest = start.strip().partition("\n")
    try:
        first = json.loads(line)
    except (ValueError, RecursionError):
        return suffixed
    if not isinstance(first, dict):
        return False
    return bool(rest) or not ("results" in first or any(isinstance(v, list) for v in first.values()))


def _is_delimited(start: str, suffixed: bool, columns: Columns) -> bool:
    headings = HEADINGS.union(map(slug, columns.named.values()))
    _, _, head = find_layout(start, headings)
    if not head:
        return False
    header = head[0]
    if _has_pairs(header, columns) or is_turn_table(header):
        return True
    # It lacks a column, but is to be refused as a table, not searched for speakers.
    known = not (headings - {"q", "a"}).isdisjoint(map(slug, header))
    rows = [row for row in (head[:-1] if len(start) == BLOCK else head) if row]
    regular = len(header) > 1 and len(rows) > 1 and all(len(row) == len(header) for row in rows)
    return suffixed + known + regular >= 2

"""Tells every input's format from its content. The suffix only settles whether text is a table."""

import io
import json
import re
from collections.abc import Iterable
from pathlib import Path
from typing import BinaryIO, Literal
from zipfile import BadZipFile, ZipFile

from nonanswer._util.encoding import find_encoding
from nonanswer.errors import NonanswerError
from nonanswer.reading.columns import HEADINGS, Columns, find_columns, is_turn_table
from nonanswer.reading.tables.delimited import BLOCK, find_layout
from nonanswer.taxonomy import slug

Format = Literal["pdf", "docx", "xlsx", "parquet", "captions", "json", "json lines", "html", "xml", "text"]

_TABLE_SUFFIXES = {".csv", ".tsv", ".jsonl", ".ndjson", ".parquet", ".xlsx", ".xlsm", ".xls", ".ods"}
_RECORDING = (
    "this is a recording, not a transcript. Transcribe it with speaker labels (diarization), for example "
    "with noScribe or WhisperX on your own computer, or download the transcript from Teams, Zoom or Meet."
)
_REFUSED = {
    rb"ID3[\0-\x04]|\xff[\xf1-\xf3\xf9-\xfb]|RIFF.{4}(?:WAVE|AVI )|FORM.{4}AIF|OggS\0|fLaC[\0\x80]|#!AMR"
    rb"|\0.{3}(?:ftyp(?!hei|avif|mif)|moov|wide)|\x1aE\xdf\xa3|0&\xb2u|caff\0|\0\0\x01\xba": _RECORDING,
    rb"\x89PNG|\xff\xd8\xff|II\*\0|MM\0\*|GIF8[79]a|RIFF.{4}WEBP|\0.{3}ftyp": (
        "this is a picture. Run OCR on it first, and give the text."
    ),
    rb"\xd0\xcf\x11\xe0": "this is an old or password-protected Office file. Save it as plain XLSX or DOCX.",
    rb"From: <Saved by |MIME-Version: 1": "this is a web archive or an email. Save it as plain HTML or text.",
    rb"\{\\rtf": "this is an RTF file. Save it as DOCX or text.",
    rb"PK.{28}mimetypeapplication/vnd.oasis": "this is an OpenDocument file. Save it as DOCX or XLSX.",
    rb"\x1f\x8b\x08|\xfd7zXZ|7z\xbc\xaf|Rar!\x1a": "this file is compressed. Unpack it first.",
}
"""Why a file that starts with these bytes is not read."""
_CAPTIONS = re.compile(
    r"WEBVTT|(?:.+\n)? *(?:\d+:)?\d\d:\d\d[,.]\d+ *-->.*\n(?:.+\n)+\s*\n|\d+\s*\n[\d:,. ]+-->"
)
_JSON = re.compile(r'\{\s*["}]|\[\s*[{\]]')
_JSON_LINES = re.compile(r'.*\n(?:\[\s*)?\{\s*"\w')
"""Under a stray first line, which is then reported as such."""
_JSON_FIELD = re.compile(r'"([^"\\]{1,100})"\s*:(?!\s*(?:\[\s*)?\{)')
_ROOT = re.compile(
    r"(?is)(?:\s*(?:<\?[^>]*>|<!--(?:(?!-->).)*-->))*\s*<(?:!DOCTYPE )?(?:\w+:)?([\w.-]+)([^>]*>\s*<)?"
)
"""The first element, and whether another follows it at once."""
_HTML = re.compile(r"<(?:!doctype html|html|head|body|meta|div|p|pre|br|article|table)[\s>/]", re.IGNORECASE)


def find_format(file: BinaryIO, name: str, encoding: str | None = None) -> Format:
    """Tell the format of the file called `name`, or refuse one that cannot be read, with the remedy."""
    return _inspect(file, name, encoding)[0]


def is_table(path: Path, name: str, columns: Columns, encoding: str | None = None) -> bool:
    """Tell whether a file is read as rows under a header, rather than as a document."""
    suffixed = path.suffix.casefold() in _TABLE_SUFFIXES
    with path.open("rb") as file:
        kind, start = _inspect(file, name, encoding)
    if kind in ("json", "json lines"):
        return kind == "json lines" or _has_pairs(_JSON_FIELD.findall(start), columns) or _is_record(start)
    if kind == "text":
        return _is_delimited(start, suffixed, columns)
    return kind in ("xlsx", "parquet")


def _inspect(file: BinaryIO, name: str, encoding: str | None) -> tuple[Format, str]:
    """The format and, if it is one of text, the start of that text."""
    head = file.read(BLOCK)
    for signature, reason in _REFUSED.items():
        if re.match(signature, head, re.DOTALL):
            raise NonanswerError(f"{name}: {reason}")
    if head.lstrip().startswith(b"%PDF-"):
        return "pdf", ""
    if head.startswith(b"PAR1"):
        return "parquet", ""
    if head.startswith(b"PK\x03\x04"):
        return _office_format(file, name), ""
    whole_words = head.rpartition(b" ")[0] if len(head) == BLOCK else head
    start = head.decode(find_encoding(io.BytesIO(whole_words), name, encoding), errors="replace")
    kind = _text_format(re.sub(r"\r{1,2}\n|\r", "\n", start).lstrip("\ufeff").lstrip())
    if kind == "json" and start.startswith("{") and "\n" not in start:  # Its first row may be very long.
        kind = "json lines" if file.readline() and file.read(BLOCK).strip(b"\0 \r\n") else kind
    return kind, start


def _office_format(file: BinaryIO, name: str) -> Format:
    try:
        with ZipFile(file) as archive:
            folders = {part.partition("/")[0] for part in archive.namelist()}
    except (BadZipFile, ValueError, NotImplementedError):
        raise NonanswerError(f"{name}: this Word or Excel file is damaged. Save it again.") from None
    if folders.isdisjoint({"word", "xl"}):
        raise NonanswerError(
            f"{name}: this archive is not a Word or Excel file. Unpack it, or save it as one."
        )
    return "docx" if "word" in folders else "xlsx"


def _text_format(start: str) -> Format:
    if _CAPTIONS.match(start):
        return "captions"
    if _JSON.match(start):
        # A line that is an object, with another under it, is not part of one JSON document.
        return "json lines" if re.match(r"\{.*\}\s*\n\s*\S", start) else "json"
    if _JSON_LINES.match(start):
        return "json lines"
    if not start.startswith("<"):
        return "text"
    from lxml.html.defs import tags

    root, nested = (match[1].casefold(), match[2]) if (match := _ROOT.match(start)) else ("", "")
    declared = start.startswith(("<?xml", "<!DOCTYPE"))
    if root not in {*tags, "main"} and (declared or (nested and "-" not in root)):
        return "xml"
    return "html" if _HTML.search(start) else "text"


def _has_pairs(header: Iterable[str], columns: Columns) -> bool:
    return {"question", "answer"} <= find_columns(tuple(header), columns).keys()


def _is_record(start: str) -> bool:
    """JSON Lines of one row. A speech recogniser's JSON is one object too, but holds lists or objects."""
    try:
        value = json.loads(start)
    except (ValueError, RecursionError):
        return False
    flat = isinstance(value, dict) and not any(isinstance(field, list | dict) for field in value.values())
    return flat and "\n" not in start.strip()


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
    rows = [row for row in (head if start.endswith("\n") else head[: max(2, len(head) - 1)]) if row]
    regular = len(header) > 1 and len(rows) > 1 and all(len(row) == len(header) for row in rows)
    return suffixed + known + regular >= 2

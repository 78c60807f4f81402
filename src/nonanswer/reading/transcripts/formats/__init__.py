"""A file's bytes to lines. Where the format names the speaker, so does the line."""

import io
import re
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any
from unicodedata import normalize

from nonanswer._util.cells import as_text
from nonanswer._util.encoding import decode
from nonanswer._util.text import squeeze
from nonanswer.classifiers.speech import is_foreign
from nonanswer.reading.columns import (
    SPEAKER_COLUMNS,
    TEXT_COLUMNS,
    Columns,
    find_columns,
    first_column,
    is_turn_table,
    list_names,
)
from nonanswer.reading.kinds import find_format, is_table
from nonanswer.reading.pairs import header_of
from nonanswer.reading.sources import local_files
from nonanswer.reading.tables.formats import read_table
from nonanswer.reading.transcripts.formats.captions import read_captions
from nonanswer.reading.transcripts.formats.exports import tidy_exports
from nonanswer.reading.transcripts.formats.footnotes import without_footnotes
from nonanswer.reading.transcripts.formats.grids import split_speaker
from nonanswer.reading.transcripts.formats.html import read_html
from nonanswer.reading.transcripts.formats.json_turns import read_json
from nonanswer.reading.transcripts.formats.limits import check_size
from nonanswer.reading.transcripts.formats.pdf import read_pdf
from nonanswer.reading.transcripts.formats.text import read_text
from nonanswer.reading.transcripts.formats.word import read_word
from nonanswer.reading.transcripts.formats.xml_turns import read_xml
from nonanswer.reading.transcripts.records import SENTENCE_END, UNKNOWN, Line, Notes

__all__ = ["is_turn_table", "read_file", "read_lines", "read_paragraphs", "row_lines"]

_NOISE = re.compile(r"\x1b\[[\d;]{0,20}m|[\0\ufeff]")
"""Colours from a speech recogniser's terminal, and marks that joining files leaves."""
_LINE_END = re.compile(r"\r{1,2}\n|\r")
_LOCATION = re.compile(r"(?:line|page|paragraph|row|segment) \d|\d\d:\d\d:\d\d$")
_TEXT_READERS = {"captions": read_captions, "json": read_json, "html": read_html, "xml": read_xml}


def read_file(path: Path, notes: Notes, encoding: str | None = None) -> list[Line]:
    """Read a document or a speaker/text table, from a file or, given `-`, from standard input."""
    with local_files(path) as (file, *_):
        if not is_table(file, notes.name, Columns(), encoding):
            check_size(file.stat().st_size, notes)
            return read_lines(file.read_bytes(), notes, encoding)
        header, rows = header_of(read_table(file, name=notes.name, encoding=encoding))
        if not is_turn_table(header):
            pairs = {"question", "answer"} <= find_columns(tuple(header), Columns()).keys()
            raise notes.refusal(
                "this table already pairs questions with answers, so it has no turns. Give it to `analyze`."
                if pairs
                else f"no speaker and text columns among {list_names(header)}. Name them speaker and text."
            )
        return row_lines(((row.location, row.cells) for row in rows), notes)


def read_lines(data: bytes, notes: Notes, encoding: str | None = None) -> list[Line]:
    """Read a document in any format. `encoding` replaces the detected encoding of text."""
    kind = find_format(io.BytesIO(data), notes.name, encoding)
    check_size(len(data), notes)
    if kind in ("xlsx", "parquet"):
        raise notes.refusal("this is a table, not a document. Read it with `read_transcript`.")
    if kind in ("pdf", "docx"):
        lines = (read_pdf if kind == "pdf" else read_word)(data, notes)
    else:
        text = _LINE_END.sub("\n", _NOISE.sub("", decode(data, notes.name, encoding)))
        if not text.strip():
            raise notes.refusal("this file is empty.")
        lines = _TEXT_READERS.get(kind, read_text)(text, notes)
    lines = tidy_exports(without_footnotes([_compose(line) for line in lines], notes), notes)
    return _in_english(lines, notes)


def _in_english(lines: list[Line], notes: Notes) -> list[Line]:
    # A sitting may open in another language, so the sample is taken from all through it.
    sample = " ".join(line.text[: max(100, 5000 // len(lines))] for line in lines[:: 1 + len(lines) // 50])
    latin = " ".join(filter(str.isascii, sample.split()))  # An interpreter's half of it may be English.
    if (len(sample) > 60 or not sample.isascii()) and is_foreign(latin if len(latin) > 500 else sample):
        raise notes.refusal("this text is not in English, the only language that is read. Translate it.")
    return lines


def _compose(line: Line) -> Line:
    """A Mac may store `é` as two characters, which would not be the same name."""
    if line.text.isascii() and line.speaker.isascii():
        return line
    return replace(line, text=normalize("NFC", line.text), speaker=normalize("NFC", line.speaker))


def row_lines(rows: Iterable[tuple[str, Mapping[str, Any]]], notes: Notes) -> list[Line]:
    """Read the rows of a speaker/text table, each given with its location."""
    lines, size = [], 0
    for location, row in rows:
        column = first_column(row, TEXT_COLUMNS)
        if column is None:
            raise notes.refusal(f"{location} has no `text` column. Name the columns `speaker` and `text`.")
        text, speaker = _cell(row[column]), _cell(row.get(first_column(row, SPEAKER_COLUMNS) or ""))
        size += len(text)
        check_size(size, notes, "once unpacked, ")
        # The turns that `parse` writes say where they stood in the transcript.
        origin = _cell(row.get("location"))
        if text:
            where = origin if _LOCATION.match(origin) else location
            lines.append(Line(text, where, speaker=split_speaker(speaker)[0] or UNKNOWN))
    return _in_english(lines, notes)


def read_paragraphs(data: bytes, name: str, encoding: str | None = None) -> list[tuple[str, str]]:
    """Return the location and text of each paragraph of a document, for a person to assign to speakers.

    Wrapped lines and captions are joined up to the end of a sentence, or until they pass 500 characters.
    """
    paragraphs: list[tuple[str, str]] = []
    for line in filter(lambda line: line.text, read_lines(data, Notes(name), encoding)):
        location, text = paragraphs[-1] if paragraphs else ("", "")
        if line.opens or not 0 < len(text) < 500 or SENTENCE_END.search(text):
            paragraphs.append((line.location, line.text))
        else:
            paragraphs[-1] = (location, f"{text} {line.text}")
    return paragraphs


def _cell(value: Any) -> str:
    if isinstance(value, dict):
        return _cell(value.get("name") or value.get("id"))
    if isinstance(value, list):
        return squeeze(" ".join(map(_cell, value)))
    return "" if str(value) == "<NA>" else squeeze(normalize("NFC", _NOISE.sub("", as_text(value))))

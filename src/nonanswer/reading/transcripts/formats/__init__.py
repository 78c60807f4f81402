"""Tells a file's format from its content, and reads its speeches. Each format's library is imported late."""

import re
from collections.abc import Iterable, Mapping
from typing import Any

from nonanswer._util.files import decode
from nonanswer.reading.transcripts.formats.documents import docx_lines, pdf_lines, plain_or_markdown_lines
from nonanswer.reading.transcripts.formats.segments import is_turn_table, json_speeches, row_speeches
from nonanswer.reading.transcripts.records import Line, Notes, Speech
from nonanswer.reading.transcripts.turns.language import require_english
from nonanswer.reading.transcripts.turns.speeches import label_lines

__all__ = ["is_turn_table", "read_lines", "row_lines"]

_CAPTIONS = re.compile(r"WEBVTT|\d+\s*\n\d+:\d+:\d+[,.]\d+ *-->")
_JSON = re.compile(r'\{\s*["}]|\[\s*[{\]]')
_HTML = re.compile(r"<(?:!doctype html|html|head|body|meta|div|p|pre|br|article|table)[\s>/]", re.IGNORECASE)
_XML = re.compile(r"<(?:\?xml|!DOCTYPE|publicwhip)")
_COLOUR = re.compile(r"\x1b\[[\d;]{0,20}m")
"""Left in a transcript that was saved from a speech recogniser's terminal."""
_OLD_DOCUMENTS = (b"\xd0\xcf\x11\xe0", b"{\\rtf")


def read_lines(data: bytes, notes: Notes, encoding: str | None = None) -> list[Line]:
    return _as_lines(_read_speeches(data, notes))


def row_lines(rows: Iterable[tuple[str, Mapping[str, Any]]], notes: Notes) -> list[Line]:
    return _as_lines(row_speeches(rows, notes))


def _as_lines(speeches: list[Speech]) -> list[Line]:
    return [
        Line(
            s.text,
            s.location,
            style="heading" if s.new_topic else "",
            ancestors=(0,) * s.recorded,
            speaker=s.speaker,
        )
        for s in speeches
    ]


def _read_speeches(data: bytes, notes: Notes) -> list[Speech]:
    notes.check_size(len(data))
    if data.lstrip().startswith(b"%PDF-"):
        return _from_lines(pdf_lines(data, notes), notes)
    if data.startswith(b"PK\x03\x04"):
        return _from_lines(docx_lines(data, notes), notes)
    if data.startswith(_OLD_DOCUMENTS):
        raise notes.refusal("this is an RTF, old Office or password-protected file. Save it as DOCX or text.")
    text = _COLOUR.sub("", decode(data, notes.name)).lstrip("\ufeff")
    start = text.lstrip()[:4000]
    if not start:
        raise notes.refusal("this file is empty.")
    if _CAPTIONS.match(start):
        from nonanswer.reading.transcripts.formats.captions import caption_speeches

        return caption_speeches(text.lstrip(), notes)
    if _JSON.match(start):
        return json_speeches(text, notes)
    if start[0] == "<" and "publicwhip" not in start and _HTML.search(start):
        from nonanswer.reading.transcripts.formats.markup import html_lines

        return _from_lines(html_lines(text, notes), notes)
    if _XML.match(start):
        from nonanswer.reading.transcripts.formats.markup import hansard_speeches

        return hansard_speeches(data, notes)
    return _from_lines(plain_or_markdown_lines(text, notes), notes)


def _from_lines(lines: list[Line], notes: Notes) -> list[Speech]:
    speeches = label_lines(lines, notes)
    if not speeches:
        # Another language is the likelier cause of labels that could not be found.
        require_english((line.text for line in lines), notes)
    return speeches

"""PDF, Word and Markdown documents, as lines."""

import io
import re
import zipfile
import zlib
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from nonanswer._util.text import squeeze
from nonanswer.reading.transcripts.formats.pages import page_lines, text_lines
from nonanswer.reading.transcripts.records import Emphasis, Line, Notes
from nonanswer.reading.transcripts.turns.names import is_name

_FRONT_MATTER = re.compile(r"\s*---\r?\n[\w-]+:.{0,5000}?\n---[ \t]*(?=\r?\n)", re.DOTALL)
_MARKDOWN = re.compile(
    r"^(?:#{1,6} \w|(?:[->] )?(\*\*?|__?)\w[^\n*_]{0,120}\1)|(?<!\S)\*\*\w[^\n*]{0,600}\*\*|\]\(https?://",
    re.MULTILINE,
)
_BLOCK_MARK = re.compile(r"(?P<heading>#{1,6} )|> |[-*] (?=\*\*)")


def pdf_lines(data: bytes, notes: Notes) -> list[Line]:
    import pypdfium2

    texts, size = [], 0
    try:
        with pypdfium2.PdfDocument(data) as document:
            for page in document:
                text_page = page.get_textpage()
                size += text_page.count_chars()
                notes.check_size(size, "once unpacked, ")
                texts.append(text_page.get_text_range())
                page.close()
    except pypdfium2.PdfiumError:
        raise notes.refusal("this PDF is damaged or needs a password. Save an unlocked copy of it.") from None
    blank = [number for number, text in enumerate(texts, 1) if not text.strip()]
    if len(blank) * 2 > len(texts) or not texts:
        raise notes.refusal(
            "this PDF is a scan: its pages hold no text. Run OCR on it first, as ocrmypdf does."
        )
    if blank:
        notes.warn(f"no text on page {', '.join(map(str, blank))}. If that is a scan, its words are missing.")
    words = set(re.findall(r"\w+", " ".join(texts)))

    def rejoin(match: re.Match[str]) -> str:
        whole = match[1] + match[2]
        return whole if whole in words else f"{match[1]}-{match[2]}"

    # PDFium marks a hyphen that ended a line. It is part of the word unless the word also occurs without it.
    texts = [re.sub(r"\b(\w+)[\ufffe\x02](\w*)", rejoin, text) for text in texts]
    pages = [[(row, f"page {n}") for row in text.splitlines()] for n, text in enumerate(texts, 1)]
    return page_lines(pages, notes)


def docx_lines(data: bytes, notes: Notes) -> list[Line]:
    import docx
    from lxml.etree import LxmlError

    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            notes.check_size(sum(entry.file_size for entry in archive.infolist()), "once unpacked, ")
        body = docx.Document(io.BytesIO(data)).element.body
    except (zipfile.BadZipFile, zlib.error, KeyError, ValueError, RuntimeError, LxmlError):
        raise notes.refusal(
            "this is not a Word document, or it is damaged. Save it as DOCX or text."
        ) from None
    rows = []
    styles: dict[str, Emphasis] = {}
    for number, paragraph in enumerate(body.xpath(".//w:p[not(ancestor::w:txbxContent)]"), 1):
        # Runs are read one by one, as a paragraph's own text leaves out tracked insertions.
        runs = paragraph.xpath(
            ".//w:r[not(ancestor::w:del or ancestor::w:moveFrom or ancestor::w:txbxContent)]"
        )
        text, location = "".join(run.text for run in runs), f"paragraph {number}"
        in_left_cell = paragraph.xpath("parent::w:tc[following-sibling::w:tc][count(w:p) = 1]")
        if in_left_cell and is_name(name := text.strip().rstrip(":")):
            text = f"{name}:"
        heading = (paragraph.style or "").startswith(("Heading", "Title"))
        styles[location] = "heading" if heading else "bold" if _all_bold(runs) else ""
        rows += [(row, location) for row in ["", *text.split("\n")]]
    return [replace(line, style=styles[line.location]) for line in page_lines([rows], notes)]


def _all_bold(runs: Iterable[Any]) -> bool:
    return all(
        run.xpath("w:rPr/w:b[not(@w:val = '0' or @w:val = 'false')]") for run in runs if run.text.strip()
    )


def plain_or_markdown_lines(text: str, notes: Notes) -> list[Line]:
    if front := _FRONT_MATTER.match(text):
        notes.skip("line 1", front[0], "front matter")
        text = "\n" * front[0].count("\n") + text[front.end() :]
    lines = text_lines(text, notes)
    return _without_markup(lines) if front or _MARKDOWN.search(text) else lines


def _without_markup(lines: list[Line]) -> list[Line]:
    from markdown_it import MarkdownIt

    parser = MarkdownIt("commonmark", {"html": False})
    plain = []
    for line in lines:
        mark = _BLOCK_MARK.match(line.text)
        text = line.text[mark.end() :] if mark else line.text
        style: Emphasis = "heading" if mark and mark["heading"] else ""
        if re.search(r"[*_\\&]|\]\(", text) and any(map(str.isalnum, text)):
            tokens = [t for t in parser.parseInline(text)[0].children or [] if t.type != "text" or t.content]
            if not style and all(token.level > 0 for token in tokens if token.type == "text"):
                style = "bold" if any(token.type == "strong_open" for token in tokens[:2]) else "italic"
            text = "".join(token.content for token in tokens if token.type != "image")
        if text.strip():
            plain.append(replace(line, text=squeeze(text), style=style, opens=line.opens or bool(mark)))
    return plain

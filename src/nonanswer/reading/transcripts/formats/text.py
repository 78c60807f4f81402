"""Plain text and Markdown."""

import re
from dataclasses import replace

from nonanswer.reading.transcripts.formats.grids import read_tabs
from nonanswer.reading.transcripts.formats.pages import clean_pages
from nonanswer.reading.transcripts.formats.side_by_side import refuse_columns
from nonanswer.reading.transcripts.formats.styles import set_off_lead
from nonanswer.reading.transcripts.records import Emphasis, Line, Notes

_FRONT_MATTER = re.compile(r"\s*---\n[\w-]+:.{0,5000}?\n---[ \t]*(?=\n)", re.DOTALL)
_MARKDOWN = re.compile(
    r"^(?:#{1,6} [\w*]|(?:[->] )?(\*\*?|__?)\w[^\n*_]{0,600}\1|\|[ :]*---)"
    r"|(?<!\S)\*\*\w[^\n*]{0,600}\*\*|\]\(https?://|^\*\*\w[^\n*.?!]*$",
    re.MULTILINE,
)
_BLOCK_MARK = re.compile(r"(?P<heading>#{1,6} |\*\*(?=\w[^*.?!]*$))|(?P<quote>>(?: |$))|[-*] (?=\*\*)")
"""The United Nations' briefings open a heading with two stars, and do not close them."""
_TAG = re.compile(r"</?(?:br|p|div|span|[biu]|em|strong|a|sup)(?: [^<>]*)?/?>")
_STRUCK = re.compile(
    r"~~([^~\s][^~]{0,2000})~~|<!--(.{0,2000}?)-->|<(?:s|del|strike)>([^<]{0,2000})</\w+>", re.DOTALL
)


def read_text(text: str, notes: Notes) -> list[Line]:
    text = re.sub(r"[\u2028\u2029\x85\v]", "\n", text)
    if front := _FRONT_MATTER.match(text):
        notes.skip("line 1", front[0], "front matter")
        text = "\n" * front[0].count("\n") + text[front.end() :]
    pages, number = [], 1
    for page in _without_struck(text, notes).split("\f"):
        rows = page.split("\n")
        pages.append([Line(row, f"line {n}") for n, row in enumerate(rows, number)])
        number += len(rows) - 1
    lines = clean_pages(pages, notes)
    lines = read_tabs(_without_markup(lines) if front or _MARKDOWN.search(text) else lines, notes)
    refuse_columns([row for page in pages for row in page if row.text.strip()], lines, notes)
    return lines


def _without_struck(text: str, notes: Notes) -> str:
    """The text without Markdown's `~~struck-out~~` words and comments. Line numbers stay as they were."""
    kept, end, number = [], 0, 1
    for match in _STRUCK.finditer(text):
        number += text.count("\n", end, match.start())
        notes.skip(f"line {number}", match[match.lastindex or 0], "struck out or hidden")
        kept += [text[end : match.start()], "\n" * match[0].count("\n")]
        number, end = number + match[0].count("\n"), match.end()
    return "".join([*kept, text[end:]])


def _without_markup(lines: list[Line]) -> list[Line]:
    from markdown_it import MarkdownIt

    parser = MarkdownIt("commonmark", {"html": False})
    plain = []
    for line in lines:
        mark = _BLOCK_MARK.match(line.text)
        text = _TAG.sub(lambda tag: " " * ("br" in tag[0]), line.text[mark.end() if mark else 0 :]).strip()
        if text[:1] == text[-1:] == "|":
            text = text.replace("|", "\t") if text.strip("|-: ") else ""
        style: Emphasis = "heading" if mark and mark["heading"] else ""
        lead: tuple[int, Emphasis] = (0, "")
        if re.search(r"[*_\\&]|\]\(", text) and any(map(str.isalnum, text)):
            tokens = [t for t in parser.parseInline(text)[0].children or [] if t.type != "text" or t.content]
            opened = {token.type for token in tokens[:2]}
            first: Emphasis = (
                "bold" if "strong_open" in opened else "italic" if "em_open" in opened else "aside"
            )
            if all(token.level > 0 for token in tokens if token.type == "text"):
                style = style or first
            elif tokens[0].nesting > 0:
                lead = len(tokens[1].content), first
            text = "".join(token.content for token in tokens if token.type != "image")
        if text.strip() not in ("", "**"):
            style = style or ("aside" if mark and mark["quote"] else "")
            opens = line.opens or bool(mark)
            plain += set_off_lead(replace(line, text=text.strip(), style=style, opens=opens), *lead)
    return plain

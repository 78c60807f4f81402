"""Plain text and Markdown."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from nonanswer.reading.transcripts.formats.grids import read_tabs, set_off_name
from nonanswer.reading.transcripts.formats.pages import clean_pages
from nonanswer.reading.transcripts.records import Emphasis, Line, Notes

_FRONT_MATTER = re.compile(r"\s*---\n[\w-]+:.{0,5000}?\n---[ \t]*(?=\n)", re.DOTALL)
_MARKDOWN = re.compile(
    r"^(?:#{1,6} [\w*]|(?:[->] )?(\*\*?|__?)\w[^\n*_]{0,600}\1|\|[ :]*---)"
    r"|(?<!\S)\*\*\w[^\n*]{0,600}\*\*|\]\(https?://",
    re.MULTILINE,
)
_BLOCK_MARK = re.compile(r"(?P<heading>#{1,6} )|> |[-*] (?=\*\*)")
_STRUCK = re.compile(r"~~([^~\s][^~]{0,2000})~~|<!--(.{0,2000}?)-->", re.DOTALL)
_GUTTER = re.compile(r"(?<=\S)(?: {3,}| ?\t+)(?=\S)")
_PROSE = re.compile(r"\b[a-z]+,? [a-z]+\b")
_PAGE_OF_COLUMNS = 12
"""This many lines side by side are columns. In a short text, a tenth of its lines are enough."""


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
    _refuse_columns([row for page in pages for row in page if row.text.strip()], lines, notes)
    return lines


def _refuse_columns(rows: Sequence[Line], lines: Sequence[Line], notes: Notes) -> None:
    """Text that was made from a PDF may keep its columns side by side, so that a line mixes two passages."""
    table = {line.location.partition(" (")[0] for line in lines if line.speaker}
    starts = defaultdict(list)
    for i, row in enumerate(rows):
        for gap in _GUTTER.finditer(row.text[:300]) if row.location not in table else ():
            left, right = row.text[: gap.start()], row.text[gap.end() : 300]
            if _PROSE.search(left) and re.search(r"[a-z]{2}", right):
                starts[0 if "\t" in gap[0] else gap.end()].append(i)
    # Wide spaces in justified text line up only by chance, and not in lines that are so near each other.
    near = (run[k : k + 3] for run in starts.values() for k in range(len(run) - 2) if run[k + 2] - run[k] < 5)
    if len(split := {i for run in near for i in run}) >= min(_PAGE_OF_COLUMNS, len(rows) / 10) > 0:
        raise notes.refusal(
            f"from {rows[min(split)].location}, the text is set in columns, so its lines mix different "
            "passages. Give the PDF itself, or put the columns one after the other."
        )


def _without_struck(text: str, notes: Notes) -> str:
    """The text without Markdown's `~~struck-out~~` words and comments. Line numbers stay as they were."""
    kept, end, number = [], 0, 1
    for match in _STRUCK.finditer(text):
        number += text.count("\n", end, match.start())
        notes.skip(f"line {number}", match[1] or match[2], "struck out or hidden")
        kept += [text[end : match.start()], "\n" * match[0].count("\n")]
        number, end = number + match[0].count("\n"), match.end()
    return "".join([*kept, text[end:]])


def _without_markup(lines: list[Line]) -> list[Line]:
    from markdown_it import MarkdownIt

    parser = MarkdownIt("commonmark", {"html": False})
    plain = []
    for line in lines:
        mark = _BLOCK_MARK.match(line.text)
        text = line.text[mark.end() :] if mark else line.text
        if text[0] == text[-1] == "|":
            text = text.replace("|", "\t") if text.strip("|-: ") else ""
        style: Emphasis = "heading" if mark and mark["heading"] else ""
        if re.search(r"[*_\\&]|\]\(", text) and any(map(str.isalnum, text)):
            tokens = [t for t in parser.parseInline(text)[0].children or [] if t.type != "text" or t.content]
            if not style and all(token.level > 0 for token in tokens if token.type == "text"):
                opened = {token.type for token in tokens[:2]}
                style = "bold" if "strong_open" in opened else "italic" if "em_open" in opened else "other"
            bold = len(tokens[1].content) if tokens[1:] and tokens[0].type == "strong_open" else 0
            text = set_off_name("".join(token.content for token in tokens if token.type != "image"), bold)
        if text.strip() not in ("", "**"):
            plain.append(replace(line, text=text.strip(), style=style, opens=line.opens or bool(mark)))
    return plain

"""Text to lines, without what the page added: line numbers, running headers and footers."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import groupby, pairwise

from nonanswer._util.text import squeeze
from nonanswer.reading.transcripts.records import Line, Notes
from nonanswer.reading.transcripts.turns.labels import colon

Row = tuple[str, str]
"""A raw line and its location."""

_EDGE = 4
_PAGE_NUMBER = re.compile(
    r"[-–(\[]? ?\d{1,4} ?[-–)\]]?|\d+ ?(?:/|of) ?\d+|(?:.{0,80}\W)?Page \d+(?: of \d+)?"
)
_PAGE_COUNT = re.compile(r"(?:.{0,80}\s\s)?(?:Page \d+(?: of \d+)?|\d+ of \d+)")
_STAMP = r"\d\d:\d\d(?::\d\d)?(?: ?[AP]M)?"
_NUMBERED = re.compile(rf"\s*(?:{_STAMP}\s+(?=\d)|\d{{1,5}}:(?=\s?\d))?\s?(\d{{1,2}})(?:\s|$)")
_MARGIN_STAMP = re.compile(rf"\s\s{_STAMP}$")
_PADDING = re.compile(r"(?<!\d)·|·(?!\d)")
"""Court reporters' software pads with middle dots. Between digits, one is a decimal point."""
_INVISIBLE = dict.fromkeys(map(ord, "\ufeff\u200b\u200e\u200f\u00ad"))


def text_lines(text: str, notes: Notes) -> list[Line]:
    pages, number = [], 1
    for page in text.split("\f"):
        rows = re.split(r"\r*\n|\r", page)
        pages.append([(row, f"line {n}") for n, row in enumerate(rows, number)])
        number += len(rows) - 1
    return page_lines(pages, notes)


def page_lines(pages: Sequence[Sequence[Row]], notes: Notes) -> list[Line]:
    pages = [_without_number_columns(page) for page in (pages if len(pages) != 1 else _paginate(pages[0]))]
    rows = [row for page in pages for row in page]
    if numbered := _without_line_numbers(rows, notes):
        return _to_lines(numbered, wrapped=True)
    rows = _without_furniture(pages, notes) if len(pages) > 1 else rows
    filled = [text.strip() for text, _ in rows if text.strip()]
    return _to_lines(rows, wrapped=sum(text[0].islower() for text in filled) > 0.1 * len(filled))


def _paginate(rows: Sequence[Row]) -> list[Sequence[Row]]:
    """Text that was copied from a PDF has lost its page breaks, but `Page 2 of 9` shows where they were."""
    ends = [i + 1 for i, (text, _) in enumerate(rows) if _PAGE_COUNT.fullmatch(text.strip())]
    return [rows[start:end] for start, end in pairwise([0, *ends, len(rows)])] if len(ends) > 1 else [rows]


def _to_lines(rows: Iterable[Row], wrapped: bool) -> list[Line]:
    """A blank line or an indent opens a paragraph, as does every line of text that is not wrapped."""
    lines, blank, last_indent = [], True, 0
    for raw, location in rows:
        text = raw.translate(_INVISIBLE)
        if text.strip():
            indent = len(text) - len(text.lstrip())
            opens = blank or not wrapped or indent > last_indent + 1 or indent == last_indent > 1
            lines.append(Line(squeeze(text), location, opens))
            last_indent = indent
        blank = not text.strip()
    return lines


def _without_number_columns(page: Sequence[Row]) -> list[Row]:
    """Some PDFs give a page's line numbers all together, apart from its text."""
    runs = [list(run) for _, run in groupby(page, key=lambda row: row[0].strip().isdigit())]
    return [row for run in runs if len(run) < 20 or not run[0][0].strip().isdigit() for row in run]


def _without_line_numbers(rows: Sequence[Row], notes: Notes) -> list[Row]:
    """The text of a court transcript, whose lines are counted on each page. Empty for any other document."""
    filled = [(_PADDING.sub(" ", text).rstrip(), location) for text, location in rows if text.strip()]
    matches = [_NUMBERED.match(text) for text, _ in filled]
    numbered = [(i, int(match[1])) for i, match in enumerate(matches) if match]
    steps = [(i, j) for (i, first), (j, second) in pairwise(numbered) if second == first + 1]
    if len(steps) < max(2, len(filled) / 2):
        return []
    within_page = {k for i, j in steps for k in range(i + 1, j)}
    kept = []
    for i, ((text, location), match) in enumerate(zip(filled, matches, strict=True)):
        if match is None and (i not in within_page or _PAGE_NUMBER.fullmatch(text.strip())):
            notes.skip(location, text, "page header or footer")
        elif words := _MARGIN_STAMP.sub("", text[match.end() if match else 0 :]).strip():
            kept.append((words, location))
    return kept


def _without_footnotes(page: Sequence[Row], notes: Notes) -> Sequence[Row]:
    """A footnote starts with a number that is stuck to the end of a word above it."""
    for i in range(max(1, len(page) - 2 * _EDGE), len(page)):
        note = re.match(r"(\d) ?[A-Z][a-z ]", page[i][0])
        if note and any(re.search(rf"[a-z][.,”]*{note[1]}(?: |$)", text) for text, _ in page[:i]):
            notes.skip(page[i][1], " ".join(text for text, _ in page[i:]), "footnote")
            return page[:i]
    return page


def _without_furniture(pages: Sequence[Sequence[Row]], notes: Notes) -> list[Row]:
    def shape(text: str) -> str:
        return re.sub(r"\d+", "0", squeeze(text))

    pages = [[row for row in page if row[0].strip()] for page in pages]
    edges = Counter(
        key for page in pages for key in {shape(text) for text, _ in page[:_EDGE] + page[-_EDGE:]}
    )
    anywhere = Counter(shape(text) for page in pages for text, _ in page)

    def is_furniture(text: str) -> bool:
        key, label = shape(text), colon(squeeze(text))
        if _PAGE_NUMBER.fullmatch(squeeze(text)):
            return True
        spoken = re.match(r"[QA]\b", key) or (label and key[-1] in ".?!")
        return edges[key] >= max(2, len(pages) * 0.4) and anywhere[key] <= edges[key] + 1 and not spoken

    kept: list[Row] = []
    for page in pages:
        start, end = 0, len(page)
        while start < min(end, _EDGE * 2) and is_furniture(page[start][0]):
            start += 1
        while end > max(start, len(page) - _EDGE * 2) and is_furniture(page[end - 1][0]):
            end -= 1
        for text, location in [*page[:start], *page[end:]]:
            notes.skip(location, text, "page header or footer")
        kept += _without_footnotes(page[start:end], notes)
    return kept

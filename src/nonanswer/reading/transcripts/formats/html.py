"""Saved web pages."""

import re
from dataclasses import dataclass, field, replace
from typing import Any

from nonanswer._util.text import squeeze, word_set
from nonanswer.reading.transcripts.formats.footnotes import FOOTNOTE, raise_digits
from nonanswer.reading.transcripts.formats.grids import Row, read_rows, read_tabs, set_off_name
from nonanswer.reading.transcripts.formats.pages import clean_pages
from nonanswer.reading.transcripts.records import SENTENCE_END, Emphasis, Line, Notes

_UNSEEN = word_set(
    "head title script style noscript template svg iframe nav aside footer button select figure"
)
_STRUCK = word_set("s strike del")
_HIDDEN = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden|line-through", re.IGNORECASE)
_FOLDED = 2000
"""A hidden element of this many characters is a transcript that is folded away behind a button."""
_HEADINGS = word_set("h1 h2 h3 h4 h5 h6")
_STYLES: dict[Emphasis, tuple[frozenset[str], re.Pattern[str]]] = {
    "bold": (word_set("b strong"), re.compile(r"font-weight\s*:\s*(?:bold|[6-9]00)")),
    "italic": (word_set("i em"), re.compile(r"font-style\s*:\s*italic")),
}
"""The tags and the CSS that give each kind of emphasis."""
_BLOCKS = _HEADINGS | word_set(
    "p div br hr li ul ol dl dt dd table tr td th blockquote pre section article main header center form body"
)


def read_html(text: str, notes: Notes) -> list[Line]:
    from lxml import etree

    parser = etree.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True)
    root = etree.fromstring(text.encode(errors="replace"), parser)
    if any(error.level == etree.ErrorLevels.FATAL for error in parser.error_log):
        raise notes.refusal("this web page is too tangled to read whole. Copy its text into a text file.")
    if root is None:
        return []
    page = _Page(notes)
    walk = etree.iterwalk(root, events=("start", "end"))
    for number, (event, element) in enumerate(walk):
        if event == "end":
            page.leave(element)
        elif not page.enter(element, number):
            walk.skip_subtree()
    page.end_line()
    return read_tabs(read_rows(page.rows, notes), notes)


@dataclass(slots=True)
class _TableRow:
    start: int
    """The index in `_Page.rows` of its first line."""
    cell_ends: list[int] = field(default_factory=list)


class _Page:
    """Gathers a page's visible text, with a line for each block."""

    def __init__(self, notes: Notes) -> None:
        self.notes = notes
        self.rows: list[Row] = []
        self.count = 0
        self.pieces: list[str] = []
        self.ancestors: list[int] = []
        self.styles: list[Emphasis] = [""]
        self.first: Line | None = None
        self.bold_lead = 0
        self.table_row: _TableRow | None = None

    @property
    def location(self) -> str:
        """Pages are often one long line of source, so paragraphs are counted instead."""
        return f"paragraph {self.count + 1}"

    def enter(self, element: Any, number: int) -> bool:
        """Whether the element's children are still to be read."""
        tag, css = element.tag, element.get("style", "")
        if tag in _BLOCKS:
            self.end_line()
        self.ancestors.append(number)
        own = (style for style, (tags, rule) in _STYLES.items() if tag in tags or rule.search(css))
        self.styles.append("heading" if tag in _HEADINGS else self.styles[-1] or next(own, ""))
        if tag in _UNSEEN:
            return False
        footnote = tag == "sup" and element.find("a") is not None
        if tag in _STRUCK or footnote or element.get("hidden") is not None or _HIDDEN.search(css):
            words = "".join(element.itertext()).strip()
            if tag in _STRUCK or len(words) < _FOLDED:
                if words:
                    self.notes.skip(self.location, words, FOOTNOTE if footnote else "struck out or hidden")
                return False
        if tag == "pre":
            rows = enumerate("".join(element.itertext()).split("\n"), element.sourceline)
            for line in clean_pages([[Line(row, f"line {n}") for n, row in rows]], self.notes):
                self.rows.append([[replace(line, text=squeeze(line.text), ancestors=tuple(self.ancestors))]])
            return False
        if tag == "tr":
            self.table_row = _TableRow(len(self.rows))
        self.add(raise_digits(element.text or "") if tag == "sup" else element.text)
        return True

    def leave(self, element: Any) -> None:
        term = squeeze("".join(self.pieces)) if element.tag == "dt" else ""
        if term and not term.endswith(":") and not SENTENCE_END.search(term):
            self.pieces = [f"{term}:"]
        if element.tag in _BLOCKS:
            self.end_line()
        elif element.tag in ("b", "strong") and self.first and self.first.style == "bold":
            self.bold_lead = len(squeeze("".join(self.pieces))) if len(self.pieces) < 20 else 0
        if self.table_row and element.tag in ("td", "th"):
            self.table_row.cell_ends.append(len(self.rows))
        elif self.table_row and element.tag == "tr":
            self.gather_cells(self.table_row)
            self.table_row = None  # A row around this one is only a frame.
        self.ancestors.pop()
        self.styles.pop()
        self.add(element.tail)

    def gather_cells(self, row: _TableRow) -> None:
        if len(row.cell_ends) > 1:
            spans = zip([row.start, *row.cell_ends], row.cell_ends, strict=False)
            cells = [[line for [[line]] in self.rows[start:end]] for start, end in spans]
            self.rows[row.start : row.cell_ends[-1]] = [cells]

    def add(self, text: str | None) -> None:
        self.pieces.append(text or "")
        if text and text.strip():
            style = self.styles[-1]
            self.first = self.first or Line("", self.location, style=style, ancestors=tuple(self.ancestors))
            if self.first.style and not style and any(map(str.isalnum, text)):
                self.first = replace(self.first, style="")

    def end_line(self) -> None:
        if self.first:
            text = set_off_name(squeeze("".join(self.pieces)), self.bold_lead)
            self.rows.append([[replace(self.first, text=text)]])
            self.count += 1
        self.pieces, self.first, self.bold_lead = [], None, 0

"""Saved web pages."""

import re
from collections import defaultdict
from collections.abc import Hashable
from dataclasses import dataclass, field, replace
from typing import Any

from nonanswer._util.text import squeeze, word_set
from nonanswer.reading.transcripts.formats.footnotes import FOOTNOTE, raise_digits
from nonanswer.reading.transcripts.formats.grids import Row, read_rows, read_tabs, span_cells
from nonanswer.reading.transcripts.formats.pages import clean_pages
from nonanswer.reading.transcripts.formats.styles import mark_questions, set_off_lead
from nonanswer.reading.transcripts.records import SENTENCE_END, Emphasis, Line, Notes

_UNSEEN = word_set(
    "head title script style noscript template svg iframe nav aside footer button select figure"
)
_STRUCK = word_set("s strike del")
_HIDDEN = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.IGNORECASE)
_FOLDED = 2000
"""A hidden element of this many characters is a transcript that is folded away behind a button."""
_INSERT = re.compile(
    r"(?i)(?<![^\s_-])(?:ads?|advert\w*|promo|related|share|social|newsletter|pull-?quote|wp-caption"
    r"|sr-only|visually-?hidden|screen-reader-text)(?![^\s_-])"
)
"""The classes that sites give to what they put among an article's paragraphs."""
_LONGEST_INSERT = 400
"""Characters. A longer element with such a class may hold the article itself."""
_FIELD = re.compile(r"(?i)(?P<name>speaker|author|\bname\b)|time")
"""The class of a name or a time, which only the page's style sheet divides from the words."""
_MEDIA_RULES = re.compile(r"@media[^{}]*\{(?:[^{}]*\{[^{}]*\})*")
_CLASS_SELECTOR = re.compile(r"\s*\w*\.([\w-]+)\s*")
_HEADINGS = word_set("h1 h2 h3 h4 h5 h6")
_STYLES: dict[Emphasis, tuple[frozenset[str], re.Pattern[str]]] = {
    "bold": (word_set("b strong"), re.compile(r"font-weight\s*:\s*(?:bold|[6-9]00)")),
    "italic": (word_set("i em"), re.compile(r"font-style\s*:\s*italic")),
    "aside": (word_set("small blockquote"), re.compile(r"font-size\s*:\s*(?:x+-)?small")),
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
    page = _Page(notes, _read_classes(root))
    walk = etree.iterwalk(root, events=("start", "end"))
    for number, (event, element) in enumerate(walk):
        if event == "end":
            page.leave(element)
        elif not page.enter(element, number):
            walk.skip_subtree()
    page.end_line()
    return read_tabs(read_rows(mark_questions(page.rows, page.looks), notes), notes)


def _read_classes(root: Any) -> dict[str, str]:
    """The CSS of each class, from the rules that name nothing else. Google Docs sets its text this way."""
    classes: dict[str, str] = defaultdict(str)
    for sheet in root.iter("style"):
        for rule in _MEDIA_RULES.sub("", sheet.text or "").split("}"):
            selectors, _, css = rule.partition("{")
            for match in filter(None, map(_CLASS_SELECTOR.fullmatch, selectors.split(","))):
                classes[match[1]] = f"{classes[match[1]][-2000:]};{css}"
    return classes


@dataclass(slots=True)
class _TableRow:
    start: int
    """The index in `_Page.rows` of its first line."""
    cell_ends: list[int] = field(default_factory=list)
    spans: list[str] = field(default_factory=list)


class _Page:
    """Gathers a page's visible text, with a line for each block."""

    def __init__(self, notes: Notes, classes: dict[str, str]) -> None:
        self.notes, self.classes = notes, classes
        self.looks: dict[Line, Hashable] = {}
        self.look = ""
        """The class of the last block that was entered."""
        self.rows: list[Row] = []
        self.count = 0
        self.pieces: list[str] = []
        self.ancestors: list[int] = []
        self.styles: list[Emphasis] = [""]
        self.first: Line | None = None
        self.lead: tuple[int, Emphasis] = (0, "")
        """The length and style of the words that open the line, if they are set apart."""
        self.table_row: _TableRow | None = None

    @property
    def location(self) -> str:
        """Pages are often one long line of source, so paragraphs are counted instead."""
        return f"paragraph {self.count + 1}"

    def enter(self, element: Any, number: int) -> bool:
        """Whether the element's children are still to be read."""
        tag, kind = element.tag, element.get("class", "")
        css = ";".join([*(self.classes.get(name, "") for name in kind.split()), element.get("style", "")])
        if tag in _BLOCKS:
            self.end_line()
            self.look = self.look if tag == "br" else kind
        self.ancestors.append(number)
        self.styles.append("heading" if tag in _HEADINGS else _find_style(element, css, self.styles[-1]))
        if tag in _UNSEEN:
            return False
        if why := _why_unseen(element, css):
            if words := "".join(element.itertext()).strip():
                self.notes.skip(self.location, words, why)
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
        elif self.first and not self.lead[0] and len(self.pieces) < 20:
            self.end_lead(element)
        if self.table_row and element.tag in ("td", "th"):
            self.table_row.cell_ends.append(len(self.rows))
            self.table_row.spans.append(element.get("colspan", ""))
        elif self.table_row and element.tag == "tr":
            self.gather_cells(self.table_row)
            self.table_row = None  # A row around this one is only a frame.
        if _FIELD.search(element.get("class", "")) and not element.tail and element.getnext() is not None:
            self.pieces.append(" ")
        self.ancestors.pop()
        self.styles.pop()
        self.add(element.tail)

    def end_lead(self, element: Any) -> None:
        """Note where the line's first words end, if this element set them apart."""
        field = _FIELD.search(element.get("class", ""))
        emphasised = self.styles[-1] != self.styles[-2] and self.first and self.first.style == self.styles[-1]
        if emphasised or (field and field["name"]):
            self.lead = len(squeeze("".join(self.pieces))), self.styles[-1]

    def gather_cells(self, row: _TableRow) -> None:
        if len(row.cell_ends) > 1:
            spans = zip([row.start, *row.cell_ends], row.cell_ends, strict=False)
            cells = ([line for [lines] in self.rows[start:end] for line in lines] for start, end in spans)
            self.rows[row.start : row.cell_ends[-1]] = [span_cells(cells, row.spans)]

    def add(self, text: str | None) -> None:
        self.pieces.append(text or "")
        if text and text.strip():
            style = self.styles[-1]
            self.first = self.first or Line("", self.location, style=style, ancestors=tuple(self.ancestors))
            if self.first.style and not style and any(map(str.isalpha, text)):
                self.first = replace(self.first, style="")

    def end_line(self) -> None:
        if self.first:
            line = replace(self.first, text=squeeze("".join(self.pieces)))
            self.looks[line] = (self.look, line.style)
            self.rows.append([set_off_lead(line, *self.lead)])
            self.count += 1
        self.pieces, self.first, self.lead = [], None, (0, "")


def _find_style(element: Any, css: str, outer: Emphasis) -> Emphasis:
    if re.search(r"font-weight\s*:\s*(?:normal|400)", css) and (outer == "bold" or element.tag == "b"):
        return ""
    styles = [style for style, (tags, rule) in _STYLES.items() if element.tag in tags or rule.search(css)]
    linked = element.tag == "a" and element.get("href") is not None
    if outer not in ("", "aside"):
        return outer
    return styles[0] if styles else "aside" if linked else outer


def _why_unseen(element: Any, css: str) -> str:
    """Why the element's words are not speech, or "" if they may be."""
    if element.tag in _STRUCK or "line-through" in css:
        return "struck out or hidden"
    if (element.tag, *(child.tag for child in element[:1])) in (("sup", "a"), ("a", "sup")):
        return FOOTNOTE
    hidden = element.get("hidden") is not None or element.get("aria-hidden") == "true" or _HIDDEN.search(css)
    if not hidden and not _INSERT.search(element.get("class", "")):
        return ""
    length = len("".join(element.itertext()).strip())
    if hidden:
        return "struck out or hidden" if length < _FOLDED else ""
    return "outside the transcript" if length < _LONGEST_INSERT else ""

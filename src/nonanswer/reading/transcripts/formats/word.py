"""Word documents."""

import io
import re
import zipfile
import zlib
from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import replace
from itertools import takewhile
from typing import Any, NamedTuple

from nonanswer.reading.transcripts.formats.footnotes import raise_digits
from nonanswer.reading.transcripts.formats.grids import Row, read_rows, read_tabs, span_cells
from nonanswer.reading.transcripts.formats.limits import check_size
from nonanswer.reading.transcripts.formats.pages import clean_pages
from nonanswer.reading.transcripts.formats.styles import mark_questions, set_off_lead
from nonanswer.reading.transcripts.records import Emphasis, Line, Notes

_W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
_FALLBACK = "{http://schemas.openxmlformats.org/markup-compatibility/2006}Fallback"
"""Holds a second copy of a text box, for old versions of Word."""
_OFF = ("0", "false", "off", "none", "auto", "000000")
_UNSEEN = {"strike", "dstrike", "vanish"}
_EMPHASES = ("b", "i", "u", "caps", "smallCaps")
_SET_APART = (*_EMPHASES, "color", "highlight", "rFonts", "sz")
_HEADINGS = ("heading", "title", "subtitle")
_SMALL = 0.85
"""Type is small if it is at most this share of the usual size."""

Font = dict[str, str]
"""The properties of a run that are switched on."""


class _Run(NamedTuple):
    text: str
    font: Font


def read_word(data: bytes, notes: Notes) -> list[Line]:
    import docx
    from lxml.etree import LxmlError

    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            check_size(sum(entry.file_size for entry in archive.infolist()), notes, "once unpacked, ")
        document = docx.Document(io.BytesIO(data))
    except (zipfile.BadZipFile, zlib.error, KeyError, ValueError, RuntimeError, LxmlError):
        raise notes.refusal("this Word document is damaged. Save it again, as DOCX or text.") from None
    reader = _Reader(document, notes)
    rows = mark_questions(list(reader.read_blocks(document.element.body)), reader.looks)
    if any(len(row) > 1 for row in rows):
        filled = [[_filled(cell) for cell in row] for row in rows]
        return read_tabs(read_rows(filled, notes), notes)
    # Paragraphs that were pasted from a PDF bring its line numbers and footers with them.
    apart = [each for [cell] in rows for line in cell for each in (Line("", "", opens=False), line)]
    return read_tabs(clean_pages([apart], notes), notes)


def _filled(cell: list[Line]) -> list[Line]:
    return [replace(line, text=line.text.strip()) for line in cell if line.text.strip()]


def _value(parent: Any, path: str) -> str:
    found = parent.find("/".join(_W + tag for tag in path.split("/")))
    return "" if found is None else str(found.get(_W + "val", ""))


def _within(element: Any, *tags: str) -> Iterator[Any]:
    """The outermost descendants with these tags."""
    for child in element:
        if child.tag in tags:
            yield child
        else:
            yield from _within(child, *tags)


class _Reader:
    def __init__(self, document: Any, notes: Notes) -> None:
        self.notes = notes
        self.count = 0
        self.styles = {
            style.get(_W + "styleId"): style for style in document.styles.element.iter(_W + "style")
        }
        self.fonts: dict[str, Font] = {}
        self.looks: dict[Line, Hashable] = {}
        self.lists = _question_lists(document)
        self.white_page = document.element.find(_W + "background") is None
        self.carried: list[_Run] = []
        """The runs of a paragraph whose end was deleted, which go on in the next."""
        self.usual = self.find_usual_font(document.element.body)

    def find_usual_font(self, body: Any) -> Font:
        """The size and colour that most of the text has."""
        lengths: Counter[tuple[str, str]] = Counter()
        for paragraph in body.iter(_W + "p"):
            style = self.font_of(_value(paragraph, "pPr/pStyle"))
            for run in paragraph.iterchildren(_W + "r"):
                font = self.font_of_run(run, style)
                lengths[font.get("sz", "22"), font.get("color", "")] += len(run.findtext(_W + "t", ""))
        size, colour = max(lengths, key=lengths.__getitem__, default=("22", ""))
        return {"sz": size, "color": colour}

    def read_blocks(self, parent: Any) -> Iterator[Row]:
        for block in _within(parent, _W + "p", _W + "tr", _W + "altChunk"):
            if block.tag == _W + "p":
                yield [self.read_paragraph(block)]
            elif block.tag == _W + "altChunk":
                where = f"paragraph {self.count + 1}"
                self.notes.miss(where, "", "an inserted file. Save the document again in Word")
            elif block.find(f"{_W}trPr/{_W}del") is None:
                yield from self.read_row(block)

    def read_row(self, row: Any) -> Iterator[Row]:
        elements = list(_within(row, _W + "tc"))
        cells = [list(self.read_blocks(cell)) for cell in elements]
        if len(cells) < 2 or any(len(inner) > 1 for cell in cells for inner in cell):
            yield from (inner for cell in cells for inner in cell)  # The table is only a frame.
            return
        spans = (_value(element, "tcPr/gridSpan") for element in elements)
        joined = ([line for [lines] in cell for line in lines] for cell in cells)
        yield span_cells(joined, spans)

    def read_paragraph(self, paragraph: Any) -> list[Line]:
        self.count += 1
        location, style = f"paragraph {self.count}", _value(paragraph, "pPr/pStyle")
        runs, self.carried = [*self.carried, *self.read_runs(paragraph, style, location)], []
        if paragraph.find(f"{_W}pPr/{_W}rPr/{_W}del") is not None and paragraph.getnext() is not None:
            self.carried = runs if paragraph.getnext().tag == _W + "p" else []
        name = (_value(self.styles[style], "name") if style in self.styles else style).casefold()
        if self.carried:
            return []
        indent = paragraph.find(f"{_W}pPr/{_W}ind")
        layout = (style, "0" if indent is None else indent.get(_W + "left", "0"))
        boxed = name == "caption" or paragraph.find(f"{_W}pPr/{_W}framePr[@{_W}w]") is not None
        whole: Emphasis = "heading" if name.startswith(_HEADINGS) else "aside" if boxed else ""
        rows = _split_at_breaks(runs)
        if label := self.list_label(paragraph, style):
            rows[0].insert(0, _Run(label, runs[0].font if runs else {}))
        return [line for row in rows for line in self.set_line(row, location, layout, whole)]

    def read_runs(self, paragraph: Any, style: str, location: str) -> Iterator[_Run]:
        """The runs that show. A paragraph's own text would leave out tracked insertions."""
        for run in _within(paragraph, _W + "r", _W + "del", _W + "moveFrom"):
            if run.tag != _W + "r" or run.find(f"../../{_W}sdtPr/{_W}showingPlcHdr") is not None:
                continue
            for box in _within(run, _W + "txbxContent", _FALLBACK):
                if box.tag != _FALLBACK and (words := " ".join(t.text or "" for t in box.iter(_W + "t"))):
                    self.notes.miss(location, words, "a text box")
            font = self.font_of_run(run, self.font_of(style))
            white = font.get("color", "").upper() == "FFFFFF" and self.is_on_white(paragraph)
            if white or not _UNSEEN.isdisjoint(font):
                self.notes.skip(location, run.text, "struck out or hidden")
            else:
                yield _Run(
                    raise_digits(run.text) if font.get("vertAlign") == "superscript" else run.text, font
                )

    def set_line(self, runs: Sequence[_Run], location: str, layout: Hashable, whole: Emphasis) -> list[Line]:
        """A line with its style, or its `whole` paragraph's. Digits and a label do not count."""
        fonts = [run.font for run in runs if any(map(str.isalpha, run.text))]
        line = Line("".join(run.text for run in runs), location, style=whole or self.emphasis(fonts))
        looks = {tuple(map(font.get, _SET_APART)) for font in fonts}
        if whole or len(looks) == 1:
            self.looks[line] = (layout, min(looks, key=str, default=()))
            return [line]
        label = next((n for n, run in enumerate(runs[:3], 1) if run.text.rstrip().endswith(":")), 0)
        if label and (words := [run.font for run in runs[label:] if any(map(str.isalpha, run.text))]):
            return [replace(line, style=self.emphasis(words))]
        lead = list(takewhile(lambda run: run.font.keys() & _EMPHASES or not run.text.strip(), runs))
        style = self.emphasis([run.font for run in lead if run.text.strip()]) or "other"
        return set_off_lead(line, sum(len(run.text) for run in lead), style)

    def is_on_white(self, paragraph: Any) -> bool:
        """Whether nothing puts a colour behind the paragraph: no shading, in it or its styles, no table."""
        named = paragraph.iter(_W + "pStyle", _W + "rStyle")
        styles = (self.styles.get(each.get(_W + "val")) for each in named)
        owners = [paragraph, *(style for style in styles if style is not None)]
        shaded = any(list(owner.iter(_W + "shd", _W + "highlight")) for owner in owners)
        return self.white_page and not shaded and not list(paragraph.iterancestors(_W + "tc"))

    def font_of_run(self, run: Any, paragraph_font: Font) -> Font:
        font = paragraph_font | self.font_of(_value(run, "rPr/rStyle")) | _properties(run)
        return {key: value for key, value in font.items() if value not in _OFF}

    def font_of(self, style: str) -> Font:
        if style not in self.fonts:
            self.fonts[style] = {}  # A style may be based on itself.
            if (element := self.styles.get(style)) is not None:
                self.fonts[style] = self.font_of(_value(element, "basedOn")) | _properties(element)
        return self.fonts[style]

    def emphasis(self, fonts: Sequence[Font]) -> Emphasis:
        if not fonts:
            return ""
        if all("b" in font for font in fonts):
            return "bold"
        if all("i" in font for font in fonts):
            return "italic"
        return "aside" if all(map(self.is_aside, fonts)) else ""

    def is_aside(self, font: Font) -> bool:
        size, usual = font.get("sz", ""), self.usual["sz"]
        small = size.isdecimal() and usual.isdecimal() and int(size) <= _SMALL * int(usual)
        colour = font.get("color", self.usual["color"])
        # Text that was pasted from a web page is often a dark grey.
        return small or (colour != self.usual["color"] and max(colour[::2]) > "4")

    def list_label(self, paragraph: Any, style: str) -> str:
        """`Q: ` or `A: `, where automatic numbering prints one."""
        for owner in (paragraph, self.styles.get(style)) if self.lists else ():
            if owner is not None and (number := _value(owner, "pPr/numPr/numId")):
                return self.lists.get((number, _value(owner, "pPr/numPr/ilvl") or "0"), "")
        return ""


def _split_at_breaks(runs: Sequence[_Run]) -> list[list[_Run]]:
    rows: list[list[_Run]] = [[]]
    for run in runs:
        first, *rest = run.text.split("\n")
        rows[-1].append(_Run(first, run.font))
        rows += [[_Run(text, run.font)] for text in rest]
    return rows


def _properties(owner: Any) -> Font:
    found = owner.find(_W + "rPr")
    children = [] if found is None else [child for child in found if isinstance(child.tag, str)]
    return {c.tag.removeprefix(_W): c.get(_W + "val") or c.get(_W + "ascii") or "1" for c in children}


def _question_lists(document: Any) -> dict[tuple[str, str], str]:
    """The label of each list and level that is numbered `Q1.` or `A.`."""
    parts = [rel.target_part for rel in document.part.rels.values() if rel.reltype.endswith("/numbering")]
    labels = {}
    for root in (part.element for part in parts if hasattr(part, "element")):
        kinds = {kind.get(_W + "abstractNumId"): kind for kind in root.iter(_W + "abstractNum")}
        for number in root.iter(_W + "num"):
            for level in kinds.get(_value(number, "abstractNumId"), number).iter(_W + "lvl"):
                if match := re.match(r"(?:Q|A|Question|Answer)\b", _value(level, "lvlText")):
                    labels[number.get(_W + "numId"), level.get(_W + "ilvl")] = f"{match[0]}: "
    return labels

"""Word documents."""

import io
import re
import zipfile
import zlib
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from nonanswer._util.text import squeeze
from nonanswer.reading.transcripts.formats.footnotes import raise_digits
from nonanswer.reading.transcripts.formats.grids import Row, read_rows, read_tabs, set_off_name
from nonanswer.reading.transcripts.formats.pages import clean_pages
from nonanswer.reading.transcripts.records import Emphasis, Line, Notes

_W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
_FALLBACK = "{http://schemas.openxmlformats.org/markup-compatibility/2006}Fallback"
"""Holds a second copy of a text box, for old versions of Word."""
_OFF = ("0", "false", "none", "auto", "000000")
_UNSEEN = {"strike", "dstrike", "vanish"}
_SET_APART = ("color", "u", "rFonts", "sz", "caps", "smallCaps")

Font = dict[str, str]
"""The properties of a run that are switched on."""


def read_word(data: bytes, notes: Notes) -> list[Line]:
    import docx
    from lxml.etree import LxmlError

    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            notes.check_size(sum(entry.file_size for entry in archive.infolist()), "once unpacked, ")
        document = docx.Document(io.BytesIO(data))
    except (zipfile.BadZipFile, zlib.error, KeyError, ValueError, RuntimeError, LxmlError):
        raise notes.refusal("this Word document is damaged. Save it again, as DOCX or text.") from None
    reader = _Reader(document, notes)
    rows = reader.mark_unusual(list(reader.read_blocks(document.element.body)))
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
        self.looks: dict[str, tuple[str, ...]] = {}
        self.lists = _question_lists(document)
        self.white_page = document.element.find(_W + "background") is None

    def read_blocks(self, parent: Any) -> Iterator[Row]:
        for block in _within(parent, _W + "p", _W + "tr"):
            if block.tag == _W + "p":
                yield [self.read_paragraph(block)]
                continue
            cells = [list(self.read_blocks(cell)) for cell in _within(block, _W + "tc")]
            if len(cells) < 2 or any(len(row) > 1 for cell in cells for row in cell):
                yield from (row for cell in cells for row in cell)  # The table is only a frame.
            else:
                yield [[line for [lines] in cell for line in lines] for cell in cells]

    def read_paragraph(self, paragraph: Any) -> list[Line]:
        self.count += 1
        location, style = f"paragraph {self.count}", _value(paragraph, "pPr/pStyle")
        pieces, fonts, bold, length = [], [], 0, 0
        # Runs are read one by one, as a paragraph's own text leaves out tracked insertions.
        for run in _within(paragraph, _W + "r", _W + "del", _W + "moveFrom"):
            if run.tag != _W + "r":
                continue
            for box in _within(run, _W + "txbxContent", _FALLBACK):
                if box.tag != _FALLBACK and (words := " ".join(t.text or "" for t in box.iter(_W + "t"))):
                    self.notes.miss(location, words, "a text box")
            font = self.font_of(style) | self.font_of(_value(run, "rPr/rStyle")) | _properties(run)
            font, text = {key: value for key, value in font.items() if value not in _OFF}, run.text
            if not _UNSEEN.isdisjoint(font) or (font.get("color") == "FFFFFF" and self.is_on_white(run)):
                self.notes.skip(location, text, "struck out or hidden")
                continue
            bold += len(text) if "b" in font and bold == length else 0
            length += len(text)
            pieces.append(raise_digits(text) if font.get("vertAlign") == "superscript" else text)
            fonts += [font] if any(map(str.isalnum, text)) else []
        looks = {tuple(font.get(key, "") for key in _SET_APART) for font in fonts}
        self.looks[location] = (style, *looks.pop()) if len(looks) == 1 else ()
        rows = (self.list_label(paragraph, style) + set_off_name("".join(pieces), bold)).split("\n")
        return [Line(row, location, style=self.emphasis(style, fonts)) for row in rows]

    def is_on_white(self, run: Any) -> bool:
        """Whether nothing can put a colour behind the run: no shading, table or style of its own."""
        paragraph = next(run.iterancestors(_W + "p"))
        behind = paragraph.iter(*(_W + tag for tag in ("shd", "highlight", "pStyle", "rStyle")))
        return self.white_page and not [*behind, *paragraph.iterancestors(_W + "tc")]

    def font_of(self, style: str) -> Font:
        if style not in self.fonts:
            self.fonts[style] = {}  # A style may be based on itself.
            if (element := self.styles.get(style)) is not None:
                self.fonts[style] = self.font_of(_value(element, "basedOn")) | _properties(element)
        return self.fonts[style]

    def emphasis(self, style: str, fonts: list[Font]) -> Emphasis:
        name = _value(self.styles[style], "name") if style in self.styles else style
        if name.casefold().startswith(("heading", "title", "subtitle")):
            return "heading"
        if fonts and all("b" in font for font in fonts):
            return "bold"
        return "italic" if fonts and all("i" in font for font in fonts) else ""

    def list_label(self, paragraph: Any, style: str) -> str:
        """`Q: ` or `A: `, where automatic numbering prints one."""
        for owner in (paragraph, self.styles.get(style)) if self.lists else ():
            if owner is not None and (number := _value(owner, "pPr/numPr/numId")):
                return self.lists.get((number, _value(owner, "pPr/numPr/ilvl") or "0"), "")
        return ""

    def mark_unusual(self, rows: list[Row]) -> list[Row]:
        """Marks the paragraphs that look like most questions, if most of the other text does not."""
        asking: Counter[tuple[str, ...]] = Counter()
        telling: Counter[tuple[str, ...]] = Counter()
        for line in (line for row in rows for cell in row for line in cell):
            (asking if "?" in line.text[-3:] else telling)[self.looks[line.location]] += len(
                squeeze(line.text)
            )
        look = max(asking, key=asking.__getitem__, default=())
        if not look or telling[look] * 2 > telling.total():
            return rows

        def mark(line: Line) -> Line:
            return replace(line, style=line.style or "other") if self.looks[line.location] == look else line

        return [[list(map(mark, cell)) for cell in row] for row in rows]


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

"""Saved web pages as lines, and TheyWorkForYou's XML as speeches."""

from collections import Counter
from dataclasses import replace
from itertools import takewhile
from typing import Any

from lxml import etree

from nonanswer._util.text import squeeze, word_set
from nonanswer.reading.transcripts.formats.pages import page_lines
from nonanswer.reading.transcripts.records import Emphasis, Line, Notes, Speech
from nonanswer.reading.transcripts.turns.names import is_name

_UNSEEN = word_set(
    "head title script style noscript template svg iframe nav aside footer button select figure"
)
_HEADINGS = word_set("h1 h2 h3 h4 h5 h6")
_STYLES: dict[Emphasis, frozenset[str]] = {
    "heading": _HEADINGS,
    "bold": word_set("b strong"),
    "italic": word_set("i em"),
}
_BLOCKS = _HEADINGS | word_set(
    "p div br hr li ul ol dl dt dd table tr td th blockquote pre section article main header center form body"
)


def html_lines(text: str, notes: Notes) -> list[Line]:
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
    return page.lines


class _Page:
    """Gathers a page's visible text, with a line for each block."""

    def __init__(self, notes: Notes) -> None:
        self.notes = notes
        self.lines: list[Line] = []
        self.pieces: list[str] = []
        self.ancestors: list[int] = []
        self.open_tags: Counter[str] = Counter()
        self.first: Line | None = None

    def enter(self, element: Any, number: int) -> bool:
        """Whether the element's children are still to be read."""
        if element.tag in _BLOCKS:
            self.end_line()
        self.ancestors.append(number)
        self.open_tags[element.tag] += 1
        if element.tag in _UNSEEN or element.get("hidden") is not None:
            return False
        if element.tag == "pre":
            rows = enumerate("".join(element.itertext()).split("\n"), element.sourceline)
            lines = page_lines([[(row, f"line {n}") for n, row in rows]], self.notes)
            self.lines += [replace(line, ancestors=tuple(self.ancestors)) for line in lines]
            return False
        self.add(element.text)
        return True

    def leave(self, element: Any) -> None:
        if element.tag in ("td", "th", "dt") and element.getnext() is not None:
            cell = squeeze("".join(self.pieces))
            self.pieces += [":"] if is_name(cell) else []
        if element.tag in _BLOCKS:
            self.end_line()
        self.ancestors.pop()
        self.open_tags[element.tag] -= 1
        self.add(element.tail)

    def add(self, text: str | None) -> None:
        self.pieces.append(text or "")
        if text and text.strip():
            # Pages are often one long line of source, so paragraphs are counted instead.
            location = f"paragraph {len(self.lines) + 1}"
            style = self.style()
            self.first = self.first or Line("", location, style=style, ancestors=tuple(self.ancestors))
            if self.first.style and not style:
                self.first = replace(self.first, style="")

    def style(self) -> Emphasis:
        for style, tags in _STYLES.items():
            if any(self.open_tags[tag] for tag in tags):
                return style
        return ""

    def end_line(self) -> None:
        if self.first:
            self.lines.append(replace(self.first, text=squeeze("".join(self.pieces))))
        self.pieces, self.first = [], None


def hansard_speeches(data: bytes, notes: Notes) -> list[Speech]:
    parser = etree.XMLParser(resolve_entities="internal", no_network=True, remove_comments=True)
    # The parser counts only line feeds. In UTF-16, which has NULs, a byte is not a character.
    data = data if b"\n" in data or b"\0" in data else data.replace(b"\r", b"\n")
    try:
        root = etree.fromstring(data.lstrip(), parser)
    except etree.XMLSyntaxError as error:
        raise notes.refusal(f"this XML cannot be read ({error.msg}). Download it again.") from None
    if next(root.iter("speech", "ques"), None) is None:
        raise notes.refusal(
            "this XML has no <speech> elements. Only TheyWorkForYou's XML is read; save it as text."
        )
    speeches, new_topic = [], False
    for element in root.iter("speech", "ques", "reply", "major-heading", "minor-heading", "oral-heading"):
        location, speaker = f"line {element.sourceline}", squeeze(element.get("speakername", ""))
        # The record's own notes, such as "Question put", are set in italics after a speech.
        for note in list(takewhile(lambda p: p.get("class") == "italic", element[:0:-1]))[::-1]:
            notes.skip(f"line {note.sourceline}", "".join(note.itertext()), "not speech")
            element.remove(note)
        for block in element.iter("p", "br", "td", "li"):
            block.tail = f" {block.tail or ''}"
        text = squeeze("".join(element.itertext()))
        if element.tag.endswith("heading"):
            notes.skip(location, text, "heading")
            new_topic = True
        elif speaker and text:
            speeches.append(Speech(speaker, text, location, new_topic))
            new_topic = False
        else:
            notes.skip(location, text, "not speech")
    return speeches

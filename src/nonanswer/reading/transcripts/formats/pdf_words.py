"""The words on a page of a PDF, each with its place and its type."""

import ctypes
import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from statistics import median
from typing import Any, NamedTuple

from nonanswer._util.text import squeeze
from nonanswer.reading.transcripts.formats.footnotes import RAISED, raise_digits
from nonanswer.reading.transcripts.formats.pages import FURNITURE
from nonanswer.reading.transcripts.records import Emphasis, Notes

# In heights of a line of type.
SAME_LINE = 0.45
WIDE_GAP = 0.8
"""A wider space between two words may be one between columns."""
_TOUCH = 0.05
"""Letters that are nearer than this are of one word."""
_RISE = 0.15
"""Smaller digits that stand this far above the words before them are a superscript."""
_STRIKE = (0.12, 0.5)
"""A rule between these heights above the foot of a word strikes it out. An underline is lower."""
_SMALL, _LARGE = 0.8, 1.4
"""Times the usual height on the page. Smaller type is an aside, and larger a heading."""
_BODY = 16
"""In points. A line of this height may be speech, even on a page that is mostly small print."""
_GREY, _WHITE = 70, 250
"""Of 255. Black has at most the first of red, green and blue, and white at least the second."""


class Piece(NamedTuple):
    """Words that follow one another on a line. `y` grows down the page."""

    text: str
    left: float
    right: float
    y: float
    height: float
    style: Emphasis
    location: str
    order: int
    """Its place in the order in which the file stores the page."""


Pieces = Sequence[Piece]


class _Drawings:
    """What a page has besides text: rules that may strike words out, and shapes that may lie behind them."""

    def __init__(self, page: Any) -> None:
        from pypdfium2 import raw

        self.rules: dict[int, list[tuple[float, float]]] = defaultdict(list)
        """The two ends of each, by how far down the page it is."""
        self.shapes: list[tuple[float, float, float, float]] = []
        """The bounds of each picture, and of each shape that is not white."""
        for shape in page.get_objects(max_depth=0):
            if shape.type == raw.FPDF_PAGEOBJ_TEXT:
                continue
            left, bottom, right, top = bounds = shape.get_bounds()
            is_path = shape.type == raw.FPDF_PAGEOBJ_PATH
            if is_path and top - bottom < 3:
                self.rules[round(-(top + bottom) / 2)].append((left, right))
            elif not is_path or min(_read_colour(raw.FPDFPageObj_GetFillColor, shape.raw)) < _WHITE:
                self.shapes.append(bounds)

    def lie_behind(self, word: Piece) -> bool:
        return any(
            left <= word.left <= right and low <= -word.y <= top for left, low, right, top in self.shapes
        )

    def strikes(self, word: Piece) -> bool:
        low, high = (word.y - share * min(word.height, 100) for share in _STRIKE)
        middle = (word.left + word.right) / 2
        ends = (each for y in range(math.ceil(high), math.floor(low) + 1) for each in self.rules.get(y, ()))
        return any(left < (word.left + middle) / 2 and middle < right for left, right in ends)


def _read_colour(read: Any, *what: Any) -> tuple[int, ...]:
    """Red, green and blue, from one of PDFium's functions."""
    parts = [ctypes.c_uint() for _ in range(4)]
    read(*what, *parts)
    return tuple(part.value for part in parts[:3])


def _read_words(text_page: Any, location: str) -> Iterator[tuple[int, Piece]]:
    """Each word, placed as if it were upright, with the angle in degrees by which it is turned."""
    from pypdfium2 import raw

    page, matrix, box = text_page.raw, raw.FS_MATRIX(), raw.FS_RECTF()
    x, y, font = ctypes.c_double(), ctypes.c_double(), ctypes.create_string_buffer(128)
    codes = (raw.FPDFText_GetUnicode(page, i) for i in range(text_page.count_chars()))
    text = "".join(chr(code) if 0 < code < 0x110000 else "\ufffd" for code in codes)

    def raise_mark(mark: re.Match[str]) -> str:
        """PDFium may put a space or a line break before a superscript."""
        raw.FPDFText_GetLooseCharBox(page, mark.start() - 1, box)
        height, right = box.top - box.bottom, box.right
        raw.FPDFText_GetCharOrigin(page, mark.start() - 1, x, y)
        baseline = y.value
        raw.FPDFText_GetCharOrigin(page, mark.start(1), x, y)
        raw.FPDFText_GetLooseCharBox(page, mark.start(1), box)
        small = box.top - box.bottom < 0.9 * height and abs(x.value - right) < WIDE_GAP * height
        raised = small and _RISE * height < y.value - baseline < 0.7 * height
        return raise_digits(mark[1]).ljust(len(mark[0])) if raised else mark[0]

    # The length is kept, since a character's index is how its place is looked up.
    text = re.sub(r"(?<=\S)\s{0,3}?(\d{1,2})(?!\d)", raise_mark, text)
    # PDFium marks a hyphen that ends a line, and leaves out the line break after it.
    for word in re.finditer(r"[^\s\x02\ufffe]+[\x02\ufffe]?", text):
        raw.FPDFText_GetMatrix(page, word.start(), matrix)
        degrees = round(math.degrees(math.atan2(matrix.b, matrix.a)) / 15) * 15 % 360
        cos, sin = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
        raw.FPDFText_GetCharOrigin(page, word.start(), x, y)
        raw.FPDFText_GetLooseCharBox(page, word.start() + max(0, len(word[0].rstrip(RAISED)) - 1), box)
        right = max(bx * cos + by * sin for bx in (box.left, box.right) for by in (box.top, box.bottom))
        height = abs((box.top - box.bottom) * cos) + abs((box.right - box.left) * sin)
        raw.FPDFText_GetFontInfo(page, word.start(), font, len(font), None)
        name = font.value.lower()
        style: Emphasis = "bold" if b"bold" in name else "italic" if re.search(rb"ital|obli", name) else ""
        letters = (
            re.sub("[\x02\ufffe]", "-", word[0]).encode("utf-16", "surrogatepass").decode("utf-16", "replace")
        )
        left, down = x.value * cos + y.value * sin, x.value * sin - y.value * cos
        yield degrees, Piece(letters, left, right, down, max(height, 4), style, location, word.start())


def read_pieces(page: Any, text_page: Any, location: str, notes: Notes) -> list[Piece]:
    """Return the runs of words that can be seen on a page, and are upright."""
    from pypdfium2 import raw

    words = list(_read_words(text_page, location))
    angles = Counter(degrees for degrees, _ in words)
    upright = max(angles, key=angles.__getitem__, default=0)
    if len(angles) > 1:
        notes.skip(location, " ".join(word.text for degrees, word in words if degrees != upright), FURNITURE)
    pieces: list[Piece] = []
    last = None
    shown = [word for degrees, word in words if degrees == upright]
    # The drawings of a page that is turned on its side are not placed as its words are.
    for word in shown if upright else _keep_visible(shown, _Drawings(page), text_page, notes):
        level = last and abs(word.y - last.y) < SAME_LINE * last.height
        if last and level and -last.height < word.left - last.right < WIDE_GAP * last.height:
            piece = pieces[-1]
            style = piece.style if piece.style == word.style or not word.text else ""
            # PDFium may put a space of its own between two letters that touch.
            touches = abs(word.left - last.right) < _TOUCH * last.height
            gap = "" if touches and raw.FPDFText_IsGenerated(text_page.raw, word.order - 1) == 1 else " "
            pieces[-1] = piece._replace(text=piece.text + gap + word.text, right=word.right, style=style)
        else:
            pieces.append(word)
        last = word
    # A dash that has strayed into the column of line numbers is not part of the line.
    return [
        piece._replace(text=re.sub(r"^(\d\d?) [-–—]+$", r"\1", squeeze(piece.text)))
        for piece in pieces
        if piece.text.strip()
    ]


def _keep_visible(words: Pieces, drawings: _Drawings, text_page: Any, notes: Notes) -> Iterator[Piece]:
    """Empties words that are struck out or white, and gives a style to those of an unusual size or colour."""
    from pypdfium2 import raw

    usual = median(word.height for word in words) if words else 0
    unseen = []
    for word in words:
        colour = _read_colour(raw.FPDFText_GetFillColor, text_page.raw, word.order)
        if drawings.strikes(word) or (min(colour) >= _WHITE and not drawings.lie_behind(word)):
            unseen.append(word.text)
            yield word._replace(text="")  # It leaves no gap that could pass for one between columns.
        elif word.height > max(_LARGE * usual, _BODY):
            yield word._replace(style="heading")
        elif word.height < _SMALL * usual or max(colour) > _GREY:
            yield word._replace(style=word.style or "aside")
        else:
            yield word
    if unseen:
        notes.skip(words[0].location, " ".join(unseen), "struck out or hidden")

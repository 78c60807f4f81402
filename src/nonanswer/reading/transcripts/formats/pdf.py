"""PDFs. Words are put in order by where they stand on the page, column by column."""

import math
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby, pairwise
from statistics import median

from nonanswer.reading.transcripts.formats.grids import Row, find_roles, read_rows, read_tabs
from nonanswer.reading.transcripts.formats.limits import check_size
from nonanswer.reading.transcripts.formats.pages import (
    FURNITURE,
    find_bodies,
    mark_paragraphs,
    page_break,
    without_line_numbers,
)
from nonanswer.reading.transcripts.formats.pdf_words import SAME_LINE, WIDE_GAP, Piece, Pieces, read_pieces
from nonanswer.reading.transcripts.formats.side_by_side import refuse_columns
from nonanswer.reading.transcripts.records import SENTENCE_END, Line, Notes

_PARAGRAPH_GAP = 1.35
"""Times the usual distance between lines."""
_MARGIN = 50
"""In points. A line that stands alone this near the top or foot of a page is not part of its text."""
_ALIGNED = 3
"""In points. Lines whose starts differ by less are in one column."""


def read_pdf(data: bytes, notes: Notes) -> list[Line]:
    pages = _read_pages(data, notes)
    by_row = [_group_rows(pieces) for pieces in pages]
    as_lines = [list(map(_join_row, rows)) for rows in by_row]
    numbered = without_line_numbers([line for page in as_lines for line in page], Notes(notes.name))
    if not numbered:
        bodies = zip(by_row, find_bodies(as_lines, notes), strict=True)
        pages = [[piece for i in body for piece in rows[i]] for rows, body in bodies]
        if table := _read_table(pages):
            return _mend_hyphens(read_tabs(read_rows(table, notes), notes))
    rows: list[Line] = []
    for column in (column for pieces in pages for column in _split_columns(pieces, notes)):
        rows += page_break(rows) + _set_lines(column)
    counted = without_line_numbers(rows, notes)
    lines = read_tabs(mark_paragraphs(counted or rows, wrapped=bool(counted)), notes)
    refuse_columns(counted or [row for row in rows if row.text.strip()], lines, notes)
    return _mend_hyphens(lines)


def _read_pages(data: bytes, notes: Notes) -> list[list[Piece]]:
    import pypdfium2

    pages, size = [], 0
    try:
        with pypdfium2.PdfDocument(data) as document:
            for number, page in enumerate(document, 1):
                text_page = page.get_textpage()
                size += text_page.count_chars()
                check_size(size, notes, "once unpacked, ")
                pieces = read_pieces(page, text_page, f"page {number}", notes)
                _, bottom, _, top = page.get_bbox()
                pages.append(_without_margins(pieces, (-top, -bottom), notes))
                page.close()
    except pypdfium2.PdfiumError:
        raise notes.refusal("this PDF is damaged or needs a password. Save an unlocked copy of it.") from None
    blank = [number for number, pieces in enumerate(pages, 1) if not pieces]
    if len(blank) * 2 > len(pages) or not pages:
        raise notes.refusal(
            "this PDF is a scan: its pages hold no text. Run OCR on it first, as ocrmypdf does."
        )
    if blank:
        notes.warn(f"no text on page {', '.join(map(str, blank))}. If that is a scan, its words are missing.")
    for number in blank:
        notes.miss(f"page {number}", "", "a page with no text, perhaps a scan")
    styles = Counter(piece.style for pieces in pages for piece in pieces)
    if styles[""] * 5 < styles.total():  # What most of the text is set in is no emphasis.
        [(usual, _)] = styles.most_common(1)
        return [[p._replace(style="") if p.style == usual else p for p in pieces] for pieces in pages]
    return pages


def _without_margins(pieces: list[Piece], edges: tuple[float, float], notes: Notes) -> list[Piece]:
    """A header or footer that differs from page to page is known only by its place."""
    rows = _group_rows(pieces)
    if len(rows) < 3:
        return pieces
    pitch = min(below[0].y - above[0].y for above, below in pairwise(rows)) if len(rows) < 8 else _pitch(rows)
    dropped = set()
    for row, neighbour, edge in ((rows[0], rows[1], edges[0]), (rows[-1], rows[-2], edges[1])):
        line, y = _join_row(row), row[0].y
        alone = abs(y - edge) < _MARGIN and abs(y - neighbour[0].y) > 1.9 * pitch
        if alone and not (SENTENCE_END.search(line.text) and row[0].height >= neighbour[0].height):
            notes.skip(line.location, line.text, FURNITURE)
            dropped |= set(row)
    return [piece for piece in pieces if piece not in dropped]


def _group_rows(pieces: Pieces) -> list[list[Piece]]:
    rows: list[list[Piece]] = []
    for piece in sorted(pieces, key=lambda piece: piece.y):
        if not rows or piece.y - rows[-1][0].y > SAME_LINE * min(piece.height, 1.5 * rows[-1][0].height):
            rows.append([])
        rows[-1].append(piece)
    return [sorted(row, key=lambda piece: piece.left) for row in rows]


def _pitch(rows: Sequence[Pieces]) -> float:
    """The distance between the lines of a paragraph."""
    gaps = sorted(below[0].y - above[0].y for above, below in pairwise(rows))
    return gaps[len(gaps) // 3] if gaps else 0


def _join_row(row: Pieces) -> Line:
    text = row[0].text
    for before, piece in pairwise(row):
        gap = (piece.left - before.right) / piece.height
        text += ("   " if gap > WIDE_GAP else " " if gap > 0.1 else "") + piece.text
    styles = {piece.style for piece in row}
    return Line(text, row[0].location, style=styles.pop() if len(styles) == 1 else "")


def _set_lines(pieces: Pieces) -> list[Line]:
    """A column as plain text would have it, with indents and an empty line between paragraphs."""
    rows, lines = _group_rows(pieces), []
    pitch, margin = _pitch(rows), min(piece.left for piece in pieces)
    for i, row in enumerate(rows):
        line = _join_row(row)
        lines += [Line("", "")] if i and row[0].y - rows[i - 1][0].y > _PARAGRAPH_GAP * pitch else []
        indent = min(40, int(2.5 * (row[0].left - margin) / row[0].height))
        lines.append(replace(line, text=" " * indent + line.text))
    return lines


def _find_starts(pieces: Pieces) -> list[float]:
    """Just left of each place, but the margin, at which several pieces start. The commonest come first."""
    margin = min((piece.left for piece in pieces), default=0)
    starts = Counter(round(piece.left / _ALIGNED) * _ALIGNED for piece in pieces)
    return [x - _ALIGNED for x, times in starts.most_common(8) if times > 1 and x > margin + 2 * _ALIGNED]


def _read_table(pages: Sequence[Pieces]) -> list[Row]:
    """The rows, if the document is a table with a column of speakers or questions."""
    everything = [piece for pieces in pages for piece in pieces]
    gutters: list[float] = []
    for x in sorted(_find_starts(everything)):
        crossing = sum(piece.left < x < piece.right for piece in everything)
        between = sum((gutters[-1] if gutters else -math.inf) <= p.left and p.right <= x for p in everything)
        gutters += [x] if crossing <= max(1, 0.15 * len(everything)) and between > 1 else []

    def column_of(piece: Piece) -> int:
        first, last = (sum(x <= edge for x in gutters) for edge in (piece.left, piece.right))
        return first if first == last else -1

    rows: list[list[list[Piece]]] = []
    for pieces in pages if gutters else ():
        # The stored order keeps a cell whole, wherever its name is set beside it, unless it goes by columns.
        stored = sorted(pieces, key=lambda piece: piece.order)
        returns = sum(column_of(a) > column_of(b) for a, b in pairwise(stored))
        last = len(gutters) + 1
        for piece in stored if returns * 3 >= sum(column_of(p) == 0 for p in pieces) - 1 else pieces:
            column = column_of(piece)
            if column < last or last < 0:
                rows.append([[] for _ in range(len(gutters) + 1 if column >= 0 else 1)])
            rows[-1][column].append(piece)
            last = column
    wide = [row for row in rows if len(row) > 1]
    if not wide or (roles := find_roles(list(map(_as_cells, wide)))) is None or not roles.tell_speakers:
        return []
    if roles.speaker is not None:
        _mend_split_rows(wide, roles.speaker, roles.text)
    return [_as_cells(row) for row in rows if any(row)]


def _as_cells(row: Sequence[Pieces]) -> Row:
    """A row that has nothing in its first cells goes on from the one above."""
    return [
        [Line(p.text, p.location, opens=not n and (not k or any(row[:k]))) for n, p in enumerate(cell)]
        for k, cell in enumerate(row)
    ]


def _mend_split_rows(rows: Sequence[list[list[Piece]]], name: int, text: int) -> None:
    """Join each row that a page break has divided, if its name is not wholly on the first page."""

    def middle(cell: Pieces) -> float:
        return (cell[0].y + cell[-1].y) / 2

    named = [row for row in rows if row[name] and row[text]]
    tall = [row for row in named if len(row[text]) > len(row[name]) + 1]
    # How far down its row a name is set: 0 at the top, 0.5 in the middle and 1 at the foot.
    depths = [(middle(row[name]) - row[text][0].y) / max(1, row[text][-1].y - row[text][0].y) for row in tall]
    at_top = sum(abs(row[name][0].y - row[text][0].y) < _ALIGNED for row in tall) * 2 >= len(tall)
    depth = 0 if at_top else 1 if median(depths) > 0.65 else 0.5
    uses = Counter(" ".join(piece.text for piece in row[name]) for row in named)
    for above, below in pairwise(rows):
        if (
            not (above[text] and below[text] and below[name])
            or above[text][0].location == below[text][0].location
        ):
            continue
        if depth and above[name]:
            # Words that stand lower than this row can reach have no name beside them, so they open the next.
            top = above[text][0].y
            foot = max(above[name][-1].y, top + (middle(above[name]) - top) / depth) + above[name][0].height
            if tail := [piece for piece in above[text] if piece.y > foot]:
                above[text], below[text] = above[text][: -len(tail)], tail + below[text]
                continue
        runs_on = below[text][0].text[0].islower() and not SENTENCE_END.search(above[text][-1].text)
        if runs_on and uses[" ".join(piece.text for piece in below[name])] < 2 and above[name]:
            above[name], below[name] = above[name] + below[name], []


def _split_columns(pieces: Pieces, notes: Notes) -> Iterator[Pieces]:
    """The blocks of a page in reading order. A line that runs across the columns divides them."""
    rows = _group_rows(pieces)
    outermost = max((piece.left for piece in pieces), default=0) - _ALIGNED
    lone = sum(piece.right > outermost for piece in pieces) == 1
    # The wide spaces of justified text line up too, but more lines cross them than cross a gutter.
    gutters = sorted(_find_starts(pieces), key=lambda x: (sum(p.left < x < p.right for p in pieces), x))
    for x in gutters + [outermost] * lone:
        bands = [
            (across, [piece for row in band for piece in row])
            for across, band in groupby(rows, key=lambda row: any(p.left < x < p.right for p in row))
        ]
        split = [not across and _has_two_sides(band, x) for across, band in bands]
        if sum(len(band) for (_, band), two in zip(bands, split, strict=True) if two) * 3 > len(pieces):
            for (_, band), two in zip(bands, split, strict=True):
                yield from _read_sides(band, x, notes) if two else [band]
            return
    yield from [pieces] if pieces else []


def _has_two_sides(band: Pieces, x: float) -> bool:
    """Whether lines of words stand side by side. Numbers or names before a line are not a side."""
    worded = [piece for piece in band if re.search(r"[^\W\d]", piece.text)]
    left, right = [p for p in worded if p.left < x], [p for p in worded if p.left >= x]
    texts = [_join_row(row).text for row in _group_rows(left)]
    if len(texts) < 2 or not right or median(len(text.split()) for text in texts) < 2:
        return False
    prose = sum(bool(re.search(r"[a-z]\W*[.?!]|[a-z]+ +[a-z]+ +[a-z]+", text)) for text in texts)
    return min(piece.y for piece in right) < max(piece.y for piece in left) and prose * 3 >= len(texts)


def _read_sides(band: Pieces, x: float, notes: Notes) -> Iterator[Pieces]:
    left, right = [p for p in band if p.left < x], [p for p in band if p.left >= x]
    start, end = min(piece.left for piece in left), max(piece.right for piece in right)
    if (end - x) * 2.2 < max(piece.right for piece in left) - start and len(right) * 2 <= len(left):
        notes.miss(right[0].location, " ".join(piece.text for piece in right), "a note in the margin")
        yield from _split_columns(left, notes)
        return
    stored = [list(run) for _, run in groupby(sorted(band, key=lambda p: p.order), key=lambda p: p.left < x)]
    # Four small pages on one sheet may go across or down, which only the stored order shows.
    in_blocks = len(stored) == 4 and stored[0][0].left < x and min(map(len, stored)) > 9
    for side in stored if in_blocks else (left, right):
        yield from _split_columns(side, notes)


def _mend_hyphens(lines: list[Line]) -> list[Line]:
    """A hyphen that ends a line is part of the word, unless the word also occurs without it."""
    words = set(re.findall(r"\w+", " ".join(line.text for line in lines).casefold()))
    for i in range(len(lines) - 1):
        above, below = lines[i], lines[i + 1]
        start, end = re.search(r"\b(\w+)-$", above.text[-40:]), re.match(r"([a-z]+)\S*", below.text)
        if start and end and not below.speaker:
            whole = (start[1] + end[1]).casefold() in words
            lines[i] = replace(above, text=above.text[: -1 if whole else None] + end[0])
            lines[i + 1] = replace(below, text=below.text[end.end() :].strip(), opens=False)
    return [line for line in lines if line.text or line.speaker]

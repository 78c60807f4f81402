"""Raw lines to lines, without what the page added: line numbers, running headers, footers and footnotes."""

import re
from collections import Counter
from collections.abc import Container, Iterable, Sequence
from dataclasses import replace
from itertools import groupby, pairwise

from nonanswer._util.text import squeeze
from nonanswer.reading.transcripts.formats.footnotes import FOOTNOTE, RAISED, raise_digits
from nonanswer.reading.transcripts.records import SENTENCE_END, Line, Notes

FURNITURE = "page header or footer"
_EDGE = 4
"""Headers and footers are looked for in this many lines at each end of a page."""
_PAGE_NUMBER = re.compile(
    r"[-–(\[]? ?\d{1,4} ?[-–)\]]?|\d+ ?(?:/|of) ?\d+|(?:.{0,80}\W)?Page \d+(?: of \d+)?"
)
_PAGE_COUNT = re.compile(r"(?:.{0,80}(?:\s\s|\t|\s[-–|•]\s))?(?:Page \d+(?: of \d+)?|\d+ of \d+)")
_PAGE_MARK = re.compile(
    r"\[\[?Page \w+\]\]?|(?:\d+ \w+ \d{4} ?: )?Column \d+\w{0,2}|Page \d+|- ?\d{1,3} ?-|-?MORE-?"
)
_SPOKEN = re.compile(r"[QA]\b|[^:]{1,60}:.*[.?!]$")
_HEADER = re.compile(r"(?i)\b(?:confidential|draft|embargoed|transcript|interview)\b")
_NO_HEADER = re.compile(r"^[QA]\b|:|[a-z]{2}[.?!] |\b(?:I|[Ww]e|[Yy]ou)\b|\b(?:the|a|of|to|and|in|is|was)$")
_FULL_LINE = 0.8
"""The share of the longest line's length that a wrapped line fills, even in proportional type."""
_STAMP = r"\d\d:\d\d(?::\d\d)?(?: ?[AP]M)?"
_NUMBERED = re.compile(rf"\s*(?:{_STAMP}\s+(?=\d)|\d{{1,5}}:(?=\s?\d))?\s?(\d{{1,5}})(?:\s|$)")
_BARE_NUMBER = re.compile(r"\s*\d{1,2}[\s\-–—]*")
_MARGIN_STAMP = re.compile(rf"\s\s{_STAMP}$")
_PADDING = re.compile(r"(?<!\d)·|·(?!\d)")
"""Court reporters' software pads with middle dots. Between digits, one is a decimal point."""
_LOUD_LABEL = re.compile(r"[A-Z][^a-z:]{0,80}:")
_LOUD_START = re.compile(r"(?!.* OF [^,]*,|.*EXAMINATION)[A-Z][^a-z:\d]{0,80}[A-Z,)]")
"""Capitals, but not those of `STATEMENT OF ANN ROSS, MAYOR` or `CROSS-EXAMINATION`."""
_INVISIBLE = dict.fromkeys(map(ord, "\ufeff\u200b\u200e\u200f\u00ad"))


def clean_pages(pages: Sequence[Sequence[Line]], notes: Notes) -> list[Line]:
    """Return the filled lines of the pages, each knowing whether it opens a paragraph. Tabs are kept."""
    pages = [_without_number_columns(page) for page in (pages if len(pages) != 1 else _paginate(pages[0]))]
    rows = [row for page in pages for row in page]
    if numbered := without_line_numbers(rows, notes):
        return mark_paragraphs(numbered, wrapped=True)
    if len(pages) > 1:
        rows = []
        for page, body in zip(pages, find_bodies(pages, notes), strict=True):
            rows += page_break(rows) + [page[i] for i in body]
    return mark_paragraphs(rows)


def without_page_marks(lines: Sequence[Line], notes: Notes) -> list[Line]:
    """Drop the page numbers and column marks that stand on lines of their own in running text."""
    after_words = (i for i in range(1, len(lines)) if re.search(r".{12}[^:?]$", lines[i - 1].text[-13:]))
    numbers = {int(text): i for i in after_words if (text := lines[i].text).isdecimal() and len(text) < 5}
    # A number that is a reply is not one of a series.
    series = {i for n, i in numbers.items() if numbers.get(n - 1, i) < i - 2 or numbers.get(n + 1, i) > i + 2}
    kept = []
    for i, line in enumerate(lines):
        if not line.speaker and (i in series or (line.opens and _PAGE_MARK.fullmatch(line.text))):
            notes.skip(line.location, line.text, FURNITURE)
        else:
            kept.append(line)
    return kept


def find_headers(lines: Sequence[Line], labels: Container[int]) -> set[int]:
    """Return the running headers in text without page breaks: titles that recur, and split a sentence."""
    short = {i: line.text for i, line in enumerate(lines[:-1]) if i not in labels and len(line.text) < 100}
    titles = (i for i, text in short.items() if sum(map(str.islower, text.split())) * 2 < text.count(" "))
    shapes = {i: re.sub(r"\d+", "0", short[i]) for i in titles if short[i][-1].isalnum()}
    counts = Counter(shapes.values())
    headers = {shape for i, shape in shapes.items() if counts[shape] > 1 and lines[i + 1].text[:1].islower()}
    return {i for i, shape in shapes.items() if shape in headers}


def page_break(rows: Sequence[Line]) -> list[Line]:
    """Return a blank line if the next page may start a paragraph, since its own spacing does not show it."""
    return [Line("", "", opens=False)] if rows and SENTENCE_END.search(rows[-1].text.rstrip()) else []


def mark_paragraphs(rows: Sequence[Line], wrapped: bool = False) -> list[Line]:
    """A blank line or an indent opens a paragraph, as does every line of text that is not wrapped."""
    filled = [row.text.lstrip()[0] for row in rows if row.text.strip()]
    wrapped = wrapped or sum(map(str.islower, filled)) > 0.1 * len(filled)
    lines, blank, spaced, last_indent = [], True, False, 0
    for row in rows:
        text = row.text.translate(_INVISIBLE)
        if text.strip():
            indent = len(text) - len(text.lstrip())
            opens = blank or not wrapped or indent > last_indent + 1 or indent == last_indent > 1
            lines.append(replace(row, text=text.strip(), opens=opens, spaced=spaced))
            last_indent = indent
        blank = not text.strip()
        spaced = blank and (spaced or row.opens)
    return _join_wrapped_labels(lines)


def _join_wrapped_labels(lines: list[Line]) -> list[Line]:
    """In a narrow column, `ANN ROSS, FORMER` may stand over `MAYOR: Yes.` So may a heading over any label."""
    labels = {i: match[0] for i, line in enumerate(lines) if (match := _LOUD_LABEL.match(line.text))}
    under = {i for i in labels if i and not lines[i].spaced and _LOUD_START.fullmatch(lines[i - 1].text)}
    whole = {label for i, label in labels.items() if i not in under}
    uses = Counter([*whole, *(f"{lines[i - 1].text} {labels[i]}" for i in under)])
    joined: list[Line] = []
    for i, line in enumerate(lines):
        above = lines[i - 1].text
        if i in under and labels[i] not in whole and (", " in above or uses[f"{above} {labels[i]}"] > 1):
            joined[-1] = replace(joined[-1], text=f"{above} {line.text}")
        else:
            joined.append(line)
    return joined


def _paginate(rows: Sequence[Line]) -> list[Sequence[Line]]:
    """Text that was copied from a PDF has lost its page breaks, but `Page 2 of 9` shows where they were."""
    ends = [i + 1 for i, row in enumerate(rows) if _PAGE_COUNT.fullmatch(row.text.strip())]
    if len(ends) == 1 and not re.search(r"Page \d+ of", rows[ends[0] - 1].text):
        return [rows]
    return [rows[start:end] for start, end in pairwise([0, *ends, len(rows)])]


def _without_number_columns(page: Sequence[Line]) -> list[Line]:
    """Text that was copied from a court's PDF has a page's line numbers together, apart from its words."""
    kept = []
    for numbers, group in groupby(page, key=lambda row: _BARE_NUMBER.fullmatch(row.text) is not None):
        run = list(group)
        # At the foot of a short page, the numbers only go on from those beside its words.
        kept += [] if numbers and len(run) >= 20 and run[0].text.split()[0] == "1" else run
    return kept


def without_line_numbers(rows: Iterable[Line], notes: Notes) -> list[Line]:
    """Return the text of a transcript whose lines are counted, as a court's are. Empty for any other."""
    filled = [replace(row, text=_PADDING.sub(" ", row.text).rstrip()) for row in rows if row.text.strip()]
    found = [(i, match) for i, row in enumerate(filled) if (match := _NUMBERED.match(row.text))]
    counted: list[tuple[int, re.Match[str]]] = []
    for k, (i, match) in enumerate(found):
        follows = counted and int(match[1]) == int(counted[-1][1][1]) + 1
        if follows or (k + 1 < len(found) and int(found[k + 1][1][1]) == int(match[1]) + 1):
            counted.append((i, match))
    steps = [(i, j) for (i, first), (j, second) in pairwise(counted) if int(second[1]) == int(first[1]) + 1]
    if len(steps) < max(2, len(filled) / 2):
        return []
    starts = {i: match.end() for i, match in counted}
    within_page = {k for i, j in steps for k in range(i + 1, j)}
    if len(steps) == len(counted) - 1:  # The count never restarts, so it may be of paragraphs.
        after = range(counted[-1][0] + 1, len(filled))
        within_page |= set(after if SENTENCE_END.search(filled[-1].text) else ())
    kept = []
    for i, row in enumerate(filled):
        if i not in starts and (i not in within_page or _PAGE_NUMBER.fullmatch(row.text.strip())):
            notes.skip(row.location, row.text, FURNITURE)
        elif words := _MARGIN_STAMP.sub("", row.text[starts.get(i, 0) :]).strip():
            kept.append(replace(row, text=words))
    return kept


def find_bodies(pages: Sequence[Sequence[Line]], notes: Notes) -> list[range]:
    """Return for each page the indexes of its lines between the header and the footnotes or footer."""

    def shape(text: str) -> str:
        return re.sub(r"\d+", "0", squeeze(text))

    texts = [[row.text for row in page if row.text.strip()] for page in pages]
    edges = Counter(key for page in texts for key in set(map(shape, page[:_EDGE] + page[-_EDGE:])))
    anywhere = Counter(shape(text) for page in texts for text in page)
    # Left and right pages, and each section, may have a header of their own.
    often = max(2, min(len(pages) * 0.4, 4))

    def is_furniture(text: str) -> bool:
        key = shape(text)
        if not key or _PAGE_NUMBER.fullmatch(squeeze(text)):
            return True
        return edges[key] >= often and anywhere[key] <= edges[key] + 1 and not _SPOKEN.match(key)

    inner = [[i for i, row in enumerate(page) if not is_furniture(row.text)] for page in pages]
    for (last, above), (page, below) in pairwise(zip(pages, inner, strict=True)):
        gap = [*last[above[-2] + 1 :], *page[: below[1]]] if above[1:] and below[1:] else []
        if any(_PAGE_NUMBER.fullmatch(squeeze(row.text)) for row in gap):
            before, after = [last[i].text for i in above[-4:]], [page[i].text for i in below[:4]]
            header = _is_lone_header(before, after[0], after[1:])
            footer = _is_lone_header(before[:-1], before[-1], after[header:])
            del below[:header], above[len(above) - footer :]
    bodies = []
    for page, filled in zip(pages, inner, strict=True):
        start, end = (filled[0], filled[-1] + 1) if filled else (len(page), len(page))
        for row in [*page[:start], *page[end:]]:
            if row.text.strip():
                notes.skip(row.location, row.text, FURNITURE)
        bodies.append(range(start, start + _before_footnotes(page[start:end], notes)))
    return bodies


def _is_lone_header(before: Sequence[str], text: str, after: Sequence[str]) -> bool:
    """Beside a page number, a header may occur only once. It reads as one, or it splits a sentence."""
    text, words = text.strip(), text.split()
    if not (before and after and text[0].isupper() and text[-1].isalnum()) or _NO_HEADER.search(text):
        return False
    inside = not SENTENCE_END.search(before[-1].rstrip()) and after[0].lstrip()[0].islower()
    # A line of speech is wrapped only when the next word does not fit.
    short = len(text) + len(after[0].split()[0]) < _FULL_LINE * max(map(len, [*before, *after]))
    if _HEADER.search(text):
        return (inside and short) or sum(map(str.islower, words)) * 2 < len(words)
    return inside and short and not words[-1].islower()


def _before_footnotes(page: Sequence[Line], notes: Notes) -> int:
    """A footnote starts with a number that is stuck to the end of a word above it."""
    for i in range(max(1, len(page) - 2 * _EDGE), len(page)):
        note = re.match(rf"\s*([\d{RAISED}]{{1,2}})\s*[A-Z“][A-Za-z. ]", page[i].text)
        mark = note and re.compile(rf"[a-z][.,?!”]*{note[1]}(?: |$)|\S{raise_digits(note[1])}")
        if mark and any(mark.search(row.text) for row in page[:i]):
            notes.skip(page[i].location, " ".join(row.text for row in page[i:]), FOOTNOTE)
            return i
    return len(page)

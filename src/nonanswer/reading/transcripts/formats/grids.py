"""Tables inside a document, ruled or set with tabs: which column names the speaker, and which is speech."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from itertools import takewhile
from typing import NamedTuple

from nonanswer._util.text import squeeze
from nonanswer.reading.columns import SPEAKER_COLUMNS, TEXT_COLUMNS, USUAL, first_column
from nonanswer.reading.transcripts.records import CLOCK, SENTENCE_END, Line, Notes

Cell = list[Line]
Row = list[Cell]
"""A paragraph outside any table is a row of one cell."""

_TIME = re.compile(rf"[\[(]?({CLOCK})(?: ?[AP]M)?(?: ?(?:-+>?|–) ?{CLOCK})?[\])]?")
_LABEL = re.compile(r"[^:.?]{1,40}: ")
_GAP = re.compile(r"\s*\t\s*|\s{3,}|(?<=\d:\d\d)(?=[A-Z][a-z']|I )")
"""Teams' text can also lose the line break after a time."""
_TEXT_HEADINGS = (
    *TEXT_COLUMNS[:-1],
    "transcription",
    "statement",
    "said",
    "what_was_said",
    "remarks",
    "quote",
)


class Roles(NamedTuple):
    """The index of each column that is read."""

    text: int
    speaker: int | None = None
    question: int | None = None
    headed: bool = False

    @property
    def tell_speakers(self) -> bool:
        """Whether the speakers, or the questions, have a column of their own."""
        return (self.speaker, self.question) != (None, None)


def split_speaker(cell: str) -> tuple[str, str]:
    """Return the name and the time in a cell such as `Ann Ross [00:01:20]:`."""
    time = _TIME.search(cell)
    name = squeeze(_TIME.sub(" ", cell)).strip(" :-–|") if time else cell.rstrip(": ")
    return name.rstrip(".") if name in ("Q.", "A.") else name, time[1] if time else ""


def span_cells(cells: Iterable[Cell], spans: Iterable[str]) -> Row:
    """Return a row with an empty cell for each further column that a merged cell covers."""
    row: Row = []
    for cell, span in zip(cells, spans, strict=True):
        row += [cell, *([] for _ in range(1, min(int(span), 64) if span.isdecimal() else 1))]
    return row


def read_rows(rows: Sequence[Row], notes: Notes) -> list[Line]:
    """Return a document's lines in order. The rows of a table of turns give only their speaker and speech."""
    by_width = defaultdict(list)
    for row in rows:
        by_width[len(row)].append(row)
    found = {width: find_roles(group) for width, group in by_width.items() if width > 1}
    roles = {width: each for width, each in found.items() if each}
    front = {id(row) for width, each in roles.items() for row in _find_front_rows(by_width[width], each)}
    lines: list[Line] = []
    for i, row in enumerate(rows):
        plain = [line for cell in row for line in cell]
        if id(row) in front:
            notes.skip(plain[0].location, _text(plain), "heading")
        elif len(row) in roles:
            lines += [] if _read_header(row) else _read_row(row, roles[len(row)], notes)
        elif lines and lines[-1].text and len(rows[i - 1]) in roles and _is_title(_text(plain)):
            lines += [replace(line, style="heading") for line in plain]  # A row across the whole table.
        else:
            lines += plain
    return lines


def _is_title(text: str) -> bool:
    return text.count(" ") < 8 and not re.search(
        r"[?!…]|(?<!^No)\.\W{0,2}$|\b(?:I|me|[Ww]e|[Yy]our?)\b", text
    )


def _find_front_rows(rows: Sequence[Row], roles: Roles) -> list[Row]:
    """The rows above the first turn: a header in words of its own, or the date and place of an interview."""
    uses = Counter(_text(cell) for row in rows for cell in row)
    punctuated = sum(bool(SENTENCE_END.search(_text(row[roles.text]))) for row in rows) * 2 > len(rows)

    def is_front(row: Row) -> bool:
        text = _text(row[roles.text])
        strange = all(uses[_text(cell)] == 1 for cell in row if cell)
        if punctuated:
            return (
                text not in ("", "No.")
                and all(_is_title(_text(cell)) for cell in row)
                and (strange or text.istitle())
            )
        return row is rows[0] and strange and all(cell and _text(cell).count(" ") < 3 for cell in row)

    return list(takewhile(is_front, rows))


def read_tabs(lines: Sequence[Line], notes: Notes) -> list[Line]:
    """Return the lines with single spaces. Names that tabs or wide gaps set apart are the speakers."""
    cells = {i: parts for i, line in enumerate(lines) if len(parts := _GAP.split(line.text, maxsplit=5)) > 1}
    width = max(map(len, cells.values()), default=0)

    def as_row(i: int, parts: Sequence[str]) -> Row:
        filled = [[replace(lines[i], text=squeeze(part))] for part in parts]
        return filled + [[] for _ in range(width - len(parts))]

    plain = [replace(line, text=squeeze(line.text)) for line in lines]
    roles = find_roles([as_row(i, parts) for i, parts in cells.items()]) if cells else None
    if roles is None or not roles.tell_speakers:
        return plain
    if roles.speaker is not None:
        column = roles.speaker
        named = (i for i, parts in cells.items() if len(parts) > column and is_short_name(parts[column]))
        cells = {i: cells[i] for i in named}
    if not roles.headed:
        cells = {i: _join_speech(parts, roles.text, "\t" in lines[i].text) for i, parts in cells.items()}
        # "Q" and "ROSS:" are labels with or without the gap after them, unless a time or a note has a column.
        bare = sum(
            not re.fullmatch(r"[QA]\.?|.*:", first) or any(map(_TIME.fullmatch, rest[:1]))
            for first, *rest in cells.values()
        )
        noted = any(len(parts) > roles.text + 1 for parts in cells.values())
        if roles.speaker is not None and bare < max(2, len(cells) / 20) and not noted:
            return plain
    read = []
    for i, line in enumerate(plain):
        if i not in cells:
            read.append(line)
        elif _read_header(row := as_row(i, cells[i])) is None:
            read += _read_row(row, roles, notes)
    return read


def _join_speech(parts: list[str], start: int, tabbed: bool) -> list[str]:
    """With no header, a later gap is one in the speech, unless a tab sets an unfinished note after it."""
    noted = tabbed and len(parts) > start + 1 and SENTENCE_END.search(parts[-2])
    end = -1 if noted and (parts[-1][0].islower() or not SENTENCE_END.search(parts[-1])) else len(parts)
    return [*parts[:start], " ".join(parts[start:end]), *parts[end:]]


def _text(cell: Cell) -> str:
    return " ".join(line.text for line in cell).strip()


def _speaker(cell: Cell) -> tuple[str, str]:
    """Under the name, a cell may go on with a job."""
    paragraphs = "".join(("\n" if line.opens else " ") + line.text for line in cell).split("\n")
    names = (split_speaker(paragraph.strip())[0] for paragraph in paragraphs)
    return next(filter(None, names), ""), split_speaker(_text(cell))[1]


def is_short_name(cell: str) -> bool:
    """Tell whether a cell, or other text that is set apart, may name a speaker."""
    name = split_speaker(cell)[0]
    words = name.split()
    short = len(words) <= 3 or (len(words) <= 10 and sum(map(str.islower, words)) * 2 < len(words))
    return name[:1].isalpha() and short and not re.search(r"[?!:]|[a-z]{2}[.,]$", name)


def _is_speech(cell: str) -> bool:
    worded = re.search(r"[^\W\d][.?!…]|\d[?!]|\b[a-z]+ [a-z]+\b", cell)
    return worded is not None and not _TIME.fullmatch(cell)


def _read_header(row: Row) -> Roles | None:
    titles = [_text(cell) for cell in row]
    if any(len(title) > 30 or title.endswith("?") for title in titles):
        return None
    speaker, text, question, answer = (
        titles.index(title) if (title := first_column(titles, names)) else None
        for names in (SPEAKER_COLUMNS, _TEXT_HEADINGS, USUAL["question"], USUAL["answer"])
    )
    if question is not None and answer is not None:
        return Roles(answer, speaker, question, headed=True)
    return Roles(text, speaker, headed=True) if text is not None and speaker is not None else None


def find_roles(rows: Sequence[Row]) -> Roles | None:
    """By the header or, failing that, by what the cells look like. None for a table of anything else."""
    if headed := next(filter(None, map(_read_header, rows[:50])), None):
        return headed
    columns = [[text for row in rows if (text := _text(row[i]))] for i in range(len(rows[0]))]

    def share(i: int, test: Callable[[str], object]) -> float:
        return sum(bool(test(text)) for text in columns[i]) / max(1, len(columns[i]))

    named = [
        [name for row in rows if is_short_name(name := _speaker(row[i])[0])] for i in range(len(columns))
    ]
    names = [i for i in range(len(columns)) if len(named[i]) >= max(2, 0.7 * len(columns[i]))]
    most = max(map(len, columns))
    spoken = [i for i, column in enumerate(columns) if len(column) >= max(2, 0.6 * most) and i not in names]
    spoken = [i for i in spoken if share(i, _is_speech) >= 0.5]
    if not spoken:
        return None
    labelled = [i for i in spoken if share(i, _LABEL.match) > 0.5 and share(i, lambda text: "?" in text)]
    if len(labelled) == 1:
        return Roles(labelled[0])
    asking = [share(i, lambda text: "?" in text) for i in spoken]
    if len(spoken) > 1 and asking[0] >= 0.75 > asking[1]:
        return Roles(spoken[1], question=spoken[0])
    names = [i for i in names if i < spoken[0] or len(columns[i]) >= 0.9 * most]
    # The names of speakers recur, unlike a column of codes. A list of places draws no question.
    speaker = min(names, key=lambda i: len(set(named[i])) == len(named[i]), default=None)
    if speaker is not None:
        recurs = len(set(named[speaker])) < len(named[speaker])
        return Roles(spoken[0], speaker) if recurs or asking[0] else None
    others = [i for i in range(len(columns)) if i != spoken[0] and share(i, _is_speech) >= 0.5]
    return Roles(spoken[0]) if asking[0] and not others else None


def _read_row(row: Row, roles: Roles, notes: Notes) -> list[Line]:
    name, time = _speaker(row[roles.speaker]) if roles.speaker is not None else ("", "")
    for i, cell in enumerate(row):
        if i not in (roles.text, roles.speaker, roles.question) and (text := _text(cell)):
            if stamp := _TIME.fullmatch(text):
                time = time or stamp[1]
            elif not text.rstrip(".").isdigit():
                notes.skip(cell[0].location, text, "another column")
    if roles.question is None:
        # A name with no words beside it stands over the rows below.
        empty = [replace(line, text="") for cell in row for line in cell][:1] if name else []
        return _spoken_by(name, row[roles.text] or empty, time)
    question = row[roles.question]
    return _spoken_by("Q", question, time) + _spoken_by(
        name or ("A" if question else ""), row[roles.text], ""
    )


def _spoken_by(name: str, cell: Cell, time: str) -> list[Line]:
    """With no name, the cell goes on from the row above."""
    if not cell:
        return []
    first = cell[0]
    location = f"{first.location} ({time})" if time else first.location
    text = re.sub(r"^[QA]\d*(?::|\.(?= ))\s*", "", first.text) if name in ("Q", "A") else first.text
    return [replace(first, text=text, location=location, speaker=name), *cell[1:]]

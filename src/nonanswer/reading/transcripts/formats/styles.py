"""What type says about a line: which ones are set like the questions, and where a name or a question ends."""

from collections import Counter
from collections.abc import Hashable, Mapping
from dataclasses import replace

from nonanswer.reading.transcripts.formats.grids import Row, is_short_name
from nonanswer.reading.transcripts.records import Emphasis, Line


def set_off_lead(line: Line, length: int, style: Emphasis) -> list[Line]:
    """Separate the first `length` characters, which are set in `style`, from the plain words after them.

    A name with no colon gets a tab after it. A question that runs into its reply gets a line of its own.
    """
    lead, rest = line.text[:length].strip(), line.text[length:].lstrip()
    if not (lead and rest[:1].isupper() and " " in line.text[length - 1 : length + 1]):
        return [line]
    if lead.endswith("?") and " " in lead:
        return [replace(line, text=lead, style=style), replace(line, text=rest, spaced=False)]
    return [replace(line, text=f"{lead}\t{rest}")] if lead[-1].isalnum() and is_short_name(lead) else [line]


def mark_questions(rows: list[Row], looks: Mapping[Line, Hashable]) -> list[Row]:
    """Give a style to the lines that look like most questions, if most of the other text does not.

    `looks` has the font, indent or class of each line that is set in one way throughout.
    """
    asking: Counter[Hashable] = Counter()
    telling: Counter[Hashable] = Counter()
    for line in (line for row in rows for cell in row for line in cell):
        (asking if "?" in line.text.rstrip()[-3:] else telling)[looks.get(line)] += len(line.text.strip())
    question, reply = (max(each, key=each.__getitem__, default=None) for each in (asking, telling))
    if question is None or question == reply or telling[question] * 2 > telling.total():
        return rows

    def mark(line: Line) -> Line:
        if looks.get(line) == question:
            return replace(line, style=line.style or "other")
        return replace(line, style="") if reply and looks.get(line) == reply else line

    return [[list(map(mark, cell)) for cell in row] for row in rows]

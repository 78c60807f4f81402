"""Text whose columns stand side by side, so that each line mixes two passages."""

import re
from collections import defaultdict
from collections.abc import Sequence

from nonanswer.reading.transcripts.records import Line, Notes

_GUTTER = re.compile(r"(?<=\S)(?: {3,}| ?\t+)(?=\S)")
_PROSE = re.compile(r"\b[a-z]+,? [a-z]+\b")
_PAGE_OF_COLUMNS = 12
"""This many lines side by side are columns. In a short text, a tenth of its lines are enough."""
_LABEL = re.compile(r"(?<!\S)(?:[A-Z][\w.'’-]{0,30} ){0,2}[A-Z][\w'’-]{0,30}:(?= [A-Z])")
_STOP_IN_A_SENTENCE = re.compile(r"\b[a-z]{2,}(?<!etc)(?<!vs)[.?] +[a-z]")
_WIDEST_PAGE = 200
"""Characters. A longer line is a paragraph."""


def refuse_columns(rows: Sequence[Line], lines: Sequence[Line], notes: Notes) -> None:
    """Refuse text that is set in columns. `rows` are as they stand on the page, and `lines` as read."""
    table = {line.location.partition(" (")[0] for line in lines if line.speaker}
    rows = [row for row in rows if row.location not in table]
    if mixed := _find_gutters(rows) or _find_seams(rows):
        raise notes.refusal(
            f"from {rows[min(mixed)].location}, the text is set in columns, so its lines mix different "
            "passages. Put the columns one after the other. If this is the text of a PDF, give the PDF."
        )


def _find_gutters(rows: Sequence[Line]) -> set[int]:
    """The rows with a wide gap in the same place as their neighbours."""
    starts = defaultdict(list)
    for i, row in enumerate(rows):
        for gap in _GUTTER.finditer(row.text[:300]):
            left, right = row.text[: gap.start()], row.text[gap.end() : 300]
            if _PROSE.search(left) and re.search(r"[a-z]{2}", right):
                starts[0 if "\t" in gap[0] else gap.end()].append(i)
    # Wide spaces in justified text line up only by chance, and not in lines that are so near each other.
    near = (run[k : k + 3] for run in starts.values() for k in range(len(run) - 2) if run[k + 2] - run[k] < 5)
    split = {i for run in near for i in run}
    return split if len(split) >= min(_PAGE_OF_COLUMNS, len(rows) / 10) else set()


def _find_seams(rows: Sequence[Line]) -> set[int]:
    """With no gap between the columns, labels open lines and half-lines, and sentences do not join up."""
    if any(len(row.text) > _WIDEST_PAGE for row in rows):
        return set()
    texts = [row.text.strip() for row in rows]
    labels = [(i, match) for i, text in enumerate(texts) for match in _LABEL.finditer(text)]
    opening = {match[0] for _, match in labels if not match.start()}
    inner = [i for i, match in labels if match.start() and match[0] in opening]
    if not max(2, len(labels) / 5) <= len(inner) <= len(labels) * 0.75:
        return set()
    before = (texts[i][: match.start()].rstrip() or texts[i - 1] for i, match in labels if i)
    seams = sum(text[-1].islower() for text in before) + sum(
        len(_STOP_IN_A_SENTENCE.findall(t)) for t in texts
    )
    wrapped = any(text[0].islower() for text in texts)
    return set(inner) if wrapped and seams * 4 >= len(labels) else set()

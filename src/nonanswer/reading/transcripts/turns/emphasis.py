"""Interviews that set their questions in bold or italics, and label few of the replies or none."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import groupby

from nonanswer.reading.transcripts.records import UNKNOWN, Line
from nonanswer.reading.transcripts.turns.labels import Label

_UNNAMED = "(unnamed)"


def emphasised_labels(lines: Sequence[Line], labels: Mapping[int, Label]) -> dict[int, Label]:
    """A label for each question and each reply. Empty unless emphasis marks more turns than `labels` do."""
    prompts, asides = _prompts_and_asides(lines, labels)
    runs = [list(run) for asks, run in groupby(range(len(lines)), prompts.__contains__) if asks]
    runs = [run for run in runs if run[-1] + 1 < len(lines)]
    unlabelled = [run for run in runs if run[0] not in labels or run[-1] + 1 not in labels]
    questions = sum(any("?" in lines[i].text for i in run) for run in unlabelled)
    replies = [run[-1] + 1 for run in runs]
    if questions < 3 or questions <= len(labels.keys() - replies - {run[0] for run in runs}):
        return {}
    written = {i: label for i, label in labels.items() if runs[0][0] <= i <= replies[-1]}
    names = {label.name for i, label in written.items() if not lines[i].style}
    written |= {i: label for i, label in labels.items() if label.name in names}
    # The only person who is ever named also gives the unlabelled replies, if the first reply is theirs.
    usual = min(names) if len(names) == 1 and replies[0] in written else _UNNAMED if names else "A"
    asked = {run[0]: Label("Q", lines[run[0]].text) for run in runs}
    nobodys = {i: Label(UNKNOWN, lines[i].text) for i in asides}
    return asked | {i: Label(usual, lines[i].text) for i in replies} | nobodys | written


def _prompts_and_asides(lines: Sequence[Line], labels: Mapping[int, Label]) -> tuple[set[int], set[int]]:
    """The interviewer's lines, which are set like the questions, and the editor's, which are not."""
    sentences = {i for i, line in enumerate(lines) if _is_sentence(line)}
    questions = sorted(i for i in sentences if "?" in lines[i].text)
    if not questions:
        return set(), set()
    [(usual, _)] = Counter(lines[i].style for i in questions).most_common(1)
    prompts = {i for i in sentences if lines[i].style == usual} | set(questions)
    # With no final stop, a line is a prompt only between two replies. After the last question, it may be an
    # advertisement.
    prompts |= {
        i
        for i in range(questions[0] + 1, len(lines) - 1)
        if (lines[i - 1].style, lines[i].style, lines[i + 1].style) == ("", usual, "")
        and (i < questions[-1] or re.search(r"(?i)\byour?\b", lines[i].text))
        and i not in labels
        and lines[i].text[0] not in "(["
    }
    return prompts, {i for i in sentences - prompts if i > questions[0]}


def _is_sentence(line: Line) -> bool:
    """Emphasised, and neither a heading nor a stage direction."""
    ends = line.text.rstrip("\"'”’").endswith((".", "?", "…")) and line.text[0] not in "(["
    return bool(line.style) and (ends or "? " in line.text)

"""Interviews that set their questions in bold or italics, and label few of the replies or none."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import groupby

from nonanswer.reading.transcripts.records import UNKNOWN, Line
from nonanswer.reading.transcripts.turns.labels import Label, Labels

_UNNAMED = "(unnamed)"
_SET_OFF = re.compile(r"[(\[].*[)\]]\.?|[“\"][^“”\"?]*[”\"]")
"""A stage direction, or a quotation that is pulled out of the text."""
_PROMPT = re.compile(r"[:—–”\"]$|(?:\S+ ){8}")


def emphasised_labels(lines: Sequence[Line], labels: Labels) -> Labels:
    """Return a label for each question and reply. Empty unless emphasis marks more turns than `labels` do."""
    prompts, asides = _prompts_and_asides(lines, labels)
    runs = [list(run) for asks, run in groupby(range(len(lines)), prompts.__contains__) if asks]
    runs = [run for run in runs if run[-1] + 1 < len(lines)]
    unlabelled = [run for run in runs if run[0] not in labels or run[-1] + 1 not in labels]
    questions = sum(any("?" in lines[i].text for i in run) for run in unlabelled)
    replies = [run[-1] + 1 for run in runs]
    if questions < 2 or questions <= len(labels.keys() - replies - {run[0] for run in runs}):
        return {}
    written = {i: label for i, label in labels.items() if runs[0][0] <= i <= replies[-1]}
    names = {label.name for i, label in written.items() if not lines[i].style}
    written |= {i: label for i, label in labels.items() if label.name in names}
    # The only person who is ever named also gives the unlabelled replies, if the first reply is theirs.
    usual = min(names) if len(names) == 1 and replies[0] in written else _UNNAMED if names else "A"
    asked = {run[0]: Label("Q", lines[run[0]].text) for run in runs}
    nobodys = {i: Label(UNKNOWN, lines[i].text) for i in asides}
    return asked | {i: Label(usual, lines[i].text) for i in replies} | nobodys | written


def _prompts_and_asides(lines: Sequence[Line], labels: Labels) -> tuple[set[int], set[int]]:
    """The interviewer's lines, which are set like the questions, and the editor's, which are not."""
    emphasised = {i for i, line in enumerate(lines) if line.style and not _SET_OFF.fullmatch(line.text)}
    questions = sorted(i for i in emphasised if "?" in lines[i].text)
    if not questions:
        return set(), set()
    [(usual, _)] = Counter(lines[i].style for i in questions).most_common(1)
    # A subheading is set like a prompt too, but is short, has no final mark and is addressed to nobody.
    sentences = {i for i in emphasised if re.search(r"[.…][\"'”’]?$", lines[i].text)}
    prompts = {i for i in sentences if lines[i].style == usual}
    for i in (emphasised - labels.keys()).intersection(range(questions[0] + 1, len(lines) - 1)):
        text = lines[i].text  # After the last question, it may be an advertisement.
        asks = re.search(r"(?i)\byour?\b", text) or (i < questions[-1] and _PROMPT.search(text))
        prompts |= {i} if asks and [line.style for line in lines[i - 1 : i + 2]] == ["", usual, ""] else set()
    prompts |= {i for i in questions if lines[i].style == usual or lines[i].style != "heading"}
    for i in sorted(emphasised, reverse=True):  # The earlier lines of a prompt that is wrapped.
        prompts |= {i} if i + 1 in prompts and not lines[i + 1].opens else set()
    return prompts, {i for i in sentences - prompts if i > questions[0]}

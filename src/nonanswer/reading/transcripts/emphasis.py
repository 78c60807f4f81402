"""Interviews that set their questions in bold or italics, and label few of the replies or none."""

from collections.abc import Mapping, Sequence
from itertools import groupby

from nonanswer.reading.transcripts.labels import Label
from nonanswer.reading.transcripts.model import Line

_UNNAMED = "(unnamed)"


def emphasised_labels(lines: Sequence[Line], labels: Mapping[int, Label]) -> dict[int, Label]:
    """A label for each question and each reply. Empty unless emphasis marks more turns than `labels` do."""
    runs = [
        list(run) for styled, run in groupby(range(len(lines)), lambda i: _is_sentence(lines[i])) if styled
    ]
    runs = [run for run in runs if run[-1] + 1 < len(lines)]
    unlabelled = [run for run in runs if run[0] not in labels or run[-1] + 1 not in labels]
    questions = sum(any("?" in lines[i].text for i in run) for run in unlabelled)
    replies = [run[-1] + 1 for run in runs]
    if questions < 3 or questions <= len(labels.keys() - replies - {run[0] for run in runs}):
        return {}
    written = {i: label for i, label in labels.items() if runs[0][0] <= i <= replies[-1]}
    names = {label.name for i, label in written.items() if not lines[i].styled}
    written |= {i: label for i, label in labels.items() if label.name in names}
    # The only person who is ever named also gives the unlabelled replies, if the first reply is theirs.
    usual = min(names) if len(names) == 1 and replies[0] in written else _UNNAMED if names else "A"
    asked = {run[0]: Label("Q", lines[run[0]].text) for run in runs}
    return asked | {i: Label(usual, lines[i].text) for i in replies} | written


def _is_sentence(line: Line) -> bool:
    """Emphasised, and neither a heading nor a stage direction."""
    ends = line.text.rstrip("\"'”’").endswith((".", "?", "…")) and line.text[0] not in "(["
    return line.styled and (ends or "? " in line.text)

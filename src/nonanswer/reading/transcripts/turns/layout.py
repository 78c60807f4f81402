"""Which style of label a document uses. Emphasis may stand in for labels."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import groupby, pairwise
from statistics import mode

from nonanswer.reading.transcripts.records import UNKNOWN, Line
from nonanswer.reading.transcripts.turns import labels as styles
from nonanswer.reading.transcripts.turns.candidates import Candidates, is_title
from nonanswer.reading.transcripts.turns.labels import FINISHED, Label, Labels, Style, colon, is_titled
from nonanswer.reading.transcripts.turns.nonspeech import is_note

_WEIGHTS: dict[Style, float] = {colon: 1, styles.full_stop: 1, styles.with_time: 1}
_WEIGHTS |= {styles.set_off: 0.5, styles.alone: 0.5}
"""What each style's labels count for. Headings and stage directions look like the last two."""
_SET_OFF = re.compile(r"[(\[].*[)\]]\.?|[“\"][^“”\"?]*[”\"]")
"""A stage direction, or a quotation that is pulled out of the text."""
_PROMPT = re.compile(r"(?i)[:—–”\"]$|(?:\S+ ){8}|\byour?\b")
"""A subheading is set like a prompt too, but is short, has no final mark and is addressed to nobody."""


def find_labels(lines: Sequence[Line]) -> tuple[Labels, dict[int, str]]:
    """Return the format's own labels, `Q`, `A` and those in the commonest style; and their look-alikes."""
    starts = {i for i, line in enumerate(lines) if line.opens or i == 0 or _ends_before(lines[i - 1], line)}
    given = {i: Label(line.speaker, line.text) for i, line in enumerate(lines) if line.speaker}
    known = _find_q_and_a(lines, starts) | given
    free = [i for i, line in enumerate(lines) if i not in known and not is_note(line.text)]
    tried = {style: Candidates(style, lines, free, starts, known) for style in _WEIGHTS}
    best, colons = max(tried.values(), key=lambda x: _WEIGHTS[x.style] * x.score), tried[colon].speakers
    usual = best.speakers if _is_layout(best, len(known)) else {}
    if not given and (emphasised := _label_by_emphasis(lines, colons | usual | known)):
        return emphasised, {}
    # "Secretary Ross: Yes." and "Hon. Members: No!" are labels in a document of any style.
    guests = {i: label for i, label in colons.items() if label.rest[:1].isupper() and is_titled(label.name)}
    changes = {i: Label(">>", lines[i].text.lstrip("> ")) for i in free if lines[i].text.startswith(">>")}
    if sum(label.name != UNKNOWN for label in given.values()) > 2 * len(best.speakers):
        return guests | known, {}
    if not usual:
        return changes | known, {}
    labels = dict(sorted((changes | guests | usual | known).items()))
    for above, i in pairwise(labels):
        if i in best.items:
            labels[i] = Label(labels[above].name, lines[i].text, doubt="they may be an item of a list")
    # At the top, "Interviewer: Ann Ross" and a list of participants hold no sentence.
    spans = pairwise([*labels, len(lines)])
    words = ((i, " ".join([labels[i].rest, *(line.text for line in lines[i + 1 : end])])) for i, end in spans)
    first = next((i for i, text in words if i in known or not is_title(text)), 0)
    return {i: label for i, label in labels.items() if i >= first}, best.find_rejected()


def _is_layout(tried: Candidates, others: int) -> bool:
    """A few look-alikes make no layout: labels recur, or they open much of the document."""
    count = len(tried.speakers)
    recurs = count > max(2, len({tried.names[i] for i in tried.speakers}))
    if _WEIGHTS[tried.style] < 1:
        return recurs and count * 3 >= others
    plain = 0 in tried.speakers or tried.style is styles.with_time or all(map(tried.is_loud, tried.speakers))
    return recurs or (count > 1 and plain) or others > 0 or count * 4 > sum(x.opens for x in tried.lines)


def _ends_before(above: Line, line: Line) -> bool:
    """Whether the line above ends a sentence, or is a heading in capitals."""
    heading = above.text.isupper() and len(above.text) > 8 and not line.text.isupper()
    return heading or FINISHED.search(above.text[-9:]) is not None


def _find_q_and_a(lines: Sequence[Line], starts: set[int]) -> Labels:
    labels: Labels = {}
    evidence: Counter[str] = Counter()
    for i, line in enumerate(lines):
        after_question = i - 1 in labels and labels[i - 1].name[0] == "Q"
        if not line.speaker and (found := styles.q_or_a(line.text, i in starts or after_question)):
            labels[i], marked = found
            evidence[labels[i].name[0]] += 4 if marked and labels[i].name[0] == "A" else 1
    if evidence["A"] > 0.6 * evidence["Q"] > 0:
        return labels
    # Where answers go under names, an "A" is the article, and "Q1." only numbers a member's question.
    return {i: label for i, label in labels.items() if re.match(r"(?:\[.*?\] )?Q(?!\d)", lines[i].text)}


def _label_by_emphasis(lines: Sequence[Line], labels: Labels) -> Labels:
    """Return a label for each question and reply. Empty unless emphasis marks more turns than `labels` do."""
    prompts = _find_prompts(lines, labels)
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
    usual = min(names) if len(names) == 1 and replies[0] in written else "(unnamed)" if names else "A"
    asked = {run[0]: Label("Q", re.sub(r"^\d+[.)] ", "", lines[run[0]].text)) for run in runs}
    return asked | {i: Label(usual, lines[i].text) for i in replies} | written


def _find_prompts(lines: Sequence[Line], labels: Labels) -> set[int]:
    """The interviewer's lines: the emphasised questions, and the sentences that are set like them."""
    emphasised = [i for i, line in enumerate(lines) if line.style and not _SET_OFF.fullmatch(line.text)]
    questions = [i for i in emphasised if "?" in lines[i].text]
    usual = mode([lines[i].style for i in questions] or [""])
    prompts = {i for i in questions if lines[i].style == usual or lines[i].style not in ("heading", "aside")}
    for i in (i for i in reversed(emphasised) if lines[i].style == usual):
        text, neighbours = lines[i].text, [line.style for line in lines[i - 1 : i + 2]]
        lone = i > questions[0] and i not in labels and neighbours == ["", usual, ""]
        wrapped = i + 1 in prompts and not lines[i + 1].opens
        if wrapped or re.search(r"[.…][\"'”’]?$", text) or (lone and _PROMPT.search(text)):
            prompts.add(i)
    return prompts

"""Which style of label a document uses, and which lines truly carry one."""

import re
from collections import Counter
from collections.abc import Callable, Sequence

from nonanswer.reading.transcripts.records import Line
from nonanswer.reading.transcripts.turns.emphasis import emphasised_labels
from nonanswer.reading.transcripts.turns.labels import (
    ADDRESS,
    FINISHED,
    Label,
    alone,
    brackets,
    colon,
    dash,
    full_stop,
    q_or_a,
    with_time,
)
from nonanswer.reading.transcripts.turns.names import (
    TITLES,
    is_name,
    is_shared,
    name_words,
    without_description,
)

Style = Callable[[str], Label | None]
Labels = dict[int, Label]
"""By the index of their line."""

_TALK = re.compile(
    r"\b(?:I|me|my|we|us|our|you|your|this|that|here|it|is|was|let|says?|said|questions?|quote|one)\b"
)
_DANGLING = re.compile(r" (?:the|an?|of|in|on|at|to|for|from|by|with|and|or|than|as|is|was)$")
_STYLES: tuple[Style, ...] = (colon, full_stop, with_time, brackets, dash, alone)


_FREE_FORM: dict[Style, float] = {colon: 0.8, with_time: 0.3}
"""The share of lines that carry a label when software has labelled every one."""


def find_labels(lines: Sequence[Line]) -> Labels:
    """The labels in the style that recurs most, and `Q` and `A`, which go with any style."""
    starts = {i for i, line in enumerate(lines) if line.opens or i == 0 or _ends_before(lines[i - 1], line)}
    questions = _questions_and_answers(lines, starts)
    free = [i for i in range(len(lines)) if i not in questions]
    found = {style: _Candidates(style, lines, free, starts).speakers() for style in _STYLES}
    best = max(_STYLES, key=lambda style: _score(style, found[style]))
    if emphasised := emphasised_labels(lines, found[colon] | found[best] | questions):
        return emphasised
    if not _is_layout(best, found[best], lines, len(questions)):
        return questions
    # A typist may slip from "ROSS." to "ROSS:", and a call's operator is often set differently.
    names = {label.name for label in found[best].values()} | {"Operator", "OPERATOR"}
    slips = {
        i: label
        for style in (colon, full_stop)
        for i, label in found[style].items()
        if label.name in names and label.rest and (style is colon or label.name.isupper())
    }
    guests = {i: label for i, label in found[colon].items() if i in starts and _stands_out(label)}
    return guests | slips | found[best] | questions


def _stands_out(label: Label) -> bool:
    """`Secretary Ross: Yes.` and `Hon. Members: No!` are labels in a document of any style."""
    titled = " " in label.name and _has_title(label.name) and not ADDRESS.fullmatch(label.name)
    return label.rest[:1].isupper() and (titled or is_shared(label.name))


def _ends_before(above: Line, line: Line) -> bool:
    """Whether the line above ends a sentence, or is a heading in capitals."""
    heading = above.text.isupper() and len(above.text) > 8 and not line.text.isupper()
    return heading or FINISHED.search(above.text) is not None


def _score(style: Style, labels: Labels) -> float:
    counts = Counter(without_description(label.name) for label in labels.values())
    score = sum(count if count > 1 else 0.5 for count in counts.values())
    # Headings and stage directions look like these.
    return score / 2 if style in (alone, brackets, dash) else score


def _is_layout(style: Style, labels: Labels, lines: Sequence[Line], questions: int) -> bool:
    """A few look-alikes make no layout: labels recur, or they open much of the document."""
    counts = Counter(without_description(label.name) for label in labels.values())
    recurs = len(labels) > 2 and max(counts.values()) > 1
    if style in (alone, brackets, dash):
        return recurs and len(labels) * 3 >= questions
    dense = len(labels) * 4 > sum(line.opens for line in lines)
    plain = len(labels) > 1 and (style is with_time or 0 in labels or all(map(_in_capitals, counts)))
    return recurs or dense or plain or (questions > 0 and style is not with_time)


def _questions_and_answers(lines: Sequence[Line], starts: set[int]) -> Labels:
    labels: Labels = {}
    evidence: Counter[str] = Counter()
    for i, line in enumerate(lines):
        after_question = i - 1 in labels and labels[i - 1].name[0] == "Q"
        if found := q_or_a(line.text, i in starts or after_question):
            labels[i], marked = found
            evidence[labels[i].name[0]] += 4 if marked and labels[i].name[0] == "A" else 1
    if not evidence["Q"]:
        return {}
    # Where answers go under names, an "A" is the article.
    has_answers = evidence["A"] > 0.6 * evidence["Q"]
    if has_answers:
        return labels
    # And in a parliament, "Q1." numbers a question without standing for its asker.
    return {
        i: label
        for i, label in labels.items()
        if label.name[0] == "Q" and not re.match(r"Q\d", lines[i].text)
    }


class _Candidates:
    """The lines that fit one style. Each is judged by its shape and by the company it keeps."""

    def __init__(self, style: Style, lines: Sequence[Line], free: Sequence[int], starts: set[int]) -> None:
        self.style, self.lines, self.starts = style, lines, starts
        found = {i: label for i in free if (label := style(lines[i].text))}
        self.counts = Counter(label.name for label in found.values())
        # Meeting software labels every line, with whatever people typed as their name.
        self.free_form = len(found) > _FREE_FORM.get(style, 1) * len(lines)
        self.named = {i: label for i, label in found.items() if self._is_named(label.name)}
        names = {label.name for label in self.named.values() if self.counts[label.name] > 3}
        self.labels_with = Counter(word for name in names for word in name_words(name))
        most = 0.8 * len(self.named)
        self.indented = sum(lines[i].opens for i in self.named) > most
        self.in_capitals = sum(_in_capitals(label.name) for label in self.named.values()) > most
        self.sentences_follow = sum(not label.rest[:1].islower() for label in self.named.values()) >= most
        self.surnames = {
            name_words(label.name)[-1] for label in self.named.values() if _has_title(label.name)
        }

    def speakers(self) -> Labels:
        return {i: label for i, label in self.named.items() if self._is_speaker(i, label)}

    def _is_named(self, name: str) -> bool:
        # "Mr. President, let me ask you this:" is speech.
        if _TALK.search(name.partition(",")[2]):
            return False
        if is_name(without_description(name)):
            return True
        plain = name.partition(" (")[0].title()
        typed = self.counts[name] > 1 or is_name(plain) or (len(self.lines) > 20 and name.islower())
        return self.free_form and len(name.split()) <= 8 and typed

    def _is_speaker(self, i: int, label: Label) -> bool:
        name, recurs = without_description(label.name), self.counts[label.name] > 1
        several = " " in name
        if self.style is colon:
            return self._before_colon(i, name, recurs, label.rest)
        if self.style is full_stop:
            return self._before_full_stop(i, name, label.rest)
        if self.style is alone:
            set_apart = i in self.starts or recurs or " -- " in self.lines[i].text
            return set_apart and (several or recurs or name.casefold() == "operator")
        if self.style is dash:
            return recurs and i in self.starts
        if self.style is brackets:
            return name[-1].isdigit() or (recurs and several)
        return True

    def _before_colon(self, i: int, name: str, recurs: bool, rest: str) -> bool:
        loud, several = _in_capitals(name), " " in name
        if self.in_capitals and not loud and not self.free_form:
            return self.counts[name] > 2 or (_has_title(name) and several and i in self.starts)
        if recurs or (loud and (i in self.starts or (several and rest[:1].isupper()))):
            return True
        if rest[:1].islower() and self.sentences_follow:
            return False
        return self.free_form or (
            i in self.starts and (several or self.lines[i].opens or len(self.lines) < 9)
        )

    def _before_full_stop(self, i: int, name: str, rest: str) -> bool:
        several = " " in name
        # "Mr. Chairman." addresses the chair, unless it recurs and the chair has no other label.
        if ADDRESS.fullmatch(name) and (self.counts[name] < 4 or self.labels_with[name_words(name)[-1]] > 1):
            return False
        if name.isupper():
            # In a text that is all capitals, every short sentence would pass.
            shouting = rest.isupper() and len(rest) > 8
            if self.counts[name] > 1:
                return not shouting and (several or i in self.starts)
            # "U.S. GDP." may only end the sentence that was wrapped above it.
            return not shouting and several and not (i and _DANGLING.search(self.lines[i - 1].text[-12:]))
        if not (self.lines[i].opens if self.indented else i in self.starts):
            return False
        if is_shared(name) or (several and _has_title(name)):
            return True
        known = self.counts[name] > 2 or name_words(name)[-1] in self.surnames
        return several and known and not self.in_capitals


def _in_capitals(name: str) -> bool:
    """`ROSS`, and also `Mr. McNEIL of Ohio`."""
    return re.search(r"[A-Z]{2}", without_description(name)) is not None


def _has_title(name: str) -> bool:
    words = name_words(name)
    return words[0] in TITLES and (words[0] != "the" or words[-1] in TITLES | {"court", "clerk", "witness"})

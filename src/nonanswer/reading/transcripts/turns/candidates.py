"""The lines that fit one style of label. Each is judged by its shape and by the company that it keeps."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from itertools import groupby, pairwise, takewhile

from nonanswer.reading.transcripts.records import Line
from nonanswer.reading.transcripts.turns import labels as styles
from nonanswer.reading.transcripts.turns.labels import ADDRESS, PERSONAL, Labels, Style, colon, is_titled
from nonanswer.reading.transcripts.turns.names import ORDINARY, is_name, is_role, without_description

_BY_SOFTWARE: dict[Style, float] = {colon: 0.8, styles.with_time: 0.3}
"""The share of lines that carry a label when software has labelled every one, with any screen name."""
_HABIT = 0.7
"""What this share of a document's recurring labels do is part of its style."""
_LONGEST_ITEM = 30
"""Words. More of them after a lone label are somebody's turn."""
_PLACE = re.compile(r"(?i).* (?:street|road|lane|avenue|quay|square|school|centre)$")
_LIST_AHEAD = re.compile(r"(?i):$|\b(?:two|three|four|five|several|few|each|list|turn|through|follows)\b")
_TO_SOMEBODY = re.compile(r"\b(?:[Yy]ou|Thanks|Yes|Yeah)\b|[?!]|^Th(?:at|is)(?: is|['’]s)|^Good |^Wh.* s?he ")


def is_title(text: str) -> bool:
    """Tell whether the text is mostly capitalised, and is no sentence."""
    words, spoken = text.split()[:20], re.search(r"[?!…]|, [a-z]|[.—–-]\W{0,4}$|\w{3}\. ", text)
    return not spoken and sum(map(str.islower, words)) * 2 <= len(words)


class Candidates:
    """`free` lines have no `known` label yet, and `starts` are the lines that start a sentence."""

    def __init__(self, style: Style, lines: Sequence[Line], free: list[int], starts: set[int], known: Labels):
        self.style, self.lines, self.starts = style, lines, starts
        matches = {i: label for i in free if (label := style(lines[i].text))}
        self.by_software = len(matches) > _BY_SOFTWARE.get(style, 1) * len(free)
        self.names = {i: without_description(label.name) for i, label in (matches | known).items()}
        self.uses = Counter(self.names.values())
        self.found = {i: label for i, label in matches.items() if self._is_named(i, label.name)}
        self.words = {i: self._read_paragraph(i, label.rest) for i, label in (self.found | known).items()}
        self.after = dict(pairwise(sorted(self.words)))
        self.before = {later: i for i, later in self.after.items()}
        self.vocabulary = {word for line in lines if self.found for word in re.findall(r"\w+", line.text)}
        self.habits, self.speaking = self._find_habits(), self._find_speaking()
        self.items = self._find_items() if style is colon and max(self.uses.values(), default=0) > 1 else {}
        is_speaker = self._is_speaker_before_stop if style is styles.full_stop else self._is_speaker
        self.speakers = {i: label for i, label in self.found.items() if is_speaker(i, self.names[i])}
        self.score = sum(1 if self.uses[self.names[i]] > 1 else 0.5 for i in self.speakers)

    def find_rejected(self) -> dict[int, str]:
        """Return the names among the speeches that look like labels, and yet were turned down."""
        left = self.found.keys() & self.before.keys() & self.starts - self.speakers.keys()
        names = ((i, self.names[i]) for i in sorted(left))
        return {i: name for i, name in names if self.style is colon or (name.isupper() and " " in name)}

    def is_loud(self, i: int) -> bool:
        """`ROSS`, and also `Mr. McNEIL of Ohio`."""
        return re.search(r"[A-Z]{2}", self.names[i]) is not None

    def _is_named(self, i: int, label: str) -> bool:
        name, description = self.names[i], label.partition(",")[2]
        if PERSONAL.search(description) or re.search(r"\b[a-z]+ [a-z]+$|^ [a-z]+ [a-z]+ |\d{4}", description):
            return False  # "Mr. President, let me ask you this:" or "May 3, 2024, 2:00"
        recurs = self.uses[name] > 1
        if is_name(name) or (self.style in _BY_SOFTWARE and recurs and is_name(name, frozenset())):
            return True
        typed = is_name(name.partition(" (")[0].title()) and i in self.starts and name[:4] != "The "
        screen_name = recurs or typed or (len(self.lines) > 20 and name.islower())
        return self.by_software and name.count(" ") < 8 and screen_name

    def _read_paragraph(self, i: int, rest: str) -> str:
        below = range(i + 1, min(i + 9, len(self.lines))) if rest else ()
        wrapped = takewhile(lambda j: not (self.lines[j].opens or j in self.names), below)
        return " ".join([rest, *(self.lines[j].text for j in wrapped)])

    def _find_habits(self) -> list[Callable[[int], bool]]:
        """The ways in which this document's recurring labels are alike."""
        traits: list[Callable[[int], bool]] = [
            lambda i: self.is_loud(i) or is_titled(self.names[i]),
            lambda i: bool(self.words[i]) or is_titled(self.names[i]) or self.style is not colon,
            lambda i: self.lines[i].opens or self.style is not styles.full_stop,
            lambda i: self.lines[i].style in ("", "aside"),
        ]
        models = [i for i in self.found if self.uses[self.names[i]] > 1] or list(self.found)[:2]
        return [trait for trait in traits if sum(map(trait, models)) > _HABIT * len(models)]

    def _find_speaking(self) -> set[str]:
        """Words that start in lower case, a quotation or a title are no turn, unless others' turns are so."""
        titled = {i for i in self.found if self.is_loud(i) and is_titled(self.names[i])}
        lower = {i for i, text in self.words.items() if text[:1].islower()}
        cited = {i for i, t in self.words.items() if " " in t and (t[0] in '"“`' or is_title(t))} - titled
        speaking = set(self.uses)
        for odd in (lower, cited):
            usual = {self.names[i] for i in self.words.keys() - odd}
            theirs = [i in odd for i in self.words if self.names[i] in usual]
            if len(usual) > 1 and sum(theirs) < (1 - _HABIT) * len(theirs):
                speaking &= usual
        return speaking | set(filter(is_role, self.uses))

    def _converses(self, i: int) -> bool:
        """Whether its words end in a question or follow one."""
        ends = [self.after.get(i, len(self.lines)) - 1, *([i - 1] if i in self.before else [])]
        return any("?" in self.lines[j].text[-2:] for j in ends)

    def _comes_between(self, i: int) -> bool:
        """Whether the same person would otherwise have two labels in a row."""
        return i in self.before and self.names[self.before[i]] == self.names.get(self.after.get(i, -1))

    def _may_be_item(self, i: int) -> bool:
        """A lone label whose few words take no part in the conversation may open an item of a list."""
        name, words = self.names[i], self.words[i]
        lone = self.uses[name] == 1 and i in self.before and not (self.found[i].time or is_titled(name))
        ordinary = [w in ORDINARY and w.upper() != name for w in name.lower().split()]  # BROWN is a surname.
        talks = _TO_SOMEBODY.search(words) or (re.search(r"\bI\b", words) and not any(ordinary))
        thing = _PLACE.match(name) or all(ordinary)
        prompted = lone and self.is_loud(i) and "?" not in self.lines[max(0, self.before[i] - 1)].text
        person = (talks or prompted or words.count(" ") > _LONGEST_ITEM or name[-1].isdigit()) and not thing
        return bool(lone and words and is_name(name.title()) and not person and not self._converses(i))

    def _find_items(self) -> dict[int, int]:
        """Count the signs of a list for each label that may open an item. Fewer than two leave doubt."""
        signs: dict[int, int] = {}
        terse = any(count > 1 and re.fullmatch("[A-Z][a-z]+", name) for name, count in self.uses.items())
        for _, group in groupby(enumerate(filter(self._may_be_item, self.found)), lambda at: at[1] - at[0]):
            run = [i for _, i in group]
            name, above, texts = self.names[run[0]], self.lines[run[0] - 1].text, [self.words[i] for i in run]
            in_a_row = len(run) > 1 and any(" " in text for text in texts)
            announced = bool(_LIST_AHEAD.search(above[-60:])) or self.lines[run[0]].text[0] == "-"
            shared = in_a_row + (in_a_row and not any(map(PERSONAL.search, texts))) + announced
            odd = _PLACE.match(name) or ORDINARY.intersection(name.lower().split())
            if in_a_row or odd or not (terse or " " in name):
                signs |= {i: shared + bool(_PLACE.match(self.names[i])) for i in run}
        return signs

    def _is_speaker(self, i: int, name: str) -> bool:
        fits, speaks = all(habit(i) for habit in self.habits), name in self.speaking
        if self.uses[name] > 2 or (self.uses[name] > 1 and speaks and fits):
            return i in self.starts or self.style is not styles.set_off
        if self.items.get(i, 0) > 1 or not self._could_be_person(i, name):
            return False
        if self._converses(i) and (speaks or (i in self.before and self.words[i][:1] not in '"“')):
            return fits or not self.lines[i].style
        if not speaks or (self.words[i] and i in self.before and self.lines[i - 1].text.endswith(":")):
            return False
        if self.style is styles.set_off or (self.style is colon and self.is_loud(i)):
            return name[-1].isdigit() or (self.style is colon and fits)
        office = is_titled(name) or is_role(name.split()[-1]) or self.style is styles.with_time
        # The words of a heading also occur in lower case.
        heading = " " in name and not office and self.vocabulary.issuperset(re.findall(r"\w+", name.lower()))
        talks = self._comes_between(i) or (" " in name and " I " in f" {self.words[i]}")
        return talks or (fits and (i in self.items or not heading))

    def _could_be_person(self, i: int, name: str) -> bool:
        """One word over a paragraph is a heading, unless it is no ordinary word and someone talks below."""
        full = re.search(r" |[a-z]{2}[A-Z]|\d$", name) or is_role(name)
        if not (i in self.starts or self.by_software or (full and self.is_loud(i))):
            return False
        below = "" if i + 1 in self.found else "".join(line.text for line in self.lines[i + 1 : i + 2])
        talks = self.style is styles.alone and name.lower() not in self.vocabulary and PERSONAL.search(below)
        shouts = self.is_loud(i) and self.is_loud(next(iter(self.found)))
        return bool(full or talks or shouts or self.style in _BY_SOFTWARE)

    def _is_speaker_before_stop(self, i: int, name: str) -> bool:
        """A full stop ends sentences too, so a label needs a title, capitals or several uses."""
        uses, rest = self.uses[name], self.found[i].rest
        if ADDRESS.fullmatch(name) and (uses < 4 or "The Chairman" in self.uses):
            return False  # "Mr. Chairman." addresses the chair, unless it is the chair's only label.
        if not name.isupper():
            named = (is_titled(name) or ADDRESS.fullmatch(name) is not None) + (" " in name) + (uses > 1) > 1
            return named and i in self.starts and all(habit(i) for habit in self.habits)
        if rest.isupper() and len(rest) > 8:
            return False  # In a text that is all capitals, every short sentence would pass.
        # "CORE CPI." may only end the sentence that was wrapped above it.
        wrapped = i and not self.lines[i].spaced and re.search(r"\b[a-z]+,?$", self.lines[i - 1].text[-30:])
        apart = not (wrapped or name[:2] == "U.") or uses > 2 or is_titled(name) or self._comes_between(i)
        return apart and (" " in name or is_role(name) or (uses > 1 and i in self.starts))

"""Which style of label a document uses, and which lines truly carry one. Emphasis may stand in for labels."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from itertools import groupby, pairwise

from nonanswer._util.names import name_words
from nonanswer.reading.transcripts.records import SENTENCE_END, UNKNOWN, Line, Notes
from nonanswer.reading.transcripts.turns import labels as styles
from nonanswer.reading.transcripts.turns.labels import ADDRESS, FINISHED, PERSONAL, Label, Labels, colon
from nonanswer.reading.transcripts.turns.names import has_title, is_name, is_role, without_description
from nonanswer.reading.transcripts.turns.nonspeech import is_note

Style = Callable[[str], Label | None]

_WEIGHTS: dict[Style, float] = {colon: 1, styles.full_stop: 1, styles.with_time: 1}
_WEIGHTS |= {styles.set_off: 0.5, styles.alone: 0.5}
"""What each style's labels count for. Headings and stage directions look like the last two."""
_FREE_FORM: dict[Style, float] = {colon: 0.8, styles.with_time: 0.3}
"""The share of lines that carry a label when software has labelled every one, with any screen name."""
_HABIT = 0.7
"""What this share of a document's recurring labels do is part of its style."""
_END = re.compile(rf"{SENTENCE_END.pattern}|\]$")
_THING = re.compile(r"(?i).* (?:street|road|lane|avenue|quay|square|line|point|school|centre)$")
_LIST_AHEAD = re.compile(r"(?i):$|\b(?:two|three|four|five|several|few|each|list|turn|through|follows)\b")
_ONE_WORD, _RETORT = re.compile(r"[A-Z][a-z]+"), re.compile(r"Th(?:at|is)\b")
_SET_OFF = re.compile(r"[(\[].*[)\]]\.?|[“\"][^“”\"?]*[”\"]")
"""A stage direction, or a quotation that is pulled out of the text."""
_PROMPT = re.compile(r"[:—–”\"]$|(?:\S+ ){8}")


def find_labels(lines: Sequence[Line], notes: Notes) -> Labels:
    """Return the format's own labels, those in the style that recurs most, and `Q` and `A`."""
    starts = {i for i, line in enumerate(lines) if line.opens or i == 0 or _ends_before(lines[i - 1], line)}
    given = {i: Label(line.speaker, line.text) for i, line in enumerate(lines) if line.speaker}
    known = _questions_and_answers(lines, starts) | given
    free = [i for i, line in enumerate(lines) if i not in known and not is_note(line.text)]
    tried = {style: _Candidates(style, lines, free, starts, known) for style in _WEIGHTS}
    best, colons = max(tried.values(), key=lambda each: each.score), tried[colon].speakers
    usual = best.speakers if best.is_layout(len(known)) else {}
    if not given and (emphasised := emphasised_labels(lines, colons | usual | known)):
        return emphasised
    # "Secretary Ross: Yes." and "Hon. Members: No!" are labels in a document of any style.
    guests = {i: label for i, label in colons.items() if label.rest[:1].isupper() and _is_titled(label.name)}
    changes = {i: Label(">>", lines[i].text.lstrip("> ")) for i in free if lines[i].text.startswith(">>")}
    if sum(label.name != UNKNOWN for label in given.values()) > 2 * len(best.speakers):
        return guests | known
    if not usual:
        return changes | known
    if places := ", ".join(f"{best.names[i]!r} at {lines[i].location}" for i in best.find_unsure()[:3]):
        notes.warn(f"not taken for a speaker: {places}. If one is, write its label like the others.")
    labels = dict(sorted((changes | guests | usual | known).items()))
    for above, i in pairwise(labels):
        if i in best.items:
            labels[i] = Label(labels[above].name, lines[i].text, doubt="they may be an item of a list")
    # At the top, "Interviewer: Ann Ross" and a list of participants hold no sentence.
    spans = pairwise([*labels, len(lines)])
    words = ((i, " ".join([labels[i].rest, *(line.text for line in lines[i + 1 : end])])) for i, end in spans)
    first = next((i for i, text in words if i in known or not _is_title(text)), 0)
    return {i: label for i, label in labels.items() if i >= first}


def _is_titled(name: str) -> bool:
    return (has_title(name) or is_role(name)) and not ADDRESS.fullmatch(name)


def _is_title(text: str) -> bool:
    words, spoken = text.split()[:20], re.search(r"[?!…]|, [a-z]|[.—–-]\W*$|\w{3}\. ", text)
    return not spoken and sum(map(str.islower, words)) * 2 <= len(words)


def _is_cited(text: str) -> bool:
    return text.startswith(('"', "“", "`")) or (" " in text and _is_title(text))


def _ends_before(above: Line, line: Line) -> bool:
    """Whether the line above ends a sentence, or is a heading in capitals."""
    heading = above.text.isupper() and len(above.text) > 8 and not line.text.isupper()
    return heading or FINISHED.search(above.text[-9:]) is not None


def _questions_and_answers(lines: Sequence[Line], starts: set[int]) -> Labels:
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


class _Candidates:
    """The lines that fit one style. Each is judged by its shape and by the company it keeps."""

    def __init__(self, style: Style, lines: Sequence[Line], free: list[int], starts: set[int], known: Labels):
        self.style, self.lines, self.starts = style, lines, starts
        found = {i: label for i in free if (label := style(lines[i].text))}
        self.names = {i: without_description(label.name) for i, label in (found | known).items()}
        self.counts = Counter(self.names.values())
        opening = [i for i in found if lines[i].spaced and self.counts[self.names[i]] > 1]
        spaced = {self.names[i] for i in opening}
        if len(spaced) > 1 and all(lines[i].spaced or not i for i in found if self.names[i] in spaced):
            # Where each turn opens a paragraph, a stranger's label in mid-sentence is only wrapped speech.
            found = {i: found[i] for i in found if not i or lines[i].spaced or _END.search(lines[i - 1].text)}
        self.free_form = len(found) > _FREE_FORM.get(style, 1) * len(free)
        self.found = found = {i: label for i, label in found.items() if self._is_named(i, label.name)}
        self.after = dict(pairwise(sorted(found | known)))
        self.before = {later: i for i, later in self.after.items()}
        self.models = [i for i in found if self.counts[self.names[i]] > 1] or list(found)[:2]
        self.habits = [t for t in self._list_traits() if sum(map(t, self.models)) > _HABIT * len(self.models)]
        self.speaking = {self.names[i] for i in found}
        for unlike in (lambda rest: rest[:1].islower(), _is_cited):
            # Words that start in lower case, a quotation or a title are no turn, unless others' turns are so.
            usual = {self.names[i] for i, label in (found | known).items() if not unlike(label.rest)}
            odd = [unlike(label.rest) for i, label in (found | known).items() if self.names[i] in usual]
            self.speaking &= usual if len(usual) > 1 and sum(odd) < (1 - _HABIT) * len(odd) else self.speaking
        self.speaking |= {self.names[i] for i in found if self._is_loud(i) and _is_titled(self.names[i])}
        self.speaking |= set(filter(is_role, self.counts))
        self.established = {self.names[i] for i in found if not self._interrupts(i)}
        self.surnames = Counter(name_words(name)[-1] for name in self.established if has_title(name))
        self.vocabulary = {word for line in lines if found for word in re.findall(r"\w+", line.text)}
        self.items = self._find_items() if style is colon and max(self.counts.values(), default=0) > 1 else {}
        test = self._before_full_stop if style is styles.full_stop else self._is_speaker
        self.speakers = {i: label for i, label in found.items() if test(i, self.names[i], label.rest)}
        self.uses = Counter(self.names[i] for i in self.speakers).values()
        self.score = _WEIGHTS[style] * sum(count if count > 1 else 0.5 for count in self.uses)

    def is_layout(self, others: int) -> bool:
        """A few look-alikes make no layout: labels recur, or they open much of the document."""
        count = len(self.speakers)
        recurs = count > 2 and max(self.uses) > 1
        if _WEIGHTS[self.style] < 1:
            return recurs and count * 3 >= others
        plain = 0 in self.speakers or self.style is styles.with_time or all(map(self._is_loud, self.speakers))
        return recurs or (count > 1 and plain) or others > 0 or count * 4 > sum(x.opens for x in self.lines)

    def find_unsure(self) -> list[int]:
        """The lines among the speeches that look like labels, and yet were turned down."""
        left = (i for i in self.found if i in self.before and i in self.starts and i not in self.speakers)
        return [i for i in left if self.style is colon or (self.names[i].isupper() and " " in self.names[i])]

    def _list_traits(self) -> list[Callable[[int], bool]]:
        """The ways in which a document's labels may all be alike."""
        return [
            lambda i: self._is_loud(i) or _is_titled(self.names[i]),
            lambda i: bool(self.found[i].rest) or _is_titled(self.names[i]),
            lambda i: self.lines[i].opens or self.style is not styles.full_stop,
            lambda i: not self.lines[i].style,
        ]

    def _is_loud(self, i: int) -> bool:
        """`ROSS`, and also `Mr. McNEIL of Ohio`."""
        return re.search(r"[A-Z]{2}", self.names[i]) is not None

    def _is_named(self, i: int, label: str) -> bool:
        name, recurs = self.names[i], self.counts[self.names[i]] > 1
        after = label.partition(",")[2]
        if PERSONAL.search(after) or re.search(r"\b[a-z]+ [a-z]+$|^ [a-z]+ [a-z]+ |\d{4}", after):
            return False  # "Mr. President, let me ask you this:" or "May 3, 2024, 2:00"
        if is_name(name) or (recurs and self.style in _FREE_FORM and is_name(name, frozenset())):
            return True
        typed = recurs or (is_name(name.partition(" (")[0].title()) and i in self.starts)
        return self.free_form and name.count(" ") < 8 and (typed or (len(self.lines) > 20 and name.islower()))

    def _converses(self, i: int) -> bool:
        """Whether its words end in a question or follow one."""
        ends = [self.after.get(i, len(self.lines)) - 1, *([i - 1] if i in self.before else [])]
        return any("?" in self.lines[j].text[-2:] for j in ends)

    def _comes_between(self, i: int) -> bool:
        """Whether the same person would otherwise have two labels in a row."""
        return i in self.before and self.names[self.before[i]] == self.names.get(self.after.get(i, -1))

    def _interrupts(self, i: int) -> bool:
        """Whether the line above stops in mid-sentence."""
        above = self.lines[i - 1].text[-30:] if i and not self.lines[i].spaced else ""
        return re.search(r"\b[a-z]+,?$", above) is not None

    def _find_items(self) -> dict[int, int]:
        """Count the signs that a label which is used once opens an item of a list. One alone leaves doubt."""
        once = {i: x.rest for i, x in self.found.items() if self.counts[self.names[i]] == 1 and not x.time}
        things = {i for i in once if _THING.match(self.names[i])}
        plain = {i for i in once if not (self._is_loud(i) or re.search(r"\b(?:I|[Yy]ou)\b|[?!]", once[i]))}
        like = [i for i in once if once[i] and i in self.before and (i in things or i in plain)]
        like = [i for i in like if not (_is_titled(self.names[i]) or self._converses(i))]
        # Among full names, one word may be a place or a topic, unless it answers back: "That is a lie."
        terse = any(count > 1 and _ONE_WORD.fullmatch(name) for name, count in self.counts.items())
        odd = {
            i for i in like if _ONE_WORD.fullmatch(self.names[i]) and not (terse or _RETORT.match(once[i]))
        }
        signs: dict[int, int] = {}
        for run in ([i for _, i in run] for _, run in groupby(enumerate(like), lambda at: at[1] - at[0])):
            row = len(run) > 1 and any(" " in once[i] for i in run)
            above, first = (line.text for line in self.lines[run[0] - 1 : run[0] + 1])
            ahead = bool(_LIST_AHEAD.search(above[-60:])) or first[0] == "-"
            shared = row + (row and not any(PERSONAL.search(once[i]) for i in run)) + ahead
            signs |= {i: shared + (i in things) for i in run if row or i in things or i in odd}
        return signs

    def _is_speaker(self, i: int, name: str, rest: str) -> bool:
        count, fits, speaks = self.counts[name], all(test(i) for test in self.habits), name in self.speaking
        if (count > 1 and speaks and fits) or count > 2 or (not rest and " -- " in self.lines[i].text):
            return i in self.starts or self.style is not styles.set_off
        # One word over a paragraph is a heading, unless it is never an ordinary word and someone talks below.
        below = "" if i + 1 in self.found else "".join(line.text for line in self.lines[i + 1 : i + 2])
        talks = name.lower() not in self.vocabulary and PERSONAL.search(below) and self.style is styles.alone
        loud, full = self._is_loud(i), bool(re.search(r" |[a-z]{2}[A-Z]|\d$", name)) or is_role(name)
        if self.items.get(i, 0) > 1 or not (i in self.starts or self.free_form or (loud and full)):
            return False
        if not (full or talks or self.style in _FREE_FORM or (loud and self._is_loud(self.models[0]))):
            return False
        if self._converses(i) and (speaks or i in self.before) and (fits or not self.lines[i].style):
            return True
        if self.style is styles.set_off or (loud and self.style is colon):
            return speaks and (name[-1].isdigit() or (self.style is colon and fits))
        if not speaks or (rest and i in self.before and self.lines[i - 1].text.endswith(":")):
            return False
        # The words of a heading also occur in lower case.
        office = _is_titled(name) or is_role(name.split()[-1]) or self.style is styles.with_time
        ordinary = full and not office and self.vocabulary >= set(re.findall(r"\w+", name.lower()))
        return (fits and not ordinary) or self._comes_between(i) or (full and " I " in f" {rest}")

    def _before_full_stop(self, i: int, name: str, rest: str) -> bool:
        count, full = self.counts[name], " " in name or is_role(name)
        if ADDRESS.fullmatch(name) and (count < 4 or self.surnames[name_words(name)[-1]] > 1):
            return False  # "Mr. Chairman." addresses the chair, unless it is the chair's only label.
        if name.isupper():
            # In a text that is all capitals, every short sentence would pass.
            if (rest.isupper() and len(rest) > 8) or not (full or (count > 1 and i in self.starts)):
                return False
            # "CORE CPI." may only end the sentence that was wrapped above it.
            spoken = name not in self.established or name.startswith("U.")
            return not spoken or has_title(name) or self._comes_between(i)
        known = " " in name and (count > 2 or name_words(name)[-1] in self.surnames)
        titled = has_title(name) or (is_role(name) and (count > 1 or " " in name))
        return i in self.starts and all(test(i) for test in self.habits) and (known or titled)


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
    usual = min(names) if len(names) == 1 and replies[0] in written else "(unnamed)" if names else "A"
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
    footer = {len(lines) - 1} if SENTENCE_END.search(lines[-2:][0].text) else set()  # It interrupts no reply.
    return prompts, {i for i in sentences - prompts - footer if i > questions[0]}

"""Lines to speeches: each line goes to the speaker above it, unless it is not speech."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import takewhile

from nonanswer.reading.transcripts.records import UNKNOWN, Line, Notes, Speech, join_speeches
from nonanswer.reading.transcripts.turns import debris
from nonanswer.reading.transcripts.turns.debris import (
    BREAK,
    CLIP,
    CLOSING,
    DIRECTION,
    EXAMINER,
    RULE,
    SOUNDBITE,
)
from nonanswer.reading.transcripts.turns.labels import CLOCK, TIME, Label
from nonanswer.reading.transcripts.turns.names import is_answer, name_words, without_description
from nonanswer.reading.transcripts.turns.reflow import reflow
from nonanswer.reading.transcripts.turns.styles import Labels, find_labels

_STATEMENT = re.compile(r"(?:OPENING |PREPARED |ORAL |REBUTTAL )?(?:STATEMENTS?|TESTIMONY|ARGUMENT) OF ")
_DIALOGUE = re.compile(r"[-–] ?([A-Z].*)")
"""In subtitles, a dash marks another voice without saying whose."""
_TOPIC_NUMBER = re.compile(r"\[\d{1,2}\.\] ")
_LONGEST_CLIP = 8
"""Turns. Anything longer is a taped interview, whose questions count."""
_HOST = re.compile(r"\b(?:HOST|BYLINE)$")
_TIME_AT_START = re.compile(rf"{TIME}:?$|(?=[\[(]{CLOCK}|\d+:\d\d:\d\d){TIME.replace('time', 'lead')}:? ")
_SENTENCE_END = re.compile(r"""[.?!…—–-]["'”’)\]]*$""")


@dataclass(slots=True)
class _Draft:
    speech: Speech
    resumed: bool = False
    lines: list[Line] = field(default_factory=list)


def label_lines(lines: Sequence[Line], notes: Notes, subtitles: bool = False) -> list[Speech]:
    lines = reflow(lines)
    labels = find_labels(lines)
    labels = {i: label for i, label in labels.items() if not _is_note(lines[i].text)}
    changes = {i: line for i, line in enumerate(lines) if line.text.startswith(">>") and i not in labels}
    labels |= {i: Label(">>", line.text.lstrip("> ")) for i, line in changes.items()}
    if subtitles:
        dashes = ((i, _DIALOGUE.match(line.text)) for i, line in enumerate(lines) if i not in labels)
        labels |= {i: Label(UNKNOWN, dash[1]) for i, dash in dashes if dash}
    # On a web page, the transcript is the smallest element that holds all the labels.
    levels = zip(*(lines[i].ancestors for i in labels), strict=False) if len(labels) > 2 else iter(())
    frame = tuple(level[0] for level in takewhile(lambda level: len(set(level)) == 1, levels))
    marks, witnesses = debris.page_marks(lines, labels), debris.sworn_witnesses(lines, labels)
    sections = debris.section_starts(lines, labels) | witnesses.keys()
    labels = _with_witnesses(labels, witnesses)
    reader = _Reader(notes)
    for i, line in enumerate(lines):
        if i in labels:
            reader.open(labels[i], line)
        elif line.ancestors[: len(frame)] != frame:
            reader.leave_out(line, "outside the transcript")
        elif i in marks:
            notes.skip(line.location, line.text, "page header or footer")
        elif i in sections:
            reader.close(line)
        else:
            ruled_off = i + 2 in labels and RULE.fullmatch(lines[i + 1].text) is not None
            reader.read(line, before_label=ruled_off or i + 1 in labels)
    reader.flush()
    return _without_cast_lists(reader.finish(), notes)


def _with_witnesses(labels: Labels, witnesses: Mapping[int, str]) -> Labels:
    """Where several witnesses are sworn, `A` becomes `A (ANN ROSS)`."""
    if len(set(witnesses.values())) < 2:
        return labels
    named, answering = {}, "A"
    for i in sorted(labels.keys() | witnesses.keys()):
        if i in witnesses:
            answering = f"A ({witnesses[i]})"
        else:
            named[i] = labels[i]._replace(name=answering) if is_answer(labels[i].name) else labels[i]
    return named


def _is_note(text: str) -> bool:
    return bool(EXAMINER.fullmatch(text) or CLOSING.match(text))


class _Reader:
    def __init__(self, notes: Notes) -> None:
        self.notes = notes
        self.drafts: list[_Draft] = []
        self.current: _Draft | None = None
        self.before_clip: _Draft | None = None
        self.clip_start: int | None = None
        self.soundbites: set[int] = set()
        self.new_topic = False
        self.left_out: list[Line] = []
        self.why = ""

    def open(self, label: Label, line: Line) -> None:
        # A hearing's record ends with written questions, whose speakers are not labelled.
        written = ("Question", "Answer")
        if (
            label.name in written
            and self.why == "not speech"
            and self.drafts
            and self.drafts[0].speech.speaker not in written
        ):
            self.leave_out(line, "not speech")
            return
        self.flush()
        location = f"{line.location} ({label.time})" if label.time else line.location
        self.current = _Draft(Speech(label.name, "", location, self.new_topic))
        self.drafts.append(self.current)
        self.new_topic = False
        if label.rest:
            self.read_words(replace(line, text=label.rest))

    def read(self, line: Line, before_label: bool) -> None:
        text, said = line.text, self.current.lines if self.current else []
        at_rest = line.opens or not said or _SENTENCE_END.search(said[-1].text) is not None
        if RULE.fullmatch(text):
            if said and text[0] in "=_":
                self.current = None
        elif CLIP.fullmatch(text):
            self.read_words(line)
        elif SOUNDBITE.fullmatch(text):
            self.notes.skip(line.location, text, "stage direction")
            self.soundbites.add(len(self.drafts))
            self.current = None
        elif at_rest and (EXAMINER.fullmatch(text) or (said and CLOSING.match(text))):
            self.close(line)
        elif said and self.current and BREAK.fullmatch(text):
            self.notes.skip(line.location, text, "stage direction")
            self.resume(self.current, line)
        elif self.current is None:
            self.leave_out(line, "not speech" if self.drafts else "before the first speaker")
        elif said and _is_heading(line, said[-1], before_label, after_heading=self.why == "heading"):
            self.leave_out(line, "heading")
            self.new_topic = True
        else:
            stamp = _TIME_AT_START.match(text) if at_rest else None
            self.read_words(replace(line, text=text[stamp.end() :]) if stamp else line)

    def read_words(self, line: Line) -> None:
        self.flush()
        self.new_topic = False
        if number := _TOPIC_NUMBER.match(line.text):
            line = replace(line, text=line.text[number.end() :])
        clip = CLIP.search(line.text)
        before, after = (line.text[: clip.start()], line.text[clip.end() :]) if clip else (line.text, "")
        if self.current and before.strip():
            self.current.lines.append(replace(line, text=before.strip()) if clip else line)
        if clip is None:
            return
        if not clip["end"]:
            self.before_clip, self.current, self.clip_start = self.current, None, len(self.drafts)
        elif self.clip_start is not None:
            played = self.drafts[self.clip_start :]
            for draft in played if len(played) <= _LONGEST_CLIP else []:
                draft.speech = replace(draft.speech, recorded=True)
            self.resume(self.before_clip, line)
            self.before_clip = self.clip_start = None
        if self.current and after.strip():
            self.current.lines.append(replace(line, text=after.strip()))

    def resume(self, draft: _Draft | None, line: Line) -> None:
        """After a clip or a break, words without a label are those of whoever spoke before it."""
        self.new_topic, self.current = True, None
        if draft:
            self.current = _Draft(Speech(draft.speech.speaker, "", line.location, new_topic=True), True)
            self.drafts.append(self.current)

    def close(self, line: Line) -> None:
        self.leave_out(line, "not speech" if self.drafts else "before the first speaker")
        self.current = None

    def leave_out(self, line: Line, why: str) -> None:
        if why != self.why:
            self.flush()
        self.left_out.append(line)
        self.why = why

    def flush(self) -> None:
        if self.left_out:
            self.notes.skip(
                self.left_out[0].location, " ".join(line.text for line in self.left_out), self.why
            )
        self.left_out, self.why = [], ""

    def finish(self) -> list[Speech]:
        speeches, new_topic = [], False
        _mark_soundbites(self.drafts, self.soundbites)
        # The last name in a closing list of participants is followed by whatever ends the page.
        if len(self.drafts) > 4 and not any(draft.lines or draft.resumed for draft in self.drafts[-3:-1]):
            for line in self.drafts[-1].lines:
                self.leave_out(line, "not speech")
            self.flush()
            self.drafts[-1].lines.clear()
        for draft in self.drafts:
            while count := _closing_direction(draft.lines):
                self.notes.skip(draft.lines[-count].location, _join(draft.lines[-count:]), "stage direction")
                del draft.lines[-count:]
            new_topic = new_topic or draft.speech.new_topic
            if draft.lines:
                places = join_speeches([Speech("", line.text, line.location) for line in draft.lines]).places
                text = _join(draft.lines)
                speeches.append(replace(draft.speech, text=text, new_topic=new_topic, places=places))
                new_topic = False
            elif not draft.resumed:
                self.notes.skip(
                    draft.speech.location, draft.speech.speaker, "a name or heading with no speech"
                )
        return speeches


def _mark_soundbites(drafts: Sequence[_Draft], starts: Collection[int]) -> None:
    """A clip with no end mark lasts until a host, or somebody else who was heard before it, comes back."""
    people = ["".join(name_words(without_description(draft.speech.speaker))[-1:]) for draft in drafts]
    heard: set[str] = set()
    end = 0
    for i, draft in enumerate(drafts):
        if i in starts:
            back = (
                j
                for j in range(i + 1, min(i + 1 + _LONGEST_CLIP, len(drafts)))
                if (people[j] in heard and people[j] != people[i]) or _HOST.search(drafts[j].speech.speaker)
            )
            end = next(back, i + 1)
        if i < end:
            draft.speech = replace(draft.speech, recorded=True)
        else:
            heard.add(people[i])


def _closing_direction(lines: Sequence[Line]) -> int:
    """How many lines at the end of a speech are one stage direction."""
    for count in range(1, min(4, len(lines))):
        text = _join(lines[-count:])
        # "(Laughter.)" may only have been wrapped there, and is kept as it would be on the line above.
        apart = lines[-count].opens or (_SENTENCE_END.search(lines[-count - 1].text) and text.count(" ") > 2)
        if apart and DIRECTION.fullmatch(text):
            return count
    return 0


def _is_heading(line: Line, previous: Line, before_label: bool, after_heading: bool) -> bool:
    text, words = line.text, line.text.split()
    if DIRECTION.fullmatch(text) or not any(map(str.isalpha, text)):
        return False
    if text.isupper() and not previous.text.isupper() and (after_heading or _STATEMENT.match(text)):
        return True
    if len(words) > 20 or _SENTENCE_END.search(text) or text[-1] in ",;":
        return False
    if line.style:
        return True
    capitalised = sum(not word.islower() for word in words) > 0.6 * len(words)
    apart = line.opens or (text.isupper() and len(words) > 1 and not previous.text.isupper())
    at_rest = _SENTENCE_END.search(previous.text) or DIRECTION.fullmatch(previous.text)
    return capitalised and before_label and apart and at_rest is not None


def _join(lines: Sequence[Line]) -> str:
    """One paragraph. A word that was wrapped at its hyphen is whole again."""
    pieces: list[str] = []
    for line in lines:
        hyphenated = pieces and not line.opens and re.search(r"\w-$", pieces[-1][-2:])
        pieces += [line.text] if hyphenated or not pieces else [" ", line.text]
    return "".join(pieces)


def _without_cast_lists(speeches: list[Speech], notes: Notes) -> list[Speech]:
    """Drops `Interviewer: Ann Ross` at the top, which holds no sentence."""

    def is_entry(speech: Speech) -> bool:
        text = speech.text
        return len(text) < 300 and " " in text and not re.search(r"[?!…]|\w{3}\. |[.—–-]\W*$", text)

    def is_field(speech: Speech) -> bool:
        words = speech.text.split()
        return speech.speaker not in ("Q", "A", ">>") and sum(map(str.islower, words)) * 2 < len(words)

    if sum(map(is_entry, speeches)) > len(speeches) / 2:
        return speeches
    start = 0
    while start < len(speeches) and is_entry(speeches[start]) and is_field(speeches[start]):
        start += 1
    for speech in speeches[:start]:
        notes.skip(speech.location, f"{speech.speaker} {speech.text}", "not speech")
    return speeches[start:]

"""Lines to speeches: each line goes to the speaker above it, unless it is not speech."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import takewhile

from nonanswer.reading.transcripts.labels import CLOCK, TIME, Label
from nonanswer.reading.transcripts.model import Line, Notes, Speech
from nonanswer.reading.transcripts.reflow import reflow
from nonanswer.reading.transcripts.styles import find_labels

# What follows one of these is not speech, until the next speaker label.
_CLOSINGS = (
    r"(?:END )?\d{1,2}:\d\d ?[AaPp]\.?[Mm]\.?(?: \(?\w{2,5}\)?)?$|END(?: OF .{1,30})?$|(?:# ?){3}$",
    r"(?i:(?:(?:conference )?call|company|corporate) participants:?$|duration: \d|disclaimer:?$)",
    r"A ?P ?P ?E ?N ?D ?I ?X$|C E R T I F|(?:REPORTER'?S?'? )?CERTIFICATE(?: OF .{1,30})?$",
    r"(?i:[\[(](?:whereupon|thereupon|.{0,80}(?:follows?:|\b(?:adjourned|concluded)\b)))",
    r"(?i:transcribed by |(?:copyright )?©|copyright \d|this is a rush transcript)",
    r"(?:NOTE|Note): The |Citation: |Question (?:put|agreed)\b|.{1,60} (?:started|stopped) transcription$",
)
_CLOSING = re.compile("|".join(_CLOSINGS))
_RULE = re.compile(r"(?:[-=_*.~─—] ?){5,}|-{3}|\*{3}|\* \* \*")
_EXAMINER = re.compile(
    r"(?:\w+[ -]){0,2}EXAMINATION(?: BY .{1,40}| \(.{1,12}\))?:?"
    r"|(?:QUESTIONS )?(?:BY|By) (?:M[RSrs]|D[Rr]).{1,40}:"
)
_STATEMENT = re.compile(r"(?:OPENING |PREPARED |ORAL |REBUTTAL )?(?:STATEMENTS?|TESTIMONY|ARGUMENT) OF ")
_DIRECTION = re.compile(r"\[[^\[\]]*\]\.?|\([^()]*\)\.?")
_CLIP = re.compile(r"[(\[](BEGIN|END|START) (?:OF )?(?:VIDEO|AUDIO) ?(?:CLIPS?|TAPE)?[)\]]", re.IGNORECASE)
_LONGEST_CLIP = 8
"""Turns. Anything longer is a taped interview, whose questions count."""
_TIME_AT_START = re.compile(rf"{TIME}:?$|(?=[\[(]{CLOCK}|\d+:\d\d:\d\d){TIME.replace('time', 'lead')}:? ")
_SENTENCE_END = re.compile(r"""[.?!…—–-]["'”’)\]]*$""")


@dataclass(slots=True)
class _Draft:
    speech: Speech
    lines: list[Line] = field(default_factory=list)


def find_speeches(lines: Sequence[Line], notes: Notes) -> list[Speech]:
    lines = reflow(lines)
    labels = find_labels(lines)
    labels = {i: label for i, label in labels.items() if not _is_note(lines[i].text)}
    changes = {i: line for i, line in enumerate(lines) if line.text.startswith(">>") and i not in labels}
    labels |= {i: Label(">>", line.text.lstrip("> ")) for i, line in changes.items()}
    # On a web page, the transcript is the smallest element that holds all the labels.
    levels = zip(*(lines[i].ancestors for i in labels), strict=False) if len(labels) > 2 else iter(())
    frame = tuple(level[0] for level in takewhile(lambda level: len(set(level)) == 1, levels))
    reader = _Reader(notes)
    for i, line in enumerate(lines):
        if i in labels:
            reader.open(labels[i], line)
        elif line.ancestors[: len(frame)] != frame:
            reader.leave_out(line, "outside the transcript")
        else:
            reader.read(line, before_label=i + 1 in labels)
    reader.flush()
    return _without_cast_lists(reader.finish(), notes)


def _is_note(text: str) -> bool:
    return bool(_EXAMINER.fullmatch(text) or _CLOSING.match(text))


class _Reader:
    def __init__(self, notes: Notes) -> None:
        self.notes = notes
        self.drafts: list[_Draft] = []
        self.current: _Draft | None = None
        self.before_clip: _Draft | None = None
        self.clip_start = 0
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
        if _RULE.fullmatch(text):
            if said and text[0] in "=_":
                self.current = None
        elif _CLIP.fullmatch(text):
            self.read_words(line)
        elif at_rest and (_EXAMINER.fullmatch(text) or (said and _CLOSING.match(text))):
            self.leave_out(line, "not speech")
            self.current = None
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
        clip = _CLIP.search(line.text)
        before, after = (line.text[: clip.start()], line.text[clip.end() :]) if clip else (line.text, "")
        if self.current and before.strip():
            self.current.lines.append(replace(line, text=before.strip()) if clip else line)
        if clip is None:
            return
        if clip[1].upper() != "END":
            self.before_clip, self.current, self.clip_start = self.current, None, len(self.drafts)
        elif self.before_clip:
            played = self.drafts[self.clip_start :]
            for draft in played if len(played) <= _LONGEST_CLIP else []:
                draft.speech = replace(draft.speech, recorded=True)
            self.new_topic = True
            self.open(Label(self.before_clip.speech.speaker, ""), line)
            self.before_clip = None
        if self.current and after.strip():
            self.current.lines.append(replace(line, text=after.strip()))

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
        for draft in self.drafts:
            while (
                len(draft.lines) > 1 and draft.lines[-1].opens and _DIRECTION.fullmatch(draft.lines[-1].text)
            ):
                direction = draft.lines.pop()
                self.notes.skip(direction.location, direction.text, "stage direction")
            new_topic = new_topic or draft.speech.new_topic
            if draft.lines:
                speeches.append(replace(draft.speech, text=_join(draft.lines), new_topic=new_topic))
                new_topic = False
            elif not (speeches and speeches[-1].recorded):
                self.notes.skip(
                    draft.speech.location, draft.speech.speaker, "a name or heading with no speech"
                )
        return speeches


def _is_heading(line: Line, previous: Line, before_label: bool, after_heading: bool) -> bool:
    text, words = line.text, line.text.split()
    if _DIRECTION.fullmatch(text) or not any(map(str.isalpha, text)):
        return False
    if text.isupper() and not previous.text.isupper() and (after_heading or _STATEMENT.match(text)):
        return True
    if len(words) > 20 or _SENTENCE_END.search(text) or text[-1] in ",;":
        return False
    if line.styled:
        return True
    capitalised = sum(not word.islower() for word in words) > 0.6 * len(words)
    return capitalised and before_label and line.opens and _SENTENCE_END.search(previous.text) is not None


def _join(lines: Sequence[Line]) -> str:
    """One paragraph. A word that was wrapped at its hyphen is whole again."""
    pieces: list[str] = []
    for line in lines:
        hyphenated = pieces and not line.opens and re.search(r"\w-$", pieces[-1][-2:])
        pieces += [line.text] if hyphenated or not pieces else [" ", line.text]
    return "".join(pieces)


def _without_cast_lists(speeches: list[Speech], notes: Notes) -> list[Speech]:
    """Drops `Interviewer: Ann Ross` at the top and the participants at the bottom, which hold no sentence."""

    def is_entry(speech: Speech) -> bool:
        text = speech.text
        return len(text) < 300 and " " in text and not re.search(r"[?!…]|\w{3}\. |[.—–-]\W*$", text)

    def is_field(speech: Speech) -> bool:
        words = speech.text.split()
        return speech.speaker not in ("Q", "A", ">>") and sum(map(str.islower, words)) * 2 < len(words)

    if sum(map(is_entry, speeches)) > len(speeches) / 2:
        return speeches
    start, end = 0, len(speeches)
    while start < end and is_entry(speeches[start]) and is_field(speeches[start]):
        start += 1
    # The last participant's name is followed by whatever ends the page.
    in_list = {entry.text for entry in notes.skipped[-3:]} & {speech.speaker for speech in speeches}
    if in_list and is_entry(speeches[-1]):
        end -= 1
    for speech in speeches[:start] + speeches[end:]:
        notes.skip(speech.location, f"{speech.speaker} {speech.text}", "not speech")
    return speeches[start:end]

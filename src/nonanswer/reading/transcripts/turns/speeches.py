"""Labelled lines to speeches: each line goes to the speaker above it, unless it is not speech."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby, takewhile

from nonanswer._util.names import name_words
from nonanswer.reading.transcripts.formats.pages import find_headers
from nonanswer.reading.transcripts.records import CLOCK, SENTENCE_END, Line, Notes, Place, Speech
from nonanswer.reading.transcripts.turns import nonspeech
from nonanswer.reading.transcripts.turns.labels import TIME, Label, Labels
from nonanswer.reading.transcripts.turns.names import is_name, without_description
from nonanswer.reading.transcripts.turns.nonspeech import CLIP, DIRECTION, EDITOR, EXAMINER, RULE, SPOKEN

_STATEMENT = re.compile(r"(?:OPENING |PREPARED |ORAL |REBUTTAL )?(?:STATEMENTS?|TESTIMONY|ARGUMENT) OF ")
_SOUNDBITE = re.compile(r"(?i)\(soundbite of .*\b(?:recording|speech|conference|film|show|podcast)\b.*\)")
"""A clip of speech, as against music or a noise. Radio transcripts do not mark where it ends."""
_LONGEST_CLIP = 8
"""Turns. Anything longer is a taped interview, whose questions count."""
_BREAK = re.compile(r"(?i)[(\[](?:commercial(?: break)?|announcements|break|recess)\.?[)\]]\.?")
_MEMO = r"(?i:note:|ed\.?:|todo\b)|CHECK\b|[Cc]heck (?:this|fig|quote|spell)"
_MEMO += r"|[^\])]{0,600}(?:(?:[-–—] ?|[.,] )(?:[Ee]d(?:s|itors?)?|ED)\.?[\])]| [-–—] ?[A-Z]{2,3}\])"
_UNSPOKEN = re.compile(
    rf"(?:[\[{{#]|^\(|\((?=\d+:\d\d:|0\d:)|^(?=\d+:\d\d:\d\d$|0\d:\d\d:[\d.,]+ )|(?<=[.?!] )(?=00:\d\d:))"
    rf"({CLOCK})(?:-\d| ?[->–]+ ?{CLOCK})?"
    rf"(?:[\]}}#)]:?| |$)|((?=.(?:{EDITOR}|{_MEMO}))(?:\[[^\[\]]{{0,600}}\]|\([^()]{{0,600}}\))"
    rf"|(?:\[|(?<![^.?!”] )\((?!{SPOKEN}))(?![^\])]{{0,600}}(?i:audible))"
    r"[A-Z](?:[^\s\])]* ){2,99}[^\s\])]+\.[\])]|^[QT]\d{1,3}\. (?=If |Wh|Will |How |To ask)"
    r"|[(\[](?:\d{5,6}(?:/\d\d)?|AQ[OW] [\d/-]+|S\d\w-\d+)[)\]]$|^\[\d{1,2}\.\] )"
)
"""Among the words: a recording's clock; or an editor's note, or the number that a record gives a question."""
_UNOWNED = "under no speaker's label"
_UNREAD_WORDS = 60
"""A longer passage under no label, or one with a question, is reported as unread."""


@dataclass(slots=True)
class _Draft:
    speech: Speech
    lines: list[Line] = field(default_factory=list)


def gather_speeches(lines: Sequence[Line], labels: Labels, notes: Notes) -> list[Speech]:
    """Return the words under each label, and note what is left out."""
    # On a web page, the transcript is the smallest element that holds all the labels.
    levels = zip(*(lines[i].ancestors for i in labels), strict=False) if len(labels) > 2 else iter(())
    frame = tuple(level[0] for level in takewhile(lambda level: len(set(level)) == 1, levels))
    oaths = nonspeech.find_oaths(lines, labels) if any(label.name == "A" for label in labels.values()) else {}
    examiners = enumerate(EXAMINER.fullmatch(line.text) for line in lines)
    counsel = {i: match["name"] for i, match in examiners if match and match["name"]}
    labels = nonspeech.tell_apart(nonspeech.tell_apart(labels, "A", oaths), "Q", counsel)
    furniture, ending = find_headers(lines, labels), nonspeech.find_ending(lines, labels)
    reader, reasons, lone = _Reader(), list[str](), nonspeech.find_lone_paragraphs(lines, labels)
    for i, (line, below) in enumerate(zip(lines, [*lines[1:], *lines[-1:]], strict=True)):
        if label := labels.get(i):
            # With no words after it, the time in "ROSS: 10:30" is the reply.
            spoken = line.text.endswith(f": {label.time}") and (i + 1 in labels or below is line)
            why = reader.open(Label(label.name, label.time) if spoken else label, line)
        elif line.ancestors[: len(frame)] != frame or i in furniture:
            why = "page header or footer" if i in furniture else "outside the transcript"
        elif i == ending or i in oaths:
            why = reader.close(unsure=i == ending and not nonspeech.is_note(line.text))
        else:
            before_label = i + 1 in labels or (i + 2 in labels and RULE.fullmatch(below.text) is not None)
            why = reader.read(line, before_label, below.opens, reasons[-1] if i else "", i in lone)
        reasons.append(why)
    for why, run in groupby(range(len(lines)), reasons.__getitem__):
        _leave_out([lines[i] for i in run], why, notes)
    return reader.finish(notes)


def _leave_out(lines: Sequence[Line], why: str, notes: Notes) -> None:
    text = " ".join(line.text for line in lines) if why else ""
    prose = "?" in text or sum(map(str.islower, text.split())) > _UNREAD_WORDS
    if why == _UNOWNED or (prose and why in ("not speech", "before the first speaker")):
        notes.miss(lines[0].location, text, _UNOWNED)
    elif text:
        notes.skip(lines[0].location, text, why)


class _Reader:
    """Takes the lines in order. Each method returns why its line is left out, or "" if it is speech."""

    def __init__(self) -> None:
        self.drafts: list[_Draft] = []
        self.current: _Draft | None = None
        self.clip: tuple[int, _Draft | None] | None = None
        """The first draft of the clip that is playing, and the speech that it interrupts."""
        self.soundbites: set[int] = set()
        self.new_topic = False

    def open(self, label: Label, line: Line) -> str:
        # A hearing's record ends with written questions, whose speakers are not labelled.
        written = {"Question", "Answer"} - {draft.speech.speaker for draft in self.drafts[:9]}
        if label.name in written and self.drafts and not self.current:
            return self.close()
        location = f"{line.location} ({label.time})" if label.time else line.location
        said = [replace(line, text=label.rest, location=location)] if label.rest else []
        self.current = _Draft(Speech(label.name, "", location, self.new_topic, doubt=label.doubt), said)
        self.drafts.append(self.current)
        self.new_topic = False
        return ""

    def read(self, line: Line, before_label: bool, whole: bool, above: str, lone: bool) -> str:
        """`whole`: the next line starts a paragraph. `above`: why the line above was left out."""
        text, said = line.text, self.current.lines if self.current else []
        at_rest = line.opens or not said or SENTENCE_END.search(said[-1].text) is not None
        if RULE.fullmatch(text):
            return self.close() if said and text[0] in "=_" else "" if self.current else above
        if CLIP.fullmatch(text) or _SOUNDBITE.fullmatch(text) or (said and _BREAK.fullmatch(text)):
            return self.follow_cue(line)
        closing = at_rest and (EXAMINER.fullmatch(text) or (said and nonspeech.CLOSING.match(text)))
        if closing or self.current is None:
            return self.close()
        if above in ("editor's note", _UNOWNED) and not line.opens:
            return above
        if at_rest and re.match(EDITOR, text):
            return "editor's note"
        if said and _is_heading(line, said[-1], before_label, whole, above == "heading"):
            self.new_topic = True
            return "heading"
        follows = said and line.opens and SENTENCE_END.search(said[-1].text)
        spoken = DIRECTION.fullmatch(text) or (before_label and text[-1] == "?" and line.style != "aside")
        if follows and not spoken and nonspeech.is_aside(line, self.current.speech.speaker, said[0].style):
            return _UNOWNED
        replies = [x.text[-1] == "?" for d in self.drafts[-2:] for x in d.lines[-1:]] == [True, False]
        if follows and whole and replies and lone:
            return self.open(Label(self.current.speech.speaker, text, doubt="they may be an editor's"), line)
        clock = at_rest and (said or not before_label) and re.fullmatch(rf"{TIME}:?", text)
        said.append(replace(line, text=f"[{clock['time']}]") if clock else line)
        self.new_topic = False
        return ""

    def follow_cue(self, line: Line) -> str:
        """Take a break, the start of a soundbite, or either end of a clip."""
        if not (mark := CLIP.fullmatch(line.text)):
            self.soundbites |= set() if _BREAK.fullmatch(line.text) else {len(self.drafts)}
            self.resume(self.current if _BREAK.fullmatch(line.text) else None, line)
        elif not mark["end"]:
            self.clip, self.current = (len(self.drafts), self.current), None
        elif self.clip:
            (start, interrupted), self.clip = self.clip, None
            for draft in self.drafts[start:] if len(self.drafts) - start <= _LONGEST_CLIP else []:
                draft.speech = replace(draft.speech, recorded=True)
            self.resume(interrupted, line)
        return "stage direction"

    def resume(self, draft: _Draft | None, line: Line) -> None:
        """After a clip or a break, words without a label are those of whoever spoke before it."""
        self.new_topic = True
        self.current = draft and _Draft(Speech(draft.speech.speaker, "", line.location, new_topic=True))
        self.drafts += [self.current] if self.current else []

    def close(self, unsure: bool = False) -> str:
        self.current = None
        return _UNOWNED if unsure else "not speech" if self.drafts else "before the first speaker"

    def finish(self, notes: Notes) -> list[Speech]:
        speeches, new_topic = [], False
        _mark_soundbites(self.drafts, self.soundbites)
        # The last name in a closing list of participants is followed by whatever ends the page.
        turns = (d.lines or d.speech.new_topic or "(" in d.speech.location for d in self.drafts[-3:-1])
        if len(self.drafts) > 4 and not any(turns):
            _leave_out(self.drafts.pop().lines, "not speech", notes)
        for draft in self.drafts:
            speech, new_topic = _join_lines(draft, notes), new_topic or draft.speech.new_topic
            if speech.text.strip(",;"):
                speeches.append(replace(speech, new_topic=new_topic))
                new_topic = False
            elif not speech.new_topic:
                notes.skip(speech.location, speech.speaker, "a name or heading with no speech")
        return speeches


def _mark_soundbites(drafts: Sequence[_Draft], starts: Collection[int]) -> None:
    """A clip with no end mark lasts until a host, or whoever played it, comes back."""
    people = [tuple(name_words(without_description(draft.speech.speaker))[-1:]) for draft in drafts]
    hosts = {people[i] for i, draft in enumerate(drafts) if draft.speech.speaker.endswith(("HOST", "BYLINE"))}
    heard, end = set(hosts), 0
    for i, draft in enumerate(drafts):
        if i in starts:
            # Any voice from before ends it, unless it opens with one: then the next may be recorded too.
            live = (hosts or {people[i - 1]}) if people[i] in heard else heard
            end = next((j for j in range(i + 1, len(drafts))[:_LONGEST_CLIP] if people[j] in live), i + 1)
        draft.speech = replace(draft.speech, recorded=True) if i < end else draft.speech
        heard |= {people[i]} if i >= end else set()


def _is_heading(line: Line, previous: Line, before_label: bool, whole: bool, after_heading: bool) -> bool:
    """`whole`: the next line starts a paragraph."""
    text, words = line.text, line.text.split()
    shouted = text.isupper() and not previous.text.isupper() and len(words) > 1
    if DIRECTION.fullmatch(text) or not any(map(str.isalpha, text)):
        return False
    if line.style == "heading" or (text.isupper() and after_heading) or (shouted and _STATEMENT.match(text)):
        return True
    emphasised = line.style in ("bold", "italic") and line.style != previous.style and line.opens and whole
    if len(words) > 20 or SENTENCE_END.search(text) or text[-1] in ",;":
        return emphasised and line.style == "bold" and text[0] + text[-1] in ("“”", '""')  # A pull quote.
    # "No" may only lack its stop.
    brief = len(words) < 3 and text[-1].isalpha() and not (shouted or is_name(text))
    capitalised = not brief and sum(not word.islower() for word in words) > 0.6 * len(words)
    at_rest = SENTENCE_END.search(previous.text) or DIRECTION.fullmatch(previous.text)
    apart = (line.opens or shouted) if before_label else line.opens and whole and (shouted or line.spaced)
    return emphasised or bool(capitalised and at_rest and apart)


def _join_lines(draft: _Draft, notes: Notes) -> Speech:
    """One paragraph of what was spoken, with the place of each part. A wrapped word is whole again."""
    lines, parts, places, length, time = draft.lines, [""], [], 0, ""
    while len(lines) > 1 and lines[-1].opens and DIRECTION.fullmatch(lines[-1].text):
        _leave_out([lines.pop()], "stage direction", notes)
    for line in lines:
        whole = len(lines) == 1 and DIRECTION.fullmatch(line.text) and " " in line.text
        pieces = [line.text] if whole else _UNSPOKEN.split(line.text)
        for words, clock, note in zip(pieces[::3], [*pieces[1::3], ""], [*pieces[2::3], ""], strict=True):
            if words := words.strip():
                wrapped = not line.opens and re.fullmatch(r"\w-", parts[-1][-2:])
                glued = wrapped or not length or re.match(r"[.,?!](?!\S)", words)
                parts.append(words if glued else f" {words}")
                length += len(parts[-1])
                location = f"{line.location.partition(' (')[0]} ({time})" if time else line.location
                places.append(Place(length - len(words), location))
            time = clock or ("" if words else time)
            _leave_out([replace(line, text=note)] if note else [], "editor's note", notes)
    return replace(draft.speech, text="".join(parts), places=tuple(places))

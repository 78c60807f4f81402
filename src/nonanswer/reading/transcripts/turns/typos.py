"""Labels that are mistyped, missing or inside another's words. Each is mended, or its words doubted."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

from nonanswer._util.names import name_words
from nonanswer.reading.transcripts.records import SENTENCE_END, Line, Notes, Speech
from nonanswer.reading.transcripts.turns.labels import Label, Labels
from nonanswer.reading.transcripts.turns.names import is_name, without_description

_MARK = re.compile(r" ?(?P<sure>[:;：]) ?|(?: ?[.,]|(?P<dash> ?[-–—]+))? (?=[A-Z][a-z]|I\b)")
"""What may stand between a name and its words in place of the document's own mark."""
_INSIDE = re.compile(r"(?:^|(?<=[.?!\])] ))((?:[A-Z][\w'’-]{0,30}\.? ){0,3}[A-Z][\w'’-]{1,30})([.:;])(?!\S)")


def mend_labels(lines: Sequence[Line], labels: Labels, notes: Notes) -> Labels:
    """Add the labels with a wrong mark, such as `BEN COLE;`, and doubt the words whose label is missing."""
    known = {without_description(label.name).casefold(): label.name for label in labels.values()}
    mended, missing, repeats = dict(labels), {}, 0
    for start, end in pairwise([*sorted(labels), len(lines)]):
        inner = [i for i in range(start + 1, end) if lines[i].opens or SENTENCE_END.search(lines[i - 1].text)]
        # Between two labels of one speaker, a question or what follows one is somebody else's turn.
        again = end in labels and labels[start].name == labels[end].name
        asked = {i for i in inner if "?" in lines[i].text or lines[i - 1].text.endswith("?")}
        turns = (set(inner) if lines[end - 1].text.endswith("?") else asked) if again else set()
        found = {i: label for i in inner if (label := _mend(lines[i].text, known, i in turns, i in asked))}
        for i, label in found.items():
            notes.warn(f"at {lines[i].location}, a mistyped label was read as that of {label.name}.")
        mended |= found
        repeats += again and not found
        reporters = labels[start].name[0] == "Q" and "a" not in known  # Two of them may follow each other.
        if turns and not (found or reporters) and lines[i := min(turns)].opens and labels[start].rest:
            missing[i] = Label(labels[start].name, lines[i].text, doubt="a label seems to be missing")
    # Some documents repeat a speaker's label at each paragraph or pause.
    return mended | missing if len(missing) == repeats <= 2 + len(labels) // 50 else mended


def _mend(text: str, known: dict[str, str], is_turn: bool, asked: bool) -> Label | None:
    for mark in reversed(list(_MARK.finditer(text, 1, 60))):
        name, rest = text[: mark.start()], text[mark.end() :]
        name = "Q" if name in ("O", "0") and rest.endswith("?") else name  # As OCR reads it.
        loud = name.isupper() and not rest.isupper()
        sure = (loud or is_turn) if len(name) > 1 else mark[0][0] in ".," and (name == "Q" or asked)
        if name.casefold() in known and (mark["sure"] or sure):
            return Label(known[name.casefold()], rest)
        # A name that has no other label needs two signs, one of them in how it is written.
        written = (mark["sure"] == ";") * (1 + (" " in name)) + bool(mark["dash"] and is_turn) + loud
        signs = written + bool(is_turn or re.search(r"\?|\bI\b", rest))
        if written and signs > 1 + (" " not in name) and is_name(name) and rest[:1].isupper():
            return Label(name, rest)
    return None


def doubt_stray_labels(speeches: Sequence[Speech], notes: Notes) -> Iterator[Speech]:
    """Doubt the rest of a turn from where another's label stands in it, and report all that is in doubt."""
    known = {tuple(name_words(without_description(speech.speaker))) for speech in speeches}
    carried = ""
    for speech, following in zip(speeches, [*speeches[1:], None], strict=True):
        again = following is not None and following.speaker == speech.speaker
        stray = None if carried else _find_stray(speech, known, again and speech.text.endswith("?"))
        if stray:
            yield from [speech.cut(0, stray.start())] if stray.start() else []
            speech = replace(speech.cut(stray.start()), doubt=f"the label {stray[1]} stands among them")
        if speech.doubt:
            notes.warn(f"words at {speech.location} are not quoted as {speech.speaker}'s: {speech.doubt}.")
        if doubt := speech.doubt or carried:
            notes.miss(speech.location, speech.text, doubt)
        yield replace(speech, doubt=doubt)
        # A table gives a row to each sentence, so the other's words may go on under the wrong name.
        carried = doubt if again and (carried or (stray and speech.text[-1] != "?")) else ""


def _find_stray(speech: Speech, known: set[tuple[str, ...]], is_turn: bool) -> re.Match[str] | None:
    own = name_words(without_description(speech.speaker))[-1:]
    for match in _INSIDE.finditer(speech.text):
        (label, mark), words = match.groups(), name_words(match[1])
        loud = label.isupper() and " " in label and not speech.text[match.end() : match.end() + 40].isupper()
        stranger = mark != "." and " " in label and is_name(label) and (loud or is_turn)
        if words[-1:] != own and (stranger or (tuple(words) in known and (mark == ":" or loud))):
            return match
    return None

"""Labels that are run on, spread out, mistyped or missing. Each is mended, or its words are doubted."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

from nonanswer._util.names import name_words
from nonanswer.reading.transcripts.formats.exports import cut_line
from nonanswer.reading.transcripts.records import SENTENCE_END, Line, Notes, Speech
from nonanswer.reading.transcripts.turns.labels import ABBREVIATION, Label, Labels, colon, is_titled, q_or_a
from nonanswer.reading.transcripts.turns.names import is_name, is_role, without_description
from nonanswer.reading.transcripts.turns.nonspeech import CLIP, DIRECTION, EDITOR

_WORD = rf"(?:{ABBREVIATION}|[A-Z](?:\w|['’-]\w){{0,30}})"
_CAPITALS = rf"(?:{ABBREVIATION}[ ]|[A-Z][A-Z'’-]{{1,30}}[ ]){{0,4}}[A-Z][A-Z'’-]{{1,30}}"
_PARTY = r"(?:[ ]\([^()]{1,40}\))?"
_RUN_ON = re.compile(
    rf"""(?: ^ | (?<=[.?!…\])"”—–-])\ ? | (?<=[.?!]['’])\  | (?<=[.?!]'')[ ]
           | (?<=[a-z,])\ (?=[A-Z][A-Z. ]{{3,40}}:) )
         (?P<label> (?P<name>{_WORD}(?:\ {_WORD}|\ \d\w*){{0,4}}) {_PARTY} (?:,\ [A-Z][A-Z\ ,.'-]{{1,60}})?
       {_PARTY}\.?:|Q\.?(?=\ [A-Z—–-]) | {_CAPITALS}\. | (?P<titled>{_WORD}(?:\ {_WORD}){{1,2}})\.)
         (?=\ |(?<=:)$)""",
    re.VERBOSE,
)
_OPEN_NOTE = re.compile(rf".{{0,200}}[\[(](?:{EDITOR}|(?<![^.?!] .)[A-Z])[^\])]{{0,300}}(?<![a-z]{{2}}[.:])")
_MARK = re.compile(r" ?(?P<sure>[:;：>]|(?<=[A-Z])\") ?|(?: ?[.,]|(?P<dash> ?[-–—]+))?(?: |$)")
"""What may stand between a name and its words in place of the document's own mark."""
_INSIDE = re.compile(r"(?:^|(?<=[.?!\])] ))((?:[A-Z][\w'’-]{0,30}\.? ){0,3}[A-Z][\w'’-]{1,30})([.:;])(?!\S)")


def reflow(lines: Sequence[Line]) -> list[Line]:
    """Return the lines with each note whole, and each label and clip mark at the start of its own."""
    joined: list[Line] = []
    for line in lines:
        in_note = joined and _OPEN_NOTE.fullmatch(joined[-1].text)
        if in_note and not (line.speaker or colon(line.text) or q_or_a(line.text, True)):
            joined[-1] = replace(joined[-1], text=f"{joined[-1].text} {line.text}")
        else:
            joined += cut_line(line, [at for mark in CLIP.finditer(line.text) for at in mark.span()])
    return _split_run_ons(joined)


def _find_inside(line: Line) -> list[re.Match[str]]:
    """The look-alikes of labels in a line. In `Ann - Acme: Yes.`, the company is part of the label."""
    own = colon(line.text)
    firm = own and re.search(" [-–] ", own.name) and is_name(own.name)
    found = _RUN_ON.finditer(line.text, len(line.text) - len(own.rest) if own and firm else 0)
    named = (m for m in found if is_name(m["name"] or m["label"].rstrip(".")))
    return [m for m in named if not m["titled"] or is_titled(m["titled"])]


def _split_run_ons(lines: Sequence[Line]) -> list[Line]:
    found = [[] if line.speaker else _find_inside(line) for line in lines]
    # "Mr. Ross." is mostly a call on him. It is taken for a label only in text that has lost its line breaks.
    if sum(bool(m["titled"]) for matches in found for m in matches) <= 2 * len(lines):
        found = [[m for m in matches if not m["titled"]] for matches in found]
    inner = [[m for m in each if any(map(str.isalpha, m.string[: min(40, m.start())]))] for each in found]
    everywhere, inside = (Counter(m["label"] for matches in each for m in matches) for each in (found, inner))
    marks = Counter(label[-1] for label in inside.elements() if everywhere[label] > 1 and label != "Q")
    [(mark, count)] = marks.most_common(1) or [("", 0)]
    run_on = count > max(1, everywhere.total() - inside.total() + sum(bool(line.speaker) for line in lines))

    def is_label(label: str) -> bool:
        if label in ("Q", "Q."):
            return everywhere[label] > 2
        loud = label.isupper() and (" " in label or label[-1] == ":" or is_role(label))
        if not run_on:
            return loud and everywhere[label] > inside[label]
        return label[-1] == mark and (everywhere[label] > 1 or loud)

    cuts = ([m.start("label") for m in each if is_label(m["label"])] for each in inner)
    return [piece for line, at in zip(lines, cuts, strict=True) for piece in cut_line(line, at)]


def mend_labels(lines: Sequence[Line], labels: Labels, notes: Notes) -> Labels:
    """Add the labels with a wrong mark, such as `BEN COLE;`, and doubt the words whose label is missing."""
    known = {without_description(label.name).casefold(): label.name for label in labels.values()}
    mended, missing, repeats = dict(labels), {}, 0
    for start, end in pairwise([*sorted(labels), len(lines)]):
        spoken = (i for i in range(start + 1, end) if not DIRECTION.fullmatch(lines[i].text))
        inner = [i for i in spoken if lines[i].opens or SENTENCE_END.search(lines[i - 1].text)]
        # Between two labels of one speaker, a question or what follows one is somebody else's turn.
        again = end in labels and labels[start].name == labels[end].name
        asked = {i for i in inner if "?" in lines[i].text or lines[i - 1].text.endswith("?")}
        turns = (set(inner) if lines[end - 1].text.endswith("?") else asked) if again else set()
        found = {i: x for i in inner if (x := _mend(lines[i].text, known, again, i in turns, i in asked))}
        for i in (i for i in found if not found[i].doubt):
            notes.warn(f"at {lines[i].location}, a mistyped label was read as that of {found[i].name}.")
        mended |= found
        repeats += again and not found
        reporters = labels[start].name[0] == "Q" and "a" not in known  # Two of them may follow each other.
        if turns and not (found or reporters) and lines[i := min(turns)].opens and labels[start].rest:
            missing[i] = Label(labels[start].name, lines[i].text, doubt="a label seems to be missing")
    # Some documents repeat a speaker's label at each paragraph or pause.
    return mended | missing if len(missing) == repeats <= 2 + len(labels) // 50 else mended


def _mend(text: str, known: dict[str, str], again: bool, is_turn: bool, asked: bool) -> Label | None:
    for mark in reversed(list(_MARK.finditer(text[:70], 1))):
        name, rest = text[: mark.start()], text[mark.end() :]
        name = "Q" if name in ("O", "0") and rest.endswith("?") else name  # As OCR reads it.
        person, opens = known.get(name.casefold()), mark["sure"] or re.match(r"[A-Z][a-z]|I\b|$", rest)
        loud, bare = name.isupper() and not rest.isupper(), " " in name and not mark[0].strip()
        sure = loud or is_turn or (bare and again)  # After a name that is only called, a typist puts a mark.
        lettered = mark[0][:1] in (".", ",") and (name == "Q" or asked)
        if person and opens and (mark["sure"] or (sure if len(name) > 1 else lettered)):
            return Label(person, rest)
        # A name that has no other label needs two signs, one of them in how it is written.
        written = (mark["sure"] == ";") * (1 + (" " in name)) + bool(mark["dash"] and is_turn) + loud
        signs = written + bool(is_turn or re.search(r"\?|\bI\b", rest))
        if opens and written and signs > 1 + (" " not in name) and is_name(name) and rest[:1].isupper():
            return Label(name, rest)
        unpaused = opens and (bare or (asked and "," not in mark[0] and not is_role(name)))
        if person and len(name) > 1 and (unpaused or (again and (opens or bare))):
            return Label(person, text, doubt=f"{name} may be a label that lacks its mark")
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

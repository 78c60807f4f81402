"""Lines that stand among the speech without being any: notes, marks, oaths and a page's buttons."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence

from nonanswer.reading.transcripts.records import Line
from nonanswer.reading.transcripts.turns.labels import FINISHED, Label
from nonanswer.reading.transcripts.turns.names import is_name

# What follows one of these is not speech, until the next speaker label.
_CLOSINGS = (
    r"(?:END )?\d{1,2}:\d\d ?[AaPp]\.?[Mm]\.?(?: \(?\w{2,5}\)?)?$|ENDS?\.?(?: OF .{1,30})?$|(?:# ?){3}$",
    r"(?i:(?:(?:conference )?call|company|corporate) participants:?$|duration: \d|disclaimer:?$)",
    r"A ?P ?P ?E ?N ?D ?I ?X$|C E R T I F|(?:REPORTER'?S?'? )?CERTIFICATE(?: OF .{1,30})?$",
    r"(?i:[\[(].{0,80}(?:follows?:|\b(?:adjourned|concluded)\b))",
    r"(?i:[\[(][wt]hereupon.*(?::|\b(?:adjourn|conclu|recess|excused|ended|closed|suspended)))",
    r"(?i:transcribed by |(?:copyright )?©|copyright \d|this is a rush transcript)",
    r"(?:[A-Z]\w+ (?:and )?){1,4}Copyright \d{4}\b",
    r"NOTE: |Note: The |Citation: |Question (?:put|agreed)\b|.{1,60} (?:started|stopped) transcription$",
    r"(?:(?:[A-Z][\w.'’-]*|hon\.|\([^()]{1,60}\)) ){2,7}rose ?[—–-]+$",
)
CLOSING = re.compile("|".join(_CLOSINGS))
RULE = re.compile(r"(?:[-=_*.~─—] ?){5,}|-{3}|\*{3}|\* \* \*")
EXAMINER = re.compile(
    r"(?:\w+[ -]){0,2}EXAMINATION(?: BY .{1,40}| \(.{1,12}\))?:?"
    r"|(?:QUESTIONS )?(?:BY|By) (?:M[RSrs]|D[Rr]).{1,40}:"
)
DIRECTION = re.compile(r"\[[^\[\]]*\]\.?|\([^()]*\)\.?")
CLIP = re.compile(
    r"""[(\[] (?: (?:begin|start|(?P<end>end))\ (?:of\ )? (?:(?:video|audio)\ ?(?:clips?|tape)?|clip|tape|vt)
                | videotape )
        (?:,[^()\[\]]{1,60})? [)\]]""",
    re.IGNORECASE | re.VERBOSE,
)
SOUNDBITE = re.compile(
    r"\(soundbite of [^()]*\b(?:archived|recording|speech|conference|film|show|podcast|ad)\b[^()]*\)",
    re.IGNORECASE,
)
"""A clip of speech, as against music or a noise. Radio transcripts do not mark where it ends."""
BREAK = re.compile(r"[(\[](?:commercial(?: break)?|announcements|break|recess)\.?[)\]]\.?", re.IGNORECASE)

_PAGE_MARK = re.compile(r"\[\[?Page \w+\]\]?|(?:\d+ \w+ \d{4} ?: )?Column \d+\w{0,2}|- ?\d{1,3} ?-|-?MORE-?")
_WITNESS = re.compile(r"[A-Z][A-Z'’.-]*(?: [A-Z][A-Z'’.-]*){1,4}(?=,|$)")
_OATH = re.compile(r"\b(?:sworn|affirmed)\b", re.IGNORECASE)


def page_marks(lines: Sequence[Line], labels: Mapping[int, Label]) -> set[int]:
    """Page and column marks, and a button such as `Share` that was copied along with most of the names."""
    below = [
        i + 1 for i, label in labels.items() if not label.rest and i + 2 < len(lines) and i + 2 not in labels
    ]
    counts = Counter(lines[i].text for i in below if not FINISHED.search(lines[i].text))
    buttons = {i for i in below if counts[lines[i].text] > max(3, 0.8 * len(below))}
    return buttons | {i for i, line in enumerate(lines) if line.opens and _PAGE_MARK.fullmatch(line.text)}


def section_starts(lines: Sequence[Line], labels: Mapping[int, Label]) -> set[int]:
    """A title between two rules, and whatever follows a rule under the last speaker's words."""
    rules = {i for i, line in enumerate(lines) if RULE.fullmatch(line.text)}
    titles = {i + 1 for i in rules if i + 2 in rules and (i - 1 not in labels or lines[i].text[0] == "=")}
    last = max(labels, default=len(lines))
    first_words = last if last in labels and labels[last].rest else last + 1
    endings = {i + 1 for i in rules if i > first_words}
    return endings | {i for i in titles if not FINISHED.search(lines[i].text)}


def sworn_witnesses(lines: Sequence[Line], labels: Mapping[int, Label]) -> dict[int, str]:
    """Where a court record says `ANN ROSS, having been duly sworn`, by line."""
    if not any(label.name == "A" for label in labels.values()):
        return {}
    witnesses = {}
    for i, line in enumerate(lines):
        name = _WITNESS.match(line.text)
        if name and is_name(name[0]) and not EXAMINER.fullmatch(line.text):
            oath = next((j for j in range(i, min(i + 4, len(lines))) if _OATH.search(lines[j].text)), None)
            if oath is not None and not any(j in labels for j in range(i, oath + 1)):
                witnesses[i] = name[0]
    return witnesses

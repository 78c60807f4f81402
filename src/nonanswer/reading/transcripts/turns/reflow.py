"""Puts each speaker label at the start of one line, where a file runs labels on or spreads them out."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import takewhile

from nonanswer.reading.transcripts.records import CLOCK, Line, cut_line
from nonanswer.reading.transcripts.turns.labels import ABBREVIATION, ADDRESS, TIME, alone, colon, q_or_a
from nonanswer.reading.transcripts.turns.names import has_title, is_name, is_role, without_description
from nonanswer.reading.transcripts.turns.nonspeech import EDITOR

_WORD = rf"(?:{ABBREVIATION}|[A-Z](?:\w|['’-]\w){{0,30}})"
_CAPITALS = rf"(?:{ABBREVIATION}[ ]|[A-Z][A-Z'’-]{{1,30}}[ ]){{0,4}}[A-Z][A-Z'’-]{{1,30}}"
_PARTY = r"(?:[ ]\([^()]{1,40}\))?"
_RUN_ON = re.compile(
    rf"""(?: ^ | (?<=[.?!…\])"”—–-])\ ? | (?<=[.?!]'')\  | (?<=[.?!]['’])\  | (?<=,)\ (?=[A-Z ]{{1,40}}:)
           | (?<=[a-z])\ (?=[A-Z.]+\ [A-Z ]{{2,40}}:) )
         (?P<label> (?P<name>{_WORD}(?:\ {_WORD}|\ \d\w*){{0,4}}) {_PARTY} (?:,\ [A-Z][A-Z\ ,.'-]{{1,60}})?
       {_PARTY}\.?:|Q\.?(?=\ [A-Z—–-]) | {_CAPITALS}\. | (?P<titled>{_WORD}(?:\ {_WORD}){{1,2}})\.)(?=\ )""",
    re.VERBOSE,
)
_JOB = re.compile(
    r"\b(?:Officer|President|Analyst|C[EFOT]O|Director|Relations|Chair(?:man|woman)?|Founder|[ES]?VP|Treasurer)\b"
)
_NOT_A_JOB = re.compile(r"^(?:The |Mr|Madam)| [-–—]+ |:|\bI\b| (?!(?:of|and|for|the|at|in|de|plc)\b)[a-z]+\b")
_OPEN_NOTE = re.compile(rf"[\[(](?i:[wt]hereupon)[^\])]{{0,200}}(?<![a-z]{{2}}[.:])|.*[\[(]{EDITOR}[^\])]*")
_SEAT = re.compile(r"(?:\([A-Z][^()]{1,60}\) ?){2}|\([A-Z][\w-]{1,6}\)")
"""`(Leeds) (Lab)` or `(Lab)`."""


def reflow(lines: Sequence[Line]) -> list[Line]:
    """Return the lines with each label and each note whole, and each label at the start of its own."""
    folded, i = [], 0
    while i < len(lines):
        below = [line.text for line in takewhile(lambda line: not line.speaker, lines[i + 1 : i + 6])]
        text, used = _fold(lines[i].text, below) if below and not lines[i].speaker else ("", 0)
        folded.append(replace(lines[i], text=text, opens=True) if used else lines[i])
        i += 1 + used
    return _split_run_ons(folded)


def _fold(text: str, below: Sequence[str]) -> tuple[str, int]:
    """Joins a wrapped note, or a name and the job, seat or time under it. Says how many lines that took."""
    used, (first, second, *_) = 0, [*below, ""]
    for more in takewhile(lambda more: not (colon(more) or q_or_a(more, True)), below):
        if not _OPEN_NOTE.fullmatch(text[-600:]):
            break
        text, used = f"{text} {more}", used + 1
    timed = re.fullmatch(rf"{CLOCK} --> {CLOCK}", text)
    name = first if timed else text
    if used or len(name) >= 90 or not (alone(name) and is_name(without_description(name))):
        return text, used
    if second and first in ("--", "-", "—", "–"):
        return f"{text} -- {second}", 2
    holder = text.startswith("The ") and re.fullmatch(r"\(.+ .+\)", first) and is_name(first[1:-1])
    if timed or holder or _SEAT.fullmatch(first) or re.fullmatch(TIME, first):
        return f"{text} {first}", 1
    job = _JOB.search(first if "," in first else first.rpartition(" ")[2]) and not _NOT_A_JOB.search(first)
    return f"{text} -- {first}", bool(job and alone(first) and not _JOB.search(text) and second != "--")


def _find_inside(line: Line) -> list[re.Match[str]]:
    """The look-alikes of labels in a line. In `Ann - Acme: Yes.`, the company is part of the label."""
    own = colon(line.text)
    firm = own and re.search(" [-–] ", own.name) and is_name(own.name)
    found = _RUN_ON.finditer(line.text, len(line.text) - len(own.rest) if own and firm else 0)
    named = (m for m in found if is_name(m["name"] or m["label"].rstrip(".")))
    return [m for m in named if not m["titled"] or (has_title(m[0]) and not ADDRESS.fullmatch(m["titled"]))]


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

"""Puts each speaker label at the start of one line, where a file runs labels on or spreads them out."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from nonanswer.reading.transcripts.labels import CLOCK, TIME, alone
from nonanswer.reading.transcripts.model import Line
from nonanswer.reading.transcripts.names import is_name, without_description

_TAGGED = re.compile(r"<(name|speaker)>\s?([^<>]{1,80}?)\s?</\1>[.:]?", re.IGNORECASE)
_WORD = r"(?:(?i:mrs?|ms|dr|sen|rep|gov)\.|[A-Z]\.|[A-Z][\w'’-]{0,30})"
_CAPITALS = r"(?:(?:MRS?|MS|DR|[A-Z])\.[ ]|[A-Z][A-Z'’-]{1,30}[ ]){0,4}[A-Z][A-Z'’-]{1,30}"
_RUN_ON = re.compile(
    rf"""(?:^|(?<=[.?!\])"”—–-])\ ?)
         (?P<label> (?P<name>{_WORD}(?:\ {_WORD}|\ \d+){{0,4}}) (?:,\ [A-Z][A-Z\ ,.'-]{{1,60}})? :
                  | {_CAPITALS}\. )
         (?=\ )""",
    re.VERBOSE,
)
_JOB = re.compile(
    r"\b(?:Officer|President|Analyst|C[EFOT]O|Director|Relations|Chair(?:man|woman)?|Founder|[ES]?VP|Treasurer)\b"
)


def reflow(lines: Sequence[Line]) -> list[Line]:
    return _split_run_ons(_fold_titles([piece for line in lines for piece in _split_tags(line)]))


def _cut(line: Line, offsets: Sequence[int]) -> list[Line]:
    """The line in pieces. Those of a long line say how far into it they are."""
    pieces = []
    for start, end in pairwise([0, *offsets, len(line.text)]):
        if text := line.text[start:end].strip():
            location = f"{line.location}, character {start + 1}" if start > 500 else line.location
            pieces.append(replace(line, text=text, location=location, opens=line.opens or start > 0))
    return pieces


def _split_tags(line: Line) -> list[Line]:
    if not (offsets := [match.start() for match in _TAGGED.finditer(line.text)]):
        return [line]
    return [replace(piece, text=_TAGGED.sub(r"\2:", piece.text), opens=True) for piece in _cut(line, offsets)]


def _fold_titles(lines: Sequence[Line]) -> list[Line]:
    """Joins to a name the job, seat or time that stands on the lines next to it."""
    folded, i = [], 0
    while i < len(lines):
        line, used = lines[i], 1
        after = [other.text for other in lines[i + 1 : i + 3]]
        if after and len(line.text) < 90 and alone(line.text) and is_name(without_description(line.text)):
            if len(after) == 2 and after[0] in ("--", "-", "—", "–"):
                line, used = replace(line, text=f"{line.text} -- {after[1]}", opens=True), 3
            elif re.fullmatch(r"(?:\([A-Z][^()]{1,60}\) ?){2}", after[0]) or re.fullmatch(TIME, after[0]):
                line, used = replace(line, text=f"{line.text} {after[0]}", opens=True), 2
            elif _is_job(after[0]) and not _JOB.search(line.text) and after[1:] != ["--"]:
                line, used = replace(line, text=f"{line.text} -- {after[0]}", opens=True), 2
        elif len(after) == 2 and re.fullmatch(rf"{CLOCK} --> {CLOCK}", line.text) and is_name(after[0]):
            line, used = replace(line, text=f"{line.text} {after[0]}"), 2
        folded.append(line)
        i += used
    return folded


def _is_job(text: str) -> bool:
    if not (_JOB.search(text) and alone(text)) or re.search(r" (?:--|-|–|—) ", text):
        return False
    return not text.startswith(("The ", "Mr", "Madam")) and (
        "," in text or _JOB.search(text.split()[-1]) is not None
    )


def _split_run_ons(lines: Sequence[Line]) -> list[Line]:
    found = [
        [
            m
            for m in _RUN_ON.finditer(line.text)
            if m["name"] in ("Q", "A") or is_name(m["name"] or m["label"])
        ]
        for line in lines
    ]
    opening = Counter(m["label"] for matches in found for m in matches if m.start() == 0)
    inside = Counter(m["label"] for matches in found for m in matches if m.start() > 0)
    recurring = Counter(label[-1] for label in inside.elements() if inside[label] + opening[label] > 1)
    mark, count = recurring.most_common(1)[0] if recurring else ("", 0)
    run_on = count > max(1, opening.total())

    def is_label(label: str) -> bool:
        if not run_on:
            return label.isupper() and opening[label] > 0 and (" " in label or label[-1] == ":")
        return label[-1] == mark and (
            inside[label] + opening[label] > 1 or (label.isupper() and " " in label)
        )

    pieces = []
    for line, matches in zip(lines, found, strict=True):
        offsets = [m.start("label") for m in matches if m.start() > 0 and is_label(m["label"])]
        pieces += _cut(line, offsets) if offsets else [line]
    return pieces

"""Puts each speaker label at the start of one line, where a file runs labels on or spreads them out."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from nonanswer.reading.transcripts.records import Line
from nonanswer.reading.transcripts.turns.labels import (
    ABBREVIATION,
    ADDRESS,
    CLOCK,
    TIME,
    alone,
    colon,
    q_or_a,
)
from nonanswer.reading.transcripts.turns.names import TITLES, is_name, name_words, without_description

_TAGGED = re.compile(r"<(name|speaker)>\s?([^<>]{1,80}?)\s?</\1>[.:]?", re.IGNORECASE)
_WIRE_LABEL = re.compile(r"<(?:[QA] [-–] )?([^<>]{1,80}?)(?: [-–] [^<>]{1,80})?>:")
"""`<Q - Ann Ross - Acme>:`"""
_TRAILERS = re.compile(r" \{[^{}]{1,30}\}$|(?<=\d\d:\d\d) \(\d+ sec\)$")
"""A database key after a name, or a duration after a time."""
_WORD = rf"(?:{ABBREVIATION}|[A-Z][\w'’-]{{0,30}})"
_CAPITALS = rf"(?:{ABBREVIATION}[ ]|[A-Z][A-Z'’-]{{1,30}}[ ]){{0,4}}[A-Z][A-Z'’-]{{1,30}}"
_PARTY = r"(?:[ ]\([^()]{1,40}\))?"
_RUN_ON = re.compile(
    rf"""(?: ^ | (?<=[.?!\])"”—–-])\ ? | (?<=[.?!]'')\  | (?<=[.?!]['’])[ ]
           | (?<=[a-z,])\ (?=[A-Z ]{{4,40}}:) )
         (?P<label> (?P<name>{_WORD}(?:\ {_WORD}|\ \d+){{0,4}}) {_PARTY}
                    (?:,\ [A-Z][A-Z\ ,.'-]{{1,60}})? {_PARTY} :
                  | Q\.?(?=\ [A-Z—–-]) | {_CAPITALS}\.
                  | (?P<titled>{_WORD}(?:\ {_WORD}){{1,2}})\. )
         (?=\ )""",
    re.VERBOSE,
)
_JOB = re.compile(
    r"\b(?:Officer|President|Analyst|C[EFOT]O|Director|Relations|Chair(?:man|woman)?|Founder|[ES]?VP|Treasurer)\b"
)
_OPEN_NOTE = re.compile(r"[\[(][wt]hereupon[^\])]{0,200}(?<![a-z]{2}[.:])", re.IGNORECASE)
_JOB_JOINERS = ("of", "and", "for", "the", "at", "in", "de", "plc")


def reflow(lines: Sequence[Line]) -> list[Line]:
    pieces = [piece for line in _fold_notes(lines) for piece in _split_tags(_plain(line))]
    return _split_run_ons(_fold_titles(pieces))


def _fold_notes(lines: Sequence[Line]) -> list[Line]:
    """Puts a wrapped `(Whereupon, ...)` on one line, as only the whole of it shows whether speech goes on."""
    folded: list[Line] = []
    for line in lines:
        if (
            folded
            and _OPEN_NOTE.fullmatch(folded[-1].text)
            and not (colon(line.text) or q_or_a(line.text, True))
        ):
            folded[-1] = replace(folded[-1], text=f"{folded[-1].text} {line.text}")
        else:
            folded.append(line)
    return folded


def _plain(line: Line) -> Line:
    if label := _WIRE_LABEL.match(line.text):
        return replace(line, text=f"{label[1]}:{line.text[label.end() :]}", opens=True)
    trailer = _TRAILERS.search(line.text) if len(line.text) < 80 else None
    return replace(line, text=line.text[: trailer.start()]) if trailer else line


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
        if len(after) == 2 and line.text[-1] == "(" and re.fullmatch(CLOCK, after[0]) and after[1][0] == ")":
            line, used = replace(line, text="".join((line.text, *after))), 3
        elif after and len(line.text) < 90 and alone(line.text) and is_name(without_description(line.text)):
            if len(after) == 2 and after[0] in ("--", "-", "—", "–"):
                line, used = replace(line, text=f"{line.text} -- {after[1]}", opens=True), 3
            elif _is_seat(line.text, after[0]) or re.fullmatch(TIME, after[0]):
                line, used = replace(line, text=f"{line.text} {after[0]}", opens=True), 2
            elif _is_job(after[0]) and not _JOB.search(line.text) and after[1:] != ["--"]:
                line, used = replace(line, text=f"{line.text} -- {after[0]}", opens=True), 2
        elif len(after) == 2 and re.fullmatch(rf"{CLOCK} --> {CLOCK}", line.text) and is_name(after[0]):
            line, used = replace(line, text=f"{line.text} {after[0]}"), 2
        folded.append(line)
        i += used
    return folded


def _is_seat(name: str, text: str) -> bool:
    """`(Leeds) (Lab)` or `(Lab)` under a name, or `(Ann Ross)` under an office."""
    if re.fullmatch(r"(?:\([A-Z][^()]{1,60}\) ?){2}|\([A-Z][\w-]{1,7}\)", text) and not text.endswith(
        "ghter)"
    ):
        return True
    return name.startswith("The ") and text[0] + text[-1] == "()" and " " in text and is_name(text[1:-1])


def _is_job(text: str) -> bool:
    if not (_JOB.search(text) and alone(text)) or re.search(r" (?:--|-|–|—) |:|\bI\b", text):
        return False
    if any(word.islower() and word not in _JOB_JOINERS for word in re.findall(r"\w[\w.'’-]*", text)):
        return False
    return not text.startswith(("The ", "Mr", "Madam")) and (
        "," in text or _JOB.search(text.split()[-1]) is not None
    )


def _may_be_label(match: re.Match[str]) -> bool:
    if name := match["titled"]:
        return is_name(name) and name_words(name)[0] in TITLES and not ADDRESS.fullmatch(name)
    return match["name"] in ("Q", "A") or is_name(match["name"] or match["label"])


def _opens(match: re.Match[str]) -> bool:
    """Whether at most a dash or a time comes before it on its line."""
    return match.start() < 40 and not any(map(str.isalpha, match.string[: match.start()]))


def _split_run_ons(lines: Sequence[Line]) -> list[Line]:
    found = [[m for m in _RUN_ON.finditer(line.text) if _may_be_label(m)] for line in lines]
    # "Mr. Ross." is mostly a call on him. It is taken for a label only in text that has lost its line breaks.
    if sum(bool(m["titled"]) for matches in found for m in matches) <= 2 * len(lines):
        found = [[m for m in matches if not m["titled"]] for matches in found]
    opening = Counter(m["label"] for matches in found for m in matches if _opens(m))
    inside = Counter(m["label"] for matches in found for m in matches if not _opens(m))
    recurring = Counter(
        label[-1] for label in inside.elements() if inside[label] + opening[label] > 1 and label != "Q"
    )
    mark, count = recurring.most_common(1)[0] if recurring else ("", 0)
    run_on = count > max(1, opening.total())

    def is_label(label: str) -> bool:
        if label in ("Q", "Q."):
            return inside[label] + opening[label] > 2
        if not run_on:
            return label.isupper() and opening[label] > 0 and (" " in label or label[-1] == ":")
        return label[-1] == mark and (
            inside[label] + opening[label] > 1 or (label.isupper() and " " in label)
        )

    pieces = []
    for line, matches in zip(lines, found, strict=True):
        offsets = [m.start("label") for m in matches if not _opens(m) and is_label(m["label"])]
        pieces += _cut(line, offsets) if offsets else [line]
    return pieces

"""A speaker's name whose time, seat or job is on lines of its own. They are put on one line."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import takewhile

from nonanswer.reading.transcripts.records import CLOCK, SENTENCE_END, Line

_TIME = re.compile(rf"[\[(]?{CLOCK}(?: ?[AP]M)?(?: ?(?:-+>?|–|→) ?{CLOCK})?[\])]?")
_SEAT = re.compile(r"(?:\([A-Z][^()]{1,60}\) ?){2}|\([A-Z][\w-]{1,6}\)")
"""`(Leeds) (Lab)` or `(Lab)`."""
_JOB = re.compile(
    r"\b(?:Officer|President|Analyst|C[EFOT]O|Director|Relations|Chair(?:man|woman)?|Founder|[ES]?VP|Treasurer)\b"
)
_NOT_A_JOB = re.compile(r"^(?:The |Mr|Madam)| [-–—]+ |\bI\b")
_LOWER_CASE_WORD = re.compile(
    r"(?<!\S)(?!(?:of|and|for|the|at|in|to|on|d[aeiu]|de[lnr]|l[ae]|v[ao]n|bin|al|plc)\b)[a-z]"
)
_SPOKEN = re.compile(r"[:?!]|[,;—–-]$|(?<!Inc|Ltd|orp| Co| Jr)(?<!\b[A-Z])\.$|^(?:Yes|No|Okay|OK|Thanks?)\b")


def join_nameplates(lines: Sequence[Line]) -> list[Line]:
    """Return the lines with each such name and its details on one."""
    names = [i for i, line in enumerate(lines) if not line.speaker and _is_plate(line.text)]
    described = _find_described(lines, names)
    plates, joined, i = set(names), [], 0
    times = [n for n, line in enumerate(lines) if _TIME.fullmatch(line.text) and not line.speaker]
    over, under = (sum(n + step in plates for n in times) for step in (1, -1))
    time_first = over > max(1, under, len(times) / 2)
    while i < len(lines):
        below = [line.text for line in takewhile(lambda line: not line.speaker, lines[i + 1 : i + 3])]
        first, second, *_ = [*below, "", ""]
        text, used, timed = lines[i].text, 0, not time_first and _TIME.fullmatch(first)
        if time_first and i + 1 in plates and _TIME.fullmatch(text):
            text, used = f"{text} {first}", 1
        elif text.endswith("(") and second.startswith(")") and re.fullmatch(CLOCK, first):
            text, used = text + first + second, 2  # Rev's pages.
        elif i in plates and second and first in ("--", "-", "—", "–"):
            text, used = f"{text} -- {second}", 2
        elif i in plates and (timed or _SEAT.fullmatch(first) or _names_holder(text, first)):
            text, used = f"{text} {first}", 1
        elif i in described and second != "--":
            text, used = f"{text} -- {first}", 1
        joined.append(replace(lines[i], text=text, opens=True) if used else lines[i])
        i += 1 + used
    return joined


def _is_plate(text: str) -> bool:
    """Whether the line is capitalised like a name or a job."""
    plain = re.sub(r"\(.*?\)", "", text[:120]).strip()
    return (
        len(text) < 120
        and plain[:1].isupper()
        and not (_SPOKEN.search(plain) or _LOWER_CASE_WORD.search(plain))
    )


def _names_holder(office: str, below: str) -> bool:
    """Hansard has `The Minister for Roads` over `(Ann Ross)`."""
    return office.startswith("The ") and bool(re.fullmatch(r"\(.+ .+\)", below)) and _is_plate(below[1:-1])


def _find_described(lines: Sequence[Line], plates: Sequence[int]) -> set[int]:
    """The names with a job under them. Where most turns have such a line, it may as well be a company."""
    shaped = set(plates)
    pairs = {i for i in plates if i + 1 in shaped and not _NOT_A_JOB.search(lines[i + 1].text)}
    pairs = {i for i in pairs if not _JOB.search(lines[i].text) and "(" not in lines[i + 1].text[-12:]}
    heads = {i for i in plates if not i or SENTENCE_END.search(lines[i - 1].text)}
    names = {lines[i].text for i in heads}
    over_speech = {i for i in pairs if i + 2 not in shaped and lines[i + 1].text not in names}
    usual = len(over_speech & heads) > max(2, len(heads) / 2)
    return {i for i in pairs if (usual and i in over_speech) or _is_job(lines[i + 1].text)}


def _is_job(text: str) -> bool:
    return _JOB.search(text if "," in text else text.rpartition(" ")[2]) is not None

"""Drawing a random sample of result rows for people to code, and recording the draw in the sheet itself."""

import hashlib
import math
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from nonanswer._util.text import count
from nonanswer.errors import NonanswerError
from nonanswer.rates.grouping import Cells
from nonanswer.rates.intervals import Z
from nonanswer.rates.rows import ResultRows
from nonanswer.rates.tallies import final_label, status_of
from nonanswer.taxonomy import CLARITY_OF, MEANING

SHEET_TEXTS = ("id", "source", "question", "context", "answer")
RULED_OUT = {
    "Not a question": "The text asks nothing: it is a greeting, a remark or procedure.",
    "Wrong reply": "The answer shown is not the reply to this question.",
}
"""What a coder may write in place of a label."""
FEWEST_CODED = 10
"""A group with fewer coded rows gets no adjusted rate."""

_DRAW = re.compile(r"n=(\d+) of=(\d+) seed=(\d+) rows=([0-9a-f]{8})(?: by=(.+))?")
_KEY = re.compile(r"k([0-9a-f]{14})([0-9a-f]{16})")

_INSTRUCTIONS = (
    "Read the question, the context (the asker's whole turn) and the whole answer. Work alone, and do not "
    "look at the model's labels.",
    "Ask what would settle this one question, then find what the reply does about that. An answer to a "
    "neighbouring question earns nothing. Whether the reply is true plays no part.",
    "An answer anywhere in the reply counts, and so does a flat denial. 'Ask them' and 'nothing to "
    "announce' are Declining to answer. A refusal that is followed by the answer is no refusal.",
    "Put one of the nine evasion labels in coded_evasion. The clarity label follows from it. To code only "
    "the three clarity labels, fill coded_clarity instead.",
    "Work from the top, and skip no row for being hard. The rows are in random order, so if you stop "
    "early, the rows that you did are still a random sample.",
    "Leave the other columns as they are. You may add a column for notes.",
)
_QUESTION = "Will the bridge open in May, and what will it cost?"
_EXAMPLES = {
    "Explicit": "Yes, on 4 May, and it will cost two million.",
    "Implicit": "You will drive over it by the first of June, and the two million we set aside will just do.",
    "Dodging": "I want to thank the volunteers at the library.",
    "General": "We are committed to good roads at a fair price.",
    "Deflection": "On the bridge, the real question is why the last council let it rot.",
    "Partial/half-answer": "It will open in May.",
    "Declining to answer": "I am not going to discuss that today.",
    "Claims ignorance": "I do not have those details.",
    "Clarification": "Do you mean the footbridge?",
}


@dataclass(frozen=True, slots=True)
class Draw:
    """How a sample was drawn. As text, this is the sheet's `draw` column."""

    n: int
    population: int
    seed: int
    digest: str
    """Of the rows that could have been drawn, and of their strata."""
    by: tuple[str, ...]

    def __str__(self) -> str:
        strata = f" by={'|'.join(self.by)}" if self.by else ""
        return f"n={self.n} of={self.population} seed={self.seed} rows={self.digest}{strata}"

    @classmethod
    def parse(cls, text: str) -> "Draw | None":
        if not (match := _DRAW.fullmatch(text)):
            return None
        by = tuple(match[5].split("|")) if match[5] else ()
        return cls(int(match[1]), int(match[2]), int(match[3]), match[4], by)


class DrawKey(NamedTuple):
    """What `compare` needs to know of one drawn row. As text, this is the sheet's `draw_key` column.

    The stratum is scrambled there, because it could tell a coder who spoke or what the model said.
    """

    row: str
    """The row's entry in `hash_rows`."""
    stratum: int
    stratum_size: int

    def __str__(self) -> str:
        return f"k{self.row}{(self.stratum << 32 | self.stratum_size) ^ int(_hash(self.row)[:16], 16):016x}"

    @classmethod
    def parse(cls, text: str, draw: Draw) -> "DrawKey | None":
        """None if the text was mistyped or made up."""
        if not (match := _KEY.fullmatch(text)):
            return None
        stratum, size = divmod(int(match[2], 16) ^ int(_hash(match[1])[:16], 16), 1 << 32)
        return cls(match[1], stratum, size) if stratum < draw.n and 0 < size <= draw.population else None


def can_be_drawn(row: Cells) -> bool:
    return status_of(row) == "classified" and final_label(row, "clarity") is not None


def hash_rows(rows: Sequence[Cells]) -> list[str]:
    """Name each row by what it says, so that a sheet finds it even if the sheet's text gets mangled."""
    seen: Counter[str] = Counter()
    hashes = []
    for row in rows:
        starts = ("".join(row[name][:200].split())[:80] for name in ("question", "answer"))
        content = _hash(row["source"], row["id"], *starts)
        seen[content] += 1
        hashes.append(_hash(content, seen[content])[:14])
    return hashes


def rows_for_margin(margin: float) -> int:
    """Count the coded rows that give a share near 50% this 95% margin, without help from the model.

    `margin` is a share, such as 0.05, or a number of percentage points, such as 5.
    """
    share = margin / 100 if margin >= 1 else margin
    if not 0.001 <= share <= 0.3:
        raise NonanswerError(
            f"A margin of {margin:g} is out of range. Give 0.05 or 5 for ±5 points, up to ±30."
        )
    return math.ceil((Z / share / 2) ** 2)


def draw_sample(
    results: ResultRows, by: Sequence[str], seed: int, *, n: int | None = None, margin: float | None = None
) -> tuple[list[dict[str, str]], str]:
    """Draw `n` classified rows, shared equally among the strata, or as many from each as `margin` needs.

    Returns:
        The sheet's rows in random order, and a summary for the user.
    """
    rows = [row for row in results.rows if can_be_drawn(row)]
    if not rows:
        raise NonanswerError(
            "No row is classified, so there is nothing to draw. See the results' status column."
        )
    hashes = hash_rows(rows)
    values = [results.values(column, rows) for column in by]
    members = defaultdict(list)
    # A row's rank depends only on the seed and the row, so a larger sample holds a smaller one.
    for index in sorted(range(len(rows)), key=lambda index: _hash("draw", seed, hashes[index])):
        members[tuple(column[index] for column in values)].append(index)
    strata = sorted(members.values(), key=lambda indexes: min(hashes[index] for index in indexes))
    sizes = list(map(len, strata))
    if margin is not None:
        n = sum(min(size, rows_for_margin(margin)) for size in sizes)
    takes = _allocate(n or 0, sizes, by)
    digest = _hash(*(_hash(*sorted(hashes[index] for index in indexes)) for indexes in strata))[:8]
    draw = Draw(sum(takes), len(rows), seed, digest, tuple(by))
    sheet = [
        {name: rows[index][name] for name in SHEET_TEXTS}
        | {"coded_evasion": "", "coded_clarity": "", "draw": str(draw)}
        | {"draw_key": str(DrawKey(hashes[index], number, len(indexes)))}
        for number, (indexes, take) in enumerate(zip(strata, takes, strict=True))
        for index in indexes[:take]
    ]
    sheet.sort(key=lambda row: _hash("order", seed, row["draw_key"]))
    return sheet, _summarize(draw, takes, sizes)


def _allocate(n: int, sizes: Sequence[int], by: Sequence[str]) -> list[int]:
    """Equal numbers, as comparing the strata needs. What a small stratum cannot give goes to the others."""
    if n < sum(min(size, 2) for size in sizes):
        what = f"{len(sizes):,} values of {' and '.join(by)}" if by else "a sample"
        raise NonanswerError(f"{count(n, 'row')} will not do for {what}. Draw at least {2 * len(sizes):,}.")
    takes = [0] * len(sizes)
    for done, index in enumerate(sorted(range(len(sizes)), key=sizes.__getitem__)):
        takes[index] = min(sizes[index], n // (len(sizes) - done))
        n -= takes[index]
    return takes


def _summarize(draw: Draw, takes: Sequence[int], sizes: Sequence[int]) -> str:
    strata = (
        f", spread evenly over {count(len(takes), 'value')} of {' and '.join(draw.by)}" if draw.by else ""
    )
    drew = f"{draw.n:,} of the {count(draw.population, 'classified question')}{strata} (seed {draw.seed})."
    partial = [take for take, size in zip(takes, sizes, strict=True) if take < size]
    if not partial:
        return f"{drew} That is all of them, so the rates will be the coders' own."
    if min(partial) < FEWEST_CODED:
        return f"{drew} A group needs {FEWEST_CODED} coded rows for a rate, and {min(partial)} is too few."
    return (
        f"{drew} Once they are coded, a rate near 50% has a margin of about "
        f"±{50 * Z / math.sqrt(min(partial)):.0f} points {'in each group' if draw.by else 'overall'}. A "
        "model that agrees with the coders narrows it, and events that differ widen it."
    )


def codebook() -> dict[str, Any]:
    """Return the coders' `instructions`, and the `labels`: clarity, evasion, meaning and an example."""
    labels = [
        (clarity, label, MEANING[label], _QUESTION, _EXAMPLES[label]) for label, clarity in CLARITY_OF.items()
    ]
    labels += [("", label, meaning, "", "") for label, meaning in RULED_OUT.items()]
    return {"instructions": list(_INSTRUCTIONS), "labels": labels}


def _hash(*parts: object) -> str:
    return hashlib.sha256("\n".join(map(str, parts)).encode(errors="replace")).hexdigest()

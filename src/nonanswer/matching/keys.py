"""What a row and its source are known by."""

import hashlib
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Literal

from nonanswer._util.cells import as_text
from nonanswer._util.text import squeeze
from nonanswer.records import EVENT_COLUMNS, Exchange, cells_of
from nonanswer.taxonomy import by_slug

ROW_ID = re.compile(r"q([0-9a-f]{12})-(\d+)")
_SAMPLES = 8
"""How many of a source's sentences, or a table's rows, its hash has a sample of."""
SENTENCE_BREAK = re.compile(r"(?<=[.?!])\s+|\s*\[…\]\s*")


class SourceHash:
    """Builds a `source_hash`: `t` for a transcript or `p` for pairs, a hash of it all, and a MinHash sample.

    The second part changes with any edit. Most of the third outlasts a light one.
    """

    def __init__(self, kind: Literal["t", "p"] = "p") -> None:
        self._kind, self._whole = kind, hashlib.sha256()
        self._sample: list[str] = []

    @classmethod
    def of_transcript(cls, turns: Iterable[str]) -> str:
        """Hash the texts of a transcript's turns. Who spoke them, and how they are paired, play no part."""
        built = cls("t")
        for sentence in (piece for text in turns for piece in SENTENCE_BREAK.split(text)):
            letters = re.sub(r"\W+", "", sentence.casefold())
            built._add(letters, letters)
        return str(built)

    def add_pair(self, exchange: Exchange) -> None:
        """Add a row of a table of pairs. Its other cells count too, since they may tell two events apart."""
        cells = [exchange.context, exchange.asker, exchange.speaker, *map(as_text, exchange.extra.values())]
        digest = exchange.digest
        self._add(digest, "\n".join([digest, *sorted(filter(None, map(squeeze, cells)))]))

    def _add(self, sampled: str, whole: str) -> None:
        self._whole.update(whole.encode(errors="replace"))
        item = hashlib.sha256(sampled.encode(errors="replace")).hexdigest()
        if sampled and item not in self._sample:
            self._sample = sorted([*self._sample, item])[:_SAMPLES]

    def __str__(self) -> str:
        return f"{self._kind}{self._whole.hexdigest()[:8]}-{''.join(item[-3:] for item in self._sample)}"


def are_alike(first: str, second: str) -> bool:
    """Tell whether two source hashes have most of their samples in common."""
    one, other = (set(re.findall("...", each.partition("-")[2])) for each in (first, second))
    return 2 * len(one & other) > max(len(one), len(other))


@dataclass(frozen=True, slots=True)
class RowKey:
    """What a row is known by. A field that a stored file does not have is empty."""

    source: str
    source_hash: str
    speaker: str
    digest: str
    occurrence: int
    location: str
    question: str
    answer: str
    context: str
    passed_over: str = ""
    """Words that an earlier reader may have taken for the reply."""
    occasion: str = ""
    """The event and the date that a table's own columns give the row."""

    @classmethod
    def of(cls, exchange: Exchange) -> "RowKey":
        """Make the key of an exchange."""
        each = exchange
        identity = each.source, each.source_hash, each.speaker, each.digest, each.occurrence
        texts = each.question, each.answer, each.context, each.passed_over
        return cls(*identity, each.location, *texts, _find_occasion(each.extra))

    @classmethod
    def from_row(cls, row: Mapping[str, Any]) -> "RowKey":
        """Make the key of a result row. Its id outranks its text, which a spreadsheet may have altered."""
        wanted = ("id", "source", "source_hash", "speaker", "location", "question", "answer", "context")
        row_id, source, source_hash, speaker, location, question, answer, context = cells_of(row, wanted)
        match = ROW_ID.fullmatch(row_id)
        if match:
            digest, occurrence = match[1], int(match[2])
        else:
            digest, occurrence = Exchange(question, answer).digest if question or answer else row_id, 1
        identity = source, source_hash, speaker, digest, occurrence
        return cls(*identity, location, question, answer, context, occasion=_find_occasion(row))

    @property
    def id(self) -> str:
        return f"q{self.digest}-{self.occurrence}"

    @property
    def order(self) -> tuple[list[int], int]:
        """Sorts the rows of a source as they stand in it."""
        return [int(number) for number in re.findall(r"\d{1,18}", self.location)], self.occurrence


def _find_occasion(row: Mapping[str, Any]) -> str:
    names = by_slug(tuple(row))
    return squeeze(" ".join(as_text(row[names[name]]) for name in (*EVENT_COLUMNS, "date") if name in names))

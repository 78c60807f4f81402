"""What passes between the first stages: lines, speeches, and notes on what was left out."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Literal, NamedTuple

from nonanswer._util.text import squeeze
from nonanswer.errors import NonanswerError

UNKNOWN = "(unknown)"
"""Stands for the speaker of words that the file gives to nobody."""

CLOCK = r"\d{1,3}:\d{1,2}(?::\d{1,2})?(?:[.,]\d{1,3})?"
SENTENCE_END = re.compile(r"""[.?!…—–-]["'”’)\]]{0,3}$""")

Emphasis = Literal["", "heading", "bold", "italic", "aside", "other"]
"""`aside` is small, coloured, quoted or linked text. `other` is any other look that the questions have."""


class Skipped(NamedTuple):
    location: str
    text: str
    why: str


class Place(NamedTuple):
    """From `offset` on, the words of a text stand at `location`."""

    offset: int
    location: str


@dataclass(frozen=True, slots=True)
class Line:
    """A line of text, a caption, a paragraph or a row."""

    text: str
    location: str
    opens: bool = True
    """Known to start a paragraph. A line that may only be wrapped does not."""
    spaced: bool = False
    """An empty line stands above it."""
    style: Emphasis = ""
    """How the whole of it is set."""
    ancestors: tuple[int, ...] = ()
    """The elements of a web page that enclose it, outermost first."""
    speaker: str = ""
    """Who starts to speak here, where the format itself says so."""


@dataclass(frozen=True, slots=True)
class Speech:
    """The words under one speaker label."""

    speaker: str
    text: str
    location: str
    new_topic: bool = False
    """A heading or a break comes before it, so it continues nothing."""
    recorded: bool = False
    """Part of a clip that was played, not of the conversation."""
    places: tuple[Place, ...] = ()
    doubt: str = ""
    """Why the words may not be this speaker's. A speech in doubt is never quoted."""

    def locate(self, offset: int) -> str:
        """Return the page, line or time of `text[offset]`."""
        index = bisect_right(self.places, offset, key=lambda place: place.offset)
        return self.places[index - 1].location if index else self.location

    def cut(self, start: int, end: int | None = None) -> "Speech":
        """Return `text[start:end]` as a speech of its own, without white space around it."""
        text = self.text[start:end].lstrip()
        start += len(self.text[start:end]) - len(text)
        places = tuple(Place(at - start, where) for at, where in self.places if 0 < at - start < len(text))
        return replace(self, text=text.rstrip(), location=self.locate(start), places=places)


def join_speeches(speeches: Sequence[Speech], gap: str = " ") -> Speech:
    """Return the first speech with the words of the others added, each still at its own place."""
    places, length = [], 0
    for speech in speeches:
        places += [Place(length, speech.locate(0))]
        places += [Place(length + offset, location) for offset, location in speech.places if offset]
        length += len(speech.text) + len(gap)
    return replace(speeches[0], text=gap.join(speech.text for speech in speeches), places=tuple(places))


@dataclass(slots=True)
class Notes:
    """What was left out of the file called `name`, and what its reader should check."""

    name: str
    skipped: list[Skipped] = field(default_factory=list)
    unread: list[Skipped] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    def skip(self, location: str, text: str, why: str) -> None:
        """Record text that is known not to be speech."""
        self.skipped.append(Skipped(location, squeeze(text), why))

    def miss(self, location: str, text: str, why: str) -> None:
        """Record a part of the file that may hold speech, but that nobody is quoted for."""
        self.unread.append(Skipped(location, squeeze(text), why))

    def warn(self, message: str) -> None:
        self.warnings.append(f"{self.name}: {message}")

    def refusal(self, message: str) -> NonanswerError:
        return NonanswerError(f"{self.name}: {message}")

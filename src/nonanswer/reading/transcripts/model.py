"""What a transcript passes through: lines, then speeches, then the finished `Transcript`."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from nonanswer.errors import NonanswerError
from nonanswer.records import Exchange, Turn

MAX_BYTES = 50_000_000
UNKNOWN = "(unknown)"
"""Stands for the speaker of words that the file gives to nobody."""

Emphasis = Literal["", "heading", "bold", "italic"]


class Skipped(NamedTuple):
    location: str
    text: str
    why: str


@dataclass(frozen=True, slots=True)
class Transcript:
    turns: tuple[Turn, ...]
    exchanges: tuple[Exchange, ...]
    skipped: tuple[Skipped, ...]
    warnings: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Line:
    """A line of text, a caption or a paragraph, before it is known who said it."""

    text: str
    location: str
    opens: bool = True
    """Known to start a paragraph. A line that may only be wrapped does not."""
    style: Emphasis = ""
    """How the whole of it is set."""
    ancestors: tuple[int, ...] = ()
    """The elements of a web page that enclose it, outermost first."""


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


@dataclass(slots=True)
class Notes:
    """What was left out of the file called `name`, and what its reader should check."""

    name: str
    skipped: list[Skipped] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    def skip(self, location: str, text: str, why: str) -> None:
        self.skipped.append(Skipped(location, " ".join(text.split()), why))

    def warn(self, message: str) -> None:
        self.warnings.append(f"{self.name}: {message}")

    def refusal(self, message: str) -> NonanswerError:
        return NonanswerError(f"{self.name}: {message}")

    def check_size(self, size: int, when: str = "") -> None:
        if size > MAX_BYTES:
            raise self.refusal(
                f"{when}this is larger than the limit of {MAX_BYTES // 1_000_000} MB for one transcript. "
                "Split it into one file per event."
            )

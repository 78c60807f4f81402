"""The finished transcript."""

from dataclasses import dataclass

from nonanswer.reading.transcripts.records import MAX_BYTES, UNKNOWN, Notes, Skipped, Speech
from nonanswer.records import Exchange, Turn

__all__ = ["MAX_BYTES", "UNKNOWN", "Notes", "Skipped", "Speech", "Transcript"]


@dataclass(frozen=True, slots=True)
class Transcript:
    turns: tuple[Turn, ...]
    exchanges: tuple[Exchange, ...]
    skipped: tuple[Skipped, ...]
    warnings: tuple[str, ...]

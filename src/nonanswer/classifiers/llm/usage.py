"""What a run used, or would use."""

import re
from abc import abstractmethod
from collections.abc import Iterable
from dataclasses import dataclass, field
from string import punctuation
from threading import Lock

from nonanswer.classifiers.base import Classifier
from nonanswer.records import Exchange

_PIECE = re.compile(rf"[^\s{re.escape(punctuation)}]+(?:'\w+)?|[{re.escape(punctuation)}]+")


def count_pieces(text: str) -> int:
    """Count words and runs of punctuation. Tokenizers make at least about one token of each."""
    return len(_PIECE.findall(text))


def estimate_tokens(text: str) -> int:
    return max(count_pieces(text), len(text.encode(errors="replace")) // 4)


@dataclass
class Usage:
    calls: int = 0
    """Every request, retries included."""
    prompt_tokens: int = 0
    reply_tokens: int = 0
    cached: int = 0
    """Labels taken from the cache."""
    uncounted: int = 0
    """Replies that came without a token count. The totals above leave out what the server did not count."""
    _lock: Lock = field(default_factory=Lock, repr=False, compare=False)

    def add(self, **counts: int) -> None:
        with self._lock:
            for name, count in counts.items():
                setattr(self, name, getattr(self, name) + count)

    def add_reply(self, prompt_tokens: int | None, reply_tokens: int | None) -> None:
        """Add the server's counts for one reply. A server that does not count sends None or 0."""
        uncounted = not prompt_tokens or reply_tokens is None
        self.add(prompt_tokens=prompt_tokens or 0, reply_tokens=reply_tokens or 0, uncounted=uncounted)

    def __str__(self) -> str:
        def tokens(total: int) -> str:
            if not self.uncounted:
                return f"{total:,}"
            return f"at least {total:,}" if total else "unknown"

        text = (
            f"{self.calls:,} {'call' if self.calls == 1 else 'calls'}, "
            f"{tokens(self.prompt_tokens)} prompt tokens, {tokens(self.reply_tokens)} reply tokens; "
            f"{self.cached:,} from the cache."
        )
        if self.uncounted:
            text += (
                f" {self.uncounted:,} came without token counts, so a cut prompt would have gone unnoticed."
            )
        return text


class Metered(Classifier):
    """A classifier that sends text to a server. Callers can test for one without importing `openai`."""

    server: str
    usage: Usage
    """What it has used so far."""

    @abstractmethod
    def estimate(self, exchanges: Iterable[Exchange]) -> Usage:
        """What `classify` would use if every reply were good, found without sending or storing anything."""

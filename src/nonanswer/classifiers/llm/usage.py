"""What a run used, or would use."""

import re
from dataclasses import dataclass, field
from threading import Lock


def count_pieces(text: str) -> int:
    """Words and runs of punctuation. Tokenizers make at least about one token of each."""
    return len(re.findall(r"\w+(?:['’]\w+)?|[^\w\s]+", text))


def estimate_tokens(text: str) -> int:
    return max(count_pieces(text), len(text.encode(errors="replace")) // 4)


@dataclass
class Usage:
    calls: int = 0
    """Every request, retries included."""
    prompt_tokens: int = 0
    reply_tokens: int = 0
    cached: int = 0
    """Judgements taken from the cache."""
    uncounted: int = 0
    """Replies that came without token counts."""
    _lock: Lock = field(default_factory=Lock, repr=False, compare=False)

    def add(self, **counts: int) -> None:
        with self._lock:
            for name, count in counts.items():
                setattr(self, name, getattr(self, name) + count)

    def __str__(self) -> str:
        text = (
            f"{self.calls:,} {'call' if self.calls == 1 else 'calls'}, {self.prompt_tokens:,} prompt tokens, "
            f"{self.reply_tokens:,} reply tokens; {self.cached:,} from the cache."
        )
        if self.uncounted:
            text += (
                f" {self.uncounted:,} came without token counts, so a cut prompt would have gone unnoticed."
            )
        return text

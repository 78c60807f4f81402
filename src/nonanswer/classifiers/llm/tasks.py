"""One thing to ask about one exchange, and how it is put to the model."""

import hashlib
import json
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from nonanswer._util.text import squeeze
from nonanswer.records import Exchange

OTHER = "Other"
"""The gate's label for everything but an open non-reply. It never reaches a result."""

# What a server might take for a chat marker, such as <|im_end|> or [INST], and what cannot be sent as UTF-8.
_UNSAFE = re.compile("<|\\[(?=/?[A-Z_]+\\])|[\ud800-\udfff]")


@dataclass(frozen=True, slots=True)
class Task:
    exchange: Exchange
    instructions: str
    labels: tuple[str, ...]
    reasoned: bool = False
    """The model sees the asker's whole turn, and gives a reason, a quote and whether it is sure."""
    candidates: tuple[str, ...] = ()
    sample: int | None = None
    """Which of several samples this is. A lone reply is drawn at temperature 0."""

    @property
    def temperature(self) -> float:
        return 0.0 if self.sample is None else 0.7

    @property
    def item(self) -> dict[str, Any]:
        question, context = squeeze(self.exchange.question), squeeze(self.exchange.context)
        item: dict[str, Any] = {"question": question, "answer": squeeze(self.exchange.answer)}
        if self.reasoned and context not in ("", question):
            item = {"context": context, **item}
        if self.candidates:
            item["candidates"] = self.candidates
        return item


@dataclass(frozen=True, slots=True)
class LlmLabel:
    """The outcome of a task. Without a label it failed, and `reason` says why."""

    label: str | None
    reason: str = ""
    quote: str = ""
    sure: bool | None = None


def to_json(value: object) -> str:
    """One line of JSON, in which no text can end its own string or the message."""
    return _UNSAFE.sub(lambda match: f"\\u{ord(match[0]):04x}", json.dumps(value, ensure_ascii=False))


def hash_json(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()


def build_message(tasks: Sequence[Task]) -> tuple[str, dict[str, Task]]:
    """The user message for one call, and its tasks by id.

    An id is a hash of the whole call: a model cannot renumber items into valid ids, and no text in the
    call can have been written to name its neighbour's.
    """
    call = hash_json([task.item for task in tasks])
    by_id = {f"r{hash_json(call, n)[:4]}{n}": task for n, task in enumerate(tasks)}
    return to_json({"items": [{"id": name, **task.item} for name, task in by_id.items()]}), by_id

"""One thing to ask about one exchange, and how it is put to the model."""

import hashlib
import json
import re
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, Literal

from nonanswer._util.text import squeeze
from nonanswer.classifiers.encoder.passages import Passage, passages
from nonanswer.records import Exchange

OTHER = "Other"
"""The gate's label for everything but an open non-reply. It never reaches a result."""
SHORTEST_SHARED_REPLY = 10
"""In words. Without the asker's turn, a shorter reply that recurs, such as "No.", was probably said twice."""

Form = Literal["label", "quote", "sentence"]
"""What the model returns: a bare label; a label, a reason, a quote and whether it is sure; or a label,
a reason, the number of a sentence and a second choice. For the last two it sees the asker's whole turn."""

# What a server might take for a chat marker, such as <|im_end|> or [INST], and what cannot be sent as UTF-8.
_UNSAFE = re.compile("<|\\[(?=/?[A-Z_]+\\])|[\ud800-\udfff]")


@dataclass(frozen=True, slots=True)
class Task:
    exchange: Exchange
    instructions: str
    labels: tuple[str, ...]
    form: Form = "label"
    candidates: tuple[str, ...] = ()
    sample: int | None = None
    """Which of several samples this is. A lone reply is drawn at temperature 0."""

    @property
    def temperature(self) -> float:
        return 0.0 if self.sample is None else 0.7

    @property
    def item(self) -> dict[str, Any]:
        """All that the model is told of this exchange. The cache's keys are made from it."""
        question, context = squeeze(self.exchange.question), squeeze(self.exchange.context)
        item: dict[str, Any] = {"question": question, "answer": squeeze(self.exchange.answer)}
        if self.form != "label" and context not in ("", question):
            item = {"context": context, **item}
        if self.form == "sentence":
            item["answer"] = [sentence.text for sentence in split_sentences(self.exchange.answer)]
        if self.candidates:
            item["candidates"] = self.candidates
        return item

    @property
    def call_key(self) -> Hashable:
        """Tasks with the same key may share a call."""
        if self.form != "sentence":
            return self.instructions
        context, sentences = squeeze(self.exchange.context), tuple(self.item["answer"])
        is_one_turn = context or len(self.exchange.answer.split()) >= SHORTEST_SHARED_REPLY
        return self.instructions, self.sample, context, sentences, is_one_turn or self.exchange.question


@dataclass(frozen=True, slots=True)
class LlmLabel:
    """The outcome of a task. Without a label it failed, and `reason` says why."""

    label: str | None
    reason: str = ""
    quote: str = ""
    sure: bool | None = None
    sentence: int = 0
    """The deciding sentence, counted from 1."""
    second: str | None = None


@lru_cache(maxsize=256)
def split_sentences(answer: str) -> list[Passage]:
    """Split a reply into the sentences that the model sees numbered, each with its place in `answer`."""
    return passages(answer, clean=False)


def to_json(value: object) -> str:
    """Write one line of JSON, in which no text can end its own string or the message."""
    return _UNSAFE.sub(lambda match: f"\\u{ord(match[0]):04x}", json.dumps(value, ensure_ascii=False))


def hash_json(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()


def build_message(tasks: Sequence[Task]) -> tuple[str, dict[str, Task]]:
    """Return the user message for one call, and its tasks by id.

    An id is a hash of the whole call: a model cannot renumber items into valid ids, and no text in the
    call can have been written to name its neighbour's.
    """
    items = [task.item for task in tasks]
    call = hash_json(items)
    ids = [f"r{hash_json(call, n)[:4]}{n}" for n in range(len(tasks))]
    shared: dict[str, Any] = {}
    if tasks[0].form == "sentence":  # The turn and the reply are the same for all, and are sent once.
        for item in items:
            shared |= {name: item.pop(name) for name in ("context", "answer") if name in item}
        shared["sentences"] = dict(enumerate(shared.pop("answer"), 1))
    listed = [{"id": name, **item} for name, item in zip(ids, items, strict=True)]
    return to_json(shared | {"items": listed}), dict(zip(ids, tasks, strict=True))

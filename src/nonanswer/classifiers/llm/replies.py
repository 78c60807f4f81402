"""From a model's text to checked judgements. Nothing here guesses."""

import json
import re
from collections.abc import Collection
from textwrap import shorten
from typing import Any

from nonanswer._util.text import printable
from nonanswer.classifiers.llm.tasks import OTHER, LlmLabel, Task

_WRAPPING = re.compile(r"(?:<think>.*?</think>\s*)?(?:```(?:json)?(.*)```|(.*))", re.DOTALL | re.IGNORECASE)
_WORD = re.compile(r"\w+(?:(?:['’]|(?<=\d)[.,](?=\d))\w+)*")
_LONGEST_REASON = 400


class BadReply(Exception):
    """No label can be taken from this call. The message never quotes the model."""

    def __init__(self, message: str, *, final: bool = False) -> None:
        super().__init__(message)
        self.final = final
        """Sending the same items again cannot help."""


class CutOff(BadReply):
    pass


def build_schema(task: Task) -> dict[str, Any]:
    """The form of a reply, for servers that can enforce one. The reason comes before the label."""
    text, label = {"type": "string"}, {"type": "string", "enum": list(task.labels)}
    reasoned = {"reason": text, "quote": text, "label": label, "sure": {"type": "boolean"}}
    entry = _object({"id": text, **(reasoned if task.reasoned else {"label": label})})
    return _object({"items": {"type": "array", "items": entry}})


def _object(fields: dict[str, Any]) -> dict[str, Any]:
    return {"type": "object", "properties": fields, "required": list(fields), "additionalProperties": False}


def parse_entries(text: str, ids: Collection[str]) -> dict[str, dict[str, Any]]:
    """The reply's entries by id. One id that is unknown or repeated casts doubt on them all."""
    if not text.strip():
        raise BadReply("the reply was empty")
    try:
        reply = json.loads(_WRAPPING.sub(r"\1\2", text.strip(), count=1), object_pairs_hook=_once_each)
    except (ValueError, RecursionError):
        raise BadReply("the reply was not the JSON asked for") from None
    found = reply.get("items", [reply]) if isinstance(reply, dict) else reply
    if not isinstance(found, list) or not all(isinstance(entry, dict) for entry in found):
        raise BadReply("the reply was not the JSON asked for")
    by_id = {str(entry.get("id")): entry for entry in found}
    if len(by_id) < len(found) or not by_id.keys() <= set(ids):
        raise BadReply("the reply's ids did not match the items")
    return by_id


def _once_each(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(fields := dict(pairs)) < len(pairs):
        raise ValueError("a field is given twice")
    return fields


def parse_label(entry: dict[str, Any] | None, task: Task) -> LlmLabel:
    if entry is None:
        raise BadReply("the reply left the item out")
    label, reason, quote, sure = (entry.get(name) for name in ("label", "reason", "quote", "sure"))
    if label not in task.labels:
        raise BadReply("the label was not one of those listed")
    if not task.reasoned:
        return LlmLabel(label)
    if not isinstance(reason, str) or not reason.strip() or not isinstance(sure, bool):
        raise BadReply("the reply lacked a reason, or true or false for sure")
    reason = shorten(printable(reason), _LONGEST_REASON, placeholder=" …")
    if label == OTHER:
        return LlmLabel(label, reason, "", sure)
    # A reply that ignores the question, or has no words, need have no deciding passage.
    if not quote and (label == "Dodging" or not _WORD.search(task.exchange.answer)):
        return LlmLabel(label, reason, "", sure)
    passage = find_quote(quote, task.exchange.answer) if isinstance(quote, str) else ""
    if not passage:
        raise BadReply("the quote was not one unbroken passage of the answer")
    return LlmLabel(label, reason, passage, sure)


def find_quote(quote: str, answer: str) -> str:
    """The answer's own text for the whole words of `quote`, whatever their case and punctuation."""
    words = list(_WORD.finditer(answer))
    said, wanted = (
        [_normalise_word(word[0]) for word in words],
        [_normalise_word(word) for word in _WORD.findall(quote)],
    )
    first = next((i for i in range(len(said) + 1) if said[i : i + len(wanted)] == wanted), None)
    if first is None:
        return ""
    if exact := re.search(r"\s+".join(map(re.escape, quote.split())), answer):
        return exact[0]
    return answer[words[first].start() : words[first + len(wanted) - 1].end()] if wanted else ""


def _normalise_word(word: str) -> str:
    return word.casefold().replace("’", "'")

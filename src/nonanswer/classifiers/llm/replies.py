"""From a model's text to checked labels. Nothing here guesses."""

import json
import re
from collections.abc import Collection
from contextlib import suppress
from textwrap import shorten
from typing import Any

from nonanswer._util.text import printable
from nonanswer.classifiers.llm.tasks import OTHER, LlmLabel, Task, split_sentences

_FENCE = re.compile(r"```(?:json)?\s*(?=[\[{])", re.IGNORECASE)
_WORD = re.compile(r"\w+(?:(?:['’]|(?<=\d)[.,](?=\d))\w+)*")
_LONGEST_REASON = 400
_NOT_JSON = "the reply was not the JSON asked for"


class BadReply(Exception):
    """No label can be taken from this call. The message never quotes the model."""

    def __init__(self, message: str, *, final: bool = False) -> None:
        super().__init__(message)
        self.final = final
        """Sending the same items again cannot help."""


class CutOff(BadReply):
    """The reply reached the limit on its length."""


def build_schema(task: Task) -> dict[str, Any]:
    """Describe a reply, for servers that can enforce its form. The reason comes before the label.

    Nothing of the row is in it, since some providers count the schema as the start of the cached prompt.
    """
    text, label = {"type": "string"}, {"type": "string", "enum": list(task.labels)}
    second = {"anyOf": [label, {"type": "null"}]}
    fields: dict[str, dict[str, Any]] = {
        "label": {"label": label},
        "quote": {"reason": text, "quote": text, "label": label, "sure": {"type": "boolean"}},
        "sentence": {"reason": text, "sentence": {"type": "integer"}, "label": label, "second": second},
    }
    return _object({"items": {"type": "array", "items": _object({"id": text, **fields[task.form]})}})


def _object(fields: dict[str, Any]) -> dict[str, Any]:
    return {"type": "object", "properties": fields, "required": list(fields), "additionalProperties": False}


def parse_entries(text: str, ids: Collection[str]) -> dict[str, dict[str, Any]]:
    """Return the reply's entries by id. One id that is unknown or repeated casts doubt on them all."""
    if not text.strip():
        raise BadReply("the reply was empty")
    reply = _extract_json(text)
    found = reply.get("items", [reply]) if isinstance(reply, dict) else reply
    if not isinstance(found, list) or not all(isinstance(entry, dict) for entry in found):
        raise BadReply(_NOT_JSON)
    by_id = {str(entry.get("id")): entry for entry in found}
    if len(by_id) < len(found) or not by_id.keys() <= set(ids):
        raise BadReply("the reply's ids did not match the items")
    return by_id


def _extract_json(text: str) -> Any:
    """Find the one JSON value that follows any thinking, and that opens the reply or a code fence.

    Prose may follow it, but no second value: nothing says which of two the model meant.
    """
    decoder = json.JSONDecoder(object_pairs_hook=_refuse_repeats)
    with suppress(ValueError, RecursionError):
        return decoder.decode(text)  # First, because its strings may hold a tag or a fence.
    text = re.split("(?i)</think>", text)[-1].strip()
    fence = None if text.startswith(("{", "[")) else _FENCE.search(text)
    start = fence.end() if fence else 0
    with suppress(ValueError, RecursionError):
        value, end = decoder.raw_decode(text, start)
        if not re.search("(?i){|<think>", text[:start] + text[end:]):
            return value
    raise BadReply(_NOT_JSON)


def _refuse_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(fields := dict(pairs)) < len(pairs):
        raise ValueError("a field is given twice")
    return fields


def parse_label(entry: dict[str, Any] | None, task: Task) -> LlmLabel:
    """Check one entry, of a reply or of the cache, against its task."""
    if entry is None:
        raise BadReply("the reply left the item out")
    if (label := entry.get("label")) not in task.labels:
        raise BadReply("the label was not one of those listed")
    if task.form == "label":
        return LlmLabel(label)
    reason = entry.get("reason")
    reason = shorten(printable(reason), _LONGEST_REASON, placeholder=" …") if isinstance(reason, str) else ""
    if task.form == "sentence":
        second = _parse_second(entry, task)
        return LlmLabel(label, reason, sentence=_parse_sentence(entry, task), second=second)
    if not reason or not isinstance(sure := entry.get("sure"), bool):
        raise BadReply("the reply lacked a reason, or true or false for sure")
    return LlmLabel(label, reason, _parse_quote(entry, task), sure)


def _parse_second(entry: dict[str, Any], task: Task) -> str | None:
    second = entry.get("second")
    if not second or second == entry["label"] or str(second).lower() in ("none", "null"):
        return None
    if second not in task.labels:
        raise BadReply("the second label was not one of those listed")
    return str(second)


def _parse_sentence(entry: dict[str, Any], task: Task) -> int:
    number, last = str(entry.get("sentence") or 0), len(split_sentences(task.exchange.answer))
    first = int(_needs_evidence(entry, task))
    if not re.fullmatch("[0-9]{1,6}", number) or not first <= int(number) <= last:
        raise BadReply(f"the sentence was not a number from 1 to {last}")
    return int(number)


def _parse_quote(entry: dict[str, Any], task: Task) -> str:
    quote = entry.get("quote")
    if entry["label"] == OTHER or not (quote or _needs_evidence(entry, task)):
        return ""
    passage = find_quote(quote, task.exchange.answer) if isinstance(quote, str) else ""
    if not passage:
        raise BadReply("the quote was not one unbroken passage of the answer")
    return passage


def _needs_evidence(entry: dict[str, Any], task: Task) -> bool:
    """A reply that ignores the question, or has no words, need have no deciding passage."""
    return entry["label"] != "Dodging" and bool(_WORD.search(task.exchange.answer))


def find_evidence(found: LlmLabel, answer: str) -> str:
    """Return the deciding passage as `answer` spells it. Rows that differ in white space share a label."""
    if not found.sentence:
        return find_quote(found.quote, answer)
    sentence = split_sentences(answer)[found.sentence - 1]
    return answer[sentence.start : sentence.end]


def find_quote(quote: str, answer: str) -> str:
    """Return the answer's own text for the whole words of `quote`, whatever their case and punctuation."""
    if not quote:
        return ""
    words = list(_WORD.finditer(answer))
    said = [_normalise_word(word[0]) for word in words]
    wanted = [_normalise_word(word) for word in _WORD.findall(quote)]
    first = next((i for i in range(len(said) + 1) if said[i : i + len(wanted)] == wanted), None)
    if first is None:
        return ""
    if exact := re.search(r"\s+".join(map(re.escape, quote.split())), answer):
        return exact[0]
    return answer[words[first].start() : words[first + len(wanted) - 1].end()] if wanted else ""


def _normalise_word(word: str) -> str:
    return word.casefold().replace("’", "'")

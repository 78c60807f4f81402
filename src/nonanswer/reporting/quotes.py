"""Replies as they are quoted: on one line, with every break and every cut shown."""

import re
from collections.abc import Mapping
from itertools import pairwise

from nonanswer._util.text import printable, squeeze
from nonanswer.records import Verdict

GAP = "[…]"

_QUOTE_LENGTH = 240
_BREAK = re.compile(r"\n\s*\n")


def shown(text: str) -> str:
    """The text on one line. A blank line, which joins speech across an interruption, becomes `GAP`."""
    return printable(f" {GAP} ".join(squeeze(part) for part in _BREAK.split(text.strip())))


def find(reply: str, evidence: str) -> range:
    """Where the evidence stands in a `shown` reply. Empty if there is none, or it is not verbatim."""
    passage = shown(evidence)
    start = reply.find(passage)
    return range(start, start + len(passage)) if start >= 0 else range(0)


def excerpt(reply: str, passage: range, length: int = 0) -> tuple[str, str, str]:
    """What comes before the passage, the passage, and what follows, cut between words to about `length`."""
    spare = max(length - len(passage), 0)
    start = max(min(passage.start - spare // 3, len(reply) - length, passage.start), 0)
    stop = max(passage.stop, start + length)
    before, after = reply[start : passage.start], reply[passage.stop : stop]
    if start > 0:
        before = f"{GAP} " + before.partition(" ")[2].removeprefix(f"{GAP} ")
    if stop < len(reply):
        words = after.rpartition(" ")[0] if passage or " " in after else after
        after = words.removesuffix(f" {GAP}") + f" {GAP}"
    return before, reply[passage.start : passage.stop], after


def quote(verdict: Verdict) -> tuple[str, str]:
    """Return the words that stand for a reply, and their place: its passage, or else how it begins."""
    reply = shown(verdict.exchange.answer)
    passage = find(reply, verdict.evidence) if len(reply) > _QUOTE_LENGTH else range(0)
    words = "".join(excerpt(reply, passage, 0 if passage else _QUOTE_LENGTH))
    return words, locate(verdict, whole=not passage)


def locate(verdict: Verdict, *, whole: bool) -> str:
    """Give the page, line or time at which the evidence starts, or the `whole` reply."""
    exchange = verdict.exchange
    start = exchange.answer_places[0][1] if exchange.answer_places else exchange.location
    return start if whole else verdict.evidence_location or start


def pieces(reply: str, passages: Mapping[int, range]) -> list[tuple[str, bool, list[int]]]:
    """The reply cut at each passage's edges: the text, whether it is in a passage, and whose ends there."""
    spans = {number: span for number, span in passages.items() if span}
    edges = sorted({0, len(reply), *(edge for span in spans.values() for edge in (span.start, span.stop))})
    return [
        (
            reply[start:stop],
            any(start in span for span in spans.values()),
            [number for number, span in spans.items() if span.stop == stop],
        )
        for start, stop in pairwise(edges)
    ]

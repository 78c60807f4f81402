"""Small helpers for text."""

import re


def squeeze(text: str) -> str:
    """The text with each run of white space as one space."""
    # Most text needs no change, and splitting it is slow. The plain space is the only printable one.
    if text.isprintable() and "  " not in text:
        return text.strip()
    return " ".join(text.split())


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


def printable(text: str) -> str:
    """The text without the control characters that would let it drive a terminal or reorder a line."""
    return re.sub("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]", "\ufffd", text)


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"

"""Whether a sentence asks for something."""

import re

_REQUEST = re.compile(
    r"\b(?:(?:can|could|would|will) you|wonder(?:ing|ed)?|curious|tell (?:us|me)|like to (?:ask|know)|please)\b",
    re.IGNORECASE,
)


def asks(sentence: str) -> bool:
    return "?" in sentence or _REQUEST.search(sentence) is not None

"""White space and sentences in transcribed speech."""

import re

SHORT_TITLES = (
    "Mr Mrs Ms Mx Dr Prof Sen Rep Gov Gen Adm Lt Col Sgt Capt Rev Hon Amb Sec St Rt Pres Maj Brig Cmdr Det"
)
_ABBREVIATIONS = f"{SHORT_TITLES} hon rt Mt Jr Sr vs Inc Corp"
_NOT_ABBREVIATED = "".join(rf"(?<!\b{word})" for word in _ABBREVIATIONS.split())
# The space after a sentence is optional: scraped transcripts lose it where a paragraph ended.
_SENTENCE_END = re.compile(
    rf"""(?: (?<![.?!]) [?!]+ ["'”’)\]]* (?: \s+ | (?=[A-Z]) )
           | (?=\.) {_NOT_ABBREVIATED} (?<!\b[A-Z]) \. ["'”’)\]]*
             (?: \s+ (?=["'“‘(\[—–-]*\ ?[A-Z]) | (?=[A-Z](?:[a-z]|['’\ ])) ) )""",
    re.VERBOSE,
)


def squeeze(text: str) -> str:
    """The text with each run of white space as one space."""
    # Most text needs no change, and splitting it is slow. The plain space is the only printable one.
    if text.isprintable() and "  " not in text:
        return text.strip()
    return " ".join(text.split())


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


def sentence_spans(text: str) -> list[tuple[int, int]]:
    """The start and end of each sentence, without the white space around it."""
    ends = [match.end() for match in _SENTENCE_END.finditer(text)]
    spans = []
    for start, end in zip([0, *ends], [*ends, len(text)], strict=True):
        piece = text[start:end]
        if piece.strip():
            spans.append((end - len(piece.lstrip()), start + len(piece.rstrip())))
    return spans


def sentences(text: str) -> list[str]:
    return [text[start:end] for start, end in sentence_spans(text)]


def printable(text: str) -> str:
    """The text without the control characters that would let it drive a terminal or reorder a line."""
    return re.sub("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]", "\ufffd", text)


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"

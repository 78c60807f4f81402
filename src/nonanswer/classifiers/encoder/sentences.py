"""Sentences in transcribed speech. They shape what every model reads, so a change here can change labels."""

import re

_ABBREVIATIONS = """
    Mr Mrs Ms Mx Dr Prof Sen Rep Gov Gen Adm Lt Col Sgt Capt Rev Hon Amb Sec St Rt Pres Maj Brig Cmdr Det
    hon rt Mt Jr Sr vs Inc Corp"""
_NOT_ABBREVIATED = "".join(rf"(?<!\b{word})" for word in _ABBREVIATIONS.split())
# The space after a sentence is optional: scraped transcripts lose it where a paragraph ended.
_SENTENCE_END = re.compile(
    rf"""(?: (?<![.?!]) [?!]+ ["'”’)\]]* (?: \s+ | (?=[A-Z]) )
           | (?=\.) {_NOT_ABBREVIATED} (?<!\b[A-Z]) \. ["'”’)\]]*
             (?: \s+ (?=["'“‘(\[—–-]*\ ?[A-Z]) | (?=[A-Z](?:[a-z]|['’\ ])) ) )""",
    re.VERBOSE,
)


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

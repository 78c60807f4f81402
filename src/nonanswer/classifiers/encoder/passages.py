"""Speech without a transcriber's habits, in passages that point back at the original text."""

import math
import re
import unicodedata
from dataclasses import dataclass

from nonanswer._util.text import squeeze
from nonanswer.classifiers.encoder.sentences import sentence_spans

LONGEST_PASSAGE = 50
"""In words. Unpunctuated speech is cut to this length, so that any part of it can be picked or quoted."""

_NAME = r"[A-ZÀ-Þ][\w'’.-]*"
_NOT_A_NAME = (
    r"(?i:yes|yeah|no|nope|never|none|nothing|nobody|not|absolutely|certainly|definitely|correct|exactly|sure"
    r"|true|false|wrong|right|both|neither|maybe|sorry|one|two|three|today|tomorrow|yesterday|\w+day)\b"
)
_TITLE = (
    r"(?:Mr|Mrs|Ms|Dr|Miss|President|Vice\s+President|Prime\s+Minister|Chancellor|Secretary|Senator|Governor"
    r"|General|Chair(?:man|woman)?)\.?"
)
_TAG = rf"""(?: >> | [QA][.:](?=\s) | Q(?=\s) | (?i:speaker)[ _]?\d+\s*:
              | (?!{_NOT_A_NAME}) {_NAME} (?:,?\s+(?:of\s+|the\s+)?{_NAME}){{0,5}}
                (?:\s*\([^()]{{1,40}}\))? :(?!\d) (?:\s*\([\d:]+\))?
              | (?:{_TITLE}|(?i:{_TITLE})(?=\s+[A-Z]['’]?[A-Z])|THE)
                (?:\s+[A-Z][A-Z'’-]+){{1,2}} \.(?=\s) )"""
_OFFICE = r"The\s+(?:Vice\s+President|President|Chairman|Witness)"
_NAME_AND_STOP = rf"(?:{_OFFICE}|{_TITLE}\s+[A-Z][\w'’-]+)\.(?=\s)"
_TAGS = re.compile(rf"\s*(?:{_TAG}\s*)+", re.VERBOSE)
_TAGS_OR_NAMES = re.compile(rf"\s*(?:(?:{_TAG}|{_NAME_AND_STOP})\s*)+", re.VERBOSE)
_STAGE_NOTE = re.compile(
    r"\[[^\[\]]{0,80}\]|\((?:laugh|applau|cheer|chuckl|inaudible|indistinct|crosstalk|cross-talk|cough|pause"
    r"|interrupt|off[- ]mi)[^()]{0,40}\)",
    re.IGNORECASE,
)
_DASH = re.compile(r"(?:\s*(?:[—―]|--+|(?<!\w)[–-](?!\w)|(?<!\d)–))+\s*")
_DOUBLE_QUOTE = re.compile(r'["“”„«»\u200b\ufeff\xad]')
_SINGLE_QUOTE = re.compile(r"(?<!\w)'|'(?!\w)")
_SAME_WIDTH = str.maketrans("‘’`´", "''''")


@dataclass(frozen=True, slots=True)
class Passage:
    text: str
    """What the model reads."""
    start: int
    end: int
    """Where it stands in the original."""


def passages(text: str, *, clean: bool, may_be_a_name: bool = False) -> list[Passage]:
    """The sentences of `text`, long ones in several pieces.

    `clean` drops a leading speaker tag, stage notes and quotation marks, and spells all dashes alike.
    `may_be_a_name` keeps an opening like "Mr. Ross.", which is a tag unless the question asked who.
    """
    speech = _blank_debris(text, _TAGS if may_be_a_name else _TAGS_OR_NAMES) if clean else text
    found = []
    for start, end in sentence_spans(speech):
        for piece_start, piece_end in _pieces(speech, start, end):
            piece = speech[piece_start:piece_end]
            if words := squeeze(_respell(piece) if clean else piece):
                found.append(Passage(words, piece_start, piece_end))
    return found


def _blank_debris(text: str, tags: re.Pattern[str]) -> str:
    """Debris becomes spaces, so that offsets still hold. Text that is all debris stays as it is."""
    speech = _STAGE_NOTE.sub(lambda note: " " * len(note[0]), text)
    if not speech.strip():
        return text
    tag = tags.match(speech)
    if tag and tag.end() < len(speech):
        return " " * tag.end() + speech[tag.end() :]
    return speech


def _respell(text: str) -> str:
    text = unicodedata.normalize("NFKC", text.translate(_SAME_WIDTH))
    text = _SINGLE_QUOTE.sub("", _DOUBLE_QUOTE.sub("", squeeze(text)))
    text = re.sub(r" (?=[,.?!;])", "", _DASH.sub(" - ", text))
    return text.capitalize() if text.isupper() and len(text.split()) > 2 else text


def _pieces(text: str, start: int, end: int) -> list[tuple[int, int]]:
    words = [word.span() for word in re.compile(r"\S{1,60}").finditer(text, start, end)]
    size = math.ceil(len(words) / math.ceil(len(words) / LONGEST_PASSAGE))
    return [(words[i][0], words[min(i + size, len(words)) - 1][1]) for i in range(0, len(words), size)]

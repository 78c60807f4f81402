"""Whether a text is English speech, which is all that a classifier can judge."""

import re
import unicodedata
from functools import cache
from typing import Any

from nonanswer._util.text import word_set

_NOTE = re.compile(r"\[[^\[\]]*\]|\([^()]*\)|<[^<>]*>")
_HESITATION = re.compile(r"\b(?:u+[hm]+|e+r+m*|a+h+|well|so)\b(?!-huh|-uh)", re.IGNORECASE)
_UNHEARD = re.compile(
    r"\W*(?:(?!(?:yes|yeah|uh-huh|no|never|\d+)\b)[\w'’]+[ ,—–-]+){0,2}"
    r"[\[(<](?:inaudible|indistinct|indiscernible|unintelligible|cross-?talk|off[ -]mic)[^\])>]*[\])>]\W*",
    re.IGNORECASE,
)
"""A sentence that is lost after a word or two, neither of which is an answer."""
_PLACEHOLDER = re.compile(
    r"\W*(?:n\W?a|nan|nat|null|inaudible|indistinct|unintelligible|crosstalk)\W*|#[A-Z/0]+[!?]", re.IGNORECASE
)
_BRACKETED_WORD = re.compile(r"\W*(?:yes|no|\d[\d.,%]*)\W*", re.IGNORECASE)
_WORD = re.compile(r"[^\W\d_]+")

# Frequent in English and rare in its neighbours, which share "a", "in", "is", "no", "of", "was" and "we".
_ENGLISH = word_set("""
    the and you your that this it what why how when where who which have has had not with for are were be been
    did does would could should can they them there she his our from about but yes thank thanks any if at by
    my please here going think know said""")
_ENGLISH_SHARE = 0.08
"""A text with this share of those words is English, and the identifier, which is slow to load, is spared."""
_OTHER_FROM, _ENGLISH_BELOW = 0.5, 0.005
"""The identifier's probabilities, for the three likeliest languages and for English, of a foreign text."""
_FEWEST_WORDS = 4
"""One side of an exchange needs this many words in lower case to be judged alone. Less may be a name."""


def has_speech(text: str) -> bool:
    """Whether there are words besides a transcriber's notes and a spreadsheet's signs for an empty cell."""
    unheard = len(text) < 100 and _UNHEARD.fullmatch(_HESITATION.sub("", text))
    if unheard or _PLACEHOLDER.fullmatch(text.strip()):
        return False
    return bool(_BRACKETED_WORD.fullmatch(text)) or any(map(str.isalnum, _NOTE.sub("", text)))


def has_question(text: str) -> bool:
    """Like `has_speech`, but an editor's summary in brackets can stand for a question."""
    return has_speech(text) or len(_WORD.findall(text)) > _FEWEST_WORDS


def is_foreign(text: str) -> bool:
    """Whether the text is plainly in another language than English."""
    words = _WORD.findall(_NOTE.sub(" ", text[:5000]))
    other_script = sum(len(word) for word in words if not unicodedata.name(word[0], "").startswith("LATIN"))
    if other_script > max(sum(map(len, words)) / 2, 1):
        return True
    if len(words) < 3 or sum(word.lower() in _ENGLISH for word in words) >= _ENGLISH_SHARE * len(words):
        return False
    ranked = _identifier().rank(" ".join(words))
    return bool(sum(p for _, p in ranked[:3]) > _OTHER_FROM and dict(ranked)["en"] < _ENGLISH_BELOW)


def is_foreign_exchange(question: str, answer: str) -> bool:
    """Whether the two together, or either alone, is plainly in another language than English."""
    sides = [
        side
        for side in (question, answer)
        if sum(word.islower() for word in _WORD.findall(side)) >= _FEWEST_WORDS
        or not re.search("[A-Za-z]", side)
    ]
    return any(map(is_foreign, [f"{question} {answer}", *sides]))


@cache
def _identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)

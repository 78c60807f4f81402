"""Whether speech is in English."""

import re
from collections.abc import Iterable

from nonanswer._util.text import word_set
from nonanswer.reading.transcripts.records import Notes

# Frequent in English and rare in its neighbours, which share "a", "in", "is", "no", "of", "was" and "we".
_ENGLISH = word_set("""
    the and you your that this it what why how when where who which have has had not with for are were be been
    did does would could should can they them there she his our from about but yes thank thanks any if at by
    my please here going think know said""")


def require_english(texts: Iterable[str], notes: Notes) -> None:
    words = english = 0
    for text in texts:
        found = re.findall(r"[^\W\d_]+", text.casefold())
        # Scripts that are written without spaces count by the character.
        words += sum(len(word) if word[0] >= "\u0e00" else 1 for word in found)
        english += sum(word in _ENGLISH for word in found)
    if words >= 12 and english < words * (0.08 if words >= 50 else 0.04):
        raise notes.refusal(
            "this text is not in English, the only language that is read. Translate it first."
        )

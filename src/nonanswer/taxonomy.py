"""The CLARITY labels: three clarity levels, nine evasion types, their meanings and their spellings."""

import re
from functools import lru_cache

from nonanswer.errors import NonanswerError

CLARITY = ("Clear Reply", "Ambivalent", "Clear Non-Reply")

CLARITY_OF = {
    "Explicit": "Clear Reply",
    "Implicit": "Ambivalent",
    "Dodging": "Ambivalent",
    "General": "Ambivalent",
    "Deflection": "Ambivalent",
    "Partial/half-answer": "Ambivalent",
    "Declining to answer": "Clear Non-Reply",
    "Claims ignorance": "Clear Non-Reply",
    "Clarification": "Clear Non-Reply",
}

EVASION = tuple(CLARITY_OF)

SOUNDNESS = ("sound", "not a question", "not the reply")
"""Not the taxonomy's: whether a pair that was cut out of a transcript is a question with its reply."""

# These describe the reply, never the speaker's motive: they are printed beside people's names.
MEANING = {
    "Clear Reply": "The reply gives what was asked for.",
    "Ambivalent": "The reply neither plainly gives what was asked for nor openly withholds it.",
    "Clear Non-Reply": "The reply openly does not give what was asked for.",
    "Explicit": "The reply states what was asked for.",
    "Implicit": "The answer can be inferred from the reply, but is not stated.",
    "Dodging": "The reply does not take up this question.",
    "General": "The reply is on the subject, without the specifics asked for.",
    "Deflection": "The reply starts on the subject, then makes a different point.",
    "Partial/half-answer": "The reply gives part of what was asked for.",
    "Declining to answer": "The speaker says that they will not answer, or not now.",
    "Claims ignorance": "The speaker says that they do not know.",
    "Clarification": "The speaker asks what the question means.",
}


@lru_cache(maxsize=1024)
def slug(label: str) -> str:
    """A label as it appears in column names: `Clear Non-Reply` is `clear_non_reply`."""
    return "_".join(re.findall(r"[^\W_]+", label.casefold()))


@lru_cache(maxsize=64)
def by_slug(header: tuple[str, ...]) -> dict[str, str]:
    """The header's names by their plain spelling: `Interview Answer` is under `interview_answer`."""
    return {slug(name): name for name in reversed(header)}


_OTHER_SPELLINGS = {
    "ambivalent_reply": "Ambivalent",
    "ambiguous": "Ambivalent",
    "clear_nonreply": "Clear Non-Reply",
    "partial": "Partial/half-answer",
    "half_answer": "Partial/half-answer",
    "declining": "Declining to answer",
    "ignorance": "Claims ignorance",
}
_SPELLINGS = {slug(label): label for label in MEANING} | _OTHER_SPELLINGS


def find_label(text: str) -> str | None:
    """The label of either level that `text` spells, if any."""
    return _SPELLINGS.get(slug(text))


def parse_label(text: str, labels: tuple[str, ...], where: str) -> str:
    """The one of `labels` that `text` spells. `where` names the file and row for the error."""
    label = find_label(text)
    if label is None or label not in labels:
        raise NonanswerError(f"{where}: unknown label {text[:60]!r}. Use one of: {', '.join(labels)}.")
    return label

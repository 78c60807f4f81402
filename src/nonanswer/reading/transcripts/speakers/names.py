"""What a speaker's label says: the parts of a name, or a part in the proceedings."""

import re
from functools import lru_cache
from typing import NamedTuple

from nonanswer._util.names import TITLES, TITLES_THAT_ARE_SURNAMES, name_words
from nonanswer._util.text import word_set
from nonanswer.reading.transcripts.records import UNKNOWN
from nonanswer.reading.transcripts.turns.names import without_description

_SUFFIXES = word_set("jr sr ii iii mp msp mla qc kc phd md esq")
_SHARED = re.compile(
    r"q|question|>>|(?:unidentified|unknown|unnamed)\b.*|(?:an? )?(?:reporter|journalist|correspondent|"
    r"questioner|voice|audience(?: member)?|participant|(?:fe)?male(?: speaker| voice)?|(?:hon\. )?member)",
    re.IGNORECASE,
)
_ASKS = re.compile(r"q(?: \(.+\))?|question|interviewer|reporter|journalist|correspondent", re.IGNORECASE)
_ANSWERS = re.compile(r"a(?: \(.+\))?|answer|interviewee|the (?:witness|deponent)", re.IGNORECASE)
_STANDS_BY = re.compile(
    r"operator|aide|(?:the |mr\.? |madam )(?:deputy |lord )?speaker|(?:several |some )?(?:hon\. )?members"
    r"|noble lords|the (?:court|(?:court )?reporter|clerk|videographer|presiding officer)",
    re.IGNORECASE,
)
_VOCATIVE = re.compile(
    r"(?:^|[,:—–] ?|-- ?|^(?:And )?[Tt]o the |\b(?i:and|so|then|maybe|know|for|for the|you|ask|hear from) )"
    r"((?:[A-Z][\w'’-]{0,30}\.? (?:and (?:for |to )?|or )?){0,7}[A-Z][\w'’-]{0,30})(?=[,:]| ?[—–]| -|[.?]$)"
)


class Name(NamedTuple):
    """`Mr. John Q. Miller of Ohio`, as lower-case titles, given names, initials, surname and seat."""

    titles: tuple[str, ...]
    given: tuple[str, ...]
    initials: tuple[str, ...]
    surname: str
    seat: str


def is_shared(label: str) -> bool:
    """Tell whether the label, like `Q`, may stand for a different person each time."""
    return label == UNKNOWN or _SHARED.fullmatch(label) is not None


def marks_asker(label: str) -> bool:
    return _ASKS.fullmatch(label) is not None


def marks_answerer(label: str) -> bool:
    return _ANSWERS.fullmatch(label) is not None


def marks_bystander(label: str) -> bool:
    """Tell whether the label is that of an operator, a clerk or a chamber, who are never questioned."""
    return label == UNKNOWN or _STANDS_BY.fullmatch(label) is not None


@lru_cache(maxsize=65536)
def parse_name(label: str) -> Name:
    """Split a label into the parts of a name. The company of `Name - Company` stands for the seat."""
    person, *company = re.split(r" [-–—|] ", without_description(label), maxsplit=1)
    surname, _, given = person.partition(",")
    words = [word for word in name_words(f"{given} {surname}") if word not in _SUFFIXES]
    count = next((i for i, word in enumerate(words) if word not in TITLES), len(words))
    if count == len(words) > 1 and words[0] != "the" and words[-1] in TITLES_THAT_ARE_SURNAMES:
        count -= 1
    titles, rest = tuple(word for word in words[:count] if word != "the"), words[count:]
    if rest[:1] == ["of"] and words[0] != "the":
        # In "Secretary of State Ann J. Ross", a name follows the office.
        full = [word for word in rest if len(word) > 1]
        rest = full[-2:] if len(full) > 3 and {"of", "for", "the", "and"}.isdisjoint(full[-3:]) else rest
    seat = " ".join(name_words("".join(company)))
    if not rest or rest[0] in ("of", "for") or words[0] == "the" or not re.search(r".\D$", rest[-1]):
        # An office, or a numbered speaker: only the whole of it tells people apart.
        return Name(titles, (), (), " ".join(words).removeprefix("the "), seat)
    if "of" in rest:
        rest, seat = rest[: rest.index("of")], " ".join(rest[rest.index("of") + 1 :])
    initials = tuple(word for word in rest[:-1] if len(word) == 1)
    return Name(titles, tuple(word for word in rest[:-1] if len(word) > 1), initials, rest[-1], seat)


def mentions(text: str, label: str) -> bool:
    """Tell whether the person's surname or first name stands in the text."""
    name, capitalised = parse_name(label), " ".join(re.findall(r"\b[A-ZÀ-Þ][\w'’-]+", text))
    return not {name.surname, *name.given[:1]}.isdisjoint(name_words(capitalised))


def addresses(sentence: str, label: str) -> bool:
    """Tell whether the sentence speaks to the person by name, or by their title with no other name."""
    titles = set(parse_name(label).titles) - {"mr", "mrs", "ms"}
    calls = _VOCATIVE.findall(sentence[:1000]) + re.findall(r"^(?:For|To) ([^:]{1,80}):", sentence)
    called = (each for call in calls for each in call.split(" and "))
    bare = (set(name_words(each)) - {"and", "so", "the", "mr", "madam"} for each in called)
    return mentions(" ".join(calls), label) or (bool(titles) and titles in bare)

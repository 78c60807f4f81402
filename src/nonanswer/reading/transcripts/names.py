"""What a speaker's name looks like, and its parts."""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from nonanswer._util.text import SHORT_TITLES, word_set
from nonanswer.classifiers.encoder.asking import LEAD_IN
from nonanswer.reading.transcripts.model import UNKNOWN

ABBREVIATED_TITLES = word_set(SHORT_TITLES.lower())
TITLES = ABBREVIATED_TITLES - {"st"} | word_set("""
    the miss madam madame sir dame lord lady baroness doctor professor senator representative
    congressman congresswoman delegate governor mayor president vice prime minister chancellor premier
    secretary press chair chairman chairwoman chairperson cochair ranking member speaker deputy leader
    general admiral colonel captain major lieutenant sergeant chief judge justice attorney ambassador
    director administrator commissioner councillor councilmember councilman councilwoman reverend father
    rabbi bishop king queen prince princess pope taoiseach acting assistant under former inspector
    sheriff officer agent moderator""")
_JOINERS = word_set("of for the and & to on")
_PARTICLES = _JOINERS | word_set("de del della der den di da du dos la le van von bin al el ten ter y")
_SUFFIXES = word_set("jr sr ii iii mp msp mla qc kc phd md esq")
# Words that come before a colon, or stand alone on a line, without being anybody.
_NOT_NAMES = word_set("""
    ok okay yes no well so now but and or if because look listen see again also then here there this
    that these it i we you they my our your what why how when where who which thank thanks please sorry
    good hello hi first second third fourth finally lastly next one two three number point step part
    section chapter item note notes nb ps update updated correction source sources subject re cc from to
    date time title topic topics location venue place duration length generated created published posted
    aired tags category keywords summary transcript transcription file audio video image photo caption
    credit copyright citation contents agenda speakers participants witnesses attendees present members absent
    segments language url http https link email phone fax tel page appendix exhibit example quote
    warning disclaimer related read watch share more follow for in on at by with prepared presentation
    questions answers resolved ordered action fact bottom translation dear""")
_NOT_PEOPLE = word_set("""
    participants remarks session section statement statements contents transcript call conference release
    question questions answer answers summary keywords file date time is are was""")
_CHORUS = re.compile(r"(?:several |some )?(?:(?:hon\. )?members|noble lords)", re.IGNORECASE)
_SHARED = re.compile(
    r"q|question|>>|(?:unidentified|unknown|unnamed)\b.*|(?:an? )?(?:reporter|journalist|correspondent|"
    r"questioner|voice|audience(?: member)?|participant|(?:fe)?male(?: speaker| voice)?|"
    rf"(?:hon\. )?member|{_CHORUS.pattern})",
    re.IGNORECASE,
)
_ANSWERS = re.compile(r"a(?: \(.+\))?|answer|interviewee|the (?:witness|deponent)", re.IGNORECASE)
_DATE = re.compile(
    r"(?i)(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)\w*\.? \d"
    r"|(?:mon|tues|wednes|thurs|fri|satur|sun)day\b"
)
_ASIDE = re.compile(r"\s?[(\[][^()\[\]]*[)\]]")


class Name(NamedTuple):
    """`Mr. John Q. Miller of Ohio`, as lower-case titles, given names, initials, surname and seat."""

    titles: tuple[str, ...]
    given: tuple[str, ...]
    initials: tuple[str, ...]
    surname: str
    seat: str


def is_shared(label: str) -> bool:
    """Whether the label, like `Q`, may stand for a different person each time."""
    return label == UNKNOWN or _SHARED.fullmatch(label) is not None


def is_chorus(label: str) -> bool:
    """Whether the label stands for a chamber that calls out together."""
    return _CHORUS.fullmatch(label) is not None


def is_question(label: str) -> bool:
    """Whether the label itself says that a question follows."""
    return label.casefold() in ("q", "question")


def is_answer(label: str) -> bool:
    """Whether the label itself says that its speaker answers: `A`, `A (ANN ROSS)` or `THE WITNESS`."""
    return _ANSWERS.fullmatch(label) is not None


def without_description(label: str) -> str:
    """`ANN ROSS (D-OH), SENATOR` is `ANN ROSS`. `Ross, Ann` and `Guest (2)` are whole names."""
    if label == UNKNOWN or re.search(r"\(\d+\)$", label):
        return label
    head, comma, rest = _ASIDE.sub("", label).partition(",")
    inverted = len(head.split()) == 1 and len(rest.split()) <= 2 and not rest.isupper()
    return (head + comma + rest if inverted else head).strip() or label


def name_words(text: str) -> list[str]:
    plain = "".join(c for c in unicodedata.normalize("NFKD", text) if not unicodedata.combining(c))
    return re.findall(r"\w+(?:['-]\w+)*", plain.replace("’", "'").casefold())


@lru_cache(maxsize=4096)
def is_name(text: str) -> bool:
    """Whether the text is capitalised like a name or an office, and is no common lead-in."""
    words, plain = text.split(), name_words(text)
    if not plain or len(words) > 14 or not text[0].isalpha() or words[-1] in _PARTICLES:
        return False
    if words[0] in _JOINERS:
        return False
    if (len(words) > 6 and plain[0] not in TITLES) or _DATE.match(text):
        return False
    if plain[0] in _NOT_NAMES and not (len(plain) > 1 and plain[1] in TITLES):
        return False
    if _NOT_PEOPLE.intersection(plain) or (len(plain) == 1 and plain[0] in ABBREVIATED_TITLES | {"the"}):
        return False
    return is_shared(text) or all(
        re.fullmatch(r"[\w.,'’&#/\"“”-]+", word) and (word in _PARTICLES or not word.islower())
        for word in words
    )


@lru_cache(maxsize=4096)
def parse_name(label: str) -> Name:
    surname, _, given = without_description(label).partition(",")
    words = [word for word in name_words(f"{given} {surname}") if word not in _SUFFIXES]
    count = next((i for i, word in enumerate(words) if word not in TITLES), len(words))
    if count == len(words) > 1 and words[0] != "the" and words[-1] in ("king", "bishop", "pope", "major"):
        count -= 1
    titles, rest = tuple(word for word in words[:count] if word != "the"), words[count:]
    if rest[:1] == ["of"] and words[0] != "the":
        # In "Secretary of State Ann J. Ross", a name follows the office.
        full = [word for word in rest if len(word) > 1]
        rest = full[-2:] if len(full) > 3 and _JOINERS.isdisjoint(full[-3:]) else rest
    if (
        not rest
        or rest[0] in ("of", "for")
        or words[0] == "the"
        or len(rest[-1]) == 1
        or rest[-1][-1].isdigit()
    ):
        # An office, or a numbered speaker: only the whole of it tells people apart.
        return Name(titles, (), (), " ".join(words).removeprefix("the "), "")
    seat = ""
    if "of" in rest:
        rest, seat = rest[: rest.index("of")], " ".join(rest[rest.index("of") + 1 :])
    initials = tuple(word for word in rest[:-1] if len(word) == 1)
    return Name(titles, tuple(word for word in rest[:-1] if len(word) > 1), initials, rest[-1], seat)


def addressed_at(speaker: str, text: str, present: Iterable[str]) -> list[int]:
    """Where the text speaks to this person by name, or by a title that nobody else `present` holds."""
    name = parse_name(speaker)
    namesake = any(parse_name(other).titles == name.titles for other in present if other != speaker)
    title = "" if namesake or ABBREVIATED_TITLES.issuperset(name.titles) else " ".join(name.titles).title()
    forms = [re.escape(word) for word in (name.surname, *name.given[:1]) if word]
    forms += [rf"(?:mr|madam)\.? {title}"] if title else []
    called = rf"(?:(?:[A-Z][\w.]{{0,20}} ){{0,3}}(?i:{'|'.join(forms) or '(?!)'})|{title or '(?!)'})"
    opening = rf"(?:^|[.?!,:—–-] ?|\b(?i:and|so|then|maybe|know|for|you) ){called}(?=[,:]| ?[—–]| -)"
    closing = rf"(?:, |\bfor |\bto you ){called}[.?]"
    # Only at the start of a sentence: "When you wrote to the Minister, ..." is put to somebody else.
    turning = rf"(?:^|[.?!] )(?i:{LEAD_IN}(?:(?:\w+ ){{1,2}}question )?(?:to|for) the ){called}(?=[,:])"
    return [match.end() for match in re.finditer(f"{opening}|{closing}|{turning}", text)]

"""What a speaker's name looks like, and its parts."""

import re
import unicodedata
from functools import lru_cache

from nonanswer._util.text import SHORT_TITLES, word_set
from nonanswer.reading.transcripts.records import UNKNOWN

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


def is_shared(label: str) -> bool:
    """Whether the label, like `Q`, may stand for a different person each time."""
    return label == UNKNOWN or _SHARED.fullmatch(label) is not None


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

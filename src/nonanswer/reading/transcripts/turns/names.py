"""What a speaker's name looks like."""

import re
from functools import lru_cache
from pathlib import Path

from nonanswer._util.names import ABBREVIATED_TITLES, TITLES, name_words, names_nobody
from nonanswer._util.text import word_set

PHONE = r"\+?(?:[\d*][() -]{0,2}){9,14}[\d*]"
ORDINARY = word_set(Path(__file__).with_name("ordinary_words.txt").read_text(encoding="utf-8"))
_JOINERS = word_set("of for and & to on")
_PARTICLES = _JOINERS | word_set("the de del della der den di da du dos la le van von bin al el ten ter y")
_LEAD_INS = word_set("""
    ok okay yes no well so now but and or if because look listen again also then here there this that it i we
    you they my our what why how when where who thank thanks please good first second third finally next one
    two three number point step phase option part section item note title subject topic date source for in
    correction citation disclaimer related""")
"""These open a sentence or a list. One is a speaker only if it recurs as the document's other labels do."""
_SUMS_UP = re.compile(r"(?i) (?:line|answer|point|version)$")


def without_description(label: str) -> str:
    """`ANN ROSS (D-OH), SENATOR` is `ANN ROSS`. `Ross, Ann` and `Guest (2)` are whole names."""
    head, comma, rest = re.sub(r"\s?(?!\(\d+\)$)[(\[][^()\[\]]*[)\]]", "", label).partition(",")
    inverted = len(head.split()) == 1 and len(rest.split()) <= 2 and not rest.isupper()
    return (head + comma + rest if inverted else head).strip() or label


@lru_cache(maxsize=4096)
def is_name(text: str, lead_ins: frozenset[str] = _LEAD_INS) -> bool:
    """Tell whether the text is capitalised like a name or office. A company may follow a dash or a bar."""
    if re.fullmatch(rf"{PHONE}|[\w.+-]+@[\w.-]+|(?!M[RS]|DR|OK|NO|SO)[A-Z]{{2}}", text):
        return True  # Meeting software shows the first two for a caller or a guest. The last are initials.
    words, plain = re.split(r" [-–|@/] ", text)[0].split(), name_words(text)
    if not text[:1].isalpha() or words[0] in _JOINERS | {"the"} or words[-1] in _PARTICLES or not plain:
        return False
    if (plain[0] in lead_ins and TITLES.isdisjoint(plain[1:2])) or (lead_ins and _SUMS_UP.search(text)):
        return False
    most = 14 if plain[0] in TITLES else 6
    fitting = (len(plain) > 1 or plain[0] not in {"the", *ABBREVIATED_TITLES}) and len(words) <= most
    shaped = all(re.fullmatch(r"[\w.,'’&#/\"“”-]+", w) and not w.islower() for w in set(words) - _PARTICLES)
    return fitting and (shaped or (text[0].isupper() and is_role(text)))


def is_role(name: str) -> bool:
    """Tell whether the name is like `Operator`, `Audience member` or `Some hon. Members`."""
    word = re.sub(r"(?i)^(?:an?|some|several) |(?<=member)s$", "", name)
    return name == "Noble Lords" or (len(word) > 2 and not re.match("[Tt]he ", name) and names_nobody(word))

"""The words of a speaker's label: titles, and whether any of them names a person."""

import re
import unicodedata

from nonanswer._util.text import word_set

ABBREVIATED_TITLES = word_set(
    "mr mrs ms mx dr prof sen rep gov gen adm lt col sgt capt rev hon amb sec st rt pres maj brig cmdr det"
)
TITLES = ABBREVIATED_TITLES - {"st"} | word_set("""
    the miss madam madame sir dame lord lady baroness doctor professor senator representative
    congressman congresswoman delegate governor mayor president vice prime minister chancellor premier
    secretary press chair chairman chairwoman chairperson cochair ranking member speaker deputy leader
    general admiral colonel captain major lieutenant sergeant chief judge justice attorney ambassador
    director administrator commissioner councillor councilmember councilman councilwoman reverend father
    rabbi bishop king queen prince princess pope taoiseach acting assistant under former inspector
    sheriff officer agent moderator""")
TITLES_THAT_ARE_SURNAMES = word_set("king bishop pope major prince lord judge justice")
_PARTS = word_set("""
    q question questioner answer answerer interviewer interviewee respondent witness deponent defendant
    plaintiff counsel court clerk host anchor presenter guest caller panelist panellist participant
    attendee candidate reporter journalist correspondent analyst operator interpreter translator
    spokesman spokeswoman spokesperson official officials senior administration executive ceo cfo
    treasurer first tanaiste company management unidentified unknown unnamed male female man woman
    person voice audience spk channel ch me them""")


def name_words(text: str) -> list[str]:
    """Split a name into lower-case words without accents."""
    plain = "".join(c for c in unicodedata.normalize("NFKD", text) if not unicodedata.combining(c))
    return re.findall(r"\w+(?:['-]\w+)*", plain.replace("’", "'").casefold())


def names_nobody(label: str) -> bool:
    """Tell whether a label gives only an office, a part or a number: `THE PRESIDENT`, `A`, `SPEAKER_00`.

    Such a label is one person only within its own source.
    """
    words = [word for word in name_words(re.sub(r"[\d_-]+", " ", label)) if len(word) > 1]
    if words[:1] == ["the"] and "(" not in label:
        return True
    if words and words[-1] in TITLES_THAT_ARE_SURNAMES and words[-2:] != ["chief", "justice"]:
        return False
    # What follows "of" or "for" is a department, unless a name comes after it.
    joint = next((i for i, word in enumerate(words) if word in ("of", "for")), len(words))
    if len(words) - joint > 3:
        return False
    return all(word in TITLES or word in _PARTS for word in words[:joint])

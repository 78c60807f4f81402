"""Whether a sentence asks for something."""

import re

AUXILIARY = (
    r"(?:(?:is|are|was|were|do|does|did|has|have|had|would|should|could)(?:n't)?|can(?:'t)?|will|won't|shall)"
)
WH_WORD = r"(?:what|why|how|when|where|who|whom|whose|which)"
LEAD_IN = (
    r"(?:(?:and|but|so|or|then|also|just|now|well|okay|ok|oh|um|uh|maybe|perhaps|first(?:ly)?|second(?:ly)?|"
    r"finally|lastly|quickly|briefly|again|sir|please|i[ ]guess|i[ ]mean|you[ ]know|all[ ]right)\b[ ,]*){0,6}"
)
_START = rf"^\W{{0,4}}{LEAD_IN}"
_CLAUSE = rf"(?:^\W{{0,4}}|[,:;—–][ ]?|--[ ]?){LEAD_IN}"
_SUBJECT = r"(?:you|he|she|they|we|there|it|that|this|the|your|any\w*|mr|mrs|ms|president|i)"
_TELL = (
    r"(?:tell|explain|describe|clarify|elaborate|comment|talk|speak|discuss|share|give|provide|walk|help|"
    r"update|expand|address|outline|confirm|respond|touch|unpack|remind|quantify|state|identify|list|spell)\b"
)
_WANTED = (
    r"(?:thought|view|take|colou?r|comment|sense|update|perspective|reaction|response|insight|detail)s?\b"
)
_WHETHER = rf"(?:if|whether|{WH_WORD})\b"

_INVERTED = re.compile(
    rf"""{_START} (?:
        # Not "Do the right thing", "Had I known" or "So did you."
        (?! (?:do|don't|have)\ (?:it|that|this|the|your|any) | (?:had|were|should)\ (?:i|we|it)\b
            | (?<=so\ )\w+\ \w+\W*$ )
        {AUXILIARY}\ {_SUBJECT}\b
      | (?:why|how)\ {AUXILIARY}\ \w | (?:what|how)\ about\b
      | (?: {WH_WORD} | to\ what\ (?:extent|degree) | (?:how|what|which)\ (?!{_SUBJECT}\b)\w+ )
        (?:\ {AUXILIARY}|'s)\ {_SUBJECT}\b )""",
    re.VERBOSE,
)
_REQUESTS = (
    rf"{_CLAUSE}(?:can|could|would|will) you\b",
    rf"(?<!\bis), {LEAD_IN}(?:{WH_WORD} )?(?:do|does|did|are|is|was|were|has|have)"
    r" (?:you|there|s?he|(?<=s )it)\b",
    rf"{_CLAUSE}(?:wondering|curious)\b",
    r"\b(?:i|we)(?:'m|'re| am| was| were)? (?:\w+ ){0,2}wonder(?:ing|ed)?\b",
    r"\bi(?:'m| am| was|'d be| would be) (?:\w+ ){0,2}"
    rf"(?:curious|interested (?:in (?:your|hearing|knowing|{WH_WORD})|to (?:hear|know)))",
    r"\b(?:like|love|wanted|want|hoping|trying) to (?:just |better )?"
    rf"(?:(?:know|understand|hear|ask(?: you)?) {_WHETHER}|(?:hear|get|ask for) (?:\w+ ){{0,2}}{_WANTED})",
    rf"\b(?:hoping|hope) (?:that )?you (?:could|can|might) (?:\w+ )?{_TELL}",
    rf"\b(?:(?:like|ask) you to|if you (?:could|can|would)) (?:\w+ ){{0,2}}{_TELL}",
    rf"\b(?:please|maybe) (?:just |you (?:can|could) )?{_TELL}",
    rf"\b(?:appreciate|welcome) (?:your|any) {_WANTED} (?:on|about)\b",
    rf"\b(?:my|the) (?:\w+ )?question (?:\w+ ){{0,3}}(?:is|be)[,:]? (?:\w+ly )?(?:{_WHETHER}|{AUXILIARY}\b)",
    r"\b(?:begs|raises) the (?:\w+ )?question (?:of )?whether\b",
    rf"{_START}(?:\w+, {LEAD_IN})?any (?:\w+ ){{0,2}}{_WANTED} (?:on|about|around|there|you)\b",
    rf"(?:{_START}|, {LEAD_IN})(?:tell|give|walk|update|remind) (?:us|me|the (?:jury|court|committee))\b"
    r"(?! a (?:break|second|minute|moment))",
    rf"(?:{_START}|, {LEAD_IN})help (?:us|me) (?:to )?(?:understand|think|with)\b",
    rf"{_START}(?:explain|describe|clarify|elaborate|(?:state|spell) your|(?:talk|speak) (?:a|about) )",
    # Questions tabled in a parliament.
    r"^(?:\d+\. )?(?:(?:mrs?|ms|dr|miss) (?:[\w'-]+ ){1,3})?(?:asked|to ask) (?:the|his|her) (?:\w+ ){0,2}"
    r"(?:minister|secretary|chancellor|majesty's|taoiseach|government|executive)\b",
    r"^(?:[a-z]?\d+\. )?if (?:he|she|they) will (?:make|list|take|bring|publish|meet|hold)\b",
    r"^(?:[a-z]?\d+\. )?(?:what (?:\w+ ){0,2}(?:steps|assessment|discussions|plans|progress|estimate)|"
    r"whether) (?:s?he|they|his|her|the)\b(?!.*,)",
)
_REQUEST = re.compile("|".join(_REQUESTS))


def normalise(sentence: str) -> str:
    """The sentence as the patterns for speech expect it: lower case, with plain apostrophes and spaces."""
    return " ".join(sentence.casefold().replace("’", "'").split())


def is_inverted(sentence: str) -> bool:
    """Whether the sentence opens in a question's word order, as in `And why did you`."""
    return _INVERTED.match(normalise(sentence[:200])) is not None


def asks(sentence: str) -> bool:
    """Whether it has a question mark, a question's word order, or the wording of a request."""
    return "?" in sentence or is_inverted(sentence) or _REQUEST.search(normalise(sentence)) is not None

"""Whether a sentence asks for something."""

import re

AUXILIARY = r"(?:(?:is|are|was|were|do|does|did|has|have|had|would|should|could)(?:n't)?|can(?:'t)?|will|won't|may|shall)"
WH_WORD = r"(?:what|why|how|when|where|who|whom|whose|which)"
LEAD_IN = (
    r"(?:(?:and|but|so|or|then|also|just|now|well|okay|ok|um|uh|maybe|perhaps|first(?:ly)?|second(?:ly)?|finally|"
    r"lastly|quickly|briefly|again|sir|please|i guess|i mean|you know|all right)\b[ ,]*){0,6}"
)
_SUBJECT = r"(?:you|he|she|they|we|there|it|that|this|the|your|any\w*|mr|mrs|ms|president|i)"
_CLAUSE_START = r"(?:^\W{0,4}|[,:;—–] ?|-- ?)"
_TELL = (
    r"(?:tell|explain|describe|clarify|elaborate|comment|talk|speak|discuss|share|give|provide|walk|take us|help|"
    r"update|expand|address|outline|confirm|respond|touch|unpack|remind|quantify|say|state|identify|list|name|spell)"
)
_WANTED = r"(?:thoughts?|views?|take|colou?r|comments?|sense|updates?|perspectives?|reactions?|response|insights?|details?)"

_INVERTED = re.compile(
    rf"""^\W{{0,4}} {LEAD_IN}
         (?: (?!(?:do|don't|have)\ (?:it|that|this|the|your|any)|(?:had|were|should)\ (?:i|we|it)\b|may\b)
             {AUXILIARY}\ {_SUBJECT}\b
           | (?:{WH_WORD}|to\ what\ (?:extent|degree)|(?:how|what|which)\ (?!i\b|we\b|you\b|s?he\b|they\b|it\b|th)\w+)
             (?:\ {AUXILIARY}|'s)\ {_SUBJECT}\b )""",
    re.VERBOSE,
)
_REQUEST = re.compile(
    rf"""{_CLAUSE_START} {LEAD_IN} (?:can|could|would|will)\ you\b
      | \b(?:i|we)(?:'m|'re|\ am|\ was|\ were)?\ (?:\w+\ ){{0,2}}wonder(?:ing|ed)?\b
      | {_CLAUSE_START} {LEAD_IN} (?:wondering|curious)\b
      | \bi(?:'m|\ am|\ was|'d\ be|\ would\ be)\ (?:\w+\ ){{0,2}}(?:curious|interested\ (?:in\ (?:your|hearing|knowing)|to\ (?:hear|know)))
      | \b(?:like|love|wanted|want|hoping|trying)\ to\ (?:just\ |better\ )?
          (?: (?:know|understand|hear|see|ask(?:\ you)?)\ (?:if|whether|{WH_WORD})\b
            | (?:hear|get|have|know|ask\ for)\ (?:\w+\ ){{0,2}}{_WANTED}\b | hear\ (?:more|you)\b )
      | \b(?:hoping|hope)\ (?:that\ )?you\ (?:could|can|might)\ (?:\w+\ )?{_TELL}\b
      | \b(?:like|ask|want)\ you\ to\ (?:\w+\ )?{_TELL}\b
      | \bif\ you\ (?:could|can|would)\ (?:\w+\ ){{0,2}}{_TELL}\b
      | \b(?:appreciate|welcome)\ (?:your|any)\ {_WANTED}\ (?:on|about)\b
      | \b(?:my|the)\ (?:\w+\ )?question\ (?:\w+\ ){{0,3}}(?:is|would\ be)[,:]?\ (?:if|whether|{WH_WORD}|{AUXILIARY})\b
      | ^\W{{0,4}} {LEAD_IN} any\ (?:\w+\ ){{0,2}}{_WANTED}\b
      | ^(?:\d+\.\ )?(?:[\w.'-]+\ ){{0,4}}(?:asked|to\ ask)\ (?:the|his|her)\ (?:\w+\ ){{0,2}}
          (?:minister|secretary|chancellor|majesty's|taoiseach|government|executive)\b
      | ^(?:[a-z]?\d+\.\ )?if\ (?:he|she|they)\ will\b
      | ^(?:[a-z]?\d+\.\ )?(?:what|whether)\b.{{0,120}}\b(?:he|she|department|government)\ (?:is|has|plans|will)\ (?:tak|had|made|to)
      | (?:^\W{{0,4}}|,\ ) {LEAD_IN}
          (?: (?:tell|give|walk|take|show|update|remind)\ (?:us|me|the\ (?:jury|court|committee))\b(?!\ a\ (?:break|second|minute))
            | help\ (?:us|me)\ (?:to\ )?(?:understand|think|with)\b )
      | ^\W{{0,4}} {LEAD_IN} (?:explain|describe|clarify|elaborate|(?:state|spell)\ your|(?:talk|speak)\ (?:a\ |to\ |about\ ))
      | \b(?:please|maybe)\ (?:just\ |you\ (?:can|could)\ )?{_TELL}\b""",
    re.VERBOSE,
)


def normalise(sentence: str) -> str:
    """The sentence as the patterns for speech expect it: lower case, with plain apostrophes and spaces."""
    return " ".join(sentence.casefold().replace("’", "'").split())


def is_inverted(sentence: str) -> bool:
    """Whether the sentence opens in a question's word order, as in `And why did you`."""
    return _INVERTED.match(normalise(sentence)) is not None


def asks(sentence: str) -> bool:
    """Whether it has a question mark, a question's word order, or the wording of a request."""
    return "?" in sentence or is_inverted(sentence) or _REQUEST.search(normalise(sentence)) is not None

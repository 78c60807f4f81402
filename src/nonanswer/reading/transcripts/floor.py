"""Talk about the talking: thanks, greetings, handing over the floor, and being cut short."""

import re

from nonanswer.asking import LEAD_IN, normalise
from nonanswer.reading.transcripts.names import TITLES, name_words
from nonanswer.text import sentences, word_set

_DIRECTIONS = re.compile(
    r"\[[^\[\]]{0,200}\]|\((?:laugh|applau|inaud|crosst|cross-t|off.mi|via )[^()]{0,40}\)", re.I
)
_COURTESY = re.compile(
    rf"""\W{{0,4}} {LEAD_IN} (?:
        (?:(?:great|yes|yeah|hi|hey|many),?\ )? (?:thanks|thank\ you)\b(?!.*(?:\?|\bbut\b)) .{{0,60}}
      | (?:good\ (?:morning|afternoon|evening|night|to\ see)|hello|hi|hey|welcome|congrat\w+|bye)\b[^?]{{0,40}}
      | (?:[\w.]+,\ )? how(?:\ are|'re)?\ (?:you|ya)(?:\ all)?(?:\ doing)?(?:\ today|\ this\ \w+)?(?:,\ [\w.\ ]{{1,20}})?
      | how's\ it\ going | have\ a\ (?:good|great|nice)\ \w+ | (?:i\ )?appreciate\ (?:it|that)
      | (?:i'm\ )?sorry | excuse\ me | pardon(?:\ me)? | go\ raibh.{{0,60}} )\W*""",
    re.VERBOSE,
)
_HANDOVER = re.compile(
    r"""\bgo\ ahead(?!\ (?:and|with))\b | \b(?:next|last|final|first)\ question(?:\ (?:comes|is\ from|will\ come|goes)|\W*$)
      | \byour\ line\ is | \b(?:is|are)\ (?:now\ )?recognized | \bchair\ (?:now\ )?recognizes | \byield\ back
      | \btime\ (?:has\ expired|is\ up) | ^(?:the\ )?gentle(?:man|woman|lady)\ from\b | ^i\ call\b | ^over\ to\ you
      | ^(?:i'll|i\ will|we'll|let's|let\ me)\ (?:come|go)\ (?:back\ )?to\ (?:you|the\ back) | ^in\ the\ (?:back|middle|front)\W*$""",
    re.VERBOSE,
)
# Questions about the proceedings, not about their subject.
_PROCEDURE = re.compile(
    r"""\b(?:can|could|do)\ (?:you|every\w+)\ (?:all\ |guys\ )?(?:hear|see)\ (?:me|us|my\ screen)\b | \bam\ i\ (?:on|audible|muted)\b
      | \b(?:can|could|may|might)\ (?:i|we)\ (?:\w+\ ){0,2}(?:follow\ up|ask|finish|respond|continue|proceed|interrupt|approach|squeeze|
           (?:have|get|do)\ (?:one|a|another)\ (?:more|follow|quick|second|moment))\b
           (?!.*(?:\b(?:what|why|how|when|where|who|whether|if|your|for)\b|[,:—]\ ?(?:do|is|are|will|does|did|has|have)\b)).{0,45}$
      | \b(?:will|would)\ (?:the|my)\ [\w.\ ]{1,30}\ (?:yield|give\ way)\b
      | \b(?:any|other|more|further)\ (?:questions|objections?|discussion)\W*$ | \ball\ (?:those\ )?in\ favou?r\b
      | \b(?:is\ there|do\ i\ (?:have|hear))\ (?:a\ (?:second|motion)|objection)\W*$ | \b(?:call|take)\ the\ roll\b
      | \bwho(?:'s|\ is)\ next\b | ^any(?:one|body)(?:\ else)?\W*$ | \bhow\ much\ time\ (?:do\ i|is\ (?:left|remaining))
      | \b(?:speak\ up|repeat\ (?:that|the\ question)|say\ that\ again|read\ (?:that|it|the\ question)\ back)\b.{0,15}$
      | \b(?:turn|pull|use)\ (?:on\ )?(?:the|your)\ mic | \blet\ (?:him|her|me)\ (?:finish|answer|speak)\b
      | \b(?:solemnly\ )?swear\ (?:or\ affirm|that\ the\ testimony) | ^\W*(?:(?:are\ )?(?:you|we)\ )?(?:all\ )?ready\W*$""",
    re.VERBOSE,
)
_NODS = word_set("""
    yes yeah yep no okay ok sure right mm-hmm mm-hm mhm uh-huh hmm oh ah um uh well all alright great good fine
    got it i see so and but please sir ma'am of course absolutely exactly true understood""")
_NOT_CALLS = word_set("""
    what why how when where who which really never ever yes no not nothing none any and but or so is are was were do
    did does will would can you i we he she they it that this there still today tomorrow now correct true absolutely
    sure certainly exactly maybe perhaps probably possibly indeed definitely always both neither yeah yep nope""")
_BROKEN = re.compile(r"""(?:[—–-]|\.\.\.|…)["'”’ ]*$""")
_RESUMED = re.compile(r"[—–…-]|\.\.\.|[\[(]continuing")


def spoken(text: str) -> str:
    """The text without its stage directions."""
    return _DIRECTIONS.sub("", text).strip()


def word_count(text: str) -> int:
    return len(re.findall(r"\w+(?:['’-]\w+)*", spoken(text)))


def is_broken(text: str) -> bool:
    """Whether it stops in mid-sentence."""
    return _BROKEN.search(spoken(text)[-12:]) is not None or text.endswith("]") and "[crosstalk" in text[-25:]


def resumes(text: str) -> bool:
    """Whether it picks up in mid-sentence."""
    return _RESUMED.match(text) is not None


def is_nod(text: str) -> bool:
    """Whether it is no more than `Mm-hmm` or `Yeah, sure`."""
    return len(text) < 60 and _NODS.issuperset(name_words(spoken(text)))


def is_call(sentence: str) -> bool:
    """Whether it is only a name, as in a roll call or `And President Ross?`"""
    words = re.sub(r"^(?:and|now|okay|all right),? (?=\S+ \S)", "", spoken(sentence), flags=re.I).split()
    plain = name_words(" ".join(words))
    if not 0 < len(plain) <= 5 or _NOT_CALLS.intersection(plain):
        return False
    return all(word[0].isupper() for word in words) and (len(plain) < 4 or plain[0] in TITLES)


def is_courtesy(sentence: str) -> bool:
    return len(sentence) < 200 and _COURTESY.fullmatch(normalise(spoken(sentence))) is not None


def is_procedure(sentence: str) -> bool:
    return len(sentence) < 300 and _PROCEDURE.search(normalise(sentence)) is not None


def _gives_floor(sentence: str) -> bool:
    return word_count(sentence) < 25 and _HANDOVER.search(normalise(sentence)) is not None


def hands_over(text: str) -> bool:
    """Whether it ends by giving somebody else the floor."""
    last = sentences(text[-300:])[-2:]
    return any(map(_gives_floor, last)) or (bool(last) and is_call(last[-1]) and not is_nod(last[-1]))


def is_housekeeping(text: str) -> bool:
    """Whether it holds nothing but thanks, nods, names and handing over."""
    return len(text) < 400 and all(
        is_nod(s) or is_courtesy(s) or is_call(s) or _gives_floor(s) or is_procedure(s)
        for s in sentences(text)
    )


def passes_over(reply: str) -> bool:
    """Whether a would-be reply only closes the session or calls on somebody else."""
    parts = sentences(reply)
    said = any(re.match(r"\W*(?:yes|no|absolutely|of course)\b", normalise(part)) for part in parts)
    moves_on = any(_gives_floor(part) or re.match(r"\W*(?:okay, )?thank", normalise(part)) for part in parts)
    return moves_on and not said and is_housekeeping(reply)

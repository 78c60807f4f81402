"""Talk about the talking: thanks, greetings, handing over the floor, and being cut short."""

import re

from nonanswer._util.text import sentences, word_set
from nonanswer.classifiers.encoder.asking import LEAD_IN, normalise
from nonanswer.reading.transcripts.names import TITLES, name_words

_DIRECTIONS = re.compile(
    r"\[[^\[\]]{0,200}\]|\((?:laugh|applau|inaud|crosst|cross-t|off.mi|via )[^()]{0,40}\)", re.I
)
_COURTESIES = (
    r"(?:(?:great|yes|yeah|hi|hey|many),? )?(?:thanks(?! to)|thank you)\b(?!.*(?:\?|\bbut\b)).{0,60}",
    r"(?:good (?:morning|afternoon|evening|night|to see)|hello|hi|hey|welcome|congrat\w+|bye)\b[^?]{0,40}",
    r"(?:[\w. ]{1,25}, )?how(?: are|'re)? (?:you|ya)(?: all)?(?: doing)?(?: today| this \w+)?(?:, [\w. ]+)?",
    r"how's it going|have a (?:good|great|nice) \w+|(?:i )?appreciate (?:it|that)",
    r"(?:i'm )?sorry|excuse me|pardon(?: me)?|go raibh.{0,60}",
)
_YOUR_TURN = (
    r"\bwhy don't you (?:start|take (?:that|this|it)|go first)\b"
    r"|^(?:\w+, )?(?:do )?you want to (?:take|start|answer)(?: (?:that|this|it))?(?: one)?\W*$"
)
_HANDOVERS = (
    rf"(?:^\W*{LEAD_IN}|, {LEAD_IN}|\byou (?:can|may) )go ahead(?! (?:and|with))\b",
    r"\b(?:next|last|final|first) question(?: (?:comes|is from|will come|goes)|\W*$)",
    r"\byour line is|\b(?:is|are) now recognized|\brecognized for \w+ minutes|\bchair (?:now )?recognizes",
    r"\byou may (?:now )?(?:proceed|begin)\b|\bthe floor is yours\b",
    r"\byield back|\btime (?:has expired|is up)|^(?:the )?gentle(?:man|woman|lady) from [\w,. ]{1,35}\W*$",
    r"^(?:order|(?:prime )?minister|secretary of state)\W*$",
    r"^i call (?!on|for|it|that)|^over to you",
    r"^(?:i'll|i will|we'll|let's|let me) (?:come|go) (?:back )?to (?:you|the back)\b(?! (?:on|with))",
    _YOUR_TURN,
)
# Questions about the proceedings, not about their subject.
_PROCEDURES = (
    r"\b(?:can|could|do) (?:you|every\w+) (?:all |guys )?(?:hear|see) (?:me|us|my screen)\b",
    r"\b(?:(?:can|could|may|might) i|if i (?:can|could|may)) (?:\w+ ){0,2}"
    r"(?:follow|ask|finish|respond|continue|proceed|interrupt|approach|squeeze|(?:have|get|do) (?:one|a))\b"
    r"(?!.*(?:\b(?:what|why|how|when|where|who|whether|if|your|you to)\b|[,:—] ?(?:do|is|are|will|did|has)))"
    r"[^—]{0,65}$",
    r"\b(?:will|would) (?:the|my) [\w. ]{1,30} (?:yield|give way)\W*$|\b(?:call|take) the roll\b",
    rf"^\W*{LEAD_IN}(?:(?:are|is) there )?any (?:\w+ )?(?:questions|objections?|discussion)\W*$",
    rf"^\W*{LEAD_IN}(?:all (?:those )?in favou?r|(?:is there|do i (?:have|hear)) a (?:second|motion)\W*$)",
    rf"^\W*{LEAD_IN}(?:who(?:'s| is) next|any(?:one|body)(?: else)?|(?:(?:are )?(?:you|we) )?ready)\W*$",
    r"\bhow much time (?:do i|is (?:left|remaining))|\bmy turn\W*$|\bpoll for questions",
    r"\bam i (?:on|muted|audible)\W*$",
    r"\b(?:speak up|repeat (?:that|the question)|say that again|read (?:that|it) back)(?:,? please)?\W*$",
    r"\b(?:turn on|pull|use|closer to|into) (?:the|your) mic",
    r"\blet (?:him|her|me) (?:finish|answer)(?:, sir)?\W*$",
    r"\byou (?:want|like|care) to (?:\w+ ){0,2}(?:respond|add anything|finish(?: up)?)\W*$",
    r"\b(?:can|shall|may) we (?:move on|take a break|go off the record)\b",
    r"\b(?:swear or affirm|solemnly swear|swear that the testimony)\b",
)
_LINK = re.compile(
    r"\bjoin(?:s|ing) (?:me|us) (?:now|live|next|from)\b"
    r"|\b(?:i'm|we're|i am|we are) (?:now )?joined (?:now )?by"
    r"|^\W*(?:stay (?:with us|tuned)|don't go away)\W*$"
    r"|\bwe(?:'ll| will) be right back|^(?:and )?when we come back"
    r"|^(?:coming up|up next|still ahead)[,:]|\bafter (?:the|this) (?:short |quick )?break\W*$"
    r"|\byou may (?:now )?proceed\b|\b(?:is|are) (?:now )?recognized for \w+ minutes"
)
_COURTESY = re.compile(rf"\W{{0,4}}{LEAD_IN}(?:{'|'.join(_COURTESIES)})\W*")
_HANDOVER = re.compile("|".join(_HANDOVERS))
_PROCEDURE = re.compile("|".join(_PROCEDURES))
_PAST = re.compile(r"\bdid(?:n't)? (?:you|s?he|they|any\w+) (?!want)")
"""What somebody did is the subject, however much it sounds like procedure: `Did you speak up?`"""
_DELEGATION = re.compile(
    rf"{_YOUR_TURN}|\bi(?:'ll| will) let [\w. ]{{1,30}} (?:take|answer) (?:that|this|it)\b"
)
_PRAISE = re.compile(
    rf"\W*{LEAD_IN}(?:(?:that|this|it)(?:'s| is) an? |what an? )?(?:(?:very|really) )?"
    r"(?:good|great|excellent|fair|important|interesting) question(?:, [\w.]+(?: \w+)?)?\W*"
)
_NODS = word_set("""
    yes yeah yep no okay ok sure right mm-hmm mm-hm mhm uh-huh hmm oh ah um uh well all alright great
    good fine got it i see so and but please sir ma'am of course absolutely exactly true understood""")
_NOT_CALLS = word_set("""
    what why how when where who which really never ever yes no not nothing none any and but or so is are
    was were do did does will would can you i we he she they it that this there still today tomorrow now
    correct true absolutely sure certainly exactly maybe perhaps probably possibly indeed definitely
    always both neither yeah yep nope order thanks""")
_BROKEN = re.compile(r"""(?:[—–-]|\.\.\.|…)["'”’ ]*$""")
_TALKED_OVER = re.compile(r"[\w,] [\[(]cross-?talk[\d: ]*[\])]\.?$", re.IGNORECASE)
_CROSSTALK = re.compile(r"[\[(]cross-?talk", re.IGNORECASE)
_YES_OR_NO = re.compile(r"(?:yes|yeah|yep|no|nope|absolutely|of course|correct)(?:[.,!]|$)", re.IGNORECASE)
_RESUMED = re.compile(r"[—–…-]|\.\.\.|[\[(]continuing")


def spoken(text: str) -> str:
    """The text without its stage directions."""
    return _DIRECTIONS.sub("", text).strip()


def word_count(text: str) -> int:
    return len(re.findall(r"\w+(?:['’-]\w+)*", spoken(text)))


def is_broken(text: str) -> bool:
    """Whether it stops in mid-sentence."""
    end = text[-200:]
    return _BROKEN.search(spoken(end)) is not None or _TALKED_OVER.search(end) is not None


def is_talked_over(text: str) -> bool:
    return _CROSSTALK.search(text) is not None


def resumes(text: str) -> bool:
    """Whether it picks up in mid-sentence."""
    return _RESUMED.match(text) is not None


def runs_on(before: str, after: str) -> bool:
    """Whether one sentence seems to run from `before` into `after`, with no dash to show it."""
    return (before[-1:].isalnum() or before[-1:] == ",") and (after[:1].islower() or after[:1].isdigit())


def is_nod(text: str) -> bool:
    """Whether it is no more than `Mm-hmm` or `Yeah, sure`."""
    return len(text) < 60 and _NODS.issuperset(name_words(spoken(text)))


def is_call(sentence: str) -> bool:
    """Whether it is only a name, as in a roll call or `And President Ross?`"""
    bare = re.sub(r"(?i)^(?:and|now|okay|all right),? (?=\S+ \S)", "", spoken(sentence[:200]))
    words = re.findall(r"\w[\w'’-]*", bare)
    plain = name_words(bare)
    if not 0 < len(plain) <= 5 or _NOT_CALLS.intersection(plain):
        return False
    return all(word[0].isupper() for word in words) and (len(plain) < 4 or plain[0] in TITLES)


def is_courtesy(sentence: str) -> bool:
    return len(sentence) < 200 and _COURTESY.fullmatch(normalise(spoken(sentence))) is not None


def gives_floor(sentence: str) -> bool:
    return len(sentence) < 150 and _HANDOVER.search(normalise(sentence)) is not None


def is_link(sentence: str) -> bool:
    """Whether a host brings somebody on or goes to a break, so that what came before was preamble."""
    return _LINK.search(normalise(sentence[:300])) is not None


def is_formality(sentence: str) -> bool:
    """Whether the sentence is about the occasion, and so is no question even with a question mark."""
    plain = normalise(sentence[-300:])
    procedure = _PROCEDURE.search(plain) is not None and not _PAST.search(plain)
    return (
        procedure
        or is_courtesy(sentence)
        or is_call(sentence)
        or (gives_floor(sentence) and len(sentence) < 60)
    )


def hands_over(text: str) -> bool:
    """Whether it ends by giving somebody else the floor."""
    last = sentences(text[-300:])[-2:]
    return any(map(gives_floor, last)) or (bool(last) and is_call(last[-1]) and not is_nod(last[-1]))


def keeps_order(text: str) -> bool:
    return text.startswith("Order")


def delegates(reply: str) -> bool:
    """Whether it only passes the question to a colleague: `Yes. Ann, do you want to take that?`"""
    parts = sentences(reply) if len(reply) < 200 else []
    rest = [part for part in parts if not _DELEGATION.search(normalise(part))]
    return len(rest) < len(parts) and all(map(is_housekeeping, rest)) and not says_no(reply)


def only_praises(reply: str) -> bool:
    """Whether it says no more than `Great question, Ann. Thanks.`"""
    parts = sentences(reply) if len(reply) < 200 else []
    rest = [part for part in parts if not _PRAISE.fullmatch(normalise(part))]
    return len(rest) < len(parts) and all(map(is_courtesy, rest))


def is_housekeeping(text: str) -> bool:
    """Whether it holds nothing but thanks, nods, names and handing over."""
    return len(text) < 400 and all(is_nod(s) or is_formality(s) or gives_floor(s) for s in sentences(text))


def says_yes_or_no(text: str) -> bool:
    return _YES_OR_NO.match(text) is not None


def says_no(text: str) -> bool:
    return says_yes_or_no(text) and text[:2].casefold() == "no"


def passes_over(reply: str) -> bool:
    """Whether a would-be reply only closes the session or calls on somebody else."""
    if not is_housekeeping(reply):
        return False
    parts = sentences(reply)
    moves_on = any(gives_floor(part) or "thank" in part.casefold() for part in parts)
    return moves_on and not says_yes_or_no(reply) and not (is_call(parts[0]) and not is_nod(parts[0]))

"""The sub-questions of one turn, in the asker's own words."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from nonanswer._util.text import sentence_spans, word_set
from nonanswer.classifiers.encoder.asking import AUXILIARY, LEAD_IN, WH_WORD, asks, is_inverted, normalise
from nonanswer.reading.transcripts.floor import is_formality, is_housekeeping, is_link, spoken, word_count

Span = tuple[int, int]

_FILLER = re.compile(
    rf"\W*{LEAD_IN}(?:right|ok(?:ay)?|all ?right|you (?:know|see)|huh|(?:you know|guess) what)(?:, sir)?\W*"
)
_FILLER_TAG = re.compile(r", (?:right|ok(?:ay)?|all right|you know)\?$")
_TAIL = re.compile(r"\W*(?:or\b|i mean\b|in other words|that is,|like,|meaning\b|yes or no(?:, \w+)?\W*$)")
_SECOND_CLAUSE = re.compile(
    rf"(?:[,;]|—|--) ?and,? (?=(?:(?:also|then|second(?:ly)?|if so|if not),? )?"
    rf"(?:{WH_WORD}(?: \w+)? {AUXILIARY}|{WH_WORD}['’]s"
    rf"|{AUXILIARY} (?:you|s?he|they|we|there|it|that|the))\b)"
)
_POINTER = r"(?:that|this|those|these|they|it)\b(?! (?:administration|government|white house))"
_POINTS_BACK = re.compile(
    rf"""^\W*{LEAD_IN} (?: if\ (?:so|not|it\ is)\b | (?:{WH_WORD}(?:\ \w+)?\ )?{AUXILIARY}\ {_POINTER} )
      | \b(?:that|this|those|these|them|it|so|there
          |response|reaction|comments?|thoughts|agree|respond|explain)
          (?:,?\ (?:at\ all|please|for\ us))? (?:,\ [\w.\ ]{{1,20}})? \W*$
      | \b(?:to|on|of|with|about|for|by|in|from)\ (?:that|those|these|them)\b""",
    re.VERBOSE,
)
# These lean on what came before however much else they say.
_REFERS_BACK = re.compile(
    rf"""^\W*{LEAD_IN} (?: given\ (?:all\ )?th(?:at|is), | (?:is|was|does|would|will)(?:n't)?\ that\b )
      | \b(?:that|those|these|their|such\ an?)\ (?:view|assessment|approach|idea|claim|characteri[sz]ation|
           criticism|comment|statement|concern|report|allegation|figure|number|decision|plan|proposal)s?\b
      | \b(?:by|to|on|with|about)\ that, | \bthat(?:'s|\ is)\ the\ case\b | \bthe\ same\ thing\b""",
    re.VERBOSE,
)
_EMPTY_WORDS = word_set("""
    a an the and but or so if not is are was were do does did has have had will would can could should
    be been you your i we he she they it its that this what why how when where who which to of on in for
    about with there any me us please sir mr president think say tell true correct right case s t m just
    then much many long soon else sort kind like really""")
_ADDRESSED = re.compile(
    r"\b(?:your?|minister|secretary|chairman|friend|gentleman|lady|(?:does|will|can) s?he)\b"
)
_SAME_QUESTION = re.compile(r"\bsame question(?: (?:to|for)\b|,|\W*$)")
# These ask for something only where nothing else in the turn does.
_INVITES = re.compile(
    rf"""{_SAME_QUESTION.pattern.replace(" ", "[ ]")}
      | ^\W*{LEAD_IN} your\ (?:reaction|response|thoughts|comment)s? (?:\ (?:to|on)\ [^,]+|,\ [\w.\ ]+)? \W*$
      | ^\W*{LEAD_IN} (?:some|any|a\ (?:little|bit))\ (?:\w+\ )?(?:colou?r|detail|thoughts)\ (?:on|around)\b
      | \b(?:want|wanted|like)\ to\ ask\b.*\bwhether\b""",
    re.VERBOSE,
)
_SELF_ANSWER = re.compile(r"(?:Because|The answer is|Of course not|I'll tell you)\b")
_LEANS_BACK = re.compile(r"(?:And |But )?(?:That|This|It|They)\b")
_RHETORICAL_AFTER = 60
"""A question that is put to nobody is rhetorical when this many words of statement follow it."""
_MAX_CONTEXT = 600
"""Characters. A run of short questions does not drag along everything before it."""


class Question(NamedTuple):
    """Offsets into the turn. The question's own words are `own:end`; its context starts at `start`."""

    start: int
    own: int
    end: int


def split_questions(turn_text: str) -> list[str]:
    """Each thing that the turn asks, verbatim, with the sentence before it where it means nothing alone."""
    return [turn_text[question.start : question.end] for question in find_questions(turn_text)]


def find_questions(text: str) -> list[Question]:
    spans = _whole_quotations(text, sentence_spans(text))
    parts = [text[start:end] for start, end in spans]
    real = _real_questions(parts)
    questions: list[Question] = []
    for i, (start, end) in enumerate(spans):
        if not real[i]:
            continue
        after_question = i > 0 and real[i - 1]
        if after_question and _rephrases(parts[i]):
            questions[-1] = questions[-1]._replace(end=end)
            continue
        first, *later = _clauses(text, start, end)
        context = start
        if _needs_context(text[slice(*first)]):
            context = _anchor(text, questions[-1]) if after_question else spans[_context_start(parts, i)][0]
            context = context if start - context < _MAX_CONTEXT else spans[i - 1][0]
        questions.append(Question(context, *first))
        questions += [Question(context if _needs_context(text[a:b]) else a, a, b) for a, b in later]
    return questions


def repeats_earlier(question: str) -> bool:
    """Whether it means nothing without an earlier question: `Why not?` or `Same question to you.`"""
    plain = normalise(spoken(question))
    return _SAME_QUESTION.search(plain) is not None or not _content_words(plain)


def _whole_quotations(text: str, spans: Sequence[Span]) -> list[Span]:
    """The sentences, with a short quotation of several kept inside the one that quotes it."""
    joined, i = [], 0
    while i < len(spans):
        start, last = spans[i][0], i
        for j in range(i, min(i + 4, len(spans))):
            quoted = text[start : spans[j][1]]
            if quoted.count("“") <= quoted.count("”") and quoted.count('"') % 2 == 0:
                last = j
                break
        joined.append((start, spans[last][1]))
        i = last + 1
    return joined


def _real_questions(parts: Sequence[str]) -> list[bool]:
    """Which sentences want an answer. They are read from the last, as that depends on what follows."""
    real = [False] * len(parts)
    statement, later_question = 0, False
    for i in reversed(range(len(parts))):
        sentence = normalise(spoken(parts[i]))
        if is_link(sentence) and (later_question or not asks(sentence) or i + 1 < len(parts)):
            break
        invites = i >= len(parts) - 2 and _INVITES.search(sentence) and not any(map(asks, parts))
        if (asks(sentence) or invites) and not is_formality(parts[i]):
            if _FILLER.fullmatch(sentence) or (_FILLER_TAG.search(sentence) and not asks(sentence[:-1])):
                real[i] = not statement and not later_question and _seeks_agreement(sentence, i)
            elif later_question and not asks(re.sub(r'["“][^"“”]*["”]', "", sentence)):
                real[i] = False  # Somebody else's question, quoted on the way to the asker's own.
            else:
                real[i] = not _is_rhetorical(sentence, parts[i + 1 : i + 2], statement)
        statement = 0 if real[i] else statement + word_count(sentence)
        later_question |= real[i]
    return real


def _seeks_agreement(sentence: str, position: int) -> bool:
    """`You signed it, right?` does. `Okay?` and `you know?` do not."""
    has_claim = position > 0 or word_count(sentence) > 1
    return has_claim and sentence.endswith("right?") and not sentence.endswith(("all right?", "alright?"))


def _is_rhetorical(sentence: str, following: Sequence[str], statement: int) -> bool:
    if _ADDRESSED.search(sentence):
        return statement > 3 * _RHETORICAL_AFTER
    self_answered = any(map(_SELF_ANSWER.match, following)) and word_count(sentence) < 5
    return self_answered or statement > _RHETORICAL_AFTER


def _rephrases(question: str) -> bool:
    """`Or not?` and `Any colour on that would help.` only press the question before."""
    return _TAIL.match(normalise(question)) is not None or ("?" not in question and _needs_context(question))


def _clauses(text: str, start: int, end: int) -> list[Span]:
    """`Who knew, and when did they know?` is two questions."""
    clauses = []
    for joint in _SECOND_CLAUSE.finditer(text, start, min(end, start + 1000)):
        before = text[start : joint.start()]
        if is_inverted(before) and word_count(before) > 3:
            clauses.append((start, joint.start()))
            start = joint.end()
    return [*clauses, (start, end)]


def _content_words(plain: str) -> list[str]:
    return [word for word in re.findall(r"\w+", plain) if word not in _EMPTY_WORDS]


def _needs_context(question: str) -> bool:
    plain = normalise(spoken(question))
    content = _content_words(plain)
    return not content or bool(
        _REFERS_BACK.search(plain) or (len(content) < 7 and _POINTS_BACK.search(plain))
    )


def _anchor(text: str, earlier: Question) -> int:
    """Where a follow-up's context starts. It reaches past the earlier question only if that one is bare."""
    return earlier.start if repeats_earlier(text[earlier.own : earlier.end]) else earlier.own


def _context_start(parts: Sequence[str], i: int) -> int:
    """The sentence before, and up to two more while what is gathered is itself too thin."""
    first = i
    while first > max(0, i - 3) and not is_housekeeping(parts[first - 1]):
        first -= 1
        if word_count(" ".join(parts[first:i])) > 7 and not _LEANS_BACK.match(parts[first]):
            break
    return first

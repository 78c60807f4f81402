"""The sub-questions of one turn, in the asker's own words."""

import re
from typing import NamedTuple

from nonanswer.asking import AUXILIARY, LEAD_IN, WH_WORD, asks, is_inverted, normalise
from nonanswer.reading.transcripts.floor import (
    is_call,
    is_courtesy,
    is_housekeeping,
    is_procedure,
    spoken,
    word_count,
)
from nonanswer.text import sentence_spans, word_set

_FILLER = re.compile(
    r"\W*(?:right|ok(?:ay)?|all right|alright|you know(?: what(?: i mean)?)?|you see|see|huh|eh|yeah|guess what|"
    r"(?:and |but |so |well, )?(?:you know|guess) what)\W*"
)
_FILLER_TAG = re.compile(r", (?:right|ok(?:ay)?|all right|you know)\?$")
_TAIL = re.compile(r"\W*(?:or\b|i mean\b|in other words|that is,|like,|meaning\b|yes or no\W*$)")
_SECOND_CLAUSE = re.compile(
    rf"(?:[,;]|—|--) ?(?=and,? (?:(?:also|then|second(?:ly)?|if so|if not),? )?"
    rf"(?:{WH_WORD}(?: \w+)? {AUXILIARY}\b|{WH_WORD}['’]s\b|{AUXILIARY} (?:you|he|she|they|we|there|it|that|the)\b))"
)
_POINTS_BACK = re.compile(
    rf"""^\W*{LEAD_IN}(?:if\ (?:so|not)\b | {AUXILIARY}\ (?:that|this|those|these|they)\b(?!\ (?:administration|government|white))
           | {WH_WORD}(?:\ \w+)?(?:\ {AUXILIARY}|'s)\ (?:that|this|those|these|they|it)\b )
      | \b(?:that|this|those|these|them|it|so|there)(?:,\ [\w.\ ]{{1,20}}|\ at\ all|\ please)?\W*$
      | \b(?:to|on|of|with|about|for|by|in|from)\ (?:that|those|these|them)\b
      | \b(?:response|reaction|comments?|thoughts|agree|respond|react|elaborate|explain)(?:,\ [\w.\ ]{{1,20}})?\W*$""",
    re.VERBOSE,
)
_EMPTY_WORDS = word_set("""
    a an the and but or so if not is are was were do does did has have had will would can could should be been you
    your i we he she they it its that this what why how when where who which to of on in for about with there any
    me us please sir mr president think say tell true correct right case s t just then much many long soon else""")
_ADDRESSED = re.compile(
    r"\b(?:you|your|minister|secretary|chairman|friend|gentleman|lady)\b|\b(?:does|will|can) s?he\b"
)
_REPORTED = re.compile(r"""["“][^"“”]*\?["”]\W*$|\b(?:asked|ask|asking|said|saying|says?)(?: \w+)?, ["“]""")
_RHETORICAL_AFTER = 60
"""A question that is put to nobody is rhetorical when this many words of statement follow it."""


class Question(NamedTuple):
    """Offsets into the turn. The question's own words are `own:end`; the context it needs starts at `start`."""

    start: int
    own: int
    end: int


def split_questions(turn_text: str) -> list[str]:
    """Each thing that the turn asks, verbatim, with the sentence before it where it means nothing alone."""
    return [turn_text[question.start : question.end] for question in find_questions(turn_text)]


def find_questions(text: str) -> list[Question]:
    spans = sentence_spans(text)
    parts = [text[start:end] for start, end in spans]
    real = _real_questions(parts)
    questions: list[Question] = []
    for i, (start, end) in enumerate(spans):
        if not real[i]:
            continue
        if i and real[i - 1] and _TAIL.match(normalise(parts[i])):
            questions[-1] = questions[-1]._replace(end=end)
            continue
        first, *later = _clauses(text, start, end)
        context = start
        if _needs_context(text[slice(*first)]):
            context = questions[-1].start if i and real[i - 1] else _context_start(spans, parts, i)
            # A run of short questions does not drag along everything before it.
            context = context if start - context < 600 else spans[i - 1][0]
        questions.append(Question(context, *first))
        questions += [Question(context if _needs_context(text[a:b]) else a, a, b) for a, b in later]
    return questions


def _real_questions(parts: list[str]) -> list[bool]:
    """Which sentences want an answer. They are read from the last, as that depends on what follows."""
    real = [False] * len(parts)
    statement, later_question = 0, False
    for i in reversed(range(len(parts))):
        sentence = normalise(spoken(parts[i]))
        if not asks(sentence) or is_courtesy(sentence) or is_procedure(sentence) or is_call(parts[i]):
            statement += word_count(sentence)
            continue
        if _FILLER.fullmatch(sentence) or (_FILLER_TAG.search(sentence) and not asks(sentence[:-1])):
            real[i] = not statement and not later_question and _is_tag_question(parts, i)
        elif _REPORTED.search(sentence) and not is_inverted(sentence) and later_question:
            real[i] = _ADDRESSED.search(re.split('["“]', sentence)[0]) is not None and asks(
                re.split('["“]', sentence)[0]
            )
        else:
            self_answered = i + 1 < len(parts) and re.match(
                r"(?:Because|The answer is|Of course not)\b", parts[i + 1]
            )
            rhetorical = statement > _RHETORICAL_AFTER or (self_answered and word_count(sentence) < 5)
            real[i] = not rhetorical or (
                _ADDRESSED.search(sentence) is not None and statement < 4 * _RHETORICAL_AFTER
            )
        if real[i]:
            statement, later_question = 0, True
    return real


def _is_tag_question(parts: list[str], i: int) -> bool:
    """`You signed it, right?` asks for confirmation. `Okay?` and `you know?` do not."""
    return re.search(r"(?<!all )\bright\?$", normalise(parts[i])) is not None and (
        i > 0 or word_count(parts[i]) > 1
    )


def _clauses(text: str, start: int, end: int) -> list[tuple[int, int]]:
    """`Who knew, and when did they know?` is two questions."""
    clauses = []
    for joint in _SECOND_CLAUSE.finditer(text, start, min(end, start + 1000)):
        if is_inverted(text[start : joint.start()]) and word_count(text[start : joint.start()]) > 3:
            clauses.append((start, joint.start()))
            start = joint.end()
    return [*clauses, (start, end)]


def _needs_context(question: str) -> bool:
    plain = normalise(spoken(question))
    content = [word for word in re.findall(r"\w+", plain) if word not in _EMPTY_WORDS]
    return not content or (len(content) < 7 and _POINTS_BACK.search(plain) is not None)


def _context_start(spans: list[tuple[int, int]], parts: list[str], i: int) -> int:
    """The sentence before, and up to two more while what is gathered is itself too thin."""
    first = i
    while first > max(0, i - 3) and not is_housekeeping(parts[first - 1]):
        first -= 1
        if word_count(" ".join(parts[first:i])) > 7 and not re.match(
            r"(?:And |But )?(?:That|This|It)\b", parts[first]
        ):
            break
    return spans[first][0]

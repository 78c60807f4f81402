"""Pairs each question with the whole of one person's reply."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate

from nonanswer.asking import normalise
from nonanswer.reading.transcripts import floor
from nonanswer.reading.transcripts.model import Notes, Speech
from nonanswer.reading.transcripts.names import is_shared, parse_name
from nonanswer.reading.transcripts.questions import Question, find_questions
from nonanswer.reading.transcripts.roles import presides
from nonanswer.records import Exchange, Role
from nonanswer.text import sentence_spans

SPLICE = "\n\n"
"""Stands where somebody else spoke, and nowhere else."""

_REACH = 6
"""How many turns of crosstalk or procedure may come between the parts of an exchange."""
_BRIEF = 25
"""Fewer words than this may be an interjection, or a reply that never got going."""
_TOGETHER = re.compile(r"\b(?:answer|take|group)\b[^.]{0,80}\btogether\b")
_TABLED = re.compile(r"[A-Z]?\d{1,3}\. ")


@dataclass(frozen=True, slots=True)
class Said:
    """A speech, with what is known about it."""

    speech: Speech
    role: Role
    questions: Sequence[Question]
    sure_until: int | None = None
    """Where somebody else's label stands inside the text, so that the rest may not be this speaker's."""


def find_exchanges(said: Sequence[Said], notes: Notes) -> list[Exchange]:
    talk = _Conversation([item for item in said if not item.speech.recorded], notes)
    exchanges: list[Exchange] = []
    i = 0
    while i < len(talk.said):
        if talk.said[i].role == "asker":
            pieces = talk.asking_turn(i)
            exchanges += talk.exchanges(pieces)
            i = pieces[-1]
        i += 1
    return exchanges


class _Conversation:
    def __init__(self, said: Sequence[Said], notes: Notes) -> None:
        self.said = said
        self.notes = notes
        self.texts = [item.speech.text[: item.sure_until].strip() for item in said]
        self.speakers = [item.speech.speaker for item in said]

    def following(self, i: int) -> Iterator[int]:
        for j in range(i + 1, min(i + 1 + _REACH, len(self.said))):
            if self.said[j].speech.new_topic:
                return
            yield j

    def puts_question(self, i: int) -> bool:
        return self.said[i].role == "asker" and bool(self.said[i].questions)

    def asking_turn(self, i: int) -> list[int]:
        """The pieces of the asker's turn that starts at `i`, across nods and interruptions."""
        pieces = [i]
        while (j := self._goes_on_asking(pieces[-1])) is not None and len(pieces) < 2 * _REACH:
            pieces.append(j)
        return pieces

    def _goes_on_asking(self, i: int) -> int | None:
        j = next((j for j in self.following(i) if self.speakers[j] == self.speakers[i]), None)
        if j is None:
            return None
        between = [self.texts[k] for k in range(i + 1, j)]
        broken, has_question = floor.is_broken(self.texts[i]), bool(self.said[i].questions)
        if sum(map(floor.word_count, between)) >= _BRIEF or self.speakers[i] == ">>":
            return None
        if has_question and any(re.fullmatch(r"\W*(?:yes|no)\b.*\.", normalise(text)) for text in between):
            return None
        if broken and floor.resumes(self.texts[j]):
            return j
        if is_shared(self.speakers[i]) and (not between or any(map(floor.hands_over, between))):
            return None
        if has_question and not broken:
            return None
        return (
            j if all(floor.is_nod(text) or (broken and floor.is_broken(text)) for text in between) else None
        )

    def exchanges(self, pieces: Sequence[int]) -> Iterator[Exchange]:
        context = SPLICE.join(self.texts[i] for i in pieces)
        starts = list(accumulate((len(self.texts[i]) + len(SPLICE) for i in pieces), initial=0))
        last = pieces[-1]
        repliers = self._repliers(last)
        replies = {self.speakers[j]: self._reply(j) for j in reversed(repliers)}
        questions = self._questions(pieces, context, starts) or self._put_as_statement(
            pieces, context, repliers
        )
        if not questions or not (repliers or self._awaited_reply(last, context, questions)):
            if questions or (
                repliers and not floor.is_housekeeping(context) and floor.word_count(context) > 7
            ):
                why = "no answerer was being questioned" if questions else "no question found"
                self.notes.skip(self.said[pieces[0]].speech.location, context, why)
            return
        addressed = {who: _addressed_at(who, context) for who in replies} if len(replies) > 1 else {}
        usual = self._main_replier(repliers, replies)
        for question in questions:
            calls = [(at, who) for who, places in addressed.items() for at in places if at < question.end]
            speaker = max(calls)[1] if calls else usual
            answer, interrupted = replies.get(speaker, ("", False))
            text = context[question.start : question.end]
            piece = self.said[pieces[sum(start <= question.own for start in starts) - 1]].speech
            unfinished = floor.is_broken(text) and "?" not in context[question.own : question.end]
            yield Exchange(
                question=text,
                answer=answer,
                context=context,
                asker=piece.speaker,
                speaker=speaker,
                source=self.notes.name,
                location=piece.location,
                cut_off=unfinished or interrupted,
            )

    def _questions(self, pieces: Sequence[int], context: str, starts: Sequence[int]) -> Sequence[Question]:
        if len(pieces) == 1 and self.said[pieces[0]].sure_until is None:
            return self.said[pieces[0]].questions
        # A sentence that was broken off and not resumed ends there, though it has no full stop.
        questions: list[Question] = []
        runs = [n for n, i in enumerate(pieces) if n == 0 or not self._joins(pieces[n - 1], i)]
        for first, after in zip(runs, [*runs[1:], len(pieces)], strict=True):
            at = starts[first]
            found = find_questions(context[at : starts[after] - len(SPLICE)])
            questions += [Question(*(at + offset for offset in question)) for question in found]
        finished = [
            q for q in questions if q.end == len(context) or not floor.is_broken(context[q.own : q.end])
        ]
        return finished or questions

    def _joins(self, before: int, after: int) -> bool:
        return not floor.is_broken(self.texts[before]) or floor.resumes(self.texts[after])

    def _put_as_statement(
        self, pieces: Sequence[int], context: str, repliers: Sequence[int]
    ) -> list[Question]:
        """Under a `Q`, a statement that gets a reply was put as a question."""
        if self.speakers[pieces[0]].casefold() not in ("q", "question") or not repliers:
            return []
        spans = [span for span in sentence_spans(context) if not floor.is_housekeeping(context[slice(*span)])]
        if not spans or floor.passes_over(self.texts[repliers[0]]):
            return []
        start, end = spans[-3:][0][0], spans[-1][1]
        under_oath = self.speakers[repliers[0]].casefold() in ("a", "answer", "the witness")
        substantial = (
            floor.word_count(context[start:end]) > 7 and floor.word_count(self.texts[repliers[0]]) > 7
        )
        wanted = floor.word_count(context[start:end]) > 2 if under_oath else substantial
        return [Question(start, start, end)] if wanted else []

    def _awaited_reply(self, i: int, context: str, questions: Sequence[Question]) -> bool:
        """Whether a question that got no reply was put to an answerer, and was not part of a speech."""
        near = self.said[max(0, i - 3) : i + 4]
        in_session = any(item.role == "answerer" for item in near) or self.speakers[i] == "Q"
        return (in_session or len(self.said) < 4) and floor.word_count(context[questions[-1].end :]) < _BRIEF

    def _repliers(self, i: int) -> list[int]:
        """The answerers' turns after turn `i`, until the floor moves on."""
        found: list[int] = []
        grouped = False
        for j in self.following(i):
            text = self.texts[j]
            if self.said[j].role == "answerer":
                if floor.passes_over(text):
                    break
                if grouped and not (_TOGETHER.search(text[:300]) or _TABLED.match(self.texts[j - 1])):
                    break
                found.append(j)
                grouped = False
            elif self.puts_question(j) or (self.speakers[j] == "Q" and floor.word_count(text) > 7):
                if found or (self.speakers[j] == self.speakers[i] and not _TABLED.match(text)):
                    break
                grouped = True
            elif self._ends_exchange(i, j, replied=bool(found)):
                break
        return found

    def _ends_exchange(self, i: int, j: int, replied: bool) -> bool:
        """Whether turn `j`, which is neither a question nor a reply, moves on from the question at `i`."""
        text = self.texts[j]
        if replied:
            return floor.hands_over(text) or floor.word_count(text) >= _BRIEF or floor.is_courtesy(text)
        if self.said[j].role == "other" or presides(self.speakers[j]):
            return (
                re.match(r"\W*sustained", normalise(text)) is not None or floor.word_count(text) > 4 * _BRIEF
            )
        return self.speakers[j] != self.speakers[i] and floor.word_count(text) >= _BRIEF

    def _main_replier(self, repliers: Sequence[int], replies: dict[str, tuple[str, bool]]) -> str:
        """The first to reply, unless they only interjected or passed the question on."""
        order = [self.speakers[j] for j in repliers]
        full = [who for who in order if floor.word_count(replies[who][0]) >= _BRIEF]
        return (full or order or [""])[0]

    def _reply(self, i: int) -> tuple[str, bool]:
        """The reply that starts at turn `i`, and whether it was stopped before it said enough to judge."""
        pieces = [i]
        while (
            self.said[pieces[-1]].sure_until is None and (j := self._goes_on_replying(pieces[-1])) is not None
        ):
            pieces.append(j)
        answer = SPLICE.join(self.texts[j] for j in pieces)
        stopped = (
            floor.is_broken(answer) and floor.word_count(answer) < _BRIEF and pieces[-1] + 1 < len(self.said)
        )
        answered = re.match(r"(?:Yes|No)\b[.,]", answer) is not None
        return answer, (stopped and not answered) or self.said[pieces[-1]].sure_until is not None

    def _goes_on_replying(self, i: int) -> int | None:
        j = next((j for j in self.following(i) if self.speakers[j] == self.speakers[i]), None)
        if j is None or self.speakers[i] == ">>" or floor.passes_over(self.texts[j]):
            return None
        between = range(i + 1, j)
        words = sum(floor.word_count(self.texts[k]) for k in between)
        broken = floor.is_broken(self.texts[i])
        if any(self.puts_question(k) for k in between):
            return None
        if broken or floor.resumes(self.texts[j]):
            return j if words < (3 * _BRIEF if floor.resumes(self.texts[j]) else _BRIEF) else None
        if floor.hands_over(self.texts[i]) or floor.is_nod(self.texts[j]) or words >= _BRIEF:
            return None
        return j if all(self._only_interjects(k) for k in between) else None

    def _only_interjects(self, i: int) -> bool:
        text = self.texts[i]
        if self.said[i].role == "answerer":
            return True
        return not floor.hands_over(text) and (
            floor.is_nod(text) or (floor.is_broken(text) and floor.word_count(text) < 8)
        )


def _addressed_at(speaker: str, text: str) -> list[int]:
    """Where the text speaks to this person by name or by title."""
    name = parse_name(speaker)
    forms = [re.escape(word) for word in (name.surname, *name.given[:1]) if word]
    forms += [rf"(?:mr|madam)\.? {re.escape(' '.join(name.titles))}"] if name.titles else []
    anyone = "|".join(forms) or "(?!)"
    pattern = rf"\b(?:{anyone})(?=[,:?]| ?[—–]| -)|(?:, |\bfor |\bto you,? )(?:[\w.]+ ){{0,2}}(?:{anyone})\."
    return [match.start() for match in re.finditer(pattern, text, re.IGNORECASE)]

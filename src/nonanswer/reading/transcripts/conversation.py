"""Follows one person's question, or one person's reply, across interruptions."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import takewhile
from typing import NamedTuple

from nonanswer.classifiers.encoder.asking import is_inverted
from nonanswer.reading.transcripts import floor
from nonanswer.reading.transcripts.model import Speech
from nonanswer.reading.transcripts.names import is_answer, is_question, is_shared
from nonanswer.reading.transcripts.questions import Question
from nonanswer.records import Role

SPLICE = "\n\n"
"""Stands where somebody else spoke, and nowhere else."""
BRIEF = 25
"""Fewer words than this may be an interjection, or a reply that never got going."""

_REACH = 6
"""How many turns of crosstalk or procedure may come between the parts of an exchange."""
_ASIDE = 7
"""An asker who says no more words than this has only interjected."""
_MAX_PIECES = 20
_TOGETHER = re.compile(r"\b(?:answer|take|group)\b[^.]{0,80}\btogether\b")
_TABLED = re.compile(r"[A-Z]?\d{1,3}\. ")


@dataclass(frozen=True, slots=True)
class Said:
    """A turn, with what is known about it."""

    speech: Speech
    role: Role
    questions: Sequence[Question]
    shortened: bool = False
    """Its end was left off, because that may be somebody else's words."""


class Reply(NamedTuple):
    text: str
    cut_off: bool


class Conversation:
    def __init__(self, said: Sequence[Said]) -> None:
        self.said = said
        self.texts = [item.speech.text for item in said]
        self.speakers = [item.speech.speaker for item in said]
        self.words = [floor.word_count(text) for text in self.texts]
        self.punctuated = 2 * sum(text.endswith((".", "?", "!")) for text in self.texts) > len(said)

    def asking_turn(self, i: int) -> list[int]:
        """The pieces of the asker's turn that starts at `i`, across nods and interruptions."""
        pieces = [i]
        while len(pieces) < _MAX_PIECES and (j := self._next_by_same(pieces[-1])) is not None:
            if not self._goes_on_asking(pieces[-1], j):
                break
            pieces.append(j)
        return pieces

    def repliers(self, i: int) -> list[int]:
        """The answerers' turns after turn `i`, until the floor moves on."""
        found: list[int] = []
        another_asked = False
        for j in self._following(i):
            if self.said[j].role != "answerer":
                if self._moves_on(i, j, replied=bool(found)):
                    break
                another_asked |= self._puts_question(j)
            elif floor.passes_over(self.texts[j]):
                if j + 1 < len(self.said) and self.said[j + 1].role != "answerer":
                    break
            elif not another_asked or self._answers_several(j):
                found.append(j)
                another_asked = False
            else:
                break
        return found

    def reply(self, i: int, repliers: Sequence[int]) -> Reply:
        """The whole of the reply that starts at turn `i`, with what the speaker adds after a colleague."""
        pieces = [i]
        while (j := self._next_by_same(pieces[-1])) is not None:
            if not ((j in repliers and self.words[j] >= BRIEF) or self._goes_on_replying(pieces, j)):
                break
            pieces.append(j)
        text = SPLICE.join(self.texts[j] for j in pieces)
        slight = floor.word_count(text) < BRIEF and not floor.says_yes_or_no(text)
        unstarted = floor.is_broken(text) or (floor.is_courtesy(text) and "?" not in text)
        stopped = slight and (unstarted or self._another_takes_over(pieces[-1], repliers))
        return Reply(text, stopped or self._in_crosstalk(pieces) or self.said[pieces[-1]].shortened)

    def _in_crosstalk(self, pieces: Sequence[int]) -> bool:
        """Whether the speaker was still on an earlier sentence, or a rival never let them get going."""
        first, last = pieces[0], pieces[-1]
        earlier = [j for j in range(max(0, first - 3), first) if self.speakers[j] == self.speakers[first]]
        talks_on = (
            bool(earlier) and floor.is_broken(self.texts[earlier[-1]]) and floor.resumes(self.texts[first])
        )
        if talks_on and floor.is_broken(self.texts[last]):
            return True
        rivals = {self.speakers[j] for j in range(first, last) if self.said[j].role == "answerer"}
        scraps = max(self.words[j] for j in pieces) < BRIEF
        return len(rivals) > 1 and scraps and any(floor.is_broken(self.texts[j]) for j in pieces)

    def _another_takes_over(self, i: int, repliers: Sequence[int]) -> bool:
        """Whether turn `i` may have been a heckle, with the real reply coming once order is restored."""
        for j in takewhile(lambda j: not self._puts_question(j), self._following(i)):
            if self.said[j].role == "answerer" and self.words[j] >= BRIEF:
                return self.speakers[j] != self.speakers[i] and j not in repliers
        return False

    def _following(self, i: int) -> Iterator[int]:
        for j in range(i + 1, min(i + 1 + _REACH, len(self.said))):
            if self.said[j].speech.new_topic:
                return
            yield j

    def _next_by_same(self, i: int) -> int | None:
        if self.speakers[i] == ">>" or self.said[i].shortened:
            return None
        return next((j for j in self._following(i) if self.speakers[j] == self.speakers[i]), None)

    def _puts_question(self, i: int) -> bool:
        in_full = self.words[i] > _ASIDE or any(map(is_answer, self.speakers[i + 1 : i + 2]))
        labelled = is_question(self.speakers[i]) and in_full and not floor.is_broken(self.texts[i])
        return self.said[i].role == "asker" and (bool(self.said[i].questions) or labelled)

    def _answers_several(self, i: int) -> bool:
        """In a parliament, several tabled questions may get one reply."""
        return bool(_TOGETHER.search(self.texts[i][:300]) or _TABLED.match(self.texts[i - 1]))

    def _moves_on(self, i: int, j: int, replied: bool) -> bool:
        """Whether turn `j`, which is no answerer's, leaves the question at `i` behind."""
        text, same_person = self.texts[j], self.speakers[j] == self.speakers[i]
        if self._puts_question(j):
            return replied or same_person
        if replied:
            return floor.hands_over(text) or floor.is_courtesy(text) or self.words[j] > _ASIDE
        if self.said[j].role == "other":
            return text.casefold().startswith("sustained") or self.words[j] > 4 * BRIEF
        return not same_person and self.words[j] >= 2 * BRIEF

    def _runs_on(self, i: int, j: int) -> bool:
        """Whether turn `j` ends a sentence of turn `i`, as when captions put a `Mm-hmm` in the middle."""
        unmarked = self.punctuated and floor.runs_on(self.texts[i], self.texts[j])
        return unmarked and not is_inverted(self.texts[j]) and all(map(self._only_listens, range(i + 1, j)))

    def _only_listens(self, i: int) -> bool:
        return floor.is_housekeeping(self.texts[i]) and not floor.says_no(self.texts[i])

    def _goes_on_asking(self, i: int, j: int) -> bool:
        if self._runs_on(i, j):
            return True
        between = self.texts[i + 1 : j]
        broken, has_question = floor.is_broken(self.texts[i]), bool(self.said[i].questions)
        answered = (has_question or floor.is_call(self.texts[i])) and any(map(floor.says_yes_or_no, between))
        if sum(self.words[i + 1 : j]) >= BRIEF or answered:
            return False
        if broken and floor.resumes(self.texts[j]):
            return True
        if is_shared(self.speakers[i]) and (not between or any(map(floor.hands_over, between))):
            return False
        if (has_question and not broken) or any(map(is_answer, self.speakers[i + 1 : j])):
            return False
        return all(floor.is_nod(text) or (broken and floor.is_broken(text)) for text in between)

    def _goes_on_replying(self, pieces: Sequence[int], j: int) -> bool:
        i = pieces[-1]
        text, more, between = self.texts[i], self.texts[j], range(i + 1, j)
        broken = floor.is_broken(text)
        # However long a chair takes to restore order, the reply that was shouted down goes on afterwards.
        interruption = sum(
            self.words[k] for k in between if not (broken and floor.keeps_order(self.texts[k]))
        )
        asked = [k for k in between if self._puts_question(k)]
        if len(pieces) >= 5 * _MAX_PIECES or floor.passes_over(more):
            return False
        if (broken and floor.resumes(more)) or self._runs_on(i, j):
            return interruption < 3 * BRIEF and not any(map(self._asks_in_full, asked))
        if any(self.said[k].questions or not broken for k in asked):
            return False
        if self.words[j] < sum(self.words[k] for k in between if self.said[k].role == "answerer"):
            return False  # The other answerer has the floor now, and this one is heckling.
        if broken or floor.resumes(more):
            return interruption < BRIEF
        if floor.hands_over(text) or floor.is_housekeeping(more):
            return False
        # "Which one do you mean?" is not yet the reply.
        only_begun = len(pieces) == 1 and self.words[i] < BRIEF and not floor.says_yes_or_no(text)
        # After a reply in earnest, the next `Q` may be another reporter on another subject.
        if "?" not in text and not floor.is_housekeeping(text):
            only_begun &= not any(is_question(self.speakers[k]) for k in between)
        if only_begun and not any(floor.hands_over(self.texts[k]) for k in between):
            return interruption < BRIEF
        return interruption < BRIEF and all(map(self._only_interjects, between))

    def _asks_in_full(self, i: int) -> bool:
        return "?" in self.texts[i] or (bool(self.said[i].questions) and not floor.is_broken(self.texts[i]))

    def _only_interjects(self, i: int) -> bool:
        text = self.texts[i]
        fragment = floor.is_broken(text) and self.words[i] <= _ASIDE
        return self.said[i].role == "answerer" or (
            not floor.hands_over(text) and (floor.is_nod(text) or fragment)
        )

"""All that a recipe trains on: labelled rows, and the examples that it derives from them."""

import random
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from typing import Self, TypeVar

from pydantic import BaseModel, NonNegativeInt, model_validator

from nonanswer.classifiers.encoder.asking import AUXILIARY, asks
from nonanswer.classifiers.encoder.sentences import sentence_spans, sentences
from nonanswer.reading.labelled import read_labelled
from nonanswer.reading.pairs import read_pairs
from nonanswer.records import Exchange, Labelled
from nonanswer.taxonomy import SOUNDNESS
from nonanswer.training.data.annotations import read_evidence_start, read_fault
from nonanswer.training.data.examples import (
    Example,
    evidence_at,
    find_files,
    find_usable_rows,
    has_text,
    make_example,
    make_main_examples,
    read_records,
)
from nonanswer.training.recipe import Recipe

Item = TypeVar("Item")

_STANDS_ALONE = {"Explicit", "Declining to answer", "Claims ignorance"}
"""A reply with one of these labels keeps it inside speech about something else."""
_SHORT_REPLY_WORDS = range(5, 46)
_PLAIN_NO, _PLAIN_NO_SHARE = "The answer is no.", 0.15
"""Some buried replies are these words, to a question that takes a yes or a no."""
_LONG_SPEECH_SENTENCES = 8
_SENTENCE_DROPOUT = 0.3
_SOUND, _NOT_A_QUESTION, _NOT_THE_REPLY = SOUNDNESS


def build_examples(recipe: Recipe, base: Path, rows: Sequence[Labelled], numbers: list[int]) -> list[Example]:
    """Return the rows in `numbers`, what the recipe adds, and nothing that draws on another labelled row."""
    data, chance = recipe.data, random.Random(recipe.split.seed)
    main = make_main_examples(recipe, base, rows, numbers)
    tables = [read_labelled(path) for path in find_files(data.extra, base)]
    extra = [
        make_example(table[i], recipe, "extra") for table in tables for i in find_usable_rows(table, recipe)
    ]
    own = [rows[i] for i in numbers if rows[i].clarity]
    candidates = [
        example
        for path in find_files(data.excerpts, base)
        for excerpt, _ in read_records(path, Excerpt)
        for example in find_candidates(excerpt)
    ]
    unchecked = (row.exchange for row in rows if data.unchecked and not row.clarity)
    for_teacher = [
        *(exchange for path in find_files(data.unlabelled, base) for exchange in read_pairs(path)),
        *_sample(
            [each for each in unchecked if has_text(each) and not read_fault(each)], data.unchecked, chance
        ),
        *_sample(list(pair_with_neighbours(own)), data.neighbours, chance),
        *vary_answers(data.varied, own, chance),
    ]
    return [
        *main,
        *extra,
        *bury_replies(data.buried, extra, own, chance),
        *swap_answers(data.swapped, own, chance),
        *_sample(candidates, data.candidates, chance),
        *map(Example, filter(has_text, for_teacher)),
    ]


def _sample(items: list[Item], most: int | None, chance: random.Random) -> list[Item]:
    return items if most is None or most >= len(items) else chance.sample(items, most)


def bury_replies(
    count: int, extra: list[Example], rows: list[Labelled], chance: random.Random
) -> Iterator[Example]:
    """Put short replies inside unrelated speech. Half come again without the reply, as Dodging."""
    replies = [
        each
        for each in extra
        if each.target
        and each.target.keys() <= _STANDS_ALONE
        and len(each.exchange.answer.split()) in _SHORT_REPLY_WORDS
    ]
    speeches = _find_speeches(rows) if count and replies else []
    for _ in range(count if speeches else 0):
        reply = chance.choice(replies)
        question, answer, target = reply.exchange.question, reply.exchange.answer, reply.target
        if (
            re.match(rf"{AUXILIARY} (?!.* or )", question, re.IGNORECASE)
            and chance.random() < _PLAIN_NO_SHARE
        ):
            answer, target = _PLAIN_NO, {"Explicit": 1.0}
        speech = _cut_stretch(chance.choice(speeches), chance)
        place = chance.randint(1, len(speech))
        buried = " ".join([*speech[:place], answer, *speech[place:]])
        yield Example(
            Exchange(question, buried), target, evidence=evidence_at(len(" ".join(speech[:place])) + 1)
        )
        if chance.random() < 0.5:
            yield Example(Exchange(question, " ".join(speech)), {"Dodging": 1.0})


def swap_answers(count: int, rows: list[Labelled], chance: random.Random) -> Iterator[Example]:
    """Pair questions with speech from another interview, as Dodging."""
    speeches = _find_speeches(rows) if count else []
    for _ in range(count if speeches else 0):
        asked, speech = chance.choice(rows), chance.choice(speeches)
        if asked.group is None or asked.group != speech.group:
            answer = " ".join(_cut_stretch(speech, chance))
            yield Example(Exchange(asked.exchange.question, answer), {"Dodging": 1.0})


def _find_speeches(rows: list[Labelled]) -> list[Labelled]:
    return [
        row
        for row in rows
        if row.clarity != "Clear Non-Reply" and len(sentences(row.exchange.answer)) >= _LONG_SPEECH_SENTENCES
    ]


def _cut_stretch(speech: Labelled, chance: random.Random) -> list[str]:
    """Some of a long answer, without its opening, whose "Yes" or "No" would answer any question."""
    said = sentences(speech.exchange.answer)[3:]
    return said[: chance.choice((2, 4, 8, len(said)))]


def pair_with_neighbours(rows: list[Labelled]) -> Iterator[Exchange]:
    """Give each question the reply before its own, and the one after, within its interview."""
    for first, second in pairwise(rows):
        if first.group == second.group and first.exchange.answer != second.exchange.answer:
            yield replace(first.exchange, answer=second.exchange.answer)
            yield replace(second.exchange, answer=first.exchange.answer)


def vary_answers(count: int, rows: list[Labelled], chance: random.Random) -> Iterator[Exchange]:
    """Take the evidence or random sentences out of an answer, or join it to another of its interview."""
    by_interview = defaultdict(list)
    for row in rows:
        by_interview[row.group].append(row.exchange.answer)
    for row in chance.choices(rows, k=count):
        answer, evidence = row.exchange.answer, read_evidence_start(row.exchange)
        spans, way = sentence_spans(answer), chance.choice(("evidence", "sentences", "joined"))
        if way == "evidence" and evidence is not None:
            kept = [answer[start:end] for start, end in spans if not start <= evidence < end]
        else:
            kept = [answer[start:end] for start, end in spans if chance.random() > _SENTENCE_DROPOUT]
        if way == "joined" or not 0 < len(kept) < len(spans):
            kept = chance.sample([answer, chance.choice(by_interview[row.group])], 2)
        yield replace(row.exchange, answer=" ".join(kept))


class _Turn(BaseModel):
    text: str


class _MarkedQuestion(BaseModel):
    turn: NonNegativeInt
    start: NonNegativeInt
    end: NonNegativeInt
    replies: list[NonNegativeInt]


class Excerpt(BaseModel):
    """A run of turns, with every question's place and the turns that reply to it, numbered from 0."""

    turns: list[_Turn]
    questions: list[_MarkedQuestion]

    @model_validator(mode="after")
    def _names_its_own_turns(self) -> Self:
        if any(turn >= len(self.turns) for each in self.questions for turn in (each.turn, *each.replies)):
            raise ValueError("a question names a turn that the excerpt does not have")
        return self


def find_candidates(excerpt: Excerpt) -> Iterator[Example]:
    """Pair each sentence that might be a question with the next turn, and a question also with its reply."""
    for number, turn in enumerate(excerpt.turns[:-1]):
        spans = sentence_spans(turn.text)
        for start, end in spans:
            sentence = turn.text[start:end]
            if not (asks(sentence) or (start, end) in spans[-2:]):
                continue
            marked = [q for q in excerpt.questions if q.turn == number and q.start < end and start < q.end]
            replies = [reply for question in marked for reply in question.replies]
            for following in dict.fromkeys([number + 1, *replies[:1]]):
                label = _SOUND if following in replies else _NOT_THE_REPLY if marked else _NOT_A_QUESTION
                exchange = Exchange(sentence, excerpt.turns[following].text, turn.text)
                if has_text(exchange):
                    yield Example(exchange, soundness={label: 1.0})

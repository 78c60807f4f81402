"""Tiny marked transcripts for the tagger, made of the project's model-written questions and replies.

Real excerpts are long, and hold few heckles, hand-offs or requests to repeat. These supply what they lack.
"""

import json
import random
import tomllib
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path
from typing import Any

from nonanswer.classifiers.encoder.sentences import sentence_spans, sentences

DATA = Path(__file__).parent.parent / "data"
FIRST_NAMES = ["Alma", "Boris", "Cleo", "Darius", "Edith", "Farid", "Gwen", "Hugo", "Ida", "Jonas"]
SURNAMES = ["Abbot", "Brill", "Castell", "Dorn", "Elkin", "Frome", "Garrick", "Hask", "Ingram", "Joyner"]
SCENES = {
    "plain": 30,
    "challenge": 8,
    "bare_preamble": 5,
    "small_talk": 8,
    "heckle": 7,
    "hand_off": 7,
    "call_for_order": 3,
    "request_to_repeat": 5,
    "nod": 4,
    "rebuttal": 5,
    "addition": 7,
    "two_askers": 3,
    "two_repliers": 4,
    "turned_tables": 5,
    "retort": 5,
    "chaired": 3,
    "cut_short": 3,
    "referral": 2,
}
"""The methods of `Script`, and how often each is played."""


class Script:
    """One transcript. `phrases` has the interjections by kind, and `pairs` each question's rows."""

    def __init__(self, chance: random.Random, phrases: dict[str, list[str]], pairs: list[list[Any]]) -> None:
        self.chance, self.phrases, self.pairs = chance, phrases, pairs
        names = zip(chance.sample(FIRST_NAMES, 7), chance.sample(SURNAMES, 7), strict=True)
        *askers, self.main, self.colleague, self.heckler, self.chair = map(" ".join, names)
        self.askers = chance.choice([["Q"], askers[:1], askers[:1], askers])
        self.answerers = chance.choice([[self.main], [self.main], [self.main, self.colleague]])
        self.turns: list[dict[str, str]] = []
        self.questions: list[dict[str, Any]] = []

    def play(self, scene: str) -> None:
        self.asker, self.answerer = self.chance.choice(self.askers), self.chance.choice(self.answerers)
        self.other = self.main if self.answerer == self.colleague else self.colleague
        self.rows = self.chance.choice(self.pairs)
        self.question, self.answer = self.rows[0]["question"], self.chance.choice(self.rows)["answer"]
        if self.chance.random() < 0.12:
            self.answer = self.pick("curt_replies")
        getattr(self, scene)()

    def pick(self, kind: str) -> str:
        return self.chance.choice(self.phrases[kind])

    def say(self, speaker: str, text: str) -> None:
        self.turns.append({"speaker": speaker, "text": text})

    def ask(self, *replies: int, lead: str = "") -> None:
        """Put the question. `replies` says how many turns later each reply comes."""
        turn, text = len(self.turns), lead + self.question
        start, end = next(
            (span for span in sentence_spans(text)[::-1] if "?" in text[slice(*span)]), (0, len(text))
        )
        marks = {"turn": turn, "start": start, "end": end, "replies": [turn + n for n in replies]}
        self.questions.append(marks)
        self.say(self.asker, text)

    def address(self) -> str:
        return f"Ms. {self.answerer.split()[1]}, " if self.chance.random() < 0.2 else ""

    def interrupt(self, speaker: str, text: str) -> None:
        self.ask(2, lead=self.address())
        self.say(speaker, text)
        self.say(self.answerer, self.answer)

    def plain(self) -> None:
        self.ask(1, lead=self.address())
        self.say(self.answerer, self.answer)

    def challenge(self) -> None:
        self.question, self.answer = self.pick("challenges"), self.pick("brush_offs")
        self.plain()

    def bare_preamble(self) -> None:
        """What leads up to a question is a challenge when it is put alone."""
        preambles = (sentences(rows[0]["question"]) for rows in self.chance.sample(self.pairs, 100))
        self.question = next(
            (each[0] for each in preambles if len(each) > 1 and len(each[0]) > 25), self.question
        )
        self.answer = self.pick("brush_offs")
        self.plain()

    def small_talk(self) -> None:
        remark, response = self.pick("small_talk").split(" > ")
        self.say(self.asker, remark)
        self.say(self.answerer, response)

    def heckle(self) -> None:
        self.interrupt(self.chance.choice([self.heckler, self.heckler, self.other]), self.pick("heckles"))

    def call_for_order(self) -> None:
        self.interrupt(self.chair, self.pick("calls_for_order"))

    def hand_off(self) -> None:
        name = self.chance.choice([*self.other.split(), "Doctor"])
        called = self.chance.random() < 0.15
        self.ask(2 + called, lead=self.address())
        self.say(self.answerer, self.pick("hand_offs").format(colleague=name))
        if called:
            self.say(self.asker, name + self.chance.choice(["?", ", please.", ", then."]))
        self.say(self.other, self.answer)

    def referral(self) -> None:
        """A hand-off is the reply if nobody takes it up."""
        self.answer = self.pick("hand_offs").format(colleague=self.heckler).replace("?", ".")
        self.plain()

    def request_to_repeat(self) -> None:
        self.ask(3)
        self.say(self.answerer, self.pick("requests_to_repeat"))
        words = self.question.split()
        self.question = " ".join(words[:2] + [word for word in words[2:-1] if self.chance.random() < 0.75])
        self.question += f" {words[-1]}"
        self.ask(1, lead=self.chance.choice(["", self.pick("repeating") + " "]))
        self.say(self.answerer, self.answer)

    def nod(self) -> None:
        self.ask(3)
        self.say(self.answerer, self.pick("nods"))
        self.say(self.asker, self.pick("afterthoughts"))
        self.say(self.answerer, self.answer)

    def rebuttal(self) -> None:
        self.plain()
        self.say(self.other, self.pick(self.chance.choice(["rebuttals", "heckles"])))

    def addition(self) -> None:
        if self.chance.random() < 0.2:
            self.answer += " " + self.pick("invitations").format(colleague=self.other.split()[0])
        self.answer_twice(self.address(), self.chance.randint(1, 4))

    def answer_twice(self, lead: str, length: int) -> None:
        self.ask(1, 2, lead=lead)
        self.say(self.answerer, self.answer)
        self.say(self.other, " ".join(row["answer"] for row in self.chance.choices(self.rows, k=length)))

    def two_askers(self) -> None:
        self.ask()
        self.askers = self.askers if self.askers == ["Q"] else [*self.askers, self.heckler]
        self.asker, self.rows = self.askers[-1], self.chance.choice(self.pairs)
        self.question, self.answer = self.rows[0]["question"], self.rows[0]["answer"]
        self.plain()

    def two_repliers(self) -> None:
        self.answer_twice(
            self.chance.choice([self.pick("to_both") + " ", f"{self.answerer} and {self.other}, "]), 1
        )

    def turned_tables(self) -> None:
        """The two change places, for this question or for good."""
        if self.asker != "Q":
            self.asker, self.answerer = self.answerer, self.asker
            if self.chance.random() < 0.5:
                self.askers, self.answerers = [self.asker], [self.answerer]
        self.plain()

    def retort(self) -> None:
        """The answerer ends a reply with a question of their own."""
        self.plain()
        if self.asker != "Q":
            self.asker, self.answerer, self.rows = self.answerer, self.asker, self.chance.choice(self.pairs)
            self.question = self.rows[0]["question"]
            self.ask(1, lead=self.turns.pop()["text"] + " ")
            self.say(self.answerer, self.rows[0]["answer"])

    def chaired(self) -> None:
        self.say(
            self.chair, self.pick("calls_on_askers").format(asker=self.chance.choice(self.asker.split()))
        )
        self.plain()

    def cut_short(self) -> None:
        self.ask()
        self.say(self.chair, self.pick("calls_for_order"))

    def mark(self) -> dict[str, Any]:
        return {"turns": self.turns, "questions": self.questions}


def invent_excerpts(count: int, folds: int) -> Iterator[dict[str, Any]]:
    """Give `count` excerpts, marked as real ones are. Excerpt `n` has only the words of fold `n % folds`."""
    chance = random.Random(0)
    phrases = tomllib.loads((DATA / "interjections.toml").read_text(encoding="utf-8"))
    lines = (line for path in sorted(DATA.glob("written/*.jsonl")) for line in path.read_bytes().splitlines())
    # A question that is asked back would teach that a request to repeat is a reply.
    rows = [
        row
        for row in map(json.loads, lines)
        if row["evasion_label"] != "Clarification" or chance.random() < 0.3
    ]
    rows = sorted((row for row in rows if row["question"].count("?") < 2), key=lambda row: row["question"])
    pairs = [list(group) for _, group in groupby(rows, key=lambda row: row["question"])]
    for n in range(count):
        own = {kind: text.splitlines()[n % folds :: folds] for kind, text in phrases.items()}
        script = Script(chance, own, pairs[n % folds :: folds])
        for scene in chance.choices(list(SCENES), list(SCENES.values()), k=chance.randint(1, 5)):
            script.play(scene)
        yield script.mark()

"""An exchange as tokens. Training and inference both go through `Tokeniser`."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import IntEnum
from itertools import chain
from typing import Literal, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, Field, PositiveInt, model_validator
from tokenizers import Tokenizer

from nonanswer._util.text import squeeze
from nonanswer.classifiers.encoder.asking import asks
from nonanswer.classifiers.encoder.condensing import AnswerTokens, condense_answer
from nonanswer.classifiers.encoder.decision import Floats
from nonanswer.classifiers.encoder.fields import optional
from nonanswer.classifiers.encoder.masking import Masker
from nonanswer.classifiers.encoder.passages import Passage, passages
from nonanswer.classifiers.encoder.selector import Selector
from nonanswer.records import Exchange

DISTORTION_TOKENS = ("[CD_LOW]", "[CD_HIGH]")
OPENING_TOKENS = 16
"""The start of the answer, which the `spans` head reads apart from the whole."""

_FIELD = re.compile(r"( ?\{(?:question|answer|context)\})")
_CONTEXT_AND_ITS_WORD = re.compile(r"[^{}]*\{context\}")
_ASKS_WHO = re.compile(r"\bwho(?:m|se)?\b", re.IGNORECASE)


class Part(IntEnum):
    PADDING = 0
    TEMPLATE = 1
    QUESTION = 2
    ANSWER = 3
    CONTEXT = 4


class InputFormat(BaseModel, frozen=True, extra="forbid"):
    template: str = "Question: {question} Answer: {answer}"
    second_segment: str = ""
    """A template for what follows the tokenizer's separator, where the input is a pair of segments."""
    markers: tuple[str, ...] = ()
    """Strings of the templates that become new special tokens."""
    max_tokens: int = Field(default=512, ge=32)
    question_tokens: int = Field(default=96, ge=4)
    context_tokens: int = Field(default=128, ge=4)
    long_answers: Literal["cut", "select", "windows", "passes"] = "cut"
    """`passes` reads all of a long answer to find what matters. In training, it cuts the middle."""
    clean: bool = True
    turn_window: tuple[PositiveInt, PositiveInt] | None = optional(None)
    """Makes the context this many tokens of the asker's turn before and after the question.

    Where there are none, the template's word for the context goes too. A long question keeps its end.
    """

    @model_validator(mode="after")
    def _has_both_sides(self) -> Self:
        for name in ("{question}", "{answer}"):
            if (self.template + self.second_segment).count(name) != 1:
                raise ValueError(f"the template must hold {name} once")
        return self


@dataclass(frozen=True, slots=True)
class Tokens:
    """Arrays of shape (windows, tokens). Windows are equally long, so nothing is padded."""

    ids: NDArray[np.int64]
    type_ids: NDArray[np.int64]
    parts: NDArray[np.int64]
    passage_numbers: NDArray[np.int64]
    """For each token, its index in `passages`, or -1."""
    question: str
    passages: list[Passage]
    """The whole question and answer, as they stood before any cut."""
    truncated: bool

    def feed(self) -> dict[str, NDArray[np.int64]]:
        """The inputs of a model's graphs, by name."""
        return {"ids": self.ids, "type_ids": self.type_ids, "parts": self.parts}


class _Piece(NamedTuple):
    """A run of the template's own tokens, or the slot for a field."""

    part: Part
    ids: Sequence[int]
    type_id: int


class Tokeniser:
    def __init__(
        self,
        tokenizer: Tokenizer,
        format: InputFormat,
        selector: Selector | None = None,
        masker: Masker | None = None,
        is_distorted: Callable[[str], bool] | None = None,
    ) -> None:
        self.tokenizer = tokenizer
        self.format = format
        self.selector = selector
        self.masker = masker
        self.is_distorted = is_distorted
        tokenizer.no_padding()
        tokenizer.no_truncation()
        tokenizer.encode_special_tokens = False
        self._spaced: set[Part] = set()
        self._layout = self._lay_out(format.template)
        self._layout_without_context = self._lay_out(_CONTEXT_AND_ITS_WORD.sub("", format.template))
        self._has_context = any(piece.part is Part.CONTEXT for piece in self._layout)
        self._gap = self._encode(" ...")
        tokenizer.encode_special_tokens = True  # From here on it sees users' text, where "</s>" is only text.
        self._room = format.max_tokens - sum(len(piece.ids) for piece in self._layout)

    def __call__(self, exchange: Exchange, read_focus: Callable[[Tokens], Floats] | None = None) -> Tokens:
        """Turn an exchange into tokens. `read_focus` runs the model, for `passes` over a long answer."""
        asked, before, after, said = self._read(exchange)
        is_quoted = squeeze(exchange.question) in squeeze(exchange.context)
        question, context, truncated = self._encode_asker(asked, before, after, is_quoted=is_quoted)
        layout = self._layout if context or not self.format.turn_window else self._layout_without_context
        room = self.format.max_tokens - sum(len(piece.ids) for piece in layout) - len(question) - len(context)

        def frame(windows: list[AnswerTokens], truncated: bool) -> Tokens:
            table = np.array([_fill(layout, question, context, each) for each in windows], dtype=np.int64)
            ids, type_ids, parts, numbers = np.ascontiguousarray(table.transpose(2, 0, 1))
            if is_distorted:
                low, high = map(self.tokenizer.token_to_id, DISTORTION_TOKENS)
                ids[ids == low] = high
            return Tokens(ids, type_ids, parts, numbers, _joined(asked), said, truncated)

        def focus_on_answer(window: AnswerTokens) -> Floats:
            assert read_focus
            tokens = frame([window], False)
            return np.extract(tokens.parts == Part.ANSWER, read_focus(tokens))

        is_distorted = self.is_distorted and self.is_distorted(exchange.answer)
        encoded = self._encode_all(said, Part.ANSWER)
        answer = [(token, number) for number, ids in enumerate(encoded) for token in ids]
        if len(answer) <= room:
            return frame([answer], truncated)
        if self.format.long_answers == "windows":
            starts = [*range(0, len(answer) - room, max(room // 2, 1)), len(answer) - room]
            return frame([answer[start : start + room] for start in starts], truncated)
        if self.format.long_answers == "passes" and read_focus:
            return frame([condense_answer(encoded, room, self._gap, focus_on_answer)], truncated)
        if self.format.long_answers == "passes":
            ending = [(token, -1) for token in self._gap] + answer[len(answer) - room // 4 :]
            return frame([answer[: room - len(ending)] + ending], True)
        if self.selector:
            scores = self.selector.scores(_joined(asked), [p.text for p in said])
            return frame([self._select(scores, encoded, room)], True)
        return frame([answer[:room]], True)

    def passages(self, exchange: Exchange) -> tuple[str, list[Passage]]:
        """The question's text and the answer's passages, as the model reads them."""
        asked, *_, said = self._read(exchange)
        return _joined(asked), said

    def _read(self, exchange: Exchange) -> list[list[Passage]]:
        """The passages of the question, of the context before it and after it, and of the answer."""
        clean = self.format.clean
        before, after = exchange.context if self._has_context else "", ""
        asked = passages(exchange.question, clean=clean)
        said = passages(exchange.answer, clean=clean, may_be_a_name=bool(_ASKS_WHO.search(_joined(asked))))
        if self.format.turn_window:
            before, _, after = squeeze(before).partition(squeeze(exchange.question) or "\n")
        fields = [asked, passages(before, clean=clean), passages(after, clean=clean), said]
        return self.masker(fields) if self.masker else fields

    def _encode_asker(
        self, asked: list[Passage], before: list[Passage], after: list[Passage], *, is_quoted: bool
    ) -> tuple[list[int], list[int], bool]:
        """The question's tokens, the context's, and whether the question was cut.

        Together they never take more than two thirds, so the answer always has room.
        """
        third = self._room // 3
        limit = min(self.format.question_tokens, third if self._has_context else 2 * third)
        if not self.format.turn_window:
            question, truncated = self._asking(asked, Part.QUESTION, limit)
            context, _ = self._asking(before, Part.CONTEXT, min(self.format.context_tokens, third))
            return question, context, truncated
        question = list(chain(*self._encode_all(asked, Part.QUESTION)))
        earlier, later = (list(chain(*self._encode_all(side, Part.CONTEXT))) for side in (before, after))
        most_earlier, most_later = self.format.turn_window
        if is_quoted and (earlier or later):
            context = earlier[-most_earlier:] + self._gap + later[:most_later]
        else:
            context = earlier[-(most_earlier + most_later) :]
        return question[-limit:], context[-third:], len(question) > limit

    def _lay_out(self, template: str) -> list[_Piece]:
        """The templates' pieces, inside the special tokens that the tokenizer puts around its segments."""
        templates = [text for text in (template, self.format.second_segment) if text]
        if self.is_distorted:
            templates[0] = f"{DISTORTION_TOKENS[0]} {templates[0]}"
        frame = self.tokenizer.encode("a", "a" if self.format.second_segment else None)
        layout = []
        for token, type_id, segment in zip(frame.ids, frame.type_ids, frame.sequence_ids, strict=True):
            if segment is None:
                layout.append(_Piece(Part.TEMPLATE, [token], type_id))
                continue
            for text in filter(None, _FIELD.split(templates[segment])):
                if _FIELD.fullmatch(text):
                    part = Part[text.strip(" {}").upper()]
                    layout.append(_Piece(part, [], type_id))
                    if text.startswith(" "):
                        self._spaced.add(part)
                else:
                    layout.append(_Piece(Part.TEMPLATE, self._encode(text), type_id))
            templates[segment] = ""
        return layout

    def _encode(self, text: str) -> list[int]:
        return list(self.tokenizer.encode(text, add_special_tokens=False).ids)

    def _encode_all(self, found: list[Passage], part: Part) -> list[list[int]]:
        """Byte-level tokenizers spell a word differently after a space, so the spaces are kept."""
        return [
            self._encode(f" {p.text}" if i or part in self._spaced else p.text) for i, p in enumerate(found)
        ]

    def _asking(self, found: list[Passage], part: Part, limit: int) -> tuple[list[int], bool]:
        """At most `limit` tokens: first the sentences that ask, then those nearest the end."""
        encoded = self._encode_all(found, part)
        kept = {}
        left = limit
        for i in sorted(range(len(found)), key=lambda i: (not asks(found[i].text), -i)):
            if left > 0:
                kept[i] = encoded[i][-left:]
                left -= len(kept[i])
        return [token for i in sorted(kept) for token in kept[i]], sum(map(len, encoded)) > limit

    def _select(self, scores: list[float], encoded: list[list[int]], room: int) -> AnswerTokens:
        """The best passage, the opening, the ending, then the next best that fit, with the gaps marked."""
        ranked = sorted(range(len(encoded)), key=lambda i: -scores[i])
        kept = {ranked[0]}
        left = room - len(encoded[ranked[0]]) - 2 * len(self._gap)
        for i in [0, len(encoded) - 1, *ranked]:
            neighbours = (i - 1 in kept or i == 0) + (i + 1 in kept or i == len(encoded) - 1)
            cost = len(encoded[i]) + (1 - neighbours) * len(self._gap)
            if i not in kept and cost <= left:
                kept.add(i)
                left -= cost
        tokens = []
        for i in sorted(kept):
            if i and i - 1 not in kept:
                tokens += [(token, -1) for token in self._gap]
            tokens += [(token, i) for token in encoded[i]]
        return tokens[:room]


def _fill(
    layout: list[_Piece], question: list[int], context: list[int], answer: AnswerTokens
) -> list[tuple[int, int, int, int]]:
    fields = {Part.QUESTION: question, Part.CONTEXT: context}
    rows = []
    for part, ids, type_id in layout:
        tokens = answer if part is Part.ANSWER else [(token, -1) for token in fields.get(part, ids)]
        rows += [(token, type_id, int(part), number) for token, number in tokens]
    return rows


def _joined(found: list[Passage]) -> str:
    return " ".join(passage.text for passage in found)

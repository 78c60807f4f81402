"""The examples that a recipe trains on."""

import hashlib
import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from glob import glob
from pathlib import Path

from pydantic import BaseModel, Field, ValidationError

from nonanswer._util.text import sentences, squeeze
from nonanswer.errors import NonanswerError
from nonanswer.reading.labelled import read_labelled
from nonanswer.records import Exchange, Labelled
from nonanswer.taxonomy import EVASION, parse_label
from nonanswer.training.recipe import Data, Recipe, Source

ADDED = "(added)"
"""The labeller of every example that is not a row of the main data."""


@dataclass(frozen=True, slots=True)
class Example:
    exchange: Exchange
    target: dict[str, float]
    """Shares that sum to one, over evasion labels or, where only clarity is known, clarity labels."""
    labeller: str = ADDED
    evidence_start: int | None = None
    """An offset in the answer that lies in the deciding sentence."""
    source: Source = "extra"


class Addition(BaseModel, extra="forbid"):
    """A label for the answer in one row of the main data: to its own question, or to a new one."""

    row: int = Field(ge=0)
    question: str | None = None
    evasion_label: str
    evidence_start: int | None = None


def find_usable_rows(rows: Sequence[Labelled], recipe: Recipe) -> list[int]:
    """The numbers of the rows that have text on both sides and a label to learn from."""
    numbers = [i for i, row in enumerate(rows) if row.clarity and _has_text(row.exchange)]
    if recipe.head.target == "clarity" or any(rows[i].evasion for i in numbers):
        return numbers
    raise NonanswerError(
        'The data has no evasion labels. Add an `evasion_label` column, or set head.target = "clarity".'
    )


def build_examples(recipe: Recipe, base: Path, rows: Sequence[Labelled], numbers: list[int]) -> list[Example]:
    """The rows in `numbers`, what the recipe adds to them, and nothing that draws on any other row."""
    data = recipe.data
    main = {
        i: _example(rows[i], str(rows[i].exchange.extra.get("annotator_id", "")), "main") for i in numbers
    }
    added = []
    for addition in _read_additions(data, base, rows):
        if (own := main.get(addition.row)) is None:
            continue
        label, start = addition.evasion_label, addition.evidence_start
        if addition.question:
            exchange = Exchange(addition.question, own.exchange.answer)
            added.append(Example(exchange, {label: 1.0}, ADDED, start, "new_questions"))
        else:
            target = {name: share * (1 - data.second_opinion) for name, share in own.target.items()}
            target[label] = target.get(label, 0.0) + data.second_opinion
            main[addition.row] = replace(own, target=target, evidence_start=start)

    tables = [read_labelled(path) for path in find_files(data.extra, base)]
    extra = [_example(table[i], ADDED, "extra") for table in tables for i in find_usable_rows(table, recipe)]
    chance = random.Random(recipe.split.seed)
    own_rows = [rows[i] for i in numbers]
    made = [*_buried(data.buried, extra, own_rows, chance), *_swapped(data.swapped, own_rows, chance)]
    return [*main.values(), *added, *extra, *made]


def find_files(patterns: Sequence[str], base: Path) -> Iterator[Path]:
    for pattern in patterns:
        names = sorted(glob(pattern, root_dir=base))  # noqa: PTH207  (Path.glob refuses absolute patterns.)
        if not names:
            raise NonanswerError(f"{base / pattern}: the recipe names this file, and there is none.")
        yield from (base / name for name in names)


def answers_digest(rows: Sequence[Labelled]) -> str:
    return hashlib.sha256("\n".join(squeeze(row.exchange.answer) for row in rows).encode()).hexdigest()[:16]


def _has_text(exchange: Exchange) -> bool:
    return bool(exchange.question.strip() and exchange.answer.strip())


def _example(row: Labelled, labeller: str, source: Source) -> Example:
    return Example(row.exchange, {str(row.evasion or row.clarity): 1.0}, labeller, source=source)


def _read_additions(data: Data, base: Path, rows: Sequence[Labelled]) -> Iterator[Addition]:
    if data.additions and data.additions_for != answers_digest(rows):
        raise NonanswerError(
            "The recipe's additions refer by number to the rows of another file. Give that file as --data, "
            f"or take data.additions out of the recipe. (This data's digest is {answers_digest(rows)}.)"
        )
    for path in find_files(data.additions, base):
        for number, line in enumerate(path.read_bytes().splitlines(), 1):
            where = f"{path}, line {number}"
            try:
                addition = Addition.model_validate_json(line)
            except ValidationError as error:
                raise NonanswerError(f"{where}: {error.errors()[0]['msg']}.") from None
            addition.evasion_label = parse_label(addition.evasion_label, EVASION, where)
            yield addition


def _buried(
    count: int, extra: list[Example], rows: list[Labelled], chance: random.Random
) -> Iterator[Example]:
    """A reply that stands by itself keeps its label after a preamble about something else."""
    keeps = {"Explicit", "Declining to answer", "Claims ignorance"}
    replies = [e for e in extra if keeps >= e.target.keys() and 5 <= len(e.exchange.answer.split()) <= 45]
    preambles = _speeches(rows)
    for reply in chance.sample(replies, min(count, len(replies))) if preambles else []:
        preamble = _stretch(chance.choice(preambles), chance) + " "
        exchange = Exchange(reply.exchange.question, preamble + reply.exchange.answer)
        yield Example(exchange, reply.target, ADDED, len(preamble))
        if chance.random() < 0.5:  # Without the reply, so that the preamble alone promises nothing.
            yield Example(Exchange(reply.exchange.question, preamble), {"Dodging": 1.0})


def _swapped(count: int, rows: list[Labelled], chance: random.Random) -> Iterator[Example]:
    speeches = _speeches(rows)
    for _ in range(count if speeches else 0):
        asked, speech = chance.choice(rows), chance.choice(speeches)
        if asked.group is None or asked.group != speech.group:
            yield Example(Exchange(asked.exchange.question, _stretch(speech, chance)), {"Dodging": 1.0})


def _speeches(rows: list[Labelled]) -> list[Labelled]:
    return [
        row for row in rows if row.clarity != "Clear Non-Reply" and len(sentences(row.exchange.answer)) > 7
    ]


def _stretch(speech: Labelled, chance: random.Random) -> str:
    """Some of a long answer, without its opening, whose "Yes" or "No" would answer any question."""
    said = sentences(speech.exchange.answer)[3:]
    return " ".join(said[: chance.choice((2, 4, 8, len(said)))])

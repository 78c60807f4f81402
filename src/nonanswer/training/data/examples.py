"""A training example, and the examples that labelled tables hold."""

import hashlib
import lzma
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from glob import glob
from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel, Field, ValidationError

from nonanswer._util.encoding import decode
from nonanswer._util.text import squeeze
from nonanswer.classifiers.encoder.passages import Passage
from nonanswer.errors import NonanswerError
from nonanswer.records import Exchange, Labelled
from nonanswer.taxonomy import EVASION, SOUNDNESS, by_slug, parse_label
from nonanswer.training.data.annotations import read_cell, read_evidence_start, read_fault, read_second_choice
from nonanswer.training.recipe import Data, Recipe, Source

ADDED = "(added)"
"""The labeller of every example that is not a row of the main data."""

Key = TypeVar("Key")
Record = TypeVar("Record", bound=BaseModel)


@dataclass(frozen=True, slots=True)
class Example:
    """An exchange with its targets. Each target's shares sum to one, and an empty one is not known."""

    exchange: Exchange
    target: dict[str, float] = field(default_factory=dict)
    """Over evasion labels or, where only clarity is known, clarity labels."""
    labeller: str = ADDED
    evidence: dict[int, float] = field(default_factory=dict)
    """Over offsets in the answer, each of which stands for its sentence."""
    source: Source = "extra"
    soundness: dict[str, float] = field(default_factory=dict)

    @property
    def evidence_start(self) -> int | None:
        return max(self.evidence, key=self.evidence.__getitem__, default=None)

    @property
    def teaches_only_soundness(self) -> bool:
        return bool(self.soundness and not self.target)


class Addition(BaseModel, extra="forbid"):
    """A label for the answer in one row of the main data: to its own question, or to a new one."""

    row: int = Field(ge=0)
    question: str | None = None
    evasion_label: str
    evidence_start: int | None = None


def mix_targets(own: Mapping[Key, float], other: Mapping[Key, float], share: float) -> dict[Key, float]:
    """Give `other` this share of a target, or all of it where there is no other."""
    if not (own and other):
        return dict(own or other)
    return {key: own.get(key, 0.0) * (1 - share) + other.get(key, 0.0) * share for key in {**own, **other}}


def find_passage(offset: int | None, passages: Sequence[Passage]) -> int | None:
    """Return the number of the passage at this offset, or of the next one."""
    return None if offset is None else next((i for i, p in enumerate(passages) if p.end > offset), None)


def has_text(exchange: Exchange) -> bool:
    return bool(exchange.question.strip() and exchange.answer.strip())


def find_usable_rows(rows: Sequence[Labelled], recipe: Recipe) -> list[int]:
    """Return the numbers of the rows that have text on both sides and something to learn from."""
    numbers = [
        i
        for i, row in enumerate(rows)
        if has_text(row.exchange) and (row.clarity or (recipe.head.soundness and read_fault(row.exchange)))
    ]
    if recipe.head.target == "clarity" or recipe.start_from or any(rows[i].evasion for i in numbers):
        return numbers
    raise NonanswerError(
        'The data has no evasion labels. Add an `evasion_label` column, or set head.target = "clarity".'
    )


def make_example(row: Labelled, recipe: Recipe, source: Source) -> Example:
    exchange, share = row.exchange, recipe.data.second_choice
    fault = read_fault(exchange) if recipe.head.soundness else None
    second = read_second_choice(exchange) if share else None
    target = {} if fault else {str(row.evasion or row.clarity): 1.0}
    if target and second in EVASION:
        target = mix_targets(target, {str(second): 1.0}, share)
    soundness = {}
    if fault or "fault" in by_slug(
        tuple(exchange.extra)
    ):  # Otherwise nobody was asked whether the row is sound.
        runner_up = {second if second in SOUNDNESS else SOUNDNESS[0]: 1.0} if second else {}
        soundness = mix_targets({fault or SOUNDNESS[0]: 1.0}, runner_up, share)
    labeller = read_cell(exchange, "annotator_id") if source == "main" else ADDED
    evidence = evidence_at(None if fault else read_evidence_start(exchange))
    return Example(exchange, target, labeller, evidence, source, soundness)


def evidence_at(offset: int | None) -> dict[int, float]:
    return {} if offset is None else {offset: 1.0}


def make_main_examples(
    recipe: Recipe, base: Path, rows: Sequence[Labelled], numbers: list[int]
) -> list[Example]:
    """Make the examples of the rows in `numbers`, with the recipe's additions to those rows."""
    main = {i: make_example(rows[i], recipe, "main") for i in numbers}
    added = []
    for addition in _read_additions(recipe.data, base, rows):
        if (own := main.get(addition.row)) is None:
            continue
        target, evidence = {addition.evasion_label: 1.0}, evidence_at(addition.evidence_start)
        if addition.question:
            exchange = Exchange(addition.question, own.exchange.answer)
            added.append(Example(exchange, target, ADDED, evidence, "new_questions"))
        else:
            target = mix_targets(own.target, target, recipe.data.second_opinion)
            main[addition.row] = replace(own, target=target, evidence=evidence)
    return [*main.values(), *added]


def find_files(patterns: Sequence[str], base: Path) -> Iterator[Path]:
    for pattern in patterns:
        names = sorted(glob(pattern, root_dir=base))  # noqa: PTH207  (Path.glob refuses absolute patterns.)
        if not names:
            raise NonanswerError(f"{base / pattern}: the recipe names this file, and there is none.")
        yield from (base / name for name in names)


def read_records(path: Path, kind: type[Record]) -> Iterator[tuple[Record, str]]:
    """Read JSON Lines, plain or as `.xz`, and give each record with its place."""
    try:
        content = lzma.decompress(path.read_bytes()) if path.suffix == ".xz" else path.read_bytes()
    except lzma.LZMAError:
        raise NonanswerError(f"{path}: this is not a whole .xz file. Copy it again.") from None
    for number, line in enumerate(decode(content, str(path)).split("\n"), 1):
        where = f"{path}, line {number}"
        try:
            if line.strip():
                yield kind.model_validate_json(line), where
        except ValidationError as error:
            first = error.errors()[0]
            raise NonanswerError(
                ": ".join([where, *map(str, first["loc"][-1:]), first["msg"] + "."])
            ) from None


def answers_digest(rows: Sequence[Labelled]) -> str:
    return hashlib.sha256("\n".join(squeeze(row.exchange.answer) for row in rows).encode()).hexdigest()[:16]


def _read_additions(data: Data, base: Path, rows: Sequence[Labelled]) -> Iterator[Addition]:
    if data.additions and data.additions_for != answers_digest(rows):
        raise NonanswerError(
            "The recipe's additions refer by number to the rows of another file. Give that file as --data, "
            f"or take data.additions out of the recipe. (This data's digest is {answers_digest(rows)}.)"
        )
    for path in find_files(data.additions, base):
        for addition, where in read_records(path, Addition):
            addition.evasion_label = parse_label(addition.evasion_label, EVASION, where)
            yield addition

"""Transcripts to turns and exchanges, in four stages: formats, turns, speakers, exchanges."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from nonanswer.reading.sources import source_name
from nonanswer.reading.transcripts.exchanges import Judge, find_exchanges, split_questions
from nonanswer.reading.transcripts.exchanges.conversation import BRIEF
from nonanswer.reading.transcripts.formats import is_turn_table, read_file, read_lines, row_lines
from nonanswer.reading.transcripts.formats.limits import MAX_BYTES
from nonanswer.reading.transcripts.records import Line, Notes, Skipped
from nonanswer.reading.transcripts.speakers import Cast, identify_speakers
from nonanswer.reading.transcripts.speakers.names import marks_answerer, marks_asker
from nonanswer.reading.transcripts.turns import find_speeches
from nonanswer.records import Exchange, Missed, Role, Turn

__all__ = [
    "MAX_BYTES",
    "Judge",
    "Transcript",
    "is_turn_table",
    "parse_transcript",
    "read_transcript",
    "split_questions",
    "transcript_from_rows",
]


@dataclass(frozen=True, slots=True)
class Transcript:
    turns: tuple[Turn, ...]
    exchanges: tuple[Exchange, ...]
    skipped: tuple[Skipped, ...]
    """What is known not to be speech, such as headers."""
    warnings: tuple[str, ...]
    missed: tuple[Missed, ...]
    """The likely questions that got no row."""
    unread: tuple[Skipped, ...]
    """The parts that may hold speech, but for which nobody is quoted."""
    people: Mapping[str, str]
    """The name in `turns` for each label as it is written."""


def read_transcript(
    path: Path,
    answerers: Sequence[str] = (),
    aliases: Mapping[str, str] | None = None,
    *,
    encoding: str | None = None,
    judge: Judge | None = None,
) -> Transcript:
    """Read a transcript or a speaker/text table, from a file or, given `-`, from standard input.

    `answerers` replaces the guess at who answers. `aliases` maps a label to the person whom it stands for.
    `encoding` replaces the guess at a text file's encoding. `judge` runs the default model on the doubtful
    exchanges: give one to keep its verdicts or to show progress.
    """
    notes = Notes(source_name(path))
    return _read(read_file(path, notes, encoding), notes, answerers, aliases or {}, judge)


def parse_transcript(
    data: bytes,
    name: str,
    answerers: Sequence[str] = (),
    aliases: Mapping[str, str] | None = None,
    *,
    encoding: str | None = None,
    judge: Judge | None = None,
) -> Transcript:
    """Read the bytes of a transcript. `name` is the source in exchanges and messages."""
    notes = Notes(name)
    return _read(read_lines(data, notes, encoding), notes, answerers, aliases or {}, judge)


def transcript_from_rows(
    rows: Iterable[tuple[str, Mapping[str, Any]]],
    name: str,
    answerers: Sequence[str] = (),
    aliases: Mapping[str, str] | None = None,
    *,
    judge: Judge | None = None,
) -> Transcript:
    """Read the rows of a speaker/text table, each given with its location."""
    notes = Notes(name)
    return _read(row_lines(rows, notes), notes, answerers, aliases or {}, judge)


def _read(
    lines: list[Line], notes: Notes, answerers: Sequence[str], aliases: Mapping[str, str], judge: Judge | None
) -> Transcript:
    cast = identify_speakers(find_speeches(lines, notes), answerers, aliases, notes)
    exchanges, missed = find_exchanges(cast, notes.name, judge)
    if not exchanges:
        notes.warn("no questions to an answerer were found, so there is nothing to label.")
    turns = _assign_roles(cast, exchanges, named=bool(answerers))
    skipped, warnings, unread = tuple(notes.skipped), tuple(notes.warnings), tuple(notes.unread)
    return Transcript(tuple(turns), tuple(exchanges), skipped, warnings, tuple(missed), unread, cast.people)


def _assign_roles(cast: Cast, exchanges: Sequence[Exchange], named: bool) -> Iterator[Turn]:
    """Somebody who might have replied, but only ever heckled or called on others, is shown as no answerer."""
    askers, repliers = {each.asker for each in exchanges}, {each.speaker for each in exchanges}
    repliers |= {turn.speaker for turn in cast.turns if len(turn.text.split()) >= BRIEF}
    for turn, answers in zip(cast.turns, cast.answers, strict=True):
        answers &= named or turn.speaker in repliers or marks_answerer(turn.speaker)
        asks = turn.speaker in askers or marks_asker(turn.speaker)
        role: Role = "answerer" if answers else "asker" if asks else "other"
        yield Turn(turn.speaker, turn.text, turn.location, role)

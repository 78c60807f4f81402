"""Transcripts to turns and exchanges, in four stages: formats, turns, speakers, exchanges."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from types import MappingProxyType
from typing import Any

from nonanswer.reading.columns import Columns, find_columns, list_names
from nonanswer.reading.kinds import is_table
from nonanswer.reading.pairs import header_of
from nonanswer.reading.sources import local_files, source_name
from nonanswer.reading.tables.formats import read_table
from nonanswer.reading.transcripts.exchanges import Judge, find_exchanges, split_questions
from nonanswer.reading.transcripts.formats import is_turn_table, read_lines, row_lines
from nonanswer.reading.transcripts.records import MAX_BYTES, Line, Notes, Skipped
from nonanswer.reading.transcripts.speakers import identify_speakers
from nonanswer.reading.transcripts.speakers.names import marks_asker
from nonanswer.reading.transcripts.turns import find_speeches
from nonanswer.records import Exchange, Missed, Role, Turn

__all__ = [
    "MAX_BYTES",
    "Judge",
    "Missed",
    "Skipped",
    "Transcript",
    "is_turn_table",
    "parse_transcript",
    "read_transcript",
    "split_questions",
    "transcript_from_rows",
]

_NO_ALIASES: Mapping[str, str] = MappingProxyType({})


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
    aliases: Mapping[str, str] = _NO_ALIASES,
    *,
    encoding: str | None = None,
    judge: Judge | None = None,
) -> Transcript:
    """Read a transcript or a speaker/text table, from a file or, given `-`, from standard input.

    `answerers` replaces the guess at who answers. `aliases` maps a label to the person whom it stands for.
    `encoding` replaces the guess at a text file's encoding. `judge` runs the default model on the doubtful
    exchanges: give one to keep its verdicts or to show progress.
    """
    name = source_name(path)
    with local_files(path) as (file, *_):
        if not is_table(file, name, Columns(), encoding):
            Notes(name).check_size(file.stat().st_size)
            return parse_transcript(
                file.read_bytes(), name, answerers, aliases, encoding=encoding, judge=judge
            )
        header, rows = header_of(read_table(file, name=name, encoding=encoding))
        if not is_turn_table(header):
            pairs = {"question", "answer"} <= find_columns(tuple(header), Columns()).keys()
            raise Notes(name).refusal(
                "this table already pairs questions with answers, so it has no turns. Give it to `analyze`."
                if pairs
                else f"no speaker and text columns among {list_names(header)}. Name them speaker and text."
            )
        located = ((row.location, row.cells) for row in rows)
        return transcript_from_rows(located, name, answerers, aliases, judge=judge)


def parse_transcript(
    data: bytes,
    name: str,
    answerers: Sequence[str] = (),
    aliases: Mapping[str, str] = _NO_ALIASES,
    *,
    encoding: str | None = None,
    judge: Judge | None = None,
) -> Transcript:
    """Read the bytes of a transcript. `name` is the source in exchanges and messages."""
    notes = Notes(name)
    return _read(read_lines(data, notes, encoding), notes, answerers, aliases, judge)


def transcript_from_rows(
    rows: Iterable[tuple[str, Mapping[str, Any]]],
    name: str,
    answerers: Sequence[str] = (),
    aliases: Mapping[str, str] = _NO_ALIASES,
    *,
    judge: Judge | None = None,
) -> Transcript:
    """Read the rows of a speaker/text table, each given with its location."""
    notes = Notes(name)
    return _read(row_lines(rows, notes), notes, answerers, aliases, judge)


def _read(
    lines: Sequence[Line],
    notes: Notes,
    answerers: Sequence[str],
    aliases: Mapping[str, str],
    judge: Judge | None,
) -> Transcript:
    cast = identify_speakers(find_speeches(lines, notes), answerers, aliases, notes)
    exchanges, missed = find_exchanges(cast, notes.name, judge)
    if not exchanges:
        notes.warn("no questions to an answerer were found, so there is nothing to label.")
    askers = {exchange.asker for exchange in exchanges}
    turns = []
    for turn, answers in zip(cast.turns, cast.answers, strict=True):
        asks = turn.speaker in askers or marks_asker(turn.speaker)
        role: Role = "answerer" if answers else "asker" if asks else "other"
        turns.append(Turn(turn.speaker, turn.text, turn.location, role))
    skipped, warnings, unread = tuple(notes.skipped), tuple(notes.warnings), tuple(notes.unread)
    return Transcript(tuple(turns), tuple(exchanges), skipped, warnings, tuple(missed), unread, cast.people)

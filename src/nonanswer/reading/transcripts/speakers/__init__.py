"""The third stage: speeches to turns, with one name for each person, and who answers."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from nonanswer.classifiers.speech import has_speech, is_foreign
from nonanswer.reading.transcripts.records import UNKNOWN, Notes, Speech, join_speeches
from nonanswer.reading.transcripts.speakers.names import is_shared
from nonanswer.reading.transcripts.speakers.people import find_people, name_speakers
from nonanswer.reading.transcripts.speakers.roles import mark_answerers
from nonanswer.reading.transcripts.tagger import load_tagger

_INTERPRETS = re.compile(r"(?:the )?(?:[\w-]+ )?(?:interpreter|translator)(?: \d+)?", re.IGNORECASE)
_FOREIGN_WORD = re.compile(r"(?i)(?!yes\b|no\b)\w+\.")
"""One word is too little to tell its language by."""


class Cast(NamedTuple):
    turns: list[Speech]
    answers: list[bool]
    """For each turn, whether it is an answerer's."""
    people: dict[str, str]
    """The name in `turns` for each label as it is written."""


def identify_speakers(
    speeches: Sequence[Speech], answerers: Sequence[str], aliases: Mapping[str, str], notes: Notes
) -> Cast:
    """Join each person's neighbouring speeches into a turn, and decide who answers.

    `answerers` replaces the guess at who answers. `aliases` maps a label to the person whom it stands for.
    """
    named, people = name_speakers(speeches, aliases, notes)
    turns = list(join_neighbours(_credit_interpreted(named, notes)))
    unnamed = [turn for turn in turns if turn.speaker == UNKNOWN]
    for turn in unnamed:
        notes.miss(turn.location, turn.text, "no speaker is given")
    if unnamed:
        places = ", ".join(turn.location for turn in unnamed[:3])
        notes.warn(f"no speaker is given at {places} ({len(unnamed)} in all). Those words get no row.")
    if any(turn.speaker == ">>" for turn in turns):
        notes.warn("'>>' marks a change of speaker with no name, so its turns are not told apart by person.")
    return Cast(turns, mark_answerers(turns, find_people(answerers, people, notes), load_tagger()), people)


def runs_on(before: str, after: str) -> bool:
    """Tell whether one sentence seems to run from `before` into `after`, with no dash to show it."""
    return (before[-1:].isalnum() or before[-1:] == ",") and (after[:1].islower() or after[:1].isdigit())


def _credit_interpreted(speeches: Sequence[Speech], notes: Notes) -> list[Speech]:
    """An interpreter's words take the place of those in another language that came just before."""
    credited = [speeches[0]]
    for speech in speeches[1:]:
        last = credited[-1]
        if not _INTERPRETS.fullmatch(speech.speaker) or speech.doubt:
            credited.append(speech)
        elif not has_speech(speech.text) or is_foreign(speech.text):  # The question, put to the witness.
            notes.skip(speech.location, speech.text, "interpreted")
        elif not has_speech(last.text) or is_foreign(last.text) or _FOREIGN_WORD.fullmatch(last.text):
            notes.skip(last.location, last.text, "interpreted")
            credited[-1] = replace(speech, speaker=last.speaker, new_topic=last.new_topic)
        else:  # As after "I will answer in Welsh. (Speaks Welsh.)"
            credited.append(replace(speech, speaker=last.speaker) if last.text[-1] in ")]" else speech)
    return credited


def join_neighbours(speeches: Sequence[Speech]) -> Iterator[Speech]:
    run = [speeches[0]]
    for speech in speeches[1:]:
        if not _continues(run[0].speaker, run[-1], speech):
            yield join_speeches(run)
            run = []
        run.append(speech)
    yield join_speeches(run)


def _continues(speaker: str, before: Speech, after: Speech) -> bool:
    """Whether `after` is more of the speaker's turn. Two `Q` labels in a row may be two people."""
    alike = (after.recorded, after.doubt) == (before.recorded, before.doubt)
    if after.new_topic or after.speaker == ">>" or not alike:
        return False
    mid_sentence = runs_on(before.text, after.text)
    if after.speaker == UNKNOWN:
        return mid_sentence or speaker == UNKNOWN
    return after.speaker == speaker and (mid_sentence or not is_shared(speaker))

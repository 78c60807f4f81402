"""Speeches to a transcript: people, turns, roles and exchanges."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace

from nonanswer.reading.transcripts.conversation import Said
from nonanswer.reading.transcripts.exchanges import find_exchanges
from nonanswer.reading.transcripts.floor import runs_on
from nonanswer.reading.transcripts.model import UNKNOWN, Notes, Speech, Transcript
from nonanswer.reading.transcripts.names import is_question, is_shared
from nonanswer.reading.transcripts.people import find_people, name_speakers
from nonanswer.reading.transcripts.procedure import questions_in_turns
from nonanswer.reading.transcripts.roles import assign_roles
from nonanswer.reading.transcripts.turns.language import require_english
from nonanswer.records import Turn

_LABEL_IN_TEXT = re.compile(
    r"(?:^|(?<=[.?!\])] ))([A-Z][\w'’-]{0,30}(?:\.? [A-Z][\w'’-]{0,30}){0,3})([.:])(?= |$)"
)


def assemble(
    speeches: Sequence[Speech], notes: Notes, answerers: Sequence[str], aliases: Mapping[str, str]
) -> Transcript:
    if all(speech.speaker == UNKNOWN for speech in speeches):
        raise notes.refusal(
            "no speakers are marked, so there is no telling who asks and who answers. "
            "Start each turn with a label such as 'NAME:', or export it with speaker labels."
        )
    if len(speeches) > 2 and all(is_question(speech.speaker) for speech in speeches):
        raise notes.refusal(
            "only the questions are labelled, so there is no telling where a reply starts. "
            "Start each reply with 'A:' or the speaker's name."
        )
    require_english((speech.text for speech in speeches), notes)
    speeches, person = name_speakers(speeches, aliases, notes)
    _warn_of_stray_labels(speeches, person, notes)
    speeches = list(_join_neighbours(speeches))
    sure = [_before_stray_label(speech, person) for speech in speeches]
    questions = questions_in_turns(sure)
    roles = assign_roles(sure, questions, find_people(answerers, person, notes))
    said = [
        Said(part, role, found, shortened=part is not whole)
        for whole, part, role, found in zip(speeches, sure, roles, questions, strict=True)
    ]
    exchanges = find_exchanges(said, notes)
    _warn_of_unnamed(speeches, notes)
    if not exchanges:
        notes.warn("no questions to an answerer were found, so there is nothing to label.")
    turns = tuple(Turn(s.speaker, s.text, s.location, role) for s, role in zip(speeches, roles, strict=True))
    return Transcript(turns, tuple(exchanges), tuple(notes.skipped), tuple(notes.warnings))


def _join_neighbours(speeches: Sequence[Speech]) -> Iterator[Speech]:
    run = [speeches[0]]
    for speech in speeches[1:]:
        if not _continues(run[0].speaker, run[-1], speech):
            yield replace(run[0], text=" ".join(part.text for part in run))
            run = []
        run.append(speech)
    yield replace(run[0], text=" ".join(part.text for part in run))


def _continues(speaker: str, before: Speech, after: Speech) -> bool:
    """Whether `after` is more of the speaker's turn. Two `Q` labels in a row may be two people."""
    if after.new_topic or after.recorded != before.recorded or after.speaker == ">>":
        return False
    mid_sentence = runs_on(before.text, after.text)
    if after.speaker == UNKNOWN:
        return mid_sentence or speaker == UNKNOWN
    return after.speaker == speaker and (mid_sentence or not is_shared(speaker))


def _stray_label(speech: Speech, person: Mapping[str, str]) -> re.Match[str] | None:
    """Another speaker's label that the source has left inside this speech."""
    for match in _LABEL_IN_TEXT.finditer(speech.text):
        label, mark = match.groups()
        as_label = mark == ":" or (label.isupper() and " " in label and not speech.text.isupper())
        if as_label and len(label) > 1 and person.get(label, speech.speaker) != speech.speaker:
            return match
    return None


def _before_stray_label(speech: Speech, person: Mapping[str, str]) -> Speech:
    stray = _stray_label(speech, person)
    return replace(speech, text=speech.text[: stray.start()].strip()) if stray else speech


def _warn_of_stray_labels(speeches: Sequence[Speech], person: Mapping[str, str], notes: Notes) -> None:
    for speech in speeches:
        if stray := _stray_label(speech, person):
            notes.warn(
                f"at {speech.location}, the label {stray[1]} stands in the words of {speech.speaker}, so the "
                "file seems to credit one person's words to another. The rest of that turn is not used."
            )


def _warn_of_unnamed(speeches: Collection[Speech], notes: Notes) -> None:
    if unknown := [speech.location for speech in speeches if speech.speaker == UNKNOWN]:
        more = f" and {len(unknown) - 3} more places" if len(unknown) > 3 else ""
        notes.warn(f"no speaker is given at {', '.join(unknown[:3])}{more}. Those words are in no exchange.")
    if any(speech.speaker == ">>" for speech in speeches):
        notes.warn(
            "'>>' marks a change of speaker without a name, so those turns cannot be told apart by person."
        )

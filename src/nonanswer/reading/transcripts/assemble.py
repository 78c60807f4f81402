"""Speeches to a transcript: people, turns, roles and exchanges."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace

from nonanswer.reading.transcripts.exchanges import Said, find_exchanges
from nonanswer.reading.transcripts.floor import resumes
from nonanswer.reading.transcripts.language import require_english
from nonanswer.reading.transcripts.model import UNKNOWN, Notes, Speech, Transcript
from nonanswer.reading.transcripts.names import is_shared
from nonanswer.reading.transcripts.people import find_people, name_speakers
from nonanswer.reading.transcripts.questions import find_questions
from nonanswer.reading.transcripts.roles import assign_roles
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
    require_english((speech.text for speech in speeches), notes)
    speeches, person = name_speakers(speeches, aliases, notes)
    speeches = list(_join_neighbours(speeches))
    questions = [find_questions(speech.text) for speech in speeches]
    roles = assign_roles(speeches, questions, find_people(answerers, person, notes))
    said = [
        Said(speech, role, found, _stray_label(speech, person, notes))
        for speech, role, found in zip(speeches, roles, questions, strict=True)
    ]
    exchanges = find_exchanges(said, notes)
    _warn_of_unnamed(speeches, notes)
    if not exchanges:
        notes.warn("no questions to an answerer were found, so there is nothing to label.")
    turns = tuple(
        Turn(item.speech.speaker, item.speech.text, item.speech.location, item.role) for item in said
    )
    return Transcript(turns, tuple(exchanges), tuple(notes.skipped), tuple(notes.warnings))


def _join_neighbours(speeches: Sequence[Speech]) -> Iterator[Speech]:
    """One turn from a person's consecutive speeches. Two `Q` labels in a row may be two people."""
    run = [speeches[0]]
    for speech in speeches[1:]:
        last = run[-1]
        same = (speech.speaker, speech.recorded) == (last.speaker, last.recorded)
        if not same or speech.new_topic or (is_shared(speech.speaker) and not _runs_on(last, speech)):
            yield replace(run[0], text=" ".join(part.text for part in run))
            run = []
        run.append(speech)
    yield replace(run[0], text=" ".join(part.text for part in run))


def _runs_on(before: Speech, after: Speech) -> bool:
    return after.speaker == UNKNOWN or (
        after.text[0].islower() and before.text[-1].isalnum() and not resumes(after.text)
    )


def _stray_label(speech: Speech, person: Mapping[str, str], notes: Notes) -> int | None:
    """Where another speaker's label stands inside this speech, which the source has then misattributed."""
    for match in _LABEL_IN_TEXT.finditer(speech.text):
        label, mark = match.groups()
        written_as_label = mark == ":" or (label.isupper() and " " in label and not speech.text.isupper())
        if written_as_label and person.get(label, speech.speaker) != speech.speaker and len(label) > 1:
            notes.warn(
                f"the turn of {speech.speaker} at {speech.location} holds the label {label}, so the file seems to "
                "credit one person's words to another. What follows that label is not used; mend the file there."
            )
            return match.start()
    return None


def _warn_of_unnamed(speeches: Collection[Speech], notes: Notes) -> None:
    if unknown := [speech.location for speech in speeches if speech.speaker == UNKNOWN]:
        more = f" and {len(unknown) - 3} more places" if len(unknown) > 3 else ""
        notes.warn(f"no speaker is given at {', '.join(unknown[:3])}{more}. Those words are in no exchange.")
    if any(speech.speaker == ">>" for speech in speeches):
        notes.warn(
            "'>>' marks a change of speaker without a name, so those turns cannot be told apart by person."
        )

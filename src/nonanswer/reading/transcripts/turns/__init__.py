"""Lines to speeches, each under the label of its speaker."""

from collections.abc import Sequence

from nonanswer.errors import NoSpeakersError
from nonanswer.reading.transcripts.records import UNKNOWN, Line, Notes, Speech
from nonanswer.reading.transcripts.turns.layout import find_labels
from nonanswer.reading.transcripts.turns.repairs import doubt_stray_labels, mend_labels, reflow
from nonanswer.reading.transcripts.turns.speeches import gather_speeches


def find_speeches(lines: Sequence[Line], notes: Notes) -> list[Speech]:
    """Return at least one speech, or refuse a file that does not say who speaks."""
    lines = reflow(lines)
    labels, rejected = find_labels(lines)
    labels = mend_labels(lines, labels, notes)
    if places := [f"{name!r} at {lines[i].location}" for i, name in rejected.items() if i not in labels]:
        notes.warn(f"not taken for a speaker: {', '.join(places[:3])}. If one is, write it like the others.")
    speeches = gather_speeches(lines, labels, notes)
    if all(speech.speaker == UNKNOWN for speech in speeches):
        raise NoSpeakersError(
            f"{notes.name}: no speakers are marked, so there is no telling who asks and who answers. "
            "Start each turn with a label such as 'NAME:', or export it with speaker labels."
        )
    if len(speeches) > 2 and all(speech.speaker.casefold() in ("q", "question") for speech in speeches):
        raise NoSpeakersError(
            f"{notes.name}: only the questions are labelled, so there is no telling where a reply starts. "
            "Start each reply with 'A:' or the speaker's name."
        )
    return list(doubt_stray_labels(speeches, notes))

"""Lines to speeches, each under the label of its speaker."""

from collections.abc import Sequence

from nonanswer.reading.transcripts.records import UNKNOWN, Line, NoSpeakersError, Notes, Speech
from nonanswer.reading.transcripts.turns.language import require_english


def find_speeches(lines: Sequence[Line], notes: Notes) -> list[Speech]:
    speeches = [
        Speech(line.speaker, line.text, line.location, bool(line.style), bool(line.ancestors))
        for line in lines
    ]
    if all(speech.speaker == UNKNOWN for speech in speeches):
        raise NoSpeakersError(
            f"{notes.name}: no speakers are marked, so there is no telling who asks and who answers. "
            "Start each turn with a label such as 'NAME:', or export it with speaker labels."
        )
    if len(speeches) > 2 and all(speech.speaker.casefold() in ("q", "question") for speech in speeches):
        raise notes.refusal(
            "only the questions are labelled, so there is no telling where a reply starts. "
            "Start each reply with 'A:' or the speaker's name."
        )
    require_english((speech.text for speech in speeches), notes)
    return speeches

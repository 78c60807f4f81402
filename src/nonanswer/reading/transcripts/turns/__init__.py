"""Lines to speeches, each under the label of its speaker."""

from collections.abc import Sequence

from nonanswer.classifiers.speech import is_foreign
from nonanswer.errors import NoSpeakersError
from nonanswer.reading.transcripts.records import UNKNOWN, Line, Notes, Speech
from nonanswer.reading.transcripts.turns.layout import find_labels
from nonanswer.reading.transcripts.turns.repairs import doubt_stray_labels, mend_labels, reflow
from nonanswer.reading.transcripts.turns.speeches import gather_speeches


def find_speeches(lines: Sequence[Line], notes: Notes) -> list[Speech]:
    """Return at least one speech, or refuse a file that is not English or does not say who speaks."""
    # A sitting may open in another language, so the sample is taken from all through it.
    sample = " ".join(line.text[: max(100, 5000 // len(lines))] for line in lines[:: 1 + len(lines) // 50])
    latin = " ".join(filter(str.isascii, sample.split()))  # An interpreter's half of it may be English.
    if (len(sample) > 60 or not sample.isascii()) and is_foreign(latin if len(latin) > 500 else sample):
        raise notes.refusal("this text is not in English, the only language that is read. Translate it.")
    lines = reflow(lines)
    labels = mend_labels(lines, find_labels(lines, notes), notes)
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

"""The names that people give to columns."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass
from functools import lru_cache

from nonanswer.errors import NonanswerError
from nonanswer.taxonomy import by_slug, slug

# Where a table has several of these, the earliest wins.
USUAL = {
    "question": (
        *("question", "sub_question", "subquestion", "question_text", "questions", "q"),
        "interview_question",
    ),
    "answer": (
        *("answer", "answer_text", "answers", "reply", "replies", "response", "responses", "a"),
        "interview_answer",
    ),
    "context": ("context", "interview_question", "full_question"),
    "speaker": ("speaker", "answerer", "respondent", "interviewee", "witness", "president"),
    "asker": ("asker", "questioner", "interviewer", "reporter", "journalist"),
}
SPEAKER_COLUMNS = (
    *("speaker", "speaker_name", "speakername", "speaker_label", "name", "who", "person", "speaker_id"),
    "participant",
)
TEXT_COLUMNS = (
    "text",
    "sentence",
    "utterance",
    "speech",
    "transcript",
    "content",
    "dialogue",
    "words",
    "line",
)
"""With one of `SPEAKER_COLUMNS`, one of these makes a table a transcript."""
_PAIR_COLUMNS = ("question", "interview_question", "answer", "interview_answer")
_TURNS = ("name", "speaker_name", *TEXT_COLUMNS[:6])
_LABELS = ("label", "prediction", "clarity", "evasion", "clarity_label", "evasion_label")
_CORRECTIONS = ("id", "corrected_clarity", "corrected_evasion")
HEADINGS = frozenset().union(*USUAL.values(), _TURNS, _LABELS, _CORRECTIONS)
"""The words by which a header is told from a title above it."""


@dataclass(frozen=True, slots=True)
class Columns:
    """The column that holds each field. One left as None is found by its usual names."""

    question: str | None = None
    answer: str | None = None
    context: str | None = None
    speaker: str | None = None
    asker: str | None = None

    @property
    def named(self) -> dict[str, str]:
        return {field: name for field, name in asdict(self).items() if name is not None}

    def require(self, header: Iterable[str], source: str) -> None:
        """Stop unless the header has a question, an answer and each column that was named."""
        header = tuple(header)
        found = find_columns(header, self)
        for field in [*self.named, "question", "answer"]:
            if field not in found:
                wanted = f"column called {self.named[field]!r}" if field in self.named else f"{field} column"
                raise NonanswerError(
                    f"{source}: no {wanted} among {list_names(header)}. "
                    f"Head it {field!r}, or name it with --{field}-column."
                )


@lru_cache(maxsize=64)
def find_columns(header: tuple[str, ...], columns: Columns) -> dict[str, str]:
    """For each field that the header has, the name of its column."""
    names = by_slug(header)
    found = {}
    for field, name in columns.named.items():
        if name in header or slug(name) in names:
            found[field] = name if name in header else names[slug(name)]
    for field, usual in USUAL.items():
        free = [names[name] for name in usual if name in names and names[name] not in found.values()]
        if free and field not in columns.named:
            found[field] = free[0]
    return found


def first_column(header: Iterable[str], usual: Iterable[str]) -> str | None:
    """Return the column with the earliest of the `usual` names, whatever its case and punctuation."""
    names = by_slug(tuple(map(str, header)))
    return next((names[name] for name in usual if name in names), None)


def is_turn_table(columns: Iterable[str]) -> bool:
    """Tell whether a table with these columns has a speaker and their words in each row."""
    header = tuple(columns)
    speaker, text, pair = (
        first_column(header, names) for names in (SPEAKER_COLUMNS, TEXT_COLUMNS, _PAIR_COLUMNS)
    )
    return speaker is not None and text is not None and pair is None


def list_names(header: Iterable[str]) -> str:
    names = [repr(name[:30]) for name in header]
    return ", ".join(names if len(names) <= 12 else [*names[:12], "..."])

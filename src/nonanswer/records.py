"""The records that data flows through: file -> Turn -> Exchange -> Verdict."""

import hashlib
import unicodedata
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from typing import TYPE_CHECKING, Any, Literal

from nonanswer._util.text import squeeze
from nonanswer.errors import NonanswerError
from nonanswer.taxonomy import CLARITY, EVASION, by_slug, slug

if TYPE_CHECKING:
    import pandas

Role = Literal["asker", "answerer", "other"]
Status = Literal["classified", "cut_off", "no_answer", "no_question", "failed"]

PROBABILITY_COLUMNS = {label: f"p_{slug(label)}" for label in CLARITY + EVASION}
_EXCHANGE_COLUMNS = ("id", "source", "location", "asker", "speaker", "question", "context", "answer")
_VERDICT_COLUMNS = (
    "status",
    "clarity",
    "evasion",
    "confidence",
    "unsure",
    "evidence",
    "truncated",
    "model",
    "reason",
)
_CORRECTION_COLUMNS = ("corrected_clarity", "corrected_evasion")
COLUMNS = (
    *_EXCHANGE_COLUMNS,
    *_VERDICT_COLUMNS,
    *_CORRECTION_COLUMNS,
    *PROBABILITY_COLUMNS.values(),
    "model_labels",
)
EVENT_COLUMNS = ("event", "event_id", "interview", "interview_id", "hearing", "url")
"""A user's columns that name the event, or interview, of a row. The earliest that is filled wins."""
OCCASION_COLUMNS = ("source", "input_source", "date")
"""Together, these stand for an event that is not named."""


@dataclass(frozen=True, slots=True)
class Turn:
    """What one person said before the next spoke. The text is verbatim, white space aside."""

    speaker: str
    text: str
    location: str
    role: Role = "other"


@dataclass(frozen=True, slots=True)
class Exchange:
    """One question and the whole reply to it."""

    question: str
    answer: str
    context: str = ""
    """The asker's whole turn, after their earlier one where the question is a bare "Why not?"."""
    asker: str = ""
    speaker: str = ""
    source: str = ""
    location: str = ""
    cut_off: bool = False
    """The question, or the reply, was interrupted before there was anything to judge."""
    occurrence: int = 1
    """2 for the second exchange of its source with this question and answer, and so on."""
    extra: Mapping[str, Any] = field(default_factory=dict)
    """The user's other columns, under their own names."""

    @property
    def digest(self) -> str:
        text = unicodedata.normalize("NFC", f"{squeeze(self.question)}\n{squeeze(self.answer)}")
        return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:12]

    @property
    def id(self) -> str:
        # The letter keeps a spreadsheet from reading an id as a number or a date.
        return f"q{self.digest}-{self.occurrence}"


@dataclass(frozen=True, slots=True)
class Verdict:
    """What a model made of an exchange. Only a `classified` verdict has labels."""

    exchange: Exchange
    status: Status
    model: str
    clarity: str | None = None
    evasion: str | None = None
    confidence: float | None = None
    unsure: bool | None = None
    evidence: str = ""
    """A verbatim passage of the answer."""
    truncated: bool = False
    reason: str = ""
    """An LLM's reason for its label, or why the row failed."""
    probabilities: Mapping[str, float] = field(default_factory=dict)
    """By label, for the labels whose probability the model gave."""
    soundness: Mapping[str, float] = field(default_factory=dict)
    """The probability of each of `taxonomy.SOUNDNESS`, where the model gives it."""
    corrected_clarity: str | None = None
    corrected_evasion: str | None = None

    def to_row(self) -> dict[str, Any]:
        """The result row: `COLUMNS`, then the user's columns, as `input_NAME` where the name is taken."""
        row = {name: getattr(self.exchange, name) for name in _EXCHANGE_COLUMNS}
        row |= {name: getattr(self, name) for name in _VERDICT_COLUMNS + _CORRECTION_COLUMNS}
        row |= {name: self.probabilities.get(label) for label, name in PROBABILITY_COLUMNS.items()}
        # A second copy, by which a label that somebody typed over can be told from the model's.
        row["model_labels"] = " > ".join(filter(None, (self.clarity, self.evasion))) or "unlabelled"
        extra = self.exchange.extra
        return row | dict(zip(_free_names(tuple(extra)), extra.values(), strict=True))


@lru_cache(maxsize=64)
def _free_names(header: tuple[str, ...]) -> list[str]:
    """Names that a reader, which goes by slugs, tells from ours and from each other."""
    taken, names = set(COLUMNS), []
    for name in header:
        while (key := slug(name) or name) in taken:
            name = f"input_{name}"
        taken.add(key)
        names.append(name)
    return names


class Results(list[Verdict]):
    """Verdicts, in the order of their exchanges."""

    def to_rows(self) -> list[dict[str, Any]]:
        return [verdict.to_row() for verdict in self]

    def to_pandas(self) -> "pandas.DataFrame":
        try:
            import pandas
        except ImportError:
            raise NonanswerError("This needs pandas. Install it with: pip install pandas") from None
        return pandas.DataFrame(self.to_rows(), columns=None if self else COLUMNS)


@dataclass(frozen=True, slots=True)
class Labelled:
    """An exchange with the labels that a file gives it. A label that the file does not give is None."""

    exchange: Exchange
    clarity: str | None
    evasion: str | None
    annotators: tuple[str, ...] = ()
    """Each annotator's own label, where there were several. One who skipped the row has an empty string."""
    group: str | None = None
    """The interview that the exchange belongs to."""


@dataclass(frozen=True, slots=True)
class Measurement:
    """How often a model's labels matched the reference labels of rows that it was not trained on."""

    measured_on: str
    rows: int
    clarity_accuracy: float
    evasion_accuracy: float | None


def cell(row: Mapping[str, Any], column: str) -> str:
    """A cell as text, which is empty for a missing one."""
    value = row.get(column)
    return "" if value is None or value != value else squeeze(str(value))


def event_of(row: Mapping[str, Any], columns: Iterable[str] = EVENT_COLUMNS) -> str:
    """The event that a row is from: the one that a user's column names, or else its source and date."""
    names = by_slug(tuple(row))
    for column in columns:
        if column in names and (event := cell(row, names[column])):
            return event
    return " ".join(cell(row, names.get(name, name)) for name in OCCASION_COLUMNS).strip()

"""The records that data flows through: file -> Turn -> Exchange -> Verdict."""

import hashlib
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from nonanswer._util.arguments import check_type
from nonanswer._util.text import squeeze
from nonanswer.errors import NonanswerError
from nonanswer.taxonomy import CLARITY, CLARITY_OF, EVASION, by_slug, parse_label, slug

if TYPE_CHECKING:
    import pandas

Role = Literal["asker", "answerer", "other"]
Status = Literal[
    "classified",
    "cut_off",
    "no_answer",
    "no_question",
    "failed",
    "duplicate",
    "not_a_question",
    "wrong_reply",
]

REJECTIONS: Mapping[str, Status] = {"not a question": "not_a_question", "wrong reply": "wrong_reply"}
"""The review statuses that take a row out of the rates, each with the status that the row then has."""
REVIEW_STATUSES = ("checked", "corrected", *REJECTIONS, "added")
PERSON = "person"
"""The `model` of a row that only a person labelled."""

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
_DETAIL_COLUMNS = (
    "evidence_location",
    "second_choice",
    "review_status",
    "review_note",
    "reviewed_by",
    "reviewed_at",
)
SHARED_COLUMNS = ("thread", "topic")
"""A user's own column of one of these names takes the place of ours."""
COLUMNS = (
    *_EXCHANGE_COLUMNS,
    *_VERDICT_COLUMNS,
    *_CORRECTION_COLUMNS,
    *PROBABILITY_COLUMNS.values(),
    "model_labels",
    *SHARED_COLUMNS,
    *_DETAIL_COLUMNS,
    "source_hash",
)
EVENT_COLUMNS = ("event", "event_id", "interview", "interview_id", "hearing", "url")
"""A user's columns that name the event, or interview, of a row. The earliest that is filled wins."""
OCCASION_COLUMNS = ("input_source", "date")
"""With the source, these stand for an event that is not named."""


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
    thread: str = field(default="", compare=False)
    """Shared by the questions of an event that press the same point."""
    topic: str = field(default="", compare=False)
    source_hash: str = field(default="", compare=False)
    """Stands for the words of the whole source, so that it is known under another name."""
    turns: tuple[int, ...] = field(default=(), compare=False)
    """Indexes into the transcript's turns: the question's turn, then each turn of the reply."""
    answer_places: tuple[tuple[int, str], ...] = field(default=(), compare=False)
    """Sorted (offset, location) pairs: from `answer[offset]` on, the words stand at that location."""
    passed_over: str = field(default="", compare=False)
    """What the speaker said between the question and the reply, such as a nod."""

    @property
    def digest(self) -> str:
        text = unicodedata.normalize("NFC", f"{squeeze(self.question)}\n{squeeze(self.answer)}")
        return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:12]

    @property
    def id(self) -> str:
        # The letter keeps a spreadsheet from reading an id as a number or a date.
        return f"q{self.digest}-{self.occurrence}"

    def with_topic(self, topic: str) -> "Exchange":
        """Give the exchange a topic. A `topic` column of the user's own is kept as `input_topic`."""
        extra = {f"input_{name}" if slug(name) == "topic" else name: v for name, v in self.extra.items()}
        return replace(self, topic=topic, extra=extra)


def number_repeats(exchanges: Iterable[Exchange]) -> Iterator[Exchange]:
    """Give each exchange its `occurrence`, so that no two of a source have the same id."""
    seen: Counter[tuple[str, str]] = Counter()
    for exchange in exchanges:
        key = exchange.source, exchange.digest
        seen[key] += 1
        yield exchange if exchange.occurrence == seen[key] else replace(exchange, occurrence=seen[key])


class Missed(NamedTuple):
    """A likely question that got no row, with the best guess at its reply."""

    exchange: Exchange
    why: str


class Omitted(NamedTuple):
    """A part of a source that is in no exchange."""

    source: str
    location: str
    text: str
    why: str


@dataclass(frozen=True, slots=True)
class Review:
    """What a person decided about a row. One that has only a time takes an earlier review back."""

    label: str = ""
    """Of either level. The model's own label confirms the row."""
    status: str = ""
    """Empty, "added" for a row that the reader missed, or a key of `REJECTIONS`."""
    note: str = ""
    by: str = ""
    at: str = ""
    """In ISO 8601."""

    def __post_init__(self) -> None:
        if self.label:
            object.__setattr__(self, "label", parse_label(self.label, CLARITY + EVASION, "A review"))
        if self.status not in ("", "added", *REJECTIONS):
            raise NonanswerError(
                f"A review: its status is {self.status!r}. Use added, {' or '.join(REJECTIONS)}."
            )

    @property
    def content(self) -> tuple[str, str, str]:
        """What was decided, whoever decided it and when."""
        return self.label, self.status, self.note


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
    second_choice: str | None = None
    """An evasion label that an LLM thought nearly as good."""
    review_status: str = ""
    """Empty, or one of `REVIEW_STATUSES`."""
    review_note: str = ""
    reviewed_by: str = ""
    reviewed_at: str = ""

    @property
    def evidence_location(self) -> str:
        """The page, line or time of the evidence itself, which may be far from the question's."""
        start = self.exchange.answer.find(self.evidence)
        if not self.evidence or start < 0:
            return ""
        places = [location for offset, location in self.exchange.answer_places if offset <= start]
        return places[-1] if places else self.exchange.location

    @property
    def is_corrected(self) -> bool:
        """Whether a person gave the row a label that the model did not."""
        if not (self.corrected_clarity or self.corrected_evasion):
            return False
        same_evasion = self.corrected_evasion in (None, self.evasion) or self.evasion is None
        return self.model == PERSON or self.corrected_clarity != self.clarity or not same_evasion

    @property
    def review(self) -> Review:
        status = "" if self.review_status in ("checked", "corrected") else self.review_status
        label = self.corrected_evasion or self.corrected_clarity or ""
        return Review(label, status, self.review_note, self.reviewed_by, self.reviewed_at)

    def reviewed(self, review: Review) -> "Verdict":
        """Put a person's review beside this verdict, which is the model's own."""
        check_type(review, Review, "review", "a Review, such as Review('Explicit')")
        clarity = CLARITY_OF.get(review.label, review.label) or None
        evasion = review.label if review.label in EVASION else None
        verdict = self
        if review.status in REJECTIONS:
            verdict = Verdict(self.exchange, REJECTIONS[review.status], self.model)
        elif clarity and self.status == "classified":
            verdict = replace(self, unsure=False)
        elif clarity and self.status != "duplicate":
            verdict = Verdict(self.exchange, "classified", PERSON, clarity, evasion, unsure=False)
        verdict = replace(verdict, corrected_clarity=clarity, corrected_evasion=evasion)
        outcome = "corrected" if verdict.is_corrected else "checked" if clarity else ""
        return replace(
            verdict,
            review_status=review.status or outcome,
            review_note=review.note,
            reviewed_by=review.by,
            reviewed_at=review.at,
        )

    def to_row(self) -> dict[str, Any]:
        """The result row: `COLUMNS`, then the user's columns, as `input_NAME` where the name is taken."""
        exchange = self.exchange
        row = {name: getattr(exchange, name) for name in _EXCHANGE_COLUMNS}
        row |= {name: getattr(self, name) for name in _VERDICT_COLUMNS + _CORRECTION_COLUMNS}
        row |= {name: self.probabilities.get(label) for label, name in PROBABILITY_COLUMNS.items()}
        # A second copy, by which a label that somebody typed over can be told from the model's.
        labels = () if self.model == PERSON else (self.clarity, self.evasion)
        row["model_labels"] = " > ".join(filter(None, labels)) or "unlabelled"
        header = tuple(exchange.extra)
        row |= {by_slug(header).get(name, name): getattr(exchange, name) for name in SHARED_COLUMNS}
        row |= {name: getattr(self, name) for name in _DETAIL_COLUMNS}
        row["source_hash"] = exchange.source_hash
        return row | dict(zip(_free_names(header), exchange.extra.values(), strict=True))


@lru_cache(maxsize=64)
def _free_names(header: tuple[str, ...]) -> list[str]:
    """Names that a reader, which goes by slugs, tells from ours and from each other."""
    taken, names = set(COLUMNS) - set(SHARED_COLUMNS), []
    for name in header:
        while (key := slug(name) or name) in taken:
            name = f"input_{name}"
        taken.add(key)
        names.append(name)
    return names


class Verdicts(list[Verdict]):
    """Verdicts, in the order of their exchanges."""

    def to_rows(self) -> list[dict[str, Any]]:
        """Give the result rows as dictionaries."""
        return [verdict.to_row() for verdict in self]

    def to_pandas(self) -> "pandas.DataFrame":
        """Give the result rows as a DataFrame. This needs pandas."""
        return make_frame(self.to_rows(), None if self else COLUMNS)


def check_exchange(item: Any, where: str, parts: Iterable[str] = _EXCHANGE_COLUMNS[1:]) -> None:
    """Stop unless what a Python caller gave is an exchange whose `parts` are text."""
    check_type(item, Exchange, where, "an Exchange")
    for name in parts:
        check_type(getattr(item, name), str, where, f"text as its {name}")


def make_frame(rows: Iterable[Mapping[str, Any]], columns: Iterable[str] | None = None) -> "pandas.DataFrame":
    try:
        import pandas
    except ImportError:
        raise NonanswerError("This needs pandas. Install it with: pip install pandas") from None
    return pandas.DataFrame(rows, columns=columns)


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
    return "" if value is None or value == "" or value != value else squeeze(str(value))


def event_of(row: Mapping[str, Any], columns: Iterable[str] = EVENT_COLUMNS) -> str:
    """The event that a row is from: the one that a user's column names, or else its source and date."""
    return named_event(row, columns) or " ".join(cells_of(row, ("source", *OCCASION_COLUMNS))).strip()


def named_event(row: Mapping[str, Any], columns: Iterable[str] = EVENT_COLUMNS) -> str:
    """The first of `columns` that is filled, if any is."""
    return next(filter(None, cells_of(row, columns)), "")


def cells_of(row: Mapping[str, Any], columns: Iterable[str]) -> list[str]:
    """The cells of some columns, however the row spells their names. A missing one is empty."""
    names = by_slug(tuple(row))
    return [cell(row, names[column]) if column in names else "" for column in columns]

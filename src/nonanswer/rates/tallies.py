"""The share of each label among classified rows, with intervals that respect replies and events."""

from collections import Counter, OrderedDict
from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

from nonanswer._util.arguments import is_one_of
from nonanswer._util.cells import as_text
from nonanswer.errors import NonanswerError
from nonanswer.rates.grouping import Cells, Speakers
from nonanswer.rates.intervals import cluster_worth, effective_size, wilson
from nonanswer.records import Verdict, cell, event_of
from nonanswer.scoring.replies import ReplyKeys
from nonanswer.taxonomy import CLARITY, CLARITY_OF, EVASION, parse_label

Method = Literal["replies", "events"]

METHODS: dict[Method, str] = {
    "replies": "For a rate from one event, the 95% interval allows for questions that share a reply, "
    "and says nothing of other events.",
    "events": "For a rate from several events, the 95% interval allows for differences between events, "
    "so with only a few it is often wide.",
}

_OPEN_CLUSTERS = 20_000
"""How many clusters a tally remembers by name. Older ones are kept only as counts, so memory stays flat."""


@dataclass(frozen=True, slots=True)
class Share:
    count: int
    """The rows with this label. In an adjusted share, those to which the model gave it."""
    rate: float
    low: float
    high: float
    sample_rate: float | None = None
    """In an adjusted share, the rate in the coded rows alone."""


@dataclass(frozen=True, slots=True)
class Rates:
    n: int
    """The classified rows."""
    replies: int
    events: int
    corrected: int
    """How many of the n rows have a person's label that differs from the model's."""
    left_out: dict[str, int]
    """The other rows, by status."""
    shares: dict[str, Share]
    """By label. Empty where there is no rate."""
    method: Method | None
    """A key of `METHODS`. None where n is 0."""
    checked: int = 0
    """How many of the n rows have a label that a person confirmed."""
    coded: int = 0
    """How many of the n rows were coded as part of a random sample."""


def labels_at(level: str) -> tuple[str, ...]:
    """Return the labels of a level, which is `clarity` or `evasion`."""
    if not is_one_of(level, ("clarity", "evasion")):
        raise NonanswerError(f"Unknown level {level!r}. Use clarity or evasion.")
    return CLARITY if level == "clarity" else EVASION


def status_of(row: Cells) -> str:
    return cell(row, "status").casefold() or "classified"


def model_label(row: Cells, level: str) -> str | None:
    """Return the label that the model gave a row, whatever a person said of it."""
    return _written_label(row, "", level)


def final_label(row: Cells, level: str) -> str | None:
    """Return the label that a row counts under: a person's, or else the model's."""
    label = model_label(row, level)
    if not (clarity := _written_label(row, "corrected_", "clarity")):
        return label
    if corrected := _written_label(row, "corrected_", level):
        return corrected
    # A person who changed only the clarity label has ruled out the model's evasion label.
    if label and clarity != CLARITY_OF[label]:
        return "Explicit" if clarity == CLARITY_OF["Explicit"] else None
    return label


def _written_label(row: Cells, prefix: str, level: str) -> str | None:
    return _parse_labels(row.get(f"{prefix}clarity"), row.get(f"{prefix}evasion"), level)


@lru_cache(maxsize=256)
def _parse_labels(clarity: object, evasion: object, level: str) -> str | None:
    if level == "clarity" and as_text(clarity).strip():
        return parse_label(str(clarity), CLARITY, "A result row")
    if not as_text(evasion).strip():
        return None
    evasion = parse_label(str(evasion), EVASION, "A result row")
    return CLARITY_OF[evasion] if level == "clarity" else evasion


def find_reply(keys: ReplyKeys, row: Cells, event: str) -> Hashable:
    speaker, question, context, answer = map(
        as_text, map(row.get, ("speaker", "question", "context", "answer"))
    )
    return keys.find(event, speaker, question, context, answer)


class _Clusters:
    """Label counts for each cluster."""

    def __init__(self, labels: int) -> None:
        self._labels = labels
        self._open: OrderedDict[Hashable, list[int]] = OrderedDict()
        self._closed: Counter[tuple[int, ...]] = Counter()

    def __len__(self) -> int:
        return len(self._open) + self._closed.total()

    def add(self, key: Hashable, label: int) -> None:
        self._open.setdefault(key, [0] * self._labels)[label] += 1
        self._open.move_to_end(key)
        if len(self._open) > _OPEN_CLUSTERS:
            self._closed[tuple(self._open.popitem(last=False)[1])] += 1

    def count_sizes(self) -> list[Counter[tuple[int, int]]]:
        """For each label, count the clusters that have each (rows with the label, rows)."""
        found: list[Counter[tuple[int, int]]] = [Counter() for _ in range(self._labels)]
        for counts, times in (self._closed + Counter(map(tuple, self._open.values()))).items():
            for sizes, hits in zip(found, counts, strict=True):
                sizes[hits, sum(counts)] += times
        return found


class Tally:
    """Takes verdicts or result rows one at a time, and gives their rates at any point.

    Without `across_events`, the intervals describe only the events that were seen.
    """

    def __init__(self, level: str = "clarity", *, across_events: bool = True) -> None:
        self._level, self._labels, self._across_events = level, labels_at(level), across_events
        self._counts: Counter[str] = Counter()
        self._left_out: Counter[str] = Counter()
        self._corrected = self._checked = 0
        self._replies, self._events = _Clusters(len(self._labels)), _Clusters(len(self._labels))
        self._reply_keys = ReplyKeys()

    def add(self, item: Verdict | Cells, *, event: str | None = None) -> None:
        """Count one row. `event` overrides `event_of`."""
        row = item.to_row() if isinstance(item, Verdict) else item
        status, label = status_of(row), final_label(row, self._level)
        if status != "classified" or label is None:
            self._left_out["unlabelled" if status == "classified" else status] += 1
            return
        event = event_of(row) if event is None else event
        self._counts[label] += 1
        if _written_label(row, "corrected_", "clarity"):
            same = all(final_label(row, level) == model_label(row, level) for level in ("clarity", "evasion"))
            self._checked += same
            self._corrected += not same
        self._events.add(event, self._labels.index(label))
        self._replies.add(find_reply(self._reply_keys, row, event), self._labels.index(label))

    def rates(self) -> Rates:
        n, events = self._counts.total(), len(self._events)
        method: Method = "events" if events > 1 and self._across_events else "replies"
        return Rates(
            n=n,
            replies=len(self._replies),
            events=events,
            corrected=self._corrected,
            checked=self._checked,
            left_out=dict(sorted(self._left_out.items())),
            shares=self._shares(method) if n else {},
            method=method if n else None,
        )

    def _shares(self, method: Method) -> dict[str, Share]:
        n, shares = self._counts.total(), {}
        clusters = zip(self._labels, self._replies.count_sizes(), self._events.count_sizes(), strict=True)
        for label, replies, events in clusters:
            count = self._counts[label]
            # With one reply, or one label throughout, the rows cannot show how alike a reply's rows are.
            measurable = len(self._replies) > 1 and 0 < count < n
            size = effective_size(replies) if measurable else cluster_worth(replies)
            if method == "events":
                size = min(size, effective_size(events))
            shares[label] = Share(count, count / n, *wilson(count / n, size))
        return shares


def rates(items: Iterable[Verdict | Cells], level: str = "clarity") -> Rates:
    """Count verdicts or result rows as one group, at the `clarity` or the `evasion` level."""
    tally = Tally(level)
    for item in items:
        tally.add(item)
    return tally.rates()


def rates_by_speaker(
    items: Iterable[Verdict | Cells], level: str = "clarity", unnamed: str = "Unnamed speaker"
) -> dict[str, Rates]:
    """Count verdicts or result rows for each person, in the order in which they first reply.

    `unnamed` is the name for replies that have no speaker.
    """
    speakers = Speakers()
    tallies: dict[tuple[str, str], Tally] = {}
    for item in items:
        row = item.to_row() if isinstance(item, Verdict) else item
        if label := cell(row, "speaker"):
            person = speakers.identify(label, cell(row, "source"))
        else:
            person = speakers.identify(unnamed if cell(row, "answer") else "No answerer", "")
        if person not in tallies:
            tallies[person] = Tally(level)
        tallies[person].add(row)
    return {speakers.name(person): tally.rates() for person, tally in tallies.items()}

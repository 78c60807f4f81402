"""The share of each clarity label among classified rows, with intervals that respect replies and events."""

from collections import Counter, OrderedDict
from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Literal

from nonanswer.rates.intervals import cluster_worth, effective_size, wilson
from nonanswer.records import Verdict, cell, event_of
from nonanswer.taxonomy import CLARITY, CLARITY_OF, EVASION, parse_label

Row = Mapping[str, Any]
Method = Literal["replies", "events"]

METHODS: dict[Method, str] = {
    "replies": "One event: the 95% interval allows for questions that share a reply, "
    "and says nothing of other events.",
    "events": "Several events: the 95% interval allows for differences between events, "
    "so with only a few it is often wide.",
}

# A short reply such as "Yes." recurs by chance, so only neighbouring rows are taken to share it.
_SHORT_REPLY = 60
_OPEN_CLUSTERS = 20_000


@dataclass(frozen=True, slots=True)
class Share:
    count: int
    rate: float
    low: float
    high: float


@dataclass(frozen=True, slots=True)
class Rates:
    n: int
    """The classified rows."""
    replies: int
    events: int
    corrected: int
    """How many of the n rows have a person's label."""
    left_out: dict[str, int]
    """The other rows, by status."""
    shares: dict[str, Share]
    """By clarity label. Empty where n is 0."""
    method: Method | None
    """A key of `METHODS`. None where n is 0."""


class _Clusters:
    """Label counts per cluster. Memory stays flat: a cluster long unseen is kept only as its counts."""

    def __init__(self) -> None:
        self._open: OrderedDict[Hashable, list[int]] = OrderedDict()
        self._closed: Counter[tuple[int, ...]] = Counter()

    def __len__(self) -> int:
        return len(self._open) + self._closed.total()

    def add(self, key: Hashable, label: str) -> None:
        self._open.setdefault(key, [0] * len(CLARITY))[CLARITY.index(label)] += 1
        self._open.move_to_end(key)
        if len(self._open) > _OPEN_CLUSTERS:
            self._closed[tuple(self._open.popitem(last=False)[1])] += 1

    def of(self, label: str) -> Counter[tuple[int, int]]:
        """How many clusters have each (rows with the label, rows)."""
        found: Counter[tuple[int, int]] = Counter()
        for counts, times in (self._closed + Counter(map(tuple, self._open.values()))).items():
            found[counts[CLARITY.index(label)], sum(counts)] += times
        return found


class Tally:
    """Takes verdicts or result rows one at a time, and gives their rates at any point."""

    def __init__(self) -> None:
        self._labels: Counter[str] = Counter()
        self._left_out: Counter[str] = Counter()
        self._corrected = 0
        self._replies, self._events = _Clusters(), _Clusters()
        self._previous: tuple[str, ...] = ()
        self._run = 0

    def add(self, item: Verdict | Row, *, event: str | None = None, where: str = "A result row") -> None:
        """Count one row. `event` overrides `event_of`; `where` names the row if its label is unknown."""
        row = item.to_row() if isinstance(item, Verdict) else item
        status = cell(row, "status").casefold() or "classified"
        correction = _clarity(row, "corrected_", where)
        label = correction or _clarity(row, "", where)
        if status != "classified" or label is None:
            self._left_out["unlabelled" if status == "classified" else status] += 1
            return
        event = event_of(row) if event is None else event
        self._labels[label] += 1
        self._corrected += correction is not None
        self._events.add(event, label)
        self._replies.add(self._reply(row, event), label)

    def rates(self) -> Rates:
        n, events = self._labels.total(), len(self._events)
        return Rates(
            n=n,
            replies=len(self._replies),
            events=events,
            corrected=self._corrected,
            left_out=dict(sorted(self._left_out.items())),
            shares={label: self._share(label) for label in CLARITY} if n else {},
            method=None if n == 0 else "events" if events > 1 else "replies",
        )

    def _reply(self, row: Row, event: str) -> tuple[str | int, ...]:
        answer = cell(row, "answer")
        turn = (event, cell(row, "speaker"), answer, cell(row, "context"))
        self._run += turn != self._previous or not answer
        self._previous = turn
        return (self._run,) if len(answer) < _SHORT_REPLY else (event, hash(turn[:3]))

    def _share(self, label: str) -> Share:
        count, n = self._labels[label], self._labels.total()
        replies = self._replies.of(label)
        # With one reply, or one label throughout, the rows cannot show how alike a reply's rows are.
        measurable = len(self._replies) > 1 and 0 < count < n
        size = effective_size(replies) if measurable else cluster_worth(replies)
        if len(self._events) > 1:
            size = min(size, effective_size(self._events.of(label)))
        return Share(count, count / n, *wilson(count / n, size))


def rates(items: Iterable[Verdict | Row]) -> Rates:
    tally = Tally()
    for item in items:
        tally.add(item)
    return tally.rates()


def _clarity(row: Row, prefix: str, where: str) -> str | None:
    if clarity := cell(row, f"{prefix}clarity"):
        return parse_label(clarity, CLARITY, where)
    if evasion := cell(row, f"{prefix}evasion"):
        return CLARITY_OF[parse_label(evasion, EVASION, where)]
    return None

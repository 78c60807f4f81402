"""Rates side by side, for each value of one or two columns."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from nonanswer import __version__
from nonanswer._util.arguments import is_one_of
from nonanswer.errors import NonanswerError
from nonanswer.rates.adjustment import SampleFacts, adjust_rates
from nonanswer.rates.coding import CoderAgreement, Coding
from nonanswer.rates.grouping import Cells, fold_spelling
from nonanswer.rates.intervals import newcombe
from nonanswer.rates.rows import Condition, ResultFiles, ResultRows, collect_rows, no_such_value, select_rows
from nonanswer.rates.sampling import can_be_drawn
from nonanswer.rates.tallies import Rates, Tally, final_label, labels_at, model_label
from nonanswer.records import PROBABILITY_COLUMNS
from nonanswer.taxonomy import slug

NOT_GIVEN = "(not given)"
ALL = "All"
GROUP_LIMIT = 5000


@dataclass(frozen=True, slots=True)
class Request:
    """What to compare. `nonanswer.compare` explains the fields."""

    by: tuple[str, ...] = ()
    where: tuple[Condition, ...] = ()
    level: str = "clarity"
    count: str = "questions"
    event: str | None = None
    cluster: str = "events"
    difference: tuple[str, ...] = ()
    sort: str | None = None
    aliases: Mapping[str, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        labels_at(self.level)
        if not is_one_of(self.count, ("questions", "threads")):
            raise NonanswerError(f"Cannot count {self.count!r}. Count questions or threads.")
        if not is_one_of(self.cluster, ("events", "replies")):
            raise NonanswerError(f"Cannot cluster by {self.cluster!r}. Cluster by events or replies.")
        if len(self.by) > 2 or len(set(map(slug, self.by))) < len(self.by):
            raise NonanswerError(
                "Compare by one column or by two different ones. Narrow the rest with --where."
            )
        if len(self.difference) not in (0, 2):
            raise NonanswerError("A difference is between two groups. Name exactly two.")


@dataclass(frozen=True, slots=True)
class Difference:
    """One label's rate in the first group minus its rate in the second, with a 95% interval."""

    first: str
    second: str
    label: str
    difference: float
    low: float
    high: float


@dataclass(frozen=True)
class RateTable:
    by: str
    """The columns' names, joined as the groups' names are."""
    columns: tuple[str, ...]
    level: str
    count: str
    where: tuple[str, ...]
    cluster: str
    groups: dict[str, Rates]
    """Unless sorted by a label: dates and numbers in their order, anything else largest first."""
    values: dict[str, tuple[str, ...]]
    """Each group's value of each column."""
    differences: list[Difference]
    events: list[str]
    sources: list[str]
    left_out: dict[str, int]
    """The rows that are in no rate, by status."""
    models: dict[str, int]
    """How many classified rows each model labelled."""
    corrections: int
    """The rows that have a person's label. Adjusted rates do not use those."""
    repeats: int
    """The rows that were given more than once, and counted once."""
    overruled: int
    """The corrections that gave way to a later, different one of the same row."""
    copies: list[list[str]]
    """Sources with different names and the same exchanges."""
    namesake: str | None
    """The user's own column, where ours took its name: `input_source` beside `source`."""
    sample: SampleFacts | None
    """None unless the rates are adjusted."""
    agreement: CoderAgreement | None
    disagreements: list[dict[str, Any]]
    signature: str

    @property
    def labels(self) -> tuple[str, ...]:
        return labels_at(self.level)

    @property
    def adjusted(self) -> bool:
        return self.sample is not None


def compare_rates(files: ResultFiles, request: Request, coding: Coding | None = None) -> RateTable:
    """Find the rates of each group, adjusted if `coding` holds the sheets of a sample."""
    if coding and request.count == "threads":
        raise NonanswerError(
            "A coded sample is of questions, so it cannot adjust threads. Drop --coded or --count."
        )
    columns = [*request.by, *(each.column for each in request.where), *(coding.draws[0].by if coding else ())]
    extra = list(PROBABILITY_COLUMNS.values()) if coding else []
    results = collect_rows(files, columns, event=request.event, aliases=request.aliases, extra=extra)
    reviewed = results.rows
    if coding:
        results = replace(results, rows=list(map(_without_correction, reviewed)))
    rows, selected = results.rows, select_rows(results, request.where)
    classified = {index: reviewed[index] for index in selected if can_be_drawn(rows[index])}
    counted = classified.values()
    members = _group_rows(results, selected, request.by)
    if request.count == "threads":
        rows, members = _collapse_threads(results, members, request)
    found = {values: _tally(map(rows.__getitem__, indexes), request) for values, indexes in members.items()}
    left_out = sum((Counter(rates.left_out) for rates in found.values()), Counter[str]())
    values = _name_groups(found, request)
    groups, sample = {name: found[each] for name, each in values.items()}, None
    if coding:
        labelled = {
            name: [i for i in members[each] if i in classified and final_label(rows[i], request.level)]
            for name, each in values.items()
        }
        groups, sample = adjust_rates(results, labelled, groups, coding, request.level)
    if label := request.sort:
        groups = dict(
            sorted(groups.items(), key=lambda item: -item[1].shares[label].rate if item[1].shares else 1)
        )
    return RateTable(
        by=" / ".join(request.by),
        columns=request.by,
        level=request.level,
        count=request.count,
        where=tuple(map(str, request.where)),
        cluster=request.cluster,
        groups=groups,
        values=values,
        differences=_find_differences(groups, request),
        events=list(dict.fromkeys(row["event"] for row in counted)),
        sources=list(dict.fromkeys(row["source"] for row in results.rows)),
        left_out=dict(sorted(left_out.items())),
        models=dict(Counter(filter(None, map(_model_of, counted))).most_common()),
        corrections=sum(bool(row["corrected_clarity"]) for row in counted),
        repeats=results.repeats.dropped,
        overruled=results.repeats.overruled,
        copies=results.repeats.copies(),
        namesake=next(iter(results.namesakes.values()), None),
        sample=sample,
        agreement=coding.agreement() if coding else None,
        disagreements=coding.disagreements() if coding else [],
        signature=_sign(request, coding),
    )


def _without_correction(row: Cells) -> Cells:
    """Corrected rows could be the coded ones, and would then hide the model's mistakes."""
    corrected = row["clarity"] and row["corrected_clarity"]
    return {**row, "corrected_clarity": "", "corrected_evasion": ""} if corrected else row


def _group_rows(
    results: ResultRows, selected: list[int], by: Sequence[str]
) -> dict[tuple[str, ...], list[int]]:
    rows = [results.rows[index] for index in selected]
    columns = [results.values(column, rows) for column in by]
    members = defaultdict(list)
    for index, *values in zip(selected, *columns, strict=True):
        members[tuple(value or NOT_GIVEN for value in values)].append(index)
    if len(members) > GROUP_LIMIT:
        raise NonanswerError(
            f"{' and '.join(by)!r} has over {GROUP_LIMIT:,} values. Compare by a column with fewer."
        )
    for column, theirs in zip(by, columns, strict=True):
        if not any(theirs):
            mend = "Analyse again with --topics" if slug(column) == "topic" else "Fill it in"
            raise NonanswerError(
                f"The column {column!r} is empty in every row. {mend}, or compare by another."
            )
    return members


def _collapse_threads(
    results: ResultRows, members: Mapping[tuple[str, ...], list[int]], request: Request
) -> tuple[list[Cells], dict[tuple[str, ...], list[int]]]:
    """Keep one row of each thread in each group: its explicit answer, or else its last attempt.

    An answer counts for every asker. Where speakers are compared, it counts only for the one who gave it.
    """
    rows = results.rows
    if not any(row["thread"] for row in rows):
        raise NonanswerError(
            "The results have no threads. Analyse the transcripts again, or count questions."
        )
    columns = (*request.by, *(condition.column for condition in request.where))
    apart = [results.values(column, rows) for column in columns if slug(column) in ("speaker", "model")]
    threads = [
        (row["event"], row["thread"] or index, *others)
        for index, (row, *others) in enumerate(zip(rows, *apart, strict=True))
    ]
    outcomes: dict[tuple[object, ...], Cells] = {}
    for thread, row in zip(threads, rows, strict=True):
        if thread not in outcomes or _rank_attempt(row) >= _rank_attempt(outcomes[thread]):
            outcomes[thread] = row
    firsts = {
        values: sorted({threads[index]: index for index in reversed(indexes)}.values())
        for values, indexes in members.items()
    }
    return [outcomes[thread] for thread in threads], firsts


def _rank_attempt(row: Cells) -> tuple[bool, bool]:
    return can_be_drawn(row), final_label(row, "clarity") == "Clear Reply"


def _tally(rows: Iterable[Cells], request: Request) -> Rates:
    tally = Tally(request.level, across_events=request.cluster == "events")
    for row in rows:
        tally.add(row, event=row["event"])
    return tally.rates()


def _name_groups(found: Mapping[tuple[str, ...], Rates], request: Request) -> dict[str, tuple[str, ...]]:
    """The groups to show, in order. One with neither a name nor a classified row says nothing."""
    if not any(rates.n for rates in found.values()):
        if any("unlabelled" in rates.left_out for rates in found.values()) and request.level == "evasion":
            raise NonanswerError("No row has an evasion label. Drop --level evasion.")
        raise NonanswerError("No row is classified, so there are no rates. See the results' status column.")
    shown = [values for values, rates in found.items() if rates.n or NOT_GIVEN not in values]
    ranks = []
    for column in range(len(request.by)):
        sizes: Counter[str] = Counter()
        for values in shown:
            sizes[values[column]] += found[values].n
        ranks.append({value: rank for rank, value in enumerate(_order_values(sizes))})
    shown.sort(key=lambda values: [rank[value] for rank, value in zip(ranks, values, strict=True)])
    names = {" / ".join(values) or ALL: values for values in shown}
    return names if len(names) == len(shown) else {" / ".join(map(repr, values)): values for values in shown}


def _order_values(sizes: Mapping[str, int]) -> list[str]:
    named = [value for value in sizes if value != NOT_GIVEN]
    if all(re.fullmatch(r"-?\d+(\.\d+)?", value) for value in named):
        named.sort(key=float)
    elif all(re.fullmatch(r"\d{4}(-\d\d){1,2}", value) for value in named):
        named.sort()
    else:
        named.sort(key=lambda value: (-sizes[value], value))
    return [*named, NOT_GIVEN]


def _find_differences(groups: Mapping[str, Rates], request: Request) -> list[Difference]:
    """Between the two groups that were named, or else between the only two."""
    pair = [name for name, rates in groups.items() if rates.shares and NOT_GIVEN not in name]
    if request.difference:
        spelt = {fold_spelling(name): name for name in groups}
        pair = [
            name if name in groups else spelt.get(fold_spelling(name), name) for name in request.difference
        ]
        for name in pair:
            if name not in groups:
                raise no_such_value(name, " / ".join(request.by) or "group", groups)
            if not groups[name].shares or pair[0] == pair[1]:
                raise NonanswerError(
                    f"{name!r} has no rate to set against another. Name two groups that have one."
                )
    if len(pair) != 2:
        return []
    differences = []
    for label in labels_at(request.level):
        one, other = (
            (share.rate, share.low, share.high) for share in (groups[name].shares[label] for name in pair)
        )
        differences.append(Difference(pair[0], pair[1], label, one[0] - other[0], *newcombe(one, other)))
    return differences


def _model_of(row: Cells) -> str | None:
    return row["model"] if model_label(row, "clarity") and row["model"] != "person" else None


def _sign(request: Request, coding: Coding | None) -> str:
    settings = {
        "by": "+".join(request.by) or "none",
        "where": "; ".join(map(str, request.where)),
        "level": request.level,
        "count": request.count,
        "event": request.event or "auto",
        "cluster": request.cluster,
        "sample": coding and coding.draws[0].digest,
        "interval": "ppi-wilson-95" if coding else "wilson-jackknife-95",
        "version": __version__,
    }
    return "|".join(f"{name}:{value}" for name, value in settings.items() if value)

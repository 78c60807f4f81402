"""Adjusting the model's rates with a coded random sample."""

from collections import Counter
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from nonanswer.errors import NonanswerError
from nonanswer.matching import RowKey, join_rows
from nonanswer.rates.coding import Coding
from nonanswer.rates.grouping import Cells
from nonanswer.rates.intervals import wilson
from nonanswer.rates.ppi import Design, Floats, estimate_shares
from nonanswer.rates.rows import ResultRows
from nonanswer.rates.sampling import FEWEST_CODED, RULED_OUT, DrawKey, can_be_drawn, hash_rows
from nonanswer.rates.tallies import Rates, Share, find_reply, labels_at, model_label
from nonanswer.records import PROBABILITY_COLUMNS
from nonanswer.scoring.replies import ReplyKeys
from nonanswer.scoring.resampling import number_keys
from nonanswer.taxonomy import CLARITY

_TOLERANCE = 0.05
"""The share of rows that the sample need not reach: added since, or in a stratum that nobody coded."""


@dataclass(frozen=True, slots=True)
class SampleFacts:
    """What a reader of adjusted rates needs to know of the sample."""

    population: int
    drawn: int
    coded: int
    used: int
    """The coded rows among those compared."""
    seeds: tuple[int, ...]
    strata: tuple[str, ...]
    coders: dict[str, tuple[int, int]]
    """How many rows each coder labelled, and how many were drawn for their sheet."""
    copies: dict[str, str]
    """The sheets that count as no coder, each with the one whose labels it repeats."""
    settled: int
    tied: int
    """Rows with no commonest label, which count equally towards each."""
    ruled_out: int
    """Rows that the coders found to be no question, or to have the wrong reply."""
    missing: int
    """Drawn rows that the results no longer have."""
    added: int
    """How many more classified rows the results have than at the draw."""
    model_accuracy: float | None
    """The weighted share of the used rows on which the model gave the coders' label."""
    unreached: tuple[str, ...]
    """Groups that lie partly in a stratum with no coded row."""


def adjust_rates(
    results: ResultRows,
    members: Mapping[str, Sequence[int]],
    rates: Mapping[str, Rates],
    coding: Coding,
    level: str,
) -> tuple[dict[str, Rates], SampleFacts]:
    """Replace each group's shares with prediction-powered estimates, or with none if too few rows are coded.

    Args:
        results: All rows, as they were when the sample was drawn.
        members: The places in `results` of each group's classified rows.
        rates: The model's rates of each group.
        coding: The coders' sheets.
        level: `clarity` or `evasion`.
    """
    rows, draw, given = results.rows, coding.draws[0], coding.labels(level)
    places = _find_drawn_rows(rows, coding)
    added = max(0, sum(map(can_be_drawn, rows)) - draw.population)
    missing = len(coding.rows) - len(places)
    if added > _TOLERANCE * draw.population or missing > _TOLERANCE * len(coding.rows):
        cause = f"lack {missing:,} of its rows" if missing else f"have {draw.population + added:,}"
        raise NonanswerError(
            f"The sample was drawn from {draw.population:,} classified rows, and these results {cause}. "
            "Give the results that it was drawn from, and choose among them with --where. For other rows, "
            "draw a new sample."
        )
    in_stratum = Counter(key.stratum for key in given)
    votes = {places[key]: labels for key, labels in given.items() if key in places}
    weights = {places[key]: key.stratum_size / in_stratum[key.stratum] for key in given if key in places}

    unreached = _find_unreached(results, members, votes, draw.by)
    usable = {}
    for group, indexes in members.items():
        judged = [votes[i] for i in indexes if i in votes and not RULED_OUT.keys() >= set(votes[i])]
        complete = bool(judged) and all(i in votes for i in indexes)
        if (len(judged) >= FEWEST_CODED or complete) and group not in unreached:
            usable[group] = indexes
    shares = _estimate(rows, usable, rates, votes, weights, level) if usable else {}
    adjusted = {
        group: replace(each, shares=shares.get(group, {}), coded=sum(i in votes for i in members[group]))
        for group, each in rates.items()
    }

    used = [i for indexes in members.values() for i in indexes if i in votes]
    pairs = [(i, label) for i in used for label in votes[i] if label not in RULED_OUT]
    right = [label == model_label(rows[i], level) for i, label in pairs]
    return adjusted, SampleFacts(
        population=draw.population,
        drawn=coding.drawn,
        coded=len(given),
        used=len(used),
        seeds=tuple(dict.fromkeys(each.seed for each in coding.draws)),
        strata=draw.by,
        coders={name: (len(theirs), coding.sizes[name]) for name, theirs in coding.votes.items()},
        copies=coding.copies,
        settled=len(coding.settled),
        tied=sum(len(labels) > 1 for labels in given.values()),
        ruled_out=sum(RULED_OUT.keys() >= set(labels) for labels in given.values()),
        missing=missing,
        added=added,
        model_accuracy=float(np.average(right, weights=[weights[i] / len(votes[i]) for i, _ in pairs]))
        if pairs
        else None,
        unreached=unreached,
    )


def _find_drawn_rows(rows: Sequence[Cells], coding: Coding) -> dict[DrawKey, int]:
    """By the row's hash, or else, where the transcript was renamed or read again, by its words."""
    by_hash = {row_hash: index for index, row_hash in enumerate(hash_rows(rows))}
    places = {key: by_hash[key.row] for key in coding.rows if key.row in by_hash}
    ids = {rows[index]["id"] for index in places.values()}
    for (key, shown), where in coding.ids.items():
        if key in places and shown != rows[places[key]]["id"] and shown in ids:
            raise NonanswerError(
                f"{where}: this id belongs to another row's draw_key, as if only some columns were sorted. "
                "Undo that, or copy the labels by id into a new sheet drawn with the same options."
            )
    if lost := [key for key in coding.rows if key not in places]:
        taken = set(places.values())
        joined = join_rows(
            [RowKey.from_row(coding.rows[key]) for key in lost], list(map(RowKey.from_row, rows))
        )
        for index, found in joined.items():
            if len(found) == 1 and found[0] not in taken:
                places[lost[index]] = found[0]
                taken.add(found[0])
    return places


def _find_unreached(
    results: ResultRows, members: Mapping[str, Sequence[int]], coded: Mapping[int, object], by: Sequence[str]
) -> tuple[str, ...]:
    if not by:
        return ()
    strata = list(zip(*(results.values(column, results.rows) for column in by), strict=True))
    reached = {strata[index] for index in coded}
    return tuple(
        group
        for group, indexes in members.items()
        if sum(strata[index] not in reached for index in indexes) > _TOLERANCE * len(indexes)
    )


def _estimate(
    rows: Sequence[Cells],
    members: Mapping[str, Sequence[int]],
    rates: Mapping[str, Rates],
    votes: Mapping[int, Sequence[str]],
    weights: Mapping[int, float],
    level: str,
) -> dict[str, dict[str, Share]]:
    labels, keys = labels_at(level), ReplyKeys()
    order = [index for indexes in members.values() for index in indexes]
    coded = [place for place, index in enumerate(order) if index in votes]
    events: list[Hashable] = [
        rows[index]["event"] if rates[group].method == "events" else None
        for group, indexes in members.items()
        for index in indexes
    ]
    design = Design(
        groups=np.repeat(np.arange(len(members)), [len(indexes) for indexes in members.values()]),
        events=number_keys(events),
        replies=number_keys([find_reply(keys, rows[index], rows[index]["event"]) for index in order]),
        coded=np.array(coded),
        weights=np.array([weights[order[place]] for place in coded]),
    )
    given = [votes[order[place]] for place in coded]
    observed = np.array([[each.count(label) / len(each) for label in labels] for each in given])
    found = estimate_shares(_predict([rows[index] for index in order], level), observed, design)
    return {
        group: {
            label: Share(rates[group].shares[label].count, rate, *wilson(rate, size), sample_rate)
            for label, rate, size, sample_rate in zip(
                labels, *(each.tolist() for each in figures), strict=True
            )
        }
        for group, *figures in zip(members, found.rates, found.sizes, found.sample_rates, strict=True)
    }


def _predict(rows: Sequence[Cells], level: str) -> Floats:
    """The model's probabilities, which say more than its label, unless they are missing or overruled."""
    labels = labels_at(level)
    chosen = np.array([model_label(row, level) or "" for row in rows])[:, None] == np.array(labels)
    chosen_clarity = np.array([model_label(row, "clarity") or "" for row in rows])
    probabilities, clarity = _read_probabilities(rows, labels), _read_probabilities(rows, CLARITY)
    complete = np.isclose(probabilities.sum(axis=1), 1, atol=0.05) & (probabilities >= 0).all(axis=1)
    followed = np.array(CLARITY)[clarity.argmax(axis=1)] == chosen_clarity
    return np.where((complete & followed)[:, None], probabilities, chosen)


def _read_probabilities(rows: Sequence[Cells], labels: Sequence[str]) -> Floats:
    return np.array([[_number(row[PROBABILITY_COLUMNS[label]]) for label in labels] for row in rows])


def _number(text: str) -> float:
    try:
        return float(text.replace(",", ".") or 0)
    except ValueError:
        return 0.0

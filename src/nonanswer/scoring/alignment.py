"""Finding the prediction that belongs to each gold row, or refusing files that do not line up."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import product, takewhile
from operator import eq

from nonanswer._util.text import squeeze
from nonanswer.errors import NonanswerError
from nonanswer.matching import ROW_ID, RowKey, join_rows
from nonanswer.records import Labelled, cell
from nonanswer.taxonomy import slug

Rows = Sequence[Labelled]

# A table's own ids are the `input_id` of its results.
_ID_COLUMNS = ("id", "input_id")
_PARTIAL = {"corrected_clarity", "corrected_evasion", "model_labels", "draw_key"}
"""The columns of a gold file that may hold only some rows: corrections, or a coded sample."""
_MEND = "Give one prediction for each gold row, in the same order or with the same ids."


def align(predicted: Rows, gold: Rows) -> list[Labelled]:
    """The predictions in the gold's order: by id where both sides have ids, else by position."""
    ids = _shared_ids(predicted, gold)
    ordered = _by_id(predicted, gold, *ids) if ids else list(predicted)
    # The text of a coder's sheet has been through a spreadsheet, and its ids are made from the text.
    if not (ids and (is_coded_sample(predicted) or is_coded_sample(gold))):
        for guess, truth in zip(ordered, gold, strict=False):
            _check_text(guess, truth)
    if len(ordered) != len(gold):
        extra = max(ordered, gold, key=len)[min(len(ordered), len(gold))]
        raise NonanswerError(
            f"{describe_file(predicted, 'The list of predictions')} has {len(ordered)} rows and "
            f"{describe_file(gold, 'the gold')} has {len(gold)}: {describe_place(extra)} has no partner. "
            f"{_MEND}"
        )
    return ordered


def is_coded_sample(rows: Rows) -> bool:
    """Tell whether these rows are a sheet that `sample` wrote."""
    return bool(rows) and "draw_key" in map(slug, rows[0].exchange.extra)


def keep_coded(predicted: Rows, gold: Rows) -> tuple[Rows, Rows]:
    """Where one coder is scored against another, keep the rows that both coded."""
    if not (is_coded_sample(predicted) and is_coded_sample(gold)):
        return predicted, gold
    ours, theirs = (
        {key: row for key, row in zip(_column(rows, "draw_key"), rows, strict=True) if key and row.clarity}
        for rows in (predicted, gold)
    )
    both = sorted(ours.keys() & theirs.keys())
    if not both:
        raise NonanswerError(
            f"{describe_file(predicted, 'One sheet')} and {describe_file(gold, 'the other')} have no coded "
            "row in common. Have both coders label the same sample."
        )
    return [ours[key] for key in both], [theirs[key] for key in both]


def describe_file(rows: Rows, otherwise: str) -> str:
    return (rows[0].exchange.source if rows else "") or otherwise


def describe_place(row: Labelled) -> str:
    return ", ".join(filter(None, [row.exchange.source, row.exchange.location])) or "a row"


def _column(rows: Rows, name: str) -> list[str]:
    header = next((key for row in rows for key in row.exchange.extra if slug(key) == name), name)
    return [cell(row.exchange.extra, header) for row in rows]


def _shared_ids(predicted: Rows, gold: Rows) -> tuple[list[str], list[str]] | None:
    """The id column of each side, choosing the two that have the most in common."""
    ours, theirs = (
        [ids for name in _ID_COLUMNS if any(ids := _column(rows, name))] for rows in (predicted, gold)
    )
    if not ours or not theirs:
        return None
    best = max(product(ours, theirs), key=lambda pair: len(set(pair[0]) & set(pair[1])))
    unrelated = set(filter(None, best[0])).isdisjoint(best[1])
    checkable = all(any(row.exchange.question for row in rows) for rows in (predicted, gold))
    return None if unrelated and checkable else best


def _by_id(predicted: Rows, gold: Rows, ours: list[str], theirs: list[str]) -> list[Labelled]:
    # The user's own ids may recur. The text then tells their rows apart, if both sides have it.
    has_text = all(row.exchange.question for row in (*predicted, *gold))
    recurring = {name for ids in (ours, theirs) for name, n in Counter(ids).items() if n > 1 and has_text}
    for by_source in (True, False):  # A column called source may mean something else in the gold.
        keys = _keys(gold, theirs, recurring, by_source), _keys(predicted, ours, recurring, by_source)
        if len(joined := join_rows(*keys)) == len(gold):
            break
    waiting, ordered = dict(enumerate(predicted)), []
    for index, truth in enumerate(gold):
        if not (free := [each for each in joined.get(index, ()) if each in waiting]):
            raise NonanswerError(
                f"{describe_place(truth)}: no prediction has the id {theirs[index]!r}. {_MEND}"
            )
        ordered.append(waiting.pop(min(free)))
    if waiting and _PARTIAL.isdisjoint(map(slug, gold[0].exchange.extra)):
        index, guess = next(iter(waiting.items()))
        cause = "is used more often than" if ours[index] in theirs else "is not"
        raise NonanswerError(f"{describe_place(guess)}: the id {ours[index]!r} {cause} in the gold. {_MEND}")
    return ordered


def _keys(rows: Rows, ids: list[str], recurring: set[str], by_source: bool) -> list[RowKey]:
    seen: Counter[tuple[str, str]] = Counter()
    keys = []
    for row, name in zip(rows, ids, strict=True):
        exchange = row.exchange
        key = RowKey.from_row({**exchange.extra, "speaker": exchange.speaker})
        key = key if by_source else replace(key, source="", source_hash="")
        if match := ROW_ID.fullmatch(name):
            key = replace(key, digest=match[1], occurrence=int(match[2]))
        else:
            digest = f"{name} {exchange.digest if name in recurring else ''}"
            seen[key.source, digest] += 1
            key = RowKey(key.source, "", "", digest, seen[key.source, digest], "", "", "", "")
        keys.append(key if by_source else replace(key, speaker=""))
    return keys


def _check_text(guess: Labelled, truth: Labelled) -> None:
    for field in ("question", "answer"):
        ours, theirs = (squeeze(getattr(row.exchange, field)) for row in (guess, truth))
        if ours and theirs and ours != theirs:
            same = sum(1 for _ in takewhile(bool, map(eq, ours, theirs)))
            start = max(0, same - 20)
            raise NonanswerError(
                f"{describe_place(guess)} does not line up with {describe_place(truth)}: the {field} has "
                f"{ours[start : start + 50]!r} against {theirs[start : start + 50]!r}.\n{_MEND}"
            )

"""The labels in one row of a table, and whose they are: a person's or the model's."""

import re
from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from nonanswer.errors import NonanswerError
from nonanswer.matching import ROW_ID
from nonanswer.reading.tables.rows import Row
from nonanswer.records import PERSON, REJECTIONS, REVIEW_STATUSES, Review
from nonanswer.taxonomy import CLARITY, CLARITY_OF, EVASION, by_slug, find_label, parse_label, slug

MISSING = {"", "na", "n/a", "nan", "none", "null"}  # As R, pandas and databases write an empty cell.
_ANNOTATOR = re.compile(r"annotator_?(\d+)")
_PREDICTED = (
    ("clarity", "evasion", ""),
    ("predicted_clarity", "predicted_evasion", "prediction"),
    ("clarity_label", "evasion_label", ""),
    ("", "", "label"),
)
_CODED = ("coded_evasion", "coded_clarity")
LABEL_COLUMNS = {name for names in (*_PREDICTED, _CODED) for name in names if name}


class Labels(NamedTuple):
    clarity: str | None = None
    evasion: str | None = None
    annotators: tuple[str, ...] = ()


def is_result(row: Row) -> bool:
    """Whether `analyze` wrote this row, so that its `clarity` and `evasion` are a model's."""
    ours = row.has("model") or ROW_ID.fullmatch(row.text("id").strip()) is not None
    marks = ("status", "confidence", "corrected_clarity", "corrected_evasion")
    return row.has("model_labels") or (ours and any(map(row.has, marks)))


def predicted_labels(row: Row, where: str) -> Labels:
    """The model's labels, whatever was typed over them, or else those of the row's first set of columns.

    Gold columns beside them fill no gaps.
    """
    if (models := _model_labels(row)) is not None:
        return models
    if any(map(row.has, _CODED)):
        return coded_labels(row, where)
    for clarity, evasion, either in _PREDICTED:
        if any(row.has(name) for name in (clarity, evasion, either) if name):
            given = _completed(_label(row, [clarity], CLARITY, where), _label(row, [evasion], EVASION, where))
            return (
                given if given.clarity else _of_either_level(_label(row, [either], CLARITY + EVASION, where))
            )
    return Labels()


def reference_labels(row: Row, where: str) -> Labels:
    """The row's correction, or else its own labels. In a result row, the model's are not its own."""
    if _review_status(row, where) in REJECTIONS:
        return Labels()
    if any(map(row.has, _CODED)):
        return coded_labels(row, where)
    given = _given_labels(row, where)
    correction = corrected_labels(row, where)
    if not correction.clarity:
        return given
    if not correction.evasion and CLARITY_OF.get(given.evasion or "") == correction.clarity:
        return Labels(correction.clarity, given.evasion)
    return correction


def corrected_labels(row: Row, where: str) -> Labels:
    """What a person wrote in the `corrected_*` cells of a row or over the model's labels, or confirmed."""
    clarity = _label(row, ["corrected_clarity"], CLARITY, where)
    evasion = _label(row, ["corrected_evasion"], EVASION, where)
    if (clarity or evasion) and row.text("model") == PERSON:
        return _completed(None if evasion else clarity, evasion)
    typed_clarity, typed_evasion = _typed_over(row, where)
    levels = {clarity, typed_clarity, CLARITY_OF.get(evasion or ""), CLARITY_OF.get(typed_evasion or "")}
    if len(levels - {None}) > 1 or len({evasion, typed_evasion} - {None}) > 1:
        written = dict.fromkeys(filter(None, (clarity, evasion, typed_clarity, typed_evasion)))
        raise NonanswerError(
            f"{where}: the corrections {' and '.join(map(repr, written))} disagree. "
            "Keep one: an evasion label is enough, because the clarity label follows from it."
        )
    if levels == {None} and _review_status(row, where) == "checked":
        return predicted_labels(row, where)
    return _completed(clarity or typed_clarity, evasion or typed_evasion)


def read_coded_label(row: Row, where: str) -> str | None:
    """Read what a coder wrote in a sample's sheet: the most specific label, or a key of `REJECTIONS`.

    Either cell may have a label of either level.
    """
    labels = set()
    for name, choices in zip(_CODED, (EVASION, CLARITY), strict=True):
        text = row.text(name).strip()
        if (words := slug(text).replace("_", " ")) in REJECTIONS:
            labels.add(words)
        elif text.casefold() not in MISSING:
            labels.add(find_label(text) or parse_label(text, choices, f"{where}, {name}"))
    labels -= {CLARITY_OF.get(label) for label in labels}
    if len(labels) > 1:
        raise NonanswerError(
            f"{where}: the labels {' and '.join(map(repr, sorted(labels)))} disagree. "
            "Keep one: an evasion label is enough, because the clarity label follows from it."
        )
    return min(labels, default=None)


def coded_labels(row: Row, where: str) -> Labels:
    """Read a coder's labels. A row that they ruled out has none."""
    label = read_coded_label(row, where)
    return Labels() if label in REJECTIONS else _of_either_level(label)


def read_review(row: Row, where: str) -> Review:
    """Read all that a person decided about a row. `where` names the row in an error."""
    labels, status = corrected_labels(row, where), _review_status(row, where)
    note, by, at = (row.text(name).strip() for name in ("review_note", "reviewed_by", "reviewed_at"))
    kept = "" if status in ("checked", "corrected") else status
    return Review(labels.evasion or labels.clarity or "", kept, note, by, at)


def can_hold_reviews(header: Iterable[str]) -> bool:
    """Tell whether a table with these columns has a place for a person's label."""
    columns = {"corrected_clarity", "corrected_evasion", "model_labels"}
    names = by_slug(tuple(header)).keys()
    return not columns.isdisjoint(names) or {"id", "review_status"} <= names


def _review_status(row: Row, where: str) -> str:
    written = row.text("review_status").strip()
    status = slug(written).replace("_", " ")
    if status in REVIEW_STATUSES:
        return status
    # In a table that is not ours, a column of this name may hold anything.
    if written.casefold() not in MISSING and ROW_ID.fullmatch(row.text("id").strip()):
        raise NonanswerError(
            f"{where}: unknown review_status {written[:60]!r}. Use one of: {', '.join(REVIEW_STATUSES)}."
        )
    return ""


def annotator_columns(header: Iterable[str]) -> list[str]:
    matches = filter(None, map(_ANNOTATOR.fullmatch, by_slug(tuple(header))))
    return [match[0] for match in sorted(matches, key=lambda match: int(match[1]))]


def _model_labels(row: Row) -> Labels | None:
    """What the model said, if the row has the copy of it. With no label, that reads `unlabelled`."""
    if not (written := row.text("model_labels").strip()):
        return None
    clarity, _, evasion = written.partition(">")
    return Labels(find_label(clarity), find_label(evasion))


def _typed_over(row: Row, where: str) -> tuple[str | None, str | None]:
    if (models := _model_labels(row)) is None:
        return None, None
    clarity, evasion = _label(row, ["clarity"], CLARITY, where), _label(row, ["evasion"], EVASION, where)
    return None if clarity == models.clarity else clarity, None if evasion == models.evasion else evasion


def _given_labels(row: Row, where: str) -> Labels:
    prefix = "input_" if is_result(row) else ""
    while prefix and row.has(f"{prefix}model_labels"):  # The results of analysing results.
        prefix += "input_"
    clarities = [f"{prefix}clarity", "clarity_label"]
    evasions = [f"{prefix}evasion", "evasion_label"]
    each = [_label(row, [name], CLARITY + EVASION, where) or "" for name in annotator_columns(row.cells)]
    annotators = tuple(filter(None, each))
    clarity, evasion = _label(row, clarities, CLARITY, where), _label(row, evasions, EVASION, where)
    # Beside other label columns, `label` may be anything of the user's.
    foreign = (prefix or any(map(row.has, clarities + evasions))) and not find_label(row.text("label"))
    if not (clarity or evasion or foreign):
        clarity, evasion, _ = _of_either_level(_label(row, ["label"], CLARITY + EVASION, where))
    voted = _majority(annotators)
    if not evasion and voted in EVASION and clarity in (None, CLARITY_OF[voted]):
        evasion = voted
    clarity = _completed(clarity, evasion).clarity or _majority([CLARITY_OF.get(a, a) for a in annotators])
    return Labels(clarity, evasion, tuple(each) if annotators else ())


def _label(row: Row, names: Iterable[str], labels: tuple[str, ...], where: str) -> str | None:
    for name in filter(None, names):
        text = row.text(name).strip()
        if text.casefold() not in MISSING:
            return parse_label(text, labels, f"{where}, {name}")
    return None


def _completed(clarity: str | None, evasion: str | None) -> Labels:
    return Labels(clarity or CLARITY_OF.get(evasion or ""), evasion)


def _of_either_level(label: str | None) -> Labels:
    return _completed(None, label) if label in EVASION else Labels(label)


def _majority(labels: Iterable[str]) -> str | None:
    votes = Counter(labels)
    return next((label for label, count in votes.items() if 2 * count > votes.total()), None)

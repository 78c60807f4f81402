"""How a cascade would score, from the predictions that its two models made on their own."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

from nonanswer.errors import NonanswerError
from nonanswer.records import Labelled, cell
from nonanswer.scoring.alignment import Rows, align, describe_place
from nonanswer.taxonomy import slug

STEPS = 20


@dataclass(frozen=True, slots=True)
class CascadePoint:
    share: float
    sent: int
    sure_from: float | None
    """The lowest confidence among the rows kept."""
    unlabelled: int
    """Rows left without a label, which count as wrong."""
    clarity_accuracy: float
    evasion_accuracy: float | None
    """The share that matches any annotator."""


def score_cascade(local: Rows, llm: Rows, gold: Rows) -> list[CascadePoint]:
    """From the local model alone to the LLM alone. The least confident rows go first, as in a cascade."""
    local, llm = align(local, gold), align(llm, gold)
    confidences = list(map(_confidence, local))
    order = sorted(range(len(gold)), key=lambda i: (confidences[i], local[i].exchange.id))
    clarities = [{row.clarity} - {None} for row in gold]
    evasions = [{row.evasion, *row.annotators} - {None, ""} for row in gold]
    if not any(clarities):
        raise NonanswerError("The gold has no labelled rows. Give it a clarity or an evasion column.")
    has_evasion = all(any(row.evasion for row in rows) for rows in (local, llm)) and any(evasions)
    points = []
    for step in range(STEPS + 1):
        count = math.ceil(step * len(order) / STEPS)
        sent = set(order[:count])
        rows = [llm[i] if i in sent else row for i, row in enumerate(local)]
        points.append(
            CascadePoint(
                share=step / STEPS,
                sent=count,
                sure_from=confidences[order[count]] if count < len(order) else None,
                unlabelled=sum(not row.clarity for row in rows),
                clarity_accuracy=_matching([row.clarity for row in rows], clarities),
                evasion_accuracy=_matching([row.evasion for row in rows], evasions) if has_evasion else None,
            )
        )
    return points


def _matching(predicted: Sequence[str | None], gold: Sequence[set[str | None]]) -> float:
    return fmean(label in labels for label, labels in zip(predicted, gold, strict=True) if labels)


def _confidence(row: Labelled) -> float:
    if not row.clarity:
        return 0.0
    text = cell({slug(name): value for name, value in row.exchange.extra.items()}, "confidence")
    try:
        confidence = float(text.replace(",", "."))
    except ValueError:
        confidence = math.nan
    if not 0 <= confidence <= 1:
        raise NonanswerError(
            f"{describe_place(row)}: the confidence is {text[:20]!r}, not a number from 0 to 1. "
            "Give the local model's results first, as `nonanswer analyze` wrote them."
        )
    return confidence

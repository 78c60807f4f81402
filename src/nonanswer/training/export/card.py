"""The model card, written from what a run measured."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from nonanswer._util.text import squeeze
from nonanswer.records import Labelled, Measurement, Verdict
from nonanswer.scoring.calibration import accuracy_by_coverage, expected_calibration_error
from nonanswer.scoring.evaluation import Evaluation, evaluate
from nonanswer.training.data.annotations import find_labeller
from nonanswer.training.recipe import Labeller

NON_COMMERCIAL = "These weights are therefore meant for non-commercial use."
"""In the card of a model that learnt from QEvasion, and so of any model that learns from that one."""

_AGAINST: dict[Labeller | None, str] = {
    "people": "people's labels",
    "models": "model labels",
    None: "labels of unstated origin",
}
_FEWEST_ROWS_FOR_A_SPEAKER = 30


@dataclass(frozen=True)
class Trial:
    """A model's verdicts on labelled rows that it was not trained on."""

    title: str
    gold: Sequence[Labelled]
    verdicts: Sequence[Verdict]
    evaluation: Evaluation
    labelled_by: Labeller | None = None

    @classmethod
    def of(
        cls,
        title: str,
        gold: Sequence[Labelled],
        verdicts: Sequence[Verdict],
        labelled_by: Labeller | None = None,
    ) -> "Trial":
        predicted = [Labelled(verdict.exchange, verdict.clarity, verdict.evasion) for verdict in verdicts]
        return cls(title, gold, verdicts, evaluate(predicted, gold), labelled_by)

    def measurement(self, material: str) -> Measurement:
        clarity, evasion = self.evaluation.clarity, self.evaluation.evasion
        assert clarity
        return Measurement(
            f"{material} ({self.title.lower()}, against {_AGAINST[self.labelled_by]})",
            clarity.rows,
            round(clarity.accuracy, 3),
            round(evasion.acc_match, 3) if evasion else None,
        )

    def trust(self) -> dict[str, Any]:
        """How far the confidence and the unsure flag can be trusted, and whether errors fall evenly."""
        judged = [
            (verdict, verdict.clarity == row.clarity)
            for verdict, row in zip(self.verdicts, self.gold, strict=True)
            if row.clarity
        ]
        confidence = [verdict.confidence or 0.0 for verdict, _ in judged]
        right = [is_right for _, is_right in judged]
        by_flag, by_speaker = defaultdict(list), defaultdict(list)
        for verdict, is_right in judged:
            by_flag["marked `unsure`" if verdict.unsure else "not marked `unsure`"].append(is_right)
            by_speaker[squeeze(verdict.exchange.speaker).replace("|", " ")].append(is_right)
        speakers = {
            name: rows
            for name, rows in sorted(by_speaker.items())
            if name and len(rows) >= _FEWEST_ROWS_FOR_A_SPEAKER
        }
        groups = dict(sorted(by_flag.items())) | speakers
        return {
            "calibration_error": expected_calibration_error(confidence, right),
            "coverage": accuracy_by_coverage(confidence, right),
            "groups": {name: (len(rows), fmean(rows)) for name, rows in groups.items()},
        }


def score_verdicts(
    title: str, gold: Sequence[Labelled], verdicts: Sequence[Verdict], stated: Labeller | None
) -> list[Trial]:
    """Score the rows of each kind of labeller apart. `stated` is who the recipe says labelled them."""
    labellers = [find_labeller(row, stated) for row in gold]
    trials = []
    for labeller in _AGAINST:
        own = [i for i, each in enumerate(labellers) if each == labeller]
        if any(gold[i].clarity for i in own):
            trials.append(Trial.of(title, [gold[i] for i in own], [verdicts[i] for i in own], labeller))
    return trials


def render_card(trials: Sequence[Trial], others: Sequence[Trial], **facts: Any) -> str:
    """Fill the card's template with `facts`. `trials` are reported in full, and `others` in a line each."""
    environment = Environment(
        loader=PackageLoader("nonanswer.training.export", "."),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.globals["score"] = _score
    return environment.get_template("card.md.jinja").render(
        trials=trials, others=others, against=_AGAINST, non_commercial=NON_COMMERCIAL, **facts
    )


def _score(scores: Any, name: str) -> str:
    """`0.62 (0.55 to 0.68)`"""
    value = getattr(scores, name, None)
    if value is None:
        return "n/a"
    interval = scores.intervals.get(name)
    return f"{value:.3f} ({interval[0]:.2f} to {interval[1]:.2f})" if interval else f"{value:.3f}"

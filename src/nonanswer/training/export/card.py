"""The model card, written from what a run measured."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass
from statistics import fmean
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from nonanswer._util.text import squeeze
from nonanswer.classifiers.base import Classifier
from nonanswer.classifiers.encoder.decision import Choice
from nonanswer.classifiers.encoder.manifest import Manifest
from nonanswer.records import Labelled, Measurement, Verdict
from nonanswer.scoring.calibration import accuracy_by_coverage, expected_calibration_error
from nonanswer.scoring.evaluation import Evaluation, evaluate
from nonanswer.training.fit.fitting import TrainedModel

_FEWEST_ROWS_FOR_A_SPEAKER = 30


@dataclass(frozen=True)
class Trial:
    """A model's verdicts on labelled rows that it was not trained on."""

    title: str
    gold: Sequence[Labelled]
    verdicts: Sequence[Verdict]
    evaluation: Evaluation

    @classmethod
    def of(cls, title: str, gold: Sequence[Labelled], verdicts: Sequence[Verdict]) -> "Trial":
        predicted = [Labelled(verdict.exchange, verdict.clarity, verdict.evasion) for verdict in verdicts]
        return cls(title, gold, verdicts, evaluate(predicted, gold))

    @classmethod
    def of_validation(cls, gold: Sequence[Labelled], choices: Iterable[Choice], model: str) -> "Trial":
        verdicts = [
            Verdict(row.exchange, "classified", model, **asdict(choice))
            for row, choice in zip(gold, choices, strict=True)
        ]
        return cls.of("Validation rows", gold, verdicts)

    def measurement(self, material: str) -> Measurement:
        clarity, evasion = self.evaluation.clarity, self.evaluation.evasion
        assert clarity
        return Measurement(
            f"{material} ({self.title.lower()})",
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


def render_card(
    fitted: TrainedModel,
    manifest: Manifest,
    agreement: float,
    trials: Sequence[Trial],
    checks: Sequence[Trial],
) -> str:
    environment = Environment(
        loader=PackageLoader("nonanswer.training.export", "."),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.globals["score"] = _score
    return environment.get_template("card.md.jinja").render(
        fitted=fitted,
        recipe=fitted.recipe,
        manifest=manifest,
        agreement=agreement,
        trials=trials,
        checks=checks,
        on_qevasion=fitted.on_qevasion,
    )


def _score(scores: Any, name: str) -> str:
    """`0.62 (0.55 to 0.68)`"""
    value = getattr(scores, name, None)
    if value is None:
        return "n/a"
    interval = scores.intervals.get(name)
    return f"{value:.3f} ({interval[0]:.2f} to {interval[1]:.2f})" if interval else f"{value:.3f}"


Tables = Mapping[str, Sequence[Labelled]]
"""By their title in the card."""


def trials(model: Classifier, tables: Tables) -> list[Trial]:
    return [
        Trial.of(title, gold, model.classify(row.exchange for row in gold))
        for title, gold in tables.items()
        if any(row.clarity for row in gold)
    ]

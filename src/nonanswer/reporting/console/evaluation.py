"""An evaluation, and a paired test, in the terminal."""

from collections.abc import Mapping

from nonanswer._util.text import count
from nonanswer.reporting.console.screen import Screen
from nonanswer.scoring.agreement import Agreement
from nonanswer.scoring.evaluation import Evaluation, EvasionScores, ScoreDifference, Scores
from nonanswer.scoring.metrics import NO_LABEL
from nonanswer.scoring.resampling import FEW_INTERVIEWS, Interval

_NAMES = {
    "f1": "Macro-F1",
    "precision": "Macro precision",
    "recall": "Macro recall",
    "accuracy": "Accuracy",
    "official_f1": "Official F1",
    "f1_avg": "F1avg",
    "acc_match": "ACCmatch",
}


def print_evaluation(evaluation: Evaluation) -> None:
    screen = Screen()
    screen.say(_introduction(evaluation))
    for title, scores in (("Clarity", evaluation.clarity), ("Evasion", evaluation.evasion)):
        screen.heading(title)
        if scores is None:
            screen.say(f"Not scored: the predictions or the gold have no {title.lower()} labels.")
        else:
            _print_headline(screen, scores, evaluation)
            _print_classes(screen, scores)
            screen.signature(f"\n{scores.signature}")
    if evaluation.agreement:
        _print_agreement(screen, evaluation.agreement)


def print_differences(differences: Mapping[str, Mapping[str, ScoreDifference]], other: str) -> None:
    screen = Screen()
    screen.heading(f"Against {other}")
    screen.say("p is how often a difference this large arises when the two swap predictions at random.")
    screen.table(
        ["", "These", "Other", "Difference", "95% interval", "p"],
        (
            [
                f"{level.title()}: {_NAMES[name]}",
                *map(_figure, (each.score, each.other)),
                f"{each.difference:+.4f}",
                "{:+.3f} to {:+.3f}".format(*each.interval) if each.interval else "-",
                f"{each.p_value:.2g}",
            ]
            for level, scores in differences.items()
            for name, each in scores.items()
        ),
    )


def _introduction(evaluation: Evaluation) -> str:
    rows = count(evaluation.rows, "row")
    *_, unit = evaluation.resampled.split("+")
    if evaluation.interviews == 1:
        return f"{rows}. The gold labels name no second interview, so the 95% intervals resample {unit}."
    start = f"{rows}, labelled in {evaluation.interviews:,} interviews. The 95% intervals resample interviews"
    few = f" and, as these are few, also {unit}; they may still be too narrow."
    return start + (few if evaluation.interviews < FEW_INTERVIEWS else ".")


def _print_headline(screen: Screen, scores: Scores, evaluation: Evaluation) -> None:
    if scores.rows < evaluation.predictions:
        screen.say(
            f"Scored on the {scores.rows:,} of {evaluation.predictions:,} predictions that have a gold label."
            + ("" if evaluation.sampled else " If only the mistakes were labelled, these scores are too low.")
        )
    if scores.unlabelled:
        screen.say(f"{count(scores.unlabelled, 'row')} without a prediction counted as wrong.")
    lines = [(_NAMES[name], getattr(scores, name), name) for name in _NAMES if name in scores.intervals]
    if isinstance(scores, EvasionScores) and len(scores.f1_by_annotator) > 1:
        for number, score in enumerate(scores.f1_by_annotator, 1):
            lines.append((f"F1 against annotator {number}", score, f"f1_annotator{number}"))
    if scores.kappa is not None:
        lines.append(("Cohen's kappa", scores.kappa, "kappa"))
    screen.table(
        ["", "Score", "95% interval"],
        ([title, _figure(score), _range(scores.intervals.get(name), 3)] for title, score, name in lines),
    )


def _print_classes(screen: Screen, scores: Scores) -> None:
    screen.table(
        ["Label", "Gold", "Precision", "Recall", "F1"],
        (
            [
                label,
                each.gold,
                *(_with_range(getattr(each, name), ends) for name, ends in each.intervals.items()),
            ]
            for label, each in scores.classes.items()
        ),
    )
    numbers = {label: str(number) for number, label in enumerate(scores.confusion, 1)} | {NO_LABEL: "none"}
    columns = next(iter(scores.confusion.values()))
    votes = sum(sum(row.values()) for row in scores.confusion.values())
    screen.table(
        [f"{'Votes' if votes > scores.rows else 'Gold'} / predicted", *map(numbers.__getitem__, columns)],
        ([f"{numbers[label]} {label}", *row.values()] for label, row in scores.confusion.items()),
    )


def _print_agreement(screen: Screen, agreement: Agreement) -> None:
    screen.heading(f"Agreement among the gold's {agreement.annotators} annotators")
    screen.say(
        f"{agreement.majority_rows:,} of the {agreement.rows:,} rows that all labelled have a majority."
    )
    lines = {
        "Fleiss' kappa": (agreement.clarity_kappa, agreement.evasion_kappa),
        "Macro-F1, one against another": (agreement.clarity_f1, agreement.evasion_f1_avg),
        "Official F1, one against the rest": (None, agreement.evasion_official_f1),
    }
    screen.table(["", "Clarity", "Evasion"], ([name, *map(_figure, pair)] for name, pair in lines.items()))


def _figure(score: float | None) -> str:
    return "-" if score is None else f"{score:.4f}"


def _range(ends: Interval | None, digits: int) -> str:
    return "-" if ends is None else "–".join(f"{end:.{digits}f}" for end in ends)


def _with_range(score: float | None, ends: Interval | None) -> str:
    return "-" if score is None else f"{score:.2f} ({_range(ends, 2)})"

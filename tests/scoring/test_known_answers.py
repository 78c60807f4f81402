"""Figures that the task's teams and papers report for QEvasion."""

from collections import Counter
from dataclasses import replace

import pytest

from nonanswer.reading.labelled import read_labels, read_predictions
from nonanswer.scoring.evaluation import evaluate


@pytest.fixture(scope="module")
def public(shared):
    return read_labels(shared / "data/qevasion/test.parquet")


def test_a_teams_clarity_predictions(shared, public):
    predicted = read_predictions(shared / "data/qevasion/cse_uoi_test_predictions.txt")
    scores = evaluate(predicted, public)
    assert round(scores.clarity.f1, 4) == 0.8100
    assert scores.evasion is None
    assert scores.resampled == "interviews"


@pytest.mark.parametrize(("annotator", "expected"), [(0, 0.6430), (2, 0.7658)])
def test_one_annotator_against_the_other_two(public, annotator, expected):
    predicted = [replace(row, evasion=row.annotators[annotator]) for row in public]
    gold = [
        replace(row, annotators=row.annotators[:annotator] + row.annotators[annotator + 1 :])
        for row in public
    ]
    assert round(evaluate(predicted, gold).evasion.official_f1, 4) == expected


def test_the_majority_class_on_train(shared):
    gold = read_labels(shared / "data/qevasion/train.parquet")
    [(clarity, _)] = Counter(row.clarity for row in gold).most_common(1)
    [(evasion, _)] = Counter(row.evasion for row in gold).most_common(1)
    scores = evaluate([replace(row, clarity=clarity, evasion=evasion) for row in gold], gold, resamples=100)
    assert round(scores.clarity.f1, 4) == 0.2478
    assert round(scores.evasion.official_f1, 4) == round(scores.evasion.f1_avg, 4) == 0.0520


def test_agreement_among_the_annotators(public):
    people = evaluate(public, public, resamples=100).agreement
    assert (round(people.clarity_kappa, 3), round(people.evasion_kappa, 3)) == (0.622, 0.472)
    assert people.majority_rows == 275
    scores = (people.clarity_f1, people.evasion_f1_avg, people.evasion_official_f1)
    assert [round(score, 2) for score in scores] == [0.77, 0.57, 0.68]

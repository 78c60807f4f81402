import json
import random
from dataclasses import replace

import pytest

from nonanswer.errors import NonanswerError
from nonanswer.records import Exchange, Labelled
from nonanswer.scoring.evaluation import evaluate, paired_test
from nonanswer.taxonomy import EVASION


def rows(labels, size=1):
    """Evasion labels, in interviews of `size` rows."""
    return [
        Labelled(Exchange("", ""), None, label, group=f"interview {index // size}")
        for index, label in enumerate(labels)
    ]


def noisy(labels, right, seed):
    chance = random.Random(seed)
    return [label if chance.random() < right else chance.choice(EVASION) for label in labels]


def width(interval):
    return interval[1] - interval[0]


GOLD = random.Random(0).choices(EVASION, k=240)


def test_a_missing_prediction_is_wrong_and_is_counted():
    scores = evaluate(rows(["Explicit", None, "Dodging"]), rows(["Explicit", "Explicit", "Dodging"]))
    assert scores.clarity.accuracy == scores.evasion.acc_match == pytest.approx(2 / 3)
    assert scores.clarity.unlabelled == scores.evasion.unlabelled == 1
    assert scores.clarity.confusion["Clear Reply"]["(no label)"] == 1
    reply = scores.clarity.classes["Clear Reply"]
    assert (reply.precision, reply.recall, reply.gold, reply.predicted) == (1, 0.5, 2, 1)
    assert scores.clarity.classes["Clear Non-Reply"].f1 is None
    assert json.loads(json.dumps(scores.to_dict(), allow_nan=False))["clarity"]["rows"] == 3


def test_a_row_without_a_gold_label_is_not_scored():
    scores = evaluate(rows(["Explicit", "General", None]), rows(["Explicit", None, None]))
    assert (scores.rows, scores.clarity.rows, scores.clarity.unlabelled, scores.clarity.f1) == (3, 1, 0, 1)


def test_each_annotator_is_scored_on_their_own_rows():
    votes = [("Explicit", "General"), ("", "Dodging"), ("General", "Explicit")]
    gold = [Labelled(Exchange("", ""), None, None, annotators) for annotators in votes]
    scores = evaluate(rows(["Explicit", "Dodging", "General"]), gold).evasion
    assert scores.f1_by_annotator == pytest.approx((1, 1 / 3))
    assert (scores.f1_avg, scores.acc_match) == pytest.approx((2 / 3, 1))


def test_files_with_no_level_in_common_are_refused():
    with pytest.raises(NonanswerError, match="no level"):
        evaluate(rows([None]), rows(["Explicit"]))


def test_intervals_depend_on_the_seed_alone():
    predicted, gold = rows(noisy(GOLD, 0.6, 1)), rows(GOLD, 8)
    first, again, other = (evaluate(predicted, gold, seed=seed, resamples=300) for seed in (1, 1, 2))
    assert first == again
    assert first.clarity.intervals != other.clarity.intervals
    assert "unit:interviews|resamples:300|seed:2|" in other.evasion.signature
    for name in ("official_f1", "f1_avg", "acc_match"):
        low, high = first.evasion.intervals[name]
        assert low < getattr(first.evasion, name) < high
    low, high = first.evasion.classes["General"].intervals["recall"]
    assert low < first.evasion.classes["General"].recall < high


def test_mistakes_that_come_by_interview_widen_the_interval():
    predicted = rows(["Explicit"] * 120 + ["Dodging"] * 120)
    by_row, by_interview = (evaluate(predicted, rows(["Explicit"] * 240, size)) for size in (1, 20))
    assert width(by_row.clarity.intervals["accuracy"]) == pytest.approx(2 * 1.96 * 0.5 / 240**0.5, rel=0.1)
    assert width(by_interview.clarity.intervals["accuracy"]) > 0.45


@pytest.mark.parametrize(("size", "unit"), [(40, "rows"), (20, "interviews+rows")])
def test_few_interviews_that_agree_still_give_an_interval(size, unit):
    scores = evaluate(rows(["Explicit", "Dodging"] * 20), rows(["Explicit"] * 40, size))
    assert scores.resampled == unit
    assert width(scores.clarity.intervals["accuracy"]) > 0.25


def test_separate_questions_that_each_got_a_yes_are_not_one_reply():
    gold = [Labelled(Exchange("", "Yes."), None, "Explicit") for _ in range(40)]
    assert evaluate(rows(["Explicit"] * 20 + ["Dodging"] * 20), gold).resampled == "rows"


def test_one_interview_is_resampled_by_reply():
    replies = [
        f"This is reply number {index // 10}, which is too long to recur by chance at all."
        for index in range(40)
    ]
    gold = [Labelled(Exchange("", reply), None, "Explicit") for reply in replies]
    scores = evaluate(rows(["Explicit"] * 20 + ["Dodging"] * 20), gold)
    assert scores.resampled == "replies"
    assert width(scores.clarity.intervals["accuracy"]) > 0.7


def test_the_paired_test_finds_a_better_system_and_not_an_equal_one():
    good, alike, poor = (rows(noisy(GOLD, *how)) for how in [(0.7, 1), (0.7, 2), (0.3, 3)])
    better, chance, same = (
        paired_test(good, other, rows(GOLD, 8))["evasion"]["official_f1"] for other in (poor, alike, good)
    )
    assert better.p_value < 0.01
    assert 0 < better.interval[0] < better.difference < better.interval[1]
    assert chance.p_value > 0.05
    assert (same.difference, same.interval, same.p_value) == (0, (0, 0), 1)


def test_three_interviews_cannot_make_a_difference_significant():
    test = paired_test(rows(GOLD), rows(noisy(GOLD, 0, 1)), rows(GOLD, 80))["clarity"]["f1"]
    assert test.p_value == pytest.approx(2 / 2**3, abs=0.03)


@pytest.mark.parametrize("elsewhere", [None, "Clear Reply"])
def test_interviews_without_a_gold_label_are_not_drawn(elsewhere):
    checked = rows(["Explicit"] * 7 + ["General"] * 3, 10)
    gold = checked + [replace(row, clarity=elsewhere) for row in rows([None] * 120, 10)[10:]]
    predicted, other = rows(["Explicit"] * 120), rows(["General"] * 120)
    scores = evaluate(predicted, gold, resamples=200)
    assert scores.interviews == (12 if elsewhere else 1)
    assert scores.evasion.intervals == evaluate(predicted[:10], checked, resamples=200).evasion.intervals
    assert width(scores.evasion.intervals["acc_match"]) > 0.4
    whole = paired_test(predicted, other, gold, resamples=200)["evasion"]["acc_match"]
    alone = paired_test(predicted[:10], other[:10], checked, resamples=200)["evasion"]["acc_match"]
    assert (whole.interval, whole.p_value) == (alone.interval, alone.p_value)

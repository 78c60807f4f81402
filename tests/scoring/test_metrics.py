import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import accuracy_score, precision_recall_fscore_support

from nonanswer.scoring import metrics
from nonanswer.scoring.agreement import fleiss_kappa, krippendorff_alpha, measure_agreement
from nonanswer.scoring.calibration import Coverage, accuracy_by_coverage, expected_calibration_error

labels = st.sampled_from("abcd")


@given(st.lists(st.tuples(labels | st.none(), labels), min_size=1))
def test_macro_scores_match_scikit_learn(pairs):
    predicted, gold = zip(*pairs, strict=True)
    filled = [label or "missing" for label in predicted]
    used = sorted({*predicted, *gold} - {None})
    expected = precision_recall_fscore_support(gold, filled, labels=used, average="macro", zero_division=0)
    ours = (metrics.macro_precision, metrics.macro_recall, metrics.macro_f1)
    assert [metric(predicted, gold) for metric in ours] == pytest.approx(expected[:3])
    assert metrics.accuracy(predicted, gold) == pytest.approx(accuracy_score(gold, filled))


@given(st.lists(st.tuples(labels | st.none(), st.lists(labels, min_size=1, max_size=3)), min_size=1))
def test_official_f1_follows_the_rule_as_written(pairs):
    scores = []
    for label in {label for _, votes in pairs for label in votes}:
        hits = sum(guess == label and guess in votes for guess, votes in pairs)
        false = sum(guess == label and guess not in votes for guess, votes in pairs)
        missed = sum(label in votes and guess not in votes for guess, votes in pairs)
        scores.append(2 * hits / (2 * hits + false + missed) if hits else 0)
    assert metrics.official_f1(*zip(*pairs, strict=True)) == pytest.approx(sum(scores) / len(scores))


def test_f1_avg_and_acc_match():
    predicted, gold = ["a", "b", "b"], [("a", "a"), ("b", "a"), ("a", "a")]
    assert metrics.acc_match(predicted, gold) == pytest.approx(2 / 3)
    assert metrics.f1_avg(predicted, gold) == pytest.approx((2 / 3 + 1 / 4) / 2)


def test_lists_of_different_lengths_are_refused():
    with pytest.raises(ValueError, match="shorter"):
        metrics.macro_f1(["a"], ["a", "b"])


def test_fleiss_kappa():
    # Two thirds of the pairs agree, against a half by chance.
    assert fleiss_kappa(["aaa", "bbb", "aab", "abb"]) == pytest.approx(1 / 3)
    assert fleiss_kappa(["aa", "aa"]) is None


def test_agreement_uses_the_rows_that_everybody_labelled():
    people = measure_agreement(
        [("Explicit", "", "Explicit"), ("General", "", "Dodging"), ("Dodging", "", "")]
    )
    assert (people.annotators, people.rows, people.majority_rows, people.clarity_kappa) == (2, 2, 1, 1)
    assert measure_agreement([("Explicit",), ("General",)]) is None


def test_annotators_who_gave_only_clarity_labels():
    people = measure_agreement([("Ambivalent", "Ambivalent"), ("Clear Reply", "Clear Reply")])
    assert (people.clarity_kappa, people.evasion_kappa, people.evasion_official_f1) == (1, None, None)


def test_calibration_error_weighs_bins_by_their_rows():
    assert expected_calibration_error([0.75] * 4, [True, True, True, False]) == 0
    error = expected_calibration_error([1.0, 1.0, 1.0, 0.5], [True, False, False, True])
    assert error == pytest.approx(3 / 4 * 2 / 3 + 1 / 4 * 1 / 2)
    with pytest.raises(ValueError, match="between 0 and 1"):
        expected_calibration_error([80], [True])


def test_coverage_keeps_tied_rows_together():
    points = accuracy_by_coverage([0.6, 0.9, 0.4, 0.6], [True, True, False, False], (0.25, 0.5, 1))
    assert points == [Coverage(0.9, 1, 0.25, 1), Coverage(0.6, 3, 0.75, 2 / 3), Coverage(0.4, 4, 1, 0.5)]


def test_krippendorffs_alpha_matches_his_worked_example():
    """Four coders with gaps, from "Computing Krippendorff's Alpha-Reliability" (2011)."""
    units = ["111", "2232", "3333", "3333", "2222", "1234", "4444", "1121", "2222", "555", "11"]
    assert krippendorff_alpha(units) == pytest.approx(0.743, abs=0.001)

import runpy
from pathlib import Path

import numpy as np
import pytest

from nonanswer.rates.intervals import newcombe, wilson
from nonanswer.rates.ppi import Design, estimate_shares

SIMULATION = runpy.run_path(str(Path(__file__).parents[2] / "benchmarks" / "adjusted_rates.py"))


def estimate(predicted, truth, coded, replies=None, events=None):
    """One group's share of a label, with its interval. The first rows are the coded ones."""
    rows = len(truth)
    one = np.zeros(rows, int)
    units = one if events is None else events, np.arange(rows) if replies is None else replies
    design = Design(one, *units, np.arange(coded), np.full(coded, rows / coded))
    found = estimate_shares(np.c_[predicted, 1 - predicted], np.c_[truth, 1 - truth][:coded], design)
    return found.rates[0, 0], *wilson(found.rates[0, 0], found.sizes[0, 0])


# From ppi-python 0.2.3: ppi_mean_pointestimate and ppi_mean_ci(y[:coded], f[:coded], f[coded:], alpha=0.05).
@pytest.mark.parametrize(
    ("coded", "share", "right", "expected"),
    [
        (200, 0.55, 0.75, (0.56759, 0.51732, 0.61786)),
        (500, 0.3, 0.85, (0.27756, 0.25138, 0.30374)),
        (300, 0.4, 0.5, (0.39524, 0.34648, 0.44401)),
    ],
)
def test_the_simple_case_matches_ppi_python(coded, share, right, expected):
    random, rows = np.random.RandomState(coded), 10 * coded
    truth = (random.rand(rows) < share) * 1.0
    predicted = np.where(random.rand(rows) < right, truth, random.rand(rows) < 0.3) * 1.0
    rate, *ends = estimate(predicted, truth, coded)
    assert rate == pytest.approx(expected[0], abs=0.0003)
    assert ends == pytest.approx(expected[1:], abs=0.002)  # Theirs is symmetric, and ours is Wilson's.


@pytest.mark.parametrize("kind", ["constant", "backwards"])
def test_a_useless_model_leaves_the_samples_own_interval(kind):
    truth = np.tile([1.0, 0, 0, 0], 250)
    predicted = np.ones(1000) if kind == "constant" else 1 - truth
    assert estimate(predicted, truth, 100) == pytest.approx((0.25, *wilson(0.25, 100)), abs=0.001)


@pytest.mark.parametrize("unit", ["events", "replies"])
def test_rows_that_share_their_units_label_are_worth_little_more_than_the_units(unit):
    units = np.arange(2000) % 40
    truth = (units % 2) * 1.0
    _, low, high = estimate(truth, truth, 200, **{unit: units})
    assert (low, high) == pytest.approx(wilson(0.5, 40), abs=0.01)


@pytest.mark.parametrize(
    "name",
    [
        "Biased by speaker",
        "A good model that misses the rare label",
        "The bias differs by event too",
        "Stratified by the model's label",
    ],
)
def test_intervals_hold_the_coders_rate_and_beat_the_sample_alone(name):
    *held, width, unclustered, _ = SIMULATION["measure"](SIMULATION["SCENARIOS"][name], trials=200)
    for coverage in held:
        assert coverage.mean(axis=0).min() >= 0.93
    assert max(width.max(), unclustered.max()) < 1


def test_a_small_group_is_not_trusted_to_have_fewer_mistakes_than_the_others():
    truth, groups = np.tile([1.0, 0], 1000), np.repeat([0, 1], 1000)
    coded = np.r_[:12, 1000:1200]

    def size(predicted):
        design = Design(groups, groups, np.arange(2000), coded, np.repeat([1000 / 12, 5], [12, 200]))
        return estimate_shares(np.c_[predicted, 1 - predicted], np.c_[truth, 1 - truth][coded], design).sizes

    wrong_elsewhere = np.where((groups == 1) & (np.arange(2000) % 7 == 0), 1 - truth, truth)
    assert size(wrong_elsewhere)[0, 0] < 0.6 * size(truth)[0, 0]


def test_a_difference_matches_newcombes_worked_example():
    """56 of 70 against 48 of 80, by method 10 of Newcombe (1998)."""
    first, second = ((hits / rows, *wilson(hits / rows, rows)) for hits, rows in ((56, 70), (48, 80)))
    assert newcombe(first, second) == pytest.approx((0.0524, 0.3339), abs=1e-4)

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from nonanswer.classifiers.encoder.decision import Decision
from nonanswer.taxonomy import CLARITY, CLARITY_OF, EVASION

SPREAD = np.log([0.35, 0.15, 0.2, 0.1, 0.1, 0.04, 0.02, 0.02, 0.02])


def test_clarity_first_sums_each_branch():
    choice = Decision(labels=EVASION).choose(SPREAD)
    assert (choice.clarity, choice.evasion, choice.confidence, choice.unsure) == (
        "Ambivalent",
        "Dodging",
        0.59,
        False,
    )


@pytest.mark.parametrize(
    "settings", [{"first": "evasion"}, {"prior": {"Clear Reply": 0.2, "Ambivalent": 0.7}, "prior_power": 1}]
)
def test_a_label_that_is_not_the_most_probable_is_unsure(settings):
    choice = Decision(labels=EVASION, sure_from=0, **settings).choose(SPREAD)
    assert (choice.clarity, choice.confidence, choice.unsure) == ("Clear Reply", 0.35, True)


def test_a_direct_clarity_model_has_no_evasion_label():
    choice = Decision(labels=CLARITY).choose(np.array([0.0, 0.0, 5.0]))
    assert (choice.clarity, choice.evasion, list(choice.probabilities)) == (
        "Clear Non-Reply",
        None,
        list(CLARITY),
    )


@given(
    st.lists(st.floats(-500, 500), min_size=12, max_size=12), st.sampled_from([EVASION, EVASION + CLARITY])
)
def test_the_two_levels_always_agree(logits, labels):
    choice = Decision(labels=labels).choose(np.array(logits))
    assert CLARITY_OF[choice.evasion] == choice.clarity
    for level in CLARITY:
        branch = sum(choice.probabilities[label] for label in EVASION if CLARITY_OF[label] == level)
        assert branch == pytest.approx(choice.probabilities[level], abs=1e-3)


@given(st.lists(st.floats(-9, 9), min_size=9, max_size=9, unique=True), st.floats(1.1, 3))
def test_tempering_the_branches_lowers_confidence_and_keeps_the_order_of_labels(logits, temperature):
    plain = Decision(labels=EVASION).probabilities(np.array(logits))
    tempered = Decision(labels=EVASION, temperature=temperature, temper_branches=True).probabilities(
        np.array(logits)
    )
    assert max(tempered[label] for label in CLARITY) <= max(plain[label] for label in CLARITY) + 1e-9
    branches = [[label for label in EVASION if CLARITY_OF[label] == branch] for branch in CLARITY]
    for rivals in (CLARITY, *branches):
        assert tempered[max(rivals, key=plain.get)] == pytest.approx(max(map(tempered.get, rivals)))
    assert [sum(map(tempered.get, labels)) for labels in branches] == pytest.approx(
        [tempered[branch] for branch in CLARITY]
    )

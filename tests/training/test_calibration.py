"""The decision rule, fitted to logits whose labels were drawn from them."""

from collections import Counter

import numpy as np
import pytest

from nonanswer.records import Exchange, Labelled
from nonanswer.taxonomy import CLARITY, CLARITY_OF, EVASION
from nonanswer.training.fit.calibration import fit_decision
from nonanswer.training.recipe import Recipe

SKEW = np.log([0.3, 0.14, 0.2, 0.11, 0.11, 0.03, 0.04, 0.04, 0.03])


def drawn(seed):
    chance = np.random.default_rng(seed)
    logits = SKEW + chance.normal(size=(1500, len(EVASION)))
    labels = [EVASION[i] for i in (logits + chance.gumbel(size=logits.shape)).argmax(1)]
    return [Labelled(Exchange("Why?", "Because."), CLARITY_OF[label], label) for label in labels], logits


def fitted(rows, logits, **settings):
    recipe = Recipe(name="toy", backbone={"name": "none"}, decision={"calibrate": False} | settings)
    return fit_decision(recipe, rows, rows, logits)


def widest_gap(decision, rows, logits):
    def counts(items):
        return Counter(label for item in items for label in (item.clarity, item.evasion))

    true, chosen = counts(rows), counts(map(decision.choose, logits))
    return max(abs(true[label] - chosen[label]) for label in CLARITY + EVASION) / len(rows)


@pytest.mark.parametrize("first", ["clarity", "evasion"])
def test_matched_shares_hold_on_new_rows(first):
    plain, matched = (fitted(*drawn(0), first=first, match_shares=match) for match in (False, True))
    rows, logits = drawn(1)
    assert widest_gap(matched, rows, logits) < 0.04 < 0.07 < widest_gap(plain, rows, logits)
    assert matched.probabilities(logits[0]) == plain.probabilities(logits[0])


def test_rows_without_an_evasion_label_do_not_skew_its_shares():
    rows, logits = drawn(0)
    partial = [Labelled(row.exchange, row.clarity, None) for row in rows[:500]] + rows[500:]
    assert widest_gap(fitted(partial, logits, match_shares=True), rows, logits) < 0.03

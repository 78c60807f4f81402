import numpy as np

from nonanswer.classifiers.encoder.decision import Decision
from nonanswer.classifiers.encoder.ensemble import combine, decide
from nonanswer.classifiers.encoder.manifest import EnsembleManifest, Panel
from nonanswer.taxonomy import CLARITY, EVASION

DECISION = Decision(labels=EVASION, first="evasion")


def members(*opinions, labels=EVASION):
    return np.array([[strength * (label == chosen) for label in labels] for chosen, strength in opinions])


def test_one_sure_member_sways_the_mean_and_not_the_vote():
    logits = members(("Explicit", 20.0), ("Clarification", 1.0), ("Clarification", 1.0))
    assert combine(DECISION, logits, "mean").evasion == "Explicit"
    voted = combine(DECISION, logits, "vote")
    assert (voted.clarity, voted.evasion, voted.unsure) == ("Clear Non-Reply", "Clarification", True)
    assert voted.confidence == voted.probabilities["Clear Non-Reply"]


def test_a_tie_goes_to_the_tied_label_with_the_highest_mean_probability():
    tied = [("Implicit", 0.1), ("Implicit", 0.1), ("General", 0.5), ("General", 0.5)]
    assert combine(DECISION, members(*tied, ("Explicit", 30.0)), "vote").evasion == "General"


def test_independent_panels_each_decide_their_own_level():
    panels = [Panel(members={"m": ""}, decision=Decision(labels=labels)) for labels in (EVASION, CLARITY)]
    manifest = EnsembleManifest(name="two", combine="mean", panels=panels)
    choice = decide(manifest, [members(("Dodging", 9.0)), members(("Clear Reply", 9.0), labels=CLARITY)])
    assert (choice.clarity, choice.evasion) == ("Clear Reply", "Dodging")
    assert min(choice.confidence, choice.probabilities["Clear Reply"], choice.probabilities["Dodging"]) > 0.99

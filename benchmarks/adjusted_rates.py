"""How often adjusted intervals hold the coders' rate, and how wide they are beside the sample alone.

Every trial has 2,000 rows from 20 events, of which 200 are coded, and a model that errs differently for each
of four speakers. The results are for each speaker's own rates.
"""

import sys
from dataclasses import dataclass, replace

import numpy as np

from nonanswer.rates.intervals import wilson
from nonanswer.rates.ppi import Design, estimate_shares

ROWS, EVENTS, CODED = 2000, 20, 200
# By speaker, the coders' shares of the three labels. The last is near 5%.
SHARES = np.array([[0.55, 0.40, 0.05], [0.30, 0.66, 0.04], [0.45, 0.49, 0.06], [0.20, 0.75, 0.05]])


@dataclass(frozen=True)
class Scenario:
    right: tuple = (0.6, 0.75, 0.65, 0.7)
    """By speaker, how often the model copies the coders' label."""
    guesses: tuple = ((0.1, 0.85, 0.05), (0.8, 0.15, 0.05), (0.3, 0.4, 0.3), (0.45, 0.55, 0.0))
    """By speaker, the shares of the labels that it gives otherwise."""
    event_spread: float = 0.0
    """The standard deviation, between events, of each label's log odds."""
    bias_spread: float = 0.0
    """The same for the model's guesses."""
    one_speaker_an_event: bool = False
    questions_a_reply: int = 1
    speaker_sizes: tuple = (0.25, 0.25, 0.25, 0.25)
    strata: str = ""


NESTED = Scenario(one_speaker_an_event=True, event_spread=0.4)
SCENARIOS = {
    "Biased by speaker": Scenario(),
    "A weak model": Scenario(right=(0.3, 0.5, 0.4, 0.35)),
    "A good model that misses the rare label": Scenario(
        right=(0.9, 0.97, 0.85, 0.95), guesses=((0.5, 0.5, 0),) * 4
    ),
    "Events differ": Scenario(event_spread=0.4),
    "The bias differs by event too": Scenario(event_spread=0.4, bias_spread=1.0),
    "Three questions a reply": Scenario(questions_a_reply=3),
    "One speaker an event": Scenario(one_speaker_an_event=True),
    "One speaker an event, and events differ": NESTED,
    "Unequal speakers": Scenario(speaker_sizes=(0.5, 0.25, 0.15, 0.1)),
    "Unequal speakers, stratified by speaker": Scenario(
        speaker_sizes=(0.5, 0.25, 0.15, 0.1), strata="speaker"
    ),
    "Stratified by event": Scenario(event_spread=0.4, strata="event"),
    "Stratified by the model's label": Scenario(strata="label"),
    "The same, with unequal speakers": Scenario(speaker_sizes=(0.5, 0.25, 0.15, 0.1), strata="label"),
}


def vary(random, shares, spread, events):
    """Each speaker's shares at each event, with the shape (events, speakers, labels)."""
    odds = np.asarray(shares) * np.exp(spread * random.normal(size=(events, 1, 3)))
    return odds / odds.sum(axis=2, keepdims=True)


def choose(random, shares):
    return (random.random((len(shares), 1)) > shares.cumsum(axis=1)[:, :-1]).sum(axis=1)


def simulate(random, scenario):
    """Return the model's labels, the coders' labels of all rows, and the design."""
    replies = np.arange(ROWS) // scenario.questions_a_reply
    first = replies * scenario.questions_a_reply
    events = first * EVENTS // ROWS
    speakers = (
        events % 4
        if scenario.one_speaker_an_event
        else random.choice(4, ROWS, p=scenario.speaker_sizes)[first]
    )
    truth = choose(random, vary(random, SHARES, scenario.event_spread, EVENTS)[events, speakers])[first]
    guesses = choose(random, vary(random, scenario.guesses, scenario.bias_spread, EVENTS)[events, speakers])
    model = np.where(random.random(ROWS) < np.array(scenario.right)[speakers], truth, guesses)
    strata = {"speaker": speakers, "event": events, "label": model, "": np.zeros(ROWS, int)}[scenario.strata]
    members = [np.flatnonzero(strata == stratum) for stratum in np.unique(strata)]
    coded = np.concatenate([random.permutation(rows)[: CODED // len(members)] for rows in members])
    weights = np.bincount(strata)[strata[coded]] / np.bincount(strata[coded])[strata[coded]]
    return np.eye(3)[model], np.eye(3)[truth], Design(speakers, events, replies, coded, weights)


def measure(scenario, trials, seed=0, cluster="events"):
    """Return five figures, each by speaker and label.

    They are the coverage of the rate in these rows and in events like these; the width relative to the
    sample alone, with the same allowance for clusters and with its rows taken as independent; and how often
    that last interval holds the rate in events like these.
    """
    random = np.random.default_rng(seed)
    long_run = vary(random, SHARES, scenario.event_spread, 100_000).mean(axis=0)
    intervals = np.vectorize(wilson)
    totals = np.zeros((6, *SHARES.shape))
    for _ in range(trials):
        model, truth, design = simulate(random, scenario)
        if cluster == "replies":
            design = replace(design, events=np.zeros(ROWS, int))
        found = estimate_shares(model, truth[design.coded], design)
        low, high = intervals(found.rates, found.sizes)
        member = np.eye(4)[design.groups].T
        actual = member @ truth / member.sum(axis=1, keepdims=True)
        weights = member[:, design.coded] * design.weights
        sample_size = weights.sum(axis=1, keepdims=True) ** 2 / (weights**2).sum(axis=1, keepdims=True)
        sample_low, sample_high = intervals(found.sample_rates, sample_size)
        held = [(low <= rate) & (rate <= high) for rate in (actual, long_run)]
        alone = estimate_shares(np.zeros_like(model), truth[design.coded], design)
        alone_low, alone_high = intervals(alone.rates, alone.sizes)
        held.append((sample_low <= long_run) & (long_run <= sample_high))
        totals += [*held, high - low, alone_high - alone_low, sample_high - sample_low]
    return (
        totals[0] / trials,
        totals[1] / trials,
        totals[3] / totals[4],
        totals[3] / totals[5],
        totals[2] / trials,
    )


def main(trials=1000):
    print("Each cell: the two common labels / the label near 5% (the worst of the 12 rates)")
    widths = "Width / sample's  / unclustered  It holds"
    print(f"{'':42}{'Holds, these rows':24}{'Holds, such events':24}{widths}")
    runs = [(name, scenario, "events") for name, scenario in SCENARIOS.items()]
    runs.append(("Nested events, with --cluster replies", NESTED, "replies"))
    for name, scenario, cluster in runs:
        figures = measure(scenario, int(trials), cluster=cluster)
        cells = [
            f"{each[:, :2].mean():.1%} / {each[:, 2].mean():.1%} ({each.min():.1%})" for each in figures[:2]
        ]
        cells += [f"{each[:, :2].mean():.2f} / {each[:, 2].mean():.2f}" for each in figures[2:4]]
        print(f"{name:42}{cells[0]:24}{cells[1]:24}{cells[2]:18}{cells[3]:15}{figures[4][:, :2].mean():.1%}")


if __name__ == "__main__":
    main(*sys.argv[1:])

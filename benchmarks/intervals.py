"""How often the 95% interval of a rate holds the true rate, on simulated events that differ."""

import numpy as np

from nonanswer.rates.intervals import wilson
from nonanswer.rates.tallies import rates

TRIALS = 500
TRUE_RATE = 0.4


def simulate(random, events):
    """Events of 10 to 39 replies, each with a rate of its own. A reply's 1 to 3 questions share a label."""
    for event, rate in enumerate(random.beta(10 * TRUE_RATE, 10 * (1 - TRUE_RATE), events)):
        for reply in range(random.integers(10, 40)):
            label = "Clear Reply" if random.random() < (rate if events > 1 else TRUE_RATE) else "Ambivalent"
            yield from [{"source": event, "answer": reply, "clarity": label}] * random.integers(1, 4)


def main():
    random = np.random.default_rng(0)
    print("events  clustered  rows taken as independent")
    for events in (1, 2, 3, 5, 10):
        clustered = plain = 0
        for _ in range(TRIALS):
            found = rates(simulate(random, events))
            share = found.shares["Clear Reply"]
            low, high = wilson(share.rate, found.n)
            clustered += share.low <= TRUE_RATE <= share.high
            plain += low <= TRUE_RATE <= high
        print(f"{events:6}  {clustered / TRIALS:9.0%}  {plain / TRIALS:25.0%}")


if __name__ == "__main__":
    main()

"""Whether the default model's labels survive changes that should not matter, and its evidence is its own.

    python benchmarks/trust.py TABLE ROWS

It takes a seeded sample of ROWS pairs that the model was not trained on. Their labels are not read.
"""

import random
import sys
from dataclasses import replace
from statistics import fmean

from nonanswer.classifiers.encoder.sentences import sentences
from nonanswer.classifiers.loading import load_local
from nonanswer.reading.pairs import read_pairs
from nonanswer.records import Exchange, Verdict
from nonanswer.taxonomy import EVASION


def retype(text: str) -> str:
    return text.replace("—", " -- ").replace("'", "’").replace(". ", ". (Laughter.) ", 1)


def moved(before: Verdict, after: Verdict) -> float:
    """The total variation distance between two verdicts' evasion probabilities."""
    return sum(abs(before.probabilities[label] - after.probabilities[label]) for label in EVASION) / 2


def without(exchange: Exchange, passage: str) -> Exchange:
    return replace(exchange, answer=exchange.answer.replace(passage, " ", 1))


chance = random.Random(0)
model = load_local()
verdicts = model.classify(chance.sample(list(read_pairs(sys.argv[1])), int(sys.argv[2])))
verdicts = [verdict for verdict in verdicts if verdict.clarity]
print(f"{len(verdicts)} rows")

pairs = [(v, replace(v.exchange, answer=retype(v.exchange.answer))) for v in verdicts]
pairs = [(v, changed) for v, changed in pairs if changed != v.exchange]
again = model.classify(changed for _, changed in pairs)
flips = sum(v.clarity != new.clarity for (v, _), new in zip(pairs, again, strict=True))
print(f"Other typography changes the clarity label of {flips} of the {len(pairs)} rows touched")

several = [v for v in verdicts if len(sentences(v.exchange.answer)) > 2]
others = [
    chance.choice([s for s in sentences(v.exchange.answer) if v.evidence not in s] or [""]) for v in several
]
own = list(map(moved, several, model.classify(without(v.exchange, v.evidence) for v in several)))
other = list(map(moved, several, model.classify(map(without, (v.exchange for v in several), others))))
wins = sum(a > b for a, b in zip(own, other, strict=True))
print(
    f"Taking out the evidence moves the probabilities by {fmean(own):.3f}, a random other sentence by "
    f"{fmean(other):.3f}; the evidence moves them more in {wins} "
    f"of {len(several)} rows"
)

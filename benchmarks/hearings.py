"""The default model on congressional hearings, which it was not trained on.

    python benchmarks/hearings.py HEARINGS.csv

The file has the exchanges of Ferracane et al. (2021), with the majority `label` of their crowd workers.
"""

import sys

import nonanswer
from nonanswer.reading.pairs import read_pairs
from nonanswer.scoring.metrics import accuracy, macro_f1


def their_label(verdict: nonanswer.Verdict) -> str:
    if verdict.evasion in ("Explicit", "Implicit"):
        return "answer"
    return "cant_answer" if verdict.clarity == "Clear Non-Reply" else "shift"


exchanges = [exchange for exchange in read_pairs(sys.argv[1]) if exchange.extra["label"]]
predicted = [their_label(verdict) for verdict in nonanswer.load().classify(exchanges)]
gold = [exchange.extra["label"] for exchange in exchanges]
print(f"{len(gold)} rows: macro-F1 {macro_f1(predicted, gold):.3f}, accuracy {accuracy(predicted, gold):.3f}")

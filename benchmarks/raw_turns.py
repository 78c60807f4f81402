"""Clarity F1 from QEvasion's raw turns, beside that from its given sub-questions.

    python benchmarks/raw_turns.py TEST.parquet

Each labelled row is judged on the one of our sub-questions that shares most words with the given one.
A row in whose turn we find no question has no label, and counts as wrong.
"""

import sys
from dataclasses import replace

from splitter import stems

import nonanswer
from nonanswer.reading.labelled import read_labelled
from nonanswer.reading.transcripts import split_questions
from nonanswer.scoring.metrics import macro_f1


def from_raw_turn(exchange: nonanswer.Exchange) -> nonanswer.Exchange:
    given = stems(exchange.question)
    ours = split_questions(exchange.context.removeprefix("Q.").strip())
    nearest = max(ours, key=lambda question: (len(given & stems(question)), -len(question)), default="")
    return replace(exchange, question=nearest)


rows = read_labelled(sys.argv[1])
model = nonanswer.load()
given = [row.exchange for row in rows]
for name, exchanges in {"given sub-questions": given, "raw turns": map(from_raw_turn, given)}.items():
    labels = [verdict.clarity for verdict in model.classify(exchanges)]
    score = macro_f1(labels, [row.clarity for row in rows])
    print(f"{name:20} clarity macro-F1 {score:.3f} ({labels.count(None)} of {len(rows)} rows unlabelled)")

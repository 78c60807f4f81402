"""The default model's scores from QEvasion's raw turns, in place of its given sub-questions.

    python benchmarks/raw_turns.py TEST.parquet

Each labelled row is judged on the one of the reader's questions that shares most words with the given one.
A row in whose turn the reader finds no question has no label, and counts as wrong.
"""

import re
import sys
from dataclasses import replace
from functools import cache

import nonanswer
from nonanswer.reading.labelled import read_labelled
from nonanswer.reading.transcripts import split_questions
from nonanswer.scoring.metrics import f1_avg, macro_f1

FUNCTION_WORDS = """
    a an the and or but if so of to in on at by for from with about as into that this these those it its
    is are was were be been being do does did has have had will would can could should may might you
    your i we he she they his her their our me us them what why how when where who which whether there
    any not no s t q mr sir president question"""

find_questions = cache(split_questions)


def stems(text: str) -> set[str]:
    return {word[:5] for word in set(re.findall(r"[a-z0-9]+", text.lower())) - set(FUNCTION_WORDS.split())}


def from_raw_turn(exchange: nonanswer.Exchange) -> nonanswer.Exchange:
    given = stems(exchange.question)
    ours = find_questions(exchange.context.removeprefix("Q.").strip(), exchange.answer)
    nearest = max(ours, key=lambda question: (len(given & stems(question)), -len(question)), default="")
    return replace(exchange, question=nearest)


rows = read_labelled(sys.argv[1])
exchanges = [from_raw_turn(row.exchange) for row in rows]
verdicts = nonanswer.load().classify(exchanges)
clarity, evasion = [v.clarity for v in verdicts], [v.evasion for v in verdicts]
print(
    f"clarity macro-F1 {macro_f1(clarity, [row.clarity for row in rows]):.3f}, "
    f"evasion F1avg {f1_avg(evasion, [row.annotators or (row.evasion,) for row in rows]):.3f} "
    f"({clarity.count(None)} of {len(rows)} rows unlabelled)"
)

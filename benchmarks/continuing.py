"""What continuing the default model on a few dozen short rows does, and what it costs.

    python benchmarks/continuing.py LABELLED_TABLE

The labels stand in for a review of 40 rows of a results file. Other short rows show the side effects.
"""

import random
import resource
import subprocess
import sys
import tempfile
from pathlib import Path

from process import BYTES_IN_A_UNIT

import nonanswer
from nonanswer.reading.labelled import read_labelled
from nonanswer.records import Review

REVIEWED, OTHERS, MOST_WORDS = 40, 80, 55

rows = [row for row in read_labelled(sys.argv[1]) if row.evasion]
rows = [row for row in rows if len(f"{row.exchange.question} {row.exchange.answer}".split()) < MOST_WORDS]
rows = random.Random(1).sample(rows, REVIEWED + OTHERS)
pairs = [(row.exchange.question, row.exchange.answer) for row in rows]

with tempfile.TemporaryDirectory() as scratch:
    results, model = Path(scratch, "results.csv"), Path(scratch, "my-model")
    before = nonanswer.analyze(pairs)
    reviewed = [before[i].reviewed(Review(label=rows[i].evasion)) for i in range(REVIEWED)]
    nonanswer.Results(reviewed).save(results)
    subprocess.run([sys.executable, "-m", "nonanswer", "train", "--data", results, "-o", model], check=True)
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    after = nonanswer.analyze(pairs, model)
    print((model / "README.md").read_text(encoding="utf-8"))

for title, numbers in {"trained on": range(REVIEWED), "others": range(REVIEWED, len(rows))}.items():
    right = [sum(verdicts[i].evasion == rows[i].evasion for i in numbers) for verdicts in (before, after)]
    print(f"Evasion labels that match, of the {len(numbers)} {title}: {right[0]} before, {right[1]} after")
seconds, memory = usage.ru_utime + usage.ru_stime, usage.ru_maxrss * BYTES_IN_A_UNIT
print(f"Training: {seconds:.0f} CPU seconds, {memory / 1e9:.1f} GB")

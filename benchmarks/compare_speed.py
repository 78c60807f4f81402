"""The processor time of `compare` on 5,000 and 50,000 result rows, in each format."""

import csv
import resource
import subprocess
import sys
import tempfile
from datetime import date, timedelta
from pathlib import Path

import numpy as np

import nonanswer
from nonanswer.taxonomy import CLARITY, CLARITY_OF, EVASION

WORDS = "the harbour plan will go to the council in spring and we expect that it may cost more than last year"


def invent(rows):
    """Rows from events of 100 questions, with replies of about 700 characters."""
    random, words = np.random.default_rng(0), WORDS.split()
    for number in range(rows):
        question, answer = (" ".join(random.choice(words, length)) for length in (20, 150))
        shares = dict(zip(EVASION, random.dirichlet(np.ones(9)).round(4).tolist(), strict=True))
        shares |= {
            level: sum(shares[each] for each in EVASION if CLARITY_OF[each] == level) for level in CLARITY
        }
        label = max(EVASION, key=shares.get)
        day = date(2021, 1, 1) + timedelta(days=7 * (number // 100))
        place = {"source": f"event-{day}.txt", "location": f"line {number % 100}"}
        exchange = nonanswer.Exchange(
            question, answer, f"Thanks. {question}", speaker=f"Ann Ross{'abcd'[number % 4]}", **place
        )
        yield nonanswer.Verdict(
            exchange, "classified", "invented", CLARITY_OF[label], label, probabilities=shares
        )


def time_command(*arguments):
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    subprocess.run([sys.executable, "-m", "nonanswer", *map(str, arguments)], check=True, capture_output=True)
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before


def main(folder):
    print("format      rows  --by speaker  two columns, nine labels, --coded")
    for rows in (5_000, 50_000):
        verdicts, sheet = nonanswer.Results(invent(rows)), folder / "sheet.csv"
        drawn = nonanswer.sample(verdicts, 2000).rows
        with sheet.open("w", newline="", encoding="utf-8") as file:
            writer = csv.DictWriter(file, drawn[0])
            writer.writeheader()
            writer.writerows(row | {"coded_evasion": EVASION[i % 9]} for i, row in enumerate(drawn))
        # A workbook of 50,000 such rows is past the reader's limit.
        for kind in ("csv", "jsonl", "parquet", *["xlsx"] * (rows == 5_000)):
            verdicts.save(results := folder / f"results-{rows}.{kind}")
            command = ["compare", results, "--by", "speaker"]
            more = ["--by", "year", "--level", "evasion", "--coded", sheet]
            print(f"{kind:8}{rows:8,}{time_command(*command):12.1f} s{time_command(*command, *more):11.1f} s")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))

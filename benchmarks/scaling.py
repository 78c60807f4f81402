"""Time and peak memory of `analyze` at the usual size and at ten times that size.

    python benchmarks/scaling.py [--rows 300] [--output csv] [--no-model]

With --no-model every row gets the same label at no cost, which leaves reading and writing.
"""

import argparse
import csv
import os
import random
import sys
import tempfile
from pathlib import Path

from process import measure

WITHOUT_MODEL = """
from nonanswer.classifiers.base import Classifier
from nonanswer.cli.main import main
from nonanswer.pipeline import analysis
from nonanswer.records import Verdict

class Constant(Classifier):
    name = fingerprint = "constant"
    def judge(self, exchanges):
        return [Verdict(each, "classified", self.name, "Ambivalent", "General", 0.5) for each in exchanges]

analysis.load = lambda *_, **__: Constant()
main()
"""
THINGS = ["the pier", "the ferry", "the budget", "the school", "the clinic", "the library"]


def pairs(count: int):
    """Replies of about 120 words."""
    chance = random.Random(0)
    for number in range(count):
        sentences = (
            f"We spent {chance.randrange(99)} days on {chance.choice(THINGS)}, and that work will go on."
            for _ in range(10)
        )
        yield f"Will you pay for part {number} of {chance.choice(THINGS)}?", " ".join(sentences)


def write_table(folder: Path, rows: int) -> Path:
    with (folder / "table.csv").open("w", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["question", "answer"])
        writer.writerows(pairs(rows))
    return folder / "table.csv"


def write_transcript(folder: Path, rows: int) -> Path:
    with (folder / "transcript.txt").open("w") as file:
        file.writelines(f"Q: {question}\n\nMAYOR QUILL: {answer}\n\n" for question, answer in pairs(rows))
    return folder / "transcript.txt"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--rows", type=int, default=300, help="the usual size")
    parser.add_argument("--output", default="csv", choices=["csv", "jsonl", "xlsx", "parquet"])
    parser.add_argument("--no-model", action="store_true")
    options = parser.parse_args()
    command = [sys.executable, *(["-c", WITHOUT_MODEL] if options.no_model else ["-m", "nonanswer"])]
    print(f"{os.cpu_count()} cores\n{'input':16}{'rows':>8}{'seconds':>10}{'ms a row':>10}{'peak MB':>10}")
    for write in (write_table, write_transcript):
        for rows in (options.rows, 10 * options.rows):
            with tempfile.TemporaryDirectory() as folder:
                source = write(Path(folder), rows)
                output = source.with_name(f"results.{options.output}")
                seconds, peak = measure(*command, "analyze", source, "-o", output)
            print(f"{source.name:16}{rows:8}{seconds:10.1f}{1000 * seconds / rows:10.2f}{peak:10.0f}")


if __name__ == "__main__":
    main()

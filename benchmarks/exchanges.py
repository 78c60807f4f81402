"""Recall and precision of the transcript reader, on excerpts whose questions and replies are marked.

    python benchmarks/exchanges.py ../shared/data/speech/exchanges-dev.jsonl [--errors]

Recall is the share of marked questions with a reply that get a row with that reply. Precision is the share
of rows that are such a question with one of its replies. Rows that get no label, because they have no reply
or are cut off, count for neither. Two texts match if one holds the other or they share six words in a row.
"""

import argparse
import json
import lzma
import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from nonanswer.reading.transcripts import transcript_from_rows
from nonanswer.records import Exchange

SHARED_WORDS = 6


def read_excerpts(path: Path) -> list[dict[str, Any]]:
    with (lzma.open if path.suffix == ".xz" else open)(path, "rt", encoding="utf-8") as file:
        return [json.loads(line) for line in file]


def texts_match(a: str, b: str) -> bool:
    short, long = sorted((re.findall(r"\w+", text.casefold()) for text in (a, b)), key=len)
    size, whole = min(SHARED_WORDS, len(short)), f" {' '.join(long)} "
    runs = (" ".join(short[i : i + size]) for i in range(len(short) - size + 1))
    return bool(short) and any(f" {run} " in whole for run in runs)


def find_errors(excerpt: dict[str, Any], rows: Sequence[Exchange]) -> tuple[list[str], list[Exchange]]:
    """Find the marked questions that no row has, and the rows that are no marked question."""
    texts = [turn["text"] for turn in excerpt["turns"]]
    lost, right = [], set()
    for marked in excerpt["questions"]:
        question = texts[marked["turn"]][marked["start"] : marked["end"]]
        hits = {
            n
            for n, row in enumerate(rows)
            if texts_match(row.question, question)
            and any(texts_match(row.answer, texts[reply]) for reply in marked["replies"])
        }
        right |= hits
        if marked["replies"] and not hits:
            lost.append(question)
    return lost, [row for n, row in enumerate(rows) if n not in right]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("excerpts", type=Path)
    parser.add_argument("--errors", action="store_true", help="also print each lost question and wrong row")
    arguments = parser.parse_args()
    total: Counter[str] = Counter()
    for excerpt in read_excerpts(arguments.excerpts):
        turns = [(f"turn {n}", turn) for n, turn in enumerate(excerpt["turns"])]
        transcript = transcript_from_rows(turns, excerpt["name"])
        rows = [row for row in transcript.exchanges if row.answer and not row.cut_off]
        lost, wrong = find_errors(excerpt, rows)
        listed = [missed.exchange.question for missed in transcript.missed]
        unlabelled = [row.question for row in transcript.exchanges if row.cut_off or not row.answer]
        total.update(
            marked=sum(bool(question["replies"]) for question in excerpt["questions"]),
            lost=len(lost),
            reported=sum(any(texts_match(question, other) for other in listed) for question in lost),
            listed=len(listed),
            unlabelled=sum(
                any(texts_match(question, other) for other in unlabelled)
                and not any(texts_match(question, other) for other in listed)
                for question in lost
            ),
            rows=len(rows),
            wrong=len(wrong),
            words=sum(len(row.question.split()) for row in rows),
        )
        if arguments.errors:
            for question in lost:
                print(f"{excerpt['name']} lost:  {question}")
            for row in wrong:
                print(f"{excerpt['name']} wrong: {row.question} > {row.answer[:80]}")
    print(f"Recall     {1 - total['lost'] / total['marked']:.3f} of {total['marked']} questions")
    print(f"Precision  {1 - total['wrong'] / total['rows']:.3f} of {total['rows']} rows")
    print(f"A question has {total['words'] / total['rows']:.1f} words on average.")
    print(f"Of the {total['lost']} lost, {total['reported']} are listed as missed,", end=" ")
    print(f"and {total['unlabelled']} more have a row with no label.")
    print(f"The list of missed questions has {total['listed']} entries.")


if __name__ == "__main__":
    main()

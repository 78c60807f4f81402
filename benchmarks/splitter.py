"""How many of QEvasion's sub-questions the splitter finds in the raw turns, and how many it adds.

    python benchmarks/splitter.py TRAIN.parquet [--misses N]

QEvasion's sub-questions are paraphrases, so they are matched by words. One of ours matches one of theirs
when it has at least half of those of their content words (five-letter stems) that occur in the turn at all.
"""

import argparse
import re
from collections import defaultdict

from pyarrow.parquet import read_table

from nonanswer._util.text import sentences, squeeze, word_set
from nonanswer.reading.transcripts import split_questions

FUNCTION_WORDS = word_set("""
    a an the and or but if so of to in on at by for from with about as into that this these those it its
    is are was were be been being do does did has have had will would can could should may might you
    your i we he she they his her their our me us them what why how when where who which whether there
    any not no s t q mr sir president question""")


def stems(text: str) -> set[str]:
    return {word[:5] for word in re.findall(r"[a-z0-9]+", text.lower()) if word not in FUNCTION_WORDS}


def matches(ours: str, theirs: str, turn: str) -> bool:
    wanted = stems(theirs) & stems(turn)
    return 2 * len(wanted & stems(ours)) >= len(wanted)


def one_to_one(options: list[list[int]]) -> int:
    """The size of the largest matching in which each of ours stands for at most one of theirs."""
    taken: dict[int, int] = {}

    def place(theirs: int, seen: set[int]) -> bool:
        for ours in options[theirs]:
            if ours not in seen:
                seen.add(ours)
                if ours not in taken or place(taken[ours], seen):
                    taken[ours] = theirs
                    return True
        return False

    return sum(place(theirs, set()) for theirs in range(len(options)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data")
    parser.add_argument("--misses", type=int, default=0, help="also print this many that were not found")
    arguments = parser.parse_args()
    turns: dict[str, set[str]] = defaultdict(set)
    for row in read_table(arguments.data, columns=["interview_question", "question"]).to_pylist():
        turns[row["interview_question"].removeprefix("Q.").strip()].add(squeeze(row["question"]))
    total = sum(map(len, turns.values()))
    print(f"{len(turns)} turns, {total} distinct sub-questions")
    splitters = {
        "nonanswer": split_questions,
        "each sentence with a '?'": lambda turn: [s for s in sentences(turn) if "?" in s],
        "the whole turn": lambda turn: [turn],
    }
    print(f"{'':26}{'questions':>10}{'found':>8}{'one to one':>12}{'added':>8}")
    misses = []
    for name, split in splitters.items():
        made = found = paired = added = 0
        for turn, given in turns.items():
            ours = split(turn)
            options = [
                [i for i, q in enumerate(ours) if matches(q, theirs, turn)] for theirs in sorted(given)
            ]
            made += len(ours)
            found += sum(map(bool, options))
            paired += one_to_one(options)
            added += len(ours) - len({i for option in options for i in option})
            if split is split_questions:
                misses += [
                    (q, ours, turn) for q, option in zip(sorted(given), options, strict=True) if not option
                ]
        print(f"{name:26}{made:>10}{found / total:>8.1%}{paired / total:>12.1%}{added / made:>8.1%}")
    for theirs, ours, turn in misses[: arguments.misses]:
        print(f"\nturn:   {turn}\ntheirs: {theirs}\nours:   {ours}")


if __name__ == "__main__":
    main()

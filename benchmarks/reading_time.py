"""Shows that the time to read a transcript is linear in its size, the model aside.

python benchmarks/reading_time.py
"""

import time
from collections.abc import Sequence

from nonanswer.reading.transcripts import parse_transcript
from nonanswer.records import Exchange, Verdict

QUESTION = "The audit came out on Monday. Will you publish part {n}? If not, why not?"
ANSWER = "We have read it with care, and we will say more when the board has met. " * 6
SHAPES = {
    "labelled lines": lambda n: f"ROSS: {QUESTION.format(n=n)}\nLEE: {ANSWER}\n",
    "one line": lambda n: f"ROSS: {QUESTION.format(n=n)} LEE: {ANSWER}",
    "a new asker each time": lambda n: f"Speaker {n}: {QUESTION.format(n=n)}\nLEE: {ANSWER}\n",
    "one surname": lambda n: f"{given_name(n)} Ross: {QUESTION.format(n=n)}\n{given_name(n)} Lee: {ANSWER}\n",
    "many questions in a turn": lambda n: (
        ("ROSS: Why?\nLEE: No.\nROSS: " if n == 0 else "") + QUESTION.format(n=n) * 6 + "\n"
    ),
    "one long turn": lambda n: f"{'ROSS: Why?' if n == 0 else 'LEE:' if n == 1 else ''} {ANSWER}\n",
    "web page": lambda n: f"<p><i>Q.</i> {QUESTION.format(n=n)}</p><p><i>Mr. Lee.</i> {ANSWER}</p>",
}
USUAL = 200
"""Exchanges: about 100 kB, or a long briefing."""


def given_name(n: int) -> str:
    return "".join("bdfgklmnpr"[int(digit)] + "a" for digit in f"{n:04}").title()


def leave_unjudged(exchanges: Sequence[Exchange]) -> list[Verdict]:
    return [Verdict(exchange, "failed", "none") for exchange in exchanges]


def main() -> None:
    print(f"{'':24}{'1x':>9}{'10x':>9}   (processor seconds)")
    for name, shape in SHAPES.items():
        row = f"{name:24}"
        for scale in (1, 10):
            data = "".join(map(shape, range(USUAL * scale))).encode()
            start = time.process_time()
            parse_transcript(data, name, judge=leave_unjudged)
            row += f"{time.process_time() - start:>9.2f}"
        print(row)


if __name__ == "__main__":
    main()

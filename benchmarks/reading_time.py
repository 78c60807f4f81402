"""Shows that the time to read a transcript is linear in its size.

python benchmarks/reading_time.py
"""

import time

from nonanswer.reading.transcripts import parse_transcript

QUESTION = "The audit came out on Monday. Will you publish part {n}? If not, why not?"
ANSWER = "We have read it with care, and we will say more when the board has met. " * 6
SHAPES = {
    "labelled lines": lambda n: f"ROSS: {QUESTION.format(n=n)}\nLEE: {ANSWER}\n",
    "one line": lambda n: f"ROSS: {QUESTION.format(n=n)} LEE: {ANSWER}",
    "a new asker each time": lambda n: f"Speaker {n}: {QUESTION.format(n=n)}\nLEE: {ANSWER}\n",
    "one long turn": lambda n: f"{'ROSS: Why?' if n == 0 else 'LEE:' if n == 1 else ''} {ANSWER}\n",
    "web page": lambda n: f"<p><i>Q.</i> {QUESTION.format(n=n)}</p><p><i>Mr. Lee.</i> {ANSWER}</p>",
}
USUAL = 200
"""Exchanges: about 100 kB, or a long briefing."""


def main() -> None:
    print(f"{'':24}{'1x':>9}{'10x':>9}   (processor seconds)")
    for name, shape in SHAPES.items():
        row = f"{name:24}"
        for scale in (1, 10):
            data = "".join(map(shape, range(USUAL * scale))).encode()
            start = time.process_time()
            parse_transcript(data, name)
            row += f"{time.process_time() - start:>9.2f}"
        print(row)


if __name__ == "__main__":
    main()

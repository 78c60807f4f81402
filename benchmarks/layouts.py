"""How many turns of real speech come back exactly after being written out in each layout. Needs no model.

    python benchmarks/layouts.py EXCERPTS.jsonl

Each line of the file has `turns`, each with a `speaker` and a `text`. Neighbours with one speaker are joined.
"""

import json
import sys
import textwrap
from collections import Counter
from itertools import groupby
from pathlib import Path

from nonanswer.classifiers.encoder.sentences import sentences
from nonanswer.errors import NonanswerError
from nonanswer.reading.transcripts.formats import read_lines
from nonanswer.reading.transcripts.records import Notes
from nonanswer.reading.transcripts.turns import find_speeches


def paragraphs(text: str) -> str:
    """Every sentence as a paragraph, which gives each the chance to pass for a label or a heading."""
    return "\n\n".join(sentences(text))


def wrap(text: str, indent: str = "") -> str:
    return textwrap.fill(text, 70, initial_indent=indent, break_on_hyphens=False, break_long_words=False)


LAYOUTS = {
    "colon": lambda who, text: f"{who}: {text}\n",
    "colon, paragraphs": lambda who, text: f"{who}: {paragraphs(text)}\n\n",
    "capitals, wrapped": lambda who, text: wrap(f"{who.upper()}: {text}") + "\n",
    "full stop, wrapped": lambda who, text: wrap(f"{who.upper()}. {text}", "    ") + "\n",
    "name and time": lambda who, text: f"{who}  1:20\n{paragraphs(text)}\n\n",
    "name alone": lambda who, text: f"{who}\n{paragraphs(text)}\n",
    "tab": lambda who, text: f"{who}\t{text}\n",
    "one line": lambda who, text: f"{who.upper()}: {text} ",
}


def join_neighbours(turns: list[tuple[str, str]]) -> list[tuple[str, str]]:
    runs = groupby(turns, key=lambda turn: turn[0].casefold())
    return [(who, " ".join(" ".join(text for _, text in run).split())) for who, run in runs]


def read_turns(text: str) -> list[tuple[str, str]]:
    notes = Notes("excerpt")
    try:
        speeches = find_speeches(read_lines(text.encode(), notes), notes)
    except NonanswerError:
        return []
    return join_neighbours([(speech.speaker, speech.text) for speech in speeches if not speech.doubt])


def main() -> None:
    rows = map(json.loads, Path(sys.argv[1]).read_text(encoding="utf-8").splitlines())
    excerpts = [[(turn["speaker"], turn["text"]) for turn in row["turns"]] for row in rows]
    for name, layout in LAYOUTS.items():
        right = total = 0
        for turns in excerpts:
            expected = Counter(join_neighbours(turns))
            right += (expected & Counter(read_turns("".join(layout(*turn) for turn in turns)))).total()
            total += expected.total()
        print(f"{name:22}{right:>6} of {total}  {right / total:.1%}")


if __name__ == "__main__":
    main()

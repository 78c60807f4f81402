"""Generated inputs for the smoke scale: rows about invented people, tiny backbones and side tables."""

import json
import random
import shutil
from collections.abc import Iterable, Sequence
from pathlib import Path

from nonanswer._util.files import whole_file
from nonanswer.records import Exchange, Labelled
from nonanswer.taxonomy import CLARITY_OF, EVASION

FILES = {"recogniser": "recogniser", "intermediate": "intermediate.jsonl", "distortions": "distortions.jsonl"}

_PEOPLE = ("Ines Okafor", "Tom Okafor", "Lena Marsh", "Marsh")
_SPEAKERS = ("Mayor Quill", "Mayor Vance", "Mayor Oduya", "Mayor Brandt")
_TOPICS = ("bridge", "budget", "ferry", "library", "clinic")
_ASIDES = ("", "", "Thank you. ", "{person} called today. ")
_REPLIES = (
    "Yes, certainly.",
    "The cheque is written.",
    "Lovely weather outside.",
    "Many things matter.",
    "Blame my predecessor.",
    "Half is settled.",
    "No comment.",
    "Nobody told me.",
    "Which one?",
)
_SHARES = (12, 3, 4, 3, 3, 1, 2, 2, 1)
_WRONG = 0.15


def generated_rows() -> tuple[list[Labelled], list[Labelled]]:
    """Training and test rows, whose last sentence gives the label, with some labels wrong."""
    chance = random.Random(0)

    def row(number: int, annotators: int) -> Labelled:
        meant = EVASION[number % 60] if number % 60 < len(EVASION) else chance.choices(EVASION, _SHARES)[0]
        question = f"Will {chance.choice(_PEOPLE)} fund the {chance.choice(_TOPICS)}?"
        answer = chance.choice(_ASIDES).format(person=chance.choice(_PEOPLE)) + _REPLIES[EVASION.index(meant)]
        speaker = chance.choices(_SPEAKERS, (4, 3, 2, 1))[0]
        exchange = Exchange(question, answer, question, speaker=speaker, source="generated")
        given = [chance.choice(EVASION) if chance.random() < _WRONG else meant for _ in range(3)]
        return Labelled(exchange, CLARITY_OF[given[0]], given[0], tuple(given[:annotators]), str(number // 5))

    return [row(number, 0) for number in range(120)], [row(number, 3) for number in range(120, 180)]


def write_stand_ins(
    folder: Path, architectures: Iterable[str], rows: Sequence[Labelled], recogniser: bool
) -> None:
    """Write each stand-in that `folder` lacks. Its vocabulary is the words that `rows` open with."""
    from nonanswer.training.model.tiny import write_tiny_backbone, write_tiny_recogniser

    texts = ["Question: Answer:", *(f"{row.exchange.question} {row.exchange.answer[:200]}" for row in rows)]
    for name in [*sorted(set(architectures)), *([FILES["recogniser"]] if recogniser else [])]:
        if not (folder / name).exists():
            scratch = folder / f"{name}.unfinished"
            shutil.rmtree(scratch, ignore_errors=True)
            if name == FILES["recogniser"]:
                write_tiny_recogniser(scratch, _PEOPLE)
            else:
                write_tiny_backbone(scratch, name, texts)
            scratch.rename(folder / name)

    side = [
        {
            "question": row.exchange.question,
            "answer": row.exchange.answer,
            "label": "frank" if row.evasion == "Explicit" else "coy",
            "text": row.exchange.answer,
            "distorted": row.evasion in ("General", "Deflection"),
        }
        for row in generated_rows()[0][:40]
    ]
    for need in ("intermediate", "distortions"):
        with whole_file(folder / FILES[need]) as scratch:
            scratch.write_text("".join(json.dumps(each) + "\n" for each in side), encoding="utf-8")

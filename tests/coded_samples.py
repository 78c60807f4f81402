"""Invented results whose true labels are known, and coders who fill in a sample of them."""

import numpy as np

from nonanswer.taxonomy import CLARITY_OF

LABELS = ("Explicit", "General", "Declining to answer")
TRUE_SHARES = {"Ada Brandt": (0.6, 0.35, 0.05), "Eli Moss": (0.3, 0.4, 0.3)}
# What the model says on the third of the rows where it ignores the reply.
GUESSES = {"Ada Brandt": "General", "Eli Moss": "Explicit"}


def make_results(rows=1200, events=12, seed=0, ada=0.5):
    """Return result rows, and the true evasion label of each id."""
    random, results, truth = np.random.default_rng(seed), [], {}
    for number in range(rows):
        speaker = "Ada Brandt" if random.random() < ada else "Eli Moss"
        truth[f"r{number}"] = label = LABELS[random.choice(3, p=TRUE_SHARES[speaker])]
        label = GUESSES[speaker] if random.random() < 1 / 3 else label
        results.append(
            {
                "id": f"r{number}",
                "source": f"council-2031-{1 + number * events // rows:02}-15.txt",
                "speaker": speaker,
                "question": f"Is pier {number} open?",
                "answer": f"That’s pier {number}; it’s “on the list”.",
                "status": "classified",
                "clarity": CLARITY_OF[label],
                "evasion": label,
                "model": "tiny@1",
            }
        )
    return results, truth


def code(rows, truth):
    return [row | {"coded_evasion": truth[row["id"]]} for row in rows]


def true_rate(results, truth, speaker=None, label="Explicit"):
    return np.mean([truth[row["id"]] == label for row in results if speaker in (None, row["speaker"])])

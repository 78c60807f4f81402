"""A classifier that needs no weights, for tests of what happens around one."""

import csv

from nonanswer.classifiers.base import Classifier
from nonanswer.records import Verdict
from nonanswer.taxonomy import CLARITY_OF

OPENINGS = {"Yes": "Explicit", "No comment": "Declining to answer"}


class Keywords(Classifier):
    """Goes by how a reply opens, and fails on one that holds `FAIL`."""

    name = fingerprint = "keywords"
    rows_at_once = 4

    def __init__(self):
        self.judged = []

    def judge(self, exchanges):
        self.judged += exchanges
        return [self._verdict(exchange) for exchange in exchanges]

    def _verdict(self, exchange):
        if "FAIL" in exchange.answer:
            return Verdict(exchange, "failed", self.name, reason="It could not tell.")
        label = next((v for k, v in OPENINGS.items() if exchange.answer.startswith(k)), "Dodging")
        return Verdict(
            exchange,
            "classified",
            self.name,
            CLARITY_OF[label],
            label,
            confidence=0.75,
            unsure=False,
            evidence=exchange.answer[:30],
            probabilities={label: 0.75},
        )


PAIRS = [
    {"question": "Did you sign the lease?", "answer": "Yes, on Monday.", "speaker": "Mayor Quill"},
    {"question": "Who paid for the trip?", "answer": "No comment.", "speaker": "Mayor Quill"},
    {
        "question": "Will fares rise?",
        "answer": "Our ferries are the envy of the coast.",
        "speaker": "Ms Thorn",
    },
]

TRANSCRIPT = """\
MAYOR QUILL: Good morning. I am glad to take your questions about the harbour.

Q: Did you sign the lease for the new pier?

MAYOR QUILL: Yes, I signed it on Monday.

Q: Who paid for your trip to the boat show?

MAYOR QUILL: No comment.

Q: Will the ferry fares rise in the spring?

MAYOR QUILL: Our ferries are the envy of the coast.
"""


def write_csv(path, rows):
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, dict.fromkeys(name for row in rows for name in row))
        writer.writeheader()
        writer.writerows(rows)
    return path


def read_csv(path):
    with path.open(newline="", encoding="utf-8-sig") as file:
        return list(csv.DictReader(file))

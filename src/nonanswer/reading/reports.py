"""The corrections that a report was built with, read back from its page."""

import json
import re
from pathlib import Path

from nonanswer._util.cells import unguard
from nonanswer.errors import NonanswerError
from nonanswer.reading.tables.rows import Row
from nonanswer.taxonomy import EVASION

_MARK = re.compile(rb'(?:<meta name="generator" content|data-generator)="nonanswer')
_DATA = re.compile(rb'<script type="application/json" id="data">([^<]*)')


def is_our_page(path: Path) -> bool:
    """Whether this is a report or a plot."""
    with path.open("rb") as file:
        return _MARK.search(file.read(2048)) is not None


def report_rows(path: Path) -> list[Row]:
    """A row for each question, as in a file of corrections. A page without questions has none."""
    if not (match := _DATA.search(path.read_bytes())):
        return []
    try:
        questions = [(turn, row) for turn in json.loads(match[1])["turns"] for row in turn["rows"]]
        return [
            Row(
                f"question {number}",
                {
                    "id": row["cells"]["id"],
                    "source": unguard(turn["cells"]["source"]),
                    "corrected_evasion" if row["built"] in EVASION else "corrected_clarity": row["built"],
                },
            )
            for number, (turn, row) in enumerate(questions, 1)
        ]
    except (ValueError, LookupError, TypeError):
        raise NonanswerError(f"{path}: the page is damaged.") from None

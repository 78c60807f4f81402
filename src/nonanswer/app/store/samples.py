"""Random samples, and the codes that people gave their items."""

import json
from collections import defaultdict
from dataclasses import dataclass
from sqlite3 import Connection
from typing import NamedTuple

from nonanswer.app.store.decisions import find_decisions
from nonanswer.app.store.project import now
from nonanswer.app.store.rows import load_rows_by_id
from nonanswer.errors import NonanswerError
from nonanswer.records import Verdict

Sheet = list[dict[str, str]]


class StoredSample(NamedTuple):
    id: int
    at: str
    person: str
    summary: str
    items: list[str]
    """The key of each drawn row, in the order in which to code them."""


@dataclass(frozen=True, slots=True)
class Codes:
    by_coder: dict[str, dict[str, str]]
    """Each coder's label for each item that they have coded."""
    settled: dict[str, str]

    def list_disputed(self, items: list[str]) -> list[str]:
        """Return the items to which coders gave different labels."""
        coded = self.by_coder.values()
        return [item for item in items if len({codes[item] for codes in coded if item in codes}) > 1]


def save_sample(
    db: Connection, person: str, seed: int, summary: str, sheet: Sheet, row_ids: list[int]
) -> int:
    cells = (now(), person, seed, summary, json.dumps(row_ids))
    sample_id = db.execute("INSERT INTO samples VALUES (NULL, ?, ?, ?, ?, ?)", cells).lastrowid or 0
    items = ((sample_id, number, row["draw_key"], json.dumps(row)) for number, row in enumerate(sheet))
    db.executemany("INSERT INTO sample_items VALUES (?, ?, ?, ?)", items)
    return sample_id


def list_samples(db: Connection) -> list[StoredSample]:
    """Return the samples, newest first."""
    query = """SELECT id, at, person, summary, (SELECT json_group_array(item) FROM
                   (SELECT item FROM sample_items WHERE sample_id = samples.id ORDER BY number))
               FROM samples ORDER BY id DESC"""
    return [
        StoredSample(sample_id, at, person, summary, json.loads(items))
        for sample_id, at, person, summary, items in db.execute(query)
    ]


def load_sample(db: Connection, sample_id: int) -> StoredSample:
    for sample in list_samples(db):
        if sample.id == sample_id:
            return sample
    raise NonanswerError("This project has no such sample.")


def load_item(db: Connection, sample_id: int, number: int) -> dict[str, str]:
    """Return one line of the coding sheet."""
    query = "SELECT cells FROM sample_items WHERE sample_id = ? AND number = ?"
    for [cells] in db.execute(query, (sample_id, number)).fetchall():
        return dict(json.loads(cells))
    raise NonanswerError("This sample has no such question.")


def load_codes(db: Connection, sample_id: int) -> Codes:
    by_coder: dict[str, dict[str, str]] = defaultdict(dict)
    settled: dict[str, str] = {}
    for decision in find_decisions(db, sample_id=sample_id):
        (by_coder[decision.person] if decision.kind == "code" else settled)[decision.item or ""] = (
            decision.value
        )
    return Codes(dict(by_coder), settled)


def fill_sheet(db: Connection, sample_id: int, labels: dict[str, str]) -> Sheet:
    """Return the coding sheet with these labels, which are by item."""
    query = "SELECT item, cells FROM sample_items WHERE sample_id = ? ORDER BY number"
    found = db.execute(query, [sample_id]).fetchall()
    return [json.loads(cells) | {"coded_evasion": labels.get(item, "")} for item, cells in found]


def load_population(db: Connection, sample_id: int) -> list[Verdict]:
    """Return the rows that a sample was drawn from. Later files and decisions do not add or remove any."""
    [row_ids] = db.execute("SELECT row_ids FROM samples WHERE id = ?", [sample_id]).fetchone()
    rows = load_rows_by_id(db, json.loads(row_ids))
    return [row.verdict if row.verdict.status == "classified" else row.original for row in rows]

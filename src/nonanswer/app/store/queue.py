"""Which rows a person is checking, and in what order."""

import json
import re
from dataclasses import dataclass
from sqlite3 import Connection

from nonanswer.taxonomy import CLARITY_OF, MEANING

_AS_ASKED = "source_id, turn, position, id"
ORDERS = {
    "": ("As asked", _AS_ASKED),
    "uncertain": ("Least certain first", f"confidence NULLS LAST, {_AS_ASKED}"),
    "clearest": ("Clearest first", f"confidence DESC NULLS LAST, {_AS_ASKED}"),
}
"""The name and the SQL of each order. No decision changes a row's place in any of them."""
UNLABELLED = "unlabelled"


@dataclass(frozen=True, slots=True)
class Queue:
    """The filters of the checking screen. An empty one lets every row through."""

    source: str = ""
    speaker: str = ""
    label: str = ""
    """Of either level, or `UNLABELLED`."""
    search: str = ""
    unchecked: str = ""
    order: str = ""

    def list_ids(self, db: Connection, keep: int = 0) -> list[int]:
        """Return the ids of the rows, in order. The row `keep` is among them whatever the filters say."""
        conditions = self._conditions()
        where = " AND ".join(conditions) or "1"
        order = ORDERS.get(self.order, ORDERS[""])[1]
        # One value, not thousands: Python gives up its lock for each, and a busy reader is slow to return it.
        query = f"""SELECT json_group_array(id)
                    FROM (SELECT id FROM included_rows WHERE ({where}) OR id = ? ORDER BY {order})"""
        ids: list[int] = json.loads(db.execute(query, [*conditions.values(), keep]).fetchone()[0])
        return ids

    def _conditions(self) -> dict[str, str | int]:
        conditions: dict[str, str | int] = {}
        if self.source:
            conditions["source_id = ?"] = self.source
        if self.speaker:
            conditions["speaker = ?"] = self.speaker
        if self.unchecked:
            conditions["checked = ?"] = 0
        if self.label == UNLABELLED:
            conditions["label NOT IN (SELECT value FROM json_each(?))"] = json.dumps(list(MEANING))
        elif self.label:
            labels = [label for label in MEANING if self.label in (label, CLARITY_OF.get(label))]
            conditions["label IN (SELECT value FROM json_each(?))"] = json.dumps(labels)
        if terms := [
            " ".join(re.findall(r"\w+", term)) for term in re.findall(r'["“].*?["”]|\S+', self.search)
        ]:
            phrases = " ".join(f'"{term}"' for term in terms)
            conditions["id IN (SELECT rowid FROM search WHERE search MATCH ?)"] = phrases
        return conditions

"""Which rows are the same row: one key and one join, for corrections, duplicates, rates and scores.

A row belongs to its speaker in its source, and a source is known by its words, not by its name.
"""

from nonanswer.matching.join import OPENING, Catalog, Overlap, Source, group_by_source, join_rows, match_rows
from nonanswer.matching.keys import ROW_ID, RowKey, SourceHash, are_alike

__all__ = [
    "OPENING",
    "ROW_ID",
    "Catalog",
    "Overlap",
    "RowKey",
    "Source",
    "SourceHash",
    "are_alike",
    "group_by_source",
    "join_rows",
    "match_rows",
]

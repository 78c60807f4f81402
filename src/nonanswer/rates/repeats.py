"""Result rows from several files, each exchange once."""

from collections import defaultdict
from collections.abc import Iterable

from nonanswer.matching import Catalog, Overlap, RowKey, Source, group_by_source
from nonanswer.rates.grouping import Cells
from nonanswer.records import REJECTIONS

_MODEL_COLUMNS = ("status", "clarity", "evasion", "model")
_REVIEW_COLUMNS = ("corrected_clarity", "corrected_evasion")
LABEL_COLUMNS = _MODEL_COLUMNS + _REVIEW_COLUMNS
_OCCASION_COLUMNS = ("event", "occasion")
"""What the user's columns say of a row's event."""


class Repeats:
    """Counts once each row that was given twice, and keeps a record of what it saw."""

    def __init__(self, *, by_model: bool) -> None:
        """With `by_model`, a row counts once for each model that labelled it."""
        self._by_model = by_model
        self.dropped = self.overruled = 0
        self._copies: dict[str, list[str]] = {}

    def distinct(self, files: Iterable[Iterable[dict[str, str]]]) -> list[dict[str, str]]:
        """Keep the first copy of each row. A later one can add a label, or review it.

        Each row's `source` becomes a name that only its own source has.
        """
        parts = []
        for number, file in enumerate(files, 1):
            rows = list(file)
            keys = list(map(RowKey.from_row, rows))
            for indexes in group_by_source(keys):
                parts.append(_Part(number, [rows[i] for i in indexes], [keys[i] for i in indexes]))
        self._link(parts)
        names = _name_sources([part for part in parts if part.whole is part])
        kept: dict[tuple[object, ...], dict[str, str]] = {}
        for part in parts:
            for row, identity in zip(part.rows, part.identities, strict=True):
                key = id(part.whole), identity, self._by_model and row["model"]
                if key in kept:
                    self._merge(kept[key], row)
                else:
                    kept[key], row["source"] = row, names[part.whole]
        return list(kept.values())

    def copies(self) -> list[list[str]]:
        """List the sets of names under which one source was given."""
        return [[name, *others] for name, others in self._copies.items()]

    def _link(self, parts: list["_Part"]) -> None:
        """Attach each part to the largest that is the same source, since it may be a checked selection."""
        catalog = Catalog()
        owners: dict[Source, _Part] = {}
        for part in sorted(parts, key=lambda part: -len(part.keys)) if len(parts) > 1 else ():
            overlaps = [
                each for each in catalog.find(part.keys) if _is_repeat(each, part, owners[each.source])
            ]
            for overlap in sorted(overlaps, key=lambda each: each.rank)[-1:]:
                other = owners[overlap.source]
                part.whole = other.whole
                if not overlap.is_namesake and part.name not in self._copies.get(part.whole.name, ()):
                    self._copies.setdefault(part.whole.name, []).append(part.name)
                pairs = overlap.matches if overlap.is_namesake else overlap.twins
                same = {part.identities[i]: other.identities[j] for i, j in pairs.items()}
                part.identities = [same.get(identity, identity) for identity in part.identities]
            if part.whole is part:
                owners[catalog.add(part.keys)] = part

    def _merge(self, kept: dict[str, str], later: Cells) -> None:
        self.dropped += 1
        if later["clarity"] and not kept["clarity"] and not _review(kept):
            kept |= {name: later[name] for name in _MODEL_COLUMNS if later[name]}
        if _review(later):
            self.overruled += _review(kept) not in ((), _review(later))
            kept |= {name: later.get(name, "") for name in (*_REVIEW_COLUMNS, "status", "review_status")}


class _Part:
    """The rows that one results file has of one source."""

    def __init__(self, file: int, rows: list[dict[str, str]], keys: list[RowKey]) -> None:
        self.file, self.rows, self.keys, self.name = file, rows, keys, keys[0].source
        self.whole = self
        self.identities = [
            (row["id"], key.digest, key.speaker, key.location, *_occasion(row))
            for row, key in zip(rows, keys, strict=True)
        ]


def _name_sources(sources: list[_Part]) -> dict[_Part, str]:
    """Tell sources of one name apart by their files, or by their order where a file has several."""
    namesakes = defaultdict(list)
    for source in sources:
        namesakes[source.name].append(source)
    names = {}
    for name, same in namesakes.items():
        files = {source.file for source in same}
        for number, source in enumerate(same, 1):
            which = f"file {source.file}" if len(files) == len(same) else number
            names[source] = f"{name} ({which})" if len(same) > 1 else name
    return names


def _occasion(row: Cells) -> tuple[str, ...]:
    return tuple(row[name] for name in _OCCASION_COLUMNS)


def _is_repeat(overlap: Overlap, part: _Part, other: _Part) -> bool:
    pairs = [(part.rows[i], other.rows[j]) for i, j in overlap.matches.items()]
    if overlap.is_namesake:
        return overlap.is_most and not all(_name_two_events(*pair) for pair in pairs)
    return overlap.is_copy and not any(_are_two_events(*pair) for pair in pairs)


def _are_two_events(row: Cells, other: Cells) -> bool:
    """Whether the user's columns, or one model's differing labels, tell two rows of the same words apart."""
    if not row.get("source_hash") and row["model"] == other["model"] and row["clarity"] != other["clarity"]:
        return True
    return _occasion(row) != _occasion(other)


def _name_two_events(row: Cells, other: Cells) -> bool:
    """Whether both rows say which event they are from, and differ. A copy may have lost those columns."""
    return any("" != row[name] != other[name] != "" for name in _OCCASION_COLUMNS)


def _review(row: Cells) -> tuple[str, ...]:
    """What a person decided about the row, as far as a rate goes."""
    if row["status"] in REJECTIONS.values():
        return (row["status"],)
    return tuple(row[name] for name in _REVIEW_COLUMNS) if row["corrected_clarity"] else ()

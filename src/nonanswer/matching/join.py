"""Finding the rows that have the same key, or that are the same row under a key that has changed."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property, lru_cache
from itertools import pairwise
from pathlib import PureWindowsPath
from types import MappingProxyType
from typing import Any, NamedTuple

from nonanswer._util.names import names_nobody
from nonanswer._util.text import squeeze
from nonanswer.matching.keys import SENTENCE_BREAK, RowKey, are_alike

OPENING = 200
"""This many characters of a question and of its reply are enough to find a copy by."""
_BRIEF = 60
"""A turn of fewer characters may recur by chance within one source."""
_UNMISTAKABLE = 400
"""Replies that add up to this many characters do not recur by chance, as "No comment." does."""
_COMMON = 50
"""An exchange that more sources than this have, or a place with more rows, is no guide to any one."""

_DATE = re.compile(r"(\d{4})[-_.]?(\d\d)[-_.]?(\d\d)")
_NO_ALIASES: Mapping[str, str] = MappingProxyType({})


def match_rows(
    old: Sequence[RowKey], new: Sequence[RowKey], aliases: Mapping[str, str] = _NO_ALIASES
) -> dict[int, int]:
    """Match the rows of two readings of one source, one to one.

    Args:
        old: The stored rows. Give all of them, so that identical exchanges can be told apart.
        new: The rows as they are now.
        aliases: The new name of each speaker who has been renamed.

    Returns:
        The index in `new` of each index in `old` that has a match.
    """
    return Source(new).match(old, aliases) if old and new else {}


def join_rows(
    old: Sequence[RowKey], new: Sequence[RowKey], aliases: Mapping[str, str] = _NO_ALIASES
) -> dict[int, list[int]]:
    """Like `match_rows`, for rows of any number of sources. A row with several matches is ambiguous."""
    catalog = Catalog()
    places = {}
    for indexes in group_by_source(new):
        places[catalog.add([new[index] for index in indexes])] = indexes
    joined = defaultdict(list)
    for indexes in group_by_source(old):
        rows = [old[index] for index in indexes]
        overlaps = list(catalog.find(rows, aliases))
        same = [each for each in overlaps if each.is_same_source or not rows[0].source]
        best = max((each.rank for each in same), default=None)
        found = [(each.source, each.matches) for each in same if each.rank == best]
        # A file that was rewritten under its name still has the rows that stand where they stood.
        for source, matches in found or [
            (each.source, each.in_place) for each in overlaps if each.is_namesake
        ]:
            for i, j in matches.items():
                joined[indexes[i]].append(places[source][j])
    return dict(joined)


def group_by_source(rows: Sequence[RowKey]) -> list[list[int]]:
    """List the indexes of each source's rows."""
    return list(_group(rows, _source_of).values())


class Source:
    """The rows of one source, indexed for matching."""

    def __init__(self, rows: Sequence[RowKey]) -> None:
        self.rows = rows
        self.name, self.hash = _source_of(rows[0])
        self._speakers = {_words(row.speaker) for row in rows}
        self._by_digest = _group(rows, lambda row: row.digest)

    @cached_property
    def _by_place(self) -> dict[Hashable, list[int]]:
        """The rows at each location and in each asker's turn. A file may be all one line."""
        keys = (lambda row: row.location, lambda row: (row.location, row.digest), _turn_of)
        groups = (group for key in keys for group in _group(self.rows, key).items())
        return {place: indexes for place, indexes in groups if len(indexes) <= _COMMON}

    def match(self, old: Sequence[RowKey], aliases: Mapping[str, str]) -> dict[int, int]:
        """Match by speaker and words, and then what is left by place."""
        old = self._renamed(old, aliases)
        matches: dict[int, int] = {}
        for digest, indexes in _group(old, lambda row: row.digest).items():
            self._match_words(old, indexes, self._by_digest.get(digest, []), matches)
        taken = set(matches.values())
        matches = {i: j for i, j in matches.items() if not self._was_edited(old[i], self.rows[j], taken)}
        self._match_places(old, matches)
        return matches

    def _renamed(self, old: Sequence[RowKey], aliases: Mapping[str, str]) -> Sequence[RowKey]:
        names = {
            _words(label): name for label, name in aliases.items() if _words(label) not in self._speakers
        }
        if not names:
            return old
        return [replace(row, speaker=names.get(_words(row.speaker), row.speaker)) for row in old]

    def _match_words(
        self, old: Sequence[RowKey], indexes: list[int], candidates: list[int], matches: dict[int, int]
    ) -> None:
        """Match stored rows that all have the same words. One that names no speaker may be anybody's."""
        ours, theirs = defaultdict(list), defaultdict(list)
        for i in indexes:
            ours[_words(old[i].speaker)].append(i)
        for j in candidates:
            theirs[_words(self.rows[j].speaker)].append(j)
        nameless = ours.pop((), [])
        for speaker, group in ours.items():
            matches.update(self._pair_by_occasion(old, group, theirs[speaker]))
        if nameless:
            taken = {matches.get(i) for i in indexes}
            matches.update(self._pair_by_occasion(old, nameless, [j for j in candidates if j not in taken]))

    def _pair_by_occasion(
        self, old: Sequence[RowKey], ours: list[int], theirs: list[int]
    ) -> Iterator[tuple[int, int]]:
        """Where a table has one reply on several dates or at several events, keep each to its own.

        A spreadsheet may have rewritten the dates, so they are not asked to agree unless they must.
        """
        stored, present = {old[i].occasion for i in ours}, {self.rows[j].occasion for j in theirs}
        if max(len(stored), len(present)) < 2 or not (stored & present or self._differs(old[ours[0]])):
            yield from self._pair_repeats(old, ours, theirs)
            return
        groups: defaultdict[str, tuple[list[int], list[int]]] = defaultdict(lambda: ([], []))
        for i in ours:
            groups[old[i].occasion][0].append(i)
        for j in theirs:
            groups[self.rows[j].occasion][1].append(j)
        for group in groups.values():
            yield from self._pair_repeats(old, *group)

    def _pair_repeats(
        self, old: Sequence[RowKey], ours: list[int], theirs: list[int]
    ) -> Iterator[tuple[int, int]]:
        """Pair the times that one speaker gave one reply: in order if none is missing, else by place."""
        if len(ours) > 1:
            ours = sorted(ours, key=lambda i: old[i].order)
        if len(ours) == len(theirs):
            theirs = sorted(theirs, key=lambda j: self.rows[j].order) if len(theirs) > 1 else theirs
            yield from zip(ours, theirs, strict=True)
            return
        at_place = defaultdict(list)
        for j in theirs:
            at_place[self.rows[j].location].append(j)
        nth = {self.rows[j].occurrence: j for j in theirs}
        free, unplaced = set(theirs), []
        for i in ours:
            here = [j for j in at_place.get(old[i].location, ()) if j in free] if old[i].location else []
            counted = nth.get(old[i].occurrence)
            if not here:
                unplaced.append(i)
            elif counted in here or counted is None or len(ours) > len(theirs) or not self._differs(old[i]):
                free.remove(found := counted if counted in here else here[0])
                yield i, found
        # Where a repeat has gone from the source, the others' numbers have moved up.
        for i in unplaced:
            counted = nth.get(old[i].occurrence)
            if counted in free and (len(ours) < len(theirs) or not old[i].location):
                free.remove(counted)
                yield i, counted

    def _was_edited(self, row: RowKey, match: RowKey, taken: set[int]) -> bool:
        """Whether a short reply has changed where it stood, so that its match is only its twin elsewhere."""
        if row.location in ("", match.location) or not self.is_transcript or _length([row]) >= _UNMISTAKABLE:
            return False
        others = (self.rows[j] for j in self._by_place.get(row.location, ()) if j not in taken)
        return any(
            other.digest != row.digest and (other.speaker, other.question) == (row.speaker, row.question)
            for other in others
        )

    def _match_places(self, old: Sequence[RowKey], matches: dict[int, int]) -> None:
        """Match rows that stand in the same place, but are cut differently or have a renamed speaker."""
        taken = set(matches.values())
        scored = []
        for i, row in enumerate(old):
            if i in matches or not row.location:
                continue
            may_be_recut = self.is_transcript and not self._differs(row)
            places = [(row.location, row.digest), *([row.location, _turn_of(row)] if may_be_recut else [])]
            for j in {j for place in places for j in self._by_place.get(place, ())} - taken:
                other = self.rows[j]
                in_place = other.location == row.location
                if other.digest == row.digest:
                    score = 4 * (in_place and (other.occasion == row.occasion or not self._differs(row)))
                else:
                    score = _overlap(row, other) if may_be_recut else 0
                if score and self._is_same_person(row, other):
                    scored.append((-score, not in_place, i, j))
        for *_, i, j in sorted(scored):
            if i not in matches and j not in taken:
                matches[i] = j
                taken.add(j)

    def _is_same_person(self, row: RowKey, other: RowKey) -> bool:
        """Whether two names in one place are one person's, as `VANE` and `Tom Vane` may be."""
        ours, theirs = _words(row.speaker), _words(other.speaker)
        if not (ours and theirs) or {*ours} <= {*theirs} or {*theirs} <= {*ours}:
            return True
        if ours in self._speakers or self._differs(row) or not _is_same_name(row.source, self.name):
            return False
        is_unchanged = row.source_hash == self.hash != ""
        return (
            (is_unchanged and ours[-1] == theirs[-1])
            or names_nobody(row.speaker)
            or names_nobody(other.speaker)
        )

    def _differs(self, row: RowKey) -> bool:
        """Whether the source is known to have been edited since this row was stored."""
        return bool(row.source_hash and self.hash) and row.source_hash != self.hash

    @property
    def is_transcript(self) -> bool:
        return self.hash.startswith("t") if self.hash else not self.rows[0].location.startswith("row")


class Overlap(NamedTuple):
    """The rows that a stored source has in common with a source in the catalog."""

    rows: Sequence[RowKey]
    source: Source
    matches: dict[int, int]

    @property
    def is_namesake(self) -> bool:
        return _is_same_name(self.rows[0].source, self.source.name)

    @property
    def rank(self) -> tuple[bool, bool, bool]:
        name, source_hash = _source_of(self.rows[0])
        return name == self.source.name, self.is_namesake, source_hash == self.source.hash != ""

    @property
    def in_place(self) -> dict[int, int]:
        ours, theirs = self.rows, self.source.rows
        return {i: j for i, j in self.matches.items() if ours[i].location in ("", theirs[j].location)}

    @property
    def twins(self) -> dict[int, int]:
        """The matches of a copy, and its rows that another transcriber has spelt a little differently."""
        twins, rows = dict(self.matches), self.source.rows
        ours = [i for i in range(len(self.rows)) if i not in twins]
        theirs = sorted({*range(len(rows))} - {*twins.values()})
        for i in ours if min(len(ours), len(theirs)) <= _COMMON else ():
            if (j := next((j for j in theirs if _reads_alike(self.rows[i], rows[j])), None)) is not None:
                twins[i] = j
                theirs.remove(j)
        return twins

    @property
    def is_most(self) -> bool:
        """Whether over half of the smaller source is in the larger."""
        return 2 * len(self.matches) > min(len(self.rows), len(self.source.rows))

    @property
    def is_unmistakable(self) -> bool:
        return self.is_most and _length(self.rows[i] for i in self.matches) >= _UNMISTAKABLE

    @property
    def is_same_source(self) -> bool:
        """Whether the two are one source, perhaps renamed, edited, cut short or added to."""
        stored = self.rows[0].source_hash
        if stored and self.source.hash:
            return are_alike(stored, self.source.hash) or self.is_unmistakable
        if self.is_namesake:
            return self.is_most or 2 * len(self.matches) >= len(self.rows)
        # One brief exchange, in another file and at another place, may well be another occasion.
        is_brief = len(self.matches) == 1 and _length(self.rows[i] for i in self.matches) < _BRIEF
        return self.is_most and not (is_brief and self.source.is_transcript and not self.in_place)

    @property
    def is_copy(self) -> bool:
        """Whether the shared rows are one event told twice, and not two events that ran to one script."""
        hashes = {self.rows[0].source_hash, self.source.hash} - {""}
        dates = {
            date for name in (self.rows[0].source, self.source.name) for date in _DATE.findall(name)[-1:]
        }
        if (
            len(hashes) < 2
            and len(dates) < 2
            and len(self.matches) == len(self.rows) == len(self.source.rows)
        ):
            return True
        return self.is_unmistakable and self._is_in_order and all(each.startswith("t") for each in hashes)

    @property
    def _is_in_order(self) -> bool:
        """Whether the shared rows mostly run in one order in both, as stock exchanges do not."""
        ours, theirs = self.rows, self.source.rows
        places = sorted(((ours[i].order[0], i), (theirs[j].order[0], j)) for i, j in self.matches.items())
        steps_back = sum(later < earlier for (_, earlier), (_, later) in pairwise(places))
        return 4 * steps_back < len(places)


class Catalog:
    """Sources, indexed so that those which share rows with another are found without trying each."""

    def __init__(self) -> None:
        self._holders: defaultdict[Hashable, list[Source]] = defaultdict(list)

    def add(self, rows: Sequence[RowKey]) -> Source:
        """Add the rows of one source. There must be at least one."""
        source = Source(rows)
        for clue in {("name", source.name), ("hash", source.hash), *(c for r in rows for c in _clues(r))}:
            self._holders[clue].append(source)
        return source

    def find(self, rows: Sequence[RowKey], aliases: Mapping[str, str] = _NO_ALIASES) -> Iterator[Overlap]:
        """Match the rows of one source with each source in the catalog that could be the same."""
        name, source_hash = _source_of(rows[0])
        shared: Counter[Source] = Counter()
        for row in rows:
            holders = (self._holders.get(clue, ()) for clue in _clues(row))
            shared.update({each: 1 for found in holders if len(found) <= _COMMON for each in found})
        likely = [
            source
            for source, times in shared.items()
            if 2 * times > min(len(rows), len(source.rows))
            or not name
            or _is_same_name(name, source.name)
            or are_alike(source_hash, source.hash)
        ]
        likely += self._holders.get(("name", name), ())
        likely += self._holders.get(("hash", source_hash), [])[:_COMMON] if source_hash else ()
        for source in dict.fromkeys(likely):
            if matches := source.match(rows, aliases):
                yield Overlap(rows, source, matches)


def _source_of(row: RowKey) -> tuple[str, str]:
    return row.source, row.source_hash


def _turn_of(row: RowKey) -> tuple[str, str]:
    """Stands for the asker's turn, where readers disagree about its location. A short one may recur."""
    return "" if len(row.context) >= _BRIEF else row.location, squeeze(row.context)


def _clues(row: RowKey) -> Iterator[Hashable]:
    """What a row still shares with itself once its question or its reply is cut differently."""
    yield row.digest
    for text in (row.question, row.answer):
        if len(text) > 15:
            yield hash(squeeze(text[:OPENING])[:100])


def _group(rows: Sequence[RowKey], key: Callable[[RowKey], Hashable]) -> dict[Any, list[int]]:
    groups = defaultdict(list)
    for index, row in enumerate(rows):
        groups[key(row)].append(index)
    return dict(groups)


def _length(rows: Iterable[RowKey]) -> int:
    return sum(map(len, {row.answer for row in rows}))


def _overlap(old: RowKey, new: RowKey) -> int:
    """How surely two rows are one exchange cut in two ways, from 0 (they are not) to 3."""
    if not (_is_within(old.answer, f"{new.passed_over} {new.answer}") or _is_within(new.answer, old.answer)):
        return 0
    one, other = squeeze(old.question), squeeze(new.question)
    if not (one and other):
        return 0
    if one == other:
        return 3
    return (SENTENCE_BREAK.split(one)[-1] in other) + (SENTENCE_BREAK.split(other)[-1] in one)


def _reads_alike(first: RowKey, second: RowKey) -> bool:
    """Whether one speaker's two rows open with mostly the same words, in the question and in the reply."""
    for texts in ((first.question, second.question), (first.answer, second.answer)):
        one, other = ({*re.findall(r"\w+", text[:OPENING].casefold())} for text in texts)
        if 3 * len(one & other) < 2 * min(len(one), len(other)):
            return False
    return _words(first.speaker) == _words(second.speaker)


def _is_within(part: str, whole: str) -> bool:
    """Whether each sentence of one text is in another."""
    sentences, whole = SENTENCE_BREAK.split(squeeze(part)), squeeze(whole)
    return any(sentences) and all(sentence in whole for sentence in sentences)


@lru_cache(maxsize=4096)
def _words(name: str) -> tuple[str, ...]:
    return tuple(re.findall(r"[^\W_]+", name.casefold()))


def _is_same_name(first: str, second: str) -> bool:
    """Whether two names may be one file's: `a.txt` and `/home/a.txt` may, `1/a.txt` and `2/a.txt` not."""
    one, other = _path(first), _path(second)
    return bool(first and second) and (one.endswith(other) or other.endswith(one))


@lru_cache(maxsize=4096)
def _path(name: str) -> str:
    return "/" + PureWindowsPath(name).as_posix().lstrip("./")  # It knows both kinds of slash.

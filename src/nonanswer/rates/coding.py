"""What coders wrote in the sheets of a sample: their labels, their agreement and their disagreements."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations, permutations
from statistics import fmean
from typing import Any, NamedTuple

from nonanswer._util.cells import as_text
from nonanswer.errors import NonanswerError
from nonanswer.rates.grouping import Cells
from nonanswer.rates.sampling import SHEET_TEXTS, Draw, DrawKey
from nonanswer.scoring.agreement import cohen_kappa, fleiss_kappa, krippendorff_alpha
from nonanswer.taxonomy import CLARITY, CLARITY_OF, EVASION, by_slug

VOTES_COLUMN = "coders_said"
"""Only a sheet of disagreements has this column. Its labels overrule the coders'."""

_EXPLICIT = "Explicit"
_COPIED_ROWS = 100
"""People who work apart hardly ever agree on this many rows without one difference."""


class Sheet(NamedTuple):
    name: str
    """The coder's name, or the file's."""
    rows: Iterable[tuple[str, Cells, str | None]]
    """Each row's place, such as `row 7`, its cells, and the coder's label."""
    settles: bool = False
    checksum: int | None = None
    """Of the file, if the sheet is one."""


class Vote(NamedTuple):
    label: str
    """Of either level, or a key of `RULED_OUT`."""
    where: str


@dataclass(frozen=True, slots=True)
class LevelAgreement:
    rows: int
    """The rows that at least two coders labelled at this level."""
    observed: float
    """The share of pairs of labels that are the same."""
    kappa: float | None
    """Cohen's for two coders, and Fleiss' for more. None where only one label was ever used."""
    alpha: float | None
    """Krippendorff's, for nominal labels."""


@dataclass(frozen=True, slots=True)
class CoderAgreement:
    coders: tuple[str, ...]
    rows: int
    """The rows that at least two coders labelled."""
    clarity: LevelAgreement
    evasion: LevelAgreement | None


class Coding:
    """The sheets of one sample, or of several drawn from the same rows in the same way."""

    def __init__(self, sheets: Iterable[Sheet]) -> None:
        self.draws: list[Draw] = []
        self.rows: dict[DrawKey, dict[str, str]] = {}
        """Every row of the sheets, coded or not."""
        self.ids: dict[tuple[DrawKey, str], str] = {}
        """Where each key first stands beside each id."""
        self.votes: dict[str, dict[DrawKey, Vote]] = {}
        """By coder."""
        self.sizes: Counter[str] = Counter()
        """By coder, how many rows were drawn for their sheet."""
        self.settled: dict[DrawKey, Vote] = {}
        self.copies: dict[str, str] = {}
        """The sheets that count as no coder, each with the one whose labels it repeats."""
        checksums = {}
        for sheet in sheets:
            self._read(sheet)
            checksums[sheet.name] = sheet.checksum
        if not any(self.votes.values()):
            raise NonanswerError(
                f"{', '.join(self.votes) or 'The coders'}: no row is coded. Give the coders' own sheets, "
                "with coded_evasion or coded_clarity filled in."
            )
        self._drop_copies(checksums)

    @property
    def drawn(self) -> int:
        return max(len(self.rows), *(draw.n for draw in self.draws))

    def labels(self, level: str) -> dict[DrawKey, list[str]]:
        """Return each coded row's label: the settled one, or the commonest. A tie gives all that tie."""
        given = [labels for votes in self.votes.values() if (labels := _at_level(votes, level))]
        if not given:
            raise NonanswerError(
                "The sheets have only clarity labels. Fill coded_evasion, or drop --level evasion."
            )
        found = {}
        for key in self.rows:
            counts = Counter(labels[key] for labels in given if key in labels)
            if counts:
                found[key] = [label for label, times in counts.items() if times == max(counts.values())]
        return found | {key: [label] for key, label in _at_level(self.settled, level).items()}

    def agreement(self) -> CoderAgreement | None:
        """Measure the coders' agreement before anything was settled. None unless two coded the same row."""
        given = [[votes[key].label for votes in self.votes.values() if key in votes] for key in self.rows]
        coders = tuple(name for name, votes in self.votes.items() if votes)
        clarity = _measure([[CLARITY_OF.get(label, label) for label in row] for row in given], len(coders))
        if clarity is None:
            return None
        fine = [
            votes for votes in self.votes.values() if any(vote.label in EVASION for vote in votes.values())
        ]
        labels = [[_as_evasion(votes[key].label) for votes in fine if key in votes] for key in self.rows]
        evasion = _measure([list(filter(None, row)) for row in labels], len(coders))
        return CoderAgreement(coders, clarity.rows, clarity, evasion)

    def disagreements(self) -> list[dict[str, Any]]:
        """List the rows on which coders differ, with their `labels` and the `settled` one, clarity first."""
        found = []
        for key, row in self.rows.items():
            labels = {name: votes[key].label for name, votes in self.votes.items() if key in votes}
            clarities = {CLARITY_OF.get(label, label) for label in labels.values()}
            if len(clarities) > 1 or len(set(labels.values()).intersection(EVASION)) > 1:
                settled = self.settled[key].label if key in self.settled else ""
                found.append((len(clarities) == 1, row | {"labels": labels, "settled": settled}))
        return [row for _, row in sorted(found, key=lambda pair: pair[0])]

    def _read(self, sheet: Sheet) -> None:
        votes: dict[DrawKey, Vote] = {}
        ids: dict[DrawKey, str] = {}
        settles = sheet.settles
        for place, written, label in sheet.rows:
            row = {name: as_text(written[column]).strip() for name, column in by_slug(tuple(written)).items()}
            where, settles = f"{sheet.name}, {place}", settles or VOTES_COLUMN in row
            if not {"draw", "draw_key"} <= row.keys() or not row.keys() & {"coded_evasion", "coded_clarity"}:
                raise NonanswerError(
                    f"{sheet.name}: not a coding sheet, which has the columns draw, draw_key and "
                    "coded_evasion. Rows that somebody chose to check are not a random sample. Draw one: "
                    "nonanswer sample"
                )
            if not (label or row["draw_key"]):
                continue  # A note or a total under the table.
            draw, key = self._parse_draw(row, where)
            self.sizes[sheet.name] = max(self.sizes[sheet.name], draw.n)
            if ids.setdefault(key, row.get("id", "")) != row.get("id", ""):
                raise _not_drawn(where)
            self.ids.setdefault((key, ids[key]), where)
            self.rows.setdefault(
                key, {name: row.get(name, "") for name in (*SHEET_TEXTS, "draw", "draw_key")}
            )
            if label and votes.setdefault(key, Vote(label, where)).label != label:
                raise NonanswerError(
                    f"{where}: {label}, but the same row is {votes[key].label} at {votes[key].where}. "
                    "Give each coder a file of their own."
                )
        if settles:
            self._settle(votes)
        else:
            self.votes[sheet.name] = votes

    def _drop_copies(self, checksums: Mapping[str, int | None]) -> None:
        """A copy of a sheet, or an earlier save of it, would pass for a second coder who always agrees."""
        labels = {
            name: {(key, vote.label) for key, vote in each.items()} for name, each in self.votes.items()
        }
        for name, other in permutations(reversed(labels), 2):
            same_file = checksums[name] is not None and checksums[name] == checksums[other]
            repeats = len(labels[name]) >= _COPIED_ROWS and labels[name] <= labels[other]
            if (same_file or repeats) and {name, other} <= self.votes.keys():
                self.copies[name] = other
                del self.votes[name]

    def _settle(self, votes: dict[DrawKey, Vote]) -> None:
        for key, vote in votes.items():
            if (earlier := self.settled.setdefault(key, vote)).label != vote.label:
                raise NonanswerError(
                    f"{vote.where}: settled as {vote.label}, but as {earlier.label} at {earlier.where}. "
                    "Keep one."
                )

    def _parse_draw(self, row: Cells, where: str) -> tuple[Draw, DrawKey]:
        draw = Draw.parse(row["draw"])
        key = draw and DrawKey.parse(row["draw_key"], draw)
        if not (draw and key):
            raise _not_drawn(where)
        if draw not in self.draws:
            if self.draws and draw.digest != self.draws[0].digest:
                raise NonanswerError(
                    f"{where}: this sample ({draw}) was drawn from other rows or strata than the first "
                    f"({self.draws[0]}). Give the sheets of one sample."
                )
            self.draws.append(draw)
        return draw, key


def _not_drawn(where: str) -> NonanswerError:
    return NonanswerError(
        f"{where}: this row was added by hand, or its draw or draw_key was changed. Only drawn rows are a "
        "random sample: delete the row, or put those cells back."
    )


def _as_evasion(label: str) -> str | None:
    return _EXPLICIT if label == CLARITY_OF[_EXPLICIT] else None if label in CLARITY else label


def _at_level(votes: dict[DrawKey, Vote], level: str) -> dict[DrawKey, str]:
    if level == "clarity":
        return {key: CLARITY_OF.get(vote.label, vote.label) for key, vote in votes.items()}
    labels = {key: label for key, vote in votes.items() if (label := _as_evasion(vote.label))}
    if len(labels) == len(votes):
        return labels
    if not any(vote.label in EVASION for vote in votes.values()):
        return {}
    # Leaving these rows out would leave out only some kinds of reply.
    vote = next(vote for key, vote in votes.items() if key not in labels)
    raise NonanswerError(
        f"{vote.where}: {vote.label} is a clarity label. Fill coded_evasion, or drop --level evasion."
    )


def _measure(given: Sequence[Sequence[str]], coders: int) -> LevelAgreement | None:
    rows = [row for row in given if len(row) > 1]
    if not rows:
        return None
    observed = fmean(fmean(one == other for one, other in combinations(row, 2)) for row in rows)
    kappa = (
        cohen_kappa([row[0] for row in rows], [row[1] for row in rows]) if coders == 2 else fleiss_kappa(rows)
    )
    return LevelAgreement(len(rows), observed, kappa, krippendorff_alpha(rows))

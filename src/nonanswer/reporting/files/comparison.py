"""A comparison as table rows, and the sheets that coders fill in."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from textwrap import fill
from typing import Any

from nonanswer._util.files import whole_file
from nonanswer.rates.coding import VOTES_COLUMN
from nonanswer.rates.comparison import RateTable
from nonanswer.rates.sampling import RULED_OUT, SHEET_TEXTS, codebook
from nonanswer.reporting.files.tables import Table
from nonanswer.reporting.outputs import write_table
from nonanswer.taxonomy import CLARITY, EVASION, slug

SHEET_SUFFIXES = (".xlsx", ".csv")


@dataclass(frozen=True, slots=True)
class _PlainRow:
    cells: Mapping[str, Any]

    def to_row(self) -> dict[str, Any]:
        return dict(self.cells)


def as_table(rows: Iterable[Mapping[str, Any]]) -> Table:
    return Table(list(map(_PlainRow, rows)), first={})


def rate_rows(table: RateTable, note: str) -> Iterator[dict[str, Any]]:
    """One row for each group. Where a group has no rate, those cells are empty.

    A difference is in the row of its first group.
    """
    fields = {"count": "count", "rate": "rate", "low": "low", "high": "high"}
    fields |= {"sample": "sample_rate"} if table.adjusted else {}
    for group, rates in table.groups.items():
        row: dict[str, Any] = {"n": rates.n, "replies": rates.replies, "events": rates.events}
        row |= {"coded": rates.coded} if table.adjusted else {}
        for label in table.labels:
            share = rates.shares.get(label)
            row |= {
                f"{slug(label)}_{name}": share and round(getattr(share, field), 6)
                for name, field in fields.items()
            }
        for each in table.differences:
            label = slug(each.label)
            cells = {
                "difference_from": each.second,
                f"difference_{label}": round(each.difference, 6),
                f"difference_low_{label}": round(each.low, 6),
                f"difference_high_{label}": round(each.high, 6),
            }
            row |= cells if group == each.first else dict.fromkeys(cells)
        row |= {
            "corrected": rates.corrected,
            "left_out": sum(rates.left_out.values()),
            "clustered_by": rates.method,
            "models": "; ".join(table.models),
            "signature": table.signature,
            "note": note,
        }
        values = zip(table.columns, table.values[group], strict=True)
        yield {f"input_{column}" if slug(column) in row else column: value for column, value in values} | row


def disagreement_rows(table: RateTable) -> Iterator[dict[str, str]]:
    """A coding sheet of the rows on which the coders differ, with what is already settled filled in."""
    for row in table.disagreements:
        settled = row["settled"]
        yield {name: row[name] for name in SHEET_TEXTS} | {
            VOTES_COLUMN: "; ".join(f"{coder}: {label}" for coder, label in row["labels"].items()),
            "coded_evasion": "" if settled in CLARITY else settled,
            "coded_clarity": settled if settled in CLARITY else "",
            "draw": row["draw"],
            "draw_key": row["draw_key"],
        }


def codebook_path(sheet: Path) -> Path | None:
    """Where the codebook of a sheet is. A workbook holds its own."""
    return None if sheet.suffix.casefold() == ".xlsx" else sheet.with_suffix(".codebook.txt")


def write_sheet(rows: Sequence[Mapping[str, str]], path: Path) -> None:
    """Write a coding sheet, with the codebook as a second worksheet or as a text file beside it."""
    book = codebook()
    with whole_file(path) as scratch:
        if beside := codebook_path(path):
            write_table(as_table(rows), scratch)
            if not beside.exists():  # One that is there may have been added to.
                beside.write_text(_codebook_text(book), encoding="utf-8")
        else:
            from nonanswer.reporting.files.workbook import write_xlsx

            choices = {"coded_evasion": (*EVASION, *RULED_OUT), "coded_clarity": (*CLARITY, *RULED_OUT)}
            write_xlsx(
                as_table(rows),
                scratch,
                title="sample",
                choices=choices,
                sheets={"codebook": _codebook_cells(book)},
            )


def _codebook_cells(book: Mapping[str, Any]) -> Iterator[Sequence[str]]:
    yield ["Label to write", "Its clarity label", "Meaning", "An invented question", "A reply of this kind"]
    yield from ([label, clarity, *rest] for clarity, label, *rest in book["labels"])
    yield []
    yield from ([f"Step {number}", "", text] for number, text in enumerate(book["instructions"], 1))


def _codebook_text(book: Mapping[str, Any]) -> str:
    blocks = [
        "Codebook",
        *(fill(f"{number}. {text}", 100) for number, text in enumerate(book["instructions"], 1)),
    ]
    blocks.append(f'The examples are invented replies to "{book["labels"][0][3]}"')
    for clarity, label, meaning, _, reply in book["labels"]:
        blocks.append(
            f'{label} ({clarity})\n    {meaning}\n    "{reply}"' if clarity else f"{label}\n    {meaning}"
        )
    return "\n\n".join(blocks) + "\n"

"""A comparison in the terminal."""

from collections.abc import Sequence
from textwrap import shorten

from nonanswer._util.text import count
from nonanswer.rates.comparison import RateTable
from nonanswer.reporting.comparison import in_points, table_header, table_rows, title
from nonanswer.reporting.console.screen import Screen

_LISTED = 20
"""How many of the coders' disagreements are printed."""
_LABELS_A_TABLE = 3


def print_comparison(table: RateTable, notes: Sequence[str], methods: str) -> None:
    screen = Screen()
    screen.say(f"{title(table)}, with 95% intervals", style="bold")
    header, rows = table_header(table), list(table_rows(table))
    first = len(header) - len(table.labels)
    for start in range(first, len(header), _LABELS_A_TABLE):
        shown = [*range(first if start == first else 1), *range(start, start + _LABELS_A_TABLE)]
        screen.table([header[i] for i in shown], ([row[i] for i in shown] for row in rows))
    if table.differences:
        screen.heading(f"{table.differences[0].first} minus {table.differences[0].second}")
        screen.table(
            ["", "Difference (95% interval)"], ([each.label, in_points(each)] for each in table.differences)
        )
    screen.say("")
    for note in notes:
        screen.say(note)
    _print_disagreements(screen, table)
    if table.adjusted:
        screen.heading("Methods")
        screen.say(methods)
    screen.signature(f"\nSettings: {table.signature}")


def _print_disagreements(screen: Screen, table: RateTable) -> None:
    rows = [row for row in table.disagreements if not row["settled"]]
    if rows:
        screen.heading(f"{count(len(rows), 'disagreement')} to settle")
    for row in rows[:_LISTED]:
        screen.say(f"{row['id']}  {shorten(row['question'], 75)}")
        screen.say(
            "    " + "; ".join(f"{coder}: {label}" for coder, label in row["labels"].items()), style="dim"
        )
    if len(rows) > _LISTED:
        screen.say(f"And {len(rows) - _LISTED:,} more. --disagreements FILE writes them all.")

"""The files that `compare -o` writes."""

from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from nonanswer._util.files import whole_file
from nonanswer.rates.comparison import Comparison
from nonanswer.reporting.files.tables import Table
from nonanswer.reporting.html.comparison import render_plot
from nonanswer.reporting.outputs import write_table
from nonanswer.taxonomy import CLARITY, slug

SUFFIXES = (".csv", ".jsonl", ".xlsx", ".parquet", ".svg", ".html")


@dataclass(frozen=True, slots=True)
class _Group:
    comparison: Comparison
    name: str

    def to_row(self) -> dict[str, Any]:
        """A group with no classified row has empty rates."""
        by, rates = self.comparison.by, self.comparison.groups[self.name]
        row: dict[str, Any] = {"n": rates.n, "replies": rates.replies, "events": rates.events}
        for label in CLARITY:
            for field in ("count", "rate", "low", "high"):
                row[f"{slug(label)}_{field}"] = (
                    round(getattr(rates.shares[label], field), 6) if rates.n else None
                )
        row |= {
            "corrected": rates.corrected,
            "left_out": sum(rates.left_out.values()),
            "clustered_by": rates.method,
            "models": "; ".join(self.comparison.models),
            "signature": self.comparison.signature,
        }
        return {f"input_{by}" if slug(by) in row else by: self.name} | row


def write_comparison(comparison: Comparison, paths: Sequence[Path]) -> None:
    """Write every file or none."""
    groups = [_Group(comparison, name) for name in comparison.groups]
    table = Table(groups, first={})
    with ExitStack() as stack:
        for path in paths:
            scratch = stack.enter_context(whole_file(path))
            if (suffix := path.suffix.casefold()) in (".svg", ".html"):
                scratch.write_text(render_plot(comparison, suffix), encoding="utf-8")
            else:
                write_table(table, scratch)

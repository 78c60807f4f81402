"""Paragraphs and tables on standard output, in which users' text stays text."""

import json
import sys
from collections.abc import Iterable, Sequence
from dataclasses import asdict
from typing import Any

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from nonanswer._util.text import printable
from nonanswer.reporting.console.results import encodable

_PARAGRAPH_WIDTH = 100
_PIPE_WIDTH = 200


class Screen:
    def __init__(self) -> None:
        self._console = Console(width=None if sys.stdout.isatty() else _PIPE_WIDTH)

    def heading(self, text: str) -> None:
        self._console.print()
        self.say(text, style="bold")

    def say(self, text: str, style: str = "") -> None:
        for line in self._text(text, style).wrap(self._console, min(self._console.width, _PARAGRAPH_WIDTH)):
            line.rstrip()
            self._console.print(line)

    def signature(self, text: str) -> None:
        """On one line, so that it can be copied."""
        self._console.print(self._text(text, "dim"), soft_wrap=True)

    def table(self, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
        """Names on the left and figures on the right. In a narrow window cells fold, and none is cut."""
        table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
        for index, name in enumerate(header):
            table.add_column(self._text(name), justify="right" if index else "left", overflow="fold")
        for row in rows:
            table.add_row(*(self._text(str(value)) for value in row))
        self._console.print()
        self._console.print(table)

    def _text(self, text: str, style: str = "") -> Text:
        return Text(encodable(printable(text), self._console.encoding), style)


def print_json(value: Any) -> None:
    print(json.dumps(value, indent=2, default=asdict, allow_nan=False))

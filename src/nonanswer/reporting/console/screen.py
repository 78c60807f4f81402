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

_PARAGRAPH_WIDTH = 100
_PIPE_WIDTH = 200
"""For tables, which are not folded to fit a pipe."""
_PLAIN_PUNCTUATION = str.maketrans(
    {"‘": "'", "’": "'", "“": '"', "”": '"', "–": "-", "—": "--", "…": "...", "·": "/"}
)


class Screen:
    """Prints in characters that standard output can encode, wrapped to its width."""

    def __init__(self) -> None:
        self._console = Console(highlight=False)
        self._width = min(self._console.width, _PARAGRAPH_WIDTH)
        if not sys.stdout.isatty():
            self._console.width = _PIPE_WIDTH

    def write(self, *parts: str | tuple[str, str], lead: str = "") -> None:
        """Print a paragraph of texts or (text, style) pairs, which hangs after `lead`."""
        text = Text().join(self._text(part) if isinstance(part, str) else self._text(*part) for part in parts)
        for line in text.wrap(self._console, max(self._width - len(lead), 20)):
            line.rstrip()
            self._console.print(Text.assemble((lead, "dim"), line), soft_wrap=True)
            lead = " " * len(lead)

    def heading(self, text: str) -> None:
        self._console.print()
        self.say(text, style="bold")

    def say(self, text: str, style: str = "") -> None:
        self.write((text, style))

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
        return Text(_encodable(printable(text), self._console.encoding), style)


def _encodable(text: str, encoding: str) -> str:
    if text.encode(encoding, "replace").decode(encoding) == text:
        return text
    # An escape, because the usual "?" would put a question into somebody's mouth.
    return text.translate(_PLAIN_PUNCTUATION).encode(encoding, "backslashreplace").decode(encoding)


def print_json(value: Any) -> None:
    print(json.dumps(value, indent=2, default=asdict, allow_nan=False))

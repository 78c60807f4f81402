"""How text is put into a spreadsheet's cell so that it stays text, and how it is taken out again."""

import math
import re
from datetime import datetime, time
from typing import Any

XLSX_CELL_LIMIT = 32_767
"""In UTF-16 units. The rest of a longer text goes into overflow columns."""
OVERFLOW_COLUMN = re.compile(r"(.+) \(overflow \d+\)")

# Apostrophes that are already there count, so that taking one off again is never a guess.
_FORMULA = re.compile(r"'*(?:[\t\r]|\s*[-+=@])")
_NEGATIVE_NUMBER = re.compile(r"-\d+(?:\.\d+)?")
# XML cannot hold these, so XLSX spells them _x001B_.
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4})")
_ESCAPED = re.compile(r"_x(00[01][0-9A-F]|005F|FFF[EF])_")


def as_text(value: Any) -> str:
    """A cell as its owner sees it: an empty one is "", and 40.0 is "40"."""
    if type(value) is str:
        return value
    if value is None:
        return ""
    if isinstance(value, float):
        return "" if math.isnan(value) else repr(float(value)).removesuffix(".0")
    if isinstance(value, datetime) and value == value and value.time() == time():
        return value.date().isoformat()
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    return "" if type(value).__name__ in ("NAType", "NaTType") else str(value)  # Pandas' missing values.


def guard(text: str) -> str:
    """The text, behind an apostrophe if a spreadsheet would run it as a formula."""
    return f"'{text}" if _FORMULA.match(text) and not _NEGATIVE_NUMBER.fullmatch(text) else text


def unguard(text: str) -> str:
    return text[1:] if text.startswith("'") and _FORMULA.match(text) else text


def escape_xlsx(text: str) -> str:
    return _NOT_XML.sub(lambda match: f"_x{ord(match[0]):04X}_", text)


def unescape_xlsx(text: str) -> str:
    return _ESCAPED.sub(lambda match: chr(int(match[1], 16)), text)


def overflow_column(name: str, number: int) -> str:
    return f"{name} (overflow {number})"

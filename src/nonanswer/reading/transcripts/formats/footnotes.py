"""The marks that point from the words to a footnote."""

import re
from collections.abc import Sequence
from dataclasses import replace

from nonanswer.reading.transcripts.records import Line, Notes

FOOTNOTE = "footnote"
RAISED = "⁰¹²³⁴⁵⁶⁷⁸⁹"
_RAISE = str.maketrans("0123456789", RAISED)
_MARK = re.compile(
    rf"(?:(?<=[.,;:?!%\"”’)\]])|(?<=[^\W\d{RAISED}]{{3}})|(?<=\d{{4}})|(?<=\b(?:[Nn]o|it|so|do|us|me)))"
    rf"[{RAISED}]+(?:,[{RAISED}]+)*(?!\w)|\[\^[\w-]{{1,30}}\]"
)
"""A raised number that is no power, as those of `m²` and `10⁶` are; or Markdown's `[^1]`."""
_NOTE = re.compile(rf"\[\^[\w-]{{1,30}}\]: |[{RAISED}]+ ?[A-Z]")
_FLAT_MARK = re.compile(r"(?:(?<=[a-z]{3}[.,?!])|(?<=[a-z][.,?!][\"”]))\d\d?(?!\S)")


def raise_digits(text: str) -> str:
    """Write a number that is set as a superscript in raised digits. Other text, such as `th`, is kept."""
    return text.translate(_RAISE) if re.fullmatch(r"\s*\d{1,3}(?:,\d{1,3})*\s*", text) else text


def without_footnotes(lines: Sequence[Line], notes: Notes) -> list[Line]:
    """Drop the marks, and the notes that open with one.

    In plain text a mark is a digit like any other, so it goes only if a page had a footnote of that number.
    """
    found = " ".join(each.text for each in notes.skipped if each.why == FOOTNOTE)
    numbers = set(re.findall(r"(?<!\S)(\d\d?) ?[A-Z]", found))
    kept = []
    for line in lines:
        if not line.speaker and _NOTE.match(line.text):
            notes.skip(line.location, line.text, FOOTNOTE)
            continue
        text = _MARK.sub("", line.text)
        text = _FLAT_MARK.sub(lambda mark: "" if mark[0] in numbers else mark[0], text) if numbers else text
        if text == line.text:
            kept.append(line)
        elif text.strip() or line.speaker:
            kept.append(replace(line, text=" ".join(text.split())))
    return kept

"""The marks that point from the words to a footnote."""

import re
from collections.abc import Sequence
from dataclasses import replace

from nonanswer.reading.transcripts.records import SENTENCE_END, Line, Notes

FOOTNOTE = "footnote"
RAISED = "⁰¹²³⁴⁵⁶⁷⁸⁹"
_RAISE = str.maketrans("0123456789", RAISED)
_MARK = re.compile(
    rf"(?:(?<=[.,;:?!%\"”’)\]])|(?<=[^\W\d{RAISED}]{{3}})|(?<=\d{{4}})|(?<=\b(?:[Nn]o|it|so|do|us|me)))"
    rf"[{RAISED}]+(?:,[{RAISED}]+)*(?!\w)|\[\^[\w-]{{1,30}}\]"
)
"""A raised number that is no power, as those of `m²` and `10⁶` are; or Markdown's `[^1]`."""
_NOTE = re.compile(rf"\[\^[\w-]{{1,30}}\]: |[{RAISED}]+ ?[A-Z]")
_FLAT_MARK = re.compile(
    r"(?<![\w./@-])(?!(?:no|nos|vol|pp|para|art|fig|sec|ch|ver)\.\d)(?:[a-z]{2,30}|[A-Z][a-z]{4,30}|No(?=\.\[))"
    r"(?P<mark>[.?!][\"”’)]?(?:\d\d?|\*)(?= [A-Z“\"]|$)|[.,;?!]?[\"”’)]?\[\d{1,3}\])"
)
"""In plain text: a number or a star that is stuck to the end of a sentence, or `[1]` stuck to a word."""
_INNER_MARK = re.compile(r"(?:(?<=[a-z]{3}[.,?!])|(?<=[a-z][.,?!][\"”]))\d\d?(?!\S)")
"""Inside a sentence, a number is a mark only if a page had a footnote of that number."""
_FLAT_NOTE = re.compile(r"\[?(\d{1,3}|\*)[\].]? ?[A-Z“\"]")


def raise_digits(text: str) -> str:
    """Write a number that is set as a superscript in raised digits. Other text, such as `th`, is kept."""
    return text.translate(_RAISE) if re.fullmatch(r"\s*\d{1,3}(?:,\d{1,3})*\s*", text) else text


def without_footnotes(lines: Sequence[Line], notes: Notes) -> list[Line]:
    """Drop the marks, and the notes that open with one."""
    skipped = [each.text for each in notes.skipped if each.why == FOOTNOTE]
    numbers = set(re.findall(r"(?<!\S)(\d\d?) ?[A-Z]", " ".join(skipped)))
    flat_notes = _find_flat_notes(lines, {text.strip("[]") for text in skipped}, numbers)
    kept, in_note = [], False
    for i, line in enumerate(lines):
        opens_note = i in flat_notes or _NOTE.match(line.text) is not None
        wrapped = in_note and not line.opens and not SENTENCE_END.search(lines[i - 1].text)
        if in_note := (opens_note or wrapped) and not line.speaker:
            notes.skip(line.location, line.text, FOOTNOTE)
            continue
        text = _FLAT_MARK.sub(_without_flat_mark, _MARK.sub("", line.text))
        text = _INNER_MARK.sub(lambda mark: "" if mark[0] in numbers else mark[0], text) if numbers else text
        if text == line.text:
            kept.append(line)
        elif text.strip() or line.speaker:
            kept.append(replace(line, text=" ".join(text.split())))
    return kept


def _without_flat_mark(match: re.Match[str]) -> str:
    return match[0].rstrip("[0123456789*]")


def _find_flat_notes(lines: Sequence[Line], marks: set[str], found: set[str]) -> set[int]:
    """For each mark whose note is not yet `found`, the last line that starts with the same mark.

    `marks` are those that the format has already taken out of the text.
    """
    starts = {}
    for i, line in enumerate(lines):
        if (note := _FLAT_NOTE.match(line.text)) and note[1] in marks:
            starts[note[1]] = i
        marks |= {match["mark"].strip('.,;?!"”’)[]') for match in _FLAT_MARK.finditer(line.text)} - found
    return set(starts.values())

"""Small transcripts, and the files that hold them."""

import io
from textwrap import dedent

import docx
from documents import column, placed_pdf

from nonanswer.reading.transcripts import parse_transcript


def read(content, **options):
    data = content if isinstance(content, bytes) else dedent(content).lstrip("\n").encode()
    return parse_transcript(data, "sample", **options)


def turns(transcript):
    return [(turn.speaker, turn.text) for turn in transcript.turns]


def roles(transcript):
    return {turn.speaker: turn.role for turn in transcript.turns}


def pairs(transcript):
    return [(exchange.question, exchange.speaker, exchange.answer) for exchange in transcript.exchanges]


def word(*paragraphs, table=()):
    document = docx.Document()
    for paragraph in paragraphs:
        document.add_paragraph(paragraph)
    grid = document.add_table(rows=0, cols=2)
    for row in table:
        for cell, text in zip(grid.add_row().cells, row, strict=True):
            cell.text = text
    document.save(file := io.BytesIO())
    return file.getvalue()


def pdf(*pages):
    """A PDF with these lines on each page."""
    return placed_pdf(*map(column, pages))

"""Small transcripts, and the files that hold them."""

import io
from textwrap import dedent

import docx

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
    kids = " ".join(f"{4 + 2 * n} 0 R" for n in range(len(pages)))
    objects = [
        "<< /Type /Catalog /Pages 2 0 R >>",
        f"<< /Type /Pages /Kids [{kids}] /Count {len(pages)} >>",
        "<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica >>",
    ]
    for n, lines in enumerate(pages):
        stream = "BT /F1 11 Tf 20 TL 72 740 Td " + " ".join(f"({line}) Tj T*" for line in lines) + " ET"
        objects += [
            f"<< /Type /Page /Parent 2 0 R /MediaBox [0 0 612 792] /Contents {5 + 2 * n} 0 R "
            "/Resources << /Font << /F1 3 0 R >> >> >>",
            f"<< /Length {len(stream)} >>\nstream\n{stream}\nendstream",
        ]
    body, table = "%PDF-1.4\n", "0000000000 65535 f \n"
    for number, content in enumerate(objects, 1):
        table += f"{len(body):010} 00000 n \n"
        body += f"{number} 0 obj\n{content}\nendobj\n"
    size = len(objects) + 1
    end = f"xref\n0 {size}\n{table}trailer\n<< /Size {size} /Root 1 0 R >>\nstartxref\n{len(body)}\n%%EOF"
    return (body + end).encode()

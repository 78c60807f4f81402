"""Builds documents, and reads them as far as their speeches, which needs no model."""

import io
from itertools import groupby
from textwrap import dedent

import docx

from nonanswer.reading.transcripts.formats import read_lines
from nonanswer.reading.transcripts.records import Notes
from nonanswer.reading.transcripts.turns import find_speeches

TALK = [
    ("Ann Ross", "Will the depot close this year?"),
    ("Tom Vane", "No. It stays open until the lease ends."),
    ("Ann Ross", "Who pays for the new roof?"),
    ("Tom Vane", "We are looking at several ways to fund it."),
]


def read_speeches(content, encoding=None):
    """The speeches of text or bytes, and the notes on them."""
    data = content if isinstance(content, bytes) else dedent(content).lstrip("\n").encode()
    notes = Notes("sample")
    return find_speeches(read_lines(data, notes, encoding), notes), notes


def said(content):
    """Each speaker's words that may be quoted, with neighbours joined."""
    speeches = [speech for speech in read_speeches(content)[0] if not speech.doubt]
    return [(who, " ".join(s.text for s in run)) for who, run in groupby(speeches, lambda s: s.speaker)]


def written(template, turns=TALK):
    return "".join(template.format(n=n, who=who, text=text) for n, (who, text) in enumerate(turns, 1))


def renamed(asker, answerer):
    return [(who, text) for who, (_, text) in zip([asker, answerer] * 2, TALK, strict=True)]


def saved(document):
    document.save(file := io.BytesIO())
    return file.getvalue()


def word_table(rows, before=()):
    document = docx.Document()
    for paragraph in before:
        document.add_paragraph(paragraph)
    table = document.add_table(rows=0, cols=len(rows[0]))
    for row in rows:
        for cell, text in zip(table.add_row().cells, row, strict=True):
            cell.text, *more = text.split("\n")
            for paragraph in more:
                cell.add_paragraph(paragraph)
    return saved(document)


def placed_pdf(*pages):
    """A PDF of (x, distance from the top, text) in the order given. A fourth item is `bold` or a matrix.

    A string in place of a piece is PDF code, such as a rule or a colour.
    """

    def draw(x, down, text, how=""):
        font, matrix = ("F2", "1 0 0 1") if how == "bold" else ("F1", how or "1 0 0 1")
        escaped = text.replace("(", r"\(").replace(")", r"\)")
        return f"BT /{font} 11 Tf {matrix} {x} {792 - down} Tm ({escaped}) Tj ET"

    kids = " ".join(f"{5 + 2 * n} 0 R" for n in range(len(pages)))
    objects = [
        "<< /Type /Catalog /Pages 2 0 R >>",
        f"<< /Type /Pages /Kids [{kids}] /Count {len(pages)} >>",
        "<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica >>",
        "<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica-Bold >>",
    ]
    for n, pieces in enumerate(pages):
        stream = " ".join(piece if isinstance(piece, str) else draw(*piece) for piece in pieces)
        objects += [
            f"<< /Type /Page /Parent 2 0 R /MediaBox [0 0 612 792] /Contents {6 + 2 * n} 0 R "
            "/Resources << /Font << /F1 3 0 R /F2 4 0 R >> >> >>",
            f"<< /Length {len(stream)} >>\nstream\n{stream}\nendstream",
        ]
    body, table = "%PDF-1.4\n", "0000000000 65535 f \n"
    for number, content in enumerate(objects, 1):
        table += f"{len(body):010} 00000 n \n"
        body += f"{number} 0 obj\n{content}\nendobj\n"
    size = len(objects) + 1
    end = f"xref\n0 {size}\n{table}trailer\n<< /Size {size} /Root 1 0 R >>\nstartxref\n{len(body)}\n%%EOF"
    return (body + end).encode()


def column(lines, x=72, top=80):
    return [(x, top + 14 * n, line) for n, line in enumerate(lines)]

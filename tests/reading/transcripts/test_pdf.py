"""PDFs: columns, tables, and what the page adds."""

from textwrap import wrap

import pytest
from documents import TALK, column, placed_pdf, read_speeches, renamed, said


def wrapped(turns, width=28):
    return [line for who, text in turns for line in wrap(f"{who}: {text}", width)]


def by_rows(pieces):
    return sorted(pieces, key=lambda piece: (piece[1], piece[0]))


LEFT, RIGHT = column(wrapped(TALK[:2])), column(wrapped(TALK[2:]), x=320)
TITLE = [(200, 66, "The depot inquiry, second day of evidence")]


@pytest.mark.parametrize(
    "pieces",
    [LEFT + RIGHT, RIGHT + LEFT, by_rows(LEFT + RIGHT), by_rows(TITLE + LEFT + RIGHT)],
    ids=["in order", "right first", "across", "under a title"],
)
def test_two_columns_are_read_one_after_the_other(pieces):
    assert said(placed_pdf(pieces)) == TALK


def test_three_columns_whose_lines_are_not_level():
    lines = wrapped(TALK * 2, 26)
    pieces = column(lines[:6], 40) + column(lines[6:12], 220, 85) + column(lines[12:], 400, 77)
    assert said(placed_pdf(by_rows(pieces))) == TALK * 2


def test_columns_under_a_header_in_two_parts():
    def page(n, talk):
        left, right = column(wrapped(talk[:2])), column(wrapped(talk[2:]), x=320)
        return by_rows([(72, 60, "Depot Inquiry"), (440, 60, f"Day 2, sheet {n}"), *left, *right])

    later = TALK[2:] + TALK[:2]
    assert said(placed_pdf(page(1, TALK), page(2, later))) == TALK + later


def test_a_note_in_the_margin_is_reported_and_not_quoted():
    lines = wrapped(TALK * 2, 60)
    data = placed_pdf(by_rows([*column(lines), (500, 94, "check this"), (500, 150, "ask legal")]))
    assert said(data) == TALK * 2
    assert [part.text for part in read_speeches(data)[1].unread] == ["check this ask legal"]


def test_a_single_note_in_the_margin():
    assert said(placed_pdf([*column(wrapped(TALK, 60)), (500, 94, "check this")])) == TALK


@pytest.mark.parametrize("name_at", [0, 7, 14], ids=["top", "middle", "bottom"])
@pytest.mark.parametrize("headed", [False, True])
def test_a_table_of_names_and_words(name_at, headed):
    pieces = [(72, 60, "Speaker"), (180, 60, "Text"), (400, 60, "Notes")] if headed else []
    for n, (who, text) in enumerate(TALK):
        top = 90 + 40 * n
        pieces += [(72, top + name_at, who), *column(wrap(text, 25), 180, top)]
        pieces += [(400, top, "check this")] if headed and n == 1 else []
    assert said(placed_pdf(pieces)) == TALK


def test_a_table_that_is_stored_column_by_column():
    names = [(72, 90 + 40 * n, who) for n, (who, _) in enumerate(TALK)]
    words = [p for n, (_, text) in enumerate(TALK) for p in column(wrap(text, 25), 180, 90 + 40 * n)]
    assert said(placed_pdf(names + words)) == TALK


def test_a_table_of_questions_and_answers():
    cells = [
        column(wrap(text, 25), 72 + 250 * (n % 2), 90 + 40 * (n // 2)) for n, (_, text) in enumerate(TALK)
    ]
    assert said(placed_pdf([piece for cell in cells for piece in cell])) == renamed("Q", "A")


def test_bold_questions():
    pieces = []
    for n, (_, text) in enumerate(TALK):
        pieces += [(*piece, "" if n % 2 else "bold") for piece in column(wrap(text, 20), top=80 + 60 * n)]
    assert said(placed_pdf(pieces)) == renamed("Q", "A")


@pytest.mark.parametrize(
    "extra",
    [
        lambda n: [(72, 35, ["Opening remarks", "The lease", "The roof"][n])],
        lambda n: [(72, 770, ["Printed by the Town Office", "", ""][n])],
        lambda n: [(72, 64, "Draft Record - Not Yet Checked")],
        lambda n: [(150, 130, "DRAFT COPY", "0.7 0.7 -0.7 0.7")],
    ],
    ids=["a header that changes", "one footer", "a running header", "a watermark"],
)
def test_what_the_page_adds_is_in_no_quote(extra):
    lines = wrapped(TALK, 18)
    pages = [lines[:4], lines[4:9], lines[9:]]
    assert said(placed_pdf(*(extra(n) + column(page) for n, page in enumerate(pages)))) == TALK


@pytest.mark.parametrize("stray", ["", " --"])
def test_line_numbers_that_are_stored_as_a_column(stray):
    numbers = column([f"{n}{stray * (n == 20)}" for n in range(1, 26)], x=40)
    lines = wrapped(TALK)
    pages = [[*numbers, (200, 60, "Draft Record"), *column(part, x=90)] for part in (lines[:3], lines[3:])]
    assert said(placed_pdf(*pages)) == TALK


def test_a_page_that_is_turned_on_its_side():
    pieces = [(100 + 14 * n, 700, line, "0 1 -1 0") for n, line in enumerate(wrapped(TALK))]
    assert said(placed_pdf(pieces)) == TALK


def test_a_word_that_is_broken_at_the_line_end():
    lines = ["ROSS: Is the depot safe?", "VANE: The de-", "pot has a co-", "owner.", "ROSS: Who?"]
    assert said(placed_pdf(column(lines)))[1] == ("VANE", "The depot has a co-owner.")


def test_words_are_located_on_their_own_page_and_a_blank_page_is_reported():
    first, last = ["ROSS: Will you cut it?", "VANE: We will"], ["not cut it.", "ROSS: Why?"]
    (_, reply, _), notes = read_speeches(placed_pdf(column(first), [], column(last)))
    assert [reply.locate(reply.text.index(word)) for word in ("will", "not")] == ["page 1", "page 3"]
    assert [part.location for part in notes.unread] == ["page 2"]

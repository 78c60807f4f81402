"""PDFs: columns, tables, and what the page adds."""

from textwrap import wrap

import pytest
from documents import TALK, column, placed_pdf, read_speeches, renamed, said, written

from nonanswer.errors import NonanswerError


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


@pytest.mark.parametrize(
    ("rule", "quote"),
    [("122 700.5 21 0.6 re f", "It cost four."), ("122 696 21 0.6 re f", "It cost nine four.")],
    ids=["struck out", "underlined"],
)
def test_a_rule_through_a_word(rule, quote):
    page = [(72, 80, "Q: How much?"), (72, 94, "A: It cost"), (122, 94, "nine"), (146, 94, "four."), rule]
    assert said(placed_pdf(page))[1] == ("A", quote)


@pytest.mark.parametrize(("behind", "quote"), [("", "No."), ("0 g 110 690 60 20 re f", "No. Never.")])
def test_white_words_are_hidden_unless_a_shape_is_behind_them(behind, quote):
    page = [behind, *column(["Q: Did you sign?", "A: No."]), "1 g", (112, 94, "Never.")]
    assert said(placed_pdf(page))[1] == ("A", quote)


def test_coloured_questions():
    lines = column([text for _, text in TALK])
    page = [each for n, line in enumerate(lines) for each in ("0 g" if n % 2 else "0 0 .7 rg", line)]
    assert said(placed_pdf(page)) == renamed("Q", "A")


def test_a_quotation_in_large_type_is_no_speech():
    lines = wrapped(TALK, 60)
    page = [*column(lines[:2]), (72, 130, "We never saw it coming.", "2 0 0 2"), *column(lines[2:], top=160)]
    assert said(placed_pdf(page)) == TALK


@pytest.mark.parametrize(
    "page",
    [
        '<div style="columns:2; column-gap:12pt; text-align:justify; font-size:9pt">{paragraphs}</div>',
        '<div style="columns:4; text-align:justify">{paragraphs}</div>',
        '<table border="1" cellpadding="5"><thead><tr><th>Speaker<th>Text</thead>{rows}</table>',
    ],
    ids=["two columns", "four columns", "a table"],
)
def test_pages_that_a_browser_printed(browser, page):
    talk = [(who, " ".join([text] * (1 + n % 5))) for n, (who, text) in enumerate(TALK * 8)]
    paragraphs = written("<p><b>{who}:</b> <s>Um.</s> {text}</p>", talk)
    tab = browser.new_page()
    tab.set_content(page.format(paragraphs=paragraphs, rows=written("<tr><td>{who}<td>{text}", talk)))
    margins = dict.fromkeys(["top", "bottom", "left", "right"], "1in")
    assert said(tab.pdf(margin=margins, display_header_footer=True)) == talk


def test_a_label_that_is_wrapped():
    lines = ["ANN ROSS, FORMER", "MAYOR: Will the depot", "close this year?", "", "TOM VANE: No."]
    assert said(placed_pdf(column(lines)))[0] == ("ANN ROSS, FORMER MAYOR", TALK[0][1])


@pytest.mark.parametrize("name_at", [14, 28], ids=["middle", "bottom"])
@pytest.mark.parametrize("opening", ["We hope to, and", "We hope so."])
def test_a_row_whose_name_is_on_its_second_page(name_at, opening):
    talk = [(who, text.replace(" ", "\n", 2).split("\n")) for who, text in TALK]
    rows = [
        [(72, 90 + 50 * n + name_at, who), *column(text, 180, 90 + 50 * n)]
        for n, (who, text) in enumerate(talk)
    ]
    first = [*rows[0], *rows[1], *rows[2], (180, 240, opening)]
    second = [(x, y - 150, text) for x, y, text in rows[3]]
    assert said(placed_pdf(first, second)) == [*TALK[:3], ("Tom Vane", f"{opening} {TALK[3][1]}")]


def test_a_name_that_a_page_break_divides():
    rows = [[(72, 90 + 30 * n, who), (180, 90 + 30 * n, text)] for n, (who, text) in enumerate(TALK[:3])]
    first = [*rows[0], *rows[1], *rows[2], (72, 180, "Tom"), (180, 180, "We are looking at")]
    assert said(placed_pdf(first, [(72, 90, "Vane"), (180, 90, "several ways to fund it.")])) == TALK


def test_columns_with_no_gap_between_them_are_refused():
    rows = map(" ".join, zip(wrapped(TALK[:2]), wrapped(TALK[2:]), strict=False))
    with pytest.raises(NonanswerError, match="from page 1, the text is set in columns"):
        said(placed_pdf(column(rows)))

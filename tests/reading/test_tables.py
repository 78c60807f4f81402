import csv
import io
import json
import unicodedata
import zipfile

import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st
from openpyxl import Workbook, load_workbook
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.cell.text import InlineFont
from openpyxl.styles import Font
from pyarrow.parquet import write_table

from nonanswer._util.cells import escape_xlsx, guard, unescape_xlsx, unguard
from nonanswer.errors import NonanswerError
from nonanswer.reading.pairs import Columns, read_pairs

PAIRS = [
    ("Did the café close?", "I’m told it did; “sadly”, yes."),
    ("Which grants were cut?", "None"),
    ("And the code?", "NA"),
    ("How many staff?", "40"),
    ("Why?", 'She said "wait",\nand we did.'),
]


def delimited(rows, delimiter=","):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter).writerows(rows)
    return text.getvalue()


def pairs(path, **columns):
    return [(each.question, each.answer) for each in read_pairs(path, Columns(**columns))]


def workbook(path, **sheets):
    book = Workbook()
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


@pytest.fixture
def saved(tmp_path):
    def save(content, name="table.csv"):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / name

    return save


HEADER = ("question", "answer")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("delimiter", ",;\t")
def test_tables_as_people_save_them(saved, encoding, delimiter):
    rows = [["Harbour questions, June"], [], [" Question", "ANSWER "], *PAIRS[:2], ["", ""], *PAIRS[2:], []]
    assert pairs(saved(delimited(rows, delimiter).encode(encoding))) == PAIRS


@pytest.mark.parametrize("answer", ["No.\u200b\u00a0Well.", "\uf0b7 rents \uf0b7 fares’", "🙂 北京"])
def test_odd_characters_do_not_get_utf_8_garbled(saved, answer):
    assert pairs(saved(delimited([HEADER, ("Why?", answer)]))) == [("Why?", answer)]


def test_the_location_is_the_row_that_a_spreadsheet_shows(saved):
    path = saved(delimited([["Title"], HEADER, PAIRS[4], [], PAIRS[0]]))
    assert [each.location for each in read_pairs(path)] == ["row 3", "row 5"]


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_the_first_accent_may_come_late(saved, encoding):
    rows = [("Is it open?", "It is open. " * 20)] * 400 + PAIRS * 900
    assert pairs(saved(delimited([HEADER, *rows]).encode(encoding))) == rows


def test_the_format_is_known_by_content(saved, tmp_path):
    records = [dict(zip(HEADER, pair, strict=True)) for pair in PAIRS]
    write_table(pa.Table.from_pylist(records), tmp_path / "a.txt")
    workbook(tmp_path / "b.txt", Notes=[["Compiled in June"]], Data=[["Title"], [], HEADER, *PAIRS])
    saved("\n\n".join(map(json.dumps, records)), "c.txt")
    saved(json.dumps(records, indent=2), "d.txt")
    assert [pairs(tmp_path / f"{name}.txt") for name in "abcd"] == [PAIRS] * 4


def test_a_workbook_gives_what_was_typed(tmp_path):
    book = Workbook()
    for row in [HEADER, ["Staff?", 40.0], ["Share?", 0.4], ["Why?", "=as I said"], ["Who?", None]]:
        book.active.append(row)
    book.active["B3"].number_format = "0%"
    book.save(tmp_path / "a.xlsx")
    assert [answer for _, answer in pairs(tmp_path / "a.xlsx")] == ["40", "40%", "=as I said", ""]


def test_every_sheet_with_the_columns_is_read(tmp_path):
    path = workbook(
        tmp_path / "a.xlsx", May=[HEADER, PAIRS[0]], June=[("Answer", "Question"), ("No.", "Now?")]
    )
    assert pairs(path) == [PAIRS[0], ("Now?", "No.")]
    assert [each.location for each in read_pairs(path)] == ["May, row 2", "June, row 2"]


def test_tsv_without_quoting_keeps_its_quotation_marks(saved):
    path = saved('question\tanswer\nWhy?\t"Later," she said.\nWhen?\t"Soon\nWho?\tMe.\n')
    assert [answer for _, answer in pairs(path)] == ['"Later," she said.', '"Soon', "Me."]


def test_typed_tables(saved):
    assert pairs(saved('question, answer\nWhy?, "Well, no."\n')) == [("Why?", "Well, no.")]
    assert pairs(saved("| Q | A |\n|---|:--|\n| Why?| No.|\n")) == [("Why?", "No.")]


def test_a_header_repeated_by_joining_files_is_not_a_row(saved):
    assert pairs(saved(delimited([HEADER, PAIRS[0], HEADER, PAIRS[1]]))) == PAIRS[:2]


def test_json_lines_may_leave_a_key_out_or_hold_half_an_emoji(saved):
    path = saved('{"question": "Why?"}\n{"question": "Who?", "answer": "Me \\ud83d"}\n')
    assert pairs(path) == [("Why?", ""), ("Who?", "Me \ufffd")]


def test_named_columns_win_and_the_rest_are_kept(saved):
    path = saved("Sheet 1\nFrage;Antwort;answer;Ort\nWhy?;No.;7;Kiel\n")
    [exchange] = read_pairs(path, Columns(question="frage", answer="Antwort"))
    assert (exchange.question, exchange.answer, exchange.extra) == (
        "Why?",
        "No.",
        {"answer": "7", "Ort": "Kiel"},
    )


def test_a_repeated_pair_gets_its_own_id_and_ids_outlast_a_new_name(saved):
    text = delimited([HEADER, PAIRS[0], PAIRS[1], PAIRS[0]])
    ids = [each.id for each in read_pairs(saved(text))]
    assert ids[2] == ids[0].removesuffix("-1") + "-2"
    resaved = unicodedata.normalize("NFD", "Title\n" + text)
    assert [each.id for each in read_pairs(saved(resaved, "other.csv"))] == ids


def test_qevasion_is_read_as_it_is(shared):
    exchanges = list(read_pairs(shared / "data/qevasion/train.parquet"))
    first = exchanges[0]
    assert len({each.id for each in exchanges}) == len(exchanges) == 3448
    assert len(first.question) < len(first.context) < len(first.answer)
    assert first.speaker == first.extra["president"] != ""


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (b"question,answer\n", "empty"),
        (bytes(range(256)) * 9, "binary"),
        (b"question,notes\nWhy?,x\n", "no answer column among 'question', 'notes'.*--answer-column"),
        (b"question,answer,Answer\nWhy?,a,b\n", "two columns are called 'Answer'"),
        (b"question,answer\nWhy?,Well, no.\n", "row 2: 3 cells"),
        (b'question,answer\nWho?,Me.\nWhy?,"Well\nWhen?,Now.\n', "row 3: a quotation mark"),
        (b'{"question": "Why?", "answer": "No."}\n{"question": \n', "line 2: not valid JSON"),
        (b'{"question": "Why?", "answer": ["No."]}\n', "line 1: 'answer' holds a list"),
        (b"PAR1 cut short", "damaged"),
        (b"PK\x03\x04 cut short", "damaged"),
        (b"\xd0\xcf\x11\xe0 old", "Save it as plain XLSX"),
        ("question,answer\nCafé?,".encode() + b"No. " * 20_000 + b"\nWhy?,caf\xe9\n", "mixes encodings"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_table_is_refused_with_its_cause(saved, content, cause):
    with pytest.raises(NonanswerError, match=f"table.csv.*{cause}"):
        pairs(saved(content))


def test_a_workbook_that_unpacks_past_the_limit_is_refused(tmp_path):
    path = workbook(tmp_path / "a.xlsx", Data=[HEADER, PAIRS[0]])
    with zipfile.ZipFile(path, "a", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("xl/sharedStrings2.xml", b" " * 50_000_001)
    with pytest.raises(NonanswerError, match="50 MB"):
        pairs(path)


@given(st.text("'=+-@\t\r 1.a"))
def test_the_guard_comes_off_without_loss(text):
    assert unguard(guard(text)) == text
    assert not guard(text).lstrip().startswith(("=", "+", "@", "-a", "--"))


@given(
    st.lists(st.sampled_from(["_", "x", "_x0001_", "_x005F_", "_x0041", "\x01", "\x1b", "a"])).map("".join)
)
def test_xlsx_escapes_come_off_without_loss(text):
    assert unescape_xlsx(escape_xlsx(text)) == text


def test_merged_cells_cover_their_rows(tmp_path):
    book = Workbook()
    rows = [
        ["June"],
        ["speaker", *HEADER],
        ["Vane", "Seen it?", "Yes."],
        [None, "Read it?"],
        [],
        [None, "When?"],
    ]
    for row in rows:
        book.active.append(row)
    for cells in ("A1:C1", "A3:A6", "C3:C4", "B4:B5"):
        book.active.merge_cells(cells)
    book.save(tmp_path / "a.xlsx")
    assert [(each.speaker, each.question, each.answer) for each in read_pairs(tmp_path / "a.xlsx")] == [
        ("Vane", "Seen it?", "Yes."),
        ("Vane", "Read it?", "Yes."),
        ("Vane", "When?", ""),
    ]


def test_words_that_are_struck_out_in_a_cell_are_not_quoted(tmp_path):
    runs = ["It cost ", TextBlock(InlineFont(strike=True), "nine "), TextBlock(InlineFont(b=True), "four.")]
    path = workbook(tmp_path / "a.xlsx", Data=[HEADER, ["How much?", CellRichText(runs)]])
    assert pairs(path) == [("How much?", "It cost four.")]


def test_a_json_list_under_a_key(saved):
    records = [dict(zip(HEADER, pair, strict=True)) for pair in PAIRS]
    assert pairs(saved(json.dumps({"title": "June", "data": records}, indent=1))) == PAIRS


def test_json_lines_whose_first_row_is_very_long(saved):
    rows = [("Why?", "No. " * 20_000), PAIRS[0]]
    assert pairs(saved("\n".join(json.dumps(dict(zip(HEADER, row, strict=True))) for row in rows))) == rows


def test_a_struck_out_cell_is_empty_and_a_struck_out_row_is_refused(tmp_path):
    book = load_workbook(path := workbook(tmp_path / "a.xlsx", Data=[HEADER, ["How much?", "Nine."]]))
    book["Data"]["B2"].font = Font(strike=True)
    book.save(path)
    assert pairs(path) == [("How much?", "")]
    book["Data"]["A2"].font = Font(strike=True)
    book.save(path)
    with pytest.raises(NonanswerError, match="row 2: this row is struck out"):
        pairs(path)


def test_a_name_is_the_same_however_its_accents_are_stored(saved):
    path = saved("question,answer,speaker\nWhy?,Cost.,Zoe\u0308\nWho?,Me.,Zo\u00eb\n")
    assert {exchange.speaker for exchange in read_pairs(path)} == {"Zoë"}

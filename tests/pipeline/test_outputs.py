import json
from datetime import date
from pathlib import Path

import pyarrow as pa
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from keywords import PAIRS, Keywords, read_csv, write_csv
from openpyxl import load_workbook
from pyarrow.parquet import read_table as read_parquet
from pyarrow.parquet import write_table

from nonanswer.reading.pairs import read_pairs
from nonanswer.reading.tables.formats import read_table
from nonanswer.records import COLUMNS, Exchange
from nonanswer.reporting.outputs import write_outputs

TABLES = [Path(f"out.{suffix}") for suffix in ("csv", "jsonl", "xlsx", "parquet")]
ALL = [part for path in TABLES for part in ("-o", path)]
RISKY = ["=1+1", "-- as I said", "+44 20", "@home", "'=kept", "\t=x", "#N/A", "I’m \x1b[2J_x000A_\x00\r\nok"]


def write(answers, paths=TABLES, extra=None):
    verdicts = Keywords().classify(Exchange("Why?", answer, extra=extra or {}) for answer in answers)
    warnings = []
    write_outputs(verdicts, paths, (), (), warnings.append)
    return warnings


def test_every_format_has_the_same_rows_with_every_inputs_columns(analyze):
    write_csv(Path("a.csv"), [PAIRS[0] | {"town": "Kiel"}])
    write_csv(Path("b.csv"), [PAIRS[1] | {"party": "Green"}])
    run = analyze("a.csv", "b.csv", *ALL)
    assert run.code == 0 and "Mayor Quill" in run.out and "lease" not in run.out
    for path in TABLES:
        rows = list(read_table(path))
        assert tuple(rows[0].cells)[: len(COLUMNS)] == COLUMNS
        assert [[row.text(name) for name in ("evasion", "confidence", "town", "party")] for row in rows] == [
            ["Explicit", "0.75", "Kiel", ""],
            ["Declining to answer", "0.75", "", "Green"],
        ]


@settings(max_examples=15, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.text() | st.text("'=-@\t\r\n\",; _x01"), max_size=8))
def test_quotes_come_back_from_every_format_unaltered(answers):
    write(RISKY + answers)
    for path in TABLES:
        assert [each.answer for each in read_pairs(path)] == RISKY + answers


def test_nothing_is_a_formula_in_a_spreadsheet():
    write(RISKY, extra={"=head": "-5"})
    assert Path("out.csv").read_bytes().startswith(b"\xef\xbb\xbfid,")
    rows = read_csv(Path("out.csv"))
    assert [row["answer"] for row in rows[:6]] == [f"'{text}" for text in RISKY[:6]]
    assert rows[0]["'=head"] == "-5"
    sheet = load_workbook("out.xlsx").active
    assert {cell.data_type for row in sheet.iter_rows() for cell in row} == {"s", "n", "b"}
    assert sheet.cell(2, COLUMNS.index("answer") + 1).value == "=1+1"


def test_a_reply_too_long_for_one_cell_is_whole_in_xlsx():
    answers = ["Well, " * 12_000 + "yes.", "🙂\x07" * 9_000, "Short."]
    [warning] = write(answers)
    assert "out.csv" in warning
    assert [each.answer for each in read_pairs("out.xlsx")] == answers
    cells = [cell for row in load_workbook("out.xlsx").active.values for cell in row if isinstance(cell, str)]
    assert max(len(cell.encode("utf-16-le")) // 2 for cell in cells) <= 32_767


def test_the_users_columns_keep_their_types(analyze):
    own = {"n": 3, "day": date(2024, 5, 1), "ok": True, "big": 2**60, "tags": ["a"], "score": float("nan")}
    write_table(pa.Table.from_pylist([PAIRS[0] | own]), "a.parquet")
    assert analyze("a.parquet", *ALL).code == 0
    [row] = read_parquet("out.parquet", columns=list(own)).to_pylist()
    assert row == own | {"big": str(2**60), "tags": '["a"]', "score": None}
    row = json.loads(Path("out.jsonl").read_text(), parse_constant=pytest.fail)
    assert (row["day"], row["tags"], row["unsure"]) == ("2024-05-01", ["a"], False)
    assert next(read_table("out.xlsx")).text("day") == "2024-05-01"


@pytest.mark.parametrize(
    ("output", "cause"),
    [
        ("out.pdf", "unknown kind of output"),
        ("in/a.csv", "also an input"),
        ("link.csv", "also an input"),
        ("in/a.csv/out.csv", "cannot write"),
    ],
)
def test_a_bad_output_is_refused_before_any_work(analyze, output, cause):
    before = write_csv(Path("in/a.csv"), PAIRS).read_bytes()
    Path("link.csv").symlink_to("in/a.csv")
    run = analyze("in", "-o", output)
    assert (run.code, run.judged, Path("in/a.csv").read_bytes()) == (1, [], before)
    assert cause in run.err


def test_too_many_rows_for_a_page_are_refused_before_any_is_labelled(analyze):
    run = analyze(write_csv(Path("a.csv"), PAIRS * 1700), "-o", "out.html")
    assert (run.code, run.judged) == (1, []) and "at most" in run.err


def test_outputs_appear_together_or_not_at_all(tmp_path):
    Path("out.csv").write_text("earlier")
    Path("blocked").write_text("")
    with pytest.raises(OSError):
        write(["Yes."], [Path("out.html"), *TABLES, Path("blocked/last.csv")])
    assert sorted(path.name for path in tmp_path.iterdir()) == ["blocked", "out.csv"]
    assert Path("out.csv").read_text() == "earlier"


def test_results_can_be_read_back_whatever_the_inputs_columns_are_called(analyze):
    Path("a.jsonl").write_text(json.dumps(PAIRS[0] | {"_id": "7", "Name": "Kiel", "name?": "yes"}))
    write_csv(Path("b.csv"), [PAIRS[1] | {"name": "Bergen", "#": "1", "%": "2"}])
    analyze("a.jsonl", "b.csv", *ALL)
    for path in TABLES:
        first, second = read_table(path)
        assert [first.text(name) for name in ("input_id", "name", "input_name")] == ["7", "Kiel", "yes"]
        assert [second.text("name"), second.cells["#"], second.cells["%"]] == ["Bergen", "1", "2"]


@pytest.mark.parametrize("column", ["source", "interview", "date"])
def test_a_report_has_no_words_but_those_of_its_exchanges(analyze, column):
    write_csv(Path("a.csv"), [pair | {column: f"Hush {n}"} for n, pair in enumerate(PAIRS)])
    write_csv(Path("b.csv"), [{"question": "Why?", "Hush notes": "None."}])
    write_csv(Path("fixes.csv"), [{"question": "Hush?", "answer": "Hush.", "corrected_evasion": "General"}])
    analyze("a.csv", "b.csv", "--corrections", "fixes.csv", "-o", "out.html")
    page = Path("out.html").read_text(encoding="utf-8")
    assert "matches no row" in page and "b.csv: could not be read" in page
    assert "Hush" not in page


@pytest.mark.parametrize("output", [".", "checked.csv"])
def test_a_submission_goes_only_into_a_zip(command, output):
    Path("labels.txt").write_text("Explicit\nGeneral\n")
    run = command("submit", "labels.txt", "--task", 1, "-o", output)
    assert run.code == 1 and "End its name in .zip" in run.err


def test_a_users_own_topic_and_thread_keep_their_names_and_values(analyze):
    own = [{"Topic": "Piers", "thread": 7}, {"Topic": None, "thread": None}]
    write_table(pa.Table.from_pylist([PAIRS[n] | own[n] for n in range(2)]), "a.parquet")
    assert analyze("a.parquet", *ALL).code == 0
    assert read_parquet("out.parquet", columns=["Topic", "thread"]).to_pylist() == own
    for path in TABLES:
        rows = list(read_table(path))
        assert [name for name in rows[0].cells if "topic" in name.lower() or "thread" in name] == [
            "thread",
            "Topic",
        ]
        assert [(row.text("topic"), row.text("thread")) for row in rows] == [("Piers", "7"), ("", "")]

"""No command replaces a file that holds a person's work, or changes who may read it."""

import json
import os
import stat
from pathlib import Path

import pytest
from keywords import PAIRS, TRANSCRIPT, read_csv, write_csv
from openpyxl import load_workbook
from openpyxl.comments import Comment


@pytest.fixture
def rows(analyze):
    analyze(write_csv(Path("a.csv"), PAIRS), "-o", "results.csv", "-o", "results.xlsx")
    return read_csv(Path("results.csv"))


def refuses(command, *arguments):
    """The message with which a command leaves its output, the last argument, as it was."""
    before = Path(arguments[-1]).read_bytes()
    run = command(*arguments)
    assert (run.code, run.judged, Path(arguments[-1]).read_bytes()) == (1, [], before)
    return run.err


def add_column(sheet):
    column = sheet.max_column + 1
    sheet.cell(1, column, "my_notes")
    sheet.cell(3, column, "Ask her again")


@pytest.mark.parametrize(
    ("edit", "named"),
    [
        (add_column, "'my_notes'"),
        (lambda sheet: sheet.cell(3, sheet.max_column + 1, "No heading"), "holds notes"),
        (lambda sheet: sheet.parent.create_sheet("Story").append(["A draft"]), "'Story'"),
        (lambda sheet: sheet.parent.create_sheet("Story", 0).append(["A draft"]), "'Story'"),
        (lambda sheet: setattr(sheet["B2"], "comment", Comment("Check", "Ann")), "comments"),
    ],
)
def test_what_was_added_to_a_workbook_stays(rows, analyze, edit, named):
    book = load_workbook("results.xlsx")
    edit(book.active)
    book.save("results.xlsx")
    assert named in refuses(analyze, "a.csv", "-o", "results.xlsx")


def test_notes_stay_in_a_column_that_the_input_left_empty(analyze, command):
    analyze(write_csv(Path("a.csv"), [pair | {"notes": "", "town": "Kiel"} for pair in PAIRS]), "-o", "r.csv")
    rows = read_csv(Path("r.csv"))
    write_csv(Path("r.csv"), rows[::-1])
    assert analyze("a.csv", "-o", "r.csv").code == 0
    write_csv(Path("r.csv"), [rows[0] | {"notes": "Ask again"}, *rows[1:]])
    assert "'notes'" in refuses(analyze, "a.csv", "-o", "r.csv")


def test_unedited_results_of_another_table_are_replaced(analyze):
    analyze(write_csv(Path("b.csv"), [PAIRS[0] | {"town": "Kiel"}]), "-o", "r.csv")
    assert analyze(write_csv(Path("a.csv"), PAIRS), "-o", "r.csv").code == 0


def test_a_coded_sheet_stays(rows, analyze):
    write_csv(Path("sheet.csv"), [PAIRS[0] | {"coded_evasion": "General", "draw_key": "k1"}])
    assert "coded labels" in refuses(analyze, "a.csv", "-o", "sheet.csv")


def test_edited_turns_stay_and_others_are_replaced(command):
    Path("a.txt").write_text(TRANSCRIPT)
    assert command("parse", "a.txt", "-o", "t.jsonl").code == 0
    assert command("parse", "a.txt", "--alias", "MAYOR QUILL=Ada Quill", "-o", "t.jsonl").code == 0
    turns = Path("t.jsonl").read_text()
    assert json.loads(turns.splitlines()[0])["speaker"] == "Ada Quill"
    os.utime("t.jsonl")
    assert command("parse", "a.txt", "--alias", "MAYOR QUILL=Ada Quill", "-o", "t.jsonl").code == 0
    Path("t.jsonl").write_text(turns.replace("Monday", "Sunday"))
    assert "holds edits" in refuses(command, "parse", "a.txt", "-o", "t.jsonl")
    assert "holds edits" in refuses(command, "analyze", "a.txt", "-o", "t.jsonl")


@pytest.mark.parametrize("output", ["out.csv", "out.xlsx", "out.parquet", "out.html"])
def test_a_private_output_stays_private_and_a_read_only_one_stays(analyze, output):
    analyze(write_csv(Path("a.csv"), PAIRS), "-o", output)
    Path(output).chmod(0o600)
    assert analyze("a.csv", "-o", output).code == 0
    assert stat.S_IMODE(Path(output).stat().st_mode) == 0o600
    Path(output).chmod(0o444)
    assert "read-only" in refuses(analyze, "a.csv", "-o", output)


def test_an_output_that_is_a_link_is_written_through(rows, analyze):
    Path("link.csv").symlink_to("results.csv")
    analyze(write_csv(Path("b.csv"), PAIRS[:1]), "-o", "link.csv")
    assert Path("link.csv").is_symlink() and len(read_csv(Path("results.csv"))) == 1


@pytest.mark.parametrize("output", ["report.html", "checked.xlsx"])
def test_an_older_or_partial_file_does_not_wipe_newer_decisions(rows, analyze, output):
    def saved(name, day, *labels):
        made = {"reviewed_at": f"2020-01-0{day}T09:00:00.000Z"}
        return write_csv(
            Path(name), [r | made | {"corrected_evasion": x} for r, x in zip(rows, labels, strict=False)]
        )

    assert analyze("a.csv", "--corrections", saved("2.csv", 2, "General", "Implicit"), "-o", output).code == 0
    for file in (saved("older.csv", 1, "Dodging", "Implicit"), saved("partial.csv", 3, "General")):
        assert "holds a correction" in refuses(analyze, "a.csv", "--corrections", file, "-o", output)
    assert analyze("a.csv", "--corrections", saved("3.csv", 3, "Dodging", ""), "-o", output).code == 0
    assert "may be newer" in refuses(analyze, "a.csv", "--corrections", "2.csv", "-o", output)


def test_without_times_only_a_file_saved_after_the_report_changes_its_labels(rows, analyze):
    older = write_csv(Path("older.csv"), [rows[0] | {"corrected_evasion": "Dodging"}])
    newer = write_csv(Path("newer.csv"), [rows[0] | {"corrected_evasion": "General"}])
    assert analyze("a.csv", "--corrections", newer, "-o", "report.html").code == 0
    assert "may be newer" in refuses(analyze, "a.csv", "--corrections", older, "-o", "report.html")
    write_csv(newer, [rows[0] | {"corrected_evasion": "Implicit"}])
    run = analyze("a.csv", "--corrections", newer, "-o", "report.html")
    assert run.code == 0 and "gives way to the one in newer.csv" in run.err


def test_a_report_is_rebuilt_when_a_corrected_reply_was_edited_and_its_file_is_given(rows, analyze):
    fixes = write_csv(Path("fixes.csv"), [rows[0] | {"corrected_evasion": "General"}])
    analyze("a.csv", "--corrections", fixes, "-o", "report.html")
    write_csv(Path("a.csv"), [PAIRS[0] | {"answer": "Yes, on Sunday."}, *PAIRS[1:]])
    run = analyze("a.csv", "--corrections", fixes, "-o", "report.html")
    assert run.code == 0 and "matches no row" in run.err


@pytest.mark.parametrize(
    ("name", "text", "arguments"),
    [
        ("briefing.txt", TRANSCRIPT, ["compare", "results.csv"]),
        ("briefing.html", f"<html><body><pre>{TRANSCRIPT}</pre></body></html>", ["analyze", "a.csv"]),
        ("fragen.csv", "Frage,Antwort\nWhen?,In May.\n", ["analyze", "a.csv"]),
        ("budget.csv", "item,cost\npier,4\n", ["sample", "results.csv", "-n", 2]),
    ],
    ids=["transcript", "saved page", "pairs", "any table"],
)
def test_a_file_that_nonanswer_did_not_write_is_not_replaced(command, rows, name, text, arguments):
    Path(name).write_text(text)
    assert "did not write" in refuses(command, *arguments, "-o", name)


def test_a_methods_paragraph_is_replaced_until_it_is_edited(command, rows):
    assert command("compare", "results.csv", "-o", "methods.txt").code == 0
    assert command("compare", "results.csv", "--level", "evasion", "-o", "methods.txt").code == 0
    text = Path("methods.txt").read_text()
    assert "nine kinds" in text
    Path("methods.txt").write_text(text)  # As a checkout or a copy does.
    assert command("compare", "results.csv", "--level", "evasion", "-o", "methods.txt").code == 0
    Path("methods.txt").write_text(text + "The transcripts are the council's own.")
    assert "holds edits" in refuses(command, "compare", "results.csv", "-o", "methods.txt")


def test_a_row_or_a_topic_typed_into_results_is_not_overwritten(analyze, rows):
    write_csv(Path("results.csv"), [*rows, {"question": "Did you resign?", "answer": "No."}])
    assert "row 5: holds an added row" in refuses(analyze, "a.csv", "-o", "results.csv")
    write_csv(Path("results.csv"), [rows[0] | {"topic": "Leases"}, *rows[1:]])
    assert "'topic'" in refuses(analyze, "a.csv", "-o", "results.csv")


def test_notes_in_a_sheet_with_no_label_yet_are_not_overwritten(command, rows):
    draw = ("sample", "results.csv", "-n", 2, "-o", "sheet.csv")
    assert (command(*draw).code, command(*draw).code) == (0, 0)
    first, second = read_csv(Path("sheet.csv"))
    write_csv(Path("sheet.csv"), [first | {"notes": "Ask the editor"}, second])
    assert "notes" in refuses(command, *draw)


def test_the_methods_and_json_of_a_comparison_are_not_taken_for_transcripts(command, rows):
    run = command("compare", "results.csv", "--by", "speaker", "--json", "-o", "m.txt", "-o", "m.md")
    Path("rates.json").write_text(run.out)
    again = command("analyze", *sorted(Path().glob("[!.]*")))
    assert (again.code, len(again.judged)) == (0, len(PAIRS))


def test_a_table_of_rates_is_replaced_until_it_holds_notes(command, rows):
    compare = ("compare", "results.csv", "--by", "speaker", "--level", "evasion", "-o", "rates.csv")
    command(*compare)
    assert command(*compare).code == 0
    first, second = read_csv(Path("rates.csv"))
    write_csv(Path("rates.csv"), [first | {"For the story": "Lead with this"}, second])
    assert "holds notes" in refuses(command, *compare)

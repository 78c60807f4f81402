import json
from dataclasses import replace
from pathlib import Path

import pytest
from keywords import PAIRS, TRANSCRIPT, Keywords, read_csv, write_csv
from openpyxl import load_workbook

from nonanswer.reading.labelled import read_labelled
from nonanswer.reading.results import read_results
from nonanswer.records import COLUMNS

NONE = ("", "")
DEFLECTION = ("Ambivalent", "Deflection")


@pytest.fixture
def results(analyze):
    """The result rows of a.csv: Explicit, Declining to answer and Dodging."""
    analyze(write_csv(Path("a.csv"), PAIRS), "-o", "results.csv", "-o", "results.xlsx")
    return read_csv(Path("results.csv"))


@pytest.fixture
def rerun(analyze):
    def run(rows, *inputs):
        done = analyze(
            *inputs or ["a.csv"], "--corrections", write_csv(Path("fixes.csv"), rows), "-o", "new.csv"
        )
        done.rows = read_csv(Path("new.csv")) if done.code == 0 else []
        done.corrected = [(row["corrected_clarity"], row["corrected_evasion"]) for row in done.rows]
        return done

    return run


def test_both_labels_are_kept_and_rates_use_the_persons(results, rerun):
    results[1]["corrected_clarity"] = "clear reply"
    results[2]["corrected_evasion"] = "deflection"
    run = rerun(results[::-1])
    assert run.corrected == [NONE, ("Clear Reply", ""), DEFLECTION]
    assert [row["evasion"] for row in run.rows] == ["Explicit", "Declining to answer", "Dodging"]
    assert "100%" in run.out.split("Ms Thorn")[0] and "warning" not in run.err


def test_a_label_typed_over_the_models_in_the_workbook_is_a_correction(results, analyze):
    book = load_workbook("results.xlsx")
    book.active.cell(2, COLUMNS.index("clarity") + 1, "Ambivalent")
    book.active.cell(4, COLUMNS.index("evasion") + 1, "Deflection")
    book.save("results.xlsx")
    analyze("a.csv", "--corrections", "results.xlsx", "-o", "new.csv")
    assert [
        (row["clarity"], row["corrected_clarity"], row["corrected_evasion"])
        for row in read_csv(Path("new.csv"))
    ] == [
        ("Clear Reply", "Ambivalent", ""),
        ("Clear Non-Reply", *NONE),
        ("Ambivalent", *DEFLECTION),
    ]


def test_another_models_label_is_not_taken_for_a_persons(results, rerun):
    results[2] |= {"evasion": "General", "model_labels": "Ambivalent > General", "model": "older"}
    assert rerun(results).corrected == [NONE] * 3


def test_an_edit_that_cannot_be_told_from_a_models_label_is_reported(results, rerun):
    results[2]["evasion"] = "General"
    run = rerun([{name: cell for name, cell in row.items() if name != "model_labels"} for row in results])
    assert run.corrected == [NONE] * 3
    assert run.err.count("its label is not this model's") == 1 and "fixes.csv, row 4" in run.err


@pytest.mark.parametrize("kept", [("id",), ("question", "answer"), ("id", "source", "question", "answer")])
def test_corrections_outlast_a_renamed_and_reordered_input(results, rerun, kept):
    fix = {name: results[2][name] for name in kept} | {"corrected_evasion": "Deflection"}
    assert rerun([fix], write_csv(Path("renamed.csv"), PAIRS[::-1])).corrected == [DEFLECTION, NONE, NONE]


def test_a_correction_goes_only_to_its_own_source(results, rerun):
    write_csv(Path("b.csv"), PAIRS)
    results[2]["corrected_evasion"] = "Deflection"
    assert rerun(results, "b.csv", "a.csv").corrected == [NONE] * 5 + [DEFLECTION]
    Path("new.csv").unlink()
    assert rerun([*results, results[0] | {"source": "b.csv"}], "b.csv").corrected == [NONE] * 3
    run = rerun([results[2] | {"source": ""}], "a.csv", "b.csv")
    assert run.corrected == [NONE] * 6 and "in each of 'a.csv', 'b.csv'" in run.err


def test_a_correction_whose_reply_has_changed_is_reported(results, rerun):
    results[2]["corrected_evasion"] = "Deflection"
    write_csv(Path("a.csv"), [*PAIRS[:2], PAIRS[2] | {"answer": "Yes."}])
    run = rerun(results)
    assert run.corrected == [NONE] * 3
    assert "fixes.csv, row 4" in run.err and f"{results[2]['id']} matches no row" in run.err


def test_several_files_add_up_and_the_later_wins(results, analyze):
    write_csv(Path("1.csv"), [row | {"corrected_evasion": "General"} for row in results[:2]])
    write_csv(Path("2.csv"), [results[1] | {"corrected_evasion": "Implicit"}])
    run = analyze("a.csv", "--corrections", "1.csv", "--corrections", "2.csv", "-o", "new.csv")
    assert [row["corrected_evasion"] for row in read_csv(Path("new.csv"))] == ["General", "Implicit", ""]
    assert "2.csv, row 2: replaces an earlier" in run.err


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"corrected_evasion": "Waffle"}, "unknown label 'Waffle'"),
        ({"clarity": "Ambivalent", "corrected_evasion": "Clarification"}, "disagree"),
    ],
)
def test_a_bad_correction_stops_the_run_before_any_work(results, rerun, change, cause):
    run = rerun([results[0] | change])
    assert (run.code, run.judged) == (1, []) and "fixes.csv, row 2" in run.err and cause in run.err


def test_a_file_that_is_not_corrections_is_refused(results, rerun):
    assert "no corrected_clarity or corrected_evasion column" in rerun(PAIRS).err


@pytest.mark.parametrize("column", ["corrected_evasion", "evasion"])
@pytest.mark.parametrize("options", [[], ["--corrections", "results.csv"]])
def test_a_rerun_does_not_overwrite_corrected_results(results, analyze, column, options):
    results[2][column] = "Deflection"
    before = write_csv(Path("results.csv"), results).read_bytes()
    run = analyze("a.csv", "-o", "results.csv", *options)
    assert (run.code, run.judged, Path("results.csv").read_bytes()) == (1, [], before)


def test_a_rerun_overwrites_results_whose_corrections_it_has(results, rerun):
    results[2]["corrected_evasion"] = "Deflection"
    assert rerun(results).corrected == rerun(results).corrected == [NONE, NONE, DEFLECTION]
    assert "new.csv, row 4: holds a correction" in rerun(results[:2]).err


def test_corrected_results_given_as_the_input_keep_their_corrections(results, analyze):
    results[2]["corrected_evasion"] = "Deflection"
    analyze(write_csv(Path("results.csv"), results), "-o", "new.csv")
    assert [row["corrected_evasion"] for row in read_csv(Path("new.csv"))] == ["", "", "Deflection"]


@pytest.mark.parametrize("columns", [(*COLUMNS, "Answer?"), ("question", "answer", "corrected_evasion")])
def test_corrections_are_not_overwritten_whatever_was_done_to_their_columns(results, analyze, columns):
    results[2]["corrected_evasion"] = "Deflection"
    rows = [{name: row.get(name) for name in columns} for row in results]
    before = write_csv(Path("results.csv"), rows).read_bytes()
    run = analyze("a.csv", "-o", "results.csv")
    assert (run.code, run.judged, Path("results.csv").read_bytes()) == (1, [], before)


def test_the_last_correction_can_be_taken_back(results, analyze):
    fixes = write_csv(Path("fixes.csv"), [results[2] | {"corrected_evasion": "Deflection"}])
    assert "corrected by a person" in analyze("a.csv", "--corrections", fixes, "-o", "report.html").out
    write_csv(fixes, [results[2] | {"reviewed_at": "2999-01-01T00:00:00.000Z"}])
    run = analyze("a.csv", "--corrections", fixes, "-o", "report.html")
    assert run.code == 0 and "corrected by a person" not in run.out


@pytest.mark.parametrize(
    "arguments",
    [
        "analyze a.csv -o checked.html",
        "compare results.csv --by speaker -o checked.html",
        "compare results.csv --by speaker -o checked.jsonl",
        "parse a.txt -o checked.jsonl",
    ],
)
def test_no_command_overwrites_a_correction(results, command, arguments):
    Path("a.txt").write_text(TRANSCRIPT)
    *_, output = arguments = arguments.split()
    assert command(*arguments).code == command(*arguments).code == 0
    fixes = write_csv(Path("fixes.csv"), [results[2] | {"corrected_clarity": "Clear Reply"}])
    assert command("analyze", "a.csv", "--corrections", fixes, "-o", output).code == 0
    before = Path(output).read_bytes()
    run = command(*arguments)
    assert (run.code, Path(output).read_bytes()) == (1, before) and "holds a correction" in run.err


def test_a_report_is_rebuilt_from_an_input_that_has_its_corrections(results, analyze):
    results[2]["corrected_evasion"] = "Deflection"
    write_csv(Path("results.csv"), results)
    assert [analyze("results.csv", "-o", "report.html").code for _ in range(2)] == [0, 0]


SIGNED = (
    "ANN ROSS: Did you sign it?\nTOM VANE: Not as such.\nANN ROSS: Did you sign it?\nBEN COLE: Not as such.\n"
)


@pytest.mark.parametrize(
    ("name", "text", "corrected"),
    [
        ("renamed.txt", SIGNED, ["TOM VANE"]),
        ("h.txt", SIGNED.replace("such.", "such, no.", 1), []),
        (
            "other.txt",
            "Q: Did you sign it?\nEVE PIKE: Not as such.\nQ: When did you?\nEVE PIKE: In May.\n",
            [],
        ),
    ],
)
def test_a_correction_belongs_to_its_speaker_in_its_transcript(analyze, rerun, name, text, corrected):
    Path("h.txt").write_text(SIGNED)
    analyze("h.txt", "-o", "results.csv")
    tom, ben = read_csv(Path("results.csv"))
    Path(name).write_text(text)
    run = rerun([tom | {"corrected_evasion": "Declining to answer"}, ben], name)
    assert [row["speaker"] for row in run.rows if row["corrected_evasion"]] == corrected
    assert ("matches no row" in run.err) == (not corrected)


class Unsure(Keywords):
    def judge(self, exchanges):
        return [replace(verdict, unsure=True) for verdict in super().judge(exchanges)]


@pytest.mark.parametrize("cells", [{"corrected_evasion": "Explicit"}, {"review_status": "Checked"}])
def test_a_confirmed_label_is_checked_and_no_longer_unsure(results, analyze, cells):
    fixes = write_csv(Path("fixes.csv"), [results[0] | cells])
    run = analyze("a.csv", "--corrections", fixes, model=Unsure())
    assert "checked by a person" in run.out and "1 checked" in run.out and "corrected" not in run.out
    analyze("a.csv", "--corrections", fixes, "-o", "new.csv", model=Unsure())
    assert [(row["review_status"], row["unsure"]) for row in read_csv(Path("new.csv"))] == [
        ("checked", "False"),
        *[("", "True")] * 2,
    ]
    assert [each.evasion for each in read_labelled("new.csv")] == ["Explicit", None, None]


def test_rejected_rows_leave_the_rates_and_every_review_comes_back(results, rerun):
    results[0] |= {"review_status": "not a question", "review_note": "=A greeting", "reviewed_by": "Ann"}
    results[1] |= {"review_status": "Wrong reply"}
    run = rerun(results)
    assert [(row["status"], row["clarity"]) for row in run.rows[:2]] == [
        ("not_a_question", ""),
        ("wrong_reply", ""),
    ]
    assert "Mayor Quill: nothing labelled" in run.out
    assert [row["status"] for row in read_results("fixes.csv")] == [row["status"] for row in run.rows]
    assert rerun(run.rows).rows == run.rows and run.rows[0]["reviewed_by"] == "Ann"
    assert "unknown review_status 'nope'" in rerun([results[0] | {"review_status": "nope"}]).err


def test_a_persons_label_on_a_row_that_the_model_failed_on_counts(analyze, rerun):
    analyze(write_csv(Path("a.csv"), [PAIRS[0] | {"answer": "FAIL"}]), "-o", "results.csv")
    run = rerun([read_csv(Path("results.csv"))[0] | {"corrected_evasion": "General"}])
    [row] = run.rows
    assert (row["status"], row["model"], row["model_labels"]) == ("classified", "person", "unlabelled")
    assert "1 question labelled" in run.out
    Path("new.csv").unlink()
    assert rerun([row | {"corrected_evasion": "Explicit"}]).corrected == [("Clear Reply", "Explicit")]


def test_a_row_that_a_person_added_comes_back_in_its_place_once(analyze, rerun):
    Path("a.txt").write_text(TRANSCRIPT)
    analyze("a.txt", "-o", "results.csv")
    first = read_csv(Path("results.csv"))[0]
    cells = {"id": "", "location": "line 5", "question": "So it is signed.", "review_status": "added"}
    Path("a.txt").rename("b.txt")
    run = rerun([first | cells | {"corrected_evasion": "Implicit"}], "b.txt")
    assert [(row["source"], row["review_status"], row["corrected_evasion"]) for row in run.rows][:3] == [
        ("b.txt", "", ""),
        ("b.txt", "added", "Implicit"),
        ("b.txt", "", ""),
    ]
    assert rerun(run.rows, "b.txt").rows == run.rows


def test_of_two_timed_reviews_the_newer_wins_in_either_order(results, analyze):
    for day, label in ((1, "General"), (2, "Implicit")):
        cells = {"corrected_evasion": label, "reviewed_at": f"2020-01-0{day}T09:00:00Z"}
        write_csv(Path(f"{day}.csv"), [results[0] | cells])
    for first, second in ("12", "21"):
        run = analyze("a.csv", "--corrections", f"{first}.csv", "--corrections", f"{second}.csv", "--json")
        assert json.loads(run.out.splitlines()[0])["corrected_evasion"] == "Implicit"


@pytest.mark.parametrize(
    ("months", "expected"),
    [([3, 2, 1], [2]), ([2, 1, 3], [2]), ([2, 3], [2]), ([9, 1, 2, 3], [2]), ([1, 3], []), ([7, 8, 9], [])],
)
@pytest.mark.parametrize("kept", [slice(None), slice(1, 2)], ids=["every row", "that row alone"])
def test_a_correction_stays_with_its_date_when_a_table_is_edited(analyze, months, expected, kept):
    def table(months):
        same = [PAIRS[1] | {"date": f"2031-0{month}-01"} for month in months]
        return write_csv(Path("table.csv"), [*same, PAIRS[0], PAIRS[2]])

    analyze(table([1, 2, 3]), "-o", "first.csv")
    rows = read_csv(Path("first.csv"))
    rows[1]["corrected_evasion"] = "Implicit"
    run = analyze(table(months), "--corrections", write_csv(Path("mine.csv"), rows[kept]), "-o", "again.csv")
    dates = [row["date"] for row in read_csv(Path("again.csv")) if row["corrected_evasion"]]
    assert dates == [f"2031-0{month}-01" for month in expected]
    assert ("matches no row" in run.err) == (not expected)


def test_dates_that_a_spreadsheet_rewrote_do_not_lose_a_correction(analyze):
    table = write_csv(Path("table.csv"), [PAIRS[1] | {"date": f"2031-0{month}-01"} for month in (1, 2)])
    analyze(table, "-o", "first.csv")
    first, second = read_csv(Path("first.csv"))
    saved = [first | {"date": "1/1/2031"}, second | {"date": "2/1/2031", "corrected_evasion": "Implicit"}]
    analyze(table, "--corrections", write_csv(Path("mine.csv"), saved), "-o", "again.csv")
    assert [row["corrected_evasion"] for row in read_csv(Path("again.csv"))] == ["", "Implicit"]

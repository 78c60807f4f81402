"""What `analyze` reads, and what it does about inputs that it cannot read."""

import json
import os
from pathlib import Path

import docx
import pytest
from keywords import PAIRS, TRANSCRIPT, read_csv, write_csv

TURNS = [
    dict(zip(("speaker", "text"), paragraph.strip().split(": "), strict=True))
    for paragraph in TRANSCRIPT.split("\n\n")
]
LABELS = ["Explicit", "Declining to answer", "Dodging"]


def printed(run):
    return [json.loads(line) for line in run.out.splitlines()]


def write_docx(path):
    document = docx.Document()
    for paragraph in TRANSCRIPT.split("\n\n"):
        document.add_paragraph(paragraph.strip())
    document.save(path)


KINDS = {
    "pairs": lambda path: write_csv(path, PAIRS),
    "pairs as JSON Lines": lambda path: path.write_text("\n".join(map(json.dumps, PAIRS))),
    "pairs as JSON": lambda path: path.write_text(json.dumps(PAIRS, indent=1)),
    "turns": lambda path: write_csv(path, TURNS),
    "turns as JSON Lines": lambda path: path.write_text("\n".join(map(json.dumps, TURNS))),
    "recognised speech": lambda path: path.write_text(json.dumps({"segments": TURNS})),
    "text": lambda path: path.write_text(TRANSCRIPT),
    "DOCX": write_docx,
}


@pytest.mark.parametrize("name", ["input", "input.txt", "input.csv"])
@pytest.mark.parametrize("kind", KINDS)
def test_the_kind_of_input_is_known_by_its_content(analyze, kind, name):
    KINDS[kind](Path(name))
    assert [row["evasion"] for row in printed(analyze(name, "--json"))] == LABELS


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("a.csv", "Frage,Antwort\nQ: Why?,A: No.\n", "no question column among 'Frage', 'Antwort'"),
        ("a.txt", "question,notes\nWhy?,None.\n", "no answer column"),
        ("a.txt", "question,answer\nWhy?,Well, no.\n", "row 2: 3 cells"),
        ("a.jsonl", '{"question": "Why?", "notes": "None."}\n', "no answer column"),
        ("a.jsonl", '# May\n{"question": "Why?", "answer": "No."}\n', "line 1: not valid JSON"),
        ("a.csv", "", "empty"),
        ("a.csv", "\0\1\2\3" * 50, "binary"),
    ],
)
def test_a_bad_input_gives_its_cause_and_no_results(analyze, name, text, cause):
    Path(name).write_bytes(text.encode("latin-1"))
    Path("out.csv").write_text("earlier")
    run = analyze(name, "-o", "out.csv")
    assert (run.code, run.out, Path("out.csv").read_text()) == (1, "", "earlier")
    assert len(run.err.splitlines()) == 1
    assert name in run.err and cause in run.err


def test_a_table_gives_one_row_for_each_of_its_own(analyze):
    rows = [PAIRS[0], {"question": "Why?"}, {"answer": "No."}, {"question": "Thanks.", "answer": "Yes."}]
    write_csv(Path("a.csv"), [row | {"ID": n, "date": "May"} for n, row in enumerate(rows)])
    found = printed(analyze("a.csv", "--json"))
    assert [row["status"] for row in found] == ["classified", "no_answer", "no_question", "classified"]
    assert [(row["input_ID"], row["date"]) for row in found] == [(str(n), "May") for n in range(4)]
    assert [row["clarity"] for row in found] == ["Clear Reply", None, None, "Clear Reply"]


def test_options_name_columns_and_people(analyze):
    write_csv(Path("a.csv"), [{"Frage": "Why?", "Antwort": "Yes.", "Wer": "Ann"}])
    options = ["--question-column", "Frage", "--answer-column", "Antwort", "--speaker-column", "Wer"]
    assert [row["speaker"] for row in printed(analyze("a.csv", *options, "--json"))] == ["Ann"]
    Path("b.txt").write_text(TRANSCRIPT)
    rows = printed(analyze("b.txt", "--alias", "MAYOR QUILL=Ada Quill", "--answerer", "Quill", "--json"))
    assert {row["speaker"] for row in rows} == {"Ada Quill"}
    assert "LABEL=NAME" in analyze("b.txt", "--alias", "Quill").err


def test_one_bad_file_is_reported_and_the_rest_go_on(analyze):
    write_csv(Path("in/a.csv"), PAIRS)
    late_fault = "question,answer\n" + "Why?,Yes.\n" * 100 + 'Who?,"Cut sh'
    Path("in/b.csv").write_text(late_fault)
    Path("in/c.txt").write_text(TRANSCRIPT)
    run = analyze("in", "gone.txt", "*.nothing", "-o", "out.csv", "-o", "out.html")
    assert run.code == 1
    assert [row["source"] for row in read_csv(Path("out.csv"))] == ["a.csv"] * 3 + ["c.txt"] * 3
    for words in (
        "b.csv, row 102",
        "gone.txt: no such file",
        "*.nothing: no files",
        "Read 3 of 4",
        "incomplete",
    ):
        assert words in run.err
    assert "b.csv: could not be read" in Path("out.html").read_text()


def test_folders_and_patterns_give_each_file_once_under_a_name_of_its_own(analyze):
    for name in ("in/may/a.csv", "in/june/a.csv", "in/b[1].csv", "in/.hidden/c.csv", "in/~$b.csv"):
        write_csv(Path(name), PAIRS[:1])
    run = analyze("in/**/a.csv", "in", "in/b[1].csv", "--json")
    assert [row["source"] for row in printed(run)] == ["june/a.csv", "may/a.csv", "b[1].csv"]


def test_a_rerun_does_not_read_the_results_that_it_left_in_the_folder(analyze):
    write_csv(Path("in/a.csv"), PAIRS)
    for _ in range(2):
        assert analyze("in", "-o", "in/out.csv", "-o", "in/out.html").code == 0
        assert len(read_csv(Path("in/out.csv"))) == 3


def test_a_failed_row_is_kept_and_makes_the_exit_non_zero(analyze):
    write_csv(Path("a.csv"), [*PAIRS, {"question": "Why?", "answer": "FAIL"}])
    run = analyze("a.csv", "-o", "out.csv")
    assert run.code == 1
    assert "1 row of 4 failed" in run.err and "a.csv, row 5: It could not tell." in run.err
    assert [(row["status"], row["clarity"]) for row in read_csv(Path("out.csv"))][3] == ("failed", "")


def test_a_transcript_without_questions_says_so_and_shows_no_rate(analyze):
    Path("a.txt").write_text(
        "MAYOR QUILL: The pier is open.\n\nMS THORN: That is good news for the town.\n" * 3
    )
    run = analyze("a.txt", "-o", "out.csv", "-o", "out.parquet", "-o", "out.xlsx")
    assert (run.code, read_csv(Path("out.csv"))) == (0, [])
    assert "no questions" in run.out.lower() and "%" not in run.out


def test_a_document_over_the_limit_is_refused(analyze):
    with Path("a.txt").open("w") as file:
        file.writelines([TRANSCRIPT * 1000] * (50_000 // len(TRANSCRIPT) + 1))
    run = analyze("a.txt")
    assert run.code == 1 and "50 MB" in run.err


def test_a_name_may_start_with_a_tilde(analyze):
    assert len(printed(analyze(write_csv(Path("~draft.csv"), PAIRS), "--json"))) == 3
    assert "no such file" in analyze("~gone.csv").err


@pytest.mark.parametrize("by_the_shell", [False, True])
def test_what_nonanswer_left_beside_a_transcript_is_not_counted_again(command, by_the_shell):
    Path("in").mkdir()
    Path("in/talk.txt").write_text(TRANSCRIPT)
    Path("in/~$talk.docx").write_text("locked")
    command("parse", "in/talk.txt", "-o", "in/a.jsonl")
    command("analyze", "in/talk.txt", "-o", "in/results.csv", "-o", "in/report.html")
    rates = [f"--output=in/rates.{suffix}" for suffix in ("csv", "jsonl", "svg", "html")]
    assert command("compare", "in/results.csv", "--by", "speaker", *rates).code == 0
    run = command("analyze", *(sorted(Path("in").iterdir()) if by_the_shell else ["in"]), "--json")
    assert (run.code, [row["source"] for row in printed(run)]) == (0, ["talk.txt"] * 3)
    assert "not a transcript" in command("analyze", "in/report.html").err


def test_turns_and_results_of_other_inputs_are_read(command):
    Path("talk.txt").write_text(TRANSCRIPT)
    write_csv(Path("in/a.csv"), PAIRS)
    command("parse", "talk.txt", "-o", "in/turns.jsonl")
    run = command("analyze", "in", "-o", "results.csv", "--json")
    assert [row["source"] for row in printed(run)] == ["a.csv"] * 3 + ["turns.jsonl"] * 3
    run = command("analyze", "results.csv", "talk.txt", "--json")
    assert [row.get("input_source") for row in printed(run)] == [None] * 3 + ["a.csv"] * 3


def test_a_lock_file_among_the_shells_matches_is_passed_over(analyze):
    Path("~$iefing.docx").write_text("locked")
    assert analyze(write_csv(Path("a.csv"), PAIRS), "~$iefing.docx").code == 0


def test_a_copy_of_a_transcript_counts_once_and_its_corrections_reach_the_original(analyze):
    Path("a.txt").write_text(TRANSCRIPT)
    write_docx("copy.docx")
    analyze("copy.docx", "-o", "results.csv")
    fixes = write_csv(
        Path("fixes.csv"), [read_csv(Path("results.csv"))[1] | {"corrected_evasion": "General"}]
    )
    run = analyze("a.txt", "copy.docx", "--corrections", fixes, "--json")
    assert [(row["source"], row["corrected_evasion"]) for row in printed(run)] == [
        ("a.txt", label) for label in (None, "General", None)
    ]
    assert "copy.docx: left out 3 questions that a.txt has too" in run.err


@pytest.mark.parametrize("change", [("QUILL", "THORN"), ("Monday", "Friday")])
def test_two_events_that_ran_to_one_script_both_count(analyze, change):
    Path("a.txt").write_text(TRANSCRIPT)
    Path("b.txt").write_text(TRANSCRIPT.replace(*change))
    assert len(printed(analyze("a.txt", "b.txt", "--json"))) == 6


def test_a_copied_table_keeps_its_rows_and_counts_once(analyze):
    for name, day in (("a.csv", 1), ("b.csv", 1), ("c.csv", 2)):
        write_csv(Path(name), [pair | {"date": f"2030-01-0{day}"} for pair in PAIRS])
    run = analyze("a.csv", "b.csv", "c.csv", "-o", "out.csv")
    assert [row["status"] for row in read_csv(Path("out.csv"))][::3] == [
        "classified",
        "duplicate",
        "classified",
    ]
    assert "Mayor Quill: 4 questions labelled" in run.out and "b.csv: a copy of a.csv" in run.err


def test_a_title_is_one_person_only_in_its_source_unless_it_is_aliased(analyze):
    for name, day in (("a.txt", "Monday"), ("b.txt", "Friday")):
        Path(name).write_text(TRANSCRIPT.replace("MAYOR QUILL", "THE PRESIDENT").replace("Monday", day))
    out = analyze("a.txt", "b.txt").out
    assert "THE PRESIDENT (a.txt): 3 questions" in out and "THE PRESIDENT (b.txt): 3 questions" in out
    assert "Ada Quill: 6 questions" in analyze("a.txt", "b.txt", "--alias", "THE PRESIDENT=Ada Quill").out


def test_a_named_encoding_reaches_every_command(command):
    Path("a.txt").write_bytes(TRANSCRIPT.replace("Monday", "Иван’s day").encode("cp1251"))
    Path("b.csv").write_bytes("question,answer\nWhen?,On Иван’s day.\n".encode("cp1251"))
    rows = printed(command("analyze", "a.txt", "b.csv", "--encoding", "cp1251", "--json"))
    assert ["Иван’s" in row["answer"] for row in rows] == [True, False, False, True]
    assert "Иван’s" in command("parse", "a.txt", "--encoding", "cp1251").out
    reply = os.fsdecode("I will sign it on Иван’s day.".encode("cp1251"))
    [row] = printed(command("ask", "When?", reply, "--encoding", "cp1251", "--json"))
    assert row["answer"] == "I will sign it on Иван’s day."


def test_another_transcribers_copy_adds_only_the_question_that_the_first_lacks(analyze):
    text = "".join(
        f"Q: When will the {place} reopen?\n\nMAYOR QUILL: We hope to have the {place} open by the end of "
        f"the summer, once the builders have finished and the inspectors have been round the {place}.\n\n"
        for place in ("pier", "school", "clinic", "library", "market")
    )
    Path("a.txt").write_text(text)
    copy = text.replace("have the pier open", "have, uh, the pier open")
    Path("b.txt").write_text(f"{copy}Q: Will you resign?\n\nMAYOR QUILL: No, I will not.\n")
    rows = printed(analyze("a.txt", "b.txt", "--json"))
    assert [row["question"] for row in rows if row["source"] == "b.txt"] == ["Will you resign?"]
    assert len(rows) == 6

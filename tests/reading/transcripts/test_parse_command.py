import json

TALK = "Briefing\n\nQ: Will you [bold]close\x1b[2J it?\nLEE: I’m not closing it.\nQ: Will you resign?\n"


def test_parse_shows_how_it_read_and_writes_turns(cli, tmp_path):
    (tmp_path / "talk.txt").write_text(TALK, encoding="utf-8")
    result = cli("parse", "talk.txt", "-o", "turns.jsonl", "--alias", "LEE=Tom Lee")
    assert (result.returncode, result.stderr) == (0, "")
    for shown in ("Q to Tom Lee  (line 3)", "[bold]close", "(no reply)", "Briefing", "Answerers  Tom Lee"):
        assert shown in result.stdout
    assert "\x1b" not in result.stdout
    rows = [json.loads(line) for line in (tmp_path / "turns.jsonl").read_text().splitlines()]
    assert len(rows) == 3
    assert rows[1] == {
        "speaker": "Tom Lee",
        "text": "I’m not closing it.",
        "location": "line 4",
        "role": "answerer",
    }


def test_parse_reads_standard_input_and_warns_on_standard_error(cli):
    result = cli("parse", "-", stdin="Q: Thank you.\nA: Thanks, everyone.\n")
    assert result.returncode == 0
    assert "2 turns and 0 questions" in result.stdout
    assert "stdin: no questions" in result.stderr


def test_parse_lists_the_questions_that_got_no_row(cli):
    talk = (
        "ROSS: Who ordered the review?\nLEE: I did.\nROSS: Did you sign the lease?\nVANE: I will not say.\n"
    )
    shown = cli("parse", "-", "--answerer", "Lee", stdin=talk).stdout
    assert "No row: not put to an answerer (1)\n  line 3  Did you sign the lease?" in shown


def test_a_table_of_pairs_is_sent_to_analyze(cli, tmp_path):
    (tmp_path / "pairs.csv").write_text("question,answer\nWhy?,Because.\n")
    result = cli("parse", "pairs.csv")
    assert result.returncode == 1
    assert "pairs.csv: this table already pairs" in result.stderr

import json

import pytest
from scripted_llm import error
from toy import toy_rows, write_rows

PAIRS = "question,answer,evasion_label\nWill it open?,In June.,Explicit\nWho paid?,No comment.,Declining\n"


@pytest.fixture
def llm(server, tmp_path):
    (tmp_path / "pairs.csv").write_text(PAIRS)
    return ["--model", "llm:scripted", "--base-url", server.url]


def test_a_failed_row_is_kept_reported_and_scored_as_wrong(cli, server, llm):
    server.script = lambda call: "Hard to say." if "Who paid" in call.user else call.reply("Explicit")
    run = cli("analyze", "pairs.csv", "-o", "out.csv", *llm)
    assert run.returncode == 1
    assert "1 row of 2 failed" in run.stderr
    assert "4 calls" in run.stderr

    scores = json.loads(cli("evaluate", "out.csv", "--gold", "pairs.csv", "--json").stdout)["clarity"]
    assert (scores["accuracy"], scores["unlabelled"]) == (0.5, 1)


def test_a_dry_run_sends_and_writes_nothing(cli, server, llm, tmp_path):
    write_rows(tmp_path / "examples.jsonl", toy_rows(9))
    run = cli("analyze", "pairs.csv", "-o", "out.csv", "--dry-run", "--examples", "examples.jsonl", *llm)
    assert run.returncode == 0
    assert f"{2 * (2 + 9)} calls" in run.stdout
    assert server.calls == []
    assert {path.name for path in tmp_path.iterdir()} == {"pairs.csv", "examples.jsonl"}


def test_a_bad_key_is_a_message_and_no_output(cli, server, llm, tmp_path):
    server.script = lambda call: error(401)
    run = cli("analyze", "pairs.csv", "-o", "out.csv", *llm)
    assert run.returncode == 1
    assert "refused the key" in run.stderr.splitlines()[-1]
    assert "Traceback" not in run.stderr
    assert not (tmp_path / "out.csv").exists()


def test_ask_shows_an_llms_reason(cli, server, llm):
    run = cli("ask", "Will it open?", "In June.", "--context", "Good morning. Will it open?", *llm)
    assert run.returncode == 0
    assert "Explicit" in run.stdout
    assert "As scripted." in run.stdout
    assert server.calls[0].items[0]["context"] == "Good morning. Will it open?"


def test_ask_fails_when_the_llm_does(cli, server, llm):
    server.script = lambda call: ""
    run = cli("ask", "Will it open?", "In June.", "--json", *llm)
    assert (run.returncode, json.loads(run.stdout)["status"]) == (1, "failed")
    assert "the reply was empty" in run.stderr


def test_a_cascades_share_is_of_the_whole_run(cli, server, llm, toy_model, tmp_path):
    write_rows(tmp_path / "toy.jsonl", toy_rows(100))
    cascade = ["--strategy", "cascade", "--local-model", toy_model, "--share", 0.1, "--sure-from", 1]
    rows = list(map(json.loads, cli("analyze", "toy.jsonl", "--json", *llm, *cascade).stdout.splitlines()))
    assert [row["model"].startswith("llm:") for row in rows].count(True) == 10
    assert [row["model"].startswith("toy@") for row in rows].count(True) == 90

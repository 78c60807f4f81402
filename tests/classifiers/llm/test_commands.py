import json

import pytest
from scripted_llm import error
from toy import FUSED, RECIPE, toy_rows, train_task, write_rows, write_task
from typer.testing import CliRunner

from nonanswer import analyze, load
from nonanswer.cli.main import app
from nonanswer.training.data.annotations import read_evidence_start, read_second_choice, read_training_rows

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


def test_a_reply_is_one_call_however_far_apart_its_questions_stand(server, judge):
    table = [
        {
            "question": f"{word} will ward {n} open?",
            "context": "When? Why?",
            "answer": f"Ward {n} opens in June.",
        }
        for word in ("When", "Why")
        for n in range(20)
    ]
    classifier = judge(workers=1)
    assert classifier.rows_at_once < 20
    assert [v.exchange.question for v in analyze(table, classifier)] == [row["question"] for row in table]
    assert [len(call.items) for call in server.calls] == [2] * 20


def test_an_llms_results_teach_a_local_model_in_two_commands(server, llm, tmp_path, monkeypatch):
    taught = {"We met the staff. It opens in June.": "Dodging", "We met the staff. No comment.": "Implicit"}
    pairs = [
        {"question": f"Will ward {n} open?", "answer": f"Ward {n} is busy. {answer}"}
        for n in range(30)
        for answer in taught
    ]

    def teacher(call):
        if "Ward 0 " in call.user:
            return "Hard to say."
        return call.reply(lambda item: taught[item["answer"].split(". ", 1)[1]], sentence=3, second="General")

    server.script = teacher
    monkeypatch.chdir(tmp_path)
    write_rows(tmp_path / "mine.jsonl", pairs)
    start = train_task(write_task(tmp_path, "t5", RECIPE + FUSED))

    def run(*arguments):
        return CliRunner().invoke(app, list(map(str, arguments)))

    assert "2 rows of 60 failed" in run("analyze", "mine.jsonl", "-o", "llm.csv", *llm).stderr
    train = ["train", "--data", "llm.csv", "--from", start, "-o", "my-model"]
    assert "the model's own" in str(run(*train).exception)
    assert run(*train, "--model-labels").exit_code == 0

    rows = [row for row in read_training_rows("llm.csv", model_labels=True) if row.evasion]
    assert [row.evasion for row in rows] == list(taught.values()) * 29
    assert {read_second_choice(row.exchange) for row in rows} == {"General"}
    evidence = {row.exchange.answer[read_evidence_start(row.exchange) :] for row in rows}
    assert evidence == {"It opens in June.", "No comment."}

    def belief(model):
        verdicts = load(model).classify(row.exchange for row in rows)
        return sum(verdict.probabilities[row.evasion] for verdict, row in zip(verdicts, rows, strict=True))

    assert belief("my-model") > len(rows) / 2 > belief(start)

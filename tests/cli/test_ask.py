import json
import re

import pytest
from typer.testing import CliRunner

from nonanswer.cli.main import app
from nonanswer.errors import NonanswerError
from nonanswer.records import COLUMNS

QUESTION = "Will you fund the bridge?"


def ask(*arguments):
    return CliRunner().invoke(app, ["ask", *map(str, arguments)], catch_exceptions=False)


def test_a_local_model_answers_without_the_heavy_libraries(cli, toy_model):
    run = cli("ask", QUESTION, "No comment.", "--model", toy_model, env={"PYTHONPROFILEIMPORTTIME": "1"})
    assert run.returncode == 0
    assert "Declining to answer" in run.stdout
    imported = set(re.findall(r"\| +(\w+)$", run.stderr, re.MULTILINE))
    assert "onnxruntime" in imported
    assert not imported & {"openai", "httpx2", "pyarrow", "torch", "jinja2", "openpyxl", "huggingface_hub"}


@pytest.mark.parametrize("answer", ["-No comment.", "-- well, no", "--no=never", "- Yes.", "-5", "--- h"])
def test_an_answer_may_start_with_a_dash(toy_model, answer):
    row = json.loads(ask(QUESTION, answer, "--json", "--model", toy_model).stdout)
    assert (tuple(row), row["answer"], row["status"]) == (COLUMNS, answer, "classified")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([" ", "No."], "The question is empty"),
        ([QUESTION, ""], "The answer is empty"),
        ([QUESTION, "No.", "--workers", 4], "--workers is for an LLM"),
        ([QUESTION, "No.", "--dry-run"], "--dry-run is for an LLM"),
    ],
)
def test_a_mistake_is_named(toy_model, arguments, message):
    with pytest.raises(NonanswerError, match=message):
        ask(*arguments, "--model", toy_model)


def test_a_mistyped_option_is_not_swallowed():
    run = ask(QUESTION, "No.", "--jsno")
    assert run.exit_code == 2
    assert "--jsno" in run.stderr

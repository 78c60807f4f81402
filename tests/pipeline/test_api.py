"""`nonanswer.analyze`, and the real command line with the default model."""

import json
import subprocess
import sys
from pathlib import Path

import pandas
import pyarrow as pa
import pytest
from keywords import PAIRS, TRANSCRIPT, Keywords, read_csv, write_csv

import nonanswer


@pytest.mark.parametrize(
    "source",
    [
        lambda: PAIRS,
        lambda: ((pair["question"], pair["answer"]) for pair in PAIRS),
        lambda: [nonanswer.Exchange(**pair) for pair in PAIRS],
        lambda: pandas.DataFrame(PAIRS),
        lambda: pa.Table.from_pylist(PAIRS),
        lambda: write_csv(Path("a.csv"), PAIRS),
        lambda: [str(write_csv(Path("a.csv"), PAIRS))],
    ],
)
def test_paths_and_rows_give_the_same_verdicts(source):
    frame = nonanswer.analyze(source(), Keywords()).to_pandas()
    assert list(frame.evasion) == ["Explicit", "Declining to answer", "Dodging"]
    assert list(frame.id) == [nonanswer.Exchange(**pair).id for pair in PAIRS]


def test_a_dataframes_missing_values_are_not_words():
    frame = pandas.DataFrame({"question": ["Why?"] * 3, "answer": [pandas.NA, float("nan"), "No."]})
    assert [each.status for each in nonanswer.analyze(frame, Keywords())] == ["no_answer"] * 2 + [
        "classified"
    ]


def test_no_rows_give_an_empty_frame():
    assert nonanswer.analyze([], Keywords()).to_pandas().clarity.empty


def test_a_bad_input_is_an_error_alone_and_a_warning_among_others():
    with pytest.raises(nonanswer.NonanswerError, match="no such file"):
        nonanswer.analyze("gone.csv", Keywords())
    with pytest.raises(nonanswer.NonanswerError, match="no answer column"):
        nonanswer.analyze([{"question": "Why?"}], Keywords())
    with pytest.warns(UserWarning, match="no such file"):
        assert len(nonanswer.analyze(["gone.csv", write_csv(Path("a.csv"), PAIRS)], Keywords())) == 3


def test_importing_the_package_loads_nothing_else():
    code = "import sys, nonanswer; print(*[m for m in sys.modules if m.startswith(('nonanswer', 'numpy'))])"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).split() == ["nonanswer"]


def test_the_command_and_the_library_agree_with_the_default_model(cli):
    Path("a.txt").write_text(TRANSCRIPT)
    done = cli("analyze", "a.txt", "-o", "out.jsonl", "--threads", 1)
    assert done.returncode == 0, done.stderr
    rows = [json.loads(line) for line in Path("out.jsonl").read_text().splitlines()]
    assert [row["clarity"] for row in rows[:2]] == ["Clear Reply", "Clear Non-Reply"]
    assert rows == nonanswer.analyze("a.txt", nonanswer.load()).to_rows()


@pytest.mark.parametrize("text", [TRANSCRIPT, "\n".join(map(json.dumps, PAIRS))], ids=["transcript", "table"])
def test_standard_input(cli, text):
    done = cli("analyze", "-", "-o", "out.csv", stdin=text)
    assert done.returncode == 0, done.stderr
    assert [(row["source"], row["status"]) for row in read_csv(Path("out.csv"))] == [
        ("stdin", "classified")
    ] * 3

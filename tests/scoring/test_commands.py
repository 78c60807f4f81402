"""`evaluate` and `submit` on the command line."""

import json
import zipfile

import pytest
from coded_samples import make_results
from sklearn.metrics import cohen_kappa_score

import nonanswer
from nonanswer.errors import NonanswerError
from nonanswer.reading.labelled import read_predictions
from nonanswer.scoring.submission import write_submission
from nonanswer.taxonomy import CLARITY_OF

RESULTS = """id,question,status,model,clarity,evasion,corrected_evasion
qa-1,Is the bridge safe?,classified,tiny,Clear Reply,Explicit,General
qb-1,Who signed?,classified,tiny,Ambivalent,Partial/half-answer,
qc-1,When does it open?,classified,tiny,Clear Non-Reply,Claims ignorance,Claims ignorance
"""
GOLD = """question,annotator1,annotator2,clarity_label
Is the bridge safe?,Explicit,Implicit,Clear Reply
Who signed?,General,General,Ambivalent Reply
When does it open?,Claims ignorance,Claims ignorance,Clear Non-Reply
"""


@pytest.fixture(autouse=True)
def files(tmp_path):
    (tmp_path / "results.csv").write_text(RESULTS)
    (tmp_path / "gold.csv").write_text(GOLD)
    (tmp_path / "[red]other.txt").write_text("Explicit\nGeneral\nDodging\n")


def test_evaluate_json(cli):
    run = cli("evaluate", "results.csv", "--gold", "gold.csv", "--against", "[red]other.txt", "--json")
    scores = json.loads(run.stdout)
    assert scores["clarity"]["f1"] == 1
    evasion = [scores["evasion"][name] for name in ("official_f1", "f1_avg", "acc_match")]
    assert evasion == pytest.approx([2 / 4, (2 / 4 + 1 / 5) / 2, 2 / 3])
    assert scores["against"]["clarity"]["accuracy"]["difference"] == pytest.approx(1 / 3)


def test_evaluate_prints_every_table_even_in_ascii(cli):
    arguments = ["results.csv", "--gold", "gold.csv", "--against", "[red]other.txt"]
    run = cli("evaluate", *arguments, env={"PYTHONIOENCODING": "ascii"})
    text = " ".join(run.stdout.replace("|", " ").split())
    for expected in (
        "Macro-F1 1.0000",
        "F1avg 0.3500",
        "Fleiss' kappa",
        "Against [red]other.txt",
        "seed:12345",
    ):
        assert expected in text


def test_corrected_results_are_gold_for_the_corrected_rows_only(cli):
    text = " ".join(cli("evaluate", "results.csv", "--gold", "results.csv").stdout.split())
    assert "Scored on the 2 of 3 predictions" in text
    assert "Accuracy 0.5000" in text
    assert "Cohen's kappa 0.3333" in text


def test_one_coder_is_scored_against_another_on_the_rows_that_both_coded():
    results, truth = make_results(100)
    drawn = nonanswer.sample(results, 40).rows
    ana = [row | {"coded_clarity": CLARITY_OF[truth[row["id"]]]} for row in drawn]
    ben = [row | {"coded_clarity": "Ambivalent", "answer": "Mangled"} for row in ana[:10]] + ana[10:30]
    scores = nonanswer.evaluate(ben[::-1] + drawn[30:35], ana, resamples=100)
    expected = cohen_kappa_score(*([row["coded_clarity"] for row in rows] for rows in (ben, ana[:30])))
    assert (scores.clarity.rows, scores.clarity.unlabelled, scores.evasion) == (30, 0, None)
    assert scores.clarity.kappa == pytest.approx(expected)
    assert nonanswer.evaluate(results, ana, resamples=100).clarity.rows == 40


def test_submit_writes_the_models_labels_and_the_same_bytes_again(cli, tmp_path):
    assert cli("submit", "results.csv", "--task", 2, "-o", "two.zip").returncode == 0
    with zipfile.ZipFile(tmp_path / "two.zip") as archive:
        assert archive.namelist() == ["prediction"]
        assert archive.read("prediction") == b"Explicit\nPartial/half-answer\nClaims ignorance\n"
    write_submission(read_predictions(tmp_path / "results.csv"), 2, tmp_path / "again.zip")
    assert (tmp_path / "again.zip").read_bytes() == (tmp_path / "two.zip").read_bytes()


def test_task_one_follows_from_evasion_labels(tmp_path):
    write_submission(read_predictions(tmp_path / "[red]other.txt"), 1, tmp_path / "one.zip")
    with zipfile.ZipFile(tmp_path / "one.zip") as archive:
        assert archive.read("prediction") == b"Clear Reply\nAmbivalent\nAmbivalent\n"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Explicit\n\nGeneral\n", r"row 2: no evasion label \(1 of 3"),
        ("id,evasion\n1,Explicit\n2,\n", "row 3: no evasion label"),
        ("Ambivalent\nClear Reply\n", "no evasion labels"),
    ],
)
def test_submit_refuses_gaps(tmp_path, text, message):
    (tmp_path / "gaps.txt").write_text(text)
    with pytest.raises(NonanswerError, match=message):
        write_submission(read_predictions(tmp_path / "gaps.txt"), 2, tmp_path / "out.zip")
    assert not (tmp_path / "out.zip").exists()


def test_submit_never_overwrites_its_input(cli, tmp_path):
    run = cli("submit", "results.csv", "--task", 1, "-o", "results.csv")
    assert (run.returncode, (tmp_path / "results.csv").read_text()) == (1, RESULTS)

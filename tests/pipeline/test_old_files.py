"""Files that version 0.1.0 wrote, whose reader cut some of these rows otherwise."""

import shutil
from pathlib import Path

import pytest
from keywords import Keywords, read_csv, write_csv

import nonanswer
from nonanswer.reading.labelled import read_labelled
from nonanswer.reading.results import read_results

OLD = Path(__file__).parent / "written_by_0.1.0"
INPUTS = [f"{name}.txt" for name in ("footer", "gdp", "list", "witness", "yeah", "briefing")]
STORED = read_csv(OLD / "report-corrections.csv")
TABLES = [f"results.{suffix}" for suffix in ("csv", "xlsx", "jsonl", "parquet")]

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


@pytest.fixture(scope="module")
def exchanges():
    return [
        each
        for name in INPUTS
        for each in nonanswer.analyze(OLD / name, Keywords()).transcripts[name].exchanges
    ]


@pytest.mark.parametrize("name", ["report-corrections.csv", *TABLES])
def test_every_correction_finds_its_row(exchanges, name):
    results = nonanswer.analyze(exchanges, Keywords(), corrections=OLD / name)
    assert [
        (v.exchange.source, v.exchange.location, v.corrected_evasion) for v in results if v.review.label
    ] == [(row["source"], row["location"], row["corrected_evasion"]) for row in STORED]
    assert not any("not used" in warning for warning in results.warnings)


@pytest.mark.parametrize("name", TABLES)
def test_results_open_whole(name):
    labels = [row["corrected_evasion"] for row in STORED]
    assert [row["corrected_evasion"] for row in read_results(OLD / name) if row["clarity"]] == labels
    assert [row.evasion for row in read_labelled(OLD / name) if row.evasion] == labels


def test_a_renamed_transcript_keeps_its_corrections():
    shutil.copy(OLD / "briefing.txt", "renamed.txt")
    results = nonanswer.analyze("renamed.txt", Keywords(), corrections=OLD / "report-corrections.csv")
    assert sum(bool(each.review.label) for each in results) == sum(
        r["source"] == "briefing.txt" for r in STORED
    )


@pytest.mark.parametrize("name", ["report.html", "results.xlsx"])
def test_an_old_output_is_replaced_only_by_a_run_that_has_its_corrections(exchanges, name):
    shutil.copy(OLD / name, name)
    with pytest.raises(nonanswer.NonanswerError, match="holds a correction"):
        nonanswer.analyze(exchanges, Keywords()).save(name)
    nonanswer.analyze(exchanges, Keywords(), corrections=OLD / "report-corrections.csv").save(name)
    assert Path(name).read_bytes() != (OLD / name).read_bytes()


def test_wrong_reply_does_not_follow_a_question_to_its_right_reply(exchanges):
    [nod] = [row for row in STORED if row["answer"] == "Yeah."]
    write_csv(Path("fixes.csv"), [nod | {"review_status": "wrong reply"}])
    results = nonanswer.analyze(exchanges, Keywords(), corrections="fixes.csv")
    assert not any(each.review_status for each in results) and "matches no row" in results.warnings[0]

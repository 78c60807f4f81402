"""The reader asks the default model about doubtful questions, and the run pays for each only once."""

from pathlib import Path

import pytest
from keywords import TRANSCRIPT, Keywords

import nonanswer
from nonanswer.classifiers.encoder.model import Encoder
from nonanswer.reading.transcripts import read_transcript

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

CLIP = "\n(BEGIN VIDEO CLIP)\n\nMS THORN: Will the zebrawood pier ever open?\n\n(END VIDEO CLIP)\n"


@pytest.fixture(scope="module")
def model():
    return nonanswer.load(threads=1)


@pytest.fixture
def passes(monkeypatch):
    """The question of each pass of the real model, on a transcript whose every question is in doubt."""
    Path("a.txt").write_text(TRANSCRIPT)
    monkeypatch.setattr("nonanswer.reading.transcripts.exchanges.thresholds.SURE", float("inf"))
    seen, judge = [], Encoder.judge

    def counted(self, exchanges):
        seen.extend(each.question for each in exchanges)
        return judge(self, exchanges)

    monkeypatch.setattr(Encoder, "judge", counted)
    return seen


def test_the_readers_verdicts_are_the_labels(model, passes):
    stages = []
    results = nonanswer.analyze("a.txt", model, progress=lambda *at: stages.append(at))
    assert passes == [each.exchange.question for each in results] and len(results) == 3
    assert stages[:2] == [("Reading", 0, 3), ("Reading", 3, 3)]
    assert results == model.classify(each.exchange for each in results)
    assert [each.evidence_location for each in results] == ["line 5", "line 9", "line 13"]


def test_another_model_labels_the_same_rows_itself(passes):
    other = Keywords()
    results = nonanswer.analyze("a.txt", other)
    assert {each.model for each in results} == {"keywords"}
    assert other.judged == list(read_transcript(Path("a.txt")).exchanges)


def test_a_run_that_is_interrupted_while_reading_resumes(model, passes, monkeypatch):
    def interrupt(stage, done, total):
        if done:
            raise KeyboardInterrupt

    monkeypatch.setattr(model, "rows_at_once", 2)
    with pytest.raises(KeyboardInterrupt):
        nonanswer.analyze("a.txt", model, progress=interrupt)
    assert len(passes) == 2
    assert (len(nonanswer.analyze("a.txt", model)), len(passes)) == (3, 3)
    assert list(Path(".cache").iterdir()) == []


def test_what_got_no_row_is_counted_and_placed_but_not_quoted(analyze):
    unnamed = {"speaker": "", "text": "Somebody said this, and nobody knows who it was."}
    turns = [dict(zip(unnamed, each.strip().split(": "), strict=True)) for each in TRANSCRIPT.split("\n\n")]
    results = nonanswer.analyze([unnamed, *turns], Keywords())
    assert [(part.source, part.location, part.text) for part in results.unread] == [
        ("rows", "row 1", unnamed["text"])
    ]
    assert any("1 part went unread: rows, row 1" in each for each in results.warnings)
    Path("a.txt").write_text(TRANSCRIPT + CLIP)
    [missed] = nonanswer.analyze("a.txt", Keywords()).missed
    assert (missed.exchange.question, missed.why) == (
        "Will the zebrawood pier ever open?",
        "in a played clip",
    )
    run = analyze("a.txt")
    assert "1 likely question got no row: a.txt, line 17" in run.err and "zebrawood" not in run.err

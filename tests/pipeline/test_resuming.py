import shutil
from pathlib import Path

import pytest
from keywords import Keywords, write_csv

ROWS = [{"question": f"Is pier {n} safe?", "answer": f"Yes, zebrawood holds {n}."} for n in range(12)]
JOURNAL = Path(".cache/unfinished.sqlite")


class Interrupted(Keywords):
    def judge(self, exchanges):
        if len(self.judged) >= 8:
            raise KeyboardInterrupt
        return super().judge(exchanges)


class Retrained(Keywords):
    fingerprint = "retrained"


@pytest.fixture
def interrupted(analyze):
    run = analyze(write_csv(Path("a.csv"), ROWS), "-o", "out.csv", model=Interrupted())
    assert run.code != 0 and not Path("out.csv").exists()


@pytest.mark.usefixtures("interrupted")
def test_a_rerun_does_only_the_rest_and_gives_the_same_file(analyze):
    run = analyze("a.csv", "-o", "out.csv")
    assert len(run.judged) == 4 and "had labelled 8 rows" in run.err
    assert len(analyze("a.csv", "-o", "whole.csv").judged) == 12
    assert Path("out.csv").read_bytes() == Path("whole.csv").read_bytes()


@pytest.mark.usefixtures("interrupted")
def test_another_model_reuses_nothing(analyze):
    assert len(analyze("a.csv", model=Retrained()).judged) == 12


@pytest.mark.usefixtures("interrupted")
def test_a_row_that_has_changed_is_done_again(analyze):
    write_csv(
        Path("a.csv"), [ROWS[0] | {"answer": "No comment."}, ROWS[1] | {"context": "Hello."}, *ROWS[2:8]]
    )
    assert [each.location for each in analyze("a.csv").judged] == ["row 2", "row 3"]


@pytest.mark.usefixtures("interrupted")
def test_no_text_is_stored_and_nothing_is_left_once_finished(analyze):
    assert b"zebrawood" not in JOURNAL.read_bytes() and b"pier" not in JOURNAL.read_bytes()
    analyze("a.csv")
    assert list(JOURNAL.parent.iterdir()) == []


def test_a_finished_run_leaves_nothing_in_the_home_folder(analyze, monkeypatch, tmp_path):
    (home := tmp_path / "home").mkdir()
    monkeypatch.setenv("HOME", str(home))
    for name in ("NONANSWER_CACHE", "XDG_CACHE_HOME"):
        monkeypatch.delenv(name, raising=False)
    assert analyze(write_csv(Path("a.csv"), ROWS), model=Interrupted()).code != 0
    assert analyze("a.csv", "-o", "out.csv").code == 0
    assert [path for path in home.rglob("*") if path.is_file()] == []
    shutil.rmtree(home / ".cache")
    assert (analyze("a.csv").code, list(home.iterdir())) == (0, [])


def test_a_damaged_journal_does_not_stop_a_run(analyze):
    JOURNAL.parent.mkdir()
    JOURNAL.write_text("not a database" * 99)
    run = analyze(write_csv(Path("a.csv"), ROWS))
    assert (run.code, len(run.judged), run.err.count("cannot be used")) == (0, 12, 1)

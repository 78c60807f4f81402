from itertools import repeat

import pytest
from sample_verdicts import FILLER, MEASUREMENTS, SOURCE, VERDICTS, verdict

from nonanswer.errors import NonanswerError
from nonanswer.reporting.html.private_paths import short_names, without_folders
from nonanswer.reporting.html.report import write_page


@pytest.fixture
def html(tmp_path):
    def render(verdicts, measurements=MEASUREMENTS, warnings=()):
        write_page(verdicts, tmp_path / "report.html", measurements, warnings)
        return (tmp_path / "report.html").read_text(encoding="utf-8")

    return render


def test_an_unmeasured_model_is_said_to_be_so(html):
    assert "has not been measured" in html(VERDICTS, [])
    assert "has not been measured" not in html(VERDICTS)


def test_a_page_without_questions_has_warnings_and_no_rates(html):
    page = html([], warnings=["scan.pdf: this is a scan."])
    assert "this is a scan" in page
    assert "<table" not in page


def test_a_page_past_the_limit_is_refused_without_reading_on(tmp_path):
    with pytest.raises(NonanswerError, match="at most 5,000 questions"):
        write_page(repeat(VERDICTS[0]), tmp_path / "report.html", [])
    assert list(tmp_path.iterdir()) == []


def test_evidence_that_hides_a_break_is_not_quoted(html):
    page = html([verdict("Did you?", f"I did\n\nnot. {FILLER * 2}", "Explicit", evidence="I did not.")])
    assert "I did not." not in page
    assert "I did […] not." in page


def test_two_short_replies_that_happen_to_match_stay_apart(html):
    rows = [verdict(f"Did you go on day {n}?", "No.", "Explicit", location=f"row {n}") for n in (1, 2)]
    assert html(rows).count("<article") == 2


def test_each_event_of_a_table_has_a_strip(html):
    rows = [verdict("Will you?", "No.", "Explicit", location=f"row {n}", extra={"date": n}) for n in (2, 3)]
    page = html(rows)
    assert page.count('class="strip"') == 2
    assert "<h3>harbour.txt, from row 3</h3>" in page


def test_no_local_folder_is_in_the_page(html):
    failed = verdict(
        "Why?", "So.", status="failed", model="/home/dana/tiny", reason="/home/dana/cache is full"
    )
    warnings = [f"{SOURCE}: two people are called Moss.", r"C:\Users\dana\My Files\scan.pdf: a scan."]
    page = html([*VERDICTS, failed], warnings=warnings)
    assert "dana" not in page
    assert "harbour.txt: two people" in page
    assert "scan.pdf: a scan." in page


def test_sources_keep_only_the_folders_that_tell_them_apart():
    sources = ["/home/dana/may/q.txt", "/home/dana/june/q.txt", r"C:\dana\a.txt", "org/data", ""]
    assert list(short_names(sources).values()) == ["may/q.txt", "june/q.txt", "a.txt", "org/data", ""]


def test_slashes_that_are_not_paths_stay():
    message = "Use Partial/half-answer and / or the file of 3/4/2031 from https://example.org/a/b."
    assert without_folders(message, {}) == message
    assert without_folders("/a/b.txt and '/c d/e.txt' differ", {}) == "b.txt and 'e.txt' differ"
    assert without_folders("/a/b.txt, 3/4 of it", {}) == "b.txt, 3/4 of it"


def test_one_name_in_two_spellings_has_one_rate(html):
    page = html([verdict("Why?", "So.", "General", speaker=name) for name in ("Ann", "ANN.")])
    assert "2 questions labelled" in page
    assert 'data-speaker="ANN."' not in page

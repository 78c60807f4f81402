import csv
import io

import pytest
from keywords import read_csv

import nonanswer

ROWS = 12


@pytest.fixture
def drawn(open_tab):
    """Ana's tab, once she has drawn all of a table whose every reply the model takes for Explicit."""
    tab = open_tab()
    lines = [f"Is pier {n} safe?,Yes number {n}.,Ida Quill" for n in range(ROWS)]
    tab.upload("piers.csv", "\n".join(["question,answer,speaker", *lines]))
    tab.open("/samples").press("Draw the sample", {"size": ROWS, "seed": 1})
    return tab


def code(tab, labels):
    tab.open("/samples").follow("Start coding")
    for label in labels:
        tab.press(label)


def test_coding_is_blind_and_leaves_the_checks_alone(app, drawn, open_tab):
    code(drawn, ["Dodging"])
    ben = open_tab("Ben").open("/samples").follow("Start coding")
    assert not ben.page.xpath("//button[@aria-current] | //mark")
    assert not any(word in ben.text() for word in ("Ida Quill", "piers.csv", "confidence", "Ana"))
    assert "nothing to undo" in ben.press("Undo")
    assert app.reviews() == []


def test_two_coders_settle_and_the_rates_are_theirs_here_and_in_python(app, drawn, open_tab):
    code(drawn, ["General"] * 3 + ["Explicit"] * 9)
    code(open_tab("Ben"), ["General"] * 2 + ["Explicit"] * 10)
    drawn.open("/samples").follow("Settle disagreements")
    assert drawn.text("//div[@class='verdict']/p[@class='label']") == "Ana: General Ben: Explicit"
    drawn.press("General")
    drawn.follow("See the adjusted rates")
    assert "75%" in drawn.text("//section[@class='comparison']//tbody") and "kappa" in drawn.text()

    drawn.open("/export")
    for button in (
        "Export the spreadsheet",
        "Export the sheet of Ana",
        "Export the sheet of Ben",
        "Export the dis",
    ):
        drawn.press(button)
    exports = app.folder / "exports"
    found = nonanswer.compare(list(exports.glob("results*")), coded=sorted(exports.glob("sample*")))
    assert found.groups["All"].shares["Clear Reply"].rate == pytest.approx(0.75)


def test_a_sample_still_holds_after_more_files_and_checks(drawn):
    code(drawn, ["General"] * 3 + ["Explicit"] * 9)
    drawn.open("/check").press("Not a question")
    drawn.upload(
        "more.csv", "question,answer,speaker\nWho paid?,No comment.,Ida Quill\nWhy?,Because.,Ida Quill\n"
    )
    assert "75%" in drawn.open("/findings").text("//section[@class='comparison']//tbody")


def test_exports_carry_the_decisions_to_python_and_replace_nothing(app, tab):
    tab.press("General", {"note": "=1+1"})
    tab.press("Not a question")
    tab.open("/files/1/turns/9/add").press(
        "Add this question", {"question": "The fishermen send their regards."}
    )
    tab.open("/export")
    for button in ("Export the spreadsheet", "Export the spreadsheet", "Export the report"):
        tab.press(button)
    assert str(app.folder).encode() not in tab.downloaded and b"Did you sign the lease" in tab.downloaded

    first, _ = sorted((app.folder / "exports").glob("*.xlsx"))
    again = nonanswer.analyze(app.folder / "transcripts/briefing.txt", app.model, corrections=first)
    assert [each.review.content for each in again] == [each.review.content for each in app.verdicts()]
    assert [each.exchange.id for each in again] == [each.exchange.id for each in app.verdicts()]

    tab.press("Export the plot")
    assert b"<svg" in tab.downloaded and b"MAYOR QUILL" in tab.downloaded
    tab.press("Export all decisions")
    log = read_csv(next((app.folder / "exports").glob("decisions*")))
    assert [(line["person"], line["kind"]) for line in log] == [
        ("Ana", kind) for kind in ("note", "label", "label", "add")
    ]


def test_an_export_that_is_dropped_back_in_does_not_count_twice(app, tab):
    tab.open("/export").press("Export as CSV")
    tab.open("/").upload("results.csv", tab.downloaded)
    assert "another version of briefing.txt" in tab.text()
    assert len(app.verdicts()) == 4


def test_results_from_the_command_line_open_with_their_reviews(app, open_tab):
    tab = open_tab()
    tab.upload(
        "done.csv", "question,answer,corrected_evasion,review_note\nWho paid?,No comment.,General,Seen.\n"
    )
    tab.open("/check").press("Implicit")
    assert app.verdicts()[0].review.content == ("Implicit", "", "Seen.")
    tab.press("Undo")
    assert app.verdicts()[0].review.content == ("General", "", "Seen.")


def test_topics_reach_the_findings_the_export_and_later_files(app, tab):
    tab.open("/findings").press(
        "Use these topics", {"topics": "Ferries: ferry fares, tickets\nPier: pier, lease"}
    )
    tab.upload("more.csv", "question,answer\nAre ferry tickets dearer?,No comment.\n")
    assert "Ferries" in tab.open("/findings", "by=topic").text("//section[@class='comparison']//tbody")
    tab.open("/export").press("Export as CSV")
    topics = [line["topic"] for line in csv.DictReader(io.StringIO(tab.downloaded.decode("utf-8-sig")))]
    assert (topics[0], topics[2], topics[4]) == ("Pier", "Ferries", "Ferries")


def test_the_findings_follow_each_decision_and_link_to_its_row(tab):
    assert "Will the ferry fares" not in tab.open("/findings").text()
    tab.open("/check", "search=fares").press("Declining to answer")
    assert "Will the ferry fares" in tab.open("/findings").text()
    assert tab.page.xpath("//main//a[contains(@href, 'row=3')]")

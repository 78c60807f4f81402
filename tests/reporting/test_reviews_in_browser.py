import json
import shutil
from dataclasses import replace

import pytest
from keywords import TRANSCRIPT, Keywords
from playwright.sync_api import expect
from report_page import discard, rate, relabel, saved
from sample_verdicts import VERDICTS

import nonanswer
from nonanswer.errors import NonanswerError
from nonanswer.records import Review

MAY = "2020-05-01T09:00:00.000Z"


@pytest.fixture
def analyze(tmp_path, monkeypatch):
    """Write report.html on a transcript, as a rerun would."""
    monkeypatch.setenv("NONANSWER_CACHE", str(tmp_path / "cache"))

    def run(text=TRANSCRIPT, corrections=()):
        (tmp_path / "may.txt").write_text(text)
        results = nonanswer.analyze(tmp_path / "may.txt", Keywords(), corrections=corrections)
        results.save(tmp_path / "report.html")
        return results

    return run


def test_a_correction_changes_the_rates_and_survives_a_reload(visit):
    page = visit()
    cell = rate(page, "Ada Brandt", "Ambivalent")
    as_built = cell.inner_text()
    relabel(page, 1, "Deflection")
    page.reload()
    expect(page.locator("#q1 .label")).to_have_text("Ambivalent · Deflection")
    expect(page.locator("#q1")).to_contain_text(
        "Corrected by a person. The model said: Clear Reply · Explicit"
    )
    expect(page.locator('.strip [href="#q1"] .sign')).to_have_attribute("data-clarity", "Ambivalent")
    expect(cell).to_have_text("75% 3 of 4 interval awaits a rerun", use_inner_text=True)
    relabel(page, 5, "Clear Non-Reply")
    columns = ("id", "evasion", "corrected_clarity", "corrected_evasion")
    assert [tuple(row[name] for name in columns) for row in saved(page)] == [
        (VERDICTS[0].exchange.id, "Explicit", "Ambivalent", "Deflection"),
        (VERDICTS[3].exchange.id, "Dodging", "Ambivalent", "General"),
        (VERDICTS[4].exchange.id, "Explicit", "Clear Non-Reply", ""),
    ]
    discard(page)
    page.reload()
    expect(cell).to_have_text(as_built, use_inner_text=True)


def test_a_confirmed_row_is_checked_and_no_longer_unsure(visit):
    page = visit()
    page.get_by_label("Confirm 3").click()
    rebuilt = visit([VERDICTS[2].reviewed(Review("Implicit"))], name="rebuilt.html")
    for shown in (page.locator("#q3"), rebuilt.locator("#q1")):
        assert "Checked by a person" in shown.inner_text()
        assert not {"Corrected", "Unsure", "Confirm"} & set(shown.inner_text().split())
    expect(page.locator(".counted").first).to_have_text(
        "4 questions labelled, 1 checked, 1 corrected by a person"
    )
    row = saved(page)[0]
    assert (row["corrected_evasion"], row["review_status"]) == ("Implicit", "checked")


def test_the_page_shows_whether_changes_are_saved(visit):
    page = visit(VERDICTS[:1])
    status = page.locator("#corrections [role=status]")
    for label in ("General", ""):
        relabel(page, 1, label)
        expect(status).to_contain_text("Not saved: 1 change")
        saved(page)
        page.reload()
        expect(status).not_to_contain_text("Not saved")
    relabel(page, 1, "General")
    saved(page)
    expect(status).to_contain_text("Saved: 1 change")


@pytest.mark.filterwarnings("error::UserWarning")
def test_saved_corrections_go_back_to_their_own_rows(visit, tmp_path, monkeypatch):
    monkeypatch.setenv("NONANSWER_CACHE", str(tmp_path / "cache"))
    inputs = [tmp_path / "may.txt", tmp_path / "june.txt"]
    for path in inputs:
        path.write_text(TRANSCRIPT.replace("QUILL", path.stem.upper() + "ER"))
    page = visit(nonanswer.analyze(inputs, Keywords()))
    relabel(page, 6, "Deflection")
    saved(page, tmp_path / "saved.csv")
    results = nonanswer.analyze(inputs, Keywords(), corrections=tmp_path / "saved.csv")
    assert [row.corrected_evasion for row in results] == [None] * 5 + ["Deflection"]


def test_reviews_and_take_backs_go_round_and_an_older_file_is_refused(visit, analyze, tmp_path):
    first, second = tmp_path / "first.csv", tmp_path / "second.csv"
    analyze()
    page = visit(None)
    page.get_by_label("Confirm 1").click()
    relabel(page, 2, "General")
    relabel(page, 3, "not a question")
    saved(page, first)
    assert [row.review_status for row in analyze(corrections=first)] == [
        "checked",
        "corrected",
        "not a question",
    ]
    page.reload()
    expect(page.locator("#corrections")).to_contain_text("Nothing is unsaved")
    relabel(page, 2, "")
    relabel(page, 3, "")
    saved(page, second)
    assert [row.review_status for row in analyze(corrections=second)] == ["checked", "", ""]
    page.reload()
    relabel(page, 1, "Dodging")
    saved(page, second)
    analyze(corrections=second)
    with pytest.raises(NonanswerError, match="may be newer"):
        analyze(corrections=first)


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_an_unsaved_edit_outlives_a_change_to_the_transcript(visit, analyze, tmp_path):
    analyze()
    page = visit(None)
    relabel(page, 2, "General")
    edited = TRANSCRIPT.replace("Good morning.", "Good morning, all.")
    analyze(edited)
    page.reload()
    expect(page.locator("#corrections")).to_contain_text("Not saved: 1 change")
    saved(page, tmp_path / "saved.csv")
    assert [row.corrected_evasion for row in analyze(edited, tmp_path / "saved.csv")] == [
        None,
        "General",
        None,
    ]


def test_the_correction_of_a_row_without_a_label_is_saved_but_not_counted(visit):
    page = visit([replace(VERDICTS[5], corrected_clarity="Ambivalent")])
    expect(page.locator("#rates table")).not_to_contain_text("%")
    assert [row["corrected_clarity"] for row in saved(page)] == ["Ambivalent"]


def test_a_rebuilt_page_keeps_edits_unless_it_has_a_newer_correction(visit):
    page = visit()
    for number, label in {1: "Dodging", 2: "Dodging", 4: ""}.items():
        relabel(page, number, label)
    page = visit([replace(VERDICTS[0], corrected_clarity="Clear Non-Reply"), *VERDICTS[1:4]], beside=page)
    dodging = "Ambivalent · Dodging"
    expect(page.locator(".row .label")).to_have_text(
        ["Clear Non-Reply", dodging, "Ambivalent · Implicit", dodging]
    )


@pytest.mark.parametrize("older", ["older.html", "report.html"])
def test_opening_an_older_report_leaves_a_take_back_alone(visit, older):
    newer = [VERDICTS[0].reviewed(Review("General", at=MAY))]
    page = visit(newer)
    relabel(page, 1, "")
    visit(VERDICTS[:1], name=older, beside=page)
    page = visit(newer, beside=page)
    expect(page.locator(".row .label")).to_have_text("Clear Reply · Explicit")
    [row] = saved(page)
    assert (row["corrected_evasion"], row["reviewed_at"] > MAY) == ("", True)


@pytest.mark.parametrize("other", ["other.html", "report.html"])
def test_discard_leaves_the_edits_of_another_report(visit, other):
    theirs = visit(VERDICTS[:2], name=other)
    ours = visit(beside=theirs)
    relabel(ours, 1, "General")
    relabel(theirs, 2, "Dodging")
    discard(theirs)
    expect(theirs.locator("#q1 .label")).to_have_text("Clear Reply · Explicit")
    ours.reload()
    expect(ours.locator("#q1 .label")).to_have_text("Ambivalent · General")
    expect(ours.locator("#q2 .label")).to_contain_text("Declining")


def test_edits_follow_a_moved_file_and_reach_its_other_tab(visit, tmp_path):
    page = visit()
    relabel(page, 1, "General")
    shutil.move(tmp_path / "report.html", tmp_path / "moved.html")
    moved = visit(None, name="moved.html", beside=page)
    expect(moved.locator("#q1 .label")).to_have_text("Ambivalent · General")
    relabel(moved, 2, "Dodging")
    expect(page.locator("#q2 .label")).to_have_text("Ambivalent · Dodging")


def test_an_unsaved_edit_from_a_page_of_the_first_release_is_kept(visit):
    page = visit(VERDICTS[:1])
    key = json.dumps(["nonanswer", "harbour.txt", VERDICTS[0].exchange.id], separators=(",", ":"))
    page.evaluate("key => localStorage.setItem(key, JSON.stringify({built: '', label: 'General'}))", key)
    page.reload()
    assert [row["corrected_evasion"] for row in saved(page)] == ["General"]


def test_relabelling_works_where_the_browser_stores_nothing(visit):
    page = visit(script="Object.defineProperty(window, 'localStorage', { get() { throw new Error() } })")
    relabel(page, 1, "General")
    expect(page.locator("#corrections")).to_contain_text("lost when this page closes")
    assert [row["corrected_evasion"] for row in saved(page)] == ["General", "General"]


def test_the_keyboard_is_enough(visit):
    page = visit()
    page.focus(".strip a")
    for key in ["ArrowRight", "ArrowRight", "Enter", "Tab", "Tab", "Enter", "ArrowDown", "Escape"]:
        page.keyboard.press(key)
    expect(page.get_by_label("Relabel 3")).to_be_focused()
    expect(page.locator("#q3 .review")).to_be_empty()
    with page.expect_download():
        for key in ["c", "k", "r", "3", "Enter", "s"]:
            page.keyboard.press(key)
    expect(page.locator("#q3 .review")).to_have_text("Checked by a person.")
    expect(page.locator("#q2 .label")).to_have_text("Ambivalent · Dodging")
    page.locator("#search").press_sequentially("jars")
    expect(page.locator("#search")).to_have_value("jars")


@pytest.mark.parametrize("width", [360, 1200])
def test_the_dialog_keeps_the_reply_in_view(visit, width):
    page = visit(viewport={"width": width, "height": 640})
    page.get_by_label("Relabel 2").click()
    expect(page.locator("dialog mark", has_text="the price")).to_be_in_viewport(ratio=0.9)
    expect(page.locator("#relabel-title")).to_be_in_viewport(ratio=0.9)
    expect(page.locator('dialog [value="apply"]')).to_be_in_viewport()

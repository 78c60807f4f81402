import pytest
from app_client import BRIEFING
from playwright.sync_api import expect

MARKUP = "<img src=x onerror=alert(1)>"


@pytest.fixture
def page(browser, app):
    """The app's first page, as Ana. Any script error, policy violation or outside request fails the test."""
    context, trouble = browser.new_context(), []
    page, origin = context.new_page(), app.address.partition("/?")[0]
    page.on("pageerror", trouble.append)
    page.on("console", lambda message: "Failed to load resource" in message.text or trouble.append(message))
    page.on(
        "request", lambda request: request.url.startswith((origin, "data:")) or trouble.append(request.url)
    )
    page.goto(app.address)
    page.get_by_label("Your name").fill("Ana")
    page.keyboard.press("Enter")
    expect(page.get_by_text("Working as Ana")).to_be_visible()
    yield page
    context.close()
    assert trouble == []


def drop(page, name, text):
    transfer = page.evaluate_handle(
        """([name, text]) => {
            const sent = new DataTransfer();
            sent.items.add(new File([text], name));
            return sent;
        }""",
        [name, text],
    )
    page.dispatch_event("#drop", "drop", {"dataTransfer": transfer})


def start_checking(page, text=BRIEFING):
    drop(page, "briefing.txt", text)
    page.get_by_role("link", name="Check the labels").click()
    expect(page.get_by_text("Question 1 of")).to_be_visible()


def test_from_a_dropped_file_to_a_download_by_keys_typed_faster_than_the_pages_come(app, page):
    start_checking(page)
    page.keyboard.type("c8nconfirm with 1 clerk\nxuu4w")
    expect(page.get_by_text("4 of 4 checked")).to_be_visible()
    assert [each.review.content for each in app.verdicts()] == [
        ("Explicit", "", ""),
        ("Claims ignorance", "", ""),
        ("General", "", ""),
        ("", "wrong reply", ""),
    ]
    page.keyboard.type("knAsk the clerk")
    expect(page.get_by_label("Note")).to_have_value("Ask the clerk")
    page.get_by_role("link", name="Export").click()
    with page.expect_download() as download:
        page.get_by_role("button", name="Export as CSV").click()
    assert "Ask the clerk" in download.value.path().read_text(encoding="utf-8-sig")


def test_a_failed_save_says_so_stays_on_its_row_and_keeps_the_note(app, page):
    start_checking(page)
    app.stop()
    page.get_by_label("Note").fill("Half a thought")
    page.get_by_role("button", name="Confirm").click()
    expect(page.get_by_role("status")).to_contain_text("Not saved")
    expect(page.get_by_text("Question 1 of")).to_be_visible()
    expect(page.get_by_label("Note")).to_have_value("Half a thought")


def test_a_clash_of_two_tabs_shows_the_other_note_and_keeps_this_one(app, page):
    start_checking(page)
    other = page.context.new_page()
    other.goto(page.url.replace("Ana", "Ben"))
    other.keyboard.type("nBen was here\n")
    expect(other.get_by_role("status")).to_have_text("Note saved.")
    page.keyboard.type("nAna was here\n")
    expect(page.get_by_role("status")).to_contain_text("Not saved. Ben changed this")
    expect(page.get_by_text("Note: Ben was here")).to_be_visible()
    expect(page.get_by_label("Note")).to_have_value("Ana was here")
    page.get_by_role("button", name="Save note").click()
    expect(page.get_by_role("status")).to_have_text("Note saved.")


def test_a_double_click_and_a_held_key_decide_one_row_each(app, page):
    start_checking(page)
    page.get_by_role("button", name="Confirm").dblclick(delay=150)
    expect(page.get_by_text("Question 2 of")).to_be_visible()
    page.keyboard.down("4")
    expect(page.get_by_text("Question 3 of")).to_be_visible()
    page.keyboard.down("4")
    page.keyboard.up("4")
    page.keyboard.press("j")
    expect(page.get_by_text("Question 4 of")).to_be_visible()
    assert [label for *_, label in app.reviews()] == ["Explicit", "General"]


def test_pasted_text_outlasts_a_look_elsewhere_and_gets_its_speakers_by_key(app, page):
    page.get_by_label("Transcript text").fill("Did you sign it?\n\nYes, I did.\n\nWho paid?\n\nNo comment.")
    page.get_by_role("link", name="Export").click()
    page.get_by_role("link", name="Files").click()
    page.get_by_role("button", name="Add pasted text").click()
    page.get_by_role("link", name="Give speakers").click()
    expect(page.get_by_text("0 of 4 paragraphs")).to_be_visible()
    page.keyboard.type("nAnn Ross\nnIda Quill\n12")
    expect(page.get_by_text("4 of 4 paragraphs")).to_be_visible()
    page.get_by_role("button", name="Find the questions").click()
    expect(page.get_by_text("2 questions in 4 turns")).to_be_visible()
    assert {(each.exchange.asker, each.exchange.speaker) for each in app.verdicts()} == {
        ("Ann Ross", "Ida Quill")
    }


def test_a_transcripts_markup_stays_text_on_every_screen(page):
    drop(
        page,
        "pairs.csv",
        f"question,answer,speaker\n{MARKUP} Why?,No comment {MARKUP},{MARKUP}\nWho?,Yes.,Ida\n",
    )
    page.get_by_role("link", name="Check the labels").click()
    expect(page.get_by_role("heading", name=f"{MARKUP} Why?")).to_be_visible()
    assert page.locator("main img").count() == 0
    page.get_by_role("link", name="Findings").click()
    expect(page.get_by_role("rowheader", name=MARKUP)).to_be_visible()
    assert page.locator("main img:not([src^='data:image/svg'])").count() == 0

import csv
import io
import os
import shutil
from dataclasses import replace

import pytest
from keywords import TRANSCRIPT, Keywords
from playwright.sync_api import expect, sync_playwright
from sample_verdicts import LONG_REPLY, MEASUREMENTS, VERDICTS, verdict

import nonanswer
from nonanswer._util.cells import guard
from nonanswer.reporting.html.report import write_page

expect.set_options(timeout=20_000)


@pytest.fixture(scope="module")
def browser():
    executable = next(
        filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None
    )
    if executable is None:
        stop = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
        stop("no chromium or google-chrome on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=executable)


@pytest.fixture
def visit(browser, tmp_path):
    """Write a report and open it. Any script error, policy violation or request fails the test."""
    path, contexts, trouble = tmp_path / "report.html", [], []

    def open_report(verdicts=VERDICTS, warnings=(), script="", **options):
        write_page(verdicts, path, MEASUREMENTS, warnings)
        contexts.append(browser.new_context(permissions=["clipboard-read", "clipboard-write"], **options))
        page = contexts[-1].new_page()
        page.add_init_script(script)
        page.on("pageerror", trouble.append)
        page.on("console", trouble.append)
        page.on("request", lambda request: request.url == path.as_uri() or trouble.append(request.url))
        page.goto(path.as_uri())
        return page

    yield open_report
    for context in contexts:
        context.close()
    assert trouble == []


def listed(page):
    return [int(number) for number in page.locator(".row:visible .number").all_text_contents()]


def rate(page, speaker, clarity):
    return page.locator(f'tr[data-speaker="{speaker}"] td[data-clarity="{clarity}"]')


def relabel(page, number, label):
    page.get_by_label(f"Relabel {number}", exact=True).click()
    page.check(f'dialog [value="{label}"]')
    page.keyboard.press("Enter")


def copied(page, number):
    button = page.get_by_label(f"Copy quote {number}", exact=True)
    button.click()
    expect(button).to_have_text("Copied")
    return page.evaluate("navigator.clipboard.readText()")


def saved(page):
    with page.expect_download() as download:
        page.click("#save")
    assert download.value.suggested_filename == "report-corrections.csv"
    data = download.value.path().read_bytes()
    assert data.startswith(b"\xef\xbb\xbf")
    return list(csv.DictReader(io.StringIO(data.decode("utf-8-sig"), newline="")))


def test_the_page_reads_without_javascript(visit):
    page = visit(java_script_enabled=False)
    assert listed(page) == [1, 2, 3, 4, 5, 6]
    expect(page.locator("button:visible, select:visible")).to_have_count(0)
    expect(page.locator("#errors")).to_contain_text("30% of 200 questions in a set of harbour hearings")
    expect(rate(page, "Ada Brandt", "Ambivalent")).to_contain_text("50% 2 of 4")
    expect(page.locator('tr[data-speaker="Kit Varga"]')).not_to_contain_text("%")
    for number, words in [
        (1, "Clear Reply · Explicit The reply states what was asked for. 93% confidence"),
        (2, "read only part"),
        (3, "Unsure"),
        (4, "Corrected by a person. The model said: Ambivalent · Dodging"),
        (5, "It names the payer."),
        (6, "Cut off"),
    ]:
        expect(page.locator(f"#q{number}")).to_contain_text(words, use_inner_text=True)
    page.get_by_text("The whole reply").click()
    expect(page.locator(".whole blockquote")).to_have_text(LONG_REPLY, use_inner_text=True)
    expect(page.locator(".whole mark")).to_have_text([row.evidence for row in VERDICTS[:2]])


def test_filters_search_and_order(visit):
    page = visit()
    kinds = {"Ambivalent": [3, 4], "General": [4], "Dodging": [], "unsure": [3], "corrected": [4]}
    for kind, numbers in (kinds | {"unlabelled": [6], "": [1, 2, 3, 4, 5, 6]}).items():
        page.select_option("#show", kind)
        assert listed(page) == numbers
    page.select_option("#order", "doubt")
    assert listed(page) == [3, 4, 2, 1, 5, 6]
    page.select_option("#order", "")
    for words, numbers in {"CAN'T discuss": [1, 2], "cafe lease": [3], "confidence": [], "pays": [5]}.items():
        page.fill("#search", words)
        assert listed(page) == numbers
    page.fill("#search", "")
    page.select_option("#speaker", "Eli Moss")
    expect(page.locator("#showing")).to_have_text("Showing 1 of 6 questions.")
    page.click('.strip [href="#q3"]')
    expect(page.locator("#q3")).to_be_in_viewport()


def test_a_copied_quote_shows_its_source_and_every_gap(visit):
    page = visit()
    assert copied(page, 2) == (
        "Noor Café: And what will it cost?\n"
        "Ada Brandt: “[…] I can’t discuss the price. […]”\n"
        "Source: harbour.txt, line 3"
    )
    assert "“I signed it— […] —only after the vote.”" in copied(page, 3)


def test_a_correction_changes_the_rates_and_survives_a_reload(visit):
    page = visit()
    cell = rate(page, "Ada Brandt", "Ambivalent")
    as_built = cell.inner_text()
    relabel(page, 1, "Deflection")
    page.reload()
    expect(page.locator("#q1 .label")).to_have_text("Ambivalent · Deflection")
    expect(page.get_by_text("The model said: Clear Reply · Explicit").first).to_be_visible()
    expect(page.locator('[href="#q1"] .sign')).to_have_attribute("data-clarity", "Ambivalent")
    expect(cell).to_have_text("75% 3 of 4 interval awaits a rerun", use_inner_text=True)
    relabel(page, 5, "Clear Non-Reply")
    rows = saved(page)
    assert ",".join(rows[0]) == (
        "id,source,location,asker,speaker,question,context,answer,"
        "clarity,evasion,corrected_clarity,corrected_evasion"
    )
    assert [
        (row["id"], row["evasion"], row["corrected_clarity"], row["corrected_evasion"]) for row in rows
    ] == [
        (VERDICTS[0].exchange.id, "Explicit", "Ambivalent", "Deflection"),
        (VERDICTS[3].exchange.id, "Dodging", "Ambivalent", "General"),
        (VERDICTS[4].exchange.id, "Explicit", "Clear Non-Reply", ""),
    ]
    page.once("dialog", lambda question: question.accept())
    page.click("#discard")
    expect(cell).to_have_text(as_built, use_inner_text=True)


@pytest.mark.filterwarnings("error::UserWarning")
def test_saved_corrections_go_back_to_their_own_rows(visit, tmp_path, monkeypatch):
    monkeypatch.setenv("NONANSWER_CACHE", str(tmp_path / "cache"))
    inputs = [tmp_path / "may.txt", tmp_path / "june.txt"]
    for path in inputs:
        path.write_text(TRANSCRIPT)
    page = visit(nonanswer.analyze(inputs, Keywords()))
    relabel(page, 6, "Deflection")
    with page.expect_download() as download:
        page.click("#save")
    download.value.save_as(tmp_path / "saved.csv")
    results = nonanswer.analyze(inputs, Keywords(), corrections=tmp_path / "saved.csv")
    assert [row.corrected_evasion for row in results] == [None] * 5 + ["Deflection"]


def test_the_correction_of_a_row_without_a_label_is_saved_but_not_counted(visit):
    page = visit([replace(VERDICTS[5], corrected_clarity="Ambivalent")])
    expect(page.locator("#rates table")).not_to_contain_text("%")
    assert [row["corrected_clarity"] for row in saved(page)] == ["Ambivalent"]


def test_a_rebuilt_page_keeps_edits_unless_it_has_a_newer_correction(visit, tmp_path):
    page = visit()
    relabel(page, 1, "Dodging")
    relabel(page, 2, "Dodging")
    relabel(page, 4, "")
    rebuilt = [replace(VERDICTS[0], corrected_clarity="Clear Non-Reply"), *VERDICTS[1:4]]
    write_page(rebuilt, tmp_path / "report.html", MEASUREMENTS)
    page.reload()
    dodging = "Ambivalent · Dodging"
    expect(page.locator(".label")).to_have_text(
        ["Clear Non-Reply", dodging, "Ambivalent · Implicit", dodging]
    )


def test_an_edit_that_was_built_into_the_page_does_not_come_back(visit, tmp_path):
    page = visit(VERDICTS[:1])

    def rebuild(label):
        write_page([replace(VERDICTS[0], corrected_evasion=label)], tmp_path / "report.html", MEASUREMENTS)
        page.reload()

    relabel(page, 1, "General")
    rebuild("General")
    relabel(page, 1, "")
    rebuild(None)
    expect(page.locator(".label")).to_have_text("Clear Reply · Explicit")
    rebuild("General")
    assert [row["corrected_evasion"] for row in saved(page)] == ["General"]


def test_a_tab_left_open_on_the_old_page_loses_no_edit(visit, tmp_path):
    old = visit(VERDICTS[:1])
    relabel(old, 1, "General")
    write_page([replace(VERDICTS[0], corrected_evasion="General")], tmp_path / "report.html", MEASUREMENTS)
    new = old.context.new_page()
    new.goto(old.url)
    relabel(new, 1, "Dodging")
    assert [row["corrected_evasion"] for row in saved(old)] == ["General"]
    new.reload()
    assert [row["corrected_evasion"] for row in saved(new)] == ["Dodging"]


def test_relabelling_works_where_the_browser_stores_nothing(visit):
    page = visit(script="Object.defineProperty(window, 'localStorage', { get() { throw new Error() } })")
    relabel(page, 1, "General")
    expect(page.locator("#corrections")).to_contain_text("lost when this page closes")
    assert [row["corrected_evasion"] for row in saved(page)] == ["General", "General"]


def test_the_keyboard_is_enough(visit):
    page = visit()
    relabel(page, 5, "Clarification")
    page.focus(".skip")
    for key in ["Tab", "ArrowRight", "ArrowRight", "Enter", "Tab", "Tab", "Enter", "ArrowDown", "Escape"]:
        page.keyboard.press(key)
    expect(page.get_by_label("Relabel 3")).to_be_focused()
    expect(page.locator("#q3 .original")).to_be_hidden()
    for key in ["Enter", "ArrowDown", "Enter"]:
        page.keyboard.press(key)
    expect(page.locator("#q3 .label")).to_have_text("Clear Reply · Explicit")


def test_markup_and_formulas_stay_text(visit):
    markup = """=1+1 </script><img src=x.png onerror="alert(1)"><!-- {{ 7*7 }} &amp; 'é'"""
    name = markup.replace("/", "")
    texts = dict.fromkeys(("asker", "speaker", "location", "reason", "evidence"), markup)
    answer = f'{markup}\r\n"Two, lines"'
    row = verdict(markup, answer, "Explicit", source=name, model=name, context=f"- {markup}", **texts)
    page = visit([row, VERDICTS[0]], warnings=[name])
    expect(page.locator("img")).to_have_count(0)
    for selector in (".question", ".asker", ".reply mark"):
        expect(page.locator(selector).first).to_have_text(markup)
    expect(page.locator("#warnings li")).to_have_text(name)
    page.select_option("#speaker", markup)
    page.select_option("#source", name)
    assert listed(page) == [1]
    relabel(page, 1, "General")
    [cells] = saved(page)
    for column in ("source", "location", "asker", "speaker", "question", "context", "answer"):
        assert cells[column] == guard(getattr(row.exchange, column))
        assert cells[column].startswith("'")


def test_a_phone_does_not_scroll_sideways(visit):
    word = "W" * 120
    rows = [verdict(word, word, "Explicit", speaker=word, source=word), *VERDICTS * 5]
    page = visit(rows, viewport={"width": 320, "height": 640}, color_scheme="dark")
    assert page.evaluate("document.documentElement.scrollWidth") == 320
    assert page.locator(".turn").first.evaluate("turn => turn.scrollWidth <= turn.clientWidth")


def test_print_has_whole_replies_and_no_controls(visit):
    page = visit()
    page.emulate_media(media="print")
    assert LONG_REPLY in page.locator("#turns").inner_text()
    expect(page.locator("button:visible, select:visible")).to_have_count(0)

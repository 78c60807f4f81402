"""What a reader does in the report, for tests in a browser."""

import csv
import io

from playwright.sync_api import expect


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


def saved(page, path=None):
    """Press Save, and return the file's rows."""
    with page.expect_download() as download:
        page.click("#save")
    assert download.value.suggested_filename.endswith("-corrections.csv")
    data = download.value.path().read_bytes()
    assert data.startswith(b"\xef\xbb\xbf")
    if path:
        path.write_bytes(data)
    return list(csv.DictReader(io.StringIO(data.decode("utf-8-sig"), newline="")))


def discard(page):
    page.once("dialog", lambda question: question.accept())
    page.click("#discard")

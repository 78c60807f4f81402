import pytest
from sample_verdicts import MEASUREMENTS, VERDICTS

from nonanswer.reporting.html.report import write_page


@pytest.fixture
def visit(browser, tmp_path):
    """Write a report and open it. Any script error, policy violation or request fails the test.

    `beside` is a page whose browser, and so whose storage, the new one shares.
    """
    contexts, trouble = [], []

    def open_report(verdicts=VERDICTS, *, name="report.html", beside=None, script="", notes=(), **options):
        path = tmp_path / name
        if verdicts is not None:
            write_page(verdicts, path, MEASUREMENTS, *notes)
        if beside is None:
            contexts.append(browser.new_context(permissions=["clipboard-read", "clipboard-write"], **options))
        page = (beside.context if beside else contexts[-1]).new_page()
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

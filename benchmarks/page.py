"""Time writing and using a report, at a tenth of its row limit and at the limit."""

import random
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from playwright.sync_api import sync_playwright

from nonanswer.records import Exchange, Verdict
from nonanswer.reporting.html.report import MAX_ROWS, write_page
from nonanswer.taxonomy import CLARITY_OF, EVASION

WORDS = (Path(__file__).parent.parent / "examples/briefing.txt").read_text(encoding="utf-8").split()


def random_verdicts(rows: int) -> Iterator[Verdict]:
    """Events of 50 questions, two to each reply of 300 words."""
    chance = random.Random(0)
    for turn in range(rows // 2):
        answer = " ".join(chance.choices(WORDS, k=300))
        for label in chance.choices(EVASION, k=2):
            question = " ".join(chance.choices(WORDS, k=15))
            exchange = Exchange(question, answer, speaker=f"Speaker {turn % 5}", source=f"{turn // 25}.txt")
            labels = CLARITY_OF[label], label, chance.random()
            yield Verdict(exchange, "classified", "random", *labels, evidence=answer[300:450])


@contextmanager
def timed(step: str) -> Iterator[None]:
    start = time.perf_counter()
    yield
    print(f"  {step}: {time.perf_counter() - start:.1f} s")


with TemporaryDirectory() as folder, sync_playwright() as playwright:
    path = Path(folder, "report.html")
    browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
    for rows in (MAX_ROWS // 10, MAX_ROWS):
        verdicts, page = list(random_verdicts(rows)), browser.new_page()
        print(f"{rows} questions")
        with timed("write"):
            write_page(verdicts, path, [])
        with timed("open"):
            page.goto(path.as_uri(), timeout=0)
        with timed("sort"):
            page.select_option("#order", "doubt")
            page.evaluate("document.body.offsetHeight")
        with timed("search"):
            page.fill("#search", "ferry")
            page.evaluate("document.body.offsetHeight")
        print(f"  size: {path.stat().st_size / 1e6:.1f} MB")

"""Make docs/app.png from the invented briefing in examples/: python docs/app_screenshot.py"""

import shutil
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from playwright.sync_api import sync_playwright

DOCS = Path(__file__).parent

with TemporaryDirectory() as folder, sync_playwright() as playwright:
    command = [sys.executable, "-m", "nonanswer", "app", f"{folder}/footbridge", "--no-browser"]
    app = subprocess.Popen(command, stdout=subprocess.PIPE, text=True)
    try:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1360, "height": 820}, device_scale_factor=1.5)
        page.set_default_timeout(300_000)
        page.goto(f"{app.stdout.readline().strip()}&name=Reporter")
        page.get_by_label("Choose files").set_input_files(DOCS.parent / "examples/briefing.txt")
        page.get_by_role("link", name="Check the labels").click()
        page.get_by_text("Question 1 of").wait_for()
        page.keyboard.type("cc")
        page.get_by_text("Question 3 of").wait_for()
        page.screenshot(path=DOCS / "app.png")
    finally:
        app.terminate()

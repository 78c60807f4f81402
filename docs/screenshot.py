"""Make docs/report.png from a report page: python docs/screenshot.py report.html"""

import argparse
import shutil
from pathlib import Path

from playwright.sync_api import sync_playwright

WIDTH = 1040

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("page", type=Path)
parser.add_argument("-o", "--output", type=Path, default=Path(__file__).with_name("report.png"))
parser.add_argument("--until", default="#rates", help="the CSS selector of the last part to show")
arguments = parser.parse_args()

with sync_playwright() as playwright:
    browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
    page = browser.new_page(viewport={"width": WIDTH, "height": 4000}, device_scale_factor=1.5)
    page.goto(arguments.page.resolve().as_uri())
    bottom = page.locator(arguments.until).first.evaluate("part => part.getBoundingClientRect().bottom")
    page.screenshot(path=arguments.output, clip={"x": 0, "y": 0, "width": WIDTH, "height": bottom + 24})

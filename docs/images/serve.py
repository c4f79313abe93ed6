"""`python docs/images/serve.py` remakes serve.png: a release in the synthetic sea. It needs chromium on the PATH."""

import shutil
from pathlib import Path

from playwright.sync_api import sync_playwright

from seadrift.web.server import serving

with serving() as server, sync_playwright() as playwright:
    browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=["--disable-lcd-text"])
    page = browser.new_page(viewport={"width": 1280, "height": 908})
    page.set_default_timeout(180_000)
    page.goto(f"{server.url}/#/debris")
    page.get_by_label("Close the hint").click()
    page.get_by_role("button", name="Release", exact=True).click()
    page.wait_for_selector("#debris .leads")
    page.mouse.move(0, 0)
    page.wait_for_timeout(3000)  # for the finer coast
    page.screenshot(path=Path(__file__).with_suffix(".png"))

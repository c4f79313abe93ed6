import shutil
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import sync_playwright

_QUIET = (
    *("--disable-gpu", "--disable-quic", "--no-first-run"),
    *("--disable-background-networking", "--disable-component-update", "--disable-sync"),
)


@pytest.fixture(scope="module")  # Playwright holds an event loop, which other modules' tests must not find running
def browser():
    if not (chromium := shutil.which("chromium")):
        pytest.skip("needs chromium on the PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=_QUIET)


@pytest.fixture
def new_page(browser):
    """Opens pages, given options for their context. An outside request or a console error in any fails the test.

    Chromium logs each request that is refused. A test that asks for one gives some of the words as `expected`.
    """
    contexts, faults = [], []

    def is_outside(url):
        return urlsplit(url).hostname not in (None, "127.0.0.1", "localhost")

    def refuse(route):
        faults.append(f"asked for {route.request.url}")
        route.abort()

    def open_page(expected=None, **options):
        def hear(message):
            if message.type == "error" and not (expected and expected in message.text):
                faults.append(message.text)

        contexts.append(context := browser.new_context(**{"viewport": {"width": 1280, "height": 800}, **options}))
        context.route(is_outside, refuse)
        context.on("console", hear)
        context.on("weberror", lambda error: faults.append(error.error.stack))
        return context.new_page()

    yield open_page
    for context in contexts:
        context.close()
    assert not faults


@pytest.fixture
def page(new_page):
    return new_page()

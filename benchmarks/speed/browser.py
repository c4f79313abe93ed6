"""Clicks on the sea in the page of `seadrift serve`, in headless Chromium."""

import shutil

from playwright.sync_api import sync_playwright

from .measure import JobFailed

_QUIET = "--disable-gpu", "--no-first-run", "--disable-background-networking", "--disable-component-update"
_PIXEL = "async (place) => (await import('./page/stage.js')).stage.pixel(...place)"
_DRAWN = """() => { window.drawn = new Promise((resolve) => {
  new PerformanceObserver((list) => resolve(list.getEntries()[0].duration / 1000)).observe({ type: "measure" });
}) }"""  # the page times each click until it is painted


def last_click(server, order, places):
    """The cost of the last click, from the click until it is drawn, and its answer. The others warm the page.

    The page uses the forcing that has been uploaded.
    """
    if not (chromium := shutil.which("chromium")):
        raise JobFailed("it needs chromium on the PATH")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=_QUIET)
        page = browser.new_page(viewport={"width": 1280, "height": 800})
        page.goto(f"{server.url}/#/debris")
        page.wait_for_selector("[data-shown]")
        page.click("#debris summary")
        page.fill("#debris [name=at]", f"{order['at']}T00:00")
        page.fill("#debris [name=particles]", str(order["particles"]))

        def click(pixel):
            page.mouse.click(**pixel)
            return page.evaluate("drawn")

        for place in places:
            page.wait_for_timeout(1500)  # the coast for the last view is still on its way
            page.evaluate(_DRAWN)
            pixel = page.evaluate(_PIXEL, place)
            seconds, cost = server.timed(lambda pixel=pixel: click(pixel))
    job = server.ask("GET", "/api/jobs").json()[-1]
    if job["state"] != "done":
        raise JobFailed(job["error"])
    return cost._replace(wall=seconds), server.ask("GET", f"/api/jobs/{job['id']}").json()

"""Clicks on the sea in headless Chromium, on a bare page that joins the viewer to the API."""

import shutil

from playwright.sync_api import sync_playwright

from .measure import JobFailed

_QUIET = "--disable-gpu", "--no-first-run", "--disable-background-networking", "--disable-component-update"
_PAGE = """<!doctype html><html style="height: 100%"><link rel="stylesheet" href="/viewer.css">
<body style="height: 100%; margin: 0"><script src="/viewer.js"></script>"""
_START = """async (order) => {
  const get = async (...request) => (await fetch(...request)).json();
  const frame = () => new Promise(requestAnimationFrame);
  const release = async ({ lon, lat }) => {
    const began = performance.now(), body = JSON.stringify({ ...order, lon, lat });
    const headers = { "Content-Type": "application/json" };
    const { scene, ...answer } = await get("/api/simulate?wait=60", { method: "POST", headers, body });
    await viewer.show(scene, { keepView: true });
    await frame();
    await frame();  // the second begins once the first is painted
    return [(performance.now() - began) / 1000, answer];
  };
  window.viewer = new seadrift.Viewer(document.body, {
    coast: (box) => get(`/api/coast?${new URLSearchParams(box)}`),
    onClick: (place) => (window.drawn = release(place)),
  });
  await viewer.show(await get(`/api/scene?${new URLSearchParams(order.forcing.map((id) => ["forcing", id]))}`));
}"""


def last_click(server, order, places):
    """The cost of the last click, from the click until it is drawn, and its answer. The others warm the page."""
    if not (chromium := shutil.which("chromium")):
        raise JobFailed("it needs chromium on the PATH")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=_QUIET)
        page = browser.new_page(viewport={"width": 1280, "height": 800})
        page.route(address := f"{server.url}/bench", lambda route: route.fulfill(body=_PAGE, content_type="text/html"))
        page.goto(address)
        page.unroute(address)
        page.evaluate(_START, order)

        def click(place):
            page.mouse.click(
                **page.evaluate("(place) => { delete window.drawn; return viewer.pixel(...place) }", place)
            )
            page.wait_for_function("'drawn' in window")
            return page.evaluate("drawn")

        for place in places[:-1]:
            click(place)
        (seconds, answer), cost = server.timed(lambda: click(places[-1]))
    return cost._replace(wall=seconds), answer

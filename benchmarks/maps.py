"""Size and speed of the interactive maps, on synthetic inputs: `python benchmarks/maps.py [CASE…]`.

Times are CPU seconds, in Python and in the process of headless Chromium's page, which here draws without a GPU.
"""

import shutil
import sys
import tempfile
import time
from collections import deque
from pathlib import Path

import numpy as np
from playwright.sync_api import sync_playwright

import seadrift as sd
from seadrift.fields import Field, Forcing
from seadrift.synthetic import synthetic_sea

START, HOUR = np.datetime64("2024-06-01", "us"), np.timedelta64(1, "h")
STEP_THROUGH = """async () => {
    for (let frame = 0; frame < 20; frame++) (viewer.frame = frame + 4), await new Promise(requestAnimationFrame);
}"""
PAN = "async () => { viewer.fit(viewer.box()); await new Promise(requestAnimationFrame); }"


def wanderers(count, fixes):
    """Hourly, all over the Pacific, with one fix in 300 misplaced."""
    random = np.random.default_rng(0)
    steps = 0.0015 * random.normal(size=(2, count, fixes // 24 + 1)).repeat(24, axis=2)[..., :fixes] * 6
    lon, lat = random.uniform([[140], [-45]], [[250], [45]], (2, count))[..., None] + steps.cumsum(axis=2)
    lat += 0.5 * (random.random(lat.shape) < 1 / 300)
    ids, times = np.repeat(np.arange(count), fixes), np.tile(START + HOUR * np.arange(fixes), count)
    return sd.Tracks.from_rows(ids, times, (lon.ravel() + 180) % 360 - 180, lat.ravel())


def debris(particles, step):
    release = sd.Release(-9.6, 39.3, particles=particles)
    return sd.simulate(synthetic_sea(days=4).model, release, hours=72, step=step, diffusivity=20.0)


def radar():
    """300 × 300 points of a tide, eddies and noise."""
    lon, lat, hours = np.linspace(-13, -10, 300), np.linspace(37, 40, 300), np.arange(30)
    tide = 0.2 * np.exp(2j * np.pi * hours / 12.42)[:, None, None]
    flow = tide + 0.3 * np.sin(5 * lat[:, None]) + 0.3j * np.cos(4 * lon)
    noise = np.random.default_rng(0).normal(0, 0.03, (2, *flow.shape))
    field = Field.from_arrays(lon, lat, START + HOUR * hours, flow.real + noise[0], flow.imag + noise[1])
    return sd.forecast_currents(Forcing(field), model="persistence", past_hours=28, hours=12)


CASES = {
    "click": lambda: debris(10_000, "10min"),
    "drifters": lambda: sd.forecast(wanderers(1000, 120), model="persistence"),
    "particles": lambda: debris(1_000_000, "1h"),
    "fixes": lambda: sd.screen(wanderers(1000, 2000)),
    "radar": radar,
}


def timed(work):
    began = time.process_time()
    work()
    return time.process_time() - began


def page_seconds(session):
    return next(
        each["value"] for each in session.send("Performance.getMetrics")["metrics"] if each["name"] == "ProcessTime"
    )


def measure(name, browser, path):
    result, running = CASES[name](), 0.0
    if hasattr(result, "snapshots"):  # its map runs it, which is not the map's cost
        debris(1000, "1h").scene().html()
        running = timed(lambda: deque(result.snapshots(), 0))
    writing = timed(lambda: result.save(path)) - running
    page = browser.new_page(viewport={"width": 1280, "height": 800})
    session = page.context.new_cdp_session(page)
    session.send("Performance.enable")
    page.goto(path.as_uri())
    page.wait_for_selector("[data-shown]")
    page.evaluate("new Promise(requestAnimationFrame)")
    marks = [page_seconds(session)]
    for script in STEP_THROUGH, PAN:
        page.evaluate(script)
        marks.append(page_seconds(session))
    page.close()
    frame, redraw = 1e3 * np.diff(marks) / [20, 1]
    print(
        f"{name:<10}{path.stat().st_size / 1e6:6.1f}{writing:9.2f}{marks[0]:14.2f}{frame:10.0f}{redraw:11.0f}",
        flush=True,
    )


def main():
    print("case          MB  write s  first draw s  frame ms  redraw ms")
    with sync_playwright() as playwright, tempfile.TemporaryDirectory() as folder:
        flags = ["--disable-gpu", "--disable-background-networking", "--disable-component-update"]
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=flags)
        for name in sys.argv[1:] or CASES:
            measure(name, browser, Path(folder, f"{name}.html"))


if __name__ == "__main__":
    main()

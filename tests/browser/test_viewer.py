"""The viewer as another page uses it."""

import json

import numpy as np
import pytest
from browser.saved_map import SavedMap

from seadrift.geo import Box
from seadrift.plot.colours import LAND, SEA
from seadrift.plot.interactive import assets, layers
from seadrift.plot.interactive.land import coast_json
from seadrift.plot.interactive.layers import Numbers, Scale
from seadrift.plot.interactive.scene import Scene

_CREATE = """() => {
    window.clicks = [];
    window.viewer = new seadrift.Viewer(document.querySelector("main"), {
        onClick: (click) => clicks.push(click), coast: async (box) => JSON.parse(await coastOf(box)),
    });
    return viewer.show(JSON.parse(document.querySelector("main").dataset.scene));
}"""


def ranked(lon, values):
    values, scale = np.array(values), Scale(("#ff0000", "#0000ff"), 0, 100, "%")
    facts = {"Chance": Numbers(values, "%"), "Large": Numbers(-1e9 * values, decimals=2)}
    marks = layers.points("Candidates", lon, [39.0] * len(lon), scale, values=values, size=14, facts=facts)
    return Scene("Candidates", layers=[marks], bounds=Box(-11, -8, 38, 40))


@pytest.fixture
def chart(page, tmp_path):
    page.expose_function(
        "coastOf", lambda box: coast_json(Box(**{k: box[k] for k in box if k != "pixels"}), box["pixels"])
    )
    (path := tmp_path / "page.html").write_text(
        f"<!doctype html><meta charset=utf-8><style>{assets.style()}</style><script>{assets.script()}</script>"
        f"<main style='height:700px' data-scene='{ranked([-10.5, -10.2, -9.9], [100, np.nan, 0.5]).to_json()}'></main>"
        f"<script>({_CREATE})()</script>",
        "utf-8",
    )
    return SavedMap(page, path)


def test_values_colour_points_and_clicks_are_reported(chart, page):
    assert chart.shows("#0000ff", -10.5, 39) and chart.shows("#ff0000", -9.9, 39)
    assert "Chance 100.0% Large -100,000,000,000.00" in chart.hover(-10.5, 39)
    assert "Chance" not in chart.hover(-10.2, 39)
    for place in (-9.9, 39), (-10.7, 38.5):
        page.mouse.click(*chart.pixel(*place))
    on_point, at_sea = page.evaluate("clicks")
    assert on_point["hit"] == {"layer": "Candidates", "index": 2, "title": "Candidates"} and at_sea["hit"] is None
    assert (at_sea["lon"], at_sea["lat"]) == pytest.approx((-10.7, 38.5), abs=0.01)


def test_the_view_can_be_kept_and_the_coast_follows_it(chart, page):
    chart.fit(14.1, 14.7, 35.75, 36.15)
    before = chart.box()
    page.evaluate("scene => viewer.show(scene, {keepView: true})", json.loads(ranked([14.0], [1]).to_json()))
    assert chart.box() == pytest.approx(before, abs=0.01)
    chart.until(lambda: chart.shows(LAND, 14.25, 36.045))  # Gozo is too small for the world's coast
    assert chart.shows(SEA, 14.55, 36.05)

import re
from dataclasses import replace

import made_up_radar
import numpy as np
import pytest
import shapely
from browser.saved_map import SavedMap
from outputs.made_up import ISSUED, made_up

import seadrift as sd
from seadrift.geo import move
from seadrift.plot.colours import BLUE, LAND, RED, SEA

NINETY, FIFTY = "#f1e8cd", "#efc599"  # the regions' colours over the sea
HOSTILE = '</script><img src=x onerror="window.broken=1"><!--'


@pytest.fixture
def opened(page, tmp_path):
    def save_and_open(result, into=page):
        result.save(tmp_path / "map.html")
        return SavedMap(into, tmp_path / "map.html")

    return save_and_open


def steady(u, v, west=-12.0, east=-8.0, south=37.0, north=42.0):
    return sd.Forcing(sd.Field.from_arrays(np.linspace(west, east, 21), np.linspace(south, north, 21), None, u, v))


def assert_regions(chart, lon, lat):
    """At 72 h, those of `made_up`: 30 and 15 km in radius, and twice as long east to west as they are wide."""
    for edge in 30e3 * np.array([2**0.5, 1j / 2**0.5, -1j / 2**0.5]):
        for share, colour in (0.45, FIFTY), (0.55, NINETY), (0.95, NINETY), (1.05, SEA):
            assert chart.shows(colour, *move(lon, lat, share * edge)), (edge, share)


def test_a_forecast_has_its_regions_values_and_slider(opened):
    chart = opened(forecast := made_up([(-10.6, 39.0)], hindcast=True))
    lon, lat = forecast.lon[0], forecast.lat[0]
    assert "HINDCAST uses forcing" in chart.text("header")
    assert_regions(chart, lon[72], lat[72])
    assert "buoy-0000 Expected position Time 2024-03-04 12:00 UTC 50% within 15.0 km 90% within 30.0 km" in chart.hover(
        lon[72], lat[72]
    )
    assert "Last fix Time 2024-03-01 12:00 UTC 39°00.00′N 10°36.00′W" in chart.hover(lon[0], lat[0])

    chart.slide(36)
    assert chart.text(".sd-clock") == "+36 h 2024-03-03 00:00 UTC"
    assert "90% within 15.0 km" in chart.hover(lon[36], lat[36])
    assert chart.shows(SEA, *move(lon[72], lat[72], 20e3))
    assert chart.shows(NINETY, *(inside := move(lon[36], lat[36], -8e3j)))
    chart.switch("90% region")
    assert chart.shows(SEA, *inside)

    chart.fit(-12, -7, 37, 41)
    assert chart.shows(LAND, -8.3, 39.3) and chart.shows(SEA, -9.7, 39.7)
    chart.fit(-100, 60, -40, 60)
    assert chart.shows(LAND, 20, 10) and chart.shows(LAND, -55, -10) and chart.shows(SEA, -25, -20)


@pytest.mark.parametrize(
    ("start", "land", "projection"),
    [
        ((179.8, -22.0), (178.0, -17.8), "Mercator"),
        ((60, 89.6), (-40, 79), "Polar"),
        ((-170, 72), (-158, 68), "Mercator"),
    ],
)
def test_regions_are_true_across_the_dateline_and_by_a_pole(opened, start, land, projection):
    chart = opened(forecast := made_up([start]))
    assert projection in chart.text("footer")
    assert_regions(chart, forecast.lon[0, -1], forecast.lat[0, -1])
    assert chart.shows(RED, forecast.lon[0, 10], forecast.lat[0, 10], slack=40)
    chart.fit(land[0] - 3, land[0] + 3, land[1] - 2, land[1] + 2)
    assert chart.shows(LAND, *land)


def test_ids_stay_text_and_the_page_can_load_nothing(opened, page, tmp_path):
    chart = opened(forecast := made_up(ids=[HOSTILE], skipped={HOSTILE + "2": HOSTILE}))
    assert chart.hover(forecast.lon[0, -1], forecast.lat[0, -1]).startswith(HOSTILE)
    assert HOSTILE in chart.text("table") and HOSTILE in chart.text(".sd-notes")
    assert page.evaluate("[document.images.length, window.broken]") == [0, None]
    policy = page.get_attribute("meta[http-equiv]", "content")
    assert policy.startswith("default-src 'none'") and "unsafe" not in policy


def test_drifters_with_their_own_issue_times_can_be_found(opened, page):
    forecast = made_up([(-40.0 + 2 * k, 30.0) for k in range(16)])
    chart = opened(replace(forecast, issued=ISSUED + np.arange(16) * np.timedelta64(1, "h")))
    assert chart.text(".sd-clock") == "+72 h from each issue time"
    page.get_by_role("searchbox").fill("0011")
    page.locator("tbody tr").press("Enter")
    assert chart.tip().startswith("buoy-0011 Expected position Time 2024-03-04 23:00 UTC")
    assert chart.box()["east"] - chart.box()["west"] < 5


def test_the_keyboard_alone_will_do(opened, page):
    chart = opened(made_up())
    page.keyboard.press("Tab")
    page.keyboard.press(",")
    assert chart.text(".sd-clock b") == "+71 h"
    page.keyboard.press("Enter")
    assert chart.tip().startswith("buoy-0000")
    before = chart.box()
    page.keyboard.press("ArrowRight")
    chart.until(lambda: chart.box()["west"] > before["west"] + 0.05)
    page.keyboard.press("Space")
    chart.until(lambda: chart.frame() == 72)
    page.get_by_role("button", name="Play").press("Enter")
    chart.until(lambda: 0 < chart.frame() < 72)


def test_a_phone_taps_for_values_and_opens_the_legend(opened, new_page):
    page = new_page(viewport={"width": 390, "height": 800}, has_touch=True, is_mobile=True)
    chart = opened(forecast := made_up(), page)
    x, y = chart.pixel(forecast.lon[0, -1], forecast.lat[0, -1])
    page.touchscreen.tap(x + 6, y + 12)
    assert "90% within 30.0 km" in chart.tip()
    card = page.locator(".sd-tip").bounding_box()
    assert card["x"] >= 0 and card["x"] + card["width"] <= 390 == page.evaluate("document.documentElement.scrollWidth")
    assert not page.is_visible("aside")
    page.get_by_role("button", name="Legend").tap()
    assert "50% region" in chart.text("aside")


def test_a_simulation_has_the_density_counts_and_landings_of_all_its_particles(opened):
    run = sd.simulate(steady(0.3, 0.0), sd.Release(-9.8, 39.1, particles=6000), at=ISSUED, hours=48, diffusivity=20.0)
    chart = opened(run)
    assert f"Beached {run.fates()['beached']:,}" in chart.text("aside")
    assert "4,000 of the particles are drawn. The density, counts and landings use all 6,000." in chart.text("aside")
    worst = run.landings().to_pandas().iloc[0]
    assert f"Stretch 1 Landings, over the whole run Where {worst.place} Share {worst.share:.1%}" in chart.hover(
        worst.lon, worst.lat
    )
    assert "Current Speed 0.30 m/s Toward 090°" in {chart.hover(-9.75 + k / 200, 39.17)[:34] for k in range(4)}

    chart.slide(12)
    assert "Drifting 6,000 Beached 0" in chart.text("aside")
    middle = move(-9.8, 39.1, 0.3 * 12 * 3600)
    assert chart.hover(*middle).startswith("Drifting Particle")
    chart.switch("Particles")
    peak = 100 / (2 * np.pi * 2 * 20 * 12 * 3600 / 1e6)  # of a Gaussian of variance 2Kt
    assert float(re.search(r"km² ([\d.]+)", chart.hover(*middle))[1]) == pytest.approx(peak, rel=0.15)
    assert chart.colours(*middle)[0, 0] < 90 and chart.shows(SEA, *move(*middle, 7e3j), reach=3)


def test_a_backward_run_across_the_dateline(opened):
    sea = steady(0.5, 0.0, 175, 185, 20, 30)
    chart = opened(sd.simulate(sea, sd.Release(-179.9, 25.0, particles=600), at=ISSUED, hours=-24, diffusivity=20.0))
    assert chart.text(".sd-clock") == "−24 h 2024-02-29 12:00 UTC"
    assert chart.box()["east"] - chart.box()["west"] < 2
    assert chart.hover(-179.9, 25.0).startswith("Found here")
    assert chart.colours(*move(-179.9, 25.0, -0.5 * 86400))[0, 0] < 150


def test_one_of_a_few_particles_tells_its_fate_and_not_its_path(opened):
    run = sd.simulate(steady(0.5, 0.0), sd.Release(-11.0, 39.0), at=ISSUED, hours=12)
    assert opened(run).hover(run.paths.lon[0, -1], run.paths.lat[0, -1]).startswith("Drifting Particle")


def test_a_users_own_coast_is_drawn(opened, tmp_path):
    (islet := tmp_path / "islet.geojson").write_text(shapely.to_geojson(shapely.box(-11.0, 38.95, -10.95, 39.05)))
    chart = opened(sd.simulate(steady(0.3, 0.0), sd.Release(-11.1, 39.0), at=ISSUED, hours=12, coastline=islet))
    chart.fit(-11.2, -10.8, 38.9, 39.1)
    assert chart.shows(LAND, -10.975, 39.03) and chart.shows(SEA, -10.93, 39.03, reach=3)
    assert "islet.geojson" in chart.text("footer") and str(tmp_path) not in (tmp_path / "map.html").read_text("utf-8")


def test_a_forecast_in_forecast_currents_has_their_arrows_and_none_from_later(opened):
    values = made_up_radar.currents(7, holes=0.0).copy()
    values[120:] = 1.5
    times = made_up_radar.START + np.arange(110, 120) * np.timedelta64(1, "h")
    track = sd.Tracks.from_rows(np.full(10, "a"), times, np.linspace(-29.42, -29.4, 10), np.full(10, 35.4))
    sea = sd.Forcing(made_up_radar.field(values))
    chart = opened(sd.forecast(track, sea, model="physics", hours=6, extend="day-mean"))
    for layer in "50% region", "90% region":
        chart.switch(layer)
    tips = " ".join(chart.hover(-29.4 + k / 500, 35.43) for k in range(8))
    expected = abs(sd.forecast_currents(sea, model="day-mean", at=times[-1], hours=6).mean.values[-1, 2, 3])
    assert float(re.search(r"Current Speed (\S+) m/s", tips)[1]) == pytest.approx(expected, abs=0.02)


def test_a_scene_shows_itself_in_a_notebook(page):
    page.set_content(made_up().scene()._repr_html_())
    assert "90% region" in page.frame_locator("iframe").locator("[data-shown]").inner_text()


def test_a_screening_gives_each_flag_its_reason(opened):
    hours = np.arange(200)
    lon, lat = -30 + 0.01 * hours, 35 + 0.1 * np.sin(hours / 20)
    lat[100] += 0.4
    times = ISSUED + (hours + 120 * (hours >= 150)) * np.timedelta64(1, "h")
    chart = opened(result := sd.screen(sd.Tracks.from_rows(np.full(200, "a&b"), times, lon, lat)))
    reason = result.to_pandas().reason[100]
    assert f"a&b Bad fix Time 2024-03-05 16:00 UTC Reason {reason}" in chart.hover(lon[100], lat[100])
    assert chart.shows(RED, lon[100], lat[100], reach=3, slack=45)
    assert all(words in chart.text("table") for words in result.events.description)
    assert "Track Time 2024-03-03 14:00 UTC" in chart.hover(lon[50], lat[50])
    assert "Latest fix" in chart.hover(lon[-1], lat[-1])
    chart.slide(0)
    assert chart.shows(BLUE, lon[0], lat[0], reach=2) and "Latest fix" not in chart.hover(lon[-1], lat[-1])


@pytest.mark.parametrize("west", [-30.0, 179.6])
def test_currents_show_what_was_observed_and_what_is_forecast(opened, west):
    values = made_up_radar.currents(12, holes=0.0).copy()
    values[:, 0, 0] = np.nan
    result = sd.forecast_currents(sd.Forcing(made_up_radar.field(values, west)), hours=12)
    chart = opened(result)
    for frame, origin in (0, "observed"), (7, "forecast"):
        chart.slide(frame)
        flow = result.mean.values[frame, 2, 3]
        told = re.search(rf"Speed (\S+) m/s Toward (\d+)° Origin {origin}", chart.hover(west + 0.6, 35.4))
        assert abs(float(told[1]) * np.exp(1j * np.radians(90 - int(told[2]))) - flow) < 0.008
    assert chart.shows(SEA, west - 0.03, 35.03) and not chart.shows(SEA, west + 0.15, 35.05)

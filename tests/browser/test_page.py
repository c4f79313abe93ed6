"""Journeys through the page of `seadrift serve`. The sea is synthetic: 0.2 m/s and a wind of 5 m/s, both eastward."""

import time

import pandas as pd
import pytest
from browser.served_page import ServedPage
from made_up_tracks import NOW, grid, steady, track
from made_up_watch import Watch, eventful
from playwright.sync_api import expect

import seadrift as sd
from seadrift.geo import distance
from seadrift.live import clock
from seadrift.progress import progress
from seadrift.synthetic.export import write_field
from seadrift.web.limits import Limits
from seadrift.web.orders import simulate as simulate_order
from seadrift.web.server import serving

HOSTILE = "<img src=x onerror=alert(1)>"
PHONE = {"viewport": {"width": 390, "height": 844}, "has_touch": True, "is_mobile": True}
REFUSED = "status of 422"


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("page")
    for role, velocity in ("current", 0.2), ("wind", 5.0):
        write_field(grid(steady(velocity), (-144, 96), (-11, 39), 3), role, folder / f"{role}.nc")
    fleet = track(steady(0.3), start=(-12, 39), name="007", noise=0), track(steady(0.3), start=(-12, 38), name=HOSTILE)
    pd.concat(fleet).to_csv(folder / "buoys.csv", index=False)
    return folder


@pytest.fixture(scope="module")
def sea(files):
    return sd.read_forcing(files / "current.nc", files / "wind.nc")


@pytest.fixture(scope="module")
def server(files, sea):
    with serving(files / "buoys.csv", sea) as started:
        yield started


def test_uploads_replace_the_demo_and_are_forecast_and_downloaded(page, files, sea, tmp_path):
    with serving() as server:
        app = ServedPage(page, server)
        assert page.inner_text("#stamps").lower() == "synthetic" and page.is_visible("#welcome")
        app.add(files / "buoys.csv")
        expect(page.locator("#in-use")).to_have_text("buoys.csv")
        assert "2 tracks, 290 rows · 5 Mar – 11 Mar 2024" in page.inner_text("#datasets")
        assert not page.inner_text("#stamps") and not page.is_visible("#welcome")

        app.enter(model="persistence", hours=48)
        app.run("Forecast")
        rows = app.rows("positions")
        assert rows[0] == ["007"] and [HOSTILE] in rows and not page.locator("img[src=x]").count()
        last = rows[rows.index([HOSTILE]) - 1]
        assert last[:3] == ["48 h", "13 Mar 00:00", "39.000°N 11.402°W"]  # 51.84 km east

        for role in "current", "wind":
            app.add(files / f"{role}.nc")
        assert not app.rows("positions")
        app.enter(model="physics")
        app.run("Forecast")
        assert page.inner_text("#stamps").lower() == "hindcast"
        sd.forecast(files / "buoys.csv", sea, model="physics", hours=48).save(tmp_path / "expected.csv")
        assert app.download("forecast.csv") == (tmp_path / "expected.csv").read_bytes()
        assert b"<gpx" in app.download("forecast.gpx")

        app.view.get_by_role("button", name="24 h").first.click()
        assert app.is_centred_on(-11.7008, 39) and page.inner_text(".sd-clock b") == "+24 h"


def test_a_dropped_file_that_is_ambiguous_is_settled_and_one_too_big_is_refused(new_page):
    with serving(limits=Limits(upload_bytes=1000)) as server:
        app = ServedPage(page := new_page(expected=REFUSED), server)
        app.drop("odd.csv", "id,time,lon,lat\na,01/02/2024 00:00,-20,40\na,01/02/2024 06:00,-20,40.1\n")
        expect(page.locator("#datasets .error")).to_contain_text("can be read in more than one order")
        assert "say which with “Order of dates”" in page.inner_text("#datasets .error")
        page.get_by_label("Order of dates").select_option("true")
        app.run("Read again")
        assert "1 track, 2 rows · 1 Feb 2024" in page.inner_text("#datasets")
        app.drop("big.csv", "x" * 2000)
        expect(page.locator("#uploads .error")).to_contain_text("over this server's limit")

        app.open("Debris")
        assert "No currents or wind yet" in app.view.inner_text()
        app.run("Remove odd.csv")
        assert "Demo sea" in page.inner_text("#in-use") and len(server.site.datasets.all()) == 2


def test_sentences_name_the_controls_of_the_page(page, server):
    ServedPage(page, server)
    sentences = {
        "name it with --column lon=NAME.": "name it with “Longitude column”.",
        "give --column 'lon=X (positive west)'.": "give “Longitude column” set to X (positive west).",
        "as in --variables currents=u,v,m/s.": "as in “Variables” set to u,v,m/s.",
        "change --at or --hours, or give an earlier --at.": (
            "change the start time or “Hours”, or give an earlier start time."
        ),
        "No --wind is given.": "No wind is given.",
        "raise --hours or --within.": "raise “Hours” or --within. (Use the command line for --within.)",
        "a--hours.csv is empty.": "a--hours.csv is empty.",
    }
    script = "async (sentences) => sentences.map((await import('./page/controls.js')).reworded)"
    assert page.evaluate(script, list(sentences)) == list(sentences.values())


def test_a_click_follows_a_file_that_has_been_rewritten(page, tmp_path):
    path = tmp_path / "current.nc"
    write_field(grid(steady(0.2), (0, 48), (-13, 39), 2), "current", path)
    with serving(forcing=lambda: sd.read_forcing(path)) as server:
        app = ServedPage(page, server, "debris")
        assert app.view.locator("[name=at]").input_value() == "2024-03-11T00:00"
        write_field(grid(steady(0.2), (96, 120), (-13, 39), 2), "current", path)
        app.click(-13, 39)
        expect(app.view.locator(".result h2")).to_be_visible()
        assert [(job.request["at"], job.request["hours"]) for job in app.jobs] == [("2024-03-15T00:00", 24)]


def test_a_click_releases_debris_that_lands_when_the_flow_says(page, server):
    app = ServedPage(page, server, "debris")
    app.enter(particles=300, object="water")
    app.drawing(lambda: app.click(-10.5, 39.2))
    assert "None of it lands" in app.view.inner_text()
    app.enter(lon=-9.6, lat=38.9)  # which brings the map near enough to click exactly
    app.run("Release")
    app.drawing(lambda: app.click(-9.55, 38.9))
    asked = app.jobs[-1].request
    assert (asked["lon"], asked["lat"]) == pytest.approx((-9.55, 38.9), abs=2e-3) and asked["hours"] == 72

    assert app.view.locator(".figures").inner_text().split() == ["100%", "lands"]
    worst = app.table("landings.csv").iloc[0]
    assert worst.median_hours == pytest.approx(distance(-9.55, 38.9, worst.lon, worst.lat) / 0.2 / 3600, rel=0.15)
    due = NOW + pd.Timedelta(hours=worst.median_hours)
    assert app.rows("landings")[0][2::2] == [f"{worst.share:.0%}", f"{due.day} Mar {due:%H:%M}"]
    app.view.locator(".leads").first.click()
    assert app.is_centred_on(worst.lon, worst.lat)

    page.get_by_label("Where was it from?").check()
    app.enter(hours=24)
    app.run("Trace back")
    end = app.table("simulation.csv").query("time == '2024-03-10T00:00:00Z'")
    assert end.lon.mean() == pytest.approx(-9.55 - 17.28 / 86.7, abs=0.01)


def test_a_job_is_replaced_or_cancelled_and_an_error_is_told_where_it_was_caused(new_page, server, monkeypatch):
    def endless(*_, **__):
        with progress("Simulating", 4) as advance:
            advance(1)
            while True:
                time.sleep(0.01)
                advance(0)

    monkeypatch.setattr(simulate_order, "simulate", endless)
    app = ServedPage(page := new_page(expected=REFUSED), server, "debris")
    app.click(-12.5, 38.5)
    for stop in lambda: app.click(-12.5, 38.7), lambda: app.press("Cancel"):
        expect(app.view.locator(".progress")).to_contain_text("Simulating, 25%")
        with page.expect_response(f"**/api/jobs/{app.jobs[-1].id}"):
            stop()
    assert [(round(job.request["lat"], 1), job.state) for job in app.jobs[-2:]] == [
        (38.5, "cancelled"),
        (38.7, "cancelled"),
    ]
    assert not app.view.locator(".result").inner_text()

    monkeypatch.undo()
    app.enter(particles=10, at="2030-01-01T00:00")
    app.press("Release")
    expect(app.view.get_by_role("alert")).to_contain_text("2030-01-01")
    sentence = app.view.get_by_role("alert").inner_text()
    assert "change the start time or “Hours”" in sentence
    app.click(-12.5, 38.5)
    expect(page.locator("#notice")).to_have_text(sentence)


def test_a_plan_is_drawn_and_finds_the_points_upstream(page, server):
    app = ServedPage(page, server, "plan")
    app.press("Circle: draw the target")
    app.click(-11.5, 38.5)
    app.click(-11.5, 38.6)
    app.press("Box: draw the release area")
    app.click(-11.8, 38.9)
    app.click(-12.1, 38.1)
    app.enter(candidates=40, members=10)
    app.run("Find release points")
    asked = app.jobs[-1].request
    assert asked["target"] == pytest.approx([-11.5, 38.5, 11.1], rel=0.05)
    assert asked["release"] == pytest.approx([-12.1, 38.1, -11.8, 38.9], abs=0.01)
    best = app.table("plan.csv").iloc[0]
    assert abs(best.lat - 38.5) < 0.1
    assert app.rows("points")[0][:3] == ["1", f"{best.lat:.3f}°N {-best.lon:.3f}°W", "100%"]

    app.enter(by="cover", choose=2, target="-12, 38.4; -11.5, 38.4; -11.5, 38.6", release="")
    app.run("Find release points")
    assert len(app.rows("points")) == 2 and "to cover the target" in app.view.inner_text()
    app.enter(target="north of here")
    app.press("Find release points")
    expect(app.view.locator("> .error")).to_contain_text("Cannot read “north of here” as the target")


def test_plain_tracks_get_a_fleet_view_and_currents_are_forecast_by_default(page, server):
    app = ServedPage(page, server, "fleet")
    expect(app.view).to_contain_text("Recent record")
    assert [row[0].partition("3")[0] for row in app.rows("drifters")] == ["007", HOSTILE]
    physics = next(row for row in app.rows("record") if row[0] == "physics")
    assert physics[1] == "24 h" and float(physics[2]) < 0.2  # it drifts at the current and 2% of the wind
    expect(app.view.locator(".stamp")).to_contain_text("hindcast")
    app.click(-12, 38)
    expect(app.view.locator("[aria-current]")).to_contain_text(HOSTILE)
    assert HOSTILE in page.inner_text(".sd-tip") and not page.locator("img[src=x]").count()

    app.drawing(lambda: app.open("Currents"))
    app.run("Forecast the currents")
    assert app.jobs[-1].request["at"] == "2024-03-14T00:00" and {row[1] for row in app.rows("means")} == {"0.20"}


def test_a_watch_is_followed(page, tmp_path, monkeypatch):
    watch = Watch(tmp_path)
    monkeypatch.setattr(clock, "now", lambda: watch.now)
    watch.follow(eventful(), [0])
    page.clock.install()
    with serving(watch=watch.config) as server:
        app = ServedPage(page, server)
        expect(app.view).to_contain_text("Last cycle 11 Mar 00:00")
        assert len(app.rows("drifters")) == 4 and not app.rows("events")
        status = watch.follow(eventful(), [48])
        app.drawing(lambda: page.clock.fast_forward(10_000))
        assert [row[0].partition(" ")[2] for row in app.rows("events")] == [each["text"] for each in status.alerts]
        app.view.locator(".drifters .leads", has_text="silent").click()
        silent = next(each for each in status.fleet if each["state"] == "silent")
        assert app.is_centred_on(silent["lon"], silent["lat"])
        app.run("Screen the fixes")
        assert "Good: " in app.view.inner_text()
        page.close()


def test_the_keyboard_alone_releases_and_downloads(page, server):
    app, keys = ServedPage(page, server), page.keyboard

    def tab_to(selector):
        for _ in range(40):
            keys.press("Tab")
            if page.evaluate("each => document.activeElement.matches(each)", selector):
                return
        pytest.fail(f"Tab never reaches {selector}")

    tab_to("[role=tab]")
    keys.press("ArrowRight")
    for name, text in ("hours", "24"), ("lat", "38.9"), ("lon", "-9.55"):
        tab_to(f"[name={name}]")
        keys.type(text)
    app.drawing(lambda: keys.press("Enter"))
    expect(page.locator("#spoken")).to_contain_text("Drift of 10,000 particles")
    tab_to(".downloads summary")
    keys.press("Enter")
    tab_to("[name='landings.csv']")
    with page.expect_download() as started:
        keys.press("Enter")
    worst = pd.read_csv(started.value.path()).iloc[0]
    tab_to(".leads button")
    keys.press("Enter")
    assert app.is_centred_on(worst.lon, worst.lat)
    unnamed = "each => each.filter((field) => !field.hidden && !field.labels.length && !field.ariaLabel).length"
    assert page.locator("input, select").evaluate_all(unnamed) == 0


def test_the_demo_works_as_it_opens_on_a_phone_with_a_token_until_the_server_goes(new_page):
    page = new_page(expected="ERR_CONNECTION", **PHONE)
    with serving(token="a-token-for-the-tests") as server:
        app = ServedPage(page, server, "debris")
        assert "token" not in page.url
        app.drawing(lambda: page.touchscreen.tap(**app.pixel(-10, 38)))
        assert app.jobs[-1].request["lat"] == pytest.approx(38, abs=0.03)
        for view, action in ("Forecast", "Forecast"), ("Plan", "Find release points"):
            app.open(view)
            app.run(action)
            expect(app.view.locator(".leads").first).to_be_in_viewport()
            assert page.eval_on_selector(".scroller", "each => [each.scrollWidth, innerWidth]") == [390, 390]
        assert app.view.locator(".verdict").inner_text().startswith("Best: ")
        heights = []
        for _ in range(3):
            app.press("Resize the panel")
            heights.append(page.locator("#map").bounding_box()["height"])
        assert heights[0] < heights[2] < heights[1]
    app.press("Find release points")
    expect(page.locator("#gone")).to_contain_text("The server is not answering")

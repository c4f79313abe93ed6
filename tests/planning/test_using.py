import json
import re
import subprocess
import sys
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
import shapely
from engine.flows import save
from PIL import Image
from planning.seas import at, box, km, points, sea

import seadrift as sd
from seadrift.planning.places import read_place
from seadrift.plot.deployment_looks import edge_of
from seadrift.progress import listening

TARGET, FROM = box(10, -3, 16, 3), box(-10, -10, 0, 10)
SMALL = {"hours": 12, "candidates": 30, "members": 10}
SCENES = "currents", "deployment", "forecast", "screening", "simulation"
ODD_NAME = "=A1 <b>&"


@pytest.fixture
def currents(tmp_path):
    return save(sea(0.5, np.arange(25)).current, tmp_path / "currents.nc")


def test_every_way_of_giving_a_target_gives_the_same_plan(tmp_path):
    shape = shapely.box(*TARGET)
    feature = {"type": "Feature", "properties": {}, "geometry": shape.__geo_interface__}
    (file := tmp_path / "target.geojson").write_text(json.dumps(feature))
    ring = " ".join(f"{x},{y}" for x, y in shape.exterior.coords)
    first, *others = (
        sd.plan(sea(0.5), target, FROM, **SMALL).to_pandas()
        for target in (TARGET, ",".join(map(str, TARGET)), shape, feature, json.dumps(feature), file, ring)
    )
    assert first.chance[0] == 1
    for other in others:
        pd.testing.assert_frame_equal(other, first)


def test_an_area_is_gridded_at_sea_outside_the_target_and_a_line_is_followed():
    from engine.flows import axis, field

    from seadrift.coast import on_land

    coastal = sd.Forcing(field(0.1, axis(-9.0), axis(40.0)))
    plan = sd.plan(coastal, (-9.2, 40.2, 10), (-9.5, 40, -8, 40.5), candidates=200, hours=1, diffusivity=0)
    rows = plan.to_pandas()
    assert 180 <= len(rows) <= 200
    assert not on_land(rows.lon, rows.lat).any()
    assert not shapely.contains_xy(plan.target, rows.lon, rows.lat).any()
    along = km(sd.plan(sea(0.5), TARGET, [at(0, -9), at(0, 9)], **SMALL).to_pandas())
    assert (len(along), np.abs(along.real).max().round(3)) == (30, 0)
    assert 45 <= len(sd.plan(sea(0.5), TARGET, box(0, -100, 0.01, 100), **SMALL | {"candidates": 50}).by_time()) <= 50
    around = km(sd.plan(sea(0.5), TARGET, sd.Release.disc(*at(0, 0), 5), **SMALL).to_pandas())
    assert 4 < np.abs(around).max() <= 5


def test_a_hopeless_plan_says_so_and_still_draws(tmp_path):
    plan = sd.plan(sea(-0.5), TARGET, FROM, **SMALL)
    assert "No member from any point reached the target" in plan.table()
    assert km(plan.best).real > -2
    assert "No member from any point came near" in sd.plan(sea(-0.5), TARGET, FROM, choose=2, **SMALL).table()
    assert len(plan.save(*(tmp_path / f"plan{suffix}" for suffix in plan.FORMATS))) == 7


@pytest.mark.parametrize(
    ("flow", "given", "words"),
    [
        (sea(-0.5), {}, "raise --hours"),
        (sea(2j, half=0.5), {}, "most of the nearest left the data"),
        (sea(0.5), {"by": "landing"}, "check that it holds a shore"),
    ],
)
def test_a_plan_with_no_success_says_why(flow, given, words):
    said = sd.plan(flow, TARGET, FROM, **SMALL, **given).table()
    assert words in said and "nearest misses" in said and "leader" not in said


def test_drifters_that_add_nothing_are_pointed_out():
    said = sd.plan(sea(0.5), TARGET, choose=3, reach_km=20, **SMALL).table()
    assert "Expected coverage: 100% of the target, counting" in said and "2 of the 3 drifters add nothing" in said


def radar_without(hours):
    def flow(place, time):
        return np.where(np.isin(time, hours), complex(np.nan, np.nan), 0.5)

    return sd.Forcing(replace(sea(flow, np.arange(49)).current, patchy=True))


def test_a_window_may_open_in_an_outage():
    plan = sd.plan(radar_without(range(20)), TARGET, at(0, 0), window="24h", **SMALL)
    assert plan.by_time().chance[[0, 4]].tolist() == [0, 1]


def test_time_on_bridged_currents_is_told_as_simulate_tells_it():
    radar = radar_without([3, 4])
    plan = sd.plan(radar, TARGET, at(0, 0), **SMALL)
    assert plan.best["bridged"] == pytest.approx(2 / 12)
    share = re.search(r"holes: (\d+%)", sd.simulate(radar, sd.Release(*at(0, 0)), hours=12).table())[1]
    assert f"members spent {share} of their time adrift on currents bridged across holes" in plan.table()
    assert "bridged" not in sd.plan(sea(0.5), TARGET, at(0, 0), **SMALL).best


@pytest.mark.parametrize(("target", "lats"), [((0, 90, 50), [89.55]), ((-180, -62, 180, -60), [-62, -60])])
def test_a_target_round_a_pole_is_drawn_without_its_seam(target, lats):
    lines = edge_of(read_place(target))
    assert sorted(lat.mean() for _, lat in lines) == pytest.approx(lats, abs=0.01)
    assert all(np.ptp(lat) < 0.01 and np.ptp(lon) > 359.99 for lon, lat in lines)


def test_a_grid_round_a_pole_has_no_gap_behind_it():
    polar = sd.Forcing(sd.Field.from_arrays(np.linspace(-180, 180, 37), np.linspace(85, 90, 11), None, 0.0, 0.4))
    lon = np.unique(sd.plan(polar, (0, 90, 20), (0, 90, 70), coast="none", **SMALL).to_pandas().lon)
    assert np.diff(lon, append=lon[0] + 360) == pytest.approx(360 / len(lon))


def test_a_map_names_no_folder(currents):
    plan = sd.plan(sd.read_forcing(currents), box(10, -3, 900, 3), FROM, **SMALL)
    assert str(currents) in plan.notes[0]
    assert "grid of currents.nc" in (scene := plan.scene().to_json()) and currents.parent.name not in scene


def test_a_scene_needs_no_matplotlib():
    modules = ", ".join(f"seadrift.plot.interactive.{name}" for name in SCENES)
    subprocess.run([sys.executable, "-c", f"import sys, {modules}; assert 'matplotlib' not in sys.modules"], check=True)


@pytest.mark.parametrize("given", [{}, {"choose": 3}, {"by": "time", "window": "6h"}])
def test_maps_are_drawn_across_the_dateline(tmp_path, given):
    plan = sd.plan(sea(0.5, lon=179.9), box(5, -3, 16, 3, 179.9), box(-10, -10, 14, 10, 179.9), **SMALL, **given)
    plan.save(tmp_path / "plan.png")
    with Image.open(tmp_path / "plan.png") as picture:
        assert json.loads(picture.info["Comment"])["settings"]["hours"] == 12
    scene = json.loads(plan.scene().to_json())
    assert 179.7 < scene["bounds"]["west"] < 180 < scene["bounds"]["east"] < 180.2
    assert "Target" in [layer["name"] for layer in scene["layers"]]
    assert plan.target.geom_type == "MultiPolygon"


def test_the_command_writes_every_format_and_keeps_names_as_text(command, currents, tmp_path):
    points(0, [0, 20], id=[ODD_NAME, "far"]).to_csv(tmp_path / "ports.csv", index=False)
    outputs = [word for suffix in sd.Deployment.FORMATS for word in ("-o", f"plan{suffix}")]
    target = ",".join(map(str, TARGET))
    done = command(
        "plan", "--currents", currents, "--target", target, "--from", "ports.csv", "--window", "6h", *outputs
    )
    assert done.returncode == 0, done.stderr
    assert f"Best: {ODD_NAME}, at -120.0000, 0.0000" in done.stdout
    assert "2 points × 2 times × 100 members for 18 h" in done.stdout
    rows = pd.read_parquet(tmp_path / "plan.parquet")
    assert (list(rows.id), list(rows.members)) == ([ODD_NAME, "far"], [1000, 100])
    assert rows[["chance", "missed_adrift", "missed_beached", "missed_left_data"]].sum(axis=1).tolist() == [1, 1]
    assert pd.read_csv(tmp_path / "plan.csv").id[0] == f"'{ODD_NAME}"
    shapes = json.loads((tmp_path / "plan.geojson").read_text())
    assert [each["properties"]["kind"] for each in shapes["features"]] == ["target", "candidate", "candidate"]
    assert shapes["features"][2]["properties"]["median_hours"] is None
    assert shapes["provenance"]["inputs"] == ["currents.nc", "ports.csv"]
    for suffix, tag in ("gpx", "wpt"), ("kml", "Placemark"):
        assert (
            ElementTree.parse(tmp_path / f"plan.{suffix}").findtext(f".//{{*}}{tag}/{{*}}name")
            == f"Release 1 {ODD_NAME}"
        )
    assert ODD_NAME not in (tmp_path / "plan.html").read_text()
    assert "=A1 &lt;b&gt;" in sd.plan(sea(0.5), TARGET, tmp_path / "ports.csv", **SMALL)._repr_html_()
    refused = command("plan", "--currents", currents, "--target", target, "--from", "ports.csv", "-o", "ports.csv")
    assert "also an input" in refused.stderr


def test_progress_is_reported_and_can_stop_the_work():
    shares = []
    with listening(lambda _, share: shares.append(share)):
        sd.plan(sea(0.5), TARGET, FROM, **SMALL)
    assert shares == sorted(shares)
    assert shares[-1] > 0.6

    def stop(_, share):
        if share:
            raise KeyboardInterrupt

    with listening(stop), pytest.raises(KeyboardInterrupt):
        sd.plan(sea(0.5), TARGET, FROM, **SMALL)


@pytest.mark.parametrize(
    ("given", "words"),
    [
        ({"hours": -3}, "runs forward"),
        ({"hours": 20, "window": "6h"}, "has currents only from"),
        ({"hours": None, "window": "2d"}, "shorten --window"),
        ({"by": "landing", "coast": "slide"}, "Nothing can strand"),
        ({"by": "chanse"}, "did you mean 'chance'"),
        ({"members": 0}, "--members 0"),
        ({"candidates": 10**6}, "1 to 100,000"),
        ({"candidates": 10**5, "window": "11h", "every": "1h"}, "pairs of a point and a time"),
        ({"window": "6h", "every": "1s"}, "times of release"),
        ({"every": "1h"}, "give a --window"),
        ({"choose": 3, "release": points([0, 1], 0)}, "Cannot choose 3 of 2"),
        ({"reach_km": 3}, "give --choose"),
        ({"within_km": -1}, "distance of -1 km"),
        ({"target": (0, 0, 1, 1)}, "The target is at longitude 0.00"),
        ({"target": (20, 0, 21, 1)}, "is inland"),
        ({"target": (0, -120)}, "longitude first"),
        ({"target": "harbour"}, "Cannot read a shape"),
        ({"target": {"type": "Blob"}}, "Cannot read the GeoJSON"),
        ({"release": (-30, 0, -29, 1)}, "The release is at"),
        ({"release": points(0, 0, time="2024-01-01T01:00"), "at": "2024-01-01"}, "times of their own"),
    ],
)
def test_bad_input_gets_a_sentence(given, words):
    with pytest.raises(sd.SeadriftError, match=words):
        sd.plan(sea(0.5, np.arange(25)), **{"target": TARGET, "release": FROM, **SMALL, **given})


def test_on_real_radar_the_chance_is_what_simulate_gives(real_data):
    radar = sd.read_forcing(real_data / "bench/malta-radar-2023.nc", until="2023-01-10")
    given, area = {"at": "2023-01-03", "hours": 24}, shapely.box(14.45, 36.0, 14.7, 36.1)
    plan = sd.plan(radar, area, (14.3, 36.12, 14.7, 36.3), candidates=40, members=50, **given)
    row = min(plan.to_pandas().itertuples(), key=lambda row: abs(row.chance - 0.5))
    paths = sd.simulate(radar, sd.Release(row.lon, row.lat, 2000), every="10min", seed=1, **given).paths
    assert 0 < row.chance < 1
    assert (
        row.chance_low - 0.03
        < shapely.contains_xy(area, paths.lon, paths.lat).any(axis=1).mean()
        < row.chance_high + 0.03
    )

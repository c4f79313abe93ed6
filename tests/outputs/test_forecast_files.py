import json
import subprocess
import sys
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pyarrow.parquet as pq
import pytest
import shapely
import xarray as xr
from hypothesis import given
from hypothesis import strategies as st
from outputs.made_up import ISSUED, made_up
from pyproj import Geod

from seadrift import Forecast, SeadriftError, read_tracks
from seadrift.geo import move
from seadrift.io.writers.forecast_shapes import features
from seadrift.io.writers.forecast_text import key_leads

COLUMNS = ["id", "time", "lead_hours", "lon", "lat", "radius50_km", "radius90_km", "status"]
AWKWARD = '<b>&"\x1b[31m\n$\\x{$é'


@pytest.fixture
def forecast():
    return made_up([(-30, 40), (179.9, -30)], ["007", AWKWARD], skipped={"lost": "no fix, ever"}, hindcast=True)


def region(forecast, percent=90):
    ((_, found),) = features(forecast)
    return next(shape for _, shape, facts in found if (facts.get("percent"), facts.get("lead_hours")) == (percent, 72))


def square_km(shape):
    return Geod(ellps="WGS84").geometry_area_perimeter(shape)[0] / 1e6


@pytest.mark.parametrize("name", ["out.csv", "out.parquet"])
def test_tables_have_a_row_a_lead_and_one_a_skipped_track(forecast, tmp_path, name):
    (path,) = forecast.save(tmp_path / name)
    table = pd.read_csv(path, dtype={"id": str}, parse_dates=["time"]) if "csv" in name else pd.read_parquet(path)
    assert list(table.columns) == COLUMNS
    assert list(table.id) == ["007"] * 73 + [AWKWARD] * 73 + ["lost"]
    assert table.time[72] == pd.Timestamp("2024-03-04T12:00Z")
    np.testing.assert_allclose(table.lon[:-1], forecast.lon.ravel(), atol=1e-6, rtol=0)
    assert list(table.loc[72, ["lead_hours", "radius50_km", "radius90_km", "status"]]) == [72, 15, 30, "drifting"]
    assert table.iloc[-1].dropna().to_dict() == {"id": "lost", "status": "unusable; no fix, ever"}


def test_parquet_records_how_it_was_made(forecast, tmp_path):
    record = json.loads(pq.read_schema(*forecast.save(tmp_path / "out.parquet")).metadata[b"seadrift"])
    assert (record["inputs"], record["hindcast"]) == (["buoys.csv"], True)


def test_netcdf_is_cf_trajectories(forecast, tmp_path):
    (path,) = forecast.save(tmp_path / "out.nc")
    data = xr.load_dataset(path)
    assert (data.featureType, data.id.cf_role, data.hindcast) == ("trajectory", "trajectory_id", 1)
    assert json.loads(data.skipped) == forecast.skipped
    assert data.time[1, 24] == ISSUED + np.timedelta64(1, "D")
    assert (data.radius90_km == forecast.radius90_km).all()
    np.testing.assert_array_equal(read_tracks(path).lon, forecast.lon.ravel())


def test_geojson_is_cut_at_the_antimeridian(forecast, tmp_path):
    found = json.loads(forecast.save(tmp_path / "out.geojson")[0].read_text())["features"]
    assert all(feature["properties"]["hindcast"] for feature in found)
    assert (found[-1]["geometry"], found[-1]["properties"]["id"]) == (None, "lost")
    shapes = {
        (facts["kind"], facts.get("percent"), facts.get("lead_hours")): shapely.geometry.shape(feature["geometry"])
        for feature in found
        if (facts := feature["properties"])["id"] == AWKWARD
    }
    assert len(shapes) == 2 + 4 + 6
    west, east = shapes["forecast", None, None].geoms
    assert (west.coords[-1][0], east.coords[0][0], west.coords[-1][1]) == (180, -180, east.coords[0][1])
    assert len(shapes["region", 90, 24].geoms) == 2
    assert square_km(shapes["region", 90, 24]) == pytest.approx(np.pi * 10**2, rel=0.01)


def test_kml_and_gpx_parse_with_the_same_positions(forecast, tmp_path):
    kml, gpx = map(ElementTree.parse, forecast.save(tmp_path / "out.kml", tmp_path / "out.gpx"))
    expected = np.column_stack([forecast.lon[:, ::24].ravel(), forecast.lat[:, ::24].ravel()])
    in_kml = [point.text.split(",") for point in kml.iterfind(".//{*}Point/{*}coordinates")]
    in_gpx = [(point.get("lon"), point.get("lat")) for point in gpx.iterfind("{*}wpt")]
    np.testing.assert_allclose(np.array([in_kml, in_gpx], float), [expected] * 2, atol=1e-6, rtol=0)
    assert "hindcast" in kml.findtext(".//{*}name") and "hindcast" in gpx.findtext(".//{*}name")
    assert kml.findall(".//{*}Folder/{*}name")[1].text.startswith('<b>&"')
    assert len(kml.find(".//{*}Folder").findall(".//{*}Polygon")) == 6
    assert [len(segment) for segment in gpx.iterfind(".//{*}trkseg")][:2] == [49, 73]


@given(
    st.sampled_from([(-30, 40), (180, -30), (-179.9, -30), (40, 89.9), (180, 89.7), (0, 90), (-100, 88)]),
    st.floats(0, 180),
    st.floats(1, 4),
)
def test_a_region_is_the_ellipse_anywhere_at_sea(place, bearing, elongation):
    ones = np.ones((1, 73))
    shape = region(made_up([place], velocity=0.0, bearing=bearing * ones, elongation=elongation * ones))
    assert shape.is_valid and shapely.box(-180, -90, 180, 90).covers(shape)
    assert square_km(shape) == pytest.approx(np.pi * 30**2, rel=0.01)  # and positive, so anticlockwise
    long_axis = 30e3 * np.exp(1j * np.radians(90 - bearing))
    for axis in long_axis * np.sqrt(elongation), 1j * long_axis / np.sqrt(elongation):
        assert list(shapely.intersects_xy(shape, *move(*place, axis * np.array([0.97, 1.03])))) == [True, False]


def test_regions_leave_out_land():
    round_malta = region(made_up([(14.4, 35.95)], velocity=0.0))
    assert np.pi * 30**2 - square_km(round_malta) == pytest.approx(316, rel=0.06)
    ((_, in_the_sahara),) = features(made_up([(10, 23)]))
    assert {feature.kind for feature in in_the_sahara} == {"past", "forecast", "position"}


def test_a_buoy_aground_keeps_its_land_and_has_no_lines():
    beached = made_up([(14.4, 35.95)], velocity=0.0, status=np.full((1, 73), "aground", object))
    assert square_km(region(beached)) == pytest.approx(np.pi * 30**2, rel=0.01)
    ((_, found),) = features(beached)
    assert {feature.kind for feature in found} == {"region", "position"}


def test_islands_are_holes_in_every_format(tmp_path):
    paths = made_up([(14.4, 35.95)], velocity=0.0).save(*(tmp_path / f"out.{end}" for end in ("geojson", "kml", "gpx")))
    found = json.loads(paths[0].read_text())["features"]
    regions = [shapely.geometry.shape(each["geometry"]) for each in found if each["properties"]["kind"] == "region"]
    rings = len(shapely.get_rings(shapely.get_parts(regions)))
    kml, gpx = map(ElementTree.parse, paths[1:])
    assert len(kml.findall(".//{*}innerBoundaryIs/{*}LinearRing")) == rings - len(shapely.get_parts(regions)) > 0
    assert len(gpx.findall(".//{*}trkseg")) == rings + 2


def test_the_table_says_whose_last_fix_was_set_aside():
    both = made_up([(-30, 40), (-20, 30)], ["a", "b"])
    bad = np.isin(np.arange(98), [10, 97])
    table = replace(both, past=both.past.where(~bad), set_aside=both.past.where(bad)).table()
    assert table.endswith("Set aside 2 bad fixes, including the last fix of b.")
    assert "Set aside" not in both.table()


@pytest.mark.parametrize(
    ("hours", "leads"),
    [(0, [0]), (1, [1]), (6, [2, 4, 6]), (24, [12, 24]), (50, [24, 50]), (72, [24, 48, 72]), (168, [48, 96, 144, 168])],
)
def test_key_leads_are_round(hours, leads):
    assert list(key_leads(made_up(hours=hours))) == leads


def test_the_table_is_plain_and_stamped(forecast):
    text = forecast.table()
    assert all(line.isprintable() for line in text.split("\n"))
    assert "72 h 2024-03-04 12:00 -29.3929 39.9984 15.0 30.0 drifting" in " ".join(text.split())
    assert "hindcast" in text and "Skipped lost: no fix, ever" in text
    assert "&lt;b&gt;&amp;" in forecast._repr_html_()


def test_the_table_of_a_fleet_is_short():
    text = made_up([(-30, 40)] * 500, skipped={str(k): "no fix" for k in range(500)}).table()
    assert len(text.splitlines()) < 50
    assert text.count("490 more") == 2


def test_a_forecast_of_only_skipped_tracks_still_saves(tmp_path):
    nothing = made_up(np.empty((0, 2)), skipped={"lost": "no fix"})
    tables = [suffix for suffix in Forecast.FORMATS if suffix not in (".png", ".html")]
    for path in nothing.save(*(tmp_path / f"out{suffix}" for suffix in tables)):
        assert b"no fix" in path.read_bytes()
    assert "Skipped lost" in nothing.table()


def test_saving_is_all_or_nothing(tmp_path):
    with pytest.raises(SeadriftError, match="nothing to map"):
        made_up(np.empty((0, 2))).save(tmp_path / "out.csv", tmp_path / "out.png")
    assert not list(tmp_path.iterdir())


def test_saving_never_replaces_an_input(forecast, tmp_path):
    source = tmp_path / "input.nc"
    source.write_text("precious")
    sources = (str(source),)
    for guarded in replace(forecast, inputs=sources), replace(forecast, past=replace(forecast.past, sources=sources)):
        with pytest.raises(SeadriftError, match="also an input"):
            guarded.save(source)
    assert source.read_text() == "precious"


def test_importing_results_loads_nothing_heavy():
    script = "import sys, seadrift.results.forecast; print({'matplotlib', 'shapely', 'xarray'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", script]).strip() == b"set()"


def test_select_keeps_each_track_whole():
    places = [(-30, 40), (-20, 30), (-10, 20)]
    chosen = made_up(places, ["a", "b", "c"], skipped={"d": "no fix", "e": "no fix"}).select(["c", "b", "e"])
    expected = made_up(places[1:], ["b", "c"], skipped={"e": "no fix"})
    pd.testing.assert_frame_equal(chosen.to_pandas(), expected.to_pandas())
    pd.testing.assert_frame_equal(chosen.past.to_pandas(), expected.past.to_pandas())
    with pytest.raises(SeadriftError, match="no track 'a'"):
        chosen.select("a")

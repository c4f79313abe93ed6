import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pyproj import Geod

from seadrift import Release, SeadriftError
from seadrift.cli.release import ReleaseOptions
from seadrift.coast import on_land
from seadrift.engine.release_times import count_later, delays
from seadrift.geo import distance

SHAPES = {
    "disc": lambda n, **more: Release.disc(14.55, 35.9, 10, n, **more),
    "line": lambda n, **more: Release.line([(14.2, 35.8), (14.7, 36.0)], n, **more),
    "polygon": lambda n, **more: Release.polygon("14.3,35.8,14.7,36.0", n, **more),
}


@given(st.floats(-180, 180), st.sampled_from([-90, -60, 0, 45, 89.99]), st.floats(0.01, 500))
def test_a_disc_is_even_by_area_anywhere(lon, lat, km):
    reach = distance(lon, lat, *Release.disc(lon, lat, km, 1000).positions()) / (1000 * km)
    assert reach[0] < 1e-6 and reach.max() < 1 + 1e-6
    assert np.mean(reach < 0.5) == pytest.approx(0.25, abs=0.01)


def test_a_line_is_even_by_length_across_the_dateline():
    lon, lat = Release.line([(179.5, 60), (-179.5, 60), (-179.5, 61)], 3000).positions()
    legs = distance([179.5, -179.5], 60, -179.5, [60, 61])
    assert np.abs(lon).min() >= 179.5 - 1e-9
    assert np.mean(~np.isclose(lon, -179.5, 0, 1e-9)) == pytest.approx(legs[0] / legs.sum(), abs=0.002)
    assert np.mean(lat > 60.5) == pytest.approx(legs[1] / 2 / legs.sum(), abs=0.002)


def test_a_polygon_is_even_by_true_area():
    def area(south, north):
        return Geod(ellps="WGS84").polygon_area_perimeter([0, 0.01, 0.01, 0], [south, south, north, north])[0]

    lon, lat = Release.polygon("170,0,-170,80", 20_000).positions()
    assert np.mean(lat > 40) == pytest.approx(area(40, 80) / area(0, 80), abs=0.003)
    assert np.abs(lon).min() >= 170 and np.mean(lon > 0) == pytest.approx(0.5, abs=0.005)


def test_a_polygon_may_hold_the_pole_or_a_hole():
    lon, lat = Release.polygon([(0, 88), (120, 88), (-120, 88)], 4000).positions()
    assert np.mean(lat > 89) == pytest.approx(0.25, abs=0.01)
    assert np.histogram(lon, 4, (-180, 180))[0] == pytest.approx([1000] * 4, rel=0.05)
    lon, lat = Release.polygon("POLYGON((0 0,3 0,3 3,0 3,0 0),(1 1,2 1,2 2,1 2,1 1))").positions()
    assert np.maximum(np.abs(lon - 1.5), np.abs(lat - 1.5)).min() >= 0.5


@pytest.mark.parametrize("shape", SHAPES.values(), ids=SHAPES)
def test_land_gets_none_and_more_particles_keep_the_earlier_ones(shape):
    few, many = shape(70).positions(on_land), shape(2000).positions(on_land)
    assert on_land(*shape(2000).positions()).mean() > 0.1
    assert len(many[0]) == 2000 and not on_land(*many).any()
    assert np.array_equal(few, np.array(many)[:, :70])


@pytest.mark.parametrize("shape", SHAPES.values(), ids=SHAPES)
def test_a_period_is_even_and_says_nothing_of_place(shape):
    release = shape(12_000, over="12h")
    later = delays(release, range(12_000))
    assert np.sort(later) == pytest.approx(np.arange(12_000) * 3.6)
    assert np.abs(np.corrcoef(later, release.positions(on_land))[0, 1:]).max() < 0.03
    assert delays(shape(5), range(5)) is None


@given(st.integers(1, 50), st.sampled_from([None, "7h"]), st.integers(0, 12 * 3600))
def test_those_released_after_the_end_are_counted_exactly(each, over, seconds):
    release = Release([0, 1, 2], [0, 0, 0], each, np.datetime64("1970-01-01T00") + np.array([0, 1, 4]), over=over)
    released = release.seconds() + (delays(release, range(3 * each)) if over else 0)
    assert count_later(release, 0.0, seconds + 1e-3) == np.sum(released > seconds + 1e-3)


def test_points_stay_put_and_each_has_its_own_disc_and_period():
    assert np.array_equal(Release(14.45, 35.9).positions(on_land), [[14.45], [35.9]])
    assert list(delays(Release([0, 1], [0, 0], 2, over="1h"), range(4))) == [0, 1800, 0, 1800]
    lon, lat = Release.disc([14.55, -30], [35.9, 0], 10, 50).positions(on_land)
    assert distance(np.repeat([14.55, -30], 50), np.repeat([35.9, 0], 50), lon, lat).max() <= 10_000


@pytest.mark.parametrize(
    ("make", "words"),
    [
        (lambda: Release.disc(20, 20, 5).positions(on_land), "wholly on land"),
        (lambda: Release.disc(0, 0, -1), "radius"),
        (lambda: Release.disc(0, 0, np.nan), "radius"),
        (lambda: Release.line([(1, 1), (1, 1)]), "no length"),
        (lambda: Release.polygon([(0, 0), (1, 1), (2, 2)]), "no area"),
        (lambda: Release(0, 0, over="1h"), "more --particles"),
        (lambda: Release(0, 0, 5, over="12"), "duration"),
        (lambda: ReleaseOptions("0,0 1,1", 3).build({}), "radius goes with points"),
        (lambda: ReleaseOptions("absent.csv").build({}), "give a file"),
        (lambda: ReleaseOptions("1,2,3").build({}), "Cannot read a shape"),
    ],
)
def test_bad_releases_are_refused(make, words):
    with pytest.raises(SeadriftError, match=words):
        make()


def test_the_command_line_takes_every_kind_of_place(tmp_path):
    (table := tmp_path / "points.csv").write_text("lon,lat\n1,2\n3,4\n")
    (points := tmp_path / "points.json").write_text(json.dumps({"type": "MultiPoint", "coordinates": [[3, 4], [1, 2]]}))
    sizes = {"1,2": 1, "1,2 3,4": 1000, "1,2,3,4": 1000, "LINESTRING(1 2,3 4)": 1000, table: 2, points: 2}
    for origin, size in sizes.items():
        release = ReleaseOptions(str(origin)).build({})
        assert len(release.positions()[0]) == size and release.is_cloud == (size > 2)
    assert list(release.lon) == [3, 1] and release.source == str(points)
    release = ReleaseOptions(str(table), 2.0, "3h", 7).build({})
    assert len(release) == 14 and release.record == {"release_radius_km": 2, "release_over_seconds": 10800}

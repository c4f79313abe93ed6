"""Short lines are solved in closed form and long ones by pyproj, which is the reference for both."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pyproj import Geod

from seadrift.geo import displacement, distance

WGS84 = Geod(ellps="WGS84")
LON = st.floats(-360, 360) | st.sampled_from([-180.0, 180.0, 179.9999, 0.0])
LAT = st.floats(-90, 90) | st.sampled_from([-90.0, 90.0, 89.9999, 0.0])


def check(ends, within):
    azimuth, _, metres = WGS84.inv(*ends)
    assert np.abs(distance(*ends) - metres).max() < within
    assert np.abs(displacement(*ends) - metres * np.exp(1j * np.radians(90 - azimuth))).max() < within


def lines(count, shortest, longest):
    random = np.random.default_rng(0)
    lon, lat = random.uniform(-180, 180, count), random.uniform(-92, 92, count).clip(-90, 90)
    metres = np.exp(random.uniform(np.log(shortest), np.log(longest), count))
    return np.array([lon, lat, *WGS84.fwd(lon, lat, random.uniform(0, 360, count), metres)[:2]])


@given(LON, LAT, st.floats(0, 360), st.floats(0, 3e5) | st.floats(0, 2e7))
def test_any_line_is_within_a_millimetre(lon, lat, azimuth, metres):
    check((lon, lat, *WGS84.fwd(lon, lat, azimuth, metres)[:2]), 1e-3)


@pytest.mark.parametrize(("shortest", "longest", "within"), [(1e-6, 2e4, 1e-6), (2e4, 4e5, 1e-3), (2e5, 2e7, 1e-3)])
def test_lines_all_over_the_globe(shortest, longest, within):
    check(lines(20_000, shortest, longest), within)


@given(LON, LAT)
def test_a_point_is_no_distance_from_itself(lon, lat):
    assert distance(lon, lat, lon, lat) == displacement(lon, lat, lon, lat) == displacement(180, lat, -180, lat) == 0


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("measure", [distance, displacement])
@pytest.mark.parametrize("lost", [(np.nan, 0), (0, np.nan), (np.inf, 0), (0, -np.inf), (0, 90.001), (0, 450)])
def test_a_point_that_is_nowhere_gives_nan(measure, lost):
    assert np.isnan([measure(*lost, 0, 89.9), measure(0, 0, *lost), measure(*lost, *lost)]).all()


@pytest.mark.parametrize("measure", [distance, displacement])
def test_the_other_pairs_change_no_bit(measure):
    ends = lines(10_000, 1, 1e6)
    ends[0, ::7] = np.nan
    together = measure(*ends)
    np.testing.assert_array_equal(together[::97], [measure(*pair) for pair in ends.T[::97]])
    np.testing.assert_array_equal(together[:4:-3], measure(*ends[:, :4:-3]))
    np.testing.assert_array_equal(together.reshape(50, -1).T, measure(*ends.reshape(4, 50, -1).transpose(0, 2, 1)))


def test_points_broadcast():
    table = distance([[0], [1], [50]], 0, [0, 1], 0)
    assert table == pytest.approx(111319.4908 * np.array([[0, 1], [1, 0], [50, 49]]))
    assert displacement([], [], 0, 0).shape == (0,) and isinstance(distance(0, 0, 1, 1), float)

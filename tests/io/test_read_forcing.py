"""Forcing from regular grids, against values known beforehand."""

import subprocess
import sys

import netCDF4
import numpy as np
import pytest
import xarray as xr
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from seadrift import SeadriftError, read_forcing
from seadrift.io.units import speed_factor

ALL = (slice(None),) * 3
HOURS = {"units": "hours since 2024-01-01"}


def grid(lon=(0, 1, 2), lat=(10, 11), units="m s-1", time=HOURS, **variables):
    """Two times. Each variable is a value, or a value and its attributes."""
    shape = (2, len(lat), len(lon))
    pairs = {name: each if isinstance(each, tuple) else (each, {}) for name, each in variables.items()}
    data = {name: (("time", "lat", "lon"), np.full(shape, x), {"units": units} | a) for name, (x, a) in pairs.items()}
    return xr.Dataset(data, {"time": ("time", [0, 6], time), "lat": np.array(lat), "lon": np.array(lon)})


def vector(field):
    return field.read(*ALL)[0, 0, 0]


@given(
    west=st.sampled_from([-180, -30, 0, 150, 330]),
    columns=st.sampled_from([2, 7, 36, 37]),
    convention=st.sampled_from([None, -180, 0]),
    sort=st.booleans(),
    flipped=st.sets(st.sampled_from(["time", "lat", "lon"])),
    order=st.permutations(["time", "lat", "lon"]),
    window=st.tuples(st.slices(2), st.slices(3), st.slices(36)),
)
def test_storage_order_never_matters(west, columns, convention, sort, flipped, order, window):
    def truth(lon, lat):
        return np.sin(np.radians(lon)) + np.array(lat)[:, None] / 100 + np.arange(2)[:, None, None]

    lon, lat = west + 10.0 * np.arange(columns), [-10.0, 0.0, 10.0]
    stored = grid(lon if convention is None else (lon - convention) % 360 + convention, lat, uo=truth(lon, lat), vo=0.5)
    stored = stored.sortby("lon") if sort else stored
    field = read_forcing(stored.isel(dict.fromkeys(flipped, slice(None, None, -1))).transpose(*order)).current
    assert len(field.lon) == min(columns, 36) and field.circles_the_globe == (columns >= 36)
    assert_allclose(np.diff(field.lon), 10)
    assert columns >= 36 or (field.lon[0] - west) % 360 == 0
    window = tuple(slice(each.start, each.stop) for each in window)
    assert_allclose(field.read(*window)[..., 0], truth(field.lon, lat)[window], atol=1e-6)
    assert vector(field)[1] == 0.5


def test_packing_and_fill_values_survive_an_undecodable_tau(tmp_path):
    packed = np.array([500, -30000, 500], "int16"), {"scale_factor": 0.001, "_FillValue": np.int16(-30000)}
    hycom = grid(water_u=packed, water_v=(np.int16(250), {"scale_factor": 0.001}))
    hycom.assign(tau=("time", [0, 6], {"units": "hours since analysis"})).to_netcdf(tmp_path / "hycom.nc")
    assert_allclose(read_forcing(tmp_path / "hycom.nc").current.read(*ALL)[0, 0, :2], [[0.5, 0.25], [np.nan] * 2])


@pytest.mark.parametrize(
    "u",
    [
        (np.array([0.5, 9.969209968386869e36, 0.5], "float32"), {}),
        (np.array([0.5, -999, 0.5]), {"missing_value": -999.0}),
        (np.array([500, -9999, 500], "int16"), {"scale_factor": 0.001, "valid_range": np.array([-500, 500], "int16")}),
    ],
)
def test_other_ways_to_declare_a_hole(u):
    assert_allclose(read_forcing(grid(uo=u, vo=0.0)).current.read(*ALL)[0, 0, :, 0], [0.5, np.nan, 0.5])


def test_only_the_window_is_read_and_an_absurd_value_in_it_is_refused(tmp_path):
    grid(uo=np.array([0.5, 0.5, -999]), vo=0.0).to_netcdf(tmp_path / "c.nc")
    field = read_forcing(tmp_path / "c.nc").current
    assert field.read(slice(1), slice(2), slice(2)).shape == (1, 2, 2, 2)
    with pytest.raises(SeadriftError, match=r"-999 .*_FillValue"):
        field.read(*ALL)


@pytest.mark.parametrize(
    ("factor", "spellings"),
    [
        (1, ["m/s", "m s-1", "m s**-1", "m.s^-1", "meter second-1", "Metres per second", "m/s^-1", "ms-1", "m s⁻¹"]),
        (0.01, ["cm/s", "cm s-1", "centimeters/sec"]),
        (0.514444, ["knots", "kt"]),
        (0.277778, ["km/h"]),
    ],
)
def test_units_of_speed(factor, spellings):
    assert_allclose([speed_factor(each, "", "") for each in spellings], factor, atol=1e-6)
    assert_allclose(vector(read_forcing(grid(uo=5.0, vo=0.0, units=spellings[0])).current), [5 * factor, 0], atol=1e-5)


@pytest.mark.parametrize(
    ("units", "first"),
    [
        ("Hour since 1900-1-1", "1900-01-01"),
        ("hours since 2024-01-01 02:00:00 +2:00", "2024-01-01"),
        ("hours since 2024-01-01T00:00:00Z", "2024-01-01"),
        ("hours since 2024-01-01 00:00:00.000 UTC", "2024-01-01"),
    ],
)
def test_epochs(units, first):
    field = read_forcing(grid(uo=0.0, vo=0.0, time={"units": units})).current
    assert_array_equal(field.time, np.datetime64(first) + np.array([0, 6], "timedelta64[h]"))


def test_an_epoch_before_the_calendar_reform():
    ncep = grid(uwnd=0.0, vwnd=0.0).assign_coords(time=("time", [17067072, 17067078], {"units": "hours since 1-1-1"}))
    assert read_forcing(wind=ncep).wind.time[0] == np.datetime64("1948-01-01")


def test_the_calendar_and_surface_current_as_roms_names_them():
    roms = grid(u_sur_eastward=0.5, v_sur_northward=0.0, time=HOURS | {"calendar": "gregorian_proleptic"})
    assert (read_forcing(roms).current.time == read_forcing(PLAIN).current.time).all()


def test_one_time_is_steady_and_says_so():
    forcing = read_forcing(grid(uo=0.5, vo=0.0).isel(time=1))
    assert forcing.current.time is None and "2024-01-01T06:00:00Z" in forcing.notes[0]
    assert_array_equal(vector(forcing.current), [0.5, 0])


def test_overlapping_model_runs_make_one_time_axis():
    runs = xr.concat([grid(u10=1.0, v10=0.0), grid(u10=2.0, v10=0.0)], "run").rename(time="step").drop_vars("step")
    field = read_forcing(wind=runs.assign(valid_time=(("run", "step"), [[0, 6], [6, 12]], HOURS))).wind
    assert_array_equal(field.read(*ALL)[:, 0, 0, 0], [1, 2, 2])


def layered(levels, *names):
    layers = [grid(**dict.fromkeys(names, abs(level) / 100)) for level in levels]
    return xr.concat(layers, "z").assign_coords(z=("z", levels, {"units": "m"}))


@pytest.mark.parametrize("levels", [[0.5, 10, 20], [-20, -10, -0.5]])
@pytest.mark.parametrize(("depth", "speed"), [(None, 0.005), (10, 0.1), (15, 0.15)])
def test_depth(levels, depth, speed):
    assert_allclose(vector(read_forcing(layered(levels, "uo", "vo"), depth=depth).current), speed, rtol=1e-6)


def test_wind_is_taken_at_ten_metres():
    assert_allclose(vector(read_forcing(wind=layered([2, 10, 80], "u10", "v10"), depth=15).wind), 0.1)


@pytest.mark.parametrize(("bearing", "toward"), [(270, [1, 0]), (30, [-0.5, -np.sqrt(0.75)])])
def test_directions_from_and_to(bearing, toward):
    def polar(speed, direction):
        return grid(a=(1.0, {"standard_name": speed}), b=(float(bearing), {"standard_name": direction, "units": "deg"}))

    forcing = read_forcing(
        polar("sea_water_speed", "direction_of_sea_water_velocity"),
        polar("wind_speed", "wind_from_direction"),
        polar("sea_surface_wave_stokes_drift_speed", "sea_surface_wave_from_direction"),
    )
    assert_allclose([-vector(forcing.current), vector(forcing.wind), vector(forcing.stokes)], [toward] * 3, atol=1e-6)


@pytest.mark.parametrize("waves", [None, grid(vsdx=0.1, vsdy=0.0)])
@pytest.mark.parametrize("parts", [("total",), ("total", "stokes"), ("total", "circulation", "tide", "stokes")])
def test_stokes_drift_counts_once(parts, waves):
    variables = {
        "circulation": {"uo": 0.4, "vo": 0.0},
        "tide": {"utide": 0.2, "vtide": 0.0},
        "stokes": {"vsdx": 0.1, "vsdy": 0.0},
        "total": {"utotal": 0.7, "vtotal": 0.0},
    }
    forcing = read_forcing(grid(**{k: v for part in parts for k, v in variables[part].items()}), waves=waves)
    assert_allclose(vector(forcing.current) + vector(forcing.stokes), [0.7, 0], atol=1e-6)
    assert_allclose(vector(forcing.stokes)[0], 0.1 * ("stokes" in parts))


def test_unknown_variables_are_listed_and_can_be_named():
    odd = grid(a=50.0, b=0.0, units="")
    with pytest.raises(SeadriftError, match=r"\(a, b\).*--variables currents=EAST,NORTH"):
        read_forcing(odd)
    assert_allclose(vector(read_forcing(odd, variables={"currents": ("a", "b", "cm/s")}).current), [0.5, 0])


PLAIN = grid(uo=0.0, vo=0.0)
NO_LEAP = grid(uo=0.0, vo=0.0, time=HOURS | {"calendar": "noleap"})
MESH = {"lon": (("y", "x"), np.zeros((2, 3))), "lat": (("y", "x"), np.zeros((2, 3)))}


@pytest.mark.parametrize(
    ("source", "options", "message"),
    [
        (grid(uo=0.0, vo=0.0, units="m2/s"), {}, "units 'm2/s'"),
        (grid(uo=0.0, vo=0.0, units=""), {}, "no units"),
        (NO_LEAP, {}, "noleap calendar"),
        (xr.decode_cf(NO_LEAP), {}, "noleap calendar"),
        (grid(uo=0.0, vo=0.0, time={"units": "hours since 2024-01-01 00:00 EST"}), {}, "time units"),
        (grid(uo=0.0, vo=0.0, time={"units": "days since 0.0"}), {}, "time units.*--variables"),
        (grid(uo=0.0, vo=0.0, time={}), {}, "varies along 'time'"),
        (grid(u=(5.0, {"standard_name": "eastward_wind"}), v=0.0), {}, "nothing known as currents"),
        (grid(lat=(0,), uo=0.0, vo=0.0), {}, "only one latitude"),
        (PLAIN.rename(lon="x", lat="y").assign(MESH), {}, "no longitudes"),
        (PLAIN.assign(vo=PLAIN.vo.rename(lat="lat_v")), {}, "different dimensions"),
        (PLAIN.expand_dims(member=2), {}, "varies along 'member'"),
        (PLAIN, {"depth": 15}, "no depth axis"),
        (layered([0, 10], "uo", "vo"), {"depth": 50}, "down to 10 m"),
        (PLAIN, {"variables": {"currents": ("uo", "w")}}, "no 'w'"),
    ],
)
def test_what_cannot_be_read_is_refused_by_name(source, options, message):
    with pytest.raises(SeadriftError, match=message):
        read_forcing(source, **options)


@pytest.mark.parametrize("form", ["NETCDF3_CLASSIC", "NETCDF4"])
def test_a_download_cut_short_is_refused(tmp_path, form):
    path = tmp_path / "c.nc"
    grid(np.arange(300), np.arange(30), uo=0.5, vo=0.5).to_netcdf(path, format=form)
    path.write_bytes(path.read_bytes()[:-20_000])
    with pytest.raises(SeadriftError, match="cut short"):
        read_forcing(path).current.read(*ALL)


@pytest.mark.parametrize("name", ["expver", "lon_"])
def test_a_file_with_strings_along_its_times_can_be_read_again_and_again(tmp_path, name):
    """ERA5 has such a variable. It runs in a process of its own, as the fault is a crash."""
    values = ("time", "lat", "lon"), np.ones((2, 3, 3)), {"units": "m/s"}
    axes = {"time": np.array(["2025-01-01", "2025-01-02"], "M8[ns]"), "lat": [1.0, 2, 3], "lon": [1.0, 2, 3]}
    xr.Dataset({"u10": values, "v10": values}, axes).to_netcdf(tmp_path / "wind.nc")
    with netCDF4.Dataset(tmp_path / "wind.nc", "a") as file:
        file.createDimension("lon_", 1)
        file.createVariable(name, str, "time")[:] = np.array(["0001", "0005"], object)
    code = """
import gc, seadrift as sd
def read():
    sea = sd.read_forcing(wind="wind.nc")
    assert (sea.wind.read(slice(1), slice(None), slice(None)) == 1).all()
    return sea
held = read()
for _ in range(3):
    read(), gc.collect()
"""
    subprocess.run([sys.executable, "-c", code], cwd=tmp_path, check=True)

"""Forcing spread over many files, merged by time and by variable."""

import gc
import sys
import tracemalloc
from pathlib import Path

import numpy as np
import pytest
import xarray as xr
from hypothesis import given
from hypothesis import strategies as st
from made_up_grids import ALL, LAT, LON, at, sea, truth
from made_up_models import c_grid
from numpy.testing import assert_allclose, assert_array_equal

from seadrift import SeadriftError, info, read_forcing
from seadrift.cli.patterns import with_expanded_patterns
from seadrift.io.output import provenance
from seadrift.io.storage.lazy import Timeline
from seadrift.io.storage.store import open_store


@pytest.fixture
def save(tmp_path):
    def write(**datasets):
        for name, dataset in datasets.items():
            dataset.to_netcdf(tmp_path / f"{name}.nc")
        return tmp_path

    return write


def check(field, hours, plus=0.0):
    assert_array_equal(field.time, at(hours))
    assert_allclose(field.read(*ALL), truth(hours, field.lon, field.lat) + np.reshape(plus, (-1, 1, 1, 1)), atol=2e-4)


def test_a_folder_a_pattern_and_a_list_go_by_the_times_inside(save):
    folder = save(a=sea([6, 7, 8]), b=sea([0, 1]), c=sea([2, 3, 4, 5]), copy=sea([0, 1]))
    for source in (folder, f"{folder}/*.nc", [folder / "c.nc", folder / "[ab].nc", folder / "a.nc"]):
        check(field := read_forcing(source).current, range(9))
    window = slice(1, 7), slice(2, 5), slice(3, 4)
    assert_allclose(field.read(*window), truth(range(9))[window], atol=1e-6)
    assert info(folder).facts["merged from"] == "4 files"


def test_each_file_has_its_own_packing_epoch_and_range(tmp_path):
    for day, (scale, units) in enumerate([(1e-4, "hours since 1900-01-01"), (5e-5, "days since 2024-03-02")]):
        dataset = sea([24 * day, 24 * day + 8])
        dataset.uo[0, 0, 0] = 1.5
        dataset.uo.attrs["valid_max"] = np.int16((1.0 - day / 2) / scale)
        packing = {"dtype": "i2", "scale_factor": scale, "add_offset": day / 2, "_FillValue": -32767 + day}
        encoding = {"uo": packing, "vo": packing, "time": {"units": units, "dtype": "f8"}}
        dataset.to_netcdf(tmp_path / f"{day}.nc", encoding=encoding)
    field, expected = read_forcing(tmp_path).current, truth([0, 8, 24, 32])
    expected[::2, 0, 0] = np.nan
    assert_array_equal(field.time, at([0, 8, 24, 32]))
    assert_allclose(field.read(*ALL), expected, atol=1e-4)


def test_scalar_times_extra_variables_and_other_spellings_of_the_grid(save):
    west = LON - 100.1
    warm = sea([2], west).assign(thetao=(("time", "lat", "lon"), np.full((1, 7, 9), 20.0), {"units": "degC"}))
    rounded = sea([3], west).assign_coords(lon=(west + 360).astype("f4")).transpose("lat", "time", "lon")
    found = read_forcing(save(a=sea([0], west).isel(time=0), b=sea([1], west).isel(time=0), c=warm, d=rounded))
    check(found.current, range(4))
    assert found.extras["temperature"].read(*ALL)[0, 0, 0, 0] == 20


def test_times_that_count_from_no_date_can_be_given_one(save):
    folder = save(**{f"part{k}": sea([k]).assign_coords(time=("time", [3600.0 * k], {"units": "s"})) for k in (0, 1)})
    with pytest.raises(SeadriftError, match="seconds since"):
        read_forcing(folder)
    check(read_forcing(folder, variables={"currents": ("uo", "vo", "seconds since 2024-03-01")}).current, [0, 1])


def test_where_runs_overlap_the_later_wins(save):
    folder = save(z_old=sea(range(6), plus=1), a_new=sea(range(3, 5)))
    check(read_forcing(folder).current, range(6), [1, 1, 1, 0, 0, 1])


@pytest.mark.parametrize("as_lead", [False, True])
def test_a_stated_run_outranks_the_first_time(save, as_lead):
    def run(hours, began, plus):
        lead = ("time", np.array(hours, float) - began, {"units": "hours since analysis"})
        start = ((), at(began), {"standard_name": "forecast_reference_time"})
        return sea(hours, plus=plus).assign(run=lead if as_lead else start)

    check(read_forcing(save(a=run([0, 1, 2], 0, 0), b=run([2, 3], -24, 1))).current, range(4), [0, 0, 0, 1])


def test_forecast_steps_of_several_runs(save):
    def runs(starts):
        hours = np.add.outer(starts, [0, 6, 12])
        values = truth(hours).reshape(len(starts), 3, 7, 9, 2) + np.reshape(starts, (-1, 1, 1, 1, 1))
        dims = ("time", "step", "lat", "lon")
        data = {name: (dims, values[..., k], {"units": "m/s"}) for k, name in enumerate(["u10", "v10"])}
        time = ("time", at(starts), {"standard_name": "forecast_reference_time"})
        return xr.Dataset(data, {"time": time, "valid_time": (dims[:2], at(hours)), "lat": LAT, "lon": LON})

    wind = read_forcing(wind=save(a=runs([12, 0]), b=runs([24]))).wind
    check(wind, range(0, 37, 6), [0, 0, 12, 12, 24, 24, 24])


@given(st.lists(st.sets(st.integers(0, 12)), min_size=1, max_size=5))
def test_every_time_comes_once_from_the_part_that_starts_last(parts):
    hours = [np.array(sorted(part), int) for part in parts]
    timeline = Timeline.of([at(each) for each in hours], [None] * len(parts))
    assert_array_equal(timeline.times, at(np.array(every := sorted(set().union(*parts)), int)))
    for hour, part, step in zip(every, timeline.parts, timeline.steps, strict=True):
        assert hours[part][step] == hour
        assert min(parts[part]) == max(min(each) for each in parts if hour in each)


def test_components_in_separate_files_keep_the_times_that_both_have(save):
    found = read_forcing(save(u0=sea([0, 1])[["uo"]], u1=sea([2, 3])[["uo"]], v=sea([0, 1, 3, 4])[["vo"]]))
    check(found.current, [0, 1, 3])
    assert "only one of uo and vo at 2 of its times" in found.notes[0]


def test_one_folder_serves_every_role(save):
    wind, waves = sea([0, 6], LON[::2], names=("u10", "v10")), sea([0, 3], LON + 1, names=("vsdx", "vsdy"))
    folder = save(air=wind, ocean0=sea([0, 1]), ocean1=sea([2]), waves=waves)
    found = read_forcing(folder, folder, folder)
    for field, hours, lon in zip(
        found.fields.values(), ([0, 1, 2], [0, 6], [0, 3]), (LON, LON[::2], LON + 1), strict=True
    ):
        assert_allclose(field.lon, lon)
        check(field, hours)
    assert len(found.sources) == 4


def test_coordinates_that_differ_are_kept_for_each_variable(save):
    def face(name, shift):
        lon, lat = np.meshgrid(LON + shift, LAT)
        places = {
            "nav_lon": (("y", "x"), lon, {"units": "degrees_east"}),
            "nav_lat": (("y", "x"), lat, {"units": "degrees_north"}),
        }
        return xr.Dataset({name: (("y", "x"), lon)}, places | {"time": at(0)})

    dataset = open_store(save(u=face("uo", 0.25), v=face("vo", 0.0))).dataset
    assert "nav_lat_2" not in dataset
    for name in ("uo", "vo"):
        (own,) = (each for each in dataset[name].encoding["coordinates"].split() if "lon" in each)
        assert_allclose(dataset[name][0], dataset[own])


@pytest.mark.parametrize(
    ("second", "message"),
    [
        (sea([2, 3], LON + 0.25), "different grids.*--behind"),
        (sea([2, 3], LON[:5]), "different grids.*--behind"),
        (sea([2, 3], names=("water_u", "water_v")), "different names"),
        (sea([2]).assign(uo=lambda d: d.uo.assign_attrs(units="cm/s")), "or units"),
        (sea([2]).isel(time=0, drop=True), "b.nc has no time inside"),
    ],
)
def test_files_that_do_not_continue_one_another_are_refused(save, second, message):
    folder = save(a=sea([0, 1]), b=second, wind=sea([0, 1], names=("u10", "v10")))
    with pytest.raises(SeadriftError, match=message):
        read_forcing(folder)
    check(read_forcing(wind=folder).wind, [0, 1])


def test_strays_are_noted_and_left_out(save):
    track = xr.Dataset({"lon": ("time", [1.0, 2.0]), "lat": ("time", [1.0, 2.0])}, {"time": at([0, 1])})
    folder = save(a=sea([0, 1]), b=sea([2]), track=track)
    for name in ("README.txt", "._a.nc", "a.nc.md5"):
        (folder / name).write_text("words")
    (folder / "old").mkdir()
    found = read_forcing(folder)
    check(found.current, range(3))
    assert "README.txt, a.nc.md5, track.nc." in found.notes[0]
    assert [Path(name).name for name in found.sources] == ["a.nc", "b.nc"]


@pytest.mark.parametrize("form", ["NETCDF4", "NETCDF3_CLASSIC"])
@pytest.mark.parametrize("harm", [lambda b: b[: len(b) // 2], lambda b: b"", lambda b: b"<html>Not found</html>"])
def test_a_damaged_file_is_named(tmp_path, form, harm):
    for k in range(3):
        sea([2 * k, 2 * k + 1]).to_netcdf(tmp_path / f"{k}.nc", format=form)
    (tmp_path / "1.nc").write_bytes(harm((tmp_path / "1.nc").read_bytes()))
    with pytest.raises(SeadriftError, match=r"1\.nc is damaged"):
        read_forcing(tmp_path)


def test_nothing_to_read_is_said_so(tmp_path):
    for source, message in {"": "has no files", "*.nc": "No file matches", "a.nc": "no file"}.items():
        with pytest.raises(SeadriftError, match=message):
            read_forcing(tmp_path / source)


def test_a_file_that_goes_missing_is_named(save):
    field = read_forcing(folder := save(a=sea([0]), b=sea([1]))).current
    (folder / "b.nc").unlink()
    with pytest.raises(SeadriftError, match=r"b\.nc has gone"):
        field.read(*ALL)


def test_memory_and_handles_do_not_grow_with_the_files(tmp_path):
    import netCDF4

    lon, lat = np.linspace(10, 14, 100), np.linspace(30, 33, 50)
    sea([0], lon, lat).to_netcdf(tmp_path / "000.nc", format="NETCDF3_CLASSIC")
    for hour in range(1, 200):
        (tmp_path / f"{hour:03}.nc").write_bytes((tmp_path / "000.nc").read_bytes())
        with netCDF4.Dataset(tmp_path / f"{hour:03}.nc", "a") as file:
            file["time"].units = f"hours since {at(hour)}"

    def held(pattern):
        tracemalloc.start()
        field = read_forcing(tmp_path / pattern).current
        assert np.isfinite(field.read(slice(-3, None), *ALL[1:])).all()
        handles = len(list(Path("/proc/self/fd").glob("*")))
        gc.collect()
        size = tracemalloc.get_traced_memory()[0]
        tracemalloc.stop()
        return np.array([size, handles, len(field.time)])

    held("00?.nc")
    size, handles, times = held("*.nc") - held("00?.nc")
    assert times == 190 and size < 2_000 * times and handles <= 0  # the values of a file take 80,000 bytes


def test_zarr_stores(tmp_path):
    sea([0, 1]).to_zarr(tmp_path / "a", zarr_format=2)
    packing = {"dtype": "i2", "scale_factor": 1e-4, "_FillValue": -32767}
    sea([2, 3]).to_zarr(tmp_path / "b.zarr", zarr_format=3, consolidated=False, encoding={"uo": packing})
    check(read_forcing(tmp_path / "b.zarr").current, [2, 3])
    check(read_forcing(tmp_path).current, range(4))


@pytest.mark.parametrize(("module", "extra", "name"), [("zarr", "zarr", "a/.zgroup"), ("eccodes", "grib", "a")])
def test_a_missing_extra_is_named(tmp_path, monkeypatch, module, extra, name):
    (tmp_path / name).parent.mkdir(exist_ok=True)
    (tmp_path / name).write_bytes(b"GRIB\0\0\0\2")
    monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(SeadriftError, match=rf"pip install 'seadrift\[{extra}\]'"):
        read_forcing(tmp_path / "a")


def test_provenance_abridges_a_long_series():
    names = ["buoys.csv", *(f"sea/{k // 30:02}/{k:04}.nc" for k in range(1500)), "wind.nc"]
    assert provenance(names)["inputs"] == ["buoys.csv", "0000.nc to 1499.nc (1,500 files)", "wind.nc"]


@pytest.mark.parametrize(
    ("typed", "takes_files", "meant"),
    [
        ("--currents a.nc b.nc t.csv --from 1,2", False, "--currents a.nc --currents b.nc --currents t.csv --from 1,2"),
        ("--currents a.nc b.nc t.csv", True, "--currents a.nc --currents b.nc t.csv"),
        ("t.csv --fed --wind a.nc b.nc -o x", True, "t.csv --fed --wind a.nc --wind b.nc -o x"),
        ("--model m --wind a.nc b.nc a.nc", True, "--model m --wind a.nc b.nc a.nc"),
        ("t.csv --behind a.nc b.nc --behind a.nc", True, "t.csv --behind a.nc\0b.nc --behind a.nc"),
    ],
)
def test_patterns_that_the_shell_expanded(save, monkeypatch, typed, takes_files, meant):
    monkeypatch.chdir(save(a=sea([0]), b=sea([1])))
    Path("t.csv").write_text("time,lon,lat")
    assert with_expanded_patterns(typed.split(), {"--fed"}, takes_files) == meant.split()


def test_the_command_merges_cuts_and_spares_its_inputs(save, command):
    folder = save(a=sea([0, 1, 2]), b=sea([3, 4, 5]))
    before, usual = (folder / "b.nc").read_bytes(), ("--from", "12,31", "--coast", "none")
    done = command("simulate", "--currents", "a.nc", "b.nc", "--since", "2024-03-01T01:00", *usual, "-o", "out.csv")
    rows = (folder / "out.csv").read_text().splitlines()
    assert done.returncode == 0 and "T01:00" in rows[1] and "T05:00" in rows[-1]
    assert "also an input" in command("simulate", "--currents", ".", *usual, "-o", "b.nc").stderr
    assert (folder / "b.nc").read_bytes() == before


def test_seadrifts_own_results_are_forcing_only_when_named_or_alone(save):
    folder = save(observed=sea([0, 1]), forecast=sea([2, 3], history="made by seadrift currents"))
    found = read_forcing(folder)
    check(found.current, [0, 1])
    assert "forecast.nc" in found.notes[0] and found.sources == (str(folder / "observed.nc"),)
    check(read_forcing([folder, folder / "forecast.nc"]).current, [0, 1, 2, 3])
    save(observed=sea([0, 1], history="made by seadrift currents"))
    check(read_forcing(folder).current, [0, 1, 2, 3])


def test_a_grid_file_whose_longitudes_have_no_units(save):
    whole, places = c_grid(located=False), ["lon_rho", "lat_rho"]
    folder = save(grid=whole[places].drop_attrs(), history=whole.drop_vars(places))
    assert_allclose(read_forcing(folder).current.read(*ALL), read_forcing(whole).current.read(*ALL), atol=1e-6)


def test_notes_speak_only_of_gaps_in_the_dates_that_are_used():
    hours = [0, 1, 2, 20, 21, 23]
    assert "interpolated across" in read_forcing(sea(hours), since=at(19)).notes[0]
    assert not read_forcing(sea(hours), since=at(20)).notes
    assert "lacks 1 of the 4 times" in read_forcing(sea(hours, title="CODAR"), since=at(20)).notes[0]
    assert not read_forcing(sea(hours, title="CODAR"), until=at(2)).notes

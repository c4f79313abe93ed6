"""Radar: point lists put on their grid, quality flags and outages."""

import tarfile
import zipfile

import numpy as np
import pytest
import xarray as xr
from hypothesis import given
from hypothesis import strategies as st
from made_up_grids import ALL, LAT, LON, at, sea, truth
from numpy.testing import assert_allclose, assert_array_equal

from seadrift import SeadriftError, read_forcing
from seadrift.geo import distance, move
from seadrift.io.storage.lattice import lattice_of

FLAGS = {"flag_values": np.array([1, 2, 4], "i1"), "flag_meanings": "good_data probably_good_data bad_data"}


def radar_grid(origin=(3.0, 42.0), turn=0.0, metres=3000.0, size=12):
    row, column = np.indices((size, size + 3))
    return move(*origin, (column + 1j * row) * metres * np.exp(1j * np.radians(turn)))


def totals(hour, rows, zone='"UTC" +0.000 0'):
    """Rows are longitude, latitude, flag, east and north."""
    head = f'%CTF: 1.00\n%FileType: LLUV tots "Map"\n%TimeStamp: 2024 03 01  {hour:02} 00 00\n%TimeZone: {zone}\n'
    table = "".join(f"  {lon:.7f} {lat:.7f} {flag:.0f} {u:.3f} {v:.3f}\n" for lon, lat, flag, u, v in rows)
    sites = "%TableType: MRGS src3\n%TableColumnTypes: SNDX SITE\n%TableStart: 2\n% 1 ABCD\n%TableEnd: 2\n%End:\n"
    return f"{head}%TableColumnTypes: LOND LATD VFLG VELU VELV\n%TableStart:\n%% a note\n{table}%TableEnd:\n{sites}"


@given(
    origin=st.sampled_from([(3.0, 42.0), (179.8, -35.0), (-160.0, 71.0)]),
    turn=st.integers(-40, 40),
    metres=st.sampled_from([500.0, 3000.0, 6000.0]),
    seed=st.integers(0, 99),
)
def test_a_grid_is_found_from_half_its_points(origin, turn, metres, seed):
    lon, lat = radar_grid(origin, turn, metres, 40)
    seen = np.random.default_rng(seed).random(lon.shape) < 0.5
    lattice = lattice_of(lon[seen].round(5), lat[seen].round(5))
    assert_array_equal(lattice.locate(lon[seen], lat[seen]), np.nonzero(seen))
    assert distance(lattice.lon, lattice.lat, lon, lat).max() < 0.01 * metres


def test_scattered_points_make_no_grid():
    assert lattice_of(*np.random.default_rng(0).uniform(10, 11, (2, 300))) is None


def test_totals_are_gridded_without_flagged_vectors_and_with_their_outage(tmp_path):
    lon, lat = radar_grid(turn=20)
    rng, expected = np.random.default_rng(1), np.full((6, *lon.shape, 2), np.nan)
    for hour in (0, 1, 2, 4):
        seen, flagged = rng.random((2, *lon.shape)) < [[[0.6]], [[0.1]]]
        speeds = rng.uniform(-50, 50, (*lon.shape, 2))
        rows = np.column_stack([lon[seen], lat[seen], 128 * flagged[seen], speeds[seen]])
        text = totals(hour, rows) if hour else totals(2, rows, '"Central Europe" +2.000 1').replace("\n", "\r\n")
        (tmp_path / f"{9 - hour}.tuv").write_bytes(text.encode())
        expected[hour, seen & ~flagged] = speeds[seen & ~flagged] / 100
    (tmp_path / "empty.tuv").write_text(totals(5, []))
    field = read_forcing(tmp_path).current
    assert field.patchy and distance(field.lon, field.lat, lon, lat).max() < 5
    assert_array_equal(field.time, at(range(6)))
    assert_allclose(field.read(*ALL), expected, atol=1e-5)

    (tmp_path / "cut.tuv").write_text(totals(6, rows)[:1000])
    with pytest.raises(SeadriftError, match=r"cut\.tuv is damaged"):
        read_forcing(tmp_path)
    (tmp_path / "cut.tuv").write_text(totals(6, rows * np.array([1.013, 1.001, 1, 1, 1])))
    with pytest.raises(SeadriftError, match="do not make one grid"):
        read_forcing(tmp_path)


@pytest.mark.parametrize("form", ["by time and point", "rows", "a file an hour"])
def test_netcdf_point_lists(tmp_path, form):
    listed = sea(range(3), source="HF radar").stack(point=["lat", "lon"]).reset_index("point")
    listed["qc"] = (("time", "point"), np.ones((3, 63), "i1"), FLAGS)
    listed.qc[1, 10], listed.uo.attrs["ancillary_variables"] = 4, "qc"
    if form == "a file an hour":
        for hour in range(3):
            listed.isel(time=hour, point=slice(0, None if hour else -9)).to_netcdf(tmp_path / f"{hour}.nc")
    else:
        listed = listed.isel(point=np.random.default_rng(0).permutation(63))
        rows = listed.stack(row=["time", "point"]).reset_index("row").drop_vars("point")
        (rows if form == "rows" else listed).to_netcdf(tmp_path / "all.nc")
    field, expected = read_forcing(tmp_path).current, truth(range(3))
    expected[1, 1, 1] = np.nan
    expected[0, -1] *= np.nan if form == "a file an hour" else 1
    assert field.patchy and field.regular
    assert_allclose([*field.lon, *field.lat], [*LON, *LAT])
    assert_allclose(field.read(*ALL), expected, atol=1e-6)


@pytest.mark.parametrize(("flag", "named"), [("CSPD_QC", "GDOP_QC, CSPD_QC"), ("QCflag", "")])
@pytest.mark.parametrize("files", [1, 2])
def test_values_flagged_as_bad_are_holes(tmp_path, flag, named, files):
    dataset, expected = sea([0, 1]), truth([0, 1])
    dataset[flag] = xr.ones_like(dataset.uo, "i1").assign_attrs(FLAGS)
    dataset[flag][1, 2, 3:5], expected[1, 2, 3] = [4, 2], np.nan
    dataset.uo.attrs["ancillary_variables"] = named
    for k in range(files):
        dataset.isel(time=slice(k, None, files)).to_netcdf(tmp_path / f"{k}.nc")
    assert_allclose(read_forcing(tmp_path).current.read(*ALL), expected, atol=1e-6)


def test_missing_hours_are_holes_in_radar_but_not_in_a_model():
    hours = [0, 1, 2, 20, 21, 23]
    found, expected = read_forcing(sea(hours, title="CODAR totals")), np.full((24, 7, 9, 2), np.nan)
    expected[hours] = truth(hours)
    assert_array_equal(found.current.time, at(range(24)))
    assert len(found.notes) == 1 and "lacks 18 of its 24 times" in found.notes[0]
    for times in (slice(None), slice(5, 9), slice(2, 21), slice(20, 22), slice(3, 3)):
        assert_allclose(found.current.read(times, *ALL[1:]), expected[times], atol=1e-6)

    model = sea(hours, title="A model that assimilates HF radar")
    assert len(read_forcing(model.where(model.lon > 11)).current.time) == 6
    flickering = sea(hours).where(np.random.default_rng(0).random((6, 7, 9)) < 0.8)
    assert read_forcing(flickering).current.patchy and len(read_forcing(flickering).current.time) == 24


@pytest.mark.parametrize("kind", ["zip", "tar"])
def test_an_uncompressed_archive_of_totals_is_not_taken_for_one_of_them(tmp_path, kind):
    lon, lat = (each.ravel() for each in radar_grid())
    path = tmp_path / f"all.{kind}"
    with (zipfile.ZipFile if kind == "zip" else tarfile.open)(path, "w") as archive:
        for hour in range(3):
            (member := tmp_path / f"{hour}.tuv").write_text(
                totals(hour, [(x, y, 0, 9, 9) for x, y in zip(lon, lat, strict=True)])
            )
            (archive.write if kind == "zip" else archive.add)(member, member.name)
    with pytest.raises(SeadriftError):
        read_forcing(path)

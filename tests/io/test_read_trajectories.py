"""Tracks from CF NetCDF."""

import subprocess
import sys

import numpy as np
import pytest
import xarray as xr
from numpy.testing import assert_array_equal

from seadrift import SeadriftError, read_tracks


def dataset(dims, hours, x, time_dims=None, **more):
    """Nothing has a telling name, so all must be found by attribute. Track `b` is at x = 1, 2 and `a` at 3, 4."""
    return xr.Dataset(
        {
            "t": (time_dims or dims, hours, {"units": "hours since 2024-01-01"}),
            "x": (dims, np.array(x, float), {"standard_name": "longitude"}),
            "y": (dims, -np.array(x, float), {"units": "degrees_north"}),
            "who": ("k", np.array([b"b", b"a"]), {"cf_role": "trajectory_id"}),
            "type": ("k", ["SVP", "CODE"]),
        }
        | more
    )


LAYOUTS = {
    "shared times": dataset(("k", "n"), [0, 1], [[1, 2], [3, 4]], "n"),
    "transposed": dataset(("n", "k"), [0, 1], [[1, 3], [2, 4]], "n"),
    "padded": dataset(("k", "n"), [[0, 1, np.nan]] * 2, [[1, 2, np.nan], [3, 4, np.nan]]),
    "contiguous": dataset("n", [0, 1, 0, 1], [1, 2, 3, 4], c=("k", [2, 2], {"sample_dimension": "n"})),
    "indexed": dataset("n", [0, 0, 1, 1], [3, 1, 2, 4], i=("n", [1, 0, 0, 1], {"instance_dimension": "k"})),
}


@pytest.mark.parametrize("layout", LAYOUTS.values(), ids=LAYOUTS)
def test_layouts_agree_from_files_and_decoded_datasets(layout, tmp_path):
    layout.to_netcdf(tmp_path / "t.nc")
    for tracks in map(read_tracks, (tmp_path / "t.nc", xr.load_dataset(tmp_path / "t.nc"))):
        assert (list(tracks.ids), tracks.notes) == (["a", "b"], ())
        assert_array_equal([tracks.lon, -tracks.lat], [[3, 4, 1, 2]] * 2)
        assert_array_equal(tracks.time, np.array(["2024-01-01T00", "2024-01-01T01"] * 2, "datetime64[us]"))
        assert list(tracks.columns["type"]) == ["CODE", "CODE", "SVP", "SVP"]


def test_a_single_track_takes_its_id_or_its_file_name(tmp_path):
    single = LAYOUTS["shared times"].isel(k=0)
    single.to_netcdf(tmp_path / "named.nc")
    single.drop_vars("who").to_netcdf(tmp_path / "bare.nc")
    assert list(read_tracks([tmp_path / "named.nc", tmp_path / "bare.nc"]).ids) == ["b", "bare"]


def test_forcing_variables_are_converted():
    speeds = {name: ("n", [50.0] * 4, {"units": "cm s-1"}) for name in ("current_u", "current_v")}
    assert_array_equal(read_tracks(LAYOUTS["indexed"].assign(speeds)).columns["current_v"], [0.5] * 4)


@pytest.mark.parametrize(
    ("source", "message"),
    [
        (LAYOUTS["contiguous"].drop_vars("c"), "which rows belong"),
        (LAYOUTS["contiguous"].isel(n=slice(3)), "counts 4 observations but holds 3"),
        (LAYOUTS["indexed"].isel(k=[0]), "belong to none"),
        (LAYOUTS["indexed"].drop_vars("y"), "no lat variable"),
        (xr.Dataset({"u": (("lat", "lon"), np.zeros((2, 2)))}, {"lon": [0, 1], "lat": [0, 1]}), "a grid, not tracks"),
    ],
)
def test_unclear_files_are_refused(source, message):
    with pytest.raises(SeadriftError, match=message):
        read_tracks(source)


@pytest.mark.parametrize("dims", [(), ("who",)])
def test_a_file_with_string_labels_can_be_read_while_it_is_open_elsewhere(tmp_path, dims):
    fixes = {"time": ("n", [0, 1], {"units": "hours since 2024-01-01"}), "lon": ("n", [1, 2]), "lat": ("n", [3, 4])}
    label = dims, np.full([1] * len(dims), "bøye", object), {"cf_role": "trajectory_id"}
    xr.Dataset(fixes | {"who": label}).to_netcdf(tmp_path / "a.nc")
    code = (  # in a process of its own, as the fault is a crash
        "import netCDF4, seadrift; held = netCDF4.Dataset('a.nc')\n"
        "for _ in range(5): assert list(seadrift.read_tracks('a.nc').ids) == ['b\\xf8ye']"
    )
    assert subprocess.run([sys.executable, "-c", code], cwd=tmp_path).returncode == 0

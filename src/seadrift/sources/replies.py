"""NetCDF replies: checked to be whole, and put in one form."""

import io
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import xarray as xr

from seadrift.errors import SeadriftError
from seadrift.io import cf
from seadrift.io.grids.stored import valid
from seadrift.sources.source import BadReply
from seadrift.times import to_seconds

DIMS = ("time", "depth", "lat", "lon")

_CLASSIC = (b"CDF\x01", b"CDF\x02")
_KEPT = ("units", "standard_name", "long_name")


@contextmanager
def opened(body: bytes) -> Iterator[xr.Dataset]:
    """Unpacked, with times still as numbers, so that HYCOM's `tau` does no harm."""
    with tempfile.TemporaryDirectory(prefix="seadrift-") as folder:
        (path := Path(folder, "reply.nc")).write_bytes(body)
        try:
            if body.startswith(_CLASSIC):  # the NetCDF library reads a missing end as zeros, and SciPy does not
                from scipy.io import netcdf_file

                netcdf_file(io.BytesIO(body)).close()
            with cf.open_netcdf(path) as dataset:
                yield cf.unpacked(dataset)
        except (SeadriftError, OSError, RuntimeError, ValueError, TypeError, LookupError):
            raise BadReply("a file that is damaged or cut short") from None


def read_axis(body: bytes, name: str) -> np.ndarray:
    """In the service's own order. Times are in seconds since 1970."""
    with opened(body) as dataset:
        axis = dataset.variables[name]
        return _seconds(axis) if name == "time" else axis.values.astype(float)


def read_grid(body: bytes, names: Sequence[str]) -> xr.Dataset:
    """These variables as float32 on `DIMS`, with NaN for no value and time in seconds since 1970."""
    with opened(body) as dataset:
        if lacking := [name for name in names if name not in dataset.data_vars]:
            raise BadReply(f"a file without {lacking[0]}")
        time, *levels, lat, lon = dataset[names[0]].dims
        grid = xr.Dataset(
            coords={
                "time": _seconds(dataset.variables[time]),
                "depth": np.abs(dataset[levels[0]].values.astype(float)).round(2) if levels else [0.0],
                "lat": dataset[lat].values.astype(float),
                "lon": dataset[lon].values.astype(float),
            }
        )
        if lon not in cf.positions(dataset, "lon"):
            raise BadReply("a grid whose last axis is not longitude")
        for name in names:
            variable = dataset.variables[name]
            values = valid(variable.values, variable).astype(np.float32).reshape([grid.sizes[dim] for dim in DIMS])
            grid[name] = DIMS, values, {key: variable.attrs[key] for key in _KEPT if key in variable.attrs}
        return grid.drop_duplicates("time")


def _seconds(axis: xr.Variable) -> np.ndarray:
    return np.round(to_seconds(cf.read_times(axis, "The reply")))

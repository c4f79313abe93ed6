"""The parts of the CF conventions that tracks and grids share."""

from __future__ import annotations

import re
import warnings
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from seadrift.arrays import Floats, Times
from seadrift.errors import SeadriftError
from seadrift.io.files import MAX_ROWS, check_whole, damaged

if TYPE_CHECKING:
    import xarray as xr

_GREGORIAN = ("", "standard", "gregorian", "proleptic_gregorian")
_USUAL_UNITS = "use some like 'hours since 2000-01-01'"
_POSITIONS = {
    "lon": ("longitude", "degrees?[ _]?e(ast)?", ("lon", "longitude", "long")),
    "lat": ("latitude", "degrees?[ _]?n(orth)?", ("lat", "latitude")),
}


def open_netcdf(path: Path) -> xr.Dataset:
    """The file, unread and undecoded."""
    import xarray as xr

    try:
        store = xr.backends.NetCDF4DataStore.open(source := str(path.absolute()))
        names, labels = list(store.ds.variables), _labels(path, store.ds.variables)
        dataset = xr.open_dataset(store, decode_cf=False, cache=False, drop_variables=list(labels))
    except (OSError, RuntimeError, ValueError, KeyError):
        raise damaged(path) from None
    if labels:
        dataset = dataset.assign(labels)[names]  # in the file's order
        dataset.set_close(store.close)
    dataset.encoding["source"] = source
    check_whole(path, dataset.nbytes)
    return dataset


def close_files() -> None:
    """Let go of every NetCDF file. Each opens again when it is next read.

    HDF5 locks a file while it is open, and a program that then tries to overwrite it fails and leaves it empty.
    """
    from xarray.backends.file_manager import FILE_CACHE
    from xarray.backends.netCDF4_ import NETCDF4_PYTHON_LOCK

    with NETCDF4_PYTHON_LOCK:
        room, FILE_CACHE.maxsize = FILE_CACHE.maxsize, 0
        FILE_CACHE.maxsize = room


def _labels(path: Path, variables: Mapping[str, Any]) -> dict[str, Any]:
    """The variables of strings, read through a handle that HDF5 shares with no other.

    Reading them through netCDF4 while the file is also open elsewhere in the process, as in a notebook, makes HDF5
    crash when the file is next opened (https://github.com/Unidata/netcdf-c/issues/2510).
    """
    found = {name: each for name, each in variables.items() if each.dtype is str and each.size <= MAX_ROWS}
    if not found:
        return {}
    import h5py

    with path.open("rb") as stream, h5py.File(stream) as file:
        # NetCDF stores a variable under another name if it has the name of a dimension that it does not lie along.
        stored = {name: file.get(f"_nc4_non_coord_{name}", file.get(name)) for name in found}
        words = {name: np.array(each.asstr("utf-8", "replace")[()], str) for name, each in stored.items()}
    return {name: (each.dimensions, words[name], each.__dict__) for name, each in found.items()}


def unpacked(dataset: xr.Dataset) -> xr.Dataset:
    """With packing and fill values lazily undone. Times stay numbers, so an odd one such as `tau` does no harm."""
    import xarray as xr

    with warnings.catch_warnings(action="ignore", category=xr.SerializationWarning):
        return xr.decode_cf(dataset, decode_times=False, decode_timedelta=False)


def attribute(variable: Any, *names: str) -> str:
    """The first of these attributes that is present, in any letter case, or ''."""
    present = {str(name).lower(): value for name, value in variable.attrs.items()}
    return next((str(present[name]).strip() for name in names if name in present), "")


def units_of(variable: xr.Variable) -> str:
    return attribute(variable, "units", "unit")


def positions(dataset: xr.Dataset, axis: str) -> list[str]:
    """The variables that may be the `lon` or `lat` coordinate, likeliest first."""
    standard_name, units, names = _POSITIONS[axis]
    signs = {
        str(name): (
            str(name).lower() in names,
            attribute(variable, "standard_name") == standard_name,
            bool(re.fullmatch(units, units_of(variable).lower())),
        )
        for name, variable in dataset.variables.items()
    }
    return sorted((name for name in signs if any(signs[name])), key=signs.__getitem__, reverse=True)


def clocks(dataset: xr.Dataset) -> list[str]:
    """The variables that hold instants, the likeliest to be the time coordinate first."""
    signs = {
        str(name): (
            name == "valid_time",
            attribute(variable, "standard_name") != "forecast_reference_time",
            str(name).lower() == "time",
            attribute(variable, "axis") == "T",
            attribute(variable, "standard_name") == "time",
            name in dataset.coords,
        )
        for name, variable in dataset.variables.items()
        if variable.dtype.kind == "M" or " since " in units_of(variable).lower() or _calendar(variable)
    }
    return sorted(signs, key=signs.__getitem__, reverse=True)


def is_grid(dataset: xr.Dataset) -> bool:
    """Whether positions are axes or a mesh. Along a track, every position has its own time."""
    if "nv" in dataset.data_vars or any(
        attribute(each, "face_node_connectivity") for each in dataset.variables.values()
    ):
        return True
    lon, lat = (
        [set(dataset[name].dims) for name in positions(dataset, axis) if dataset[name].ndim] for axis in _POSITIONS
    )
    if not (lon and lat):
        numbers = [each for each in dataset.variables.values() if each.dtype.kind in "fiu"]
        return any(each.ndim > 2 or (each.ndim == 2 and attribute(each, "grid_mapping")) for each in numbers)
    times = [set(dataset[name].dims) for name in clocks(dataset)]
    timed = any(dims and dims <= lon[0] for dims in times) if times else len(lon[0]) == 1
    return lon[0] != lat[0] or len(lon[0]) > 2 or not timed


def read_times(variable: xr.Variable, owner: str, remedy: str = _USUAL_UNITS) -> Times:
    """A time variable in UTC, with NaT where it is missing."""
    calendar = _calendar(variable)
    if calendar not in _GREGORIAN:
        raise SeadriftError(f"{owner} uses the {calendar} calendar; convert it to the standard (Gregorian) one.")
    if variable.dtype.kind in "MO":
        return variable.values.astype("datetime64[us]")
    return times_since(variable.values.astype(float), units_of(variable), owner, calendar or "standard", remedy)


def times_since(
    counts: Floats, units: str, owner: str, calendar: str = "standard", remedy: str = _USUAL_UNITS
) -> Times:
    """Decode counts of units such as `hours since 1900-01-01`, to the millisecond."""
    from netCDF4 import num2date

    units = re.sub(r"(?i)\s*(utc|gmt)$", "", units.strip())
    # The library takes an offset only in full, and silently ignores any other zone.
    units = re.sub(r"(:[\d.]+) ?([+-])(\d\d?):?(\d\d)?$", lambda m: f"{m[1]} {m[2]}{m[3]:0>2}:{m[4] or '00'}", units)
    per_tick = 1e3 if units.lower().startswith("nanosecond") else 1.0
    counts = np.where(np.abs(counts) < 9e18, counts / per_tick, np.nan)  # beyond that are default fill values
    known = counts[np.isfinite(counts)]
    # Decoding near the data, not at the epoch, steps over the calendar reform of 1582.
    anchor = int(np.median(known)) if known.size else 0
    try:
        if re.search(r"[A-Za-z]{2}$", units):
            raise ValueError(units)
        start, after = np.array(num2date([anchor, anchor + 1], re.sub("(?i)^nano", "micro", units), calendar))
    except (ValueError, OverflowError, TypeError):
        raise SeadriftError(f"{owner} has the time units {units!r}; {remedy}.") from None
    elapsed = (counts - anchor) * (after - start).total_seconds() * 1e3
    elapsed = np.where(np.abs(elapsed) < 1e14, np.round(elapsed), np.nan).astype("timedelta64[ms]")
    return np.datetime64(start.isoformat(), "us") + elapsed


def _calendar(variable: xr.Variable) -> str:
    if variable.dtype == object and variable.ndim == 1 and variable.size:  # xarray has decoded it with cftime
        return getattr(variable[0].values.item(), "calendar", "")
    calendar = attribute(variable, "calendar").lower()
    return "proleptic_gregorian" if "proleptic" in calendar else calendar  # ROMS writes gregorian_proleptic

"""A simulation as CF trajectories on (trajectory, time)."""

import errno
import json
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import netCDF4
import numpy as np

from seadrift._version import __version__
from seadrift.arrays import Floats
from seadrift.io.writers.simulation_layout import AddBatch, Batch, Header

if TYPE_CHECKING:
    import xarray as xr

_CELLS = ("trajectory", "time")
SECONDS = {"units": "seconds since 1970-01-01", "calendar": "proleptic_gregorian"}
_CHUNK_CELLS = 1 << 14
_HOURS = {
    "age_hours": "time from the release to now, or to when the particle stopped",
    "bridged_hours": "time so far on currents estimated across holes",
    "coarse_hours": "time so far on a coarser field behind the fine one",
}
"""The clocks that run along each path, which are auxiliary coordinates."""


def variables(header: Header, measures: Collection[str]) -> dict[str, tuple[tuple[str, ...], str, dict[str, Any]]]:
    """The dimensions, type and attributes of each array of a `Batch`, in its order."""
    coordinates = " ".join(["lat lon", *(name for name in measures if name in _HOURS)])
    status = {
        "long_name": "state of the particle",
        "flag_values": np.arange(len(header.status_names), dtype=np.int8),
        "flag_meanings": " ".join(header.status_names),
        "coordinates": coordinates,
    }
    always: dict[str, tuple[tuple[str, ...], str, dict[str, Any]]] = {
        "time": (("time",), "f8", {"standard_name": "time", "axis": "T", **SECONDS}),
        "lon": (_CELLS, "f8", {"standard_name": "longitude", "units": "degrees_east", "_FillValue": np.nan}),
        "lat": (_CELLS, "f8", {"standard_name": "latitude", "units": "degrees_north", "_FillValue": np.nan}),
        "status": (_CELLS, "i1", status),
        "stopped": (
            ("trajectory",),
            "f8",
            {"long_name": "when the particle stopped", "_FillValue": np.nan, **SECONDS},
        ),
    }
    return always | {name: (_CELLS, "f8", _measure(name)) for name in measures}


def _measure(name: str) -> dict[str, Any]:
    """The units of a behaviour's own variables are not known."""
    if name in _HOURS:
        return {"long_name": _HOURS[name], "units": "h", "_FillValue": np.nan}
    return {"long_name": name, "coordinates": "lat lon", "_FillValue": np.nan}


ID = {"cf_role": "trajectory_id", "long_name": "particle"}


def file_attributes(title: str, terms: str, provenance: Mapping[str, Any]) -> dict[str, str]:
    return {
        "Conventions": "CF-1.10",
        "title": title,
        "source": f"seadrift {__version__}",
        "history": "made by seadrift simulate",
        "terms": terms,
        "provenance": json.dumps(dict(provenance)),
    }


def trajectory_attributes(header: Header) -> dict[str, str]:
    return file_attributes("Drift simulation", header.terms, header.provenance) | {"featureType": "trajectory"}


def to_dataset(header: Header, whole: Batch) -> "xr.Dataset":
    """What opening the file would give."""
    import xarray as xr

    seconds, lon, lat, status, stopped, measures = whole
    arrays = seconds.round(3), lon, lat, status, stopped.round(3), *measures.values()
    described = zip(variables(header, measures).items(), arrays, strict=True)
    found = {name: (dims, values, attrs) for (name, (dims, _, attrs)), values in described}
    return xr.decode_cf(
        xr.Dataset(found, {"trajectory": ("trajectory", header.ids, ID)}, trajectory_attributes(header))
    )


@contextmanager
def writer(header: Header, path: Path) -> Iterator[AddBatch]:
    count, written = len(header.ids), 0
    # A batch fills whole chunks, so nothing is read back or written twice.
    pieces = -(-count * header.times_a_batch // _CHUNK_CELLS)
    chunks = (-(-count // pieces), header.times_a_batch)
    with disk_errors(path), netCDF4.Dataset(path, "w") as file:
        file.setncatts(trajectory_attributes(header))
        file.createDimension("trajectory", count)
        file.createDimension("time", header.times)
        ids = file.createVariable("trajectory", str if header.ids.dtype == object else header.ids.dtype, "trajectory")
        ids.setncatts(ID)
        ids[:] = header.ids

        def define(measures: Collection[str]) -> None:
            for name, (dims, kind, attrs) in variables(header, measures).items():
                layout: dict[str, Any] = {"chunksizes": chunks, "chunk_cache": 1} if dims == _CELLS else {}
                fill = attrs.pop("_FillValue", False)
                file.createVariable(name, kind, dims, fill_value=fill, **layout).setncatts(attrs)
            file.set_auto_maskandscale(False)

        def add(batch: Batch) -> None:
            nonlocal written
            seconds, lon, lat, status, stopped, measures = batch
            if not written:
                define(measures)
            times, written = slice(written, written + len(seconds)), written + len(seconds)
            file["time"][times], file["status"][:, times] = seconds.round(3), status
            for name, values in {"lon": lon, "lat": lat, **measures}.items():
                for some in _filled(values, chunks[0]):
                    file[name][some, times] = values[some]
            if written == header.times:
                file["stopped"][:] = stopped.round(3)

        yield add


def _filled(values: Floats, chunk: int) -> list[slice]:
    """The runs of chunks that are not all blank. The rest, of particles that are still waiting, cost nothing."""
    blank = np.logical_and.reduceat(np.isnan(values).all(axis=1), np.arange(0, len(values), chunk))
    ends = chunk * np.flatnonzero(np.diff(blank, prepend=True, append=True)).reshape(-1, 2)
    return [slice(first, min(last, len(values))) for first, last in ends]


@contextmanager
def disk_errors(path: Path) -> Iterator[None]:
    """The library reports a full disk as a bare RuntimeError."""
    try:
        yield
    except RuntimeError as error:
        if not str(error).startswith("NetCDF"):
            raise
        raise OSError(errno.EIO, "Cannot finish the file; make room on its disk", path.name) from error

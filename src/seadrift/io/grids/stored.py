"""Reading a window of one variable, with rows and columns as they are stored and times in order."""

from __future__ import annotations

import re
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from seadrift.arrays import Floats, Ints, Times
from seadrift.errors import SeadriftError
from seadrift.io import cf

if TYPE_CHECKING:
    import xarray as xr

Dims = tuple[Hashable, ...]
Reader = Callable[[slice, slice, slice], NDArray[Any]]
"""Given times, rows and columns, values on (time, row, column). What never changes has one time."""

GIVE_TIME_UNITS = 'give the units after the two variables, as in --variables "currents=u,v,seconds since 2000-01-01"'

_ROUND_STEPS = (3600, 1800, 900, 600, 300, 60, 1)  # seconds
_COARSEST = np.timedelta64(10, "m")


@dataclass(frozen=True)
class TimeAxis:
    """Ascending `values`, and where each is stored along `dims` (flattened, if there are several)."""

    dims: Dims
    values: Times
    stored: Ints


def with_time_units(dataset: xr.Dataset, units: str) -> xr.Dataset:
    """With the user's units, if there are any, in place of the file's."""
    if units:
        dataset = dataset.copy()
        for name, variable in dataset.variables.items():
            if "time" in str(name).lower() and variable.ndim == 1 and variable.dtype.kind in "fiu":
                variable.attrs["units"] = units
    return dataset


def time_axis(dataset: xr.Dataset, dims: set[Hashable], name: str) -> TimeAxis:
    """Sorted times, or none. Where model runs overlap, the one stored last wins."""
    clocks = [dataset.variables[each] for each in cf.clocks(dataset)]
    clock = next((each for each in clocks if set(each.dims) <= dims), None)
    counted, spelt = None if clock is None else (clock.dims, _as_meant(clock, name)), _stamps(dataset, dims)
    if counted and spelt and counted[0] == spelt[0] and np.any(np.abs(counted[1] - spelt[1]) > _COARSEST):
        spelt = None  # someone has moved the times, and forgotten these
    if not (found := spelt or counted):
        return TimeAxis((), np.array([], "datetime64[us]"), np.array([0]))
    along, time = found
    newest_first = np.flatnonzero(~np.isnat(time))[::-1]
    if not newest_first.size:
        raise SeadriftError(f"{name} has no times; download it again for the dates that you need.")
    values, first = np.unique(time[newest_first], return_index=True)
    return TimeAxis(along, values.astype("datetime64[us]"), newest_first[first])


def window_reader(variable: xr.Variable, plane: Dims, time: TimeAxis, level: dict[Hashable, int]) -> Reader:
    """`plane` is the dimensions of rows and columns, or of a mesh's one row. Others are taken at `level`, or first."""
    timed = [dim for dim in time.dims if dim in variable.dims]
    fixed = {dim: level.get(dim, 0) for dim in variable.dims if dim not in (*timed, *plane)}
    sizes = [variable.sizes[dim] for dim in timed]

    def read(times: slice, rows: slice, columns: slice) -> NDArray[Any]:
        window = fixed | dict(zip(plane, (rows, columns)[-len(plane) :], strict=True))

        def block(*when: Any) -> NDArray[Any]:
            part = variable.isel(window | dict(zip(timed, when, strict=True))).load()
            values = part.transpose(*timed, *plane, missing_dims="ignore").values
            return values.reshape(-1, *(1, *values.shape)[-2:] if len(plane) == 2 else (1, values.shape[-1]))

        steps = time.stored[times]
        if not timed:
            return block()
        if len(timed) == 1:
            return joined([block(run)[::way] for run, way in runs(steps)], 0)
        return joined([block(*np.unravel_index(step, sizes)) for step in steps], 0)

    return read


def runs(index: Ints) -> list[tuple[slice, int]]:
    """Distinct indices as few ascending slices, each of which is one read, and -1 where it is then reversed."""
    parts = np.split(index, np.flatnonzero(np.abs(np.diff(index)) != 1) + 1)
    return [(slice(int(part.min()), int(part.max()) + 1), 1 if part[0] <= part[-1] else -1) for part in parts]


def joined(blocks: list[NDArray[Any]], axis: int) -> NDArray[Any]:
    return blocks[0] if len(blocks) == 1 else np.concatenate(blocks, axis)


def valid(values: Floats, variable: xr.Variable) -> Floats:
    """Floats, with NaN outside the declared valid range. Bounds of the packed data's own type are packed too."""
    values = values.astype(np.float32) if values.dtype.kind != "f" else values
    attrs, packing = variable.attrs, variable.encoding
    bounds = attrs.get("valid_range", (attrs.get("valid_min"), attrs.get("valid_max")))
    for bound, beyond, side in zip(bounds if np.ndim(bounds) else (), (np.less, np.greater), (-1, 1), strict=False):
        if isinstance(bound, np.integer) and bound.dtype == packing.get("dtype"):
            bound = (int(bound) + side / 2) * packing.get("scale_factor", 1.0) + packing.get("add_offset", 0.0)
        if isinstance(bound, int | float | np.number) and (outside := beyond(values, float(bound))).any():
            values = np.where(outside, np.nan, values)
    return values


def _stamps(dataset: xr.Dataset, dims: set[Hashable]) -> tuple[Dims, Times] | None:
    """The times that FVCOM and WRF spell out, since their numbers are too coarse for them."""
    stamps = dataset.variables.get("Times")
    if stamps is None or stamps.dtype.kind not in "SUO" or stamps.ndim != 1 or stamps.dims[0] not in dims:
        return None
    found = [re.match(r"(\d{4}-\d\d-\d\d).(\d\d:\d\d:\d\d(\.\d+)?)", text) for text in stamps.values.astype(str)]
    time = np.array([f"{each[1]}T{each[2]}" if each else "NaT" for each in found], "datetime64[ms]")
    return (stamps.dims, _rounded(time, 1)) if all(found) else None


def _as_meant(clock: xr.Variable, name: str) -> Times:
    """Fractions of a day miss the second that is meant, and in float32 even the minute."""
    time = cf.read_times(clock, name, GIVE_TIME_UNITS).ravel()
    if clock.dtype == np.float32:
        counts = clock.values.ravel()
        blur = np.abs(cf.read_times(clock.copy(data=clock.values + np.spacing(clock.values)), name).ravel() - time)
        for seconds in _ROUND_STEPS:
            if np.all((np.abs(_rounded(time, seconds) - time) <= blur / 2) | np.isnan(counts)):
                return _rounded(time, seconds)
    return _rounded(time, 1)


def _rounded(time: Times, seconds: int) -> Times:
    return (time + np.timedelta64(500 * seconds, "ms")).astype(f"datetime64[{seconds}s]").astype("datetime64[s]")

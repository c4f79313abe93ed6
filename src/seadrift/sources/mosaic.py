"""Pieces from the cache as one dataset, which reads them only when, and only where, it is indexed."""

from collections.abc import Callable, Hashable, Sequence
from functools import partial, reduce

import numpy as np
import xarray as xr

from seadrift.arrays import Floats, Ints
from seadrift.geo import wrap_lon
from seadrift.io.storage.containers import stored_variables
from seadrift.io.storage.lazy import Values, Window, lazy_variable
from seadrift.sources.grid_source import GridSource
from seadrift.sources.pieces import Piece
from seadrift.sources.region import BLUR, Region
from seadrift.sources.replies import DIMS
from seadrift.sources.source import ServiceError
from seadrift.times import DAY, from_seconds, moment

_OFF_THE_LATTICE = 0.2  # of a cell
_AXES = {
    "time": {"standard_name": "time"},
    "depth": {"standard_name": "depth", "units": "m", "positive": "down"},
    "lat": {"standard_name": "latitude", "units": "degrees_north"},
    "lon": {"standard_name": "longitude", "units": "degrees_east"},
}


def mosaic(
    source: GridSource, layers: Sequence[Sequence[Sequence[Piece]]], region: Region, first: float, last: float
) -> xr.Dataset | None:
    """`layers` holds the pieces of each day of each layer, newest first. None if they make no grid."""
    time = reduce(np.intersect1d, [np.concatenate([_shared_times(day) for day in days]) for days in layers])
    time = time[(time >= first - source.step) & (time <= last + source.step)]
    time = time[_spanning(time, first, last)]
    pieces = [piece for days in layers for day in days for piece in day if piece.times]
    if not len(time):
        return None
    box = region.box
    centre = (box.west + box.east) / 2
    lon = _lattice([_eastward(piece, centre) for piece in pieces], box.west, box.east, source)
    lat = _lattice([piece.axes["lat"] for piece in pieces], box.south, box.north, source)
    if min(len(lon), len(lat)) < 2:
        return None

    holders: dict[str, list[Piece]] = {}
    for piece in sorted(pieces, key=lambda piece: piece.fetched):
        for name in piece.header[1]:
            holders.setdefault(name, []).append(piece)
    depths = {name: np.unique(np.concatenate([p.axes["depth"] for p in own])) for name, own in holders.items()}
    axes = {"time": time, "depth": max(depths.values(), key=lambda each: (len(each), each[-1])), "lat": lat, "lon": lon}
    dataset = xr.Dataset(attrs={"title": source.about, "Conventions": "CF-1.11"})
    for name, own in holders.items():
        flat = not source.deepest or not np.array_equal(depths[name], axes["depth"])
        sizes: dict[Hashable, int] = {dim: len(axes[dim]) for dim in DIMS if not (flat and dim == "depth")}
        read = partial(_read, name, own, axes | {"depth": depths[name]}, region, centre)
        labels = own[-1].header[1][name] | dict(source.labels.get(name, {}))
        dataset[name] = lazy_variable(sizes, partial(_one_level, read) if flat else read, labels)
    fetched = moment(max(piece.fetched for piece in pieces))
    axes["time"] = from_seconds(time)
    dataset = dataset.assign_coords({dim: (dim, axes[dim], _AXES[dim]) for dim in DIMS if dim in dataset.dims})
    dataset.encoding["source"] = f"{source.name} (fetched {fetched})"
    return dataset


def _shared_times(day: Sequence[Piece]) -> Floats:
    """A time that only some of the area has would make the rest look like land.

    An empty piece is off the grid, and does not count, unless the forecast had not reached its day.
    """
    times = [piece.axes["time"] for piece in day if piece.times or piece.day * DAY > piece.fetched]
    return np.unique(reduce(np.intersect1d, times)) if times else np.empty(0)


def _spanning(axis: Floats, low: float, high: float) -> slice:
    """From the last point at or before `low` to the first at or after `high`."""
    start = max(int(np.searchsorted(axis, low, "right")) - 1, 0)
    return slice(start, int(np.searchsorted(axis, high)) + 1)


def _eastward(piece: Piece, centre: float) -> Floats:
    return wrap_lon(piece.axes["lon"], centre - BLUR)


def _lattice(axes: Sequence[Floats], low: float, high: float, source: GridSource) -> Floats:
    """The even axis that all of these lie on, from `low` to `high`."""
    known = np.unique(np.concatenate(axes))
    known = known[np.diff(known, prepend=-np.inf) > BLUR]
    if len(known) < 2:
        return known
    gaps = np.diff(known)
    step = gaps[gaps < 1.5 * gaps.min()].mean()
    even = np.linspace(known[0], known[-1], int(np.rint(gaps / step).sum()) + 1)
    if np.abs(even[_nearest(even, known)] - known).max() > _OFF_THE_LATTICE * step:
        raise ServiceError(
            f"The pieces of {source.name} are not on one even grid, so the service may have changed it; "
            f"run `seadrift fetch {source.name} --clear`, and try again."
        )
    return even[_spanning(even, low - BLUR, high + BLUR)]


def _nearest(axis: Floats, values: Floats) -> Ints:
    return np.searchsorted((axis[:-1] + axis[1:]) / 2, values)


def _one_level(read: Callable[[Window], Values], window: Window) -> Values:
    return read((window[0], slice(0, 1), *window[1:]))[:, 0]


def _read(
    name: str, pieces: Sequence[Piece], axes: dict[str, Floats], region: Region, centre: float, window: Window
) -> Values:
    wanted = {dim: axes[dim][part] for dim, part in zip(DIMS, window, strict=True)}
    values = np.full([len(axis) for axis in wanted.values()], np.nan, np.float32)
    if not values.size:
        return values
    slack = {"time": 0.5, "depth": 1e-3} | {dim: 0.4 * (axes[dim][1] - axes[dim][0]) for dim in ("lat", "lon")}
    days = set(wanted["time"] // DAY)
    for piece in (piece for piece in pieces if piece.day in days):
        own = piece.axes | {"lon": _eastward(piece, centre)}
        nearest = {dim: _nearest(wanted[dim], own[dim]) for dim in DIMS}
        taken = [np.flatnonzero(np.abs(wanted[dim][nearest[dim]] - own[dim]) < slack[dim]) for dim in DIMS]
        if all(len(each) for each in taken):
            with stored_variables(piece.path) as variables:
                block = np.asarray(variables[name][tuple(slice(each[0], each[-1] + 1) for each in taken)])
            places = [nearest[dim][each] for dim, each in zip(DIMS, taken, strict=True)]
            # Only the tiles that were asked for, so that the result does not depend on what else the cache holds.
            asked = region.holds(wanted["lon"][places[3]], wanted["lat"][places[2]])
            values[_index(places)] = np.where(asked, block[_index([each - each[0] for each in taken])], np.nan)
    return values


def _index(axes: Sequence[Ints]) -> tuple[slice | Ints, ...]:
    """Slices where they will do, as they copy several times faster."""
    if all(np.all(np.diff(axis) == 1) for axis in axes):
        return tuple(slice(axis[0], axis[-1] + 1) for axis in axes)
    return np.ix_(*axes)

"""Cutting a field to some dates, or to an area."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from seadrift.arrays import Bools, Floats, Ints, Times
from seadrift.errors import SeadriftError
from seadrift.fields import Field
from seadrift.geo import wrap_lon
from seadrift.times import iso

if TYPE_CHECKING:
    import shapely


def dates_within(
    time: Times, since: np.datetime64 | None, until: np.datetime64 | None, *, bracket: bool = False
) -> tuple[int, int]:
    """The first of the times that `cut_to_dates` keeps, and the one after the last."""
    first = 0 if since is None else int(np.searchsorted(time, since))
    stop = len(time) if until is None else int(np.searchsorted(time, until, "right"))
    if bracket and first < len(time) and stop > 0:
        first -= since is not None and first > 0 and bool(time[first] > since)
        stop += until is not None and stop < len(time) and bool(time[stop - 1] < until)
    return first, stop


def cut_to_dates(
    field: Field, since: np.datetime64 | None, until: np.datetime64 | None, *, bracket: bool = False
) -> Field:
    """Only the times from `since` to `until`. With `bracket`, also those either side that it takes to span them."""
    time = field.time
    if time is None or (since is None and until is None):
        return field
    first, stop = dates_within(time, since, until, bracket=bracket)
    if stop - first < 2:
        asked = " ".join(f"{word} {iso(at)}" for word, at in (("since", since), ("until", until)) if at is not None)
        raise SeadriftError(
            f"{field.source or 'The field'} has {'only one time' if stop > first else 'no time'} {asked}, as it runs "
            f"from {iso(time[0])} to {iso(time[-1])}; widen --since and --until."
        )

    def read(times: slice, rows: slice, columns: slice) -> NDArray[np.float32]:
        return field.read(_within(range(first, stop), times), rows, columns)

    return replace(field, time=time[first:stop], read=read)


def cut_to_area(field: Field, area: shapely.Geometry) -> Field:
    """Cropped to the area, and NaN at the points that remain outside it, which `kept` marks."""
    from seadrift.coast.areas import box_of, inside

    triangles = field.triangles
    if field.lon.ndim == 1:
        rows, columns, lon = _axes_within(field, *area.bounds)
        kept = inside(area, lon, field.lat[rows, None])
    else:
        rows, columns = np.arange(field.shape[0]), np.arange(field.shape[1])
        kept = inside(area, field.lon, field.lat)
    kept &= True if field.kept is None else field.kept[np.ix_(rows, columns)]
    if triangles is None:
        down, across = _extent(kept.max(axis=1, initial=False)), _extent(kept.max(axis=0, initial=False))
        enough = min(len(down), len(across)) > 1
    else:
        across, corners = np.unique(triangles[kept[0, triangles].any(axis=1)], return_inverse=True)
        down, triangles, enough = rows, corners.reshape(-1, 3), kept.sum() > 2
    if not enough:
        raise SeadriftError(
            f"{field.source or 'The field'} has {'too few' if kept.any() else 'no'} points in the area ({box_of(area)})"
            f", as it covers {field.box}; give a larger area, as a polygon or as WEST,SOUTH,EAST,NORTH."
        )
    kept, rows, columns = kept[np.ix_(down, across)], rows[down], columns[across]
    if field.lon.ndim == 1:
        lon, lat = lon[across] + (wrap_lon(lon[across[0]]) - lon[across[0]]), field.lat[rows]
    else:
        lon, lat = (each[np.ix_(rows, columns)] for each in (field.lon, field.lat))

    def read(times: slice, y: slice, x: slice) -> NDArray[np.float32]:
        band = _within(range(rows[0], rows[-1] + 1), y)
        parts = np.split(columns[x], np.flatnonzero(np.diff(columns[x]) < 0) + 1)  # two, across a global grid's seam
        spans = [slice(part[0], part[-1] + 1) if len(part) else slice(0, 0) for part in parts]
        blocks = [field.read(times, band, s)[:, :, part - s.start] for s, part in zip(spans, parts, strict=True)]
        values = np.concatenate(blocks, axis=2)
        values[:, ~kept[y, x]] = np.nan
        return np.ascontiguousarray(values)

    return replace(field, lon=lon, lat=lat, read=read, triangles=triangles, kept=kept)


def _axes_within(field: Field, west: float, south: float, east: float, north: float) -> tuple[Ints, Ints, Floats]:
    """The rows and columns about a box, and the longitudes of the columns, which ascend."""
    rows = np.flatnonzero((field.lat >= south) & (field.lat <= north))
    eastward = wrap_lon(field.lon, west + 180.0)
    if not field.circles_the_globe:
        columns = _extent(eastward <= east)
        return rows, columns, field.lon[columns]
    columns = np.argsort(eastward)[: np.sum(eastward <= east)]
    return rows, columns, eastward[columns]


def _extent(marked: Bools) -> Ints:
    """From the first that is marked to the last."""
    found = np.flatnonzero(marked)
    return np.arange(found[0], found[-1] + 1) if len(found) else found


def _within(whole: range, part: slice) -> slice:
    chosen = whole[part]
    return slice(chosen.start, max(chosen.start, chosen.stop), chosen.step)

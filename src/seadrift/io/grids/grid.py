"""Points in rows and columns: axes of longitude and latitude, put in order, or a curvilinear grid."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from numpy.typing import NDArray

from seadrift.arrays import Floats, Ints
from seadrift.errors import SeadriftError
from seadrift.geo import wrap_lon
from seadrift.io.grids.places import Places
from seadrift.io.grids.stored import Dims, Reader, TimeAxis, joined, runs, window_reader

if TYPE_CHECKING:
    import xarray as xr

_UNEVENNESS = 0.05
"""How far, in cells, a grid line may lie from even spacing and be put there. Coordinates are often rounded."""
_CROOKEDNESS = 1e-3  # of a cell


@dataclass(frozen=True, eq=False)
class Grid:
    """`lon` and `lat` are as in a `Field`. `rows` and `columns` say where each of its lines is stored."""

    places: Places
    lon: Floats
    lat: Floats
    rows: Ints
    columns: Ints
    triangles = None

    @classmethod
    def of(cls, places: Places, name: str) -> Self:
        _check_shape(places.shape, name)
        lon, lat = places.lon, places.lat
        if lon.ndim == 2 and _straight(lon, lat):
            lon, lat = lon[0], lat[:, 0]
        if lon.ndim == 2:
            middle = wrap_lon(lon[len(lon) // 2, lon.shape[1] // 2])
            return cls(places, wrap_lon(lon, middle), lat, *map(np.arange, places.shape))
        (lon, columns), (lat, rows) = _eastward(lon), np.unique(lat, return_index=True)
        _check_shape((len(lat), len(lon)), name)  # lines may have been repeated
        return cls(places, _snapped(lon), _snapped(lat), rows, columns)

    def arranged(self, stored: Reader) -> Reader:
        """A reader of windows of the field, from one of the points as they are stored."""

        def read(times: slice, rows: slice, columns: slice) -> NDArray[Any]:
            ys, xs = runs(self.rows[rows]), runs(self.columns[columns])
            return joined([joined([stored(times, y, x)[:, ::up, ::east] for x, east in xs], 2) for y, up in ys], 1)

        return read

    def beside(self, variable: xr.Variable, time: TimeAxis, level: int = 0) -> Reader | None:
        """A reader of another variable at the stored points, if it lies on them."""
        return reader_on(self.places.dims, self.places.shape, variable, time, level)


def reader_on(plane: Dims, shape: tuple[int, ...], variable: xr.Variable, time: TimeAxis, level: int) -> Reader | None:
    """A grid file may have other names for the same dimensions. Without that `level`, the first is read."""
    if not set(plane) <= set(variable.dims):
        if len(plane) == 1 or variable.shape[-2:] != shape:
            return None
        plane = variable.dims[-2:]
    return window_reader(variable, plane, time, {dim: level for dim, size in variable.sizes.items() if size > level})


def _straight(lon: Floats, lat: Floats) -> bool:
    """Whether columns are meridians, from west to east, and rows are parallels."""
    east, north = wrap_lon(np.diff(lon[0])), np.abs(np.diff(lat[:, 0]))
    slack = _CROOKEDNESS * min(east.min(), north.min())
    return slack > 0 and max(np.ptp(lon, axis=0).max(), np.ptp(lat, axis=1).max()) <= slack


def _eastward(lon: Floats) -> tuple[Floats, Ints]:
    """Continuous longitudes from the grid's western edge, each meridian once, and where they are stored."""
    _, stored = np.unique(np.round(wrap_lon(lon), 3) % 360.0, return_index=True)
    if len(stored) < len(lon) and np.ptp(lon) < 180:  # a grid so fine that rounding merged its lines
        _, stored = np.unique(lon % 360.0, return_index=True)
    gaps = (lon[stored] - np.roll(lon[stored], 1)) % 360.0
    global_grid = gaps.max() < 1.5 * gaps.min()
    stored = np.roll(stored, -int(np.argmin(stored) if global_grid else np.argmax(gaps)))
    return wrap_lon(lon[stored[0]]) + (lon[stored] - lon[stored[0]]) % 360.0, stored


def _check_shape(shape: tuple[int, int], name: str) -> None:
    for size, what in zip(shape, ("latitude", "longitude"), strict=True):
        if size < 2:
            raise SeadriftError(f"{name} has only one {what}; give a grid of at least 2 × 2 points.")


def _snapped(values: Floats) -> Floats:
    even, step = np.linspace(values[0], values[-1], len(values), retstep=True)
    return even if np.abs(values - even).max() <= _UNEVENNESS * step else values

"""Turning vectors that lie along a grid's axes to east and north."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import cache
from typing import TYPE_CHECKING

import numpy as np

from seadrift.arrays import Floats, Vectors
from seadrift.io import cf
from seadrift.io.grids.grid import Grid
from seadrift.io.grids.mesh import Mesh
from seadrift.io.grids.projections import projection_of, x_direction
from seadrift.io.grids.stored import TimeAxis

if TYPE_CHECKING:
    import xarray as xr

Axes = Callable[[slice, slice], tuple[Vectors, Vectors | None]]
"""Given stored rows and columns, unit vectors along the grid's x, and along its y unless that is square to x."""

_BAND = 64  # rows whose axes are worked out together
_SAMPLED_ROWS = 5


def lies_along_grid(dataset: xr.Dataset, name: str, staggered: bool) -> bool | None:
    """Whether a first component is along the grid's x and not toward the east, or None if nothing settles it."""
    variable = dataset.variables[name]
    if flag := cf.attribute(variable, "grib_uvrelativetogrid"):
        return flag == "1"
    declared, described = (cf.attribute(variable, key).lower() for key in ("standard_name", "long_name"))
    if "eastward" in declared:
        return None if staggered else False  # no model keeps true east on the faces of a turned cell
    if staggered or re.search(r"(^|_)x(_|$)", declared):
        return True
    words = set(re.findall("[a-z]+", f"{name} {described} {cf.attribute(variable, 'description')}".lower()))
    if words & {"east", "eastward", "earth"}:
        return False
    wrf, roms = "stagger" in variable.attrs, re.search("u-(momentum|wind) component", described) and "angle" in dataset
    return True if words & {"x", "xi"} or wrf or roms else None


def axes_of(dataset: xr.Dataset, variable: xr.Variable, points: Grid | Mesh, time: TimeAxis) -> tuple[Axes, str] | None:
    """The grid's axes and where they come from, or None if they are east and north."""
    places = points.places
    if isinstance(points, Mesh):
        crs = projection_of(dataset, variable)
        if crs is None or not crs.is_projected:
            return None
        return _square(lambda: x_direction(crs, *places.points)), "its projection"
    if (angle := dataset.variables.get("angle")) is not None and (read := points.beside(angle, time)):
        return _square(lambda: _turned_by(read(slice(1), slice(None), slice(None))[0], cf.units_of(angle))), "angle"
    if points.lon.ndim == 1:
        return None
    x = dataset[places.dims[1]].values
    sign = -1.0 if x.dtype.kind in "fiu" and x[-1] < x[0] else 1.0

    @cache
    def band(number: int) -> Vectors:
        start = max(number * _BAND - 2, 0)
        rows = slice(start, (number + 1) * _BAND + 2)
        return sign * _directions(places.lon[rows], places.lat[rows])[:, number * _BAND - start :][:, :_BAND]

    def axes(rows: slice, columns: slice) -> tuple[Vectors, Vectors]:
        first, last = rows.start // _BAND, (rows.stop - 1) // _BAND
        both = np.concatenate([band(number)[..., columns] for number in range(first, last + 1)], axis=1)
        x, y = both[:, rows.start - first * _BAND : rows.stop - first * _BAND]
        return x, y

    return axes, "the grid's geometry"


def greatest_turn(axes: Axes, rows: int) -> float:
    """In degrees, from a few rows."""
    sampled = np.linspace(0, rows - 1, _SAMPLED_ROWS).astype(int)
    return max(np.nanmax(np.abs(np.angle(axes(slice(j, j + 1), slice(None))[0], deg=True))) for j in sampled)


def _turned_by(angle: Floats, units: str) -> Vectors:
    """No angle in radians is over a full turn."""
    degrees = "deg" in units.lower() or np.nanmax(np.abs(angle)) > 2.01 * np.pi
    return np.exp(1j * (np.radians(angle) if degrees else angle))


def _square(find_x: Callable[[], Vectors]) -> Axes:
    whole = cache(lambda: find_x().astype(np.complex64))
    return lambda rows, columns: (whole()[rows, columns], None)


def _directions(lon: Floats, lat: Floats) -> Vectors:
    """Along rows, and along columns to the left of that. Differences are taken in space, where no pole or seam is."""
    cos_lon, sin_lon, cos_lat, sin_lat = (f(np.radians(each)) for each in (lon, lat) for f in (np.cos, np.sin))
    position = np.stack([cos_lat * cos_lon, cos_lat * sin_lon, sin_lat])

    def along(axis: int) -> Vectors:
        dx, dy, dz = np.gradient(position, axis=axis, edge_order=2 if position.shape[axis] > 2 else 1)
        step = (cos_lon * dy - sin_lon * dx) + 1j * (cos_lat * dz - sin_lat * (cos_lon * dx + sin_lon * dy))
        return step / np.maximum(np.abs(step), np.finfo(float).tiny)

    x, y = along(2), along(1)
    return np.stack([x, y * np.sign(np.median((x.conj() * y).imag))], dtype=np.complex64)

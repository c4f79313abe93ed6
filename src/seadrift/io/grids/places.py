"""Where on Earth a variable's values lie, from longitudes and latitudes or from a projection."""

from __future__ import annotations

import re
from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass
from itertools import chain
from typing import TYPE_CHECKING

import numpy as np

from seadrift.arrays import Bools, Floats
from seadrift.errors import SeadriftError
from seadrift.geo import wrap_lon
from seadrift.io import cf
from seadrift.io.grids.projections import grid_mapping, has_rotated_pole, projection_of, to_degrees
from seadrift.io.grids.stored import Dims
from seadrift.io.units import metres_in

if TYPE_CHECKING:
    import xarray as xr

_NAMES = {
    "lon": r"(nav_|geo|x)?lon(gitude)?(_.+|[ctuv])?|glam[tuv]|east_[euv]",
    "lat": r"(nav_|geo|x)?lat(itude)?(_.+|[ctuv])?|gphi[tuv]|north_[euv]",
    "x": r"rlon|easting|x(_.+|c)?",
    "y": r"rlat|northing|y(_.+|c)?",
}
_STANDARD_NAMES = {
    "x": ("projection_x_coordinate", "grid_longitude"),
    "y": ("projection_y_coordinate", "grid_latitude"),
}
_AXIS_WORDS = re.compile("longitude|latitude|long|lon|lat|glam|gphi|east|north|^[xy]|_[xy]$")
_OFF_CENTRE = re.compile(r"(_|glam|gphi)([uvfq]|psi)$|^xg$")
_ALONG_X = re.compile(r"(xi?|i|m|nx|ni|r?lon|longitude|west_east)(_.*|[cghqtu])?")


@dataclass(frozen=True, eq=False)
class Places:
    """Points in the order that they are stored. `lon` and `lat` are axes, or the place of every point."""

    dims: Dims
    """Of rows and columns, or the one of a list of points."""
    lon: Floats
    lat: Floats
    source: str
    """The variables that they come from."""
    known: Bools | None = None
    """Where the file has a place, if not everywhere. The rest are filled in, and have no values."""

    @property
    def shape(self) -> tuple[int, int]:
        return (len(self.lat) if len(self.dims) == 2 else 1), self.lon.shape[-1]

    @property
    def points(self) -> tuple[Floats, Floats]:
        lat = self.lat[:, None] if self.lat.ndim < len(self.dims) else self.lat
        return np.broadcast_to(self.lon, self.shape), np.broadcast_to(lat, self.shape)


def places_of(dataset: xr.Dataset, variable: xr.Variable, name: str, point: str = "") -> Places | None:
    """`point` is `u` or `v` for a variable that may lie on the faces of cells."""
    own = str(variable.attrs.get("coordinates") or variable.encoding.get("coordinates") or "").split()
    return next(all_places(dataset, variable, variable.dims, own, name, point), None)


def all_places(
    dataset: xr.Dataset, variable: xr.Variable, within: Iterable[Hashable], own: list[str], name: str, point: str = ""
) -> Iterator[Places]:
    """Every set of points on these dimensions, likeliest first: `own`, in two dimensions, then at cell centres."""
    clocks = (dataset.variables[each] for each in cf.clocks(dataset))
    times = {each.dims[0] for each in clocks if each.ndim == 1}
    rotated, within = has_rotated_pole(grid_mapping(dataset, variable)), set(within)
    declared = {*cf.positions(dataset, "lon"), *cf.positions(dataset, "lat")}

    def plane(each: str) -> Dims:
        return tuple(dim for dim in dataset.variables[each].dims if dim not in times)[-2:]

    def values(each: str, dims: Dims) -> Floats:
        whole = dataset.variables[each]
        return whole.isel({dim: 0 for dim in whole.dims if dim not in dims}).load().transpose(*dims).values

    def rank(each: str) -> tuple[int, ...]:
        off_centre = _OFF_CENTRE.search(each.lower())
        at_point = bool(off_centre and off_centre[2] == point)
        # NEMO's mesh is surer than its output, whose coordinates a merge may have mixed up.
        of_mesh = each in (f"glam{point or 't'}", f"gphi{point or 't'}")
        return of_mesh, each in own, at_point, each in declared, len(plane(each)), not off_centre

    def pairs(*axes: str) -> Iterator[tuple[str, str, Dims]]:
        firsts, seconds = (
            sorted((n for n in _named(dataset, axis) if plane(n) and set(plane(n)) <= within), key=rank, reverse=True)
            for axis in axes
        )
        for first in firsts:
            fitting = [n for n in seconds if set(plane(n)) == set(plane(first)) or len(plane(n) + plane(first)) == 2]
            alike = [n for n in fitting if _AXIS_WORDS.sub("", n.lower()) == _AXIS_WORDS.sub("", first.lower())]
            for second in (alike or fitting)[:1]:
                dims = tuple(dict.fromkeys(plane(second) + plane(first)))
                yield first, second, _rows_first(dataset, dims) if len(plane(first)) == 2 else dims

    def both(first: str, second: str, dims: Dims) -> tuple[Floats, Floats]:
        x, y = (values(n, dims if len(plane(n)) == 2 else plane(n)).astype(float) for n in (first, second))
        return x, y

    for first, second, dims in pairs("lon", "lat"):
        if rotated and len(dims) > len(plane(first)):
            continue
        if places := _checked(dims, *both(first, second, dims), f"{first}, {second}", name):
            yield places
    for first, second, dims in chain(pairs("x", "y"), pairs("lon", "lat") if rotated else ()):
        units = cf.units_of(dataset.variables[first])
        crs = projection_of(dataset, variable, units)
        if crs is not None and (not units or crs.is_projected == bool(metres_in(units))):
            x, y = both(first, second, dims)
            if x.ndim < len(dims):
                x, y = np.meshgrid(x, y)
            source = f"{first}, {second} in {getattr(crs.coordinate_operation, 'method_name', crs.name)}"
            if places := _checked(dims, *to_degrees(crs, x, y, units), source, name):
                yield places


def is_grid_file(dataset: xr.Dataset) -> bool:
    """Whether it has no times, and longitudes in rows and columns, which may be known by their name alone."""
    return not cf.clocks(dataset) and any(dataset.variables[name].ndim > 1 for name in _named(dataset, "lon"))


def nowhere(dataset: xr.Dataset, name: str) -> SeadriftError:
    if any(metres_in(cf.units_of(dataset.variables[each])) for each in _named(dataset, "x")):
        return SeadriftError(
            f"{name} has x and y but no longitudes or known projection; name the projection after the two variables, "
            "as in --variables currents=u,v,EPSG:32633."
        )
    return SeadriftError(f"{name} has no longitudes and latitudes in degrees; give its grid file with it.")


def _named(dataset: xr.Dataset, axis: str) -> list[str]:
    """The variables that may be this coordinate."""
    found = cf.positions(dataset, axis) if axis in ("lon", "lat") else []
    for name, variable in dataset.variables.items():
        declared = cf.attribute(variable, "standard_name") in _STANDARD_NAMES.get(axis, ())
        if declared or cf.attribute(variable, "axis").lower() == axis or re.fullmatch(_NAMES[axis], str(name).lower()):
            found.append(str(name))
    return [name for name in dict.fromkeys(found) if _may_be(dataset.variables[name], axis)]


def _may_be(variable: xr.Variable, axis: str) -> bool:
    units = cf.units_of(variable).lower()
    if variable.dtype.kind not in "fiu":
        return False
    if axis in ("x", "y"):
        return not units or "deg" in units or bool(metres_in(units))
    return "deg" in (units or "deg") and not cf.attribute(variable, "standard_name").startswith("grid_")


def _rows_first(dataset: xr.Dataset, dims: Dims) -> Dims:
    """As they are stored, unless it is the first that is marked as x."""
    along_x = [cf.attribute(dataset[dim], "axis") == "X" or _ALONG_X.fullmatch(str(dim).lower()) for dim in dims]
    return dims[::-1] if along_x[0] and not along_x[-1] else dims


def _checked(dims: Dims, lon: Floats, lat: Floats, source: str, name: str) -> Places | None:
    """None for coordinates that were never filled in."""
    if lon.ndim == 1:
        if not (np.all(np.abs(lon) <= 720) and np.all(np.abs(lat) <= 90.001)):
            raise SeadriftError(f"{name} has impossible longitudes or latitudes; they must be in degrees.")
        return Places(dims, lon, lat, source) if len(dims) == 2 or np.ptp(lon) else None
    # NEMO leaves 0 or -1 where a block of land was not computed.
    blank = (lon == lat) & ((lon == 0) | (lon == -1))
    known = (np.abs(lon) <= 720) & (np.abs(lat) <= 90.001) & ~(blank & (blank.sum() > 2))
    if known.sum() < min(4, known.size) or not known.any():
        return None
    if known.all():
        return Places(dims, lon, lat, source)
    lon = wrap_lon(np.where(known, lon, 0.0), lon[known][known.sum() // 2])
    return Places(dims, _filled(lon, known), np.clip(_filled(lat, known), -90, 90), source, known)


def _filled(values: Floats, known: Bools) -> Floats:
    """Carried straight on through the gaps, along rows and then along columns."""
    from scipy.interpolate import make_interp_spline

    values = np.where(known, values, np.nan)
    for line in (*values, *values.T):
        if 2 <= len(have := np.flatnonzero(~np.isnan(line))) < len(line):
            line[:] = make_interp_spline(have, line[have], k=1)(np.arange(len(line)))
    return values

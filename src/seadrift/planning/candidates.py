"""`Candidates`: the points at which a release is tried."""

import math
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Unpack

import numpy as np
import shapely

from seadrift.arrays import Bools, Floats, Texts
from seadrift.coast.areas import in_lap, inside
from seadrift.engine.land import Land
from seadrift.engine.release import Release
from seadrift.engine.release_shapes import LandTest
from seadrift.engine.scenario import Scenario
from seadrift.errors import SeadriftError
from seadrift.fields import ROLES
from seadrift.geo import wrap_lon
from seadrift.io.geometry.shape_files import is_shape_file
from seadrift.io.shapes import file_of
from seadrift.planning.places import DEGREE_KM, Place, circles_the_globe, read_place, square_km, widened
from seadrift.wording import printable

if TYPE_CHECKING:
    from seadrift.io.tabular.table import TableOptions

_LEAST_OUTSIDE = 0.01
_MOST_NODES = 2_000_000  # of the grid round an area, of which a thin or scattered one holds few
_ROUNDS = 16
_MOST_NAMED = 5


@dataclass(frozen=True, eq=False)
class Candidates:
    lon: Floats
    lat: Floats
    ids: Texts
    seconds: Floats | None = None
    """Each one's own time, ascending, if a table gave it."""
    cell: tuple[float, float] | None = None
    """The width and height in degrees that each stands for, if they are a grid."""
    middle: float = 0.0
    """The longitude of that grid's middle."""
    named: bool = False
    """Whether the ids are the user's."""


def read_release(source: Place, **options: "Unpack[TableOptions]") -> Release:
    """A data frame, or a file that holds no shapes, is a table of points."""
    table: Any = source
    if hasattr(source, "columns") or (file_of(table) and not is_shape_file(Path(table))):
        return Release.from_table(table, **options)
    return replace(Release.from_shape(read_place(source)), source=file_of(table))


def as_release(source: "Release | Place") -> Release:
    """Points, a line or an area. Points with a radius become an area."""
    release = source if isinstance(source, Release) else read_release(source)
    if release.over is not None:
        raise SeadriftError("A plan tries each time of release in turn; give a `window`, and leave out `over`.")
    if not release.radius_km:
        return release
    if np.size(release.time) > 1:
        raise SeadriftError("Points with times of their own cannot have a radius; leave out one or the other.")
    discs = widened(shapely.multipoints(np.column_stack([release.lon, release.lat])), release.radius_km)
    return replace(Release.polygon(discs, time=release.time), source=release.source)


def outside(target: shapely.Geometry, release: Release) -> tuple[Release, list[str]]:
    """An area less the target, where every release would succeed at once, and a note if that changes it."""
    if release.shape is None or not release.shape.area:
        return release, []
    rest = release.shape - in_lap(target, release.shape.bounds[0])
    if not _LEAST_OUTSIDE < rest.area / release.shape.area < 1 - 1e-9:
        return release, []
    return replace(release, shape=rest), ["No point in the target is tried, as it would reach the target at once."]


def felt_roles(scenario: Scenario) -> Bools:
    """Which of `ROLES` move the particles."""
    return np.asarray(np.atleast_2d(scenario.preview.gains).any(axis=0))


def land_test(scenario: Scenario) -> LandTest | None:
    return None if scenario.coast == "none" else Land(scenario.coastline, scenario.forcing.current).holds


def candidates_of(release: Release, count: int, scenario: Scenario) -> tuple[Candidates, list[str]]:
    """The release's own points, or up to `count` over its shape, and a note on any that are left out."""
    on_land, felt = land_test(scenario), felt_roles(scenario)
    fields = [field for role, field in scenario.forcing.fields.items() if felt[ROLES.index(role)]]

    def usable(lon: Floats, lat: Floats) -> Bools:
        spanned = np.logical_and.reduce([field.spans(lon, lat) for field in fields])
        return spanned & ~on_land(lon, lat) if on_land else spanned

    if release.shape is not None and release.shape.area:
        lon, lat, cell = _grid(release.shape, count, usable)
        return Candidates(lon, lat, _numbered(len(lon)), cell=cell, middle=np.mean(release.shape.bounds[::2])), []
    points = replace(release, particles=1 if release.shape is None else count)
    lon, lat = points.positions(on_land)
    ids = _numbered(len(lon)) if release.ids is None else np.ravel(release.ids).astype(str).astype(object)
    if not (kept := usable(lon, lat)).any():
        raise _nowhere()
    own, rows = points.seconds(), np.flatnonzero(kept)
    rows = rows if own is None else rows[np.argsort(own[rows], kind="stable")]
    seconds = None if own is None else own[rows]
    found = Candidates(wrap_lon(lon[rows]), lat[rows], ids[rows], seconds, named=release.ids is not None)
    if kept.all():
        return found, []
    missing = [printable(name, 30) for name in ids[~kept][: _MOST_NAMED + 1]]
    names = ", ".join(missing[:_MOST_NAMED]) + " …" * (len(missing) > _MOST_NAMED)
    return found, [f"Left out, as on land or off the forcing's grid: {(~kept).sum():,} of the points ({names})."]


def _grid(area: shapely.Geometry, count: int, usable: LandTest) -> tuple[Floats, Floats, tuple[float, float]]:
    """The fullest of a few square grids that has at most `count` usable points in the area."""
    west, south, east, north = area.bounds
    middle = (west + east) / 2, (south + north) / 2
    narrowing = math.cos(math.radians(middle[1]))
    finest = math.sqrt((east - west) * narrowing * (north - south) / _MOST_NODES)
    height, grids = math.sqrt(square_km(area) / count) / DEGREE_KM, []
    for _ in range(_ROUNDS):
        cell = (height := max(height, finest)) / narrowing, height
        counts = max(round((east - west) / cell[0]), 1), max(round((north - south) / cell[1]), 1)
        if circles_the_globe(area):  # its columns must meet behind the pole
            cell = 360 / counts[0], height
        axes = (at + size * (np.arange(n) - (n - 1) / 2) for at, size, n in zip(middle, cell, counts, strict=True))
        lon, lat = (values.ravel() for values in np.meshgrid(*axes))
        kept = inside(area, lon, lat)
        kept[kept] = usable(wrap_lon(lon[kept]), lat[kept])
        grids.append((wrap_lon(lon[kept]), lat[kept], cell))
        if 0.97 * count <= (found := len(grids[-1][0])) <= count or (height == finest and found < count):
            break
        height *= 1.005 * math.sqrt(max(found, count / 100, 0.25) / count)
    if not (grids := [grid for grid in grids if len(grid[0])]):
        raise _nowhere()
    return min(grids, key=lambda grid: (len(grid[0]) > count, abs(len(grid[0]) - count)))


def _numbered(count: int) -> Texts:
    return np.arange(1, count + 1).astype(str).astype(object)


def _nowhere() -> SeadriftError:
    return SeadriftError(
        "No candidate is both at sea and on the forcing's grid; move --from, or give forcing that covers it."
    )

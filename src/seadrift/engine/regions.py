"""Which rows and columns of a field lie near some positions."""

import math
from functools import cached_property
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from seadrift.arrays import Floats, Ints
from seadrift.engine.kernels.layout import EVERYWHERE, NO_MESH, Grid, Mesh, grid_position
from seadrift.engine.mesh_table import curved_mesh, triangle_mesh
from seadrift.fields import Field
from seadrift.geo import SHORTEST_DEGREE, Box, distance, wrap_lon

_PATCH = 32  # cells along a side of the parts in which a curved grid is read


class Region(NamedTuple):
    """Rows and columns of a grid. Across the seam of a global grid, the columns run on past the last."""

    rows: range
    columns: range
    whole: tuple[float, float, float, float] = EVERYWHERE
    """As in `Mesh`."""

    @property
    def size(self) -> int:
        return len(self.rows) * len(self.columns)


class Lattice:
    """Evenly spaced longitudes and latitudes."""

    def __init__(self, field: Field) -> None:
        box, (rows, columns) = field.box, field.shape
        self._lat, self._global = field.lat, field.circles_the_globe
        rows_a_degree = (rows - 1) / (box.north - box.south)
        if self._global:
            self.grid = Grid(box.west, box.south, columns / 360, rows_a_degree, box.west, columns, rows - 1)
        else:
            columns_a_degree, seam = (columns - 1) / (box.east - box.west), (box.west + box.east) / 2 - 180
            self.grid = Grid(box.west, box.south, columns_a_degree, rows_a_degree, seam, columns - 1, rows - 1)
        narrowing = math.cos(math.radians((box.south + box.north) / 2))
        self.spacing = SHORTEST_DEGREE / rows_a_degree, SHORTEST_DEGREE * narrowing / self.grid.columns_a_degree
        """The usual metres between rows, and between columns."""

    def region(self, lon: Floats, lat: Floats, metres: float, spare: int) -> Region:
        """The points about every cell within `metres` of the positions, and `spare` more on each side."""
        grid, degrees = self.grid, metres / SHORTEST_DEGREE
        x, y = grid_position(grid, lon, lat)
        poleward = min(np.abs(lat).max() + degrees, np.abs(self._lat[[0, -1]]).max(), 90.0)
        across = min(degrees / math.cos(math.radians(poleward)), 360.0) * grid.columns_a_degree + spare
        up = degrees * grid.rows_a_degree + spare
        near = (x > -1 - across) & (x < grid.last_column + 1 + across) & (y > -1 - up) & (y < grid.last_row + 1 + up)
        if not near.any():
            return Region(range(2), range(2))
        if not near.all():
            x, y = x[near], y[near]
        rows = _span(y.min(), y.max(), up, grid.last_row)
        if not self._global:
            return Region(rows, _span(x.min(), x.max(), across, grid.last_column))
        count, spare = grid.last_column, math.ceil(across) + 1
        occupied = np.flatnonzero(np.bincount(x.astype(int) % count))
        gaps = np.diff(occupied, prepend=occupied[-1] - count)
        first, width = int(occupied[gaps.argmax()] - spare) % count, count - int(gaps.max()) + 2 * spare + 2
        return Region(rows, range(count + 1) if width > count else range(first, first + width))

    def mesh(self, region: Region, to_the_shore: bool) -> Mesh:
        return NO_MESH


class Curved:
    """Rows and columns of any shape."""

    def __init__(self, field: Field) -> None:
        self._lon, self._lat = field.points
        rows, columns = field.shape
        self.grid = Grid(0.0, 0.0, 1.0, 1.0, -180.0, columns - 1, rows - 1)
        self._built = Region(range(0), range(0))[:2], NO_MESH

    @cached_property
    def spacing(self) -> tuple[float, float]:
        j, i = np.meshgrid(*(np.linspace(0, size - 2, 9).astype(int) for size in self._lon.shape))
        lon, lat = self._lon, self._lat
        up, across = (distance(lon[j, i], lat[j, i], lon[to], lat[to]) for to in ((j + 1, i), (j, i + 1)))
        return float(np.median(up[up > 0])), float(np.median(across[across > 0]))

    @cached_property
    def _patches(self) -> Floats:
        """West, east, south and north of each patch, with the points about it, on (4, row, column)."""
        height, width = self._lon.shape
        bounds = np.empty((4, -(-height // _PATCH), -(-width // _PATCH)))
        columns = np.arange(0, width, _PATCH)[:, None] + np.arange(_PATCH + 1)
        columns = columns.clip(max=width if self._closes else width - 1) % width
        for k in range(bounds.shape[1]):
            lon, lat = (each[k * _PATCH :][: _PATCH + 1][:, columns] for each in (self._lon, self._lat))
            lon = wrap_lon(lon, np.fmax.reduce(lon, axis=(0, 2))[:, None])
            bounds[:, k] = [end.reduce(each, axis=(0, 2)) for each in (lon, lat) for end in (np.fmin, np.fmax)]
        round_a_pole = bounds[1] - bounds[0] > 180.0
        bounds[1, round_a_pole] = bounds[0, round_a_pole] + 360.0
        return bounds

    @cached_property
    def _closes(self) -> bool:
        """Whether the first column follows the last, round the globe or a ring."""
        lon, lat = self._lon, self._lat
        last_step, across = (distance(lon[:, -1], lat[:, -1], lon[:, k], lat[:, k]) for k in (-2, 0))
        return lon.shape[1] > 3 and bool(np.mean(np.abs(across - last_step) < 0.5 * last_step) > 0.5)

    def region(self, lon: Floats, lat: Floats, metres: float, spare: int) -> Region:
        box = Box.around(lon, lat).grown(metres + 1.0)
        west, east, south, north = self._patches
        overlaps = ((west - box.west) % 360 <= box.east - box.west) | ((box.west - west) % 360 <= east - west)
        j, i = np.nonzero(overlaps & (south <= box.north) & (north >= box.south))
        whole = box.west, box.east, box.south, box.north
        if not len(j):
            return Region(range(2), range(2), whole)
        if i.max() == west.shape[1] - 1 and self._closes:
            i = np.append(i, 0)
        rows, columns = (
            _span(k.min() * _PATCH, (k.max() + 1) * _PATCH, spare, size - 1)
            for k, size in zip((j, i), self._lon.shape, strict=True)
        )
        return Region(rows, columns, EVERYWHERE if (len(rows), len(columns)) == self._lon.shape else whole)

    def mesh(self, region: Region, to_the_shore: bool) -> Mesh:
        """The last one is kept, as the next window is most often in the same place."""
        if (built := self._built)[0] != region[:2]:
            part = tuple(slice(each.start, each.stop) for each in region[:2])
            joined = len(region.columns) == self._lon.shape[1] and self._closes
            self._built = built = region[:2], curved_mesh(self._lon[part], self._lat[part], joined)
        return built[1]._replace(whole=region.whole)


class Triangles:
    """A mesh whose points are in no useful order, so that all are read."""

    def __init__(self, field: Field, triangles: Ints) -> None:
        self._shape, self._meshes = (*field.points, triangles), dict[bool, Mesh]()
        self.grid = Grid(0.0, 0.0, 1.0, 1.0, -180.0, field.shape[1] - 1, 0)
        self.spacing = math.inf, math.inf

    def region(self, lon: Floats, lat: Floats, metres: float, spare: int) -> Region:
        return Region(range(1), range(self.grid.last_column + 1))

    def mesh(self, region: Region, to_the_shore: bool) -> Mesh:
        if to_the_shore not in self._meshes:
            self._meshes[to_the_shore] = triangle_mesh(*self._shape, to_the_shore)
        return self._meshes[to_the_shore]


Geometry = Lattice | Curved | Triangles
_KNOWN: WeakKeyDictionary[Field, Geometry] = WeakKeyDictionary()


def geometry_of(field: Field) -> Geometry:
    if field not in _KNOWN:
        if field.triangles is not None:
            _KNOWN[field] = Triangles(field, field.triangles)
        else:
            _KNOWN[field] = Lattice(field) if field.regular else Curved(field)
    return _KNOWN[field]


def _span(low: float, high: float, margin: float, last: int) -> range:
    first = min(max(math.floor(low - margin) - 1, 0), last - 1)
    return range(first, max(min(math.floor(high + margin) + 2, last), first + 1) + 1)

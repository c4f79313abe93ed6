"""Building a `Mesh`: the cells of a curved grid or of triangles, and the table in which they are found."""

import numpy as np
from numpy.typing import NDArray

from seadrift import coast
from seadrift.arrays import Floats, Ints
from seadrift.engine.kernels.compiled import kernel, scalar
from seadrift.engine.kernels.earth import wrapped
from seadrift.engine.kernels.layout import EVERYWHERE, SIDES, Mesh
from seadrift.engine.kernels.mesh import bins_round_the_globe, slot_of
from seadrift.geo import SHORTEST_DEGREE, distance

_WIDEST_CELL = 90.0  # degrees of longitude; a wider one is at a pole, or joins the two sides of a cut
_BINS_A_CELL = 2.0  # along each axis
_SLACK = 1e-4  # of a cell, so that a point on its edge is in one of its bins
_SHORE_EDGES, _SHORE_METRES = 2.0, (1e3, 50e3)  # how far the real shore may lie from a mesh's own

Cells = NDArray[np.int32]


def curved_mesh(lon: Floats, lat: Floats, joined: bool) -> Mesh:
    """From points on (row, column). If `joined`, the first column follows the last."""
    points = np.arange(lon.size, dtype=np.int32).reshape(lon.shape)
    if joined:
        points = np.hstack([points, points[:, :1]])
    cells = np.stack([points[:-1, :-1], points[:-1, 1:], points[1:, :-1], points[1:, 1:]], axis=-1)
    return _filed(np.stack([lon, lat], axis=-1, dtype=float).reshape(-1, 2), cells.reshape(-1, 4))


def triangle_mesh(lon: Floats, lat: Floats, triangles: Ints, to_the_shore: bool) -> Mesh:
    """With `to_the_shore`, the water between the mesh's edge and the real shore takes the nearest point's values."""
    places = np.stack([lon.ravel(), lat.ravel()], axis=-1, dtype=float)
    return _filed(places, _as_cells(triangles), to_the_shore)


def outer_edges(triangles: Ints) -> Cells:
    """The points at the ends of each side that only one triangle has, on (2, side)."""
    sides = _sides(_as_cells(triangles))
    return _outer(sides, _neighbours(sides))


def _as_cells(triangles: Ints) -> Cells:
    return np.pad(triangles.astype(np.int32), [(0, 0), (0, 1)], constant_values=-1)


def _outer(sides: Cells, neighbours: Cells) -> Cells:
    return sides[:, (neighbours < 0) & (sides[1] >= 0)]


def _sides(cells: Cells) -> Cells:
    """The points at the ends of each side, on (2, cell, side). A triangle's fourth side ends at -1."""
    ends = np.stack([cells[:, corners] for corners in zip(*SIDES, strict=True)])
    ends[1, :, 2] = np.where(cells[:, 3] < 0, cells[:, 2], cells[:, 3])
    return ends


def _neighbours(sides: Cells) -> Cells:
    real = np.flatnonzero(sides[1] >= 0)
    first, second = sides.reshape(2, -1)[:, real]
    keys = np.minimum(first, second).astype(np.int64) << 32 | np.maximum(first, second)
    order = np.argsort(keys)
    shared = np.flatnonzero(np.diff(keys[order]) == 0)
    one, other = real[order[shared]], real[order[shared + 1]]
    neighbours = np.full(sides[0].size, -1, np.int32)
    neighbours[one], neighbours[other] = other // 4, one // 4
    return neighbours.reshape(-1, 4)


def _shore_cells(places: Floats, first: Cells, second: Cells) -> Cells:
    """From the ends of the sides on the mesh's edge."""
    longest = np.zeros(len(places))
    for end in first, second:
        np.maximum.at(longest, end, distance(*places[first].T, *places[second].T))
    points = np.flatnonzero(longest)
    reach = np.clip(_SHORE_EDGES * longest[points], *_SHORE_METRES)
    near = coast.distance_to_land(places[points, 0], places[points, 1], reach.max(initial=1.0)) < reach
    return np.column_stack(np.broadcast_arrays(points, -1, reach, -1))[near].astype(np.int32)


def _extents(places: Floats, cells: Cells) -> tuple[Floats, Floats, Floats]:
    """The bounds of each cell, and their width and height."""
    _measure(places, cells, bounds := np.empty((len(cells), 4)))
    return bounds, bounds[:, 1] - bounds[:, 0], bounds[:, 3] - bounds[:, 2]


def _filed(places: Floats, cells: Cells, to_the_shore: bool = False) -> Mesh:
    _, width, height = _extents(places, cells)
    cells = cells[(width > 0) & (width < _WIDEST_CELL) & (height > 0)]
    neighbours = _neighbours(sides := _sides(cells))
    if to_the_shore:
        cells = np.vstack([cells, _shore_cells(places, *_outer(sides, neighbours))])
    bounds, width, height = _extents(places, cells)
    usual = [float(np.median(side[:: 1 + len(side) // 999])) if len(side) else 1.0 for side in (width, height)]
    # Sizes go up in fours, so that few are tried, and the commonest comes first.
    powers = np.round(np.log2(np.maximum(width / usual[0], height / usual[1])) / 2).astype(np.int64)
    counts = np.bincount(powers - (least := powers.min(initial=0)))
    order = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)]
    sizes = np.zeros(len(counts), np.int64)
    sizes[order] = np.arange(len(order))
    bins_a_degree = _BINS_A_CELL / np.outer(4.0 ** (order + least), usual)
    bins_a_degree[:, 0] = np.ceil(bins_a_degree[:, 0] * 360) / 360
    starts = np.zeros((4 << len(cells).bit_length()) + 1, np.int32)
    _file(bounds, sizes[powers - least], bins_a_degree, starts, np.empty(0, np.int32))
    entries = np.empty(np.cumsum(starts, out=starts)[-1], np.int32)
    _file(bounds, sizes[powers - least], bins_a_degree, starts, entries)
    return Mesh(places, cells, neighbours, bins_a_degree, starts, entries, EVERYWHERE)


@kernel
def _measure(places: Floats, cells: Cells, bounds: Floats) -> None:
    """West, east, south and north of each cell; NaN if a corner has no place."""
    for cell in range(len(cells)):
        lon, lat = wrapped(places[cells[cell, 0], 0], -180.0), places[cells[cell, 0], 1]
        west = east = south = north = blank = 0.0
        if cells[cell, 1] < 0:
            north = cells[cell, 2] / SHORTEST_DEGREE
            east = north / np.cos(np.radians(min(abs(lat) + north, 89.0)))
            west, south = -east, -north
        else:
            for point in cells[cell, 1 : 3 if cells[cell, 3] < 0 else 4]:
                x, y = wrapped(places[point, 0] - lon, -180.0), places[point, 1] - lat
                west, east, south, north = min(west, x), max(east, x), min(south, y), max(north, y)
                blank += 0 * (x + y)
        wider, taller = _SLACK * (east - west) + blank, _SLACK * (north - south)
        bounds[cell, 0], bounds[cell, 1] = lon + west - wider, lon + east + wider
        bounds[cell, 2], bounds[cell, 3] = lat + south - taller, lat + north + taller


@scalar
def _bins(low: float, high: float, bins_a_degree: float) -> range:
    return range(int(np.floor(low * bins_a_degree)), int(np.floor(high * bins_a_degree)) + 1)


@kernel
def _file(bounds: Floats, sizes: Ints, bins_a_degree: Floats, starts: Cells, entries: Cells) -> None:
    """With no `entries`, count the cells of each slot. Then, given where each slot ends, fill it from there back."""
    for cell in range(len(bounds) - 1, -1, -1):
        across, up = bins_a_degree[sizes[cell], 0], bins_a_degree[sizes[cell], 1]
        for north in _bins(bounds[cell, 2] + 90.0, bounds[cell, 3] + 90.0, up):
            for east in _bins(bounds[cell, 0] + 180.0, bounds[cell, 1] + 180.0, across):
                slot = slot_of(sizes[cell], east % bins_round_the_globe(across), north, len(starts) - 1)
                if len(entries):
                    starts[slot] -= 1
                    entries[starts[slot]] = cell
                else:
                    starts[slot] += 1

"""Finding each lane's cell among quadrilaterals or triangles.

A lane keeps its cell, or walks to a neighbour, only if it is well inside. On an edge, the table decides, so the cell
never depends on where the particle came from, or on how much of the field is in memory.
"""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from seadrift.arrays import Ints
from seadrift.engine.kernels.compiled import LANES, Record, routine, scalar
from seadrift.engine.kernels.corners import hold_corners, hold_nothing
from seadrift.engine.kernels.earth import floor, wrapped
from seadrift.engine.kernels.layout import OFF_GRID, UNREAD, Mesh, Window
from seadrift.geo import SHORTEST_DEGREE

_WELL_INSIDE, _ON_EDGE = np.float32(2e-4), np.float32(-3e-5)  # shares of a cell
_LONGEST_WALK = 12  # cells
_ONE, _TWO, _FOUR = map(np.float32, (1, 2, 4))


@scalar
def slot_of(size: int, east: int, north: int, slots: int) -> int:
    """A bin's place in the table, whose length is a power of two. Bins along a row lie together in memory."""
    return (east + north * 0x9E3779B1 + size * 0x85EBCA6B) & (slots - 1)


@scalar
def bins_round_the_globe(bins_a_degree: float) -> int:
    return int(bins_a_degree * 360 + 0.5)


@scalar
def _anchor(cells: Record, block: Record, lane: int) -> None:
    cells.start_x[lane] = wrapped(block.lon[lane] - cells.corner_lon[lane], -180.0)
    cells.start_y[lane] = block.lat[lane] - cells.corner_lat[lane]


@routine
def anchor_in_mesh(cells: Record, block: Record) -> None:
    for lane in range(LANES):
        _anchor(cells, block, lane)


@scalar
def _place(cells: Record, block: Record, lane: int) -> np.float32:
    """Set `x, y` by solving the held cell's bilinear map, and return how far inside: under 0 or NaN outside."""
    px, py = cells.start_x[lane] + block.east[lane], cells.start_y[lane] + block.north[lane]
    ex, ey, fx, fy, gx, gy = (
        cells.ex[lane],
        cells.ey[lane],
        cells.fx[lane],
        cells.fy[lane],
        cells.gx[lane],
        cells.gy[lane],
    )
    area = ex * fy - ey * fx
    a, b, c = gx * fy - gy * fx, area + px * gy - py * gx, px * ey - py * ex
    y = -_TWO * c / (b + np.copysign(np.sqrt(b * b - _FOUR * a * c), area))
    along_x, along_y = ex + gx * y, ey + gy * y
    x = ((px - fx * y) * along_x + (py - fy * y) * along_y) / (along_x * along_x + along_y * along_y)
    cells.x[lane], cells.y[lane] = x, y
    far_x, far_y = _ONE - x - cells.three_sided[lane] * y, _ONE - y
    near, far = y if y < x else x, far_y if far_y < far_x else far_x
    return far if far < near else near


@routine
def place_in_mesh(cells: Record, block: Record) -> None:
    """Set `x, y`, and flag the lanes that may be in another cell, or hold another slice."""
    for lane in range(LANES):
        inside = (_place(cells, block, lane) > _WELL_INSIDE) & (cells.room[lane] > 0)
        cells.inside[lane] = inside
        cells.flagged[lane] = ((not inside) | (cells.slice[lane] != cells.held_slice[lane])) & (cells.used[lane] != 0)


@routine
def enter_mesh(window: Window, cells: Record, block: Record, count: int) -> None:
    """Fetch the cells of the first `count` lanes listed in `stale`."""
    mesh = window.mesh
    for k in range(count):
        cells.entering[k] = cells.walking[k] = cells.stale[k]
    _walk(mesh, cells, block, count)
    for k in range(count):
        lane = cells.entering[k]
        lon, lat = wrapped(block.lon[lane] + block.east[lane], -180.0), block.lat[lane] + block.north[lane]
        if not abs(lon) + abs(lat) < 1e3:  # an earlier stage found no velocity
            hold_nothing(cells, lane, 0)
            continue
        if not cells.inside[lane]:
            cells.held_cell[lane] = _find(mesh, cells, block, lane, lon, lat)
        if cells.held_cell[lane] < 0:
            west, east, south, north = mesh.whole
            # No window reaches beyond a pole, however much is read.
            known = abs(lat) > 90.0 or (wrapped(lon, west) <= east and south <= lat <= north)
            hold_nothing(cells, lane, OFF_GRID if known else UNREAD)
            continue
        a, b, c, d = _points(mesh, cells.held_cell[lane])
        hold_corners(window, cells, lane, (a, b, c, d) if b >= 0 else (a, a, a, a))


@scalar
def _points(mesh: Mesh, cell: int) -> tuple[int, int, int, int]:
    points: Any = mesh.cells[np.uint64(cell)]
    return np.int64(points[0]), np.int64(points[1]), np.int64(points[2]), np.int64(points[3])  # type: ignore[return-value]


@scalar
def _offset(mesh: Mesh, point: int, lon: float, lat: float) -> tuple[float, float]:
    return wrapped(mesh.places[np.uint64(point), 0] - lon, -180.0), mesh.places[np.uint64(point), 1] - lat


@scalar
def _hold_shape(mesh: Mesh, cells: Record, block: Record, lane: int, cell: int) -> None:
    a, b, c, d = _points(mesh, cell)
    lon, lat = mesh.places[np.uint64(a), 0], mesh.places[np.uint64(a), 1]
    (ex, ey), (fx, fy), (gx, gy) = (1.0, 0.0), (0.0, 1.0), (0.0, 0.0)
    if b >= 0:
        (ex, ey), (fx, fy) = _offset(mesh, b, lon, lat), _offset(mesh, c, lon, lat)
    if d >= 0:
        gx, gy = _offset(mesh, d, lon + ex + fx, lat + ey + fy)
    cells.corner_lon[lane], cells.corner_lat[lane], cells.three_sided[lane], cells.room[lane] = lon, lat, d < 0, b >= 0
    cells.ex[lane], cells.ey[lane], cells.fx[lane], cells.fy[lane] = ex, ey, fx, fy
    cells.gx[lane], cells.gy[lane] = gx, gy
    _anchor(cells, block, lane)


@routine
def recall_cells(mesh: Mesh, remembered: NDArray[np.int32], particles: Ints, cells: Record, block: Record) -> None:
    """Start each lane's walk from the cell that it was last in. In a mesh that has been cut anew, any cell will do."""
    for lane in range(len(particles)):
        if 0 <= remembered[particles[lane]] < len(mesh.neighbours):
            cells.held_cell[lane], cells.held_slice[lane] = remembered[particles[lane]], -1
            _hold_shape(mesh, cells, block, lane, cells.held_cell[lane])


@scalar
def _walk(mesh: Mesh, cells: Record, block: Record, count: int) -> None:
    """Take the lanes listed in `walking` from their held cells toward their positions, side by side.

    All take one cell at a time together, so that they wait for memory together, and are placed by vector instructions.
    """
    for _ in range(_LONGEST_WALK if len(mesh.neighbours) else 0):
        left = 0
        for k in range(count):
            lane = cells.walking[k]
            x, y, diagonal = cells.x[lane], cells.y[lane], cells.three_sided[lane]
            far_x, far_y = _ONE - x - diagonal * y, _ONE - y + diagonal * _FOUR * abs(y)
            near, far = min(y, x), min(far_x, far_y)
            side = 2 + (far_y < far_x) if far < near else 0 + (x < y)
            outside = (cells.room[lane] > 0) & (min(near, far) < 0)
            cell = mesh.neighbours[np.uint64(cells.held_cell[lane] if outside else 0), np.uint64(side)]
            onward = outside & (cell >= 0)
            cells.held_cell[lane], cells.walking[left] = cell if onward else cells.held_cell[lane], lane
            left += onward
        count = left
        if not count:
            return
        for k in range(count):
            _hold_shape(mesh, cells, block, cells.walking[k], cells.held_cell[cells.walking[k]])
        place_in_mesh(cells, block)


@scalar
def _find(mesh: Mesh, cells: Record, block: Record, lane: int, lon: float, lat: float) -> int:
    """Hold the shape of the cell that has the position, and return it: the first of several, or -1 for none."""
    best, nearest, least = -1, -1, math.inf
    for size in range(len(mesh.bins_a_degree)):
        east = int((lon + 180.0) * mesh.bins_a_degree[size, 0]) % bins_round_the_globe(mesh.bins_a_degree[size, 0])
        slot = slot_of(size, east, floor((lat + 90.0) * mesh.bins_a_degree[size, 1]), len(mesh.starts) - 1)
        for entry in range(mesh.starts[slot], mesh.starts[slot + 1]):
            cell = mesh.entries[entry]
            point, second, reach, _ = _points(mesh, cell)
            if second < 0:
                x, y = _offset(mesh, point, lon, lat)
                metres = math.hypot(x * math.cos(math.radians(lat)), y) * SHORTEST_DEGREE
                if metres < min(least, reach):
                    nearest, least = cell, metres
                continue
            _hold_shape(mesh, cells, block, lane, cell)
            depth = _place(cells, block, lane)
            if depth > _WELL_INSIDE:
                return cell
            if depth > _ON_EDGE and not 0 <= best < cell:
                best = cell
    best = best if best >= 0 else nearest
    if best >= 0:
        _hold_shape(mesh, cells, block, lane, best)
    return best

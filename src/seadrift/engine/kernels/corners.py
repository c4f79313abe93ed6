"""The values at the corners of a cell, with those that are missing estimated from the points about them."""

import numpy as np

from seadrift.engine.kernels.compiled import Record, routine, scalar
from seadrift.engine.kernels.layout import CUT_OFF, DRY, ESTIMABLE, OFF_GRID, UNREAD, Window, value_at

Corners = tuple[int, int, int, int]
"""Points of the window, as in `Mesh.cells`."""

_NAN, _INFINITY = np.float32(np.nan), np.float32(np.inf)


@scalar
def hold_corners(window: Window, cells: Record, lane: int, points: Corners) -> None:
    """Keep a cell's values at the lane's time slice and the next."""
    values = window.values
    a, b, c, d = points
    cells.void[lane], cells.held_slice[lane] = 0, cells.slice[lane]
    for side in range(2):
        k, whole = min(cells.slice[lane] + side, len(values) - 1), True
        for axis in range(2):
            sw, se, nw = value_at(values, k, a, axis), value_at(values, k, b, axis), value_at(values, k, c, axis)
            ne = value_at(values, k, d, axis) if d >= 0 else se + nw - sw
            whole &= not np.isnan((ne - nw) - (se - sw))
            _hold(cells, lane, side, axis, sw, se, nw, ne)
        if window.gaps.holes:
            cells.corners[side, 2, :, lane] = 0
        if not whole:
            _mend(window, cells, lane, side, k, points)


@scalar
def hold_nothing(cells: Record, lane: int, why: int) -> None:
    cells.corners[0, 0, 0, lane] = cells.corners[1, 0, 0, lane] = cells.held_column[lane] = _NAN
    cells.void[lane], cells.room[lane] = why, -1


@scalar
def _hold(
    cells: Record, lane: int, side: int, axis: int, sw: np.float32, se: np.float32, nw: np.float32, ne: np.float32
) -> None:
    cells.corners[side, axis, 0, lane] = sw
    cells.corners[side, axis, 1, lane] = se - sw
    cells.corners[side, axis, 2, lane] = nw - sw
    cells.corners[side, axis, 3, lane] = (ne - nw) - (se - sw)


@routine
def _mend(window: Window, cells: Record, lane: int, side: int, k: int, points: Corners) -> None:
    """A radar's missing corners are estimated. A model's take after the cell's wet ones, and are estimated if it has
    none, since an estimate may reach across a spit. Either way, a gap is never read as still water."""
    gaps, values, found = window.gaps, window.values, cells.found
    wet = estimable = cut_off = False
    for corner in range(4):
        point = points[corner]
        found[2, corner] = point < 0 or np.isnan(value_at(values, k, point, 0))
        wet |= found[2, corner] == 0
        if point >= 0 and len(gaps.kinds):
            estimable |= gaps.kinds[point] == ESTIMABLE
            cut_off |= gaps.kinds[point] == CUT_OFF
    for corner in range(4):
        point = points[corner]
        if point < 0:
            found[0, corner] = found[1, corner] = _NAN
        elif found[2, corner] and estimable and (gaps.holes or not wet) and gaps.kinds[point] == ESTIMABLE:
            found[0, corner], found[1, corner] = _estimate(window, k, point)
            if found[0, corner] == _INFINITY:
                hold_nothing(cells, lane, UNREAD)
                return
        else:
            found[0, corner], found[1, corner] = value_at(values, k, point, 0), value_at(values, k, point, 1)
    if cells.void[lane] == UNREAD:
        hold_nothing(cells, lane, UNREAD)
        return
    for axis in range(3):
        sw, se, nw, ne = found[axis, 0], found[axis, 1], found[axis, 2], found[axis, 3]
        sw, se, nw, ne = _wet(sw, se, nw, ne), _wet(se, sw, ne, nw), _wet(nw, sw, ne, se), _wet(ne, se, nw, sw)
        _hold(cells, lane, side, axis, sw, se, nw, ne if points[3] >= 0 else se + nw - sw)
    if np.isnan(cells.corners[side, 0, 0, lane]):
        cells.void[lane] = OFF_GRID if cut_off else DRY if estimable and not gaps.holes else 0


@scalar
def _wet(own: np.float32, beside: np.float32, other: np.float32, opposite: np.float32) -> np.float32:
    """A corner's value, or else that of the nearest corners that have one."""
    if not np.isnan(own):
        return own
    if np.isnan(beside):
        return opposite if np.isnan(other) else other
    return beside if np.isnan(other) else np.float32(0.5) * (beside + other)


@scalar
def _estimate(window: Window, k: int, point: int) -> tuple[np.float32, np.float32]:
    """Worked out once for all particles. Threads that race write the same numbers, and a true 0 is only redone."""
    estimates = window.gaps.estimates
    u, v = value_at(estimates, k, point, 0), value_at(estimates, k, point, 1)
    if u == 0 or v == 0:
        u, v = _weighted_mean(window, k, point)
        estimates[k, point, 0], estimates[k, point, 1] = u, v
    return u, v


@routine
def _weighted_mean(window: Window, k: int, point: int) -> tuple[np.float32, np.float32]:
    """Of the values within reach, weighted by distance to the power -4, where the reach in space or time is 1.

    NaN if there are none, and infinite if some are not in memory.
    """
    grid, gaps, values, seconds = window.grid, window.gaps, window.values, window.seconds
    count, height, width = len(values), window.height, window.width
    row, column = divmod(point, width)
    first, last = k, k
    while first > 0 and seconds[k] - seconds[first - 1] <= gaps.seconds:
        first -= 1
    while last < count - 1 and seconds[last + 1] - seconds[k] <= gaps.seconds:
        last += 1
    periodic = grid.seam == grid.west
    total = u = v = 0.0
    for j in range(row - int(gaps.rows), row + int(gaps.rows) + 1):
        for east in range(-int(gaps.columns), int(gaps.columns) + 1):
            i = (column + east) % grid.last_column if periodic else column + east
            on_grid = 0 <= window.first_row + j <= grid.last_row
            if not (on_grid and (periodic or 0 <= window.first_column + i <= grid.last_column)):
                continue
            if not (0 <= j < height and 0 <= i < width):
                return _INFINITY, _INFINITY
            apart = ((j - row) / max(gaps.rows, 1.0)) ** 2 + (east / max(gaps.columns, 1.0)) ** 2
            for other in range(first, last + 1):
                distance = apart + ((seconds[other] - seconds[k]) / max(gaps.seconds, 1.0)) ** 2
                if distance <= 1 and not np.isnan(values[other, j * width + i, 0]):
                    weight = 1 / distance**2
                    total += weight
                    u += weight * values[other, j * width + i, 0]
                    v += weight * values[other, j * width + i, 1]
    return (np.float32(u / total), np.float32(v / total)) if total else (_NAN, _NAN)

"""Velocity from a field, linear in space and time.

A particle stays in one cell for many stages, so each lane keeps its cell's corners and goes back to the field only
when it leaves.
"""

import numpy as np

from seadrift.engine.kernels.compiled import LANES, Record, list_flagged, routine, scalar
from seadrift.engine.kernels.lattice import anchor_in_lattice, enter_lattice, place_in_lattice
from seadrift.engine.kernels.layout import UNREAD, Window
from seadrift.engine.kernels.mesh import anchor_in_mesh, enter_mesh, place_in_mesh

_EDGE_SECONDS = 1e-3  # rounding must not put the field's first and last times outside it
_ZERO, _ONE = np.float32(0), np.float32(1)


@scalar
def forget_cell(cells: Record, lane: int) -> None:
    cells.held_column[lane], cells.room[lane], cells.gap[lane] = np.nan, -1, 0


@scalar
def anchor(window: Window, cells: Record, block: Record) -> None:
    """Find `block.lon, lat` in the field. Stages lie so near that their offsets from there need only float32."""
    if len(window.mesh.starts):
        anchor_in_mesh(cells, block)
    else:
        anchor_in_lattice(window.grid, cells, block)


@scalar
def time_position(window: Window, time: float) -> tuple[int, float]:
    """The slice at or before a time, and how far the time is toward the next: NaN beyond the window."""
    seconds = window.seconds
    low, high = 0, len(seconds) - 1
    if not seconds[low] - _EDGE_SECONDS <= time <= seconds[high] + _EDGE_SECONDS:
        return 0, np.nan
    while high - low > 1:
        middle = (low + high) >> 1
        low, high = (middle, high) if seconds[middle] <= time else (low, middle)
    return low, (time - seconds[low]) / max(seconds[high] - seconds[low], _EDGE_SECONDS)


@scalar
def add_velocity(window: Window, cells: Record, block: Record) -> int:
    """Add gain × field to `block.u, v` in the lanes that are `used`, and return how many have no value there.

    Those are listed in `missing`. The place is `block.east, north` degrees from the anchor, and the time is
    `cells.slice, later`.
    """
    if len(window.mesh.starts):
        place_in_mesh(cells, block)
        count = list_flagged(cells.flagged, cells.stale)
        if count:
            enter_mesh(window, cells, block, count)
            place_in_mesh(cells, block)  # by the same instructions as for a lane that kept its cell
    else:
        place_in_lattice(window.grid, cells, block)
        count = list_flagged(cells.flagged, cells.stale)
        if count:
            enter_lattice(window, cells, count)
    _add_blend(cells, block)
    return list_flagged(cells.flagged, cells.missing)


@routine
def _add_blend(cells: Record, block: Record) -> None:
    for lane in range(LANES):
        u, v = blend(cells, lane, 0), blend(cells, lane, 1)
        re, im = cells.gain_re[lane], cells.gain_im[lane]
        u, v = re * u - im * v, re * v + im * u
        found = (cells.used[lane] != 0) & (not np.isnan(u))
        block.u[lane] += u if found else _ZERO
        block.v[lane] += v if found else _ZERO
        cells.flagged[lane] = (cells.used[lane] != 0) & (not found)


@scalar
def hand_on(cells: Record, behind: Record, has_behind: bool, block: Record, missing: int) -> None:
    """Leave the lanes that found no value to the field behind. With none, their velocity is NaN, and `gap` says why."""
    for lane in range(LANES if has_behind else 0):
        behind.used[lane] = 0
    for k in range(missing):
        lane = cells.missing[k]
        if has_behind and cells.void[lane] != UNREAD:
            behind.used[lane] = 1
        else:
            block.u[lane] = block.v[lane] = np.nan
            cells.gap[lane] |= cells.void[lane] if cells.void[lane] == UNREAD or not np.isnan(cells.later[lane]) else 0


@scalar
def blend(cells: Record, lane: int, axis: int) -> np.float32:
    x, y, later, c = cells.x[lane], cells.y[lane], cells.later[lane], cells.corners
    before = c[0, axis, 0, lane] + x * c[0, axis, 1, lane] + y * (c[0, axis, 2, lane] + x * c[0, axis, 3, lane])
    after = c[1, axis, 0, lane] + x * c[1, axis, 1, lane] + y * (c[1, axis, 2, lane] + x * c[1, axis, 3, lane])
    between = before + later * (after - before)
    # At a slice's own time, a hole in the other slice does not matter.
    return before if later <= _ZERO else after if later >= _ONE else between

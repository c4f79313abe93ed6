"""Finding each lane's cell in an evenly spaced grid."""

import numpy as np

from seadrift.engine.kernels.compiled import LANES, Record, routine, scalar
from seadrift.engine.kernels.corners import hold_corners, hold_nothing
from seadrift.engine.kernels.layout import OFF_GRID, UNREAD, Grid, Window, grid_position

_EDGE = 1e-6  # cells; rounding must not put a point on the field's edge outside it


@routine
def anchor_in_lattice(grid: Grid, cells: Record, block: Record) -> None:
    for lane in range(LANES):
        x, y = grid_position(grid, block.lon[lane], block.lat[lane])
        column, row = np.floor(x), np.floor(y)
        cells.start_column[lane], cells.start_x[lane] = column, x - column
        cells.start_row[lane], cells.start_y[lane] = row, y - row


@routine
def place_in_lattice(grid: Grid, cells: Record, block: Record) -> None:
    """Set `x, y`, and flag the lanes that hold another cell or slice."""
    columns_a_degree, rows_a_degree = np.float32(grid.columns_a_degree), np.float32(grid.rows_a_degree)
    for lane in range(LANES):
        x = cells.start_x[lane] + block.east[lane] * columns_a_degree
        y = cells.start_y[lane] + block.north[lane] * rows_a_degree
        column, row = cells.start_column[lane] + np.floor(x), cells.start_row[lane] + np.floor(y)
        cells.column[lane], cells.row[lane] = column, row
        cells.x[lane], cells.y[lane] = x - np.floor(x), y - np.floor(y)
        moved = (column != cells.held_column[lane]) | (row != cells.held_row[lane])
        cells.flagged[lane] = (moved | (cells.slice[lane] != cells.held_slice[lane])) & (cells.used[lane] != 0)


@routine
def enter_lattice(window: Window, cells: Record, count: int) -> None:
    """Fetch the cells of the first `count` lanes listed in `stale`."""
    for k in range(count):
        _enter(window, cells, cells.stale[k])


@scalar
def _enter(window: Window, cells: Record, lane: int) -> None:
    grid, height, width = window.grid, window.height, window.width
    if not abs(cells.column[lane]) + abs(cells.row[lane]) < 1e9:  # an earlier stage found no velocity
        hold_nothing(cells, lane, 0)
        return
    column, row = int(cells.column[lane]), int(cells.row[lane])
    cells.held_column[lane], cells.held_row[lane] = cells.column[lane], cells.row[lane]
    if not (0 <= column < grid.last_column and 0 <= row < grid.last_row):
        cells.held_column[lane] = np.nan
        if grid.seam == grid.west:
            column %= grid.last_column
        column, cells.x[lane] = _onto_edge(column, cells.x[lane], grid.last_column)
        row, cells.y[lane] = _onto_edge(row, cells.y[lane], grid.last_row)
        if np.isnan(cells.x[lane] + cells.y[lane]):
            hold_nothing(cells, lane, OFF_GRID)
            return
    i, j = column - window.first_column, row - window.first_row
    if i < 0:
        i += grid.last_column  # a window may run across the seam
    if 0 <= i < width - 1 and 0 <= j < height - 1:
        point = j * width + i
        hold_corners(window, cells, lane, (point, point + 1, point + width, point + width + 1))
    else:
        hold_nothing(cells, lane, UNREAD)


@scalar
def _onto_edge(cell: int, within: float, last: int) -> tuple[int, float]:
    """The same place along one axis, told from a cell of the grid; NaN if it is in none."""
    nearest = min(max(cell, 0), last - 1)
    within += cell - nearest
    return nearest, within if -_EDGE <= within <= 1 + _EDGE else np.nan

"""What the kernels know of a field: where its points are, which of them are in memory, and how to treat its gaps."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from seadrift.arrays import Floats
from seadrift.engine.kernels.compiled import LANES, columns, scalar
from seadrift.engine.kernels.earth import wrapped

CELLS = np.dtype(
    [
        *columns(f8="corner_lon corner_lat").descr,
        *columns(f4="start_column start_row start_x start_y column row x y later gain_re gain_im").descr,
        *columns(f4="ex ey fx fy gx gy three_sided room held_column held_row").descr,
        *columns(i4="slice used held_slice held_cell flagged inside").descr,
        ("corners", "f4", (2, 3, 4, LANES)),  # earlier or later; u, v or estimated; a, b, c, d of a + bx + cy + dxy
        ("found", "f4", (4, 4)),  # room to mend one cell's corners in
        *columns(u1="stale entering walking missing void gap").descr,
    ],
    align=True,
)
"""One field as each lane sees it. `x, y, later` run from 0 to 1 across the lane's cell and time `slice`.
`start_…` is where the step began, and `held_…` is the cell whose `corners` are kept.
A cell of a mesh lies at `corner_…` + e·x + f·y + g·xy."""

OFF_GRID, UNREAD, DRY = 1, 2, 4
"""Why a cell has no values (`void`), or a step found none (`gap`): it is off the grid, or only off the part that is
in memory, or in a model's dry land."""

SIDES = ((0, 1), (0, 2), (1, 3), (2, 3))
"""The corners of a cell's sides, at y = 0, x = 0, x = 1 and y = 1. A triangle's third side is its diagonal."""

ESTIMABLE, CUT_OFF = 1, 2
"""Values of `Gaps.kinds`."""


class Grid(NamedTuple):
    """Evenly spaced points."""

    west: float
    south: float
    columns_a_degree: float
    rows_a_degree: float
    seam: float
    """The meridian at which longitudes wrap, as far from the grid as can be: `west` if it circles the globe."""
    last_column: int
    """On a grid that circles the globe, this is the first column again."""
    last_row: int


class Mesh(NamedTuple):
    """Cells of any shape, filed in a hash table under the bins that they overlap. Each size has its own bins."""

    places: Floats
    """(points, 2): longitude and latitude."""
    cells: NDArray[np.int32]
    """(cells, 4): the points at (0, 0), (1, 0), (0, 1) and (1, 1), the last being -1 for a triangle.
    `point, -1, metres, -1` is the water within that reach of a point on the shore, outside the true cells."""
    neighbours: NDArray[np.int32]
    """(cells, 4): the cell across each of `SIDES`, or -1."""
    bins_a_degree: Floats
    """(sizes, 2), east and north."""
    starts: NDArray[np.int32]
    """Where each slot of the table begins in `entries`."""
    entries: NDArray[np.int32]
    whole: tuple[float, float, float, float]
    """West, east, south and north of the box within which no cell of the field is left out."""


class Gaps(NamedTuple):
    """Which missing values may be estimated, and from how far."""

    kinds: NDArray[np.int8]
    """For each point of the window; empty if there is nothing to tell."""
    estimates: NDArray[np.float32]
    """Like the values, and 0 until one is needed."""
    rows: float
    columns: float
    seconds: float
    holes: bool
    """Whether they are a radar's holes, and not a model's land."""


class Window(NamedTuple):
    """The part of a field that is in memory."""

    grid: Grid
    """If there is a mesh, this has only the last column and row."""
    mesh: Mesh
    gaps: Gaps
    values: NDArray[np.float32]
    """(time, point, 2), with the points counted row after row."""
    seconds: Floats
    """A steady field has one slice, which lasts from the first of these to the second."""
    first_row: int
    first_column: int
    height: int
    width: int


_NO_PAIRS, _NO_CELLS, _NONE = np.empty((0, 2)), np.empty((0, 4), np.int32), np.empty(0, np.int32)
EVERYWHERE = (-180.0, 180.0, -90.0, 90.0)
NO_MESH = Mesh(_NO_PAIRS, _NO_CELLS, _NO_CELLS, _NO_PAIRS, _NONE, _NONE, EVERYWHERE)
NO_GAPS = Gaps(np.empty(0, np.int8), np.empty((0, 0, 2), np.float32), 0.0, 0.0, 0.0, False)


@scalar
def grid_position(grid: Grid, lon: Any, lat: Any) -> tuple[Any, Any]:
    """The fractional column and row, of numbers or of arrays."""
    return (wrapped(lon, grid.seam) - grid.west) * grid.columns_a_degree, (lat - grid.south) * grid.rows_a_degree


@scalar
def value_at(values: NDArray[np.float32], slice_: int, point: int, axis: int) -> np.float32:
    return values[np.uint64(slice_), np.uint64(point), axis]  # unsigned, which spares the test for a negative index

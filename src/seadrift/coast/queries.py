"""Where the land is. Positions broadcast; one that is blank or off the globe is nowhere near land."""

import numpy as np
from numpy.typing import ArrayLike

from seadrift.arrays import Bools, Floats, Ints
from seadrift.coast.fill import is_land
from seadrift.coast.raster import CELLS_PER_DEGREE, COLUMNS, ROWS, TILE, land_runs, land_tiles, tile_sums
from seadrift.geo import ECCENTRICITY_SQUARED, EQUATOR_RADIUS

_PAIRS_AT_ONCE = 1 << 18


def on_land(lon: ArrayLike, lat: ArrayLike) -> Bools:
    """Whether each position is in a cell of land."""
    x, y, known = _cells(lon, lat)
    return known & is_land(*land_tiles(), y.astype(int), x.astype(int))


def near_land(lon: ArrayLike, lat: ArrayLike, metres: ArrayLike) -> Bools:
    """A quick screen: False only where there is surely no land within `metres`."""
    x, y, known = _cells(lon, lat)
    rows = np.nan_to_num(metres) / _cell_size(np.array(ROWS / 2))[1] + 1
    south, north = np.maximum(y - rows, 0), np.minimum(y + rows, ROWS - 1)
    columns = np.minimum(rows / np.sin(np.minimum(south + 0.5, ROWS - north) * np.pi / ROWS), COLUMNS)
    low, high = (south // TILE).astype(int), (north // TILE).astype(int) + 1
    sums = tile_sums()

    def tiles_west_of(column: Floats) -> Ints:
        laps, tile = np.divmod((column // TILE).astype(int), COLUMNS // TILE)
        return sums[high, tile] - sums[low, tile] + laps * (sums[high, -1] - sums[low, -1])

    return known & (tiles_west_of(x + columns + TILE) > tiles_west_of(x - columns))


def distance_to_land(lon: ArrayLike, lat: ArrayLike, limit: float = 30_000.0) -> Floats:
    """Metres to the nearest cell of land: 0 in one, and `limit` if there is none nearer. Cost grows with `limit`."""
    x, y, _ = _cells(lon, lat)
    metres = np.full(x.shape, float(limit))
    reach = int(limit / _cell_size(np.array(ROWS / 2))[1]) + 1
    offsets = np.arange(-reach, reach + 1)[:, None]
    near = np.flatnonzero(near_land(lon, lat, limit))
    for part in np.array_split(near, len(near) * len(offsets) // _PAIRS_AT_ONCE + 1) if len(near) else ():
        across, up = x.flat[part], y.flat[part]
        rows = np.clip(up.astype(int) + offsets, 0, ROWS - 1)
        width, height = _cell_size(up)
        gaps = np.hypot(_gap_along(rows, across) * width, np.maximum(np.abs(rows + 0.5 - up) - 0.5, 0) * height)
        metres.flat[part] = gaps.min(axis=0, initial=limit)
    return metres


def _gap_along(rows: Ints, x: Floats) -> Floats:
    """Cells from `x` to the nearest land in the same row, going either way round the globe."""
    runs = land_runs()

    def land_near(column: Floats | float) -> tuple[Floats, Floats]:
        """The nearest land at or west of `column`, and at or east of it, short of the dateline."""
        start = rows * COLUMNS
        after = np.searchsorted(runs, (start + column).astype(np.uint32), side="right")
        west, east = runs[after - 1] - start, runs.take(after, mode="wrap") - start
        inside = after % 2 == 1
        return (
            np.where(inside, column, np.where((west > 0) & (west <= column), west, -np.inf)),
            np.where(inside, column, np.where((east >= column) & (east < COLUMNS), east, np.inf)),
        )

    west, east = land_near(x)
    west = np.maximum(west, land_near(COLUMNS - 1e-3)[0] - COLUMNS)
    east = np.minimum(east, land_near(0.0)[1] + COLUMNS)
    return np.minimum(x - west, east - x)


def _cells(lon: ArrayLike, lat: ArrayLike) -> tuple[Floats, Floats, Bools]:
    """Column and row with their fractions, and which positions are real."""
    lon, lat = np.broadcast_arrays(np.asarray(lon, float), np.asarray(lat, float))
    known = np.isfinite(lon) & (np.abs(lat) <= 90.0)
    x = (np.where(known, lon, 0.0) + 180.0) * CELLS_PER_DEGREE % COLUMNS
    y = (np.where(known, lat, 0.0) + 90.0) * CELLS_PER_DEGREE
    return np.minimum(x, COLUMNS - 1e-3), np.minimum(y, ROWS - 1e-3), known


def _cell_size(y: Floats) -> tuple[Floats, Floats]:
    """Width and height in metres of the cells in row `y`."""
    lat = np.radians(y / CELLS_PER_DEGREE - 90.0)
    squash = 1 - ECCENTRICITY_SQUARED * np.sin(lat) ** 2
    arc = np.radians(EQUATOR_RADIUS / CELLS_PER_DEGREE) / np.sqrt(squash)
    return arc * np.cos(lat), arc * (1 - ECCENTRICITY_SQUARED) / squash

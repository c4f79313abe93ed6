"""Meeting the coast. A step is traced through every cell of the land rasters, so it cannot jump an island."""

import math

import numpy as np

from seadrift.coast.fill import ALL_BITS
from seadrift.coast.raster import SEA, TILE, Raster
from seadrift.engine.kernels.compiled import Record, routine, scalar
from seadrift.engine.kernels.earth import floor, wrapped

COASTS = ("none", "beach", "slide", "reflect")
NONE, BEACH, SLIDE, REFLECT = range(len(COASTS))

_CLEARANCE = 1e-7  # degrees, about 1 cm: a particle is left this far on the wet side
_MOST_TURNS = 4
_REACHES = (TILE, 16, 6, 2)  # cells; the sizes of clearing that are tried
_LARGE_BOX = 1e7  # cells; beyond this, tracing a step is quicker than looking at the tiles of its box

Rasters = tuple[Raster, Raster, Raster]
"""The world's shoreline; a user's, which takes its place where it has cells; and the land of an idealised basin."""
_WORLD, _USERS = 0, 1


@scalar
def _position(raster: Raster, lon: float, lat: float) -> tuple[float, float]:
    x = (wrapped(lon, raster.seam) - raster.west) * raster.columns_a_degree
    return x, (lat - raster.south) * raster.rows_a_degree


@scalar
def _held(raster: Raster, column: int, row: int) -> tuple[int, int, bool]:
    """A cell's column and row, and whether the raster has it."""
    if raster.period and not 0 <= column < raster.period:
        column %= raster.period
    return column, row, 0 <= column < raster.columns and 0 <= row < raster.rows


@scalar
def _is_land(raster: Raster, column: int, row: int) -> bool:
    i, j, held = _held(raster, column, row)
    return held and raster.bits[raster.tiles[j // TILE, i // TILE], j % TILE] >> np.uint64(i % TILE) & np.uint64(1) != 0


@scalar
def _covers(raster: Raster, lon: float, lat: float) -> bool:
    x, y = _position(raster, lon, lat)
    return _held(raster, floor(x), floor(y))[2]


@scalar
def _open_sea(raster: Raster, west: float, east: float, south: float, north: float) -> bool:
    """Whether a box of columns and rows surely has no land, going by whole tiles."""
    if (raster.period and not 0 <= west <= east < raster.columns) or (east - west) * (north - south) > _LARGE_BOX:
        return False
    if east < 0 or north < 0:
        return True
    for j in range(int(max(south, 0.0)) // TILE, int(min(north, raster.rows - 1.0)) // TILE + 1):
        for i in range(int(max(west, 0.0)) // TILE, int(min(east, raster.columns - 1.0)) // TILE + 1):
            if raster.tiles[j, i] != SEA:
                return False
    return True


@scalar
def _first_land(
    raster: Raster, users: Raster, defers: bool, lon: float, lat: float, east: float, north: float
) -> tuple[float, bool]:
    """The share of a straight path before it enters land (or infinity), and whether it does so across a meridian.

    If the raster `defers`, its land does not count where the user's has cells.
    """
    x, y = _position(raster, lon, lat)
    dx, dy, column, row = east * raster.columns_a_degree, north * raster.rows_a_degree, floor(x), floor(y)
    if _open_sea(raster, min(x, x + dx), max(x, x + dx), min(y, y + dy), max(y, y + dy)):
        return math.inf, False
    while True:
        to_column = (column + (dx > 0) - x) / dx if dx else math.inf
        to_row = (row + (dy > 0) - y) / dy if dy else math.inf
        share, sideways = min(to_column, to_row), to_column < to_row
        if share > 1:
            return math.inf, False
        if sideways:
            column += 1 if dx > 0 else -1
        else:
            row += 1 if dy > 0 else -1
        if _is_land(raster, column, row) and not (defers and _covers(users, lon + share * east, lat + share * north)):
            return share, sideways


@scalar
def _inland(raster: Raster, lon: float, lat: float) -> tuple[float, float]:
    """The way into the land, east and north in true proportion, by the 16 nearest cells. They smooth out the stairs."""
    x, y = _position(raster, lon, lat)
    east = north = 0.0
    for j in range(4):
        for i in range(4):
            if _is_land(raster, round(x) - 2 + i, round(y) - 2 + j):
                east, north = east + (i - 1.5), north + (j - 1.5)
    return east * raster.columns_a_degree / math.cos(math.radians(lat)), north * raster.rows_a_degree


@scalar
def _water_about(raster: Raster, i: int, j: int) -> tuple[int, int, int, int]:
    """How many cells west, east, south and north of this one make a box of water, within its tile."""
    tile, column, row = raster.tiles[j // TILE, i // TILE], i % TILE, j % TILE
    for reach in _REACHES:
        west, east = min(reach, column), min(reach, TILE - 1 - column, raster.columns - 1 - i)
        south, north = min(reach, row), min(reach, TILE - 1 - row)
        if tile == SEA:
            return west, east, south, north
        if reach < TILE:
            land = np.uint64(0)
            for each in range(row - south, row + north + 1):
                land |= raster.bits[tile, np.uint64(each)]
            if not (land >> np.uint64(column - west)) & (ALL_BITS >> np.uint64(TILE - 1 - west - east)):
                return west, east, south, north
    return 0, 0, 0, 0


@scalar
def _narrow_clearing(raster: Raster, block: Record, lane: int, lon: float, lat: float) -> None:
    """Cut the lane's clearing down to the water about it, or to the side of the raster that it is on."""
    x, y = _position(raster, lon, lat)
    i, j, held = _held(raster, floor(x), floor(y))
    left, right, down, up = _water_about(raster, i, j) if held else (0, 0, 0, 0)
    west, east, south, north = np.floor(x) - left, np.floor(x) + right + 1, np.floor(y) - down, np.floor(y) + up + 1
    if not held:
        far = 90.0 * max(raster.columns_a_degree, raster.rows_a_degree)
        west, east, south, north = x - far, x + far, y - far, y + far
        if not 0 <= j < raster.rows:
            south, north = (south, 0.0) if j < 0 else (raster.rows, north)
        else:
            west, east = (west, 0.0) if i < 0 else (raster.columns, east)
    block.clear_west[lane] = max(block.clear_west[lane], lon + (west - x) / raster.columns_a_degree + _CLEARANCE)
    block.clear_east[lane] = min(block.clear_east[lane], lon + (east - x) / raster.columns_a_degree - _CLEARANCE)
    block.clear_south[lane] = max(block.clear_south[lane], lat + (south - y) / raster.rows_a_degree + _CLEARANCE)
    block.clear_north[lane] = min(block.clear_north[lane], lat + (north - y) / raster.rows_a_degree - _CLEARANCE)


@routine
def meet_coast(rasters: Rasters, count: int, coast: int, block: Record, lane: int) -> float:
    """Cut short or turn the lane's step from `lon, lat` to `end_lon, end_lat`, heeding the first `count` rasters.

    Returns the share of the step before it met land, which is infinite if it did not.
    Leaves a clearing, `clear_…`: a box about the new position within which no step needs tracing.
    """
    lon, lat = block.lon[lane], block.lat[lane]
    east, north = block.end_lon[lane] - lon, block.end_lat[lane] - lat
    met, bounce = math.inf, -1.0 if coast == REFLECT else 0.0
    for turn in range(_MOST_TURNS):
        share, sideways, which = math.inf, False, 0
        for k in range(count):
            if rasters[k].rows:
                land = _first_land(rasters[k], rasters[_USERS], k == _WORLD, lon, lat, east, north)
                if land[0] < share:
                    (share, sideways), which = land, k
        if share > 1:
            if turn:
                block.end_lon[lane], block.end_lat[lane] = lon + east, lat + north
            break
        met = met if turn else share
        wet = max(share - _CLEARANCE / abs(east if sideways else north), 0.0)
        lon, lat, east, north = lon + wet * east, lat + wet * north, (1 - wet) * east, (1 - wet) * north
        block.end_lon[lane], block.end_lat[lane] = lon, lat
        if coast == BEACH:
            break
        x, y = (0.0, 0.0) if turn else _inland(rasters[which], lon, lat)
        narrowing = math.cos(math.radians(lat))
        onshore = east * narrowing * x + north * y
        if x != 0 and y != 0 and onshore > 0:
            back = (1 - bounce) * onshore / (x * x + y * y)
            east, north = east - back * x / narrowing, north - back * y
        else:
            east, north = (bounce * east, north) if sideways else (east, bounce * north)
    block.clear_west[lane], block.clear_east[lane] = -180.0, 180.0
    block.clear_south[lane], block.clear_north[lane] = -90.0, 90.0
    for k in range(count):
        if rasters[k].rows:
            _narrow_clearing(rasters[k], block, lane, wrapped(block.end_lon[lane], -180.0), block.end_lat[lane])
    return met

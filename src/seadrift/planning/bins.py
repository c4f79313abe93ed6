"""`Bins`: points sorted into a grid, so that a kernel finds those in a box with one slice for each row."""

import math
from typing import NamedTuple

import numpy as np

from seadrift.arrays import Floats, Ints
from seadrift.engine.kernels.compiled import scalar


class Bins(NamedTuple):
    west: float
    south: float
    east: float
    north: float
    side: int
    """Bins along each side."""
    starts: Ints
    """Where each bin's points begin, row by row."""


def binned(lon: Floats, lat: Floats, side: int) -> tuple[Bins, Ints]:
    """The bins, and the order in which they hold the points."""
    west, south, east, north = float(lon.min()), float(lat.min()), float(lon.max()) + 1e-9, float(lat.max()) + 1e-9
    row, column = (
        ((lat - south) / (north - south) * side).astype(int),
        ((lon - west) / (east - west) * side).astype(int),
    )
    order = np.argsort(cell := row * side + column, kind="stable")
    return Bins(west, south, east, north, side, np.searchsorted(cell[order], np.arange(side * side + 1))), order


@scalar
def overlap(bins: Bins, west: float, south: float, east: float, north: float) -> tuple[int, int, int, int]:
    """The first row and the one past the last that a box meets, and likewise the columns. There may be none."""
    if east < bins.west or west > bins.east or north < bins.south or south > bins.north:
        return 0, 0, 0, 0
    up, across = bins.side / (bins.north - bins.south), bins.side / (bins.east - bins.west)
    return (
        int(max((south - bins.south) * up, 0.0)),
        int(min((north - bins.south) * up + 1, bins.side)),
        int(max((west - bins.west) * across, 0.0)),
        int(min((east - bins.west) * across + 1, bins.side)),
    )


@scalar
def shorter_way(degrees: float) -> float:
    return degrees if abs(degrees) < 180.0 else degrees - 360.0 * math.floor(degrees / 360.0 + 0.5)

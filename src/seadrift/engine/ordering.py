"""Putting neighbours in the same block, so that they find their cells in the cache. No path depends on the order."""

import numpy as np

from seadrift.arrays import Floats, Ints
from seadrift.engine.kernels.compiled import kernel, scalar

_SIDE = 64  # bins along each side of the box that holds the particles


def by_place(lon: Floats, lat: Floats, particles: Ints) -> Ints:
    if len(particles) < _SIDE**2:
        return particles
    ordered = np.empty_like(particles)
    _counting_sort(lon, lat, particles, np.zeros(_SIDE**2 + 1, np.int64), ordered)
    return ordered


@scalar
def _bin(value: float, low: float, bins_a_degree: float) -> int:
    return min(int((value - low) * bins_a_degree), _SIDE - 1)


@kernel
def _counting_sort(lon: Floats, lat: Floats, particles: Ints, starts: Ints, ordered: Ints) -> None:
    west, east, south, north = 180.0, -180.0, 90.0, -90.0
    for k in particles:
        west, east, south, north = min(west, lon[k]), max(east, lon[k]), min(south, lat[k]), max(north, lat[k])
    across, up = _SIDE / max(east - west, 1e-9), _SIDE / max(north - south, 1e-9)
    for k in particles:
        starts[_bin(lat[k], south, up) * _SIDE + _bin(lon[k], west, across) + 1] += 1
    for place in range(1, len(starts)):
        starts[place] += starts[place - 1]
    for k in particles:
        place = _bin(lat[k], south, up) * _SIDE + _bin(lon[k], west, across)
        ordered[starts[place]] = k
        starts[place] += 1

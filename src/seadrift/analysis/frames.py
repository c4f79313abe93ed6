"""`Frames`: a run as a map plays it. Some particles are followed, and all of them are counted in a quick density."""

import math

import numpy as np
from scipy.ndimage import gaussian_filter

from seadrift.analysis.clouds import centroid
from seadrift.analysis.density import DensityGrid
from seadrift.analysis.sample import Sample
from seadrift.analysis.tally import afloat, amounts
from seadrift.arrays import Floats
from seadrift.engine.particles import Snapshot
from seadrift.geo import Box, wrap_lon

LEAST_FOR_DENSITY = 500

_FINEST = 2e-4  # degrees
_MARGIN, _BLUR = 4, 1.3  # cells
_FEWEST_CELLS, _MOST_CELLS = 24, 150  # along the longer side


class Frames(Sample):
    def __init__(self, particles: int, times: int, most_particles: int, most_times: int) -> None:
        super().__init__(particles, times, most_particles, most_times)
        self.densities: list[tuple[Box, Floats]] = []
        """For each time kept, the amount afloat in 1 km² on (row, column). There are none for a small release."""

    def _keep(self, snapshot: Snapshot) -> None:
        super()._keep(snapshot)
        if len(snapshot.lon) >= LEAST_FOR_DENSITY:
            chosen = np.flatnonzero(afloat(snapshot))
            self.densities.append(_density(snapshot.lon[chosen], snapshot.lat[chosen], amounts(snapshot)[chosen]))


def _density(lon: Floats, lat: Floats, amount: Floats) -> tuple[Box, Floats]:
    """In cells that suit this cloud, lightly smoothed."""
    if not len(lon):
        return Box(0.0, 1.0, 0.0, 1.0), np.zeros((1, 1))
    some = slice(None, None, len(lon) // 200 + 1)
    lon = wrap_lon(lon, middle := centroid(lon[some], lat[some])[0])
    narrowing = max(math.cos(math.radians((lat.min() + lat.max()) / 2)), 1e-3)
    cells = np.clip(0.7 * math.sqrt(len(lon)), _FEWEST_CELLS, _MOST_CELLS)
    size = max(np.ptp(lat) / cells, np.ptp(lon) * narrowing / cells, _FINEST)
    across, up = _edges(lon, min(size / narrowing, 5.0), middle, 180.0), _edges(lat, size, 0.0, 90.0)
    column, row = (
        np.minimum(((degrees - edges[0]) / (edges[1] - edges[0])).astype(int), len(edges) - 2)
        for degrees, edges in ((lon, across), (lat, up))
    )
    shape = len(up) - 1, len(across) - 1
    counted = np.bincount(row * shape[1] + column, amount, math.prod(shape)).reshape(shape)
    area = gaussian_filter(DensityGrid(across[:2], up, np.empty(0), 0.0).cell_km2, _BLUR, truncate=3.0)
    box = Box(float(across[0]), float(across[-1]), float(up[0]), float(up[-1]))
    return box, gaussian_filter(counted, _BLUR, truncate=3.0) / area


def _edges(degrees: Floats, size: float, middle: float, reach: float) -> Floats:
    low = max(degrees.min() - _MARGIN * size, middle - reach)
    high = min(degrees.max() + _MARGIN * size, middle + reach)
    return np.linspace(low, high, round((high - low) / size) + 1)

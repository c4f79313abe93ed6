"""`Patch`: the points of a grid that have water, and the spatial operations on them.

Arrays over a patch have its points on their last axis. Scales are in cells, the geometric mean of the two spacings.
"""

from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from seadrift.arrays import Bools, Floats, Ints, Vectors
from seadrift.currents.site import Site
from seadrift.errors import SeadriftError
from seadrift.geo import SHORTEST_DEGREE, wrap_lon

MOST_POINTS = 100_000
_REACH = 4.5  # of a Gaussian, in scales: smaller weights would make slow, subnormal products
_CELLS_AT_ONCE = 64


class Patch:
    def __init__(self, site: Site, chosen: Bools) -> None:
        self.shape, self.cells = chosen.shape, np.flatnonzero(chosen)
        if len(self.cells) > MOST_POINTS:
            raise SeadriftError(
                f"The series has {len(self.cells):,} points with values, over the limit of {MOST_POINTS:,}; "
                "choose a smaller area."
            )
        self.lon, self.lat = site.lon[chosen], site.lat[chosen]
        self.gridded = min(self.shape) > 1
        """A mesh comes as one row, whose order says nothing of what is near."""
        self._down, self._across = (_stride(site, axis) for axis in (0, 1)) if self.gridded else (1j, 1 + 0j)
        self._kernels: dict[float, tuple[Floats, Floats]] = {}

    def __len__(self) -> int:
        return len(self.cells)

    def take(self, grids: NDArray[Any]) -> NDArray[Any]:
        """From (…, row, column)."""
        return np.take(grids.reshape(*grids.shape[:-2], self.shape[0] * self.shape[1]), self.cells, axis=-1)

    def on_grid(self, values: NDArray[Any]) -> NDArray[Any]:
        """The inverse of `take`, with NaN at the other points."""
        grids = np.full(
            (*values.shape[:-1], self.shape[0] * self.shape[1]), np.nan * values.dtype.type(1), values.dtype
        )
        grids[..., self.cells] = values
        return grids.reshape(*values.shape[:-1], *self.shape)

    def blur(self, values: NDArray[Any], scale: float, power: int = 1) -> NDArray[Any]:
        """Sums of single-precision (n, points) values under a Gaussian whose weights, to the `power`, are given."""
        if not self.gridded:
            return values
        if scale not in self._kernels:
            aspect = np.sqrt(abs(self._across / self._down))
            self._kernels[scale] = _gaussian(self.shape[0], scale * aspect), _gaussian(self.shape[1], scale / aspect)
        down, across = (kernel if power == 1 else kernel**power for kernel in self._kernels[scale])
        grids = np.zeros((self.shape[0] * self.shape[1], len(values)), values.dtype)
        grids[self.cells] = values.T
        rows = _convolved(down, grids.view(np.float32).reshape(self.shape[0], -1)).reshape(*self.shape, -1)
        return _convolved(across, rows).reshape(len(grids), -1).view(values.dtype)[self.cells].T

    def average(self, values: NDArray[Any], weights: Floats, scale: float) -> NDArray[Any]:
        """Weighted means of (n, points) values around each point."""
        return self.blur(values * weights, scale) / (self.blur(weights[None], scale) + 1e-20)

    def slopes(self, values: Vectors) -> Vectors:
        """(2, …, points): the change from one column to the next, and from one row to the next."""
        after, before = self.neighbours(1), self.neighbours(-1)
        own = np.arange(len(self))
        apart = np.maximum((after != own).astype(np.float32) + (before != own), 1)
        return np.moveaxis((values[..., after] - values[..., before]) / apart, -2, 0)

    def neighbours(self, cells: int) -> Ints:
        """(2, points): the point that many columns on, and that many rows on; or the point itself, if there is none."""
        row, column = np.divmod(self.cells, self.shape[1])
        rows, columns = np.array([row, row + cells]), np.array([column + cells, column])
        inside = self.gridded & (rows >= 0) & (rows < self.shape[0]) & (columns >= 0) & (columns < self.shape[1])
        found = np.where(inside, self._index[rows * inside, columns * inside], -1)
        return np.where(found < 0, np.arange(len(self)), found)

    def in_cells(self, metres: Vectors) -> Floats:
        """(2, …): displacements as columns and rows."""
        area = (self._across.conjugate() * self._down).imag
        return np.array([(metres.conj() * self._down).imag, (self._across.conjugate() * metres).imag]) / area

    @cached_property
    def _index(self) -> Ints:
        index = np.full(self.shape, -1)
        index.flat[self.cells] = np.arange(len(self))
        return index


def _stride(site: Site, axis: int) -> complex:
    """The usual step along an axis, in metres."""
    east = np.nanmedian(wrap_lon(np.diff(site.lon, axis=axis))) * np.cos(np.radians(np.nanmean(site.lat)))
    return complex(east, np.nanmedian(np.diff(site.lat, axis=axis))) * SHORTEST_DEGREE


def _gaussian(count: int, scale: float) -> Floats:
    """The weights of a few consecutive cells of an axis, on themselves and on those in reach on either side."""
    reach = int(min(_REACH * scale, count))
    apart = np.subtract.outer(np.arange(_CELLS_AT_ONCE), np.arange(-reach, _CELLS_AT_ONCE + reach)) / scale
    weights = np.exp(-0.5 * apart**2) * (np.abs(apart) < _REACH)
    return (weights / max(1.0, scale * np.sqrt(2 * np.pi))).astype(np.float32)


def _convolved(weights: Floats, values: Floats) -> Floats:
    """Along the last axis but one. Only the band of the matrix is multiplied, so time grows as the axis does."""
    sums, count, reach = np.empty_like(values), values.shape[-2], (weights.shape[1] - len(weights)) // 2
    for first in range(0, count, len(weights)):
        stop = min(first + len(weights), count)
        low, high = max(first - reach, 0), min(stop + reach, count)
        band = weights[: stop - first, low - first + reach : high - first + reach]
        np.matmul(band, values[..., low:high, :], out=sums[..., first:stop, :])
    return sums

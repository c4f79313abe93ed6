"""Counting points in cells of longitude and latitude, with no need to know beforehand where they will be."""

import math

import numpy as np

from seadrift.arrays import Floats, Ints
from seadrift.errors import SeadriftError
from seadrift.geo import SHORTEST_DEGREE, wrap_lon

MOST_CELLS = 4_000_000
"""Of a size that the user chose."""

_FINEST = 1 << 17  # cells in 90°, of 76 m
_LONGEST_SIDE = 320
_QUARTER, _DEGREE_KM = 90.0, 111.2


class Counts:
    """Amounts on (half, row, column), where alternate particles go to alternate halves.

    The grid grows to hold what is added. Unless `cell_km` fixes them, its cells double to keep it small.
    A whole number of them make 90°, so none straddles a pole or the seam.
    """

    def __init__(self, lon: float, lat: float, cell_km: float | None = None) -> None:
        if cell_km is not None and not 0.001 <= cell_km <= 1000:
            raise SeadriftError(f"Cannot count in cells of {cell_km:g} km; give from 0.001 to 1000.")
        self.cell_km, self._middle = cell_km, _QUARTER * round(lon / _QUARTER)
        cells = np.full(2, _FINEST)
        if cell_km:
            cells = np.ceil(_QUARTER * _DEGREE_KM / cell_km * np.array([1, math.cos(math.radians(lat))])).astype(int)
        self.size: Floats = _QUARTER / cells
        """A cell's height and width in degrees."""
        self.first: Ints = self._cells(np.array([lon]), np.array([lat]))[:, 0]
        """The first row and column, counted from the equator and the prime meridian."""
        self.values: Floats = np.zeros((2, 1, 1))
        self._empty = True

    @property
    def cell_metres(self) -> float:
        return float(self.size[0] * SHORTEST_DEGREE)

    def add(self, lon: Floats, lat: Floats, particle: Ints, amount: Floats) -> None:
        if len(lon):
            self._add(self._cells(lon, lat), particle & 1, amount)

    def merge(self, other: "Counts") -> None:
        """Take in one that began alike. Until they are squared, the order of adding and merging makes no odds."""
        if other._empty:
            return
        if self._empty:
            vars(self).update(vars(other))
            return
        while (double := (self.size < other.size).astype(int)).any():
            self._double(double)
        half, *cells = np.indices(other.values.shape).reshape(3, -1)
        coarser = np.log2(self.size / other.size).round().astype(int)
        self._add((cells + other.first[:, None]) >> coarser[:, None], half, other.values.ravel())

    def square(self) -> None:
        """Double the cells along an axis on which they are much the narrower on the ground."""
        while not (self.cell_km or self._empty):
            ground = self.size * [1, math.cos(math.radians((self.first[0] + self._last[0] + 1) / 2 * self.size[0]))]
            if not (narrow := (1.5 * ground < ground[::-1]) & (self.size < 1)).any():
                return
            self._double(narrow.astype(int))

    def _add(self, cells: Ints, half: Ints, amount: Floats) -> None:
        if self._empty:
            self.first, self._empty = cells[:, 0].copy(), False
        cells >>= self._make_room(cells.min(axis=1), cells.max(axis=1))[:, None]
        row, column = cells - self.first[:, None]
        _, rows, columns = self.values.shape
        np.add.at(self.values.reshape(-1), (half * rows + row) * columns + column, amount)

    def pad(self, cells: int) -> None:
        """Add empty cells all round, as far as the poles and the seam."""
        low, high = self._cells(self._middle + np.array([-180.0, 180.0 - 1e-9]), np.array([-90.0, 90.0])).T
        self._extend(np.maximum(self.first - cells, low), np.minimum(self._last + cells, high))

    @property
    def _last(self) -> Ints:
        return self.first + self.values.shape[1:] - 1

    def _cells(self, lon: Floats, lat: Floats) -> Ints:
        places = np.stack([np.clip(lat, 1e-9 - 90.0, 90.0 - 1e-9), wrap_lon(lon, self._middle)])
        return np.floor(places / self.size[:, None]).astype(np.int64)

    def _make_room(self, low: Ints, high: Ints) -> Ints:
        """Returns how many times the cells' height and width were doubled."""
        low, high, doublings = np.minimum(low, self.first), np.maximum(high, self._last), np.zeros(2, int)
        if self.cell_km and math.prod((high - low + 1).tolist()) > MOST_CELLS:
            raise SeadriftError(
                f"The particles cover over {MOST_CELLS:,} cells of {self.cell_km:g} km; use a larger --cell-km."
            )
        while not self.cell_km and (double := (high - low >= _LONGEST_SIDE).astype(int)).any():
            self._double(double)
            low, high, doublings = low >> double, high >> double, doublings + double
        self._extend(low, high)
        return doublings

    def _double(self, axes: Ints) -> None:
        """The cells' height and width, each where `axes` has 1."""
        self._extend(self.first & ~axes, self._last | axes)
        (rows, columns), (up, across) = self.values.shape[1:] >> axes, 1 + axes
        self.values = self.values.reshape(2, rows, up, columns, across).sum(axis=(2, 4))
        self.first, self.size = self.first >> axes, self.size * (1 + axes)

    def _extend(self, low: Ints, high: Ints) -> None:
        if (margins := np.array([(0, 0), *zip(self.first - low, high - self._last, strict=True)])).any():
            self.values, self.first = np.pad(self.values, margins), low

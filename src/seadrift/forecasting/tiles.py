"""`Tiles`: grids sampled again and again near the same places, as in a roll-out, without reading them each time."""

from collections.abc import Sequence
from itertools import product

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from seadrift.arrays import Floats, Ints, Vectors
from seadrift.engine import sample
from seadrift.engine.kernels.layout import grid_position
from seadrift.engine.regions import Region
from seadrift.engine.windows import WindowReader
from seadrift.fields import Field
from seadrift.times import from_seconds

_TILE = np.array([16, 8, 8])  # cells of time, latitude and longitude
_ONE_READ = np.array([1, 16, 16])  # tiles
_MOST_TILES = 2048  # 23 MB a field
_MOST_POINTS = 20_000  # more than this are not a step of a roll-out, and will not be asked for again
_MARGINS = np.array([(0, north, east) for north, east in product((-3, 3), repeat=2)])  # cells that may be next
_EDGE = 1e-6  # cells
_UNIT = np.array([0.0, 1.0])


class Tiles:
    """Fields that share their axes. It keeps the tiles used last, however far apart they are in place and time."""

    def __init__(self, fields: Sequence[Field]) -> None:
        self._readers = [WindowReader(field) for field in fields]
        self._grid, self._seconds = self._readers[0].grid, self._readers[0].seconds
        self._cells = np.array([len(self._seconds) - 1, self._grid.last_row, self._grid.last_column])
        self._shape = tuple(self._cells // _TILE + 1)
        self._tiled = self._cells.all() and all(field.regular and not field.behind for field in fields)
        slots = min(_MOST_TILES, int(np.prod(self._shape))) if self._tiled else 0
        self._values = np.empty((slots, *np.minimum(_TILE, self._cells) + 1, len(fields)), np.complex64)
        self._held = pd.Index(-1 - np.arange(slots))
        self._last_used, self._calls = np.zeros(slots, int), 0

    def at(self, lon: Floats, lat: Floats, seconds: Floats) -> NDArray[np.complex64]:
        """(fields, n): what `sample` gives for each field at (n,) places and times."""
        found = np.full((len(self._readers), len(lon)), complex(np.nan, np.nan), np.complex64)
        if len(lon) > _MOST_POINTS or not self._tiled or not self._from_tiles(lon, lat, seconds, found):
            order = np.argsort(seconds)  # once, and not for each field
            lon, lat, seconds = lon[order], lat[order], seconds[order]
            for values, reader in zip(found, self._readers, strict=True):
                values[order] = sample(reader.field, lon, lat, seconds)
        return found

    def _from_tiles(self, lon: Floats, lat: Floats, seconds: Floats, found: NDArray[np.complex64]) -> bool:
        """Fill `found`, unless the points need more tiles than can be kept."""
        column, row = grid_position(self._grid, lon, lat)
        when = np.interp(seconds, self._seconds, np.arange(len(self._seconds)), np.nan, np.nan)
        place = np.column_stack([when, row, column])
        inside = ((place >= -_EDGE) & (place <= self._cells + _EDGE)).all(axis=1)
        if not inside.any():
            return True
        cell = np.clip(place[inside].astype(int), 0, self._cells - 1)
        if (slots := self._slots(cell)) is None:
            return False
        time, north, east = (
            first[:, None, None, None] + step
            for first, step in zip((cell % _TILE).T, np.indices((2, 2, 2)), strict=True)
        )
        corners = self._values[slots[:, None, None, None], time, north, east]
        found[:, inside] = _within(np.moveaxis(corners, -1, 0), np.clip(place[inside] - cell, 0, 1))
        return True

    def _slots(self, cells: Ints) -> Ints | None:
        """Where the tile of each cell is kept. When one is missing, those near any point of that time are read too."""
        self._calls += 1
        keys = self._keys(cells)
        slots = self._held.get_indexer(keys)
        self._last_used[slots[slots >= 0]] = self._calls
        if (slots >= 0).all():
            return slots
        period = cells[:, 0] // _TILE[0]
        near = np.clip(cells[np.isin(period, period[slots < 0]), None] + _MARGINS, 0, self._cells - 1)
        free = np.argsort(self._last_used)[: np.sum(self._last_used < self._calls)]
        for wanted in self._keys(near.reshape(-1, 3)), keys:
            if len(new := np.setdiff1d(wanted, self._held)) <= len(free):
                self._load(new, free[: len(new)])
                # A neighbour that was held may have been given up, but never a tile that is in use.
                return self._held.get_indexer(keys)
        return None

    def _keys(self, cells: Ints) -> Ints:
        return np.ravel_multi_index(tuple((cells // _TILE).T), self._shape)

    def _load(self, keys: Ints, slots: Ints) -> None:
        tiles = np.column_stack(np.unravel_index(keys, self._shape))
        _, reads = np.unique(tiles // _ONE_READ, axis=0, return_inverse=True)
        for read in range(reads.max() + 1):
            starts = tiles[reads == read] * _TILE
            first, last = starts.min(axis=0), np.minimum(starts.max(axis=0) + _TILE, self._cells)
            times, rows, columns = map(range, first, last + 1)
            windows = [reader.read(times, Region(rows, columns)).values.view(np.complex64) for reader in self._readers]
            values = np.concatenate(windows, axis=-1).reshape(-1, len(rows), len(columns), len(windows))
            for slot, start in zip(slots[reads == read], starts - first, strict=True):
                tile = values[tuple(map(slice, start, start + _TILE + 1))]
                # A steady field's one slice serves for both ends of its time.
                self._values[slot, : len(times), : tile.shape[1], : tile.shape[2]] = tile
        held = self._held.to_numpy(copy=True)
        held[slots], self._last_used[slots] = keys, self._calls
        self._held = pd.Index(held)


def _within(corners: NDArray[np.complex64], shares: Floats) -> Vectors:
    """(fields, n) values from (fields, n, 2, 2, 2) corners, at (n, 3) shares of the way across each cell.

    The cells are laid end to end in time as one field, so that the engine's rules for land and holes apply.
    """
    cells = np.ascontiguousarray(corners).view(np.float32).reshape(-1, 2, 2, 2)
    seconds = np.arange(len(cells), dtype=float)
    field = Field(_UNIT, _UNIT, from_seconds(seconds), lambda times, rows, columns: cells[times, rows, columns])
    return sample(field, shares[:, 2], shares[:, 1], seconds[::2].reshape(corners.shape[:2]) + shares[:, 0])

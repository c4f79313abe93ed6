"""Filling outlines into cells, and packing cells into tiles of bits. Cells are numbered row × columns + column."""

from collections.abc import Iterable, Iterator

import numpy as np
from numpy.typing import NDArray

from seadrift.arrays import Bools, Floats, Ints

TILE = 64
"""Cells along a tile's side, which makes each of its rows one machine word."""
SEA, LAND = 0, 1
"""The numbers of the two plain tiles."""

ALL_BITS = ~np.uint64(0)
_EDGES_AT_ONCE = 1 << 19

Words = NDArray[np.uint64]


def even_odd(vertices: Floats, is_edge: Bools, corner: Floats, cells_a_degree: Floats, columns: int) -> Ints:
    """The ascending cells at which land starts, stops, starts…: along a row's centre line, every shore swaps them.

    `vertices` is (vertex, 2), and `is_edge` says which are joined to the next.
    """
    crossings = [np.empty(0, np.int64)]
    for first in range(0, len(vertices), _EDGES_AT_ONCE):
        x, y = ((vertices[first : first + _EDGES_AT_ONCE + 1].astype(float) - corner) * cells_a_degree - 0.5).T
        above = np.ceil(y).astype(np.int64)
        counts = np.abs(np.diff(above)) * is_edge[first : first + len(y) - 1]
        edge = np.repeat(np.arange(len(counts)), counts)
        row = np.minimum(above[edge], above[edge + 1]) + np.arange(len(edge)) - (np.cumsum(counts) - counts)[edge]
        column = np.ceil(x[edge] + (row - y[edge]) * (x[edge + 1] - x[edge]) / (y[edge + 1] - y[edge]))
        crossings.append(row * columns + column.astype(np.int64))
    cells, counts = np.unique(np.concatenate(crossings), return_counts=True)
    return cells[counts % 2 == 1]


def bands(runs: Ints, rows: int, columns: int, also: Ints | None = None) -> Iterator[Words]:
    """Each band of tiles as (TILE, columns / TILE) words, from `even_odd`. The ascending cells `also` are land too."""
    firsts = np.arange(rows // TILE + 1) * TILE * columns
    starts = np.searchsorted(runs, firsts)
    for band, first in enumerate(firsts[:-1]):
        word, bit = np.divmod(runs[starts[band] : starts[band + 1]].astype(np.int64) - first, TILE)
        states = np.where((np.arange(len(word) + 1) + starts[band]) % 2, ALL_BITS, np.uint64(0))
        words = np.repeat(states, np.diff(word + 1, prepend=0, append=columns))
        np.bitwise_xor.at(words, word, ALL_BITS << bit.astype(np.uint64))
        if also is not None:
            word, bit = np.divmod(also[slice(*np.searchsorted(also, firsts[band : band + 2]))] - first, TILE)
            np.bitwise_or.at(words, word, np.uint64(1) << bit.astype(np.uint64))
        yield words.reshape(TILE, -1)


def tiled(bands: Iterable[Words]) -> tuple[NDArray[np.int32], Words]:
    """The read-only index and bits of the tiles. Those that are all sea, or all land, share one."""
    index, bits = [], [np.zeros((1, TILE), np.uint64), np.full((1, TILE), ALL_BITS)]
    count = len(bits)
    for words in bands:
        numbers = np.where(words.any(axis=0), LAND, SEA)
        mixed = np.flatnonzero((numbers == LAND) & (np.bitwise_and.reduce(words) != ALL_BITS))
        numbers[mixed] = count + np.arange(len(mixed))
        index.append(numbers)
        bits.append(words[:, mixed].T)
        count += len(mixed)
    arrays = np.array(index, np.int32, ndmin=2), np.ascontiguousarray(np.concatenate(bits))
    for array in arrays:
        array.flags.writeable = False  # like a mapped one, so that one compiled kernel serves every raster
    return arrays


def is_land(index: NDArray[np.int32], bits: Words, row: Ints, column: Ints) -> Bools:
    word = bits[index[row // TILE, column // TILE], row % TILE]
    return (word >> (column % TILE).astype(np.uint64) & np.uint64(1)).astype(bool)

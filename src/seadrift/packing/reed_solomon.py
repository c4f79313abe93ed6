"""Reed–Solomon over GF(256), with polynomial 0x11D and roots from α⁰. Each column of a grid is one codeword."""

from functools import cache

import numpy as np

from seadrift.packing.compiled import kernel, routine
from seadrift.packing.streams import Bytes

LONGEST = 255
SOUND, SUSPECT, DOUBTFUL, MISSING = range(4)
"""What is known of a byte: it is right; some of its neighbours are wrong; all of them may be; it never arrived."""

_COLUMNS_AT_ONCE = 512


def _tables() -> tuple[Bytes, Bytes, Bytes]:
    powers = [1]
    for _ in range(254):
        powers.append(powers[-1] << 1 ^ (0x11D if powers[-1] & 128 else 0))
    power, log = np.array(powers, np.uint8), np.zeros(256, int)
    log[power] = np.arange(255)
    product = power[np.add.outer(log, log) % 255]
    product[0] = product[:, 0] = 0
    return power, power[-log % 255], product


_POWER, _INVERSE, _PRODUCT = _tables()


def with_parity(data: Bytes, parity: int) -> Bytes:
    """The grid with that many rows added below."""
    grid = np.concatenate([data, np.zeros((parity, data.shape[1]), np.uint8)])
    _divide(grid, parity)
    grid[: len(data)] = data
    return grid


def correct(grid: Bytes, trust: Bytes, parity: int) -> None:
    """Mend in place each column that can be, and leave the others.

    A column is mended if twice its errors plus its erasures are at most `parity`. `trust` tells where to erase.
    """
    syndromes = np.zeros((parity, grid.shape[1]), np.uint8)
    _divide(remainders := grid.copy(), parity)
    _evaluate_columns(remainders[len(grid) - parity :], syndromes)  # at the generator's roots, they equal the whole
    _correct_columns(grid, trust, syndromes, np.zeros((6, LONGEST + 2), np.uint8))


@cache
def _generator(parity: int) -> Bytes:
    polynomial = np.zeros(parity + 1, np.uint8)
    polynomial[0] = 1
    for root in _POWER[:parity]:
        polynomial[1:] ^= _PRODUCT[root, polynomial[:-1]]
    return polynomial


def _divide(grid: Bytes, parity: int) -> None:
    """Long division of every column by the generator, which leaves the remainder in the last rows."""
    if parity:
        _divide_columns(grid, _generator(parity), np.zeros((2, 16, _COLUMNS_AT_ONCE), np.uint8))


@kernel
def _divide_columns(grid: Bytes, generator: Bytes, multiples: Bytes) -> None:
    """A product is the sum of those by the factor's two halves. So no byte is looked up, and the loops vectorise."""
    for start in range(0, grid.shape[1], _COLUMNS_AT_ONCE):
        columns = slice(start, start + _COLUMNS_AT_ONCE)
        for row in range(len(grid) - len(generator) + 1):
            _tabulate(grid[row][columns], multiples)
            for k in range(1, len(generator)):
                below, low, high = (
                    grid[row + k][columns],
                    multiples[0, generator[k] & 15],
                    multiples[1, generator[k] >> 4],
                )
                for column in range(len(below)):
                    below[column] ^= low[column] ^ high[column]


@routine
def _tabulate(symbols: Bytes, multiples: Bytes) -> None:
    """`multiples[half, n]` becomes `symbols` times `n << 4 * half`. It uses up `symbols`."""
    for bit in range(4 * len(multiples)):  # not a constant, or it would be unrolled and slow to compile
        table, step = multiples[bit >> 2], 1 << (bit & 3)
        for n in range(step):
            fewer, more = table[n], table[n + step]
            for column in range(len(symbols)):
                more[column] = fewer[column] ^ symbols[column]
        for column in range(len(symbols)):
            symbols[column] = symbols[column] << 1 ^ (0x1D if symbols[column] & 128 else 0)


@kernel
def _evaluate_columns(grid: Bytes, syndromes: Bytes) -> None:
    for row in range(len(grid)):
        symbols = grid[row]
        for k in range(len(syndromes)):
            times, sums = _PRODUCT[_POWER[k]], syndromes[k]
            for column in range(len(symbols)):
                sums[column] = times[sums[column]] ^ symbols[column]


@kernel
def _correct_columns(grid: Bytes, trust: Bytes, syndromes: Bytes, work: Bytes) -> None:
    parity, syndrome = len(syndromes), work[0]
    for column in range(grid.shape[1]):
        wrong = False
        for k in range(parity):
            syndrome[k] = syndromes[k, column]
            wrong |= syndrome[k] != 0
        if wrong:
            # Erasing every suspect is sure to be right. Erasing the doubtful is a guess, so it comes last.
            for erased in (SUSPECT, MISSING, DOUBTFUL):
                degree = _find_locator(trust, column, erased, parity, work)
                if degree > 0 and _apply_locator(grid, column, degree, work):
                    break


@routine
def _find_locator(trust: Bytes, column: int, erased: int, parity: int, work: Bytes) -> int:
    """Berlekamp–Massey, started from the erasures. Returns the locator's degree, or 0 if there is too much to mend."""
    syndrome, locator, spare = work[0], work[1], work[2]
    erasures = 0
    for k in range(parity + 1):
        locator[k] = k == 0
    for row in range(len(trust)):
        if trust[row, column] >= erased:
            erasures += 1
            if erasures > parity:
                return 0
            times = _PRODUCT[_POWER[len(trust) - 1 - row]]
            for k in range(erasures, 0, -1):
                locator[k] ^= times[locator[k - 1]]
    for k in range(parity + 1):
        spare[k] = locator[k]
    degree = erasures
    for step in range(erasures, parity):
        discrepancy = _convolve(locator, syndrome, step)
        grows = discrepancy != 0 and 2 * degree <= step + erasures
        for k in range(parity, -1, -1):
            shifted = spare[k - 1] if k else np.uint8(0)
            spare[k] = _PRODUCT[_INVERSE[discrepancy], locator[k]] if grows else shifted
            locator[k] ^= _PRODUCT[discrepancy, shifted]
        if grows:
            degree = step + 1 + erasures - degree
    return degree if 2 * degree - erasures <= parity else 0


@routine
def _apply_locator(grid: Bytes, column: int, degree: int, work: Bytes) -> bool:
    """Chien's search and Forney's formula. Nothing changes unless every root lies in the column."""
    syndrome, locator, evaluator, slope, roots = work[0], work[1], work[3], work[4], work[5]
    found = 0
    for place in range(len(grid)):
        if _value_at(locator, degree + 1, _INVERSE[_POWER[place]]) == 0:
            roots[found] = place
            found += 1
    if found != degree:
        return False
    for k in range(degree):
        evaluator[k], slope[k] = _convolve(locator, syndrome, k), 0 if k & 1 else locator[k + 1]
    for k in range(found):
        power = _POWER[roots[k]]
        above, below = _value_at(evaluator, degree, _INVERSE[power]), _value_at(slope, degree, _INVERSE[power])
        grid[len(grid) - 1 - roots[k], column] ^= _PRODUCT[_PRODUCT[power, above], _INVERSE[below]]
    return True


@routine
def _convolve(first: Bytes, second: Bytes, order: int) -> int:
    total = np.int64(0)
    for k in range(order + 1):
        total ^= np.int64(_PRODUCT[first[k], second[order - k]])
    return int(total)


@routine
def _value_at(polynomial: Bytes, terms: int, point: int) -> int:
    total, times = np.int64(0), _PRODUCT[point]
    for k in range(terms - 1, -1, -1):
        total = np.int64(times[total] ^ polynomial[k])
    return int(total)

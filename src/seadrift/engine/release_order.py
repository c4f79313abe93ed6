"""The numbering of a release's particles: point after point, and within a point, block after block."""

import math
from collections.abc import Iterator

import numpy as np

from seadrift.arrays import PARTICLE_BLOCK, Ints

_STRIDE = math.sqrt(13) % 1  # shares no rhythm with the sequences that fill a shape


def pieces(part: range, each: int) -> Iterator[tuple[range, int, slice]]:
    """With `each` particles a point: the points, the block and the slice of it, for each piece of a part in turn."""
    number = part.start
    while number < part.stop:
        point, turn = divmod(number, each)
        block, first = divmod(turn, PARTICLE_BLOCK)
        count = min(part.stop - number, each - turn, PARTICLE_BLOCK - first)
        points = (part.stop - number) // each if count == each else 1
        yield range(point, point + points), block, slice(first, first + count)
        number += points * count


def shuffled(numbers: Ints, count: int) -> Ints:
    """Where each number goes in a fixed shuffle of `count`. A long one is never made whole."""
    if count <= PARTICLE_BLOCK:
        return np.random.default_rng(0).permutation(count)[numbers]
    stride = next(each for each in range(round(_STRIDE * count), count) if math.gcd(each, count) == 1)
    return numbers * stride % count

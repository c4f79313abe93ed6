"""An adaptive binary range coder, with plain bits stored backward from the other end of its bytes.

Every `code_…` function serves both ways: it writes the value given, or ignores it and reads one, and returns
whichever applies. So a model exists once, and reader and writer cannot disagree.
"""

import numpy as np
from numba.cpython.unsafe.numbers import leading_zeros

from seadrift.packing.compiled import choose, routine
from seadrift.packing.streams import BACK_BITS, FRONT, FULL, HELD, HIGH, LOW, WINDOW, WORD, Stream

BLANK = np.iinfo(np.int64).min
"""Stands for a missing value. It is also NaT."""
NUMBER_CONTEXTS = 72
"""How many contexts `code_number` uses."""

_RATES = 131072 // (2 * np.arange(128) + 5)
_FEW = 24
"""So many bits fit a word, wherever in a byte they start."""


@routine
def code_bit(stream: Stream, context: int, bit: bool) -> bool:
    reading, data, state, models = stream
    model, low, high = models[np.uint64(context)], state[LOW], state[HIGH]  # unsigned, to skip a test for negatives
    chance, seen = model >> 8, model & 255
    middle = low + ((high - low) * chance >> 16)
    if reading:
        bit = state[WINDOW] <= middle
    low, high = choose(bit, low, middle + 1), choose(bit, middle, high)
    chance += (choose(bit, 65472, 64) - chance) * _RATES[seen] >> 16
    models[np.uint64(context)] = chance << 8 | min(seen + 1, 127)
    while (low ^ high) >> 24 == 0:
        at = state[FRONT]
        if reading:
            state[WINDOW] = state[WINDOW] << 8 & FULL | (data[at] if at < len(data) else 0)
        else:
            data[at] = low >> 24
        state[FRONT] = at + 1
        low, high = low << 8 & FULL, high << 8 & FULL | 255
    state[LOW], state[HIGH] = low, high
    return bit


@routine
def code_flag(stream: Stream, contexts: int, history: int, bit: bool) -> int:
    """The `history` of a flag, which chooses among its contexts, with one more bit at its low end."""
    return history << 1 | code_bit(stream, contexts + history, bit)


@routine
def code_plain(stream: Stream, count: int, value: int) -> int:
    """The lowest `count` bits, lowest first, with no model."""
    result = done = 0
    while done < count:
        result |= _code_few(stream, min(count - done, _FEW), value >> done) << done
        done += _FEW
    return result


@routine
def _code_few(stream: Stream, count: int, value: int) -> int:
    """It moves a whole word, as a loop over just the bytes needed would end unpredictably."""
    reading, data, state, _ = stream
    at, used = np.uint64(max(len(data) - WORD - (state[BACK_BITS] >> 3), 0)), state[BACK_BITS] & 7
    state[BACK_BITS] += count
    mask = (1 << count) - 1
    word = 0 if reading else state[HELD] | (value & mask) << used
    for k in range(WORD):
        if reading:
            word |= int(np.int64(data[at + np.uint64(k)])) << 24 - 8 * k
        else:
            data[at + np.uint64(k)] = word >> 24 - 8 * k
    state[HELD] = word >> (used + count & ~7)
    return int(word >> used & mask)


@routine
def code_parameter(stream: Stream, value: int) -> int:
    """A signed number that occurs once."""
    size = code_plain(stream, code_plain(stream, 6, bit_length(abs(value))), abs(value))
    return -size if code_plain(stream, 1, int(value < 0)) else size


@routine
def code_number(stream: Stream, contexts: int, value: int, level: int) -> int:
    """A signed number whose `magnitude` is expected to be near `level`. Its length is told relative to that."""
    half_bits = min(max(level >> 7, 0), 100)
    expected = (half_bits >> 1) + 1
    here = contexts + 11 * min(half_bits, 4 + (half_bits & 1))
    size, actual = abs(value), bit_length(abs(value))
    # One loop serves longer and shorter, as no processor can foresee which it will be.
    longer = code_bit(stream, here, actual >= expected)
    start, way, room = expected - 1 + longer, 2 * longer - 1, choose(longer, 62 - expected, expected - 1)
    steps = 0
    while steps < room and code_bit(stream, here + 6 - 5 * longer + min(steps, 4), (actual - start) * way > steps):
        steps += 1
    length = start + way * steps
    if length == 0:
        return 0
    rest, top = max(length - 2, 0), 1
    if length > 1:
        top = 2 + code_bit(stream, contexts + 66 + min(max(length - expected + 2, 0), 5), size >> rest & 1 != 0)
    low = code_plain(stream, rest + 1, size << 1 | (value < 0))
    return (top << rest | low >> 1) * (1 - 2 * (low & 1))


@routine
def bit_length(size: int) -> int:
    return 64 - leading_zeros(np.int64(size))  # type: ignore[call-arg]


@routine
def magnitude(value: int) -> int:
    """About 256 log2(|value| + 1)."""
    size = (abs(value) & (1 << 50) - 1) + 1
    whole = bit_length(size) - 1
    return (whole << 8) + (size << 8 >> whole) - 256


@routine
def clamp(value: int, limit: int) -> int:
    return min(max(value, -limit), limit)


@routine
def sign(value: int) -> int:
    return int(value > 0) - int(value < 0)

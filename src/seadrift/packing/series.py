"""The model of times and further columns: whole numbers whose steps mostly repeat, or change smoothly."""

import numpy as np

from seadrift.arrays import Bools
from seadrift.packing.bits import (
    BLANK,
    NUMBER_CONTEXTS,
    clamp,
    code_flag,
    code_number,
    code_parameter,
    code_plain,
    magnitude,
    sign,
)
from seadrift.packing.compiled import kernel, routine, stack_zeros
from seadrift.packing.streams import STATE_SIZE, Stream, Streams, Wholes, resume, suspend

LARGEST = 2**58
"""Values stay below this in size, so that nothing overflows."""

_IS_BLANK, _IS_USUAL, _IS_AGAIN = NUMBER_CONTEXTS + np.array([0, 8, 24])
_SAMPLES = 31


@kernel
def code_series(streams: Streams, chosen: Bools, values: Wholes) -> None:
    """A series for each chosen chunk. When reading, `values` must come as zeros."""
    for chunk in range(len(chosen)):
        if chosen[chunk]:
            stream = resume(streams, chunk, streams.reading, stack_zeros(STATE_SIZE))
            _code_values(stream, values[streams.offsets[chunk] : streams.offsets[chunk + 1]])
            suspend(streams, chunk, stream)


@routine
def _code_values(stream: Stream, values: Wholes) -> None:
    has_blanks, value, unit, usual = (0, 0, 1, 0) if stream.reading else _survey(values)
    has_blanks = code_plain(stream, 1, has_blanks)
    value = code_parameter(stream, value)
    unit = code_parameter(stream, unit)
    usual = code_parameter(stream, usual)

    blanks = usuals = agains = before = unusual = weight = level = coded = 0
    started = False
    for row in range(len(values)):
        if has_blanks:
            blanks = code_flag(stream, _IS_BLANK, blanks, values[row] == BLANK) & 7
            if blanks & 1:
                values[row] = BLANK
                continue
        if started and unit:
            excess = 0 if stream.reading else (values[row] - value) // unit - usual
            usuals = code_flag(stream, _IS_USUAL, usuals, excess == 0) & 15
            if usuals & 1:
                excess = 0
            else:
                agains = code_flag(stream, _IS_AGAIN, agains, excess == unusual) & 3
                if not agains & 1:
                    guess = (weight * clamp(before, 1 << 40) + 128) >> 8
                    miss = code_number(stream, 0, excess - guess, level)
                    weight = clamp(weight + sign(miss) * sign(before) * (2 + 256 // (coded + 8)), 256)
                    coded += 1
                    level += (magnitude(miss) - level) // min(coded, 12)
                    unusual = guess + miss
                excess = unusual
            before = excess
            value += (usual + excess) * unit
        values[row], started = value, True


@routine
def _survey(values: Wholes) -> tuple[int, int, int, int]:
    """Whether any is blank, the first that is not, the unit of all steps (0 if none moves), and the usual step."""
    has_blanks, first, last, unit = 0, BLANK, BLANK, 0
    for value in values:
        if value == BLANK:
            has_blanks = 1
            continue
        if last == BLANK:
            first = value
        elif unit != 1 and abs(value - last) != unit:
            step = abs(value - last)
            while step:
                unit, step = step, unit % step
        last = value
    return has_blanks, 0 if first == BLANK else first, unit, median_step(values, -LARGEST) // max(unit, 1)


@routine
def median_step(values: Wholes, least: int) -> int:
    """Of a sample of the steps that are at least `least`, or 0 if there are none."""
    best, best_balance, stride = 0, 4 * _SAMPLES, len(values) // _SAMPLES | 1
    for row in range(1, len(values), stride):
        step = _step(values, row)
        if step >= least and (step != best or best_balance == 4 * _SAMPLES):
            above = below = 0
            for other in range(1, len(values), stride):
                rival = _step(values, other)
                above += rival > step
                below += (rival < step) & (rival >= least)
            if max(above, below) < best_balance:
                best, best_balance = step, max(above, below)
    return best


@routine
def _step(values: Wholes, row: int) -> int:
    return BLANK if values[row] == BLANK or values[row - 1] == BLANK else values[row] - values[row - 1]

"""The model of positions: stale repeats, the tracker's own resolution, and velocity carried over the time step."""

import math

import numpy as np

from seadrift.packing.bits import (
    BLANK,
    NUMBER_CONTEXTS,
    bit_length,
    clamp,
    code_flag,
    code_number,
    code_parameter,
    magnitude,
    sign,
)
from seadrift.packing.compiled import kernel, routine, stack_zeros
from seadrift.packing.series import median_step
from seadrift.packing.streams import STATE_SIZE, Stream, Streams, Wholes, resume, suspend
from seadrift.packing.weights import LANES, nudge, weighted_sum

_REMAINDERS = NUMBER_CONTEXTS
_IS_BLANK, _IS_STALE, _IS_OFF_GRID = 2 * NUMBER_CONTEXTS + np.array([0, 8, 24])
# What is remembered of each axis: four velocities, their mean, two levels, the place, and the last step.
_MEAN, _FAST, _SLOW, _LINE, _VALUE, _STEP, _SLOTS = range(4, 11)
# Grid lines in a degree that trackers use: decimals of degrees, of minutes and of seconds.
_GRIDS = np.unique(np.outer([1, 2, 5, 60, 3600], 10 ** np.arange(8)))
_SAMPLES = 48


@kernel
def code_positions(streams: Streams, places: Wholes, time: Wholes, scale: int) -> None:
    """`places` is longitudes above latitudes, in `scale` parts of a degree. When reading, it must come as zeros."""
    for chunk in range(len(streams.states)):
        if streams.reading:  # each way is compiled apart, with no trace of the other
            _code_chunk(streams, chunk, True, places, time, scale)
        else:
            _code_chunk(streams, chunk, False, places, time, scale)


@routine
def _code_chunk(streams: Streams, chunk: int, reading: bool, places: Wholes, times: Wholes, scale: int) -> None:
    rows = slice(streams.offsets[chunk], streams.offsets[chunk + 1])
    lon, lat, time = places[0][rows], places[1][rows], times[rows]
    stream = resume(streams, chunk, reading, stack_zeros(STATE_SIZE))
    grid = min(max(code_parameter(stream, 0 if stream.reading else _true_grid(lon, lat, scale)), 1), scale)
    beat = max(code_parameter(stream, 0 if stream.reading else median_step(time, 1)), 1)
    east, north, off_grid = stack_zeros(_SLOTS), stack_zeros(_SLOTS), stack_zeros(2)
    eastward, northward = stack_zeros(LANES), stack_zeros(LANES)
    eastward[0], eastward[1] = northward[0], northward[1] = 4096, 2048

    blanks = stales = moves = usual_pace = moved_at = 0
    for row in range(len(time)):
        blanks = code_flag(stream, _IS_BLANK, blanks, lon[row] == BLANK) & 7
        if blanks & 1:
            lon[row] = lat[row] = BLANK
            continue
        pace = 16
        if moves:
            pace = _pace(time[row - 1], time[row], beat)
            stale = lon[row] == east[_VALUE] and lat[row] == north[_VALUE]
            stales = code_flag(stream, _IS_STALE + 8 * (pace < 16), stales, stale) & 7
            if moved_at != row - 1:
                pace = _pace(time[moved_at], time[row], beat)
        if not stales & 1:
            if moves < 2:
                usual_pace = magnitude(pace)
            longer = (magnitude(pace) - usual_pace) >> 1
            usual_pace += longer >> 3
            _code_axis(stream, east, north, eastward, off_grid, lon[row], grid, scale, pace, longer, moves)
            _code_axis(stream, north, east, northward, off_grid, lat[row], grid, scale, pace, longer, moves)
            if moves:
                _remember(east, pace, moves)
                _remember(north, pace, moves)
            moves, moved_at = moves + 1, row
        lon[row], lat[row] = east[_VALUE], north[_VALUE]
    suspend(streams, chunk, stream)


@routine
def _pace(earlier: int, later: int, beat: int) -> int:
    """The time between, in sixteenths of the usual step."""
    step = clamp(later - earlier, 1 << 50)
    return 16 if step == beat or earlier == BLANK or later == BLANK else min(max(16 * step // beat, 1), 4096)


@routine
def _code_axis(
    stream: Stream,
    own: Wholes,
    other: Wholes,
    weights: Wholes,
    off_grid: Wholes,
    value: int,
    grid: int,
    scale: int,
    pace: int,
    longer: int,
    moves: int,
) -> None:
    """The nearest line of the grid, then any remainder. `off_grid` holds the remainders' history and level."""
    line = value if grid == scale or stream.reading else (value * grid + scale // 2) // scale
    line = _code_move(stream, own, other, weights, line, pace, longer, moves) if moves else code_parameter(stream, line)
    own[_LINE] = own[_VALUE] = line
    if grid != scale:
        own[_VALUE] = (line * scale + grid // 2) // grid
        off_grid[0] = code_flag(stream, _IS_OFF_GRID, off_grid[0], value != own[_VALUE]) & 7
        if off_grid[0] & 1:
            remainder = code_number(stream, _REMAINDERS, value - own[_VALUE], off_grid[1])
            off_grid[1] += (magnitude(remainder) - off_grid[1]) >> 3
            own[_VALUE] += remainder


@routine
def _code_move(
    stream: Stream, own: Wholes, other: Wholes, weights: Wholes, line: int, pace: int, longer: int, moves: int
) -> int:
    """The miss of a linear guess, whose weights learn from signs alone so that a wild fix cannot upset them."""
    changes = own[0] - own[1], own[1] - own[2], own[2] - own[3]
    features = own[_MEAN], own[0] - own[_MEAN], *changes, other[0] - other[_MEAN], other[0] - other[1]
    guess = ((weighted_sum(weights, features) >> 12) * pace + 128) >> 8

    level = ((own[_FAST] + own[_SLOW]) >> 1) + longer
    miss = code_number(stream, 0, line - own[_LINE] - guess, level)
    nudge(weights, features, sign(miss) * (8 + 2048 // (moves + 8)))
    seen = magnitude(miss) - longer
    own[_FAST] += (seen - own[_FAST]) >> _settling(moves, 2)
    own[_SLOW] += (seen - own[_SLOW]) >> _settling(moves, 5)
    own[_STEP] = guess + miss
    return int(own[_LINE] + guess + miss)


@routine
def _remember(own: Wholes, pace: int, moves: int) -> None:
    step = clamp(own[_STEP], 1 << 26)
    own[3], own[2], own[1] = own[2], own[1], own[0]
    own[0] = step * 16 if pace == 16 else step * 256 // pace  # the usual pace needs no division
    own[_MEAN] += (own[0] - own[_MEAN]) >> _settling(moves, 2)


@routine
def _settling(moves: int, most: int) -> int:
    """The shift of a running mean, which starts by following closely."""
    return min(bit_length(moves) - 1, most)


@routine
def _true_grid(lon: Wholes, lat: Wholes, scale: int) -> int:
    """The grid that saves most on a sample of moves. A fix just off it, as float32 leaves some, costs little."""
    best, most, stride = scale, 0.0, len(lon) // _SAMPLES | 1
    for grid in _GRIDS:
        if grid >= scale:
            break
        saved, spacing = 0.0, scale / grid
        bits = math.log2(spacing)
        for row in range(1, len(lon), stride):
            for value, before in ((lon[row], lon[row - 1]), (lat[row], lat[row - 1])):
                if value != BLANK and value != before:
                    off = abs(value - np.rint(value / spacing) * spacing)
                    saved += bits if off < 0.5 else bits - 4 if off < 1.5 else -bits - 2
        if saved > most:
            best, most = grid, saved
    return best

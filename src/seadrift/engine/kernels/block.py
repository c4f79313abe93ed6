"""Where particles are kept: `State` for all of them between legs, and `BLOCK` for those being stepped."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from seadrift.arrays import Floats, Ints, Vectors
from seadrift.engine.kernels.compiled import LANES, Record, columns, routine, scalar
from seadrift.engine.kernels.interpolation import forget_cell
from seadrift.engine.kernels.noise import Turbulence, first_eddy, stream
from seadrift.engine.particles import Status

BLOCK = np.dtype(
    [
        *columns(f8="lon lat delay time span stopped end_lon end_lat", u8="stream").descr,
        *columns(f8="clear_west clear_east clear_south clear_north trials next_trial bridged coarse").descr,
        *columns(
            f4="seconds colatitude pole east north u v steady_u steady_v eddy_u eddy_v bridged_share coarse_share"
        ).descr,
        ("rates", "f4", (4, 2, LANES)),  # at each stage, along each axis of the chart
        *columns(i4="flagged").descr,
        *columns(u1="status at_coast eventful lacks").descr,
    ],
    align=True,
)
"""A block of particles. A step starts from `lon, lat, time` and lasts `span`, which is 0 in a lane that is at rest.
`east, north` are the degrees from there to the current stage, and in the end to `end_lon, end_lat`."""

SLOTS = 6
"""Fields in a run, counting those behind others. Each has a bit in `lacks`."""
Roles = tuple[int, int, int, int, int, int]
"""The role of the field in each slot, or -1. A field that is behind another comes next after it."""

UNFINISHED = 127
"""The status of a lane that is empty, or has outrun a window."""

_DRIFTING, _AT_COAST = Status.DRIFTING.value, Status.AT_COAST.value


class Clock(NamedTuple):
    start: float
    direction: float
    step: float
    """Seconds, positive like `duration`."""
    duration: float


class State(NamedTuple):
    """Every particle. An array that the run does not need is empty."""

    lon: Floats
    lat: Floats
    status: NDArray[np.int8]
    stopped: Floats
    eddy: Vectors
    """A random flight's velocity."""
    lacks: NDArray[np.uint8]
    """A bit for each slot whose window the particle outran. If any is set, the particle was left as it was."""
    delay: Floats
    """Seconds from the start of the run to the release, or to floating off."""
    gains: Vectors
    """(1 or n, roles), and 0 for an absent field."""
    carried: Vectors
    keys: Ints
    trials: Floats
    """(n, 2): how many chances of stranding each has had, and the seconds into the run at which the next is due."""
    tallies: Floats
    """(n, 2): seconds on bridged currents, and on those of a field behind the first."""
    cell: NDArray[np.int32]
    """Where each was last in the first field's mesh, or -1. It only shortens the search."""
    own: Floats
    """(n, k): a behaviour's rows."""


CHANGING = ("lon", "lat", "status", "stopped", "eddy", "delay", "trials", "tallies", "own")
"""The arrays of `State` that stepping changes, and that decide what follows."""


@routine
def load_block(state: State, noise: Turbulence, roles: Roles, particles: Ints, block: Record, terms: Record) -> int:
    """Fill the lanes. Returns a bit for each slot whose field moves any of them."""
    for lane in range(LANES):
        k = particles[min(lane, len(particles) - 1)]
        block.lon[lane], block.lat[lane], block.stopped[lane] = state.lon[k], state.lat[k], state.stopped[k]
        block.status[lane] = _DRIFTING if lane < len(particles) else UNFINISHED
        block.delay[lane] = state.delay[k] if len(state.delay) else 0.0
        block.clear_west[lane], block.lacks[lane] = np.inf, 0
        block.stream[lane] = stream(noise, state.keys[k] if len(state.keys) else k)
        if len(state.eddy):
            eddy = first_eddy(noise, block.stream[lane]) if np.isnan(state.eddy[k].real) else state.eddy[k]
            block.eddy_u[lane], block.eddy_v[lane] = eddy.real, eddy.imag
        block.trials[lane] = state.trials[k, 0] if len(state.trials) else 0.0
        block.next_trial[lane] = state.trials[k, 1] if len(state.trials) else 0.0
        if len(state.tallies):
            block.bridged[lane], block.coarse[lane] = state.tallies[k, 0], state.tallies[k, 1]
    moving = 0
    for slot in range(SLOTS):
        for lane in range(LANES if roles[slot] >= 0 else 0):
            k = particles[min(lane, len(particles) - 1)]
            gain, cells = state.gains[min(k, len(state.gains) - 1), roles[slot]], terms[slot]
            cells.gain_re[lane], cells.gain_im[lane] = gain.real, gain.imag
            forget_cell(cells, lane)
            moving |= (gain != 0) << slot
    return moving


@routine
def store_block(state: State, offset: int, particles: Ints, block: Record, rows: Floats) -> None:
    """Write each lane to its particle's place, counted from `offset`, in the arrays that are not empty."""
    for lane in range(len(particles)):
        k = offset + particles[lane]
        if len(state.lacks):
            state.lacks[k] = block.lacks[lane]
        if block.lacks[lane]:
            continue
        state.lon[k], state.lat[k] = block.lon[lane], block.lat[lane]
        state.status[k] = _AT_COAST if block.at_coast[lane] else block.status[lane]
        state.stopped[k] = block.stopped[lane]
        if len(state.delay):
            state.delay[k] = block.delay[lane]
        if len(state.eddy):
            state.eddy[k] = complex(block.eddy_u[lane], block.eddy_v[lane])
        if len(state.trials):
            state.trials[k, 0], state.trials[k, 1] = block.trials[lane], block.next_trial[lane]
        if len(state.tallies):
            state.tallies[k, 0], state.tallies[k, 1] = block.bridged[lane], block.coarse[lane]
        for column in range(state.own.shape[1]):
            state.own[k, column] = rows[lane, column]


@scalar
def moved_by(cells: Record, lane: int) -> bool:
    return (cells.gain_re[lane] != 0) | (cells.gain_im[lane] != 0)

"""Running the stepper on every core, with neighbouring particles in each block."""

import math
from collections.abc import Iterator
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial

import numba
import numpy as np

from seadrift.arrays import Ints
from seadrift.engine.devices import Advance
from seadrift.engine.kernels.acting import GIVEN
from seadrift.engine.kernels.block import BLOCK, SLOTS, Clock, State
from seadrift.engine.kernels.compiled import LANES, scratch
from seadrift.engine.kernels.layout import CELLS
from seadrift.engine.kernels.stepper import Sea, advance
from seadrift.engine.ordering import by_place
from seadrift.engine.trail import Trail
from seadrift.engine.windows import NO_WINDOW

_TASK_WORK = 1 << 17  # the fewest particle-steps worth handing to a thread
_TASK_PARTICLES = 1 << 16


def _threads() -> int:
    return numba.config.NUMBA_NUM_THREADS  # type: ignore[attr-defined]


@contextmanager
def stepper(state: State, clock: Clock) -> Iterator[Advance]:
    with ThreadPoolExecutor(_threads()) as pool:
        yield partial(_advance, pool, state, clock)


def _advance(
    pool: Executor, state: State, clock: Clock, sea: Sea, first: int, last: int, chosen: Ints, trail: Trail
) -> None:
    # Empty slots are filled, so that one compiled kernel serves any number of fields.
    sea = sea._replace(windows=(*sea.windows, *[NO_WINDOW] * (SLOTS - len(sea.windows))))
    width = state.own.shape[1] + len(GIVEN)
    # Tasks are large enough to hold neighbours, and many enough to keep every thread busy.
    neighbourly = min(len(chosen) / (2 * _threads()), _TASK_PARTICLES)
    size = LANES * math.ceil(max(_TASK_WORK / (last - first), neighbourly) / LANES)

    def task(offset: int) -> None:
        some = by_place(state.lon, state.lat, chosen[offset : offset + size])
        room = scratch(BLOCK), scratch(CELLS, SLOTS), np.empty((LANES, width))
        advance(state, sea, clock, first, last, some, trail.steps, trail.rows, *room)

    list((pool.map if len(chosen) > size else map)(task, range(0, len(chosen), size)))

"""Calling a user's behaviour from the stepper. It is reached by its address, so the stepper is never recompiled."""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from seadrift.arrays import Floats, Ints
from seadrift.engine.kernels.block import Clock, State
from seadrift.engine.kernels.compiled import LANES, Record, routine
from seadrift.engine.kernels.noise import lots, uniform
from seadrift.engine.particles import Status

GIVEN = ("lon", "lat", "time", "age", "dt", "drift_u", "drift_v", "random", "u", "v", "removed")
"""The columns of a row that are set afresh at each step. They follow those that are kept."""

_LON, _LAT, _TIME, _AGE, _DT, _DRIFT_U, _DRIFT_V, _RANDOM, _U, _V, _GONE = range(len(GIVEN))
FAILED = -1.0
"""In place of the first column, once the behaviour has raised an error."""

_REMOVED = Status.REMOVED.value
_ACTING = 2  # the purpose of its lots


@intrinsic
def _call(context: Any, address: Any, rows: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        data = context.make_array(signature.args[1])(context, builder, arguments[1]).data
        function = builder.inttoptr(arguments[0], ir.FunctionType(ir.VoidType(), [data.type]).as_pointer())
        builder.call(function, [data])
        return context.get_dummy_value()

    return types.void(address, rows), generate


@routine
def load_rows(state: State, particles: Ints, rows: Floats) -> None:
    """The first column that is kept is the seconds from the start of the run to the release."""
    for lane in range(len(particles)):
        for column in range(state.own.shape[1]):
            rows[lane, column] = state.own[particles[lane], column]


@routine
def act(address: int, clock: Clock, step: int, block: Record, rows: Floats) -> None:
    """Call the behaviour for each moving lane, whose `u, v` is its velocity at the start of the step."""
    first = rows.shape[1] - len(GIVEN)
    for lane in range(LANES):
        row = rows[lane, first:]
        row[_DT] = 0.0 if np.isnan(block.u[lane]) else abs(block.span[lane])
        if not row[_DT]:
            continue
        row[_LON], row[_LAT], row[_TIME] = block.lon[lane], block.lat[lane], block.time[lane]
        row[_AGE] = clock.direction * (block.time[lane] - clock.start) - rows[lane, 0]
        row[_DRIFT_U], row[_DRIFT_V] = block.u[lane] - block.steady_u[lane], block.v[lane] - block.steady_v[lane]
        luck = uniform(lots(block.stream[lane], _ACTING, step), 0)
        row[_RANDOM], row[_U], row[_V], row[_GONE] = luck, 0.0, 0.0, 0.0
    _call(address, rows)  # type: ignore[call-arg]
    for lane in range(LANES):
        row = rows[lane, first:]
        if row[_DT] and row[_GONE]:
            block.status[lane], block.stopped[lane] = _REMOVED, block.time[lane]
            block.span[lane] = block.seconds[lane] = 0
        elif row[_DT]:
            block.u[lane], block.steady_u[lane] = block.u[lane] + row[_U], block.steady_u[lane] + row[_U]
            block.v[lane], block.steady_v[lane] = block.v[lane] + row[_V], block.steady_v[lane] + row[_V]

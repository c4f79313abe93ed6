"""The CPU's stepper, compiled for a GPU. Each thread runs the very same source on a block of one lane."""

import dis
import math
from collections.abc import Callable
from functools import cache
from importlib import import_module
from types import FunctionType, ModuleType
from typing import Any

import numpy as np
from llvmlite import ir
from numba import config

from seadrift.engine.kernels.block import BLOCK, SLOTS
from seadrift.engine.kernels.compiled import LANES, PARTS, SOURCES
from seadrift.engine.kernels.layout import CELLS
from seadrift.engine.kernels.references import referrer
from seadrift.engine.kernels.stepper import advance

cuda: Any = import_module("numba.cuda")  # numba-cuda takes this name over from the module that type checkers see

THREADS_A_BLOCK = 128
_MOST_REGISTERS = 168
_SHARED_MEMORY = 3  # its address space
_SIMULATED = bool(config.ENABLE_CUDASIM)  # type: ignore[attr-defined]


def _one_lane(record: np.dtype[np.void]) -> np.dtype[Any]:
    def narrowed(shape: tuple[int, ...]) -> tuple[int, ...]:
        return (*shape[:-1], 1) if shape[-1] == LANES else shape

    members = [(name, record[name].base, narrowed(record[name].shape)) for name in record.names or ()]
    return np.dtype((np.record, np.dtype(members, align=True)))


_BLOCK, _CELLS = _one_lane(BLOCK), _one_lane(CELLS)
BLANKS = np.zeros(1, _BLOCK), np.zeros(1, _CELLS)
"""What a thread's scratch space starts as."""


def _thread(
    state: Any, sea: Any, clock: Any, first: int, last: int, chosen: Any, outputs: Any, trail: Any, blanks: Any
) -> None:
    thread = cuda.grid(1)
    if thread < len(chosen):
        blocks, terms = cuda.local.array(1, _BLOCK), cuda.local.array(SLOTS, _CELLS)
        blocks[0] = blanks[0][0]
        for slot in range(SLOTS):
            terms[slot] = blanks[1][0]
        rows = cuda.local.array((1, 1), np.float64)
        advance(state, sea, clock, first, last, chosen[thread : thread + 1], outputs, trail, blocks, terms, rows)


def _list_flagged(flags: Any, lanes: Any) -> int:
    lanes[0] = 0
    return 1 if flags[0] else 0


def _in_shared_memory(builder: Any, value: Any) -> Any:
    """One copy serves a whole block of threads. Each writes all of it, alike, so none need wait for another."""
    place = ir.GlobalVariable(builder.module, value.type, builder.module.get_unique_name("held"), _SHARED_MEMORY)
    place.linkage, place.initializer, place.align = "internal", ir.Constant(value.type, ir.Undefined), 8
    builder.store(value, address := builder.addrspacecast(place, value.type.as_pointer()))
    return address


def _act(address: int, clock: Any, step: int, block: Any, rows: Any) -> None:
    """A behaviour is machine code for the CPU, so runs with one are refused."""


_STAND_INS = {"list_flagged": _list_flagged, "act": _act}

# A GPU lacks these ufuncs, but its `math` acts as they do: `floor` gives a float, and nothing raises.
_NUMPY = ModuleType("numpy_for_a_gpu")
vars(_NUMPY).update({name: getattr(np, name) for name in np.__all__ if name in vars(np)})
vars(_NUMPY).update({name: getattr(math, name) for name in ("copysign", "floor", "isnan", "sqrt")})
_TOOLS = {"np": _NUMPY, "by_reference": referrer(_in_shared_memory)}
if _SIMULATED:  # plain Python
    _TOOLS = {"by_reference": lambda value: value}


@cache
def kernel_for(slots: int) -> Any:
    """Takes the arguments of `advance`, with `BLANKS` for scratch space. Fewer `slots` leave a thread less to hold."""
    constants = {"LANES": 1, "SLOTS": slots, **_TOOLS}

    def rebound(function: Callable[..., Any]) -> FunctionType:
        """The same code, seeing those constants, and the GPU's twin of each function that it calls."""
        names = function.__globals__ | constants
        for name in names.keys() & {each.argval for each in dis.get_instructions(function) if "GLOBAL" in each.opname}:
            called = _STAND_INS.get(name) or getattr(names[name], "py_func", names[name])
            if name in _STAND_INS or (isinstance(called, FunctionType) and called in PARTS):
                names[name] = twin(called)
        return FunctionType(function.__code__, names)

    @cache
    def twin(function: Callable[..., Any]) -> Any:
        return rebound(function) if _SIMULATED else cuda.jit(rebound(function), device=True, forceinline=True)

    entry = rebound(_thread)
    entry.__qualname__ += f"_{slots}_{SOURCES.hex()[:16]}"  # Numba would watch only this file for changes
    return cuda.jit(entry, cache=True, **{} if _SIMULATED else {"max_registers": _MOST_REGISTERS})

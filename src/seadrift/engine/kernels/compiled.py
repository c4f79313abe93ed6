"""How the engine's functions are compiled, and the scratch space that they share.

Particles go through in blocks, one to a lane. Each piece of work is a short loop over a block's lanes, which the
compiler turns into vector instructions. Whatever is rare and branches, such as entering a new cell, is flagged by
such a loop and done in another. Every lane runs the same instructions, so no particle's bits depend on its neighbours.
"""

from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np
from numba.core.compiler import Compiler
from numba.cpython.unsafe.numbers import trailing_zeros
from numba.extending import register_jitable
from numpy.typing import NDArray

from seadrift.kernel_cache import cached_kernel, fingerprint

LANES = 128

Record = Any
"""One element of a structured array. Its columns lie at fixed offsets, so the compiler knows that none overlap."""

_Function = TypeVar("_Function", bound=Callable[..., Any])
# Nothing compiled allocates, so reference counting (`_nrt`) is off: it would be an atomic write for each array passed.
_OPTIONS: dict[str, Any] = {"_nrt": False, "error_model": "numpy", "fastmath": {"contract"}, "no_cfunc_wrapper": True}
_ENGINE = ("kernels/*", "particles", "mesh_table", "ordering", "sampling", "devices/cuda_kernel")
SOURCES = fingerprint("geo.py", "coast/fill.py", *(f"engine/{name}.py" for name in _ENGINE))
PARTS: set[Callable[..., Any]] = set()
"""Every function that is compiled, so that a GPU can compile them too."""


def scalar(function: _Function) -> _Function:
    """Plain Python that kernels can call too, inlined."""
    PARTS.add(function)
    return register_jitable(forceinline=True, **_OPTIONS)(function)


class _Unaliased(Compiler):
    def define_pipelines(self) -> Any:
        self.state.flags.noalias = True
        return super().define_pipelines()


def routine(function: _Function) -> _Function:
    """A larger part of a kernel, compiled once and called. What it writes must not be given to it twice over:
    the compiler is promised that, or it would test every pair of columns for overlap before each loop."""
    PARTS.add(function)
    return register_jitable(pipeline_class=_Unaliased, **_OPTIONS)(function)


def kernel(function: _Function) -> _Function:
    """An entry from Python, cached on disk. It releases the GIL, so that plain threads use every core."""
    PARTS.add(function)
    return cached_kernel(function, SOURCES, _OPTIONS)


@scalar
def list_flagged(flags: NDArray[np.int32], lanes: NDArray[np.uint8]) -> int:
    """Put in `lanes` the numbers of those whose flag is 1 and not 0, and return how many there are.

    Flags are as wide as the numbers beside them, since a loop that mixes widths is tested for overlaps first.
    """
    for lane in range(LANES):
        lanes[lane] = flags[lane]
    count = 0
    for first in range(0, LANES, 8):
        eight = np.uint64(0)
        for k in range(8):  # compiles to one load
            eight |= np.uint64(lanes[first + k]) << np.uint64(8 * k)
        while eight:
            lanes[count] = first + np.int64(trailing_zeros(eight)) // 8  # type: ignore[call-arg]
            eight &= eight - np.uint64(1)
            count += 1
    return count


def columns(**kinds: str) -> np.dtype[np.void]:
    """A record with one value a lane in each column. Names are grouped by type, as in `f4="u v"`."""
    return np.dtype([(name, kind, LANES) for kind, names in kinds.items() for name in names.split()], align=True)


def scratch(record: np.dtype[np.void], count: int = 1) -> Any:
    """`count` zeroed records that start on a cache line."""
    raw = np.zeros(count * record.itemsize + 64, np.uint8)
    return raw[-raw.ctypes.data % 64 :][: count * record.itemsize].view(record)

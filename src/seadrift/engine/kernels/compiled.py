"""How the engine's functions are compiled, and the scratch space that they share.

Particles go through in blocks, one to a lane. Each piece of work is a short loop over a block's lanes, which the
compiler turns into vector instructions. Whatever is rare and branches, such as entering a new cell, is flagged by
such a loop and done in another. Every lane runs the same instructions, so no particle's bits depend on its neighbours.
"""

from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np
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
_ENGINE = ("kernels/*", "particles", "mesh_table", "ordering", "sampling")
_SOURCES = fingerprint("geo.py", "coast/fill.py", *(f"engine/{name}.py" for name in _ENGINE))


def scalar(function: _Function) -> _Function:
    """Plain Python that kernels can call too, inlined."""
    return register_jitable(forceinline=True, **_OPTIONS)(function)


def routine(function: _Function) -> _Function:
    """A larger part of a kernel, compiled once and called."""
    return register_jitable(**_OPTIONS)(function)


def kernel(function: _Function) -> _Function:
    """An entry from Python, cached on disk. It releases the GIL, so that plain threads use every core."""
    return cached_kernel(function, _SOURCES, _OPTIONS)


@scalar
def list_flagged(flags: NDArray[np.uint8]) -> int:
    """Overwrite flags of 0 and 1 with the numbers of the lanes that had 1, and return how many did."""
    count = 0
    for first in range(0, LANES, 8):
        eight = np.uint64(0)
        for k in range(8):  # compiles to one load
            eight |= np.uint64(flags[first + k]) << np.uint64(8 * k)
        while eight:
            flags[count] = first + np.int64(trailing_zeros(eight)) // 8  # type: ignore[call-arg]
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

"""How the planner's kernels are compiled."""

from collections.abc import Callable
from typing import Any

from seadrift.kernel_cache import cached_kernel, fingerprint

_KERNELS = ("bins", "crossing", "sweeping")
_SOURCES = fingerprint("engine/particles.py", "engine/kernels/compiled.py", *(f"planning/{n}.py" for n in _KERNELS))


def kernel(function: Callable[..., Any]) -> Any:
    """Cached on disk. It may not allocate."""
    return cached_kernel(function, _SOURCES, {"_nrt": False, "error_model": "numpy"})

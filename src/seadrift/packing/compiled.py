"""How the codec's loops are compiled. They never allocate, and what reaches a file is integer arithmetic."""

from collections.abc import Callable
from typing import Any, TypeVar

from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, register_jitable

from seadrift.kernel_cache import cached_kernel, fingerprint

_Function = TypeVar("_Function", bound=Callable[..., Any])
_OPTIONS: dict[str, Any] = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}
_SOURCES = fingerprint(
    *(
        f"packing/{name}.py"
        for name in ("compiled", "streams", "bits", "series", "positions", "weights", "columns", "reed_solomon")
    )
)


def routine(function: _Function) -> _Function:
    """A part of a kernel. It is always inlined, so that a call costs nothing."""
    return register_jitable(**_OPTIONS, forceinline=True)(function)


def kernel(function: _Function) -> _Function:
    """An entry from Python."""
    return cached_kernel(function, _SOURCES, _OPTIONS)


def _stack_zeros(typing: Any, count: Any) -> Any:
    def generate(context: Any, builder: Any, *_: Any) -> Any:
        first = cgutils.alloca_once(builder, context.get_data_type(types.int64), count.literal_value)
        cgutils.memset(builder, first, context.get_constant(types.intp, 8 * count.literal_value), 0)
        return first

    return types.CPointer(types.int64)(count), generate


stack_zeros: Any = intrinsic(prefer_literal=True)(_stack_zeros)
"""A constant number of int64, good until the caller returns. Unlike an array's, they can stay in registers."""


def _choose(typing: Any, condition: Any, first: Any, second: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, given: Any) -> Any:
        chosen = builder.select(*given)
        chosen.set_metadata("unpredictable", builder.module.add_metadata([]))
        return chosen

    return types.int64(types.boolean, types.int64, types.int64), generate


choose: Any = intrinsic(_choose)
"""`first if condition else second` with no branch, for a condition that no processor could foresee."""

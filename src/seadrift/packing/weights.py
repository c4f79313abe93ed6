"""The weights of a linear guess, all handled in one vector. Numba vectorises no loop as short as theirs."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

LANES = 8
"""How many weights are stored. Any that have no feature stay at 0."""

_LARGEST = 16384
_WHOLE = ir.IntType(64)
_VECTOR = ir.VectorType(_WHOLE, LANES)


def _weighted_sum(typing: Any, weights: Any, features: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, given: Any) -> Any:
        stored = builder.load(builder.bitcast(given[0], _VECTOR.as_pointer()), align=8)
        products = builder.mul(stored, _vector(builder, cgutils.unpack_tuple(builder, given[1])))
        return _call(builder, "vector.reduce.add", _WHOLE, products)

    return types.int64(weights, features), generate


def _nudge(typing: Any, weights: Any, features: Any, step: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, given: Any) -> None:
        address = builder.bitcast(given[0], _VECTOR.as_pointer())
        signs = _clamped(builder, _vector(builder, cgutils.unpack_tuple(builder, given[1])), 1)
        moved = builder.add(builder.load(address, align=8), builder.mul(signs, _vector(builder, [given[2]] * LANES)))
        builder.store(_clamped(builder, moved, _LARGEST), address, align=8)

    return types.none(weights, features, types.int64), generate


weighted_sum: Any = intrinsic(_weighted_sum)
"""`(weights, features)`, from `stack_zeros(LANES)` and a tuple of int64."""
nudge: Any = intrinsic(_nudge)
"""`(weights, features, step)` adds `step` times its feature's sign to each weight."""


def _vector(builder: Any, values: list[Any]) -> Any:
    vector = _VECTOR([0] * LANES)
    for lane, value in enumerate(values):
        vector = builder.insert_element(vector, value, _WHOLE(lane))
    return vector


def _clamped(builder: Any, vector: Any, limit: int) -> Any:
    raised = _call(builder, "smax", _VECTOR, vector, _VECTOR([-limit] * LANES))
    return _call(builder, "smin", _VECTOR, raised, _VECTOR([limit] * LANES))


def _call(builder: Any, name: str, result: Any, *vectors: Any) -> Any:
    kind = ir.FunctionType(result, [_VECTOR] * len(vectors))
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, f"llvm.{name}.v{LANES}i64"), vectors)

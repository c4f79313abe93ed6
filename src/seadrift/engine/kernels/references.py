"""Passing nested named tuples by address.

Numba passes a tuple as all of its numbers, and picks one of several by copying it. For a window that is a hundred words
at every stage. Through a reference, the same source reads only the members that it names.
"""

import operator
from collections.abc import Callable
from typing import Any
from zlib import crc32

from numba import types
from numba.core import cgutils
from numba.core.imputils import lower_getattr_generic
from numba.core.typing.templates import AttributeTemplate, infer_getattr
from numba.extending import intrinsic, models, overload, register_model


class _Reference(types.Type):
    def __init__(self, target: Any) -> None:
        self.target = target
        super().__init__(f"reference to {target}")

    @property
    def mangling_args(self) -> tuple[str, tuple[int]]:
        return "Reference", (crc32(self.name.encode()),)  # the name itself runs to kilobytes


@register_model(_Reference)
class _Address(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: _Reference) -> None:
        super().__init__(manager, kind, manager.lookup(kind.target).get_value_type().as_pointer())


def _seen_as(kind: Any) -> Any:
    """Named tuples, and tuples of them, stay where they are. Anything else is loaded."""
    inner = kind.dtype if isinstance(kind, types.UniTuple) else kind
    return _Reference(kind) if isinstance(inner, types.BaseNamedTuple) else kind


@infer_getattr
class _Members(AttributeTemplate):
    key = _Reference

    def generic_resolve(self, reference: _Reference, name: str) -> Any:  # type: ignore[override]
        fields = getattr(reference.target, "fields", ())
        return _seen_as(reference.target[fields.index(name)]) if name in fields else None


@lower_getattr_generic(_Reference)
def _member(context: Any, builder: Any, reference: _Reference, address: Any, name: str) -> Any:
    member = cgutils.gep_inbounds(builder, address, 0, index := reference.target.fields.index(name))
    return member if isinstance(_seen_as(reference.target[index]), _Reference) else builder.load(member)


@intrinsic
def _item(context: Any, reference: Any, index: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return cgutils.gep_inbounds(builder, arguments[0], 0, arguments[1])

    return _Reference(reference.target.dtype)(reference, types.intp), generate


# Not `inline="always"`, after which Numba removes stores to a record's columns as if they were dead.
@overload(operator.getitem, jit_options={"forceinline": True}, strict=False)
def _getitem(reference: Any, index: Any) -> Any:
    return (lambda reference, index: _item(reference, index)) if isinstance(reference, _Reference) else None  # type: ignore[call-arg]


def referrer(store: Callable[[Any, Any], Any]) -> Any:
    """A compiled function from a tuple to its reference. `store(builder, value)` emits code that gives the address."""

    @intrinsic
    def refer(context: Any, value: Any) -> Any:
        return _Reference(value)(value), lambda context, builder, signature, arguments: store(builder, *arguments)

    return refer


by_reference = referrer(cgutils.alloca_once_value)
"""Good until the calling kernel returns."""

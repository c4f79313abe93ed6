"""A user's Python function, compiled to act on each particle at each step."""

import dis
import hashlib
import re
from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import Any

import numba
import numpy as np
from numba.core.errors import NumbaError

from seadrift.engine.kernels.acting import FAILED, GIVEN
from seadrift.engine.kernels.compiled import LANES
from seadrift.errors import SeadriftError

_TAKEN = (*GIVEN, "id", "status", "stopped", "trajectory", "released", "age_hours", "bridged_hours", "coarse_hours")
_READ_ONLY = {*GIVEN, "released"} - {"u", "v", "removed"}
_MOST_VARIABLES = 32


class Behaviour:
    """`function(p, dt)` acts on a particle `p` for a step of `dt` seconds. `variables` are its own, with first values.

    It may read `p.lon, lat, time, age, drift_u, drift_v, random`, and set `p.u, v, removed` and its variables.
    `p.mass` is there for the asking, and starts at 1.
    """

    def __init__(self, function: Callable[[Any, float], Any], **variables: float) -> None:
        self.function = getattr(function, "py_func", function)
        code = getattr(self.function, "__code__", None)
        self.name = getattr(self.function, "__name__", repr(function))
        if code is None or code.co_argcount != 2:
            raise SeadriftError(f"The behaviour {self.name} is not a function like `def sink(p, dt)`; make it one.")
        stored = {each.argval for each in dis.get_instructions(code) if each.opname == "STORE_ATTR"}
        if fixed := stored & _READ_ONLY:
            raise SeadriftError(
                f"The behaviour {self.name} sets p.{min(fixed)}, which it may only read; move the particle with "
                "p.u and p.v, in m/s."
            )
        self.source = code.co_filename if Path(code.co_filename).is_file() else ""
        """The file that it is written in."""
        if wrong := [name for name in variables if name in _TAKEN or not re.fullmatch(r"[A-Za-z]\w*", name, re.ASCII)]:
            raise SeadriftError(f"A behaviour cannot have a variable named {wrong[0]!r}; choose another name.")
        try:
            self.variables = {"mass": 1.0} if "mass" in code.co_names else {}
            self.variables |= {name: float(value) for name, value in variables.items()}
        except (TypeError, ValueError):
            raise SeadriftError(f"The variables of {self.name} need a number each to start from.") from None
        if len(self.variables) > _MOST_VARIABLES:
            raise SeadriftError(f"{self.name} has {len(variables)} variables; use at most {_MOST_VARIABLES}.")

    def __call__(self, particle: Any, dt: float) -> Any:
        return self.function(particle, dt)

    @property
    def fingerprint(self) -> str:
        """Changes with its code, and with the numbers that the code names."""
        code, closure = self.function.__code__, self.function.__closure__ or ()
        named = [
            *code.co_consts,
            *map(self.function.__globals__.get, code.co_names),
            *(c.cell_contents for c in closure),
        ]
        numbers = [
            np.asarray(each).tolist() for each in named if isinstance(each, int | float | np.number | np.ndarray)
        ]
        return hashlib.sha256(code.co_code + repr((code.co_names, numbers, self.variables)).encode()).hexdigest()

    def compile(self) -> int:
        """The address of a C function of the rows that `acting.act` fills. It lasts as long as this object."""
        return self._compiled.address

    @cached_property
    def _compiled(self) -> Any:
        row = np.dtype([(name, "f8") for name in ("released", *self.variables, *GIVEN)])
        one = numba.njit(error_model="numpy", boundscheck=True)(self.function)

        def each(pointer: Any) -> None:
            rows = numba.carray(pointer, LANES)  # type: ignore[attr-defined]
            for lane in range(LANES):
                if rows[lane].dt:
                    try:
                        one(rows[lane], rows[lane].dt)
                    except Exception:
                        rows[lane].released = FAILED

        try:
            one.compile((numba.from_dtype(row), numba.float64))
            return numba.cfunc(numba.void(numba.types.CPointer(numba.from_dtype(row))))(each)
        except (NumbaError, numba.core.errors.UnsupportedBytecodeError, KeyError) as error:
            lines = re.sub(r"\x1b\[[\d;]*m", "", str(error)).splitlines()
            cause = next((line for line in lines if line.strip() and not line.startswith("Failed in")), "")
            raise SeadriftError(
                f"Cannot compile the behaviour {self.name} ({cause.partition(' of type Record')[0].strip(' .:')}); use "
                f"only numbers, `math` and `numpy`, and p.{', '.join([*GIVEN, *self.variables])}."
            ) from None


def behaviour(**variables: float) -> Callable[[Callable[[Any, float], Any]], Behaviour]:
    """Give a behaviour variables of its own, as in `@behaviour(energy=1.0)`. They are written with the paths."""
    return lambda function: Behaviour(function, **variables)

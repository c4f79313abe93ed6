"""`Outcome`: a step's result while it waits on a worker for the steps that need it."""

import sys
from dataclasses import dataclass, is_dataclass
from typing import Any

from seadrift.errors import SeadriftError


@dataclass(frozen=True)
class Outcome:
    value: Any
    refusal: SeadriftError | None = None

    def __sizeof__(self) -> int:
        """Dask goes by this in choosing where to run a step, and what to move to disk."""
        return _bytes_in(self.value)


def _bytes_in(thing: Any) -> int:
    if is_dataclass(thing):
        thing = vars(thing)
    if isinstance(thing, dict | list | tuple):
        return sum(map(_bytes_in, thing.values() if isinstance(thing, dict) else thing))
    return int(getattr(thing, "nbytes", 0)) or sys.getsizeof(thing)

"""What the writers of a simulation are given: one `Header`, then batches of successive times."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from seadrift.arrays import Floats

Batch = tuple[Floats, Floats, Floats, NDArray[np.int8], Floats, Mapping[str, Floats]]
"""Seconds since 1970 (k,); longitude, latitude and status (particle, k); when each particle stopped (particle,);
and any measures by name (particle, k)."""
AddBatch = Callable[[Batch], None]


@dataclass(frozen=True, eq=False)
class Header:
    ids: NDArray[Any]
    times: int
    """How many there are in all."""
    times_a_batch: int
    status_names: tuple[str, ...]
    """By code."""
    terms: str
    """What moves the particles, in words."""
    provenance: Mapping[str, Any]

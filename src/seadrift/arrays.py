"""Names for the array types that cross module boundaries, and the size of a block of particles."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Bools = NDArray[np.bool_]
Times = NDArray[np.datetime64]
"""UTC, as `datetime64[us]`."""
Vectors = NDArray[np.complexfloating[Any, Any]]
"""Horizontal vectors as east + 1j × north, so that one product both scales and turns (anticlockwise)."""
Texts = NDArray[np.object_]

PARTICLE_BLOCK = 1 << 20
"""A release's places, times and windages are drawn this many at a time, so that any block can be made alone."""

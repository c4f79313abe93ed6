"""Running the stepper on an NVIDIA GPU: what is copied to it and back."""

import math
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from numpy.typing import NDArray

from seadrift.arrays import Ints
from seadrift.engine.devices import Advance
from seadrift.engine.devices.cuda_kernel import BLANKS, THREADS_A_BLOCK, cuda, kernel_for
from seadrift.engine.kernels.block import CHANGING, Clock, State
from seadrift.engine.kernels.stepper import Sea
from seadrift.engine.trail import Trail
from seadrift.engine.windows import NO_WINDOW


@contextmanager
def stepper(state: State, clock: Clock) -> Iterator[Advance]:
    yield _Gpu(state, clock).advance


class _Gpu:
    """Particles and fields go up once. Whatever changes comes back after each leg."""

    def __init__(self, state: State, clock: Clock) -> None:
        self._state, self._clock = state, clock
        self._copies: dict[int, tuple[Any, Any]] = {}  # holding the original too keeps its id from being reused

    def advance(self, sea: Sea, first: int, last: int, chosen: Ints, trail: Trail) -> None:
        sea = sea._replace(windows=sea.windows or (NO_WINDOW,))
        state, sea, blanks = self._resident((self._state, sea, BLANKS))
        steps, rows = trail.between(first, last)
        # Rows that this launch will not write must come back as they are.
        copy = cuda.to_device if len(chosen) < len(self._state.lon) else cuda.device_array_like
        noted: Any = State._make(map(copy, rows))
        launch = kernel_for(len(sea.windows))[math.ceil(len(chosen) / THREADS_A_BLOCK), THREADS_A_BLOCK]
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Grid size")  # that a few particles do not fill the GPU
            launch(state, sea, self._clock, first, last, *map(cuda.to_device, (chosen, steps)), noted, blanks)
        changed = [(getattr(state, name), getattr(self._state, name)) for name in (*CHANGING, "lacks")]
        for there, here in (*changed, *zip(noted, rows, strict=True)):
            if here.size:
                there.copy_to_host(here)

    def _resident(self, values: Any) -> Any:
        """The same nested tuples with their arrays on the GPU. Arrays that are no longer among them are freed."""
        before, self._copies = self._copies, {}

        def moved(value: Any) -> Any:
            if isinstance(value, np.ndarray):
                pair = self._copies.get(id(value)) or before.get(id(value)) or (value, _uploaded(value))
                return self._copies.setdefault(id(value), pair)[1]
            return getattr(value, "_make", tuple)(map(moved, value)) if isinstance(value, tuple) else value

        return moved(values)


def _uploaded(array: NDArray[Any]) -> Any:
    # An added axis has a stride of 0, which would give the array another type than its like in the other slots.
    return cuda.to_device(array.ravel().reshape(array.shape))

"""`Trail`: the particles at each output step of a stretch of the run, as the stepper notes them in passing."""

from typing import Any

import numpy as np

from seadrift.arrays import Floats, Ints
from seadrift.engine.kernels.block import State
from seadrift.engine.particles import Snapshot, Status

_NOTED = ("lon", "lat", "status", "stopped", "delay", "tallies", "own")
_MOST_ROWS = 1 << 18

Measures = dict[str, tuple[str, int, float]]
"""By name, the array of `State` that holds each, its column and its unit."""


def most_outputs(particles: int) -> int:
    return max(_MOST_ROWS // max(particles, 1), 1)


class Trail:
    def __init__(self, state: State, steps: Ints) -> None:
        self.steps, self._state = steps, state
        rows: dict[str, Any] = {
            name: np.empty((len(values) * len(steps) * (name in _NOTED), *values.shape[1:]), values.dtype)
            for name, values in state._asdict().items()
        }
        self.rows = State(**rows)
        """Every particle at the first of the `steps`, then at the next."""

    def _by_step(self, name: str) -> Any:
        values = getattr(self.rows, name)
        return values.reshape(len(self.steps), len(getattr(self._state, name)), *values.shape[1:])

    def _outputs(self, first: int, last: int) -> slice:
        return slice(*np.searchsorted(self.steps, [first, last], "right"))

    def between(self, first: int, last: int) -> tuple[Ints, State]:
        """The part of `steps`, and a view of the part of `rows`, that a leg from `first` to `last` writes."""
        outputs, count = self._outputs(first, last), len(self._state.lon)
        rows = slice(outputs.start * count, outputs.stop * count)
        return self.steps[outputs], State._make(values[rows] for values in self.rows)

    def hold(self, particles: Ints, first: int, last: int) -> None:
        """Note particles that are not stepped from `first` to `last`."""
        outputs = self._outputs(first, last)
        for name in _NOTED if len(particles) else ():
            if len(values := getattr(self._state, name)):
                self._by_step(name)[outputs, particles] = values[particles]

    def snapshots(self, seconds: Floats, elapsed: Floats, measures: Measures) -> list[Snapshot]:
        lon, lat, status, stopped, delay = map(self._by_step, _NOTED[:5])
        if delay.size:
            idle = delay > elapsed[:, None]
            stranded = idle & (status < Status.BEACHED) & np.isfinite(stopped)
            status[stranded], waiting = Status.BEACHED, idle & ~stranded
            status[waiting], lon[waiting], lat[waiting] = Status.WAITING, np.nan, np.nan
            stopped[status < Status.BEACHED] = np.nan
        found = {name: self._by_step(array)[..., column] / unit for name, (array, column, unit) in measures.items()}
        return [
            Snapshot(time, lon[k], lat[k], status[k], stopped[k], {name: each[k] for name, each in found.items()})
            for k, time in enumerate(seconds.tolist())
        ]

"""What goes into a run, and what comes out. Times are seconds since 1970."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import IntEnum
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from seadrift.arrays import Floats, Ints


class Status(IntEnum):
    """What a particle is doing. From `BEACHED` on it has stopped, for good unless it refloats."""

    WAITING = 0
    """Not yet released. Its position is NaN."""
    DRIFTING = 1
    AT_COAST = 2
    """Met the shore in the latest step, and is held there, sliding along it or turned back."""
    BEACHED = 3
    OUTSIDE = 4
    """Its next step would leave the grid of a field that moves it."""
    NO_DATA = 5
    """Its next step meets a hole in a field that moves it, or passes the end of the field's times."""
    ON_LAND = 6
    """Released on land."""
    REMOVED = 7
    """Taken out by a behaviour, as when it sinks."""


STATUS_NAMES = tuple(status.name.lower() for status in Status)


@dataclass(frozen=True, eq=False)
class Particles:
    """`n` particles, whose velocity is Σ gain × field + carried + noise. Vectors are east + 1j × north."""

    lon: ArrayLike
    """(n,), degrees"""
    lat: ArrayLike
    released: ArrayLike | None = None
    """(n,) when each starts to move, which may be within a step. By default, and at the soonest, the run's start."""
    gains: ArrayLike = (1.0, 0.0, 0.0)
    """(3,) or (n, 3) on `fields.ROLES`. A complex gain scales and turns (anticlockwise).
    A field with no gain has no effect on the particle, even where it has no values."""
    carried: ArrayLike | None = None
    """(n, steps) m/s, constant within each step of the run. NaN stops the particle as `NO_DATA`."""
    keys: ArrayLike | None = None
    """(n,) integers that pick each particle's random numbers. By default 0, 1, 2…"""


@dataclass(frozen=True)
class Noise:
    """Motion that the fields do not resolve. Its statistics are exact for any step."""

    diffusivity: float = 0.0
    """K in m²/s. In the long run, the variance of position along each axis grows as 2Kt."""
    memory: float = 0.0
    """T in seconds. With 0, a random walk. Otherwise a random flight: a velocity of variance K/T along each axis,
    whose correlation decays as exp(−t/T)."""


@dataclass(frozen=True)
class Beaching:
    """Whether a particle that meets the shore stays there. Neither chance depends on the step."""

    chance: float = 1.0
    """That it strands when it arrives, and again after each `every` seconds that it goes on meeting the shore."""
    every: float = 12 * 3600.0
    half_life: float = math.inf
    """Seconds in which half of those stranded float off. They then cannot strand for `every` seconds."""


class Snapshot(NamedTuple):
    """Every particle at one time. The arrays are (n,), and are the receiver's to keep."""

    seconds: float
    lon: Floats
    """In -180..180."""
    lat: Floats
    status: NDArray[np.int8]
    stopped: Floats
    """When each stopped, or NaN while it is afloat."""
    measures: Mapping[str, Floats]
    """What else is known of each, by name: `bridged_hours`, `coarse_hours` and a behaviour's own variables."""

    def of(self, chosen: Ints) -> "Snapshot":
        """Some of its particles."""
        measures = {name: values[chosen] for name, values in self.measures.items()}
        return Snapshot(
            self.seconds, self.lon[chosen], self.lat[chosen], self.status[chosen], self.stopped[chosen], measures
        )

    @staticmethod
    def joined(parts: "Sequence[Snapshot]") -> "Snapshot":
        """The particles of several at one time, in turn."""
        lon, lat, status, stopped = map(np.concatenate, zip(*(part[1:5] for part in parts), strict=True))
        measures = {name: np.concatenate([part.measures[name] for part in parts]) for name in parts[0].measures}
        return Snapshot(parts[0].seconds, lon, lat, status, stopped, measures)


class Paths(NamedTuple):
    """`n` particles at `m` times."""

    seconds: Floats
    """(m,)"""
    lon: Floats
    """(n, m), like `lat` and `status`."""
    lat: Floats
    status: NDArray[np.int8]
    stopped: Floats
    """(n,) when each stopped, or NaN."""
    measures: Mapping[str, Floats]
    """(n, m) each."""

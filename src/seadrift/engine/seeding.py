"""`Seeding`: makes any part of a release's particles, without making the blocks before it."""

import math
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from seadrift.arrays import PARTICLE_BLOCK, Floats
from seadrift.engine.particles import Particles
from seadrift.engine.release import Release
from seadrift.engine.release_shapes import LandTest
from seadrift.fields import ROLES
from seadrift.objects import DriftObject


@dataclass(frozen=True, eq=False)
class Seeding:
    release: Release
    on_land: LandTest | None
    drifter: DriftObject
    seed: int
    felt: tuple[str, ...]
    """The roles that move the particles."""
    with_stokes: bool
    start: float
    duration: float
    _latest: dict[int, Particles] = field(default_factory=dict, init=False)
    """A block is made from its start, so the last is kept for the parts that follow."""

    def particles(self, numbers: range) -> Particles:
        """The numbers begin a block."""
        lon, lat = self.release.positions(self.on_land, numbers)
        gains = self.drifter.particle_gains(len(numbers), self.seed, self.with_stokes, lat < 0, numbers.start)
        return Particles(lon, lat, self.released(numbers), gains * [role in self.felt for role in ROLES])

    def part(self, numbers: range) -> Particles:
        """The numbers lie within a block."""
        if (first := numbers.start - numbers.start % PARTICLE_BLOCK) not in self._latest:
            self._latest.clear()
            self._latest[first] = self.particles(range(first, min(first + PARTICLE_BLOCK, len(self.release))))
        block: Any = self._latest[first]
        some = slice(numbers.start - first, numbers.stop - first)
        released = None if block.released is None else block.released[some]
        gains = block.gains[some] if block.gains.ndim > 1 else block.gains
        return Particles(block.lon[some], block.lat[some], released, gains, keys=np.arange(numbers.start, numbers.stop))

    def abridged(self) -> Particles:
        """All the particles, or if they are many, enough to check the run and to show where it starts."""
        release = self.release.abridged
        return replace(self, release=release).particles(range(len(release)))

    def released(self, numbers: range) -> Floats | None:
        """When each sets out, unless all do at the start."""
        given, delays = self.release.seconds(numbers), self.release.delays(numbers)
        if delays is None:
            return given
        return (self.start if given is None else given) + math.copysign(1.0, self.duration) * delays

    def late(self, slack: float) -> tuple[int, bool]:
        """How many set out after the end, and whether that is an estimate."""
        count = len(self.release)
        if self.release.time is None and self.release.over is None:
            return 0, False
        released = self.released(numbers := range(0, count, (count - 1) // PARTICLE_BLOCK + 1))
        assert released is not None
        return round(np.mean(np.abs(released - self.start) > abs(self.duration) + slack) * count), numbers.step > 1

"""`Seeding`: makes any part of a release's particles, without making the blocks before it."""

import math
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from seadrift.arrays import PARTICLE_BLOCK
from seadrift.engine import release_checks
from seadrift.engine.particles import Particles
from seadrift.engine.release import Release
from seadrift.engine.release_shapes import LandTest
from seadrift.engine.release_times import delays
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

    @cached_property
    def everyone(self) -> Particles:
        release_checks.fits_one_machine(self.release)
        return self._made(range(len(self.release)))

    @cached_property
    def preview(self) -> Particles:
        """All the particles, or if they are many, enough to check the run and to show where it starts."""
        abridged = self.release.abridged
        return (self if abridged is self.release else replace(self, release=abridged)).everyone

    def part(self, numbers: range) -> Particles:
        """The numbers lie within a block."""
        if (first := numbers.start - numbers.start % PARTICLE_BLOCK) not in self._latest:
            self._latest.clear()
            self._latest[first] = self._made(range(first, min(first + PARTICLE_BLOCK, len(self.release))))
        block: Any = self._latest[first]
        some = slice(numbers.start - first, numbers.stop - first)
        released = None if block.released is None else block.released[some]
        gains = block.gains[some] if block.gains.ndim > 1 else block.gains
        return Particles(block.lon[some], block.lat[some], released, gains, keys=np.arange(numbers.start, numbers.stop))

    def _made(self, numbers: range) -> Particles:
        """The numbers begin a block."""
        lon, lat = self.release.positions(self.on_land, numbers)
        gains = self.drifter.particle_gains(len(numbers), self.seed, self.with_stokes, lat < 0, numbers.start)
        released = self.release.seconds(numbers)
        if (later := delays(self.release, numbers)) is not None:
            released = (self.start if released is None else released) + math.copysign(1.0, self.duration) * later
        return Particles(lon, lat, released, gains * [role in self.felt for role in ROLES])

"""`Scenario`: a run that is known to be possible, before any of it is done."""

import hashlib
import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from seadrift._version import __version__
from seadrift.arrays import Floats
from seadrift.engine.checkpoint import Checkpoint
from seadrift.engine.gaps import Bridge
from seadrift.engine.particles import Beaching, Noise, Particles, Snapshot
from seadrift.engine.run import advect
from seadrift.engine.sampling import sample
from seadrift.engine.seeding import Seeding
from seadrift.fields import Forcing
from seadrift.io.output import PathLike
from seadrift.times import HOUR, from_seconds, iso

if TYPE_CHECKING:
    from seadrift.coast.custom import Coastline
    from seadrift.engine.behaviours import Behaviour

DEFAULT_HOURS = 72.0
AFLOAT = 1.0
"""Metres down to which an object feels the wind and the waves."""

_NOT_FOR_THE_ENGINE = ("seeding", "terms", "notes")
_PROBES = 100  # particles at which the forcing is sampled, to know it again


@dataclass(frozen=True, eq=False)
class Scenario:
    """The arguments of `advect`, and what its user should know."""

    seeding: Seeding | Particles
    """How to make the particles, which may be too many for one machine, or else the particles themselves."""
    forcing: Forcing
    start: float
    steps: float
    step: float
    every: int
    coast: str
    noise: Noise
    seed: int
    coastline: "Coastline | None"
    beaching: Beaching | None
    bridge: Bridge | None
    behaviour: "Behaviour | None"
    device: str
    terms: list[str]
    """What moves the particles, in words."""
    notes: list[str]
    checkpoint: Checkpoint | None = None

    @property
    def count(self) -> int:
        """How many particles there are."""
        return len(self.seeding.release) if isinstance(self.seeding, Seeding) else np.size(self.seeding.lon)

    @property
    def particles(self) -> Particles:
        """All of them, made when first wanted."""
        return self.seeding.everyone if isinstance(self.seeding, Seeding) else self.seeding

    @property
    def preview(self) -> Particles:
        """Enough of them to show where they start, and what moves them."""
        return self.seeding.preview if isinstance(self.seeding, Seeding) else self.seeding

    def part(self, numbers: range) -> "Scenario":
        """The run of some particles within one block. They take the paths that they would in the whole."""
        assert isinstance(self.seeding, Seeding)
        return replace(self, seeding=self.seeding.part(numbers))

    @property
    def released(self) -> Floats:
        """When each particle sets out."""
        given = self.particles.released
        return np.broadcast_to(np.asarray(self.start if given is None else given, float), self.count)

    @property
    def times(self) -> int:
        """How many snapshots there will be."""
        return math.ceil(math.ceil(self.steps) / self.every) + 1

    @property
    def record(self) -> dict[str, Any]:
        """The settings that decide the result, for an output's provenance."""
        beaching, bridge, ahead = self.beaching, self.bridge or Bridge(0.0, 0.0), self.forcing.forecast_from
        rarer = {
            "depth": self.forcing.depth or None,
            "beaching": beaching and beaching.chance,
            "beaching_every_seconds": beaching and beaching.every,
            "refloat_seconds": beaching.half_life if beaching and beaching.half_life < math.inf else None,
            "currents_forecast_from": ahead and str(iso(ahead)),
        }
        return {
            "at": str(iso(from_seconds(self.start))),
            "hours": round(self.steps * self.step / HOUR, 6),
            "step_seconds": abs(self.step),
            "every_seconds": abs(self.step) * self.every,
            "particles": self.count,
            "terms": self.terms,
            "diffusivity": self.noise.diffusivity,
            "memory_seconds": self.noise.memory,
            "coast": self.coast,
            "bridge_hours": bridge.seconds / HOUR,
            "bridge_km": bridge.metres / 1000,
            "seed": self.seed,
        } | {name: value for name, value in rarer.items() if value is not None}

    def run(self, report: Callable[[float], None]) -> Iterator[Snapshot]:
        arguments = {name: value for name, value in vars(self).items() if name not in _NOT_FOR_THE_ENGINE}
        return advect(self.particles, **arguments, report=report)

    def kept_in(self, folder: PathLike) -> "Scenario":
        """The same run with a checkpoint, which no other run can take for its own."""
        particles = self.particles
        lon, lat, fields = np.asarray(particles.lon), np.asarray(particles.lat), self.forcing.fields.values()
        moments = self.start + self.steps * self.step * np.array([[0], [0.5], [1]])
        arrays: list[Any] = [lon, lat, particles.gains]
        arrays += [sample(field, lon[:_PROBES], lat[:_PROBES], moments) for field in (*fields, *self.forcing.ensemble)]
        arrays += [] if particles.released is None else [particles.released]
        arrays += self.coastline.raster[-2:] if self.coastline else []
        files = [path.stat().st_size for path in map(Path, self.forcing.sources) if path.is_file()]
        grids = [(layer.shape, layer.coverage) for field in fields for layer in field.layers]
        facts = __version__, self.record, files, grids, self.behaviour and self.behaviour.fingerprint
        identity = hashlib.sha256(repr(facts).encode())
        for array in arrays:
            identity.update(np.ascontiguousarray(array).data)
        return replace(self, checkpoint=Checkpoint(folder, identity.hexdigest()))

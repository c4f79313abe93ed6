"""`Scenario`: a user's request as a run that is known to be possible, before any of it is done."""

import hashlib
import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from seadrift._version import __version__
from seadrift.arrays import PARTICLE_BLOCK, Floats
from seadrift.coast import on_land
from seadrift.engine import scenario_checks as check
from seadrift.engine.checkpoint import Checkpoint
from seadrift.engine.devices import check_device
from seadrift.engine.fine_models import coastline_of, default_step
from seadrift.engine.gaps import Bridge
from seadrift.engine.nests import mismatches
from seadrift.engine.particles import Beaching, Noise, Particles, Snapshot
from seadrift.engine.release import Release
from seadrift.engine.run import advect
from seadrift.engine.sampling import sample
from seadrift.engine.seeding import Seeding
from seadrift.errors import SeadriftError
from seadrift.fields import ROLES, Field, Forcing
from seadrift.io.output import PathLike
from seadrift.objects import DEFAULT_OBJECT, DriftObject
from seadrift.times import HOUR, from_seconds, iso, to_seconds

if TYPE_CHECKING:
    from seadrift.coast.custom import Coastline
    from seadrift.engine.behaviours import Behaviour

DEFAULT_HOURS = 72.0
AFLOAT = 1.0
"""Metres down to which an object feels the wind and the waves."""

_WINDY = 0.005  # a windage that is not to be left out without a word
_NOT_FOR_THE_ENGINE = ("terms", "notes", "seeding", "whole")
_PROBES = 100  # particles at which the forcing is sampled, to know it again


@dataclass(frozen=True, eq=False)
class Scenario:
    """The arguments of `advect`, and what its user should know."""

    particles: Particles
    """Of a large release, only enough to show where it is. `whole` has them all."""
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
    seeding: Seeding | None = None

    @property
    def count(self) -> int:
        """How many particles there are."""
        return len(self._unmade.release) if self._unmade else np.size(self.particles.lon)

    @cached_property
    def whole(self) -> "Scenario":
        """The same run, with all of its particles made."""
        if not (seeding := self._unmade):
            return self
        return replace(self, particles=seeding.particles(seeding.release.everyone), seeding=None)

    def part(self, numbers: range) -> "Scenario":
        """The run of some particles within one block. They take the paths that they would in the whole."""
        assert self.seeding
        return replace(self, particles=self.seeding.part(numbers), seeding=None)

    @property
    def _unmade(self) -> Seeding | None:
        return self.seeding if self.seeding and len(self.seeding.release) > PARTICLE_BLOCK else None

    @property
    def released(self) -> Floats:
        """When each particle sets out."""
        given = self.whole.particles.released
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
        arguments = {name: value for name, value in vars(self.whole).items() if name not in _NOT_FOR_THE_ENGINE}
        return advect(**arguments, report=report)

    def kept_in(self, folder: PathLike) -> "Scenario":
        """The same run with a checkpoint, which no other run can take for its own."""
        particles = self.whole.particles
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


def make_scenario(
    forcing: Forcing,
    release: Release,
    drifter: DriftObject,
    *,
    start: float | None,
    hours: float | None,
    step: float | None,
    every: float,
    coast: str,
    coastline: "Coastline | None",
    beaching: Beaching | None,
    bridge: Bridge | None,
    noise: Noise,
    behaviour: "Behaviour | None",
    seed: int,
    device: str,
) -> Scenario:
    """Durations are in seconds. The step is shortened, if need be, so that a whole number of them make `every`."""
    check.duration(hours)
    check.settings(noise, coast, coastline is not None, beaching, bridge)
    check_device(device, behaviour is not None)
    with_stokes, notes = forcing.stokes is not None, []
    words = dict(zip(ROLES, drifter.terms(with_stokes), strict=True))
    fields = {role: field for role, field in forcing.fields.items() if words[role]}
    if forcing.depth > AFLOAT and fields.keys() - {"current"}:
        fields = {role: field for role, field in fields.items() if role == "current"}
        notes.append(f"At {forcing.depth:g} m down, the particles feel no wind and no Stokes drift.")
    elif forcing.wind is None and drifter.name != DEFAULT_OBJECT and abs(drifter.windage) >= _WINDY:
        notes.append(
            f"No --wind is given, though it would move this object ({drifter.name}) at {drifter.terms(False)[1]}."
        )
    if not fields:
        raise SeadriftError("Nothing would move the particles; give currents, or wind or waves that the object feels.")

    if not coastline and coast != "none" and "current" in fields and (coastline := coastline_of(fields["current"])):
        name = coastline.source or "The current"
        notes.append(f"{name} is finer than the world's shoreline, so what it has as water is not land.")
    ashore = coastline.on_land if coastline else on_land
    start, duration = _period(fields, release.abridged.seconds(), start, hours)
    seeding = Seeding(
        release, None if coast == "none" else ashore, drifter, seed, tuple(fields), with_stokes, start, duration
    )
    every = min(every, abs(duration))
    steps_an_output = math.ceil(every / (step or default_step(fields.get("current"))) - 1e-9)
    step = math.copysign(every / steps_an_output, duration)
    terms = [words[role] for role in fields] + _other_terms(noise, behaviour)
    particles, steps = seeding.abridged(), round(duration / step, 6)
    rules = coast, noise, seed, coastline, beaching, bridge, behaviour, device
    scenario = Scenario(particles, forcing, start, steps, step, steps_an_output, *rules, terms, notes, None, seeding)

    lon, lat, released = np.asarray(particles.lon), np.asarray(particles.lat), particles.released
    check.size(scenario.times, steps, len(release))
    check.shared_times(fields)
    for role, field in fields.items():
        check.times(role, field, start, start + duration)
        check.place(role, field, lon, lat)
    if coast != "none":
        check.at_sea(ashore, lon, lat)
    for role, field in fields.items():
        when = np.broadcast_to(np.asarray(start if released is None else released), len(lon))
        check.values(role, field, lon, lat, when + math.copysign(check.SLACK, step), bridge, coast != "none")
        notes += mismatches(field, start, start + duration)
    late, roughly = seeding.late(check.SLACK)
    if late:
        notes.append(
            f"The run ends before {'about ' * roughly}{late:,} of its {len(release):,} particles are released; "
            "raise --hours for all."
        )
    if (ahead := forcing.forecast_from) is not None and max(start, start + duration) > to_seconds(ahead):
        terms[0] += f" (forecast from {iso(ahead)})"
    if behaviour:
        behaviour.compile()
    return scenario


def _other_terms(noise: Noise, behaviour: "Behaviour | None") -> list[str]:
    memory = f", memory {noise.memory / HOUR:g} h" if noise.memory else ""
    random = f"random {'flight' if memory else 'walk'} ({noise.diffusivity:g} m2/s{memory})"
    return [random] * bool(noise.diffusivity) + ([f"the behaviour {behaviour.name}"] if behaviour else [])


def _period(
    fields: dict[str, Field], released: Floats | None, start: float | None, hours: float | None
) -> tuple[float, float]:
    """The start and the signed duration, filling in what was left open."""
    spans = [to_seconds(field.time[[0, -1]]) for field in fields.values() if field.time is not None]
    first, last = max((span[0] for span in spans), default=0.0), min((span[1] for span in spans), default=math.inf)
    backward = hours is not None and hours < 0
    if released is not None:
        soonest = float(released.max() if backward else released.min())
        if start is not None and (soonest > start if backward else soonest < start):
            raise SeadriftError(
                f"A release at {iso(from_seconds(soonest))} comes ahead of the run's start, "
                f"{iso(from_seconds(start))}; leave out --at to start from the first release."
            )
        start = soonest if start is None else start
    if start is None:
        start = float(last if backward and spans else first)
    if hours is None:
        last = min(check.period(field)[1] for field in fields.values())
        return start, min(DEFAULT_HOURS * HOUR, last - start if last > start else math.inf)
    return start, hours * HOUR

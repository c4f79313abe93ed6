"""Turning a user's request into a `Scenario`: filling in what was left open, and refusing what cannot run."""

import math
from typing import TYPE_CHECKING

import numpy as np

from seadrift.arrays import Floats
from seadrift.coast import on_land
from seadrift.engine import scenario_checks as check
from seadrift.engine.devices import check_device
from seadrift.engine.fine_models import coastline_of, default_step
from seadrift.engine.gaps import Bridge
from seadrift.engine.nests import mismatches
from seadrift.engine.particles import Beaching, Noise
from seadrift.engine.release import Release
from seadrift.engine.release_times import count_later
from seadrift.engine.scenario import AFLOAT, DEFAULT_HOURS, Scenario
from seadrift.engine.seeding import Seeding
from seadrift.errors import SeadriftError
from seadrift.fields import ROLES, Field, Forcing
from seadrift.objects import DEFAULT_OBJECT, DriftObject
from seadrift.times import HOUR, from_seconds, iso, to_seconds

if TYPE_CHECKING:
    from seadrift.coast.custom import Coastline
    from seadrift.engine.behaviours import Behaviour

_WINDY = 0.005  # a windage that is not to be left out without a word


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
    particles, steps = seeding.preview, round(duration / step, 6)
    rules = coast, noise, seed, coastline, beaching, bridge, behaviour, device
    scenario = Scenario(seeding, forcing, start, steps, step, steps_an_output, *rules, terms, notes)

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
    if late := count_later(release, start, abs(duration) + check.SLACK):
        notes.append(
            f"The run ends before {late:,} of its {len(release):,} particles are released; raise --hours for all."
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

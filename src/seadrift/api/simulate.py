"""`simulate`: release particles, and follow them."""

import math
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np

from seadrift.api.objects import ObjectSource, load_object
from seadrift.cluster import Scheduler
from seadrift.engine import release_checks, scenario_checks
from seadrift.engine.behaviours import Behaviour
from seadrift.engine.gaps import Bridge
from seadrift.engine.particles import Beaching, Noise
from seadrift.engine.release import Release
from seadrift.engine.scenario import DEFAULT_HOURS
from seadrift.engine.scenario_making import make_scenario
from seadrift.errors import SeadriftError
from seadrift.fields import Forcing
from seadrift.io.output import PathLike
from seadrift.results.simulation import Simulation
from seadrift.times import HOUR, DurationLike, TimeLike, from_seconds, parse_duration, parse_time, to_seconds

if TYPE_CHECKING:
    import pandas as pd

    from seadrift.coast.custom import Coastline
    from seadrift.io.shapes import ShapeSource
    from seadrift.registry import ModelSource

CLOUD_DIFFUSIVITY = 10.0
"""m²/s, by default, where a point releases several particles, which would otherwise all take one path."""


def simulate(
    forcing: Forcing,
    release: "Release | PathLike | pd.DataFrame",
    *,
    at: TimeLike | None = None,
    hours: float | None = None,
    step: DurationLike | None = None,
    every: DurationLike = "1h",
    object: ObjectSource = None,
    diffusivity: float | None = None,
    memory: DurationLike | None = None,
    coast: str = "beach",
    coastline: "ShapeSource | Coastline | None" = None,
    beaching: float | None = None,
    beaching_every: DurationLike | None = None,
    refloat: DurationLike | None = None,
    bridge_hours: float = Bridge.seconds / HOUR,
    bridge_km: float = Bridge.metres / 1000,
    behaviour: Behaviour | Callable[[Any, float], Any] | None = None,
    extend: "ModelSource | None" = None,
    checkpoint: PathLike | None = None,
    seed: int = 0,
    device: str = "cpu",
    scheduler: Scheduler = None,
) -> Simulation:
    """Check a run, which is then made when its result is first saved or looked at.

    `release` may be a table of points. The run starts `at` the first release time, or else where the forcing does.
    Negative `hours` run backward; the default is 72, or as long as the forcing lasts if that is less.
    The longest `step` is by default 10 minutes, or less in a model with cells under 300 m.
    `diffusivity` K is in m²/s: variance grows by 2Kt along each axis. With a `memory`, the random velocity persists.

    `coast` is `beach`, `slide`, `reflect` or `none`, and `coastline` a shapefile or mask in place of the world's.
    `beaching` is the chance of stranding on arrival, and again every `beaching_every` (12 h) at the shore. `refloat`
    is the time in which half of the stranded float off. A radar's holes are filled from up to `bridge_hours` and
    `bridge_km` away. `behaviour(p, dt)` acts on each particle at each step. A killed run goes on from its `checkpoint`.

    `extend` is a model of currents, such as `auto`, to forecast them past their end, where the run then starts.
    `scheduler` is the address of a Dask scheduler, or a client, whose workers then share the particles.
    """
    release = release if isinstance(release, Release) else Release.from_table(release)
    if scheduler is None:
        release_checks.fits_one_machine(release)
    elif checkpoint is not None:
        raise SeadriftError("--checkpoint is for one machine, and a cluster redoes a lost worker's part; leave it out.")
    if diffusivity is None:
        diffusivity = CLOUD_DIFFUSIVITY if release.is_cloud else 0.0
    if coastline is not None:
        from seadrift.io.coastline import read_coastline

        coastline = read_coastline(coastline)
    coast, drifter, stranding = coast.lower(), load_object(object), None
    if beaching is not None or refloat is not None:
        chance = float(coast == "beach" if beaching is None else beaching)
        half_life = math.inf if refloat is None else parse_duration(refloat)
        interval = Beaching.every if beaching_every is None else parse_duration(beaching_every)
        stranding = Beaching(chance, interval, half_life)
    elif beaching_every is not None:
        raise SeadriftError("--beaching-every spaces the chances of stranding; give --beaching too, like 15%.")
    start = None if at is None else float(to_seconds(parse_time(at)))
    read_with = len(forcing.notes)
    if extend is not None:
        forcing, start = _extended(forcing, release, start, hours, extend, int(seed))
    scenario = make_scenario(
        forcing,
        release,
        drifter,
        start=start,
        hours=hours,
        step=None if step is None else parse_duration(step),
        every=parse_duration(every),
        coast=coast,
        coastline=coastline,
        beaching=stranding,
        bridge=Bridge(bridge_hours * HOUR, bridge_km * 1000.0) if bridge_hours or bridge_km else None,
        noise=Noise(float(diffusivity), 0.0 if memory is None else parse_duration(memory)),
        behaviour=behaviour if behaviour is None or isinstance(behaviour, Behaviour) else Behaviour(behaviour),
        seed=int(seed),
        device=device.lower(),
    )
    scenario.notes.extend(forcing.notes[read_with:])
    return Simulation(scenario if checkpoint is None else scenario.kept_in(checkpoint), release, drifter, scheduler)


def _extended(
    forcing: Forcing, release: Release, start: float | None, hours: float | None, model: "ModelSource", seed: int
) -> tuple[Forcing, float | None]:
    """The forcing for the whole run, and its start. A cloud is shared among members; lone particles take the mean."""
    from seadrift.api.extension import MEMBERS, extend_currents

    if forcing.current is None or forcing.current.time is None:
        raise SeadriftError("--extend forecasts currents from their past; give --currents with a series of times.")
    scenario_checks.duration(hours)
    if (released := release.abridged.seconds()) is None and start is None:
        start = float(to_seconds(forcing.current.time[-1]))
    seconds = HOUR * (DEFAULT_HOURS if hours is None else hours)
    times = np.array([start] if start is not None else released)
    latest = times.min() + seconds if seconds > 0 else times.max()
    members = min(MEMBERS, len(release)) if release.is_cloud else 0
    return extend_currents(forcing, from_seconds(latest), model=model, members=members, seed=seed), start

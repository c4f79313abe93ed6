"""Moving particles: the engine's entry points."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any

import numpy as np

from seadrift.arrays import Floats
from seadrift.engine.gaps import Bridge
from seadrift.engine.kernels.block import Clock
from seadrift.engine.kernels.shore import COASTS
from seadrift.engine.legs import Run
from seadrift.engine.particles import Beaching, Noise, Particles, Paths, Snapshot
from seadrift.errors import SeadriftError, unknown_name
from seadrift.fields import Forcing

if TYPE_CHECKING:
    from seadrift.coast.custom import Coastline
    from seadrift.engine.behaviours import Behaviour
    from seadrift.engine.checkpoint import Checkpoint


def advect(
    particles: Particles,
    forcing: Forcing,
    start: float,
    steps: float,
    step: float,
    *,
    every: int = 1,
    coast: str = "beach",
    noise: Noise | None = None,
    seed: int = 0,
    coastline: "Coastline | None" = None,
    beaching: Beaching | None = None,
    bridge: Bridge | None = None,
    behaviour: "Behaviour | None" = None,
    device: str = "cpu",
    checkpoint: "Checkpoint | None" = None,
    report: Callable[[float], None] = lambda steps: None,
) -> Iterator[Snapshot]:
    """Move particles, yielding them at `start`, after every `every` steps, and at the end.

    `start` is in seconds since 1970, and `step` in seconds; a negative step runs backward. If `steps` is not whole,
    the last is short. `coast` is `beach`, `slide`, `reflect` or `none`. `report` is told of the steps as they are done.
    With `beaching`, those that do not strand slide if `coast` says so, and else reflect.

    `forcing` may be empty. Where it runs out, particles stop with a status, and nothing is raised.
    A particle's path is the same to the bit whatever other particles, threads or `every` it is run with.
    """
    if coast not in COASTS:
        raise unknown_name("coast", coast, COASTS)
    if not (0 < abs(step) < math.inf and 0 <= steps < math.inf and every >= 1 and math.isfinite(start)):
        raise SeadriftError(
            f"Cannot take {steps} steps of {step} s from {start}, with output every {every}; "
            "give finite numbers, a step that is not 0, and an `every` of at least 1."
        )
    clock = Clock(float(start), math.copysign(1.0, step), float(abs(step)), float(abs(step) * steps))
    run = Run(particles, forcing, clock, math.ceil(steps), coast, coastline, beaching, bridge, noise, seed, behaviour)
    return run.snapshots(math.ceil(steps), every, checkpoint, report)


def drift_paths(
    particles: Particles, forcing: Forcing, start: float, steps: float, step: float, **options: Any
) -> Paths:
    """Collect the snapshots of `advect`, whose arguments this takes."""
    snapshots = advect(particles, forcing, start, steps, step, **options)
    count = math.ceil(math.ceil(steps) / options.get("every", 1)) + 1
    return collect(snapshots, np.size(particles.lon), count)


def collect(snapshots: Iterator[Snapshot], particles: int, count: int) -> Paths:
    seconds, (lon, lat), status = (
        np.empty(count),
        np.empty((2, count, particles)),
        np.empty((count, particles), np.int8),
    )
    measures: dict[str, Floats] = defaultdict(lambda: np.empty((count, particles)))
    for k, snapshot in enumerate(snapshots):
        seconds[k], lon[k], lat[k], status[k], stopped, latest = snapshot
        for name, values in latest.items():
            measures[name][k] = values
    return Paths(seconds, lon.T, lat.T, status.T, stopped, {name: values.T for name, values in measures.items()})

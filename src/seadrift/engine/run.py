"""Moving particles: the engine's entry points."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any

import numpy as np

from seadrift.arrays import Floats
from seadrift.engine.assembly import Rules
from seadrift.engine.devices import check_device
from seadrift.engine.kernels.block import Clock
from seadrift.engine.legs import Run
from seadrift.engine.particles import Particles, Paths, Snapshot
from seadrift.errors import SeadriftError
from seadrift.fields import Forcing

if TYPE_CHECKING:
    from seadrift.engine.checkpoint import Checkpoint


def advect(
    particles: Particles,
    forcing: Forcing,
    start: float,
    steps: float,
    step: float,
    *,
    every: int = 1,
    device: str = "cpu",
    checkpoint: "Checkpoint | None" = None,
    report: Callable[[float], None] = lambda steps: None,
    **rules: Any,
) -> Iterator[Snapshot]:
    """Move particles, yielding them at `start`, after every `every` steps, and at the end.

    `start` is in seconds since 1970, and `step` in seconds; a negative step runs backward. If `steps` is not whole,
    the last is short. `report` is told of the steps as they are done. The other keywords are those of `Rules`.

    `forcing` may be empty. Where it runs out, particles stop with a status, and nothing is raised.
    A particle's path is the same to the bit whatever other particles, threads or `every` it is run with.
    On the `device` "cuda" it differs from the CPU's by rounding.
    """
    if not (0 < abs(step) < math.inf and 0 <= steps < math.inf and every >= 1 and math.isfinite(start)):
        raise SeadriftError(
            f"Cannot take {steps} steps of {step} s from {start}, with output every {every}; "
            "give finite numbers, a step that is not 0, and an `every` of at least 1."
        )
    clock = Clock(float(start), math.copysign(1.0, step), float(abs(step)), float(abs(step) * steps))
    check_device(device, with_behaviour=bool(rules.get("behaviour")))
    run = Run(particles, forcing, clock, math.ceil(steps), Rules(**rules))
    return run.snapshots(every, device, checkpoint, report)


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

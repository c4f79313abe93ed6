"""The particles at the start of a run."""

from typing import Any

import numpy as np

from seadrift.engine.kernels.block import Clock, State
from seadrift.engine.particles import Particles, Status
from seadrift.errors import SeadriftError
from seadrift.fields import ROLES, Forcing
from seadrift.geo import wrap_lon


def first_state(
    particles: Particles,
    forcing: Forcing,
    clock: Clock,
    steps: int,
    *,
    flight: bool,
    trials: bool,
    tallies: bool,
    mesh: bool,
    own: list[float] | None,
) -> State:
    """The keywords say which optional arrays are needed. Kernels check no bounds, so every shape is settled here."""
    lon, lat = wrap_lon(np.ravel(particles.lon)), np.array(particles.lat, float).ravel()
    count = len(lon)
    if len(lat) != count or not (np.isfinite(lon) & (np.abs(lat) <= 90)).all():
        raise SeadriftError("Every particle needs a longitude, and a latitude from -90 to 90; leave out those without.")

    def spread(values: Any, kind: type, *shape: int) -> Any:
        absent = values is None
        return (
            np.empty((0,) * len(shape), kind) if absent else np.array(np.broadcast_to(values, shape), kind, order="C")
        )

    gains = np.atleast_2d(particles.gains)
    gains = spread(gains, np.complex64, 1 if len(gains) == 1 else count, len(ROLES))
    gains[:, [name not in forcing.fields for name in ROLES]] = 0
    released = clock.start if particles.released is None and (trials or own is not None) else particles.released
    delay = np.fmax(clock.direction * (spread(released, float, count) - clock.start), 0.0)
    return State(
        lon,
        lat,
        status=np.full(count, Status.DRIFTING, np.int8),
        stopped=np.full(count, np.nan),
        eddy=spread(np.nan if flight else None, np.complex64, count),
        lacks=np.zeros(count, np.uint8),
        delay=delay,
        gains=gains,
        carried=spread(particles.carried, np.complex64, count, steps),
        keys=spread(particles.keys, np.int64, count),
        trials=spread(0.0 if trials else None, float, count, 2),
        tallies=spread(0.0 if tallies else None, float, count, 2),
        cell=spread(-1 if mesh else None, np.int32, count),
        own=np.empty((0, 0)) if own is None else np.column_stack([delay, spread(own, float, count, len(own))]),
    )

"""How long particles have drifted, and how much of that time rested on lesser currents."""

from typing import NamedTuple

import numpy as np

from seadrift.arrays import Floats
from seadrift.engine.particles import Snapshot, Status
from seadrift.times import HOUR


class Reliance(NamedTuple):
    """Shares of the time adrift."""

    overall: float
    """Of all the paths together."""
    median: float
    """Of the middle path."""
    worst: float


def age_hours(snapshot: Snapshot, released: Floats) -> Floats:
    """From each particle's release to now, or to when it stopped. NaN before the release."""
    until = np.where(np.isnan(snapshot.stopped), snapshot.seconds, snapshot.stopped)
    return np.where(snapshot.status == Status.WAITING, np.nan, np.abs(until - released) / HOUR)


def with_age(snapshot: Snapshot, released: Floats) -> Snapshot:
    return snapshot._replace(measures={"age_hours": age_hours(snapshot, released), **snapshot.measures})


def reliance(snapshot: Snapshot, released: Floats, measure: str) -> Reliance | None:
    """How much of the paths `bridged_hours` or `coarse_hours` covers, if the run has that measure and any path."""
    ages = age_hours(snapshot, released)
    if measure not in snapshot.measures or not (moved := ages > 0).any():
        return None
    ages = ages[moved]
    hours = np.minimum(snapshot.measures[measure][moved], ages)  # a last step counts whole, though it was cut short
    return Reliance(float(hours.sum() / ages.sum()), float(np.median(hours / ages)), float(np.max(hours / ages)))

"""Clouds through time: one run's shape, and two runs' distance."""

from collections.abc import Iterator
from itertools import chain, islice
from typing import Any

import numpy as np
import pandas as pd

from seadrift.analysis.ages import age_hours
from seadrift.analysis.clouds import separation, shape
from seadrift.analysis.tally import afloat, in_cloud
from seadrift.arrays import Floats
from seadrift.engine.particles import Snapshot, Status
from seadrift.engine.scenario import Scenario
from seadrift.errors import SeadriftError
from seadrift.times import HOUR, from_seconds

Cloud = tuple[float, Floats, Floats]
"""Seconds since 1970, longitudes and latitudes."""

_SAME_TIME = 0.002  # seconds; files keep milliseconds


def cloud_of(snapshot: Snapshot) -> Cloud:
    chosen = in_cloud(snapshot)
    return snapshot.seconds, snapshot.lon[chosen], snapshot.lat[chosen]


class Shapes:
    """Give `add` every snapshot."""

    def __init__(self, scenario: Scenario) -> None:
        self._scenario = scenario
        self._rows: list[dict[str, Any]] = []

    def add(self, snapshot: Snapshot) -> None:
        found = shape(*cloud_of(snapshot)[1:])._asdict()
        ages = age_hours(snapshot, self._scenario.released)[in_cloud(snapshot)]
        counts = {
            "particles": found.pop("particles"),
            "afloat": int(afloat(snapshot).sum()),
            "beached": int((snapshot.status == Status.BEACHED).sum()),
        }
        age = float(np.median(ages)) if len(ages) else np.nan
        self._rows.append({"time": snapshot.seconds, **counts, **found, "median_age_hours": age})

    def frame(self) -> pd.DataFrame:
        return _timed(self._rows)


def distances(first: Iterator[Cloud], second: Iterator[Cloud]) -> pd.DataFrame:
    """A row for each time at which both runs have a cloud."""
    rows = [
        {"time": seconds, **separation(*a, *b)._asdict()}
        | {
            f"{name}_{run}": value
            for run, cloud in (("a", a), ("b", b))
            for name, value in shape(*cloud)._asdict().items()
        }
        for (seconds, *a), (_, *b) in _same_times(first, second)
    ]
    if not (rows := [row for row in rows if row["particles_a"] and row["particles_b"]]):
        raise SeadriftError("The two runs have particles at no common time; give them the same --at and --every.")
    return _timed(rows)


def _timed(rows: list[dict[str, Any]]) -> pd.DataFrame:
    frame = pd.DataFrame(rows)
    seconds = frame.time.to_numpy()
    frame.insert(1, "hours", (seconds - seconds[0]) / HOUR)
    return frame.assign(time=from_seconds(seconds))


def _same_times(*runs: Iterator[Cloud]) -> Iterator[tuple[Cloud, Cloud]]:
    starts = [list(islice(run, 2)) for run in runs]
    directions = {np.sign(start[1][0] - start[0][0]) for start in starts if len(start) == 2} or {1}
    if len(directions) > 1:
        raise SeadriftError("One run goes forward in time and the other backward; compare two of a kind.")
    (direction,), (first, second) = directions, map(chain, starts, runs)
    a, b = next(first, None), next(second, None)
    while a and b:
        if abs(lead := direction * (a[0] - b[0])) < _SAME_TIME:
            yield a, b
        a, b = next(first, None) if lead < _SAME_TIME else a, next(second, None) if lead > -_SAME_TIME else b

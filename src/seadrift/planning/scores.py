"""What became of each trial's members, as a few numbers."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from seadrift.analysis.ages import age_hours
from seadrift.arrays import Bools, Floats
from seadrift.engine.particles import Snapshot, Status
from seadrift.planning.crossing import Watch
from seadrift.times import HOUR

Scores = dict[str, NDArray[Any]]
"""Columns by name, with a row for each trial."""
LESSER_CURRENTS = {"bridged": "currents bridged across holes", "coarse": "the coarser field"}

_Z = 1.959964  # for 95% intervals
_ARRIVALS = {"first_hours": 0.0, "p10_hours": 0.1, "median_hours": 0.5, "p90_hours": 0.9}


def scores_of(watch: Watch, released: Floats, members: int, seconds: float, certain: bool) -> Scores:
    """If the motion is `certain`, one member tells all, and the intervals have no width."""
    lon, lat, _, _, inside, arrived, stayed, status = (values.reshape(-1, members) for values in watch)
    reached, beached, z = np.isfinite(arrived), status == Status.BEACHED, 0.0 if certain else _Z
    lost = (status == Status.OUTSIDE) | (status == Status.NO_DATA)
    ends = {
        "adrift": status < Status.BEACHED,
        "beached": beached,
        "left_data": lost,
        "removed": status == Status.REMOVED,
    }
    return {
        **_mean("chance", reached, 1.0, z),
        **_arrivals((arrived - released.reshape(-1, members)) / HOUR),
        **_mean("hours_inside", stayed / HOUR, seconds / HOUR, z),
        **_mean("landed", beached & inside, 1.0, z),
        **{f"missed_{name}": (ended & ~reached).mean(axis=1) for name, ended in ends.items()},
        "beached": beached.mean(axis=1),
        "left_data": lost.mean(axis=1),
        "members": np.full(len(lon), members),
        "end": lon.mean(axis=1) + 1j * lat.mean(axis=1),
    }


def reliance_of(last: Snapshot, released: Floats, members: int) -> Scores:
    """The share of the time adrift on each kind of lesser current that the run has."""
    ages, found = age_hours(last, released).reshape(-1, members), {}
    for name in LESSER_CURRENTS:
        if (hours := last.measures.get(f"{name}_hours")) is not None:
            found[name] = np.minimum(hours.reshape(-1, members), ages).sum(axis=1) / ages.sum(axis=1).clip(1e-9)
    return found


def joined(parts: list[Scores]) -> Scores:
    return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}


def rows_of(scores: Scores, rows: Any) -> Scores:
    return {name: values[rows] for name, values in scores.items()}


def _mean(name: str, values: Floats | Bools, most: float, z: float) -> Scores:
    """Of values from 0 to `most`, with Wilson's interval, which keeps a width when all members agree.

    They are rounded, so that members that never leave the target tie exactly.
    """
    mean, pull = values.mean(axis=1), z * z / values.shape[1]
    middle, half = mean + pull * most / 2, np.sqrt(pull * (values.var(axis=1) + pull * most**2 / 4))
    ends = {name: mean, f"{name}_low": (middle - half) / (1 + pull), f"{name}_high": (middle + half) / (1 + pull)}
    return {name: each.clip(0, most).round(6) for name, each in ends.items()}


def _arrivals(hours: Floats) -> Scores:
    """Quantiles among the members that arrive, or NaN."""
    hours, rows = np.sort(hours, axis=1), np.arange(len(hours))
    last = np.maximum(np.isfinite(hours).sum(axis=1) - 1, 0)
    hours[np.isinf(hours)] = np.nan
    found = {}
    for name, share in _ARRIVALS.items():
        before, after = (hours[rows, rounded(share * last).astype(int)] for rounded in (np.floor, np.ceil))
        found[name] = before + (share * last) % 1 * (after - before)
    return found

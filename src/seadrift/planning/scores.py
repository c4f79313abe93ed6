"""What became of each trial's members, as a few numbers."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from seadrift.arrays import Floats
from seadrift.engine.particles import Status
from seadrift.planning.crossing import Watch
from seadrift.times import HOUR

Scores = dict[str, NDArray[Any]]
"""Columns by name, with a row for each trial."""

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
        **_share("chance", reached.mean(axis=1), members, z),
        **_arrivals((arrived - released.reshape(-1, members)) / HOUR),
        **_mean("hours_inside", stayed / HOUR, seconds / HOUR, z),
        **_share("landed", (beached & inside).mean(axis=1), members, z),
        **{f"missed_{name}": (ended & ~reached).mean(axis=1) for name, ended in ends.items()},
        "beached": beached.mean(axis=1),
        "left_data": lost.mean(axis=1),
        "members": np.full(len(lon), members),
        "end": lon.mean(axis=1) + 1j * lat.mean(axis=1),
    }


def joined(parts: list[Scores]) -> Scores:
    return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}


def rows_of(scores: Scores, rows: Any) -> Scores:
    return {name: values[rows] for name, values in scores.items()}


def _share(name: str, share: Floats, members: int, z: float) -> Scores:
    """With Wilson's interval, which stays honest at 0 and 1."""
    pull = z * z / members
    middle, half = share + pull / 2, np.sqrt(pull * (share * (1 - share) + pull / 4))
    low, high = (np.clip((middle + side * half) / (1 + pull), 0, 1).round(12) for side in (-1, 1))
    return {name: share, f"{name}_low": low, f"{name}_high": high}


def _mean(name: str, values: Floats, most: float, z: float) -> Scores:
    """Rounded, so that members that never leave tie exactly."""
    mean, half = values.mean(axis=1), z * values.std(axis=1) / np.sqrt(max(values.shape[1] - 1, 1))
    ends = {name: mean, f"{name}_low": mean - half, f"{name}_high": mean + half}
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

"""Dividing a series into what is trained on and the times at which forecasts are issued."""

from collections.abc import Iterable

import numpy as np

from seadrift.arrays import Floats, Ints
from seadrift.currents.series import Series
from seadrift.errors import SeadriftError, unknown_name
from seadrift.evaluate.train_share import checked_share
from seadrift.times import TimeLike, clock, from_seconds, parse_time, to_seconds

_SPLITS = ("time", "none")
_TRAIN_SHARE = 0.7
_ROUNDING = 1e-6  # of a step


def training_end(series: Series, split: str, until: TimeLike | None, share: float | None) -> float:
    """When training ends and scoring starts, in seconds."""
    if split not in _SPLITS:
        raise unknown_name("split of currents", split, _SPLITS)
    share = checked_share(share, until is None and split != "none", _TRAIN_SHARE)
    if until is not None:
        return float(to_seconds(parse_time(until)))
    return float(series.seconds[0 if split == "none" else int(share * len(series))])


def given_times(at: TimeLike | Iterable[TimeLike], cut: float) -> Floats:
    times = np.array([to_seconds(parse_time(time)) for time in ([at] if isinstance(at, TimeLike) else at)])
    if (times < cut).any():
        raise SeadriftError(
            f"The issue time {clock(from_seconds(times.min()))} is before training ends, at "
            f"{clock(from_seconds(cut))}; give an earlier --train-until."
        )
    return times


def slots_of(series: Series, seconds: Floats | float) -> Ints:
    """The index of the last time that is no later. It may lie outside the series."""
    return np.floor((seconds - series.seconds[0]) / series.step + _ROUNDING).astype(int)


def regular_times(series: Series, start: float, every: float, horizon: float) -> Floats:
    start = max(start, series.seconds[0])
    return np.arange(start, series.end - horizon + series.step * (1 - _ROUNDING), max(every, series.step))


def training_part(series: Series, until: float) -> Series:
    if (count := int(slots_of(series, until)) + 1) < 2:
        raise SeadriftError(
            f"The series starts at {clock(series.time[0])}, which leaves nothing to train on by "
            f"{clock(from_seconds(until))}; give a later --train-until."
        )
    return series[:count]

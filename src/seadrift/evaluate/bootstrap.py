"""Intervals from drawing whole units, which are drifters or blocks of days."""

from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from seadrift.arrays import Floats

LEAST_UNITS = 5
"""With fewer, a bootstrap gives intervals that are far too narrow."""

_DRAWS = 2000


@lru_cache(maxsize=16)
def draws(count: int, seed: int) -> NDArray[np.int16]:
    """How often each unit comes up in each draw. The first is the data as they are."""
    picks = np.random.default_rng(seed).integers(count, size=(_DRAWS + 1, count))
    picks[0] = np.arange(count)
    picks += count * np.arange(len(picks))[:, None]
    return np.bincount(picks.ravel(), minlength=picks.size).reshape(picks.shape).astype(np.int16)


def interval(values: Floats, units: int) -> tuple[float, float]:
    """That which holds 95% of the values of the `draws`, or NaN."""
    low, high = np.quantile(values[1:], [0.025, 0.975]) if units >= LEAST_UNITS else (np.nan, np.nan)
    return low, high


def interval_note(units: int, kind: str) -> str:
    if units >= LEAST_UNITS:
        return f"Brackets hold 95% intervals, bootstrapped over {kind}."
    return f"With under {LEAST_UNITS} {kind} there are no intervals, and differences may be chance."

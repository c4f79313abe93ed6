"""Estimates inside short gaps. Hiding real fixes of the same drifter chooses the curve and sizes the error."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from seadrift.arrays import Bools, Floats, Ints
from seadrift.errors import SeadriftError
from seadrift.geo import EQUATOR_RADIUS

_BENDS = np.linspace(-0.25, 1.0, 6)
"""How far to follow the velocities at a gap's ends: 0 is a straight line, and 1 a cubic Hermite curve."""
_FEWEST_TRIALS, _MOST_TRIALS = 30, 400
_FLEET_TRIALS = 20_000
"""At most so many speak for the fleet."""
_MOST_ADDED = 5_000_000
_SHARES = (0.5, 0.9)


class Fixes(NamedTuple):
    """Real fixes, by track and then strictly by time."""

    track: Ints
    seconds: Floats
    lon: Floats
    lat: Floats


class _Curve(NamedTuple):
    straight: Floats
    bend: Floats
    roughness: Floats
    """What the error is expected to be in proportion to."""


def missed_times(track: Ints, seconds: Floats, longest: float) -> tuple[Ints, Floats]:
    """The row before, and the time of, each report that a drifter would have sent at its usual rate but did not."""
    before = np.flatnonzero((np.diff(track) == 0) & (np.diff(seconds) > 0))
    gap = np.diff(seconds)[before]
    usual = pd.Series(gap).groupby(track[before]).transform("median").to_numpy()
    count = np.where(gap <= longest, np.floor(gap / np.maximum(usual, 1.0) + 0.4) - 1, 0).clip(0).astype(int)
    if count.sum() > _MOST_ADDED:
        raise SeadriftError(f"Filling would add {count.sum():,} rows, over {_MOST_ADDED:,}; fill shorter gaps only.")
    nth = np.arange(count.sum()) - np.repeat(np.cumsum(count) - count, count) + 1
    return np.repeat(before, count), np.repeat(seconds[before], count) + nth * np.repeat(gap / (count + 1), count)


def estimate(fixes: Fixes, before: Ints, seconds: Floats) -> tuple[Floats, Floats, Floats]:
    """Longitude, latitude, and the metres within which 50% and 90% of real fixes lie (NaN if that cannot be tested)."""
    lon, lat = np.radians(fixes.lon), np.radians(fixes.lat)
    points = EQUATOR_RADIUS * np.column_stack([np.cos(lat) * np.cos(lon), np.cos(lat) * np.sin(lon), np.sin(lat)])
    curve = _curve(fixes, points, before, before + 1, seconds)
    bends, radii = np.zeros(len(before)), np.full((len(before), 2), np.nan)
    half_octaves = np.rint(2 * np.log2(np.diff(fixes.seconds)[before]))
    strides = (np.bincount(fixes.track) // _MOST_TRIALS + 1)[fixes.track]
    spread = np.flatnonzero(np.arange(len(strides)) % strides == 0)
    for length in np.unique(half_octaves):
        alike = half_octaves == length
        first, hidden, last = _trials(fixes, spread, 2 ** (length / 2))
        if len(first) >= _FEWEST_TRIALS:
            wanted, for_fleet = fixes.track[before[alike]], np.zeros(len(first), bool)
            for_fleet[:: len(first) // _FLEET_TRIALS + 1] = True
            needed = for_fleet | np.isin(fixes.track[first], wanted)
            first, hidden, last = first[needed], hidden[needed], last[needed]
            errors = _errors(_curve(fixes, points, first, last, fixes.seconds[hidden]), points.take(hidden, axis=0))
            learned = _learn(errors, for_fleet[needed], fixes.track[first], wanted)
            bends[alike], radii[alike] = learned[:, 0], learned[:, 1:] * curve.roughness[alike, None]
    x, y, z = (curve.straight + bends[:, None] * curve.bend).T
    return np.degrees(np.arctan2(y, x)), np.degrees(np.arctan2(z, np.hypot(x, y))), radii


def _curve(fixes: Fixes, points: Floats, first: Ints, last: Ints, seconds: Floats) -> _Curve:
    gap = (fixes.seconds[last] - fixes.seconds[first])[:, None]
    start, finish = points.take(first, axis=0), points.take(last, axis=0)  # several times quicker than indexing
    share, chord = (seconds - fixes.seconds[first])[:, None] / gap, finish - start
    swerves = []
    for end, point, outward in ((first, start, -1), (last, finish, 1)):
        beyond = np.clip(end + outward, 0, len(points) - 1)
        known = ((fixes.track[beyond] == fixes.track[end]) & (beyond != end))[:, None]
        apart = np.where(known, (fixes.seconds[beyond] - fixes.seconds[end])[:, None], 1.0)
        # A velocity from fixes much closer together than the gap is long would magnify their noise.
        weight = known * np.minimum(4 * np.abs(apart) / gap, 1.0)
        swerves.append(weight * ((points.take(beyond, axis=0) - point) * (gap / apart) - chord))
    inside = share * (1 - share)
    size = 10.0 + 0.02 * gap[:, 0] + sum(map(_lengths, swerves))
    roughness = np.sqrt(size * gap[:, 0]) * (inside[:, 0] + 0.01) ** 0.6
    return _Curve(start + share * chord, inside * ((1 - share) * swerves[0] - share * swerves[1]), roughness)


def _errors(curve: _Curve, truth: Floats) -> Floats:
    """On (bend, trial), in units of roughness."""
    miss = curve.straight - truth
    return np.array([_lengths(miss + bend * curve.bend) / curve.roughness for bend in _BENDS])


def _lengths(vectors: Floats) -> Floats:
    return np.sqrt(np.einsum("ij,ij->i", vectors, vectors))


def _trials(fixes: Fixes, first: Ints, gap: float) -> tuple[Ints, Ints, Ints]:
    """Pairs of fixes about that far apart, starting at any of `first`, and a fix between them to hide."""
    clock = np.cumsum(np.where(np.diff(fixes.track, prepend=-1), 4 * gap, np.diff(fixes.seconds, prepend=0)))
    last = np.maximum(np.searchsorted(clock, clock[first] + 0.85 * gap), first + 2)
    first, last = first[last < len(clock)], last[last < len(clock)]
    near = clock[last] - clock[first] <= 2.5 * gap
    first, last = first[near], last[near]
    return first, np.random.default_rng(0).integers(first + 1, last), last


def _learn(errors: Floats, for_fleet: Bools, tried_on: Ints, wanted: Ints) -> Floats:
    """The best bend and its quantiles of error, for each wanted track. One with few trials takes the fleet's."""

    def best(trials: Floats) -> list[float]:
        choice = np.sqrt(trials).sum(axis=1).argmin()
        return [_BENDS[choice], *np.quantile(trials[choice], _SHARES, method="weibull")]

    fleet, (tracks, place) = best(errors[:, for_fleet]), np.unique(wanted, return_inverse=True)
    spans = zip(np.searchsorted(tried_on, tracks), np.searchsorted(tried_on, tracks, "right"), strict=True)
    learned = [best(errors[:, start:stop]) if stop - start >= _FEWEST_TRIALS else fleet for start, stop in spans]
    return np.array(learned)[place]

"""Judging positions, track by track: passages first, then the best chain between them, then the strays in it."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from seadrift.arrays import Floats, Ints, Vectors
from seadrift.geo import SHORTEST_DEGREE
from seadrift.screening.chain import link
from seadrift.screening.compiled import kernel, routine
from seadrift.screening.flags import because
from seadrift.screening.passages import find_passages
from seadrift.screening.scatter import lay_flat, measure_scatter, size
from seadrift.screening.stale import find_fresh, find_rounding, find_stale
from seadrift.screening.steps import outruns
from seadrift.screening.strays import Stretch, find_jumps, find_spikes, lags
from seadrift.screening.surges import FASTEST_RACE, explains, find_runs, surge_at
from seadrift.times import to_seconds
from seadrift.tracks import Tracks

CERTAIN = 1e6
"""The strain of a verdict that has no degrees."""

_CLEAR = 1.5  # the strain under which a poor feed's spike, reached at an ordinary speed, is only suspect
_GROSS = 10e3  # metres: the chain cannot tell which of two fixes is wrong by less, but the finer tests can
_ABOARD, _UNREACHED, _MOVED, _JUMP, _SPIKE, _SUDDEN, _STALE, _LATE, _KINK = map(
    because,
    (
        "too fast for a current",
        "out of reach",
        "moved",
        "jump",
        "spike",
        "sudden",
        "stale position",
        "late position",
        "kink",
    ),
)


class Limits(NamedTuple):
    causal: bool
    fastest_current: float
    jump_speed: float
    least_error: float


def judge_positions(fixes: Tracks, limits: Limits) -> tuple[Ints, Floats]:
    """The reason to flag each fix, or 0, and its strain: over 1 for a verdict, and NaN with too few fixes to tell."""
    reason, strain = np.zeros(len(fixes.time), np.int8), np.zeros(len(fixes.time))
    seconds = to_seconds(fixes.time)
    for a, b in pairwise(np.unique(fixes.offsets).tolist()):  # not compiled: Numba optimises all again for each level
        _judge_track(seconds[a:b], fixes.lon[a:b], fixes.lat[a:b], limits, reason[a:b], strain[a:b])
    return reason, strain


@kernel("positions", "stale", "strays", "surges", "flags")
def _judge_track(seconds: Floats, lon: Floats, lat: Floats, limits: Limits, reason: Ints, strain: Floats) -> None:
    fresh = find_fresh(seconds, lon, lat)
    rounding = find_rounding(lon, lat, limits.causal)
    least = np.maximum(limits.least_error, 2 * SHORTEST_DEGREE * rounding)
    aboard = find_passages(seconds[fresh], lon[fresh], lat[fresh], limits.fastest_current, limits.causal)
    start = 0
    for k in range(len(fresh) + 1):
        if k == len(fresh) or aboard[k]:
            if k > start:
                rows = _follow_chain(seconds, lon, lat, fresh[start:k], limits, reason)
                _find_strays(seconds, lon, lat, least, rows, limits, reason, strain)
            if k < len(fresh):
                reason[fresh[k]], start = _ABOARD, k + 1
    if reason.any():
        _excuse_surges(seconds[fresh], lay_flat(lon[fresh], lat[fresh]), fresh, limits.causal, reason, strain)

    stale, repeated = find_stale(seconds, lon, lat, fresh, rounding, limits.causal), np.ones(len(lon), np.bool_)
    repeated[fresh] = False
    for i in range(len(lon)):
        if repeated[i]:
            reason[i] = _UNREACHED if reason[i - 1] == _UNREACHED else _STALE * stale[i]
        if reason[i] and strain[i] <= 1:
            strain[i] = CERTAIN
    if limits.causal or len(lon) == 1:
        strain[0] = np.nan


@routine
def _follow_chain(seconds: Floats, lon: Floats, lat: Floats, rows: Ints, limits: Limits, reason: Ints) -> Ints:
    """Mark the rows that the best chain leaves out, and return the others."""
    worth, before, jumped = link(seconds[rows], lon[rows], lat[rows], limits.fastest_current, _GROSS)
    best = 0
    for k, row in enumerate(rows):
        best = k if worth[k] >= worth[best] else best
        reason[row] = 0 if limits.causal and best == k else _UNREACHED
    while not limits.causal and best >= 0:
        reason[rows[best]], best = _MOVED * jumped[best], before[best]
    return np.array([row for row in rows if reason[row] != _UNREACHED])


@routine
def _find_strays(
    seconds: Floats, lon: Floats, lat: Floats, least: Floats, rows: Ints, limits: Limits, reason: Ints, strain: Floats
) -> None:
    times, path = seconds[rows], lay_flat(lon[rows], lat[rows])
    scatter, usual_span, poor = measure_scatter(times, path, limits.causal)
    fixes = Stretch(times, path, scatter, usual_span, poor, least[rows])
    jumps = find_jumps(fixes, limits.jump_speed, limits.fastest_current, limits.causal)
    spikes = np.zeros(len(rows)) if limits.causal else find_spikes(fixes)
    for k, row in enumerate(rows):
        strain[row] = max(jumps[k], spikes[k])
        if reason[row] or strain[row] <= 1:
            continue
        reason[row] = _SPIKE if spikes[k] > 1 else _JUMP
        if jumps[k] <= 1:
            reason[row] = _LATE if lags(times, path, k) else _KINK if poor[k] and spikes[k] < _CLEAR else _SPIKE
        # With nothing after it, a jump on a good feed may yet be the start of a fast current.
        unsure = k > 0 and (limits.causal or k == len(rows) - 1) and not poor[k]
        fastest = max(limits.fastest_current, FASTEST_RACE)
        if unsure and not outruns(size(path[k] - path[k - 1]), times[k] - times[k - 1], fastest):
            reason[row] = _SUDDEN


@routine
def _excuse_surges(seconds: Floats, path: Vectors, rows: Ints, causal: bool, reason: Ints, strain: Floats) -> None:
    """Take back the verdicts that a tide or a storm, seen in the fixes around, can explain."""
    reached = reason[rows] != _UNREACHED
    ends, runs = find_runs(seconds[reached], path[reached])
    believed = 1  # the first fix can only be judged from the second
    for k, row in enumerate(rows):
        if reason[row] in (_JUMP, _SPIKE, _LATE, _KINK, _SUDDEN, _UNREACHED):
            surge = surge_at(ends, runs, seconds[k], causal)
            if explains(surge, seconds, path, believed, k, reason[row] in (_SPIKE, _LATE, _KINK)):
                reason[row], strain[row] = 0, 0.5
        if not k or reason[row] not in (_JUMP, _SPIKE, _LATE, _UNREACHED):
            believed = k

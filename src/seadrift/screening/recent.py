"""Choosing the fixes that a forecast rests on, from a stretch of track and nothing after it."""

import numpy as np

from seadrift.arrays import Floats, Ints
from seadrift.screening.chain import link
from seadrift.screening.compiled import routine
from seadrift.screening.passages import find_passages
from seadrift.screening.steps import FASTEST_CURRENT, FIX_TOLERANCE, repeats, step_between
from seadrift.times import DAY, HOUR

UNUSED, KEPT, REPEAT, BAD = range(4)
"""Verdicts on a fix. An unused one was thinned out, or came before a move that no drift explains."""
MOST_KEPT = 336
MEMORY = 10 * DAY
"""How far before its last fix a forecast looks."""

_SLOWEST_LIMIT = 1.5  # m/s
_FASTEST_LIMIT = 8.0


@routine
def judge(seconds: Floats, lon: Floats, lat: Floats, verdicts: Ints) -> Ints:
    """Fill in `verdicts` for fixes in time order, and return the indices of those kept."""
    fresh = _thin_fresh(seconds, lon, lat, verdicts)
    seconds, lon, lat = seconds[fresh], lon[fresh], lat[fresh]
    score, before, jumped = link(seconds, lon, lat, _speed_limit(seconds, lon, lat), FIX_TOLERANCE)
    i = int(np.argmax(score))
    verdicts[fresh] = BAD
    while True:
        verdicts[fresh[i]] = KEPT
        if jumped[i]:
            verdicts[fresh[: before[i] + 1]] = UNUSED
        if jumped[i] or before[i] < 0:
            return np.flatnonzero(verdicts == KEPT)
        i = before[i]


@routine
def adrift_from(seconds: Floats, lon: Floats, lat: Floats) -> int:
    """The first fix after any passage aboard ship."""
    aboard = find_passages(seconds, lon, lat, FASTEST_CURRENT, False)
    for k in range(len(seconds) - 1, 1, -1):
        if aboard[k]:
            return k + (k + 2 < len(seconds))  # the next step was partly aboard
    return 0


@routine
def _thin_fresh(seconds: Floats, lon: Floats, lat: Floats, verdicts: Ints) -> Ints:
    """Mark stale repeats, and pick from the rest about two fixes an hour for the last day and one before that."""
    picked = np.empty(MOST_KEPT, np.int64)
    free, due = MOST_KEPT, np.inf
    for i in range(len(seconds) - 1, -1, -1):
        verdicts[i] = UNUSED
        if repeats(lon, lat, i):
            verdicts[i] = REPEAT
        elif free and seconds[i] <= due:
            free -= 1
            picked[free] = i
            due = seconds[i] - HOUR * (0.4 if seconds[-1] - seconds[i] < DAY else 0.8)
    return picked[free:]


@routine
def _speed_limit(seconds: Floats, lon: Floats, lat: Floats) -> float:
    """Well above any speed that this drifter has kept up for five steps, so that a fast current is never a bad fix."""
    speeds = np.empty(max(len(seconds) - 1, 0))
    for i in range(len(speeds)):
        speeds[i] = abs(step_between(lon[i], lat[i], lon[i + 1], lat[i + 1])) / (seconds[i + 1] - seconds[i])
    sustained = 0.0
    for i in range(max(len(speeds) - 4, 1) if len(speeds) else 0):
        slowest = np.inf
        for speed in speeds[i : i + 5]:
            slowest = min(slowest, speed)
        sustained = max(sustained, slowest)
    return min(_SLOWEST_LIMIT + 1.5 * sustained, _FASTEST_LIMIT)

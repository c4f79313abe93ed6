"""The spells that a drifter spent aground, from their first fix to their last."""

import numpy as np

from seadrift.arrays import Floats, Ints
from seadrift.geo import distance
from seadrift.screening.drift import steps_between
from seadrift.screening.flags import because
from seadrift.screening.grounding import Grounding, find_aground
from seadrift.screening.spells import spells
from seadrift.times import HOUR, to_seconds
from seadrift.tracks import Tracks

_CATCHING_UP, _SAME_BEACH = 3000.0, 1000.0  # metres
_SHIFTING = 48 * HOUR


def find_stops(fixes: Tracks, causal: bool) -> Ints:
    """Ask every two hours what a forecast asks: whether the fixes so far end aground."""
    thinned = fixes.first_in_each(HOUR / 2)
    thin = fixes.where(thinned)
    due = thin.first_in_each(2 * HOUR)
    due[thin.offsets[1:][np.diff(thin.offsets) > 0] - 1] |= not causal
    asked = np.flatnonzero(due)
    track, rows = thin.track_of_row[asked], np.flatnonzero(thinned)[asked]
    found = find_aground(thin, thin.offsets[track], asked + 1)
    reason = np.zeros(len(thinned), np.int8)
    if not found.aground.any():
        return reason

    kinds = np.where(found.by_the_shore, because("stopped by the shore"), because("stopped at sea"))
    seconds, following = to_seconds(fixes.time), np.r_[rows[1:], len(thinned)]
    if causal:
        answer = np.searchsorted(rows, np.arange(len(thinned)), "right") - 1
        held = np.flatnonzero(found.aground[answer])
        held = held[_away(fixes, held, found, answer[held]) <= 2 * found.radius[answer[held]]]
        reason[held] = kinds[answer[held]]
        return reason
    ended = -1
    for a, b in zip(*spells(found.aground, track), strict=True):
        own = fixes.rows(track[a])
        start = own.start + np.searchsorted(seconds[own], seconds[rows[a]] - found.seconds[a])
        stop = min(following[b - 1], own.stop)
        first = _settled(fixes, np.arange(start, rows[a] + 1), found, a)[0]
        last = _settled(fixes, np.arange(max(rows[max(b - 7, a)] - 5, start), stop), found, b - 1)[-1]
        if _was_frozen(fixes, first, last, own.stop, found.by_the_shore[a]):
            continue
        reason[first : last + 1] = kinds[a]
        if own.start <= ended < first and found.by_the_shore[a] and seconds[first] - seconds[ended] <= _SHIFTING:
            between = np.arange(ended, first)
            reason[between] = kinds[a] if _away(fixes, between, found, a).max() <= _SAME_BEACH else reason[between]
        ended = last
    return reason


def _away(fixes: Tracks, rows: Ints, found: Grounding, answer: Ints | int) -> Floats:
    return np.abs(steps_between(found.lon[answer], found.lat[answer], fixes.lon[rows], fixes.lat[rows]))


def _settled(fixes: Tracks, rows: Ints, found: Grounding, answer: int) -> Ints:
    """The rows within the scatter about the place of rest, which leaves out the approach and the departure."""
    away = _away(fixes, rows, found, answer)
    return rows[away <= 3 * np.median(away) + 25]


def _was_frozen(fixes: Tracks, first: int, last: int, stop: int, by_the_shore: bool) -> bool:
    """Whether the feed went stale while the drifter went on, as the leap after it shows."""
    lon, lat = fixes.lon[first : last + 1], fixes.lat[first : last + 1]
    if last + 1 == stop or len(np.unique(lon + 1j * lat)) > (1 if by_the_shore else 4):
        return False
    after = slice(last + 1, min(last + 9, stop))
    return bool(distance(lon[-1], lat[-1], fixes.lon[after], fixes.lat[after]).max() > _CATCHING_UP)

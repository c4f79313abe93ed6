"""Spells out of the drift: aground, ashore before release or after recovery, and the pauses of a passage."""

from itertools import product

import numpy as np

from seadrift.arrays import Bools, Ints
from seadrift.coast import distance_to_land, on_land
from seadrift.geo import SHORTEST_DEGREE, distance
from seadrift.screening.flags import ABOARD, AGROUND, ASHORE, BAD_FIX, FLAG_OF, GOOD, NO_POSITION, because
from seadrift.screening.spells import latest, spells
from seadrift.screening.stops import find_stops
from seadrift.times import HOUR, to_seconds
from seadrift.tracks import Tracks

_SPOT, _QUAY, _OVERLAND, _YARD, _INLAND = 150.0, 500.0, 1000.0, 2000.0, 3000.0  # metres
_AT_REST, _PAUSE = HOUR / 2, HOUR


def find_rests(fixes: Tracks, known: Ints, causal: bool) -> Ints:
    """The reason why each fix is not adrift, or 0, given those that are `known` from the positions."""
    believed, reason = ~np.isin(FLAG_OF[known], (BAD_FIX, NO_POSITION)), np.zeros(len(known), np.int8)
    sound, aboard = fixes.where(believed), FLAG_OF[known[believed]] == ABOARD
    land = on_land(sound.lon, sound.lat)
    found = find_stops(sound, causal)
    found[_not_yet_adrift(sound, aboard, found > 0, causal)] = because("not adrift")
    found[_inland(sound, land)] = because("inland")
    found[aboard] = because("too fast for a current")
    found[_kept_on_land(sound, FLAG_OF[found], land)] = because("not adrift")
    if not causal:
        _fill_pauses(sound, found)
    reason[believed] = found

    # Whatever is carried about may jump as it likes.
    if reason.any():
        jumps, track = np.flatnonzero(known == because("jump")), fixes.track_of_row
        before = latest(believed)[jumps]
        carried = np.isin(FLAG_OF[reason[before]], (ASHORE, ABOARD)) & (track[before] == track[jumps]) & (before >= 0)
        jumps = jumps[carried][on_land(fixes.lon[jumps[carried]], fixes.lat[jumps[carried]])]
        reason[jumps] = because("not adrift")
    return reason


def _not_yet_adrift(fixes: Tracks, aboard: Bools, stopped: Bools, causal: bool) -> Bools:
    """The fixes on or by land that have gone nowhere since the track began, or since a passage ended."""
    track, seconds, ashore = fixes.track_of_row, to_seconds(fixes.time), np.zeros(len(aboard), bool)
    starts, stops = spells(~aboard, track)
    landed = distance_to_land(fixes.lon[starts], fixes.lat[starts], _QUAY) < _QUAY
    for a, b in zip(starts[landed], stops[landed], strict=True):
        lon, lat, waited = fixes.lon[a:b], fixes.lat[a:b], seconds[a:b] - seconds[a]
        gone = np.maximum.accumulate(distance(lon[0], lat[0], lon, lat))
        ashore[a:b] = (gone <= _SPOT) & (waited >= _AT_REST) | (gone <= _QUAY) & stopped[a:b]
        if causal:
            continue
        own = fixes.rows(track[a])
        # Between a passage and the next, or the end, what stays about the harbour was never released.
        if gone[-1] <= _YARD and (b < own.stop or a > own.start or (gone[-1] <= _SPOT and on_land(lon[0], lat[0]))):
            ashore[a:b] = True
        ashore[a : a + latest(ashore[a:b])[-1] + 1] = True
    return ashore


def _kept_on_land(fixes: Tracks, flag: Ints, land: Bools) -> Bools:
    """The fixes that have not left charted land since they were out of the water, or went overland from a beach."""
    if not land.any():
        return land
    since, track = latest(flag != GOOD), fixes.track_of_row
    rows = np.flatnonzero(land & (flag == GOOD) & (since >= 0) & (since >= latest(~land)) & (track[since] == track))
    since = since[rows]
    gone = distance(fixes.lon[since], fixes.lat[since], fixes.lon[rows], fixes.lat[rows])
    kept = np.zeros(len(flag), bool)
    kept[rows] = (flag[since] != AGROUND) | (gone > _OVERLAND)
    return kept


def _fill_pauses(fixes: Tracks, reason: Ints) -> None:
    """A brief spell between time out of the drift and being carried is no drift either."""
    track, seconds, flag = fixes.track_of_row, to_seconds(fixes.time), FLAG_OF[reason]
    for a, b in zip(*spells(flag == GOOD, track), strict=True):
        enclosed = a > 0 and b < len(track) and track[a - 1] == track[b] and flag[b] != AGROUND
        if enclosed and seconds[b - 1] - seconds[a] <= _PAUSE and seconds[b] - seconds[a - 1] <= 6 * _PAUSE:
            reason[a:b] = because("between passages" if ABOARD in (flag[a - 1], flag[b]) else "not adrift")


def _inland(fixes: Tracks, land: Bools) -> Bools:
    """The chart is too coarse for creeks and inlets, so only land with land all around counts."""
    inland = land.copy()
    for east, north, share in product((-1, 0, 1), (-1, 0, 1), (0.4, 1)):
        if not inland.any():
            break
        lon, lat, reach = fixes.lon[inland], fixes.lat[inland], share * _INLAND / SHORTEST_DEGREE
        inland[inland] = on_land(lon + east * reach / np.cos(np.radians(lat)), lat + north * reach)
    return inland

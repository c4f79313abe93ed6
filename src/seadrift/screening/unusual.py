"""Motion that is real, but unlike the drifter's own past, its neighbours' or its forecast.

As in `strays`, a strain over 1 is a verdict.
"""

import numpy as np
from pykdtree.kdtree import KDTree

from seadrift.arrays import Floats, Ints
from seadrift.geo import EQUATOR_RADIUS, distance, wrap_lon
from seadrift.prediction import Prediction
from seadrift.screening.drift import TICK, Drift
from seadrift.screening.flags import because
from seadrift.times import DAY, HOUR, to_seconds
from seadrift.tracks import Tracks

_PAST, _RECENT = round(30 * DAY / TICK), round(2 * DAY / TICK)
_LEAST_PAST = 20  # legs
_SPREADS, _LEAST_CHANGE = 4.0, 0.3  # m/s
_NEAR, _NEIGHBOURS, _LEAST_NEIGHBOURS = 25e3, 6, 3
_RADII, _FIRST_LEAD = 2.0, 3 * HOUR


def find_unusual(fixes: Tracks, spell: Ints, causal: bool) -> tuple[Ints, Floats]:
    """For fixes adrift, the reason that would apply and its strain. `spell` is as in `Drift.of`."""
    drift, track, seconds = Drift.of(fixes, spell), fixes.track_of_row, to_seconds(fixes.time)
    if not len(drift.track):
        return np.zeros(len(track), np.int8), np.zeros(len(track))
    past, near = _against_its_past(drift), _against_neighbours(drift, fixes)
    # A fix is judged by the leg around it or, with nothing after it, by the leg that has just ended.
    tick = ((seconds - TICK if causal else seconds + TICK / 2) // TICK).astype(np.int64)
    leg = drift.at(track, tick + 1) - 1 if causal else np.minimum(drift.at(track, tick), len(drift.track) - 1)
    fits = (drift.track[leg] == track) & (spell[drift.last[leg]] == spell) & (drift.start[leg] < seconds)
    fits &= (leg >= 0) & (seconds - drift.end[leg] <= (DAY if causal else TICK))
    reason = np.where(past >= near, because("unlike its past"), because("unlike its neighbours"))
    return reason[leg], np.maximum(past, near)[leg] * fits


def against_forecast(fixes: Tracks, forecast: Prediction) -> Floats:
    """The distance of each fix from its forecast, in units of twice the 90% radius; 0 where there is none."""
    strain, seconds = np.zeros(len(fixes.time)), to_seconds(fixes.time)
    places = {name: k for k, name in enumerate(fixes.ids)}
    for k, name in enumerate(forecast.ids):
        if name in places:
            rows, leads = fixes.rows(places[name]), forecast.lead_hours * HOUR
            lead = seconds[rows] - to_seconds(forecast.issued[k])
            due = rows.start + np.flatnonzero(within := (lead >= _FIRST_LEAD) & (lead <= leads[-1]))
            course = np.unwrap(forecast.lon[k], period=360), forecast.lat[k], 1e3 * forecast.radius90_km[k]
            lon, lat, radius = (np.interp(lead[within], leads, each) for each in course)
            strain[due] = distance(wrap_lon(lon), lat, fixes.lon[due], fixes.lat[due]) / (_RADII * radius)
    return strain


def _against_its_past(drift: Drift) -> Floats:
    """Its speed against the month before, less the last two days so that an event does not excuse itself."""
    speed = np.abs(drift.velocity)
    a, b = (drift.at(drift.track, drift.tick - ticks) for ticks in (_PAST, _RECENT))
    totals = [np.r_[0, np.cumsum(each)] for each in (speed, speed**2)]
    mean, square = ((total[b] - total[a]) / np.maximum(b - a, 1) for total in totals)
    spread = np.sqrt(np.maximum(square - mean**2, 0))
    return np.maximum(speed - mean, 0) / np.maximum(_SPREADS * spread, _LEAST_CHANGE) * (b - a >= _LEAST_PAST)


def _against_neighbours(drift: Drift, fixes: Tracks) -> Floats:
    """Its velocity against those that set out beside it, as far as they agree with each other."""
    strain = np.zeros(len(drift.track))
    if len(fixes) <= _LEAST_NEIGHBOURS:
        return strain
    lon, lat = np.radians(fixes.lon[drift.first]), np.radians(fixes.lat[drift.first])
    place = EQUATOR_RADIUS * np.c_[np.cos(lat) * np.cos(lon), np.cos(lat) * np.sin(lon), np.sin(lat)]
    points = np.c_[place, drift.tick * EQUATOR_RADIUS]
    found = KDTree(points).query(points, _NEIGHBOURS + 1, distance_upper_bound=_NEAR)[1]
    judged = np.flatnonzero(found[:, _LEAST_NEIGHBOURS] < len(points))
    others = np.append(drift.velocity, complex(np.nan, np.nan))[found[judged]]
    others[found[judged] == judged[:, None]] = complex(np.nan, np.nan)
    middle = np.nanmedian(others.real, axis=1) + 1j * np.nanmedian(others.imag, axis=1)
    spread = np.nanmedian(np.abs(others - middle[:, None]), axis=1)
    strain[judged] = np.abs(drift.velocity[judged] - middle) / (_SPREADS * spread + _LEAST_CHANGE / 1.5)
    return strain

"""Motion that is real, but unlike the drifter's own past, its neighbours' or its forecast.

As in `strays`, a strain over 1 is a verdict.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from seadrift.arrays import Floats, Ints
from seadrift.geo import distance, wrap_lon
from seadrift.prediction import Prediction
from seadrift.screening.drift import TICK, Drift
from seadrift.screening.flags import because
from seadrift.screening.neighbours import LEAST_CHANGE, SPREADS, Legs
from seadrift.times import DAY, HOUR, to_seconds
from seadrift.tracks import Tracks

_PAST, _RECENT = round(30 * DAY / TICK), round(2 * DAY / TICK)
_LEAST_PAST = 20  # legs
_GRAIN = 2.0**-32
_RADII, _FIRST_LEAD = 2.0, 3 * HOUR


@dataclass(frozen=True)
class Motion:
    """What the tracks say one by one, which is all but how their legs compare with their neighbours'."""

    legs: Legs
    past: Floats
    """The strain of each leg against its drifter's past."""
    leg: Ints
    """The one that each fix is judged by, or -1."""

    @classmethod
    def of(cls, fixes: Tracks, spell: Ints, causal: bool) -> Self:
        """For fixes adrift. `spell` is as in `Drift.of`."""
        drift, track, seconds = Drift.of(fixes, spell), fixes.track_of_row, to_seconds(fixes.time)
        legs = Legs(drift.tick, fixes.lon[drift.first], fixes.lat[drift.first], drift.velocity)
        if not len(drift.track):
            return cls(legs, np.zeros(0), np.full(len(track), -1))
        # A fix is judged by the leg around it or, with nothing after it, by the leg that has just ended.
        tick = ((seconds - TICK if causal else seconds + TICK / 2) // TICK).astype(np.int64)
        last = np.searchsorted(drift.track, np.arange(len(fixes)), "right")[track] - 1
        leg = drift.at(track, tick + 1) - 1 if causal else np.minimum(drift.at(track, tick), last)
        fits = (drift.track[leg] == track) & (spell[drift.last[leg]] == spell) & (drift.start[leg] < seconds)
        fits &= seconds - drift.end[leg] <= (DAY if causal else TICK)
        return cls(legs, _against_its_past(drift), np.where(fits, leg, -1))

    def unusual(self, near: Floats) -> tuple[Ints, Floats]:
        """For each fix, the reason that would apply and its strain, given the legs' `against_neighbours`."""
        reason = np.where(self.past >= near, because("unlike its past"), because("unlike its neighbours"))
        return np.append(reason, 0)[self.leg], np.append(np.maximum(self.past, near), 0)[self.leg]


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
    # Whole numbers add exactly, so the tracks that come before leave no trace in the rounding.
    totals = [np.append(0, np.cumsum(np.round(each / _GRAIN).astype(np.int64))) for each in (speed, speed**2)]
    mean, square = (_GRAIN * (total[b] - total[a]) / np.maximum(b - a, 1) for total in totals)
    spread = np.sqrt(np.maximum(square - mean**2, 0))
    return np.maximum(speed - mean, 0) / np.maximum(SPREADS * spread, LEAST_CHANGE) * (b - a >= _LEAST_PAST)

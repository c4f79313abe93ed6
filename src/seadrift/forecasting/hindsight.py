"""`Hindsight`: where the drifters really went, for training and scoring."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from seadrift.arrays import Bools, Floats, Ints, Vectors
from seadrift.forecasting.history import recall
from seadrift.geo import displacement
from seadrift.screening.recent import KEPT
from seadrift.times import DAY, HOUR, to_seconds
from seadrift.tracks import Tracks

_FASTEST = 3.0  # m/s: a buoy that averages more has been picked up


@dataclass(frozen=True)
class Hindsight:
    """The fleet's fixes that still look good once later ones are known. For answers only, never for inputs."""

    fixes: Tracks
    rows: Ints
    """Where they are in the tracks that they came from."""
    seconds: Floats
    path: Vectors
    lon: Floats
    """With no jump at the dateline."""

    @classmethod
    def of(cls, fixes: Tracks) -> Self:
        week = np.flatnonzero(fixes.first_in_each(7 * DAY))
        return cls.trusting(fixes, recall(fixes, week, np.append(week[1:], len(fixes.time)))[1] == KEPT)

    @classmethod
    def trusting(cls, fixes: Tracks, kept: Bools) -> Self:
        good = fixes.where(kept)
        steps = displacement(good.lon[:-1], good.lat[:-1], good.lon[1:], good.lat[1:])
        path, lon = np.append(0, np.cumsum(steps)), np.unwrap(good.lon, period=360)
        return cls(good, np.flatnonzero(kept), to_seconds(good.time), path, lon)

    def moved(self, track: Ints, start: Floats, lon: Floats, lat: Floats, after: Floats) -> Vectors:
        """Metres along the track, from (n,) places at `start` to the drifter `after` (m,) seconds, or NaN."""
        ends = self._along(track, start[:, None] + after, after, self.path)
        origin = self._along(track, start[:, None], np.inf, self.path)
        moved = ends - origin + displacement(lon[:, None], lat[:, None], *self.places(track, start[:, None], np.inf))
        return np.where(np.abs(moved) < _FASTEST * (after + HOUR), moved, np.nan)

    def places(self, track: Ints, seconds: Floats, lead: Floats | float) -> tuple[Floats, Floats]:
        """Where drifters were at (n, m) times; NaN if no fix is near enough to score a forecast of that `lead`."""
        lon, lat = (self._along(track, seconds, lead, degrees).real for degrees in (self.lon, self.fixes.lat))
        return lon, lat

    def _along(self, track: Ints, seconds: Floats, lead: Floats | float, values: Vectors | Floats) -> Vectors:
        found, slack = np.full(seconds.shape, complex(np.nan, np.nan)), np.clip(lead / 8, HOUR / 2, 6 * HOUR)
        order = np.argsort(track, kind="stable")
        tracks, starts = np.unique(track[order], return_index=True)
        for k, cases in zip(tracks, np.split(order, starts)[1:], strict=True):
            rows = self.fixes.rows(k)
            if len(times := self.seconds[rows]) >= 2:
                following = np.clip(np.searchsorted(times, when := seconds[cases]), 1, len(times) - 1)
                nearest = np.minimum(times[following] - when, when - times[following - 1])
                found[cases] = np.where(
                    (nearest >= 0) & (nearest <= slack), np.interp(when, times, values[rows]), np.nan
                )
        return found

"""Particles drifted from the same places through observed and through forecast currents."""

import math
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np

from seadrift.arrays import Bools, Floats, Vectors
from seadrift.currents.series import Series
from seadrift.currents.site import Site
from seadrift.engine import Beaching, Bridge, Particles, Paths, Status, drift_paths
from seadrift.evaluate.currents.trials import Trials
from seadrift.fields import Forcing
from seadrift.geo import distance, move

MOST_BRIDGED = 0.25
"""The share of its time that a true path may spend in the radar's holes."""
CLOUD, CLOUD_WIDTH = 50, 1e3
"""Its particles, and their standard deviation along each axis, in metres."""
_LEAST_TRUSTED = 0.9  # of a true cloud, since what is left of one is no fair sample
_STEP = 600.0


class Drifting(NamedTuple):
    """What is released at each issue time."""

    particles: int
    """The most, from points of the grid. With none, there is no cloud either."""
    cloud: tuple[Floats, Floats]
    beaching: float


class Drift(NamedTuple):
    """One model's particles at one issue time."""

    km: Floats
    """(step,) the sum of their separations from the true paths."""
    paths: int
    stopped: int
    """Those that left the forecast, and are scored where they did."""
    cloud: Floats
    """(2, particle, 1 + step) longitudes and latitudes."""


@dataclass(frozen=True, eq=False)
class Race:
    """The true paths from one issue time: first the cloud's, then those from points of the grid that can be trusted."""

    now: Series
    lon: Floats
    """(particle, 1 + step), like `lat`."""
    lat: Floats
    whole_cloud: Bools
    """Which of the cloud's true paths can be trusted."""
    beaching: float

    @classmethod
    def of(cls, cases: Trials, issue: int, drifting: Drifting) -> Self:
        particles, cloud, beaching = drifting
        series, site = cases.series, Site.of(cases.series)
        now, margin = series[issue : issue + 1], series.steps_in(Bridge().seconds)
        starts = np.flatnonzero(now.observed[0] & cases.points)
        starts = starts[np.linspace(0, len(starts) - 1, min(particles, len(starts))).astype(int)]
        lon, lat = np.append(cloud[0], site.lon.flat[starts]), np.append(cloud[1], site.lat.flat[starts])
        observed = series[max(0, issue - margin) : issue + 1 + cases.steps + margin]
        paths = _paths(observed, lon, lat, now.end, cases.steps, beaching)
        trusted = paths.status[:, -1] <= Status.BEACHED
        trusted &= paths.measures["bridged_hours"][:, -1] <= MOST_BRIDGED * cases.lead_hours[-1]
        kept = trusted | (np.arange(len(lon)) < CLOUD)
        return cls(now, paths.lon[kept], paths.lat[kept], trusted[:CLOUD], beaching)

    @property
    def cloud(self) -> Floats:
        """Like `Drift.cloud`, and blank if too few of its paths can be trusted."""
        shown = self.whole_cloud & (self.whole_cloud.mean() >= _LEAST_TRUSTED)
        return np.where(shown[:, None], [self.lon[:CLOUD], self.lat[:CLOUD]], np.nan)

    def run(self, forecast: Vectors) -> Drift:
        """The currents go from the last observation, or where there is none from the first step, through the rest."""
        now, steps = self.now, len(forecast)
        values = np.concatenate([np.where(now.observed, now.values, forecast[:1]), forecast])
        ahead = replace(now, end=now.end + steps * now.step, values=values)
        paths = _paths(ahead, self.lon[:, 0], self.lat[:, 0], now.end, steps, self.beaching)
        km = distance(paths.lon, paths.lat, self.lon, self.lat)[CLOUD:, 1:] / 1e3
        stopped = int((paths.status[CLOUD:, -1] > Status.BEACHED).sum())
        return Drift(km.sum(axis=0), len(km), stopped, np.array([paths.lon[:CLOUD], paths.lat[:CLOUD]]))


def cloud_round(lon: float, lat: float, seed: int) -> tuple[Floats, Floats]:
    return move(lon, lat, CLOUD_WIDTH * np.random.default_rng(seed).standard_normal(2 * CLOUD).view(complex))


def best_covered(cases: Trials) -> tuple[float, float]:
    """The scored point whose surroundings are most often observed."""
    from scipy.ndimage import gaussian_filter

    site, coverage = Site.of(cases.series), cases.series.observed.mean(axis=0)
    cell = (gaussian_filter(coverage, 3, mode="constant") * (cases.points & (coverage > 0))).argmax()
    return float(site.lon.flat[cell]), float(site.lat.flat[cell])


def _paths(currents: Series, lon: Floats, lat: Floats, start: float, steps: int, beaching: float) -> Paths:
    forcing, every = Forcing(replace(currents.to_field(), patchy=True)), math.ceil(currents.step / _STEP)
    options = {
        "every": every,
        "coast": "reflect",
        "beaching": Beaching(beaching) if beaching else None,
        "bridge": Bridge(),
    }
    return drift_paths(Particles(lon, lat), forcing, start, steps * every, currents.step / every, **options)

"""`Dbscan`: the fixes that are noise among their own drifter's positions and velocities."""

from collections.abc import Mapping
from typing import ClassVar, Self

import numpy as np
from pykdtree.kdtree import KDTree

from seadrift.arrays import Floats
from seadrift.fields import Forcing
from seadrift.learn.contract import Ranges
from seadrift.screening.detector import Arrays, Settings, Verdicts
from seadrift.screening.flags import GOOD, UNUSUAL
from seadrift.screening.paper.states import middle_lon, standardised, states
from seadrift.tracks import Tracks

_LEAST_FIXES = 10  # fewer have no curve in which to find a knee
_LEAST_RADIUS = 1e-6  # standard deviations: anything less is rounding


class Dbscan:
    """Flags fixes far from the rest of their track in position and velocity, with no training.

    Each drifter's radius is at the knee of its sorted distances to the `min_samples`-th nearest fix, itself included.
    """

    DEFAULTS: ClassVar[Settings] = {"min_samples": 3, "fleet_scaling": False, "gap_hours": 48.0}
    RANGES: ClassVar[Ranges] = {"min_samples": (2, 50), "gap_hours": (0.01, 1e6)}
    PRESETS: ClassVar[Mapping[str, Settings]] = {"paper": {"fleet_scaling": True}}

    def __init__(self, settings: Settings, arrays: Arrays | None = None) -> None:
        self.settings, self.track_by_track = settings, not settings["fleet_scaling"]

    def screen(self, fixes: Tracks, forcing: Forcing) -> Verdicts:
        radii = remoteness(fixes, self.settings)
        return Verdicts(np.where(radii > 1, UNUSUAL, GOOD), radii / (1 + radii))

    def fitted(self, tracks: Tracks, forcing: Forcing, seed: int) -> tuple[Self, list[str]]:
        return self, ["This detector needs no training."]

    def arrays(self) -> Arrays:
        return {}


def remoteness(fixes: Tracks, settings: Settings) -> Floats:
    """The radius at which each fix would join a cluster, over its drifter's: above 1 is noise. NaN is not judged."""
    result, min_samples = np.full(len(fixes.time), np.nan), int(settings["min_samples"])
    if not len(result):
        return result
    points = states(fixes, settings["gap_hours"], middle_lon(fixes.lon))
    known = np.isfinite(points[:, 2])
    if settings["fleet_scaling"]:
        points = standardised(points)
    for rows in map(fixes.rows, range(len(fixes))):
        chosen = rows.start + np.flatnonzero(known[rows])
        if len(chosen) < max(_LEAST_FIXES, min_samples):
            continue
        own = points[chosen]
        if not settings["fleet_scaling"]:
            own[:, 0] = np.unwrap(fixes.lon[chosen], period=360.0)
            own = standardised(own)
        core, joining = radii_needed(own, min_samples)
        result[chosen] = joining / max(knee(core), _LEAST_RADIUS)
    return result


def radii_needed(points: Floats, min_samples: int) -> tuple[Floats, Floats]:
    """The least radius at which DBSCAN makes each point a core, and the least at which it is not noise.

    One search for neighbours gives both. Listing every neighbourhood would take quadratic memory on a moored buoy.
    """
    places, place_of, counts = np.unique(points, axis=0, return_inverse=True, return_counts=True)
    copies = np.repeat(np.arange(len(places)), np.minimum(counts, min_samples))  # more only slow the tree
    distances, nearest = KDTree(places[copies]).query(places, min_samples)
    core = distances[:, -1]
    joining = np.maximum(distances, core[copies[nearest]]).min(axis=1)
    return core[place_of.ravel()], joining[place_of.ravel()]


def knee(distances: Floats) -> float:
    """Where their sorted curve turns upward, by Kneedle. If it never does, the largest, which leaves no noise."""
    from kneed import KneeLocator

    curve = np.sort(distances)
    if curve[-1] - curve[0] < _LEAST_RADIUS:
        return float(curve[-1])
    found = KneeLocator(np.arange(len(curve)), curve, curve="convex", direction="increasing").knee
    return float(curve[-1 if found is None else found])

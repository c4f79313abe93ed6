"""A drifter's velocity against those of the drifters around it: the one test that needs other tracks."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np
from pykdtree.kdtree import KDTree

from seadrift.arrays import Bools, Floats, Ints, Vectors
from seadrift.geo import EQUATOR_RADIUS

SPREADS, LEAST_CHANGE = 4.0, 0.3  # m/s
_NEAR, _NEIGHBOURS, _LEAST_NEIGHBOURS = 25e3, 6, 3
_SEASON = 480  # ticks


class Legs(NamedTuple):
    """As in `Drift`, with the place where each set out."""

    tick: Ints
    lon: Floats
    lat: Floats
    velocity: Vectors

    @classmethod
    def join(cls, parts: Sequence[Self]) -> Self:
        return cls(*map(np.concatenate, zip(*parts, strict=True)))

    @property
    def season(self) -> Ints:
        """Each is searched by itself, so that a cluster can share them out and still break ties the same way."""
        return self.tick // _SEASON

    def where(self, chosen: Bools | Ints) -> Self:
        return type(self)(self.tick[chosen], self.lon[chosen], self.lat[chosen], self.velocity[chosen])


def against_neighbours(legs: Legs) -> Floats:
    """The strain of each leg against those that set out beside it, as far as they agree with each other."""
    strain, season = np.zeros(len(legs.tick)), legs.season
    order = np.argsort(season, kind="stable")
    for own in np.split(order, np.flatnonzero(np.diff(season[order])) + 1):
        # With too few drifters at any one time there are no neighbours, and waking the tree's threads is costly.
        if np.bincount(legs.tick[own] % _SEASON).max(initial=0) > _LEAST_NEIGHBOURS:
            strain[own] = _in_season(legs.where(own))
    return strain


def _in_season(legs: Legs) -> Floats:
    strain, lon, lat = np.zeros(len(legs.tick)), np.radians(legs.lon), np.radians(legs.lat)
    from_axis = np.cos(lat)
    points = EQUATOR_RADIUS * np.column_stack(
        [from_axis * np.cos(lon), from_axis * np.sin(lon), np.sin(lat), legs.tick]
    )
    found = KDTree(points).query(points, _NEIGHBOURS + 1, distance_upper_bound=_NEAR)[1]
    judged = np.flatnonzero(found[:, _LEAST_NEIGHBOURS] < len(points))
    if not len(judged):
        return strain
    others = np.append(legs.velocity, complex(np.nan, np.nan))[found[judged]]
    others[found[judged] == judged[:, None]] = complex(np.nan, np.nan)
    middle = _medians(others.real) + 1j * _medians(others.imag)
    spread = _medians(np.abs(others - middle[:, None]))
    strain[judged] = np.abs(legs.velocity[judged] - middle) / (SPREADS * spread + LEAST_CHANGE / 1.5)
    return strain


def _medians(rows: Floats) -> Floats:
    """Of the numbers in each row. On short rows, `np.nanmedian` takes several times as long."""
    ranked, known, row = np.sort(rows), np.count_nonzero(~np.isnan(rows), axis=1), np.arange(len(rows))
    return (ranked[row, (known - 1) // 2] + ranked[row, known // 2]) / 2

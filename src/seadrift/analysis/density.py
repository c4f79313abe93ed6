"""How thickly the particles lie: at one time, or on average over a run."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Self

import numpy as np
import shapely
from contourpy import FillType, contour_generator
from scipy.ndimage import gaussian_filter

from seadrift.analysis.counting import Counts
from seadrift.analysis.summary import Summary
from seadrift.analysis.tally import afloat, amounts
from seadrift.arrays import Floats
from seadrift.coast import on_land
from seadrift.coast.shapes import mended
from seadrift.engine.particles import Snapshot, Status
from seadrift.geo import ECCENTRICITY_SQUARED, EQUATOR_RADIUS, SHORTEST_DEGREE, wrap_lon

if TYPE_CHECKING:
    from seadrift.coast.custom import Coastline

PERCENTS = (99, 90, 75, 50)
"""What the contours hold, in the order in which they are drawn."""

_WIDTHS = 2.0 ** (np.arange(10) / 2)  # of the kernel, in cells
_POINTS_A_SNAPSHOT = 1 << 14  # what a small release is filled out to, along its paths
_TICKS_A_SECOND = 64  # times in whole ticks add up exactly, and so in any order
_GOLDEN = (math.sqrt(5) - 1) / 2


@dataclass(frozen=True, eq=False)
class DensityGrid:
    lon_edges: Floats
    """They ascend from within -180..180, so they pass 180 across the dateline."""
    lat_edges: Floats
    shares: Floats
    """Of the whole release, afloat in each cell, on (row, column)."""
    smoothing_km: float
    """The standard deviation of the kernel, or 0 for plain counts."""

    @property
    def centres(self) -> tuple[Floats, Floats]:
        return (self.lon_edges[1:] + self.lon_edges[:-1]) / 2, (self.lat_edges[1:] + self.lat_edges[:-1]) / 2

    @cached_property
    def cell_km2(self) -> Floats:
        """On (row, column), exact on WGS84."""
        e, sine = math.sqrt(ECCENTRICITY_SQUARED), np.sin(np.radians(self.lat_edges))
        from_equator = (1 - e**2) / 2 * (sine / (1 - (e * sine) ** 2) + np.arctanh(e * sine) / e)
        return (EQUATOR_RADIUS / 1e3) ** 2 * np.outer(np.diff(from_equator), np.radians(np.diff(self.lon_edges)))

    @cached_property
    def per_km2(self) -> Floats:
        return self.shares / self.cell_km2

    def level(self, percent: float) -> float:
        """The density at the edge of the smallest region that holds `percent` of what is afloat."""
        density, held = self._ranked
        return float(density[np.searchsorted(held, percent / 100 * held[-1])]) if len(held) else 0.0

    @cached_property
    def _ranked(self) -> tuple[Floats, Floats]:
        """The densities from the highest down, and the running total of their shares."""
        density, shares = self.per_km2[self.shares > 0], self.shares[self.shares > 0]
        order = np.argsort(-density)
        return density[order], np.cumsum(shares[order])

    def area_km2(self, percent: float) -> float:
        return float(self.cell_km2[self.per_km2 >= self.level(percent)].sum())

    def region(self, percent: float) -> shapely.Geometry:
        """That region, in the grid's longitudes. It is empty if nothing is afloat."""
        if not (level := self.level(percent)):
            return shapely.Polygon()
        if not self.smoothing_km:
            rows, columns = np.nonzero(self.per_km2 >= level)
            corners = [
                edges[at + k] for k in (0, 1) for edges, at in ((self.lon_edges, columns), (self.lat_edges, rows))
            ]
            return mended([shapely.coverage_union_all(shapely.box(*corners))])[0]
        edges = self.lon_edges, self.lat_edges
        lon, lat = (np.r_[edge[0], middles, edge[-1]] for edge, middles in zip(edges, self.centres, strict=True))
        contours = contour_generator(lon, lat, np.pad(self.per_km2, 1, "edge"), fill_type=FillType.OuterOffset)
        areas = [
            np.split(points, offsets[1:-1]) for points, offsets in zip(*contours.filled(level, np.inf), strict=True)
        ]
        return shapely.union_all(mended([shapely.Polygon(outer, holes) for outer, *holes in areas]))


class Presence(Summary):
    """Counts what is afloat of `count` particles at the time `seconds`, or with None, over the whole run."""

    def __init__(self, counts: Counts, seconds: float | None, count: int) -> None:
        self._counts, self._seconds = counts, seconds
        self._filled_out = seconds is None and count <= _POINTS_A_SNAPSHOT
        self._before: Snapshot | None = None
        self._elapsed, self._seen = 0.0, 0

    @property
    def divisible(self) -> bool:
        return not self._filled_out

    def begin(self, part: range, released: Floats) -> None:
        self._first, self._released = part.start, released

    def end(self) -> None:
        del self._released
        self._before = None

    def merge(self, later: Self) -> None:
        self._counts.merge(later._counts)
        self._elapsed = later._elapsed

    def add(self, snapshot: Snapshot) -> None:
        if self._seconds is None:
            if self._before:
                self._add_between(self._before, snapshot)
            self._before = snapshot
        elif abs(snapshot.seconds - self._seconds) < 1e-3:
            chosen = np.flatnonzero(afloat(snapshot))
            self._counts.add(
                snapshot.lon[chosen], snapshot.lat[chosen], self._first + chosen, amounts(snapshot)[chosen]
            )

    def grid(self, total: float, coast: bool, coastline: "Coastline | None") -> DensityGrid:
        """Call it once. With `coast`, the smoothing puts nothing on land."""
        counts = self._counts
        counts.square()
        width = 0.0 if counts.cell_km else _best_width(counts.values)
        counts.pad(math.ceil(3 * width) + 1)
        shares = counts.values.sum(axis=0) / total / (self._elapsed or 1.0)
        lat, lon = ((counts.first[k] + np.arange(shares.shape[k] + 1)) * counts.size[k] for k in (0, 1))
        lon += wrap_lon(lon[0]) - lon[0]
        if width:
            ashore = coastline.on_land if coastline else on_land
            east, north = (lon[1:] + lon[:-1]) / 2, (lat[1:] + lat[:-1])[:, None] / 2
            land = coast & ashore(east, north) & (shares == 0)
            shares = _spread(shares, width, ~land * np.cos(np.radians(north)))
        return DensityGrid(lon, lat, shares, width * counts.cell_metres / 1e3)

    def _add_between(self, before: Snapshot, after: Snapshot) -> None:
        """Share each particle's time afloat among points on its way, so that a quick cloud leaves no beads."""
        self._elapsed += abs(after.seconds - before.seconds)
        self._seen += 1
        was, now = afloat(before), afloat(after)
        chosen = np.flatnonzero(was | now | ((before.status == Status.WAITING) & (after.status > Status.WAITING)))
        new = before.status[chosen] == Status.WAITING
        since = np.where(new, self._released[chosen], before.seconds)
        seconds = np.abs(np.where(now[chosen], after.seconds, after.stopped[chosen]) - since)
        lon, lat = after.lon[chosen], after.lat[chosen]
        east, north = np.nan_to_num([wrap_lon(before.lon[chosen] - lon), before.lat[chosen] - lat])
        points, numbers = 1, self._first + chosen
        if self._filled_out:
            self._counts.square()
            reach = np.hypot(east * np.cos(np.radians(lat)), north).max(initial=0) * SHORTEST_DEGREE
            points = math.ceil(min(2 * reach / self._counts.cell_metres, _POINTS_A_SNAPSHOT / (len(chosen) or 1))) or 1
        else:
            seconds = np.rint(seconds * _TICKS_A_SECOND) / _TICKS_A_SECOND
        back = ((np.arange(points)[:, None] + (numbers + self._seen) * _GOLDEN % 1) / points).astype(float)
        amount = np.tile(amounts(after)[chosen] * seconds / points, points)
        some = amount > 0
        lon, lat = (lon + back * east).ravel(), (lat + back * north).ravel()
        self._counts.add(lon[some], lat[some], np.tile(numbers, points)[some], amount[some])


def _blurred(values: Floats, width: float) -> Floats:
    return gaussian_filter(values, width, mode="constant", truncate=3.0)


def _best_width(halves: Floats) -> float:
    """Least-squares cross-validation: the width at which one half of the particles best predicts the other."""
    if not halves.any(axis=(1, 2)).all():
        return float(_WIDTHS[1])
    first, second = (np.pad(half / half.sum(), 16) for half in halves)
    # Unweighted, the peak at the release would decide, and leave the outskirts ragged.
    rough = _blurred(first + second, 6.0)
    weights = (rough + 1e-3 * rough.max()) ** -0.5
    errors: list[float] = []
    for width in _WIDTHS:
        misses = (_blurred(first, width) - second) ** 2 + (_blurred(second, width) - first) ** 2
        errors.append(float(np.sum(weights * misses)))
        if errors[-1] > min(errors):
            break
    return float(_WIDTHS[np.argmin(errors)])


def _spread(shares: Floats, width: float, water: Floats) -> Floats:
    """Each cell's share goes to the cells around it, by their area of `water`, and none is lost."""
    kept = _blurred(water, width)
    return water * _blurred(np.divide(shares, kept, out=np.zeros_like(shares), where=water > 0), width)

"""`Trials`: the issue times and the cells on which every model of currents is scored."""

from collections import Counter
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from pykdtree.kdtree import KDTree

from seadrift.analysis.clouds import unit_vectors
from seadrift.arrays import Bools, Floats, Ints, Vectors
from seadrift.currents.issuing import recall
from seadrift.currents.series import GAP, Series
from seadrift.currents.site import Site
from seadrift.errors import SeadriftError
from seadrift.evaluate.currents.splits import slots_of
from seadrift.geo import distance
from seadrift.registry import Model
from seadrift.times import DAY, HOUR, clock, parse_time, to_seconds
from seadrift.wording import printable

RECENT = 7 * DAY
"""A point is scored only if it was observed this recently, as otherwise no simple forecast exists for it."""
_LEAST_BLOCK = 4 * DAY  # about as long as a spell of weather
_CANDIDATES = 9  # the nearest on a sphere, among which are the five nearest on the ellipsoid


@dataclass(frozen=True, eq=False)
class Trials:
    series: Series
    issues: Ints
    """Indices of the series's times."""
    steps: int
    points: Bools
    """On (row, column), those that may be scored."""
    left_out: dict[str, int]

    @classmethod
    def of(cls, series: Series, wanted: Floats, horizon: float, points: Bools) -> Self:
        """Those of the `wanted` issue times, in seconds, that have a past to go on and something to score."""
        every = cls(series, np.unique(slots_of(series, wanted)), series.steps_in(horizon), points, {})
        faults = [every._fault(issue) for issue in every.issues]
        left_out = dict(Counter(filter(None, faults)))
        if all(faults):
            reasons = "".join(f", {count:,} {fault}" for fault, count in left_out.items())
            raise SeadriftError(
                f"No forecast of {horizon / HOUR:g} h can be scored, as the series from {clock(series.time[0])} to "
                f"{clock(series.time[-1])} is too short or empty ({len(faults):,} issue times{reasons}); give a longer "
                "series, fewer --hours or an earlier --train-until."
            )
        return replace(every, issues=every.issues[[not fault for fault in faults]], left_out=left_out)

    @property
    def issued(self) -> Floats:
        return self.series.seconds[self.issues]

    @property
    def lead_hours(self) -> Floats:
        return np.arange(1, self.steps + 1) * self.series.step / HOUR

    @property
    def block_days(self) -> float:
        return max(_LEAST_BLOCK, 2 * self.steps * self.series.step) / DAY

    @property
    def blocks(self) -> Ints:
        """Which block of days each issue time is in, numbered without gaps."""
        return np.unique((self.issued - self.issued[0]) // (self.block_days * DAY), return_inverse=True)[1]

    def past(self, issue: int, memory: float) -> Series:
        """A copy, through which a model can neither reach the future nor change another's past."""
        past = recall(self.series[: issue + 1], memory)
        return replace(past, values=past.values.copy())

    def truth(self, issue: int) -> Vectors:
        """(step, row, column), with gaps wherever nothing is to be scored."""
        known = recall(self.series[: issue + 1], RECENT).observed.any(axis=0)
        return np.where(known & self.points, self.series.values[issue + 1 : issue + 1 + self.steps], GAP)

    def check_unseen(self, label: str, model: Model) -> None:
        """Refuse a model that has learned from the answers."""
        if (seen := has_learned(model, self.issued, self.issued + self.steps * self.series.step)).any():
            until = model.training["last"]
            raise SeadriftError(
                f"The model {printable(label)} has already learned from {seen.sum():,} of the {len(seen):,} forecasts' "
                f"periods, so its score would flatter it; score later times with --train-until {until}."
            )

    def _fault(self, issue: int) -> str | None:
        if issue + self.steps >= len(self.series):
            return "too near the end"
        if issue < 0:
            return "before the start"
        try:
            return None if np.isfinite(self.truth(issue)).any() else "with nothing observed to score"
        except SeadriftError:
            return "with too little past"


def learned_span(model: Model) -> tuple[float, float]:
    """The first and last seconds of the currents that it has learned from, or NaN."""
    if not (model.training and model.forecaster.arrays()):
        return np.nan, np.nan
    first, last = (float(to_seconds(parse_time(model.training[end]))) for end in ("first", "last"))
    return first, last


def has_learned(model: Model, issued: Floats | float, end: Floats | float) -> Bools:
    """Whether its training held any of the currents that it is to forecast."""
    first, last = learned_span(model)
    return np.less(issued, last) & np.greater_equal(end, first)


def nearest_points(series: Series, lon: Floats, lat: Floats) -> Bools:
    """On (row, column). A place that is further from the grid than its points are from each other is refused."""
    site, chosen = Site.of(series), np.zeros(series.shape, bool)
    cells, apart = _nearest_first(site, lon, lat)
    spacing = _nearest_first(site, site.lon.flat[cells[:, 0]], site.lat.flat[cells[:, 0]])[1][:, :5].max(axis=1)
    if (off := ~(apart[:, 0] <= spacing)).any():
        raise SeadriftError(
            f"The point {lon[off][0]:g}, {lat[off][0]:g} is off the grid ({site}); "
            "check that the longitude comes first."
        )
    chosen.flat[cells[:, 0]] = True
    return chosen


def _nearest_first(site: Site, lon: Floats, lat: Floats) -> tuple[Ints, Floats]:
    """(places, a few): the flat indices of the points nearest to each place, and the metres to them."""
    placed = np.flatnonzero(np.isfinite(site.lon + site.lat))
    tree = KDTree(unit_vectors(site.lon.flat[placed], site.lat.flat[placed]).astype(float))
    found = tree.query(unit_vectors(*np.nan_to_num([lon, lat]).astype(float)), min(_CANDIDATES, len(placed)))[1]
    cells = np.sort(placed[found.reshape(len(lon), -1)], axis=1)
    apart = distance(lon[:, None], lat[:, None], site.lon.flat[cells], site.lat.flat[cells])
    order = np.argsort(apart, axis=1, kind="stable")
    return np.take_along_axis(cells, order, 1), np.take_along_axis(apart, order, 1)

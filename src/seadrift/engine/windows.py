"""Reading only the region and hours of a field that some points need."""

import math

import numpy as np

from seadrift.arrays import Floats, Ints
from seadrift.engine.gaps import GapRule
from seadrift.engine.kernels.layout import NO_GAPS, NO_MESH, Grid, Window
from seadrift.engine.regions import Region, geometry_of
from seadrift.fields import Field
from seadrift.times import DAY, to_seconds

WINDOW_BYTES = 32 << 20
"""A window is larger only when one step's slices are."""

_ALWAYS = np.array([-1e18, 1e18])
_WORTH_DIVIDING = 1 << 18  # points in a slice
_DISTRICT = 5.0  # degrees
_MARGIN_SPEED = 1.0  # m/s; only a first guess, as a window that proves too small is widened

NO_WINDOW = Window(Grid(0.0, 0.0, 1.0, 1.0, 0.0, 0, 0), NO_MESH, NO_GAPS, NO_GAPS.estimates, _ALWAYS, 0, 0, 0, 0)
"""Stands for an absent field."""


def slices_that_fit(region: Region) -> int:
    return max(WINDOW_BYTES // max(8 * region.size, 1), 2)


class WindowReader:
    """Cuts windows from one field, with all that its `rule` needs to fill gaps."""

    def __init__(self, field: Field, rule: GapRule | None = None) -> None:
        self.field, self._geometry, self.rule = field, geometry_of(field), rule or GapRule(field)
        self.grid = self._geometry.grid
        self.seconds = _ALWAYS if field.time is None else to_seconds(field.time)

    def region(self, lon: Floats, lat: Floats, metres: float = 0.0) -> Region:
        """The points of the grid about every cell within `metres` of the positions."""
        return self._geometry.region(lon, lat, metres, math.floor(max(self.rule.cells)))

    def apart(self, lon: Floats, lat: Floats, points: Ints) -> list[Ints]:
        """The points by district if they are so scattered that this halves the reading, or else as one group."""
        if len(points) < 2 or math.prod(self.field.shape) <= _WORTH_DIVIDING:
            return [points]

        def size(some: Ints) -> int:
            return self.region(lon[some], lat[some], _MARGIN_SPEED * DAY).size

        if (together := size(points)) <= _WORTH_DIVIDING:
            return [points]
        district = (lon[points] % 360 // _DISTRICT * 100 + (lat[points] + 90) // _DISTRICT).astype(np.int16)
        order = np.argsort(district, kind="stable")
        groups = np.split(points[order], np.flatnonzero(np.diff(district[order])) + 1)
        return groups if 2 * sum(map(size, groups)) < together else [points]

    def slices(self, since: float, until: float) -> range:
        """The time slices that bracket a period, or the nearest."""
        first = max(int(np.searchsorted(self.seconds, since, "right")) - 1, 0)
        return range(first, min(int(np.searchsorted(self.seconds, until)) + 1, len(self.seconds)))

    def read(self, slices: range, region: Region) -> Window:
        if reach := self.rule.seconds:
            slices = self.slices(self.seconds[slices[0]] - reach, self.seconds[slices[-1]] + reach)
        rows, columns, count = region.rows, region.columns, self.field.shape[1]
        when = slice(0, 1) if self.field.time is None else slice(slices.start, slices.stop)
        values = self.field.read(when, slice(rows.start, rows.stop), slice(columns.start, min(columns.stop, count)))
        if columns.stop > count:
            beyond = self.field.read(when, slice(rows.start, rows.stop), slice(0, columns.stop - count))
            values = np.concatenate([values, beyond], axis=2)
        values, seconds = np.require(values, np.float32, ["C", "W", "E"]), self.seconds[slices.start : slices.stop]
        mesh, gaps = self._geometry.mesh(region, self.rule.to_the_shore), self.rule.gaps(values, region)
        by_point = values.reshape(len(values), -1, 2)
        return Window(self.grid, mesh, gaps, by_point, seconds, rows.start, columns.start, *values.shape[1:3])


class MovingWindow:
    """Keeps in memory the part of a field that a run needs next."""

    def __init__(self, reader: WindowReader) -> None:
        self.window = NO_WINDOW
        self._reader = reader
        self._speed = _MARGIN_SPEED
        self._period = (math.inf, -math.inf)
        self._loaded_at = math.nan

    def covers(self, now: float, soon: float) -> bool:
        return self._period[0] <= min(now, soon) and max(now, soon) <= self._period[1]

    def load(self, lon: Floats, lat: Floats, now: float, soon: float, end: float) -> None:
        """Read about the positions, from `now` to at least `soon`, and on toward `end` as far as is worth while.

        A second load for the same `now` means that a particle outran the first, so it doubles the margin.
        """
        self._speed *= 2 if now == self._loaded_at else 1
        self._loaded_at = now
        reader, self.window = self._reader, NO_WINDOW
        ahead = min(abs(end - now), DAY)
        region = reader.region(lon, lat, self._speed * max(ahead, abs(soon - now)))
        needed = reader.slices(min(now, soon), max(now, soon))
        wanted = reader.slices(*sorted((now, now + math.copysign(ahead, soon - now))))
        extra = max(min(len(wanted), slices_that_fit(region)) - len(needed), 0)
        slices = range(needed.start, needed.stop + extra) if soon > now else range(needed.start - extra, needed.stop)
        self.window = reader.read(slices, region)
        # No other window would know more about the times beyond the field's own.
        since = reader.seconds[slices[0]] if slices.start else -math.inf
        self._period = (since, reader.seconds[slices[-1]] if slices.stop < len(reader.seconds) else math.inf)

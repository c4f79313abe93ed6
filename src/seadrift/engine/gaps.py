"""What a field's gaps are, and how far from its values they may be filled."""

import math
from dataclasses import dataclass
from typing import Literal
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from seadrift import coast
from seadrift.arrays import Bools, Floats
from seadrift.engine.kernels.layout import CUT_OFF, ESTIMABLE, NO_GAPS, Gaps
from seadrift.engine.regions import Region, geometry_of
from seadrift.fields import Field
from seadrift.times import HOUR

Kind = Literal["radar", "coast", "basin"]

_PATCH = 1024  # points along a side of the part of a grid that shows what kind of field it is
_MOST_FLICKER = 0.02  # of the wet points; tidal flats dry out, but radar coverage changes far more
_SHORE_CELLS, _SHORE_METRES = 2, (5e3, 50e3)  # a model's coast is no farther than this from the real one
_FILL_METRES, _FILL_CELLS = 50e3, (2.5, 16.0)  # how far a model's values are carried toward the real shore
_OPEN_SEA = 3  # beside `ESTIMABLE` and `CUT_OFF`

_KINDS: WeakKeyDictionary[Field, Kind] = WeakKeyDictionary()
_POINT_KINDS: WeakKeyDictionary[Field, NDArray[np.int8]] = WeakKeyDictionary()


@dataclass(frozen=True)
class Bridge:
    """How far from an observation a radar's hole may be filled."""

    seconds: float = 6 * HOUR
    metres: float = 10e3


def kind_of(field: Field) -> Kind:
    """Judged from the points that are blank at its first, middle and last times.

    Gaps that come and go are a radar's holes. Lasting ones are land: a real coast's, or else an idealised basin's.
    """
    if field not in _KINDS:
        _KINDS[field] = "radar" if field.patchy else "coast" if field.triangles is not None else _judge(field)
    return _KINDS[field]


def blanks(field: Field, rows: slice = slice(None), columns: slice = slice(None)) -> Bools:
    """On (time, row, column), at the first, middle and last times. What was cut off is not blank."""
    blank = np.isnan(field.glimpses(rows, columns)[..., 0])
    return blank if field.kept is None else blank & field.kept[rows, columns]


def _judge(field: Field) -> Kind:
    patch = tuple(slice(first := max(size - _PATCH, 0) // 2, first + _PATCH) for size in field.shape)
    blank = blanks(field, *patch)
    dry = np.logical_and.reduce(blank)
    if field.patchy is None and np.sum(blank.any(axis=0) & ~dry) > _MOST_FLICKER * np.sum(~dry):
        return "radar"
    if dry.shape != field.shape or not dry.any():
        return "coast"  # a grid this large is real, even if its middle is open sea
    lon, lat = (each[dry][:: 1 + dry.sum() // _PATCH] for each in field.points)
    return "coast" if _near_shore(field, lon, lat).any() else "basin"


def _near_shore(field: Field, lon: Floats, lat: Floats) -> Bools:
    reach = float(np.clip(_SHORE_CELLS * max(geometry_of(field).spacing), *_SHORE_METRES))
    near = coast.on_land(lon, lat)
    near[~near] = coast.distance_to_land(lon[~near], lat[~near], reach) < reach
    return near


class GapRule:
    """Fills a radar's holes, given a `bridge`, and with `to_the_shore`, the water that a model leaves dry.

    Only a `current` can be a radar's.
    """

    def __init__(
        self, field: Field, bridge: Bridge | None = None, to_the_shore: bool = False, current: bool = True
    ) -> None:
        self._field, spacing = field, np.array(geometry_of(field).spacing)
        radar = current and bool(bridge or to_the_shore) and kind_of(field) == "radar"
        self.holes, self.to_the_shore = radar and bridge is not None, to_the_shore and not radar
        self.seconds, cells = 0.0, np.zeros(2)
        if radar and bridge:
            self.seconds, cells = bridge.seconds, np.minimum(bridge.metres / spacing, _FILL_CELLS[1])
        elif self.to_the_shore and math.isfinite(spacing[0]):
            cells = np.clip(_FILL_METRES / spacing, *_FILL_CELLS)
        self.cells = float(cells[0]), float(cells[1])
        """The reach of an estimate, in rows and in columns."""

    def gaps(self, values: NDArray[np.float32], region: Region) -> Gaps:
        field = self._field
        if not (self.holes or self.to_the_shore or field.kept is not None):
            return NO_GAPS
        points = np.ix_(np.array(region.rows), np.array(region.columns) % field.shape[1])
        if self.to_the_shore:
            kinds = self._by_the_shore(points, np.logical_or.reduce(np.isnan(values[..., 0])))
        else:
            kinds = np.full(values.shape[1:3], ESTIMABLE * self.holes, np.int8)
        if field.kept is not None:
            kinds[~field.kept[points]] = CUT_OFF
        estimates = np.zeros((len(values), kinds.size, 2), np.float32)
        return Gaps(kinds.ravel(), estimates, *self.cells, float(self.seconds), self.holes)

    def _by_the_shore(self, points: tuple[NDArray[np.intp], ...], blank: Bools) -> NDArray[np.int8]:
        """Each blank point is looked up on the shoreline once."""
        if (known := _POINT_KINDS.get(self._field)) is None:
            known = _POINT_KINDS[self._field] = np.zeros(self._field.shape, np.int8)
        j, i = np.nonzero(blank & (known[points] == 0))
        new = points[0].ravel()[j], points[1].ravel()[i]
        if len(j):
            near = _near_shore(self._field, *(each[new] for each in self._field.points))
            known[new] = np.where(near, ESTIMABLE, _OPEN_SEA)
        return np.where(blank, known[points], 0).astype(np.int8)

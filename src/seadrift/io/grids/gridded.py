"""A NetCDF file or xarray dataset as a source of lazily read fields."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import TYPE_CHECKING, Self

import numpy as np
from numpy.typing import NDArray

from seadrift.arrays import Vectors
from seadrift.errors import SeadriftError
from seadrift.fields import Field
from seadrift.io import cf
from seadrift.io.files import damaged
from seadrift.io.grids.cutting import dates_within
from seadrift.io.grids.grid import Grid
from seadrift.io.grids.layout import Layout
from seadrift.io.grids.projections import GIVEN
from seadrift.io.grids.radar import says_radar
from seadrift.io.grids.stored import Reader, with_time_units
from seadrift.io.grids.vectors import vector_reader
from seadrift.io.grids.velocities import Pair
from seadrift.io.grids.zero_land import with_zeros_as_land
from seadrift.io.units import in_usual_units
from seadrift.times import iso

if TYPE_CHECKING:
    import xarray as xr

_NEAR_SURFACE = 5.0


@dataclass(frozen=True)
class Reading:
    """A field, how it was understood, and what its user should know."""

    field: Field
    understood: dict[str, str]
    notes: tuple[str, ...]


@dataclass(frozen=True)
class Gridded:
    dataset: xr.Dataset
    path: str = ""
    lenient: bool = False
    """Whether an impossible value is a hole, and not an error."""
    dates: tuple[np.datetime64 | None, np.datetime64 | None] = None, None
    """The first and last that will be used. Notes say nothing of gaps beyond them."""

    @property
    def name(self) -> str:
        return self.path or "The dataset"

    def told(self, pair: Pair) -> Self:
        """With the projection and the time units that the user gave."""
        if not (pair.projection or pair.time_units):
            return self
        dataset = with_time_units(self.dataset, pair.time_units)
        dataset = dataset.assign_attrs({GIVEN: pair.projection}) if pair.projection else dataset
        return replace(self, dataset=dataset)

    def layout(self, pair: Pair) -> Layout:
        if pair not in self._layouts:
            self._layouts[pair] = Layout.of_pair(self.told(pair).dataset, pair, self.name)
        return self._layouts[pair]

    def read(
        self, role: str, terms: Sequence[tuple[float, Pair]], depth: float | None = None, units: str | None = None
    ) -> Reading:
        """The weighted sum of some pairs of variables, as a field. `units` overrides the file's."""
        pair = terms[0][1]
        layout, parts = self.layout(pair), []
        for sign, each in terms:
            own = self.layout(each)
            if own.dims != layout.dims:
                raise SeadriftError(f"{self.name} has {pair.first} and {each.first} on different grids; keep one.")
            at_level = partial(vector_reader, own, role, each, units, self.lenient)
            parts.append((sign, own.turned(own.at_depth(at_level, depth, role == "wind"), role, each)))

        def read(*window: slice) -> Vectors:
            total = parts[0][1](*window)
            total *= np.complex64(parts[0][0])  # a complex product makes both components NaN where either is
            for sign, part in parts[1:]:
                total += part(*window) * np.complex64(sign)
            return total

        notes = self._time_notes(layout, role)
        others = (f"{'plus' if sign > 0 else 'less'} ({each})" for sign, each in terms[1:])
        understood = {
            "variables": " ".join([layout.meaning(role, pair), *others]),
            "units": units or cf.units_of(self.dataset.variables[pair.first]),
        } | layout.described(depth, role == "wind")
        if role == "current" and layout.metres is not None and layout.metres.min() > (depth or 0.0) + _NEAR_SURFACE:
            notes.append(f"{self.name} has no level above {layout.metres.min():g} m, so that level is used.")
        field = self._field(layout, read)
        unmasked = role != "wind" and field.patchy is None
        return Reading(with_zeros_as_land(field) if unmasked else field, understood, tuple(notes))

    def read_scalar(self, quantity: str, name: str) -> Reading:
        """A variable at the surface. Impossible values are holes."""
        layout, variable = Layout.of_scalar(self.dataset, name, self.name), self.dataset.variables[name]
        units, owner = cf.units_of(variable), f"{self.name}: {name}"
        in_usual_units(quantity, np.empty(0, variable.dtype), units, owner)  # refuses now what could never be read
        surface = layout.at_depth(lambda k: layout.values(0, k, layout.wet(k)), None, False)

        def read(*window: slice) -> Vectors:
            return in_usual_units(quantity, surface(*window), units, owner).astype(np.complex64)

        notes = self._time_notes(layout, quantity.replace("_", " "))
        return Reading(self._field(layout, read), {"variables": name, "units": units}, tuple(notes))

    @cached_property
    def _layouts(self) -> dict[Pair, Layout]:
        return {}

    def _field(self, layout: Layout, stored: Reader) -> Field:
        points, time = layout.points, layout.time.values
        arranged, sizes = points.arranged(stored), (len(layout.time.stored), len(points.lat), points.lon.shape[-1])

        def read(*window: slice) -> NDArray[np.float32]:
            shape = [len(range(size)[each]) for size, each in zip(sizes, window, strict=True)]
            if not all(shape):
                return np.empty((*shape, 2), np.float32)
            try:
                vectors = arranged(*window)
            except (OSError, RuntimeError):
                raise damaged(self.name) from None
            if len(vectors) < shape[0]:  # every level is under the bed, which never moves
                vectors = vectors.repeat(shape[0], axis=0)
            return np.ascontiguousarray(vectors, np.complex64).view(np.float32).reshape(*shape, 2)

        steps, snapshot = time if len(time) > 1 else None, time[0] if len(time) == 1 else None
        patchy = False if layout.knows_its_land else says_radar(self.dataset) or None
        axes = isinstance(points, Grid) and points.places.lon.ndim == 1
        stated = (points.places.lon, points.places.lat) if axes else None
        return Field(points.lon, points.lat, steps, read, self.path, snapshot, points.triangles, patchy, stated=stated)

    def _time_notes(self, layout: Layout, what: str) -> list[str]:
        time = layout.time.values
        if len(time) == 1:
            return [f"{self.name} has only one time, {iso(time[0])}, so its {what} is held steady."]
        used = time[slice(*dates_within(time, *self.dates, bracket=True))]
        if len(gaps := np.diff(used)) and gaps.max() > max(3 * np.median(np.diff(time)), np.timedelta64(12, "h")):
            start, end = iso(used[gaps.argmax() :][:2])
            return [f"{self.name} has no time from {start} to {end}, so its {what} is interpolated across that gap."]
        return []

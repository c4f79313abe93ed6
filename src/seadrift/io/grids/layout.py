"""How one variable, or the two of a vector, lie in a dataset: at which points, times and levels."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Self

import numpy as np

from seadrift.arrays import Floats, Vectors
from seadrift.errors import SeadriftError
from seadrift.io.grids import terrain
from seadrift.io.grids.grid import Grid
from seadrift.io.grids.levels import blend, metres_of, vertical_of
from seadrift.io.grids.masks import masks, wet_reader
from seadrift.io.grids.mesh import Mesh
from seadrift.io.grids.places import Places, nowhere, places_of
from seadrift.io.grids.staggering import Faces, c_grid
from seadrift.io.grids.stored import Dims, Reader, TimeAxis, time_axis, valid, window_reader
from seadrift.io.grids.turning import Axes, axes_of, greatest_turn, lies_along_grid
from seadrift.io.grids.velocities import OPTION_OF_ROLE, Pair

if TYPE_CHECKING:
    import xarray as xr

_HARMLESS_TURN = 1.0  # degrees


@dataclass(frozen=True)
class _Part:
    variable: xr.Variable
    plane: Dims
    time: TimeAxis
    vertical: Hashable | None


@dataclass(frozen=True, eq=False)
class Layout:
    dataset: xr.Dataset
    name: str
    points: Grid | Mesh
    parts: list[_Part]
    faces: list[Faces]
    """Of each component, if they are staggered."""

    @classmethod
    def of_scalar(cls, dataset: xr.Dataset, variable: str, name: str) -> Self:
        whole = dataset.variables[variable]
        points = Mesh.of(dataset, whole, name) or _grid(dataset, places_of(dataset, whole, name), name)
        return cls._of(dataset, name, points, [whole], [])

    @classmethod
    def of_pair(cls, dataset: xr.Dataset, pair: Pair, name: str) -> Self:
        u, v = dataset.variables[pair.first], dataset.variables[pair.second]
        if mesh := Mesh.of(dataset, u, name):
            return cls._of(dataset, name, mesh, [u, v], [])
        # Coordinates of faces that nothing refers to are meant only for components along the grid.
        u_point, v_point = ("u", "v") if lies_along_grid(dataset, pair.first, False) is not False else ("", "")
        at_u, at_v = places_of(dataset, u, name, u_point), places_of(dataset, v, name, v_point)
        if (not at_u or len(at_u.dims) == 2) and (staggered := c_grid(dataset, u, v, at_u, at_v, name)):
            return cls._of(dataset, name, Grid.of(staggered[0], name), [u, v], list(staggered[1:]))
        return cls._of(dataset, name, _grid(dataset, at_u, name), [u, v], [])

    @classmethod
    def _of(
        cls, dataset: xr.Dataset, name: str, points: Grid | Mesh, variables: list[xr.Variable], faces: list[Faces]
    ) -> Self:
        parts = []
        for k, variable in enumerate(variables):
            plane = faces[k].dims if faces else points.places.dims
            if not set(plane) <= set(variable.dims):
                raise SeadriftError(f"{name} has its two components on different dimensions; put them on one grid.")
            time = time_axis(dataset, set(variable.dims) - set(plane), name)
            parts.append(_Part(variable, plane, time, vertical_of(dataset, variable, time.dims + plane, name)))
        levels = {part.variable.sizes.get(part.vertical, 1) for part in parts}
        if len(levels) > 1 or not np.array_equal(parts[0].time.values, parts[-1].time.values):
            raise SeadriftError(f"{name} has its two components at different times or levels; cut both to the same.")
        return cls(dataset, name, points, parts, faces)

    @property
    def time(self) -> TimeAxis:
        return self.parts[0].time

    @property
    def dims(self) -> Dims:
        return self.time.dims + self.points.places.dims

    @property
    def levels(self) -> int:
        return self.parts[0].variable.sizes.get(self.parts[0].vertical, 1)

    @cached_property
    def metres(self) -> Floats | None:
        """Of each level from the surface, if that is the same everywhere."""
        dim = self.parts[0].vertical
        return None if dim is None or terrain.follows_terrain(self.dataset, dim) else metres_of(self.dataset, dim)

    @property
    def knows_its_land(self) -> bool:
        """Whether it is plainly a model's, so that its gaps are never holes."""
        return bool(self.faces or isinstance(self.points, Mesh) or self._masks)

    def wet(self, level: int) -> Reader | None:
        places = self.points.places
        return wet_reader(self.dataset, "centre", places.dims, places.shape, self.time, level)

    def values(self, which: int, level: int, mask: Reader | None) -> Reader:
        """One of the variables at one level, NaN outside the mask and where the file has no place for it."""
        part, known = self.parts[which], None if self.faces else self.points.places.known
        stored = window_reader(part.variable, part.plane, part.time, {part.vertical: level})

        def read(times: slice, rows: slice, columns: slice) -> Floats:
            values = valid(stored(times, rows, columns), part.variable)
            if mask:  # a mask that all times share is far quicker to multiply by than to choose with
                values = values * np.where(mask(times, rows, columns), values.dtype.type(1), np.nan)
            return values if known is None else np.where(known[rows, columns], values, np.nan)

        return read

    def at_depth(self, level: Callable[[int], Reader], depth: float | None, wind: bool) -> Reader:
        """From a reader of each level, one of the surface or of `depth` metres down."""
        dim = self.parts[0].vertical
        if self.metres is not None:
            (first, _), *lower = ((level(k), w) for k, w in blend(self.metres, depth, wind, self.name).items())
            if not lower:
                return first
            ((second, share),) = lower
            return lambda *window: first(*window) * (1 - share) + second(*window) * share
        if not depth:
            return level(0 if dim is None else terrain.from_the_top(self.dataset, dim)[0])
        if dim is None:
            raise SeadriftError(f"{self.name} has no depth axis, so nothing at {depth:g} m; leave out the depth.")
        if self.levels == 1:
            raise SeadriftError(f"{self.name} has only one layer, so nothing at {depth:g} m; leave out the depth.")
        return terrain.at_depth(self.dataset, dim, depth, level, self._beside, self.name)

    def turned(self, along: Reader, role: str, pair: Pair) -> Reader:
        """The same vectors toward east and north."""
        if not (found := self._axes(role, pair)):
            return along

        def read(times: slice, rows: slice, columns: slice) -> Vectors:
            vectors, (x, y) = along(times, rows, columns), found[0](rows, columns)
            if y is None:
                return np.multiply(vectors, x, out=vectors)
            return vectors.real * x + vectors.imag * y

        return read

    def meaning(self, role: str, pair: Pair) -> str:
        axes = self._axes(role, pair)
        return f"x = {pair.first}, y = {pair.second}, turned to east and north by {axes[1]}" if axes else str(pair)

    def described(self, depth: float | None, wind: bool) -> dict[str, str]:
        facts, dim = {}, self.parts[0].vertical
        if self.metres is not None:
            used = " and ".join(f"{self.metres[k]:g}" for k in blend(self.metres, depth, wind, self.name))
            facts["level"] = f"{used} m ({dim}, of {self.levels})"
        elif dim is not None:
            facts["level"] = f"{f'{depth:g} m' if depth else 'the top'} ({dim}, of {self.levels} that follow the bed)"
        if self.faces or self.points.lon.ndim > 1:
            facts["places"] = self.points.places.source
        if self.faces:
            facts["staggering"] = "a C-grid, averaged to the centres of its cells"
        elif isinstance(self.points, Mesh) and self.points.places is not self.points.nodes:
            facts["staggering"] = "on faces, whose centres are points too"
        if (self._masks or self.faces) and not wind:
            facts["land"] = ", ".join(self._masks) or "cells whose faces are all missing or 0"
        return facts

    @cached_property
    def _masks(self) -> list[str]:
        planes: dict[str, Places | Faces] = {"centre": self.points.places, **dict(zip("uv", self.faces, strict=False))}
        return [name for at, p in planes.items() for name in masks(self.dataset, at, p.dims, p.shape, self.time)]

    @cached_property
    def _grid_axes(self) -> tuple[Axes, str] | None:
        return axes_of(self.dataset, self.parts[0].variable, self.points, self.time)

    def _beside(self, variable: xr.Variable, level: int) -> Reader | None:
        return self.points.beside(variable, self.time, level)

    def _axes(self, role: str, pair: Pair) -> tuple[Axes, str] | None:
        along_grid = pair.along_grid
        if along_grid is None:
            along_grid = pair.form == "components" and lies_along_grid(self.dataset, pair.first, bool(self.faces))
        if along_grid is False or not (axes := self._grid_axes):
            return None
        if along_grid is None and (turn := greatest_turn(axes[0], self.points.places.shape[0])) > _HARMLESS_TURN:
            option = f"--variables {OPTION_OF_ROLE[role]}={pair.first},{pair.second}"
            raise SeadriftError(
                f"{self.name} has a grid turned by up to {turn:.0f}°, and does not settle whether {pair.first} and "
                f"{pair.second} follow it; say {option},along-grid or {option},east-north."
            )
        return axes if along_grid else None


def _grid(dataset: xr.Dataset, places: Places | None, name: str) -> Grid:
    if places is None:
        raise nowhere(dataset, name)
    if len(places.dims) == 1:
        raise SeadriftError(
            f"{name} holds an unstructured list of points with no table of faces; give its mesh file with it."
        )
    return Grid.of(places, name)

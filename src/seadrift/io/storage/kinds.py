"""Files that differ only in their times: which variables change with time, by which clock, and on what grid."""

import re
from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import xarray as xr

from seadrift.arrays import Floats, Times
from seadrift.geo import wrap_lon
from seadrift.io import cf
from seadrift.io.grids.stored import GIVE_TIME_UNITS, time_axis, with_time_units
from seadrift.io.storage.containers import Stored, decoded

_GEOMETRY = re.compile(r"mask|angle|bathy|sea_floor|connectivity|\b(h|nv|nbe|sigl\w+|(glam|gphi|e\d|hfac)\w)\b")
_SAME_PLACE = 1e-4  # degrees; a grid may be kept in single precision in one file, and double in the next


@dataclass(frozen=True, slots=True)
class Stamp:
    """The times of one file by one clock, flattened, and when the model run of each began, if the file says."""

    path: Path
    times: Times
    runs: Times | None


def are_wind_and_not(first: Any, second: Any) -> bool:
    """Whether their standard names tell two variables apart, though both may be called `u`."""
    return {_says_wind(first), _says_wind(second)} == {True, False}


def _says_wind(variable: Any) -> bool | None:
    stated = str(variable.attrs.get("standard_name", ""))
    return "wind" in stated if stated else None


class Kind:
    """The first file of its kind, and the stamps of all that are like it."""

    def __init__(self, path: Path, dataset: xr.Dataset, time_units: str = "") -> None:
        """`time_units` are the user's, which replace those of every file."""
        dataset = with_time_units(dataset, time_units)
        self.path, self.dataset, self._time_units = path, dataset, time_units
        self._lon = cf.positions(dataset, "lon")
        self.positions = [*self._lon, *cf.positions(dataset, "lat")]
        self.clock_of = _clocks_of_variables(dataset, self.positions)
        self.stamps: dict[str, list[Stamp]] = {clock: [] for clock in self.clock_of.values()}
        self.time_dims = {dim for clock in self.stamps for dim in dataset.variables[clock].dims}
        self._outline = self._outline_of(dataset.variables)
        self._corners = {
            name: _corners(variable)
            for name, variable in dataset.variables.items()
            if variable.dtype.kind in "fiu"
            and name not in self.stamps
            and (name in self.positions or (self.time_dims.isdisjoint(variable.dims) and _is_axis(name, variable)))
        }
        self._stamp(path, dataset.variables)

    def admit(self, path: Path, variables: Mapping[Any, Stored]) -> bool:
        """Take in the file if it is of this kind."""
        alike = bool(self.stamps) and self._outline_of(variables) == self._outline
        if alike := alike and all(self._same(name, _corners(variables[name])) for name in self._corners):
            self._stamp(path, variables)
        return alike

    def continues(self, other: "Kind", name: str) -> bool:
        """Whether both hold this variable, on one grid and in the same units."""
        if name not in other.clock_of or self.sizes(name) != other.sizes(name):
            return False
        variables, dims = self.dataset.variables, {*self.dataset.variables[name].dims, *self.time_dims}
        if are_wind_and_not(variables[name], other.dataset.variables[name]):
            return False
        shared = [each for each in self._corners.keys() & other._corners.keys() if dims >= set(variables[each].dims)]
        same_units = cf.units_of(variables[name]) == cf.units_of(other.dataset.variables[name])
        return same_units and all(self._same(each, other._corners[each]) for each in shared)

    def sizes(self, name: str) -> list[tuple[Hashable, int]]:
        """A variable's dimensions, apart from time."""
        return [(dim, size) for dim, size in self.dataset.variables[name].sizes.items() if dim not in self.time_dims]

    def _outline_of(self, variables: Mapping[Any, Any]) -> dict[str, Any]:
        return {
            name: (
                [(dim, dim in self.time_dims or size) for dim, size in zip(each.dims, each.shape, strict=True)],
                name in self.clock_of and (cf.units_of(each), _says_wind(each)),
            )
            for name, each in variables.items()
        }

    def _same(self, name: Hashable, corners: Floats) -> bool:
        own = self._corners[name]
        if own.shape != corners.shape:
            return False
        corners = wrap_lon(corners, own) if name in self._lon else corners
        return not np.any(np.abs(corners - own) > _SAME_PLACE + 2e-7 * np.abs(own))

    def _stamp(self, path: Path, variables: Mapping[Any, Any]) -> None:
        for name, stamps in self.stamps.items():
            times = _times(path, variables, name, self._time_units)
            runs = self._runs(path, variables, name, times)
            stamps.append(Stamp(path, times.ravel(), None if runs is None else runs.ravel()))

    def _runs(self, path: Path, variables: Mapping[Any, Any], clock: str, times: Times) -> Times | None:
        sizes = dict(zip(variables[clock].dims, times.shape, strict=True))
        for each in (each for each in variables.values() if set(each.dims) <= sizes.keys()):
            units = cf.units_of(each)
            if cf.attribute(each, "standard_name") == "forecast_reference_time" and " since " in units:
                return xr.Variable(each.dims, cf.read_times(decoded(each), str(path))).set_dims(sizes).values
            if units == "hours since analysis":  # HYCOM's tau
                hours = xr.Variable(each.dims, decoded(each).values).set_dims(sizes).values
                return times - (hours * 3600.0).astype("timedelta64[s]")
        return None


def _times(path: Path, variables: Mapping[Any, Any], name: str, units: str) -> Times:
    clock = decoded(variables[name])
    clock.attrs["units"] = units or cf.units_of(clock)
    if clock.dtype != np.float32 or np.isnan(clock.values).all():
        return cf.read_times(clock, str(path), GIVE_TIME_UNITS)
    # Single precision blurs the time, which the reader of a whole dataset knows how to recover.
    small = xr.Dataset({name: ("step", clock.values.ravel(), clock.attrs)})
    if "Times" in variables:
        letters = np.asarray(variables["Times"][...], "S").reshape(clock.size, -1)
        small["Times"] = ("step", [b"".join(row) for row in letters])
    axis, times = time_axis(small, {"step"}, str(path)), np.full(clock.size, "NaT", "datetime64[us]")
    times[axis.stored] = axis.values
    return times.reshape(clock.shape)


def _clocks_of_variables(dataset: xr.Dataset, positions: list[str]) -> dict[str, str]:
    """The clock of each variable that changes with time. A file's one time is that of all but its geometry."""
    clocks = {name: set(dataset.variables[name].dims) for name in cf.clocks(dataset)}
    bounds = {cf.attribute(variable, "bounds") for variable in dataset.variables.values()}
    grids = {
        str(name): variable
        for name, variable in dataset.variables.items()
        if variable.dtype.kind in "fiu" and name not in {*clocks, *positions, *bounds, *dataset.dims}
    }
    found = {
        name: clock
        for name, variable in grids.items()
        if (clock := next((each for each, dims in clocks.items() if dims and dims < set(variable.dims)), None))
    }
    if found or not (only := next((name for name in clocks if dataset.variables[name].size == 1), None)):
        return found
    of_points = {dataset.variables[name].dims for name in positions}
    return {
        name: only
        for name, variable in grids.items()
        if name in dataset.data_vars
        and (variable.ndim > 1 or (variable.ndim and variable.dims in of_points))
        and not _GEOMETRY.search(f"{name} {cf.attribute(variable, 'standard_name', 'cf_role')}".lower())
    }


def _is_axis(name: Hashable, variable: xr.Variable) -> bool:
    return variable.dims == (name,) or (not variable.ndim and str(name).lower().startswith(("dep", "height")))


def _corners(variable: Stored) -> Floats:
    """Its first and last values, which tell grids apart without reading them. The first time's, if it has several."""
    if 0 in variable.shape:
        return np.empty(0)
    if len(variable.shape) < 2:
        return np.ravel(variable[...])[[0, -1]].astype(float)
    leading = (0,) * (len(variable.shape) - 2)
    return np.array([variable[(*leading, 0, 0)], variable[(*leading, *(n - 1 for n in variable.shape[-2:]))]], float)

"""A NetCDF list of radar points: on (time, point), or a row for each point and time."""

from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np
import xarray as xr

from seadrift.arrays import Floats, Ints, Times, Vectors
from seadrift.io import cf
from seadrift.io.files import MAX_ROWS, check_size
from seadrift.io.grids.mesh import connectivity
from seadrift.io.grids.radar import says_radar
from seadrift.io.grids.stored import valid
from seadrift.io.grids.velocities import find_pair
from seadrift.io.storage.flags import without_flagged
from seadrift.io.storage.lattice import lattice_of
from seadrift.io.units import speed_factor


class Points(NamedTuple):
    """The vectors of one time, in m/s. Those that are flagged are NaN."""

    lon: Floats
    lat: Floats
    velocity: Vectors


@dataclass(frozen=True, slots=True)
class PointTable:
    owner: str
    names: tuple[str, str, str, str]
    """Of longitude, latitude, east and north."""
    clock: str
    times: Times

    @classmethod
    def of(cls, dataset: xr.Dataset, owner: str) -> Self | None:
        """None for grids, tracks, and a model's mesh."""
        lon, lat, clocks = cf.positions(dataset, "lon"), cf.positions(dataset, "lat"), cf.clocks(dataset)
        if not (lon and lat and clocks) or dataset[lon[0]].ndim != 1 or dataset[lon[0]].dims != dataset[lat[0]].dims:
            return None
        (along,), clock = dataset[lon[0]].dims, dataset.variables[clocks[0]]
        if clock.ndim > 1 or connectivity(dataset) or _has_cells(dataset, {along, *clock.dims}):
            return None
        pair = find_pair(dataset, "current", owner)
        if pair is None or pair.form != "components" or along not in (sizes := dataset[pair.first].sizes):
            return None
        if any(size > 1 for dim, size in sizes.items() if dim not in (along, *clock.dims)):
            return None
        check_size(owner, sizes[along], MAX_ROWS, "points")
        times = cf.read_times(clock, owner).ravel()
        if along in clock.dims:
            times = np.unique(times[~np.isnat(times)])
            if not says_radar(dataset) or 2 * len(times) > sizes[along]:
                return None
        elif not says_radar(dataset):
            east, north = (dataset[each[0]].values.astype(float) for each in (lon, lat))
            if not (np.isfinite(east + north).all() and lattice_of(east, north)):
                return None
        return cls(owner, (lon[0], lat[0], pair.first, pair.second), clocks[0], times)

    def points(self, dataset: xr.Dataset, steps: Ints) -> Iterator[Points]:
        variables = without_flagged(dataset).variables
        clock, (along,) = variables[self.clock], variables[self.names[0]].dims
        wanted: Iterable[Any] = steps
        if along in clock.dims:
            order = np.argsort(of_row := cf.read_times(clock, self.owner), kind="stable")
            starts, stops = (np.searchsorted(of_row[order], self.times[steps], side) for side in ("left", "right"))
            wanted = (order[start:stop] for start, stop in zip(starts, stops, strict=True))
        factors = [
            speed_factor(cf.units_of(variables[name]), f"{self.owner}: {name}", "correct its units attribute")
            for name in self.names[2:]
        ]
        for index in wanted:
            where = dict.fromkeys(clock.dims, index)
            parts = (variables[name].isel(where, missing_dims="ignore") for name in self.names)
            lon, lat, east, north = (valid(part.values, part).ravel().astype(float) for part in parts)
            yield Points(lon, lat, east * factors[0] + 1j * north * factors[1])


def _has_cells(dataset: xr.Dataset, usual: set[Hashable]) -> bool:
    """Whether some variable lists the three or four corners of each cell."""
    return any(
        variable.ndim == 2
        and np.dtype(variable.encoding.get("dtype", variable.dtype)).kind in "iu"
        and any(size in (3, 4) for dim, size in variable.sizes.items() if dim not in usual)
        and max(variable.shape) > 4
        for variable in dataset.variables.values()
    )

"""The vertical: which dimension it is, and which fixed levels to read."""

from __future__ import annotations

from collections.abc import Hashable
from typing import TYPE_CHECKING

import numpy as np

from seadrift.arrays import Floats
from seadrift.errors import SeadriftError
from seadrift.io import cf
from seadrift.io.grids.stored import GIVE_TIME_UNITS, Dims
from seadrift.io.grids.terrain import follows_terrain
from seadrift.io.units import metres_in

if TYPE_CHECKING:
    import xarray as xr

_WIND_HEIGHT = 10.0


def vertical_of(dataset: xr.Dataset, variable: xr.Variable, others: Dims, name: str) -> Hashable | None:
    """The dimension of levels, which must be the only one to vary besides the `others`."""
    dims = [dim for dim in variable.dims if dim not in others]
    levelled = [dim for dim in dims if follows_terrain(dataset, dim) or metres_of(dataset, dim) is not None]
    vertical = max(levelled, key=variable.sizes.__getitem__, default=None)
    for dim in (dim for dim in dims if dim != vertical and variable.sizes[dim] > 1):
        if "time" in str(dim).lower():
            raise SeadriftError(f"{name} varies along {dim!r}, which has no dates; {GIVE_TIME_UNITS}.")
        raise SeadriftError(
            f"{name} varies along {dim!r}, which is neither a time nor a depth in metres; keep one slice of it."
        )
    return vertical


def metres_of(dataset: xr.Dataset, dim: Hashable) -> Floats | None:
    """How far each level is from the surface, if the dimension is a depth or a height."""
    declared = [
        each
        for each in dataset.variables.values()
        if each.dims == (dim,) and cf.attribute(each, "standard_name") in ("depth", "altitude", "height")
    ]
    for axis in [dataset.variables[dim], *declared] if dim in dataset.variables else declared:
        units = cf.units_of(axis) or ("m" if str(dim).lower().startswith(("dep", "height")) else "")
        if axis.ndim == 1 and (metres := metres_in(units)):
            return np.abs(axis.values.astype(float)) * metres
    return None


def blend(metres: Floats, depth: float | None, wind: bool, name: str) -> dict[int, float]:
    """The weights of one or two levels: the surface or `depth` metres down, and for wind the nearest to 10 m."""
    if wind:
        return {int(np.argmin(np.abs(metres - _WIND_HEIGHT))): 1.0}
    if depth and depth > metres.max() + 1.0:
        raise SeadriftError(f"{name} goes down to {metres.max():g} m, not {depth:g} m; choose a shallower depth.")
    order = np.argsort(metres)
    above, share = divmod(float(np.interp(depth or 0.0, metres[order], np.arange(len(order)))), 1.0)
    weights = {int(above): 1.0 - share, int(above) + 1: share}
    return {int(order[k]): weight for k, weight in weights.items() if weight > 1e-6}

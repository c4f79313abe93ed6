"""A model's own statement of where there is water."""

from __future__ import annotations

from functools import cache, reduce
from typing import TYPE_CHECKING

import numpy as np

from seadrift.arrays import Bools
from seadrift.io import cf
from seadrift.io.grids.grid import reader_on
from seadrift.io.grids.stored import Dims, Reader, TimeAxis

if TYPE_CHECKING:
    import xarray as xr

# Of ROMS and CROCO, NEMO, MOM, MITgcm, POM and FVCOM. All are 0 on land.
_NAMES = {
    "centre": ("mask_rho", "wetdry_mask_rho", "tmask", "wet", "maskc", "hfacc", "fsm", "wet_cells", "wet_nodes"),
    "u": ("mask_u", "wetdry_mask_u", "umask", "wet_u", "maskw", "hfacw", "dum"),
    "v": ("mask_v", "wetdry_mask_v", "vmask", "wet_v", "masks", "hfacs", "dvm"),
}
_ON_LAND = {"sea_binary_mask": 0.0, "land_binary_mask": 1.0}
_PACKING_ERROR = 0.01


def masks(dataset: xr.Dataset, point: str, plane: Dims, shape: tuple[int, ...], time: TimeAxis) -> list[str]:
    """The masks of `point` (`centre`, `u` or `v`) that fit these dimensions."""
    return [
        str(name)
        for name, variable in dataset.variables.items()
        if str(name).lower() in _NAMES[point]
        or (point == "centre" and cf.attribute(variable, "standard_name") in _ON_LAND)
        if reader_on(plane, shape, variable, time, 0)
    ]


def wet_reader(
    dataset: xr.Dataset, point: str, plane: Dims, shape: tuple[int, ...], time: TimeAxis, level: int
) -> Reader | None:
    """True where every mask has water, or None if there is no mask."""

    def one(variable: xr.Variable) -> Reader:
        numbers = reader_on(plane, shape, variable, time, level)
        land = _ON_LAND.get(cf.attribute(variable, "standard_name"), 0.0)
        assert numbers

        def read(*window: slice) -> Bools:
            return np.abs(numbers(*window) - land) > _PACKING_ERROR

        if set(time.dims) & set(variable.dims):
            return read
        whole = cache(lambda: read(*[slice(None)] * 3))
        return lambda _, rows, columns: whole()[:, rows, columns]

    readers = [one(dataset.variables[name]) for name in masks(dataset, point, plane, shape, time)]
    return (lambda *window: reduce(np.logical_and, (read(*window) for read in readers))) if readers else None

"""Files with no mask that write 0 on land, where a particle would slow down and never arrive."""

from dataclasses import replace
from functools import cache

import numpy as np
from numpy.typing import NDArray

from seadrift.arrays import Bools
from seadrift.fields import Field, flowing

_COMPARED = 4096  # points of each kind that are looked up on the shoreline


def with_zeros_as_land(field: Field) -> Field:
    """Blank where it never moves, if such points are mostly on the world's land, and the rest are mostly not."""

    @cache
    def zeros_are_land() -> bool:
        from seadrift.coast import on_land

        def mostly_land(points: Bools) -> bool:
            lon, lat = (each[points][:: 1 + points.sum() // _COMPARED] for each in field.points)
            return not len(lon) or on_land(lon, lat).mean() > 0.5

        values = field.glimpses()
        return mostly_land(_still(values)) and not mostly_land(flowing(values))

    @cache
    def marks() -> tuple[Bools, Bools]:
        """Which points have been glimpsed, and which of those are still."""
        return np.zeros(field.shape, bool), np.zeros(field.shape, bool)

    def read(times: slice, rows: slice, columns: slice) -> NDArray[np.float32]:
        values = field.read(times, rows, columns)
        if not values.all() and (zero := values.view(np.complex64)[..., 0] == 0).any():
            glimpsed, still = (each[rows, columns] for each in marks())
            if (zero.any(axis=0) & ~glimpsed).any():
                still[:], glimpsed[:] = _still(field.glimpses(rows, columns)), True
            if (land := zero & still).any() and zeros_are_land():
                values[land] = np.nan
        return values

    return replace(field, read=read)


def _still(values: NDArray[np.float32]) -> Bools:
    return np.asarray(~values.any(axis=(0, 3)))

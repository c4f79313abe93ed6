"""`Site`: the grid and the time step that a model was trained on."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from seadrift.arrays import Floats, Ints
from seadrift.currents.series import Series
from seadrift.errors import SeadriftError
from seadrift.geo import Box, wrap_lon
from seadrift.learn.contract import Arrays

_SAME_PLACE = 0.1  # of a cell: files round their coordinates differently
_MOST_BEYOND = 0.2  # of the observations
_REMEDY = "train a model on this series, or use the model auto, which needs no training."


@dataclass(frozen=True, eq=False)
class Site:
    lon: Floats
    """On (row, column), like `lat`."""
    lat: Floats
    step: float

    @classmethod
    def of(cls, series: Series) -> Self:
        lat = series.lat[:, None] if series.lat.ndim == 1 else series.lat
        return cls(np.broadcast_to(series.lon, series.shape), np.broadcast_to(lat, series.shape), series.step)

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> Self:
        lon, lat = arrays["site_points"].astype(float)
        if lon.ndim != 2 or not arrays["site_step"] > 0:
            raise ValueError("the grid is damaged")
        return cls(lon, lat, float(arrays["site_step"]))

    def arrays(self) -> Arrays:
        return {"site_points": np.array([self.lon, self.lat]), "site_step": np.array(self.step)}

    def cells_of(self, series: Series) -> Ints:
        """On the series's (row, column), the flat index here of each point, or −1 where it is beyond this grid.

        The series may be cut from this grid, or overhang it a little: the grid of a list of points is only as large as
        the radar's reach, which changes from week to week.
        """
        other, counts = self.of(series), series.observed.sum(axis=0)
        if other.step != self.step:
            raise SeadriftError(
                f"The series has a value every {other.step / 60:g} min, but the model was trained on one every "
                f"{self.step / 60:g} min; {_REMEDY}"
            )
        middle = tuple(np.searchsorted(counts.sum(axis).cumsum(), counts.sum() / 2) for axis in (1, 0))
        nearest = np.nan_to_num(self._apart(other.lon[middle], other.lat[middle]), nan=np.inf).argmin()
        shift = np.subtract(np.unravel_index(nearest, self.lon.shape), middle)
        places = np.indices(series.shape) + shift[:, None, None]
        within = (places == places.clip(0, np.reshape(self.lon.shape, (2, 1, 1)) - 1)).all(axis=0)
        cells = np.ravel_multi_index(tuple(places), self.lon.shape, mode="clip")
        apart = other._apart(self.lon.flat[cells], self.lat.flat[cells])
        if (apart[within] > self._slack).any() or counts[~within].sum() > _MOST_BEYOND * counts.sum():
            raise SeadriftError(
                f"The series is on a different grid ({other}) from the model's ({self}); "
                f"give any --area that it was trained with, {_REMEDY}"
            )
        return np.where(within, cells, -1)

    @property
    def _slack(self) -> float:
        """Degrees"""
        return _SAME_PLACE * float(np.nanmedian(np.hypot(wrap_lon(np.diff(self.lon)), np.diff(self.lat))))

    def _apart(self, lon: Floats, lat: Floats) -> Floats:
        return np.hypot(wrap_lon(self.lon - lon), self.lat - lat)

    def __str__(self) -> str:
        return f"{self.lon.shape[1]} × {self.lon.shape[0]} points, {Box.around(self.lon, self.lat)}"


def at_cells(learned: NDArray[Any], cells: Ints) -> NDArray[Any]:
    """What was learned at the points on its last axis, for the result of `cells_of`: zero beyond the grid."""
    return learned[..., cells] * (cells >= 0)

"""The land that particles can meet: the world's shoreline, a user's own, and that of an idealised basin."""

from functools import cache
from typing import TYPE_CHECKING
from weakref import WeakKeyDictionary

import numpy as np

from seadrift import coast
from seadrift.arrays import Bools, Floats
from seadrift.coast.raster import CELLS_PER_DEGREE, COLUMNS, ROWS, Raster, framed, raster_of
from seadrift.engine.gaps import blanks, kind_of
from seadrift.engine.kernels.shore import Rasters
from seadrift.engine.regions import geometry_of
from seadrift.engine.sampling import sample
from seadrift.fields import Field
from seadrift.geo import SHORTEST_DEGREE

if TYPE_CHECKING:
    from seadrift.coast.custom import Coastline

_CELLS_A_POINT, _MOST_CELLS = 8, 2048  # along each axis of a curved basin's raster

NO_LAND = raster_of(np.zeros((1, 1), bool), 0.0, 0.0, 1.0, 1.0)._replace(rows=0, columns=0)
_BASINS: WeakKeyDictionary[Field, Raster] = WeakKeyDictionary()


class Land:
    """In an idealised basin, unknown to the shoreline, all that is nearest a dry point of `current` is land."""

    def __init__(self, coastline: "Coastline | None", current: Field | None) -> None:
        self.on_shore = coastline.on_land if coastline else coast.on_land
        self._basin = _basin(current.layers[-1]) if current else NO_LAND
        self.rasters: Rasters = _shoreline(), coastline.raster if coastline else NO_LAND, self._basin

    def holds(self, lon: Floats, lat: Floats, in_the_current: Bools | bool = True) -> Bools:
        """Which positions are on land. A basin's counts only for particles that its current moves."""
        ashore = self.on_shore(lon, lat)
        return ashore | in_the_current & self._basin.land_at(lon, lat)[0] if self._basin.rows else ashore


@cache
def _shoreline() -> Raster:
    return framed(coast.land_tiles(), (ROWS, COLUMNS), -180.0, -90.0, CELLS_PER_DEGREE, CELLS_PER_DEGREE)


def _basin(field: Field) -> Raster:
    if field not in _BASINS:
        _BASINS[field] = _raster(field, np.logical_and.reduce(blanks(field))) if kind_of(field) == "basin" else NO_LAND
    return _BASINS[field]


def _raster(field: Field, dry: Bools) -> Raster:
    geometry, box = geometry_of(field), field.box
    if field.regular:
        across, up = geometry.grid.columns_a_degree, geometry.grid.rows_a_degree
        return raster_of(dry, box.west - 0.5 / across, box.south - 0.5 / up, across, up)
    fine = _CELLS_A_POINT * SHORTEST_DEGREE / min(geometry.spacing)
    degrees = np.array([box.east - box.west, box.north - box.south])
    counts = np.minimum(np.ceil(fine * degrees), _MOST_CELLS)
    (across, up), (x, y) = counts / degrees, (np.arange(count) + 0.5 for count in counts)
    dryness = Field.from_arrays(field.lon, field.lat, None, dry.astype(float), np.zeros(1))
    land = sample(dryness, box.west + x / across, box.south + y[:, None] / up, 0.0).real > 0.5
    return raster_of(land, box.west, box.south, across, up)

"""`read_coastline`: a user's own land, from polygons, shore lines or a mask."""

from pathlib import Path

import numpy as np
import shapely

from seadrift.coast.areas import LINES, POLYGONS
from seadrift.coast.cells import area_of
from seadrift.coast.custom import Coastline
from seadrift.coast.lines import land_of
from seadrift.errors import SeadriftError
from seadrift.io.files import check_size, kind_of
from seadrift.io.geometry.land_mask import read_mask
from seadrift.io.geometry.shape_files import is_shape_file
from seadrift.io.shapes import ShapeSource, file_of, read_shapes

_MOST_SHORE_CELLS = 1_000_000


def read_coastline(source: "ShapeSource | Coastline") -> Coastline:
    """From anything that `read_shapes` takes, or a NetCDF mask, whose variable may be named as in `grid.nc:mask`."""
    if isinstance(source, Coastline):
        return source
    file, variable = file_of(source), None
    if isinstance(source, str) and not file and (file := file_of(source.rpartition(":")[0])):
        variable = source.rpartition(":")[2]
    if file and not is_shape_file(Path(file)) and kind_of(Path(file), "give a shapefile or a mask") == "netcdf":
        cells, lon, lat = read_mask(Path(file), variable)
        shore = sum(np.count_nonzero(np.diff(cells, axis=axis)) for axis in range(2))
        check_size(file, int(shore), _MOST_SHORE_CELLS, "cells on the shore")
        return Coastline(area_of(cells, lon, lat), file, area_of(np.ones_like(cells), lon, lat))
    shapes, name = read_shapes(source), file or "The coastline"
    land = land_of(shapes, name) if shapely.get_dimensions(shapes) == LINES and shapes.length else shapes
    if land.is_empty or shapely.get_dimensions(land) != POLYGONS:
        raise SeadriftError(f"{name} encloses no land; give polygons, shore lines or a NetCDF mask.")
    return Coastline(land, file)

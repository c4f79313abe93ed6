"""Shapes as map files want them: within -180..180, and cut where they cross it."""

import numpy as np
import shapely
from shapely.affinity import translate

from seadrift.arrays import Floats
from seadrift.geo import wrap_lon

_DECIMALS = 6
GRID = 10.0**-_DECIMALS
"""The precision of their positions, in degrees."""


def cut_area(area: shapely.Geometry) -> shapely.Geometry:
    """An area in continuous longitudes, with its pieces brought into -180..180."""
    west, _, east, _ = area.bounds
    if area.is_empty or (west >= -180.0 and east <= 180.0):
        return area
    world = shapely.box(-180.0, -90.0, 180.0, 90.0)
    laps = [translate(area, shift).intersection(world) for shift in (-360.0, 0.0, 360.0)]
    return shapely.union_all([part for part in shapely.get_parts(laps) if part.area], grid_size=GRID)


def cut_line(lon: Floats, lat: Floats) -> shapely.Geometry:
    """The line through some points, in pieces if it crosses 180°."""
    points = np.column_stack([wrap_lon(lon), lat])
    parts = np.split(points, np.flatnonzero(np.abs(np.diff(points[:, 0])) > 180.0) + 1)
    for k in range(1, len(parts)):
        (lon1, lat1), (lon2, lat2) = parts[k - 1][-1], parts[k][0]
        side = np.copysign(180.0, lon1)
        crossing = lat1 + (lat2 - lat1) * (side - lon1) / (lon2 + 2 * side - lon1)
        parts[k - 1], parts[k] = np.vstack([parts[k - 1], [side, crossing]]), np.vstack([[-side, crossing], parts[k]])
    lines = [shapely.LineString(part.round(_DECIMALS)) for part in parts]
    return lines[0] if len(lines) == 1 else shapely.MultiLineString(lines)

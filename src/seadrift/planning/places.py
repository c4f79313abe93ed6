"""The target and the place of release as shapes, however a user gives them."""

import json
import math
import re
from collections.abc import Mapping
from contextlib import suppress
from typing import Any, TypeAlias

import numpy as np
import shapely

from seadrift.coast import on_land
from seadrift.coast.areas import parts_of, placed
from seadrift.engine.release import Release
from seadrift.engine.release_checks import MOST_RADIUS_KM
from seadrift.errors import SeadriftError
from seadrift.geo import displacement, move, wrap_lon
from seadrift.io.shapes import ShapeSource, read_area, read_shapes

Place: TypeAlias = "ShapeSource | Mapping[str, Any]"

DEGREE_KM = 111.195
SHORE_KM = 1.0
"""How near counts as reaching a point, a line or land. It spans the cells of the shoreline, in which particles stop."""

_MOSTLY = 0.8
_CURVE = 0.1  # degrees between vertices, so that a side keeps its course in another projection


def read_place(source: Place) -> shapely.Geometry:
    """What `read_shapes` takes, or GeoJSON itself, `LON,LAT` or a circle `LON,LAT,KM`. A closed line is an area."""
    if isinstance(source, Mapping) or (isinstance(source, str) and re.match(r"\s*\{", source)):
        source = _from_geojson(source)
    if len(numbers := _plain_numbers(source)) in (2, 3):
        point = read_shapes([numbers[:2]])
        return widened(point, numbers[2]) if len(numbers) == 3 else point
    shape = read_shapes(source)
    return read_area(source) if not shape.area and shape.length and shapely.is_closed(shape) else shape


def target_area(shape: shapely.Geometry, within_km: float | None) -> tuple[shapely.Geometry, list[str]]:
    """The area that counts as reaching the shape, and a note if its width was not asked for."""
    if within_km is None and (not shape.area or on_land(*Release.polygon(shape, 200).positions()).mean() > _MOSTLY):
        kind = "mostly land" if shape.area else "a line" if shape.length else "a point"
        return widened(shape, SHORE_KM), [
            f"The target is {kind}, so coming within {SHORE_KM:g} km of it counts; --within changes that."
        ]
    return shape if shape.area and not within_km else widened(shape, within_km or 0.0), []


def widened(shape: shapely.Geometry, km: float) -> shapely.Geometry:
    """Everything within `km` of the shape."""
    if not 0.001 <= km <= MOST_RADIUS_KM:
        raise SeadriftError(f"Cannot use a distance of {km:g} km; give from 0.001 to {MOST_RADIUS_KM:,}.")
    return placed([_widened_part(part, 1000.0 * km) for part in parts_of(shape)])


def circles_the_globe(area: shapely.Geometry) -> bool:
    return bool(area.bounds[2] - area.bounds[0] > 360 - 1e-6)


def square_km(area: shapely.Geometry) -> float:
    """On a sphere."""
    equal_area = shapely.transform(
        area.segmentize(1.0), lambda lon, lat: (lon, np.degrees(np.sin(np.radians(lat)))), interleaved=False
    )
    return float(equal_area.area * DEGREE_KM**2)


def _widened_part(part: shapely.Geometry, metres: float) -> shapely.Geometry:
    middle = part.centroid.x, part.centroid.y

    def flattened(lon: Any, lat: Any) -> tuple[Any, Any]:
        offsets = displacement(*middle, lon, lat)
        return offsets.real, offsets.imag

    def restored(east: Any, north: Any) -> tuple[Any, Any]:
        lon, lat = move(*middle, east + 1j * north)
        return wrap_lon(lon, middle[0]), lat

    flat = shapely.transform(part.segmentize(_CURVE), flattened, interleaved=False).simplify(metres / 200)
    return shapely.transform(flat.buffer(metres, 32).segmentize(1e3 * DEGREE_KM * _CURVE), restored, interleaved=False)


def _from_geojson(source: Any) -> shapely.Geometry:
    try:
        return shapely.from_geojson(source if isinstance(source, str) else json.dumps(source))
    except (shapely.errors.ShapelyError, TypeError) as error:
        raise SeadriftError(f"Cannot read the GeoJSON ({error}); give a geometry, a feature or a collection.") from None


def _plain_numbers(source: Any) -> list[float]:
    """Those of `1,2,3` or of a flat sequence, or else none."""
    if isinstance(source, str | tuple | list) or (isinstance(source, np.ndarray) and source.ndim == 1):
        with suppress(TypeError, ValueError):
            numbers = [float(word) for word in (source.split(",") if isinstance(source, str) else source)]
            return numbers if all(map(math.isfinite, numbers)) else []
    return []

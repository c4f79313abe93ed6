"""Areas, lines and points, however a user gives them. They come out as `coast.areas` describes."""

import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias, Unpack

import numpy as np
import shapely

from seadrift.coast.areas import LINES, POLYGONS, parts_of, placed, polygon_of
from seadrift.errors import SeadriftError
from seadrift.geo import Box
from seadrift.io.geometry.shape_files import WKT, is_shape_file, read_shape_file
from seadrift.io.output import PathLike

if TYPE_CHECKING:
    import pandas as pd

    from seadrift.io.tabular.table import TableOptions

ShapeSource: TypeAlias = "shapely.Geometry | Box | PathLike | Sequence[Any] | np.ndarray | pd.DataFrame"


def read_area(source: ShapeSource, **options: "Unpack[TableOptions]") -> shapely.Geometry:
    """A valid polygon or multipolygon, from anything that `read_shapes` takes. Test it with `coast.areas.inside`.

    Lines count as outlines if they close, and bare vertices always do.
    """
    shapes, bare = _read(source, options)
    if not len(parts_of(shapes, POLYGONS)):
        outlines = [shapely.get_coordinates(line) for line in parts_of(shapes, LINES) if bare or line.is_closed]
        shapes = [shapely.Polygon(outline) for outline in outlines if len(outline) > 2]
    if not shapes or (area := placed(shapes)).is_empty:
        raise SeadriftError(f"{_subject(source)} encloses no area; give a polygon, or a box as WEST,SOUTH,EAST,NORTH.")
    return area


def read_shapes(source: ShapeSource, **options: "Unpack[TableOptions]") -> shapely.Geometry:
    """The polygons of a source, or failing those its lines, or else its points, in longitude and latitude.

    `source` is a Shapely geometry, a `Box`, west, south, east and north as numbers or text, WKT, a shapefile, GeoJSON
    or KML. Bare vertices make a line: pairs of numbers, text like `14.4,35.9 14.6,36`, or a table (a line for each id).
    """
    if (shape := placed(_read(source, options)[0])).is_empty:
        raise SeadriftError(f"{_subject(source)} has polygons with no area; correct their vertices.")
    return shape


def file_of(source: ShapeSource) -> str:
    """The file that the source names, or ''."""
    return str(source) if isinstance(source, str | os.PathLike) and os.path.isfile(source) else ""  # noqa: PTH113


def _read(source: Any, options: "TableOptions") -> tuple[list[shapely.Geometry], bool]:
    """The shapes as given, and whether they were bare vertices."""
    file, bare = file_of(source), False
    if isinstance(source, shapely.Geometry):
        shapes = [source]
    elif isinstance(source, Box):
        shapes = [polygon_of(source)]
    elif file and is_shape_file(Path(file)):
        shapes = read_shape_file(Path(file))
    elif file or hasattr(source, "columns"):
        shapes, bare = _table(source, options), True
    elif isinstance(source, str) and re.match(WKT, source):
        shapes = [shapely.from_wkt(source, on_invalid="fix")]
    else:
        numbers = _numbers(source)
        shapes, bare = [_through(numbers) if numbers.ndim == 2 else _box(*numbers)], True
    if not len(vertices := shapely.get_coordinates(shapes)):
        raise SeadriftError(f"{_subject(source)} has no readable shape; give polygons, lines or points.")
    if len(bad := vertices[~(np.abs(vertices) <= [540, 90]).all(axis=1)]):
        raise SeadriftError(
            f"{_subject(source)} has the vertex {bad[0, 0]:g}, {bad[0, 1]:g}; give degrees with the longitude first, "
            "or keep a shapefile's .prj beside it."
        )
    return shapes, bare


def _numbers(source: Any) -> np.ndarray:
    """Four numbers, or (vertex, 2)."""
    try:
        values = source
        if isinstance(source, str):
            words = [word.split(",") for word in re.split(r"[\s;]+", re.sub(r"\s*,\s*", ",", source.strip(" ;")))]
            values = words[0] if len(words[0]) == 4 * len(words) else words
        numbers = np.array(values, float)
        if (numbers.shape == (4,) or numbers.shape[1:] == (2,)) and np.isfinite(numbers).all():
            return numbers
    except (TypeError, ValueError):
        pass
    raise SeadriftError(
        f"Cannot read a shape from {str(source)[:80]!r}; give a file that exists, WKT, a box as "
        "WEST,SOUTH,EAST,NORTH, or vertices like '14.4,35.9 14.6,36.0'."
    )


def _box(west: float, south: float, east: float, north: float) -> shapely.Polygon:
    span = east - west if east >= west else east - west + 360.0
    # An east end short of the west one means the dateline, unless the box would then go most of the way round.
    if not (south < north and 0 < span <= (360.0 if east > west else 300.0)):
        raise SeadriftError(f"Cannot use the box {west:g},{south:g},{east:g},{north:g}; give WEST,SOUTH,EAST,NORTH.")
    return polygon_of(Box(west, east if east > west else east + 360.0, south, north))


def _table(source: Any, options: "TableOptions") -> list[shapely.Geometry]:
    from seadrift.io.tables import read_points

    points = read_points(source, **options)
    several = "id" in points and points["id"].duplicated(keep=False).all()
    groups = [group for _, group in points.groupby("id", sort=False)] if several else [points]
    return [_through(group[["lon", "lat"]].to_numpy()) for group in groups]


def _through(vertices: np.ndarray) -> shapely.Geometry:
    return shapely.LineString(vertices) if len(vertices) > 1 else shapely.MultiPoint(vertices)


def _subject(source: ShapeSource) -> str:
    return file_of(source) or (repr(source[:80]) if isinstance(source, str) else "The shape")

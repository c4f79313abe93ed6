"""The shapes in a shapefile, GeoJSON, KML or WKT file, or a zip of one, brought into longitude and latitude."""

import json
import re
import struct
import warnings
import zipfile
import zlib
from collections.abc import Callable, Iterator
from io import BytesIO
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import numpy as np
import shapely
from shapely.geometry import shape

from seadrift.errors import SeadriftError
from seadrift.io.files import check_size

MAX_BYTES = 200_000_000
WKT = r"(?i)\s*(?:(?:multi)?(?:point|linestring|polygon)|geometrycollection)\s*[zm]*\s*\("

_PIECES = 200  # across a projected file, since a straight edge there is curved in degrees
_FAULTS = (
    *(ValueError, LookupError, TypeError, AttributeError, RecursionError, EOFError, NotImplementedError),
    *(struct.error, zlib.error, zipfile.BadZipFile, ElementTree.ParseError, shapely.errors.ShapelyError),
)

_Reader = Callable[[Path], list[shapely.Geometry]]


def is_shape_file(path: Path) -> bool:
    return _reader(path) is not None


def read_shape_file(path: Path) -> list[shapely.Geometry]:
    reader = _reader(path)
    assert reader
    check_size(path, path.stat().st_size, MAX_BYTES, "bytes")
    try:
        with warnings.catch_warnings(action="ignore"):
            return reader(path)
    except SeadriftError:
        raise
    except _FAULTS:
        raise _unreadable(path) from None


def _unreadable(path: Path) -> SeadriftError:
    return SeadriftError(f"{path} is not a whole shapefile, GeoJSON, KML or WKT; export it again as one of those.")


def _reader(path: Path) -> _Reader | None:
    """Judged by the file's first bytes."""
    if not path.is_file():
        return None
    with path.open("rb") as file:
        start = file.read(4096).decode("utf-8-sig", "replace")
    readers: dict[str, _Reader] = {
        "\0\0'\n": _shapefile,
        "PK\3\4": _archive,
        r"\s*\{": lambda path: _geojson(json.loads(path.read_bytes()), path),
        r"\s*<": lambda path: list(_kml(path.read_bytes())),
        WKT: lambda path: [shapely.from_wkt(text) for text in re.split(r"(?<=\))\s+(?=[A-Za-z])", _text(path))],
    }
    return next((reader for mark, reader in readers.items() if re.match(mark, start)), None)


def _text(path: Path) -> str:
    return path.read_text("utf-8-sig").strip()


def _shapefile(path: Path) -> list[shapely.Geometry]:
    if path.suffix.lower() == ".shx":
        raise SeadriftError(f"{path} is only a shapefile's index; give the .shp beside it.")
    projections = [_text(prj) for prj in map(path.with_suffix, (".prj", ".PRJ")) if prj.is_file()]
    return _in_degrees(_records(path.read_bytes(), path), next(iter(projections), None), path)


def _archive(path: Path) -> list[shapely.Geometry]:
    with zipfile.ZipFile(path) as archive:
        members = {each.filename.lower(): each for each in archive.infolist() if "__MACOSX" not in each.filename}
        layers = [name for name in members if name.endswith((".shp", ".kml"))]
        if len(layers) != 1:
            raise SeadriftError(
                f"{path} is an archive or workbook with {len(layers)} .shp or .kml files; "
                "give one with exactly one, unpack it, or save a table as CSV."
            )
        check_size(path, sum(each.file_size for each in members.values()), 5 * MAX_BYTES, "bytes unpacked")
        if members[layers[0]].flag_bits & 1:
            raise SeadriftError(f"{path} needs a password; unpack it first.")
        data, prj = archive.read(members[layers[0]]), members.get(layers[0][:-3] + "prj")
        if layers[0].endswith(".kml"):
            return list(_kml(data))
        return _in_degrees(_records(data, path), archive.read(prj).decode("utf-8-sig") if prj else None, path)


def _records(data: bytes, path: Path) -> list[shapely.Geometry]:
    import shapefile

    if 2 * int.from_bytes(data[24:28], "big") > len(data):  # the library would stop short without a word
        raise _unreadable(path)
    try:
        return [shape(each) for each in shapefile.Reader(shp=BytesIO(data)).iterShapes() if each and each.points]
    except (shapefile.ShapefileException, shapefile.GeoJSON_Error):
        raise _unreadable(path) from None


def _geojson(document: dict[str, Any], path: Path) -> list[shapely.Geometry]:
    geometries = [feature.get("geometry", feature) for feature in document.get("features", [document])]
    crs = document["crs"]["properties"]["name"] if document.get("crs") else None
    return _in_degrees([shape(geometry) for geometry in geometries if geometry], crs, path)


def _kml(data: bytes) -> Iterator[shapely.Geometry]:
    def vertices(element: ElementTree.Element) -> list[list[list[float]]]:
        texts = (re.sub(r"\s*,\s*", ",", each.text or "") for each in element.findall(".//{*}coordinates"))
        return [[[float(number) for number in word.split(",")[:2]] for word in text.split()] for text in texts]

    root = ElementTree.fromstring(data)
    for polygon in root.findall(".//{*}Polygon"):
        outer, *holes = vertices(polygon)
        yield shapely.Polygon(outer, holes)
    for tag, kind in (("LineString", shapely.LineString), ("Point", shapely.MultiPoint)):
        yield from (kind(vertices(element)[0]) for element in root.findall(f".//{{*}}{tag}"))


def _in_degrees(shapes: list[shapely.Geometry], crs: str | None, path: Path) -> list[shapely.Geometry]:
    if not (crs and shapes):
        return shapes
    from pyproj import Transformer
    from pyproj.exceptions import ProjError

    try:
        to_degrees = Transformer.from_crs(crs, "EPSG:4326", always_xy=True)
    except ProjError:
        raise SeadriftError(f"{path} is in the unknown projection {crs[:60]!r}; export it in WGS84.") from None
    if to_degrees.source_crs and to_degrees.source_crs.is_projected:
        extent = np.ptp(shapely.get_coordinates(shapes), axis=0).max()
        shapes = shapely.segmentize(shapes, max(extent / _PIECES, 1.0))
    return list(shapely.transform(shapes, to_degrees.transform, interleaved=False))

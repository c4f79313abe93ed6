"""JSON, JSON Lines and GeoJSON."""

import json
import re
from collections.abc import Iterator
from typing import Any

from seadrift.errors import SeadriftError
from seadrift.io.formats.inputs import Input
from seadrift.io.formats.records import SERIES, Record, find_records, flattened, inherit, table_of
from seadrift.io.tabular.names import ranked
from seadrift.io.tabular.table import Table, TableOptions

_VERTEX_TIMES = re.compile(r"(?i)(coord(inate)?s?_?)?(date)?time(stamp)?s?|dates|whens?")
_NEXT_DOCUMENT = re.compile(r"\S")


def read_json(file: Input, options: TableOptions) -> Table:
    try:
        documents = list(_documents(file.path.read_text("utf-8-sig", "replace")))
        records = _from_features(list(_features(documents))) or find_records(documents, options)
        return table_of(records, file.name, file.stem, options)
    except json.JSONDecodeError as error:
        raise SeadriftError(f"{file.name} is not valid JSON at line {error.lineno}; export it again.") from None
    except RecursionError:
        raise SeadriftError(f"{file.name} is nested too deeply; export its fixes as a plain list.") from None
    except UnicodeEncodeError:
        raise SeadriftError(f"{file.name} has an escape for half of a character; export it again.") from None


def _documents(text: str) -> Iterator[Any]:
    """One, or one a line. Numbers stay text, like any table's cells, so that no id is rounded."""
    decoder, end = json.JSONDecoder(object_hook=_as_position, parse_float=str, parse_int=str, parse_constant=str), 0
    while start := _NEXT_DOCUMENT.search(text, end):
        document, end = decoder.raw_decode(text, start.start())
        yield document


def _as_position(node: Record) -> Record:
    """Databases put GeoJSON's points in records of their own."""
    return _position(node["coordinates"]) if node.get("type") == "Point" and "coordinates" in node else node


def _features(nodes: Any) -> Iterator[Record]:
    for node in nodes if isinstance(nodes, list) else ():
        if isinstance(node, dict) and node.get("type") == "Feature":
            yield node
        else:
            yield from _features(node.get("features") if isinstance(node, dict) else node)


def _from_features(features: list[Record]) -> list[Record]:
    """Points, and the vertices of lines that have times. A line with none only joins the points up."""
    points, vertices, untimed = list[Record](), list[Record](), list[Record]()
    ids = [feature.get("id") for feature in features]
    counted = any(ids == [str(k + first) for k in range(len(ids))] for first in (0, 1))
    for number, feature in enumerate(features):
        properties, geometry = _part(feature, "properties"), _part(feature, "geometry")
        facts = flattened(properties)
        if "id" in feature and not counted and not ranked(facts, "id"):
            facts["id"] = feature["id"]
        shape, coordinates = geometry.get("type"), geometry.get("coordinates")
        if shape is None:  # a point, or a message with no fix
            points.append(inherit(facts, _position([geometry.get("lon"), geometry.get("lat")])) | {SERIES: -1})
        elif shape in ("LineString", "MultiPoint", "MultiLineString"):
            line = _joined(coordinates) if shape == "MultiLineString" else coordinates
            line = line if isinstance(line, list) else []
            columns = _along(properties, len(line))
            timed = vertices if ranked(columns, "time") else untimed
            for position, *values in zip(line, *columns.values(), strict=True):
                own = flattened(dict(zip(columns, values, strict=True))) | _position(position)
                timed.append(inherit(facts, own) | {SERIES: number})
    timed_points = [each for each in points if ranked(each, "time") or ranked(each, "date")] if vertices else points
    return vertices + timed_points or untimed


def _part(node: Record, key: str) -> Record:
    return node[key] if isinstance(node.get(key), dict) else {}


def _along(properties: Record, length: int) -> dict[str, list[Any]]:
    """The properties that have a value for each vertex."""
    found = (properties | _part(properties, "coordinateProperties")).items()
    columns = {"time" if _VERTEX_TIMES.fullmatch(key) else key: _joined(value) for key, value in found}
    return {key: values for key, values in columns.items() if len(values) == length}


def _joined(parts: Any) -> list[Any]:
    if not isinstance(parts, list):
        return []
    return [item for part in parts for item in (part if isinstance(part, list) else [part])]


def _position(coordinates: Any) -> Record:
    values = coordinates if isinstance(coordinates, list) else []
    return {"lon": None, "lat": None} | dict(zip(("lon", "lat"), values, strict=False))

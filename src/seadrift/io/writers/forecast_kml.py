"""A forecast as KML 2.2, a folder for each track."""

import json
from collections.abc import Mapping
from html import escape
from pathlib import Path
from typing import Any

import shapely

from seadrift.io.writers.forecast_shapes import Feature, features
from seadrift.io.writers.forecast_text import subtitle, title
from seadrift.io.writers.forecast_xml import element, place_name, save, texts
from seadrift.prediction import Prediction

_STYLES = {  # line colour, line width and fill; colours are alpha, blue, green, red
    "past": ("ffffffff", 2, None),
    "forecast": ("ff1a47d9", 3, None),
    "position": ("ff1a47d9", 1, None),
    "region90": ("cc3ca0f5", 1, "333ca0f5"),
    "region50": ("cc1a6bed", 1, "551a6bed"),
}


def write(forecast: Prediction, path: Path) -> None:
    about = texts(name=title(forecast), description=escape(subtitle(forecast)))  # viewers read the latter as HTML
    styles = (style(name, *looks) for name, looks in _STYLES.items())
    records = {
        "hindcast": bool(forecast.hindcast),
        "provenance": {**forecast.provenance},
        "skipped": {**forecast.skipped},
    }
    facts = extended_data({name: json.dumps(value) for name, value in records.items()})
    folders = (
        element("Folder", texts(name=name), *(_placemark(name, feature) for feature in of_track))
        for name, of_track in features(forecast)
    )
    save_kml(path, [about, *styles, facts, *folders])


def save_kml(path: Path, parts: list[str]) -> None:
    save(path, "kml", [element("Document", *parts)], xmlns="http://www.opengis.net/kml/2.2")


def style(name: str, line: str, width: int, fill: str | None) -> str:
    filling = element("PolyStyle", texts(color=fill)) if fill else ""
    return element("Style", element("LineStyle", texts(color=line, width=width)), filling, id=name)


def _placemark(name: str, feature: Feature) -> str:
    kind, shape, facts = feature
    place = place_name(name, facts.get("lead_hours", 0))
    label = {"position": place, "region": f"{place}, {facts.get('percent')}%"}.get(kind, f"{name} {kind}")
    return element(
        "Placemark",
        texts(name=label, styleUrl=f"#{kind}{facts.get('percent', '')}"),
        extended_data({"kind": kind, **facts}),
        geometry(shape),
    )


def geometry(shape: shapely.Geometry) -> str:
    parts = [_part(part) for part in shapely.get_parts(shape)]
    return element("MultiGeometry", *parts) if len(parts) > 1 else parts[0]


def _part(part: shapely.Geometry) -> str:
    kind = part.geom_type
    if kind == "Polygon":
        edge, *holes = (element("LinearRing", _coordinates(ring)) for ring in shapely.get_rings(part))
        inside = element("outerBoundaryIs", edge) + "".join(element("innerBoundaryIs", hole) for hole in holes)
    else:
        inside = _coordinates(part)
    return element(kind, "" if kind == "Point" else texts(tessellate=1), inside)


def _coordinates(shape: shapely.Geometry) -> str:
    return element("coordinates", " ".join(f"{x:.6f},{y:.6f}" for x, y in shapely.get_coordinates(shape).tolist()))


def extended_data(facts: Mapping[str, Any]) -> str:
    return element("ExtendedData", *(element("Data", texts(value=value), name=name) for name, value in facts.items()))

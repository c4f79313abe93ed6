"""Waypoints and an area's outline, as GPX 1.1 for chart plotters or as KML 2.2."""

import json
from collections.abc import Mapping, Sequence
from html import escape
from pathlib import Path
from typing import Any, NamedTuple

import shapely

from seadrift.io.writers import forecast_gpx as gpx
from seadrift.io.writers import forecast_kml as kml
from seadrift.io.writers.forecast_xml import element, texts


class Waypoint(NamedTuple):
    name: str
    lon: float
    lat: float
    time: str
    about: str


def write_waypoints(
    points: Sequence[Waypoint], target: shapely.Geometry, path: Path, name: str, about: str, record: Mapping[str, Any]
) -> None:
    if path.suffix.lower() == ".gpx":
        marks = [gpx.waypoint(at.lon, at.lat, at.time, at.name, at.about) for at in points]
        gpx.save_gpx(path, name, about, record, [*marks, gpx.outline("Target", "target", target)])
        return
    places = [(at.name, f"{at.time}; {at.about}", shapely.Point(at.lon, at.lat)) for at in points]
    placemarks = [  # viewers read a description as HTML
        element("Placemark", texts(name=label, description=escape(words), styleUrl="#plan"), kml.geometry(shape))
        for label, words, shape in [*places, ("Target", about, target)]
    ]
    style = kml.style("plan", "cc1a47d9", 2, "331a47d9")
    facts = kml.extended_data({"provenance": json.dumps(dict(record))})
    kml.save_kml(path, [texts(name=name, description=escape(about)), style, facts, *placemarks])

"""A forecast as GPX 1.1, for chart plotters. GPX has no areas, so a region is a track round its edge."""

import json
from collections.abc import Mapping
from html import escape
from pathlib import Path
from typing import Any

import numpy as np
import shapely

from seadrift._version import __version__
from seadrift.arrays import Floats, Times
from seadrift.geo import wrap_lon
from seadrift.io.writers.forecast_rows import valid_times
from seadrift.io.writers.forecast_shapes import features
from seadrift.io.writers.forecast_text import skipped_lines, subtitle, title
from seadrift.io.writers.forecast_xml import element, place_name, save, texts
from seadrift.prediction import Prediction
from seadrift.times import iso

_EASTMOST = 179.999999  # the schema leaves out 180 itself


def write(forecast: Prediction, path: Path) -> None:
    waypoints, tracks = [], []
    past, times = forecast.past.where(forecast.past.located), valid_times(forecast)
    for track, (name, of_track) in enumerate(features(forecast)):
        fixes = past.rows(track)
        tracks.append(_track(f"{name} past", "past", _segment(past.lon[fixes], past.lat[fixes], past.time[fixes])))
        ahead = _segment(wrap_lon(forecast.lon[track]), forecast.lat[track], times[track])
        tracks.append(_track(f"{name} {'hindcast' if forecast.hindcast else 'forecast'}", "forecast", ahead))
        for kind, shape, facts in of_track:
            place = place_name(name, facts.get("lead_hours", 0))
            if kind == "position":
                radii = f"50% within {facts['radius50_km']:.1f} km, 90% within {facts['radius90_km']:.1f} km"
                waypoints.append(waypoint(shape.x, shape.y, facts["time"], place, f"{radii}; {facts['status']}"))
            elif kind == "region":
                tracks.append(outline(f"{place}, {facts['percent']}%", kind, shape))
    about = "; ".join([subtitle(forecast), *skipped_lines(forecast)])
    save_gpx(path, title(forecast), about, forecast.provenance, [*waypoints, *tracks])


def save_gpx(path: Path, name: str, about: str, provenance: Mapping[str, Any], parts: list[str]) -> None:
    record = element("provenance", escape(json.dumps(dict(provenance))), xmlns="urn:seadrift")
    parts = [element("metadata", texts(name=name, desc=about), element("extensions", record)), *parts]
    creator = f"seadrift {__version__}"
    save(path, "gpx", parts, version="1.1", creator=creator, xmlns="http://www.topografix.com/GPX/1/1")


def waypoint(lon: float, lat: float, time: str, name: str, about: str) -> str:
    return element("wpt", texts(time=time, name=name, desc=about), lat=f"{lat:.6f}", lon=f"{min(lon, _EASTMOST):.6f}")


def outline(name: str, kind: str, area: shapely.Geometry) -> str:
    rings = shapely.get_rings(shapely.get_parts(area))
    return _track(name, kind, *(_segment(*shapely.get_coordinates(ring).T) for ring in rings))


def _track(name: str, kind: str, *segments: str) -> str:
    return element("trk", texts(name=name, type=kind), *segments)


def _segment(lon: Floats, lat: Floats, time: Times | None = None) -> str:
    stamps = [""] * len(lon) if time is None else [f"<time>{text}</time>" for text in iso(time).tolist()]
    points = zip(lat.tolist(), np.minimum(lon, _EASTMOST).tolist(), stamps, strict=True)
    return element("trkseg", *(f'\n<trkpt lat="{y:.6f}" lon="{x:.6f}">{stamp}</trkpt>' for y, x, stamp in points))

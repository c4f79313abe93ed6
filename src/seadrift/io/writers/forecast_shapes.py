"""A forecast as shapes on the globe: tracks, positions and search regions, cut at the antimeridian."""

from collections.abc import Iterator
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
import shapely

from seadrift.arrays import Floats, Ints
from seadrift.coast import near_land
from seadrift.coast.shapes import land_polygon, mended
from seadrift.geo import SHORTEST_DEGREE, Box, move, wrap_lon
from seadrift.io.writers.antimeridian import GRID, cut_area, cut_line
from seadrift.io.writers.forecast_rows import DECIMALS, valid_times
from seadrift.io.writers.forecast_text import key_leads
from seadrift.prediction import Prediction
from seadrift.progress import progress
from seadrift.times import iso

PERCENTS = (90, 50)
"""The regions, in the order in which they are drawn."""


class Feature(NamedTuple):
    kind: str
    """`past`, `forecast`, `position` or `region`."""
    shape: shapely.Geometry
    facts: dict[str, Any]


def ellipses(forecast: Prediction, track: int, leads: Ints, corners: int = 72) -> tuple[Floats, Floats]:
    """Longitude and latitude on (percent, lead, corner) round a track's regions: closed, and anticlockwise."""
    radius = 1e3 * np.stack([forecast.radius90_km[track, leads], forecast.radius50_km[track, leads]])[..., None]
    lon, lat, elongation, bearing = (
        values[track, leads, None] for values in (forecast.lon, forecast.lat, forecast.elongation, forecast.bearing)
    )
    angle = 2 * np.pi * (np.arange(corners + 1) % corners) / corners
    outline = np.cos(angle) * np.sqrt(elongation) + 1j * np.sin(angle) / np.sqrt(elongation)
    return move(lon, lat, radius * outline * np.exp(1j * np.radians(90.0 - bearing)))


def is_aground(forecast: Prediction, track: int) -> bool:
    """Its regions then keep their land, which is where to look for it."""
    return bool(forecast.status[track, 0].startswith("aground"))


def features(forecast: Prediction) -> Iterator[tuple[str, list[Feature]]]:
    """Each track's id and shapes, those that belong underneath first."""
    leads, times = key_leads(forecast), valid_times(forecast)
    past = forecast.past.where(forecast.past.located)
    with progress("Cutting regions", len(forecast.ids)) as advance:
        for track, name in enumerate(forecast.ids):
            fixes = past.rows(track)
            found = list(_regions(forecast, track, leads, iso(times[track])))
            for kind, lon, lat, time in (
                ("past", past.lon[fixes], past.lat[fixes], past.time[fixes]),
                ("forecast", forecast.lon[track], forecast.lat[track], times[track]),
            ):
                if np.ptp(lon.round(DECIMALS["lon"])) or np.ptp(lat.round(DECIMALS["lat"])):  # or it is no line
                    found.append(
                        Feature(kind, cut_line(lon, lat), {"start": str(iso(time[0])), "end": str(iso(time[-1]))})
                    )
            for lead in np.union1d(0, leads):
                facts = numbers(forecast, track, lead)
                point = shapely.Point(facts.pop("lon"), facts.pop("lat"))
                facts |= {"time": str(iso(times[track, lead])), "status": forecast.status[track, lead]}
                found.append(Feature("position", point, facts))
            yield name, found
            advance(1)


def numbers(forecast: Prediction, track: int, lead: int) -> dict[str, Any]:
    """The numbers of one row, rounded for text."""
    row = {name: getattr(forecast, name)[lead if name == "lead_hours" else (track, lead)] for name in DECIMALS}
    row["lon"] = wrap_lon(row["lon"])
    return {name: round(float(value), DECIMALS[name]) for name, value in row.items()}


def _regions(forecast: Prediction, track: int, leads: Ints, times: Any) -> Iterator[Feature]:
    """The ellipses, less land unless aground. One with no area left has no feature."""
    lon, lat = forecast.lon[track, leads], forecast.lat[track, leads]
    reach = 1e3 * np.max(forecast.radius90_km[track, leads] * np.sqrt(forecast.elongation[track, leads]))
    # Straight edges in longitude and latitude bend badly near a pole, so more are needed there.
    corners = 720 if np.abs(lat).max() + 3 * reach / SHORTEST_DEGREE > 90.0 else 72
    rings = np.stack(ellipses(forecast, track, leads, corners), axis=-1)
    coastal = near_land(lon, lat, reach).any() and not is_aground(forecast, track)
    if coastal or np.ptp(rings[..., 0]) > 180.0 or not np.all(forecast.radius50_km[track, leads] > 1e-3):
        shapes = np.array([[_polygon(ring) for ring in same_percent] for same_percent in rings])
        if coastal:
            box = Box.around(lon, lat).grown(1.1 * reach + 1e3)
            shapes = shapely.difference(shapes, _land_in(*_rounded(box, reach)))
        shapes = shapely.orient_polygons(shapely.set_precision(shapes, GRID))
    else:  # nothing cuts them, which is most of the work
        shapes = shapely.polygons(rings.round(DECIMALS["lon"]))
    for percent, regions in zip(PERCENTS, shapes, strict=True):
        for lead, region in zip(leads[::-1], regions[::-1], strict=True):
            if not region.is_empty:
                hours = round(float(forecast.lead_hours[lead]), DECIMALS["lead_hours"])
                yield Feature("region", region, {"percent": percent, "lead_hours": hours, "time": str(times[lead])})


def _rounded(box: Box, reach: float) -> tuple[Box, float]:
    """A box that holds this one, and the detail wanted in it: round figures, so that neighbours share their land."""
    unit = 2.0 ** np.floor(np.log2(max(reach, 1.0) / SHORTEST_DEGREE))
    west, south = np.floor(np.array([box.west, box.south]) / (2 * unit)) * 2 * unit
    east, north = np.ceil(np.array([box.east, box.north]) / (2 * unit)) * 2 * unit
    return Box(west, min(east, west + 360.0), max(south, -90.0), min(north, 90.0)), unit / 128


@lru_cache(maxsize=256)
def _land_in(box: Box, tolerance: float) -> shapely.Geometry:
    return cut_area(land_polygon(box, tolerance))


def _polygon(ring: Floats) -> shapely.Geometry:
    ring = np.column_stack([np.unwrap(ring[:, 0], period=360.0), ring[:, 1]])
    if abs(ring[-1, 0] - ring[0, 0]) > 180.0:  # it goes round a pole
        pole = np.copysign(90.0, ring[-1, 0] - ring[0, 0])
        ring = np.vstack([ring, [ring[-1, 0], pole], [ring[0, 0], pole]])
    return cut_area(mended([shapely.Polygon(ring)])[0])

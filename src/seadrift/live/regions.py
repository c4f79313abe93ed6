"""Who is due to enter or leave a region, when, and with what chance; and who has done so unannounced."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import shapely
from shapely.affinity import translate

from seadrift.coast.areas import inside, polygon_of
from seadrift.evaluate.tracks.energy import spiral
from seadrift.geo import Box, distance, move
from seadrift.live.alerts import Finding, review
from seadrift.live.config import REGION_ALERTS, Region
from seadrift.live.cycle import Cycle
from seadrift.prediction import Prediction
from seadrift.times import HOUR, moment, to_seconds

_LONGEST_STEP = 500.0  # metres: a path is tested this often, so that it does not step over a small region
_MOST_STEPS = 1000


class Crossing(NamedTuple):
    chance: float
    time: float
    """The median, over the paths that cross."""


def watch_regions(cycle: Cycle, made: Prediction | None) -> None:
    """Without a new forecast, only the crossings that have happened are found."""
    found: dict[str, dict[tuple[str, str], Finding]] = {kind: {} for kind in REGION_ALERTS}
    fleet = cycle.store.records("SELECT * FROM fleet")
    sides = {(region, name): bool(side) for region, name, side in cycle.store.run("SELECT * FROM sides")}
    cycle.store.run("DELETE FROM sides")
    for region in cycle.config.regions:
        within = inside(region.area, [each["lon"] for each in fleet], [each["lat"] for each in fleet]).tolist()
        for drifter, is_in in zip(fleet, within, strict=True):
            cycle.store.run("INSERT INTO sides VALUES (?, ?, ?)", (region.name, drifter["id"], is_in))
            was_in = sides.get((region.name, drifter["id"]), is_in)
            for kind, finding in _findings(region, drifter, was_in, is_in, made):
                if kind in region.kinds:
                    found[kind][finding.id, finding.region] = finding
    for kind, findings in found.items():
        review(cycle, kind, findings.values(), may_end=made is not None or not fleet)


def _findings(
    region: Region, drifter: dict[str, Any], was_in: bool, is_in: bool, made: Prediction | None
) -> Iterator[tuple[str, Finding]]:
    name, place = drifter["id"], (drifter["lon"], drifter["lat"])
    if was_in != is_in:
        text = f"has {'entered' if is_in else 'left'} {region.name}, by {moment(drifter['time'])}."
        yield "enter" if is_in else "leave", Finding(name, drifter["time"], *place, text, region.name, 1.0)
    if made is None or drifter["state"] not in ("drifting", "stuck"):
        return
    for track in np.flatnonzero(made.ids == name):
        chance, time = crossing(made, int(track), region.area, is_in)
        if chance >= region.chance / 2:
            kind = "leave" if is_in else "enter"
            text = (
                f"is due to {kind} {region.name} about {moment(time)}, "
                f"with a chance of {chance:.0%} within {made.lead_hours[-1]:g} h."
            )
            yield kind, Finding(name, time, *place, text, region.name, chance, raises=chance >= region.chance)


def crossing(made: Prediction, track: int, area: shapely.Geometry, is_in: bool) -> Crossing:
    """Among paths that each keep their place in the forecast's regions, spread as the energy score takes them to be."""
    lon, lat = made.lon[track], made.lat[track]
    offsets = 1000 * spiral(made.radius50_km[track], made.radius90_km[track])
    radius, long = np.abs(offsets), np.sqrt(made.elongation[track])
    reach = polygon_of(Box.around(lon, lat).grown((radius[-1] * long).max()))
    near = shapely.intersects(area.boundary, [translate(reach, turn) for turn in (-360, 0, 360)]).any()
    if not near and inside(area, lon[0], lat[0]) == is_in:
        return Crossing(0.0, np.nan)

    shape = offsets.real * long + 1j * offsets.imag / long
    lons, lats = move(lon, lat, shape * np.exp(1j * np.radians(90 - made.bearing[track])))
    travelled = distance(lon[:-1], lat[:-1], lon[1:], lat[1:]).sum() + radius[len(offsets) // 2].max()
    steps = int(np.clip(travelled / _LONGEST_STEP, len(lon), _MOST_STEPS))
    hours = np.linspace(0, made.lead_hours[-1], steps)
    lons, lats = (
        np.array([np.interp(hours, made.lead_hours, path) for path in paths])
        for paths in (np.unwrap(lons, period=360), lats)
    )
    crossed = inside(area, lons, lats) != is_in
    first = hours[crossed.argmax(axis=1)[crossed.any(axis=1)]]
    when = to_seconds(made.issued[track]) + np.round(np.median(first) * 6) * HOUR / 6 if len(first) else np.nan
    return Crossing(len(first) / len(offsets), float(when))

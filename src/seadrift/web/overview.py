"""The scene before any job: the tracks, the forcing's coverage and arrows, and a watch's last forecast."""

from itertools import groupby

import numpy as np

from seadrift.arrays import Floats
from seadrift.fields import Field, Forcing
from seadrift.geo import Box, distance, move
from seadrift.io.grids.velocities import OPTION_OF_ROLE
from seadrift.live.status import Records
from seadrift.plot.colours import AMBER, BLUE, FAINT, RED
from seadrift.plot.interactive import layers
from seadrift.plot.interactive.flow import flow_layers
from seadrift.plot.interactive.layers import Layer, Line, Numbers
from seadrift.plot.interactive.scene import Scene, Timeline, evenly
from seadrift.plot.interactive.tracks import fineness, names_of, track_lines
from seadrift.times import DAY, HOUR, to_seconds
from seadrift.tracks import Tracks
from seadrift.wording import printable

_MOST_FIXES, _MOST_LABELS = 200_000, 200
_MOST_TIMES, _MOST_CELLS_READ = 49, 30_000_000
_FRAMED, _FASTEST = 7 * DAY, 1.5  # the first view holds the last week, less any passage aboard, in m/s
_ROUND = np.exp(2j * np.pi * np.linspace(0, 1, 49))


def overview(names: list[str], fixes: Tracks | None, forcing: Forcing, forecasts: Records) -> Scene:
    """Its slider runs over the forcing's times, and opens at the last fix."""
    title, subtitle = "".join(names[:1]), ", ".join(names[1:])
    drifters = [*_drifters(fixes), *_forecasts(forecasts)] if fixes and len(fixes.time) else []
    if not (fields := list(forcing.fields.values())):
        return Scene(title, subtitle, drifters)
    outlines = [
        layers.lines(f"Extent of the {OPTION_OF_ROLE[role]}", [_outline(each.box)], FAINT, width=1, dashed=True)
        for role, each in forcing.fields.items()
    ]
    outlines = [outlines[0].unframed() if drifters else outlines[0], *(each.hidden() for each in outlines[1:])]
    timeline = _timeline(fields, fixes.time.max() if fixes and drifters else None)
    seconds = to_seconds(timeline.origin) + HOUR * timeline.hours if timeline and timeline.origin else np.zeros(1)
    lon, lat = drifters[0].places if drifters else _spread_over(fields[0].box)
    flow = flow_layers(forcing, lon, lat, lambda *_: seconds)
    return Scene(title, subtitle, [*outlines, *flow, *drifters], timeline, bounds=None if drifters else fields[0].box)


def _timeline(fields: list[Field], wanted: np.datetime64 | None) -> Timeline | None:
    if (time := next((each.time for each in fields if each.time is not None), None)) is None:
        return None
    cells = max(int(np.prod(each.shape)) for each in fields)
    time = time[evenly(len(time), min(_MOST_TIMES, _MOST_CELLS_READ // cells))]
    opens_at = 0 if wanted is None else int(np.abs(time - wanted).argmin())
    return Timeline((to_seconds(time) - to_seconds(time[0])) / HOUR, time[0], opens_at, counted=False)


def _outline(box: Box) -> Line:
    corners, along = np.arange(5), np.linspace(0, 4, 129)
    lon, lat = (
        [box.west, box.east, box.east, box.west, box.west],
        [box.south, box.south, box.north, box.north, box.south],
    )
    return np.interp(along, corners, lon), np.interp(along, corners, lat)


def _spread_over(box: Box) -> tuple[Floats, ...]:
    return np.meshgrid(np.linspace(box.west, box.east, 12), np.linspace(box.south, box.north, 12))


def _drifters(fixes: Tracks) -> list[Layer]:
    heard = np.diff(fixes.offsets) > 0
    last, names = fixes.offsets[1:][heard] - 1, names_of(fixes)[heard]
    ends = layers.points(
        "Last fix",
        fixes.lon[last],
        fixes.lat[last],
        BLUE,
        size=11 * fineness(len(last)),
        labels=list(names[:_MOST_LABELS]),
        titles=names,
        facts={"Time": fixes.time[last]},
    )
    end = fixes.offsets[1:][fixes.track_of_row] - 1
    age = to_seconds(fixes.time[end]) - to_seconds(fixes.time)
    framed = (age <= _FRAMED) & (distance(fixes.lon, fixes.lat, fixes.lon[end], fixes.lat[end]) <= _FASTEST * age)
    lines = track_lines("Track", fixes, BLUE, _MOST_FIXES, opacity=0.7)
    return [Layer(lines.content, (fixes.lon[framed], fixes.lat[framed])), ends]


def _forecasts(rows: Records) -> list[Layer]:
    if not rows:
        return []
    lon, lat, leads, km = (np.array([row[key] for row in rows]) for key in ("lon", "lat", "lead_hours", "radius90_km"))
    names, end = np.array([printable(row["id"], 60) for row in rows], object), leads == leads.max()
    paths = [(lon[at], lat[at]) for at in (list(its) for _, its in groupby(range(len(rows)), lambda k: rows[k]["id"]))]
    rims = zip(*move(lon[end, None], lat[end, None], 1e3 * km[end, None] * _ROUND), strict=True)
    facts = {"Ahead": Numbers(leads, "h", 0), "90% within": Numbers(km, "km")}
    return [
        layers.lines(f"90% circle at {leads.max():g} h", rims, AMBER, dashed=True, fill=0.12, titles=names[end]),
        layers.lines("Last forecast", paths, RED, titles=names[end]),
        layers.points("Expected position", lon, lat, RED, size=7, titles=names, facts=facts),
    ]

"""Following particles across the target's edge. Each step is cut against the edges, so no target is jumped."""

import math
from typing import NamedTuple

import numpy as np
import shapely
from numpy.typing import NDArray
from shapely.affinity import translate

from seadrift.arrays import Bools, Floats
from seadrift.engine.kernels.compiled import scalar
from seadrift.engine.particles import Status
from seadrift.planning.bins import Bins, binned, overlap, shorter_way
from seadrift.planning.compiled import kernel

_MOST_PIECES = 100_000  # into which long edges are cut, so that each lies in about one bin
_WAITING, _DRIFTING, _BEACHED = Status.WAITING.value, Status.DRIFTING.value, Status.BEACHED.value


class Outline(NamedTuple):
    edges: Floats
    """On (edge, 4): longitude and latitude of each end, with the inside on the left."""
    bins: Bins
    """Of their middles."""
    margin: float
    """Degrees from its middle that no edge exceeds."""
    middle: float
    """The longitude within 180° of which positions are kept."""


class Watch(NamedTuple):
    """What is known of each particle so far. Times are seconds since 1970."""

    lon: Floats
    lat: Floats
    since: Floats
    """When it was there."""
    until: Floats
    """When its time is up."""
    inside: Bools
    arrived: Floats
    """Infinite if it has not."""
    stayed: Floats
    """Seconds afloat inside."""
    status: NDArray[np.int8]


def outline_of(area: shapely.Geometry) -> Outline:
    west, south, east, north = area.bounds
    if east - west > 180.0:  # a step over the seam must meet what lies beyond, and a band has no edge there
        area = shapely.union_all([translate(area, lap) for lap in (-360, 0, 360)])
    side = int(np.clip(4 * math.sqrt(shapely.get_num_coordinates(area)), 64, 1024))
    longest = max(math.sqrt((east - west) * (north - south)) / side, area.length / _MOST_PIECES)
    area = shapely.orient_polygons(area).segmentize(longest)
    vertices, ring = shapely.get_coordinates(shapely.get_rings(shapely.get_parts(area)), return_index=True)
    edges = np.hstack([vertices[:-1], vertices[1:]])[np.diff(ring) == 0]
    lon, lat = (edges[:, :2] + edges[:, 2:]).T / 2
    bins, order = binned(lon, lat, side)
    return Outline(edges[order], bins, 0.51 * longest, (west + east) / 2)


@kernel
def follow(
    outline: Outline, watch: Watch, now: float, lon: Floats, lat: Floats, status: NDArray[np.int8], stopped: Floats
) -> None:
    """Bring the watch up to a snapshot."""
    for k in range(len(lon)):
        since, until = watch.since[k], watch.until[k]
        if since >= until or status[k] == _WAITING:
            continue
        moved_until = max(stopped[k], since) if status[k] >= _BEACHED else now
        x, y = watch.lon[k], watch.lat[k]
        east, north, seconds = shorter_way(lon[k] - x), lat[k] - y, moved_until - since
        watch.status[k] = status[k]
        if moved_until > until:
            share = (until - since) / seconds
            east, north, seconds, watch.status[k] = share * east, share * north, share * seconds, _DRIFTING
        entry, within, watch.inside[k] = _cut(outline, x, y, east, north, watch.inside[k])
        if entry <= 1:
            watch.arrived[k] = min(watch.arrived[k], since + entry * seconds)
            watch.stayed[k] += within * seconds
        watch.lon[k], watch.lat[k] = outline.middle + shorter_way(x + east - outline.middle), y + north
        watch.since[k] = now


@scalar
def _cut(outline: Outline, x: float, y: float, east: float, north: float, inside: bool) -> tuple[float, float, bool]:
    """The share of a step before it is first inside (or infinity), the share inside, and whether it ends so."""
    entry, within, latest = 0.0 if inside else math.inf, 1.0 if inside else 0.0, -1.0
    bins, margin, edges, end_x, end_y = outline.bins, outline.margin, outline.edges, x + east, y + north
    low, high, left, right = overlap(
        bins, min(x, end_x) - margin, min(y, end_y) - margin, max(x, end_x) + margin, max(y, end_y) + margin
    )
    for row in range(low, high):
        for edge in range(bins.starts[row * bins.side + left], bins.starts[row * bins.side + right]):
            ax, ay, bx, by = edges[edge, 0], edges[edge, 1], edges[edge, 2], edges[edge, 3]
            before = (bx - ax) * (y - ay) - (by - ay) * (x - ax)
            after = (bx - ax) * (end_y - ay) - (by - ay) * (end_x - ax)
            if (before > 0) == (after > 0):
                continue
            if (east * (ay - y) > north * (ax - x)) == (east * (by - y) > north * (bx - x)):
                continue
            share = before / (before - after)
            entry, within = min(entry, share), within + (1 - share if after > 0 else share - 1)
            if share > latest:
                latest, inside = share, after > 0
    return entry, within, inside

"""The coast as patches: each is a box and its shoreline, at some detail. The viewer lays the finer over the coarser."""

import json
import math
from collections.abc import Sequence
from functools import cache, lru_cache
from typing import TYPE_CHECKING, Any

import numpy as np

from seadrift.analysis.shoreline import rings
from seadrift.arrays import Floats
from seadrift.coast import near_land
from seadrift.coast.cache import cached
from seadrift.errors import SeadriftError
from seadrift.geo import SHORTEST_DEGREE, Box, wrap_lon
from seadrift.plot.interactive.packing import packed, ragged

if TYPE_CHECKING:
    from seadrift.coast.custom import Coastline

Patch = dict[str, Any]

_WORLD, _WORLD_DETAIL = Box(-180.0, 180.0, -90.0, 90.0), 0.2
_FINEST = 2e-4  # degrees, like every detail here; GSHHG has little below it
_OVERLAP = 0.03  # of a box: its rings run on so far, which keeps their false edges out of sight
_CLOSE_UPS, _CLOSE_UP_DETAIL, _CLOSE_UP_BYTES = 150, 1e-3, 2_000_000


def coast_json(box: Box, pixels: int = 1500) -> str:
    """The answer to the viewer's `coast` option: the shoreline of a box that is drawn so many pixels across."""
    if not (-720 <= box.west < box.east <= 720 and -90 <= box.south < box.north <= 90 and 1 <= pixels <= 8000):
        raise SeadriftError(
            f"Cannot cut the coast from {box.west:g} to {box.east:g} east and {box.south:g} to {box.north:g} north at "
            f"{pixels} pixels; give west before east, south before north, and at most 8000 pixels."
        )
    return json.dumps(_patch(box, max(box.east - box.west, box.north - box.south) / pixels), separators=(",", ":"))


def patches_for(box: Box, lon: Floats, lat: Floats) -> list[Patch]:
    """The world, the surroundings of a box, the box itself, and close-ups where most of its places are near land."""
    reach = _span(box) * SHORTEST_DEGREE
    around = [box.grown(factor * reach) for factor in (25, 4, 0.6)]
    details = [_span(each) / pixels for each, pixels in zip(around, (900, 2000, 6000), strict=True)]
    patches = [_world(), *(_patch(*pair) for pair in zip(around, details, strict=True) if pair[1] < _WORLD_DETAIL / 2)]
    return patches + (_close_ups(lon, lat) if details[-1] > 2 * _CLOSE_UP_DETAIL else [])


def own_patch(coastline: "Coastline") -> Patch:
    detail = _span(coastline.box) / 20_000
    return _packed(coastline.box, detail, rings(_overlapping(coastline.box), detail, coastline)) | {"own": True}


def _span(box: Box) -> float:
    """Its longer side on the ground, in degrees of latitude."""
    narrowing = math.cos(math.radians(np.clip(0, box.south, box.north)))
    return max(box.north - box.south, (box.east - box.west) * narrowing)


def _close_ups(lon: Floats, lat: Floats) -> list[Patch]:
    lon, lat = (degrees[:: len(lon) // 200_000 + 1] for degrees in (lon, lat))
    near = near_land(lon, lat, 5e3)
    squares, counts = np.unique(np.floor(wrap_lon(lon[near])) + 1j * np.floor(lat[near]), return_counts=True)
    patches, size = [], 0
    for corner in squares[np.argsort(-counts, kind="stable")[:_CLOSE_UPS]].tolist():
        patches.append(_patch(Box(corner.real, corner.real + 1, corner.imag, corner.imag + 1), _CLOSE_UP_DETAIL))
        if (size := size + 2 * len(patches[-1]["lon"]["packed"])) > _CLOSE_UP_BYTES:
            break
    return patches


@lru_cache(maxsize=32)
def _patch(box: Box, detail: float) -> Patch:
    if detail >= _WORLD_DETAIL / 2:
        return _world()
    detail = max(detail, _FINEST)
    return _packed(box, detail, rings(_overlapping(box), detail, None, least_lake=60 * detail))


@cache
def _world() -> Patch:
    def build() -> list[Any]:
        found = rings(_WORLD, _WORLD_DETAIL, None, least_lake=2.0)
        return [np.concatenate(found), np.cumsum([len(ring) for ring in found])]

    vertices, ends = cached(["world-vertices", "world-ends"], build)
    return _packed(_WORLD, _WORLD_DETAIL, np.split(vertices, ends[:-1]))


def _overlapping(box: Box) -> Box:
    across, up = _OVERLAP * (box.east - box.west), _OVERLAP * (box.north - box.south)
    if box.east - box.west >= 360.0:
        return Box(box.west, box.west + 360.0, max(box.south - up, -90.0), min(box.north + up, 90.0))
    return Box(box.west - across, box.east + across, max(box.south - up, -90.0), min(box.north + up, 90.0))


def _packed(box: Box, detail: float, shores: Sequence[Floats]) -> Patch:
    lon, lat = np.concatenate([np.empty((0, 2)), *shores]).T
    decimals = math.ceil(-math.log10(detail / 5))
    frame = vars(box) | {"east": min(box.east, box.west + 360.0), "detail": detail}
    places = {"lon": packed(lon, decimals), "lat": packed(lat, decimals)}
    return frame | places | {"starts": ragged([len(ring) for ring in shores])}

"""Which parts of the target each particle passes near. The target is stood for by sites, each with an equal area."""

import math
from typing import NamedTuple

import numpy as np
import shapely
from numpy.typing import NDArray

from seadrift.arrays import Floats
from seadrift.engine.release import Release
from seadrift.engine.release_shapes import LandTest
from seadrift.geo import wrap_lon
from seadrift.planning.bins import Bins, binned, overlap, shorter_way
from seadrift.planning.compiled import kernel
from seadrift.planning.places import DEGREE_KM

SITES = 2048
_STRIDE = 0.25  # of the reach: how far a particle goes before the line from its last mark is swept


class Sites(NamedTuple):
    lon: Floats
    lat: Floats
    bins: Bins
    reach: float
    """In degrees of latitude."""


class Swept(NamedTuple):
    lon: Floats
    """Of each particle's last mark, like `lat`."""
    lat: Floats
    seen: NDArray[np.uint8]
    """On (particle, site / 8): a bit for each site, the lowest first."""
    visits: NDArray[np.uint16]
    """On (trial, site): how many of its members saw it."""


def sites_in(area: shapely.Geometry, reach_km: float, on_land: LandTest | None) -> Sites:
    lon, lat = Release.polygon(area, SITES).positions(on_land)
    bins, order = binned(lon := wrap_lon(lon, (area.bounds[0] + area.bounds[2]) / 2), lat, 64)
    return Sites(lon[order], lat[order], bins, reach_km / DEGREE_KM)


def unswept(lon: Floats, lat: Floats, trials: int) -> Swept:
    return Swept(
        lon.copy(), lat.copy(), np.zeros((len(lon), SITES // 8), np.uint8), np.zeros((trials, SITES), np.uint16)
    )


@kernel
def sweep(sites: Sites, swept: Swept, lon: Floats, lat: Floats, last: bool) -> None:
    """Note the sites within reach of those that have gone a stride from their marks, or of all if it is the `last`."""
    bins, reach, members = sites.bins, sites.reach, len(lon) // len(swept.visits)
    for k in range(len(lon)):
        y, east, north = swept.lat[k], shorter_way(lon[k] - swept.lon[k]), lat[k] - swept.lat[k]
        if not last and east * east + north * north < (_STRIDE * reach) ** 2:
            continue
        x, narrowing = lon[k] - east, math.cos(math.radians(y + north / 2))
        swept.lon[k], swept.lat[k], wide = lon[k], lat[k], reach / narrowing
        low, high, left, right = overlap(
            bins, min(x, lon[k]) - wide, min(y, lat[k]) - reach, max(x, lon[k]) + wide, max(y, lat[k]) + reach
        )
        east *= narrowing
        inverse = 1 / (east * east + north * north + 1e-30)
        for row in range(low, high):
            for site in range(bins.starts[row * bins.side + left], bins.starts[row * bins.side + right]):
                if swept.seen[k, site >> 3] >> (site & 7) & 1:
                    continue
                across, up = (sites.lon[site] - x) * narrowing, sites.lat[site] - y
                share = min(max((across * east + up * north) * inverse, 0.0), 1.0)
                if (across - share * east) ** 2 + (up - share * north) ** 2 <= reach * reach:
                    swept.seen[k, site >> 3] |= 1 << (site & 7)
                    swept.visits[k // members, site] += 1

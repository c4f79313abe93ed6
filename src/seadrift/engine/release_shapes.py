"""Scattering particles evenly over a disc, a line or an area, by true area or length.

A shape turns the numbers 0, 1, 2… into places through a low-discrepancy sequence, and particles take those at sea in
turn. So there is no seed, and more particles leave the earlier ones where they were. Each block of a
site's particles has the sequence shifted its own way.
"""

from collections.abc import Callable
from typing import TYPE_CHECKING

import numpy as np

from seadrift.arrays import Bools, Floats, Ints
from seadrift.errors import SeadriftError
from seadrift.geo import ECCENTRICITY_SQUARED, displacement, move, wrap_lon

if TYPE_CHECKING:
    import shapely

LandTest = Callable[[Floats, Floats], Bools]
Places = Callable[[Ints, Ints, int], tuple[Floats, Floats]]
"""From sites on (site, 1), numbers and a block, to positions on (site, number), NaN for a number to pass over."""

_MEAN_RADIUS = 6_371_008.8
_GOLDEN, _PLASTIC = 1.618033988749895, 1.324717957244746  # the ratios that fill a line and a square most evenly
_STRIDES = {1: [1 / _GOLDEN], 2: [1 / _PLASTIC, _PLASTIC**-2], 3: [1 / _PLASTIC, _PLASTIC**-2, 2**0.5]}
_SHIFTS = np.sqrt([3.0, 7.0, 11.0])  # from one block to the next
_SITES_AT_ONCE, _PLACES_AT_ONCE = 256, 1 << 19
_FAIR_TRIAL, _LEAST_AT_SEA = 20_000, 0.0005


def scatter(
    places: Places, lon: Floats, lat: Floats, chosen: range, block: int, count: int, on_land: LandTest | None
) -> Floats:
    """On (2, site, particle), the first `count` positions at sea in a block, for the `chosen` sites at `lon, lat`."""
    found, have = np.empty((2, len(chosen), count)), np.zeros(len(lon), int)
    for first in chosen[::_SITES_AT_ONCE]:
        sites, tried = np.arange(first, min(first + _SITES_AT_ONCE, chosen.stop)), 0
        while len(sites := sites[have[sites] < count]):
            if tried > _FAIR_TRIAL and have[worst := sites[have[sites].argmin()]] < _LEAST_AT_SEA * tried:
                raise SeadriftError(
                    f"The release around longitude {wrap_lon(lon[worst]):g}, latitude {lat[worst]:g} is "
                    f"{'almost ' * bool(have[worst])}wholly on land; move it offshore, check that the longitude comes "
                    "first, or ignore the coast with --coast none."
                )
            numbers = tried + np.arange(min(max(count, tried), _PLACES_AT_ONCE // len(sites)))
            x, y = places(sites[:, None], numbers, block)
            wet = np.isfinite(y)
            if on_land:
                wet[wet] = ~on_land(x[wet], y[wet])
            turn = have[sites, None] + wet.cumsum(axis=1) - 1
            wet &= turn < count
            found[:, sites[wet.nonzero()[0]] - chosen.start, turn[wet]] = x[wet], y[wet]
            have[sites] += wet.sum(axis=1)
            tried += len(numbers)
    return found


def discs(lon: Floats, lat: Floats, metres: float) -> Places:
    """Number 0 is the centre."""

    def places(sites: Ints, numbers: Ints, block: int) -> tuple[Floats, Floats]:
        area, turn = _sequence(numbers, block, 2, 0.0)
        reach = 2 * _MEAN_RADIUS * np.arcsin(np.sqrt(area) * np.sin(metres / 2 / _MEAN_RADIUS))
        return move(lon[sites], lat[sites], reach * np.exp(2j * np.pi * turn))

    return places


def along(lines: "shapely.Geometry") -> Places:
    """On the geodesics between their vertices."""
    import shapely

    vertices, line = shapely.get_coordinates(shapely.get_parts(lines), return_index=True)
    joined = np.diff(line) == 0
    starts = vertices[:-1][joined].T
    legs = displacement(*starts, *vertices[1:][joined].T)

    def places(sites: Ints, numbers: Ints, block: int) -> tuple[Floats, Floats]:
        leg, share = _chosen(np.abs(legs), _sequence(numbers, block, 1, 0.5))
        return move(starts[0][leg], starts[1][leg], legs[leg] * share)

    return places


def within(area: "shapely.Geometry") -> Places:
    """In triangles, so that a thin or scattered area costs no more than a round one."""
    import shapely

    triangles = shapely.get_parts(shapely.constrained_delaunay_triangles(area))
    corners, sizes = shapely.get_coordinates(triangles).view(complex).reshape(-1, 4).T, shapely.area(triangles)
    widest = _ground(np.clip(0.0, area.bounds[1], area.bounds[3]))

    def places(sites: Ints, numbers: Ints, block: int) -> tuple[Floats, Floats]:
        choice, across, luck = _sequence(numbers, block, 3, 0.5)[:, None]
        triangle, share = _chosen(sizes, choice)
        a, b, c, _ = corners[:, triangle]
        place = a + np.sqrt(share) * (b - a + across * (c - b))
        return wrap_lon(place.real), np.where(luck * widest < _ground(place.imag), place.imag, np.nan)

    return places


def _sequence(numbers: Ints, block: int, dimensions: int, start: float) -> Floats:
    """Points that fill the unit cube evenly, however many are taken, on (dimension, number)."""
    return (start + block * _SHIFTS[:dimensions, None] % 1.0 + np.outer(_STRIDES[dimensions], numbers)) % 1.0


def _chosen(sizes: Floats, shares: Floats) -> tuple[Ints, Floats]:
    """With pieces laid end to end, the one at each share of the way, and the share of the way through it."""
    ends = np.cumsum(sizes)
    piece = np.searchsorted(ends, shares * ends[-1], side="right").clip(max=len(ends) - 1)
    return piece, (1 - (ends[piece] - shares * ends[-1]) / sizes[piece]).clip(0, 1)


def _ground(lat: Floats) -> Floats:
    """The area of a square degree on the ellipsoid, beside that of one on the equator."""
    return np.cos(np.radians(lat)) / (1 - ECCENTRICITY_SQUARED * np.sin(np.radians(lat)) ** 2) ** 2

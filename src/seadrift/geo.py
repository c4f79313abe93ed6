"""Geometry on the WGS84 ellipsoid. Angles are in degrees and lengths in metres."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from seadrift.arrays import Bools, Floats, Vectors

if TYPE_CHECKING:
    from pyproj import Geod

EQUATOR_RADIUS = 6378137.0
ECCENTRICITY_SQUARED = 6.69437999014e-3
SHORTEST_DEGREE = 110574.0
"""Metres in a degree of latitude at the equator, the least it has anywhere."""

_LONGEST_ARC = 200e3
"""Up to this, `_Arcs` is within a millimetre of the true geodesic. Longer lines are left to pyproj."""
_PAIRS_AT_ONCE = 4096  # so that the arithmetic stays in the processor's cache
_RADIAN = np.pi / 180
_TWIST = ECCENTRICITY_SQUARED / (1 - ECCENTRICITY_SQUARED) / (6 * EQUATOR_RADIUS**2)
_TINY = 1e-100


@cache
def _wgs84() -> "Geod":
    from pyproj import Geod

    return Geod(ellps="WGS84")


def wrap_lon(lon: ArrayLike, centre: ArrayLike = 0.0) -> Floats:
    """The same meridians within 180° of `centre`. Values already there keep every bit."""
    lon = np.asarray(lon, float)
    return lon - 360.0 * np.floor((lon - np.asarray(centre) + 180.0) / 360.0)


def displacement(lon1: ArrayLike, lat1: ArrayLike, lon2: ArrayLike, lat2: ArrayLike) -> Vectors:
    """The geodesic from the first points to the second: its length, in the direction that it sets out."""
    return _geodesics((lon1, lat1, lon2, lat2), complex)


def distance(lon1: ArrayLike, lat1: ArrayLike, lon2: ArrayLike, lat2: ArrayLike) -> Floats:
    """Geodesic metres between points."""
    return _geodesics((lon1, lat1, lon2, lat2), float)


def _geodesics(ends: Sequence[ArrayLike], kind: type) -> Any:
    """As vectors or as lengths. Each pair's own length decides how it is solved, so the others have no say."""
    pairs = np.broadcast_arrays(*(np.asarray(each, float) for each in ends))
    found: NDArray[Any] = np.empty(pairs[0].shape, kind)
    flags, modes = ["external_loop", "buffered", "zerosize_ok"], [["writeonly"], *[["readonly"]] * 4]
    blocks = np.nditer([found, *pairs], flags, modes, buffersize=_PAIRS_AT_ONCE)  # type: ignore[arg-type]
    with blocks, np.errstate(invalid="ignore"):
        for block, *own in blocks:
            arcs = _Arcs(*own)
            block[:] = arcs.vectors() if kind is complex else arcs.metres
            if arcs.long.any():
                azimuth, _, metres = _wgs84().inv(*(each[arcs.long] for each in own))
                block[arcs.long] = metres * np.exp(1j * np.radians(90.0 - azimuth)) if kind is complex else metres
    return found[()]


class _Meridian:
    """Where each latitude lies in the plane of its meridian, and which way is up there."""

    def __init__(self, lat: Floats) -> None:
        slope = np.tan(lat * _RADIAN)  # one tangent costs far less than a sine and a cosine
        slope[np.abs(lat) > 90.0] = np.nan
        squashed = (1.0 - ECCENTRICITY_SQUARED) * slope
        self.from_axis = EQUATOR_RADIUS / np.sqrt(1.0 + squashed * slope)
        self.from_equator = self.from_axis * squashed
        self.cos = 1.0 / np.sqrt(1.0 + slope * slope)
        self.sin = self.cos * slope


class _Arcs:
    """Short geodesics in closed form: the exact chord, bent into a circular arc between the verticals at its ends."""

    def __init__(self, lon1: Floats, lat1: Floats, lon2: Floats, lat2: Floats) -> None:
        self._start, self._end = start, end = _Meridian(lat1), _Meridian(lat2)
        turn = lon2 - lon1
        half = np.tan((turn - 360.0 * np.rint(turn / 360.0)) * (_RADIAN / 2))
        self._sine = half * 2.0 / (1.0 + half * half)
        self._versine = self._sine * half
        self._out, self._along = end.from_axis - start.from_axis, end.from_equator - start.from_equator
        chord = np.sqrt(self._out**2 + self._along**2 + 2.0 * self._versine * start.from_axis * end.from_axis)
        # The squared chord between the two verticals, on a unit sphere.
        bend = (end.cos - start.cos) ** 2 + (end.sin - start.sin) ** 2 + 2.0 * self._versine * start.cos * end.cos
        self.metres = chord * (1.0 + bend * (1 / 24 + bend * (3 / 640)))
        self.long = chord > _LONGEST_ARC

    def vectors(self) -> Vectors:
        """The chord as seen from above its start, turned by the little that a geodesic differs from a plane section."""
        start, end = self._start, self._end
        east = end.from_axis * self._sine
        north = start.cos * self._along - start.sin * (self._out - end.from_axis * self._versine)
        seen = east * east + north * north
        twist = _TWIST * east * start.cos * (start.cos * north - start.sin * seen / (4 * EQUATOR_RADIUS))
        scale = self.metres / np.maximum(np.sqrt(seen), _TINY)
        vectors = np.empty(len(east), complex)
        vectors.real, vectors.imag = (east - twist * north) * scale, (north + twist * east) * scale
        return vectors


def move(lon: ArrayLike, lat: ArrayLike, by: ArrayLike) -> tuple[Floats, Floats]:
    """The inverse of `displacement`: where geodesics of `by` (east + 1j × north) end."""
    lon, lat, by = np.broadcast_arrays(lon, lat, np.asarray(by, complex))
    lon, lat, _ = _wgs84().fwd(lon, lat, 90.0 - np.degrees(np.angle(by)), np.abs(by))
    return np.asarray(lon), np.asarray(lat)


def mirror(vectors: Vectors, southern: Bools) -> Vectors:
    """Swap north and south in the chosen rows, which makes one hemisphere's physics the other's."""
    return np.where(southern, vectors.conj().T, vectors.T).T.copy()


@dataclass(frozen=True)
class Box:
    """A longitude/latitude box. `east` is never less than `west`, so across the dateline it exceeds 180."""

    west: float
    east: float
    south: float
    north: float

    @classmethod
    def around(cls, lon: ArrayLike, lat: ArrayLike) -> Self:
        """The narrowest box that holds the finite points, going across the dateline if that is shorter."""
        lon, lat = np.ravel(lon), np.ravel(lat)
        known = np.isfinite(lon) & np.isfinite(lat)
        lon, lat = np.sort(wrap_lon(lon[known])), lat[known]
        widest = int(np.argmax(np.diff(lon, prepend=lon[-1] - 360.0)))
        east = lon[widest - 1] + (360.0 if widest else 0.0)
        return cls(float(lon[widest]), float(east), float(lat.min()), float(lat.max()))

    def grown(self, metres: float) -> Self:
        """A box that holds every point within `metres` of this one."""
        degrees = metres / SHORTEST_DEGREE
        south, north = max(self.south - degrees, -90.0), min(self.north + degrees, 90.0)
        sideways = degrees / float(np.cos(np.radians(max(-south, north))))
        if self.east - self.west + 2 * sideways >= 360.0:
            return type(self)(-180.0, 180.0, south, north)
        west = float(wrap_lon(self.west - sideways))
        return type(self)(west, west + self.east - self.west + 2 * sideways, south, north)

    def __str__(self) -> str:
        east = self.east - 360.0 if self.east > 180.0 else self.east
        return f"longitude {wrap_lon(self.west):.2f} to {east:.2f}, latitude {self.south:.2f} to {self.north:.2f}"

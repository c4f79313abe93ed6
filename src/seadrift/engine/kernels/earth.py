"""Motion on the WGS84 ellipsoid, in two charts: longitude and latitude, and a plane about the nearer pole."""

import math
from typing import Any

import numpy as np

from seadrift.engine.kernels.compiled import scalar
from seadrift.geo import ECCENTRICITY_SQUARED, EQUATOR_RADIUS

POLAR_LATITUDE = 85.0
"""Steps that start beyond this are taken in the polar plane, where a straight path does not whirl."""

_ONE, _HALF, _EIGHTH, _RADIANS = map(np.float32, (1, 1 / 2, 1 / 8, math.pi / 180))
_E2 = np.float32(ECCENTRICITY_SQUARED)
_EAST = np.float32(math.degrees(1 / EQUATOR_RADIUS))
_NORTH = np.float32(math.degrees(1 / EQUATOR_RADIUS) / (1 - ECCENTRICITY_SQUARED))
_S1, _S3, _S5, _S7, _S9, _S11 = (np.float32((-1) ** k / math.factorial(2 * k + 1)) for k in range(6))


@scalar
def floor(value: float) -> int:
    return int(np.floor(value))  # on a GPU, `math.floor` gives a float


@scalar
def wrapped(lon: float, west: float) -> float:
    """The same meridian, from `west` to 360° east of it."""
    return lon - 360.0 * np.floor((lon - west) * (1 / 360.0))


@scalar
def degrees_a_second(u: np.float32, v: np.float32, colatitude: np.float32) -> tuple[np.float32, np.float32]:
    """The rates of longitude and latitude for a velocity in m/s, to about one part in ten million."""
    # Series vectorise, as `cos` does not; one in the colatitude keeps its precision at the pole.
    c = colatitude * _RADIANS
    c2 = c * c
    cos = c * (_S1 + c2 * (_S3 + c2 * (_S5 + c2 * (_S7 + c2 * (_S9 + c2 * _S11)))))
    squash = _E2 - _E2 * cos * cos
    root = _ONE - squash * (_HALF + _EIGHTH * squash)  # √(1 − squash)
    return u * _EAST * root / cos, v * _NORTH * root * (_ONE - squash)


@scalar
def polar_rates(lon_rate: float, outward: float, lon: float, colatitude: np.float32) -> tuple[Any, Any]:
    """The rates of longitude and colatitude, in the plane whose coordinates are colatitude × (cos lon, sin lon)."""
    around = colatitude * math.radians(lon_rate)
    cos, sin = math.cos(math.radians(lon)), math.sin(math.radians(lon))
    return outward * cos - around * sin, outward * sin + around * cos


@scalar
def polar_offset(colatitude: float, dx: float, dy: float) -> tuple[float, float]:
    """The changes of longitude and colatitude for a move in that plane from longitude 0."""
    return math.degrees(math.atan2(dy, colatitude + dx)), math.hypot(colatitude + dx, dy) - colatitude

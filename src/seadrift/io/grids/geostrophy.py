"""The geostrophic current that a sea-surface height implies."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from seadrift.arrays import Floats
from seadrift.fields import Field
from seadrift.geo import ECCENTRICITY_SQUARED, EQUATOR_RADIUS

GRAVITY = 9.81

_EARTH_SPIN = 7.2921e-5
_EQUATORIAL_BAND = 2.2  # degrees
_FASTEST = 3.0  # m/s: a steeper slope is a tide or a surge, which is not in balance


def coriolis(lat: Floats) -> Floats:
    """The Coriolis parameter f, in radians a second."""
    return 2 * _EARTH_SPIN * np.sin(np.radians(lat))


def geostrophic(height: Field) -> Field:
    """g ÷ f × the slope of a height in metres, turned a right angle to the left.

    The balance fails at the equator, where f is 0, so the current fades smoothly to nothing there: it is scaled by
    1 − exp(−(latitude ÷ 2.2°)²). Beside land and at the grid's edge, the slope is that of the side that has water.
    """
    lat, f = height.lat[:, None], coriolis(height.lat[:, None])
    gain = GRAVITY * -np.expm1(-((lat / _EQUATORIAL_BAND) ** 2)) / np.where(f == 0, 1.0, f)
    flattening = 1 - ECCENTRICITY_SQUARED * np.sin(np.radians(lat)) ** 2
    degree = np.radians(EQUATOR_RADIUS) / np.sqrt(flattening)
    row_east = degree * np.cos(np.radians(lat))
    cell_north = degree * (1 - ECCENTRICITY_SQUARED) / flattening * np.gradient(lat, axis=0)
    to_u, to_v = (-gain / cell_north).astype(np.float32), (gain / row_east).astype(np.float32)
    widths = np.gradient(height.lon).astype(np.float32)

    def read(times: slice, rows: slice, columns: slice) -> NDArray[np.float32]:
        metres = _with_border(height, times, rows, columns)
        u = to_u[rows] * _rise(metres[:, :-2, 1:-1], metres[:, 1:-1, 1:-1], metres[:, 2:, 1:-1])
        v = to_v[rows] / widths[columns] * _rise(metres[:, 1:-1, :-2], metres[:, 1:-1, 1:-1], metres[:, 1:-1, 2:])
        kept = _FASTEST / np.maximum(np.sqrt(u * u + v * v), _FASTEST)
        return np.stack([u * kept, v * kept], axis=-1)

    return replace(height, read=read)


def _with_border(height: Field, times: slice, rows: slice, columns: slice) -> NDArray[np.float32]:
    """A window and one more point on every side, which is NaN beyond the grid."""
    (south, north, _), (west, east, _) = rows.indices(len(height.lat)), columns.indices(len(height.lon))
    rows, columns = slice(max(south - 1, 0), north + 1), slice(max(west - 1, 0), east + 1)
    at_west, at_east = west == 0, east == len(height.lon)
    border = (0, 0), (int(south == 0), int(north == len(height.lat))), (int(at_west), int(at_east))
    metres = np.pad(height.read(times, rows, columns)[..., 0], border, constant_values=np.nan)
    for side, beyond, at_seam in (0, slice(-1, None), at_west), (-1, slice(0, 1), at_east):
        if at_seam and height.circles_the_globe:
            column = height.read(times, rows, beyond)[..., 0, 0]
            metres[..., side] = np.pad(column, border[:2], constant_values=np.nan)
    return metres


def _rise(before: NDArray[np.float32], here: NDArray[np.float32], after: NDArray[np.float32]) -> NDArray[np.float32]:
    """The mean of the differences to either side, or the one that is known."""
    behind, ahead = here - before, after - here
    return (np.fmin(behind, ahead) + np.fmax(behind, ahead)) / np.float32(2)

"""`View`: the projection and the extent of a map. Points on it are complex numbers, x + 1j × y, in metres."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from seadrift.arrays import Bools, Floats, Vectors
from seadrift.geo import EQUATOR_RADIUS, Box, displacement, move, wrap_lon

_DEGREE = float(np.radians(EQUATOR_RADIUS))
_WIDEST_ROUND = 6e6
_MARGIN = 1.2


@dataclass(frozen=True)
class View:
    """Azimuthal equidistant about `lon, lat`, which suits poles and the dateline; or, if `flat`, plate carrée."""

    lon: float
    lat: float
    flat: bool = False
    corner: complex = 0j
    """The top right. The centre is 0."""

    @classmethod
    def around(cls, lon: Floats, lat: Floats, aspect: float, least_height: float = 4e3) -> Self:
        """A view, `aspect` times as wide as it is high, that holds the finite points."""
        known = np.isfinite(lon) & np.isfinite(lat)
        lon, lat = lon[known], lat[known]
        box = Box.around(lon, lat)
        spread = np.abs(displacement(lon[0], lat[0], lon, lat)).max()
        view = cls((box.west + box.east) / 2, (box.south + box.north) / 2, flat=bool(spread > _WIDEST_ROUND))
        for _ in range(0 if view.flat else 2):
            points = view.project(lon, lat)
            middle = complex(points.real.min() + points.real.max(), points.imag.min() + points.imag.max()) / 2
            middle_lon, middle_lat = move(view.lon, view.lat, middle)
            view = cls(float(middle_lon), float(middle_lat))
        points = view.project(wrap_lon(lon, view.lon), lat)
        top = max(_MARGIN * max(np.abs(points.real).max() / aspect, np.abs(points.imag).max()), least_height / 2)
        if not view.flat:
            return cls(view.lon, view.lat, False, complex(top * aspect, top))
        right, top = min(top * aspect, 180 * _DEGREE), min(top, 90 * _DEGREE, 180 * _DEGREE / min(aspect, 2))
        top = max(top, float(np.abs(points.imag).max()))
        spare = 90.0 - top / _DEGREE
        return cls(view.lon, float(np.clip(view.lat, -spare, spare)), True, complex(right, top))

    def project(self, lon: ArrayLike, lat: ArrayLike) -> Vectors:
        """A flat view takes longitudes as they come, so that a line can run off its side."""
        if self.flat:
            return _DEGREE * (np.subtract(lon, self.lon) + 1j * np.subtract(lat, self.lat))
        return displacement(self.lon, self.lat, lon, lat)

    def locate(self, points: Vectors) -> tuple[Floats, Floats]:
        """The inverse of `project`."""
        if self.flat:
            return self.lon + points.real / _DEGREE, np.clip(self.lat + points.imag / _DEGREE, -90, 90)
        return move(self.lon, self.lat, points)

    def east(self, lon: Floats, lat: Floats) -> Vectors:
        """The unit vector that points east at each place."""
        if self.flat:
            return np.ones(len(lon), complex)
        step = self.project(*move(lon, lat, 1.0)) - self.project(lon, lat)
        return step / np.abs(step)

    def holds(self, points: Vectors) -> Bools:
        return (np.abs(points.real) <= self.corner.real) & (np.abs(points.imag) <= self.corner.imag)

    def rim(self, scale: float = 1.0) -> tuple[Floats, Floats, Vectors]:
        """Longitude, latitude and point on (side, step) along the bottom, right, top and left of the frame."""
        corners = scale * np.array([-self.corner, self.corner.conjugate(), self.corner, -self.corner.conjugate()])
        points = np.linspace(corners, np.roll(corners, -1), 200, axis=1)
        lon, lat = self.locate(points)
        return lon if self.flat else np.unwrap(wrap_lon(lon, self.lon), period=360.0), lat, points

    def box(self, scale: float = 1.0) -> Box:
        """What the view shows, were it `scale` times as large. Longitudes run on from `self.lon`."""
        lon, lat, _ = self.rim(scale)
        south_pole, north_pole = self.holds(self.project(self.lon, [-90.0, 90.0]) / scale) & (not self.flat)
        if south_pole or north_pole:
            return Box(
                -180.0, 180.0, -90.0 if south_pole else float(lat.min()), 90.0 if north_pole else float(lat.max())
            )
        return Box(float(lon.min()), float(min(lon.max(), lon.min() + 400.0)), float(lat.min()), float(lat.max()))

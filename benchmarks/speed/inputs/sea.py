"""The synthetic sea off Portugal, at any points, under a wind that blows toward the shore."""

from functools import cached_property

import numpy as np
from scipy.interpolate import RegularGridInterpolator

from seadrift.coast import distance_to_land
from seadrift.fields import Field
from seadrift.synthetic import synthetic_sea
from seadrift.synthetic.grid import Grid

ONSHORE = 4.0  # m/s, added to the wind from the west
RELEASE_BAND = 3e3, 60e3  # metres from the shore


class Sea:
    def __init__(self, hours):
        self._truth = synthetic_sea(days=hours / 24 + 1).truth
        self.time = self._truth.current.time[: hours + 2]

    def current(self, lon, lat):
        """East + 1j × north in m/s, on (time, *lon.shape)."""
        return self._sampled(self._truth.current, lon, lat)

    def wind(self, lon, lat):
        return self._sampled(self._truth.wind, lon, lat) + ONSHORE

    @property
    def wind_field(self):
        coarse = self._truth.wind
        wind = self.wind(*coarse.points)
        return Field.from_arrays(coarse.lon, coarse.lat, self.time, wind.real, wind.imag)

    def offshore(self, lon, lat):
        """Smoothed metres from the mainland, negative ashore."""
        return self._offshore((lat, lon))

    def seeds(self, count):
        """Longitudes and latitudes along the west coast, in no order. The first are the same for any count."""
        lon, lat = np.random.default_rng(0).uniform((-10.3, 37.3), (-8.7, 39.5), (4 * count + 100, 2)).T
        near, far = RELEASE_BAND
        offshore = self.offshore(lon, lat)
        kept = (offshore > near) & (offshore < far) & (distance_to_land(lon, lat, near) >= near)
        return np.array([lon[kept][:count], lat[kept][:count]])

    @cached_property
    def _offshore(self):
        grid = Grid(48)
        return RegularGridInterpolator((grid.lat, grid.lon), grid.offshore)

    def _sampled(self, field, lon, lat):
        values = np.nan_to_num(field.read(slice(len(self.time)), slice(None), slice(None))).view(np.complex64)[..., 0]
        between = RegularGridInterpolator((field.lat, field.lon), np.moveaxis(values, 0, -1).copy())
        return np.moveaxis(between((lat, lon)), -1, 0).astype(np.complex64, order="C")

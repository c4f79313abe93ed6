"""The synthetic sea's true currents, as an HF radar would measure them."""

from dataclasses import replace

import numpy as np

from seadrift.fields import Field
from seadrift.geo import Box
from seadrift.synthetic.sea import SyntheticSea

_NOISE = 0.04  # m/s in each component
_LOST_SHARE = 0.12


def radar_series(sea: SyntheticSea, box: Box, until: np.datetime64, stride: int = 1) -> Field:
    """Hourly, at every `stride`th point of the true grid within the box, with noise and scattered holes."""
    truth, random = sea.truth.fields["current"], np.random.default_rng([sea.seed, 2])
    assert truth.time is not None
    times = slice(np.searchsorted(truth.time, until, "right"))
    south, north = np.searchsorted(truth.lat, [box.south, box.north])
    west, east = np.searchsorted(truth.lon, [box.west, box.east])
    rows, columns = slice(south, north, stride), slice(west, east, stride)
    true = truth.read(times, rows, columns)
    values = true + random.normal(0, _NOISE, true.shape)
    values[random.random(values.shape[:3]) < _LOST_SHARE] = np.nan
    seen = Field.from_arrays(truth.lon[columns], truth.lat[rows], truth.time[times], values[..., 0], values[..., 1])
    return replace(seen, patchy=True)

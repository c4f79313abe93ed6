"""What the synthetic sea holds besides its current and wind. All of it follows from those two flows."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache, partial

import numpy as np
from numpy.typing import NDArray

from seadrift.arrays import Floats, Vectors
from seadrift.fields import Field, at_depth, scalar_values
from seadrift.io.grids.geostrophy import coriolis, geostrophic
from seadrift.synthetic import flows
from seadrift.synthetic.grid import Grid

DEPTHS = (0, 2, 4, 6, 8, 10, 12, 15, 20, 25, 30)

_DROGUE_DEPTH = 15.0
_SWELL, _WAVE_MEMORY_HOURS = 1.0, 6.0
# At 38 N, and the change for a degree north, a metre of sea level, and the water that wells up at the shore.
_WATER = {"temperature": (18.5, -0.6, 9.0, -2.5), "salinity": (36.2, -0.1, 1.5, -0.4)}


def make_extras(
    grid: Grid, current: Field, wind_grid: Grid, wind: Vectors, sea_level: Callable[[], Floats], error: float
) -> dict[str, Field]:
    """`wind` is hourly, and begins before the current. Nothing costly is computed until it is read."""
    assert current.time is not None
    hours, sea_level = len(current.time), cache(sea_level)

    @cache
    def ekman() -> Vectors:
        """The steady Ekman current at the surface: 45° to the right of the wind, and none at the shore."""
        push = flows.wind_push(wind[-hours:], error)
        surface = grid.refined((1 - 1j) * push / coriolis(wind_grid.lat)[:, None], wind_grid)
        return surface * (1 - grid.within(flows.COASTAL_BAND)).astype(np.float32)

    def level(metres: float, *window: slice) -> NDArray[np.float32]:
        here, at_drogue = np.exp(-(1 + 1j) * np.array([metres, _DROGUE_DEPTH]) / flows.mixed_depth(error))
        shear = ekman()[window] * complex(here - at_drogue)
        return current.read(*window) + shear[..., None].view(np.float32)

    def water(quantity: str, *window: slice) -> NDArray[np.float32]:
        usual, northward, with_height, at_shore = _WATER[quantity]
        steady = usual + northward * (grid.lat[:, None] - 38) + at_shore * grid.within(30e3 * 1.3**error)
        return scalar_values(steady[window[1:]] + with_height * sea_level()[window])

    waves = _wave_height(wind)[-hours:]
    waves[:, wind_grid.land] = np.nan
    return {
        **{at_depth(metres): replace(current, read=partial(level, metres)) for metres in DEPTHS},
        "geostrophic": geostrophic(replace(current, read=lambda *window: scalar_values(sea_level()[window]))),
        "wave_height": wind_grid.field(current.time, waves),
        **{quantity: replace(current, read=partial(water, quantity)) for quantity in _WATER},
    }


def _wave_height(wind: Vectors) -> Floats:
    """A swell, and the fully developed sea (0.0246 × speed²) of the last hours' wind."""
    kept, height = np.exp(-1 / _WAVE_MEMORY_HOURS), 0.0246 * np.abs(wind) ** 2
    for hour in range(1, len(height)):
        height[hour] += kept * (height[hour - 1] - height[hour])
    return np.hypot(_SWELL, height)

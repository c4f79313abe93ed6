"""`Arrows`: a field's velocity on a lattice over a chart, at each time of an animation."""

import numpy as np

from seadrift.arrays import Floats, Vectors
from seadrift.coast import on_land
from seadrift.engine import sample
from seadrift.engine.scenario import Scenario
from seadrift.plot.view import View

_ACROSS = 26
_BARB = 0.3 * np.exp(2.7j)
_SHAPE = np.array([-0.5, 0.5, np.nan, 0.5 + _BARB, 0.5, 0.5 + _BARB.conjugate(), np.nan])
_ROUND_SPEEDS = np.outer(10.0 ** np.arange(-3, 2), [1, 2, 5]).ravel()


class Arrows:
    def __init__(self, scenario: Scenario, view: View, seconds: Floats) -> None:
        self.role, field = next(iter(scenario.forcing.fields.items()))
        spacing = 2 * view.corner.real / _ACROSS
        across, up = (np.arange(spacing / 2 - half, half, spacing) for half in (view.corner.real, view.corner.imag))
        points = (across + spacing / 2 * (np.arange(len(up))[:, None] % 2 - 0.5) + 1j * up[:, None]).ravel()
        from_corner = (points + view.corner) / spacing
        points = points[(from_corner.real > 7.5) | (from_corner.imag > 1)]  # clear of the scale bar
        lon, lat = view.locate(points)
        wet = ~(scenario.coastline.on_land if scenario.coastline else on_land)(lon, lat)
        self._points, lon, lat = points[wet], lon[wet], lat[wet]
        velocity = sample(field, lon, lat, seconds[:, None], current=self.role == "current")
        holes = np.isnan(velocity)
        if self.role == "current" and holes.any():
            velocity = sample(field, lon, lat, seconds[:, None], bridge=scenario.bridge)
        self.bridged = holes & np.isfinite(velocity)
        """On (time, arrow)."""
        velocity = velocity * view.east(lon, lat)
        speeds = np.abs(velocity[np.isfinite(velocity)])
        brisk = max(float(np.percentile(speeds, 95)) if len(speeds) else 0, _ROUND_SPEEDS[0])
        self.key_speed = float(_ROUND_SPEEDS[brisk >= _ROUND_SPEEDS][-1])
        """A round speed in m/s, which an arrow of `key_length` metres on the chart stands for."""
        self.key_length = 0.95 * spacing * self.key_speed / brisk
        self._vectors = velocity * self.key_length / self.key_speed

    def at(self, time: int, bridged: bool) -> Vectors:
        """The arrows that are estimated across holes, or the rest, as one line with gaps."""
        chosen = self.bridged[time] == bridged
        return arrow_line(self._points[chosen], self._vectors[time, chosen])


def arrow_line(middles: Vectors, vectors: Vectors) -> Vectors:
    return (middles[:, None] + vectors[:, None] * _SHAPE).ravel()

"""What the networks see and say: velocities in the drifter's own frame, or the paper's standardised coordinates.

Inputs are (n, window, channels): the two variables that are forecast, any other variables, and then the context.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from seadrift.arrays import Bools, Floats, Vectors
from seadrift.forecasting.cases import Arrays
from seadrift.forecasting.features import map_vectors
from seadrift.forecasting.learned.model import Layout
from seadrift.forecasting.learned.windows import FASTEST, Windows
from seadrift.geo import Box, displacement, mirror, wrap_lon
from seadrift.learn.scaling import Scaling
from seadrift.times import DAY

CURRENT = ("current_u", "current_v")

_SLOWEST = 0.05  # m/s: keeps the frame of a becalmed drifter from magnifying noise
_FARTHEST = 6.0  # deviations


@dataclass(frozen=True)
class Frame:
    """A drifter's own axes: mirrored to the north, turned to its course over the last day, and scaled by its speed."""

    southern: Bools
    unit: Vectors
    """(n, 1) m/s"""

    @classmethod
    def of(cls, windows: Windows, step: float) -> Self:
        southern = windows.lat[:, -1] < 0
        seen = mirror(windows.velocity * windows.known, southern)
        course = np.angle(seen[:, -max(1, round(DAY / step)) :].sum(axis=1))
        speed = np.sqrt((np.abs(seen) ** 2).sum(axis=1) / np.maximum(windows.known.sum(axis=1), 1) + _SLOWEST**2)
        return cls(southern, (speed * np.exp(1j * course))[:, None])

    def into(self, vectors: Vectors) -> Vectors:
        return mirror(vectors, self.southern) / self.unit

    def out_of(self, vectors: Vectors) -> Vectors:
        return mirror(vectors * self.unit, self.southern)


class Relative:
    """Velocities in and out, so that what is learned in one sea holds in another."""

    CONTEXT = 6

    def __init__(self, layout: Layout, measured: Arrays) -> None:
        self._layout, self._scaling = layout, Scaling.from_arrays(measured, "features", len(layout.names))

    @staticmethod
    def variables(names: list[str]) -> int:
        return 2 + len(names)

    @staticmethod
    def measure(layout: Layout, windows: Windows) -> Arrays:
        return Scaling.fit(_turned(windows, layout.names, Frame.of(windows, layout.step))).to_arrays("features")

    def inputs(self, windows: Windows) -> list[Floats]:
        frame = Frame.of(windows, self._layout.step)
        velocity, features = frame.into(windows.velocity), _turned(windows, self._layout.names, frame)
        speed = np.abs(frame.unit)
        context = np.broadcast_arrays(
            windows.known - 1.0,
            np.isfinite(features).sum(axis=-1) / max(features.shape[-1], 1),
            4 * np.abs(np.sin(np.radians(windows.lat[:, -1:]))) - 2,
            np.log(speed / 0.3),
            frame.unit.real / speed,
            frame.unit.imag / speed,
        )
        channels = np.dstack([2 * velocity.real, 2 * velocity.imag, self._scaling(features), *context])
        return [channels.clip(-_FARTHEST, _FARTHEST)]

    def targets(self, windows: Windows, ahead: Vectors) -> Floats:
        """(n, horizon, 3). The last channel is the frame's unit in m/s."""
        frame = Frame.of(windows, self._layout.step)
        ahead = frame.into(ahead)
        return np.dstack(np.broadcast_arrays(2 * ahead.real, 2 * ahead.imag, np.abs(frame.unit) / 2))

    def velocities(self, windows: Windows, outputs: Floats) -> Vectors:
        return Frame.of(windows, self._layout.step).out_of(outputs @ np.array([1, 1j]) / 2)


class Absolute:
    """Longitude, latitude, time and any current speed in, and longitude and latitude out, all standardised."""

    CONTEXT = 0

    def __init__(self, layout: Layout, measured: Arrays) -> None:
        self._layout, self._scaling = layout, Scaling.from_arrays(measured, "variables", self.variables(layout.names))
        self._place = Scaling(self._scaling.offset[:2], self._scaling.size[:2], self._scaling.mean[:2])

    @staticmethod
    def variables(names: list[str]) -> int:
        return 3 + bool(names)

    @staticmethod
    def measure(layout: Layout, windows: Windows) -> Arrays:
        box = Box.around(windows.lon[:, -1], windows.lat[:, -1])
        return Scaling.fit(_coordinates(windows, (box.west + box.east) / 2)).to_arrays("variables")

    def inputs(self, windows: Windows) -> list[Floats]:
        return [self._scaling(_coordinates(windows, self._place.mean[0]))]

    def targets(self, windows: Windows, ahead: Vectors) -> Floats:
        lon, lat = windows.places(ahead, self._layout.step)
        return self._place(np.dstack([lon + _turns(windows, self._place.mean[0]), lat]))

    def velocities(self, windows: Windows, outputs: Floats) -> Vectors:
        """The steps to the forecast places. What is out of reach in one step is made up in the next."""
        places = self._place.undo(outputs.astype(float))
        lon, lat = np.c_[windows.lon[:, -1], places[..., 0]], np.c_[windows.lat[:, -1], places[..., 1].clip(-90, 90)]
        velocity = displacement(lon[:, :-1], lat[:, :-1], lon[:, 1:], lat[:, 1:]) / self._layout.step
        owed = np.zeros(len(velocity), complex)
        for step in velocity.T:
            owed += step
            step[:] = owed * FASTEST / np.maximum(np.abs(owed), FASTEST)
            owed -= step
        return velocity


def _turned(windows: Windows, names: list[str], frame: Frame) -> Floats:
    """The features, with those that are vectors in the frame. They run a step ahead, to take in the newest."""
    return map_vectors(windows.features[:, 1:], names, frame.into)


def _coordinates(windows: Windows, meridian: float) -> Floats:
    """Any features are the components of the current."""
    speed = [np.linalg.norm(windows.features[:, :-1], axis=-1)] if windows.features.shape[-1] else []
    return np.dstack([windows.lon + _turns(windows, meridian), windows.lat, windows.seconds, *speed])


def _turns(windows: Windows, meridian: float) -> Floats:
    """(n, 1) degrees that bring each window within 180° of the meridian."""
    return wrap_lon(windows.lon[:, -1:], meridian) - windows.lon[:, -1:]

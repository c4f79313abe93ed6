"""What a stepwise network sees: a row for each step, of velocity, features, and which of them are known."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from seadrift.arrays import Floats, Vectors
from seadrift.forecasting.cases import Arrays, Settings
from seadrift.forecasting.features import is_forcing, map_vectors
from seadrift.forecasting.learned.windows import Windows
from seadrift.learn.scaling import Scaling

_FARTHEST = 6.0  # a scaled feature beyond this is far from anything in the training
_UNFORCED_SHARE = 0.1
_SPEED_SPREAD = 0.3


def channels(settings: Settings, names: list[str]) -> list[str]:
    """The name of each column of a row. Those of east and north components end in `_u` and `_v`."""
    own = ["velocity_u", "velocity_v", "velocity unknown"] if settings["use_velocity"] else []
    flags = [f"{name} unknown" for name in names if not name.endswith("_v")]
    return [*own, *names, *flags, *(["latitude"] if settings["use_latitude"] else [])]


def measure(settings: Settings, windows: Windows, ahead: Vectors) -> Arrays:
    if settings["min_max"]:
        velocity = Scaling.fit(_components(np.r_[windows.velocity[windows.known], ahead.ravel()]), min_max=True)
    else:  # one size for both components and no offset, so that a loss is a distance
        velocity = Scaling(np.zeros(2), np.full(2, max(np.abs(ahead).mean(), 0.01)), np.zeros(2))
    features = Scaling.fit(windows.features, bool(settings["min_max"]))
    return velocity.to_arrays("velocity") | features.to_arrays("features")


@dataclass(frozen=True)
class StepCoding:
    settings: Settings
    names: list[str]
    velocity: Scaling
    features: Scaling

    @classmethod
    def of(cls, settings: Settings, names: list[str], measured: Arrays) -> Self:
        velocity = Scaling.from_arrays(measured, "velocity", 2)
        return cls(settings, names, velocity, Scaling.from_arrays(measured, "features", len(names)))

    def inputs(self, windows: Windows) -> list[Floats]:
        """One (n, steps, channels) array."""
        features = windows.features[:, 1:] if self.settings["forcing_ahead"] else windows.features[:, :-1]
        parts = [
            self.features(features).clip(-_FARTHEST, _FARTHEST),
            np.isnan(features[..., [not name.endswith("_v") for name in self.names]]),
        ]
        if self.settings["use_velocity"]:
            parts = [self.velocity(_components(windows.velocity)), ~windows.known[..., None], *parts]
        if self.settings["use_latitude"]:  # as the Coriolis parameter, which sets the inertial period
            parts.append(3 * np.sin(np.radians(windows.lat[..., None], dtype=np.float32)))
        return [np.concatenate(parts, axis=-1, dtype=np.float32)]

    def targets(self, windows: Windows, ahead: Vectors) -> Floats:
        return self.velocity(_components(ahead))

    def velocities(self, windows: Windows, outputs: Floats) -> Vectors:
        return self.velocity.undo(outputs) @ np.array([1, 1j])


def varied(
    windows: Windows, ahead: Vectors, names: list[str], degrees: float, rng: np.random.Generator
) -> tuple[Windows, Vectors]:
    """Each sample sped up or slowed, and turned through about so many degrees. In a few, the forcing runs out."""
    turn = np.exp(rng.normal(size=(len(ahead), 1, 2)) @ np.array([_SPEED_SPREAD, 1j * np.radians(degrees)]))
    features = map_vectors(windows.features, names, lambda vectors: turn * vectors)
    steps = np.arange(features.shape[1])
    runs_out = rng.integers(round(len(steps) / _UNFORCED_SHARE), size=(len(ahead), 1))
    features[(steps >= runs_out)[..., None] & np.array([is_forcing(name) for name in names], bool)] = np.nan
    return replace(windows, velocity=windows.velocity * turn, features=features), ahead * turn


def _components(velocity: Vectors) -> Floats:
    return np.stack([velocity.real, velocity.imag], axis=-1)

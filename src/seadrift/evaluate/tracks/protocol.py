"""`Protocol`: when forecasts are issued, how far they run and what they are told."""

import math
from dataclasses import dataclass

import numpy as np

from seadrift.arrays import Floats, Ints
from seadrift.forecasting.learned.samples import choose_step
from seadrift.objects import DriftObject
from seadrift.times import HOUR
from seadrift.tracks import Tracks

_ROUND_LEADS = HOUR * np.array([1, 3, 6, 12, 24, 48, 72, 120, 240, 480])


@dataclass(frozen=True)
class Protocol:
    """Durations are in seconds."""

    horizon: float
    every: float
    step: float
    """Between scored positions. It divides the horizon."""
    history: float
    """How much track a drifter needs behind it."""
    object: DriftObject
    along_track: bool = True
    fed: bool = False
    whole_tracks: bool = False

    @property
    def leads(self) -> Floats:
        """From zero to the horizon."""
        return self.step * np.arange(round(self.horizon / self.step) + 1)

    @property
    def reported(self) -> Ints:
        """Which of the leads get a row."""
        nearest = np.round(np.append(_ROUND_LEADS[self.horizon > _ROUND_LEADS], self.horizon) / self.step)
        return np.unique(nearest[nearest > 0]).astype(int)

    @property
    def record(self) -> dict[str, float]:
        """For an output's provenance."""
        durations = {f"{name}_seconds": float(getattr(self, name)) for name in ("horizon", "every", "step", "history")}
        return durations | {name: bool(getattr(self, name)) for name in ("along_track", "fed", "whole_tracks")}


def scoring_step(fixes: Tracks, horizon: float, wanted: float | None) -> float:
    """By default an hour, or the usual time between fixes if that is longer."""
    return horizon / max(math.ceil(horizon / (wanted or choose_step(fixes, HOUR)) - 1e-6), 1)

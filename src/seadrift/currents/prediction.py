"""`CurrentPrediction`: the end of a series with its gaps filled, followed by its forecast."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from seadrift.arrays import Floats, Ints, Vectors
from seadrift.currents.model import Outlook
from seadrift.currents.series import Series
from seadrift.errors import SeadriftError
from seadrift.times import from_seconds

ORIGINS = ("missing", "observed", "filled", "forecast")


@dataclass(frozen=True, eq=False, repr=False)
class CurrentPrediction:
    past: Series
    """What the model saw. It ends at the issue time."""
    outlook: Outlook
    shown: int
    """How many times of the past come before the forecast in `mean`, the issue time among them."""
    members: int
    """How many are written."""
    seed: int
    model: str
    provenance: Mapping[str, Any]
    inputs: tuple[str, ...]
    notes: tuple[str, ...] = ()
    """What to know before relying on it, a sentence each."""

    @property
    def issued(self) -> np.datetime64:
        """The issue time."""
        return from_seconds(self.past.end)[()]

    @property
    def last_observed(self) -> np.datetime64:
        """Before the issue time, if that falls in an outage."""
        return self.past.time[-1 - self.past.silence]

    @property
    def hindcast(self) -> bool:
        """Whether wind from after the issue time was used."""
        return self.outlook.hindcast

    @cached_property
    def mean(self) -> Series:
        """The past that is shown, and then the expected current."""
        return self._after_the_past(self.outlook.mean)

    def member(self, number: int) -> Series:
        """One of the ensemble, like `mean`. It depends only on its number and the seed."""
        if not self.outlook.draw:
            raise SeadriftError(f"The model {self.model} has no ensemble; use the default model.")
        return self._after_the_past(self.outlook.draw(np.random.default_rng([self.seed, number])))

    @property
    def spread(self) -> Floats | None:
        """Like the values of `mean`: the standard deviation of the forecast's error in each component, in m/s."""
        if self.outlook.spread is None:
            return None
        return np.pad(self.outlook.spread, ((self.shown, 0), (0, 0), (0, 0)), constant_values=np.nan)

    @property
    def origin(self) -> Ints:
        """Like the values of `mean`: which of `ORIGINS` each is."""
        origin = np.full(self.mean.values.shape, ORIGINS.index("forecast"), np.int8)
        seen = self.past[-self.shown :].observed
        origin[: self.shown] = np.where(seen, ORIGINS.index("observed"), ORIGINS.index("filled"))
        return origin * self.mean.observed

    @cached_property
    def _before(self) -> Vectors:
        before = self.past.values[-self.shown :]
        return np.where(np.isnan(before), self.outlook.fill(self.shown), before) if self.outlook.fill else before

    def _after_the_past(self, ahead: Vectors) -> Series:
        values = np.concatenate([self._before, ahead], dtype=np.complex64)
        return replace(self.past, end=self.past.end + len(ahead) * self.past.step, values=values)

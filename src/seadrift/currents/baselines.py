"""Simple forecasts of currents, to measure the others against."""

from dataclasses import replace
from typing import ClassVar, Self

import numpy as np

from seadrift.arrays import Vectors
from seadrift.currents.harmonics import fit_harmonics, resolved, waves
from seadrift.currents.model import Outlook
from seadrift.currents.series import GAP, Series, mean_observed
from seadrift.currents.site import Site, at_cells
from seadrift.fields import Field
from seadrift.learn.contract import Arrays, NothingToLearn, Settings
from seadrift.times import DAY


class _Fixed(NothingToLearn):
    DEFAULTS: ClassVar[Settings] = {}
    memory = 7 * DAY


class NoCurrent(_Fixed):
    """Still water."""

    def forecast(self, past: Series, steps: int, wind: Field | None) -> Outlook:
        return _held(np.where(past.water, np.complex64(0), GAP), steps)


class Persistence(_Fixed):
    """Each point keeps its last observed current."""

    def forecast(self, past: Series, steps: int, wind: Field | None) -> Outlook:
        return _held(_latest(past.values), steps)


class DayMean(_Fixed):
    """Each point keeps its mean of the last day, or of the last week if that day is missing."""

    def forecast(self, past: Series, steps: int, wind: Field | None) -> Outlook:
        return _held(_day_mean(past), steps)


class DayRepeat(_Fixed):
    """The last day again. A missing hour comes from an earlier day, or failing that from the mean."""

    def forecast(self, past: Series, steps: int, wind: Field | None) -> Outlook:
        day = past.steps_in(DAY)
        again = np.array([_latest(past.values[(len(past) + k) % day :: day]) for k in range(day)])
        return Outlook(np.where(np.isnan(again), _day_mean(past), again)[np.arange(steps) % day])


class Tides:
    """Tidal harmonics at each point, about the last day's mean of what they leave.

    Untrained, it fits them to the last 30 days, or to as many as there are.
    """

    DEFAULTS: ClassVar[Settings] = {}
    memory = 30 * DAY

    def __init__(self, settings: Settings, arrays: Arrays | None = None) -> None:
        self.settings, self._arrays = settings, arrays or {}
        if arrays and arrays["amplitudes"].shape != (len(arrays["rates"]), Site.from_arrays(arrays).lon.size):
            raise ValueError("the harmonics do not fit the grid")

    def forecast(self, past: Series, steps: int, wind: Field | None) -> Outlook:
        arrays = self._arrays or self.fitted(past, wind, 0)[0].arrays()
        amplitudes = at_cells(arrays["amplitudes"], Site.from_arrays(arrays).cells_of(past))
        before, after = (
            np.tensordot(waves(arrays["rates"], seconds), amplitudes, 1)
            for seconds in (past.seconds, past.ahead(steps))
        )
        return Outlook(after + _day_mean(replace(past, values=past.values - before)))

    def fitted(self, series: Series, wind: Field | None, seed: int) -> tuple[Self, list[str]]:
        rates = resolved(series)
        arrays = {**Site.of(series).arrays(), "rates": rates, "amplitudes": fit_harmonics(series, rates)}
        return type(self)(self.settings, arrays), [f"Fitted {len(rates) // 2} tidal constituents at each point."]

    def arrays(self) -> Arrays:
        return self._arrays


def _held(values: Vectors, steps: int) -> Outlook:
    return Outlook(np.repeat(values[None], steps, axis=0))


def _latest(values: Vectors) -> Vectors:
    return np.take_along_axis(values[::-1], np.isfinite(values[::-1]).argmax(axis=0)[None], 0)[0]


def _day_mean(past: Series) -> Vectors:
    day = mean_observed(past.values[-past.steps_in(DAY) :])
    return np.where(np.isnan(day), mean_observed(past.values), day)

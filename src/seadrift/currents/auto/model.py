"""`Auto`: the default model of currents."""

from functools import cache
from typing import Any, ClassVar, Self

import numpy as np

from seadrift.arrays import Floats, Vectors
from seadrift.currents.auto.ensemble import Errors
from seadrift.currents.auto.features import View
from seadrift.currents.auto.kalman import Filter
from seadrift.currents.auto.lessons import Lessons
from seadrift.currents.auto.motions import Motions
from seadrift.currents.auto.patch import Patch
from seadrift.currents.auto.tides import lasting_tides
from seadrift.currents.auto.training import learn, usual_current
from seadrift.currents.auto.wind import GAINS, driven, fit_gains, lacking, wind_over
from seadrift.currents.harmonics import waves
from seadrift.currents.model import Outlook
from seadrift.currents.series import Series
from seadrift.currents.site import Site, at_cells
from seadrift.fields import Field
from seadrift.learn.contract import Arrays, Settings
from seadrift.times import DAY
from seadrift.wording import counted

_WITH_WIND = "wind_"
_OFTEN = 0.2  # a point seen this often in training is forecast even if the recent past lacks it
_ROUNDS_TRAINED, _ROUNDS_UNTRAINED = 6, 10
"""How far the motions' variances move toward those of the recent past: seasons differ."""
_LEAST_DAYS_OF_WIND = 2
_LITTLE_WIND = (
    f"The wind covers under {_LEAST_DAYS_OF_WIND} days of the observed currents, too few to show what it does to them; "
    "give wind that starts earlier, or a model trained with wind."
)


class Auto:
    """Follows eddies, inertial swings and tides through gaps, with an ensemble. Needs no training, but gains from it.

    A Kalman filter at each point splits the current into damped oscillations. Training adds the lasting tide, the
    usual flow, any response to the wind, and a regression on the surroundings that corrects the filter's forecast.
    """

    DEFAULTS: ClassVar[Settings] = {}
    memory = 10 * DAY

    def __init__(self, settings: Settings, arrays: Arrays | None = None) -> None:
        self.settings, self._arrays = settings, arrays or {}
        self._site = Site.from_arrays(arrays) if arrays else None
        self._lessons = {
            prefix: Lessons.from_arrays(self._arrays, prefix)
            for prefix in ("", _WITH_WIND)
            if arrays and (not prefix or "gains" in arrays)
        }
        if arrays and self._site:
            points = (self._site.lon.size,)
            shapes = {"often": points, "usual": points, "tides": (len(arrays["rates"]), *points), "gains": GAINS}
            if any(arrays[name].shape != shapes[name] for name in shapes if name != "gains" or name in arrays):
                raise ValueError("the arrays do not fit the grid")
            if not all(np.isfinite(array).all() for name, array in arrays.items() if name != "site_points"):
                raise ValueError("the arrays are damaged")

    def forecast(self, past: Series, steps: int, wind: Field | None) -> Outlook:
        cells = self._site.cells_of(past) if self._site else None
        water = past.water | (False if cells is None else at_cells(self._arrays["often"], cells))
        patch = Patch(Site.of(past), water if past.kept is None else water & past.kept)
        values = patch.take(past.values)
        learned: Any = None if cells is None else patch.take(cells)
        forced, notes = self._forced(past, steps, wind, patch, learned)
        free = values - forced[: len(past)]
        # After an outage, the forecast is simply a longer one from the last observation.
        heard = len(past) - past.silence
        leads = past.step * np.arange(1, len(forced) - heard + 1)

        lessons = self._lessons.get(_WITH_WIND if wind else "") or self._lessons.get("")
        start = lessons.motions if lessons else Motions.guessed(patch.lat.mean(), past.step)
        motions = start.fitted(free[:heard], past.step, _ROUNDS_TRAINED if lessons else _ROUNDS_UNTRAINED)
        states = Filter(motions, patch, past.step)
        estimates, doubts = states.follow(free[:heard])
        view = View(states)
        ahead, variance = motions.after(leads) @ view.state() + forced[heard:], states.variance(leads)
        if lessons and lessons.weights.size:
            ahead += lessons.correction(view.features(at_cells(self._arrays["usual"], learned)), leads)
            variance *= lessons.widening_at(leads)
        spread = np.sqrt(variance / 2)
        errors = cache(lambda: Errors(states, estimates, past.step, spread))

        def fill(times: int) -> Vectors:
            span = np.s_[min(len(past) - times, heard - 1) : heard]
            later, later_doubts = Filter(motions.backward(), patch, past.step).follow(free[span][::-1])
            share = doubts[span] / (doubts[span] + later_doubts[::-1] + 1e-20)
            both = estimates[span] + share * (later[::-1] - estimates[span]) + forced[span]
            return patch.on_grid(np.concatenate([both, ahead[:-steps]])[-times:])

        return Outlook(
            mean=patch.on_grid(ahead[-steps:]),
            spread=patch.on_grid(spread[-steps:]),
            draw=lambda rng: patch.on_grid((ahead + errors().draw(rng))[-steps:]),
            fill=fill,
            hindcast=wind is not None and wind.time is not None,
            notes=notes,
        )

    def _forced(
        self, past: Series, steps: int, wind: Field | None, patch: Patch, learned: Any
    ) -> tuple[Vectors, tuple[str, ...]]:
        """The lasting tide and the wind's current, on (time, points), through the past and the forecast; and notes."""
        notes: tuple[str, ...] = ()
        seconds: Floats = np.append(past.seconds, past.ahead(steps))
        forced = np.zeros((len(seconds), len(patch)), np.complex64)
        if self._arrays:
            forced += waves(self._arrays["rates"], seconds) @ at_cells(self._arrays["tides"], learned)
        if wind:
            blowing, latitude = wind_over(wind, patch, seconds), patch.lat.mean()
            if np.isnan(blowing[-steps:]).any():
                raise lacking(wind, seconds[-steps:])
            gains = self._arrays.get("gains")
            if gains is None:
                gains = fit_gains(patch.take(past.values) - forced[:-steps], blowing[:-steps], latitude, past.step)
                notes = (_LITTLE_WIND,) * (_days_with_wind(past, blowing[:-steps]) < _LEAST_DAYS_OF_WIND)
            forced += driven(gains, blowing, latitude, past.step)
        return forced, notes

    def fitted(self, series: Series, wind: Field | None, seed: int) -> tuple[Self, list[str]]:
        site, step = Site.of(series), series.step
        patch = Patch(site, series.water)
        rates, tides = lasting_tides(series, patch)
        free = patch.take(series.values) - waves(rates, series.seconds) @ tides
        blowing = wind_over(wind, patch, series.seconds) if wind else None
        lessons, gain = learn(free, patch, step, seed)
        seen = series.observed[series.observed.any(axis=(1, 2))]
        days = round(len(seen) * step / DAY)
        arrays = {
            **site.arrays(),
            **lessons.arrays(""),
            "often": (seen.mean(axis=0) >= _OFTEN).ravel(),
            "usual": np.nan_to_num(patch.on_grid(usual_current(free, patch, step))).ravel(),
            "rates": rates,
            "tides": np.nan_to_num(patch.on_grid(tides)).reshape(len(rates), site.lon.size),
        }
        report = [
            f"Learned from {counted(days, 'day')} of currents at {counted(len(patch), 'point')}.",
            "The series is too short to learn a correction from; two weeks or more would do."
            if gain is None
            else f"On periods left out in turn, the correction takes {1 - gain:.1%} off the filter's error.",
        ]
        if blowing is not None:
            arrays["gains"] = gains = fit_gains(free, blowing, patch.lat.mean(), step)
            rest = np.where(np.isfinite(blowing), free - driven(gains, blowing, patch.lat.mean(), step), np.nan)
            arrays |= learn(rest, patch, step, seed)[0].arrays(_WITH_WIND)
            steady = driven(gains, np.full((1, 1), 8, np.complex64), patch.lat.mean(), step)[0, 0] / 8
            report.append(
                f"A steady wind of 8 m/s drives {abs(steady):.1%} of its speed, {abs(np.angle(steady, deg=True)):.0f}° "
                f"to its {'left' if steady.imag > 0 else 'right'}."
            )
            if (windy := round(_days_with_wind(series, blowing))) < days:
                report.append(f"The wind covers only {windy:,} of those days.")
        return type(self)(self.settings, arrays), report

    def arrays(self) -> Arrays:
        return self._arrays


def _days_with_wind(series: Series, blowing: Vectors) -> float:
    return float((series.observed.any(axis=(1, 2)) & np.isfinite(blowing[:, 0])).sum() * series.step / DAY)

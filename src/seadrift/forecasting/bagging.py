"""`Bagged`: the mean of one kind of model trained from several seeds."""

from collections.abc import Sequence
from itertools import cycle
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from seadrift.arrays import Floats
from seadrift.fields import Forcing
from seadrift.forecasting.calibration import calibrate, check_widening
from seadrift.forecasting.cases import Arrays, Cases, Forecaster, Outlook, Settings
from seadrift.forecasting.hindsight import Hindsight
from seadrift.forecasting.motion import KNOTS
from seadrift.geo import displacement, move
from seadrift.learn.contract import prefixed, under
from seadrift.times import DAY
from seadrift.tracks import Tracks

GAUSSIAN = -np.log([0.5, 0.1])  # the squares of the 50% and 90% radii, for a mean square error of one
_LATEST_SHARE = 0.25


class Bagged:
    def __init__(self, members: list[Forecaster], settings: Settings, widening: Floats | None = None) -> None:
        self.members, self.settings = members, settings
        self._widening = np.ones((len(KNOTS), 2)) if widening is None else check_widening(widening)

    @classmethod
    def of(cls, kind: type[Forecaster], settings: Settings, arrays: Arrays | None) -> Self:
        seeds = int(settings["seeds"])
        if not arrays:
            return cls([kind(settings)] * seeds, settings)
        *parts, extra = (under(str(k), arrays) for k in range(seeds + 1))
        if extra or not all(parts):
            raise ValueError("the members differ from those of the training")
        return cls([kind(settings, part) for part in parts], settings, arrays["widening"])

    def forecast(self, cases: Cases) -> Outlook:
        """The members' mean place. Their disagreement widens the regions."""
        outlooks = [member.forecast(cases) for member in self.members]
        first = outlooks[0]
        apart = np.array([displacement(first.lon, first.lat, each.lon, each.lat) for each in outlooks])
        lon, lat = move(first.lon, first.lat, apart.mean(axis=0))
        radii = np.sqrt(np.mean([each.radii**2 for each in outlooks], axis=0) + apart.var(axis=0)[..., None] * GAUSSIAN)
        radii *= np.stack([np.interp(cases.since_last_fix, KNOTS, factors) for factors in self._widening.T], axis=-1)
        stretch = np.mean([each.stretch for each in outlooks], axis=0)
        return Outlook(lon, lat, radii, stretch, first.status, np.any([each.forced for each in outlooks], axis=0))

    def fitted(self, tracks: Tracks, forcing: Forcing, seed: int) -> tuple[Self, list[str]]:
        fits = [member.fitted(tracks, forcing, seed + k) for k, member in enumerate(self.members)]
        return self.of_fits(fits, tracks, forcing, seed)

    def of_fits(
        self, fits: Sequence[tuple[Forecaster, list[str]]], tracks: Tracks, forcing: Forcing, seed: int
    ) -> tuple[Self, list[str]]:
        """As `fitted`, given what each member's own `fitted` gave."""
        report = [f"Seed {seed + k}: {' '.join(sentences)}" for k, (_, sentences) in enumerate(fits)]
        bag = type(self)([member for member, _ in fits], self.settings)
        if not bag.arrays():
            return bag, report
        widening = bag._widening_over_members(tracks, forcing)
        inner, outer = widening[KNOTS == DAY][0]
        report.append(f"Scaled the circles of their mean by {inner:.2f} and {outer:.2f} at 24 h.")
        return type(self)(bag.members, self.settings, widening), report

    def _widening_over_members(self, tracks: Tracks, forcing: Forcing) -> Floats:
        """What makes the mean's regions hold as often as the members' do.

        Each member has calibrated itself, and may since have seen these data, so only the ratio can be believed.
        """
        truth, turns = Hindsight.of(tracks.where(tracks.located)), cycle(self.members)
        since = float(np.quantile(truth.seconds, 1 - self.settings.get("validation_share", _LATEST_SHARE)))
        together, _ = calibrate(self.forecast, tracks, forcing, truth, since)
        singly, _ = calibrate(lambda cases: next(turns).forecast(cases), tracks, forcing, truth, since)
        return together / singly

    def arrays(self) -> Arrays:
        arrays: dict[str, NDArray[Any]] = {}
        for k, member in enumerate(self.members):
            arrays |= prefixed(str(k), member.arrays())
        return arrays and arrays | {"widening": self._widening}

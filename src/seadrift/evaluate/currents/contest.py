"""`Contest`: one set of cases, on which any number of models of currents are trained, run and scored."""

import time
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self, cast

from seadrift.arrays import Floats
from seadrift.currents.issuing import series_in
from seadrift.currents.model import CurrentModel
from seadrift.currents.series import Series
from seadrift.evaluate.currents.drift import Drift, Drifting, Race
from seadrift.evaluate.currents.scores import ErrorSums
from seadrift.evaluate.currents.splits import training_part
from seadrift.evaluate.currents.trials import Trials
from seadrift.fields import Forcing
from seadrift.progress import progress
from seadrift.registry import Model
from seadrift.registry.training import Trainer


@dataclass(eq=False)
class Entry:
    model: Model
    training: str
    """How it came by what it knows, in words."""
    fit_seconds: float
    errors: ErrorSums
    drifts: list[Drift] = field(default_factory=list)
    forecast_seconds: float = 0.0
    hindcast: bool = False


@dataclass(frozen=True)
class Contest:
    cases: Trials
    sea: Forcing
    """What the series was read from."""
    trainer: Trainer
    trained_until: float | None
    """In seconds, unless nothing is trained."""
    drifting: Drifting
    holds_series: bool = True

    def for_workers(self) -> Self:
        """Without the series, which each reads for itself."""
        return replace(self, cases=replace(self.cases, series=self.cases.series[:1]), holds_series=False)

    def enter(self, model: Model) -> tuple[Entry, list[Floats]]:
        """Train it if need be, and run it. Returns how it fared, and the true clouds."""
        cases, races, wind = self._whole_cases, self._races, self.trainer.forcing.wind or self.sea.wind
        began, trained = time.process_time(), bool(model.training)
        if self.trained_until is not None and not trained:
            known = Forcing(training_part(cases.series, self.trained_until).to_field(), wind)
            model = replace(self.trainer, forcing=Forcing()).on_currents(model, known)
        learned = ("trained beforehand" if trained else "trained") if model.forecaster.arrays() else "not trained"
        entry = Entry(model, learned, time.process_time() - began, ErrorSums(cases.series.shape))
        forecaster = cast(CurrentModel, model.forecaster)
        with progress(f"Scoring {model.name}", len(cases.issues)) as advance:
            for k, issue in enumerate(cases.issues):
                began = time.process_time()
                outlook = forecaster.forecast(cases.past(issue, forecaster.memory), cases.steps, wind)
                entry.forecast_seconds += time.process_time() - began
                entry.hindcast |= outlook.hindcast
                entry.errors.add(outlook, cases.truth(issue))
                if races:
                    entry.drifts.append(races[k].run(outlook.mean))
                advance(1)
        return entry, [race.cloud for race in races]

    @cached_property
    def _whole_cases(self) -> Trials:
        return self.cases if self.holds_series else replace(self.cases, series=Series.of(series_in(self.sea)[0]))

    @cached_property
    def _races(self) -> list[Race]:
        """One for each issue time, or none."""
        cases = self._whole_cases
        return [Race.of(cases, issue, self.drifting) for issue in cases.issues if self.drifting.particles]

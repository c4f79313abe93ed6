"""Running a model of currents on every case."""

import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import cast

from seadrift.currents.model import CurrentModel
from seadrift.evaluate.currents.cases import Cases
from seadrift.evaluate.currents.drift import Drift, Race
from seadrift.evaluate.currents.errors import Errors
from seadrift.fields import Field
from seadrift.progress import progress
from seadrift.registry import Model


@dataclass(eq=False)
class Entry:
    model: Model
    training: str
    """How it came by what it knows, in words."""
    fit_seconds: float
    errors: Errors
    drifts: list[Drift] = field(default_factory=list)
    forecast_seconds: float = 0.0
    hindcast: bool = False


def enter(
    model: Model, cases: Cases, train: Callable[[Model], Model] | None, wind: Field | None, races: list[Race]
) -> Entry:
    """Train it if need be, and run it. There is a race for each issue time, or for none."""
    began, trained = time.process_time(), bool(model.training)
    if train and not trained:
        model = train(model)
    learned = ("trained beforehand" if trained else "trained") if model.forecaster.arrays() else "not trained"
    entry = Entry(model, learned, time.process_time() - began, Errors(cases.series.shape))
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
    return entry

"""Forecasters that learn nothing, to measure the others against."""

from typing import ClassVar

import numpy as np

from seadrift.errors import SeadriftError
from seadrift.fields import ROLES
from seadrift.forecasting.cases import Cases, Outlook, Settings
from seadrift.forecasting.propagate import Drive, look_ahead, propagate
from seadrift.forecasting.simple import after_physics, carry_on, damped
from seadrift.geo import mirror
from seadrift.learn.contract import NothingToLearn
from seadrift.times import HOUR


class Persistence(NothingToLearn):
    """Carries on at the last day's mean velocity."""

    DEFAULTS: ClassVar[Settings] = {"window_hours": 24.0}

    def forecast(self, cases: Cases) -> Outlook:
        return propagate(cases, carry_on(*cases.history.mean_velocity(self.settings["window_hours"] * HOUR), share=1.0))


class Physics(NothingToLearn):
    """Current, windage and Stokes drift, with the object's fixed coefficients."""

    DEFAULTS: ClassVar[Settings] = {f"{role}_factor": 1.0 for role in ROLES}

    def forecast(self, cases: Cases) -> Outlook:
        alone = damped(cases.history)
        ahead = look_ahead(cases, alone)
        if not ahead.roles.any():
            raise SeadriftError(
                "The physics model has no forcing for these tracks after the issue time; "
                "give --currents or --wind that covers them, or use the default model."
            )
        factors = np.array([self.settings[name] for name in self.DEFAULTS], complex)
        gains = mirror(cases.object.gains_for(ahead.roles) * factors, cases.history.lat < 0)
        trust = ahead.roles.any(axis=1).astype(float)
        return propagate(cases, alone, Drive(gains, trust, after_physics(ahead.roles), ahead.begins))

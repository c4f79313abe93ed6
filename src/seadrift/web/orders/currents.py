"""The job `currents`."""

import math

import numpy as np

from seadrift.api.currents import forecast_currents
from seadrift.currents.issuing import series_in
from seadrift.fields import Forcing
from seadrift.registry import DEFAULT_MODEL
from seadrift.times import HOUR, to_seconds
from seadrift.web.forms import Count, Word
from seadrift.web.limits import within
from seadrift.web.orders.order import Made, Order
from seadrift.web.site import Site

_BYTES_A_VALUE = 40


class CurrentsOrder(Order):
    model: Word = DEFAULT_MODEL
    at: Word | None = None
    hours: float = 24
    members: Count = 0
    past_hours: float = 0
    seed: Count = 0

    def make(self, site: Site, forcing: Forcing) -> Made:
        field = series_in(forcing)[0]
        step = HOUR if field.time is None else float(np.median(np.diff(to_seconds(field.time))))
        values = ((self.hours + self.past_hours) * HOUR / step + 1) * math.prod(field.shape)
        within(values * (self.members + 1), site.limits.current_values, "values", "give fewer hours or members")
        model = site.choices.model(self.model, "currents")
        result = forecast_currents(forcing, model=model, **self.model_dump(exclude={"forcing", "model"}))
        return Made("currents", result, _BYTES_A_VALUE * int(values), result.notes, {"hindcast": result.hindcast}, {})

"""`extend_currents`: a series of currents that goes on as its own forecast."""

from dataclasses import replace
from functools import partial
from typing import cast

import numpy as np

from seadrift.api.currents import MOST_HOURS, forecast_currents
from seadrift.currents.issuing import past_of, series_in
from seadrift.currents.model import CurrentModel
from seadrift.currents.series import Series
from seadrift.currents.site import Site
from seadrift.currents.splicing import Splice
from seadrift.errors import SeadriftError
from seadrift.fields import Field, Forcing
from seadrift.registry import DEFAULT_MODEL, ModelSource, load_model
from seadrift.times import HOUR, TimeLike, iso, parse_time, to_seconds

MEMBERS = 32
_WITHOUT_WIND = "The currents are forecast without the wind, which does not cover them from their last observation on."


def extend_currents(
    forcing: Forcing,
    until: TimeLike,
    *,
    model: ModelSource = DEFAULT_MODEL,
    at: TimeLike | None = None,
    members: int = MEMBERS,
    seed: int = 0,
    spare_hours: float = 0,
) -> Forcing:
    """The forcing with its current forecast as far as `until`, from the last observation (by `at`, if that is given).

    The result's `forecast_from` is the time of that observation, and its `ensemble` has that many `members` if the
    model has any; each is made when first read. The wind is used if it covers the forecast. That goes on for up to
    `spare_hours` more, but no further than any wind that it uses. A series that is long enough is returned as it is.
    """
    (field, _), chosen, end = series_in(forcing), load_model(model, family="currents"), parse_time(until)
    past = past_of(field, None if at is None else parse_time(at), cast(CurrentModel, chosen.forecaster).memory)
    last = past.time[-1 - past.silence]
    if (hours := (to_seconds(end) - to_seconds(last)) / HOUR) <= 0:
        return forcing
    if hours > MOST_HOURS:
        raise SeadriftError(
            f"The currents end at {iso(last)}, over {MOST_HOURS} hours before {iso(end)}; give newer currents, "
            "or change --at or --hours."
        )
    steps, windy = past.steps_in(hours * HOUR), _steps_of_wind(forcing.wind, past[: len(past) - past.silence])
    wind = forcing.wind if windy >= steps else None
    hours = min(hours + spare_hours, MOST_HOURS, windy * past.step / HOUR if wind else np.inf)
    recent = replace(past.to_field(), source=field.source)
    forecast = forecast_currents(Forcing(recent, wind), model=chosen, at=last, hours=hours, seed=seed)
    left_out = bool(forcing.wind and forcing.wind.time is not None and not wind)

    splice = Splice(field, forecast.mean)
    drawn = range(members if forecast.outlook.draw else 0)
    return replace(
        forcing,
        current=splice.followed_by(lambda: forecast.mean),
        ensemble=tuple(splice.followed_by(partial(forecast.member, number)) for number in drawn),
        forecast_from=last,
        notes=(*forcing.notes, *forecast.notes, *[_WITHOUT_WIND] * left_out),
        files=(*forcing.files, *chosen.sources),
    )


def _steps_of_wind(wind: Field | None, past: Series) -> int:
    """For how many steps after the series there is wind over its water."""
    site, water, counts = Site.of(past), past.water, [0]
    for layer in wind.layers if wind else ():
        if layer.time is not None and replace(layer, behind=None).spans(site.lon[water], site.lat[water]).any():
            first, last = (to_seconds(layer.time[[0, -1]]) - past.end) / past.step
            counts.append(int(last) if first <= 1 else 0)
    return max(counts)

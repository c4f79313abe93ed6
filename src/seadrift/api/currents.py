"""`forecast_currents`: a field of currents, forecast from its own past."""

from typing import cast

import numpy as np
from threadpoolctl import threadpool_limits

from seadrift.currents.issuing import past_of, series_in
from seadrift.currents.model import CurrentModel
from seadrift.currents.series import check_size
from seadrift.errors import SeadriftError, check_seed
from seadrift.evaluate.currents.trials import has_learned
from seadrift.fields import Forcing
from seadrift.io.forcing import FieldSource
from seadrift.io.output import provenance
from seadrift.registry import DEFAULT_MODEL, ModelSource, load_model
from seadrift.results.current_forecast import CurrentForecast
from seadrift.times import HOUR, TimeLike, iso, parse_time, to_seconds

MOST_HOURS = 720


def forecast_currents(
    currents: "Forcing | FieldSource",
    *,
    model: ModelSource = DEFAULT_MODEL,
    at: TimeLike | None = None,
    hours: float = 24,
    members: int = 0,
    past_hours: float = 0,
    seed: int = 0,
) -> CurrentForecast:
    """Forecast a gridded series of currents from `at` (by default its last time), using no current after that.

    `currents` is a `Forcing`, whose wind is used too, or anything that `read_forcing` takes. `model` is a name from
    `models("currents")`, a `.seadrift` file, or the result of `train` or `load_model`. The result is written with that
    many `members` of its ensemble, and with `past_hours` of the series before the issue time, with its gaps filled.
    """
    if not 0 < hours <= MOST_HOURS:
        raise SeadriftError(f"Cannot forecast {hours:g} hours; give more than 0 and at most {MOST_HOURS}.")
    if not (members >= 0 and 0 <= past_hours <= MOST_HOURS):
        raise SeadriftError(
            f"Cannot write {members} members and {past_hours:g} past hours; give 0 or more, and at most "
            f"{MOST_HOURS} hours."
        )
    check_seed(seed)
    when, chosen = None if at is None else parse_time(at), load_model(model, family="currents")
    field, sea = series_in(currents)
    forecaster = cast(CurrentModel, chosen.forecaster)
    past = past_of(field, when, forecaster.memory)
    steps = past.steps_in(hours * HOUR + (0 if when is None else to_seconds(when) - past.end))
    shown = min(len(past), int(past_hours * HOUR // past.step) + 1)
    check_size((shown + steps) * (members + 1), past.shape)
    with threadpool_limits(1, "blas"):  # its products are small, and other threads would only spin between them
        outlook = forecaster.forecast(past, steps, sea.wind)
    if members and not outlook.draw:
        raise SeadriftError(f"The model {chosen.name} has no ensemble; leave out --members, or use the default model.")

    notes = [*outlook.notes]
    if silence := past.silence:
        notes.append(
            f"The last observation, at {iso(past.time[-1 - silence])}, is {silence * past.step / HOUR:g} h before the "
            "issue time."
        )
    if tenths := round(10 * np.mean(~past[: len(past) - silence].observed.any(axis=(1, 2)))):
        notes.append(f"About {10 * min(tenths, 9)}% of the recent times that the forecast rests on have no currents.")
    if sea.wind and sea.wind.time is not None and not outlook.hindcast:
        notes.append(f"The model {chosen.name} does not use the wind.")
    if has_learned(chosen, past.end, past.ahead(steps)[-1]):
        notes.append(
            f"The model of currents was trained on them up to {chosen.training['last']}, after the issue time, "
            "which flatters it."
        )
    inputs = (*sea.sources, *chosen.sources)
    record = provenance(
        inputs,
        model=chosen.name,
        model_settings=dict(chosen.settings),
        at=str(iso(past.time[-1])),
        hours=float(hours),
        members=members,
        seed=seed,
        notes=notes,
    )
    name = f"{chosen.name}, trained" if chosen.training else chosen.name
    return CurrentForecast(past, outlook, shown, members, seed, name, record, inputs, tuple(notes))

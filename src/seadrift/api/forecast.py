"""`forecast`: where each drifter will be."""

import math
from dataclasses import replace
from typing import Any

import numpy as np

from seadrift.api.objects import ObjectSource, load_object
from seadrift.errors import SeadriftError
from seadrift.fields import Forcing
from seadrift.forecasting.issuing import issue
from seadrift.io.output import provenance
from seadrift.io.tracks import TrackSource, read_tracks
from seadrift.registry import DEFAULT_MODEL, ModelSource, load_model
from seadrift.results.forecast import Forecast
from seadrift.times import HOUR, DurationLike, TimeLike, iso, parse_duration, parse_time

MOST_HOURS = 720
MOST_ROWS = 20_000_000


def forecast(
    tracks: TrackSource,
    forcing: Forcing | None = None,
    *,
    model: ModelSource = DEFAULT_MODEL,
    object: ObjectSource = None,
    at: TimeLike | None = None,
    hours: float = 72,
    every: DurationLike = "1h",
    extend: ModelSource | None = None,
) -> Forecast:
    """Forecast every track from `at` (by default its own last fix), using no fix after that.

    `tracks` is anything that `read_tracks` takes. `model` is a name from `models()`, a `.seadrift` file, or the result
    of `train` or `load_model`. `object` gives the response to wind and waves until the track shows a better one.
    `extend` is a model of currents, such as "auto": the currents after the issue time are then its forecast.
    Tracks that cannot be forecast are listed in the result's `skipped`.
    """
    if not 0 < hours <= MOST_HOURS:
        raise SeadriftError(f"Cannot forecast {hours:g} hours; give more than 0 and at most {MOST_HOURS}.")
    when, interval = None if at is None else parse_time(at), parse_duration(every)
    thing, chosen, tracks, forcing = (
        load_object(object),
        load_model(model, family="tracks"),
        read_tracks(tracks),
        forcing or Forcing(),
    )
    count = math.ceil(hours * HOUR / interval - 1e-9)
    if interval < 1 or count * len(tracks) > MOST_ROWS:
        raise SeadriftError(
            f"Rows every {interval:g} s would number {count * len(tracks):,}; keep them a second or more apart and "
            f"under {MOST_ROWS:,}, with a longer --every or fewer tracks."
        )
    leads = np.append(np.arange(count) * interval, hours * HOUR)
    extension: dict[str, Any] = {}
    if extend is None:
        prediction = issue(chosen.forecaster.forecast, tracks, forcing, thing, when, leads)
    else:
        from seadrift.api.extended_tracks import InExtendedCurrents

        extender = load_model(extend, family="currents")
        within = InExtendedCurrents(chosen.forecaster.forecast, forcing, extender)
        prediction = issue(within, tracks, replace(forcing, current=None), thing, when, leads)
        extension = within.record()
        forcing = replace(forcing, current=None, files=(*forcing.sources, *extender.sources))

    inputs = (*forcing.sources, *chosen.sources, *thing.sources)
    record = provenance(
        (*tracks.sources, *inputs),
        model=chosen.name,
        model_settings=dict(chosen.settings),
        object=thing.name,
        at=None if when is None else str(iso(when)),
        hours=float(hours),
        every_seconds=interval,
        **extension,
    )
    name = chosen.name if not chosen.training else f"{chosen.name}, trained"
    return Forecast.of(replace(prediction, model=name, provenance=record, inputs=inputs), forcing)

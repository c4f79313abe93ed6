"""`screen`: what is wrong with each track, and why."""

from dataclasses import replace
from typing import Unpack, cast

import numpy as np
import pandas as pd

from seadrift.arrays import Ints
from seadrift.errors import SeadriftError
from seadrift.fields import Forcing
from seadrift.io.output import provenance
from seadrift.io.tabular import cells
from seadrift.io.tabular.table import TableOptions
from seadrift.io.tracks import TrackSource, read_with_places
from seadrift.prediction import Prediction
from seadrift.registry import DEFAULT_MODEL, ModelSource, load_model
from seadrift.results.screening import Screening
from seadrift.screening.detector import Detector, Verdicts, score_of
from seadrift.screening.flags import FLAG_OF, GOOD, UNUSUAL, because
from seadrift.screening.sifting import sift
from seadrift.screening.unusual import against_forecast
from seadrift.tracks import Tracks


def screen(
    tracks: TrackSource,
    forcing: Forcing | None = None,
    *,
    model: ModelSource = DEFAULT_MODEL,
    causal: bool = False,
    forecast: Prediction | None = None,
    **options: Unpack[TableOptions],
) -> Screening:
    """Flag every row of the tracks, and find what happened to each drifter. Nothing is deleted.

    `tracks` and the `options` are those of `read_tracks`. Wind, in `forcing` or in columns, shows the loss of a drogue.
    With `causal`, each fix is judged by nothing after it. Fixes far outside an earlier `forecast` are `unusual`.
    """
    chosen, forcing = load_model(model, family="screen"), forcing or Forcing()
    if causal and "causal" not in chosen.settings:
        raise SeadriftError(f"The detector {chosen.name} looks at later fixes; leave out --causal, or use auto.")
    chosen = load_model(chosen, settings={"causal": True} if causal else None)
    rows, place = read_with_places(tracks, **options)

    reason = _unusable(rows)
    distinct = reason == 0
    fixes = rows.where(distinct)
    found = cast(Detector, chosen.forecaster).screen(fixes, forcing)
    flag, score = FLAG_OF[reason], np.ones(len(reason))
    flag[distinct], score[distinct], reason[distinct] = (
        found.flag,
        found.score,
        0 if found.reason is None else found.reason,
    )
    if forecast is not None:
        strain = np.zeros(len(flag))
        strain[distinct] = against_forecast(fixes, forecast)
        far = (flag == GOOD) & (strain > 1)
        flag[far], score[far], reason[far] = UNUSUAL, score_of(strain[far]), because("unlike the forecast")

    inputs = (*rows.sources, *forcing.sources, *chosen.sources)
    record = provenance(inputs, model=chosen.name, model_settings=dict(chosen.settings), forecast=forecast is not None)
    return Screening(rows, place, Verdicts(flag, score, reason), forcing, record, inputs)


def _unusable(rows: Tracks) -> Ints:
    """As `sift`, for rows that may also lack a time or an id."""
    lost = np.isnat(rows.time) | (rows.ids == "")[rows.track_of_row]
    reason = sift(replace(rows, lon=np.where(lost, np.nan, rows.lon)))
    if {"lon_as_given", "lat_as_given"} <= rows.columns.keys():
        # In a file that was screened before, they may have been read as numbers.
        given = ~np.any([cells.blank(pd.Series(rows.columns[f"{axis}_as_given"])) for axis in ("lon", "lat")], axis=0)
        reason[given & ~rows.located] = because("impossible position")
    reason[lost] = because("no time or id")
    return reason

"""What kind of case each is: its drogue state, its type of drifter and its flow regime."""

import numpy as np

from seadrift.arrays import Texts
from seadrift.evaluate.tracks.timeline import Timeline
from seadrift.evaluate.tracks.trials import Trials
from seadrift.forecasting.hindsight import Hindsight
from seadrift.geo import displacement
from seadrift.times import HOUR
from seadrift.tracks import Tracks

UNKNOWN = "unknown"

_LEGS = HOUR * np.arange(0, 73, 3)
_LEAST_LEGS = 4
_STRAIGHT = 0.8
_ONE_WAY = 0.75


def describe(trials: Trials, tracks: Tracks, truth: Hindsight) -> dict[str, Texts]:
    return {
        "id": tracks.ids[trials.track],
        "type": _latest(tracks, "type", trials),
        "drogue": _drogue(tracks, trials),
        "regime": _regime(trials, truth),
    }


def _latest(tracks: Tracks, column: str, trials: Trials) -> Texts:
    """The column's last value by the issue time."""
    import pandas as pd

    if column not in tracks.columns:
        return np.full(len(trials), UNKNOWN, object)
    values = pd.Series(tracks.columns[column])
    rows = tracks.where((values.notna() & (values != "")).to_numpy())
    stop = Timeline(rows).stop(trials.track, trials.issued)
    return np.append(rows.columns[column].astype(object), UNKNOWN)[
        np.where(stop > rows.offsets[trials.track], stop - 1, -1)
    ]


def _drogue(tracks: Tracks, trials: Trials) -> Texts:
    def state(value: object) -> str:
        if isinstance(value, str):
            return value
        return "drogued" if (str(value).removesuffix(".0").endswith("3") if coded else value) else "undrogued"

    column = next((name for name in tracks.columns if name.lower() in ("drogue", "drogued")), "label_drogue_test")
    coded = column == "label_drogue_test"  # the data centre's test, whose last digit is 3 while the drogue is on
    return np.array([state(value) for value in _latest(tracks, column, trials)], object)


def _regime(trials: Trials, truth: Hindsight) -> Texts:
    """From the shape of the true path over the next three days, in legs of three hours."""
    lon, lat = truth.places(trials.track, trials.issued[:, None] + _LEGS, np.inf)
    legs = displacement(lon[:, :-1], lat[:, :-1], lon[:, 1:], lat[:, 1:])
    turns = np.angle(legs[:, 1:] * legs[:, :-1].conj())
    smooth = np.abs(np.nansum(legs, axis=1)) >= _STRAIGHT * np.nansum(np.abs(legs), axis=1)
    one_way = np.abs(np.nansum(turns, axis=1)) >= (2 * _ONE_WAY - 1) * np.nansum(np.abs(turns), axis=1)
    brief = np.isfinite(legs).sum(axis=1) < _LEAST_LEGS
    return np.select([brief, smooth, one_way], [UNKNOWN, "smooth", "eddying"], "turbulent").astype(object)

"""`Feed`: what a model is allowed to know at each issue time."""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from seadrift.arrays import Bools, Ints
from seadrift.evaluate.tracks.timeline import Timeline, ranges
from seadrift.fields import Forcing
from seadrift.forecasting.exposure import Exposure
from seadrift.forecasting.features import Features, is_forcing
from seadrift.forecasting.issuing import LONGEST_SILENCE
from seadrift.times import DAY, from_seconds
from seadrift.tracks import Tracks


class Feed:
    def __init__(self, tracks: Tracks, forcing: Forcing, along_track: bool) -> None:
        self.tracks, self.forcing, columns = unlabelled(tracks), forcing, tracks.columns
        self._line = Timeline(tracks)
        features = Features(Exposure(self.tracks, forcing))
        self.features = features.names
        self.ahead = [
            name
            for name in features.names
            if along_track and is_forcing(name) and name not in features.gridded and np.isfinite(columns[name]).any()
        ]
        """The columns that are given for times after the issue time."""

    def at(self, moment: float, subjects: Ints, horizon: float) -> Tracks:
        """The fleet's last month, then for the `subjects` rows that hold forcing and no position."""
        tracks, line = self.tracks, self._line
        track = np.flatnonzero((line.first <= moment) & (line.last >= moment - LONGEST_SILENCE))
        until = moment + (horizon + DAY) * (np.isin(track, subjects) & bool(self.ahead))
        first = line.stop(track, moment - LONGEST_SILENCE)
        counts = line.stop(track, until) - first
        rows = ranges(first, counts)
        later = tracks.time[rows] > from_seconds(moment)
        columns = {
            name: values[rows] if name in (*self.ahead, "type") else _blanked(values[rows], later)
            for name, values in tracks.columns.items()
        }
        lon, lat = _blanked(tracks.lon[rows], later), _blanked(tracks.lat[rows], later)
        return Tracks(tracks.ids[track], np.append(0, np.cumsum(counts)), tracks.time[rows], lon, lat, columns)


def unlabelled(tracks: Tracks) -> Tracks:
    columns = {name: values for name, values in tracks.columns.items() if not name.lower().startswith("label_")}
    return replace(tracks, columns=columns)


def _blanked(values: NDArray[Any], where: Bools) -> NDArray[Any]:
    kind = values.dtype.kind
    return np.where(where, np.nan if kind in "fiub" else np.array("NaT" if kind in "mM" else "", values.dtype), values)

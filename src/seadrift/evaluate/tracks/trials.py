"""`Trials`: the cases of a backtest with their answers, chosen before any model runs."""

from dataclasses import dataclass

import numpy as np

from seadrift.arrays import Bools, Floats, Ints
from seadrift.errors import SeadriftError
from seadrift.evaluate.reporting.remarks import tally
from seadrift.evaluate.tracks.protocol import Protocol
from seadrift.evaluate.tracks.splits import Split
from seadrift.evaluate.tracks.timeline import Timeline, ranges
from seadrift.fields import Forcing
from seadrift.forecasting.batch import Batch
from seadrift.forecasting.hindsight import Hindsight
from seadrift.forecasting.issuing import LONGEST_SILENCE
from seadrift.geo import wrap_lon
from seadrift.screening.grounding import find_aground
from seadrift.times import HOUR, from_seconds, iso, to_seconds
from seadrift.tracks import Tracks

MOST_POSITIONS = 10_000_000
_OLDEST_FIX = 12 * HOUR
_SILENT = "with no recent fix"


class NoCases(SeadriftError):
    """The tracks hold nothing to score."""


@dataclass(frozen=True)
class Trials(Batch):
    track: Ints
    issued: Floats
    lon: Floats
    """(n, leads): where the drifter really was, or NaN. It is always known at the issue time."""
    lat: Floats
    last_lon: Floats
    """(n,), of its last good fix, where a failed forecast stays."""
    last_lat: Floats

    @property
    def reach(self) -> Ints:
        """The last lead that has an answer."""
        return self.lon.shape[1] - 1 - np.isfinite(self.lon)[:, ::-1].argmax(axis=1)


def choose_trials(
    fixes: Tracks, truth: Hindsight, forcing: Forcing, split: Split, protocol: Protocol
) -> tuple[Trials, dict[str, int]]:
    """The cases, and how many other issue times were left out for each reason."""
    line, leads = Timeline(fixes), protocol.leads
    track, issued = _issue_times(line, split, protocol)
    stop = line.stop(track, issued)
    lon, lat = (each[:, 0] for each in truth.places(track, issued[:, None], np.inf))
    faults = {
        "already aground": find_aground(fixes, fixes.offsets[track], stop).aground,
        _SILENT: issued - line.seconds[stop - 1] > _OLDEST_FIX,
        "with no good fix to score against": np.isnan(lon),
        "outside the grids": ~_covered(forcing, lon, lat, issued, issued + protocol.fed * protocol.horizon),
    }
    left_out, usable = {}, np.ones(len(track), bool)
    for reason, fault in faults.items():
        left_out[reason], usable = int((usable & fault).sum()), usable & ~fault
    chosen = np.flatnonzero(usable)
    if protocol.whole_tracks:
        chosen = chosen[np.unique(track[chosen], return_index=True)[1]]
        left_out = dict.fromkeys(left_out, 0)  # these were hours to start from, not cases
    track, issued, lon, lat = track[chosen], issued[chosen], lon[chosen], lat[chosen]

    adrift = np.isfinite(truth.moved(track, issued, lon, lat, leads[1:]))
    ahead = truth.places(track, issued[:, None] + leads[1:], leads[1:])
    lon, lat = (np.c_[now, np.where(adrift, later, np.nan)] for now, later in zip((lon, lat), ahead, strict=True))
    last = Timeline(truth.fixes).stop(track, issued) - 1
    scorable: Bools = np.asarray((adrift if protocol.whole_tracks else adrift[:, protocol.reported - 1]).any(axis=1))
    left_out["with no good fix to score against"] += int((~scorable).sum())
    left_out = {reason: count for reason, count in left_out.items() if count}
    if not scorable.any():
        raise _no_cases(line, split, protocol, left_out)
    return Trials(track, issued, wrap_lon(lon), lat, truth.fixes.lon[last], truth.fixes.lat[last])[scorable], left_out


def _issue_times(line: Timeline, split: Split, protocol: Protocol) -> tuple[Ints, Floats]:
    """On one clock for all drifters, so that each issue time is one forecast of the fleet."""
    every = protocol.step if protocol.whole_tracks else protocol.every
    track = np.flatnonzero(np.any([fold.scored for fold in split.folds], axis=0) & np.isfinite(line.first))
    first = np.ceil(np.maximum(line.first + protocol.history, split.scored_from)[track] / every)
    counts = np.maximum(np.ceil(line.last[track] / every) - first, 0).astype(int)
    cases = len(track) if protocol.whole_tracks else counts.sum()
    if (positions := max(cases * len(protocol.leads), counts.sum())) > MOST_POSITIONS:
        raise SeadriftError(
            f"The backtest would score {positions:,} positions for each model; keep them under {MOST_POSITIONS:,}, "
            "with a longer --every or --step, or fewer tracks."
        )
    return np.repeat(track, counts), every * ranges(first.astype(int), counts)


def _covered(forcing: Forcing, lon: Floats, lat: Floats, start: Floats, end: Floats) -> Bools:
    inside = np.ones(len(lon), bool)
    for field in forcing.fields.values():
        inside &= field.spans(lon, lat)
        if field.time is not None:
            inside &= (to_seconds(field.time[0]) <= start) & (end < to_seconds(field.time[-1]))
        elif field.snapshot is not None:
            inside &= np.abs(start - to_seconds(field.snapshot)) <= LONGEST_SILENCE
    return inside


def _no_cases(line: Timeline, split: Split, protocol: Protocol, left_out: dict[str, int]) -> NoCases:
    if left_out:
        remedy = (
            f"give a shorter --every, so that some fall within {_OLDEST_FIX / HOUR:g} h after a fix"
            if max(left_out, key=left_out.__getitem__) == _SILENT
            else "give tracks that drift on afterwards, and grids that cover them"
        )
        return NoCases(f"No issue time can be scored ({tally(left_out)}); {remedy}.")
    first, last = iso(from_seconds(np.array([line.first.min(), line.last.max()])))
    return NoCases(
        f"The fixes run from {first} to {last}, which leaves no issue time with {protocol.history / HOUR:g} h of track "
        f"before it and a fix after it ({split.description}); give longer tracks, a shorter --every, or --split none."
    )

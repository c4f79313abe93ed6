"""Forecasting an archive in rounds, each of the drifters whose issue times fall on some run of days.

The rounds follow from the data alone, so one process and a cluster give a model the very same cases.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields, replace
from typing import Any, Self

import numpy as np

from seadrift.arrays import Floats, Ints, Texts
from seadrift.forecasting.batch import Batch
from seadrift.forecasting.issuing import starts_of, usable_tracks
from seadrift.forecasting.propagate import LOOK_AHEAD
from seadrift.prediction import Prediction
from seadrift.screening.recent import MEMORY
from seadrift.times import DAY, HOUR, from_seconds, to_seconds
from seadrift.tracks import Tracks

ROWS_A_ROUND = 2_000_000
"""A fleet with no more rows than this is forecast all at once."""
_OWN_PAST = 120 * DAY
_DAYS_AROUND = np.arange(-int(MEMORY / DAY) - 2, 2)  # those on which a drifter can learn from the others


@dataclass(frozen=True)
class Subjects(Batch):
    """Tracks that can be forecast."""

    ids: Texts
    issued: Floats
    since: Floats
    """The time from which its own rows are wanted."""
    lon: Floats
    """Of its last fix."""
    lat: Floats
    rows: Ints


@dataclass(frozen=True)
class Census:
    """What the planner needs to know of some tracks."""

    subjects: Subjects
    skipped: Mapping[str, str]
    days: Ints
    """Since 1970: those with a row."""
    ends: Floats
    """The times of the first and last fixes, if there are any."""

    @classmethod
    def of(cls, tracks: Tracks, at: np.datetime64 | None) -> Self:
        tracks = replace(tracks, columns={})
        fixes = tracks.where(tracks.located if at is None else tracks.located & (tracks.time <= at))
        track, skipped = usable_tracks(tracks, fixes, at)
        first, stop, _, issued = starts_of(fixes, track, at)
        since = np.minimum(issued - _OWN_PAST, to_seconds(fixes.time[np.maximum(stop - 2, first)]))
        subjects = Subjects(fixes.ids[track], issued, since, fixes.lon[stop - 1], fixes.lat[stop - 1], stop - first)
        seconds = to_seconds(tracks.time)
        located = seconds[tracks.located]
        ends = np.array([located.min(), located.max()] if len(located) else [])
        return cls(subjects, skipped, np.unique(seconds // DAY).astype(int), ends)


@dataclass(frozen=True)
class Round:
    since: Mapping[str, float]
    """For each of its drifters by id, as in `Subjects`."""
    until: float
    days: Ints
    """Those on which the other drifters' rows are wanted."""

    def needs(self, census: Census) -> bool:
        return bool(np.isin(self.days, census.days).any()) or not self.since.keys().isdisjoint(census.subjects.ids)

    def cut(self, tracks: Tracks) -> Tracks:
        """The rows that it needs, and only the tracks that have any."""
        begin, end = DAY * self.days[0], DAY * (self.days[-1] + 1)
        filled = np.flatnonzero(np.diff(tracks.offsets))
        first, last = (
            to_seconds(tracks.time[rows]) for rows in (tracks.offsets[filled], tracks.offsets[filled + 1] - 1)
        )
        own = np.array([name in self.since for name in tracks.ids[filled]], bool)
        near = tracks.take(filled[own | ((first < end) & (last >= begin))])
        seconds = to_seconds(near.time)
        since = np.array([self.since.get(name, np.inf) for name in near.ids])[near.track_of_row]
        near = near.where(
            np.isin((seconds // DAY).astype(int), self.days) | ((since <= seconds) & (seconds <= self.until))
        )
        return near.take(np.flatnonzero(np.diff(near.offsets)))


def plan_rounds(subjects: Subjects, at: np.datetime64 | None, horizon: float) -> list[Round]:
    """Drifters of one day stay together, as a model may pool what they show."""
    until = np.inf if at is None else float(to_seconds(at)) + max(horizon, LOOK_AHEAD) + DAY
    days, day = np.unique((subjects.issued // DAY).astype(int), return_inverse=True)
    rows = np.bincount(day, subjects.rows)
    number = (np.cumsum(rows) - rows) // ROWS_A_ROUND
    rounds = []
    for each in np.unique(number):
        own = subjects[number[day] == each]
        since = dict(zip(own.ids, own.since.tolist(), strict=True))
        rounds.append(Round(since, until, np.unique(days[number == each, None] + _DAYS_AROUND)))
    return rounds


def unissued(leads: Floats, skipped: Mapping[str, str]) -> Prediction:
    """A prediction with nothing but skipped tracks."""
    ids, none, blank = np.empty(0, object), np.empty(0), np.empty((0, len(leads)))
    time = from_seconds(none)
    empty = Tracks(ids, np.zeros(1, int), time, none, none)
    arrays = blank, blank, blank, blank, blank, blank, blank.astype(object)
    return Prediction(ids, time, leads / HOUR, *arrays, empty, empty, skipped, "", False, {})


def merged(parts: Sequence[Prediction], ids: Texts) -> Prediction:
    """The rounds as one, in the order of those ids."""
    made, place = [part for part in parts if len(part.ids)], {name: k for k, name in enumerate(ids)}
    order = np.argsort([place[name] for part in made for name in part.ids])
    joined: dict[str, Any] = {}
    for name in (field.name for field in fields(Prediction) if field.name != "lead_hours"):
        values = [getattr(part, name) for part in made]
        if isinstance(values[0], np.ndarray | Tracks):
            whole = Tracks.join(values) if isinstance(values[0], Tracks) else np.concatenate(values)
            joined[name] = whole.take(order) if isinstance(whole, Tracks) else whole[order]
    skipped = {name: why for part in parts for name, why in part.skipped.items()}
    return replace(made[0], **joined, skipped=skipped, hindcast=any(part.hindcast for part in made))

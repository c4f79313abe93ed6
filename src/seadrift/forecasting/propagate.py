"""From motions and forcing to positions, through the engine."""

from dataclasses import dataclass

import numpy as np

from seadrift.arrays import Bools, Floats, Ints, Texts, Vectors
from seadrift.coast import on_land
from seadrift.engine import Particles, Paths, Status, drift_paths
from seadrift.fields import ROLES, Forcing
from seadrift.forecasting.batch import Batch
from seadrift.forecasting.cases import Cases, Outlook
from seadrift.forecasting.course import Course
from seadrift.forecasting.exposure import combined
from seadrift.forecasting.history import POLAR
from seadrift.forecasting.motion import Motion
from seadrift.geo import move, wrap_lon
from seadrift.progress import progress
from seadrift.times import DAY, HOUR, from_seconds, iso

LOOK_AHEAD = 3 * DAY
"""What a model reads of the forcing, however short its forecast."""

_STEP = 900.0
_POINTS_AT_ONCE = 1_000_000


@dataclass(frozen=True)
class Ahead(Batch):
    """The forcing along a first guess at each path."""

    forcing: Vectors
    """(n, hours, roles), hourly from the last fix."""
    roles: Bools
    """(n, roles): which are worth using."""
    begins: Floats
    """(n,): when all of those are first known, in seconds after the last fix."""


@dataclass(frozen=True)
class Drive(Batch):
    """Velocity = `trust` × (Σ gain × forcing + `rest`) + (1 − `trust`) × the forecast from the track alone."""

    gains: Vectors
    trust: Floats
    """(n,); zero where there is no forcing to use."""
    rest: Motion
    """Its radii are those of the whole blend."""
    begins: Floats


def look_ahead(cases: Cases, guess: Motion) -> Ahead:
    history, since = cases.history, cases.since_last_fix
    hours = np.tile(np.arange(0.0, max(since.max(), LOOK_AHEAD) + HOUR, HOUR), (len(history), 1))
    path = move(history.lon[:, None], history.lat[:, None], guess.displacement(hours))
    forcing = cases.exposure.at(cases.track, history.last[:, None] + hours, *path)
    forcing[hours >= np.maximum(since[:, -1:], LOOK_AHEAD) + HOUR] = np.nan  # there only for another case's sake
    known = np.isfinite(forcing)
    length = (known & ((hours > since[:, :1]) & (hours < since[:, -1:] + HOUR))[..., None]).sum(axis=1)
    roles = 2 * length > length.max(axis=1, keepdims=True)  # one that soon ends would take the others with it
    complete = (known | ~roles[:, None]).all(axis=2)
    return Ahead(forcing, roles & complete.any(axis=1)[:, None], complete.argmax(axis=1) * HOUR)


def propagate(cases: Cases, alone: Motion | Course, drive: Drive | None = None) -> Outlook:
    """Follow `drive` while there is forcing, and `alone` before and after. Drifters slide along any coast they meet."""
    history, since = cases.history, cases.since_last_fix
    lon, lat, ashore = np.empty(since.shape), np.empty(since.shape), np.empty(since.shape, bool)
    ends = np.zeros(len(since))
    groups = np.unique((history.last.max() - history.last) // DAY, return_inverse=True)[1]
    with progress("Forecasting", len(since)) as advance:
        for group in range(groups.max() + 1):
            members = np.flatnonzero(groups == group)
            parts = int(len(members) * since[members].max() / _STEP / _POINTS_AT_ONCE) + 1
            for part in np.array_split(members, parts):
                run = _Run(cases, part)
                paths, ends[part] = run.follow(alone[part], drive[part] if drive else None)
                lon[part], lat[part], ashore[part] = _read_off(paths, cases.issued[part, None] + cases.leads)
                advance(len(part))

    status = np.where(ashore, "at coast", "drifting").astype(object)
    radii, stretch = alone.spread(since), alone.shape(since)
    if drive is None:
        return Outlook(lon, lat, radii, stretch, status, np.zeros(len(since), bool))

    begins, ends = drive.begins[:, None], ends[:, None]
    forced = ends > np.maximum(begins, since[:, :1])
    share = np.clip((np.minimum(since, ends) - begins) / np.maximum(since, 1.0), 0, 1)
    radii += share[..., None] * (drive.rest.spread(since) - radii)
    stretch += share * drive.trust[:, None] * (drive.rest.shape(since) - stretch)
    qualify(status, forced, "hindcast")
    qualify(status, forced & (since < begins - HOUR), "track alone until " + _times(history.last[:, None] + begins))
    late = forced & (since > ends + _STEP)
    qualify(status, late, "track alone from " + _times(history.last[:, None] + np.where(np.isfinite(ends), ends, 0)))
    qualify(status, ~forced & forced.any(), "track alone")
    return Outlook(lon, lat, radii, stretch, status, forced[:, 0])


def qualify(status: Texts, where: Bools, words: str | Texts) -> None:
    """Add words to the chosen statuses. `where` and `words` broadcast."""
    where = np.broadcast_to(where, status.shape)
    status[where] += "; " + np.broadcast_to(np.asarray(words, object), status.shape)[where]


def _times(seconds: Floats) -> Texts:
    return iso(from_seconds(seconds)).astype(object)


class _Run:
    """Some cases on one clock, whose ticks are absolute, so that no result depends on the company it runs in."""

    def __init__(self, cases: Cases, members: Ints) -> None:
        self.exposure, self.track = cases.exposure, cases.track[members]
        self.lon, self.lat, self.last = (
            part[members] for part in (cases.history.lon, cases.history.lat, cases.history.last)
        )
        end = cases.issued[members].max() + cases.leads[-1]
        self.clock = _STEP * np.arange(self.last.min() // _STEP, np.ceil(end / _STEP) + 1)

    def follow(self, alone: Motion | Course, drive: Drive | None) -> tuple[Paths, Floats]:
        """The paths, and for how long after its last fix each was forced."""
        free = self._velocity(alone)
        unmoved = np.zeros(len(ROLES))
        paths = self._drift(Particles(self.lon, self.lat, self.last, unmoved, free), Forcing())
        if (polar := self.lat > POLAR).any():  # east and north swing round here, and there is no land
            moved = alone[polar].displacement(self.clock - self.last[polar, None])
            paths.lon[polar], paths.lat[polar] = move(self.lon[polar, None], self.lat[polar, None], moved)
        # Before its release a drifter is put back along its first step, so that times within that step read true.
        first = np.searchsorted(self.clock, self.last, "right") - 1
        back = free[np.arange(len(free)), first] * (self.clock[first] - self.last)
        paths.lon[np.arange(len(free)), first], paths.lat[np.arange(len(free)), first] = move(self.lon, self.lat, back)
        ends = np.zeros(len(free))
        if drive is None or not (driven := np.flatnonzero(drive.trust)).size:
            return paths, ends

        drive, track = drive[driven], self.track[driven]
        gains = drive.gains * drive.trust[:, None]
        gridded = np.array([role in self.exposure.grids.fields for role in ROLES])
        begins = self.last[driven] + drive.begins
        middles = (np.maximum(self.clock[:-1], begins[:, None]) + self.clock[1:]) / 2
        carried = combined(self.exposure.in_columns(track, middles), gains * ~gridded) + free[driven]
        carried += drive.trust[:, None] * (self._velocity(drive.rest, driven) - free[driven])
        stopped = self._resume(paths, driven, begins, gains * gridded, carried, self.exposure.grids)
        ends[driven] = np.where(np.isnan(stopped), np.inf, stopped - self.last[driven])
        if (lost := np.isfinite(stopped)).any():
            self._resume(paths, driven[lost], stopped[lost], unmoved, free[driven[lost]], Forcing())
        return paths, ends

    def _velocity(self, motion: Motion | Course, chosen: Ints | slice = slice(None)) -> Vectors:
        since = np.maximum(self.clock - self.last[chosen, None], 0)
        return np.diff(motion.displacement(since)) / np.maximum(np.diff(since), 1e-3)

    def _resume(
        self, paths: Paths, chosen: Ints, when: Floats, gains: Vectors | Floats, carried: Vectors, forcing: Forcing
    ) -> Floats:
        """Replace the chosen paths from `when` on, and return when each then stopped."""
        rows = paths._replace(lon=paths.lon[chosen], lat=paths.lat[chosen], status=paths.status[chosen])
        lon, lat, _ = (values[:, 0] for values in _read_off(rows, when[:, None]))
        # A point between two that are at sea may be just ashore; the earlier one is not.
        tick = np.arange(len(when)), np.searchsorted(self.clock, when, "right") - 1
        at_start, ashore = when == self.last[chosen], on_land(lon, lat)
        lon = np.where(at_start, self.lon[chosen], np.where(ashore, rows.lon[tick], lon))
        lat = np.where(at_start, self.lat[chosen], np.where(ashore, rows.lat[tick], lat))
        new = self._drift(Particles(lon, lat, when, gains, carried), forcing)
        later = self.clock > when[:, None]
        for whole, old, part in zip(paths[1:4], rows[1:4], new[1:4], strict=True):
            whole[chosen] = np.where(later, part, old)
        return new.stopped

    def _drift(self, particles: Particles, forcing: Forcing) -> Paths:
        return drift_paths(particles, forcing, self.clock[0], len(self.clock) - 1, _STEP, coast="slide")


def _read_off(paths: Paths, seconds: Floats) -> tuple[Floats, Floats, Bools]:
    """Longitude, latitude and whether at the coast, at (n, m) times."""
    ticks = (seconds - paths.seconds[0]) / _STEP
    row, before = np.arange(len(ticks))[:, None], np.clip(ticks.astype(int), 0, len(paths.seconds) - 2)
    lon, lat, share = paths.lon[row, before], paths.lat[row, before], ticks - before
    east, north = wrap_lon(paths.lon[row, before + 1] - lon), paths.lat[row, before + 1] - lat
    touching = paths.status[row, before + (share > 0)] == Status.AT_COAST
    return wrap_lon(lon + share * east), lat + share * north, touching

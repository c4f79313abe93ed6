"""`fetch_forcing`: work out where and when a forecast or a simulation needs forcing, and get it."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from seadrift.api.forecast_steps import MOST_HOURS
from seadrift.api.objects import ObjectSource, load_object
from seadrift.coast.areas import box_of
from seadrift.engine.release import Release
from seadrift.engine.scenario import AFLOAT
from seadrift.errors import SeadriftError, no_positions
from seadrift.fields import Forcing
from seadrift.geo import Box
from seadrift.io.grids.velocities import OPTION_OF_ROLE
from seadrift.io.tracks import TrackSource, read_tracks
from seadrift.sources import cache
from seadrift.sources.catalogue import SOURCES, source_named
from seadrift.sources.forcing import as_forcing
from seadrift.sources.grid_source import GridSource
from seadrift.sources.grids import MOST_DAYS, GridOrder, NoData
from seadrift.times import DAY, HOUR, TimeLike, from_seconds, iso, parse_time, to_seconds
from seadrift.tracks import Tracks

USUAL_SOURCES = {"currents": "hycom", "wind": "gfs"}
USUAL_HOURS = 72.0

_FASTEST = 2.0  # m/s, as in a western boundary current
_LEAST_SPEED = 1.0  # that a slow drifter is allowed, for a storm or a jet nearby
_SUSTAINED = 3 * DAY  # after this, paths wander, and gain distance more slowly
_WANDERING = 0.5  # m/s
_MARGIN = 25_000.0  # metres

Needs = tuple[list[Box], list[tuple[float, float]]]


def fetch_forcing(
    subject: "TrackSource | Release",
    forcing: Forcing | None = None,
    *,
    at: TimeLike | None = None,
    hours: float | None = USUAL_HOURS,
    sources: str | Sequence[str] = (),
    object: ObjectSource = None,
    depth: float | None = None,
    refresh: bool = False,
) -> Forcing:
    """The forcing that `forecast` needs for some tracks, or `simulate` for a `Release`, with the same `at` and `hours`.

    What `forcing` already has is kept. The rest comes from `sources`, and otherwise from HYCOM and GFS. Several sources
    of currents are nested, finest first. The default wind is left out for a release whose `object` does not feel it.
    """
    hours, given = USUAL_HOURS if hours is None else hours, forcing or Forcing()
    is_release = isinstance(subject, Release)
    length, most = (abs(hours), MOST_DAYS * 24) if is_release else (hours, MOST_HOURS)
    if not 0 < length <= most:
        raise SeadriftError(f"Cannot fetch forcing for {hours:g} hours; give more than 0 and at most {most:,}.")
    windy = not is_release or (bool(load_object(object).terms(False)[1]) and (depth or 0) <= AFLOAT)
    named, usual = _chosen([sources] if isinstance(sources, str) else sources, given, windy)
    if isinstance(subject, Release):
        boxes, spans = _of_release(subject, start_of(subject, given, at, hours), hours * HOUR)
    else:
        boxes, spans = _of_tracks(read_tracks(subject), None if at is None else parse_time(at), hours * HOUR)
    orders = [
        GridOrder(each, each.layers((), [depth] if depth and each.role == "currents" else []), boxes, spans)
        for each in (*named, *usual)
    ]
    grids, lacking = [], []
    for order in orders:
        try:
            grids.append(order.fill(refresh))
        except NoData:
            if order.source in named:
                raise
            lacking.append(f"{order.source.name} has nothing for {order}")
            if is_release or len(lacking) == len(orders):  # a forecast can fit itself to the forcing that there is
                other = "--windage 0" if is_release and order.source.role == "wind" else "another --fetch-from"
                raise NoData(f"The source {lacking[-1]}; give --{order.source.role} FILE, or {other}.") from None
    whole = as_forcing(grids, depth, given)
    return replace(whole, notes=(*whole.notes, *(f"{each}, so the forecast does without it." for each in lacking)))


def start_of(release: Release, given: Forcing, at: TimeLike | None, hours: float | None) -> np.datetime64:
    """When `simulate` would start. With no time anywhere, it is the present hour."""
    backward = hours is not None and hours < 0
    if at is not None:
        return parse_time(at)
    if (released := release.abridged.seconds()) is not None:
        return from_seconds(released.max() if backward else released.min())
    if times := [field.time for field in given.fields.values() if field.time is not None]:
        return min(time[-1] for time in times) if backward else max(time[0] for time in times)
    return from_seconds(cache.now() // HOUR * HOUR)


def _chosen(names: Sequence[str], given: Forcing, windy: bool) -> tuple[list[GridSource], list[GridSource]]:
    """Those that were named, and the usual ones for the roles that are left."""
    taken = [OPTION_OF_ROLE[role] for role in given.fields]
    named: list[GridSource] = []
    for source in {each.name: each for each in map(source_named, names)}.values():
        if not isinstance(source, GridSource):
            raise SeadriftError(f"The source {source.name} gives tracks; name one of forcing, such as hycom or gfs.")
        if source.role in taken or (source.role != "currents" and source.role in (each.role for each in named)):
            raise SeadriftError(f"There are already {source.role} besides {source.name}; leave out one of the two.")
        named.append(source)
    taken += [each.role for each in named] + ["wind"] * (not windy)
    usual = [SOURCES[name] for role, name in USUAL_SOURCES.items() if role not in taken]
    return named, [each for each in usual if isinstance(each, GridSource)]


def _reach(speed: float, seconds: float) -> float:
    return _MARGIN + speed * min(seconds, _SUSTAINED) + _WANDERING * max(seconds - _SUSTAINED, 0)


def _of_release(release: Release, start: np.datetime64, seconds: float) -> Needs:
    reach, began = _reach(_FASTEST, abs(seconds)) + 1000 * release.radius_km, float(to_seconds(start))
    if release.shape is not None:
        boxes = [box_of(release.shape)]
    else:
        lon, lat = (np.asarray(each, float).ravel() for each in (release.lon, release.lat))
        cell = np.floor(lon) * 1000 + np.floor(lat)  # a box for each square degree, however many points there are
        order = np.argsort(cell)
        groups = np.split(order, np.flatnonzero(np.diff(cell[order])) + 1)
        boxes = [Box(lon[rows].min(), lon[rows].max(), lat[rows].min(), lat[rows].max()) for rows in groups]
    return [box.grown(reach) for box in boxes], [(min(began, began + seconds), max(began, began + seconds))]


def _of_tracks(tracks: Tracks, at: np.datetime64 | None, seconds: float) -> Needs:
    """The past that the models fit on, without its bad fixes, and as far as each drifter could then go."""
    from seadrift.forecasting.history import recall
    from seadrift.forecasting.issuing import LONGEST_SILENCE
    from seadrift.screening.sifting import misdated

    fixes = tracks.where(tracks.located if at is None else tracks.located & (tracks.time <= at))
    first, stop = (ends[np.diff(fixes.offsets) > 0] for ends in (fixes.offsets[:-1], fixes.offsets[1:]))
    if at is None:
        stop = stop - misdated(fixes, np.maximum(stop - 2, first), stop - 1)
    last = to_seconds(fixes.time[stop - 1])
    issued = last if at is None else np.full(len(last), to_seconds(at))
    if not (heard := issued - last <= LONGEST_SILENCE).any():
        if at is None:
            raise no_positions()
        raise SeadriftError(
            f"No track has a fix in the {LONGEST_SILENCE / DAY:.0f} days up to {iso(at)}; change --at, or leave it out."
        )
    history, ends = recall(fixes, first[heard], stop[heard])[0], issued[heard] + seconds
    speeds = np.clip(2 * np.abs(history.mean_velocity(DAY)[0]), _LEAST_SPEED, _FASTEST)
    boxes = [Box.around(fixes.lon[rows], fixes.lat[rows]).grown(_MARGIN) for rows in history.rows]
    for lon, lat, speed, ahead in zip(history.lon, history.lat, speeds, ends - history.last, strict=True):
        boxes.append(Box(lon, lon, lat, lat).grown(_reach(speed, ahead)))
    return boxes, list(zip(history.seconds[:, 0].tolist(), ends.tolist(), strict=True))

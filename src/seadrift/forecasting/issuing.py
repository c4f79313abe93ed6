"""Issuing a forecast. The data are cut at the issue time here, before any model or any cleaning sees them."""

from collections.abc import Callable

import numpy as np

from seadrift.arrays import Bools, Floats, Ints
from seadrift.errors import SeadriftError, no_positions
from seadrift.fields import Forcing
from seadrift.forecasting.cases import Cases, Outlook
from seadrift.forecasting.exposure import Exposure
from seadrift.forecasting.history import recall
from seadrift.forecasting.propagate import qualify
from seadrift.forecasting.shoreside import put_to_sea
from seadrift.geo import Box
from seadrift.objects import DriftObject
from seadrift.prediction import Prediction
from seadrift.screening.grounding import find_aground
from seadrift.screening.recent import BAD, KEPT
from seadrift.screening.sifting import misdated
from seadrift.times import DAY, HOUR, from_seconds, iso, to_seconds
from seadrift.tracks import Tracks

LONGEST_SILENCE = 30 * DAY
_OLD_FIX = 12 * HOUR
_LEAST_RADIUS = 10.0


def issue(
    model: Callable[[Cases], Outlook],
    tracks: Tracks,
    forcing: Forcing,
    thing: DriftObject,
    at: np.datetime64 | None,
    leads: Floats,
    only: Ints | None = None,
) -> Prediction:
    """Forecast each track at `leads` seconds after `at`, or after its own last fix. The caller names the model.

    Given `only`, it forecasts just those tracks, which the caller has found usable, and checks no grid's coverage.
    """
    fixes = tracks.where(tracks.located if at is None else tracks.located & (tracks.time <= at))
    track, skipped = usable_tracks(tracks, fixes, at) if only is None else (only, {})
    if not len(track):
        raise none_usable(to_seconds(tracks.time[tracks.located]), at)
    first, stop, late, issued = starts_of(fixes, track, at)
    history, verdicts = recall(fixes, first, stop)
    verdicts[stop[late]] = BAD
    if only is None:
        check_coverage(forcing, history.lon, history.lat, issued, leads[-1])

    aground, lon, lat, radius, *_ = find_aground(fixes, first, stop)
    history, shift, ashore = put_to_sea(history)
    ashore &= ~aground
    lon[ashore], lat[ashore], aground = history.lon[ashore], history.lat[ashore], aground | ashore
    shape = len(track), len(leads)
    outlook = Outlook(
        lon=np.repeat(lon[:, None], len(leads), axis=1),
        lat=np.repeat(lat[:, None], len(leads), axis=1),
        radii=np.broadcast_to(radius[:, None, None] * [0.5, 2.0], (*shape, 2)).copy(),
        stretch=np.zeros(shape, complex),
        status=np.full(shape, "aground", object),
        forced=np.zeros(len(track), bool),
    )
    if (afloat := ~aground).any():
        # A later row that has a position is a fix from the future, and its forcing was measured there.
        known = tracks if at is None else tracks.where(~tracks.located | (tracks.time <= at))
        exposure = Exposure(known, forcing)
        outlook[afloat] = model(Cases(fixes, exposure, thing, leads, track[afloat], issued[afloat], history[afloat]))
    shift *= afloat
    qualify(outlook.status, (shift > 0)[:, None], "starts on charted land")
    aboard = (history.count == 1) & (np.add.reduceat(verdicts == KEPT, first) > 1)
    qualify(outlook.status, (aboard & afloat)[:, None], "too fast to be adrift")
    silence = issued - np.where(aground, to_seconds(fixes.time[stop - 1]), history.last)
    words = np.array([f"last good fix {seconds / HOUR:.0f} h old" for seconds in silence], object)
    qualify(outlook.status, silence[:, None] >= _OLD_FIX, words[:, None])

    radius50, radius90 = np.moveaxis(np.maximum(outlook.radii + shift[:, None, None], _LEAST_RADIUS) / 1000, -1, 0)
    return Prediction(
        ids=fixes.ids[track],
        issued=from_seconds(issued),
        lead_hours=leads / HOUR,
        lon=outlook.lon,
        lat=outlook.lat,
        radius50_km=radius50,
        radius90_km=np.maximum(radius90, 1.2 * radius50),
        elongation=np.exp(np.abs(outlook.stretch)),
        bearing=(90 - np.degrees(np.angle(outlook.stretch)) / 2) % 180,
        status=outlook.status,
        past=fixes.where(verdicts == KEPT).take(track),
        set_aside=fixes.where(verdicts == BAD).take(track),
        skipped=skipped,
        model="",
        hindcast=bool(outlook.forced.any()),
        provenance={},
    )


def starts_of(fixes: Tracks, track: Ints, at: np.datetime64 | None) -> tuple[Ints, Ints, Bools, Floats]:
    """Each track's rows `first:stop`, whether a misdated last fix was left out of them, and its issue time."""
    first, stop = fixes.offsets[track], fixes.offsets[track + 1]
    late = misdated(fixes, np.maximum(stop - 2, first), stop - 1) if at is None else np.zeros(len(track), bool)
    stop = stop - late
    return first, stop, late, to_seconds(fixes.time[stop - 1] if at is None else np.full(len(track), at))


def usable_tracks(tracks: Tracks, fixes: Tracks, at: np.datetime64 | None) -> tuple[Ints, dict[str, str]]:
    """The tracks that can be forecast, and why each of the others cannot."""
    reasons, usable = {}, np.diff(fixes.offsets) > 0
    if at is not None:
        usable[usable] = to_seconds(at) - to_seconds(fixes.time[fixes.offsets[1:][usable] - 1]) <= LONGEST_SILENCE
    for k in np.flatnonzero(~usable).tolist():
        if len(times := fixes.time[fixes.rows(k)]):
            reason = f"its last fix, at {iso(times[-1])}, is over {LONGEST_SILENCE / DAY:.0f} days old"
        elif np.isfinite(tracks.lon[tracks.rows(k)]).any():
            reason = "it has no fix by the issue time"
        else:
            reason = "it has no valid position"
        reasons[fixes.ids[k]] = reason
    return np.flatnonzero(usable), reasons


def none_usable(seconds: Floats, at: np.datetime64 | None) -> SeadriftError:
    """The error for a fleet with fixes at those times, and no track to forecast."""
    if at is None or not len(seconds):
        return no_positions()
    first, last = iso(from_seconds(np.array([seconds.min(), seconds.max()])))
    return SeadriftError(
        f"No track has a fix in the {LONGEST_SILENCE / DAY:.0f} days up to {iso(at)}; the fixes run from "
        f"{first} to {last}, so choose --at to suit, or leave it out."
    )


def check_coverage(forcing: Forcing, lon: Floats, lat: Floats, issued: Floats, horizon: float) -> None:
    """Refuse a grid that is of no use to any track."""
    for role, field in forcing.fields.items():
        inside = field.spans(lon, lat)
        if field.time is not None:
            inside &= (to_seconds(field.time[-1]) > issued) & (to_seconds(field.time[0]) < issued + horizon)
        elif field.snapshot is not None:
            inside &= np.abs(issued - to_seconds(field.snapshot)) <= LONGEST_SILENCE
        if not inside.any():
            start, end = iso(from_seconds(np.array([issued.min(), issued.max() + horizon])))
            raise SeadriftError(
                f"The {role} grid covers {field.coverage}, but the forecast needs "
                f"{Box.around(lon, lat)}, {start} to {end}; "
                "give forcing for that place and time, change --at, or leave the grid out."
            )

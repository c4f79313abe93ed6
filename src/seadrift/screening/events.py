"""What happened to each drifter, in plain words."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

from seadrift.arrays import Ints
from seadrift.fields import Forcing
from seadrift.geo import distance
from seadrift.screening import flags
from seadrift.screening.drogue import find_drogue_losses
from seadrift.screening.spells import spells, spells_adrift
from seadrift.times import DAY, HOUR, to_seconds
from seadrift.tracks import Tracks
from seadrift.wording import counted

_FROZEN, _SILENT, _LULL = DAY, 3 * DAY, 12 * HOUR
_FAULTS = {
    flags.BAD_FIX: "Bad positions",
    flags.DUPLICATE: "Duplicates",
    flags.STUCK: "Repeats of an old position",
    flags.NO_POSITION: "No position",
}
_UNUSUAL = {
    "unlike its past": "Drifted much faster than in the weeks before",
    "unlike its neighbours": "Drifted unlike the drifters around it",
    "unlike the forecast": "Was far outside its forecast region",
}


class _Event(NamedTuple):
    event: str
    first: int
    """Rows of the tracks."""
    last: int
    fixes: int
    description: str


def find_events(tracks: Tracks, flag: Ints, reason: Ints, forcing: Forcing) -> pd.DataFrame:
    """Rows `id, event, start, end, fixes, lon, lat, description`, by track and time. The place is that at `start`."""
    sound = ~np.isin(flag, flags.NOT_ON_TRACK)
    fixes, rows = tracks.where(sound), np.flatnonzero(sound)
    flag_of_fix, reason_of_fix = flag[sound], reason[sound]
    spans = (
        *_out_of_the_drift(fixes, flag_of_fix, reason_of_fix),
        *_unusual(fixes, flag_of_fix, reason_of_fix),
        *_silences(fixes),
        *_drogue_losses(fixes, flag_of_fix, reason_of_fix, forcing),
    )
    found = [each._replace(first=rows[each.first], last=rows[each.last]) for each in spans]
    table = pd.DataFrame([*found, *_faults(tracks, flag, reason)], columns=_Event._fields)
    table = table.astype({"first": int, "last": int, "fixes": int}).sort_values("first", kind="stable")
    first, last = table["first"].to_numpy(), table["last"].to_numpy()
    placed = np.where(table["event"].isin([flags.FLAGS[fault] for fault in _FAULTS]), np.nan, 1)
    return pd.DataFrame(
        {
            "id": tracks.ids[tracks.track_of_row[first]],
            "event": table["event"].to_numpy(object),
            "start": tracks.time[first],
            "end": tracks.time[last],
            "fixes": table["fixes"].to_numpy(),
            "lon": tracks.lon[first] * placed,
            "lat": tracks.lat[first] * placed,
            "description": table["description"].to_numpy(object),
        }
    )


def _out_of_the_drift(fixes: Tracks, flag: Ints, reason: Ints) -> Iterator[_Event]:
    track, released = fixes.track_of_row, np.zeros(len(flag), bool)
    for a, b in zip(*spells((flag == flags.ASHORE) | (flag == flags.ABOARD), track), strict=True):
        if a == fixes.offsets[track[a]] and b < fixes.offsets[track[a] + 1]:
            where = " and ".join(flags.FLAGS[each] for each in pd.unique(flag[a:b])).capitalize()
            yield _Event("before_release", a, b - 1, b - a, f"{where} for {_lasting(fixes, a, b)} before release.")
            released[a:b] = True
    starts, stops = spells(np.where(released | (flag == flags.UNUSUAL), 0, flag), track)
    lasting = to_seconds(fixes.time[stops - 1]) - to_seconds(fixes.time[starts])
    told = (flag[starts] != flags.STUCK) | (lasting >= _FROZEN)
    for a, b in zip(starts[told], stops[told], strict=True):
        event, ending = flags.FLAGS[flag[a]], _ending(flag, b, fixes.offsets[track[a] + 1])
        if flag[a] == flags.STUCK:
            event, what, ending = "frozen", "Repeated one position", ""
        elif flag[a] == flags.ABOARD:
            what = f"Carried {_km(fixes, max(a - 1, fixes.offsets[track[a]]), b - 1)}, aboard a ship or vehicle,"
        elif reason[a] == flags.because("stopped at sea"):
            what = "Held in place at sea (aground, moored or in ice)"
        else:
            what = "Aground by the shore" if flag[a] == flags.AGROUND else "Ashore"
        yield _Event(event, a, b - 1, b - a, f"{what} for {_lasting(fixes, a, b - 1)}{ending}.")


def _ending(flag: Ints, following: int, stop: int) -> str:
    if following == stop:
        return ", up to its last fix"
    return f", then {flags.FLAGS[flag[following]]}" if flags.ASHORE <= flag[following] <= flags.ABOARD else ""


def _unusual(fixes: Tracks, flag: Ints, reason: Ints) -> Iterator[_Event]:
    rows, names = np.flatnonzero(flag == flags.UNUSUAL), list(flags.REASONS)
    lulls = np.diff(to_seconds(fixes.time[rows])) > _LULL
    apart = lulls | (np.diff(fixes.track_of_row[rows]) != 0) | (np.diff(reason[rows]) != 0)
    for own in np.split(rows, np.flatnonzero(apart) + 1) if len(rows) else ():
        a, b, why = own[0], own[-1], names[reason[own[0]]]
        if why in ("moved", "sudden"):
            verdict = "stayed there" if why == "moved" else "later fixes will show whether that is real"
            words = f"Moved {_km(fixes, a - 1, a)} in {_lasting(fixes, a - 1, a)}, and {verdict}."
        else:
            extent = f": {_km(fixes, a, b)} in {_lasting(fixes, a, b)}" if b > a else ""
            words = f"{_UNUSUAL.get(why, 'Moved unusually')}{extent}."
        yield _Event("unusual", a, b, len(own), words)


def _silences(fixes: Tracks) -> Iterator[_Event]:
    gaps, track = np.diff(to_seconds(fixes.time)), fixes.track_of_row
    rows = np.flatnonzero((gaps >= _SILENT) & (np.diff(track) == 0))
    usual = {k: np.median(gaps[fixes.rows(k)][: fixes.offsets[k + 1] - fixes.offsets[k] - 1]) for k in set(track[rows])}
    for a in rows.tolist():
        if gaps[a] > 5 * usual[track[a]]:
            yield _Event("silent", a, a + 1, 0, f"No fix for {_lasting(fixes, a, a + 1)}.")


def _drogue_losses(fixes: Tracks, flag: Ints, reason: Ints, forcing: Forcing) -> Iterator[_Event]:
    adrift, spell = (flag == flags.GOOD) | (flag == flags.UNUSUAL), spells_adrift(flag, reason)
    rows = np.flatnonzero(adrift)
    for row, before, after in find_drogue_losses(fixes.where(adrift), spell[adrift], forcing):
        words = f"Probably lost its drogue: its slip rose from {before:.1%} to {after:.1%} of the wind."
        yield _Event("drogue_lost", rows[row], rows[row], 0, words)


def _faults(tracks: Tracks, flag: Ints, reason: Ints) -> Iterator[_Event]:
    """One event for all of a track's faults of each kind."""
    track, names = tracks.track_of_row, list(flags.REASONS)
    for fault, what in _FAULTS.items():
        itemised = fault in (flags.BAD_FIX, flags.DUPLICATE)
        rows = np.flatnonzero((flag == fault) & (reason != flags.because("no time or id")))
        for own in np.split(rows, np.flatnonzero(np.diff(track[rows])) + 1) if len(rows) else ():
            counts, every = np.bincount(reason[own]), tracks.rows(track[own[0]])
            kinds = ", ".join(f"{names[k]} {counts[k]:,}" for k in np.flatnonzero(counts) if k and itemised)
            words = f"{what} in {len(own):,} of {counted(every.stop - every.start, 'row')}"
            yield _Event(flags.FLAGS[fault], own[0], own[-1], len(own), f"{words} ({kinds})." if kinds else f"{words}.")


def _lasting(fixes: Tracks, a: int, b: int) -> str:
    hours = (fixes.time[b] - fixes.time[a]) / np.timedelta64(1, "h")
    if hours < 1.5:
        return f"{hours * 60:.0f} min" if b > a else "one fix"
    return f"{hours:.0f} h" if hours < 48 else f"{hours / 24:,.1f} days"


def _km(fixes: Tracks, a: int, b: int) -> str:
    km = distance(fixes.lon[a], fixes.lat[a], fixes.lon[b], fixes.lat[b]) / 1e3
    return f"{km:,.{int(km < 10)}f} km"

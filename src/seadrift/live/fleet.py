"""The state of each drifter after screening, and the alerts that follow from it."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from seadrift.api.screen import screen
from seadrift.fields import Forcing
from seadrift.geo import distance
from seadrift.live.alerts import Finding, open_at, review
from seadrift.live.cycle import Cycle
from seadrift.live.intake import FEED
from seadrift.results.screening import Screening
from seadrift.screening import flags
from seadrift.screening.spells import latest
from seadrift.times import HOUR, moment, to_seconds
from seadrift.tracks import Tracks

FAULTS = ("bad_fix", "duplicate")
"""Repeats of a position are left in, as they show a drifter that has stopped."""
NOT_AFLOAT = (*FAULTS, "stuck", "aboard", "ashore")

_MISSED_REPORTS = 3
_CLEAR = 3000.0  # metres: poor fixes make a stranded drifter seem to stir, so it is afloat only once it is this far off
_STATES = {flags.GOOD: "drifting", flags.UNUSUAL: "drifting"}


def screen_so_far(fixes: Tracks) -> Screening:
    """Causally, except that a fix which was rejected is believed once those that have come since bear it out."""
    screened = screen(fixes, causal=True)
    rejected = screened.verdicts.flag == flags.BAD_FIX
    if not rejected.any():
        return screened
    theirs = np.isin(fixes.track_of_row, fixes.track_of_row[rejected])
    hindsight = screen(fixes.where(theirs)).verdicts
    for name, verdict in vars(screened.verdicts).items():
        verdict[rejected] = getattr(hindsight, name)[rejected[theirs]]
    return screened


def follow_fleet(cycle: Cycle, screened: Screening | None) -> None:
    """`screened` is None if there are no fixes."""
    before = {name for (name,) in cycle.store.run("SELECT id FROM fleet")}
    cycle.store.run("DELETE FROM fleet")
    found: dict[str, list[Finding]] = {"aground": [], "silent": []}
    for kind, finding in _examine(cycle, screened) if screened else ():
        found[kind].append(finding)
    for name in sorted(before - {name for (name,) in cycle.store.run("SELECT id FROM fleet")}):
        cycle.say("note", f"{name} has no believable fix in the last 30 days, and is no longer followed.")
    for kind, findings in found.items():
        review(cycle, kind, findings if kind in cycle.config.alerts else ())


def _examine(cycle: Cycle, screened: Screening) -> Iterator[tuple[str, Finding]]:
    tracks, feed_works, strandings = screened.tracks, not cycle.troubled(FEED), open_at(cycle, "aground")
    seconds, faulty = to_seconds(tracks.time), np.isin(screened.flag, FAULTS)
    doubted = faulty | (screened.verdicts.reason == flags.because("sudden"))
    for k, name in enumerate(tracks.ids):
        rows = np.arange(tracks.offsets[k], tracks.offsets[k + 1])
        sound = rows[~doubted[rows]]
        if not len(sound):
            continue
        flag, last = screened.verdicts.flag[sound], sound[-1]
        state, place = _STATES.get(flag[-1], flags.FLAGS[flag[-1]]), (tracks.lon[last], tracks.lat[last])
        where = f"{place[0]:.4f}, {place[1]:.4f}"

        if (stopped := np.isin(flag, (flags.AGROUND, flags.ASHORE)))[-1]:
            began = latest(~stopped)[-1] + 1
            # One that was ashore from the first, or was carried there, is in somebody's hands.
            stranded = flags.AGROUND in flag[began:] or (began > 0 and flag[began - 1] != flags.ABOARD)
            text = f"is aground, moored or in ice at {where}, since {moment(seconds[sound[began]])} at the latest."
            yield "aground", Finding(name, seconds[sound[began]], *place, text, raises=bool(stranded))
        elif name in strandings and distance(*strandings[name], *place) < _CLEAR:
            yield "aground", Finding(name, seconds[last], *place, "", raises=False)

        heard, usual = seconds[rows[-1]], np.median(np.diff(seconds[rows])) if len(rows) > 1 else 0.0
        if cycle.now - heard > max(cycle.config.silent_after, _MISSED_REPORTS * usual):
            text = f"has been silent for {(cycle.now - heard) / HOUR:,.0f} h, since {moment(heard)}; last at {where}."
            state = "silent"
            yield "silent", Finding(name, heard, *place, text, raises=feed_works)
        cycle.store.run(
            "INSERT INTO fleet VALUES (?, ?, ?, ?, ?, ?, ?)",
            (name, seconds[last], *place, state, len(rows), int(faulty[rows].sum())),
        )


def watch_drogues(cycle: Cycle, screened: Screening | None, forcing: Forcing) -> None:
    """From the drifter's own sensor, if it has one, or else from its slip in the wind."""
    found = {}
    if screened and "drogue_lost" in cycle.config.alerts:
        events, tracks = replace(screened, forcing=forcing).events, screened.tracks
        for each in events[events["event"] == "drogue_lost"].to_dict("records"):
            time = to_seconds(each["start"].to_datetime64())
            text = f"probably lost its drogue about {moment(time)}:{each['description'].partition(':')[2]}"
            found[each["id"]] = Finding(each["id"], time, each["lon"], each["lat"], text)
        for k, name in enumerate(tracks.ids if "drogue" in tracks.columns else ()):
            on = tracks.columns["drogue"][tracks.rows(k)]
            if (on > 0).any() and len(off := np.flatnonzero((on == 0) & (np.arange(len(on)) > latest(on > 0)[-1]))):
                time = to_seconds(tracks.time[row := tracks.offsets[k] + off[0]])
                text = f"reports its drogue lost since {moment(time)}."
                found[name] = Finding(name, time, tracks.lon[row], tracks.lat[row], text)
    review(cycle, "drogue_lost", found.values())

"""The scene of a screening: the believable tracks, each flagged fix with its reason, and the events."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import pandas as pd

from seadrift.analysis.sample import fair_choice
from seadrift.arrays import Floats, Ints
from seadrift.errors import no_positions
from seadrift.plot.colours import BLUE, FAINT, INK
from seadrift.plot.interactive import layers
from seadrift.plot.interactive.layers import Layer, Numbers, State, Symbol
from seadrift.plot.interactive.scene import MOST_TIMES, Scene, Table, Timeline
from seadrift.plot.interactive.tracks import fineness, names_of, stride_for, track_lines
from seadrift.plot.screening_looks import COLOURS, NAMES, period
from seadrift.screening import flags, summary
from seadrift.times import HOUR, clock, from_seconds, to_seconds
from seadrift.tracks import Tracks
from seadrift.wording import printable

_MARKS: dict[int, tuple[Symbol, float]] = {  # in the order of drawing
    flags.DUPLICATE: ("ring", 6),
    flags.STUCK: ("ring", 7),
    flags.UNUSUAL: ("dot", 7),
    flags.ABOARD: ("dot", 6),
    flags.ASHORE: ("square", 9),
    flags.AGROUND: ("triangle", 12),
    flags.BAD_FIX: ("cross", 9),
}
_MOST_FIXES, _MOST_MARKS, _MOST_EVENTS, _MOST_POSITIONS = 400_000, 20_000, 5000, 200_000
_EVENTS_AT_FIRST = 200  # more would hide the tracks
_STEPS = np.array([1 / 60, 1 / 12, 1 / 6, 0.5, 1, 2, 3, 6, 12, 24])  # hours


def screening_scene(
    tracks: Tracks, flag: Ints, reason: Ints, score: Floats, events: pd.DataFrame, provenance: Mapping[str, Any]
) -> Scene:
    on_track = ~np.isin(flag, flags.NOT_ON_TRACK)
    if not len((sound := tracks.where(on_track)).time):
        raise no_positions()
    notes = [summary.counts(tracks, flag)]
    if (stride := stride_for(sound, _MOST_FIXES)) > 1:
        notes.append(f"The tracks are drawn through 1 fix in {stride:,}.")
    if len(events) > _MOST_EVENTS:
        notes.append(f"The {_MOST_EVENTS:,} foremost of {len(events):,} events are shown; --events FILE.csv has all.")
        events = summary.foremost(events, _MOST_EVENTS)
    seconds = _round_times(to_seconds(sound.time), min(MOST_TIMES, max(_MOST_POSITIONS // len(sound), 3)))
    shown = [
        track_lines("Track", sound, BLUE, _MOST_FIXES, opacity=0.7),
        *_flagged(tracks, flag, reason, score),
        *_events(events[events["lon"].notna()], fineness(len(sound))),
        _latest(sound, flag[on_track], seconds),
    ]
    return Scene(
        summary.title(tracks),
        period(sound),
        shown,
        Timeline((seconds - seconds[0]) / HOUR, from_seconds(seconds[0]), counted=False),
        notes=notes,
        tables=[_table(events)] if len(events) else [],
        provenance=provenance,
    )


def _round_times(seconds: Floats, most: int) -> Floats:
    first, last = seconds.min(), seconds.max()
    least = (last - first) / HOUR / (most - 2)
    step = HOUR * (_STEPS[least <= _STEPS][0] if least <= _STEPS[-1] else 24 * np.ceil(least / 24))
    return np.unique(np.r_[first, step * np.arange(np.ceil(first / step), last / step), last])


def _flagged(tracks: Tracks, flag: Ints, reason: Ints, score: Floats) -> Iterator[Layer]:
    """A wild fix does not widen the first view. Repeats, which lie on other fixes, are hidden at first."""
    names, track, weight = names_of(tracks), tracks.track_of_row, fineness(len(tracks))
    possible = tracks.located & (np.abs(tracks.lat) <= 90) & (np.abs(tracks.lon) <= 360)
    for code, (symbol, size) in _MARKS.items():
        rows = np.flatnonzero(possible & (same := flag == code))
        if not len(rows := np.sort(rows[fair_choice(len(rows), _MOST_MARKS)])):
            continue
        count = f"{len(rows):,}" + f" of {same.sum():,}" * bool(len(rows) < same.sum())
        facts: layers.Facts = {
            "Time": tracks.time[rows],
            "Reason": np.array(list(flags.REASONS), object)[reason[rows]],
            "Score": Numbers(score[rows], decimals=2),
        }
        place = f"{NAMES[code]} ({count})", tracks.lon[rows], tracks.lat[rows], COLOURS[code]
        marks = layers.points(*place, symbol=symbol, size=size * weight, titles=names[track[rows]], facts=facts)
        yield marks.hidden() if code in (flags.DUPLICATE, flags.STUCK) else marks.unframed()


def _events(events: pd.DataFrame, weight: float) -> Iterator[Layer]:
    lost = events["event"] == "drogue_lost"
    looks: list[tuple[str, pd.DataFrame, Symbol, float, str]] = [
        ("Other event", events[~lost], "ring", 13, FAINT),
        ("Drogue lost", events[lost], "star", 17, INK),
    ]
    for name, rows, symbol, size, colour in looks:
        facts = {"What": rows["description"], "From": rows["start"], "To": rows["end"]}
        titles = [printable(each, 60) for each in rows["id"]]
        if titles:
            place = f"{name} ({len(rows):,})", rows["lon"], rows["lat"], colour
            marks = layers.points(*place, symbol=symbol, size=size * weight, titles=titles, facts=facts)
            yield marks.hidden() if len(rows) > _EVENTS_AT_FIRST else marks


def _latest(sound: Tracks, flag: Ints, seconds: Floats) -> Layer:
    """Each drifter at its last believable fix by each time."""
    times = to_seconds(sound.time)
    seen: Ints = np.array([np.searchsorted(times[sound.rows(k)], seconds, "right") for k in range(len(sound))])
    rows: Ints = sound.offsets[:-1, None] + seen - 1
    lon, lat = (np.where(seen > 0, degrees[rows], np.nan) for degrees in (sound.lon, sound.lat))
    facts = {"Time": sound.time[rows], "Flag": np.array(NAMES, object)[flag[rows]]}
    states, size = [State("Latest fix", BLUE)], 11 * fineness(len(sound))
    return layers.movers(
        "Latest fix",
        lon,
        lat,
        np.zeros_like(rows),
        states,
        size=size,
        labelled=True,
        titles=names_of(sound),
        facts=facts,
    )


def _table(events: pd.DataFrame) -> Table:
    starts = [clock(start) for start in events["start"].to_numpy()]
    rows = [
        (printable(name, 60), f"{start}. {words}")
        for name, start, words in zip(events["id"], starts, events["description"], strict=True)
    ]
    return Table("Events", (), rows, (events["lon"].to_numpy(), events["lat"].to_numpy()))

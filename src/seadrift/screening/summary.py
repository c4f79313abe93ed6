"""A screening in a few words."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from seadrift.arrays import Ints
from seadrift.screening.flags import FLAGS
from seadrift.times import clock
from seadrift.tracks import Tracks
from seadrift.wording import counted, printable

_BY_IMPORTANCE = (
    *("drogue_lost", "aground", "before_release", "aboard", "ashore", "frozen"),
    *("bad_fix", "silent", "unusual", "duplicate", "stuck", "missing"),
)


def title(tracks: Tracks) -> str:
    names = tracks.ids[tracks.ids != ""]
    return f"Screening of {printable(names[0], 32) if len(names) == 1 else counted(len(names), 'drifter')}"


def counts(tracks: Tracks, flag: Ints) -> str:
    return tally(np.bincount(flag), (tracks.ids != "").sum())


def tally(rows: Ints, tracks: int) -> str:
    """`rows` is how many have each flag."""
    each = ", ".join(f"{count:,} {FLAGS[k]}" for k, count in enumerate(rows) if count)
    return f"{counted(rows.sum(), 'row')} of {counted(tracks, 'track')}: {each}."


def foremost(events: pd.DataFrame, most: int) -> pd.DataFrame:
    """In their own order. Each track's longest event of a kind comes before any track's second."""
    ranked = events.assign(kind=events["event"].map(_BY_IMPORTANCE.index)).sort_values("fixes", ascending=False)
    ranked["turn"] = ranked.groupby(["id", "event"]).cumcount()
    return events.loc[ranked.sort_values(["turn", "kind"], kind="stable").index[:most].sort_values()]


def event_lines(events: pd.DataFrame) -> Iterator[tuple[str, str, str]]:
    """The id, where it is a new one; the start; and the description."""
    names = events["id"].where(events["id"] != events["id"].shift(), "")
    starts = (clock(start) for start in events["start"].to_numpy())
    return zip(names, starts, events["description"], strict=True)

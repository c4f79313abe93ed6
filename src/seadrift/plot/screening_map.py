"""The map of a screening: the believable tracks, and what was flagged along them."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.artist import Artist
from scipy.sparse.csgraph import connected_components

from seadrift.arrays import Ints
from seadrift.errors import no_positions
from seadrift.geo import distance, wrap_lon
from seadrift.plot.chart import Chart, add_locator
from seadrift.plot.colours import BLUE, INK
from seadrift.plot.page import page
from seadrift.plot.screening_looks import COLOURS, NAMES, period
from seadrift.screening import flags, summary
from seadrift.screening.spells import spells
from seadrift.tracks import Tracks
from seadrift.wording import printable

DROGUE: dict[str, Any] = {"marker": "*", "color": INK, "mec": "white", "mew": 0.5}

_MARKS: dict[int, dict[str, Any]] = {  # in the order of drawing
    flags.UNUSUAL: {"marker": "o", "ms": 5.0, "mew": 0},
    flags.BAD_FIX: {"marker": "x", "ms": 6.0},
    flags.ABOARD: {"marker": "o", "ms": 5.0, "mew": 0},
}
_RESTS = {flags.ASHORE: ("s", 7), flags.AGROUND: ("v", 11)}
_MOST_NAMED, _MOST_PANELS = 12, 4


def write(tracks: Tracks, flag: Ints, events: pd.DataFrame, path: Path, provenance: Mapping[str, Any]) -> None:
    sound = tracks.where(~np.isin(flag, flags.NOT_ON_TRACK))
    if not len(sound.time):
        raise no_positions()
    groups, lost = _groups(sound), events[events["event"] == "drogue_lost"]
    bad = tracks.where((flag == flags.BAD_FIX) & tracks.located)
    with page(path, summary.title(tracks), period(sound), provenance) as sheet:
        charts, shown = [], np.zeros(len(bad.time), bool)
        legend: dict[str, Artist] = {}
        for axes, group in zip(sheet.panels(len(groups)), groups, strict=True):
            lines = [(sound.lon[rows], sound.lat[rows]) for rows in map(sound.rows, group)]
            charts.append(chart := Chart(axes, *np.concatenate(lines, axis=1)))
            chart.add_graticule_and_scale()
            weight = float(np.clip(len(group) ** -0.2, 0.3, 1.0))  # finer marks for more drifters
            symbols = {
                "Track": chart.lines(lines, color=BLUE, linewidth=1.2 * weight, alpha=0.75),
                **_mark_flags(chart, tracks, flag, weight),
                "Drogue lost": chart.points(lost["lon"].to_numpy(), lost["lat"].to_numpy(), ms=14, **DROGUE),
            }
            legend |= {name: symbol for name, symbol in symbols.items() if symbol}
            for name, (lon, lat) in zip(sound.ids[group], lines, strict=True) if len(group) <= _MOST_NAMED else ():
                chart.label(lon[-1], lat[-1], printable(name, 24), color=INK, weight="bold")
            shown |= chart.view.holds(chart.view.project(wrap_lon(bad.lon, chart.view.lon), bad.lat))
        sheet.legend(legend)
        sheet.note("Rows", *(f"{count:,} {NAMES[k].lower()}" for k, count in enumerate(np.bincount(flag)) if count))
        if not shown.all():
            sheet.note(f"Bad fixes off the map: {np.sum(~shown):,}")
        add_locator(sheet, charts)


def _groups(fixes: Tracks) -> list[Ints]:
    """The tracks of each panel: a few fleets that lie far apart get one each."""
    present = np.flatnonzero(np.diff(fixes.offsets))
    if len(present) > 100:
        return [present]
    lon, lat, track = fixes.lon[fixes.offsets[present]], fixes.lat[fixes.offsets[present]], fixes.track_of_row
    gone = distance(fixes.lon[fixes.offsets[track]], fixes.lat[fixes.offsets[track]], fixes.lon, fixes.lat)
    size = np.maximum.reduceat(gone, fixes.offsets[present]) + 20e3
    count, group = connected_components(distance(lon[:, None], lat[:, None], lon, lat) <= 3 * size, directed=False)
    return [present[group == k] for k in range(count)] if count <= _MOST_PANELS else [present]


def _mark_flags(chart: Chart, tracks: Tracks, flag: Ints, weight: float) -> dict[str, Artist | None]:
    """A mark for each fix that stands out, and one where each rest began."""
    symbols: dict[str, Artist | None] = {}
    for code, mark in _MARKS.items():
        rows = (flag == code) & tracks.located
        style = {"mew": 1.2 * weight, **mark, "ms": mark["ms"] * weight, "color": COLOURS[code]}
        symbols[NAMES[code]] = chart.points(tracks.lon[rows], tracks.lat[rows], **style)
    sound = np.flatnonzero(~np.isin(flag, flags.NOT_ON_TRACK))
    for code, (marker, size) in _RESTS.items():
        rows = sound[spells(flag[sound] == code, tracks.track_of_row[sound])[0]]
        style = {"marker": marker, "ms": size * weight**0.3, "color": COLOURS[code], "mec": "white", "mew": 0.7}
        symbols[NAMES[code]] = chart.points(tracks.lon[rows], tracks.lat[rows], **style)
    return symbols

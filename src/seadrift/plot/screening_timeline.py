"""The timeline of a screening: a band for each drifter, coloured by its flags."""

import json
import warnings
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from matplotlib import style
from matplotlib.axes import Axes
from matplotlib.dates import AutoDateLocator, ConciseDateFormatter, date2num
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from seadrift.arrays import Floats, Ints
from seadrift.errors import no_positions
from seadrift.plot.colours import INK, SHALLOWS
from seadrift.plot.screening_looks import COLOURS, NAMES, period
from seadrift.plot.screening_map import DROGUE
from seadrift.screening import flags, summary
from seadrift.tracks import Tracks
from seadrift.wording import printable

_MOST_BANDS = 200
_WIDTH, _MARGINS = 12.0, 1.9  # inches
_STATES = (flags.GOOD, flags.STUCK, flags.UNUSUAL, flags.ASHORE, flags.AGROUND, flags.ABOARD)  # in the order of drawing
_FILLS = (SHALLOWS, *COLOURS[1:])
_TICKS = {flags.BAD_FIX: (-0.42, -0.05), flags.DUPLICATE: (0.42, 0.25)}  # from the middle of a band


def write(tracks: Tracks, flag: Ints, events: pd.DataFrame, path: Path, provenance: Mapping[str, Any]) -> None:
    sound = ~np.isin(flag, flags.NOT_ON_TRACK)
    if not sound.any():
        raise no_positions()
    track, days, title = tracks.track_of_row, date2num(tracks.time), summary.title(tracks)
    subtitle, shown = period(tracks.where(sound)), np.flatnonzero(tracks.ids != "")
    if len(shown) > _MOST_BANDS:
        flagged = np.bincount(track, flag != flags.GOOD, len(tracks))[shown]
        shown = np.sort(shown[np.argsort(-flagged, kind="stable")[:_MOST_BANDS]])
        subtitle += f"; the {_MOST_BANDS} with the most flags"
    band = float(np.clip(7 / len(shown), 0.125, 0.6))
    height = _MARGINS + band * len(shown)
    with style.context(["default", {"text.parse_math": False, "text.color": INK}]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        figure = Figure(figsize=(_WIDTH, height), dpi=150, layout="constrained")
        axes = figure.add_subplot(ylim=(len(shown) - 0.4, -0.6))
        figure.suptitle(f"{title}: {subtitle}", x=0.01, ha="left", size=12, weight="bold")
        for y, k in enumerate(shown.tolist()):
            own = tracks.rows(k)
            _draw_band(axes, y, days[own][sound[own]], flag[own][sound[own]])
        level = np.full(len(tracks), np.nan)
        level[shown] = np.arange(len(shown))
        symbols: list[Any] = [Patch(fc=_FILLS[code], label=NAMES[code]) for code in _STATES if (flag == code).any()]
        for code, (start, end) in _TICKS.items():
            if (rows := flag == code).any():
                y = level[track[rows]]
                axes.vlines(days[rows], y + start, y + end, COLOURS[code], lw=0.6 if len(shown) > 30 else 1, zorder=3)
                symbols.append(Line2D([], [], marker="|", ls="", mew=1.5, color=COLOURS[code], label=NAMES[code]))
        if len(lost := events[events["event"] == "drogue_lost"]):
            y = level[pd.Index(tracks.ids).get_indexer(pd.Index(lost["id"]))]
            symbols += axes.plot(date2num(lost["start"]), y, ls="", ms=12, zorder=4, label="Drogue lost", **DROGUE)

        margin = max(np.ptp(days[sound]) / 100, 1 / 240)
        axes.set_xlim(days[sound].min() - margin, days[sound].max() + margin)
        axes.set_yticks(range(len(shown)), [printable(name, 24) for name in tracks.ids[shown]], size=min(9, 56 * band))
        axes.xaxis.set_major_locator(locator := AutoDateLocator())
        axes.xaxis.set_major_formatter(ConciseDateFormatter(locator))
        axes.tick_params(axis="x", labelsize=9, labeltop=len(shown) > 30)
        axes.tick_params(axis="y", length=0)
        axes.grid(axis="x", alpha=0.3)
        axes.set_axisbelow(True)
        figure.legend(handles=symbols, loc="outside lower center", ncols=len(symbols), frameon=False, fontsize=9)
        figure.savefig(path, format="png", metadata={"Title": title, "Comment": json.dumps(dict(provenance))})


def _draw_band(axes: Axes, y: int, days: Floats, flag: Ints) -> None:
    """Each fix colours the time up to the next, short of a silence. Brief events keep a width that can be seen."""
    if not len(days):
        return
    usual = np.median(np.diff(days)) if len(days) > 1 else 1 / 24
    silent = np.diff(days, append=np.inf) > max(5 * usual, 0.5)
    ends = np.where(silent, days + usual, np.roll(days, -1))
    starts = np.flatnonzero(np.r_[True, (np.diff(flag) != 0) | silent[:-1]])
    bars = np.c_[days[starts], ends[np.r_[starts[1:], len(days)] - 1] - days[starts]]
    for code in _STATES:
        if len(chosen := bars[flag[starts] == code]):
            edge = 0 if code in (flags.GOOD, flags.STUCK) else 0.8
            axes.broken_barh(chosen.tolist(), (y - 0.36, 0.72), color=_FILLS[code], lw=edge, snap=False)

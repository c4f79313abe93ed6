"""The map of a forecast: one chart, or a panel for each of a few groups that lie far apart."""

from pathlib import Path
from textwrap import wrap
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba

from seadrift.arrays import Ints, Times
from seadrift.errors import SeadriftError
from seadrift.geo import distance
from seadrift.io.writers.forecast_rows import valid_times
from seadrift.io.writers.forecast_shapes import PERCENTS, ellipses, is_aground
from seadrift.io.writers.forecast_text import HINDCAST_NOTE, extension_lines, key_leads, subtitle, title
from seadrift.plot.chart import Chart, Line, add_locator
from seadrift.plot.colours import AMBER, BLUE, FAINT, GREEN, INK, ORANGE, RED
from seadrift.plot.graticule import angle_text
from seadrift.plot.page import Page, page
from seadrift.prediction import Prediction
from seadrift.times import clock
from seadrift.tracks import Tracks
from seadrift.wording import printable

_REGIONS: dict[int, dict[str, Any]] = {
    90: {"fc": to_rgba(AMBER, 0.25), "ls": (0, (4, 2.5))},
    50: {"fc": to_rgba(ORANGE, 0.32)},
}
_MOST_NAMED = 12
_MOST_PANELS = 9
_LEAST_PAST = np.timedelta64(48, "h")


def write(forecast: Prediction, path: Path, truth: Tracks | None = None, truth_name: str = "True track") -> None:
    """Draw a PNG. `truth`, matched by id, shows what really happened."""
    if not len(forecast.ids):
        raise SeadriftError("No track has a forecast, so there is nothing to map; save a .csv file to see why.")
    groups = _groups(forecast)
    # Several drifters' regions at several leads would hide one another.
    region_leads = key_leads(forecast)[0 if max(map(len, groups)) <= 2 else -1 :]
    with page(path, title(forecast), subtitle(forecast), forecast.provenance) as sheet:
        charts = []
        legend: dict[str, Artist] = {}
        for axes, tracks in zip(sheet.panels(len(groups)), groups, strict=True):
            chart, symbols = _draw_group(axes, forecast, tracks, region_leads, truth, truth_name)
            charts.append(chart)
            legend |= {name: symbol for name, symbol in symbols.items() if symbol}
        sheet.legend(legend)
        _add_notes(sheet, forecast)
        add_locator(sheet, charts)


def _groups(forecast: Prediction) -> list[Ints]:
    """The tracks of each panel."""
    everything = np.arange(len(forecast.ids))
    if len(everything) > 100:
        return [everything]
    lon, lat = forecast.lon[:, 0], forecast.lat[:, 0]
    size = distance(lon, lat, forecast.lon[:, -1], forecast.lat[:, -1]) + 1e3 * forecast.radius90_km[:, -1]
    linked = distance(lon[:, None], lat[:, None], lon, lat) <= 3 * np.maximum(size, size[:, None])
    first_of_group = np.linalg.matrix_power(linked, len(linked)).argmax(axis=1)
    groups = [everything[first_of_group == first] for first in np.unique(first_of_group)]
    return groups if len(groups) <= _MOST_PANELS else [everything]


def _draw_group(
    axes: Axes, forecast: Prediction, tracks: Ints, region_leads: Ints, truth: Tracks | None, truth_name: str
) -> tuple[Chart, dict[str, Artist | None]]:
    issued, ends = valid_times(forecast)[tracks][:, [0, -1]].T
    past = [_recent(forecast.past, track, end - start) for track, start, end in zip(tracks, issued, ends, strict=True)]
    lon, lat, marked = forecast.lon[tracks], forecast.lat[tracks], key_leads(forecast)
    rings = np.stack([ellipses(forecast, track, region_leads, 120) for track in tracks], axis=2)
    rings = rings.reshape(2, len(PERCENTS), -1, rings.shape[-1])
    rows = {name: truth.rows(k) for k, name in enumerate(truth.ids)} if truth else {}
    true_paths = [
        _between(truth, rows[name], start, end)
        for name, start, end in zip(forecast.ids[tracks], issued, ends, strict=True)
        if truth and name in rows
    ]

    shown: list[Any] = [*past, *true_paths, (lon.ravel(), lat.ravel()), rings[:, 0, :, ::6].reshape(2, -1)]
    chart = Chart(axes, *np.concatenate(shown, axis=1))
    chart.add_graticule_and_scale()
    weight = float(np.clip(len(tracks) ** -0.2, 0.3, 1.0))  # finer marks for more drifters
    named = len(tracks) <= _MOST_NAMED
    bad = forecast.set_aside.where(np.isin(forecast.set_aside.track_of_row, tracks))

    symbols: dict[str, Artist | None] = {
        "Past track": chart.lines(past, color=BLUE, linewidth=1.6 * weight),
        "Fix set aside": chart.points(bad.lon, bad.lat, marker="x", ms=5 * weight, color=FAINT) if named else None,
        "Last fix": chart.points(*_ends(past), marker="o", ms=9 * weight, color=BLUE, mec="white", mew=1.2 * weight),
        "Hindcast" if forecast.hindcast else "Forecast": chart.lines(
            zip(lon, lat, strict=True), color=RED, linewidth=2.2 * weight
        ),
    }
    if named:
        symbols[f"At {_hours(forecast, marked)}"] = chart.points(
            lon[:, marked], lat[:, marked], marker="o", ms=6.5 * weight, color=RED, mfc="white", mew=1.6 * weight
        )
    when = f" at {_hours(forecast, region_leads)}" if len(region_leads) == 1 else "s"
    aground = np.repeat([is_aground(forecast, track) for track in tracks], len(region_leads))
    for percent, ring in zip(PERCENTS, rings.swapaxes(0, 1), strict=True):
        edge = {"ec": ORANGE, "lw": 0.8 * weight} if named else {"ec": "none"}
        for over_land in (False, True):
            chosen = zip(*ring[:, aground == over_land], strict=True)
            symbols[f"{percent}% region{when}"] = chart.areas(chosen, over_land, **_REGIONS[percent], **edge)
    if true_paths:
        symbols[truth_name] = chart.lines(true_paths, color=GREEN, linewidth=1.5 * weight, linestyle=(0, (2.5, 1.2)))
        chart.points(*_ends(true_paths), marker="D", ms=6 * weight, color=GREEN, mec="white", mew=0.6)

    if named:
        for name, x, y in zip(forecast.ids[tracks], lon, lat, strict=True):
            chart.label(x[0], y[0], printable(name, 24), color=INK, weight="bold")
            moved = distance(x[0], y[0], x[marked], y[marked]) > chart.view.corner.imag / 25
            for lead in marked[moved] if len(tracks) <= 2 else ():
                chart.label(x[lead], y[lead], f"{forecast.lead_hours[lead]:g} h", color=RED, weight="bold")
    return chart, symbols


def _recent(past: Tracks, track: int, horizon: np.timedelta64) -> Line:
    """As much of the past as is forecast ahead, so that neither dwarfs the other."""
    rows = past.rows(track)
    times = past.time[rows][np.isfinite(past.lon[rows])]
    if not len(times):
        return np.empty(0), np.empty(0)
    return _between(past, rows, times[-1] - max(horizon, _LEAST_PAST), times[-1])


def _between(tracks: Tracks, rows: slice, start: Times, end: Times) -> Line:
    lon, lat, time = tracks.lon[rows], tracks.lat[rows], tracks.time[rows]
    keep = (time >= start) & (time <= end) & np.isfinite(lon + lat)
    return lon[keep], lat[keep]


def _ends(lines: list[Line]) -> Line:
    return np.concatenate([lon[-1:] for lon, _ in lines]), np.concatenate([lat[-1:] for _, lat in lines])


def _hours(forecast: Prediction, leads: Ints) -> str:
    return ", ".join(f"{hours:g}" for hours in forecast.lead_hours[leads]) + " h"


def _add_notes(sheet: Page, forecast: Prediction) -> None:
    if forecast.hindcast:
        sheet.stamp("hindcast", HINDCAST_NOTE)
    for line in extension_lines(forecast):
        sheet.note("Forcing", *wrap(line, 38))
    leads, times = key_leads(forecast), valid_times(forecast)
    if len(forecast.ids) == 1:
        for lead in leads[-3:]:
            sheet.note(
                f"{forecast.lead_hours[lead]:g} h: {clock(times[0, lead])} UTC",
                f"{angle_text(forecast.lat[0, lead], 'NS', 1)}  {angle_text(forecast.lon[0, lead], 'EW', 1)}",
                f"50% in {forecast.radius50_km[0, lead]:.1f} km, 90% in {forecast.radius90_km[0, lead]:.1f} km",
            )
        sheet.note("Status", *_wrapped(forecast.status[0, -1]))
    else:
        states, counts = np.unique([status.split(";")[0] for status in forecast.status[:, -1]], return_counts=True)
        sheet.note(
            f"At {_hours(forecast, leads[-1:])}",
            *(f"{count:,} {printable(state, 30)}" for state, count in zip(states, counts, strict=True)),
            f"Median 50% radius {np.median(forecast.radius50_km[:, -1]):.1f} km",
            f"Median 90% radius {np.median(forecast.radius90_km[:, -1]):.1f} km",
        )
    if forecast.skipped:
        sheet.note(f"Unusable tracks: {len(forecast.skipped):,}", *_wrapped(", ".join(forecast.skipped)))


def _wrapped(text: str) -> list[str]:
    return wrap(printable(text), 38, max_lines=3, placeholder=" …")

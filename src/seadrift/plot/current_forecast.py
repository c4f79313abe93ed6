"""A forecast of currents as maps: arrows over the speed, at a few times or as an animation."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import Normalize
from matplotlib.lines import Line2D

from seadrift.currents.layouts import lead_hours
from seadrift.currents.prediction import ORIGINS, CurrentPrediction
from seadrift.currents.site import Site
from seadrift.geo import wrap_lon
from seadrift.plot.arrows import arrow_line
from seadrift.plot.chart import Chart, add_locator
from seadrift.plot.colours import INK, RED
from seadrift.plot.current_forecast_looks import HINDCAST_NOTE, headings
from seadrift.plot.gif import write_gif
from seadrift.plot.page import Page, headed_page, page
from seadrift.times import clock

_PANELS, _MOST_FRAMES, _DPI = 4, 120, 90
_POINTS_APART = 17  # between arrows, in printer's points
_FRAME = 300  # milliseconds


def draw(forecast: CurrentPrediction, path: Path) -> None:
    """The issue time, and three leads."""
    times = np.unique(np.linspace(forecast.shown - 1, len(forecast.mean) - 1, _PANELS).round().astype(int))
    with page(path, *headings(forecast), forecast.provenance) as sheet:
        shading = _key(sheet, forecast)
        maps = [_map(axes, forecast, shading) for axes in sheet.panels(len(times))]
        for (_, show), time in zip(maps, times, strict=True):
            show(time)
        add_locator(sheet, [maps[0][0]])


def animate(forecast: CurrentPrediction, path: Path) -> None:
    times = np.unique(np.linspace(0, len(forecast.mean) - 1, _MOST_FRAMES).round().astype(int))
    with headed_page(*headings(forecast), dpi=_DPI) as sheet:
        chart, show = _map(sheet.panels(1)[0], forecast, _key(sheet, forecast))
        add_locator(sheet, [chart])
        write_gif(sheet.figure, lambda frame: show(times[frame]), len(times), 0, _FRAME, path, forecast.provenance)


def _key(sheet: Page, forecast: CurrentPrediction) -> ScalarMappable:
    if forecast.hindcast:
        sheet.stamp("hindcast", HINDCAST_NOTE)
    fastest = max(float(np.nanpercentile(np.abs(forecast.mean.values), 99)), 0.01)
    shading = ScalarMappable(Normalize(0, 1.2 * fastest), "YlOrBr")
    sheet.note("Speed, m/s")
    sheet.figure.colorbar(shading, sheet.inset(0.14), orientation="horizontal")
    if (forecast.origin == ORIGINS.index("filled")).any():
        sheet.note("Red arrows", "Gaps that the model filled")
    if forecast.past.silence:
        sheet.note("Last observation", f"{clock(forecast.last_observed)} UTC")
    if (spread := forecast.spread) is not None:
        ends = (f"{np.nanmean(spread[k]):.2f} m/s at {lead_hours(forecast)[k]:g} h" for k in (forecast.shown, -1))
        sheet.note("Expected error in u and in v", *ends)
    return shading


def _map(
    axes: Axes, forecast: CurrentPrediction, shading: ScalarMappable
) -> tuple[Chart, Callable[[int], list[Artist]]]:
    """The chart, and what moves its artists to a time and returns them."""
    mean, site = forecast.mean, Site.of(forecast.mean)
    water = mean.observed.any(axis=0)
    chart = Chart(axes, lon := site.lon[water], lat := site.lat[water])
    chart.add_graticule_and_scale()
    view, values, filled = chart.view, mean.values[:, water], forecast.origin[:, water] == ORIGINS.index("filled")
    points = view.project(lon := wrap_lon(lon, view.lon), lat)
    spacing = _POINTS_APART * chart.point
    squares = np.round(points / spacing)
    central = np.argsort(np.abs(points / spacing - squares))
    some = central[np.unique(squares[central], return_index=True)[1]]
    scale = 1.4 * spacing / float(shading.get_clim()[1]) * view.east(lon[some], lat[some])

    shade: Any
    if min(mean.shape) > 1:
        corners = view.project(wrap_lon(site.lon, view.lon), site.lat)
        shade = axes.pcolormesh(corners.real, corners.imag, np.full(mean.shape, np.nan), shading="nearest")
    else:
        shade = axes.scatter(points.real, points.imag, 12, np.full(len(points), np.nan), plotnonfinite=True, lw=0)
    shade.set(cmap=shading.get_cmap(), norm=shading.norm, zorder=1.5)
    lines = [axes.add_line(Line2D([], [], color=colour, lw=0.8, snap=False, zorder=5)) for colour in (INK, RED)]
    observed = (forecast.origin == ORIGINS.index("observed")).any(axis=(1, 2))
    label = axes.text(0, 1.015, "", transform=axes.transAxes, weight="bold")
    above = sorted((each for each in (*axes.patches, *axes.texts) if each.zorder > 2), key=Artist.get_zorder)

    def show(time: int) -> list[Artist]:
        shade.set_array(np.abs(mean.values[time] if min(mean.shape) > 1 else values[time]))
        for line, chosen in zip(lines, (~filled[time, some], filled[time, some]), strict=True):
            arrows = arrow_line(points[some][chosen], (values[time, some] * scale)[chosen])
            line.set_data(arrows.real, arrows.imag)
        hours = lead_hours(forecast)[time]
        state = "observed" if observed[time] else "not observed"
        label.set_text(f"{clock(mean.time[time])} UTC, " + (f"{hours:g} h ahead" if hours > 0 else state))
        return [shade, *above, *lines]

    return chart, show

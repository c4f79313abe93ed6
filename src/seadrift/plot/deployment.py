"""The map of a plan: each candidate's score and the leaders, or the points chosen and what they cover."""

from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.collections import PolyCollection
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.lines import Line2D
from matplotlib.patches import PathPatch
from matplotlib.path import Path as Outline

from seadrift.analysis.wording import percent
from seadrift.arrays import Floats
from seadrift.geo import wrap_lon
from seadrift.planning import wording
from seadrift.planning.findings import Findings
from seadrift.plot import deployment_looks as looks
from seadrift.plot import run_looks
from seadrift.plot.chart import Chart, add_locator
from seadrift.plot.colours import BLUE, FAINT, INK
from seadrift.plot.deployment_column import fill_column
from seadrift.plot.page import page
from seadrift.wording import printable

_SHADES = LinearSegmentedColormap.from_list("score", looks.SHADES)
_CORNERS = np.array([[-0.5, 0.5, 0.5, -0.5], [-0.5, -0.5, 0.5, 0.5]])
_UNDER_LAND, _OVER_LAND, _NUMBERS = 2, 4.5, 6
_MOST_NAMED = 30
_BADGE = 13  # printer's points
_ENOUGH = 0.05
_GAPS = (0.25, 0.5, 1, 2, 3, 6, 12, 24, 48, 120, 240, 720, 2400, 24_000, 240_000)  # hours

Legend = dict[str, Artist | None]


def draw_deployment(found: Findings, path: Path) -> None:
    heading = wording.title(found), wording.subtitle(found)
    rows, scenario, target = found.rows, found.scenario, found.survey.course.target
    lines = [line for paths in found.paths for line in zip(paths.lon, paths.lat, strict=True)]
    with page(path, *heading, found.provenance, run_looks.moved_by(scenario)) as sheet:
        chart = Chart(sheet.panels(1)[0], *looks.framed(found), coastline=scenario.coastline)
        chart.add_graticule_and_scale()
        legend: Legend = {"Target": chart.lines(looks.edge_of(target), on_top=True, color=looks.TARGET, linewidth=1.8)}
        if found.reach_km:
            _draw_cover(chart, found)
            legend["Candidates"] = chart.points(rows["lon"], rows["lat"], marker=".", ms=2, mew=0, color=FAINT)
        else:
            if found.aim != "time":  # where it would tint the scores
                chart.areas(run_looks.outline(target), over_land=True, fc=looks.TARGET, alpha=0.1, lw=0)
            legend |= _draw_scores(chart, found) | _draw_arrivals(chart, found)
        legend[looks.path_name(found)] = chart.lines(lines, color=BLUE, linewidth=0.6, alpha=0.5)
        legend |= _draw_leaders(chart, found)
        sheet.legend(legend)
        fill_column(sheet, found, _SHADES)
        add_locator(sheet, [chart])


def _projected(chart: Chart, lon: Floats, lat: Floats) -> Floats:
    points = chart.view.project(wrap_lon(lon, chart.view.lon), lat)
    return np.stack([points.real, points.imag], axis=-1)


def _draw_scores(chart: Chart, found: Findings) -> Legend:
    """Cells for a grid, and otherwise dots. The best lie on top."""
    rows, cell = found.rows, found.survey.candidates.cell
    lon, lat, score = (rows[name][::-1] for name in ("lon", "lat", found.column))
    some, doubt = score > 0, found.unknown[::-1] >= looks.DOUBT
    colours = _SHADES(score[some] / looks.top_of_scale(found))
    if cell:
        east, north = lon[some, None] + cell[0] * _CORNERS[0], lat[some, None] + cell[1] * _CORNERS[1]
        cells: Any = _projected(chart, east, north.clip(-90, 90))
        chart.axes.add_collection(PolyCollection(cells, fc=colours, ec="face", lw=0.3, zorder=_UNDER_LAND))
    else:
        area = float(np.clip(6000 / len(lon), 12, 170))
        x, y = _projected(chart, lon[some], lat[some]).T
        chart.axes.scatter(x, y, area, colours, edgecolors=FAINT, linewidths=area / 200, zorder=_OVER_LAND)
    size = float(np.clip(90 / np.sqrt(len(lon)), 1.2, 7))
    nil, unsure = ~some & ~doubt, f"Over {percent(looks.DOUBT)} left the data"
    cross = {"marker": "x", "ms": 0.75 * size, "mew": 0.3 + size / 20, "color": looks.DOUBTFUL}
    return {
        "Tried, with no success": chart.points(lon[nil], lat[nil], marker=".", ms=size, mew=0, color="#93a6b4"),
        unsure: chart.points(lon[doubt], lat[doubt], **cross),
    }


def _draw_arrivals(chart: Chart, found: Findings) -> Legend:
    """Lines of equal median time to the target, where enough members arrive to tell it."""
    if not found.survey.candidates.cell or found.aim == "time":
        return {}
    rows = found.rows
    lon, lat, hours = found.gridded(np.where(rows["chance"] >= _ENOUGH, rows["median_hours"], np.nan))
    if min(hours.shape) < 2 or not (np.nanmax(hours, initial=0)):
        return {}
    gap = next(gap for gap in _GAPS if np.nanmax(hours) / gap <= 6)
    x, y = np.moveaxis(_projected(chart, *np.meshgrid(lon, lat)), -1, 0)
    levels = gap * np.arange(1, 7)
    lines = chart.axes.contour(
        x, y, hours, levels, colors=INK, linewidths=0.6, linestyles=":", zorder=_UNDER_LAND + 0.1
    )
    if not any(len(path) for path in lines.get_paths()):
        return {}
    chart.axes.clabel(lines, fmt="%g h", fontsize=7, inline_spacing=2)
    return {"Median time to arrive": Line2D([], [], color=INK, linewidth=0.9, linestyle=":")}


def _draw_cover(chart: Chart, found: Findings) -> None:
    target = run_looks.outline(found.survey.course.target)
    lon, lat, chances = looks.coverage_grid(found)
    x, y = np.moveaxis(_projected(chart, *np.meshgrid(lon, lat)), -1, 0)
    bands = chart.axes.contourf(x, y, chances, np.linspace(0.05, 1.001, 20), cmap=_SHADES, zorder=_UNDER_LAND)
    bands.set_clim(0, 1)
    edge = Outline.make_compound_path(*(Outline(_projected(chart, *ring), closed=True) for ring in target))
    bands.set_clip_path(PathPatch(edge, transform=chart.axes.transData))


def _draw_leaders(chart: Chart, found: Findings) -> Legend:
    """Each is a numbered disc, or a dot if a better one leaves no room."""
    lon, lat, count = found.rows["lon"], found.rows["lat"], found.ranking.leaders
    places, numbered = _projected(chart, lon[:count], lat[:count]), list[int]()
    for k, place in enumerate(places):
        if all(np.hypot(*(place - places[other])) >= _BADGE * chart.point for other in numbered):
            numbered.append(k)
            font: dict[str, Any] = {"size": 7.5, "weight": "bold", "color": "white", "zorder": _NUMBERS}
            chart.axes.text(place[0], place[1], str(k + 1), ha="center", va="center_baseline", **font)
    disc = {"marker": "o", "mec": "white", "mew": 0.8}
    chart.points(lon[:count], lat[:count], ms=4.5, color=INK, **disc)
    if found.reach_km:
        legend: Legend = {"Release": chart.points(lon[numbered], lat[numbered], ms=_BADGE, color=INK, **disc)}
    else:
        rest = chart.points(lon[numbered[1:]], lat[numbered[1:]], ms=_BADGE, color=INK, **disc)
        best = chart.points(lon[numbered[:1]], lat[numbered[:1]], ms=_BADGE + 2, color=looks.BEST, **disc)
        legend = {"Best": best, "Next best": rest}
    named = len(lon) if len(lon) <= _MOST_NAMED else min(count, _MOST_NAMED)
    for k in range(named * found.survey.candidates.named):
        chart.label(lon[k], lat[k], f" {printable(found.rows['id'][k], 24)} ", weight="bold")
    return legend

"""A simulation as an animated GIF."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.lines import Line2D
from matplotlib.text import Text
from matplotlib.ticker import MaxNLocator, PercentFormatter

from seadrift import engine
from seadrift.analysis.outcome import Outcome
from seadrift.analysis.sample import Sample
from seadrift.analysis.stretches import compass
from seadrift.arrays import Floats, Ints, Vectors
from seadrift.engine.particles import Paths, Status
from seadrift.geo import wrap_lon
from seadrift.plot import run_looks, run_map
from seadrift.plot.arrows import Arrows, arrow_line
from seadrift.plot.chart import Chart, add_locator
from seadrift.plot.colours import BLUE, FAINT, INK
from seadrift.plot.gif import write_gif
from seadrift.plot.page import Page, headed_page
from seadrift.times import HOUR, clock, from_seconds

Layer = Callable[[int], list[Artist]]
"""Moves its artists to a frame, and returns them."""

_DPI = 90
_SECONDS, _SLOWEST_FRAME = 8.0, 0.4
_TRAILS, _TRAIL_FRAMES = 60, 8
_ARROW = "#6f9bb8"
_FIELD_NAMES = {"current": "Current", "wind": "Wind", "stokes": "Stokes drift"}


def animate(outcome: Outcome, sample: Sample, path: Path) -> None:
    paths, counts = sample.paths(), np.array(sample.counts)
    frames = len(paths.seconds)
    with headed_page(run_looks.title(outcome), run_looks.subtitle(outcome), run_looks.credit(outcome), _DPI) as sheet:
        some = np.unique(np.linspace(0, frames - 1, 8).astype(int))
        shown = [(paths.lon[:, some], paths.lat[:, some]), (paths.lon[:_TRAILS], paths.lat[:_TRAILS])]
        chart = run_map.open_chart(sheet, outcome, shown)
        run_map.draw_release(chart, outcome)
        release = chart.axes.lines[-1]
        layers = [_clock(sheet, paths.seconds), _counts(sheet, paths.seconds, counts, outcome.tally.backward)]
        layers += [_arrows(sheet, chart, outcome, paths.seconds), _particles(chart, paths)]
        layers += [_wind(sheet, outcome, paths.seconds), lambda frame: [release]]
        if len(paths.lon) < counts[0].sum():
            sheet.row([f"{len(paths.lon):,} of the particles are drawn"], [0], 0.24, color=FAINT)
        run_map.note_caveats(sheet, outcome)
        add_locator(sheet, [chart])

        def moving(frame: int) -> list[Artist]:
            return [artist for layer in layers for artist in layer(frame)]

        for artist in moving(0):
            artist.set_visible(False)
        milliseconds = 10 * round(100 * min(_SECONDS / frames, _SLOWEST_FRAME))
        write_gif(sheet.figure, moving, frames, frames // 3, milliseconds, path, outcome.provenance)


def _clock(sheet: Page, seconds: Floats) -> Layer:
    (text,) = sheet.row([""], [0], 0.2, size=13, weight="bold")
    return lambda frame: [_worded(text, f"{clock(from_seconds(seconds[frame]))} UTC")]


def _counts(sheet: Page, seconds: Floats, counts: Ints, backward: bool) -> Layer:
    """How many have each fate, in figures, and through time with a cursor."""
    seen = {Status.DRIFTING, *np.flatnonzero(counts.any(axis=0))}
    fates = {fate: colour for fate, colour in run_looks.FATE_COLOURS.items() if fate in seen}
    figures = {}
    for k, (fate, colour) in enumerate(fates.items()):
        cells = ["●", run_looks.fate_name(fate, backward), ""]
        dot, _, figures[fate] = sheet.row(cells, (0, 0.09, -1), 0.24 if k else 0.38, size=10.5)
        dot.set_color(colour)
    hours, axes = (seconds - seconds[0]) / HOUR, sheet.inset(0.95)
    stacked = sorted(fates, key=lambda fate: fate != Status.BEACHED)
    axes.stackplot(
        hours, counts[:, stacked].T / counts[0].sum(), colors=[fates[fate] for fate in stacked], alpha=0.75, lw=0
    )
    axes.set(xlim=sorted(hours[[0, -1]]), ylim=(0, 1), yticks=[0, 0.5, 1], facecolor="white")
    axes.xaxis.set(major_locator=MaxNLocator(4, steps=[1, 1.2, 2.4, 3, 6, 10]), major_formatter="{x:g} h")
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    cursor = axes.axvline(0, color=INK, lw=1.4)

    def move(frame: int) -> list[Artist]:
        cursor.set_xdata(hours[[frame, frame]])
        return [cursor, *(_worded(text, f"{counts[frame, fate]:,}") for fate, text in figures.items())]

    return move


def _arrows(sheet: Page, chart: Chart, outcome: Outcome, seconds: Floats) -> Layer:
    arrows = Arrows(outcome.scenario, chart.view, seconds)
    style: dict[str, Any] = {"color": _ARROW, "lw": 0.9}
    words = f"{_FIELD_NAMES[arrows.role]} of {arrows.key_speed:g} m/s" + "; pale if bridged" * int(arrows.bridged.any())
    (label,) = sheet.row([words], [0.14], 0.26, color=FAINT)
    pixels = arrows.key_length / chart.view.corner.real * chart.axes.bbox.width / 2
    x, y = label.get_transform().transform(label.get_position())
    key = arrow_line(np.array([complex(x - 0.21 * _DPI, y + 0.04 * _DPI)]), np.array([pixels]))
    sheet.figure.add_artist(Line2D(key.real, key.imag, transform=None, **style))
    plain, pale = (chart.axes.add_line(Line2D([], [], snap=False, alpha=alpha, **style)) for alpha in (1, 0.45))
    return lambda frame: [_placed(plain, arrows.at(frame, False)), _placed(pale, arrows.at(frame, True))]


def _wind(sheet: Page, outcome: Outcome, seconds: Floats) -> Layer:
    """Without it, a cloud that crosses the arrows would puzzle."""
    if not (field := outcome.scenario.forcing.wind):
        return lambda frame: []
    winds = engine.sample(field, *outcome.origin, seconds)
    (text,) = sheet.row([""], [0], 0.24, color=FAINT)
    words = [f"Wind of {abs(wind):.0f} m/s from {compass(-wind)}" if abs(wind) >= 0 else "" for wind in winds]
    return lambda frame: [_worded(text, words[frame])]


def _particles(chart: Chart, paths: Paths) -> Layer:
    points = chart.view.project(wrap_lon(paths.lon, chart.view.lon), paths.lat)
    trails = chart.axes.add_line(Line2D([], [], color=BLUE, lw=0.7, alpha=0.3))
    dots = {
        fate: chart.axes.add_line(Line2D([], [], ls="none", **run_map.dot_style(fate, len(points), 1.25)))
        for fate in run_looks.FATE_COLOURS
    }

    def move(frame: int) -> list[Artist]:
        recent = points[:_TRAILS, max(frame - _TRAIL_FRAMES, 0) : frame + 1]
        recent = np.where(np.abs(recent - recent[:, -1:]) < chart.view.corner.real, recent, np.nan)  # not across a seam
        behind = np.pad(recent, ((0, 0), (0, 1)), constant_values=np.nan).ravel()
        now = (_placed(line, points[paths.status[:, frame] == fate, frame]) for fate, line in dots.items())
        return [_placed(trails, behind), *now]

    return move


def _worded(text: Text, words: str) -> Artist:
    text.set_text(words)
    return text


def _placed(line: Line2D, points: Vectors) -> Artist:
    line.set_data(points.real, points.imag)
    return line

"""What the maps of a simulation share: their words, their colours, and how the release and regions are drawn."""

import textwrap
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
import shapely
from matplotlib.artist import Artist

from seadrift.analysis import wording
from seadrift.analysis.outcome import Outcome
from seadrift.analysis.sample import fair_choice
from seadrift.analysis.shoreline import area_rings
from seadrift.coast import CREDIT
from seadrift.engine.particles import Status
from seadrift.engine.scenario import Scenario
from seadrift.plot.chart import Chart, Line
from seadrift.plot.page import AMBER, BLUE, FAINT, GREEN, INK, RED, Page
from seadrift.times import HOUR, clock, from_seconds
from seadrift.wording import printable

FATE_COLOURS = {
    Status.DRIFTING: BLUE,
    Status.AT_COAST: GREEN,
    Status.OUTSIDE: FAINT,
    Status.NO_DATA: "#8a63b8",
    Status.ON_LAND: AMBER,
    Status.REMOVED: "#8c6d46",
    Status.BEACHED: RED,
}
"""In the order in which they are drawn."""

_SOURCES = {Status.DRIFTING: "At sea", Status.BEACHED: "From the shore", Status.OUTSIDE: "From outside"}
_MOST_STARS, _MOST_STARTS = 20, 5000


def fate_name(fate: Status, backward: bool) -> str:
    return _SOURCES[fate] if backward and fate in _SOURCES else fate.name.capitalize().replace("_", " ")


def title(outcome: Outcome) -> str:
    count = wording.particles(outcome.tally.count)
    return f"Likely sources, from {count} run backward" if outcome.tally.backward else f"Drift of {count}"


def subtitle(outcome: Outcome) -> str:
    start, end = outcome.tally.start, outcome.tally.last.seconds
    period = f"{clock(from_seconds(start))} {'back ' * (end < start)}to {clock(from_seconds(end))} UTC"
    return f"{period}, {abs(end - start) / HOUR:g} h"


def credit(outcome: Outcome) -> str:
    return moved_by(outcome.scenario)


def moved_by(scenario: Scenario) -> str:
    own = scenario.coastline
    coast = f"{CREDIT}, and {printable(Path(own.source).name or 'the user’s own', 30)}" if own else CREDIT
    return f"Moved by {textwrap.shorten(' + '.join(scenario.terms), 100, placeholder=' …')}. {coast}"


def starts(outcome: Outcome) -> Line:
    """The distinct places of release, or a fair sample of them."""
    particles = outcome.scenario.particles
    chosen = fair_choice(np.size(particles.lon), _MOST_STARTS)
    places = np.unique(np.ravel(particles.lon)[chosen] + 1j * np.ravel(particles.lat)[chosen])
    return places.real, places.imag


def open_chart(sheet: Page, outcome: Outcome, shown: Iterable[Line]) -> Chart:
    """A chart that holds the release and the given points."""
    lon, lat = np.concatenate([np.reshape(points, (2, -1)) for points in (starts(outcome), *shown)], axis=1)
    chart = Chart(sheet.panels(1)[0], lon, lat, coastline=outcome.scenario.coastline)
    chart.add_graticule_and_scale()
    return chart


def draw_release(chart: Chart, outcome: Outcome) -> dict[str, Artist | None]:
    lon, lat = starts(outcome)
    star, dot = {"marker": "*", "ms": 15, "mec": "white"}, {"marker": ".", "ms": 3, "mew": 0}
    symbol = chart.points(lon, lat, color=INK, **(star if len(lon) <= _MOST_STARS else dot))
    return {"Found here" if outcome.tally.backward else "Release": symbol}


def outline(region: shapely.Geometry) -> list[Line]:
    """The rings of a Shapely area."""
    return [(ring[:, 0], ring[:, 1]) for ring in area_rings(region)]


def dot_style(fate: Status, count: int, scale: float = 1.0) -> dict[str, Any]:
    """The more dots there are, the smaller and fainter, so that a thick cloud shows its core."""
    size, alpha = scale * np.clip(12 * count**-0.22, 1.0, 7.0), np.clip(30 / np.sqrt(count), 0.3, 1.0)
    style = {"color": FATE_COLOURS[fate], "marker": "o", "mew": 0}
    return style | ({"ms": 1.4 * size} if fate == Status.BEACHED else {"ms": size, "alpha": alpha})


def note_caveats(sheet: Page, outcome: Outcome) -> None:
    for caveat in wording.caveats(outcome.tally):
        sheet.note(*caveat)

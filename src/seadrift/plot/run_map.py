"""How the pictures of a simulation draw its chart, its release and its particles."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from matplotlib.artist import Artist

from seadrift.analysis import wording
from seadrift.analysis.outcome import Outcome
from seadrift.engine.particles import Status
from seadrift.plot.chart import Chart, Line
from seadrift.plot.colours import INK
from seadrift.plot.page import Page
from seadrift.plot.run_looks import FATE_COLOURS, MOST_STARS, starts


def open_chart(sheet: Page, outcome: Outcome, shown: Iterable[Line]) -> Chart:
    """A chart that holds the release and the given points."""
    lon, lat = np.concatenate([np.reshape(points, (2, -1)) for points in (starts(outcome), *shown)], axis=1)
    chart = Chart(sheet.panels(1)[0], lon, lat, coastline=outcome.scenario.coastline)
    chart.add_graticule_and_scale()
    return chart


def draw_release(chart: Chart, outcome: Outcome) -> dict[str, Artist | None]:
    lon, lat = starts(outcome)
    star, dot = {"marker": "*", "ms": 15, "mec": "white"}, {"marker": ".", "ms": 3, "mew": 0}
    symbol = chart.points(lon, lat, color=INK, **(star if len(lon) <= MOST_STARS else dot))
    return {"Found here" if outcome.tally.backward else "Release": symbol}


def dot_style(fate: Status, count: int, scale: float = 1.0) -> dict[str, Any]:
    """The more dots there are, the smaller and fainter, so that a thick cloud shows its core."""
    size, alpha = scale * np.clip(12 * count**-0.22, 1.0, 7.0), np.clip(30 / np.sqrt(count), 0.3, 1.0)
    style = {"color": FATE_COLOURS[fate], "marker": "o", "mew": 0}
    return style | ({"ms": 1.4 * size} if fate == Status.BEACHED else {"ms": size, "alpha": alpha})


def note_caveats(sheet: Page, outcome: Outcome) -> None:
    for caveat in wording.caveats(outcome.tally):
        sheet.note(*caveat)

"""A density map: nested regions, each holding a share of what is afloat."""

from pathlib import Path

import numpy as np

from seadrift.analysis import wording
from seadrift.analysis.density import PERCENTS, DensityGrid
from seadrift.analysis.outcome import Outcome
from seadrift.plot import run_looks, run_map
from seadrift.plot.chart import add_locator
from seadrift.plot.page import page

_SHADES = ("#fdeeb8", "#fcc565", "#ee7f35", "#b92f27")


def draw_density(outcome: Outcome, grid: DensityGrid, title: str, averaged: bool, path: Path) -> None:
    regions = [run_looks.outline(grid.region(percent)) for percent in PERCENTS]
    subtitle = f"{wording.particles(outcome.tally.count)}, {run_looks.subtitle(outcome)}"
    with page(path, title, subtitle, outcome.provenance, run_looks.credit(outcome)) as sheet:
        chart = run_map.open_chart(sheet, outcome, regions[0])
        bands = {
            f"{percent}% in {_figures(grid.area_km2(percent))} km²": chart.areas(rings, fc=shade, lw=0)
            for percent, shade, rings in zip(PERCENTS, _SHADES, regions, strict=True)
            if rings
        }
        sheet.legend(run_map.draw_release(chart, outcome) | dict(reversed(bands.items())))
        whole = "mass" if outcome.tally.by_mass else "particles"
        afloat = f"{wording.percent(grid.shares.sum())} of the {whole}{', on average' * averaged}"
        sheet.note("Afloat", afloat, *["The regions hold shares of that"] * bool(bands))
        if bands:
            edges = [f"{_figures(100 * grid.level(percent))}% at the {percent}% edge" for percent in (50, 90)]
            sheet.note("Share of the release in 1 km²", f"{_figures(100 * grid.per_km2.max())}% at most", *edges)
        run_map.note_caveats(sheet, outcome)
        add_locator(sheet, [chart])


def _figures(value: float) -> str:
    """At least two, with no exponent."""
    return f"{value:,.{max(1 - int(np.floor(np.log10(value))), 0)}f}"

"""The map of a simulation: where the particles passed, how they ended, and which coast they reached when."""

from pathlib import Path

import numpy as np
from matplotlib.artist import Artist
from matplotlib.colors import LinearSegmentedColormap

from seadrift.analysis import wording
from seadrift.analysis.density import DensityGrid
from seadrift.analysis.landings import Shore
from seadrift.analysis.outcome import Outcome
from seadrift.analysis.sample import fair_choice
from seadrift.analysis.tally import Tally, afloat
from seadrift.engine.particles import Paths, Status
from seadrift.plot import run_looks, run_map
from seadrift.plot.chart import Chart, add_locator
from seadrift.plot.colours import AMBER, BLUE, FAINT, INK, ORANGE, RED
from seadrift.plot.page import Page, page

_PASSED = {99: "#d3e5f2", 90: "#b3d2e9", 50: "#8ab8dc"}
_HARM = LinearSegmentedColormap.from_list("harm", [AMBER, ORANGE, RED, "#7a1410"])
_MOST_DOTS, _MOST_LISTED, _PATHS_OF_A_CLOUD = 10_000, 8, 25
_LEAST_FOR_REGIONS = 200
_COLUMNS = (0, 0.08, -0.56, -0.69, -0.875, -1)

Legend = dict[str, Artist | None]


def draw_simulation(
    outcome: Outcome, paths: Paths, passed: DensityGrid, end: DensityGrid, shore: Shore, path: Path
) -> None:
    """`paths` is a sample of the particles. If it is all of them, they are too few for regions."""
    tally, last = outcome.tally, outcome.tally.last
    cloud = len(paths.lon) < len(last.lon)
    dots = fair_choice(len(last.lon), _MOST_DOTS)
    regions = {percent: run_looks.outline(passed.region(percent)) for percent in _PASSED if cloud}
    shown = [(paths.lon, paths.lat), (last.lon[dots], last.lat[dots]), *regions.get(99, ())]
    shown += [(stretch.lon, stretch.lat) for stretch in shore.stretches]
    heading = run_looks.title(outcome), run_looks.subtitle(outcome)
    with page(path, *heading, outcome.provenance, run_looks.credit(outcome)) as sheet:
        chart = run_map.open_chart(sheet, outcome, shown)
        bands = [chart.areas(rings, fc=_PASSED[percent], lw=0) for percent, rings in regions.items() if rings]
        legend: Legend = {f"{'Came through' if tally.backward else 'Passed'}: 50, 90, 99%": bands[1]} if bands else {}
        legend |= _draw_paths(chart, paths, cloud)
        fates = {}
        for fate in run_looks.FATE_COLOURS:
            if count := tally.statuses[fate]:
                same = dots[last.status[dots] == fate]
                style = run_map.dot_style(fate, max(len(same), 1 + len(dots) // 10))
                name = (
                    f"{run_looks.fate_name(fate, tally.backward)}: {count:,} ({wording.percent(count / tally.count)})"
                )
                fates[name] = chart.points(last.lon[same], last.lat[same], **style)
        for percent, dashes in ((50, "-"), (90, (0, (4, 2)))) if afloat(last).sum() >= _LEAST_FOR_REGIONS else ():
            if rings := run_looks.outline(end.region(percent)):
                name = f"{percent}% of those {'at sea' if tally.backward else 'adrift'}"
                legend[name] = chart.lines(rings, on_top=True, color=INK, linewidth=0.9, linestyle=dashes)
        release = run_map.draw_release(chart, outcome)
        _draw_shore(chart, shore)
        sheet.legend(release | fates | legend)
        if waiting := tally.statuses[Status.WAITING]:
            sheet.note(f"{waiting:,} not yet released")
        _list_shore(sheet, shore, tally)
        run_map.note_caveats(sheet, outcome)
        add_locator(sheet, [chart])


def _draw_paths(chart: Chart, paths: Paths, cloud: bool) -> Legend:
    lines = list(zip(paths.lon, paths.lat, strict=True))[: _PATHS_OF_A_CLOUD if cloud else None]
    faint = 0.22 if cloud else float(np.clip(2.5 / np.sqrt(len(lines)), 0.1, 0.8))
    name = f"{len(lines)} of the paths" if cloud else "Paths"
    return {name: chart.lines(lines, color=BLUE, linewidth=0.3 + faint, alpha=faint)}


def _harm(shore: Shore) -> list[tuple[float, ...]]:
    """A colour for each stretch, darkest for the worst."""
    shares = np.maximum(shore.rows.share, shore.rows.landed_share).to_numpy()
    return [_HARM(share) for share in np.sqrt(shares / (shares.max(initial=0) or 1))]


def _draw_shore(chart: Chart, shore: Shore) -> None:
    if not shore.stretches:
        return
    lines = [(stretch.lon[2:-2], stretch.lat[2:-2]) for stretch in shore.stretches]  # which leaves gaps between them
    chart.ribbons(lines[::-1], _harm(shore)[::-1])
    for row in shore.rows[:_MOST_LISTED].itertuples():
        chart.label(row.lon, row.lat, str(row.stretch), size=10, weight="bold")


def _list_shore(sheet: Page, shore: Shore, tally: Tally) -> None:
    if not shore.stretches:
        return
    key = wording.shore_key(shore, tally)
    sheet.note(wording.shore_heading(tally), key[0].capitalize() + ", by mass" * tally.by_mass, key[-1].capitalize())
    first = "least" if tally.backward else "first"
    sheet.row(["", "where", "share", first, "median", "90%"], _COLUMNS, 0.22, size=7, color=FAINT)
    for row, colour in zip(shore.rows[:_MOST_LISTED].itertuples(), _harm(shore), strict=False):
        hours = (f"{value:.{int(value < 9.95)}f}" for value in (row.first_hours, row.median_hours, row.p90_hours))
        number, *_ = sheet.row(
            [str(row.stretch), row.place, wording.percent(row.share), *hours], _COLUMNS, 0.19, size=8
        )
        dark = sum(colour[:3]) < 1.5
        number.set(
            color="white" if dark else INK, weight="bold", bbox={"boxstyle": "round,pad=0.2", "fc": colour, "lw": 0}
        )
    if len(rest := shore.rows[_MOST_LISTED:]):
        cells = [f"{len(rest):,} more", wording.percent(rest.share.sum())]
        sheet.row(cells, _COLUMNS[1:3], 0.19, size=8, color=FAINT)

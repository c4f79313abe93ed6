"""The column beside a plan's map: the scale, the leaders, and how the score goes with time or with more drifters."""

import textwrap

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import Colormap
from matplotlib.ticker import MaxNLocator

from seadrift.analysis.wording import percent
from seadrift.planning import wording
from seadrift.planning.findings import Findings
from seadrift.plot.colours import FAINT, GREEN, INK
from seadrift.plot.page import Page
from seadrift.times import HOUR, clock

_MOST_LISTED, _LINE = 5, 42


def fill_column(sheet: Page, found: Findings, shades: Colormap) -> None:
    if not found.ranking.leaders:
        sheet.note("No success", *textwrap.wrap(wording.verdict(found), _LINE))
    elif found.reach_km:
        _scale(sheet, f"Chance of a pass within {found.reach_km:g} km", shades, 1.0, True)
        _list(sheet, found, {"adds": "gain", "covered": "coverage"})
        _draw_coverage(sheet, found)
    else:
        _scale(sheet, wording.MEASURES[found.aim], shades, found.top_of_scale, found.aim != "time")
        _list(sheet, found, {"inside" if found.aim == "time" else found.aim: found.column})
        if len(found.survey.waits) > 1:
            _draw_times(sheet, found)
    if found.unknown.any():
        sheet.note(f"{percent(found.unknown.mean())} left the data", "They score nothing from then on")


def _scale(sheet: Page, heading: str, shades: Colormap, top: float, shares: bool) -> None:
    sheet.note(heading)
    axes = sheet.strip(0.11)
    axes.imshow(np.linspace(0, 1, 256)[None], shades, aspect="auto", extent=(0, top, 0, 1))
    axes.set_yticks([])
    axes.xaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 2.5, 5, 10]))
    if shares:
        axes.xaxis.set_major_formatter(_as_percent)


def _list(sheet: Page, found: Findings, columns: dict[str, str]) -> None:
    rows, count = found.rows, min(found.ranking.leaders, _MOST_LISTED)
    words = percent if found.reach_km else wording.amount(found)
    timed = np.ptp(found.survey.released(found.ranking.trials[:count])) or len(found.survey.waits) > 1
    sheet.row(
        ["", "lon", "lat", *columns, *["95% range"] * (not found.reach_km)], _ends(found), 0.24, size=7, color=FAINT
    )
    for k in range(count):
        cells = [words(rows[name][k]) for name in columns.values()] + [wording.interval(found, k)] * (
            not found.reach_km
        )
        number, *_ = sheet.row(
            [str(k + 1), f"{rows['lon'][k]:.3f}", f"{rows['lat'][k]:.3f}", *cells], _ends(found), size=7.5
        )
        number.set(weight="bold")
    if found.reach_km:
        return
    lines = [f"Release at {clock(rows['time'][0])} UTC"] * bool(timed)
    if rows["p90_hours"][0] > 0:
        first, median, most = (wording.hours(rows[f"{name}_hours"][0]) for name in ("first", "median", "p90"))
        lines.append(f"Arrivals from {first} h, median {median} h,")
        lines.append(f"nine in ten by {most} h")
    if lines:
        sheet.note("From the best", *lines)


def _ends(found: Findings) -> tuple[float, ...]:
    return (0, -0.3, -0.52, -0.76, -1) if found.reach_km else (0, -0.28, -0.49, -0.68, -1)


def _draw_times(sheet: Page, found: Findings) -> None:
    sheet.note("By hour of release in the window")
    scores, hours = found.ranking.by_time, found.survey.waits / HOUR
    axes = _plain(sheet.inset(0.7), found.aim != "time")
    axes.plot(hours, scores.max(axis=1), color=FAINT, lw=1, ls=(0, (3, 2)), label="best of each time")
    axes.plot(
        hours,
        scores[:, found.survey.candidate(found.ranking.trials[0])],
        ".-",
        color=INK,
        clip_on=False,
        label="point 1",
    )
    axes.set_ylim(0, 1.08 * found.top_of_scale)
    axes.legend(loc="lower left", bbox_to_anchor=(-0.03, 0.95), ncols=2, frameon=False, fontsize=7)


def _draw_coverage(sheet: Page, found: Findings) -> None:
    assert found.ranking.covered is not None
    covered = np.pad(found.ranking.covered, ((1, 0), (0, 0)))
    sheet.note(f"{percent(covered[-1].mean())} covered in all", "By drifters, with the 5–95% range")
    axes, counts = _plain(sheet.inset(0.8), True), np.arange(len(covered))
    axes.fill_between(counts, *np.quantile(covered, [0.05, 0.95], axis=1), color=GREEN, alpha=0.25, lw=0)
    axes.plot(counts, covered.mean(axis=1), ".-", color=GREEN)
    axes.xaxis.set_major_locator(MaxNLocator(6, integer=True))
    axes.set_ylim(bottom=0)


def _as_percent(share: float, _: float) -> str:
    return f"{100 * share:.3g}%"


def _plain(axes: Axes, shares: bool) -> Axes:
    axes.set_facecolor("white")
    axes.spines[["top", "right"]].set_visible(False)
    if shares:
        axes.yaxis.set_major_formatter(_as_percent)
    return axes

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
from seadrift.plot.deployment_looks import top_of_scale
from seadrift.plot.page import Page
from seadrift.times import HOUR, clock

_MOST_LISTED, _MOST_CHOSEN_LISTED, _LINE = 5, 10, 42


def fill_column(sheet: Page, found: Findings, shades: Colormap) -> None:
    if not found.ranking.leaders:
        sheet.note("No success", *textwrap.wrap(wording.verdict(found), _LINE))
    elif found.reach_km:
        _scale(sheet, f"Chance of a pass within {found.reach_km:g} km", shades, 1.0, True)
        _list_chosen(sheet, found)
        _draw_coverage(sheet, found)
    else:
        _scale(sheet, wording.MEASURES[found.aim], shades, top_of_scale(found), found.aim != "time")
        _list_leaders(sheet, found)
        if len(found.survey.waits) > 1:
            _draw_times(sheet, found)
    if found.unknown.any():
        sheet.note(f"{percent(found.unknown.mean())} left the data", "They score nothing from then on")
    for _, share, what in wording.reliance(found):
        sheet.note(f"{share} of the time adrift", f"was on {what}")


def _scale(sheet: Page, heading: str, shades: Colormap, top: float, shares: bool) -> None:
    sheet.note(heading)
    axes = sheet.strip(0.11)
    axes.imshow(np.linspace(0, 1, 256)[None], shades, aspect="auto", extent=(0, top, 0, 1))
    axes.set_yticks([])
    axes.xaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 2.5, 5, 10]))
    if shares:
        axes.xaxis.set_major_formatter(_as_percent)


def _list(sheet: Page, found: Findings, columns: dict[str, list[str]], ends: tuple[float, float]) -> None:
    """Rank and position, and two more `columns`."""
    rows, edges = found.rows, (0, -0.28, -0.49, *ends)
    sheet.row(["", "lon", "lat", *columns], edges, 0.24, size=7, color=FAINT)
    for k, cells in enumerate(zip(*columns.values(), strict=True)):
        number, *_ = sheet.row([str(k + 1), f"{rows['lon'][k]:.3f}", f"{rows['lat'][k]:.3f}", *cells], edges, size=7.5)
        number.set(weight="bold")


def _list_chosen(sheet: Page, found: Findings) -> None:
    count, time = found.ranking.leaders, found.rows["time"]
    shown = slice(min(count, _MOST_CHOSEN_LISTED))
    columns = {"adds": list(map(percent, found.rows["gain"][shown]))}
    if found.survey.timed:
        columns["release UTC"] = [clock(each)[5:] for each in time[shown]]
    else:
        columns["covered"] = list(map(percent, found.rows["coverage"][shown]))
    _list(sheet, found, columns, (-0.66, -1))
    if count > shown.stop:
        sheet.row([f"… and {count - shown.stop} more; a .csv file has them all"], (0,), size=7, color=FAINT)


def _list_leaders(sheet: Page, found: Findings) -> None:
    rows, shown = found.rows, range(min(found.ranking.leaders, _MOST_LISTED))
    columns = {
        "inside" if found.aim == "time" else found.aim: [wording.amount(found)(rows[found.column][k]) for k in shown],
        "95% range": [wording.interval(found, k) for k in shown],
    }
    _list(sheet, found, columns, (-0.68, -1))
    lines = [f"Release at {clock(rows['time'][0])} UTC"] * found.survey.timed
    if rows["p90_hours"][0] > 0:
        first, median, most = (wording.hours(rows[f"{name}_hours"][0]) for name in ("first", "median", "p90"))
        lines += [f"Arrivals from {first} h, median {median} h,", f"nine in ten by {most} h"]
    if lines:
        sheet.note("From the best", *lines)


def _draw_times(sheet: Page, found: Findings) -> None:
    sheet.note("By hour of release in the window")
    scores, hours = found.ranking.by_time, found.survey.waits / HOUR
    axes = _plain(sheet.inset(0.55), found.aim != "time")
    axes.plot(hours, scores.max(axis=1), color=FAINT, lw=1, ls=(0, (3, 2)), label="best of each time")
    axes.plot(
        hours,
        scores[:, found.survey.candidate(found.ranking.trials[0])],
        ".-",
        color=INK,
        clip_on=False,
        label="point 1",
    )
    axes.xaxis.set_major_locator(MaxNLocator(5, steps=[1, 1.2, 2.4, 3, 4.8, 6, 10], integer=True))
    axes.set_ylim(0, 1.08 * top_of_scale(found))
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

"""The charts of a backtest: error curves, calibration, and the best, median and worst tracks."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba
from matplotlib.ticker import PercentFormatter

from seadrift.evaluate.reporting import sheet
from seadrift.evaluate.tracks import text
from seadrift.geo import move
from seadrift.plot.chart import Chart
from seadrift.plot.colours import INK, SEA
from seadrift.times import clock, from_seconds
from seadrift.wording import printable

if TYPE_CHECKING:
    from seadrift.evaluate.tracks.result import Backtest

Row = Callable[["Backtest", list[Axes]], None]
"""Draws on three panels side by side."""

_MOST_MAPPED = 4
_BINS = 8


def errors(result: "Backtest", panels: list[Axes]) -> None:
    for axes, score, heading in zip(
        panels, ("separation_km", "skill"), ("Mean separation, km", "Liu–Weisberg skill"), strict=False
    ):
        _curves(result, axes, score)
        sheet.finish_by_lead(axes, heading)
    for label, rows in _last_lead(result).groupby("model", observed=True):
        shares = np.linspace(0, 1, 101)[:-1]
        panels[2].plot(rows.separation_km.quantile(shares), shares, **_line(result, label))
    sheet.finish(panels[2], f"Share of cases within a distance, {_when(result)}", "separation, km")
    panels[2].yaxis.set_major_formatter(PercentFormatter(1))


def calibration(result: "Backtest", panels: list[Axes]) -> None:
    for axes, percent in zip(panels, (50, 90), strict=False):
        _curves(result, axes, f"coverage{percent}")
        sheet.finish_coverage(axes, percent)
    for label, rows in _last_lead(result).query("not failed").groupby("model", observed=True):
        bins = np.ceil(rows.radius50_km.rank(method="first", pct=True) * np.clip(len(rows) // 20, 1, _BINS))
        medians = rows.groupby(bins)[["radius50_km", "separation_km"]].median()
        panels[2].plot(medians.radius50_km, medians.separation_km, marker="o", ms=3, **_line(result, label))
    panels[2].axline((0, 0), slope=1, color=INK, linewidth=0.8)
    sheet.finish(panels[2], f"Median error against the size claimed, {_when(result)}", "50% radius, km")


def leader(result: "Backtest") -> str:
    """The model with the least error at the last lead, of those that made any forecast."""
    means = _last_lead(result).groupby("model", observed=True)[["failed", "separation_km"]].mean()
    return str(means.assign(failed=means.failed == 1).sort_values(["failed", "separation_km"]).index[0])


def _mapped(result: "Backtest") -> list[str]:
    return list(dict.fromkeys([leader(result), result.reference, *result.entries]))[:_MOST_MAPPED]


def tracks(result: "Backtest", panels: list[Axes]) -> None:
    trials, fixes, best = result.contest.trials, result.contest.truth.fixes, leader(result)
    rows = _last_lead(result).query("model == @best").sort_values("separation_km")
    shown = _mapped(result)
    for axes, name, rank in zip(panels, ("Best", "Median", "Worst"), (0, len(rows) // 2, -1), strict=True):
        row = rows.iloc[rank]
        case, ahead = row.case, np.s_[row.case, : trials.reach[row.case] + 1]
        own, issued = fixes.rows(trials.track[case]), from_seconds(trials.issued[case])
        recent = (fixes.time[own] <= issued) & (fixes.time[own] >= issued - np.timedelta64(24, "h"))
        truth = trials.lon[ahead], trials.lat[ahead]
        past = np.append(fixes.lon[own][recent], truth[0][0]), np.append(fixes.lat[own][recent], truth[1][0])
        paths = {label: (result.entries[label].lon[ahead], result.entries[label].lat[ahead]) for label in shown}
        ring = move(row.lon, row.lat, 1e3 * np.nan_to_num(row.radius90_km) * np.exp(2j * np.pi * np.linspace(0, 1, 90)))
        axes.set_facecolor(SEA)
        chart = Chart(axes, *np.concatenate([truth, past, ring, *paths.values()], axis=1))
        colour = _line(result, best)["color"]
        chart.areas([ring], fc=to_rgba(colour, 0.12), ec=to_rgba(colour, 0.5), lw=0.7)
        chart.lines([past], color=INK, linewidth=1.1, linestyle=":")
        chart.lines([truth], color=INK, linewidth=1.8)
        for label, path in paths.items():
            chart.lines([path], **_line(result, label))
            chart.points(path[0][-1:], path[1][-1:], marker="o", ms=3.5, color=_line(result, label)["color"])
        chart.points(truth[0][-1:], truth[1][-1:], marker="o", ms=4.5, color=INK)
        chart.points(truth[0][:1], truth[1][:1], marker="o", ms=5.5, color=INK, mfc="white")
        chart.add_graticule_and_scale()
        axes.set_title(f"{name}, {row.separation_km:,.1f} km: {printable(row.id, 16)}, {clock(issued)}", size=9)


def write(result: "Backtest", path: Path) -> None:
    rows: list[Row] = [errors, calibration, tracks]
    heads = text.title(result), text.subtitle(result), result.provenance
    sheet.write([partial(row, result) for row in rows], _symbols(result, rows), path, *heads)


def to_png(result: "Backtest", row: Row) -> bytes:
    return sheet.to_png([partial(row, result)], _symbols(result, [row]))


def _symbols(result: "Backtest", rows: list[Row]) -> sheet.Symbols:
    labels = _mapped(result) if rows == [tracks] else result.entries
    symbols = [(_name(result, label), _line(result, label)) for label in labels]
    if tracks in rows:
        symbols += [("true track", {"color": INK}), ("the day before", {"color": INK, "linestyle": ":"})]
    return symbols


def _curves(result: "Backtest", axes: Axes, score: str) -> None:
    for label, entry in result.entries.items():
        curve = entry.curves[score].dropna()
        axes.plot(curve.index, curve, marker="o" if len(curve) < 3 else None, **_line(result, label))


def _name(result: "Backtest", label: str) -> str:
    entry = result.entries[label]
    failed = entry.cases.case[entry.cases.failed].nunique()
    remarks = [*entry.caveats, *[f"{failed:,} failed"] * bool(failed)]
    return printable(label, 32) + (f" ({'; '.join(remarks)})" if remarks else "")


def _line(result: "Backtest", label: str) -> dict[str, Any]:
    return sheet.line_of(list(result.entries), label)


def _last_lead(result: "Backtest") -> pd.DataFrame:
    return text.key_rows(result, result.cases, 1)


def _when(result: "Backtest") -> str:
    return "at the end" if result.contest.protocol.whole_tracks else f"at {result.cases.lead_hours.max():.3g} h"
